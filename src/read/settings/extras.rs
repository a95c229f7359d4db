//! What the client offers the model, and the settings that turn each such thing off.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{DENIED_SERVERS, Object};
use crate::model::Message;
use crate::model::message::named;
use crate::model::text::Name;
use crate::read::workspace::services::CONNECTOR;

pub(crate) const WORKFLOW: &str = "Workflow";
const WORKFLOWS_KEY: &str = "enableWorkflows";

/// Something that every call pays for, and that a setting can turn off.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Extra {
    pub(crate) kind: ExtraKind,
    pub(crate) name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ExtraKind {
    Plugin,
    Server,
    Skill,
    Agent,
    /// These two are Claude Code's own.
    Tool,
    BundledSkill,
}

impl ExtraKind {
    pub(crate) fn named(self, name: &str) -> Extra {
        Extra { kind: self, name: name.to_owned() }
    }

    pub(crate) fn noun(self) -> &'static str {
        ["plugin", "MCP server", "skill", "agent", "built-in tool", "bundled skill"][self as usize]
    }
}

impl Extra {
    /// As a user would type it: a plugin without its marketplace, and a connector without its prefix.
    pub(crate) fn short_name(&self) -> &str {
        match self.kind {
            ExtraKind::Plugin => self.name.split('@').next().unwrap_or_default(),
            ExtraKind::Server => self.name.trim_start_matches(CONNECTOR),
            _ => &self.name,
        }
    }

    /// Such as `skill:deploy`.
    pub(crate) fn label(&self) -> Message {
        let kind = ["plugin", "mcp", "skill", "agent", "tool", "skill"][self.kind as usize];
        message!("{}:{}", kind, Name::new(&self.name))
    }

    /// Such as "the skill `deploy`".
    pub(crate) fn describe(&self) -> Message {
        message!("the {} {}", self.kind.noun(), named(&self.name))
    }

    /// What to take out of the settings to have it again.
    pub(crate) fn way_back(&self) -> Message {
        let (entry, key) = match self.kind {
            ExtraKind::Tool if self.name == WORKFLOW => return message!("remove `{}`", WORKFLOWS_KEY),
            ExtraKind::Plugin => return message!("set {} to true in `enabledPlugins`", named(&self.name)),
            ExtraKind::Server => (self.name.clone(), DENIED_SERVERS),
            ExtraKind::Skill | ExtraKind::BundledSkill => (self.name.clone(), "skillOverrides"),
            ExtraKind::Agent => (format!("Agent({})", self.name), "permissions.deny"),
            ExtraKind::Tool => (self.name.clone(), "permissions.deny"),
        };
        message!("remove {} from `{}`", named(entry), key)
    }

    /// A server is denied by its name, since any other switch lets a namesake start in its place.
    fn turn_off(&self, values: &mut Value) {
        let name = self.name.as_str();
        match self.kind {
            ExtraKind::Plugin => values["enabledPlugins"][name] = json!(false),
            ExtraKind::Server => append(&mut values[DENIED_SERVERS], json!({"serverName": name})),
            ExtraKind::Skill => values["skillOverrides"][name] = json!("user-invocable-only"),
            ExtraKind::BundledSkill => values["skillOverrides"][name] = json!("name-only"),
            ExtraKind::Agent => append(&mut values["permissions"]["deny"], json!(format!("Agent({name})"))),
            ExtraKind::Tool if name == WORKFLOW => values[WORKFLOWS_KEY] = json!(false),
            ExtraKind::Tool => append(&mut values["permissions"]["deny"], json!(name)),
        }
    }
}

/// What to merge into a settings file.
pub(crate) fn turning_off<'a>(extras: impl IntoIterator<Item = &'a Extra>) -> Object {
    let mut values = json!({});
    extras.into_iter().for_each(|extra| extra.turn_off(&mut values));
    if let Value::Object(values) = values { values } else { Object::new() }
}

fn append(list: &mut Value, entry: Value) {
    match list {
        Value::Array(entries) => entries.push(entry),
        _ => *list = json!([entry]),
    }
}
