//! ctxplan's entries in Claude Code's settings: adding them, and taking them out.

use std::path::Path;

use serde_json::{Value, json};

use crate::model::{Explain, Result, paths};
use crate::read::settings::Object;

const STATUS_LINE: &str = "statusLine";
const TIMEOUT_SECONDS: u64 = 30;

#[derive(Clone)]
pub(super) struct Entries {
    /// This program, as a word of a shell command.
    pub(super) program: String,
    pub(super) has_checkpoint: bool,
}

impl Entries {
    /// Adds what is missing. An entry of ours that the user has adapted stays, unless its program is gone.
    pub(super) fn add(&self, settings: &mut Object) -> Result<()> {
        let usual = [("PreCompact", "", "hook"), ("SessionStart", "startup|compact", "hook")];
        let checkpoint = self.has_checkpoint.then_some(("PostToolUse", "", "hook --checkpoint"));
        let hooks = filled(settings, "hooks", json!({})).as_object_mut().context("its `hooks` is not an object")?;
        for (event, matcher, arguments) in usual.into_iter().chain(checkpoint) {
            let groups = filled(hooks, event, json!([]))
                .as_array_mut()
                .with_context(|| message!("its `hooks.{}` is not a list", event))?;
            let handlers = groups.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_mut()).flatten();
            if handlers.filter(|handler| self.is_ours(handler, "hook")).map(|handler| self.repair(handler)).count() == 0
            {
                let command = format!("{} {arguments}", self.program);
                groups.push(json!({"matcher": matcher, "hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]}));
            }
        }
        let ours = json!({"type": "command", "command": format!("{} statusline", self.program)});
        let status_line = filled(settings, STATUS_LINE, ours);
        if self.is_ours(status_line, "statusline") {
            self.repair(status_line);
        }
        Ok(())
    }

    /// Takes out our entries, and the containers that held nothing else.
    pub(super) fn remove(&self, settings: &mut Object) {
        let empties = |list: Option<&mut Value>, keeps: &dyn Fn(&mut Value) -> bool| {
            list.and_then(Value::as_array_mut).is_some_and(|list| {
                let was_empty = list.is_empty();
                list.retain_mut(keeps);
                list.is_empty() && !was_empty
            })
        };
        let keeps_group =
            |group: &mut Value| !empties(group.get_mut("hooks"), &|handler| !self.is_ours(handler, "hook"));
        if let Some(hooks) = settings.get_mut("hooks").and_then(Value::as_object_mut).filter(|hooks| !hooks.is_empty())
        {
            hooks.retain(|_, groups| !empties(Some(groups), &keeps_group));
            if hooks.is_empty() {
                settings.shift_remove("hooks");
            }
        }
        if settings.get(STATUS_LINE).is_some_and(|entry| self.is_ours(entry, "statusline")) {
            settings.shift_remove(STATUS_LINE);
        }
    }

    pub(super) fn has_other_status_line(&self, settings: &Object) -> bool {
        settings.get(STATUS_LINE).is_some_and(|entry| !self.is_ours(entry, "statusline"))
    }

    /// Whether the entry runs this subcommand of ctxplan, and nothing else.
    fn is_ours(&self, entry: &Value, subcommand: &str) -> bool {
        let is_ctxplan = |word: &String| {
            paths::file_name(word).trim_end_matches(".exe") == "ctxplan"
                || shlex::split(&self.program).is_some_and(|own| own.contains(word))
        };
        match words(entry).as_slice() {
            [program, first, rest @ ..] => {
                is_ctxplan(program) && first == subcommand && !rest.iter().any(|word| word.contains([';', '|', '&']))
            }
            _ => false,
        }
    }

    fn repair(&self, entry: &mut Value) {
        if let [program, arguments @ ..] = words(entry).as_slice()
            && Path::new(program).is_absolute()
            && !Path::new(program).exists()
            && let Ok(arguments) = shlex::try_join(arguments.iter().map(String::as_str))
        {
            entry["command"] = format!("{} {arguments}", self.program).into();
        }
    }
}

fn words(entry: &Value) -> Vec<String> {
    entry["command"].as_str().and_then(shlex::split).unwrap_or_default()
}

/// The value under a key, which gets the default when it is missing or null.
fn filled<'a>(object: &'a mut Object, key: &str, default: Value) -> &'a mut Value {
    let value = object.entry(key).or_insert(Value::Null);
    if value.is_null() {
        *value = default;
    }
    value
}
