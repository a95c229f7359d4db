"""The two long sessions: one about to compact, and one that has compacted twice."""

import edits
from documents import MARKETS_WITH_FIXTURES, fixture_path
from domain import MARKETS, SERVICES, Market
from outputs import FAILING, PASSING, reconciliation, service_log, simulation
from session import Session
from transcript import OPUS_4_6, OPUS_5

OPUS_4_6_THRESHOLD = 167_000


def reconcile(session: Session, market: Market, thinking: int, *, drifts: bool) -> None:
    output = reconciliation(session.chance, market, session.chance.randrange(70, 150), drifts=drifts)
    session.run(f"shopctl reconcile --market {market.code}", output, thinking=thinking)


def about_to_compact(files: dict[str, str]) -> Session:
    s = Session("about-to-compact", OPUS_5, "2026-12-22T08:40:00", "fix-rounding", files)
    s.undo([edits.TEST, edits.HALF_EVEN, edits.TAX_BY_RATE, edits.SMALLEST_COIN, edits.DISCOUNT])
    s.undo([edits.ROUNDING_FIELD, edits.ROUNDING_COLUMN])
    s.lines.append({"type": "ai-title", "aiTitle": "Fix checkout rounding", "sessionId": s.shared["sessionId"]})
    find_the_drift(s)
    fix_the_drift(s)

    s.prompt(
        "Now run the reconciliation for every market. Don't touch the fixtures in testdata, finance signed them off.", 3
    )
    for market in MARKETS:
        reconcile(s, market, 2030, drifts=False)
    s.say("All eighteen markets match their statements to the minor unit.", 1500)

    s.prompt("Review the whole change, then commit it.", 2)
    s.skill("review")
    for path in ("src/pay/tax.go", "src/pay/refund.go", "src/cart/total.go"):
        s.read(path, thinking=3400)
    s.run("go test ./...", PASSING, "The change holds up. One last run before the commit.", 4200)
    s.commit("Round tax once per rate, half to even", 7)
    s.say("Committed. One thing is left: Refund can pay back more than was captured after several partial refunds.")

    s.prompt(
        "We'll fix the refund cap next. First tell me what releasing this involves. Do not deploy before Monday.", 2
    )
    s.skill("release")
    s.run("git status --short --branch", "## fix-rounding", thinking=1800)
    s.say(
        "The tree is clean. The release takes eighteen waves, France first, each with a test order and two refunds. "
        "Switzerland, in wave 3, is the first to show the new rounding line.\n\n"
        "Next steps:\n1. Cap partial refunds in src/pay/refund.go.\n2. Start wave 1 on Monday.",
        1200,
    )
    return s


def find_the_drift(s: Session) -> None:
    s.prompt(
        "Checkout totals are a cent or two above the acquirers' statements on about one order in four. Find out why. "
        "Keep the v1 endpoint as it is, the old mobile apps depend on it."
    )
    s.skill("reconcile", "I'll start from the statements, to see which orders differ.")
    for market in MARKETS_WITH_FIXTURES:
        reconcile(s, market, 1500, drifts=True)
        s.read(fixture_path(market), thinking=2200)
    s.read("src/cart/total.go", "The gap grows with the number of lines, which points at rounding.", 3800)
    for path in ("src/pay/tax.go", "src/pay/round.go", "src/cart/discount.go", "src/db/schema.sql"):
        s.read(path, thinking=1900)
    for seed, market in enumerate(MARKETS[:5]):
        gap = f"{market.code}: largest gap 2 with a coin of {market.smallest_coin}"
        s.run(simulation(market, seed), gap, thinking=2600)
    s.say(
        "There are two causes. Tax is rounded on every line, where the acquirers round once for each rate. "
        "And Divide rounds halves up, where they round to even, so the error always has the same sign.",
        3000,
    )


def fix_the_drift(s: Session) -> None:
    s.prompt("Good. Fix both, test first. Never use floats for this, not even in the tests.", 4)
    s.read("src/pay/round_test.go", thinking=900)
    s.edit(edits.TEST, "First the case that shows the bug.", 1200)
    s.run("go test ./src/pay/", FAILING)
    s.edit(edits.HALF_EVEN, "It fails as expected.", 2400)
    s.edit(edits.TAX_BY_RATE, thinking=3600)
    s.edit(edits.DISCOUNT, "Discounts truncate, which is a third way to round. They should use Divide too.", 2800)
    options = {"Own line": "Show it apart on the receipt", "Largest item": "Fold it into the dearest item's price"}
    s.ask("Rounding", "Where should cash rounding appear on a receipt?", options, "Own line")
    s.edit(edits.SMALLEST_COIN, thinking=2000)
    s.skill("migrate", "A line of its own has to be stored, so the orders table is involved.")
    s.read("src/db/orders.go", thinking=1500)
    s.edit(edits.ROUNDING_COLUMN, "The column exists already, and was never written.", 2200)
    s.read("docs/openapi.yaml", thinking=700)
    s.read("src/api/checkout.go", thinking=1500)
    s.edit(edits.ROUNDING_FIELD, "Only version 2 gets the new field.", 1800)
    s.run("go test ./...", PASSING)
    s.run("shopctl logs checkout", service_log(s.chance, "checkout", 240), "A look at staging with the new build.", 600)
    s.say("Both causes are fixed and the tests pass. Version 1 replies are unchanged.", 1400)


