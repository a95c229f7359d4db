"""A pair: the same scripted work with and without a change. `whatif` sees the run without, and predicts the other."""

import json
from collections.abc import Iterator

from scenario import Json

SUMMARY = "".join(f"- Batch {n} is checked, and nothing in it is left to do.\n" for n in range(400))
# Of the real change, or else of the whole.
TOLERANCE = 0.15
FLOOR = 0.001


def is_pair(spec: Json) -> bool:
    return "round" in spec


def scenario(pair: Json, is_changed: bool) -> Json:
    base, change = pair["base"], pair["change"] if is_changed else {}
    turns = [json.loads(json.dumps(pair["round"]).replace("{k}", str(k))) for k in range(pair["rounds"])]
    merged = {key: base.get(key, {}) | change.get(key, {}) for key in ("files", "env")}
    return {"summary": SUMMARY, "setup": ["git init -q shop"], **base, **merged, "turns": turns}


def sent(rows: list[Json]) -> int:
    usages = {row["message"]["id"]: row["message"]["usage"] for row in rows if row["type"] == "assistant"}
    parts = ("", "cache_read_", "cache_creation_")
    return sum(usage[f"{part}input_tokens"] for usage in usages.values() for part in parts)


def totals(rows: list[Json], subagents: list[list[Json]]) -> Json:
    """Read from the transcripts without ctxplan."""
    return {
        "context_tokens": sent(rows),
        "subagent_context_tokens": sum(map(sent, subagents)),
        "compactions": sum(row.get("subtype") == "compact_boundary" for row in rows),
    }


def faults(pair: Json, before: Json, after: Json, answer: Json) -> Iterator[str]:
    for key, recorded in before.items():
        if answer["baseline"][key] != recorded:
            yield f"ctxplan: the baseline has {key} {answer['baseline'][key]}, and the record {recorded}"
    key, predicted = pair.get("compare", "context_tokens"), answer["changed"]
    change = abs(after[key] - before[key])
    if change <= 2 * FLOOR * before[key]:
        yield f"client: the change leaves {key} at {after[key]}, so there is nothing to predict"
    if abs(predicted[key] - after[key]) > max(TOLERANCE * change, FLOOR * before[key]):
        yield f"ctxplan: {key} went from {before[key]} to {after[key]}, and not to {predicted[key]}"
    if abs(predicted["compactions"] - after["compactions"]) > 1:
        yield f"ctxplan: there were {after['compactions']} compactions, and not {predicted['compactions']}"
