//! The client's settings whose effect is modelled.

use serde_json::{Value, json};

use crate::facts::Facts;
use crate::facts::cache::{LEAST_IDLE_COMPACTION_TOKENS, Lifetime};
use crate::facts::models::ModelSpec;
use crate::facts::settings::SettingKind;
use crate::facts::sizes::{SHELL_OUTPUT_BOUNDS, USUAL_SHELL_OUTPUT};
use crate::model::message::{joined, named};
use crate::model::text::Name;
use crate::model::{Agent, Effort, Message, Result, Tokens, size};
use crate::read::settings::{Object, Settings};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setting {
    /// The agent that has it.
    pub(crate) agent: Agent,
    key: &'static str,
    /// What stands for the `*` in the key.
    pub(crate) name: Name,
    pub(crate) kind: SettingKind,
    pub(super) choice: SettingValue,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum SettingValue {
    Number(u64),
    Switch(bool),
    Word(&'static str),
    Names(Vec<Name>),
}

impl Setting {
    /// Reads `KEY=VALUE`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let (key, value) = text.split_once('=').unwrap_or((text, ""));
        let fits = |&(known, kind): &(&'static str, SettingKind)| match known.split_once('*') {
            Some((head, tail)) => Some((known, kind, key.strip_prefix(head)?.strip_suffix(tail)?)),
            None => (known == key).then_some((known, kind, "")),
        };
        let found =
            Agent::ALL.into_iter().find_map(|agent| Some((agent, agent.abilities().settings.iter().find_map(fits)?)));
        let Some((agent, (key, kind, name))) = found else {
            let known =
                joined(Agent::ALL.iter().flat_map(|agent| agent.abilities().settings).map(|(key, _)| *key), ", ");
            bail!("the effect of {} is not modelled; --set takes {}", named(key), known);
        };
        match kind.choose(value.trim().trim_matches('"'), agent) {
            Ok(choice) => Ok(Self { agent, key, name: Name::new(name), kind, choice }),
            Err(wanted) => bail!("--set {} takes {}, not {}", key, wanted, named(value)),
        }
    }

    pub(crate) fn text(&self) -> Message {
        let key =
            self.key.split_once('*').map_or(self.key.into(), |(head, tail)| message!("{}{}{}", head, self.name, tail));
        let value = match &self.choice {
            SettingValue::Number(number) => Message::of(*number),
            SettingValue::Switch(is_on) if self.is_variable() => if *is_on { "1" } else { "0" }.into(),
            SettingValue::Switch(is_on) => if *is_on { "true" } else { "false" }.into(),
            SettingValue::Word(word) => (*word).into(),
            SettingValue::Names(names) => joined(names, ","),
        };
        message!("{}={}", key, value)
    }

    /// Adds it to the contents of a settings file.
    pub(crate) fn write_into(&self, values: &mut Object) {
        let mut keys = self.key.split('.').map(|key| if key == "*" { self.name.as_str() } else { key });
        let top = values.entry(keys.next().unwrap_or_default()).or_insert(Value::Null);
        let place = keys.fold(top, |place, key| &mut place[key]);
        match &self.choice {
            SettingValue::Number(number) if self.is_variable() => *place = json!(number.to_string()),
            SettingValue::Switch(is_on) if self.is_variable() => *place = json!(u8::from(*is_on).to_string()),
            SettingValue::Number(number) => *place = json!(number),
            SettingValue::Switch(is_on) => *place = json!(is_on),
            SettingValue::Word(word) => *place = json!(word),
            SettingValue::Names(names) => {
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
            agent: Agent::default(),
            key: "permissions.deny",
            name: Name::default(),
            kind: SettingKind::Denials,
            choice: SettingValue::Names(vec![tool]),
        }
    }

    /// Gives the window of one model, or of all where the agent has only one.
    pub(crate) fn window(model: &ModelSpec, window: Tokens) -> Self {
        let (agent, choice) = (model.agent, SettingValue::Number(window.0));
        let name = if agent.has_window_for_each_model() { Name::new(&model.id) } else { Name::default() };
        Self { agent, key: agent.abilities().window_key, name, kind: SettingKind::Window, choice }
    }

    /// Its number, as the client acts on it.
    pub(crate) fn tokens(&self) -> Option<Tokens> {
        let SettingValue::Number(number) = self.choice else { return None };
        Some(Tokens(match self.kind {
            SettingKind::ShellCharacters => number.clamp(SHELL_OUTPUT_BOUNDS.0, SHELL_OUTPUT_BOUNDS.1),
            SettingKind::ShellCharactersVariable => number.min(USUAL_SHELL_OUTPUT),
            SettingKind::IdleTokens => number.max(LEAST_IDLE_COMPACTION_TOKENS.0),
            _ => number,
        }))
    }

    /// A remark for a number that lies outside the client's bounds.
    pub(super) fn bound(&self) -> Option<Message> {
        let acted_on = self.tokens().filter(|tokens| self.choice != SettingValue::Number(tokens.0))?;
        Some(message!(", which {} takes as {}", self.agent.name(), acted_on))
    }

    /// Whether it holds for this model. One that names no model holds for all.
    pub(crate) fn is_for(&self, model: &ModelSpec, facts: &Facts) -> bool {
        self.name.is_empty() || *self.name == model.id || facts.model(&self.name).id == model.id
    }

    /// The model that its value names.
    pub(super) fn chosen_model(&self, settings: &Settings, facts: &Facts) -> ModelSpec {
        let name = if let SettingValue::Names(names) = &self.choice { names[0].as_str() } else { "" };
        facts.model(&settings.resolve_alias(name))
    }

    /// The lifetime of the cache that it asks for.
    pub(crate) fn lifetime(&self) -> Lifetime {
        if self.word() == "1h" || self.is_on() { Lifetime::Hour } else { Lifetime::FiveMinutes }
    }

    pub(super) fn word(&self) -> &'static str {
        if let SettingValue::Word(word) = self.choice { word } else { "" }
    }

    pub(super) fn is_on(&self) -> bool {
        self.choice == SettingValue::Switch(true)
    }

    fn is_variable(&self) -> bool {
        self.key.starts_with("env.")
    }
}

impl SettingKind {
    /// The value, or else what it should have been.
    fn choose(self, text: &str, agent: Agent) -> Result<SettingValue, Message> {
        let word = |words: &'static [&'static str]| {
            let found = words.iter().find(|word| **word == text);
            found.map(|word| SettingValue::Word(word)).ok_or_else(|| message!("one of {}", joined(words, ", ")))
        };
        let number = |size: Option<Tokens>, wanted: &'static str| {
            size.map(|size| SettingValue::Number(size.0)).ok_or(wanted.into())
        };
        let positive = || size::parse(text).ok().filter(|size| size.is_positive());
        match self {
            Self::Window => {
                let smallest = agent.abilities().smallest_window;
                let window = size::parse_window(text).or(size::parse(text)).ok().filter(|window| *window >= smallest);
                window
                    .map(|window| SettingValue::Number(window.0))
                    .ok_or_else(|| message!("a size from {}", size::short(smallest)))
            }
            Self::WindowPercent => number(positive().filter(|percent| percent.0 <= 100), "a number from 1 to 100"),
            Self::ShellCharacters
            | Self::ShellCharactersVariable
            | Self::ResultTokens
            | Self::ReadTokens
            | Self::ServerTokens
            | Self::IdleTokens => number(positive(), "a number above 0"),
            Self::CacheLifetime | Self::SubagentCacheLifetime => word(&["5m", "1h"]),
            Self::SubagentModel if text.is_empty() => Err("a model, such as haiku".into()),
            Self::SubagentModel => Ok(SettingValue::Names(vec![Name::new(text)])),
            Self::Effort => word(Effort::NAMES),
            Self::Skill => word(&["name-only", "user-invocable-only", "off"]),
            Self::AutoCompaction | Self::HourCache | Self::IdleCompaction | Self::Feature => match text {
                "true" | "1" => Ok(SettingValue::Switch(true)),
                "false" | "0" => Ok(SettingValue::Switch(false)),
                _ => Err("true or false".into()),
            },
            Self::Denials => {
                let names = text.split(',').map(|name| name.trim_matches(['[', ']', '"', ' ']));
                let names: Vec<Name> = names.filter(|name| !name.is_empty()).map(Name::new).collect();
                if names.is_empty() {
                    Err("tools, with commas between them".into())
                } else {
                    Ok(SettingValue::Names(names))
                }
            }
        }
    }
}
