#!/usr/bin/env python3
"""Check ctxplan beside real Claude Code clients that are running: three sessions in two worktrees.

`sessions --active` has to give each one's context, a `pin --always` has to be in the first request of the next session,
and a `/compact` line of the greatest length has to be taken whole when it is pasted as the manual says.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "conformance"))

from launch import launch
from scenario import DEFAULT_MODEL, HOME, Json, with_defaults
from stand_in import request_text
from terminal import Terminal
from trial import Stage

SESSIONS = {
    "00000000-0000-4000-8000-000000000001": ("shop", 41_000),
    "00000000-0000-4000-8000-000000000002": ("refunds", 340_000),
    "00000000-0000-4000-8000-000000000003": ("shop", 122_000),
}
PIN = "Write only to the sheet 1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms"
LONGEST_INSTRUCTION = " ".join(f"Keep rule {number:04}." for number in range(249))


def scenario() -> Json:
    state = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["made-up-key"]},
        "projects": {str(HOME / folder): {"hasTrustDialogAccepted": True} for folder in ("shop", "refunds")},
    }
    git = "git -C shop -c user.name=test -c user.email=test@example.com"
    setup = ["git init -q shop", f"{git} commit -q --allow-empty -m Start", f"{git} worktree add -q ../refunds"]
    return with_defaults({"files": {".claude.json": json.dumps(state)}, "setup": setup})


def transcript(session: str) -> bytes:
    return b"".join(path.read_bytes() for path in HOME.glob(f".claude/projects/*/{session}.jsonl"))


def start(stage: Stage, session: str, folder: str, context: int) -> Terminal:
    """Leaves the client running after one turn."""
    stage.api.replies = [{"text": "Done.", "context": context}]
    options = ["--session-id", session, "--model", DEFAULT_MODEL, "--permission-mode", "default"]
    terminal = Terminal([str(stage.client), *options], HOME / folder, stage.product.env)
    terminal.wait_until(lambda: b"shortcuts" in terminal.screen, "the prompt")
    terminal.enter("Go on.")
    terminal.wait_until(lambda: b'"turn_duration"' in transcript(session), "the end of the turn")
    return terminal


def active_faults(stage: Stage) -> Iterator[str]:
    rows = stage.product.ask("sessions", "--active", "--in-project", ".")["sessions"]
    shown = [(row["id"], row["current_tokens"], row["kind"], bool(row["cache_until"])) for row in rows]
    fullest_first = sorted(SESSIONS.items(), key=lambda pair: -pair[1][1])
    if shown != [(session, context, "interactive", True) for session, (_, context) in fullest_first]:
        yield f"`sessions --active` shows {shown}"


def pin_faults(stage: Stage) -> Iterator[str]:
    stage.product.ask("pin", "--always", PIN)
    for number, folder in enumerate(("shop", "refunds")):
        stage.api.main_requests.clear()
        start(stage, f"00000000-0000-4000-8000-00000000001{number}", folder, 30_000).close()
        if (copies := request_text(stage.api.main_requests[0]).count(PIN)) != 1:
            yield f"the first request in {folder} has the pin {copies} times"


def paste_faults(stage: Stage, terminal: Terminal, session: str) -> Iterator[str]:
    terminal.press("/compact ")
    terminal.enter(f"\x1b[200~{LONGEST_INSTRUCTION}\x1b[201~")
    terminal.comes_true(lambda: b"compact_boundary" in transcript(session))
    if not any(LONGEST_INSTRUCTION in request_text(request) for request in stage.api.summary_requests):
        yield "the request for a summary lacks the pasted instruction"


def faults(stage: Stage) -> list[str]:
    stage.prepare(scenario())
    terminals = {session: start(stage, session, *place) for session, place in SESSIONS.items()}
    first = next(iter(SESSIONS))
    found = [*active_faults(stage), *pin_faults(stage), *paste_faults(stage, terminals[first], first)]
    for terminal in terminals.values():
        terminal.close()
    return found


if __name__ == "__main__":
    launch(__file__, __doc__, faults, "live sessions are shown as recorded, and a lasting pin and a paste arrive whole")
