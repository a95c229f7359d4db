"""The scenario format, which docs/conformance.md describes."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HOME = Path("/home/dev")
DEFAULT_MODEL = "claude-opus-5"
FOLDER = Path(__file__).resolve().parent


def with_defaults(spec: Json) -> Json:
    defaults: Json = {"cwd": "shop", "model": DEFAULT_MODEL, "args": [], "env": {}, "turns": [{"prompt": "Hello."}]}
    return defaults | spec


def load(path: Path) -> Json:
    return with_defaults(json.loads(path.read_text()))


def is_startup(scenario: Json) -> bool:
    return "loaded" in scenario["expect"]


def expand(content: str | list[Any] | Json) -> bytes:
    """Content is a string, {"hex": ..}, {"repeat": "line {n}\\n", "times": N} or a list of these."""
    if isinstance(content, str):
        return content.encode()
    if isinstance(content, list):
        return b"".join(map(expand, content))
    if "hex" in content:
        return bytes.fromhex(content["hex"])
    return "".join(content["repeat"].replace("{n}", str(n)) for n in range(1, content["times"] + 1)).encode()


def lay_out(spec: Json) -> None:
    """Writes the files and links of a scenario or of one turn."""
    for name, content in spec.get("files", {}).items():
        (HOME / name).parent.mkdir(parents=True, exist_ok=True)
        (HOME / name).write_bytes(expand(content))
    for name, target in spec.get("symlinks", {}).items():
        (HOME / name).parent.mkdir(parents=True, exist_ok=True)
        (HOME / name).symlink_to(target)


def short(path: str) -> str:
    return path.removeprefix(f"{HOME}/")


def attachments(rows: list[Json], kind: str) -> Iterator[Json]:
    return (row["attachment"] for row in rows if row.get("attachment", {}).get("type") == kind)


def sent_files(rows: list[Json]) -> dict[str, str]:
    """The instruction files that a transcript records, in order, with their text as it was sent."""
    return {
        short(file["path"]): file["content"] for sent in attachments(rows, "instructions") for file in sent["files"]
    }


def contexts(rows: list[Json]) -> list[int]:
    usages = (row["message"]["usage"] for row in rows if row["type"] == "assistant")
    return [sum(usage[f"{part}input_tokens"] for part in ("", "cache_read_", "cache_creation_")) for usage in usages]


def split_at_last_boundary(rows: list[Json]) -> tuple[list[Json], list[Json]]:
    at = max((n for n, row in enumerate(rows) if row.get("subtype") == "compact_boundary"), default=len(rows))
    return rows[:at], rows[at:]
