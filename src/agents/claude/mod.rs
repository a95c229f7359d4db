//! Claude Code: where its transcripts are, how to read them, when it compacts, and what its users type.
//!
//! The reader hides the format's traps: damaged lines, repeated history, side chains, the several lines
//! of one call, and results that arrive apart from their tool call.

mod accounts;
mod answers;
mod attachment;
mod chain;
mod decoder;
mod family;
mod images;
pub(crate) mod lineage;
pub(crate) mod locate;
mod message;
mod payload;
pub(crate) mod plan;
mod raw;
mod reading;
mod salvage;
mod settings;
mod shell_reads;
mod skim;
mod stores;
mod threshold;
mod tools;
mod workspace;

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::family::{AgentDetails, Forebear, OwnRequest};
use super::glimpse::Glimpse;
use super::locate::{UUID_LENGTH, id_of, resume_line, sessions_in, starts_with_time};
use super::threshold::Threshold;
use super::transcript::Decode;
use super::{Abilities, Conduct, Terms};
use crate::facts::FactFiles;
use crate::facts::cache::Lifetime;
use crate::facts::compaction::CompactionFacts;
use crate::facts::models::ModelSpec;
use crate::facts::startup::StartupFacts;
use crate::facts::subagents::SubagentFacts;
use crate::model::size::{SMALLEST_WINDOW, short};
use crate::model::text::Name;
use crate::model::{Agent, Environment, Message, Notices, Tokens, Version};
use crate::read::files::entries;
use crate::read::settings::{self as layers, LayerSelection, Scope, Settings};
use crate::read::workspace::repository::project_folder_name;
use crate::read::workspace::tree::Tree;
use crate::read::workspace::{Workspace, WorkspaceRequest};
pub(crate) use message::channel_of;

