//! The result of `audit` and of `explain`.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Agent;
use crate::model::message::MessagePart;
use crate::model::text::{FilePath, Words};
use crate::model::{Figure, Message, Tokens};

/// What in a project's instructions, skills and memory is broken, stale or wasted.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Audit {
    pub(crate) agent: Agent,
    /// The folder that was audited.
    pub(crate) project: FilePath,
    /// The most severe first, then by file and line.
    pub(crate) findings: Vec<Finding>,
    pub(crate) summary: AuditSummary,
    /// Absent when there is no memory folder, and under `--project-only`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) memory: Option<MemorySummary>,
    /// Only with `--quiz`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) quiz: Option<Quiz>,
    /// With `--fix`, what was mended; `findings` are those that remain. With `--diff`, what would be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fixed: Option<Vec<Finding>>,
    /// With `--diff`: the fixes as a patch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<Words>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Finding {
    pub(crate) rule: AuditRule,
    pub(crate) severity: Severity,
    pub(crate) path: FilePath,
    pub(crate) line: usize,
    /// What is wrong.
    pub(crate) message: Message,
    /// What to do about it.
    pub(crate) help: Message,
    /// The kind of change that `help` describes.
    pub(crate) remedy: RemedyKind,
    /// Whether `audit --fix` mends it, or only `--fix --unsafe-fixes`; null when neither does. The fix has been tried.
    pub(crate) fix: Option<FixSafety>,
    /// The counted size of the text at stake: what is wasted, or what never arrives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tokens: Option<Tokens>,
    /// Absent when the file has no line to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) snippet: Option<Snippet>,
    /// Whether `fix` is `safe`.
    pub(crate) fixable: bool,
    /// The other files that it is about: the rest of a group of notes, or the original of a repeat.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) related: Vec<FilePath>,
}

/// The line of a finding, or the part of a long line around it.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Snippet {
    pub(crate) text: Words,
    /// How many characters of `text` come before the marked part.
    pub(crate) start: usize,
    /// How many characters are marked.
    pub(crate) length: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Summary")]
pub(crate) struct AuditSummary {
    /// How many files were checked.
    pub(crate) files: usize,
    /// How many recent sessions were read.
    pub(crate) sessions: usize,
    pub(crate) errors: usize,
    pub(crate) warnings: usize,
    pub(crate) notes: usize,
    /// Findings that `ctxplan.toml` or a comment turned off.
    pub(crate) ignored: usize,
    /// What was not checked because the project is too large; absent when all was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) incomplete: Option<Message>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Memory")]
pub(crate) struct MemorySummary {
    /// The memory folder.
    pub(crate) path: FilePath,
    /// The Markdown files beside the index.
    pub(crate) notes: usize,
    /// The notes by the `type` of their front matter, most first; `untyped` without one.
    pub(crate) types: Vec<NoteType>,
    /// The lines of the index, before any cut.
    pub(crate) index_lines: usize,
    /// How many lines of an index load.
    pub(crate) index_line_limit: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct NoteType {
    pub(crate) name: Message,
    pub(crate) notes: usize,
}

/// What to try on the assistant in a fresh session.
#[derive(Clone, Debug, Default, Serialize, JsonSchema, Redact!)]
pub(crate) struct Quiz {
    /// The `test` of each note that has one.
    pub(crate) situations: Vec<QuizItem>,
    /// A question that only this project's memory can answer; null when no note gives one.
    pub(crate) question: Option<QuizItem>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct QuizItem {
    /// What to say to the assistant.
    pub(crate) prompt: Words,
    /// What the note says, to judge the reply by.
    pub(crate) answer: Words,
    pub(crate) path: FilePath,
    pub(crate) line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Severity {
    /// Worth a look; it may be as intended.
    Note,
    /// Stale or wasted.
    Warning,
    /// The model does not get what was written.
    Error,
}

impl Severity {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FixSafety {
    /// Every text still loads at the same moments for everyone who had it, and nothing private starts to load.
    Safe,
    /// It can change what a text means or when it loads.
    Unsafe,
}

/// What to do with the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Remedy")]
pub(crate) enum RemedyKind {
    Keep,
    Update,
    Merge,
    Move,
    Delete,
}

impl RemedyKind {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Keep => "keep",
            Self::Update => "update",
            Self::Merge => "merge",
            Self::Move => "move",
            Self::Delete => "delete",
        }
    }
}

/// A check; `ctxplan explain` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Rule")]
pub(crate) enum AuditRule {
    LongInstructions,
    DerivableContent,
    DuplicateContent,
    StalePath,
    StaleCommand,
    InventoryDrift,
    ConflictingRules,
    Shouting,
    ImportNotLoaded,
    InstructionsNotLoaded,
    InstructionsCut,
    RuleAlwaysLoads,
    RuleMatchesNothing,
    BadFrontMatter,
    BadEncoding,
    FragileRule,
    SkillTruncated,
    SkillDescriptionDropped,
    SkillNotDiscovered,
    UnusedSkill,
    UnusedMcpServer,
    RepeatedInstruction,
    MemoryIndexOverflow,
    MemoryNotLoaded,
    OrphanNote,
    DeadLink,
    OversizeNote,
    NoteDueForReview,
    PromoteToHook,
    RuleWithoutTest,
    CatalogueGrowth,
    MissingSkill,
    HomePath,
    PassedDate,
    ExposedSecret,
    RelatedNotes,
}

impl std::fmt::Display for AuditRule {
    /// The name that users type, which is the one in the JSON.
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(out)
    }
}

impl MessagePart for AuditRule {
    fn add_to(&self, message: &mut Message) {
        Figure::of(*self).add_to(message);
    }
}

/// The pages of one rule or of all.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Explanations {
    pub(crate) rules: Vec<Explanation>,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Explanation {
    pub(crate) rule: AuditRule,
    /// The highest that the rule reports.
    pub(crate) severity: Severity,
    /// What it finds, in one line.
    pub(crate) summary: &'static str,
    pub(crate) what: &'static str,
    pub(crate) why: &'static str,
    /// Text that the rule reports.
    pub(crate) example: &'static str,
    /// The same text, put right.
    pub(crate) instead: &'static str,
}
