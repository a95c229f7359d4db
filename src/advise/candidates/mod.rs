//! The changes that might pay, and what is left of them once they are tried.

mod breaks;
mod habits;
mod remedy;
mod settings;
mod unused;

use super::whatif::{Bench, Change, Thread};
use super::window::AdvisedWindow;
use crate::model::figure::{duration, plural};
use crate::model::message::joined;
use crate::model::{Message, Tokens};
use crate::report::review::Way;
use crate::report::whatif::Saving;
use crate::simulate::Case;
pub(crate) use remedy::Remedy;
pub(super) use settings::{in_force, short_prompt};
pub(crate) use unused::offered_extras;
pub(super) use unused::{Calls, unused};

/// A smaller saving is not worth a change of settings or of habit.
pub(super) const LEAST_SAVING: f64 = 0.01;
/// A range that ends below this reaches zero, as far as anyone could tell.
const CLEAR_OF_ZERO: f64 = 0.001;

#[derive(Clone, Debug, Default)]
pub(super) struct Candidate {
    pub(super) id: Message,
    /// What to do, without a full stop.
    pub(super) title: Message,
    /// The clause that says why.
    pub(super) evidence: Option<Message>,
    /// What it takes besides that which a replay counts.
    pub(super) drawback: Message,
    pub(super) way: Way,
    pub(super) command: Option<Message>,
    /// What would keep the command from taking effect.
    pub(super) obstacle: Option<Message>,
    pub(super) remedy: Remedy,
    /// The tokens at stake.
    pub(super) tokens: Option<Tokens>,
}

/// A candidate with what it saves by itself.
#[derive(Clone)]
pub(super) struct PricedCandidate {
    pub(super) candidate: Candidate,
    pub(super) saving: Saving,
}

/// Lists the candidates that suit any number of sessions. `latest` shows how sessions run today.
pub(super) fn general(bench: &Bench, latest: &Thread) -> Vec<Candidate> {
    let settings = [
        settings::cache(bench, latest),
        settings::subagent_cache(bench),
        settings::shell_limit(bench, latest),
        settings::result_limit(bench, latest),
    ];
    let repeats = [habits::rereads(bench), habits::scripts(bench)];
    let single = settings.into_iter().chain(repeats).flatten();
    single.chain(breaks::rules(bench)).chain(habits::noisy_commands(bench)).collect()
}

/// Keeps the candidates that save under every assumption and are not in force, best first.
pub(super) fn worthwhile(candidates: Vec<Candidate>, bench: &Bench) -> Vec<PricedCandidate> {
    let priced = |candidate: Candidate| {
        let saving = bench.saving(&candidate.remedy.changes);
        is_worthwhile(&saving).then_some(PricedCandidate { candidate, saving })
    };
    let is_possible =
        |candidate: &Candidate| candidate.remedy.changes.iter().all(|change| change.suits(bench.facts.agent));
    let promising =
        candidates.into_iter().filter(is_possible).filter(|candidate| is_promising(&candidate.remedy, bench));
    let mut tried: Vec<PricedCandidate> = promising.filter_map(priced).collect();
    best_first(&mut tried);
    tried
}

pub(super) fn best_first(all: &mut [PricedCandidate]) {
    all.sort_by(|one, other| other.saving.saving.total_cmp(&one.saving.saving));
}

/// Only the projects in which it is not yet in force have anything to gain.
fn is_promising(remedy: &Remedy, bench: &Bench) -> bool {
    let lacks_it = |thread: &Thread| !remedy.is_in_force(thread.settings);
    let mut by_project: Vec<&Thread> = bench.sessions().collect();
    by_project.sort_by_key(|session| session.project);
    by_project.dedup_by_key(|session| session.project);
    let open: Vec<&str> =
        by_project.iter().filter(|session| lacks_it(session)).map(|session| session.project).collect();
    let part =
        (open.len() < by_project.len()).then(|| bench.part(|thread| open.binary_search(&thread.project).is_ok()));
    let part = part.as_ref().unwrap_or(bench);
    let saving = part.saving_in(&remedy.changes, Case::Middle);
    saving.is_some_and(|saving| saving * bench.baseline.share(part.baseline.amount) >= LEAST_SAVING)
}

pub(super) fn is_worthwhile(saving: &Saving) -> bool {
    saving.saving >= LEAST_SAVING && saving.saving_low >= CLEAR_OF_ZERO
}

impl Candidate {
    /// The remark ends the sentence that names the window.
    pub(super) fn of_window(advised: &AdvisedWindow, remark: Option<Message>) -> Self {
        Self {
            id: "window".into(),
            title: message!("{}{}", advised.message, remark),
            drawback: advised.drawback.clone(),
            way: Way::Setting,
            command: Some(advised.command.clone()),
            obstacle: advised.obstacle.clone(),
            remedy: Remedy::of_setting(advised.setting.clone(), Some(advised.today.clone())),
            ..Self::default()
        }
    }

    pub(super) fn message(&self) -> Message {
        let evidence = self.evidence.as_ref().map(|evidence| message!(": {}", evidence));
        let obstacle = self.obstacle.as_ref().map(|obstacle| message!(" {}", obstacle));
        message!("{}{}.{}", self.title, evidence, obstacle)
    }

    pub(super) fn arguments(&self) -> Vec<Message> {
        self.remedy.changes.iter().flat_map(Change::arguments).collect()
    }

    /// What the replay shows of compactions, waiting and lost rules.
    pub(super) fn toll(&self, bench: &Bench) -> Vec<Message> {
        let (before, after) = (bench.toll(&[]), bench.toll(&self.remedy.changes));
        let more = |after: u64, before: u64| after.checked_sub(before).filter(|more| *more > 0);
        let counted = [
            more(after.of_sessions(), before.of_sessions())
                .map(|more| Message::of(plural(more as usize, "more compaction"))),
            more(after.fresh_starts, before.fresh_starts).map(|more| Message::of(plural(more as usize, "fresh start"))),
            more(after.of_subagents, before.of_subagents)
                .map(|more| message!("{} in subagents", plural(more as usize, "more compaction"))),
            more(after.wait_seconds, before.wait_seconds).map(|more| message!("{} of waiting", duration(more))),
            more(after.rules_lost(), before.rules_lost())
                .map(|more| message!("a rule lost {}", plural(more as usize, "more time"))),
        ];
        counted.into_iter().flatten().collect()
    }

    pub(super) fn whole_drawback(&self, toll: &[Message]) -> Message {
        let counted = (!toll.is_empty()).then(|| message!("{}.", joined(toll, ", ")));
        joined(counted.iter().chain([&self.drawback]), " ")
    }
}
