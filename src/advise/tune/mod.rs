//! The detailed view of the search for one model's window.

mod backtest;
mod resample;

use std::cmp::Reverse;

use super::AdviceInputs;
use super::whatif::{Bench, ModelUse, Total, never_called};
use super::window::WindowSearch;
use crate::facts::prices::is_earlier;
use crate::model::size::percent;
use crate::model::text::{FilePath, Name, shell_word};
use crate::model::{Basis, Notice, Notices, Result, Tokens};
use crate::report::tune::{Assumptions, Current, CurvePoint, OtherModel, Recommendation, Tuning, WindowLoss};
use crate::simulate::LossKind;
use crate::simulate::{Aftermath, AftermathOrigin};
pub(crate) use backtest::add_backtest;
use resample::resample;

const ENOUGH_FAMILIES: usize = 10;

/// The tuning of the model with this id, or else of the one that leads `searches`.
pub(crate) fn tune(
    inputs: &AdviceInputs,
    searches: &[WindowSearch],
    model: Option<&str>,
    notices: &mut Notices,
) -> Result<Tuning> {
    let mut others = inputs.bench.models();
    let id = model.or(searches.first().map(|search| search.used.model.id.as_str())).unwrap_or_default();
    let Some(place) = others.iter().position(|used| used.model.id == id) else {
        bail!("{}, and --model replays them as another", never_called(&Name::new(id), &others));
    };
    let used = others.remove(place);
    let premise = inputs.bench.premise.model.as_ref();
    notices.extend(used.model.notice());
    notices.extend(premise.and_then(|model| inputs.bench.facts.prices.tariff(model).notice(model)));
    notices.extend(vocabulary_notice(&inputs.bench));
    others.retain(|other| !other.model.id.is_empty() && !other.model.shares_window_with(&used.model));
    others.sort_by_key(|other| Reverse(other.calls));
    let other_models = others.iter().map(|other| other_model(other, searches, inputs)).collect();
    Ok(match search_of(&used, searches) {
        Some(search) => tuning(search, other_models, inputs),
        None => tuning(&WindowSearch::new(used, inputs), other_models, inputs),
    })
}

fn search_of<'a, 'b>(used: &ModelUse, searches: &'a [WindowSearch<'b>]) -> Option<&'a WindowSearch<'b>> {
    searches.iter().find(|search| search.used.model.id == used.model.id)
}

fn tuning(search: &WindowSearch, other_models: Vec<OtherModel>, inputs: &AdviceInputs) -> Tuning {
    let (bench, model, today, curve) = (&inputs.bench, &search.used.model, &search.today, &search.curve);
    let baseline = &curve.all.baseline;
    let as_run = point(bench.premise.window.unwrap_or(search.usual_window), baseline, search, bench);
    let points = curve.windows.iter().zip(&curve.all.totals);
    let recommended = search.window().map(|window| &curve.all.totals[curve.place_of(window)]);
    Tuning {
        agent: model.agent,
        model: Name::new(&model.id),
        model_name: Name::new(model.window_owner().as_str()),
        model_limit: today.limit,
        model_share: bench.baseline.share(curve.all.own_cost(baseline)),
        sessions: inputs.history.sessions.len(),
        is_last_30_days: inputs.is_last_30_days,
        families: bench.families,
        calls: bench.sessions().map(|session| session.counted_calls().count()).sum(),
        basis: Basis::Estimated,
        premise: bench.premise.describe(),
        prices_checked: bench.facts.prices.checked,
        current: Current {
            window: today.window,
            cost: as_run.cost,
            trigger_tokens: today.trigger,
            reason: today.reason.clone(),
            observed: today.observed.clone(),
        },
        as_run,
        curve: points.map(|(&window, total)| point(window, total, search, bench)).collect(),
        recommendation: recommendation(search, inputs),
        assumptions: assumptions(&bench.usual_aftermath(model, None)),
        losses: losses(baseline, recommended),
        other_models,
        backtest: None,
        backtest_summary: None,
    }
}

