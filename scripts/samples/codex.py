"""The story of the one session that the shop's owner had with Codex."""

import random
from collections.abc import Callable

import edits
import outputs
from domain import MARKETS
from rollout import Rollout
from transcript import PROJECT

INSTRUCTIONS = "# Shop\n\n- Money is an integer of the smallest unit.\n- Run `go test ./...` before you finish."


def rounding(files: dict[str, str], count: Callable[[str], int]) -> Rollout:
    chance = random.Random(28)
    session = Rollout(count, INSTRUCTIONS)

    def read(path: str) -> None:
        session.shell(f"cat {path}", files[f"{PROJECT}/{path}"])

    session.prompt("Our ledger is a cent off the statements. Find out why. Never change the public API.")
    for path in ["docs/architecture.md", "docs/markets.md", "src/pay/tax.go"]:
        read(path)
    fix = edits.HALF_EVEN
    session.shell(f"cat {fix.path}", files[f"{PROJECT}/{fix.path}"].replace(fix.new, fix.old))
    for market in MARKETS[:4]:
        report = outputs.reconciliation(chance, market, 400, drifts=True)
        session.shell(f"go run ./cmd/reconcile --market {market.code}", report, status=1, thinking=450)
    session.reply("Halves are rounded up, and the acquirers round them to the even cent.")
    session.prompt("Fix it, and start with a test that fails.")
    session.patch(edits.TEST)
    session.shell("go test ./...", outputs.FAILING.removeprefix("Exit code 1\n"), status=1)
    session.patch(fix)
    session.shell("go test ./...", outputs.PASSING)
    session.reply("`Divide` now rounds halves to even, and the tests pass.")
    session.compact()
    session.prompt("Check the first two markets again.")
    read("src/pay/round.go")
    for market in MARKETS[:2]:
        report = outputs.reconciliation(chance, market, 400, drifts=False)
        session.shell(f"go run ./cmd/reconcile --market {market.code}", report)
    session.reply("Both markets now match their statements.")
    return session
