#!/usr/bin/env python3
"""Check on real transcripts that every command gives one window and one saving.

    CTXPLAN_CORPUS=FOLDER python3 scripts/check_windows.py target/release/ctxplan

FOLDER holds projects/. The sessions of each person are tried as a store of their own, and so is each long session.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from check_tuning import run

Json = dict[str, Any]
# A model's line to type, with the low, middle and high saving.
Advice = tuple[str, tuple[float, ...]]

LONG_SESSION = 230_000


def saving(report: Json) -> tuple[float, ...]:
    return tuple(report[key] for key in ("saving_low", "saving", "saving_high"))


def advised(tuning: Json) -> set[Advice]:
    every = [tuning["recommendation"], *(other.get("recommendation") for other in tuning["other_models"])]
    return {(advice["command"], saving(advice)) for advice in every if advice and advice["window"]}


def windows(changes: list[Json]) -> set[Advice]:
    return {(change["command"], saving(change)) for change in changes if change["id"].startswith("window")}


def better_windows(tuning: Json) -> list[int]:
    """Those that cost less than the advised one, with no more compactions or lost rules."""
    picks = [point for point in tuning["curve"] if point["window"] == tuning["recommendation"]["window"]]
    return [
        point["window"]
        for pick in picks
        for point in tuning["curve"]
        if point["saving"] > pick["saving"] and all(point[key] <= pick[key] for key in ("compactions", "rules_lost"))
    ]


def faults(store: Path, binary: Path, tuning: Json) -> Iterator[str]:
    def ask(*words: str) -> Json:
        return dict(json.loads(run(store, binary, *words, "--json")))

    review, advice = ask("review"), advised(tuning)
    if windows(review["changes"]) != advice:
        yield f"review has {windows(review['changes'])}"
    if ask()["best_change"] != next(iter(review["changes"]), None):
        yield "bare ctxplan does not give review's first change"
    replay = ask("whatif", "--all", *tuning["recommendation"]["whatif"])
    if saving(replay) != saving(tuning["recommendation"]):
        yield f"whatif saves {saving(replay)}"
    as_run, record = tuning["as_run"], replay["baseline"]
    if (
        as_run["cost"] != review["cost"]
        or as_run["compactions"] + as_run["manual_compactions"] != record["compactions"]
    ):
        yield f"the baseline is {as_run}, and the record {record}"
    if better := better_windows(tuning):
        yield f"these windows are better: {better}"
    page = ask("report", ask("sessions", "--sort", "peak")["sessions"][0]["path"])
    if page["tune"] != {
        key: value for key, value in ask("tune", "--for", page["tune"]["model"]).items() if key in page["tune"]
    }:
        yield "the page's tuning is not that of tune"
    if not advice <= advised(page["tune"]):
        yield f"the page has {advised(page['tune'])}"
    lines = {entry["command"] for entry in page["changes"] if (entry["command"] or "").startswith("/autocompact")}
    if not lines <= {line for line, _ in advice}:
        yield f"the page's changes have {lines}"


def stores(corpus: Path, binary: Path) -> dict[str, list[Path]]:
    """A person is told by the start of a project's folder, which spells their home."""
    chosen: dict[str, list[Path]] = defaultdict(list)
    for row in json.loads(run(corpus, binary, "sessions", "--json"))["sessions"]:
        path = Path(row["path"])
        chosen["-".join(path.parent.name.split("-")[:3])].append(path)
        if row["peak_tokens"] > LONG_SESSION:
            chosen[path.stem[:8]].append(path)
    return chosen


def agrees(name: str, sessions: list[Path], binary: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        for session in sessions:
            project = Path(folder, "projects", session.parent.name)
            project.mkdir(parents=True, exist_ok=True)
            shutil.copy(session, project)
            if session.with_suffix("").is_dir():
                shutil.copytree(session.with_suffix(""), project / session.stem)
        tuning = json.loads(run(Path(folder), binary, "tune", "--json"))
        found = list(faults(Path(folder), binary, tuning))
    advice = ", ".join(f"{line} saves {figures[1]:.1%}" for line, figures in sorted(advised(tuning)))
    print("FAIL" if found else "ok  ", f"{name}: {advice or 'change nothing'}", *found, sep=" ")
    return not found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    binary = parser.parse_args().binary.absolute()
    corpus = Path(os.environ.get("CTXPLAN_CORPUS", "")).absolute()
    if not (corpus / "projects").is_dir():
        parser.error("set CTXPLAN_CORPUS to a folder that holds projects/")
    results = [agrees(name, sessions, binary) for name, sessions in stores(corpus, binary).items()]
    print(f"{sum(results)} of {len(results)} sets of sessions get one answer")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
