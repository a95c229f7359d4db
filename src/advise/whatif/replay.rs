//! One thread, ready to be replayed under any changes.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::assumption::Assumption;
use super::change::Change;
use super::client_text::ChangedTexts;
use super::draft::{DraftEdits, Reaction, needed_again};
use super::premise::Premise;
use super::thread::Thread;
use super::total::{Cost, Toll, Total};
use crate::advise::plan::economics::PricedMoment;
use crate::facts::Facts;
use crate::facts::cache::Lifetime;
use crate::facts::habits::SITTING_GAP_SECONDS;
use crate::facts::models::ModelSpec;
use crate::facts::prices::{Priors, Tariff};
use crate::facts::settings::SettingKind;
use crate::model::{Tokens, Usage};
use crate::profile::spend::Spend;
use crate::simulate::{
    Aftermath, ApiRequest, Case, Instructions, ReplayOutcome, ReplayTrigger, ReplayedCompaction, Scenario, Script,
};
use crate::timeline::Compaction;
use crate::timeline::limits::Limits;

/// How finely the size is sought from which a compaction before a break pays.
const SIZE_STEP: usize = 5000;

#[derive(Clone)]
pub(super) struct Replay<'a> {
    pub(super) thread: Thread<'a>,
    pub(super) facts: &'a Facts,
    /// What its last calls ran under.
    pub(super) limits: Limits,
    script: Script,
    /// What each of the timeline's models is replayed as, with the largest context that it can have today.
    pub(super) models: Vec<(ModelSpec, Tariff)>,
    /// The window of the baseline, where that is not the recorded one.
    pub(super) window: Option<Tokens>,
    pub(super) aftermath: Aftermath,
    /// Shared by all the replays of a bench.
    pub(super) changed_texts: ChangedTexts,
    /// What its calls were billed, at the prices of `models`.
    pub(super) bill: Spend,
    /// The replay of the record. Only differences from it count, so that the replay's own errors cancel.
    of_record: Cost,
    baseline: OnceLock<Total>,
    needs_of_sittings: OnceLock<Vec<(usize, Tokens)>>,
    instructions: Arc<Instructions<'a>>,
}

/// One replay.
pub(super) struct ReplayTrial {
    /// The bill, plus what the changes add.
    pub(super) cost: f64,
    pub(super) outcome: ReplayOutcome,
    pub(super) assumptions: BTreeSet<Assumption>,
    /// The places, among the changes, of those that name something in this thread.
    pub(super) found: BTreeSet<usize>,
}

impl<'a> Replay<'a> {
    pub(super) fn new(
        thread: Thread<'a>,
        script: Script,
        limits: Limits,
        aftermath: Aftermath,
        changed_texts: ChangedTexts,
        facts: &'a Facts,
    ) -> Self {
        let timeline = thread.timeline;
        let asides = Spend::of(timeline, &timeline.asides);
        let models = timeline.models().enumerate();
        let mut replay = Self {
            models: models
                .map(|(place, (model, tariff))| (as_today(place, model, thread, &limits, facts), *tariff))
                .collect(),
            bill: Spend::of(timeline, thread.counted_calls()) + asides,
            thread,
            facts,
            limits,
            script,
            window: None,
            aftermath,
            changed_texts,
            of_record: Cost::default(),
            baseline: OnceLock::new(),
            needs_of_sittings: OnceLock::new(),
            instructions: Arc::new(Instructions::of(timeline)),
        };
        replay.of_record = replay.replay_record();
        replay
    }

    pub(super) fn under(self, premise: &Premise) -> Self {
        let model = premise.model.as_ref().filter(|_| self.thread.follows_session_model());
        let replay = match model {
            Some(model) => self.on(model),
            None => self,
        };
        Self { window: premise.window.or(replay.window), ..replay }
    }

    /// Runs the same work, in the same tokens, on another model.
    fn on(mut self, model: &ModelSpec) -> Self {
        let (timeline, tariff) = (self.thread.timeline, self.facts.prices.tariff(model));
        if self.models.iter().all(|(own, _)| own.id == model.id) {
            return self;
        }
        let has_outgrown = timeline.peak().is_some_and(|peak| peak.context() > model.limit);
        self.window = self.window.or(has_outgrown.then_some(model.limit));
        self.models.fill((model.clone(), *tariff));
        self.bill = Spend::at(tariff, timeline, self.thread.counted_calls()) + Spend::of(timeline, &timeline.asides);
        self.of_record = self.replay_record();
        self
    }

    pub(super) fn recorded_trigger(&self) -> ReplayTrigger {
        ReplayTrigger::Recorded(self.limits.recorded_trigger())
    }

    /// The model of its last call.
    pub(super) fn latest_model(&self) -> &ModelSpec {
        &self.models[self.thread.timeline.calls.last().map_or(0, |call| call.model)].0
    }

