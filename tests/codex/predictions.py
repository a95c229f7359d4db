"""Holds the client to a scenario's `expect`, and then ctxplan to what the client did. Each check yields its faults.

loaded       the instruction files of the first request, in order; a scenario with this key is one of startup
listing      the scenario's skills in that request: the names, or the number, that are `described` and `name_only`
compactions  the kind of each, `remote` or `local`
trigger      the size at which the client compacts
skills       what the last compaction does to each invoked skill, `kept` or `dropped`
present      markers in the last request
absent       markers that the last request lacks
lost         markers that it lacks too, though they were sent up to the last compaction
"""

import json
import re
import shutil
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from judge import differ, far
from product import Product
from responses_api import Exchange
from scenario import HOME, Json, is_startup, short
from workplace import CODEX_HOME, Session, Workplace

STARTUP_TOLERANCE = 0.05
AFTER_TOLERANCE = 0.10
BUNDLED_SKILLS = CODEX_HOME / "skills/.system"
LISTING_ENTRY = re.compile(r"^- (?P<name>\S+): (?P<description>.*)\(file: ", re.MULTILINE)


def own_skills() -> dict[str, Path]:
    return {path.parent.name: path for path in HOME.rglob("SKILL.md") if not path.is_relative_to(BUNDLED_SKILLS)}


def sent_files(script: Json, request: Exchange) -> list[str]:
    """The client sends no paths, so a file is known by its first line."""
    text, names = request.text, [name for name in script.get("files", {}) if Path(name).name != "SKILL.md"]
    first_lines = {name: (HOME / name).read_text().partition("\n")[0] for name in names}
    places = {name: text.find(line) for name, line in first_lines.items() if line and line in text}
    return sorted(places, key=places.__getitem__)


def sent_listing(request: Exchange) -> dict[str, str]:
    own, entries = own_skills(), LISTING_ENTRY.findall(request.text)
    return {name: "described" if description else "name_only" for name, description in entries if name in own}


def fate_of(skill: str, session: Session) -> str:
    last_line, at = own_skills()[skill].read_text().splitlines()[-1], session.compactions[-1]
    if last_line not in session.exchanges[at].text:
        return "never sent"
    return "kept" if last_line in session.exchanges[at + 1].text else "dropped"


def trigger_faults(trigger: int, session: Session) -> Iterator[str]:
    for call, following in pairwise(session.exchanges):
        size = call.context + call.output
        if not call.is_compaction:
            yield from differ(f"compacts at {size} tokens", following.is_compaction, size >= trigger)


def client_faults(script: Json, session: Session) -> Iterator[str]:
    expect, first, last = script["expect"], session.exchanges[0], session.exchanges[-1].text
    yield from (f"does not send {marker!r}" for marker in expect.get("present", []) if marker not in last)
    unwanted = [*expect.get("absent", []), *expect.get("lost", [])]
    yield from (f"sends {marker!r}" for marker in unwanted if marker in last)
    kinds = [session.exchanges[at].purpose for at in session.compactions]
    yield from differ("compactions", kinds, expect.get("compactions", []))
    if is_startup(script):
        yield from differ("loaded", sent_files(script, first), expect["loaded"])
    for form, wanted in expect.get("listing", {}).items():
        names = sorted(name for name, sent_as in sent_listing(first).items() if sent_as == form)
        yield from differ(form, len(names) if isinstance(wanted, int) else names, wanted)
    if "trigger" in expect:
        yield from trigger_faults(expect["trigger"], session)
    if session.compactions:
        summarised = session.exchanges[session.compactions[-1]].text
        yield from (f"has no {marker!r} to lose" for marker in expect.get("lost", []) if marker not in summarised)
        for skill, fate in expect.get("skills", {}).items():
            yield from differ(skill, fate_of(skill, session), fate)


def budget_faults(product: Product, script: Json, session: Session) -> Iterator[str]:
    """ctxplan sees the files and no rollout."""
    shutil.rmtree(CODEX_HOME / "sessions")
    budget, first = product.ask("budget", "--agent", "codex"), session.exchanges[0]
    from_files = [item for item in budget["items"] if item["load"] == "startup" and item.get("path")]
    own = [item for item in from_files if not Path(item["path"]).is_relative_to(BUNDLED_SKILLS)]
    files = [short(item["path"]) for item in own if item["kind"] != "skill"]
    listing = {item["name"]: item["listing"] for item in own if item["kind"] == "skill"}
    yield from differ("loaded", files, sent_files(script, first))
    yield from differ("listing", listing, sent_listing(first))
    yield from far("total", budget["total"], first.context, STARTUP_TOLERANCE)


def cut_before_last_compaction(session: Session) -> None:
    """The call that made the summary goes too, since it would give the compaction away."""
    is_local = session.exchanges[session.compactions[-1]].purpose == "local"
    lines = session.rollout.read_bytes().splitlines(keepends=True)
    for kind in ("compacted", "response_item" if is_local else "token_usage_record"):
        while json.loads(lines.pop())["type"] != kind:
            pass
    session.rollout.write_bytes(b"".join(lines))


def plan_faults(product: Product, script: Json, session: Session) -> Iterator[str]:
    cut_before_last_compaction(session)
    expect, plan = script["expect"], product.ask("plan", session.rollout)
    if "trigger" in expect:
        yield from differ("trigger_tokens", plan["trigger_tokens"], expect["trigger"])
    fates = {entry["name"]: entry["fate"] for entry in plan["survival"] if entry["kind"] == "skill"}
    for skill in expect.get("skills", {}):
        yield from differ(skill, fates.get(skill), fate_of(skill, session))
    # The stand-in's summary is a few words, so the predicted one is left out.
    predicted = plan["after"]["total"] - plan["after"]["summary"]
    yield from far(
        "size afterwards", predicted, session.exchanges[session.compactions[-1] + 1].context, AFTER_TOLERANCE
    )


def faults(place: Workplace, script: Json) -> list[str]:
    session = place.play(script)
    if surprises := [f"client: {fault}" for fault in client_faults(script, session)]:
        return surprises
    predict = budget_faults if is_startup(script) else plan_faults
    return [f"ctxplan: {fault}" for fault in predict(place.product, script, session)]
