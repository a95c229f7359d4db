//! OpenAI's Codex CLI: where its rollouts are, how to read them, when it compacts, and what it loads at startup.

mod config;
mod decoder;
mod header;
mod inherited;
mod instructions;
mod locate;
mod messages;
mod outlet;
mod records;
mod response;
mod results;
mod script;
mod shell_reads;
mod skills;
mod tools;

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::family::AgentDetails;
use super::locate::{id_of, resume_line};
use super::threshold::Threshold;
use super::transcript::Decode;
use super::{Abilities, Conduct, Terms};
use crate::facts::FactFiles;
use crate::facts::cache::Lifetime;
use crate::facts::compaction::CompactionFacts;
use crate::facts::models::ModelSpec;
use crate::facts::settings::SettingKind;
use crate::facts::startup::StartupFacts;
use crate::facts::subagents::SubagentFacts;
use crate::model::{Agent, Environment, Message, Notices, Tokens, Version};
use crate::read::settings::{LayerSelection, Scope, Settings};
use crate::read::workspace::tree::Tree;
use crate::read::workspace::{Workspace, WorkspaceRequest};
use header::RolloutHeader;

const FOLDER_VARIABLE: &str = "CODEX_HOME";
/// Codex takes this many bytes for a token in each of its budgets.
const BYTES_PER_TOKEN: usize = 4;

pub(super) struct Codex;

