#!/usr/bin/env python3
"""Hold `profile` and `plan` against a folder of real sessions.

Usage: CTXPLAN_CORPUS=FOLDER check_profiles.py BINARY [MANIFEST.tsv]

FOLDER holds projects/. Every session must replay, with categories that sum to the recorded context
at each call, and every command must give it the same model, window, trigger and size after a
compaction. With a manifest, calls, peak and compactions must equal its rows. The script also
prints the unattributed share of growth, and each prediction beside what the compaction really did.
"""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any

Json = dict[str, Any]
RECENT_CLIENT = (2, 1, 100)
MOST_UNATTRIBUTED = 0.03


def run(binary: str, *args: object, given: Json | None = None) -> str:
    with tempfile.TemporaryDirectory() as home:
        env = {
            "HOME": home,
            "CLAUDE_CONFIG_DIR": f"{home}/.claude",
            "NO_COLOR": "1",
            "CTXPLAN_NOW": "2026-12-28T12:00:00Z",
        }
        command, stdin = [binary, *map(str, args)], json.dumps(given).encode()
        done = subprocess.run(command, input=stdin, env=env, cwd=home, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"ctxplan {args} exits {done.returncode}: {done.stderr.decode()}")
    return done.stdout.decode()


def ask(binary: str, *args: object) -> Json:
    report: Json = json.loads(run(binary, *args, "--json"))
    return report


def embedded_calls(session: Path) -> int:
    """Client 1.0 wrote subagents into the session's file. A manifest counts their calls, and `profile` does not."""
    if session.name.startswith("agent-"):
        return 0
    records = (json.loads(line) for line in session.read_bytes().splitlines() if b'"isSidechain":true' in line)
    calls = {r["message"]["id"] for r in records if r["type"] == "assistant" and r["isSidechain"]}
    if calls:
        print(f"{session.name}: {len(calls)} of the manifest's calls are a subagent's")
    return len(calls)


def faults_of(profile: Json, plan: Json, row: dict[str, str] | None) -> list[str]:
    faults = [
        f"the categories on line {call['line']} do not sum to the context"
        for call in profile["calls"]
        if sum(call["categories"].values()) != call["context_tokens"]
    ]
    line = plan["compact_instruction"]
    if not line.startswith("/compact ") or "\n" in line or len(line) > 4000:
        faults.append("the /compact line is malformed")
    found = {
        "api_calls": len(profile["calls"]) + (embedded_calls(Path(profile["path"])) if row else 0),
        "peak_context_tokens": profile["peak_tokens"],
        "compactions": len(profile["compactions"]),
    }
    return faults + [f"{key} is {n}, not {row[key]}" for key, n in found.items() if row and n != int(row[key])]


def disagreements(binary: str, profile: Json, plan: Json) -> list[str]:
    """Where a command gives another model, window, trigger or size after a compaction than `profile` and `plan`."""
    path = profile["path"]
    page = ask(binary, "report", path)
    answers = {
        "plan": plan,
        "sessions": ask(binary, "sessions", path)["sessions"][0],
        "the hook": ask(binary, "hook", "--preview", path),
        "the page": page["profile"],
        "the page's plan": page["plan"],
    }
    keys = ("model", "window", "trigger_tokens")
    faults = [f"{name} differs in {key}" for name, own in answers.items() for key in keys if own[key] != profile[key]]
    # The tuning has the window of today, which an old session need not have had.
    faults += ["the page's tuning is for another model"] * (page["tune"]["model"] != profile["model"])
    sizes = {own["after"]["total"] for own in (plan, page["plan"])}
    sizes |= {own["advice"]["compact"]["context_after"] for own in (plan, page["plan"])}
    faults += ["the sizes after a compaction differ"] * (len(sizes) > 1)
    status = run(binary, "statusline", given={"transcript_path": path})
    end = profile["trigger_tokens"] or profile["model_limit"]
    shown = f"/{end // 10**6}M " if end % 10**6 == 0 else f"/{(end + 500) // 1000}k "
    is_just_compacted = any(past["calls_before"] == len(profile["calls"]) for past in profile["compactions"])
    if not status.startswith(profile["model_name"] + " ") or not (is_just_compacted or shown in status):
        faults.append(f"the status line says {status.strip()}")
    return faults


