//! How well the replay reproduces sessions under the window that they really had.
//!
//! A real compaction serves only to take its drop and its re-reads out of the session. It chooses neither the
//! trigger nor the size of a simulated one.

use super::Setup;
use super::experience::Experience;
use super::history::{History, Session};
use super::recording::{Call, Recording};
use super::replay::{Case, Request};
use super::script::{Purpose, Script};
use super::statistics::quantile;
use crate::facts::models::ModelSpec;
use crate::facts::prices::rounded;
use crate::model::Usage;
use crate::model::text::FilePath;
use crate::read::settings::Settings;
use crate::report::tune::{BacktestRow, BacktestSummary};
use crate::survival::evidence::Source;
use crate::survival::threshold::Threshold;

pub(super) fn rows(history: &History, startups: &[u64], experience: &Experience, setup: &Setup) -> Vec<BacktestRow> {
    let sessions = history.sessions.iter().zip(startups);
    sessions.filter_map(|(session, &startup)| row(session, startup, experience, setup)).collect()
}

fn row(session: &Session, startup: u64, experience: &Experience, setup: &Setup) -> Option<BacktestRow> {
    let (recording, prices) = (&session.recording, &setup.facts.prices);
    let peak = recording.peak()?;
    let trigger = own_trigger(session, peak, setup);
    let (priors, _) = experience.priors(recording.model_of(peak), Some(session.family));
    let is_priced = recording.models().all(|model| prices.tariff(model).is_priced);
    let input_cost = |call: &Call, usage: &Usage| {
        let tariff = if is_priced { prices.tariff(recording.model_of(call)) } else { &prices.unpriced };
        tariff.weigh(&Usage { output: 0, ..*usage }, call.time)
    };
    let recorded: f64 = recording.calls.iter().map(|call| input_cost(call, &call.billed)).sum();
    let mut simulated = 0.0;
    // The summarising call is in no transcript, so it has nothing to be compared with.
    let outcome =
        Script::new(session, startup, Purpose::Backtest).replay(trigger, &priors, Case::Middle, |request, usage| {
            if let Request::Call(index) = request {
                simulated += input_cost(&recording.calls[index], usage);
            }
        });
    let real = recording.compactions.iter().filter(|compaction| compaction.is_auto() && compaction.position > 0);
    Some(BacktestRow {
        path: FilePath::new(&recording.path),
        trigger_tokens: trigger,
        compactions: real.count() as u64,
        simulated_compactions: outcome.compactions.len() as u64,
        cost: is_priced.then(|| rounded(recorded)),
        simulated_cost: is_priced.then(|| rounded(simulated)),
        error: if recorded > 0.0 { rounded(simulated / recorded - 1.0) } else { 0.0 },
    })
}

/// The lowest of the configured, default and widest triggers that the session did not run straight past.
fn own_trigger(session: &Session, peak: &Call, setup: &Setup) -> u64 {
    let recording: &Recording = &session.recording;
    let (model, client) = (recording.model_of(peak), setup.facts.compaction(peak.version));
    let wide = ModelSpec { limit: model.wide_limit, ..model.clone() };
    let unset = Settings::default();
    let under = |model, settings, window| {
        let threshold = Threshold::new(model, client, settings, window);
        threshold.trigger.unwrap_or(threshold.limit)
    };
    let typed = (session.window.source == Source::Command).then_some(session.window.size);
    if let Some(window) = setup.window.or(typed) {
        return under(&wide, &unset, Some(window));
    }
    let is_asked_wide = recording.evidence.model.as_deref().is_some_and(|id| id.ends_with("[1m]"));
    let usual = if is_asked_wide { &setup.facts.model(&format!("{}[1m]", model.id)) } else { model };
    let triggers =
        [under(usual, setup.settings, None), under(usual, &unset, None), under(&wide, &unset, Some(wide.limit))];
    let possible = triggers.into_iter().filter(|&trigger| recording.passing(trigger).is_none());
    possible.min().unwrap_or(wide.limit.max(peak.usage.context() + 1))
}

pub(super) fn summary(rows: &[BacktestRow]) -> BacktestSummary {
    let (compacted, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.compactions > 0);
    let errors: Vec<f64> = compacted.iter().map(|row| row.error.abs()).collect();
    BacktestSummary {
        compacted_sessions: compacted.len(),
        exact_sessions: compacted.iter().filter(|row| row.compactions == row.simulated_compactions).count(),
        median_error: quantile(errors.clone(), 0.5),
        p90_error: quantile(errors, 0.9),
        other_sessions: others.len(),
        invented_sessions: others.iter().filter(|row| row.simulated_compactions > 0).count(),
    }
}
