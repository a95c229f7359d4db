"""OpenAI's own tokenizer, so that no size in this suite comes from ctxplan."""

import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from unittest.mock import patch

import tiktoken
from tiktoken.load import load_tiktoken_bpe
from tiktoken_ext import openai_public  # type: ignore[import-untyped]


def vocabulary_from_cargo() -> Path:
    cargo_home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    copies = sorted(cargo_home.glob("registry/src/*/tiktoken-rs-*/assets/o200k_base.tiktoken"))
    if not copies:
        sys.exit("Cargo has not unpacked o200k_base.tiktoken; build ctxplan, or name the file with --vocabulary")
    return copies[-1]


def counter(vocabulary: Path) -> Callable[[str], int]:
    # Left to itself, tiktoken downloads the vocabulary and keeps a copy outside the scratch folder.
    with patch.dict(os.environ, TIKTOKEN_CACHE_DIR=""):
        ranks = load_tiktoken_bpe(str(vocabulary))
    with patch.object(openai_public, "load_tiktoken_bpe", lambda *_, **__: ranks):
        encoding = tiktoken.Encoding(**openai_public.o200k_base())

    # Each request repeats all the items of the one before.
    @cache
    def count(text: str) -> int:
        return len(encoding.encode_ordinary(text))

    return count