def is_recent(profile: Json) -> bool:
    return tuple(map(int, (profile["client_version"] or "0").split("."))) >= RECENT_CLIENT


def steps(profile: Json, with_fits: bool) -> tuple[int, int]:
    """The absolute changes in `unattributed`, and the growth, between calls with no compaction in between."""
    breaks = {past["calls_before"] for past in profile["compactions"]}
    pairs = [pair for n, pair in enumerate(pairwise(profile["calls"]), 1) if n not in breaks]
    changes = [b["categories"]["unattributed"] - a["categories"]["unattributed"] for a, b in pairs]
    fits = [0 if with_fits else b["fitted_tokens"] for _, b in pairs]
    unexplained = sum(abs(change + fit) for change, fit in zip(changes, fits, strict=True))
    return unexplained, sum(max(b["context_tokens"] - a["context_tokens"], 0) for a, b in pairs)


def unattributed_share(name: str, profiles: list[Json], with_fits: bool) -> float:
    sums = [pair for profile in profiles if (pair := steps(profile, with_fits))[1]]
    if not sums:
        return 0
    share = sum(gap for gap, _ in sums) / sum(growth for _, growth in sums)
    median = statistics.median(gap / growth for gap, growth in sums)
    name += "" if with_fits else ", without fits"
    print(f"unattributed, {name}: {share:.2%} of growth; median {median:.2%} over {len(sums)} sessions")
    return share


def returned(survival: list[Json]) -> set[tuple[str, str]]:
    rows = (row for row in survival if row["kind"] in ("file", "rule", "skill"))
    return {(row.get("name") or row["path"], row["fate"]) for row in rows if row["fate"] not in ("dropped", "lost")}


def compare_predictions(binary: str, profiles: list[Json]) -> None:
    errors = []
    for profile in profiles:
        for past in (past for past in profile["compactions"] if past["calls_before"]):
            plan = ask(binary, "plan", profile["path"], "--at", past["line"] - 1)
            predicted, real = plan["after"]["total"], past["context_after"]
            errors += [predicted / real - 1] if real else []
            if past["is_recorded"]:
                ours, theirs = returned(plan["survival"]), returned(past["survival"])
                same = {name for name, _ in ours} & {name for name, _ in theirs}
                print(
                    f"{profile['session'][:8]} line {past['line']}: {len(same)} of {len(theirs)} returns predicted, "
                    f"{len(ours & theirs)} with their fate; size afterwards {predicted}, really {real}"
                )
    if errors:
        typical, worst = statistics.median(map(abs, errors)), max(map(abs, errors))
        bias = statistics.median(errors)
        print(
            f"size afterwards, {len(errors)} compactions: off by {typical:.1%}, at most {worst:.1%}; bias {bias:+.1%}"
        )


def main() -> int:
    binary, corpus = str(Path(sys.argv[1]).resolve()), Path(os.environ["CTXPLAN_CORPUS"])
    manifest = Path(sys.argv[2]).read_text(encoding="utf-8").splitlines() if sys.argv[2:] else []
    rows = {corpus / row["file"]: row for row in csv.DictReader(manifest, delimiter="\t")}
    sessions = sorted(path for path in corpus.glob("projects/*/*.jsonl") if not path.name.startswith("agent-"))
    files = sorted(path for path in {*sessions, *rows} if path.suffix == ".jsonl")
    if not files:
        sys.exit(f"{corpus}/projects has no sessions")
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda path: (ask(binary, "profile", path), ask(binary, "plan", path)), files))
        others = list(pool.map(lambda pair: disagreements(binary, *pair) if pair[0]["calls"] else [], reports))
    failed = 0
    for path, (profile, plan), differences in zip(files, reports, others, strict=True):
        if faults := faults_of(profile, plan, rows.get(path)) + differences:
            failed += 1
            print(f"FAIL {path.name}: {'; '.join(faults[:3])}")
    profiles = [profile for path, (profile, _) in zip(files, reports, strict=True) if path in sessions]
    for with_fits in (False, True):
        unattributed_share("before 2.1.100", [profile for profile in profiles if not is_recent(profile)], with_fits)
        share = unattributed_share("from 2.1.100", [profile for profile in profiles if is_recent(profile)], with_fits)
    failed += share > MOST_UNATTRIBUTED
    compare_predictions(binary, profiles)
    print(f"{len(files) + 1 - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
