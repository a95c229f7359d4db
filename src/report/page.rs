//! The result of `report`: the other commands' results for one session and its project.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::audit::Audit;
use super::budget::Budget;
use super::plan::Plan;
use super::profile::Profile;
use super::tune::Tuning;
use crate::model::Message;

/// Everything on the page. A part that could not be had is null, and `missing` says why.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Page {
    pub(crate) profile: Profile,
    pub(crate) plan: Plan,
    pub(crate) budget: Option<Budget>,
    pub(crate) tune: Option<Tuning>,
    pub(crate) audit: Option<Audit>,
    pub(crate) missing: Vec<Missing>,
    /// Whether prompts are left out, and paths and names replaced.
    pub(crate) is_redacted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Redact!)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    Budget,
    Tune,
    Audit,
}

#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Missing {
    pub(crate) part: Part,
    pub(crate) reason: Message,
}

impl Page {
    pub(crate) fn why_missing(&self, part: Part) -> &str {
        self.missing.iter().find(|missing| missing.part == part).map_or("", |missing| &missing.reason)
    }
}
