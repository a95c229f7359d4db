"""Reduces a run to what `cargo test` needs, without the client's prose."""

import json
import re
from collections.abc import Iterator
from typing import Any

from scenario import HOME, Json, expand

RECORD_TYPES = {"user", "assistant", "attachment", "system"}
# The keys that are kept, by the key that holds them. Below any other key, all are kept.
KEYS = {
    "": "type subtype timestamp message attachment content toolUseResult compactMetadata isMeta isCompactSummary "
    "sourceToolUseID requestedModel",
    "message": "id model content stop_reason usage",
    "usage": "input_tokens cache_read_input_tokens cache_creation_input_tokens output_tokens",
    "toolUseResult": "commandName status returnCodeInterpretation",
    "compactMetadata": "trigger preTokens postTokens",
    "attachment": "type path filename content pathOnly skills planFilePath hookName hookEvent",
}
ATTACHMENTS = {
    "nested_memory",
    "file",
    "edited_text_file",
    "compact_file_reference",
    "invoked_skills",
    "plan_mode",
    "plan_file_reference",
    "hook_additional_context",
}
# The labels by which ctxplan recognises a line of the client's. The rest of such a line goes.
LABELS = re.compile(
    r"\s*<command-(name|message|args)>.*|Base directory for this skill: \S+|Contents of \S+|<local-command-\w+>"
    r"|<system-reminder>|\(Re-invocation of /|\(Reload of /|Skill /\S+ is already loaded"
)
REPETITION = re.compile(r"(.{1,40}?)\1{9,}", re.DOTALL)
FIRST_NUMBERED = re.compile(r"^(.{0,40})1(.{0,40}\n)(?:\1)2\2", re.MULTILINE)


def of_startup(figures: Json) -> str:
    return json.dumps(figures, ensure_ascii=False, indent=1) + "\n"


def of_compaction(scenario: Json, rows: list[Json]) -> str:
    """The transcript before the last boundary, and the files as the session left them."""
    own = "\n".join(own_texts(scenario))
    kept = [row for row in rows if row["type"] in RECORD_TYPES]
    kept = [row for row in kept if "attachment" not in row or row["attachment"]["type"] in ATTACHMENTS]
    records = [reduce(row, "", own) for row in kept]
    sections = {"disk": list(disk(scenario)), "records": records}
    lines = [f'"version": "{kept[0]["version"]}"']
    for name, entries in sections.items():
        listed = ",\n".join(json.dumps(entry, ensure_ascii=False, separators=(",", ":")) for entry in entries)
        lines.append(f'"{name}": [\n{listed}\n]')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def own_texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict) and "repeat" in value:
        yield expand(value).decode()
    elif isinstance(value, dict):
        for inner in value.values():
            yield from own_texts(inner)
    elif isinstance(value, list):
        yield "".join(text for inner in value for text in own_texts(inner))


def reduce(value: Any, key: str, own: str) -> Any:
    if isinstance(value, dict):
        names = [name for name in value if key not in KEYS or name in KEYS[key].split()]
        return {name: reduce(value[name], name, own) for name in names}
    if isinstance(value, list):
        return [reduce(inner, key, own) for inner in value]
    if isinstance(value, str):
        return folded("\n".join(masked(line, own) for line in value.split("\n")))
    return value


def masked(line: str, own: str) -> str:
    """The client's sentences become dashes of the same length, because the caps on skills count characters."""
    if " " not in line or line in own:
        return line
    label = LABELS.match(line)
    return (label[0] if label else "").ljust(len(line), "-")


def folded(text: str) -> str | Json:
    """A text with repetitions becomes {"pieces": content}, in the format of a scenario's files."""
    if start := FIRST_NUMBERED.search(text):
        times, end = 0, start.start()
        while text.startswith(line := f"{start[1]}{times + 1}{start[2]}", end):
            times, end = times + 1, end + len(line)
        if times > 9:
            numbered = {"repeat": f"{start[1]}{{n}}{start[2]}", "times": times}
            return {"pieces": [text[: start.start()], numbered, text[end:]]}
    pieces: list[str | Json] = []
    end = 0
    for run in REPETITION.finditer(text):
        if len(run[0]) > 60:
            pieces += [text[end : run.start()], {"repeat": run[1], "times": len(run[0]) // len(run[1])}]
            end = run.end()
    return {"pieces": [piece for piece in [*pieces, text[end:]] if piece]} if pieces else text


def disk(scenario: Json) -> Iterator[Json]:
    """Each file's time in milliseconds, and its content where the scenario does not give it."""
    given = {name: expand(content) for name, content in scenario.get("files", {}).items()}
    is_theirs = re.compile(r"\.claude/(settings\.json|plans/.*)|[^.][^/]*/(?!\.git/).*")
    for path in sorted(path for path in HOME.rglob("*") if path.is_file()):
        name, content = str(path.relative_to(HOME)), path.read_bytes()
        if name in given or is_theirs.fullmatch(name):
            changed = {} if given.get(name) == content else {"content": folded(content.decode())}
            yield {"path": name, "modified": path.stat().st_mtime_ns // 1_000_000, **changed}
