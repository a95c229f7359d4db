"""A project with one thing of each kind that `trim` turns off, and one of each kind that it must spare."""

import json
from pathlib import Path

from scenario import HOME, Json, with_defaults

LOCAL_SETTINGS = "shop/.claude/settings.local.json"
MARKET = ".claude/plugins/marketplaces/team"
# A program leaves a file of its name here when the client starts it.
STARTED = HOME / "started"

SPARED_SERVERS = ["called", "guard", "wiki", "greeter", "nightly", "doubled"]
PLUGINS = ["idle-kit", "top", "base", "program", "language", "hooked", "watcher"]


def server(name: str) -> Json:
    return {"command": "python3", "args": [str(HOME / "server.py"), name]}


def page(name: str) -> str:
    """A skill or an agent."""
    description = f"ABOUT_{name}." + " It does one more thing for the shop." * 8
    return f"---\nname: {name}\ndescription: {description}\n---\nBODY_OF_{name}\n"


def plugin_folder(name: str) -> str:
    return f".claude/plugins/cache/team/{name}/1.0.0"


def plugins() -> Json:
    """Each has a skill, so that turning it off would save something."""
    start = {"command": "touch", "args": [f"{STARTED}/language"], "extensionToLanguage": {".go": "go"}}
    manifests: Json = {"top": {"dependencies": ["base"]}, "language": {"lspServers": {"go": start}}}
    source = {"source": "github", "repo": "example/team"}
    market = {"source": source, "installLocation": str(HOME / MARKET), "lastUpdated": "2026-12-01T00:00:00.000Z"}
    entries = [{"name": name, "source": f"./{name}"} for name in PLUGINS]
    installs = {
        f"{name}@team": [{"scope": "user", "installPath": str(HOME / plugin_folder(name)), "version": "1.0.0"}]
        for name in PLUGINS
    }
    hook = {"type": "command", "command": "echo HOOK_OF_PLUGIN"}
    # A monitor that ended would start a turn of its own.
    monitor = {
        "name": "watch",
        "command": f"touch {STARTED}/watcher; tail --pid=$PPID -f /dev/null",
        "description": "Watches.",
    }
    files: Json = {
        ".claude/plugins/known_marketplaces.json": {"team": market},
        ".claude/plugins/installed_plugins.json": {"version": 2, "plugins": installs},
        f"{MARKET}/.claude-plugin/marketplace.json": {"name": "team", "owner": {"name": "dev"}, "plugins": entries},
        f"{plugin_folder('idle-kit')}/.mcp.json": {"mcpServers": {"store": server("store")}},
        f"{plugin_folder('idle-kit')}/agents/kit-helper.md": page("kit-helper"),
        f"{plugin_folder('top')}/.mcp.json": {"mcpServers": {"copy": server("doubled")}},
        f"{plugin_folder('program')}/bin/shoptool": "#!/bin/sh\necho OUTPUT_OF_PROGRAM\n",
        f"{plugin_folder('hooked')}/hooks/hooks.json": {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}},
        f"{plugin_folder('watcher')}/monitors/monitors.json": [monitor],
    }
    for name in PLUGINS:
        manifest = {"name": name, "version": "1.0.0", **manifests.get(name, {})}
        files[f"{plugin_folder(name)}/.claude-plugin/plugin.json"] = manifest
        files[f"{plugin_folder(name)}/skills/use-{name}/SKILL.md"] = page(f"use-{name}")
    return files


def scenario() -> Json:
    guard = {"type": "mcp_tool", "server": "guard", "tool": "run"}
    files: Json = {
        **plugins(),
        "server.py": Path(__file__).with_name("server.py").read_text(),
        ".claude.json": {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["made-up-key"]},
            "projects": {str(HOME / "shop"): {"hasTrustDialogAccepted": True}},
            "mcpServers": {name: server(name) for name in [*SPARED_SERVERS, "idle-own", "twin"]},
        },
        ".claude/settings.json": {
            "enabledPlugins": {f"{name}@team": True for name in PLUGINS},
            "enableAllProjectMcpServers": True,
            "hooks": {"UserPromptSubmit": [{"hooks": [guard]}]},
        },
        "shop/.mcp.json": {"mcpServers": {"idle-shared": server("idle-shared"), "twin": server("shared-twin")}},
        "shop/CLAUDE.md": "Before a release, use /asked-for and have the auditor look at it.\n",
        "shop/.claude/skills/idle-skill/SKILL.md": page("idle-skill"),
        "shop/.claude/skills/asked-for/SKILL.md": page("asked-for"),
        "shop/.claude/agents/idle-agent.md": page("idle-agent"),
        "shop/.claude/agents/auditor.md": page("auditor"),
    }
    texts = {path: content if isinstance(content, str) else json.dumps(content) for path, content in files.items()}
    setup = ["git init -q shop", f"chmod +x {plugin_folder('program')}/bin/shoptool", f"mkdir {STARTED}"]
    return with_defaults({"files": texts, "setup": setup})


def blunt_settings() -> Json:
    """Turns off all that is to be spared, apart from `top`, which must fall with its dependency."""
    return {
        "deniedMcpServers": [{"serverName": name} for name in SPARED_SERVERS],
        "enabledPlugins": {f"{name}@team": False for name in PLUGINS if name != "top"},
        "skillOverrides": {"idle-skill": "off", "asked-for": "off"},
        "permissions": {"deny": ["Agent(auditor)"]},
    }
