//! Sizes that no transcript records, in tokens. Each was measured against recorded usage, in public sessions or in
//! runs of the client.

use crate::model::Tokens;

/// What the client writes around each thing that a compaction brings back.
pub(crate) const RULE_WRAPPER: Tokens = Tokens(35);
pub(crate) const SKILL_WRAPPER: Tokens = Tokens(25);
pub(crate) const SKILLS_PREFACE: Tokens = Tokens(180);
pub(crate) const SUMMARY_WRAPPER: Tokens = Tokens(200);

/// The middle startup load of public sessions, for a file that shows none.
pub(crate) const USUAL_STARTUP: Tokens = Tokens(34_000);
/// A first call above this more likely holds earlier history.
pub(crate) const LARGEST_STARTUP: Tokens = Tokens(100_000);
/// The system prompt and the tools, which no line records: for Opus 5, and for Sonnet 4.6 in its own vocabulary.
pub(crate) const CLIENT_LOAD: Tokens = Tokens(14_500);
pub(crate) const EARLIER_CLIENT_LOAD: Tokens = Tokens(19_300);
/// No PDF that the API takes is larger.
pub(crate) const LARGEST_DOCUMENT: Tokens = Tokens(600_000);
/// No encrypted summary was seen to come near this.
pub(crate) const LARGEST_SUMMARY: Tokens = Tokens(40_000);
/// No deferred tool's schema is larger.
pub(crate) const LARGEST_SCHEMA: Tokens = Tokens(8000);
/// Source text on current models, to judge a file of which only the size is known.
pub(crate) const BYTES_PER_TOKEN: f64 = 2.7;
/// The side of the square of an image that takes one token.
pub(crate) const PATCH_PIXELS: f64 = 28.0;
/// The pixels of a screenshot, for an image whose size cannot be read.
pub(crate) const USUAL_IMAGE: (usize, usize) = (1280, 800);

/// The rule by which the client records the size of text that no call has measured yet.
pub(crate) const CLIENT_CHARACTERS_PER_TOKEN: u32 = 4;
/// What stands for shell output that is too long: a path, and the first 2 KB.
pub(crate) const PREVIEW_CHARACTERS: u32 = 2190;
/// The least and the most characters that `bashOutputMaxChars` acts as.
pub(crate) const SHELL_OUTPUT_BOUNDS: (u64, u64) = (4000, 128_000);
/// `BASH_MAX_OUTPUT_LENGTH` can lower the client's limit, and not raise it.
pub(crate) const USUAL_SHELL_OUTPUT: u64 = 30_000;
/// The limit on any result, in a client that has one for all tools.
pub(crate) const USUAL_RESULT_TOKENS: Tokens = Tokens(10_000);
/// What stands for a server's result that is too long, and for a range of a file that is.
pub(crate) const SAVED_RESULT_NOTE: Tokens = Tokens(490);
pub(crate) const REFUSED_READ_NOTE: Tokens = Tokens(130);
/// The size of the note that hands work over to a fresh session.
pub(crate) const HAND_OFF: Tokens = Tokens(2000);

/// The client's own words around an attachment's text, where it does not record them; `None` for a kind that is not
/// sent.
pub(crate) fn template(name: &str, entries: usize, framing: &super::models::Framing) -> Option<Tokens> {
    Some(Tokens(match name {
        "total_tokens_reminder" => 12,
        "hook_success" | "hook_additional_context" => 17,
        "nested_memory" => 18,
        "skill_listing" | "output_style" | "date_change" => 30,
        "agent_listing_delta" | "mcp_instructions_delta" => 40,
        "file" | "compact_file_reference" | "opened_file_in_ide" => 55,
        "plan_file_reference" | "deferred_tools_delta" => 70,
        "edited_text_file" | "queued_command" => 75,
        "plan_mode_exit" => 76,
        "directory" | "selected_lines_in_ide" => 80,
        "plan_mode" | "auto_mode" | "ultra_effort_enter" => 110,
        "invoked_skills" => 120,
        "plan_mode_reentry" => 280,
        "full_plan_mode" => 1280,
        "task_reminder" => framing.task_reminder.0 + 8 * entries as u64,
        "diagnostics" => 45 + 22 * entries as u64,
        _ => return None,
    }))
}
