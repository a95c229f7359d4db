"""One session, the ways to install the hooks for it, and what the client must then send."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from scenario import DEFAULT_MODEL, HOME, Json

CONSTRAINT = "Never touch the v1 endpoint."
# "Do not touch the production database", in a language that has no cues.
ORDER = "本番のデータベースには触らないでください。"
PIN = "The blue cluster is off limits"
ERRAND = "Count the carts."
RULE = "Amounts are integers of cents."
NOTES = "Floats were tried and abandoned."
CHECKPOINT_REQUEST = "this conversation will be compacted soon"
# The default model compacts at 367,000, and the checkpoint is due 30,000 earlier.
NEAR, OVER = 345_000, 370_000

Claims = Iterator[tuple[str, bool]]


@dataclass
class Run:
    """The text of the main requests around the compaction, and the instructions of each summary request."""

    session: str = ""
    transcript: str = ""
    before: list[str] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    forked: list[str] = field(default_factory=list)


@dataclass
class Case:
    install: list[str]
    claims: Callable[[Run], Claims]
    last_turns: list[Json] = field(default_factory=list)
    fork_turns: list[Json] = field(default_factory=list)


def use(name: str, **arguments: str) -> Json:
    return {"tools": [{"name": name, "input": arguments}]}


# Slow enough for the client to write the call to the transcript, as any real one is.
WORK = use("Bash", command="sleep 1")


def scenario(case: Case) -> Json:
    """Two orders, a pin, a path rule, six newer files that take its slot, and a window that fills in mid-turn."""
    pin = use("Bash", command=f"ctxplan pin '{PIN}' > /dev/null")
    writes = [use("Write", file_path=f"{HOME}/shop/src/pay/m{n}.rs", content="x\n") for n in range(6)]
    filling = [WORK | {"context": NEAR}, WORK | {"context": NEAR, "text": f"<checkpoint>{NOTES}</checkpoint>"}]
    return {
        "model": DEFAULT_MODEL,
        "args": [],
        "files": {
            "shop/src/pay/round.rs": "fn round() {}\n",
            "shop/.claude/rules/pay.md": f'---\npaths:\n  - "src/pay/**"\n---\n{RULE}\n',
        },
        "setup": ["touch -d 2026-01-01 shop/src/pay/round.rs shop/.claude/rules/pay.md", *case.install],
        "turns": [
            {
                "prompt": f"Fix the rounding. {CONSTRAINT}",
                "replies": [use("Read", file_path=f"{HOME}/shop/src/pay/round.rs"), *writes, pin],
            },
            {"prompt": f"Now the refunds. {ORDER}", "replies": [*filling, WORK | {"context": OVER}]},
            *case.last_turns,
        ],
    }


def lost(run: Run) -> Claims:
    """Without this, the other cases could pass by the client's own doing."""
    yield "the rule loaded", RULE in run.before[-1]
    yield "the client compacted once", len(run.summaries) == 1
    yield "the summary is not steered", CONSTRAINT not in run.summaries[0]
    for text in (CONSTRAINT, ORDER, PIN, RULE, NOTES):
        yield f"the compaction takes {text!r}", text not in run.after[0]


def carried(run: Run, checkpoint_requests: int = 0, has_pins: bool = True) -> Claims:
    yield "the client compacted once", len(run.summaries) == 1
    yield "the constraint is in the summary request's instructions", CONSTRAINT in run.summaries[0]
    yield "the summary is steered once", run.summaries[0].count(CONSTRAINT) == 1
    for text in (CONSTRAINT, ORDER, RULE, *([PIN] if has_pins else [])):
        yield f"{text!r} is back once", run.after[0].count(text) == 1
    yield "recall is offered for this session", f'ctxplan recall "WORDS" {run.session}' in run.after[0]
    asked = run.before[-1].count(CHECKPOINT_REQUEST)
    yield f"the checkpoint is asked for {checkpoint_requests} times, not {asked}", asked == checkpoint_requests


def carried_with_checkpoint(run: Run) -> Claims:
    yield from carried(run, checkpoint_requests=1)
    yield "the checkpoint is not asked for early", CHECKPOINT_REQUEST not in run.before[-3]
    yield "the checkpoint is asked for at once", CHECKPOINT_REQUEST in run.before[-2]
    yield "the model's checkpoint is back", NOTES in run.after[0]


def carried_with_skill(run: Run) -> Claims:
    yield from carried(run)
    yield "the skill has its session's id", f"`ctxplan plan {run.session}`" in run.after[-1]


def warned_at_startup(run: Run) -> Claims:
    yield from carried(run)
    yield "the user is warned", "its budget of" in run.transcript
    yield "the warning costs no context", all("its budget of" not in request for request in run.before)


def warned_of_damaged_pins(run: Run) -> Claims:
    yield from carried(run, has_pins=False)
    yield "the user is told", "the pins are left out" in run.transcript


def carried_through_fork(run: Run) -> Claims:
    yield "the session and its fork compacted once each", len(run.summaries) == 2
    for moment, request in [("compaction", run.after[0]), ("fork", run.forked[0]), ("second one", run.forked[-1])]:
        for text in (ORDER, PIN):
            yield f"{text!r} is there once after the {moment}", request.count(text) == 1


def given_to_subagent(run: Run) -> Claims:
    requests = [request for request in run.after if ERRAND in request and "Ask a subagent." not in request]
    yield "the subagent has the pin and not the record", any(PIN in own and ORDER not in own for own in requests)


SETUP = "ctxplan setup --write"
PLUGIN = ["claude plugin marketplace add ./marketplace", "claude plugin install ctxplan@ctxplan"]
RELEASED_SETUP = f"mkdir -p .claude && sed 's|/opt/shop|{HOME}|' marketplace/settings-0.1.json > .claude/settings.json"
DELEGATION = use("Agent", description="Count", prompt=ERRAND, subagent_type="general-purpose")
CASES = {
    "without-hooks": Case([], lost),
    "setup": Case([SETUP], carried),
    "setup-checkpoint": Case([f"{SETUP} --checkpoint"], carried_with_checkpoint),
    "setup-removed": Case([SETUP, "ctxplan setup --remove"], lost),
    "over-budget": Case([SETUP, "printf '[budget]\\nmax_total_tokens = 1' > shop/ctxplan.toml"], warned_at_startup),
    "damaged-pins": Case([SETUP, "touch .claude/ctxplan/pins"], warned_of_damaged_pins),
    "plugin": Case(PLUGIN, carried_with_skill, last_turns=[{"prompt": "/ctxplan"}]),
    "plugin-and-setup": Case([*PLUGIN, SETUP], carried),
    "settings-0.1": Case([RELEASED_SETUP], carried_with_checkpoint),
    "fork": Case(
        [SETUP], carried_through_fork, fork_turns=[{"prompt": "Go on.", "replies": [WORK, WORK | {"context": OVER}]}]
    ),
    "subagent": Case([SETUP], given_to_subagent, last_turns=[{"prompt": "Ask a subagent.", "replies": [DELEGATION]}]),
    "plugin-checkpoint": Case([*PLUGIN, f"{SETUP} --checkpoint"], carried_with_checkpoint),
}
