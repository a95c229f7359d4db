"""A pair: the same work with and without a setting. `whatif` sees the run without, and predicts the other.

A pair is a script whose turn `round` is played `rounds` times, with `{k}` as its number. `change` has the setting.
"""

import json
from collections.abc import Iterator

from judge import differ, far
from scenario import Json
from workplace import Session, Workplace

TOLERANCE = 0.10
# With a smaller change, a prediction that nothing changes would come near the tolerance.
LEAST_CHANGE = 0.30
# This is about 2,200 tokens, as in public sessions.
SUMMARY = {"repeat": "- Batch {n} is checked, and nothing in it is left to do.\n", "times": 138}


def work(pair: Json) -> Json:
    turns = [json.loads(json.dumps(pair["round"]).replace("{k}", str(k))) for k in range(pair["rounds"])]
    return pair | {"summary": SUMMARY, "turns": turns}


def totals(session: Session) -> Json:
    """Counted by the stand-in. As in `whatif`, the requests for a summary are not among the calls."""
    sent = sum(exchange.context for exchange in session.exchanges if not exchange.is_compaction)
    return {"context_tokens": sent, "compactions": len(session.compactions)}


def describe(run: Json) -> str:
    return f"{run['context_tokens']:,} tokens and {run['compactions']} compactions"


def faults(place: Workplace, pair: Json) -> Iterator[str]:
    script = work(pair)
    session = place.play(script)
    flags = [word for key, value in pair["change"].items() for word in ("--set", f"{key}={value}")]
    answer = place.product.ask("whatif", session.rollout, *flags)
    before, after = totals(session), totals(place.play(script | {"config": script["config"] | pair["change"]}))
    print(f"{describe(before)} became {describe(after)}; predicted: {describe(answer['changed'])}")
    if abs(after["context_tokens"] - before["context_tokens"]) < LEAST_CHANGE * before["context_tokens"]:
        yield "client: the setting changes too little to test a prediction"
    for key in before:
        yield from differ(f"ctxplan: {key} of the baseline", answer["baseline"][key], before[key])
        yield from far(f"ctxplan: {key} with the change", answer["changed"][key], after[key], TOLERANCE)
