//! The sessions that advice is drawn from.

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::whatif::Bench;
use crate::model::Message;
use crate::timeline::Costs;
use crate::timeline::catalogue::Catalogue;
use crate::timeline::history::History;

/// Sessions that have each made a call, with their subagents.
pub(crate) struct Inputs<'a> {
    pub(crate) history: &'a History<Costs>,
    /// It holds the same sessions, in the same order.
    pub(crate) bench: Bench<'a>,
    /// What the sessions and their subagents called.
    pub(crate) used: &'a Catalogue,
    /// For each project, when a file that sets its window was last written.
    pub(crate) windows_written: &'a HashMap<String, Timestamp>,
    /// The arguments that make `whatif --all` take the same sessions and the same baseline.
    pub(crate) selection: Vec<Message>,
    /// Whether they are the sessions of the last 30 days, for want of another choice.
    pub(crate) is_last_30_days: bool,
    pub(crate) time_zone: TimeZone,
}
