//! What filled a window: one session call by call, every session added up, and the list of them.

pub(crate) mod all;
pub(crate) mod bill;
pub(crate) mod cache;
mod diagnosis;
pub(crate) mod fates;
pub(crate) mod gaps;
pub(crate) mod ledger;
mod postmortem;
pub(crate) mod recall;
mod rollup;
pub(crate) mod sessions;
mod skill_cut;
pub(crate) mod spend;
pub(crate) mod spending;
pub(crate) mod status;
mod subagents;
mod summary;
pub(crate) mod tasks;
mod unloaded;

use crate::facts::Facts;
use crate::read::project::ProjectFiles;
use crate::simulate::survival::Forecasts;
use crate::timeline::Whole;
use crate::timeline::meter::Meter;
pub(crate) use diagnosis::diagnose;
pub(crate) use postmortem::constraint;
pub(crate) use rollup::files as file_groups;
pub(crate) use summary::{about, opening_notice, profile};

/// A timeline in its project, as that is on disk today.
pub(crate) struct Analysis<'a> {
    pub(crate) timeline: Whole,
    pub(crate) facts: &'a Facts,
    pub(crate) disk: ProjectFiles,
    pub(crate) survival: Forecasts,
    /// That of the latest call's model.
    pub(crate) meter: Meter,
}
