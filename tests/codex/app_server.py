"""The client's side of `codex app-server`, which takes and gives one JSON message a line."""

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO

from scenario import Json

# It only ends a client that hangs.
TIMEOUT_SECONDS = 600


class AppServer:
    def __init__(self, requests: IO[bytes], messages: IO[bytes], log: IO[bytes]) -> None:
        self.requests, self.messages, self.log = requests, messages, log
        self.numbers = count(1)
        # A turn can end before the request that began it is answered.
        self.unclaimed: list[Json] = []

    def claim(self, is_wanted: Callable[[Json], bool]) -> Json:
        for message in self.unclaimed:
            if is_wanted(message):
                self.unclaimed.remove(message)
                return message
        for message in (dict(json.loads(line)) for line in self.messages):
            if is_wanted(message):
                return message
            self.unclaimed.append(message)
        self.log.seek(0)
        sys.exit(f"client: ended before the script did\n{self.log.read().decode(errors='replace')}")

    def ask(self, method: str, params: Json) -> Json:
        number = next(self.numbers)
        self.requests.write(json.dumps({"id": number, "method": method, "params": params}).encode() + b"\n")
        self.requests.flush()
        answer = self.claim(lambda message: "method" not in message and message.get("id") == number)
        if "result" not in answer:
            sys.exit(f"client: refuses {method}: {answer.get('error')}")
        return dict(answer["result"])

    def start_thread(self, cwd: Path) -> str:
        return str(self.ask("thread/start", {"cwd": str(cwd)})["thread"]["id"])

    def fork(self, thread: str) -> str:
        return str(self.ask("thread/fork", {"threadId": thread})["thread"]["id"])

    def take_turn(self, thread: str, prompt: str) -> None:
        if prompt == "/compact":
            self.ask("thread/compact/start", {"threadId": thread})
        else:
            self.ask("turn/start", {"threadId": thread, "input": [{"type": "text", "text": prompt}]})
        turn = self.claim(lambda message: message.get("method") == "turn/completed")["params"]["turn"]
        self.unclaimed.clear()
        if turn["status"] != "completed":
            sys.exit(f"client: the turn {prompt[:40]!r} is {turn['status']}: {turn.get('error')}")


@contextmanager
def running(client: Path, cwd: Path, env: dict[str, str]) -> Iterator[AppServer]:
    # Without the flag, a setting that the client no longer knows would pass unnoticed.
    command, pipe = [str(client), "app-server", "--strict-config"], subprocess.PIPE
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, cwd=cwd, env=env) as child,
    ):
        assert child.stdin and child.stdout
        watchdog = threading.Timer(TIMEOUT_SECONDS, child.kill)
        watchdog.daemon = True
        watchdog.start()
        server = AppServer(child.stdin, child.stdout, log)
        server.ask("initialize", {"clientInfo": {"name": "ctxplan-conformance", "version": "1"}})
        yield server
        child.communicate()
        watchdog.cancel()
