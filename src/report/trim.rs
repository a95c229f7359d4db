//! The result of `ctxplan trim`.

use std::collections::HashSet;

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::budget::{CutKind, Safety};
use super::unused::Spared;
use crate::model::StartupSums;
use crate::model::text::{FilePath, Name, Words};
use crate::model::{Message, Tokens};
use crate::simulate::survival::Exposure;

/// Changes that make the startup load smaller, recounted on an overlay of the project.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Trim {
    pub(crate) project: FilePath,
    pub(crate) before: StartupSums,
    /// What `budget` gives, with the same flags, once `changes` are written.
    pub(crate) after: StartupSums,
    /// `--target`, and whether `after.editable` is within it.
    pub(crate) target: Option<Tokens>,
    pub(crate) is_met: bool,
    pub(crate) written: bool,
    pub(crate) changes: Vec<TrimChange>,
    /// The other changes that are offered.
    pub(crate) further: Vec<TrimChange>,
    /// All text that loads at startup today, and no longer does with `changes`.
    pub(crate) unloaded: Vec<Unloaded>,
    /// What no session called, and is still not offered to be turned off.
    pub(crate) left_on: Vec<Spared>,
    /// The user's instruction files that load at startup, before any change.
    pub(crate) files: Vec<TrimFile>,
    /// Their sections, in the order of the text.
    pub(crate) sections: Vec<TrimSection>,
    /// With `--print prompt`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) layout: Option<TrimLayout>,
    /// With `--diff`: `changes` as a patch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<Words>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct TrimChange {
    /// For `--only`, which also takes its start up to a colon.
    pub(crate) id: Message,
    pub(crate) kind: CutKind,
    pub(crate) safety: Safety,
    /// What it saves by itself, without the client's wrappers around files.
    pub(crate) tokens: Tokens,
    pub(crate) message: Message,
    /// The files that it edits or makes, apart from those in which it only mends links.
    pub(crate) paths: Vec<FilePath>,
    /// For text that would load with certain files, when the project has sessions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) exposure: Option<Exposure>,
}

/// A text that no longer loads at startup.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Unloaded {
    /// Where it stood.
    pub(crate) path: FilePath,
    pub(crate) line: usize,
    /// Null for a whole file, and for text above any heading.
    pub(crate) heading: Option<Name>,
    pub(crate) tokens: Tokens,
    pub(crate) returns: Returns,
}

/// How the model comes by a text that no longer loads at startup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Returns {
    /// It loads by itself, once a matching file has been opened.
    Paths,
    /// The model must choose to read it.
    Pointer,
}

impl Returns {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Paths => "loads with its paths",
            Self::Pointer => "behind a link",
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct TrimFile {
    /// For `--only`, which moves the whole file behind a link.
    pub(crate) id: Message,
    pub(crate) path: FilePath,
    pub(crate) tokens: Tokens,
    pub(crate) imported_by: Option<FilePath>,
    /// Whether it is an imported document outside `.claude`, which people may read too.
    pub(crate) is_for_people: bool,
    /// Whether it loads in all of the user's projects.
    pub(crate) is_personal: bool,
    pub(crate) is_read_by_other_tools: bool,
    /// Why it cannot be edited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) obstacle: Option<Message>,
    /// With `--print prompt`: why its text cannot go to a new rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) obstacle_to_paths: Option<Message>,
}

/// A heading and all that is under it, subsections included.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct TrimSection {
    /// For `--only`, which moves it behind a link.
    pub(crate) id: Message,
    pub(crate) path: FilePath,
    pub(crate) line: usize,
    pub(crate) last_line: usize,
    pub(crate) heading: Name,
    pub(crate) level: usize,
    pub(crate) tokens: Tokens,
    /// Whether it has only code blocks and tables, in a file that was written for the model.
    pub(crate) is_data: bool,
    /// Why it cannot be edited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) obstacle: Option<Message>,
    /// With `--print prompt`: the first few of the project's files and folders that it names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) names: Vec<FilePath>,
}

/// What the repository holds, and where its latest sessions worked.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Layout")]
pub(crate) struct TrimLayout {
    pub(crate) root: FilePath,
    pub(crate) top_files: Vec<FilePath>,
    /// The largest, by their path from the root.
    pub(crate) folders: Vec<TrimFolder>,
    pub(crate) sessions: usize,
    pub(crate) compacted_sessions: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Folder")]
pub(crate) struct TrimFolder {
    pub(crate) path: FilePath,
    /// At any depth.
    pub(crate) files: usize,
    /// The commonest endings of their names.
    pub(crate) endings: Vec<Name>,
    /// The sessions that opened one of them, in a way that loads a path rule.
    pub(crate) sessions: usize,
}

impl Trim {
    /// The sections that can move and are not among the changes, largest first. None is a file's title or within another.
    pub(crate) fn largest_sections(&self) -> Vec<&TrimSection> {
        /// A smaller one is not worth a decision.
        const SMALLEST: Tokens = Tokens(150);
        let offered: HashSet<&Message> = self.changes.iter().chain(&self.further).map(|change| &change.id).collect();
        let mut outermost: Vec<&TrimSection> = Vec::new();
        for own in self.sections.chunk_by(|one, next| one.path == next.path) {
            let has_title = own.len() > 1 && own[1..].iter().all(|section| section.level > own[0].level);
            for section in &own[usize::from(has_title)..] {
                let is_inside =
                    outermost.last().is_some_and(|last| last.path == section.path && section.line <= last.last_line);
                outermost.extend((!is_inside && section.obstacle.is_none()).then_some(section));
            }
        }
        outermost.retain(|section| section.tokens >= SMALLEST && !offered.contains(&section.id));
        outermost.sort_by_key(|section| std::cmp::Reverse(section.tokens));
        outermost
    }
}
