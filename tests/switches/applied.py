#!/usr/bin/env python3
"""Check through the real Claude Code client each change that `review --apply` can write, in both of its places.

The work of a conformance pair runs before and after the change is written. `whatif` has to predict the second run from
the first, and `undo` has to restore every byte of the settings.
"""

import shutil
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "conformance"))

import histories
import pair
from launch import launch
from scenario import FOLDER, HOME, Json, load, with_defaults
from trial import Stage, converse, totals_of

# Each change, the history that calls for it, and the pair whose work shows it.
CHANGES = {
    "window": (histories.long, "window-of-model"),
    "cache": (histories.pausing, "hour-cache"),
    "subagent-cache": (histories.with_slow_subagent, "subagent-hour-cache"),
    "shell-output": (histories.noisy, "cap-shell"),
    "short-prompt": (histories.plain, "short-prompt"),
    "unused": (histories.with_idle_skill, "skill-by-name"),
    "built-in": (histories.plain, "disable-workflows"),
}
SELECTIONS = {"the user's settings": [], "the local settings": ["--in-project", "."]}
SETTINGS = [HOME / ".claude/settings.json", HOME / "shop/.claude/settings.local.json"]
UNTIDY = '{\r\n\t"cleanupPeriodDays" : 9000\r\n}'
# These many pass any window that is advised, and stay under the default one.
ROUNDS_FOR_A_WINDOW = 24


def settings() -> list[bytes | None]:
    return [path.read_bytes() if path.exists() else None for path in SETTINGS]


def work(stage: Stage, scenario: Json, name: str) -> tuple[Path, Json]:
    """Runs the client, and takes its session out of the store."""
    stage.api.cached = 0
    converse(stage.client, scenario, stage.api, stage.product.cwd, stage.product.env)
    store = shutil.move(next(HOME.glob(".claude/projects/*")), HOME / name)
    transcript = next(Path(store).glob("*.jsonl"))
    return transcript, totals_of(stage, transcript)


def try_change(stage: Stage, change: str, selection: list[str]) -> list[str]:
    history, name = CHANGES[change]
    spec = load(FOLDER / "pairs" / f"{name}.json")
    spec["rounds"] = ROUNDS_FOR_A_WINDOW if change == "window" else spec["rounds"]
    scenario = with_defaults(pair.scenario(spec, is_changed=False))
    scenario["files"][".claude/settings.json"] = UNTIDY
    scenario["env"]["CTXPLAN_NOW"] = histories.NOW.isoformat()
    stage.prepare(scenario)
    transcript, before = work(stage, scenario, "before")
    original, store = settings(), HOME / ".claude/projects/-home-dev-shop"

    histories.write(history, store, scenario["model"])
    review = stage.product.ask("review", *selection, "--apply", "--only", change)
    shutil.rmtree(store)
    _, after = work(stage, scenario, "after")
    stage.product.ask("undo")

    words = next(own["whatif"] for own in review["changes"] if own["id"] == change)
    flags = [word for two in zip(words, words[1:], strict=False) if two[0] in ("--set", "--drop") for word in two]
    faults = list(pair.faults(spec, before, after, stage.product.ask("whatif", transcript, *flags)))
    return faults if settings() == original else [*faults, "undo left the settings changed"]


def faults(stage: Stage) -> list[str]:
    trials = [(change, place, selection) for change in CHANGES for place, selection in SELECTIONS.items()]
    return [
        f"{change} in {place}: {fault}" for change, place, words in trials for fault in try_change(stage, change, words)
    ]


if __name__ == "__main__":
    launch(__file__, __doc__, faults, f"{len(CHANGES)} changes act as predicted in both places, and are undone")
