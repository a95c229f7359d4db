//! The coding agents. Each has a folder of its own, and all other code asks it through [`Conduct`].
//!
//! The files beside this one are what they share: finding transcripts, and reading them as events.

pub(crate) mod claude;
mod codex;
pub(crate) mod family;
pub(crate) mod glimpse;
mod lines;
pub(crate) mod locate;
pub(crate) mod presence;
pub(crate) mod projects;
pub(crate) mod sieve;
pub(crate) mod threshold;
pub(crate) mod transcript;

use std::ops::Deref;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::facts::cache::Lifetime;
use crate::facts::compaction::CompactionFacts;
use crate::facts::models::ModelSpec;
use crate::facts::settings::SettingKind;
use crate::facts::startup::StartupFacts;
use crate::facts::subagents::SubagentFacts;
use crate::facts::{FactFiles, Facts, Overrides};
use crate::model::{Agent, Environment, Message, Notices, Result, Tokens};
use crate::read::settings::{LayerSelection, Scope, Settings};
use crate::read::workspace::tree::Tree;
use crate::read::workspace::{Workspace, WorkspaceRequest};
use family::{AgentDetails, Forebear, OwnRequest};
use glimpse::Glimpse;
use threshold::Threshold;
use transcript::Decode;

/// The words that an agent's users know.
pub(crate) struct Terms {
    pub(crate) name: &'static str,
    /// The value of `--agent`.
    pub(crate) key: &'static str,
    /// How a user names its folder.
    pub(crate) folder_hint: &'static str,
    pub(crate) instructions_file: &'static str,
    pub(crate) settings_file: &'static str,
    /// What is typed before the name of a skill.
    pub(crate) skill_sigil: &'static str,
    /// What a compaction keeps word for word.
    pub(crate) kept_part: &'static str,
}

/// What an agent can do, and what ctxplan can do with it.
pub(crate) struct Abilities {
    /// The settings whose effect is modelled. A `*` stands for a name.
    pub(crate) settings: &'static [(&'static str, SettingKind)],
    /// The key among them that advice on the window writes. With a `*`, each model has a window of its own.
    pub(crate) window_key: &'static str,
    pub(crate) smallest_window: Tokens,
    /// How far the client's own estimate, by which it compacts, can lie above what a transcript shows.
    pub(crate) overestimate: Tokens,
    /// The lifetime of the cache until a call shows another.
    pub(crate) cache_lifetime: Lifetime,
    /// Whether words after `/compact` reach the summary.
    pub(crate) steers_summaries: bool,
    /// Whether ctxplan has hooks, pins and a status line for it.
    pub(crate) has_hooks: bool,
    /// Whether ctxplan moves and mends its instructions, and turns off what it never calls.
    pub(crate) can_be_trimmed: bool,
    /// Whether it deletes old transcripts.
    pub(crate) deletes_transcripts: bool,
    pub(crate) subagents: SubagentFacts,
    /// The audit rules that hold for it, with spaces between their names. All do where this is `None`.
    pub(crate) audit_rules: Option<&'static str>,
}

/// All that differs from one agent to the next.
pub(crate) trait Conduct: Sync {
    fn terms(&self) -> &'static Terms;

    fn abilities(&self) -> &'static Abilities;

    fn fact_files(&self) -> &'static FactFiles;

    /// Gives the folder of its settings and sessions.
    fn folder(&self, env: &Environment) -> PathBuf;

    /// Says whether the user has told ctxplan where that folder is, by a flag or a variable.
    fn is_folder_named(&self, env: &Environment) -> bool;

    /// Gives the folders to search for its transcripts. Where there is none, it gives the one that is missing.
    fn session_roots(&self, env: &Environment) -> Vec<PathBuf>;

    /// Gives the main transcripts whose id starts with this.
    fn sessions_with_id(&self, env: &Environment, prefix: &str) -> Vec<PathBuf>;

    /// Gives the latest wanted sessions that started in this folder, or else in the nearest one above it within its
    /// repository. The newest comes first.
    fn project_sessions(&self, env: &Environment, folder: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Vec<PathBuf>;

    /// Gives the session whose shell started this process.
    fn running_session(&self, env: &Environment) -> Option<PathBuf>;

    /// Gives the session's id, if the file is named as this agent names its transcripts.
    fn id_in_name<'a>(&self, file_name: &'a str) -> Option<&'a str>;

    /// Says whether a file that starts with these bytes is one of its transcripts.
    fn has_written(&self, _start: &[u8]) -> bool {
        false
    }

    /// Says whether a file that looks like a transcript is no session of its own.
    fn is_companion(&self, path: &Path) -> bool;

