//! How well the replay reproduces sessions under the window that they really had.
//!
//! A real compaction serves only to take its drop and its re-reads out of the session. It chooses neither the
//! trigger nor the size of a simulated one.

use crate::advise::AdviceInputs;
use crate::advise::whatif::Bench;
use crate::agents::threshold::Threshold;
use crate::facts::models::ModelSpec;
use crate::facts::prices::rounded;
use crate::model::statistics::quantile;
use crate::model::text::FilePath;
use crate::model::{Tokens, Usage};
use crate::read::settings::Settings;
use crate::report::tune::{BacktestRow, ReplayBacktest, Tuning};
use crate::simulate::{Aftermath, ApiRequest, CompactionKnowledge, ReplayTrigger, Scenario, Script};
use crate::timeline::history::BilledSession;
use crate::timeline::limits::WindowSource;
use crate::timeline::{Call, Costs};

pub(crate) fn add_backtest(tuning: &mut Tuning, AdviceInputs { history, bench, .. }: &AdviceInputs) {
    let sessions = history.sessions.iter().zip(bench.sessions());
    let rows: Vec<BacktestRow> =
        sessions.filter_map(|(session, thread)| row(session, thread.settings, bench)).collect();
    tuning.backtest_summary = Some(summary(&rows));
    tuning.backtest = Some(rows);
}

fn row(session: &BilledSession<Costs>, settings: &Settings, bench: &Bench) -> Option<BacktestRow> {
    let (timeline, prices) = (&session.timeline, &bench.facts.prices);
    let peak = timeline.peak()?;
    let trigger = own_trigger(session, peak, settings, bench);
    let aftermath = bench.usual_aftermath(timeline.model_of(peak), Some(session.family));
    let is_priced = timeline.models().all(|(_, tariff)| tariff.is_priced);
    let input_cost = |call: &Call, usage: &Usage| {
        let tariff = if is_priced { timeline.tariff_of(call) } else { &prices.unpriced };
        tariff.weigh(&Usage { output: Tokens::ZERO, ..*usage }, call.time)
    };
    let recorded: f64 = timeline.calls.iter().map(|call| input_cost(call, &call.billed)).sum();
    let mut simulated = 0.0;
    // Most transcripts lack the summarising call, so it has nothing to be compared with.
    let triggers = vec![ReplayTrigger::Set(trigger); timeline.models().count()];
    let scenario = Scenario::unedited(&triggers, &aftermath);
    let outcome =
        Script::new(timeline, session.startup, CompactionKnowledge::Blind).run(&scenario, |request, usage| {
            if let ApiRequest::Call(index) = request {
                simulated += input_cost(&timeline.calls[index], usage);
            }
        });
    // At either end of a file there is no call on one side, and so no growth to judge by.
    let inner = timeline.compactions.iter().filter(|past| (1..timeline.calls.len()).contains(&past.calls_before));
    let real = inner.filter(|past| past.is_by_window());
    Some(BacktestRow {
        path: FilePath::of(&timeline.path),
        trigger_tokens: trigger,
        compactions: real.count() as u64,
        simulated_compactions: outcome.triggered.len() as u64,
        cost: is_priced.then(|| rounded(recorded)),
        simulated_cost: is_priced.then(|| rounded(simulated)),
        error: if recorded > 0.0 { rounded(simulated / recorded - 1.0) } else { 0.0 },
        calls: timeline.calls.len(),
        reproduced_calls: reproduced_calls(session, &aftermath),
    })
}

fn reproduced_calls(session: &BilledSession<Costs>, aftermath: &Aftermath) -> usize {
    let triggers = vec![ReplayTrigger::Recorded(None); session.timeline.models().count()];
    let (calls, mut reproduced) = (&session.timeline.calls, 0);
    Script::new(&session.timeline, session.startup, CompactionKnowledge::Full).run(
        &Scenario::unedited(&triggers, aftermath),
        |request, usage| {
            reproduced +=
                usize::from(matches!(request, ApiRequest::Call(index) if calls[index].context() == usage.context()));
        },
    );
    reproduced
}

/// The lowest of the configured, default and widest triggers that the session did not run straight past.
fn own_trigger(session: &BilledSession<Costs>, peak: &Call, settings: &Settings, bench: &Bench) -> Tokens {
    let timeline: &Costs = &session.timeline;
    let (usual, client) = (timeline.model_of(peak), bench.facts.compaction(peak.version));
    let model = &ModelSpec { limit: timeline.evidence.model_limit.unwrap_or(usual.limit), ..usual.clone() };
    let wide = ModelSpec { limit: model.wide_limit, ..model.clone() };
    let unset = Settings::default();
    let under = |model, settings, window| {
        let threshold = Threshold::new(model, client, settings, window);
        threshold.trigger.unwrap_or(threshold.limit)
    };
    let typed = (session.limits.source == WindowSource::Command).then_some(session.limits.window);
    if let Some(window) = bench.premise.window.or(typed) {
        return under(&wide, &unset, Some(window));
    }
    let is_asked_wide = timeline.evidence.model.as_deref().is_some_and(|id| id.ends_with("[1m]"));
    let usual = if is_asked_wide { &bench.facts.model(&format!("{}[1m]", model.id)) } else { model };
    let triggers = [under(usual, settings, None), under(usual, &unset, None), under(&wide, &unset, Some(wide.limit))];
    let possible = triggers.into_iter().filter(|&trigger| timeline.passing(trigger).is_none());
    possible.min().unwrap_or(wide.limit.max(peak.context() + Tokens(1)))
}

fn summary(rows: &[BacktestRow]) -> ReplayBacktest {
    let (compacted, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.compactions > 0);
    let errors: Vec<f64> = compacted.iter().map(|row| row.error.abs()).collect();
    ReplayBacktest {
        compacted_sessions: compacted.len(),
        exact_sessions: compacted.iter().filter(|row| row.compactions == row.simulated_compactions).count(),
        median_error: quantile(errors.clone(), 0.5),
        p90_error: quantile(errors, 0.9),
        other_sessions: others.len(),
        invented_sessions: others.iter().filter(|row| row.simulated_compactions > 0).count(),
    }
}
