//! What a transcript shows of the things that the client keeps track of for a compaction.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::fmt::serde::timestamp::nanosecond;
use serde::{Deserialize, Serialize};

use crate::model::paths;
use crate::model::text::utf16_len;
use crate::read::event::{
    Added, Body, Event, PartPlace, Rule, StartReason, ToolAction, ToolOutcome, ToolResult, UserInput, Voice,
};

/// How the client opens the text of a skill.
pub(crate) const SKILL_FOLDER_LINE: &str = "Base directory for this skill: ";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Effect {
    /// A main call starts on this line.
    Call {
        line: usize,
    },
    /// A message or a tool's result waits for the next call.
    Input,
    File(Box<FileUse>),
    /// The client saw that a file was changed by other means.
    FileChanged {
        path: String,
        time: Option<Timestamp>,
    },
    Rule(Arc<Rule>),
    /// A skill was invoked. Without a text, it was loaded already.
    Skill {
        name: String,
        text: Option<SkillText>,
        line: usize,
    },
    PlanFile(String),
    /// The lines after this one are abandoned.
    Rewind(usize),
    /// The session was resumed in a new process.
    Restart,
    /// The next of the timeline's compactions.
    Compaction,
    /// What a real compaction brought back.
    Restored(Restored),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum FileAccess {
    Read,
    /// `cat` and the like.
    Shell,
    /// `@path` in a prompt.
    Mention,
    Write,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileUse {
    pub(crate) path: String,
    pub(crate) access: FileAccess,
    pub(crate) line: usize,
    /// When the tool had finished.
    #[serde(with = "nanosecond::optional")]
    pub(crate) time: Option<Timestamp>,
    /// The size of the whole file, where the transcript tells.
    pub(crate) bytes: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Restored {
    File {
        path: String,
        has_content: bool,
        /// Whether the client sends paths alone whatever a file's size.
        is_path_by_policy: bool,
    },
    Rule(Arc<Rule>),
    Skill {
        name: String,
        text: SkillText,
    },
}

/// A skill as it was sent. Its length alone decides its fate, so its words can be forgotten.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SkillText {
    words: Arc<str>,
    /// Its length in UTF-16 units.
    pub(crate) units: usize,
}

impl SkillText {
    pub(crate) fn new(words: Arc<str>) -> Self {
        Self { units: utf16_len(&words), words }
    }
}

impl std::ops::Deref for SkillText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.words
    }
}

impl Effect {
    /// Drops the words of a rule or a skill, and keeps their size.
    pub(super) fn forget_words(&mut self) {
        match self {
            Self::Rule(rule) | Self::Restored(Restored::Rule(rule)) => Arc::make_mut(rule).text = String::new(),
            Self::Skill { text: Some(text), .. } | Self::Restored(Restored::Skill { text, .. }) => {
                text.words = Arc::default();
            }
            _ => {}
        }
    }

    /// The paths, patterns and names in it, as the transcript has them.
    pub(super) fn names(&self) -> Vec<&str> {
        match self {
            Self::Rule(rule) | Self::Restored(Restored::Rule(rule)) => {
                rule.globs.iter().chain(&rule.importer).chain([&rule.path]).map(String::as_str).collect()
            }
            Self::Skill { name, .. } | Self::Restored(Restored::Skill { name, .. }) | Self::PlanFile(name) => {
                vec![name]
            }
            _ => self.competing_file().into_iter().collect(),
        }
    }

    /// Whether it brings a rule or a skill into the window, or may.
    pub(crate) fn is_instruction(&self) -> bool {
        matches!(self, Self::Rule(_) | Self::Skill { .. } | Self::Restored(_))
    }

    /// The file whose size and age can decide what a compaction brings back.
    pub(crate) fn competing_file(&self) -> Option<&str> {
        match self {
            Self::File(used) => Some(&used.path),
            Self::FileChanged { path, .. } | Self::Restored(Restored::File { path, .. }) => Some(path),
            Self::Rule(rule) | Self::Restored(Restored::Rule(rule)) => Some(&rule.path),
            _ => None,
        }
    }

    /// The file of a rule, a skill or a plan, whose text may have changed since.
    pub(crate) fn instructing_file(&self) -> Option<String> {
        match self {
            Self::Rule(rule) | Self::Restored(Restored::Rule(rule)) => Some(rule.path.clone()),
            Self::Skill { text: Some(text), .. } | Self::Restored(Restored::Skill { text, .. }) => skill_file(text),
            Self::PlanFile(path) => Some(path.clone()),
            _ => None,
        }
    }
}