    /// What stands in for a fresh start, of which the session's own compactions say nothing.
    pub(super) fn typical(&self) -> &'a Priors {
        self.facts.prices.priors(&self.limits.model)
    }

    fn replay_record(&self) -> Cost {
        let triggers = vec![self.recorded_trigger(); self.models.len()];
        let scenario = Scenario::unedited(&triggers, &self.aftermath);
        let (middle, outcome) = self.run(&scenario, |_, _| {});
        // The cases differ only in what a compaction adds.
        let is_same = |case| case == Case::Middle || outcome.compactions.is_empty();
        Cost(
            Case::ALL
                .map(|case| if is_same(case) { middle } else { self.run(&Scenario { case, ..scenario }, |_, _| {}).0 }),
        )
    }

    /// `see` gets each request that counts for this thread.
    fn run(&self, scenario: &Scenario, mut see: impl FnMut(ApiRequest, &Usage)) -> (f64, ReplayOutcome) {
        let mut cost = 0.0;
        let outcome = self.script.run(scenario, |request, usage| {
            let call = request.call();
            if self.thread.counts(call) {
                let tariff = &self.models[self.script.model_of(call)].1;
                // Few prices depend on the time, and fetching it from the timeline would be most of a step.
                let time = tariff.depends_on_time(usage).then(|| self.thread.timeline.calls[call].time).flatten();
                cost += tariff.share(usage, time);
                see(request, usage);
            }
        });
        (cost, outcome)
    }

    /// This thread on the model that the changes give it.
    fn on_changed_model(&self, changes: &[Change]) -> Cow<'_, Self> {
        let setting =
            changes.iter().filter_map(Change::setting).rfind(|setting| setting.kind == SettingKind::SubagentModel);
        match setting.filter(|_| self.thread.follows_subagent_model()) {
            Some(setting) => Cow::Owned(self.clone().on(&setting.chosen_model(self.thread.settings, self.facts))),
            None => Cow::Borrowed(self),
        }
    }

    /// `see` gets each request that counts for this thread.
    pub(super) fn trial(
        &self,
        changes: &[Change],
        reaction: Reaction,
        see: impl FnMut(ApiRequest, &Usage),
    ) -> ReplayTrial {
        let replay = self.on_changed_model(changes);
        replay.try_draft(DraftEdits::new(&replay, changes, reaction), reaction.case, see)
    }

    fn try_draft(&self, draft: DraftEdits, case: Case, see: impl FnMut(ApiRequest, &Usage)) -> ReplayTrial {
        let scenario = Scenario { triggers: &draft.triggers, aftermath: &self.aftermath, case, edits: &draft.edits };
        let (cost, outcome) = self.run(&scenario, see);
        let cost = (self.bill.amount + (cost - self.of_record.of(case))).max(0.0);
        ReplayTrial { cost, outcome, assumptions: draft.assumptions, found: draft.found }
    }

    /// Also says whether the thread then compacts over and over.
    pub(super) fn cost(&self, changes: &[Change], case: Case) -> (f64, bool) {
        let replay = self.on_changed_model(changes);
        let draft = DraftEdits::new(&replay, changes, Reaction { case, fetches_cut_output: true });
        if draft.is_record() {
            return (replay.bill.amount, false);
        }
        let trial = replay.try_draft(draft, case, |_, _| {});
        (trial.cost, trial.outcome.thrashes)
    }

    /// What it comes to with no change.
    pub(super) fn baseline(&self) -> &Total {
        self.baseline.get_or_init(|| {
            let cost = Cost(Case::ALL.map(|case| self.cost(&[], case).0));
            Total { cost, toll: self.toll(&self.trial(&[], Reaction::SAME_WORK, |_, _| {}).outcome), thrashes: false }
        })
    }

    /// What it comes to under each of these windows, smallest first. The list ends where all further ones are the same.
    pub(super) fn under_each(&self, windows: &[Change]) -> Vec<Total> {
        let mut totals: Vec<Total> = Vec::new();
        let mut earlier = ReplayOutcome::default();
        // The recorded window keeps the recorded compactions, even where a smaller one would not have been reached.
        let has_compacted = self.thread.timeline.compactions.iter().any(Compaction::is_by_window);
        for window in windows.iter().map(std::slice::from_ref) {
            let trial = |case| self.trial(window, Reaction { case, fetches_cut_output: true }, |_, _| {});
            let middle = trial(Case::Middle);
            if middle.outcome.compactions.is_empty() && self.thread.timeline.compactions.is_empty() {
                // No assumption comes into play, and no larger window changes that.
                totals.push(Total { cost: Cost([middle.cost; 3]), ..Total::default() });
                break;
            }
            let [low, high] = [Case::Low, Case::High].map(trial);
            // Neighbouring windows often compact before the same calls.
            let same = totals.last().filter(|_| middle.outcome == earlier);
            totals.push(Total {
                cost: Cost([low.cost, middle.cost, high.cost]),
                toll: same.map_or_else(|| self.toll(&middle.outcome), |total| total.toll.clone()),
                thrashes: middle.outcome.thrashes || high.outcome.thrashes,
            });
            let is_reached =
                |trial: &ReplayTrial| trial.outcome.compactions.iter().any(|compacted| compacted.is_by_window);
            if !has_compacted && ![&low, &middle, &high].into_iter().any(is_reached) {
                break;
            }
            earlier = middle.outcome;
        }
        totals
    }

    pub(super) fn toll(&self, outcome: &ReplayOutcome) -> Toll {
        let all = outcome.compactions.iter().copied().chain(self.unreplayed_compactions());
        let counted: Vec<ReplayedCompaction> = all.filter(|compacted| self.thread.counts(compacted.call)).collect();
        if !self.thread.is_main() {
            return Toll { of_subagents: counted.len() as u64, ..Toll::default() };
        }
        let automatic = counted.iter().filter(|compacted| compacted.is_by_window).count() as u64;
        let replayed = outcome.compactions.iter().map(|compacted| compacted.call);
        let replayed: Vec<usize> = replayed.filter(|&call| self.thread.counts(call)).collect();
        Toll {
            automatic,
            manual: counted.len() as u64 - automatic,
            of_subagents: 0,
            fresh_starts: outcome.fresh_starts.iter().filter(|&&call| self.thread.counts(call)).count() as u64,
            sessions_affected: usize::from(automatic > 0),
            wait_seconds: counted.iter().map(|compacted| compacted.wait_seconds).sum(),
            reread: self.aftermath.priors.reread.middle * automatic,
            losses: self.instructions.losses(outcome, &replayed),
        }
    }

    /// A compaction at either end of the file has no place in a replay, and stays.
    fn unreplayed_compactions(&self) -> impl Iterator<Item = ReplayedCompaction> {
        let timeline = self.thread.timeline;
        let is_replayed = move |past: &Compaction| {
            let is_inner = (1..timeline.calls.len()).contains(&past.calls_before);
            is_inner && timeline.compaction_before(past.calls_before).is_some_and(|last| last.line == past.line)
        };
        timeline.compactions.iter().filter(move |past| !is_replayed(past)).map(|past| ReplayedCompaction {
            call: past.calls_before,
            wait_seconds: past.wait_seconds.unwrap_or(self.aftermath.priors.seconds.middle),
            is_by_window: past.is_by_window(),
        })
    }

    /// The first call of each later sitting, with the files that it would have to read again after a fresh start.
    pub(super) fn needs_of_sittings(&self) -> &[(usize, Tokens)] {
        let contents = &self.thread.timeline.contents;
        let need = |call| (call, needed_again(contents, call, |read| read.first_call < call));
        self.needs_of_sittings.get_or_init(|| self.script.calls_after(SITTING_GAP_SECONDS).map(need).collect())
    }

    /// The least context at which that is cheaper than writing it all to the cache again.
    pub(super) fn worth_compacting_before_a_break(&self, cache_lifetime: Lifetime) -> Option<Tokens> {
        let (timeline, startup, priors) = (self.thread.timeline, self.thread.startup, &self.aftermath.priors);
        let tariff = &self.models[timeline.calls.last()?.model].1;
        let pays = |&context: &Tokens| {
            let after_compaction = startup + priors.restored.middle;
            let situation = PricedMoment {
                tariff,
                priors,
                context,
                startup,
                after_compaction,
                cache_lifetime,
                is_cold: false,
                is_fast: false,
            };
            situation.before_break().saving > 0.0
        };
        let peak = timeline.peak()?.context();
        (startup.0..=peak.0 * 2).step_by(SIZE_STEP.max(peak.0 as usize / 200)).map(Tokens).find(pays)
    }
}

/// The model at this place among a thread's, with the widest limit that the thread or today's settings give it.
fn as_today(place: usize, recorded: &ModelSpec, thread: Thread, limits: &Limits, facts: &Facts) -> ModelSpec {
    let calls = || thread.timeline.calls.iter().filter(|call| call.model == place);
    // The limits know the model behind a provider's name for it, such as an ARN.
    let is_alias = !recorded.is_known && thread.timeline.calls.last().is_some_and(|last| last.model == place);
    let is_latest = is_alias || recorded.id == limits.model.id;
    let id = if is_latest { &limits.model.id } else { &recorded.id };
    let usual = facts.model(id);
    let configured = thread.settings.model().map(|name| facts.model(&name));
    let is_set_wide = configured.is_some_and(|model| model.id == *id && model.is_wide);
    let peak = calls().map(|call| call.context()).max().unwrap_or_default();
    let had = if is_latest { limits.model.limit } else { peak };
    let model = if is_set_wide || had > usual.limit { facts.model(&format!("{id}[1m]")) } else { usual };
    ModelSpec { limit: model.limit.max(had), ..model }
}