fn point(window: Tokens, total: &Total, search: &WindowSearch, bench: &Bench) -> CurvePoint {
    let (cost, toll) = (total.cost.middle(), &total.toll);
    CurvePoint {
        window,
        cost: bench.baseline.dollars(cost),
        weighted_tokens: search.used.tariff.input_tokens(cost),
        saving: total.cost.saving_on(search.curve.all.baseline.cost).saving,
        compactions: toll.automatic,
        sessions_affected: toll.sessions_affected,
        wait_seconds: toll.wait_seconds,
        reread_tokens: toll.reread,
        rules_lost: toll.rules_lost(),
        skills_lost: toll.skills_lost(),
        thrashes: total.thrashes,
        is_extrapolation: window > search.usual_window,
        manual_compactions: toll.manual,
        subagent_compactions: toll.of_subagents,
    }
}

fn recommendation(search: &WindowSearch, inputs: &AdviceInputs) -> Recommendation {
    let (curve, window, candidate) = (&search.curve, search.window(), search.candidate());
    let resampled = search.choice.map(|choice| resample(curve, choice.pick));
    let whatif = candidate.map(|window| [search.change_to(window).arguments(), inputs.selection.clone()].concat());
    Recommendation {
        window,
        command: window.map(|window| search.used.model.agent.window_line(window)),
        saving: search.saving,
        whatif: whatif.unwrap_or_default(),
        resampled_saving_low: resampled.as_ref().map(|range| range.savings.0),
        resampled_saving_high: resampled.as_ref().map(|range| range.savings.1),
        reason: search.reason.clone(),
        candidate_window: candidate,
        window_low: resampled.as_ref().map(|range| curve.windows[range.picks.0]),
        window_high: resampled.as_ref().map(|range| curve.windows[range.picks.1]),
        cheapest_window: search.choice.map(|choice| curve.windows[choice.cheapest]),
        smallest_safe_window: curve.safe().first().map(|&place| curve.windows[place]),
        is_provisional: inputs.bench.families < ENOUGH_FAMILIES,
        is_extrapolation: candidate > Some(search.usual_window),
        fix: search.obstacle(&inputs.bench),
    }
}

fn assumptions(Aftermath { priors, origin, .. }: &Aftermath) -> Assumptions {
    Assumptions {
        restored_tokens: priors.restored.middle,
        reread_tokens: priors.reread.middle,
        summary_tokens: priors.summary.middle,
        seconds: priors.seconds.middle,
        own_compactions: if let AftermathOrigin::Many(count) = origin { *count } else { 0 },
    }
}

fn losses(baseline: &Total, recommended: Option<&Total>) -> Vec<WindowLoss> {
    let mut either = baseline.toll.clone();
    recommended.iter().for_each(|total| either.add(&total.toll));
    let loss = |key: &(LossKind, String, _)| {
        let times = |total: &Total| total.toll.losses.get(key).copied().unwrap_or(0);
        let (kind, subject, fate) = key.clone();
        let path = (kind == LossKind::Rule).then(|| FilePath::new(&subject));
        let name = (kind == LossKind::Skill).then(|| Name::new(&subject));
        WindowLoss { kind, path, name, fate, current: times(baseline), recommended: recommended.map(times) }
    };
    let mut losses: Vec<WindowLoss> = either.losses.keys().map(loss).collect();
    losses.sort_by_key(|loss| Reverse((loss.recommended, loss.current)));
    losses
}

fn other_model(used: &ModelUse, searches: &[WindowSearch], inputs: &AdviceInputs) -> OtherModel {
    let model = Name::new(&used.model.id);
    OtherModel {
        command: message!("ctxplan tune --for {}", Name::new(shell_word(&model))),
        model,
        model_name: used.model.name(),
        calls: used.calls,
        recommendation: search_of(used, searches).map(|search| recommendation(search, inputs)),
    }
}

/// `--model` replays calls at their recorded sizes, whichever vocabulary counted them.
fn vocabulary_notice(bench: &Bench) -> Option<Notice> {
    let asked = bench.premise.model.as_ref()?;
    let models = || bench.sessions().flat_map(|own| own.counted_calls().map(|call| own.timeline.model_of(call)));
    let (all, foreign) = (models().count(), models().filter(|model| is_earlier(model) != is_earlier(asked)).count());
    (foreign * 10 > all).then(|| {
        let share = percent(foreign as u64, all as u64);
        let message = message!(
            "{} of the calls were made by models that count tokens differently, and are replayed at their recorded sizes; \
             --since leaves out older sessions",
            share
        );
        Notice::new("other-vocabulary", message)
    })
}
