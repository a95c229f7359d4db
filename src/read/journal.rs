//! The undo journal: a private JSON file in Claude Code's folder for each command that changes files.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::files;
use super::settings::Object;
use super::settings::extras::Extra;
use super::workspace::repository::Repository;
use crate::agents::locate;
use crate::agents::presence::journal_home;
use crate::model::Agent;
use crate::model::StartupSums;
use crate::model::text::Name;
use crate::model::{Environment, Explain, Notice, Notices, Result};

pub(crate) const FORMAT_VERSION: u64 = 1;
/// The extension of an entry whose files are all written, and of one whose files may be in between.
pub(crate) const DONE: &str = "json";
pub(crate) const PENDING: &str = "pending";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JournalEntry {
    pub(crate) version: u64,
    /// The stem of its file.
    #[serde(skip)]
    pub(crate) id: String,
    pub(crate) command: WritingCommand,
    pub(crate) time: Timestamp,
    /// Claude Code's own folder stands for every project.
    pub(crate) project: PathBuf,
    /// Where the command was typed.
    pub(crate) typed_in: PathBuf,
    /// The startup load on either side of a trim or a fix.
    pub(crate) before: Option<StartupSums>,
    pub(crate) after: Option<StartupSums>,
    /// Those of a review.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) changes: Vec<AppliedChange>,
    /// Whether its files were edited after it, so that an undo takes back its values alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) keeps_later_edits: bool,
    /// In the order of writing.
    pub(crate) files: Vec<JournalFile>,
    /// Those that it made, outermost first.
    pub(crate) folders: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WritingCommand {
    Trim,
    Fix,
    Review,
    Pin,
}

/// What later reviews need to know of an advised change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AppliedChange {
    #[serde(default)]
    pub(crate) agent: Agent,
    pub(crate) id: String,
    pub(crate) title: String,
    /// A fraction of the bill.
    pub(crate) promised: f64,
    /// The change in the first call of a session.
    pub(crate) startup_tokens: i64,
    /// The setting that held before, as `whatif --set` takes it.
    pub(crate) reversal: Option<String>,
    pub(crate) values: Object,
    pub(crate) extras: Vec<Extra>,
    /// As transcripts spell them. It is empty for every project.
    pub(crate) projects: Vec<String>,
}

/// `None` where there is no file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JournalFile {
    pub(crate) path: PathBuf,
    pub(crate) before: Option<Bytes>,
    pub(crate) after: Option<Bytes>,
    #[serde(flatten)]
    pub(crate) access: AccessRights,
}

/// Who may read a file that has to be made, on Unix.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AccessRights {
    /// `None` for the usual permissions.
    pub(crate) mode: Option<u32>,
    pub(crate) group: Option<u32>,
    /// Linux's access control list.
    pub(crate) acl: Option<Bytes>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Bytes(pub(crate) Vec<u8>);

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> Self {
        BASE64_STANDARD.encode(bytes.0)
    }
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl TryFrom<String> for Bytes {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self)
    }
}

impl WritingCommand {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Trim => "trim",
            Self::Fix => "audit --fix",
            Self::Review => "review --apply",
            Self::Pin => "pin --always",
        }
    }
}

impl JournalEntry {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let parse = || {
            let value: serde_json::Value = serde_json::from_str(&files::read_text(path)?)?;
            let version = Name::new(value["version"].to_string());
            ensure!(
                value["version"] == FORMAT_VERSION,
                "it has version {}, and this ctxplan reads version {}",
                version,
                FORMAT_VERSION
            );
            Result::<Self>::Ok(serde_json::from_value(value)?)
        };
        let entry = parse().with_context(|| message!("cannot use the journal entry {}", path))?;
        Ok(Self { id: locate::id_of(path), ..entry })
    }

    pub(crate) fn open_or_skip(path: &Path, notices: &mut Notices) -> Option<Self> {
        Self::open(path).map_err(|error| notices.push(Notice::new("unusable-journal", error.message()))).ok()
    }

    pub(crate) fn startup_change(&self) -> Option<i64> {
        Some(self.after?.total.signed() - self.before?.total.signed())
    }

    /// Whether it changed what a session in this folder loads.
    pub(crate) fn bears_on(&self, folder: &Path) -> bool {
        let reaches = |change: &AppliedChange| {
            change.projects.is_empty() || change.projects.iter().any(|project| Path::new(project) == folder)
        };
        self.project == folder || self.changes.iter().any(reaches)
    }

    /// Whether it changed files in a project whose folder is no longer there.
    pub(crate) fn has_lost_its_project(&self) -> bool {
        !self.project.exists() && self.files.iter().any(|file| file.path.starts_with(&self.project))
    }
}

/// Whether the entry in this file is of the current project or of all, or `None` if the file does not say.
///
/// Only the two keys that tell are read, so an entry that is damaged or of a later version mostly still says it.
pub(crate) fn is_of_project(path: &Path, env: &Environment) -> Option<bool> {
    let (text, here) = (files::read_text(path).ok()?, env.cwd.as_path());
    let folder = |key: &str| {
        let (_, after_key) = text.split_once(&format!("\"{key}\""))?;
        let value = after_key.trim_start().strip_prefix(':')?;
        PathBuf::deserialize(&mut serde_json::Deserializer::from_str(value)).ok()
    };
    let project = folder("project")?;
    // A worktree or a repository inside the project is a project of its own.
    let repository = Repository::find(here);
    let is_near = here.starts_with(&project) || (repository.is_some() && project.starts_with(here));
    Some(
        Agent::ALL.iter().any(|agent| project == agent.folder(env))
            || (is_near && repository == Repository::find(&project))
            || folder("typed_in").is_some_and(|typed_in| typed_in == here),
    )
}

pub(crate) fn folder(env: &Environment) -> PathBuf {
    files::own_folder(&journal_home(env)).join("journal")
}

/// The files with this extension, latest first.
pub(crate) fn paths(env: &Environment, extension: &str) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> = files::entries(&folder(env)).collect();
    found.retain(|path| path.extension().is_some_and(|own| own == extension));
    found.sort_by_cached_key(|path| std::cmp::Reverse(number(path)));
    found
}

pub(crate) fn number(path: &Path) -> u64 {
    locate::id_of(path).parse().unwrap_or(0)
}

/// The finished entries, latest first. One that cannot be used gives a notice.
pub(crate) fn entries(env: &Environment, notices: &mut Notices) -> Vec<JournalEntry> {
    for pending in paths(env, PENDING) {
        let id = Name::new(locate::id_of(&pending));
        let message = message!("a write was cut short; `ctxplan undo {}` puts its files back", id);
        notices.push(Notice::new("interrupted-write", message));
    }
    paths(env, DONE).iter().filter_map(|path| JournalEntry::open_or_skip(path, notices)).collect()
}
