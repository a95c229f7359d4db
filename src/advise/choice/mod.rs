//! Which changes a review advises: the best combination of those that held on sessions they were not chosen on.

mod backtest;
mod combination;

use super::AdviceInputs;
use super::candidates::{self, Candidate, LEAST_SAVING, PricedCandidate};
use super::halves::Halves;
use super::whatif::{Bench, Change, Thread};
use super::window::{self, AdvisedWindow, WindowSearch};
use crate::report::review::Way;
use backtest::Backtest;

#[derive(Default)]
pub(super) struct ChosenAdvice {
    /// Best first.
    pub(super) advised: Vec<PricedCandidate>,
    pub(super) backtest: Option<Backtest>,
    /// Today's set-up, which every promise is counted on top of.
    pub(super) in_force: Vec<Change>,
}

/// With too few sessions to decide anything, the backtest is run only if it is asked for.
pub(super) fn choose(inputs: &AdviceInputs, wants_backtest: bool) -> ChosenAdvice {
    let (bench, searches) = (&inputs.bench, window::searches(inputs));
    let Some(latest) =
        bench.sessions().filter(|session| session.takes_changes).max_by_key(|session| session.timeline.ended())
    else {
        return ChosenAdvice::default();
    };
    let windows = searches.iter().filter(|search| search.today.is_chosen);
    let windows = windows.map(|search| search.change_to(search.today.window));
    let in_force: Vec<Change> = windows.chain(candidates::in_force(latest, bench)).collect();
    let chooser = Chooser { inputs, searches: &searches, latest, in_force: &in_force };
    let backtest = Halves::of(bench).filter(|halves| halves.is_decisive || wants_backtest).map(|halves| {
        let windows: Vec<AdvisedWindow> = searches.iter().filter_map(|search| search.earlier.clone()).collect();
        Backtest::of(chooser.on(&halves.earlier, &windows, |_| true), &in_force, &halves)
    });
    let has_held = |candidate: &Candidate| backtest.as_ref().is_none_or(|backtest| backtest.allows(candidate));
    ChosenAdvice { advised: chooser.on(bench, &window::advised(&searches, inputs), has_held), backtest, in_force }
}

struct Chooser<'a> {
    inputs: &'a AdviceInputs<'a>,
    searches: &'a [WindowSearch<'a>],
    /// The session that shows how they run today.
    latest: &'a Thread<'a>,
    in_force: &'a [Change],
}

impl Chooser<'_> {
    /// These windows, which `tune` advises too, and the other changes that add most to them.
    fn on(
        &self,
        bench: &Bench,
        windows: &[AdvisedWindow],
        is_allowed: impl Fn(&Candidate) -> bool,
    ) -> Vec<PricedCandidate> {
        let mut all = candidates::general(bench, self.latest);
        all.extend(candidates::short_prompt(self.latest));
        all.extend(candidates::unused(bench, self.inputs));
        all.retain(is_allowed);
        let mut others = candidates::worthwhile(all, bench);
        others.retain(|other| bench.promise(&other.candidate.remedy.changes, self.in_force) >= LEAST_SAVING);
        others.retain(|other| !self.is_instructed(&other.candidate));
        let windows = windows.iter().map(|window| self.priced(window)).collect();
        let mut chosen = combination::best(windows, others, self.in_force, bench);
        candidates::best_first(&mut chosen);
        chosen
    }

    /// The window that saves most has the plain id.
    fn priced(&self, window: &AdvisedWindow) -> PricedCandidate {
        let has_advice = |search: &&WindowSearch| search.window().is_some() || search.earlier.is_some();
        let is_leading = self.searches.iter().find(has_advice).is_some_and(|lead| lead.used.model.id == *window.model);
        let candidate = Candidate::of_window(window, None);
        let id = if is_leading { candidate.id.clone() } else { message!("{}:{}", candidate.id, window.model) };
        PricedCandidate { candidate: Candidate { id, ..candidate }, saving: window.saving }
    }

    fn is_instructed(&self, candidate: &Candidate) -> bool {
        let Some(line) = candidate.command.as_deref().filter(|_| candidate.way == Way::Instruction) else {
            return false;
        };
        self.inputs.projects.set_up().instructions.iter().any(|text| text.contains(line.trim_end_matches('.')))
    }
}
