//! What one client version loads at startup. The values are in `startup.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::models::ModelSpec;
use crate::model::Tokenizer;

pub(super) const DATA: &str = include_str!("startup.toml");

/// A figure for models from 4.7 on, and one for earlier models.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) struct Pair(u64, u64);

impl Pair {
    pub(crate) fn of(self, tokenizer: Tokenizer) -> u64 {
        if tokenizer == Tokenizer::ClaudeV47 { self.0 } else { self.1 }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct StartupFacts {
    pub(crate) instruction_file_max_bytes: u64,
    pub(crate) import_depth: usize,
    /// Parted by spaces.
    import_extensions: String,
    pub(crate) memory_index_max_lines: usize,
    pub(crate) memory_index_max_characters: usize,

    pub(crate) skill_file_max_bytes: u64,
    /// For agents too.
    pub(crate) command_file_max_bytes: u64,
    pub(crate) skill_description_max_characters: usize,
    pub(crate) skill_listing_fraction: f64,
    pub(crate) skill_listing_characters_per_token: Pair,
    pub(crate) skill_usage_half_life_days: f64,
    pub(crate) skill_usage_floor: f64,
    pub(crate) bundled_skills: Vec<BundledSkill>,
    /// Parted by spaces.
    builtin_commands: String,
    pub(crate) builtin_output_styles: BTreeMap<String, Pair>,

    pub(crate) wrapper_tokens: Wrappers,
    overheads: Overheads,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct BundledSkill {
    pub(crate) name: String,
    /// The width of its whole line.
    pub(crate) columns: usize,
    pub(crate) tokens: Pair,
    /// Whether it can lose its description when the listing is over budget.
    #[serde(default)]
    pub(crate) competes: bool,
    /// Whether it stays under `disableBundledSkills`.
    #[serde(default)]
    pub(crate) stays: bool,
    /// Whether it wins over a skill of the same name in an added folder.
    #[serde(default)]
    pub(crate) beats_added: bool,
}

/// The client's own words around the user's text, without paths.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Wrappers {
    pub(crate) instructions: Pair,
    pub(crate) project_file: Pair,
    pub(crate) user_file: Pair,
    pub(crate) memory_index: Pair,
    pub(crate) memory_warning: Pair,
    pub(crate) output_style: Pair,
    pub(crate) hook: Pair,
    pub(crate) mcp_instructions: Pair,
    pub(crate) git_status: Pair,
    pub(crate) worktree: Pair,
    pub(crate) plan_mode: Pair,
}

#[derive(Clone, Debug, Deserialize)]
struct Overheads {
    /// For a model that no other entry names.
    usual: Overhead,
    #[serde(flatten)]
    others: BTreeMap<String, Overhead>,
}

/// What the client sends of its own to one family of models, in their vocabulary.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Overhead {
    /// By model id without `claude-`, with `other` for the rest of the family.
    system_prompts: BTreeMap<String, u64>,
    /// The part of the system prompt that explains memory.
    pub(crate) memory: u64,
    /// The part of the system prompt that a custom output style replaces.
    pub(crate) coding_instructions: u64,
    /// What `includeGitInstructions: false` removes, apart from the git status.
    pub(crate) git_instructions: u64,
    /// The definitions that are sent in full, by tool.
    pub(crate) tools: BTreeMap<String, u64>,
    /// What the other tools add when they are not deferred.
    pub(crate) deferred_tools: u64,
    /// What the tools grow by under `disableBundledSkills`.
    pub(crate) inlined_skills: u64,
    pub(crate) agents: u64,
    /// The environment, the names of deferred tools and other reminders.
    pub(crate) reminders: u64,
}

impl StartupFacts {
    /// Whether a file's extension, or its lack of one, allows an import.
    pub(crate) fn is_importable(&self, path: &Path) -> bool {
        let is_listed =
            |own: &std::ffi::OsStr| self.import_extensions.split(' ').any(|known| own.eq_ignore_ascii_case(known));
        path.extension().is_none_or(is_listed)
    }

    /// The names that no skill can take as its second name.
    pub(crate) fn builtin_commands(&self) -> impl Iterator<Item = &str> {
        self.builtin_commands.split(' ')
    }

    /// What the client sends by default and no line of a transcript holds.
    pub(crate) fn unrecorded_load(&self, model: &ModelSpec) -> u64 {
        let overhead = self.overhead(model);
        overhead.system_prompt(model) + overhead.tools.values().sum::<u64>()
    }

    pub(crate) fn overhead(&self, model: &ModelSpec) -> &Overhead {
        let Overheads { usual, others } = &self.overheads;
        let by_name = others.values().find(|family| family.system_prompts.contains_key(short_id(model)));
        by_name.or_else(|| others.get("v3").filter(|_| model.tokenizer == Tokenizer::ClaudeV3)).unwrap_or(usual)
    }
}

impl Overhead {
    pub(crate) fn system_prompt(&self, model: &ModelSpec) -> u64 {
        self.system_prompts.get(short_id(model)).or(self.system_prompts.get("other")).copied().unwrap_or(0)
    }
}

fn short_id(model: &ModelSpec) -> &str {
    model.id.trim_start_matches("claude-")
}
