#!/usr/bin/env python3
"""Check how ctxplan reads, attributes and replays real Codex sessions.

    python3 scripts/check_rollouts.py target/release/ctxplan FOLDER MANIFEST.tsv

FOLDER holds sessions/, as CODEX_HOME does. It fails when a figure differs from the manifest, when too much of the
growth is unattributed, or when the backtest misses the number of compactions too often.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Finding = tuple[bool, str]

NOW = "2026-12-28T12:00:00Z"
MOST_UNATTRIBUTED = 0.06
MOST_MEDIAN_UNATTRIBUTED = 0.01
LEAST_EXACT = 9 / 10
# Each column of the manifest, with its key in a row of `ctxplan sessions`.
FIGURES = {
    "calls": "calls",
    "input_tokens": "context_tokens",
    "cached_input_tokens": "cache_read_tokens",
    "output_tokens": "output_tokens",
    "peak_context_tokens": "peak_tokens",
    "compactions": "compactions",
}


@dataclass
class Product:
    binary: Path
    corpus: Path
    home: str

    def ask(self, *words: str) -> Json:
        variables = {"PATH": os.environ["PATH"], "HOME": self.home, "CODEX_HOME": str(self.corpus), "CTXPLAN_NOW": NOW}
        command = [str(self.binary), *words, "--agent", "codex", "--json"]
        done = subprocess.run(command, env=variables, cwd=self.home, check=True, stdout=subprocess.PIPE)
        return dict(json.loads(done.stdout))


@dataclass
class Growth:
    """Tokens, summed over the steps from one call to the next that have no compaction between them."""

    total: int = 0
    unattributed: int = 0
    fitted: int = 0


def check_figures(product: Product, manifest: list[Json]) -> Iterator[Finding]:
    sessions = product.ask("sessions")["sessions"]
    is_same_set = sorted(row["id"] for row in sessions) == sorted(entry["id"] for entry in manifest)
    yield is_same_set, f"{len(sessions)} sessions are listed, and must be the manifest's {len(manifest)}"
    rows = {row["id"]: row for row in sessions}
    for column, key in FIGURES.items():
        wrong = [entry["id"] for entry in manifest if rows.get(entry["id"], {}).get(key) != int(entry[column])]
        example = f", but not in {wrong[0]}" if wrong else ""
        yield not wrong, f"{column} equals the manifest in {len(manifest) - len(wrong)} sessions{example}"


def growth_of(profile: Json) -> Growth:
    growth, first_calls = Growth(), {compaction["calls_before"] for compaction in profile["compactions"]}
    for index, (earlier, call) in enumerate(pairwise(profile["calls"]), start=1):
        if index not in first_calls:
            growth.total += max(0, call["context_tokens"] - earlier["context_tokens"])
            growth.unattributed += abs(call["categories"]["unattributed"] - earlier["categories"]["unattributed"])
            growth.fitted += abs(call["fitted_tokens"])
    return growth


def check_attribution(product: Product, manifest: list[Json]) -> Iterator[Finding]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        paths = [str(product.corpus / entry["file"]) for entry in manifest]
        measured = list(pool.map(lambda path: growth_of(product.ask("profile", path)), paths))
    grown = [growth for growth in measured if growth.total]
    if not grown:
        yield False, "no session grew, so there is nothing to attribute"
        return
    total = sum(growth.total for growth in grown)
    share = sum(growth.unattributed for growth in measured) / total
    fitted = sum(growth.fitted for growth in measured) / total
    yield (
        share <= MOST_UNATTRIBUTED,
        f"{share:.2%} of {total:,} tokens of growth is unattributed, and another {fitted:.2%} is fitted",
    )
    median = statistics.median(growth.unattributed / growth.total for growth in grown)
    with_fitted = statistics.median((growth.unattributed + growth.fitted) / growth.total for growth in grown)
    yield (
        median <= MOST_MEDIAN_UNATTRIBUTED,
        f"{median:.2%} is unattributed in the median of {len(grown)} sessions, or {with_fitted:.2%} with the fitted",
    )


def check_backtest(product: Product) -> Iterator[Finding]:
    rows = product.ask("tune", "--backtest")["backtest"]
    scored = [row for row in rows if row["compactions"]]
    exact = sum(row["compactions"] == row["simulated_compactions"] for row in scored)
    yield (
        bool(scored) and exact / len(scored) >= LEAST_EXACT,
        f"the number of compactions is right in {exact} of {len(scored)} sessions that compacted by themselves",
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("product", "corpus", "manifest"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    if not (options.corpus / "sessions").is_dir():
        parser.error(f"{options.corpus} does not hold sessions/")
    with options.manifest.open(encoding="utf-8", newline="") as lines:
        manifest = list(csv.DictReader(lines, delimiter="\t"))
    # The runs share a home, and so ctxplan's cache of sessions.
    with tempfile.TemporaryDirectory() as home:
        product = Product(options.product.absolute(), options.corpus.absolute(), home)
        findings = [*check_figures(product, manifest), *check_attribution(product, manifest), *check_backtest(product)]
    for is_met, finding in findings:
        print("ok  " if is_met else "FAIL", finding)
    return 0 if all(is_met for is_met, _ in findings) else 1


if __name__ == "__main__":
    sys.exit(main())
