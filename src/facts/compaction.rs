//! What one client version does at a compaction. The values are in `compaction.toml`.

use crate::model::Tokens;
use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

/// A fact that an agent's file leaves out is zero or false.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CompactionFacts {
    /// How far below the window an automatic compaction starts.
    pub(crate) trigger_margin: Tokens,
    /// The part of that margin which is held back for the reply.
    pub(crate) output_reserve: Tokens,
    /// Whether a model has its own default window; before, the model's limit served.
    pub(crate) model_default_windows: bool,
    /// Whether a 1M model runs at 1M without `[1m]`.
    pub(crate) wide_by_default: bool,

    pub(crate) file_slots: usize,
    pub(crate) restores_file_content: bool,
    pub(crate) restored_file_max_tokens: Tokens,
    /// The note that stands for a file which returns as a path, without the path.
    pub(crate) file_reference_tokens: Tokens,
    /// Whether `cat FILE` and the like count as reading the file.
    pub(crate) shell_reads_count: bool,

    /// Whether a rule that wins a slot returns as a rule; before, it returned as any file.
    pub(crate) reloads_rules: bool,
    pub(crate) reloaded_rule_max_bytes: u64,
    pub(crate) rules_rank_by_load_time: bool,
    pub(crate) edits_load_rules: bool,

    pub(crate) skill_cap: usize,
    pub(crate) skills_budget: usize,
    pub(crate) skill_characters_per_token: Option<NonZeroUsize>,
    pub(crate) skill_cut_mark_characters: usize,

    pub(crate) keeps_tail: bool,
    /// How many bytes of the user's latest messages stay word for word.
    pub(crate) kept_prompt_bytes: u64,
    pub(crate) resends_skill_listing: bool,
    pub(crate) rereads_startup_files: bool,
    pub(crate) hook_output_max_characters: usize,

    pub(crate) records_attachments: bool,
    pub(crate) records_restored_files: bool,
}

impl CompactionFacts {
    fn skill_rate(&self) -> usize {
        self.skill_characters_per_token.map_or(1, NonZeroUsize::get)
    }

    /// What the client charges for a skill of this many UTF-16 units, before any cut.
    pub(crate) fn skill_cost(&self, units: usize) -> usize {
        let rate = self.skill_rate();
        (units + rate / 2) / rate
    }

    /// How many units of such a skill return, when it is over the cap.
    pub(crate) fn skill_cut(&self, units: usize) -> Option<usize> {
        let room = self.skill_cap.saturating_mul(self.skill_rate());
        (self.skill_cost(units) > self.skill_cap).then(|| room.saturating_sub(self.skill_cut_mark_characters))
    }
}
