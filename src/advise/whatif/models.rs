//! The bench, model by model. The client keeps a window for each.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::replay::Replay;
use super::{Bench, Change, Setting, Thread, Total};
use crate::facts::models::ModelSpec;
use crate::facts::prices::Tariff;
use crate::model::message::joined;
use crate::model::text::Name;
use crate::model::time::seconds_between;
use crate::model::{Message, Tokens};
use crate::timeline::Call;

/// Recent work is that of the month before the newest thread, or more if that had few calls.
const RECENT_SECONDS: u64 = 30 * 24 * 3600;
const RECENT_CALLS: usize = 300;

/// A model that made some of the calls.
#[derive(Clone)]
pub(crate) struct ModelUse<'a> {
    /// With the limit that it has in `latest`.
    pub(crate) model: ModelSpec,
    pub(crate) tariff: Tariff,
    /// The newest session that ran it, or else the newest subagent.
    pub(crate) latest: Thread<'a>,
    pub(crate) calls: usize,
    /// Those of its recent calls that main threads made, and all of them.
    recent_main_calls: usize,
    recent_calls: usize,
}

impl ModelUse<'_> {
    pub(crate) fn is_recent(&self) -> bool {
        self.recent_calls > 0
    }
}

/// What to say of a model that is not among these.
pub(crate) fn never_called(model: &Name, used: &[ModelUse]) -> Message {
    let known = joined(used.iter().map(|used| Name::new(&used.model.id)), ", ");
    message!("no call was made with the model `{}`; there are {}", model, known)
}

/// What one family comes to under each of some windows of one model.
#[derive(Clone, Default)]
pub(crate) struct Sweep {
    pub(crate) baseline: Total,
    /// The part of the baseline's cost that other models made.
    pub(crate) of_other_models: f64,
    /// The list ends where all further windows give the same.
    pub(crate) totals: Vec<Total>,
}

impl Sweep {
    /// The total under the window at this place.
    pub(crate) fn at(&self, place: usize) -> &Total {
        self.totals.get(place).or(self.totals.last()).unwrap_or(&self.baseline)
    }

    pub(crate) fn add(&mut self, other: &Self) {
        let length = self.totals.len().max(other.totals.len());
        self.totals.resize(length, self.at(length).clone());
        self.totals.iter_mut().enumerate().for_each(|(place, sum)| sum.add(other.at(place)));
        self.baseline.add(&other.baseline);
        self.of_other_models += other.of_other_models;
    }

    /// The model's own part of one of the totals.
    pub(crate) fn own_cost(&self, total: &Total) -> f64 {
        (total.cost.middle() - self.of_other_models).max(0.0)
    }
}

impl<'a> Bench<'a> {
    /// The one that main threads have used most of late comes first.
    pub(crate) fn models(&self) -> Vec<ModelUse<'a>> {
        let mut replays: Vec<&Replay> = self.replays.iter().map(AsRef::as_ref).collect();
        replays.sort_by_cached_key(|replay| Reverse(replay.thread.timeline.ended()));
        let newest = replays.first().and_then(|replay| replay.thread.timeline.ended());
        let (mut models, mut main_calls) = (Vec::<ModelUse>::new(), 0);
        for replay in replays {
            let thread = replay.thread;
            let is_old = seconds_between(thread.timeline.ended(), newest) > Some(RECENT_SECONDS);
            let is_recent = !is_old || main_calls < RECENT_CALLS;
            for (place, (model, tariff)) in replay.models.iter().enumerate() {
                let calls = thread.counted_calls().filter(|call| call.model == place).count();
                let recent_calls = if is_recent { calls } else { 0 };
                let recent_main_calls = if thread.is_main() { recent_calls } else { 0 };
                let own = ModelUse {
                    model: model.clone(),
                    tariff: *tariff,
                    latest: thread,
                    calls,
                    recent_main_calls,
                    recent_calls,
                };
                main_calls += recent_main_calls;
                match models.iter_mut().find(|known| known.model.id == model.id) {
                    _ if calls == 0 => {}
                    Some(known) => known.include_earlier(own),
                    None => models.push(own),
                }
            }
        }
        models.sort_by_key(|used| Reverse((used.recent_main_calls, used.recent_calls, used.calls)));
        models
    }

    /// Gives the window and the calls of each session that ended on this model.
    pub(crate) fn windows_of(&self, model: &ModelSpec) -> impl Iterator<Item = (Tokens, &Thread<'a>)> {
        let own = self
            .replays
            .iter()
            .filter(|replay| replay.thread.is_main() && replay.latest_model().shares_window_with(model));
        own.map(|replay| (replay.limits.recorded_window(), &replay.thread))
    }

    /// Each family under each of these windows for one model, smallest first.
    pub(crate) fn sweep(&self, model: &ModelSpec, windows: &[Tokens]) -> Vec<Sweep> {
        let changes: Vec<Change> = windows.iter().map(|&window| Change::Set(Setting::window(model, window))).collect();
        let sweep = |replay: &Replay| {
            let (baseline, share) = (replay.baseline().clone(), replay.share_of(model));
            let totals = if share.is_some() { replay.under_each(&changes) } else { Vec::new() };
            Sweep { of_other_models: baseline.cost.middle() * (1.0 - share.unwrap_or(0.0)), baseline, totals }
        };
        let sweeps: Vec<Sweep> = self.replays.par_iter().with_max_len(1).map(|replay| sweep(replay)).collect();
        let mut families: BTreeMap<usize, Sweep> = BTreeMap::new();
        self.threads().zip(sweeps).for_each(|(thread, own)| families.entry(thread.family).or_default().add(&own));
        families.into_values().collect()
    }
}

impl ModelUse<'_> {
    fn include_earlier(&mut self, earlier: Self) {
        self.calls += earlier.calls;
        self.recent_calls += earlier.recent_calls;
        self.recent_main_calls += earlier.recent_main_calls;
        if earlier.latest.is_main() && !self.latest.is_main() {
            (self.model, self.latest) = (earlier.model, earlier.latest);
        }
    }
}

impl Replay<'_> {
    /// This model's share of the thread's bill; `None` if the thread never ran it.
    fn share_of(&self, model: &ModelSpec) -> Option<f64> {
        let is_own = |call: &&Call| self.models[call.model].0.shares_window_with(model);
        self.thread.timeline.calls.iter().find(is_own)?;
        let cost = |call: &Call| self.models[call.model].1.share(call.charged(), call.time);
        let own: f64 = self.thread.counted_calls().filter(is_own).map(cost).sum();
        let all: f64 = self.thread.counted_calls().map(cost).sum();
        Some(if all > 0.0 { own / all } else { 1.0 })
    }
}
