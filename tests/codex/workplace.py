"""Codex, ctxplan and the stand-in, around an empty home.

A script has the `about`, `files`, `setup`, `cwd`, `model`, `summary` and `turns` of a Claude Code scenario, and:

    config   dotted keys for config.toml
    trust    the project's trust level
    gateway  true for a provider other than OpenAI, with which the client writes the summary itself

A turn's `prompt` is content, like a file's, and with `fork` the turn goes on in a fork. A reply is a `text` or a
`shell` command. Its `context` and `output` are reported as usage in place of the counted sizes.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import app_server
import o200k
from product import Product
from responses_api import Exchange, ResponsesApi
from scenario import HOME, Json, expand, lay_out

SUITE = Path(__file__).resolve().parent
OFFLINE = (SUITE / "offline.toml").read_text()
CODEX_HOME = HOME / ".codex"
CONFIG = CODEX_HOME / "config.toml"
REPOSITORY = HOME / "shop"
DEFAULTS: Json = {
    "cwd": REPOSITORY.name,
    "model": "gpt-6.3-astra",
    "trust": "trusted",
    "config": {},
    "setup": [],
    "summary": "The work so far.",
    "turns": [{"prompt": "Hello."}],
}


def read_script(path: Path) -> Json:
    return DEFAULTS | dict(json.loads(path.read_text()))


def config_text(script: Json, origin: str) -> str:
    keys = {"model": script["model"], "openai_base_url": f"{origin}/v1", "chatgpt_base_url": f"{origin}/backend/"}
    if script.get("gateway"):
        keys["model_provider"] = keys["model_providers.gateway.name"] = "gateway"
        keys["model_providers.gateway.base_url"] = f"{origin}/v1"
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in (keys | script["config"]).items())
    return f'{OFFLINE}\n{lines}\n[projects."{REPOSITORY}"]\ntrust_level = "{script["trust"]}"\n'


def mounted(folder: Path, at: Path) -> Path:
    at.mkdir(exist_ok=True)
    subprocess.run(["mount", "--rbind", folder, at], check=True)
    return at


@dataclass
class Session:
    """What the stand-in saw of one run of the client. After a fork, the id and the rollout are the fork's."""

    id: str
    rollout: Path
    exchanges: list[Exchange]

    @property
    def compactions(self) -> list[int]:
        return [n for n, exchange in enumerate(self.exchanges) if exchange.is_compaction]


class Workplace:
    def __init__(self, client: Path, product: Path, vocabulary: Path, scratch: Path) -> None:
        has_own_mounts = os.environ.get("OUTER_NAMESPACE") not in (None, os.readlink("/proc/self/ns/mnt"))
        if not has_own_mounts or [name for _, name in socket.if_nameindex()] != ["lo"]:
            sys.exit("the client runs only with mounts of its own and no interface but loopback")
        # The home is covered last, since Python, the vocabulary and the programs may lie under /home.
        self.api = ResponsesApi(o200k.counter(vocabulary))
        # The client needs the programs that are packaged around it.
        package = client.parent.parent
        self.client = mounted(package, scratch / "client") / client.relative_to(package)
        env = {"HOME": str(HOME), "CODEX_HOME": str(CODEX_HOME), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.product = Product(mounted(product.parent, scratch / "product") / product.name, HOME, env)
        (scratch / "home" / HOME.name).mkdir(parents=True)
        mounted(scratch / "home", HOME.parent)
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

    def prepare(self, script: Json) -> None:
        """Lays the script out in a fresh home."""
        shutil.rmtree(HOME)
        self.product.cwd = HOME / script["cwd"]
        for folder in (CODEX_HOME, self.product.cwd):
            folder.mkdir(parents=True)
        CONFIG.write_text(config_text(script, f"http://127.0.0.1:{self.api.server_port}"))
        (CODEX_HOME / "auth.json").write_text(json.dumps({"OPENAI_API_KEY": "made-up-key"}))
        lay_out(script)
        for line in [f"git init -q {REPOSITORY}", *script["setup"]]:
            subprocess.run(line, shell=True, check=True, cwd=HOME, env=self.product.env)

    def converse(self, script: Json) -> Session:
        """Runs the script's turns in the home as it is."""
        self.api.summary, self.api.exchanges = expand(script["summary"]).decode(), []
        with app_server.running(self.client, self.product.cwd, self.product.env) as server:
            thread = server.start_thread(self.product.cwd)
            for turn in script["turns"]:
                lay_out(turn)
                thread = server.fork(thread) if turn.get("fork") else thread
                self.api.replies = list(turn.get("replies", []))
                server.take_turn(thread, expand(turn["prompt"]).decode())
                if self.api.replies:
                    sys.exit(f"client: ended a turn before the reply {self.api.replies[0]}")
        # The databases repeat the rollouts, and ctxplan must not learn the outcome from them.
        for database in CODEX_HOME.glob("*.sqlite*"):
            database.unlink()
        (rollout,) = CODEX_HOME.glob(f"sessions/**/*{thread}.jsonl")
        return Session(thread, rollout, self.api.exchanges)

    def play(self, script: Json) -> Session:
        self.prepare(script)
        return self.converse(script)
