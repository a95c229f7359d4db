//! What fills a window: a session replayed call by call.

pub(crate) mod all;
mod analysis;
mod attachments;
mod cache;
mod diagnosis;
pub(crate) mod fates;
mod meter;
mod postmortem;
pub(crate) mod recall;
mod replay;
mod rollup;
mod scope;
mod skill_cut;
mod subagents;
mod summary;
mod thinking;
mod tools;
mod window;

pub(crate) use analysis::{Analysis, Lens};
pub(crate) use diagnosis::diagnose;
pub(crate) use rollup::files as file_groups;
pub(crate) use scope::Scopes;
pub(crate) use summary::{about, opening_notice, profile};
