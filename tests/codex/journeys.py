"""The checks that take more steps than a script can state."""

import tomllib
from collections.abc import Callable, Iterator
from itertools import pairwise

import paired
from judge import differ
from predictions import trigger_faults
from scenario import Json
from workplace import CONFIG, DEFAULTS, SUITE, Workplace, read_script

LIMIT = "model_auto_compact_token_limit"
LONG_WORK = paired.work(read_script(SUITE / "pairs/compaction-limit.json"))
SESSIONS_FOR_ADVICE = 3
# Any tool that parses the file and writes it again would tidy this.
UNTIDY = b"\r\n[tui]   # Mine.\r\n\tanimations=false"


def up_to(limit: int) -> Json:
    """One turn ends a token short of the limit, and the next at it."""
    replies = [{"context": size - 10, "output": 10} for size in (limit - 1, limit)]
    turns = [{"prompt": "Go on.", "replies": [reply]} for reply in replies]
    return DEFAULTS | {"turns": [*turns, {"prompt": "Finish."}]}


def applied_limit(place: Workplace) -> Iterator[str]:
    """The client obeys the limit that `review --apply` writes, until `undo` restores the file."""
    place.prepare(LONG_WORK)
    original = CONFIG.read_bytes() + UNTIDY
    CONFIG.write_bytes(original)
    for _ in range(SESSIONS_FOR_ADVICE):
        if place.converse(LONG_WORK).compactions:
            yield "client: compacts before any limit is written"

    review = place.product.ask("review", "--apply", "--yes", "--agent", "codex")
    written = tomllib.loads(CONFIG.read_bytes().decode())
    if LIMIT not in written:
        yield f"ctxplan: writes no {LIMIT}, and advises {[change['id'] for change in review['changes']]}"
        return
    limit = written[LIMIT]
    words = [word for change in review["changes"] if change["can_apply"] for word in change["whatif"]]
    advised = {setting for flag, setting in pairwise(words) if flag == "--set"}
    kept = tomllib.loads(original.decode())
    yield from differ("ctxplan: the new keys", {f"{key}={written[key]}" for key in written.keys() - kept}, advised)
    yield from differ("ctxplan: the other keys", {key: written.get(key) for key in kept}, kept)

    yield from (f"client: {fault}" for fault in trigger_faults(limit, place.converse(up_to(limit))))
    compactions = len(place.converse(LONG_WORK).compactions)
    print(f"review advised {', '.join(sorted(advised))}, and the same work then had {compactions} compactions")
    if not compactions:
        yield f"client: does not compact the work for which {limit} was advised"

    place.product.ask("undo")
    if CONFIG.read_bytes() != original:
        yield "ctxplan: undo leaves config.toml changed"
    if place.converse(up_to(limit)).compactions:
        yield f"client: still compacts at {limit} after undo"


def thread_id_in_shell(place: Workplace) -> Iterator[str]:
    """A command that the model runs can tell which session it belongs to."""
    for model in (DEFAULTS["model"], "gpt-5.5"):
        turn = {"prompt": "Show the environment.", "replies": [{"shell": "env"}]}
        session = place.play(DEFAULTS | {"model": model, "turns": [turn]})
        if f"CODEX_THREAD_ID={session.id}" not in session.exchanges[-1].text.splitlines():
            yield f"client: with {model}, CODEX_THREAD_ID in the shell is not the id of the session"


JOURNEYS: dict[str, Callable[[Workplace], Iterator[str]]] = {
    "applied-limit": applied_limit,
    "thread-id-in-shell": thread_id_in_shell,
}