impl Conduct for Codex {
    fn terms(&self) -> &'static Terms {
        &Terms {
            name: "Codex",
            key: "codex",
            folder_hint: "CODEX_HOME=DIR",
            instructions_file: instructions::FILE,
            settings_file: config::FILE,
            skill_sigil: "$",
            kept_part: "your messages",
        }
    }

    fn abilities(&self) -> &'static Abilities {
        &Abilities {
            settings: &[(config::LIMIT_KEY, SettingKind::Window), (config::RESULT_KEY, SettingKind::ResultTokens)],
            window_key: config::LIMIT_KEY,
            smallest_window: Tokens(1000),
            // It adds its own estimate of earlier reasoning, and public sessions compacted from 197k on.
            overestimate: Tokens(50_000),
            cache_lifetime: Lifetime::Automatic,
            steers_summaries: false,
            has_hooks: false,
            can_be_trimmed: false,
            deletes_transcripts: false,
            subagents: SubagentFacts { looking_types: &[], tools_not_for_looking: &[], tools_not_for_any: &[] },
            audit_rules: Some(
                "long-instructions derivable-content duplicate-content stale-path stale-command home-path passed-date \
                 exposed-secret conflicting-rules shouting import-not-loaded instructions-not-loaded instructions-cut \
                 bad-encoding dead-link",
            ),
        }
    }

    fn fact_files(&self) -> &'static FactFiles {
        &FactFiles {
            agent: Agent::Codex,
            newest_client: Version(0, 177, 4),
            takes_client_section: false,
            compaction: include_str!("facts/compaction.toml"),
            startup: include_str!("facts/startup.toml"),
            models: include_str!("facts/models.toml"),
            prices: include_str!("facts/prices.toml"),
        }
    }

    fn folder(&self, env: &Environment) -> PathBuf {
        let named = env.variable(FOLDER_VARIABLE).and_then(|folder| std::path::absolute(folder).ok());
        named.unwrap_or_else(|| env.home.join(config::FOLDER))
    }

    fn is_folder_named(&self, env: &Environment) -> bool {
        env.variable(FOLDER_VARIABLE).is_some()
    }

    fn session_roots(&self, env: &Environment) -> Vec<PathBuf> {
        locate::roots(&self.folder(env))
    }

    fn sessions_with_id(&self, env: &Environment, prefix: &str) -> Vec<PathBuf> {
        locate::rollouts(&self.folder(env)).into_iter().filter(|path| id_of(path).starts_with(prefix)).collect()
    }

    fn project_sessions(&self, env: &Environment, folder: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
        locate::project_sessions(env, &self.folder(env), folder, is_wanted)
    }

    fn running_session(&self, env: &Environment) -> Option<PathBuf> {
        locate::with_id(&self.folder(env), env.variable("CODEX_THREAD_ID")?)
    }

    fn id_in_name<'a>(&self, file_name: &'a str) -> Option<&'a str> {
        locate::id_in_name(file_name)
    }

    fn has_written(&self, start: &[u8]) -> bool {
        records::opens_rollout(start)
    }

    fn is_companion(&self, path: &Path) -> bool {
        locate::is_companion(path)
    }

    fn store_of<'a>(&self, transcript: &'a Path) -> &'a Path {
        locate::store_of(transcript)
    }

    /// A worktree's path holds the name of its project, and not that project's place.
    fn project_of_worktree(&self, folder: &str) -> Option<String> {
        const WORKTREES: &str = "/.codex/worktrees/";
        let (home, rest) = folder.split_once(WORKTREES)?;
        Some(format!("{home}{WORKTREES}{}", rest.split_once('/')?.1))
    }

    fn decoder(&self, transcript: &Path) -> Box<dyn Decode> {
        Box::new(decoder::Rollout::new(transcript))
    }

    fn draws_on(&self, transcript: &Path) -> Vec<PathBuf> {
        let header = RolloutHeader::read_with_key(transcript, "history_base");
        inherited::bases(transcript, header.as_ref()).into_iter().map(|(path, _)| path).collect()
    }

    fn subagent_files(&self, sessions: &[&Path]) -> HashMap<PathBuf, Vec<PathBuf>> {
        locate::subagent_files(sessions)
    }

    fn subagent_details(&self, subagent: &Path) -> AgentDetails {
        AgentDetails {
            agent_type: RolloutHeader::read(subagent).and_then(|header| header.role()),
            ..AgentDetails::default()
        }
    }

    fn settings(
        &self,
        tree: &dyn Tree,
        env: &Environment,
        cwd: &Path,
        selection: &LayerSelection,
        notices: &mut Notices,
    ) -> Settings {
        config::load(tree, &self.folder(env), cwd, selection, notices)
    }

    fn settings_file(&self, env: &Environment, scope: Scope, project: &Path) -> PathBuf {
        if scope == Scope::User { self.folder(env) } else { project.join(config::FOLDER) }.join(config::FILE)
    }

    fn threshold(
        &self,
        model: &ModelSpec,
        _: &CompactionFacts,
        settings: &Settings,
        flag: Option<Tokens>,
    ) -> Threshold {
        config::threshold(model, settings, flag)
    }

    fn workspace(
        &self,
        tree: &dyn Tree,
        env: &Environment,
        cwd: &Path,
        facts: &StartupFacts,
        request: &WorkspaceRequest,
        notices: &mut Notices,
    ) -> Workspace {
        let mut workspace = Workspace::empty(env, cwd, self.settings(tree, env, cwd, &request.selection, notices));
        let home = (!request.selection.project_only).then(|| self.folder(env));
        let mut search = instructions::FileSearch::new(tree, facts, home, &workspace, notices);
        let (instructions, skills) = (search.instructions(request.startup_only), skills::find(&mut search));
        workspace.failed_imports = instructions::unfollowed_imports(tree, &instructions, &env.home);
        (workspace.instructions, workspace.skills) = (instructions, skills);
        workspace
    }

    fn window_line(&self, window: Tokens) -> Message {
        message!("{} = {}", config::LIMIT_KEY, window)
    }

    fn window_advice(&self, _model: &str) -> Message {
        message!("put this line at the top of {}", config::FILE)
    }

    fn window_lead(&self, model: &str) -> Message {
        message!("For every model, {}:", self.window_advice(model))
    }

    fn resume_command(&self, env: &Environment, transcript: &Path) -> Option<Message> {
        let store =
            Some(locate::store_of(transcript)).filter(|store| *store != self.folder(env) && locate::is_store(store));
        Some(resume_line("codex resume", transcript, FOLDER_VARIABLE, store))
    }
}
