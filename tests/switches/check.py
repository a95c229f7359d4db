#!/usr/bin/env python3
"""Check through the real Claude Code client that `trim --only unused` turns off what it says, and nothing else.

Every claim is also tried where it must be false: what is gone was there before, and what still works stops
working once it is turned off. It runs as the conformance scenarios do, and needs what they need.
"""

import json
import sys
import uuid
from collections.abc import Collection
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "conformance"))

from launch import launch
from project import LOCAL_SETTINGS, SPARED_SERVERS, STARTED, blunt_settings, scenario
from scenario import DEFAULT_MODEL, HOME, Json
from stand_in import request_text
from terminal import Terminal
from trial import TOOLS, Stage, converse

# What a session leaves behind: each mark is in a request, or stands for a program that the client started.
GONE = {
    "a skill's description": "ABOUT_idle-skill",
    "an agent": "ABOUT_idle-agent",
    "the user's server": "started idle-own",
    "the project's server": "started idle-shared",
    "a server with a namesake, and that namesake": "twin",
    "a plugin's skill": "ABOUT_use-idle-kit",
    "a plugin's agent": "ABOUT_kit-helper",
    "a plugin's server": "started store",
    "the Workflow tool": '"name": "Workflow"',
    "the ScheduleWakeup tool": '"name": "ScheduleWakeup"',
    "the ReportFindings tool": '"name": "ReportFindings"',
    "the ListAgents tool": '"name": "ListAgents"',
    "a bundled skill's description": "- dataviz: ",
}
WORKS = {
    "a hidden skill, when it is typed": "BODY_OF_idle-skill",
    "a skill that an instruction names": "BODY_OF_asked-for",
    "an agent that an instruction names": "BODY_OF_auditor",
    "a server whose tool was called": "TOOL_OF_called",
    "a server that a hook calls": "TOOL_OF_guard",
    "a server whose resource was mentioned": "RESOURCE_OF_wiki",
    "a server whose prompt was typed": "PROMPT_OF_greeter",
    "a server that only a headless run called": "TOOL_OF_nightly",
    "a server in whose place a plugin's copy would start": "mcp__doubled__run",
    "a used plugin with a dependency": "BODY_OF_use-top",
    "a plugin's program": "OUTPUT_OF_PROGRAM",
    "a plugin's language server": "started language",
    "a plugin's hook": "HOOK_OF_PLUGIN",
    "a plugin's monitor": "started watcher",
}
ALLOWED = f"{TOOLS},mcp__called__run,mcp__nightly__run"
MENTION = "Look at @wiki:doc://page and go on."
SERVER_PROMPT = "/mcp__greeter__greet now"


def call(tool: str, **parameters: str | bool) -> Json:
    return {"name": tool, "input": parameters}


def load(server: str) -> list[Json]:
    """The replies that fetch a server's deferred tool and call it."""
    tool = f"mcp__{server}__run"
    return [{"tools": [call("ToolSearch", query=f"select:{tool}")]}, {"tools": [call(tool)]}]


def type_in(stage: Stage, replies: list[Json], lines: list[str], awaited: Collection[str] = ()) -> str:
    """Plays one interactive session, and gives what it left behind. The replies answer its first line.

    It waits for the awaited marks, so that a slow machine does not fail the check.
    """
    api, session = stage.api, str(uuid.uuid4())
    api.replies, api.main_requests = list(replies), []
    for mark in STARTED.iterdir():
        mark.unlink()

    def left_behind() -> str:
        marks = [f"started {mark.name}" for mark in STARTED.iterdir()]
        return "\n".join([*map(request_text, api.main_requests), *marks])

    def has_all(marks: Collection[str]) -> bool:
        text = left_behind()
        return all(mark in text for mark in marks)

    def has_ended_turn() -> bool:
        return any(b'"turn_duration"' in path.read_bytes() for path in HOME.glob(f".claude/projects/*/{session}.jsonl"))

    options = ["--session-id", session, "--model", DEFAULT_MODEL, "--permission-mode", "default"]
    terminal = Terminal([str(stage.client), *options, "--allowedTools", ALLOWED], stage.product.cwd, stage.product.env)
    terminal.wait_until(lambda: b"shortcuts" in terminal.screen, "the prompt")
    terminal.comes_true(lambda: has_all([mark for mark in awaited if mark.endswith("-list")]))
    terminal.enter(lines[0])
    terminal.wait_until(has_ended_turn, "the end of the first turn")
    for line in lines[1:]:
        terminal.enter(line)
    terminal.comes_true(lambda: has_all(awaited))
    terminal.close()
    return left_behind()


def connected(servers: list[str]) -> list[str]:
    """The marks of servers that have told the client all that they have."""
    return [f"started {server}-{kind}-list" for server in servers for kind in ("tools", "resources", "prompts")]


def make_history(stage: Stage) -> str:
    """Plays one headless run and three typed sessions, and gives what these three left behind."""
    turn = {"prompt": "Run the nightly job.", "replies": load("nightly")}
    headless = {"model": DEFAULT_MODEL, "args": ["--allowedTools", ALLOWED], "turns": [turn]}
    converse(stage.client, headless, stage.api, stage.product.cwd, stage.product.env)
    sessions: list[tuple[list[Json], str]] = [
        (load("called"), MENTION),
        ([], SERVER_PROMPT),
        ([{"tools": [call("Skill", skill="top:use-top")]}], "Go on."),
    ]
    servers = connected([*SPARED_SERVERS, "idle-own", "idle-shared", "shared-twin", "store"])
    return "\n".join(type_in(stage, replies, [line], servers) for replies, line in sessions)


def use_everything(stage: Stage, awaited: Collection[str] = ()) -> str:
    source = HOME / "shop/main.go"
    source.unlink(missing_ok=True)
    tools = [
        call("Skill", skill="top:use-top"),
        call("Skill", skill="asked-for"),
        call("Bash", command="shoptool"),
        call("Write", file_path=str(source), content="package main\n"),
        call("Agent", subagent_type="auditor", description="Audit", prompt="Audit it.", run_in_background=False),
    ]
    replies = [*load("called"), *load("nightly"), {"tools": tools}]
    return type_in(stage, replies, [MENTION, SERVER_PROMPT, "/idle-skill now"], awaited)


def faults(stage: Stage) -> list[str]:
    stage.prepare(scenario())
    before = make_history(stage)
    stage.product.ask("trim", "--only", "unused", "--write")
    after = use_everything(stage, [*connected(SPARED_SERVERS), *WORKS.values()])
    (HOME / LOCAL_SETTINGS).write_text(json.dumps(blunt_settings()))
    without = use_everything(stage)
    return [
        *(f"still there: {thing}" for thing, mark in GONE.items() if mark in after),
        *(f"no longer works: {thing}" for thing, mark in WORKS.items() if mark not in after),
        *(f"proves nothing, since it never loaded: {thing}" for thing, mark in GONE.items() if mark not in before),
        *(f"proves nothing, since it works when off: {thing}" for thing, mark in WORKS.items() if mark in without),
    ]


if __name__ == "__main__":
    launch(__file__, __doc__, faults, f"{len(GONE)} things are gone, and {len(WORKS)} still work")
