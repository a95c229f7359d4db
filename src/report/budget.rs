//! What loads before the first message, what it costs, and what to cut.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::trim::Unloaded;
use crate::model::text::{FilePath, Name, Words, shell_word};
use crate::model::{Agent, Basis, Figure, Message, Tokenizer, Tokens, paths, size};

/// The startup load of a project.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Budget {
    pub(crate) agent: Agent,
    /// The folder that the client would be started in.
    pub(crate) project: FilePath,
    pub(crate) model: Name,
    /// The model as people call it, such as `Opus 5`.
    pub(crate) model_name: Name,
    pub(crate) model_limit: Tokens,
    /// The auto-compact window.
    pub(crate) window: Tokens,
    pub(crate) tokenizer: Tokenizer,
    /// Whether only the files that the repository shares were counted.
    pub(crate) project_only: bool,
    /// The tokens of all items that load at startup.
    pub(crate) total: Tokens,
    /// The part of `total` that is the user's own.
    pub(crate) editable: Tokens,
    /// In the client's load order.
    pub(crate) items: Vec<BudgetItem>,
    pub(crate) skill_listing: ListingBudget,
    /// The largest sections and files that `trim` could move, largest first.
    pub(crate) cuts: Vec<SuggestedCut>,
    /// The project's latest session, where there is one.
    pub(crate) latest_session: Option<LatestSession>,
    /// Each budget from `--max-tokens` or `ctxplan.toml`, held or not.
    pub(crate) limits: Vec<Limit>,
    /// With `--against`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) against: Option<Comparison>,
    /// With `--against`: what the changes since then lost, broke or made fragile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) losses: Option<Vec<RestructuringLoss>>,
    /// With `--against`: all text that loaded at startup then, and now loads later or by choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) unloaded: Option<Vec<Unloaded>>,
    /// With `--history`: the commits that changed the load, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) history: Option<Vec<HistoryPoint>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ItemKind {
    Instructions,
    Import,
    Rule,
    MemoryIndex,
    MemoryNote,
    Skill,
    Command,
    Agent,
    Mcp,
    OutputStyle,
    Hook,
    /// A plugin that does not load; the parts of one that does are items of their own.
    Plugin,
    Client,
}

impl ItemKind {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Instructions => "instructions",
            Self::Import => "import",
            Self::Rule => "rule",
            Self::MemoryIndex => "memory",
            Self::MemoryNote => "memory note",
            Self::Skill => "skill",
            Self::Command => "command",
            Self::Agent => "agent",
            Self::Mcp => "MCP server",
            Self::OutputStyle => "output style",
            Self::Hook => "hook",
            Self::Plugin => "plugin",
            Self::Client => "client",
        }
    }

    /// Whether an item of this kind is a whole file, known by its path rather than by a name.
    pub(crate) fn is_file(self) -> bool {
        matches!(self, Self::Instructions | Self::Import | Self::Rule | Self::MemoryIndex | Self::MemoryNote)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ItemLoad {
    Startup,
    OnDemand,
    Never,
}

/// How a skill or command appears in the listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Listing")]
pub(crate) enum ListingState {
    Described,
    NameOnly,
    Hidden,
}

/// Who supplies an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Owner {
    Client,
    Managed,
    User,
    Project,
    Local,
    Plugin,
}

/// What a `client` item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ClientPart {
    SystemPrompt,
    Tools,
    Reminders,
    /// The three above as one figure, from a session.
    Overhead,
    /// The client's words around the user's files, hooks and servers.
    Wrappers,
}

impl ClientPart {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::SystemPrompt => "system prompt",
            Self::Tools => "tool definitions",
            Self::Reminders => "environment, built-in agents",
            Self::Overhead => "system prompt and tools",
            Self::Wrappers => "wrappers",
        }
    }
}

