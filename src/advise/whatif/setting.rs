//! The client's settings whose effect is modelled.

use serde_json::{Value, json};

use crate::facts::Facts;
use crate::facts::cache::{LEAST_IDLE_COMPACTION_TOKENS, Lifetime};
use crate::facts::models::ModelSpec;
use crate::facts::sizes::{SHELL_OUTPUT_BOUNDS, USUAL_SHELL_OUTPUT};
use crate::model::message::{joined, named};
use crate::model::text::Name;
use crate::model::{Effort, Message, Result, Tokens, size};
use crate::read::settings::{Object, Settings};

/// What a setting governs. It also decides which values it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    Window,
    WindowPercent,
    AutoCompaction,
    ShellCharacters,
    ShellCharactersVariable,
    ReadTokens,
    ServerTokens,
    CacheLifetime,
    SubagentCacheLifetime,
    HourCache,
    SubagentModel,
    IdleCompaction,
    IdleTokens,
    Effort,
    /// These three change the client's own text.
    Feature,
    Denials,
    Skill,
}

const MODEL_WINDOW: &str = "modelSettings.*.autoCompactWindow";
/// `*` stands for a name.
const MODELLED: &[(&str, Topic)] = &[
    ("autoCompactWindow", Topic::Window),
    (MODEL_WINDOW, Topic::Window),
    ("env.CLAUDE_CODE_AUTO_COMPACT_WINDOW", Topic::Window),
    ("env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", Topic::WindowPercent),
    ("autoCompactEnabled", Topic::AutoCompaction),
    ("env.DISABLE_AUTO_COMPACT", Topic::AutoCompaction),
    ("bashOutputMaxChars", Topic::ShellCharacters),
    ("env.BASH_MAX_OUTPUT_LENGTH", Topic::ShellCharactersVariable),
    ("env.CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS", Topic::ReadTokens),
    ("env.MAX_MCP_OUTPUT_TOKENS", Topic::ServerTokens),
    ("promptCacheTtl", Topic::CacheLifetime),
    ("subagentPromptCacheTtl", Topic::SubagentCacheLifetime),
    ("env.ENABLE_PROMPT_CACHING_1H", Topic::HourCache),
    ("env.CLAUDE_CODE_SUBAGENT_MODEL", Topic::SubagentModel),
    ("idleCompaction", Topic::IdleCompaction),
    ("env.CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS", Topic::IdleTokens),
    ("env.CLAUDE_CODE_EFFORT_LEVEL", Topic::Effort),
    ("modelSettings.*.effortLevel", Topic::Effort),
    ("enableWorkflows", Topic::Feature),
    ("disableWorkflows", Topic::Feature),
    ("env.CLAUDE_CODE_DISABLE_WORKFLOWS", Topic::Feature),
    ("includeGitInstructions", Topic::Feature),
    ("env.CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS", Topic::Feature),
    ("autoMemoryEnabled", Topic::Feature),
    ("env.CLAUDE_CODE_DISABLE_AUTO_MEMORY", Topic::Feature),
    ("disableBundledSkills", Topic::Feature),
    ("attribution", Topic::Feature),
    ("env.CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT", Topic::Feature),
    ("env.ENABLE_TOOL_SEARCH", Topic::Feature),
    ("env.CLAUDE_CODE_DISABLE_EXPLORE_PLAN_AGENTS", Topic::Feature),
    ("env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", Topic::Feature),
    ("env.CLAUDE_CODE_DISABLE_CRON", Topic::Feature),
    ("permissions.deny", Topic::Denials),
    ("skillOverrides.*", Topic::Skill),
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setting {
    key: &'static str,
    /// What stands for the `*` in the key.
    pub(crate) name: Name,
    pub(crate) topic: Topic,
    pub(super) choice: Choice,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Choice {
    Number(u64),
    Switch(bool),
    Word(&'static str),
    Names(Vec<Name>),
}

impl Setting {
    /// From `KEY=VALUE`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let (key, value) = text.split_once('=').unwrap_or((text, ""));
        let fits = |&(known, topic): &(&'static str, Topic)| match known.split_once('*') {
            Some((head, tail)) => Some((known, topic, key.strip_prefix(head)?.strip_suffix(tail)?)),
            None => (known == key).then_some((known, topic, "")),
        };
        let Some((key, topic, name)) = MODELLED.iter().find_map(fits) else {
            let known = joined(MODELLED.iter().map(|(key, _)| *key), ", ");
            bail!("the effect of {} is not modelled; --set takes {}", named(key), known);
        };
        match topic.choose(value.trim().trim_matches('"')) {
            Ok(choice) => Ok(Self { key, name: Name::new(name), topic, choice }),
            Err(wanted) => bail!("--set {} takes {}, not {}", key, wanted, named(value)),
        }
    }

    pub(crate) fn text(&self) -> Message {
        let key =
            self.key.split_once('*').map_or(self.key.into(), |(head, tail)| message!("{}{}{}", head, self.name, tail));
        let value = match &self.choice {
            Choice::Number(number) => Message::of(*number),
            Choice::Switch(is_on) if self.is_variable() => if *is_on { "1" } else { "0" }.into(),
            Choice::Switch(is_on) => if *is_on { "true" } else { "false" }.into(),
            Choice::Word(word) => (*word).into(),
            Choice::Names(names) => joined(names, ","),
        };
        message!("{}={}", key, value)
    }

    /// Adds it to the contents of a settings file.
    pub(crate) fn write_into(&self, values: &mut Object) {
        let mut keys = self.key.split('.').map(|key| if key == "*" { self.name.as_str() } else { key });
        let top = values.entry(keys.next().unwrap_or_default()).or_insert(Value::Null);
        let place = keys.fold(top, |place, key| &mut place[key]);
        match &self.choice {
            Choice::Number(number) if self.is_variable() => *place = json!(number.to_string()),
            Choice::Switch(is_on) if self.is_variable() => *place = json!(u8::from(*is_on).to_string()),
            Choice::Number(number) => *place = json!(number),
            Choice::Switch(is_on) => *place = json!(is_on),
            Choice::Word(word) => *place = json!(word),
            Choice::Names(names) => {
                let earlier = place.as_array().into_iter().flatten().cloned();
                *place = earlier.chain(names.iter().map(|name| json!(name.as_str()))).collect();
            }
        }
    }

    /// The contents of a settings file that has nothing else.
    pub(crate) fn values(&self) -> Object {
        let mut values = Object::new();
        self.write_into(&mut values);
        values
    }

    pub(super) fn denying(tool: Name) -> Self {
        Self {
            key: "permissions.deny",
            name: Name::default(),
            topic: Topic::Denials,
            choice: Choice::Names(vec![tool]),
        }
    }

    /// The window of one model, as `/autocompact` stores it.
    pub(crate) fn window(model: &ModelSpec, window: Tokens) -> Self {
        Self { key: MODEL_WINDOW, name: Name::new(&model.id), topic: Topic::Window, choice: Choice::Number(window.0) }
    }

    /// Its number, as the client acts on it.
    pub(crate) fn tokens(&self) -> Option<Tokens> {
        let Choice::Number(number) = self.choice else { return None };
        Some(Tokens(match self.topic {
            Topic::ShellCharacters => number.clamp(SHELL_OUTPUT_BOUNDS.0, SHELL_OUTPUT_BOUNDS.1),
            Topic::ShellCharactersVariable => number.min(USUAL_SHELL_OUTPUT),
            Topic::IdleTokens => number.max(LEAST_IDLE_COMPACTION_TOKENS.0),
            _ => number,
        }))
    }

    /// A remark for a number that lies outside the client's bounds.
    pub(super) fn bound(&self) -> Option<Message> {
        let acted_on = self.tokens().filter(|tokens| self.choice != Choice::Number(tokens.0))?;
        Some(message!(", which Claude Code takes as {}", acted_on))
    }

    /// Whether it holds for this model. One that names no model holds for all.
    pub(crate) fn is_for(&self, model: &ModelSpec, facts: &Facts) -> bool {
        self.name.is_empty() || *self.name == model.id || facts.model(&self.name).id == model.id
    }

    /// The model that its value names.
    pub(super) fn chosen_model(&self, settings: &Settings, facts: &Facts) -> ModelSpec {
        let name = if let Choice::Names(names) = &self.choice { names[0].as_str() } else { "" };
        facts.model(&settings.resolve_alias(name))
    }

    /// The lifetime of the cache that it asks for.
    pub(crate) fn lifetime(&self) -> Lifetime {
        if self.word() == "1h" || self.is_on() { Lifetime::Hour } else { Lifetime::FiveMinutes }
    }

    pub(super) fn word(&self) -> &'static str {
        if let Choice::Word(word) = self.choice { word } else { "" }
    }

    pub(super) fn is_on(&self) -> bool {
        self.choice == Choice::Switch(true)
    }

    fn is_variable(&self) -> bool {
        self.key.starts_with("env.")
    }
}

impl Topic {
    /// The value, or else what it should have been.
    fn choose(self, text: &str) -> Result<Choice, Message> {
        let word = |words: &'static [&'static str]| {
            let found = words.iter().find(|word| **word == text);
            found.map(|word| Choice::Word(word)).ok_or_else(|| message!("one of {}", joined(words, ", ")))
        };
        let number =
            |size: Option<Tokens>, wanted: &'static str| size.map(|size| Choice::Number(size.0)).ok_or(wanted.into());
        let positive = || size::parse(text).ok().filter(|size| size.is_positive());
        match self {
            Self::Window => number(size::parse_window(text).ok(), "a size from 100k"),
            Self::WindowPercent => number(positive().filter(|percent| percent.0 <= 100), "a number from 1 to 100"),
            Self::ShellCharacters
            | Self::ShellCharactersVariable
            | Self::ReadTokens
            | Self::ServerTokens
            | Self::IdleTokens => number(positive(), "a number above 0"),
            Self::CacheLifetime | Self::SubagentCacheLifetime => word(&["5m", "1h"]),
            Self::SubagentModel if text.is_empty() => Err("a model, such as haiku".into()),
            Self::SubagentModel => Ok(Choice::Names(vec![Name::new(text)])),
            Self::Effort => word(Effort::NAMES),
            Self::Skill => word(&["name-only", "user-invocable-only", "off"]),
            Self::AutoCompaction | Self::HourCache | Self::IdleCompaction | Self::Feature => match text {
                "true" | "1" => Ok(Choice::Switch(true)),
                "false" | "0" => Ok(Choice::Switch(false)),
                _ => Err("true or false".into()),
            },
            Self::Denials => {
                let names = text.split(',').map(|name| name.trim_matches(['[', ']', '"', ' ']));
                let names: Vec<Name> = names.filter(|name| !name.is_empty()).map(Name::new).collect();
                if names.is_empty() { Err("tools, with commas between them".into()) } else { Ok(Choice::Names(names)) }
            }
        }
    }
}
