//! ctxplan's entries in Claude Code's settings: adding them, and taking them out.

use std::path::Path;

use serde_json::{Value, json};

use crate::model::text::shell_word;
use crate::model::{Explain, Result, paths};
use crate::read::settings::{Object, Settings};
use crate::read::workspace::services::matches;

/// The program as a shell finds it on any machine.
pub(super) const ON_PATH: &str = "ctxplan";
const STATUS_LINE: &str = "statusLine";
const TIMEOUT_SECONDS: u64 = 30;
/// Each event with its matcher.
const EVENTS: [(&str, &str); 4] = [
    ("PreCompact", ""),
    ("SessionStart", "startup|resume|compact|clear"),
    ("SessionEnd", "clear"),
    ("SubagentStart", ""),
];
/// The matchers for SessionStart that versions 0.1 and 0.2 wrote.
const RELEASED_MATCHERS: [&str; 2] = ["startup|compact", "startup|compact|clear"];

#[derive(Clone)]
pub(super) struct Entries {
    /// The path of this program, or its bare name.
    pub(super) program: String,
    /// Whether the entries must work on other machines too.
    pub(super) is_portable: bool,
    pub(super) has_checkpoint: bool,
}

impl Entries {
    /// Adds what is missing, and brings our earlier entries up to date. The flags that the user gave them stay.
    pub(super) fn add(&self, settings: &mut Object) -> Result<()> {
        let checkpoint = ("PostToolUse", "");
        let hooks = filled(settings, "hooks", json!({})).as_object_mut().context("its `hooks` is not an object")?;
        for (event, matcher) in EVENTS.into_iter().chain([checkpoint]) {
            let is_checkpoint = event == checkpoint.0;
            let is_wanted = self.has_checkpoint || !is_checkpoint;
            if !is_wanted && !hooks.get(event).is_some_and(Value::is_array) {
                continue;
            }
            let groups = filled(hooks, event, json!([]))
                .as_array_mut()
                .with_context(|| message!("its `hooks.{}` is not a list", event))?;
            let updated: usize = groups.iter_mut().map(|group| self.update(group, matcher)).sum();
            if updated == 0 && is_wanted {
                let arguments: &[&str] = if is_checkpoint { &["hook", "--checkpoint"] } else { &["hook"] };
                let mut handler = json!({"type": "command", "command": "", "timeout": TIMEOUT_SECONDS});
                self.point(&mut handler, &self.program, arguments);
                groups.push(json!({"matcher": matcher, "hooks": [handler]}));
            }
        }
        let status_line =
            filled(settings, STATUS_LINE, json!({"type": "command", "command": self.line(&["statusline"])}));
        if let [program, arguments @ ..] = words(status_line).as_slice()
            && self.is_ours(status_line, "statusline")
            && (is_gone(program) || self.is_portable)
        {
            status_line["command"] = self.line(arguments).into();
        }
        Ok(())
    }

    /// The status line has no form that needs no shell.
    fn line(&self, arguments: &[impl AsRef<str>]) -> String {
        let words = std::iter::once(self.program.as_str()).chain(arguments.iter().map(AsRef::as_ref));
        words.map(shell_word).collect::<Vec<_>>().join(" ")
    }

    /// Makes a handler run this program. A bare name goes through a shell, since nothing else starts npm's shim on Windows.
    fn point(&self, handler: &mut Value, program: &str, arguments: &[impl AsRef<str>]) {
        if self.is_portable {
            handler["command"] = self.line(arguments).into();
            handler.as_object_mut().and_then(|handler| handler.shift_remove("args"));
        } else {
            handler["command"] = json!(if is_gone(program) { &self.program } else { program });
            handler["args"] = arguments.iter().map(AsRef::as_ref).collect();
        }
    }

