"""The project's long files: six skills, reference documents and fixtures."""

import random
from collections.abc import Iterable

from domain import MARKETS, SERVICES, TABLES, Market

NUMERIC_COLUMNS = {"total", "rounding", "quantity", "net", "tax_rate", "captured", "amount", "debit", "credit"}
MARKETS_WITH_FIXTURES = MARKETS[:8]


def skill(name: str, description: str, opening: str, sections: Iterable[str], closing: str) -> tuple[str, str]:
    body = "\n\n".join([opening, *sections, closing])
    return f".claude/skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n"


def rollout(wave: int, market: Market) -> str:
    coin = market.smallest_coin
    rounding = f"is a multiple of {coin} minor units" if coin > 1 else "has no rounding line"
    return f"""## Wave {wave}: {market.name}

1. Check that the {market.acquirer} acquirer has no maintenance planned in the next two hours, and that last night's
   reconciliation for `{market.code}` ended with no open difference.
2. Send a tenth of the traffic to the new version with `shopctl rollout --market {market.code} --share 10`.
3. Place a test order in {market.currency} with two tax rates and a coupon. Its receipt shows {market.tax} on the
   standard items and {market.decimals} decimals throughout, and the total {rounding}.
4. Refund one line of that order, then the rest. The two refunds add up to the amount captured.
5. Watch the share of declined payments for {10 + wave % 3 * 5} minutes. If it rises by more than one point over the
   same hour last week, go back with `shopctl rollout --market {market.code} --share 0` and stop the release.
6. Compare the slowest percent of checkouts on the two versions. A gap above {80 + wave * 10} ms needs an explanation
   before you go on, since the {market.acquirer} acquirer gives up on a slow confirmation.
7. Confirm that the test order's webhook arrived once, and that the order went from pending to paid. A second delivery
   is harmless; a missing one leaves customers in {market.name} without a receipt.
8. Open the order in the oldest supported mobile app, which still uses version 1 of the API, and check that it shows
   the same total as the web shop.
9. Move the rest of the traffic, and note the time and the test order's id in the release ticket."""


def statement(market: Market) -> str:
    return f"""## {market.name[0].upper()}{market.name[1:]}

The {market.acquirer} acquirer settles in {market.currency}, with {market.decimals} decimals. Fetch its statement with
`shopctl statement --market {market.code}`, and match rows by order id, never by amount. Tax is {market.tax}. A difference
of up to {market.smallest_coin} in minor units is rounding, and belongs in the rounding account; a larger one is a missing
capture or a refund that was booked on another day. Look at the day before and the day after before you open a ticket,
because the statement closes at local midnight and the ledger at midnight UTC."""


def migration(table: str, columns: str) -> str:
    first, *_, last = columns.split()
    return f"""## Changing `{table}`

Most queries reach this table by `{first}`, so keep that index usable throughout. Add a column as nullable, deploy code
that writes it, fill old rows in batches of 5,000 ordered by id, and only then add the constraint. The reporting replica
reads `{last}`: tell its owners a week before its meaning changes. Rehearse with `shopctl migrate --dry-run --table {table}`
on staging, and note how long the lock was held. More than two seconds means that the change must be split."""


def outage(service: str, symptom: str) -> str:
    return f"""## When {symptom}

This is usually the {service} service. Read `shopctl logs {service}` from five minutes before the first alert, and look for
the first error, not the most frequent one.

- If it began with a deploy, roll {service} back first and find the cause afterwards.
- If one market is affected, suspect its acquirer or its configuration; if all are, suspect the database.
- If the connection pool is full, find the slow query that holds it. More connections only move the queue.
- If the queue of {service} is growing, add workers one at a time and watch the database's load after each.

It is over when the error rate has been normal for fifteen minutes and the backlog is empty. Write down how many orders
were touched, since support will have to contact those customers."""


def review(table: str, columns: str) -> str:
    return f"""## Code that touches `{table}`

Check what happens to each of {", ".join(f"`{column}`" for column in columns.split())} when the request is sent twice,
when it fails half-way, and when two arrive together. The write and its event belong in one transaction. A list of
{table.replace("_", " ")} needs a limit and a stable order. Ask for a test with no rows, one row and a full page, and for one
in a market whose currency has no decimals."""


def receipt(market: Market) -> str:
    return f"""## Receipts for {market.name}

Show amounts in {market.currency} with {market.decimals} decimals, formatted by the customer's locale and not by the market.
Name the tax and its rate of {market.tax} on a line of its own. Render the longest product title and a basket of forty lines
with `shopctl receipt --market {market.code} --preview`, and check that no amount wraps. A missing translation falls back to
English and is logged; a missing legal notice blocks the receipt."""


