//! Made-up transcripts, written record by record.

use serde_json::{Value, json};

use super::Home;

pub(crate) struct Session {
    pub(crate) records: Vec<Value>,
    pub(crate) id: String,
    pub(crate) cwd: String,
    pub(crate) version: String,
    pub(crate) model: String,
    /// The context of the next call.
    pub(crate) context: u64,
    time: jiff::Timestamp,
    last_context: u64,
}

impl Session {
    /// An Opus 5 session of the newest client in `shop`, starting at 20,000 tokens.
    pub(crate) fn new(home: &Home) -> Self {
        Self {
            records: Vec::new(),
            id: "11111111-2222-4333-8444-555555555555".to_owned(),
            cwd: home.path("shop").to_string_lossy().into_owned(),
            version: "2.1.358".to_owned(),
            model: "claude-opus-5".to_owned(),
            context: 20_000,
            time: "2026-12-01T09:00:00Z".parse().unwrap(),
            last_context: 0,
        }
    }

    /// The absolute path of a file in the project.
    pub(crate) fn file(&self, relative: &str) -> String {
        format!("{}/{relative}", self.cwd)
    }

    pub(crate) fn wait(&mut self, seconds: i64) -> &mut Self {
        self.time += jiff::SignedDuration::from_secs(seconds);
        self
    }

    /// Waits, and loses the cache if that takes over five minutes.
    pub(crate) fn pause(&mut self, seconds: i64) -> &mut Self {
        self.last_context = if seconds > 300 { 0 } else { self.last_context };
        self.wait(seconds)
    }

    /// Appends a record, with the chain's fields where it does not set them.
    pub(crate) fn push(&mut self, record: Value) -> &mut Self {
        self.wait(1);
        let mut whole = json!({
            "parentUuid": self.records.last().map(|last| &last["uuid"]),
            "isSidechain": false,
            "uuid": format!("{}-{}", self.id, self.records.len() + 1),
            "timestamp": self.time,
            "cwd": self.cwd,
            "sessionId": self.id,
            "version": self.version,
            "gitBranch": "main",
        });
        whole.as_object_mut().unwrap().extend(record.as_object().unwrap().clone());
        self.records.push(whole);
        self
    }

    pub(crate) fn prompt(&mut self, text: &str) -> &mut Self {
        self.push(json!({"type": "user", "message": {"role": "user", "content": text}}))
    }

    /// One API call with these content blocks. The next one is 500 tokens larger.
    pub(crate) fn call(&mut self, blocks: Value) -> &mut Self {
        let cached = if self.last_context < self.context { self.last_context } else { 0 };
        let usage = json!({
            "input_tokens": 0,
            "cache_read_input_tokens": cached,
            "cache_creation_input_tokens": self.context - cached,
            "output_tokens": 50,
        });
        self.last_context = self.context;
        self.context += 500;
        let id = format!("msg_{}_{}", self.id, self.records.len() + 1);
        let message = json!({"id": id, "role": "assistant", "model": self.model, "content": blocks, "stop_reason": "end_turn", "usage": usage});
        self.push(json!({"type": "assistant", "message": message}))
    }

    pub(crate) fn reply(&mut self, text: &str) -> &mut Self {
        self.call(json!([{"type": "text", "text": text}]))
    }

    /// A call that uses one tool, and its result.
    pub(crate) fn tool(&mut self, name: &str, input: Value, result: &str) -> &mut Self {
        let id = format!("toolu_{}", self.records.len() + 1);
        self.call(json!([{"type": "tool_use", "id": id, "name": name, "input": input}]));
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": result});
        self.push(json!({"type": "user", "message": {"role": "user", "content": [block]}}))
    }

    pub(crate) fn read(&mut self, relative: &str, content: &str) -> &mut Self {
        self.tool("Read", json!({"file_path": self.file(relative)}), content)
    }

    pub(crate) fn edit(&mut self, relative: &str) -> &mut Self {
        let input = json!({"file_path": self.file(relative), "old_string": "a", "new_string": "b"});
        self.tool("Edit", input, "Updated.")
    }

    pub(crate) fn shell(&mut self, command: &str, output: &str) -> &mut Self {
        self.tool("Bash", json!({"command": command}), output)
    }

    /// An attachment that was sent as `rendered`.
    pub(crate) fn attach(&mut self, attachment: Value, rendered: &str) -> &mut Self {
        self.push(json!({"type": "attachment", "attachment": attachment, "rendered": [{"content": rendered}], "renderedRole": "user"}))
    }

    /// A path rule loading.
    pub(crate) fn rule(&mut self, relative: &str, globs: &[&str], text: &str) -> &mut Self {
        let path = self.file(relative);
        let content = json!({"path": path, "type": "Project", "content": text, "globs": globs});
        self.attach(json!({"type": "nested_memory", "path": path, "content": content}), text)
    }

    /// The Skill tool loading a skill's body.
    pub(crate) fn skill(&mut self, name: &str, body: &str) -> &mut Self {
        let id = format!("toolu_{}", self.records.len() + 1);
        self.tool("Skill", json!({"skill": name}), &format!("Launching skill: {name}"));
        let text = format!("Base directory for this skill: {}\n\n{body}", self.file(&format!(".claude/skills/{name}")));
        let message = json!({"role": "user", "content": [{"type": "text", "text": text}]});
        self.push(json!({"type": "user", "isMeta": true, "sourceToolUseID": id, "message": message}))
    }

    /// A compaction (`auto` or `manual`) and its summary. The next call has 30,000 tokens.
    pub(crate) fn compact(&mut self, trigger: &str, summary: &str) -> &mut Self {
        let metadata = json!({"trigger": trigger, "preTokens": self.context, "postTokens": 9000, "durationMs": 90_000});
        (self.context, self.last_context) = (30_000, 0);
        self.push(
            json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null, "compactMetadata": metadata}),
        );
        self.push(json!({"type": "user", "isCompactSummary": true, "message": {"role": "user", "content": summary}}))
    }

    /// So many requests of one call, each of which adds `step` tokens.
    pub(crate) fn chat(&mut self, calls: usize, step: u64) -> &mut Self {
        (0..calls).for_each(|_| self.prompt("Go on.").reply("Done.").context += step - 500);
        self
    }

    /// The last record, to be changed.
    pub(crate) fn last(&mut self) -> &mut Value {
        self.records.last_mut().unwrap()
    }

    /// Writes the transcript as that of a subagent of `session`, with what the client notes of it.
    pub(crate) fn save_under(&self, session: &Self, details: Value, home: &Home) {
        let stem = format!("{}/{}/subagents/agent-{}", home.project_store(), session.id, self.id);
        home.write(format!("{stem}.jsonl"), self.text());
        home.write(format!("{stem}.meta.json"), details.to_string());
    }

    pub(crate) fn text(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }

    /// Writes the transcript where the client would, and returns its path.
    pub(crate) fn save(&self, home: &Home) -> String {
        let path = home.write(format!("{}/{}.jsonl", home.project_store(), self.id), self.text());
        path.to_string_lossy().into_owned()
    }
}
