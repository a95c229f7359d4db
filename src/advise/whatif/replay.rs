//! One session, ready to be replayed under any changes.

use super::assumption::Assumption;
use super::change::Change;
use super::draft::{Draft, Reaction};
use crate::advise::plan::economics::Situation;
use crate::facts::Facts;
use crate::facts::cache::Lifetime;
use crate::facts::prices::{Priors, Spread, Tariff};
use crate::model::statistics::median;
use crate::model::{Tokens, Usage};
use crate::profile::spend::Spend;
use crate::read::project::ProjectFiles;
use crate::read::settings::Settings;
use crate::report::tune::LossKind;
use crate::simulate::{Case, Instructions, Outcome, Request, Scenario, Script, Sight, times_lost};
use crate::timeline::limits::Limits;
use crate::timeline::startup::Part;
use crate::timeline::{Compaction, Costs};

/// How finely the size is sought from which a compaction before a break pays.
const SIZE_STEP: usize = 5000;

/// A session that has made a call, with what surrounds it.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) timeline: &'a Costs,
    pub(crate) limits: &'a Limits,
    /// Today's, for its project.
    pub(crate) settings: &'a Settings,
    /// What a compaction cannot remove.
    pub(crate) startup: Tokens,
    /// For each call, whether it counts here and not in an older session. `None` when all do.
    pub(crate) is_own: Option<&'a [bool]>,
    pub(crate) subagents: Spend,
    /// The instruction files on disk, for a transcript that records none.
    pub(crate) files_today: &'a [Part],
}

impl Subject<'_> {
    pub(crate) fn owns(&self, call: usize) -> bool {
        self.is_own.is_none_or(|is_own| is_own[call.min(is_own.len() - 1)])
    }
}

pub(super) struct Replay<'a> {
    pub(super) subject: Subject<'a>,
    pub(super) facts: &'a Facts,
    script: Script,
    /// That of each call.
    tariffs: Vec<&'a Tariff>,
    pub(super) typical: &'a Priors,
    /// The same, but from the session's own compactions where it has some.
    pub(super) priors: Priors,
    has_own_priors: bool,
    /// What was billed, with the subagents.
    pub(super) bill: Spend,
    /// The replay of the record in each case. Only differences from it count, so that the replay's own errors cancel.
    unchanged: [f64; 3],
}

/// One replay.
pub(super) struct Trial<'a> {
    /// The bill, plus what the changes add.
    pub(super) cost: f64,
    pub(super) outcome: Outcome,
    pub(super) draft: Draft<'a>,
}

impl<'a> Replay<'a> {
    pub(super) fn new(subject: Subject<'a>, facts: &'a Facts) -> Self {
        let timeline = subject.timeline;
        let script = Script::new(timeline, subject.startup, Sight::Full).refined(&timeline.contents);
        let typical = facts.prices.priors(&subject.limits.model);
        let own_priors = own_priors(timeline, &script, typical);
        let own_calls = timeline.calls.iter().enumerate().filter(|(index, _)| subject.owns(*index));
        let mut replay = Self {
            subject,
            facts,
            script,
            tariffs: timeline.calls.iter().map(|call| timeline.tariff_of(call)).collect(),
            typical,
            priors: own_priors.unwrap_or(*typical),
            has_own_priors: own_priors.is_some(),
            bill: Spend::of(timeline, own_calls.map(|(_, call)| call)) + subject.subagents,
            unchanged: [0.0; 3],
        };
        replay.unchanged =
            Case::ALL.map(|case| replay.run(&[], Reaction { case, fetches_cut_output: true }, |_, _| {}).0);
        replay
    }

    pub(super) fn cost(&self, changes: &[Change], case: Case) -> (f64, bool) {
        let trial = self.trial(changes, Reaction { case, fetches_cut_output: true }, |_, _| {});
        (trial.cost, trial.outcome.thrashes)
    }

