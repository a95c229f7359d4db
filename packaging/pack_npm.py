#!/usr/bin/env python3
"""Packs one system's binary for npm, and the `ctxplan` package that depends on those of all systems.

python3 packaging/pack_npm.py target/dist/ctxplan linux-x64 dist
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
# As Node.js names them.
SYSTEMS = ("linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64")
CRATE = tomllib.loads((CHECKOUT / "Cargo.toml").read_text(encoding="utf-8"))["package"]


def pack(fields: dict[str, object], files: list[Path], destination: Path) -> None:
    npm = shutil.which("npm") or sys.exit("error: npm is not on PATH")
    shared = {key: CRATE[key] for key in ("version", "description", "license", "keywords")}
    with tempfile.TemporaryDirectory() as folder:
        for file in [*files, *CHECKOUT.glob("*LICENSE*"), CHECKOUT / "THIRD-PARTY-NOTICES.md"]:
            shutil.copy(file, folder)
        Path(folder, "package.json").write_text(json.dumps(fields | shared, indent=2), encoding="utf-8")
        subprocess.run([npm, "pack", "--silent", "--pack-destination", destination], cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("system", choices=SYSTEMS)
    parser.add_argument("destination", type=Path)
    args = parser.parse_args()
    destination = args.destination.resolve()
    destination.mkdir(parents=True, exist_ok=True)
    platform, processor = args.system.split("-")
    library = {"libc": ["glibc"]} if platform == "linux" else {}
    pack(
        {"name": f"ctxplan-{args.system}", "os": [platform], "cpu": [processor], **library}, [args.binary], destination
    )
    binaries = {f"ctxplan-{system}": CRATE["version"] for system in SYSTEMS}
    launcher: dict[str, object] = {
        "name": "ctxplan",
        "bin": {"ctxplan": "launcher.js"},
        "optionalDependencies": binaries,
    }
    pack(launcher, [CHECKOUT / "packaging/launcher.js", CHECKOUT / "README.md"], destination)


if __name__ == "__main__":
    main()