/// A skill's file, which its text names on the first line.
pub(crate) fn skill_file(text: &str) -> Option<String> {
    Some(paths::resolve("SKILL.md", text.lines().next()?.strip_prefix(SKILL_FOLDER_LINE)?.trim()))
}

/// Draws the effects from events.
#[derive(Debug, Default)]
pub(super) struct Effects {
    /// Whether additions still belong to a compaction, rather than to a message or a tool.
    is_restoring: bool,
    has_exited: bool,
}

impl Effects {
    pub(super) fn of(&mut self, event: &Event) -> Vec<Effect> {
        let mut effects = Vec::new();
        let is_activity = !matches!(event.body, Body::Exit(_) | Body::Title(..) | Body::PullRequest(_));
        if is_activity && std::mem::take(&mut self.has_exited) {
            effects.push(Effect::Restart);
        }
        match &event.body {
            Body::Reply(reply) if reply.place == PartPlace::First => effects.push(Effect::Call { line: event.line }),
            Body::Result(result) => {
                effects.extend(files_used(event, result));
                effects.push(Effect::Input);
            }
            Body::Message(UserInput { voice: Voice::Typed { .. }, .. }) => effects.push(Effect::Input),
            Body::Message(UserInput { voice: Voice::Skill { name, text, .. }, .. }) => {
                effects.push(Effect::Skill {
                    name: name.clone(),
                    text: text.clone().map(SkillText::new),
                    line: event.line,
                });
            }
            Body::Addition(addition) => effects.extend(self.of_addition(event, &addition.content)),
            Body::Rewind(line) => effects.push(Effect::Rewind(*line)),
            Body::Boundary(_) => effects.push(Effect::Compaction),
            Body::Exit(_) => self.has_exited = true,
            _ => {}
        }
        self.is_restoring = match effects.last() {
            Some(Effect::Compaction) => true,
            Some(Effect::Call { .. } | Effect::Input) => false,
            _ => self.is_restoring,
        };
        effects
    }

    fn of_addition(&self, event: &Event, content: &Added) -> Vec<Effect> {
        let restored_file = |path: &String, has_content, is_path_by_policy| {
            Effect::Restored(Restored::File { path: path.clone(), has_content, is_path_by_policy })
        };
        let restored_skill = |&(name, text): &(&str, &str)| {
            Effect::Restored(Restored::Skill { name: name.to_owned(), text: SkillText::new(text.into()) })
        };
        vec![match content {
            Added::Rule(rule) if self.is_restoring => Effect::Restored(Restored::Rule(Arc::clone(rule))),
            Added::Rule(rule) => Effect::Rule(Arc::clone(rule)),
            Added::File { path, .. } if self.is_restoring => restored_file(path, true, false),
            Added::File { path, bytes } => file_use(event, path, FileAccess::Mention, *bytes),
            Added::FileReference { path, is_by_policy } if self.is_restoring => {
                restored_file(path, false, *is_by_policy)
            }
            Added::FileChanged(path) => Effect::FileChanged { path: path.clone(), time: event.time },
            Added::Plan { path, .. } => Effect::PlanFile(path.clone()),
            Added::Hook(hook) if hook.start == Some(StartReason::Resumed) => Effect::Restart,
            Added::Hook(hook) => return hook.rules.iter().cloned().map(Effect::Rule).collect(),
            Added::Skills(skills) => return skills.iter().map(restored_skill).collect(),
            _ => return Vec::new(),
        }]
    }
}

fn files_used(event: &Event, result: &ToolResult) -> Vec<Effect> {
    let Some(call) = result.successful_call().filter(|_| result.images.is_empty()) else { return Vec::new() };
    let bytes = if let ToolOutcome::FileBytes(bytes) = result.outcome { Some(bytes) } else { None };
    match (&call.action, &result.outcome) {
        (ToolAction::Read(path), _) => vec![file_use(event, path, FileAccess::Read, bytes)],
        (ToolAction::Edit(path), _) => vec![file_use(event, path, FileAccess::Write, bytes)],
        (_, ToolOutcome::Viewed(paths)) => {
            paths.iter().map(|path| file_use(event, path, FileAccess::Shell, None)).collect()
        }
        _ => Vec::new(),
    }
}

fn file_use(event: &Event, path: &str, access: FileAccess, bytes: Option<u64>) -> Effect {
    Effect::File(Box::new(FileUse { path: path.to_owned(), access, line: event.line, time: event.time, bytes }))
}
