"""ctxplan, run in a scenario's folder and environment."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from scenario import Json


@dataclass
class Product:
    binary: Path
    cwd: Path
    env: dict[str, str]

    def ask(self, *args: str | Path, text: str = "") -> Json:
        command = [self.binary, *args, "--json"]
        done = subprocess.run(
            command, input=text.encode(errors="replace"), cwd=self.cwd, env=self.env, capture_output=True, check=False
        )
        if done.returncode:
            raise RuntimeError(f"ctxplan {args[0]} exits {done.returncode}: {done.stderr.decode()}")
        return dict(json.loads(done.stdout))

    def count(self, text: str, model: str) -> int:
        """The counter has its own check against an independent one, scripts/check_counts.py."""
        return int(self.ask("count", "--model", model, text=text)["total"])
