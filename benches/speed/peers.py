"""Installs the pinned peers into a scratch folder."""

import shutil
import subprocess
import sys
from pathlib import Path

CCUSAGE = "20.0.24"
CODEBURN = "0.9.15"
CODEBURN_NODE = (22, 13)
CONTEXT_COST = "1.7.0"
TOKENLEAK = "1.9.0"


def ccusage(scratch: Path) -> Path:
    """The native binary, so that the start of Node is not charged to it."""
    for binary in from_npm(scratch, "ccusage", CCUSAGE).glob("node_modules/@ccusage/*/bin/ccusage"):
        binary.chmod(0o755)
        return binary
    sys.exit(f"ccusage {CCUSAGE} has no native binary for this system")


def codeburn(scratch: Path) -> Path:
    found = subprocess.run([on_path("node"), "--version"], capture_output=True, text=True, check=True).stdout.strip()
    if tuple(map(int, found.lstrip("v").split(".")[:2])) < CODEBURN_NODE:
        sys.exit(f"codeburn needs Node {'.'.join(map(str, CODEBURN_NODE))} or later on the PATH, which has {found}")
    return from_npm(scratch, "codeburn", CODEBURN) / "node_modules/.bin/codeburn"


def context_cost(scratch: Path) -> Path:
    return from_pypi(scratch, "claude-context-cost", CONTEXT_COST)


def tokenleak(scratch: Path) -> Path:
    return from_pypi(scratch, "tokenleak", TOKENLEAK)


def ripgrep(_scratch: Path) -> Path:
    """The system's own, which is not pinned."""
    return on_path("rg")


def on_path(name: str) -> Path:
    return Path(shutil.which(name) or sys.exit(f"there is no {name} on the PATH"))


def from_npm(scratch: Path, name: str, version: str) -> Path:
    folder = scratch / f"{name}-{version}"
    if not folder.exists():
        install(folder, ["npm", "install", "--prefix", folder, "--ignore-scripts", "--silent", f"{name}@{version}"])
    return folder


def from_pypi(scratch: Path, name: str, version: str) -> Path:
    folder = scratch / f"{name}-{version}"
    if not folder.exists():
        install(folder, [sys.executable, "-m", "venv", folder])
        install(folder, [folder / "bin/pip", "install", "--quiet", f"{name}=={version}"])
    return folder / "bin" / name


def install(folder: Path, words: list[str | Path]) -> None:
    try:
        subprocess.run(words, check=True, stdout=sys.stderr)
    except (OSError, subprocess.CalledProcessError) as error:
        shutil.rmtree(folder, ignore_errors=True)
        sys.exit(f"cannot install {folder.name}: {error}")
