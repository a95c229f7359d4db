//! Made-up Codex sessions, in the older form of a rollout or the newer.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::Home;

pub(crate) const MODEL: &str = "gpt-5.5";
const USABLE_WINDOW: u64 = 258_400;

#[derive(Clone)]
pub(crate) struct Rollout {
    pub(crate) id: String,
    pub(crate) records: Vec<Value>,
    /// The input of the next call.
    pub(crate) context: u64,
    is_paginated: bool,
    cwd: String,
    cached: u64,
    total_input: u64,
    time: Timestamp,
    prompts: Vec<Value>,
}

/// Ids sort by their number, as real ones do by their time.
pub(crate) fn id(number: u32) -> String {
    format!("01a2{number:04x}-0000-7000-8000-000000000000")
}

fn message(role: &str, text: &str) -> Value {
    json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]})
}

impl Rollout {
    /// Starts a session of the older form in `shop`, on the day of December that has this number.
    pub(crate) fn new(home: &Home, number: u32) -> Self {
        Self::with_header(home, number, &json!({}))
    }

    pub(crate) fn paginated(home: &Home, number: u32) -> Self {
        Self::with_header(home, number, &json!({"history_mode": "paginated"}))
    }

    pub(crate) fn with_header(home: &Home, number: u32, fields: &Value) -> Self {
        let cwd = home.path("shop").to_string_lossy().into_owned();
        let mut header = json!({"id": id(number), "cwd": cwd, "cli_version": "0.177.4", "source": "cli"});
        header.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let mut rollout = Self {
            id: id(number),
            records: Vec::new(),
            context: 10_000,
            is_paginated: fields["history_mode"] == "paginated",
            cwd: header["cwd"].as_str().unwrap().to_owned(),
            cached: 0,
            total_input: 0,
            time: format!("2026-12-{number:02}T09:00:00Z").parse().unwrap(),
            prompts: Vec::new(),
        };
        rollout.push("session_meta", &header);
        rollout
    }

    pub(crate) fn push(&mut self, kind: &str, payload: &Value) -> &mut Self {
        self.time += SignedDuration::from_secs(1);
        self.records.push(json!({"timestamp": self.time.to_string(), "type": kind, "payload": payload}));
        self
    }

    fn start_turn(&mut self) -> &mut Self {
        self.push(
            "event_msg",
            &json!({"type": "task_started", "turn_id": self.id, "model_context_window": USABLE_WINDOW}),
        )
    }

    /// Adds a message in the user's role, which the user need not have typed.
    pub(crate) fn send(&mut self, text: &str) -> &mut Self {
        self.context += text.len() as u64 / 4;
        self.push("response_item", &message("user", text))
    }

    pub(crate) fn prompt(&mut self, text: &str) -> &mut Self {
        self.prompts.push(message("user", text));
        let settings = json!({"cwd": self.cwd, "model": MODEL});
        self.start_turn().push("turn_context", &settings).send(text)
    }

    /// Records one call. Its count comes after the output of its tool, as the client writes it.
    pub(crate) fn call(&mut self, item: &Value, output: Option<&str>) -> &mut Self {
        let usage = json!({"input_tokens": self.context, "cached_input_tokens": self.cached, "output_tokens": 20});
        self.total_input += self.context;
        self.cached = self.context;
        self.context += 20 + output.unwrap_or_default().len() as u64 / 4;
        self.push("response_item", item);
        if self.is_paginated {
            self.push("token_usage_record", &json!({"model": MODEL, "usage": usage}));
        }
        if let Some(output) = output {
            let kind = format!("{}_output", item["type"].as_str().unwrap());
            self.push("response_item", &json!({"type": kind, "call_id": item["call_id"], "output": output}));
        }
        let info = json!({"total_token_usage": {"input_tokens": self.total_input}, "last_token_usage": usage});
        self.push("event_msg", &json!({"type": "token_count", "info": info}))
    }

    pub(crate) fn function(&mut self, name: &str, arguments: &Value, output: &str) -> &mut Self {
        let call_id = format!("call_{}", self.records.len());
        let item =
            json!({"type": "function_call", "name": name, "arguments": arguments.to_string(), "call_id": call_id});
        self.call(&item, Some(output))
    }

    pub(crate) fn custom(&mut self, name: &str, input: &str, output: &str) -> &mut Self {
        let call_id = format!("call_{}", self.records.len());
        self.call(&json!({"type": "custom_tool_call", "name": name, "input": input, "call_id": call_id}), Some(output))
    }

    /// The newer form runs a command from a script.
    pub(crate) fn shell(&mut self, command: &str, output: &str) -> &mut Self {
        let arguments = json!({"cmd": command});
        match self.is_paginated {
            true => self.custom("exec", &format!("text((await tools.exec_command({arguments})).output)"), output),
            false => self.function("exec_command", &arguments, output),
        }
    }

    pub(crate) fn reply(&mut self, text: &str) -> &mut Self {
        self.call(&message("assistant", text), None).push("event_msg", &json!({"type": "task_complete"}))
    }

    /// Compacts in the middle of a turn, as the client does by itself.
    pub(crate) fn compact(&mut self) -> &mut Self {
        let history = [self.prompts.clone(), vec![json!({"type": "compaction", "encrypted_content": "a"})]].concat();
        (self.context, self.cached) = (13_000, 10_000);
        self.push("compacted", &json!({"message": "", "replacement_history": history}))
    }

    pub(crate) fn compact_by_command(&mut self) -> &mut Self {
        self.start_turn().compact().push("event_msg", &json!({"type": "task_complete"}))
    }

    pub(crate) fn file_name(&self) -> String {
        format!("rollout-2026-12-01T09-00-00-{}.jsonl", self.id)
    }

    pub(crate) fn text(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }

    /// Writes it where Codex would, and gives its path.
    pub(crate) fn save(&self, home: &Home) -> String {
        let path = home.write(format!(".codex/sessions/2026/12/01/{}", self.file_name()), self.text());
        path.to_string_lossy().into_owned()
    }
}
