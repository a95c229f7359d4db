#!/usr/bin/env python3
"""Write scenarios with random mixes of settings and models, for run.py to run."""

import argparse
import json
import random
import tomllib
from pathlib import Path

from scenario import FOLDER, Json

FACTS = FOLDER.parent.parent / "src/agents/claude/facts"
MODELS = (
    "opus-4-5 opus-4-6 sonnet-4-5 sonnet-4-6 haiku-4-5 opus-4-7 sonnet-5 opus-4-8 opus-5 opus-5-5 opus-5-6 sonnet-5-5 "
    "sonnet-5-6 haiku-5-5 fable-5 fable-5-1 fable-5-2 mythos-5 mythos-5-1 mythos-5-2"
)
FILES = [".claude/settings.json", "shop/.claude/settings.json", "shop/.claude/settings.local.json"]
RULES = "Task Workflow(*) Skill(*) Schedule* Cron* Web* *Worktree Task* Agent(Explore) Task(Plan) Bash(rm:*) ListPeers"
SETTINGS: list[Json] = [
    {"enableWorkflows": False},
    {"disableWorkflows": True},
    {"disableBundledSkills": True},
    {"includeGitInstructions": False},
    {"autoMemoryEnabled": False},
    {"attribution": {"commit": "", "pr": ""}},
    {"includeCoAuthoredBy": False},
    {"cleanupPeriodDays": 0},
    {"outputStyle": "Explanatory"},
    {"permissions": {"defaultMode": "plan"}},
]
SWITCHES = (
    "DISABLE_WORKFLOWS DISABLE_EXPLORE_PLAN_AGENTS DISABLE_EXPERIMENTAL_BETAS DISABLE_BACKGROUND_TASKS DISABLE_CRON "
    "DISABLE_ATTACHMENTS DISABLE_GIT_INSTRUCTIONS DISABLE_AUTO_MEMORY SIMPLE_SYSTEM_PROMPT SIMPLE_SYSTEM_PROMPT SIMPLE"
)


def names(file: str, fact: str) -> list[str]:
    return [entry["name"] for entry in tomllib.loads((FACTS / file).read_text())[fact][-1]["value"]]


def change(draw: random.Random) -> Json:
    rules = names("client_text.toml", "client_tools") + RULES.split()
    skills = names("startup.toml", "bundled_skills")
    state = draw.choice(["off", "name-only", "user-invocable-only"])
    kinds: list[Json] = [
        draw.choice(SETTINGS),
        {"permissions": {"deny": draw.sample(rules, draw.randint(1, 5))}},
        {"env": {f"CLAUDE_CODE_{draw.choice(SWITCHES.split())}": draw.choice(["1", "1", "true", "0"])}},
        {"env": {"ENABLE_TOOL_SEARCH": draw.choice(["auto", "false", "true", "auto:3"])}},
        {"skillOverrides": dict.fromkeys(draw.sample(skills, draw.choice([1, 4, len(skills)])), state)},
    ]
    return draw.choices(kinds, weights=[4, 3, 4, 1, 1])[0]


def merged(one: Json, other: Json) -> Json:
    both = {key: one[key] | value for key, value in other.items() if isinstance(one.get(key), dict)}
    return one | other | both


def mix(draw: random.Random) -> Json:
    files: dict[str, Json] = {}
    for _ in range(draw.randint(2, 8)):
        name = draw.choice(FILES)
        files[name] = merged(files.get(name, {}), change(draw))
    return {
        "model": f"claude-{draw.choice(MODELS.split())}",
        "files": {name: json.dumps(settings) for name, settings in files.items()},
        "setup": ["git init -q shop"],
        "expect": {"loaded": []},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100)
    args = parser.parse_args()
    draw = random.Random(args.seed)
    args.folder.mkdir(parents=True, exist_ok=True)
    for number in range(args.count):
        (args.folder / f"mix-{number:03}.json").write_text(json.dumps(mix(draw), indent=1) + "\n")


if __name__ == "__main__":
    main()
