#!/usr/bin/env python3
"""Regenerate the transcripts and the long files of sample-sessions/. The result is the same on every run.

    pip install ctok==1.3.0 tiktoken==0.14.0
    cargo fetch
    python3 scripts/samples/generate.py [--check]

The short files of the project and the home folder are edited in place; run this afterwards.
"""

import argparse
import sys
from pathlib import Path

import codex
import compactions
import diagnoses
import documents
import rollout
from transcript import HOME, PROJECT

REPOSITORY = Path(__file__).resolve().parents[2]
# The conformance suite has the counter for Codex's vocabulary.
sys.path.append(str(REPOSITORY / "tests/codex"))
import o200k  # noqa: E402

SAMPLES = REPOSITORY / "sample-sessions"
STORIES = [
    compactions.about_to_compact,
    compactions.two_compactions,
    diagnoses.startup,
    diagnoses.reads,
    diagnoses.output,
    diagnoses.history,
    diagnoses.healthy,
]


def files_below(folder: Path, seen_as: str) -> dict[str, str]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {f"{seen_as}/{path.relative_to(folder).as_posix()}": path.read_text(encoding="utf-8") for path in paths}


def generate() -> dict[str, str]:
    """Each generated file by its path in sample-sessions."""
    long_files = documents.generated()
    files = files_below(SAMPLES / "home", HOME) | files_below(SAMPLES / "shop", PROJECT)
    files |= {f"{PROJECT}/{path}": text for path, text in long_files.items()}
    generated = {f"shop/{path}": text for path, text in long_files.items()}
    for story in STORIES:
        name, session = story.__name__.replace("_", "-"), story(files)
        generated[f"{name}.jsonl"] = session.text()
        generated |= {f"{name}/{path}": text for path, text in session.side_files.items()}
        print(f"{name}: ends at {session.context:,} tokens")
    count = o200k.counter(o200k.vocabulary_from_cargo())
    generated[f"codex/{rollout.FILE_NAME}"] = codex.rounding(files, count).text()
    return generated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if a file differs")
    args = parser.parse_args()
    for name, text in generate().items():
        path = SAMPLES / name
        if not args.check:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        elif not path.is_file() or path.read_bytes() != text.encode():
            sys.exit(f"{path} is out of date; run this again without --check")


if __name__ == "__main__":
    main()