/// One thing that the client could load.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Item")]
pub(crate) struct BudgetItem {
    pub(crate) kind: ItemKind,
    pub(crate) load: ItemLoad,
    /// Of the text as sent, without the client's wrapper. 0 for what never loads or is not measured.
    pub(crate) tokens: Tokens,
    pub(crate) basis: Basis,
    pub(crate) owner: Owner,
    /// Its name in a session's `profile` too, such as `skill:review` or `file:docs/style.md`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<Message>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<FilePath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<Message>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) listing: Option<ListingState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) part: Option<ClientPart>,
    /// What triggers it, why it never loads, or what else there is to know of its figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<Message>,
    /// Whether its cost is unknown, because only running it would tell.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) not_measured: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) imported_by: Option<ImportedBy>,
    /// The number of lines that the model never sees, of a file that is past a cap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) lost_lines: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) first_lost_line: Option<usize>,
    /// What invoking a skill or command adds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) body_tokens: Option<Tokens>,
    /// A large file by heading, in the file's order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) sections: Vec<BudgetSection>,
}

impl BudgetItem {
    /// At startup, with nothing optional.
    pub(crate) fn new(kind: ItemKind, owner: Owner, tokens: Tokens, basis: Basis) -> Self {
        Self {
            kind,
            load: ItemLoad::Startup,
            tokens,
            basis,
            owner,
            source: None,
            path: None,
            name: None,
            listing: None,
            part: None,
            reason: None,
            not_measured: false,
            imported_by: None,
            lost_lines: None,
            first_lost_line: None,
            body_tokens: None,
            sections: Vec::new(),
        }
    }

    pub(crate) fn is_startup(&self) -> bool {
        self.load == ItemLoad::Startup
    }

    /// Whether it counts towards `editable`.
    pub(crate) fn is_editable(&self) -> bool {
        self.is_startup() && !matches!(self.owner, Owner::Client | Owner::Managed)
    }
}

/// Where an import is written.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct ImportedBy {
    pub(crate) path: FilePath,
    pub(crate) line: usize,
    /// The hops from the file that starts the chain, from 1.
    pub(crate) depth: usize,
}

/// A heading and all that is under it.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Section")]
pub(crate) struct BudgetSection {
    pub(crate) name: Name,
    pub(crate) line: usize,
    pub(crate) last_line: usize,
    pub(crate) tokens: Tokens,
}

/// The room for the listing of skills and commands, in display columns.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct ListingBudget {
    pub(crate) budget_columns: usize,
    /// What the listing would take with every description.
    pub(crate) wanted_columns: usize,
    /// Whether a full listing shortens all descriptions alike.
    #[serde(skip)]
    pub(crate) shortens: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CutKind {
    MoveToRule,
    MoveToDocument,
    ScopeRule,
    DropImport,
    DropRepeat,
    ArchiveMemory,
    HideSkills,
    HideAgents,
    DisablePlugin,
    DisableServer,
    DisableBuiltIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Safety {
    /// Every text still loads at the same moments for everyone who had it, and nothing private starts to load.
    Safe,
    /// Only the user knows whether the text can wait, or the thing is needed.
    Review,
}

impl Safety {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::Review => "review",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "LossKind")]
pub(crate) enum RestructuringLossKind {
    /// Text that neither loads nor is pointed to.
    LostLine,
    /// What is worded as a prohibition or an order, and that the model now gets only if it follows a pointer or invokes a skill.
    UnloadedOrder,
    /// One that now loads with certain files, so that a compaction can take it.
    FragileOrder,
    /// A link or an import.
    BrokenLink,
    ShadowedName,
    LostDescription,
}

/// What a restructuring lost, broke or made fragile.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct RestructuringLoss {
    pub(crate) kind: RestructuringLossKind,
    /// For `lost_line`, where the text stood in the revision; for the others, where it stands now.
    pub(crate) path: FilePath,
    pub(crate) line: usize,
    pub(crate) message: Message,
}

/// A change that would make every session start smaller. It comes from sizes alone, and `trim` tries it.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Cut")]
pub(crate) struct SuggestedCut {
    /// For `ctxplan trim --only`.
    pub(crate) id: Message,
    pub(crate) kind: CutKind,
    pub(crate) safety: Safety,
    /// The saving in each session: the counted size, less an estimate of what stays behind.
    pub(crate) tokens: Tokens,
    /// What it does.
    pub(crate) message: Message,
    /// The file that shrinks or goes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<FilePath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) line: Option<usize>,
}