FIRST_SUMMARY = """1. Request: prepare the release that changes rounding. The user said: "Keep the v1 endpoint as it is."
2. Done: Divide rounds half to even (src/pay/round.go, with a case in src/pay/round_test.go). Tax is rounded once for
   each rate (src/pay/tax.go). Discounts use Divide (src/cart/discount.go). Totals round to the smallest coin
   (src/cart/total.go). The tests pass and the work is committed.
3. Learned: the drift came from rounding each line half up. The French, German, Swiss and Japanese fixtures show it.
4. In progress: reading each service's staging log for slow requests, as the release skill asks before wave 1.
5. Next: finish the logs, then report what would block the release."""

SECOND_SUMMARY = """1. Request: prepare the release that changes rounding. The v1 endpoint must stay as it is.
2. Done: half-even rounding and tax by rate are committed. Partial refunds are capped at what is left
   (src/pay/refund.go). Recent orders are paged by id (src/db/orders.go). The tests pass.
3. Learned: the slow requests in staging came from OFFSET paging. The ledger balances in the three markets checked.
4. In progress: nothing. Eight markets were reconciled after the refund change, with no difference.
5. Next: add the rounding amount to the version 2 reply, then commit."""


def two_compactions(files: dict[str, str]) -> Session:
    s = Session("two-compactions", OPUS_4_6, "2026-12-21T08:15:00", "release-2.8", files)
    changes = [edits.TEST, edits.HALF_EVEN, edits.TAX_BY_RATE, edits.DISCOUNT, edits.SMALLEST_COIN]
    s.undo([*changes, edits.REFUND_CAP, edits.PAGING, edits.ROUNDING_FIELD])
    s.lines.append({"type": "ai-title", "aiTitle": "Prepare release 2.8", "sessionId": s.shared["sessionId"]})
    s.prompt(
        "Get release 2.8 ready: port the rounding fix to this branch and check it. Keep the v1 endpoint as it is. "
        "Never run shopctl against production from this machine."
    )
    s.skill("release")
    s.read("src/db/schema.sql", thinking=600)
    for market in MARKETS[:4]:
        s.read(fixture_path(market), thinking=1400)
        reconcile(s, market, 1100, drifts=True)
    s.read("src/pay/refund.go", thinking=800)
    for change in changes:
        s.read(change.path, thinking=900)
        s.edit(change, thinking=2100)
    s.run("go test ./...", PASSING)
    s.commit("Port the rounding fix", 5)
    s.say("The fix is on the branch and the tests pass.", 600)

    s.prompt("Go through the staging logs of every service and tell me what would block the release.", 3)
    s.skill("incident")
    has_compacted = False
    for service in SERVICES:
        s.run(f"shopctl logs {service}", service_log(s.chance, service, 290), thinking=2600)
        if not has_compacted and s.context >= OPUS_4_6_THRESHOLD:
            s.compact("auto", FIRST_SUMMARY)
            has_compacted = True
    s.say("Two things block it: slow pages of recent orders, and refunds that can exceed the capture.", 2500)
    clear_the_blockers(s)

    s.wait(minutes=2)
    s.compact("manual", SECOND_SUMMARY)
    s.prompt("Add the rounding amount to the v2 reply and commit.")
    s.read("docs/openapi.yaml", thinking=500)
    s.read("src/api/checkout.go", thinking=700)
    s.edit(edits.ROUNDING_FIELD, thinking=1300)
    s.read(fixture_path(MARKETS[2]), "Switzerland has cash rounding, so its orders will show the field.", 900)
    s.run("go test ./...", PASSING, thinking=800)
    s.commit("Cap refunds, page by id and report rounding", 3)
    s.say("Committed. The branch is ready for wave 1.")
    return s


def clear_the_blockers(s: Session) -> None:
    s.prompt("Back from lunch. Fix both, and have someone check that the ledger still balances.", 74)
    s.edit(edits.REFUND_CAP, "The refund first.", 2600)
    s.read("src/db/orders.go", thinking=700)
    s.read("src/db/schema.sql", "I need the indexes again.", 500)
    s.edit(edits.PAGING, thinking=2400)
    agent = s.subagent("Check that net plus tax balances for each order in the gb, se and nl fixtures.")
    for market in MARKETS[4:7]:
        agent.read(fixture_path(market), thinking=1200)
    s.hear_from(agent, "Check the ledger", "Every order balances in the three markets. Refunded orders net to zero.")
    for market in MARKETS[:3]:
        s.read(fixture_path(market), thinking=1300)
    for market in MARKETS[:8]:
        reconcile(s, market, 1100, drifts=False)
    s.run("go test ./...", PASSING)
    s.say("Both are fixed. The ledger balances, and the markets that I reconciled match their statements.", 900)
