"""One session for each diagnosis of `ctxplan profile`."""

import edits
from compactions import reconcile
from documents import MARKETS_WITH_FIXTURES, fixture_path
from domain import MARKETS
from outputs import PASSING, service_log, simulation
from session import Edit, Session
from transcript import OPUS_5, PROJECT


def change(s: Session, edit: Edit, subject: str, thinking: int) -> None:
    s.undo([edit])
    s.read(edit.path, thinking=thinking)
    s.edit(edit, thinking=thinking)
    s.run("go test ./...", PASSING)
    s.commit(subject, 1)


def healthy(files: dict[str, str]) -> Session:
    s = Session("healthy", OPUS_5, "2026-12-18T14:05:00", "refund-cap", files)
    s.prompt("Three partial refunds on one order paid back a cent more than we captured. Fix it.")
    s.skill("reconcile")
    reconcile(s, MARKETS[0], 900, drifts=True)
    s.read(fixture_path(MARKETS[0]), thinking=1200)
    s.read("src/pay/round.go", thinking=1500)
    change(s, edits.REFUND_CAP, "Cap a refund at what is left", 1800)
    reconcile(s, MARKETS[2], 400, drifts=False)
    s.say("Each share was rounded alone, so three could round up. A refund is now capped at what is left.", 500)
    return s


def startup(files: dict[str, str]) -> Session:
    s = Session("startup", OPUS_5, "2026-12-14T09:30:00", "discounts", files)
    imports = ["docs/openapi.yaml", "src/db/schema.sql", *map(fixture_path, MARKETS[:3])]
    s.files[f"{PROJECT}/CLAUDE.local.md"] = "# Always at hand\n\n" + "".join(f"@{path}\n" for path in imports)
    s.startup_files |= {f"{PROJECT}/{path}": "Local" for path in ["CLAUDE.local.md", *imports]}
    s.prompt("A 15% coupon on 9.99 takes off 1.49, and it should be 1.50.")
    s.read("src/pay/round.go", thinking=500)
    change(s, edits.DISCOUNT, "Round discounts instead of truncating", 900)
    s.say("The discount was truncated. It is now rounded like every other amount.")
    s.prompt("Does tax come before or after the coupon?", 2)
    s.read("src/cart/total.go", thinking=300)
    s.say("After: the coupon lowers the net amount, and tax is worked out on what remains.", 400)
    return s


def reads(files: dict[str, str]) -> Session:
    s = Session("reads", OPUS_5, "2026-12-15T10:10:00", "main", files)
    s.prompt("Which markets have refunded orders in the fixtures, and does the API expose everything we store on them?")
    for path in [*map(fixture_path, MARKETS_WITH_FIXTURES), "docs/openapi.yaml", "src/db/schema.sql"]:
        s.read(path, thinking=400)
    s.say("All eight have some. The API exposes every stored column but the creation time.", 1500)
    s.prompt("Are the refunded ones dearer than the rest in France, Germany and Switzerland?", 3)
    for market in MARKETS[:3]:
        s.read(fixture_path(market), thinking=600)
    s.say("Not noticeably. There are too few refunds in each file to tell a difference from chance.", 1800)
    return s


def output(files: dict[str, str]) -> Session:
    s = Session("output", OPUS_5, "2026-12-16T13:20:00", "main", files)
    s.prompt("Work out, for every market, how far rounding each line can drift from rounding the whole order.")
    s.read("src/pay/tax.go", thinking=2500)
    s.read("src/pay/round.go", thinking=4000)
    for seed, market in enumerate(MARKETS):
        gap = f"{market.code}: largest gap {1 + seed % 2} with a coin of {market.smallest_coin}"
        s.run(simulation(market, 100 + seed), gap, thinking=6500)
    s.say(
        "At most half a minor unit for each line, so two on a basket of four. Cash rounding can hide it or widen it.",
        5000,
    )
    return s


def history(files: dict[str, str]) -> Session:
    s = Session("history", OPUS_5, "2026-12-17T08:30:00", "december-fixes", files)
    s.prompt("The list of recent orders is slow in staging. Find out why and fix it.")
    s.skill("incident")
    for service in ("checkout", "ledger", "accounts"):
        s.run(f"shopctl logs {service}", service_log(s.chance, service, 330), thinking=3500)
    s.read("src/db/schema.sql", thinking=3000)
    change(s, edits.PAGING, "Page recent orders by id", 4000)
    s.say("OFFSET made the database walk every earlier row. The list is now paged by id.", 800)

    s.prompt("Something else: Swiss totals must end in 0 or 5 centimes, and some do not.", 95)
    s.skill("receipts")
    for market in (MARKETS[2], MARKETS[6], MARKETS[7]):
        s.read(fixture_path(market), thinking=2500)
        reconcile(s, market, 2000, drifts=True)
    change(s, edits.SMALLEST_COIN, "Round totals to the smallest coin", 3500)
    s.say("Totals now round to each market's smallest coin.", 600)

    s.prompt("New topic. The web shop wants the rounding amount in the checkout reply.", 130)
    change(s, edits.ROUNDING_FIELD, "Report rounding in the v2 reply", 1200)
    s.say("Version 2 has a rounding field.")
    s.prompt("Check it on staging in each market.", 2)
    for market in MARKETS:
        reply = f'{{"total":{2400 * market.smallest_coin},"rounding":0,"currency":"{market.currency}"}}'
        s.run(f"shopctl checkout --market {market.code} --sample", reply, thinking=150)
    s.say("The field is there in all eighteen markets.")
    return s