def skills() -> dict[str, str]:
    return dict(
        [
            skill(
                "release",
                "Roll a new version out, market by market. Use for a release or a release candidate.",
                "# Release\n\nA release goes to one market at a time, in the order below. Finish a wave before the next.",
                (rollout(wave, market) for wave, market in enumerate(MARKETS, 1)),
                "## Tagging\n\nNever tag from a dirty tree.\n\nTag the commit that ran in the last wave, and push the tag alone.",
            ),
            skill(
                "reconcile",
                "Compare the ledger with an acquirer's statement and explain each difference.",
                "# Reconcile\n\nEvery difference gets a cause. A total that matches can still hide two errors that cancel.",
                map(statement, MARKETS),
                "## Booking\n\nBook a correction as a new entry that names the old one.",
            ),
            skill(
                "migrate",
                "Change the database schema without stopping the shop.",
                "# Migrate\n\nThe old and the new code run side by side for an hour, so the schema must suit both.",
                (migration(table, columns) for table, columns in TABLES.items()),
                "## Dropping\n\nDrop a column one release after the last code that read it.",
            ),
            skill(
                "incident",
                "Find and end an outage in production, starting from its symptom.",
                "# Incident\n\nRestore the service first. Keep a timeline as you go; it is hard to rebuild afterwards.",
                (outage(service, symptom) for service, symptom in SERVICES.items()),
                "## Afterwards\n\nWrite the review within two days, about causes and not about people.",
            ),
            skill(
                "review",
                "Review a change for lost money, races and unbounded queries.",
                "# Review\n\nRead the tests first: they say what the author believes. Then look for what they leave out.",
                (review(table, columns) for table, columns in TABLES.items()),
                "## The verdict\n\nSeparate what must change from what you would merely have done differently.",
            ),
            skill(
                "receipts",
                "Change or translate receipts and invoices for a market.",
                "# Receipts\n\nA receipt is a legal document. One that was sent is never rendered again with new text.",
                map(receipt, MARKETS),
                "## Numbering\n\nInvoice numbers run without gaps within a market.",
            ),
        ]
    )


def markets_table() -> str:
    head = (
        "# Markets\n\n| Code | Market | Currency | Decimals | Tax | Smallest coin | Acquirer |\n" + "|---" * 7 + "|\n"
    )
    return head + "".join(
        f"| {m.code} | {m.name} | {m.currency} | {m.decimals} | {m.tax} | {m.smallest_coin} | {m.acquirer} |\n"
        for m in MARKETS
    )


def is_numeric(column: str) -> bool:
    return column in NUMERIC_COLUMNS or column.endswith("_id")


def schema() -> str:
    def create(table: str, columns: list[str]) -> str:
        fields = "".join(f"    {name} {'bigint' if is_numeric(name) else 'text'} NOT NULL,\n" for name in columns)
        return (
            f"CREATE TABLE {table} (\n    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,\n{fields}"
            f"    created_at timestamptz NOT NULL DEFAULT now()\n);\n"
            f"CREATE INDEX {table}_by_{columns[0]} ON {table} ({columns[0]}, id);\n"
        )

    return "\n".join(create(table, columns.split()) for table, columns in TABLES.items())


def openapi() -> str:
    def operation(verb: str, summary: str, columns: str) -> str:
        fields = "".join(
            f"{' ' * 18}{name}: {{ type: {'integer' if is_numeric(name) else 'string'} }}\n" for name in columns.split()
        )
        return (
            f"    {verb}:\n      summary: {summary}\n      responses:\n        '200':\n          description: Done\n"
            f"          content:\n            application/json:\n              schema:\n                type: object\n"
            f"                properties:\n{fields}"
            f"        '401': {{ description: The token is missing or has expired }}\n"
            f"        '429': {{ description: Too many requests; wait for Retry-After }}\n"
        )

    paths = "".join(
        f"  /v{version}/{table}:\n"
        + operation("get", f"List {table.replace('_', ' ')}, newest first", columns)
        + operation("post", f"Add to {table.replace('_', ' ')}", columns)
        for version in (1, 2)
        for table, columns in TABLES.items()
    )
    return f"openapi: 3.1.0\ninfo: {{ title: Shop, version: '2' }}\npaths:\n{paths}"


def fixture_path(market: Market) -> str:
    return f"testdata/orders/{market.code}.csv"


def fixture(market: Market) -> str:
    chance = random.Random(market.code)
    rows = ["order,day,sku,quantity,net,tax,currency,status"]
    for order in range(48_000, 48_000 + chance.randrange(170, 290)):
        net = chance.randrange(300, 24_000)
        tax = round(net * market.tax_basis_points / 10_000)
        status = chance.choices(["paid", "shipped", "refunded"], [5, 12, 1])[0]
        item = f"{chance.choice(['MUG', 'TEE', 'BAG', 'PEN', 'CAP'])}-{chance.randrange(100, 999)}"
        day = f"2026-11-{1 + order % 1000 // 10:02}"
        rows.append(f"{order},{day},{item},{chance.randint(1, 4)},{net},{tax},{market.currency},{status}")
    return "\n".join(rows) + "\n"


def generated() -> dict[str, str]:
    """Each file by its path in the project."""
    references = {"docs/markets.md": markets_table(), "docs/openapi.yaml": openapi(), "src/db/schema.sql": schema()}
    return skills() | references | {fixture_path(market): fixture(market) for market in MARKETS_WITH_FIXTURES}
