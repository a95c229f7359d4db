//! What one client version loads at startup. The values are in `startup.toml` and `client_text.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::models::ModelSpec;
use crate::model::text::is_among;
use crate::model::{Tokenizer, Tokens, Version};

/// A figure for models from 4.7 on, and one for earlier models.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) struct Pair(Tokens, Tokens);

impl Pair {
    pub(crate) fn of(self, tokenizer: Tokenizer) -> Tokens {
        if tokenizer == Tokenizer::ClaudeV47 { self.0 } else { self.1 }
    }
}

/// A fact that an agent's file leaves out is zero, false or empty.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct StartupFacts {
    pub(crate) instruction_file_max_bytes: u64,
    /// Whether instruction files arrive as one text, without their paths.
    pub(crate) omits_file_paths: bool,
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
    /// Whether a full listing shortens all descriptions alike. Otherwise the skills used least lose theirs.
    pub(crate) shortens_descriptions: bool,
    /// Whether skills are listed by name alone, unless a setting says otherwise.
    pub(crate) omits_skill_descriptions: bool,
    pub(crate) skill_listing_characters_per_token: Pair,
    pub(crate) skill_usage_half_life_days: f64,
    pub(crate) skill_usage_floor: f64,
    pub(crate) bundled_skills: Vec<BundledSkill>,
    /// Parted by spaces.
    builtin_commands: String,
    builtin_agents: String,
    pub(crate) builtin_output_styles: BTreeMap<String, Pair>,

    pub(crate) wrapper_tokens: Wrappers,
    /// The share of the model's limit above which `ENABLE_TOOL_SEARCH=auto` defers tools.
    pub(crate) tool_search_percent: u64,
    /// What a deferred tool costs.
    pub(crate) tool_name_tokens: Pair,
    pub(crate) client_switches: Vec<NamedCondition>,
    pub(crate) client_tools: Vec<ClientPassage>,
    pub(crate) client_passages: Vec<ClientPassage>,
    overheads: Overheads,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct BundledSkill {
    pub(crate) name: String,
    /// The width of its whole line.
    pub(crate) columns: usize,
    /// The offsets in that line of the line breaks, which have no width.
    #[serde(default)]
    pub(crate) line_breaks: Vec<usize>,
    pub(crate) tokens: Pair,
    #[serde(default)]
    pub(crate) when: String,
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
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Wrappers {
    pub(crate) instructions: Pair,
    pub(crate) project_file: Pair,
    pub(crate) user_file: Pair,
    pub(crate) memory_index: Pair,
    pub(crate) memory_warning: Pair,
    /// The line that names a folder of skills.
    pub(crate) skill_root: Pair,
    pub(crate) output_style: Pair,
    pub(crate) hook: Pair,
    pub(crate) mcp_instructions: Pair,
    pub(crate) git_status: Pair,
    pub(crate) worktree: Pair,
    pub(crate) plan_mode: Pair,
}

#[derive(Clone, Debug, Default, Deserialize)]
struct Overheads {
    /// For a model that no other entry names.
    usual: FamilyOverhead,
    #[serde(flatten)]
    others: BTreeMap<String, FamilyOverhead>,
}

/// The sizes that are particular to one family of models, in their vocabulary.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct FamilyOverhead {
    /// By model id without `claude-`, with `other` for the rest of the family.
    system_prompts: BTreeMap<String, Tokens>,
    #[serde(default)]
    tools: BTreeMap<String, Tokens>,
    #[serde(flatten)]
    passages: BTreeMap<String, Tokens>,
}

/// A name for a condition.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NamedCondition {
    pub(crate) name: String,
    pub(crate) when: String,
}

/// A tool's definition, or a stretch of the client's text that a condition adds or removes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ClientPassage {
    pub(crate) name: String,
    /// The part that holds it; empty for a tool.
    pub(crate) of: String,
    pub(crate) when: String,
    pub(crate) tokens: Pair,
    /// Under the long system prompt, where that differs.
    pub(crate) long: Option<Pair>,
    /// Under `CLAUDE_CODE_SIMPLE`, which sends nothing that lacks this size.
    pub(crate) bare: Option<Pair>,
    #[serde(rename = "removed")]
    pub(crate) is_removed: bool,
    #[serde(rename = "deferrable")]
    pub(crate) is_deferrable: bool,
    /// The oldest client that was seen to send this tool in full, if older ones were seen not to.
    pub(crate) since: Option<Version>,
}

impl StartupFacts {
    pub(crate) fn is_builtin_agent(&self, name: &str) -> bool {
        is_among(name, &self.builtin_agents)
    }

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

    /// The model's family, with its name.
    pub(crate) fn overhead(&self, model: &ModelSpec) -> (&str, &FamilyOverhead) {
        let Overheads { usual, others } = &self.overheads;
        let by_id = others.iter().find(|(_, family)| family.system_prompts.contains_key(short_id(model)));
        let by_vocabulary = others.get_key_value("v3").filter(|_| model.tokenizer == Tokenizer::ClaudeV3);
        by_id.or(by_vocabulary).map_or(("usual", usual), |(name, family)| (name, family))
    }
}

impl BundledSkill {
    /// The width of its line, whose description obeys the same cap on characters as any other.
    pub(crate) fn capped_columns(&self, cap: usize) -> usize {
        let most = cap.saturating_add("- : ".len() + self.name.len());
        // The last character that fits gives way to an ellipsis.
        let kept_breaks = self.line_breaks.iter().filter(|&&offset| offset < most - 1).count();
        self.columns.min(most.saturating_sub(kept_breaks))
    }
}

impl FamilyOverhead {
    /// The size of a tool or passage, if the family has its own.
    pub(crate) fn size(&self, name: &str, model: &ModelSpec) -> Option<Tokens> {
        let size = match name {
            "system_prompt" => self.system_prompts.get(short_id(model)).or(self.system_prompts.get("other")),
            _ => self.tools.get(name).or(self.passages.get(name)),
        };
        size.copied()
    }
}

fn short_id(model: &ModelSpec) -> &str {
    model.id.trim_start_matches("claude-")
}
