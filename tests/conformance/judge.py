"""Holds the client, then ctxplan, to a scenario's expectations. Each check yields its faults."""

import json
from collections.abc import Iterator
from pathlib import Path

from product import Product
from scenario import Json, attachments, contexts, sent_files, short, split_at_last_boundary
from stand_in import texts

FILE_KINDS = {"instructions", "import", "rule", "memory_index"}
# The group in `expect`, with the kind and the key of its entries in a plan's `survival`.
SURVIVAL = {"rules": ("rule", "path"), "skills": ("skill", "name"), "files": ("file", "path")}
STARTUP_TOLERANCE = 0.02
AFTER_TOLERANCE = 0.05
# The client appends it to a memory index that it cuts.
MEMORY_WARNING = "\n\n> WARNING: MEMORY.md"


def differ(what: str, got: object, wanted: object) -> Iterator[str]:
    if got != wanted:
        yield f"{what}: {got!r}, should be {wanted!r}"


def far(what: str, got: int, wanted: int, share: float) -> Iterator[str]:
    if abs(got - wanted) > wanted * share:
        yield f"{what}: {got}, should be within {share:.0%} of {wanted}"


def client_faults(expect: Json, rows: list[Json], request: Json) -> Iterator[str]:
    """`request` is the last main one."""
    sent = "\n".join([*texts(request.get("system")), *texts(request["messages"])])
    sent += json.dumps(request.get("tools"), ensure_ascii=False)
    yield from (f"does not send {marker!r}" for marker in expect.get("present", []) if marker not in sent)
    yield from (f"sends {marker!r}" for marker in expect.get("absent", []) if marker in sent)
    if "loaded" in expect:
        yield from differ("loaded", list(sent_files(rows)), expect["loaded"])
    lines = [line for listing in attachments(rows, "skill_listing") for line in listing["content"].split("\n")]
    for name in expect.get("described", []):
        if not any(line.startswith((f"- {name}: ", f"- {name} (")) for line in lines):
            yield f"does not describe {name}"
    yield from (
        f"does not list {name} by name only" for name in expect.get("name_only", []) if f"- {name}" not in lines
    )
    if "agents" in expect:
        listings = attachments(rows, "agent_listing_delta")
        agents = [name for sent in listings for name in sent["addedTypes"] if name not in sent["builtInTypes"]]
        yield from differ("agents", sorted(agents), sorted(expect["agents"]))
    if "compactions" in expect:
        count = sum(row.get("subtype") == "compact_boundary" for row in rows)
        yield from differ("compactions", count, expect["compactions"])
    yield from restoration_faults(expect, split_at_last_boundary(rows)[1])


def restoration_faults(expect: Json, after: list[Json]) -> Iterator[str]:
    rules = {short(rule["path"]) for rule in attachments(after, "nested_memory")}
    files = {short(file["filename"]) for file in attachments(after, "compact_file_reference")}
    skills = {skill["name"] for invoked in attachments(after, "invoked_skills") for skill in invoked["skills"]}
    groups = [
        ("rules", rules, {"reloaded"}),
        ("files", files, {"referenced"}),
        ("skills", skills, {"kept", "truncated"}),
    ]
    for group, restored, fates in groups:
        for name, fate in expect.get(group, {}).items():
            yield from differ(f"{name} is attached again", name in restored, fate in fates)


def startup_figures(product: Product, scenario: Json, rows: list[Json]) -> Json:
    """The tokens of the first request, and of each file in it."""
    files = {path: text.split(MEMORY_WARNING)[0] for path, text in sent_files(rows).items()}
    return {
        "total": contexts(rows)[0],
        "files": {path: product.count(text, scenario["model"]) for path, text in files.items()},
    }


def budget_faults(product: Product, scenario: Json, rows: list[Json], transcript: Path) -> Iterator[str]:
    """First without the transcript, then with it, since only a session shows what hooks and servers add."""
    expect, sent = scenario["expect"], startup_figures(product, scenario, rows)
    command = ["budget", "--model", scenario["model"], *scenario["args"]]
    transcript.unlink()
    budget = product.ask(*command)
    items = [item for item in budget["items"] if item["load"] == "startup"]
    files = {short(item["path"]): item["tokens"] for item in items if item["kind"] in FILE_KINDS}
    yield from differ("loaded", list(files), expect["loaded"])
    for path in files.keys() & sent["files"].keys():
        yield from differ(f"tokens of {path}", files[path], sent["files"][path])
    for listing in {"described", "name_only"} & expect.keys():
        names = sorted(item["name"] for item in items if item.get("listing") == listing and "path" in item)
        yield from differ(listing, names, sorted(expect[listing]))
    if "agents" in expect:
        yield from differ("agents", sorted(i["name"] for i in items if i["kind"] == "agent"), sorted(expect["agents"]))
    if not scenario.get("runs_commands"):
        yield from far("total", budget["total"], sent["total"], STARTUP_TOLERANCE)
    write(transcript, rows)
    yield from far("total, given the session", product.ask(*command)["total"], sent["total"], STARTUP_TOLERANCE)


def plan_faults(product: Product, scenario: Json, rows: list[Json], transcript: Path) -> Iterator[str]:
    """ctxplan sees the transcript only up to the compaction that it must predict."""
    expect, (before, after) = scenario["expect"], split_at_last_boundary(rows)
    write(transcript, before)
    plan = product.ask("plan", transcript)
    if "trigger" in expect:
        yield from differ("trigger_tokens", plan["trigger_tokens"], expect["trigger"])
    for group, (kind, key) in SURVIVAL.items():
        fates = {short(entry[key]): entry["fate"] for entry in plan["survival"] if entry["kind"] == kind}
        for name, fate in expect.get(group, {}).items():
            yield from differ(name, fates.get(name, None if kind == "rule" else "dropped"), fate)
    # A scenario that counts compactions reports made-up sizes.
    if contexts(after) and not scenario.get("runs_commands") and "compactions" not in expect:
        # The stand-in's summary is a few words, so the predicted one is left out.
        predicted = plan["after"]["total"] - plan["after"]["summary"]
        yield from far("size afterwards", predicted, contexts(after)[0], AFTER_TOLERANCE)


def write(transcript: Path, rows: list[Json]) -> None:
    transcript.write_text("".join(json.dumps(row) + "\n" for row in rows))
