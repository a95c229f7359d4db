#!/usr/bin/env python3
"""Compare `ctxplan count` with ctok, the model that it implements, in both vocabularies.

    pip install ctok==1.3.0
    [CTXPLAN_CORPUS=FOLDER] python3 scripts/check_counts.py target/release/ctxplan [--sample N]

It checks French, Chinese, emoji, this project's code, seeded mixtures of awkward characters, and the tool results
of the transcripts under FOLDER/projects. It fails when under 99.5% of a group are within 2 tokens.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import ctok  # type: ignore[import-untyped]

TOLERANCE = 2
LEAST_SHARE = 0.995
FILES_PER_RUN = 2000
# A model for ctxplan, with ctok's version and the tokens that ctok adds for the message around the text.
VOCABULARIES = {"v3": ("claude-opus-4-5", "3.0", 7), "v4.7": ("claude-opus-5", "4.8", 6)}

FRENCH = [
    "L’été dernier, Éloïse a reçu « deux œufs » à 3,50 €\u00a0: c'était déjà trop cher, n’est-ce pas\u202f?",
    "ATTENTION : ne modifiez jamais une migration déjà fusionnée. Écrivez-en plutôt une nouvelle.",
    "Le re\u0301sume\u0301 de la conversation a oublie\u0301 qu'il fallait garder l'ancienne interface.",
]
CHINESE = [
    "请把购物车的金额四舍五入到分，然后运行测试。不要修改第一版接口！",
    "壓縮之後，路徑規則（例如「付款」）會遺失；請先送出檢查點。",
    "错误：在 src/pay/round.go 第 12 行找不到 Divide（共 3 处）……",
]
EMOJI = ["✅ 12 passed ❌ 1 failed ⚠️ 3 skipped", "👩‍💻👨‍👩‍👧‍👦 🇫🇷🇨🇳 👍🏽 1️⃣ ❤️‍🔥", "ship it🚀🚀🚀 (maybe 🤔)"]
FRAGMENTS = [
    *"aZ   '''\n\t\r.,=-(1\0\x1béÉ’“→—文。？😀⚖²½١२İẞΣ한ヲक",
    *"\ufe0f\u0301\u0338\u0e4d\u0e32\u0e38\u05b0\u00a0\u3000\ue000\ufdd0\u200d\u1100\u1161\u093e\u094d",
    *["s", "ll", "The", "HTTP", "WiFi", " the", "ΣΟΦΙΑ", "Привет", "    ", "123456"],
]


def mixtures() -> list[str]:
    chance = random.Random(1)
    return ["".join(chance.choices(FRAGMENTS, k=chance.choice([5, 50, 200]))) for _ in range(1000)]


def code() -> list[str]:
    paths = sorted((Path(__file__).resolve().parent.parent / "src" / "tokens").glob("*.rs"))
    return [path.read_text(encoding="utf-8") for path in [*paths, Path(__file__)]]


def tool_results(line: bytes) -> Iterator[str]:
    try:
        blocks = json.loads(line)["message"]["content"]
    except (ValueError, KeyError):
        return
    for block in blocks:
        if isinstance(block, dict) and block.get("type") == "tool_result":
            content = block.get("content") or ""
            yield content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def corpus(folder: Path, sample: int) -> list[str]:
    """Distinct tool results, so that a stock reply counts once."""
    lines = (line for path in (folder / "projects").rglob("*.jsonl") for line in path.read_bytes().splitlines())
    found = {text for line in lines if b'"tool_result"' in line for text in tool_results(line) if text}
    if not found:
        sys.exit(f"there are no tool results under {folder / 'projects'}")
    texts = sorted(text.encode(errors="replace").decode() for text in found)
    return random.Random(1).sample(texts, sample) if 0 < sample < len(texts) else texts


def count_with_ctxplan(binary: Path, model: str, texts: list[str]) -> Iterator[int]:
    for first in range(0, len(texts), FILES_PER_RUN):
        with tempfile.TemporaryDirectory() as folder:
            batch = {str(index): text for index, text in enumerate(texts[first : first + FILES_PER_RUN])}
            for name, text in batch.items():
                Path(folder, name).write_bytes(text.encode())
            command = [str(binary), "count", "--json", "--claude-dir", ".", "--model", model, *batch]
            report = json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)
            yield from (file["tokens"] for file in report["files"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--sample", type=int, default=2000, help="tool results to draw; 0 for all (default: 2000)")
    args = parser.parse_args()
    groups = {"French": FRENCH, "Chinese": CHINESE, "emoji": EMOJI, "code": code(), "mixtures": mixtures()}
    if folder := os.environ.get("CTXPLAN_CORPUS"):
        groups["tool results"] = corpus(Path(folder), args.sample)
    else:
        print("CTXPLAN_CORPUS is not set, so no real tool result is checked")

    failed = False
    with ProcessPoolExecutor() as pool:
        for vocabulary, (model, version, frame) in VOCABULARIES.items():
            for name, texts in groups.items():
                theirs = pool.map(ctok.token_count, texts, repeat(version), chunksize=50)
                ours = count_with_ctxplan(args.binary.resolve(), model, texts)
                gaps = [abs(our - (their - frame)) for our, their in zip(ours, theirs, strict=True)]
                share = sum(gap <= TOLERANCE for gap in gaps) / len(gaps)
                failed |= share < LEAST_SHARE
                print(
                    f"{vocabulary:5} {name:13} {len(gaps):6} texts  {gaps.count(0) / len(gaps):7.2%} equal  "
                    f"{share:7.2%} within {TOLERANCE}  largest gap {max(gaps)}"
                )
    sys.exit(f"under {LEAST_SHARE:.1%} of a group are within {TOLERANCE} tokens" if failed else 0)


if __name__ == "__main__":
    main()
