"""The interactive client on a pseudo-terminal, since only sessions that were typed in count as evidence."""

import contextlib
import os
import pty
import subprocess
import termios
import threading
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE_SECONDS = 45
# A client that has drawn nothing for this long is waiting for a key.
QUIET_SECONDS = 0.6


class Terminal:
    def __init__(self, command: list[str], cwd: Path, env: dict[str, str]) -> None:
        self.keyboard, device = pty.openpty()
        termios.tcsetwinsize(device, (40, 160))
        self.screen = b""
        self.drawn = time.monotonic()
        env = env | {"TERM": "xterm-256color"}
        self.child = subprocess.Popen(command, stdin=device, stdout=device, stderr=device, cwd=cwd, env=env)
        os.close(device)
        threading.Thread(target=self.watch, daemon=True).start()

    def watch(self) -> None:
        with contextlib.suppress(OSError):
            while output := os.read(self.keyboard, 65536):
                self.screen += output
                self.drawn = time.monotonic()

    def comes_true(self, holds: Callable[[], bool]) -> bool:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds() and time.monotonic() < deadline:
            time.sleep(0.05)
        return holds()

    def wait_until(self, holds: Callable[[], bool], what: str) -> None:
        if not self.comes_true(holds):
            self.child.kill()
            raise TimeoutError(f"waited in vain for {what}; the screen ends with {self.screen[-1500:]!r}")

    def settle(self) -> None:
        self.wait_until(lambda: time.monotonic() - self.drawn > QUIET_SECONDS, "the client to come to rest")

    def press(self, keys: str) -> None:
        """Returns once the client has drawn its answer."""
        length = len(self.screen)
        os.write(self.keyboard, keys.encode())
        self.wait_until(lambda: len(self.screen) > length, f"an answer to {keys!r}")
        self.settle()

    def enter(self, line: str) -> None:
        self.settle()
        self.press(line)
        self.press("\r")

    def close(self) -> None:
        self.child.terminate()
        self.child.wait(PATIENCE_SECONDS)
        os.close(self.keyboard)
