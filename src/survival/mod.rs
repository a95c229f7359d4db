//! What a compaction keeps.
//!
//! [`Events`] draws from records what the client keeps track of, a [`Ledger`] holds it, and a
//! [`Forecast`] says what a compaction at that moment would do with it.

mod events;
pub(crate) mod evidence;
mod forecast;
mod ledger;
mod shell_reads;
mod skills;
mod slots;
pub(crate) mod threshold;

pub(crate) use events::{Access, Event, Events, Restored, Rule};
pub(crate) use forecast::{Forecast, RuleFate, RuleLoss};
pub(crate) use ledger::Ledger;
pub(crate) use skills::SkillFate;
pub(crate) use slots::{FileFate, FileLoss, Moment};
