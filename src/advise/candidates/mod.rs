//! The changes that might pay, and what is left of them once they are tried.

mod habits;
mod settings;
mod unused;

use super::whatif::{Bench, Change};
use super::window::AdvisedWindow;
use crate::model::figure::{duration, plural};
use crate::model::message::joined;
use crate::model::{Message, Tokens};
use crate::report::whatif::Saving;
use crate::simulate::Case;
pub(super) use unused::unused;

/// A smaller saving is not worth a change of settings or of habit.
pub(super) const LEAST_SAVING: f64 = 0.01;
/// A range that ends below this reaches zero, as far as anyone could tell.
const CLEAR_OF_ZERO: f64 = 0.001;

#[derive(Clone, Debug, Default)]
pub(super) struct Candidate {
    pub(super) id: Message,
    pub(super) message: Message,
    /// What it takes besides that which a replay counts.
    pub(super) drawback: Message,
    pub(super) command: Option<Message>,
    pub(super) changes: Vec<Change>,
    /// The tokens at stake.
    pub(super) tokens: Option<Tokens>,
}

/// Those that suit any number of sessions.
pub(super) fn general(bench: &Bench) -> Vec<Candidate> {
    let single =
        [settings::cache(bench), settings::subagent_cache(bench), settings::shell_limit(bench), habits::breaks(bench)];
    let repeats = [habits::rereads(bench), habits::scripts(bench)];
    single.into_iter().chain(repeats).flatten().chain(habits::noisy_commands(bench)).collect()
}

/// Those that save under every assumption, best first.
pub(super) fn worthwhile(candidates: Vec<Candidate>, bench: &Bench) -> Vec<(Candidate, Saving)> {
    let is_promising = |candidate: &Candidate| bench.saving_in(&candidate.changes, Case::Middle) >= Some(LEAST_SAVING);
    let priced = |candidate: Candidate| {
        let saving = bench.saving(&candidate.changes);
        is_worthwhile(&saving).then_some((candidate, saving))
    };
    let mut tried: Vec<_> = candidates.into_iter().filter(is_promising).filter_map(priced).collect();
    tried.sort_by(|(_, one), (_, other)| other.saving.total_cmp(&one.saving));
    tried
}

pub(super) fn is_worthwhile(saving: &Saving) -> bool {
    saving.saving >= LEAST_SAVING && saving.saving_low >= CLEAR_OF_ZERO
}

impl Candidate {
    /// The remark ends the sentence that names the window.
    pub(super) fn of_window(advised: &AdvisedWindow, remark: Option<Message>) -> Self {
        let obstacle = advised.obstacle.as_ref().map(|obstacle| message!(" {}", obstacle));
        Self {
            id: "window".into(),
            message: message!("{}{}.{}", advised.message, remark, obstacle),
            drawback: advised.drawback.clone(),
            command: Some(advised.command.clone()),
            changes: vec![advised.change.clone()],
            tokens: None,
        }
    }

    pub(super) fn arguments(&self) -> Vec<Message> {
        self.changes.iter().flat_map(Change::arguments).collect()
    }

    /// With what the replay shows of compactions, waiting and lost rules.
    pub(super) fn whole_drawback(&self, bench: &Bench) -> Message {
        let (before, after) = (bench.toll(&[]), bench.toll(&self.changes));
        let more = |after: u64, before: u64| after.checked_sub(before).filter(|more| *more > 0);
        let counted = [
            more(after.of_sessions(), before.of_sessions())
                .map(|more| Message::of(plural(more as usize, "more compaction"))),
            more(after.of_subagents, before.of_subagents)
                .map(|more| message!("{} in subagents", plural(more as usize, "more compaction"))),
            more(after.wait_seconds, before.wait_seconds).map(|more| message!("{} of waiting", duration(more))),
            more(after.rules_lost(), before.rules_lost())
                .map(|more| message!("a rule lost {}", plural(more as usize, "more time"))),
        ];
        let counted = joined(counted.iter().flatten(), ", ");
        let counted = (!counted.is_empty()).then(|| message!("{}.", counted));
        joined(counted.iter().chain([&self.drawback]), " ")
    }
}

/// A `--set` that is known to be modelled.
fn set(text: &str) -> Vec<Change> {
    super::whatif::Setting::parse(text).map(Change::Set).into_iter().collect()
}

pub(super) fn lower_effort(level: &str) -> Vec<Change> {
    set(&format!("env.CLAUDE_CODE_EFFORT_LEVEL={level}"))
}
