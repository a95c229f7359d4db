//! Finished results. Every number is final here, and these types are the JSON contract.

#[macro_use]
pub(crate) mod redact;

pub(crate) mod audit;
pub(crate) mod breakdown;
pub(crate) mod budget;
pub(crate) mod count;
pub(crate) mod overview;
pub(crate) mod page;
pub(crate) mod plan;
pub(crate) mod profile;
pub(crate) mod recall;
pub(crate) mod review;
pub(crate) mod sessions;
pub(crate) mod trim;
pub(crate) mod tune;
pub(crate) mod undo;
pub(crate) mod unused;
pub(crate) mod whatif;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Notice, Notices};

const SCHEMA_VERSION: u32 = 1;

/// A report with the keys that every JSON output has.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Document")]
pub(crate) struct SealedReport<R> {
    /// The version of the JSON contract. Keys are added within a version, and never removed.
    schema: u32,
    #[serde(flatten)]
    pub(crate) report: R,
    /// All that was skipped, assumed or unknown.
    pub(crate) notices: Vec<Notice>,
}

impl<R> SealedReport<R> {
    pub(crate) fn new(report: R, notices: Notices) -> Self {
        Self { schema: SCHEMA_VERSION, report, notices: notices.into_vec() }
    }

    pub(crate) fn map<Part>(self, part: impl FnOnce(R) -> Part) -> SealedReport<Part> {
        SealedReport { schema: self.schema, report: part(self.report), notices: self.notices }
    }
}
