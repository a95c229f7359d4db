//! What the pages show: the other commands' results, with the detail that only a page has room for.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::audit::Audit;
use super::breakdown::Group;
use super::budget::Budget;
use super::plan::Plan;
use super::profile::Profile;
use super::review::{Review, Way};
use super::tune::Tuning;
use super::whatif::WhatIf;
use crate::model::{Category, Message};

/// Everything on the page. A part that could not be had is null, and `missing` says why.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Page {
    pub(crate) profile: Profile,
    pub(crate) plan: Plan,
    /// The session's bill, by request, then by tool, then by file or command.
    pub(crate) spending: FlameFrame,
    pub(crate) changes: Vec<ReplayedChange>,
    pub(crate) budget: Option<Budget>,
    pub(crate) tune: Option<Tuning>,
    pub(crate) audit: Option<Audit>,
    pub(crate) missing: Vec<Missing>,
    /// Whether prompts are left out, and paths and names replaced.
    pub(crate) is_redacted: bool,
}

#[derive(Clone, Debug, Redact!)]
pub(crate) struct ReviewPage {
    pub(crate) review: Review,
    /// The bill by each of these, dearest first.
    pub(crate) projects: Vec<Group>,
    pub(crate) days: Vec<Group>,
    pub(crate) sessions: Vec<Group>,
    /// The bill by kind of source, and then by source.
    pub(crate) spending: FlameFrame,
    pub(crate) changes: Vec<ReplayedChange>,
    pub(crate) is_redacted: bool,
}

/// A part of a bill, charged for every call that carried it.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
#[schemars(rename = "Frame")]
pub(crate) struct FlameFrame {
    pub(crate) label: Message,
    /// That of most of its cost; null for a request.
    pub(crate) category: Option<Category>,
    /// Summed over the calls that carried it.
    pub(crate) tokens: i64,
    pub(crate) cost: Option<f64>,
    /// Its fraction of the whole bill.
    pub(crate) share: f64,
    /// The index of a request's first call.
    pub(crate) call: Option<usize>,
    /// Dearest first, with the smallest together at the end.
    pub(crate) parts: Vec<FlameFrame>,
}

/// An advised change, with the run that it would have given.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct ReplayedChange {
    pub(crate) title: Message,
    pub(crate) message: Message,
    pub(crate) drawback: Message,
    pub(crate) way: Way,
    pub(crate) command: Option<Message>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) turns_off: Vec<Message>,
    pub(crate) replay: WhatIf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Part")]
pub(crate) enum PagePart {
    Budget,
    Tune,
    Audit,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Missing {
    pub(crate) part: PagePart,
    pub(crate) reason: Message,
}

impl Page {
    pub(crate) fn why_missing(&self, part: PagePart) -> &str {
        self.missing.iter().find(|missing| missing.part == part).map_or("", |missing| &missing.reason)
    }
}