    /// Brings our handlers in this group up to date, and counts them.
    fn update(&self, group: &mut Value, matcher: &str) -> usize {
        let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) else { return 0 };
        let (all, mut ours) = (handlers.len(), 0);
        for handler in handlers.iter_mut().filter(|handler| self.is_ours(handler, "hook")) {
            ours += 1;
            let is_for_shell = |command: &str| has_expansion(command) || command.split(' ').next() == Some(ON_PATH);
            let needs_shell = handler["args"].is_null() && handler["command"].as_str().is_some_and(is_for_shell);
            if let [program, arguments @ ..] = words(handler).as_slice()
                && !needs_shell
            {
                self.point(handler, program, arguments);
            }
        }
        // Another program's handler in the same group must not run more often for our sake.
        if ours > 0 && ours == all && RELEASED_MATCHERS.iter().any(|released| group["matcher"] == *released) {
            group["matcher"] = json!(matcher);
        }
        ours
    }

    /// The settings without our entries, and without the containers that held nothing else.
    pub(super) fn removed_from(&self, settings: &Object) -> Object {
        let mut settings = settings.clone();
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
        settings
    }

    pub(super) fn has_other_status_line(&self, settings: &Object) -> bool {
        settings.get(STATUS_LINE).is_some_and(|entry| !self.is_ours(entry, "statusline"))
    }

    /// Whether the entry runs this subcommand of ctxplan, and nothing else.
    fn is_ours(&self, entry: &Value, subcommand: &str) -> bool {
        match words(entry).as_slice() {
            [program, first, rest @ ..] => {
                let is_alone = !rest.iter().any(|word| word.contains([';', '|', '&']));
                (is_ctxplan(program) || *program == self.program) && first == subcommand && is_alone
            }
            _ => false,
        }
    }
}

/// Whether these settings run `ctxplan hook` for this event and cause.
pub(crate) fn runs_hook(settings: &Settings, event: &str, cause: &str) -> bool {
    let is_this_program = |program: &str| std::env::current_exe().is_ok_and(|own| own == Path::new(program));
    let runs = |handler: &Value| match words(handler).as_slice() {
        [program, first, ..] => {
            (is_ctxplan(program) || is_this_program(program)) && !is_gone(program) && first == "hook"
        }
        _ => false,
    };
    let groups = settings.all(&["hooks"]).filter_map(|(_, events)| events[event].as_array()).flatten();
    let matching = groups.filter(|group| matches(group["matcher"].as_str().unwrap_or_default(), cause));
    matching.filter_map(|group| group["hooks"].as_array()).flatten().any(runs)
}

/// Whether a hook puts back what a compaction takes, by these settings or by the plugin that they enable.
pub(crate) fn is_installed(settings: &Settings) -> bool {
    let plugins = settings.all(&["enabledPlugins"]).filter_map(|(_, plugins)| plugins.as_object()).flatten();
    let mut own = plugins.map(|(name, _)| name).filter(|name| name.split('@').next() == Some("ctxplan"));
    let is_enabled = |name: &String| settings.get(&["enabledPlugins", name]) == Some(&Value::Bool(true));
    own.any(is_enabled) || runs_hook(settings, "SessionStart", "compact")
}

fn is_ctxplan(program: &str) -> bool {
    paths::file_name(program).trim_end_matches(".exe") == "ctxplan"
}

fn is_gone(program: &str) -> bool {
    Path::new(program).is_absolute() && !Path::new(program).exists()
}

fn has_expansion(command: &str) -> bool {
    command.contains(['$', '`', '<', '>']) || command.split(' ').any(|word| word.starts_with('~'))
}

/// The program and its arguments, in either form.
fn words(entry: &Value) -> Vec<String> {
    let command = entry["command"].as_str().unwrap_or_default();
    match entry["args"].as_array() {
        Some(arguments) => {
            std::iter::once(command).chain(arguments.iter().filter_map(Value::as_str)).map(str::to_owned).collect()
        }
        None => shlex::split(command).unwrap_or_default(),
    }
}

/// The value under a key, which gets the default when it is missing or null.
fn filled<'a>(object: &'a mut Object, key: &str, default: Value) -> &'a mut Value {
    let value = object.entry(key).or_insert(Value::Null);
    if value.is_null() {
        *value = default;
    }
    value
}
