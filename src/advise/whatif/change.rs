//! One thing that could have been otherwise, as it is typed and as it is told.

use clap::ValueEnum;

use super::setting::Setting;
use crate::model::message::{named, named_path};
use crate::model::size::{self, short};
use crate::model::text::{CommandLine, FilePath, Name};
use crate::model::{Agent, Message, Result, Tokens};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    Drop(Dropped, Message),
    Set(Setting),
    /// The output of a command or a tool, held to a size.
    Cap(Message, Tokens),
    /// These three name a request by its line.
    Delegate(usize),
    Clear(usize),
    Compact(usize),
    CompactBeforeBreaks,
    /// These three are rules, each for a context from this size.
    CompactAfterBreaks(Tokens),
    ClearAfterBreaks(Tokens),
    CompactAtTurnEnds(Tokens),
    SkipRereads,
    SaveScripts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum Dropped {
    File,
    Skill,
    Agent,
    Mcp,
    Plugin,
    Hook,
    Tool,
}

impl Dropped {
    pub(crate) fn key(self) -> &'static str {
        ["file", "skill", "agent", "mcp", "plugin", "hook", "tool"][self as usize]
    }

    pub(crate) fn noun(self) -> &'static str {
        if self == Self::Mcp { "MCP server" } else { self.key() }
    }
}

impl Change {
    pub(crate) fn drop(kind: Dropped, name: &str) -> Self {
        let name = match kind {
            Dropped::File => FilePath::new(name).into(),
            Dropped::Hook => CommandLine::new(name).into(),
            _ => Name::new(name).into(),
        };
        Self::Drop(kind, name)
    }

    /// Reads `KIND:NAME`.
    pub(crate) fn parse_drop(text: &str) -> Result<Self> {
        let (kind, name) = text.split_once(':').unwrap_or_default();
        match Dropped::from_str(kind, true) {
            Ok(kind) if !name.trim().is_empty() => Ok(Self::drop(kind, name.trim())),
            _ => bail!(
                "--drop takes file, skill, agent, mcp, plugin, hook or tool, a colon and a name, not {}",
                named(text)
            ),
        }
    }

    /// Reads `COMMAND=SIZE`.
    pub(crate) fn parse_cap(text: &str) -> Result<Self> {
        let (command, size) = text.rsplit_once('=').unwrap_or_default();
        match size::parse(size) {
            Ok(size) if !command.trim().is_empty() => Ok(Self::Cap(CommandLine::new(command.trim()).into(), size)),
            _ => bail!("--cap takes a command and a size in tokens, such as 'cargo test=2k', not {}", named(text)),
        }
    }

    pub(crate) fn setting(&self) -> Option<&Setting> {
        if let Self::Set(setting) = self { Some(setting) } else { None }
    }

    /// Says whether it can be made with this agent.
    pub(crate) fn suits(&self, agent: Agent) -> bool {
        self.setting().is_none_or(|setting| setting.agent == agent)
    }

    pub(crate) fn line(&self) -> Option<usize> {
        if let Self::Delegate(line) | Self::Clear(line) | Self::Compact(line) = self { Some(*line) } else { None }
    }

    /// Spells the change as `ctxplan whatif` takes it.
    pub(crate) fn arguments(&self) -> Vec<Message> {
        let (flag, value) = match self {
            Self::Drop(kind, name) => ("--drop", Some(message!("{}:{}", kind.key(), name))),
            Self::Set(setting) => ("--set", Some(setting.text())),
            Self::Cap(command, size) => ("--cap", Some(message!("{}={}", command, *size))),
            Self::Delegate(line) => ("--delegate", Some(Message::of(*line))),
            Self::Clear(line) => ("--clear", Some(Message::of(*line))),
            Self::Compact(line) => ("--compact", Some(Message::of(*line))),
            Self::CompactBeforeBreaks => ("--compact-before-breaks", None),
            Self::CompactAfterBreaks(size) => return vec![message!("--compact-after-breaks={}", *size)],
            Self::ClearAfterBreaks(size) => return vec![message!("--clear-after-breaks={}", *size)],
            Self::CompactAtTurnEnds(size) => return vec![message!("--compact-at-turn-ends={}", *size)],
            Self::SkipRereads => ("--skip-rereads", None),
            Self::SaveScripts => ("--save-scripts", None),
        };
        [flag.into()].into_iter().chain(value).collect()
    }

    pub(crate) fn describe(&self) -> Message {
        match self {
            Self::Drop(Dropped::File, path) => message!("without {}", named_path(path)),
            Self::Drop(kind, name) => message!("without the {} `{}`", kind.noun(), name),
            Self::Set(setting) => message!("with {}{}", setting.text(), setting.bound()),
            Self::Cap(command, size) => message!("with the output of `{}` held to {}", command, short(*size)),
            Self::Delegate(line) => message!("with the request on line {} given to a subagent", *line),
            Self::Clear(line) => message!("with a /clear before the request on line {}", *line),
            Self::Compact(line) => message!("with a /compact before the request on line {}", *line),
            Self::CompactBeforeBreaks => {
                "with a compaction before each break, where it pays; that takes foresight, so it is an upper bound"
                    .into()
            }
            Self::CompactAfterBreaks(size) => {
                message!("with a compaction on returning to a cold session of {} or more", short(*size))
            }
            Self::ClearAfterBreaks(size) => {
                message!(
                    "with a start from the opener on returning, after an hour, to a session of {} or more",
                    short(*size)
                )
            }
            Self::CompactAtTurnEnds(size) => message!("with a compaction when a turn ends at {} or more", short(*size)),
            Self::SkipRereads => "with fewer reads of files that the window held already".into(),
            Self::SaveScripts => "with repeated scripts saved to a file".into(),
        }
    }
}
