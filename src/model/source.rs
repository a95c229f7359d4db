//! The identity of a part of the startup load, which is the same on disk and in a transcript.

use serde::{Deserialize, Serialize};

use super::message::WithRoles;
use super::text::{FilePath, Name};
use super::{Message, paths};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum StartupSource {
    /// An instruction file or the memory index, by its absolute path.
    File(FilePath),
    /// The line of a skill or a command in the listing.
    Skill(Name),
    Agent(Name),
    /// An MCP server, as the names of its tools spell it.
    Server(Name),
    Hook(#[serde(with = "WithRoles")] Message),
}

impl StartupSource {
    /// Such as `skill:review` or `file:docs/style.md`.
    pub(crate) fn id(&self, project: &str) -> Message {
        match self {
            Self::File(path) => message!("file:{}", FilePath::new(paths::short(path, project, ""))),
            Self::Skill(name) => message!("skill:{}", name),
            Self::Agent(name) => message!("agent:{}", name),
            Self::Server(name) => message!("mcp:{}", name),
            Self::Hook(name) => message!("hook:{}", name),
        }
    }
}
