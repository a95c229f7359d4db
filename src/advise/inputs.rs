//! The sessions that advice is drawn from.

use foldhash::HashMap;
use jiff::Timestamp;

use super::whatif::Bench;
use crate::audit::idle::Standing;
use crate::model::Message;
use crate::profile::status::Clock;
use crate::read::settings::Scope;
use crate::read::settings::extras::Extra;
use crate::timeline::Costs;
use crate::timeline::catalogue::Catalogue;
use crate::timeline::history::History;

/// Sessions that have each made a call, with their subagents.
pub(crate) struct AdviceInputs<'a> {
    pub(crate) history: &'a History<Costs>,
    /// It holds the same sessions, in the same order.
    pub(crate) bench: Bench<'a>,
    /// What the sessions and their subagents called.
    pub(crate) used: &'a Catalogue,
    pub(crate) projects: &'a dyn Projects,
    /// For each project, when a file that sets its window was last written.
    pub(crate) windows_written: &'a HashMap<String, Timestamp>,
    /// The settings that reach these sessions and no others: the user's, or else their projects' local ones.
    pub(crate) scope: Scope,
    /// The arguments that make `whatif --all` take the same sessions and the same baseline.
    pub(crate) selection: Vec<Message>,
    /// The same as the user would type them, quoted for a shell.
    pub(crate) as_typed: Vec<Message>,
    /// Whether they are the sessions of the last 30 days, for want of another choice.
    pub(crate) is_last_30_days: bool,
    pub(crate) clock: Clock,
}

/// What the files of the sessions' projects say today.
#[derive(Default)]
pub(crate) struct SetUp {
    /// By the name that the transcripts have for each.
    pub(crate) standings: HashMap<Extra, Standing>,
    /// The text of each instruction file that loads at startup.
    pub(crate) instructions: Vec<String>,
}

/// Reading their files takes time, so they are asked only about advice that would pay.
pub(crate) trait Projects: Sync {
    fn set_up(&self) -> &SetUp;
}