    /// `see` gets each request that counts for this session.
    pub(super) fn trial<'b>(
        &'b self,
        changes: &'b [Change],
        reaction: Reaction,
        see: impl FnMut(Request, &Usage),
    ) -> Trial<'b> {
        let (cost, outcome, draft) = self.run(changes, reaction, see);
        let cost = (self.bill.amount + (cost - self.unchanged[reaction.case as usize])).max(0.0);
        Trial { cost, outcome, draft }
    }

    fn run<'b>(
        &'b self,
        changes: &'b [Change],
        reaction: Reaction,
        mut see: impl FnMut(Request, &Usage),
    ) -> (f64, Outcome, Draft<'b>) {
        let (draft, timeline) = (Draft::new(self, changes, reaction), self.subject.timeline);
        let scenario = Scenario {
            trigger: draft.trigger,
            priors: &self.priors,
            keeps_tail: self.has_own_priors && timeline.compactions.iter().any(|past| !past.boundary.kept.is_empty()),
            case: reaction.case,
            edits: &draft.edits,
        };
        let mut cost = 0.0;
        let outcome = self.script.run(&scenario, |request, usage| {
            let call = request.call();
            if self.subject.owns(call) {
                cost += self.tariffs[call].share(usage, timeline.calls[call].time);
                see(request, usage);
            }
        });
        (cost, outcome, draft)
    }

    /// The seconds waited for each compaction. One at either end of the file has no place in a replay, and stays.
    pub(super) fn waits(&self, outcome: &Outcome) -> Vec<u64> {
        let timeline = self.subject.timeline;
        let is_replayed = |past: &Compaction| {
            let is_inner = (1..timeline.calls.len()).contains(&past.calls_before);
            is_inner && timeline.compaction_before(past.calls_before).is_some_and(|last| last.line == past.line)
        };
        let fixed = timeline.compactions.iter().filter(|past| !is_replayed(past));
        let fixed = fixed.map(|past| (past.calls_before, past.wait_seconds.unwrap_or(self.priors.seconds.middle)));
        let all = outcome.compactions.iter().copied().chain(fixed);
        all.filter(|(call, _)| self.subject.owns(*call)).map(|(_, seconds)| seconds).collect()
    }

    /// How many rules, and how many skills, the compactions take or cut.
    pub(super) fn losses(&self, outcome: &Outcome) -> (u64, u64) {
        let timeline = self.subject.timeline;
        let disk = ProjectFiles::unseen(&timeline.project);
        let counted: Vec<usize> =
            outcome.compactions.iter().map(|(call, _)| *call).filter(|&call| self.subject.owns(call)).collect();
        let losses = Instructions::new(timeline, &disk, &timeline.client).losses(outcome, &counted);
        (times_lost(&losses, LossKind::Rule), times_lost(&losses, LossKind::Skill))
    }

    pub(super) fn compaction_assumption(&self) -> Assumption {
        if self.has_own_priors { Assumption::OwnCompactions } else { Assumption::TypicalCompactions }
    }

    /// The least context at which that is cheaper than writing it all to the cache again.
    pub(super) fn worth_compacting_before_a_break(&self, cache_lifetime: Lifetime) -> Option<Tokens> {
        let Subject { limits, startup, .. } = self.subject;
        let pays = |&context: &Tokens| {
            let situation = Situation {
                tariff: self.facts.prices.tariff(&limits.model),
                priors: &self.priors,
                context,
                startup,
                after_compaction: startup + self.priors.restored.middle,
                cache_lifetime,
                is_cold: false,
                is_fast: false,
            };
            situation.before_break().saving > 0.0
        };
        let peak = self.subject.timeline.peak()?.context();
        (startup.0..=peak.0 * 2).step_by(SIZE_STEP.max(peak.0 as usize / 200)).map(Tokens).find(pays)
    }
}

/// `None` for a session that never compacted between two calls.
fn own_priors(timeline: &Costs, script: &Script, typical: &Priors) -> Option<Priors> {
    let spread = |sizes: Vec<Tokens>| {
        Some(Spread { low: *sizes.iter().min()?, high: *sizes.iter().max()?, middle: median(sizes)? })
    };
    let all = || timeline.compactions.iter();
    let restored = spread(all().filter_map(|past| script.restored_before(past.calls_before)).collect())?;
    let rereads: Vec<Tokens> = all()
        .filter(|past| past.is_by_window() && past.calls_before < timeline.calls.len())
        .map(|past| timeline.reread_after(past))
        .collect();
    let mean = rereads.iter().copied().sum::<Tokens>() / rereads.len().max(1) as u64;
    // Re-reads are skewed, so that a few small ones do not rule out a usual one.
    let reread = spread(rereads).map(|own| Spread { middle: mean, high: own.high.max(typical.reread.middle), ..own });
    let summary =
        spread(all().filter_map(|past| past.summary_characters).map(|length| typical.summary_tokens(length)).collect());
    let seconds = median(all().filter_map(|past| past.wait_seconds)).map(|seconds| [seconds; 3].into());
    Some(Priors {
        restored,
        reread: reread.unwrap_or(typical.reread),
        summary: summary.unwrap_or(typical.summary),
        seconds: seconds.unwrap_or(typical.seconds),
        ..*typical
    })
}
