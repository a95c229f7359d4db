"""A bill: scripted work on the model of each alias. ctxplan's total must be the one that the client records."""

import tomllib
from collections.abc import Iterator

from scenario import FOLDER, Json

# It is read at once, since a trial covers the folder that the repository may lie in.
ALIASES = list(tomllib.loads((FOLDER.parent.parent / "src/agents/claude/facts/models.toml").read_text())["aliases"])
TOLERANCE = 0.01


def is_bill(spec: Json) -> bool:
    return "subagents" in spec


def faults(spec: Json, alias: str, rows: list[Json], review: Json) -> Iterator[str]:
    totals = [row for row in rows if row["type"] == "cost-state"]
    if not totals or totals[-1]["hasUnknownModelCost"]:
        yield f"client: {alias} has no total at known prices"
        return
    theirs, ours = totals[-1]["totalCostUSD"], review["cost"]
    if any(notice["code"] == "fitted-price" for notice in review["notices"]):
        yield f"ctxplan: {alias} is priced by the total that it is compared with"
    if ours is None or abs(ours - theirs) > TOLERANCE * theirs:
        yield f"ctxplan: {alias} cost {theirs}, and not {ours}"
    if sum(kind["runs"] for kind in review["subagents"]) != spec["subagents"]:
        yield f"ctxplan: {alias} had {spec['subagents']} subagents, and not {review['subagents']}"