const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const OWN_WORKTREES: [&str; 2] = ["/.claude/worktrees/", r"\.claude\worktrees\"];

pub(super) struct ClaudeCode;

impl Conduct for ClaudeCode {
    fn terms(&self) -> &'static Terms {
        &Terms {
            name: "Claude Code",
            key: "claude",
            folder_hint: "--claude-dir DIR",
            instructions_file: "CLAUDE.md",
            settings_file: layers::USER_FILE,
            skill_sigil: "/",
            kept_part: "last reply",
        }
    }

    fn abilities(&self) -> &'static Abilities {
        &Abilities {
            settings: settings::MODELLED,
            window_key: settings::MODEL_WINDOW,
            smallest_window: SMALLEST_WINDOW,
            overestimate: Tokens(6000),
            cache_lifetime: Lifetime::FiveMinutes,
            steers_summaries: true,
            has_hooks: true,
            can_be_trimmed: true,
            deletes_transcripts: true,
            // These were observed in 2.1.358.
            subagents: SubagentFacts {
                looking_types: &["Explore", "Plan"],
                tools_not_for_looking: &["Agent", "Edit", "Write"],
                tools_not_for_any: &["Workflow", "ScheduleWakeup"],
            },
            audit_rules: None,
        }
    }

    fn fact_files(&self) -> &'static FactFiles {
        &FactFiles {
            agent: Agent::Claude,
            newest_client: Version(2, 1, 358),
            takes_client_section: true,
            compaction: include_str!("facts/compaction.toml"),
            startup: concat!(include_str!("facts/startup.toml"), include_str!("facts/client_text.toml")),
            models: include_str!("facts/models.toml"),
            prices: include_str!("facts/prices.toml"),
        }
    }

    fn folder(&self, env: &Environment) -> PathBuf {
        env.claude_dir.clone()
    }

    fn is_folder_named(&self, env: &Environment) -> bool {
        layers::has_own_folder(env)
    }

    fn session_roots(&self, env: &Environment) -> Vec<PathBuf> {
        stores::roots(env)
    }

    fn sessions_with_id(&self, env: &Environment, prefix: &str) -> Vec<PathBuf> {
        let projects = stores::roots(env).into_iter().flat_map(|root| entries(&root));
        projects.flat_map(|project| sessions_in(&project)).filter(|path| id_of(path).starts_with(prefix)).collect()
    }

    fn project_sessions(&self, env: &Environment, folder: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
        locate::project_sessions(env, folder, is_wanted)
    }

    fn running_session(&self, env: &Environment) -> Option<PathBuf> {
        locate::with_id(env, env.variable("CLAUDE_CODE_SESSION_ID")?)
    }

    fn id_in_name<'a>(&self, file_name: &'a str) -> Option<&'a str> {
        let is_uuid =
            |id: &str| id.len() == UUID_LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        // Ids of version 7 are those of other agents, whose transcripts may have been renamed.
        file_name.strip_suffix(".jsonl").filter(|id| id.starts_with("agent-") || (is_uuid(id) && !starts_with_time(id)))
    }

    fn is_companion(&self, path: &Path) -> bool {
        locate::is_subagent(path) || locate::is_audit_log(path)
    }

    fn store_of<'a>(&self, transcript: &'a Path) -> &'a Path {
        stores::store_of(transcript)
    }

    fn is_filed_under(&self, transcript: &Path, project: &str) -> bool {
        let has_its_name = transcript.parent().is_some_and(|store| store.ends_with(project_folder_name(project)));
        has_its_name && !locate::is_of_namesake(transcript, project)
    }

    fn sealed_store(&self, transcript: &Path) -> Option<&'static str> {
        stores::is_of_cowork(transcript).then_some("Cowork")
    }

    fn project_of_worktree(&self, folder: &str) -> Option<String> {
        OWN_WORKTREES.iter().find_map(|mark| folder.split_once(mark)).map(|(main, _)| main.to_owned())
    }

    fn decoder(&self, transcript: &Path) -> Box<dyn Decode> {
        Box::new(reading::LineReader::new(transcript))
    }

    fn draws_on(&self, transcript: &Path) -> Vec<PathBuf> {
        vec![accounts::file_of_own_requests(transcript)]
    }

    fn own_requests(&self, transcript: &Path) -> Vec<OwnRequest> {
        accounts::own_requests(transcript)
    }

    fn subagent_files(&self, sessions: &[&Path]) -> HashMap<PathBuf, Vec<PathBuf>> {
        family::subagent_files(sessions)
    }

    fn subagent_details(&self, subagent: &Path) -> AgentDetails {
        family::details(subagent)
    }

    fn forebears(&self, session: &Path) -> Vec<Forebear> {
        lineage::forebears(session)
    }

    fn elders(&self, session: &Path, start: &Glimpse) -> Vec<(PathBuf, Glimpse)> {
        family::elders(session, start)
    }

    fn line_of_record(&self, transcript: &Path, id: &str) -> Option<usize> {
        reading::line_of_record(transcript, id)
    }

    fn settings(
        &self,
        tree: &dyn Tree,
        env: &Environment,
        cwd: &Path,
        selection: &LayerSelection,
        notices: &mut Notices,
    ) -> Settings {
        settings::load(tree, env, cwd, selection, notices)
    }

    fn settings_file(&self, env: &Environment, scope: Scope, project: &Path) -> PathBuf {
        if scope == Scope::User { env.claude_dir.join(layers::USER_FILE) } else { settings::local_file(env, project) }
    }

    fn threshold(
        &self,
        model: &ModelSpec,
        facts: &CompactionFacts,
        settings: &Settings,
        flag: Option<Tokens>,
    ) -> Threshold {
        threshold::threshold(model, facts, settings, flag)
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
        workspace::load(tree, env, cwd, facts, request, notices)
    }

    fn nested_folder(&self, file: &Path, cwd: &Path) -> Option<PathBuf> {
        workspace::nested_folder(file, cwd)
    }

    /// The window is given exactly, where `short` would round it above a million.
    fn window_line(&self, window: Tokens) -> Message {
        let is_millions = window.0.is_multiple_of(1_000_000);
        let size = if is_millions { Message::of(short(window)) } else { message!("{}k", window.float() / 1000.0) };
        message!("/autocompact {}", size)
    }

    fn window_advice(&self, model: &str) -> Message {
        message!("type this with {} selected", Name::new(model))
    }

    fn window_lead(&self, model: &str) -> Message {
        message!("In Claude Code, with {} selected, type:", Name::new(model))
    }

    fn resume_command(&self, env: &Environment, transcript: &Path) -> Option<Message> {
        let usual = env.variable(FOLDER_VARIABLE).map_or_else(|| env.home.join(".claude"), PathBuf::from);
        let store =
            Some(stores::store_of(transcript)).filter(|store| *store != usual && store.join("projects").is_dir());
        (!stores::is_of_cowork(transcript)).then(|| resume_line("claude --resume", transcript, FOLDER_VARIABLE, store))
    }
}