    /// Gives the agent's folder that holds a transcript, or else the transcript's own folder.
    fn store_of<'a>(&self, transcript: &'a Path) -> &'a Path;

    /// Says whether the place of a transcript alone shows that it is of this project.
    fn is_filed_under(&self, _transcript: &Path, _project: &str) -> bool {
        false
    }

    /// Gives the name of a store whose sessions read none of the user's settings.
    fn sealed_store(&self, _transcript: &Path) -> Option<&'static str> {
        None
    }

    /// Gives the project of a folder in a worktree that the agent made, and may have removed again.
    fn project_of_worktree(&self, folder: &str) -> Option<String>;

    fn decoder(&self, transcript: &Path) -> Box<dyn Decode>;

    /// Gives the other files that a transcript's timeline draws on.
    fn draws_on(&self, transcript: &Path) -> Vec<PathBuf>;

    /// Gives the requests that the client made for itself, and recorded outside the transcript.
    fn own_requests(&self, _transcript: &Path) -> Vec<OwnRequest> {
        Vec::new()
    }

    /// Gives the transcripts of each session's subagents, sorted.
    fn subagent_files(&self, sessions: &[&Path]) -> HashMap<PathBuf, Vec<PathBuf>>;

    fn subagent_details(&self, subagent: &Path) -> AgentDetails;

    /// Gives the sessions that hold what this one's own events lack, oldest first.
    fn forebears(&self, _session: &Path) -> Vec<Forebear> {
        Vec::new()
    }

    /// Gives the sessions that a file which starts in mid-conversation may go on from, the latest to start first.
    fn elders(&self, _session: &Path, _start: &Glimpse) -> Vec<(PathBuf, Glimpse)> {
        Vec::new()
    }

    /// Gives the line of the record with this id.
    fn line_of_record(&self, _transcript: &Path, _id: &str) -> Option<usize> {
        None
    }

    /// Gives the settings of a client that is started in `cwd`. A file that it would ignore gives a notice.
    fn settings(
        &self,
        tree: &dyn Tree,
        env: &Environment,
        cwd: &Path,
        selection: &LayerSelection,
        notices: &mut Notices,
    ) -> Settings;

    /// Gives the file that holds the user's settings, or else those of this project alone.
    fn settings_file(&self, env: &Environment, scope: Scope, project: &Path) -> PathBuf;

    /// Says when it compacts by itself. `flag` is a window that outranks the settings.
    fn threshold(
        &self,
        model: &ModelSpec,
        facts: &CompactionFacts,
        settings: &Settings,
        flag: Option<Tokens>,
    ) -> Threshold;

    /// Gives what a client that is started in `cwd`, a real path, would find in `tree`.
    fn workspace(
        &self,
        tree: &dyn Tree,
        env: &Environment,
        cwd: &Path,
        facts: &StartupFacts,
        request: &WorkspaceRequest,
        notices: &mut Notices,
    ) -> Workspace;

    /// Gives the folder below `cwd` that this file makes a source of instructions which load later.
    fn nested_folder(&self, _file: &Path, _cwd: &Path) -> Option<PathBuf> {
        None
    }

    /// Gives what sets the window by hand.
    fn window_line(&self, window: Tokens) -> Message;

    /// Says what to do with that line, as a clause.
    fn window_advice(&self, model: &str) -> Message;

    /// Says the same as a whole sentence that leads to the line.
    fn window_lead(&self, model: &str) -> Message;

    /// Gives the command that resumes a session.
    fn resume_command(&self, env: &Environment, transcript: &Path) -> Option<Message>;
}

impl Deref for Agent {
    type Target = dyn Conduct;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Claude => &claude::ClaudeCode,
            Self::Codex => &codex::Codex,
        }
    }
}

impl Agent {
    pub(crate) fn name(self) -> &'static str {
        self.terms().name
    }

    /// Fails when an override has an unknown name or the wrong type.
    pub(crate) fn facts(self, overrides: &Overrides) -> Result<Facts> {
        let others = Self::ALL.into_iter().filter(|other| *other != self).map(|other| other.fact_files());
        Facts::new(self.fact_files(), &overrides.without_those_for(others))
    }

    /// Gives the key of its first setting of this kind.
    pub(crate) fn setting_for(self, kind: SettingKind) -> Option<&'static str> {
        self.abilities().settings.iter().find(|(_, own)| *own == kind).map(|(key, _)| *key)
    }

    pub(crate) fn has_window_for_each_model(self) -> bool {
        self.abilities().window_key.contains('*')
    }
}
