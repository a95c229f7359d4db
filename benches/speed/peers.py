"""Installs the pinned peers into a scratch folder."""

import shutil
import subprocess
import sys
from pathlib import Path

CCUSAGE = "20.0.24"
CONTEXT_COST = "1.7.0"


def ccusage(scratch: Path) -> Path:
    """The native binary, so that the start of Node is not charged to it."""
    folder = scratch / f"ccusage-{CCUSAGE}"
    if not folder.exists():
        install(folder, ["npm", "install", "--prefix", folder, "--ignore-scripts", "--silent", f"ccusage@{CCUSAGE}"])
    for binary in folder.glob("node_modules/@ccusage/*/bin/ccusage"):
        binary.chmod(0o755)
        return binary
    sys.exit(f"ccusage {CCUSAGE} has no native binary for this system")


def context_cost(scratch: Path) -> Path:
    folder = scratch / f"claude-context-cost-{CONTEXT_COST}"
    if not folder.exists():
        install(folder, [sys.executable, "-m", "venv", folder])
        install(folder, [folder / "bin/pip", "install", "--quiet", f"claude-context-cost=={CONTEXT_COST}"])
    return folder / "bin/claude-context-cost"


def install(folder: Path, words: list[str | Path]) -> None:
    try:
        subprocess.run(words, check=True, stdout=sys.stderr)
    except (OSError, subprocess.CalledProcessError) as error:
        shutil.rmtree(folder, ignore_errors=True)
        sys.exit(f"cannot install {folder.name}: {error}")
