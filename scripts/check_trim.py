#!/usr/bin/env python3
"""Carry out plans on real repositories, and check the result without ctxplan's own checks.

    python3 scripts/check_trim.py target/release/ctxplan [--client CLAUDE] --plans FOLDER REPOSITORY...

The plan for a repository is FOLDER/NAME.json, as a model writes it from `ctxplan trim --print prompt`.
Each repository is copied first, without its git folder, settings and MCP servers, so that the client runs
nothing of it. With a client, which tests/conformance/run.py installs, the promise is held to its first request.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MODEL = "claude-opus-5"
TOLERANCE = 0.02
RUNNER = Path(__file__).resolve().parent.parent / "tests/conformance/run.py"
LEFT_OUT = shutil.ignore_patterns(".git", ".mcp.json", "settings.json", "settings.local.json")
LINK = re.compile(r"\]\(([^)#:\s]+)[^):]*\)")
FILE_KINDS = {"instructions", "import", "rule"}


def ask(binary: Path, project: Path, *args: str) -> Json:
    env = {"HOME": str(project.parent), "PATH": os.environ["PATH"]}
    command = [str(binary), *args, "--json", "--model", MODEL]
    done = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True, check=False)
    return dict(json.loads(done.stdout or sys.exit(done.stderr)))


def snapshot(project: Path) -> dict[Path, bytes | None]:
    return {path: path.read_bytes() if path.is_file() else None for path in project.rglob("*")}


def lines(content: bytes | None) -> list[str]:
    """The lines of the body. An import's line and a link's target are rewritten, so they are left out."""
    body = re.sub(r"\A---.*?\n---", "", (content or b"").decode(errors="replace"), flags=re.DOTALL)
    own = (re.sub(r"\]\([^)]*\)", "]", line).strip() for line in body.splitlines())
    return [line for line in own if line and not re.search(r"(^|\s)@\S+\.\w+", line)]


def loaded(budget: Json, *loads: str) -> list[Path]:
    items = (item for item in budget["items"] if item["kind"] in FILE_KINDS and item["load"] in loads)
    return [Path(item["path"]).resolve() for item in items]


def dead_links(files: dict[Path, bytes | None], paths: list[Path]) -> set[str]:
    texts = {path: (files.get(path) or b"").decode(errors="replace") for path in paths}
    targets = ((path, link) for path, text in texts.items() for link in LINK.findall(text))
    return {Path(link).name for path, link in targets if Path(os.path.normpath(path.parent / link)) not in files}


def unlisted(trim: Json, old: dict[Path, bytes | None], paths: list[Path], still_loaded: set[str]) -> Iterator[str]:
    """The lines that left the startup load from outside every section and file that the report lists."""
    last_lines = {(section["path"], section["line"]): section["last_line"] for section in trim["sections"]}
    for path in paths:
        listed = (text for text in trim["unloaded"] if Path(text["path"]).resolve() == path)
        spans = [
            (own["line"], last_lines[own["path"], own["line"]] if own["heading"] else sys.maxsize) for own in listed
        ]
        body = set(lines(old[path]))
        for number, raw in enumerate((old[path] or b"").split(b"\n"), 1):
            has_left = any(line in body and line not in still_loaded for line in lines(raw))
            if has_left and not any(first <= number <= last for first, last in spans):
                yield f"not listed: {path.name}:{number}"


def faults(binary: Path, project: Path, plan: Path) -> Iterator[str]:
    """Leaves the project trimmed."""
    old, before, audit = snapshot(project), ask(binary, project, "budget"), ask(binary, project, "audit")
    trim = ask(binary, project, "trim", "--plan", str(plan), "--write")
    new, after = snapshot(project), ask(binary, project, "budget")
    if trim["after"] != {key: after[key] for key in ("total", "editable")}:
        yield "the budget differs from the promise"
    changed = [path for path in new if new[path] != old.get(path)]
    kept = {line for path in changed + loaded(after, "startup") for line in lines(new[path])}
    yield from (f"deleted: {line}" for path in changed for line in lines(old.get(path)) if line not in kept)
    still_loaded = {line for path in loaded(after, "startup") for line in lines(new[path])}
    yield from unlisted(trim, old, loaded(before, "startup"), still_loaded)
    said = b"".join(new[path] or b"" for path in loaded(after, "startup", "on_demand"))
    made = (path for path in changed if path not in old and path not in loaded(after, "startup", "on_demand"))
    yield from (f"no pointer to {path}" for path in made if path.name.encode() not in said)
    yield from (f"broken link to {name}" for name in dead_links(new, changed) - dead_links(old, changed))
    levels = [
        Counter(finding["rule"] for finding in report["findings"] if finding["severity"] != "note")
        for report in (audit, ask(binary, project, "audit"))
    ]
    yield from (f"new finding: {rule}" for rule in levels[1] - levels[0])
    ask(binary, project, "undo")
    if snapshot(project) != old:
        yield "undo left a difference"
    ask(binary, project, "trim", "--plan", str(plan), "--write")


def first_request(binary: Path, client: Path, project: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        scenario, kept = Path(scratch, "startup/trim.json"), Path(scratch, "kept")
        items = ask(binary, project, "budget")["items"]
        files = (item for item in items if item["kind"] in FILE_KINDS and item["load"] == "startup")
        expected = [str(Path(item["path"]).relative_to(project.parent)) for item in files]
        setup = [f"cp -a {project} shop", "git -C shop config status.showUntrackedFiles no"]
        scenario.parent.mkdir()
        scenario.write_text(json.dumps({"setup": setup, "model": MODEL, "expect": {"loaded": expected}}))
        command = [sys.executable, "-B", RUNNER, scenario, "--client", client, "--product", binary, "--keep", kept]
        subprocess.run([str(word) for word in command], capture_output=True, check=False)
        return int(json.loads((kept / "startup/trim/recording.json").read_text())["total"])


def check(binary: Path, client: Path | None, source: Path, plan: Path, project: Path) -> bool:
    shutil.copytree(source, project, symlinks=True, ignore=LEFT_OUT)
    subprocess.run(["git", "init", "-q", str(project)], check=True)
    trim = ask(binary, project, "trim", "--plan", str(plan))
    sent = first_request(binary, client, project) if client else 0
    found = list(faults(binary, project, plan))
    promised = trim["before"]["total"] - trim["after"]["total"]
    report = f"{source.name}: {trim['before']['editable']:,} to {trim['after']['editable']:,}"
    report += f" in {len(trim['changes'])} moves"
    if client:
        fall = sent - first_request(binary, client, project)
        report += f"; promised {promised:,}, and the client sent {fall:,} fewer ({fall / promised - 1:+.2%})"
        found += ["the promise is off"] if abs(fall / promised - 1) > TOLERANCE else []
    print("\n  ".join([report, *(fault[:160] for fault in found)]), flush=True)
    return not found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--client", type=Path)
    parser.add_argument("--plans", type=Path, required=True)
    args = parser.parse_args()
    results = []
    for source in args.repositories:
        # Its path is as long as that of the client's project, since each file's path is sent.
        with tempfile.TemporaryDirectory(dir="/tmp", prefix="") as home:
            client = args.client and args.client.resolve()
            plan = args.plans.resolve() / f"{source.name}.json"
            results.append(check(args.binary.resolve(), client, source, plan, Path(home, "shop")))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
