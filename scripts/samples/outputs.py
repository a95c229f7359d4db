"""What the shop's commands print."""

import random

from domain import MARKETS, TABLES, Market

PASSING = (
    "ok  \tshop/src/api\t0.412s\nok  \tshop/src/cart\t0.208s\nok  \tshop/src/db\t6.931s\nok  \tshop/src/pay\t0.317s"
)
FAILING = (
    "Exit code 1\n--- FAIL: TestDivide (0.00s)\n    round_test.go:8: Divide(25, 10) = 3, want 2\nFAIL\n"
    "FAIL\tshop/src/pay\t0.301s\nFAIL"
)


def reconciliation(chance: random.Random, market: Market, rows: int, *, drifts: bool) -> str:
    lines = [f"statement from the {market.acquirer} acquirer, {market.currency}, November 2026"]
    differing = 0
    for order in range(48_000, 48_000 + rows):
        ours = chance.randrange(400, 30_000)
        gap = chance.choices([0, 1, 2], [12, 3, 1])[0] if drifts else 0
        differing += gap > 0
        lines.append(f"order {order}  ledger {ours:>6}  statement {ours - gap:>6}  {f'OFF BY {gap}' if gap else 'ok'}")
    return "\n".join([*lines, f"{rows} orders, {differing} differ"])


def service_log(chance: random.Random, service: str, rows: int) -> str:
    lines = []
    for row in range(rows):
        is_slow = chance.random() < 0.08
        took = chance.randrange(900, 4000) if is_slow else chance.randrange(8, 120)
        lines.append(
            f"08:{row // 20:02}:{row % 20 * 3:02} {'WARN' if is_slow else 'INFO'} {service} "
            f"market={chance.choice(MARKETS).code} order={chance.randrange(48_000, 52_000)} "
            f"table={chance.choice(list(TABLES))} took={took}ms"
        )
    return "\n".join(lines)


def simulation(market: Market, seed: int) -> str:
    """A throwaway script, of the kind that a model writes again for each question."""
    chance = random.Random(seed)
    baskets = "".join(
        f"    {[(chance.randrange(99, 9999), chance.randint(1, 5)) for _ in range(4)]},\n" for _ in range(28)
    )
    return f"""python3 - <<'EOF'
from fractions import Fraction
rate, coin = Fraction({market.tax_basis_points}, 10000), {market.smallest_coin}
baskets = [
{baskets}]
worst = 0
for basket in baskets:
    by_line = sum(round(price * count * rate) for price, count in basket)
    by_order = round(sum(price * count for price, count in basket) * rate)
    worst = max(worst, abs(by_line - by_order))
print("{market.code}: largest gap", worst, "with a coin of", coin)
EOF"""
