"""What a user and the model do in the shop, and what the client attaches in return.

The attachments' wording is a short stand-in for the client's own.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from transcript import HOME, PROJECT, Json, Model, ToolCall, Transcript, compact_json

STARTUP_FILES = {
    f"{HOME}/.claude/CLAUDE.md": "User",
    f"{PROJECT}/CLAUDE.md": "Project",
    f"{PROJECT}/docs/architecture.md": "Project",
    f"{PROJECT}/docs/conventions.md": "Project",
    f"{PROJECT}/docs/markets.md": "Project",
    f"{PROJECT}/.claude/rules/style.md": "Project",
    f"{HOME}/.claude/projects/-home-dev-shop/memory/MEMORY.md": "AutoMem",
}
RULES_BY_FOLDER = {
    "src/pay": ".claude/rules/payments.md",
    "src/api": ".claude/rules/api.md",
    "src/db": "src/db/CLAUDE.md",
}
FILE_SLOTS = 5
SKILL_KEPT = 19_900
SKILL_CUT_MARK = "\n\n[... skill content truncated for compaction ...]".ljust(100)


class Edit(NamedTuple):
    path: str
    old: str
    new: str


def body(text: str) -> str:
    return re.sub(r"\A---\n.*?---\n+", "", text, flags=re.DOTALL)


class Session(Transcript):
    def __init__(self, name: str, model: Model, start: str, branch: str, files: dict[str, str]) -> None:
        super().__init__(name, model, start, branch)
        self.files = dict(files)
        self.startup_files = dict(STARTUP_FILES)
        self.needs_instructions = True
        self.loaded_rules: set[str] = set()
        self.edited: list[str] = []
        self.skills: dict[str, str] = {}
        self.side_files: dict[str, str] = {}

    def undo(self, edits: Iterable[Edit]) -> None:
        """The project on disk is as the sessions left it; this goes back to before their edits."""
        for edit in edits:
            self.replace(edit.path, edit.new, edit.old)

    def replace(self, path: str, old: str, new: str) -> None:
        text = self.files[f"{PROJECT}/{path}"]
        if text.count(old) != 1:
            raise ValueError(f"{path} must hold {old!r} exactly once")
        self.files[f"{PROJECT}/{path}"] = text.replace(old, new)

    def think(self, about: int) -> int:
        return round(about * self.chance.uniform(0.5, 1.5))

    def prompt(self, text: str, after_minutes: float = 1) -> None:
        self.wait(minutes=after_minutes)
        is_first = self.parent is None
        self.prompt_id = self.new_id()
        self.user(text, permissionMode="acceptEdits")
        if is_first:
            self.attach_listings()
        if self.needs_instructions:
            self.attach_instructions()

    def attach_listings(self) -> None:
        identity = {"modelId": self.model.id, "marketingName": self.model.name}
        self.attach({"type": "model", "identity": identity}, f"Model: {self.model.name}.")
        heads = (re.match(r"---\nname: (.*)\ndescription: (.*)", self.files[path]) for path in self.skill_paths())
        described = {head[1]: head[2] for head in heads if head}
        listing = "\n".join(f"- {name}: {description}" for name, description in described.items())
        payload = {"content": listing, "skillCount": len(described), "isInitial": True, "names": list(described)}
        self.attach({"type": "skill_listing"} | payload, f"Skills:\n\n{listing}")

    def skill_paths(self) -> list[str]:
        return sorted(path for path in self.files if path.endswith("/SKILL.md"))

    def attach_instructions(self) -> None:
        files = [
            {"path": path, "type": kind, "content": self.files[path].strip()}
            for path, kind in self.startup_files.items()
        ]
        text = "\n\n".join(f"Contents of {file['path']}:\n\n{file['content']}" for file in files)
        self.attach({"type": "instructions", "files": files}, text, "user")
        self.needs_instructions = False

    def load_rule(self, touched: str) -> None:
        folder = touched.rpartition("/")[0]
        rule = RULES_BY_FOLDER.get(folder)
        if rule is None or rule in self.loaded_rules:
            return
        self.loaded_rules.add(rule)
        path = f"{PROJECT}/{rule}"
        raw = self.files[path]
        content: Json = {
            "path": path,
            "type": "Project",
            "content": body(raw),
            "contentDiffersFromDisk": raw != body(raw),
        }
        if raw != body(raw):
            content |= {"globs": [folder], "rawContent": raw, "isRule": True}
        payload = {"type": "nested_memory", "path": path, "content": content, "displayPath": rule}
        self.attach(payload, f"Contents of {path}:\n\n{body(raw)}", "user")

    def say(self, text: str, thinking: int = 0) -> None:
        self.reply(text, self.think(thinking))

    def read(self, path: str, text: str = "", thinking: int = 0) -> None:
        absolute = f"{PROJECT}/{path}"
        lines = self.files[absolute].split("\n")
        numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1))
        file = {"filePath": absolute, "numLines": len(lines), "startLine": 1, "totalLines": len(lines)}
        call = ToolCall("Read", {"file_path": absolute}, numbered, {"type": "text", "file": file})
        self.reply(text, self.think(thinking), call)
        self.load_rule(path)

    def edit(self, edit: Edit, text: str = "", thinking: int = 0) -> None:
        absolute = f"{PROJECT}/{edit.path}"
        self.replace(*edit)
        self.edited = [edit.path, *(path for path in self.edited if path != edit.path)]
        arguments = {"file_path": absolute, "old_string": edit.old, "new_string": edit.new}
        details = {"filePath": absolute, "oldString": edit.old, "newString": edit.new, "userModified": False}
        self.reply(text, self.think(thinking), ToolCall("Edit", arguments, f"Updated {absolute}.", details))
        self.load_rule(edit.path)

    def run(self, command: str, output: str, text: str = "", thinking: int = 0) -> None:
        failed = output.startswith("Exit code")
        details: Json | str = f"Error: {output}" if failed else {"stderr": "", "interrupted": False}
        self.reply(text, self.think(thinking), ToolCall("Bash", {"command": command}, output, details, failed))

    def commit(self, subject: str, files: int) -> None:
        changed = f"{files} file{'s' * (files > 1)} changed, {files * 4} insertions(+), {files * 2} deletions(-)"
        self.run(f'git commit -am "{subject}"', f"[{self.branch} {self.short_id('')[:7]}] {subject}\n {changed}")

    def skill(self, name: str, text: str = "") -> None:
        folder = f"{PROJECT}/.claude/skills/{name}"
        sent = f"Base directory for this skill: {folder}\n\n{body(self.files[f'{folder}/SKILL.md'])}"
        self.skills[name] = sent
        call = ToolCall("Skill", {"skill": name}, f"Launching skill: {name}", {"success": True, "commandName": name})
        use_id = self.reply(text, self.think(200), call)
        self.context += self.model.count(sent)
        message = {"role": "user", "content": [{"type": "text", "text": sent}]}
        self.add("user", promptId=self.prompt_id, message=message, isMeta=True, sourceToolUseID=use_id)

    def ask(self, header: str, question: str, options: dict[str, str], answer: str) -> None:
        choices = [{"label": label, "description": description} for label, description in options.items()]
        questions = [{"question": question, "header": header, "options": choices, "multiSelect": False}]
        details = {"questions": questions, "answers": {question: answer}}
        call = ToolCall("AskUserQuestion", {"questions": questions}, f'Answered: "{question}"="{answer}".', details)
        self.reply("", self.think(1500), call)

    def subagent(self, task: str) -> "Session":
        agent = Session(task, self.model, self.now.isoformat(), self.branch, self.files)
        agent.shared = self.shared | {"isSidechain": True, "agentId": agent.short_id("a")}
        agent.context = 14_000
        agent.prompt_id = self.prompt_id
        agent.user(task)
        return agent

    def hear_from(self, agent: "Session", description: str, report: str) -> None:
        agent.say(report, 900)
        task, agent_id = agent.lines[0]["message"]["content"], agent.shared["agentId"]
        arguments = {"description": description, "prompt": task, "subagent_type": "general-purpose"}
        details = {
            "status": "completed",
            "agentId": agent_id,
            "agentType": "general-purpose",
            "totalTokens": agent.context,
        }
        use_id = self.reply("", 0, ToolCall("Agent", arguments, report, details))
        self.now = max(self.now, agent.now)
        self.lines[-1]["timestamp"] = self.now.isoformat(timespec="milliseconds") + "Z"
        meta = {"agentType": "general-purpose", "description": description, "toolUseId": use_id, "spawnDepth": 1}
        self.side_files[f"subagents/agent-{agent_id}.jsonl"] = agent.text()
        self.side_files[f"subagents/agent-{agent_id}.meta.json"] = compact_json(meta) + "\n"

    def compact(self, trigger: str, summary: str) -> None:
        if len(self.edited) < FILE_SLOTS:
            raise ValueError("the samples assume that edited files fill the slots")
        tail_line, before_tail = self.tail
        kept = [line["uuid"] for line in self.lines[tail_line:]]
        metadata: Json = {"trigger": trigger, "preTokens": self.context, "durationMs": 94_000}
        self.wait(seconds=94)
        last, self.parent = self.parent, None
        self.add("system", subtype="compact_boundary", logicalParentUuid=last, compactMetadata=metadata)
        self.context += self.model.system_and_tools - before_tail
        self.cached, self.cached_at = self.model.system_and_tools, self.now
        anchor = self.user(f"Summary of the conversation so far:\n\n{summary}", isCompactSummary=True)
        if trigger == "manual":
            self.user("<command-name>/compact</command-name>\n<command-args></command-args>")
            self.user("<local-command-stdout>Compacted</local-command-stdout>")
        self.reattach()
        if trigger == "auto":
            self.attach_instructions()
        metadata["postTokens"] = self.context - self.model.system_and_tools
        metadata["preservedSegment"] = {"headUuid": kept[0], "anchorUuid": anchor, "tailUuid": kept[-1]}
        metadata["preservedMessages"] = {"anchorUuid": anchor, "uuids": kept}

    def reattach(self) -> None:
        self.loaded_rules.clear()
        self.needs_instructions = True
        del self.edited[FILE_SLOTS:]
        for path in self.edited:
            payload = {"filename": f"{PROJECT}/{path}", "displayPath": path, "pathOnly": True}
            self.attach({"type": "compact_file_reference"} | payload, f"Used earlier: {PROJECT}/{path}", "user")
        skills = [
            {"name": name, "path": f"projectSettings:{name}", "content": capped(sent)}
            for name, sent in reversed(self.skills.items())
        ]
        text = "\n\n".join(f"### Skill: {skill['name']}\n\n{skill['content']}" for skill in skills)
        self.attach({"type": "invoked_skills", "skills": skills}, f"Skills used earlier:\n\n{text}")
        self.attach_listings()


def capped(skill: str) -> str:
    return skill if len(skill) <= SKILL_KEPT + len(SKILL_CUT_MARK) + 1 else skill[:SKILL_KEPT] + SKILL_CUT_MARK
