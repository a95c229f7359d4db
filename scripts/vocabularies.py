#!/usr/bin/env python3
"""Regenerate src/tokens/data from the pinned ctok wheel.

    pip install regex && pip download --no-deps ctok==1.3.0
    python3.12 scripts/vocabularies.py ctok-1.3.0-py3-none-any.whl [--check]

The two vocabularies become double-array tries (read by src/tokens/vocabulary.rs), and the model's
character classes become one byte per code point (read by src/tokens/characters.rs). The program uses
both in place, so it has nothing to parse when it starts.
"""

import argparse
import hashlib
import importlib
import struct
import sys
import unicodedata
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

WHEEL_SHA256 = "84442682eeb2013ecb86861f9477b4ad3e19cc174099df98e9b5016450013217"
UNICODE_VERSION = "15.0.0"
DATA = Path(__file__).resolve().parent.parent / "src" / "tokens" / "data"
VOCABULARIES = {"v3.trie": "3.0", "v4.7.trie": "4.7"}

# The control bytes that stand for markers in src/tokens/marking.rs.
MARKERS = {"⟨bow⟩": "\x01", "⟨eow⟩": "\x02", "⟨shift⟩": "\x03", "⟨caps⟩": "\x04"}
ENDS_PIECE = 1 << 8
BASE_SHIFT = 9

# In the order of `Class` in src/tokens/characters.rs.
(IDEOGRAPH, LETTER, MARK, DIGIT, PUNCTUATION, SPACE, SYMBOL, DECIMAL, NUMERAL, SELECTOR, REMOVED, BLANK) = range(12)
UPPER = 1 << 4
STABLE = 1 << 5
HANGUL_JAMO = range(0x1100, 0x1200)
SURROGATES = range(0xD800, 0xE000)


@dataclass
class Node:
    children: dict[int, "Node"] = field(default_factory=dict)
    ends_piece: bool = False


def spellings(ctok: ModuleType, version: str) -> set[bytes]:
    """Every piece as the bytes that the marked text holds."""
    found = set()
    for piece, witness in ctok.pieces(version).items():
        if witness["kind"] == "prefix":
            found.add(bytes.fromhex(piece))
            continue
        for name, byte in MARKERS.items():
            piece = piece.replace(name, byte)
        head, *escaped = piece.split("⟨0x")
        spelling = head.encode() + b"".join(bytes.fromhex(part[:2]) + part[3:].encode() for part in escaped)
        found.add(spelling)
        if witness["kind"] == "contraction":
            found.add(spelling + MARKERS["⟨eow⟩"].encode())
    return found


def tree(pieces: set[bytes]) -> Node:
    root = Node()
    for piece in sorted(pieces):
        node = root
        for byte in piece:
            node = node.children.setdefault(byte, Node())
        node.ends_piece = True
    return root


def double_array(root: Node) -> bytes:
    """Cell 0 is the root. A node's child for a byte is at its base plus that byte, and holds the byte.

    No two nodes share a base, so that byte proves whose child a cell is. Leaves have base 0.
    """
    cells = {0: 0}
    # Bit sets, which let one expression try every base at once.
    taken_cells, taken_bases = 1, 1
    queue = deque([(0, root)])
    while queue:
        index, node = queue.popleft()
        blocked = taken_bases
        for byte in node.children:
            blocked |= taken_cells >> byte
        base = (~blocked & (blocked + 1)).bit_length() - 1
        taken_bases |= 1 << base
        cells[index] |= base << BASE_SHIFT
        for byte, child in node.children.items():
            taken_cells |= 1 << (base + byte)
            cells[base + byte] = byte | (ENDS_PIECE if child.ends_piece else 0)
            if child.children:
                queue.append((base + byte, child))
    size = taken_bases.bit_length() + 256
    return struct.pack(f"<{size}I", *(cells.get(index, 0) for index in range(size)))


def class_of(model: ModuleType, char: str) -> int:
    if model.STRIP_CONTROL.match(char) or model.STRIP_PRIVATE.match(char):
        return REMOVED
    if char == "\0" or model.FUNNY_SPACE.match(char):
        return BLANK
    name = model.classify(char)
    if name == "wordy":
        return MARK if model._stray_mark(char) else LETTER
    if name != "hard":
        return {"digit": DIGIT, "punct": PUNCTUATION, "space": SPACE}[name]
    if model._is_selector(char):
        return SELECTOR
    number = DECIMAL if unicodedata.category(char) == "Nd" else NUMERAL
    return {"punct": SYMBOL, "number": number, "letter": IDEOGRAPH}[model._hard_kind(char)]


def composing() -> set[str]:
    """Characters that NFC may merge into the one before them."""
    pairs = (unicodedata.decomposition(chr(point)).split() for point in range(0x10000))
    seconds = {chr(int(pair[1], 16)) for pair in pairs if len(pair) == 2 and not pair[0].startswith("<")}
    return seconds | {chr(point) for point in HANGUL_JAMO}


def character_table(model: ModuleType) -> bytes:
    unstable = composing() | set("\u0e4d‘’“”")
    table = bytearray(0x10000)
    for point in range(0x10000):
        if point in SURROGATES:
            continue
        char = chr(point)
        kind = class_of(model, char)
        changes = kind in (REMOVED, BLANK) or char in unstable or unicodedata.normalize("NFC", char) != char
        stable = not changes and unicodedata.combining(char) == 0
        table[point] = kind | (UPPER if model._is_upper(char) else 0) | (STABLE if stable else 0)
    return bytes(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if the files differ")
    args = parser.parse_args()
    if hashlib.sha256(args.wheel.read_bytes()).hexdigest() != WHEEL_SHA256:
        sys.exit(f"{args.wheel} is not the pinned wheel of ctok 1.3.0")
    if unicodedata.unidata_version != UNICODE_VERSION:
        sys.exit(f"the table is pinned to Unicode {UNICODE_VERSION}; run this with Python 3.12")

    sys.path.insert(0, str(args.wheel))
    ctok = importlib.import_module("ctok")
    files = {name: double_array(tree(spellings(ctok, version))) for name, version in VOCABULARIES.items()}
    files["characters.bin"] = character_table(importlib.import_module("ctok.normalize"))
    for name, content in files.items():
        if not args.check:
            (DATA / name).write_bytes(content)
        elif (DATA / name).read_bytes() != content:
            sys.exit(f"{DATA / name} differs from the wheel; run this again without --check")
        print(f"{name}: {len(content):,} bytes")


if __name__ == "__main__":
    main()
