#!/usr/bin/env python3
"""Hold the texts and the hooks to their targets on real compactions.

Usage: check_texts.py CTXPLAN BENCHMARK, with CTXPLAN_CORPUS naming the sessions. BENCHMARK is a folder with the
scorer (score.py), its labelled cases (cases.json) and the adapter for the hooks (hooks.py).
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

# For each text: the longest median length, and the least share that it must keep of each kind.
CHECKPOINT = (3500, {"constraints": 0.96, "changed_files": 0.98, "needed_paths": 0.95, "needed_commands": 0.90})
RESTORE = (3500, {"constraints": 0.98})


def score(benchmark: Path, *arguments: str) -> Any:
    scorer = [sys.executable, "-B", str(benchmark / "score.py"), "--cases", str(benchmark / "cases.json")]
    command = [*scorer, "--corpus", os.environ["CTXPLAN_CORPUS"], *arguments]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def meets(name: str, scores: Any, target: tuple[int, dict[str, float]]) -> bool:
    longest, least = target
    length, rates = scores["length"]["median"], {kind: scores[kind]["rate"] for kind in least}
    holds = bool(length <= longest and all(rates[kind] >= least[kind] for kind in least))
    print(f"{'ok  ' if holds else 'FAIL'} {name}: median {length} characters, p90 {scores['length']['p90']}, {rates}")
    return holds


def main() -> None:
    ctxplan, benchmark = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve()
    plan = score(benchmark, "--limit", "6000", "--", ctxplan, "plan", "{transcript}", "--json")
    adapter = [sys.executable, "-B", str(benchmark / "hooks.py"), ctxplan, "{transcript}"]
    hooks = score(benchmark, "--limit", "10000", "--", *adapter)
    verdicts = [
        meets("line", plan["compact_instruction"], CHECKPOINT),
        meets("checkpoint", plan["checkpoint"], CHECKPOINT),
        meets("restore", hooks["checkpoint"], RESTORE),
    ]
    listed = plan["constraints"]
    print(f"likely constraints: precision {listed['precision']['rate']}, recall {listed['recall']['rate']}")
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