/// The start of the session that hooks, MCP servers and the client's overhead are taken from.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct LatestSession {
    pub(crate) path: FilePath,
    pub(crate) model: Name,
    /// The context of its first request, as recorded.
    pub(crate) first_request_tokens: Tokens,
    /// The part of it that is the conversation's start, counted.
    pub(crate) prompt_tokens: Tokens,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LimitKind {
    Editable,
    Total,
    /// Any one file that loads at startup.
    File,
    /// The rise of `editable` over the revision of `--against`.
    Growth,
}

/// A budget, and the figure that is held against it.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Limit {
    pub(crate) kind: LimitKind,
    pub(crate) max_tokens: Tokens,
    pub(crate) tokens: Tokens,
    pub(crate) exceeded: bool,
    pub(crate) message: Message,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<FilePath>,
}

/// The work tree beside a revision.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Comparison {
    /// The revision as it was given.
    pub(crate) name: Name,
    pub(crate) commit: Name,
    /// The revision's figures.
    pub(crate) total: Tokens,
    pub(crate) editable: Tokens,
    /// The rise of `editable` since then.
    pub(crate) change: i64,
    /// Largest first.
    pub(crate) changes: Vec<ItemChange>,
}

/// An item whose startup cost differs. A side is null where it does not load at startup.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Change")]
pub(crate) struct ItemChange {
    pub(crate) kind: ItemKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<FilePath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<Message>,
    pub(crate) before: Option<Tokens>,
    pub(crate) after: Option<Tokens>,
    pub(crate) change: i64,
}

/// The repository's startup load at one commit.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct HistoryPoint {
    pub(crate) commit: Name,
    /// RFC 3339.
    pub(crate) time: Figure,
    pub(crate) subject: Words,
    pub(crate) total: Tokens,
    pub(crate) editable: Tokens,
    /// The rise of `editable` in this commit; 0 for the first point when older commits were not read.
    pub(crate) change: i64,
    /// Largest first.
    pub(crate) changes: Vec<ItemChange>,
}

impl SuggestedCut {
    /// What to type to see its patch.
    pub(crate) fn command(&self) -> String {
        format!("ctxplan trim --only {} --diff", shell_word(&self.id))
    }
}

impl Budget {
    pub(crate) fn verdict_on_losses(&self) -> String {
        match self.losses.as_ref().map_or(0, Vec::len) {
            0 => "No line was lost and no link broken.".to_owned(),
            1 => "One thing was lost, broken or made fragile:".to_owned(),
            count => format!("{count} things were lost, broken or made fragile:"),
        }
    }
}

impl Comparison {
    /// The answer in one sentence, with the revision written as `revision`.
    pub(crate) fn verdict(&self, now: &Budget, revision: &str) -> String {
        let [before, after, by] = [self.editable, now.editable, Tokens(self.change.unsigned_abs())].map(size::grouped);
        match self.change {
            0 => format!("The startup load is the same as at {revision}: {after} tokens"),
            1.. => format!("The startup load grew by {by} tokens since {revision}: {before} → {after}"),
            _ => format!("The startup load shrank by {by} tokens since {revision}: {before} → {after}"),
        }
    }
}

impl ItemChange {
    /// A file's path from the project, or another item's kind and name.
    pub(crate) fn label(&self, project: &str) -> String {
        label(self.kind, self.name.as_deref(), self.path.as_deref(), project)
    }
}

impl HistoryPoint {
    pub(crate) fn date(&self) -> &str {
        self.time.split('T').next().unwrap_or_default()
    }
}

/// A file above the project goes by `../`, so that the label says nothing of the machine.
pub(crate) fn label(kind: ItemKind, name: Option<&str>, path: Option<&str>, project: &str) -> String {
    name.map_or_else(|| paths::relative(path.unwrap_or_default(), project), |name| format!("{} {name}", kind.label()))
}

pub(crate) fn short_commit(id: &str) -> &str {
    id.get(..7).filter(|start| start.bytes().all(|byte| byte.is_ascii_hexdigit())).unwrap_or(id)
}

/// `+1,200`, `-40` or `0`.
pub(crate) fn signed(change: i64) -> String {
    let sign = ["-", "", "+"][(change.signum() + 1) as usize];
    format!("{sign}{}", size::grouped(change.unsigned_abs()))
}
