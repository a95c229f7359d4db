//! When a thing loads, or why it does not.

use std::path::{Path, PathBuf};

use crate::model::message::{joined, named, named_path};
use crate::model::{Message, size};
use crate::read::settings::Scope;

/// Patterns beyond this many are only counted in a sentence.
const PATTERNS_SHOWN: usize = 3;

/// Who supplies a thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Supplier {
    Managed,
    User,
    Project,
    /// The user's own, for this project.
    Local,
    Plugin,
}

impl From<Scope> for Supplier {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Managed => Self::Managed,
            Scope::User => Self::User,
            Scope::Project => Self::Project,
            Scope::Local | Scope::Flag => Self::Local,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Load {
    Startup,
    OnDemand(LoadTrigger),
    Never(SkipCause),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum LoadTrigger {
    /// A file that matches is read or edited.
    Paths(Vec<String>),
    /// A file below this folder is read or edited.
    Folder(PathBuf),
    /// The user types the command.
    Typed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SkipCause {
    Missing,
    Folder,
    /// With the system's message.
    Unreadable(Message),
    /// With the limit in bytes.
    TooLarge(u64),
    Empty,
    /// With the pattern of `claudeMdExcludes` that matches.
    Excluded(String),
    /// Outside the working directory, and not approved.
    External,
    /// With the limit in hops.
    TooDeep(usize),
    Extension,
    /// The file exists, but these characters after its name are taken as part of it.
    Punctuation(String),
    /// The name of an import starts with a character that the client does not accept.
    FirstCharacter,
    /// An AGENTS.md that gives way to this CLAUDE.md.
    HiddenBy(PathBuf),
    /// This file in the same folder is taken instead.
    Overridden(PathBuf),
    /// The same, although that file is empty.
    EmptyOverride(PathBuf),
    /// The files before it have used up this many bytes.
    PastCap(usize),
    Untrusted,
    ListingFull,
    /// It lies below the folder that the client starts in.
    BelowStart,
    /// The client follows no import.
    NoImports,
    SameText(PathBuf),
    /// A file of the checkout that holds this worktree.
    MainCheckout,
    /// In an added folder, whose instruction files are not asked for.
    AddedFolder,
    /// With the setting or variable that does it.
    SwitchedOff(&'static str),
    /// With the name or place that the client expects.
    Misplaced(&'static str),
    /// This file has the same name and wins.
    Shadowed(PathBuf),
    /// A bundled skill has the same name and wins.
    Bundled,
    /// With the key that the front matter lacks.
    Lacks(&'static str),
    NotSelected,
    NotInstalled,
    /// A plugin that no known marketplace lists.
    NoMarketplace,
}

impl Load {
    pub(crate) fn is_startup(&self) -> bool {
        *self == Self::Startup
    }

    pub(crate) fn cause(&self) -> Option<&SkipCause> {
        match self {
            Self::Never(cause) => Some(cause),
            _ => None,
        }
    }

    /// At startup, unless there is a cause.
    pub(crate) fn unless(cause: Option<SkipCause>) -> Self {
        cause.map_or(Self::Startup, Self::Never)
    }

    pub(super) fn reason(&self, short: &dyn Fn(&Path) -> String) -> Option<Message> {
        let path = |path: &Path| named_path(short(path));
        match self {
            Self::Startup => None,
            Self::OnDemand(LoadTrigger::Paths(patterns)) => {
                Some(message!("with a file that matches {}", listed(patterns)))
            }
            Self::OnDemand(LoadTrigger::Folder(folder)) => Some(message!("with a file under {}", path(folder))),
            Self::OnDemand(LoadTrigger::Typed) => Some("only when you type it".into()),
            Self::Never(cause) => Some(cause.describe(&path)),
        }
    }
}

fn listed(patterns: &[String]) -> Message {
    let shown = joined(patterns.iter().take(PATTERNS_SHOWN).map(named), ", ");
    match patterns.len().saturating_sub(PATTERNS_SHOWN) {
        0 => shown,
        more => message!("{} or {} more", shown, more),
    }
}

impl SkipCause {
    fn describe(&self, path: &dyn Fn(&Path) -> Message) -> Message {
        match self {
            Self::Missing => "there is no such file".into(),
            Self::Folder => "it is a folder".into(),
            Self::Unreadable(error) => message!("it cannot be read: {}", error),
            Self::TooLarge(limit) => message!("it is larger than {} bytes", size::grouped(*limit)),
            Self::Empty => "it is empty, apart from any front matter and comments".into(),
            Self::Excluded(pattern) => message!("claudeMdExcludes has {}", named(pattern)),
            Self::External => "it is outside the working directory, and external imports are not approved".into(),
            Self::TooDeep(hops) => message!("it is more than {} imports deep", hops),
            Self::Extension => "files with this extension cannot be imported".into(),
            Self::Punctuation(marks) => message!("the {} after it is taken as part of its name", named(marks)),
            Self::FirstCharacter => "a name that starts with this character needs ./ before it".into(),
            Self::HiddenBy(other) => message!("AGENTS.md gives way to {}", path(other)),
            Self::Overridden(other) => message!("{} takes its place", path(other)),
            Self::EmptyOverride(other) => message!("{} is empty, and takes its place all the same", path(other)),
            Self::PastCap(bytes) => {
                message!("the files before it fill the cap of {} bytes", size::grouped(*bytes as u64))
            }
            Self::ListingFull => "the listing of skills has no room for it".into(),
            Self::Untrusted => "the project is marked as untrusted".into(),
            Self::BelowStart => "it loads only in a session that starts in its folder or below it".into(),
            Self::NoImports => "this client follows no import".into(),
            Self::SameText(other) => message!("it has the same text as {}", path(other)),
            Self::MainCheckout => "it belongs to the checkout around this worktree".into(),
            Self::AddedFolder => "an added folder needs CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1".into(),
            Self::SwitchedOff(switch) => message!("{} turns it off", switch),
            Self::Misplaced(expected) => message!("the client only reads {}", expected),
            Self::Shadowed(other) => message!("{} has the same name and wins", path(other)),
            Self::Bundled => "a bundled skill has the same name and wins".into(),
            Self::Lacks(key) => message!("its front matter has no readable {}", key),
            Self::NotSelected => "it is not the selected output style".into(),
            Self::NotInstalled => "the plugin is not installed for this project".into(),
            Self::NoMarketplace => "no known marketplace lists the plugin".into(),
        }
    }
}
