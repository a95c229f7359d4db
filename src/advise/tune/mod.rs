//! Sessions replayed under other auto-compact windows.

mod backtest;
mod curve;
mod drift;
mod experience;
mod recommend;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::facts::Facts;
use crate::facts::models::ModelSpec;
use crate::facts::prices::{Priors, is_earlier};
use crate::model::size::{SMALLEST_WINDOW, percent};
use crate::model::text::{FilePath, Name, shell_word};
use crate::model::{Basis, Message, Notice, Notices, Tokens};
use crate::read::settings::{Scope, Settings};
use crate::report::tune::{Assumptions, Current, Loss, LossKind, OtherModel, Point, Tuning};
use crate::simulate::times_lost;
use crate::timeline::Call;
use crate::timeline::Costs;
use crate::timeline::history::{History, Session};
use crate::timeline::limits::Limits;
use crate::timeline::threshold::{Source, Threshold};
use curve::{Sweep, Total, Window};
use experience::Experience;
pub(super) use recommend::{WORTHWHILE, autocompact_line, choose, saving};

const WINDOW_STEP: Tokens = Tokens(10_000);
/// A mistyped limit in `ctxplan.toml` must not ask for millions of windows.
const MOST_WINDOWS: u64 = 1000;
/// A window is unsafe when more than this share of families thrash.
const THRASHING_SHARE: f64 = 0.02;
/// A model that made this share of the recent calls is worth a window of its own.
const MATTERING_SHARE: f64 = 0.1;

/// What the user runs today.
#[derive(Clone)]
pub(crate) struct Setup<'a> {
    pub(crate) facts: &'a Facts,
    pub(crate) settings: &'a Settings,
    pub(crate) model: ModelSpec,
    /// `--window`.
    pub(crate) window: Option<Tokens>,
    /// The limits of the one session that the tuning is for, which then stand for the current ones.
    pub(crate) session: Option<&'a Limits>,
    /// When the file that sets the window was last written.
    pub(crate) window_set: Option<Timestamp>,
    pub(crate) with_backtest: bool,
    pub(crate) time_zone: TimeZone,
}

impl Setup<'_> {
    fn threshold(&self, window: Option<Tokens>) -> Threshold {
        Threshold::new(&self.model, self.facts.compaction(None), self.settings, window)
    }

    /// With where it comes from.
    fn current(&self, history: &History<Costs>) -> (Threshold, Message) {
        let configured = self.threshold(self.window);
        let in_force = |limits: &Limits| Threshold {
            limit: limits.limit,
            window: limits.window,
            trigger: limits.trigger,
            ..configured
        };
        if let Some(limits) = self.session {
            return (in_force(limits), limits.reason.clone());
        }
        match drift::ran_under(history, &configured, self) {
            Some(limits) => (
                Threshold { limit: limits.limit.max(configured.limit), ..in_force(&limits) },
                "your latest sessions".into(),
            ),
            None => (configured, configured.describe()),
        }
    }

    /// Every step from the smallest window to the limit, and the current window, with its place among them.
    fn windows(&self, current: &Threshold) -> (Vec<Window>, usize) {
        let step = WINDOW_STEP.max(current.limit / MOST_WINDOWS);
        let steps = (SMALLEST_WINDOW.0..current.limit.0).step_by(step.0 as usize).map(Tokens);
        let mut sizes: Vec<Tokens> = steps.chain([current.limit, current.window]).collect();
        sizes.sort_unstable();
        sizes.dedup();
        let place = sizes.partition_point(|&size| size < current.window);
        let own_trigger = |size| current.trigger.filter(|_| size == current.window);
        let trigger = |size| own_trigger(size).or(self.threshold(Some(size)).trigger).unwrap_or(size);
        let window = |size| Window { size, trigger: trigger(size) };
        (sizes.into_iter().map(window).collect(), place)
    }
}

/// The model that did most of the recent work.
pub(crate) fn leading_model(history: &History<Costs>, facts: &Facts) -> ModelSpec {
    history
        .recent_models()
        .first()
        .map_or_else(|| facts.model("default"), |(model, _)| as_last_run(&model.id, history, facts))
}

/// With its wide context, if its newest session had that.
fn as_last_run(id: &str, history: &History<Costs>, facts: &Facts) -> ModelSpec {
    let own = history.sessions.iter().filter(|session| session.limits.model.id == id);
    let usual = facts.model(id);
    let is_wide =
        own.max_by_key(|session| session.timeline.ended()).is_some_and(|newest| newest.limits.limit > usual.limit);
    if is_wide { facts.model(&format!("{id}[1m]")) } else { usual }
}

/// Replays the sessions, each of which must have a call, under every window. Each other model that matters gets its advice.
pub(crate) fn tune(history: &History<Costs>, setup: &Setup, notices: &mut Notices) -> Tuning {
    let mut tuning = for_one_model(history, setup, notices);
    let recent = history.recent_models();
    let matters =
        |other: &OtherModel| recent.iter().any(|(model, share)| model.id == *other.model && *share >= MATTERING_SHARE);
    for other in tuning.other_models.iter_mut().filter(|other| setup.session.is_none() && matters(other)) {
        let model = as_last_run(&other.model, history, setup.facts);
        let own = Setup { model, window: None, with_backtest: false, ..setup.clone() };
        other.recommendation = Some(for_one_model(history, &own, &mut Notices::default()).recommendation);
    }
    tuning
}

fn for_one_model(history: &History<Costs>, setup: &Setup, notices: &mut Notices) -> Tuning {
    let (model, prices) = (&setup.model, &setup.facts.prices);
    notices.extend(
        [model.notice(), prices.tariff(model).notice(model), vocabulary_notice(history, model)].into_iter().flatten(),
    );
    let experience = Experience::new(history, prices);
    let (priors, own_compactions) = experience.priors(model, None);
    let (threshold, reason) = setup.current(history);
    let (windows, current) = setup.windows(&threshold);
    let sweep = Sweep {
        windows: &windows,
        tariff: prices.tariff(model),
        priors: &priors,
        client: setup.facts.compaction(None),
    };
    let families = sweep.families(history);
    let totals = add_up(&families, windows.len());
    let sent =
        |session: &Session<Costs>| (session.limits.recorded_window(), session.counted_calls().map(Call::context).sum());
    let curve = points(&sweep, &totals, current, usual_window(history.sessions.iter().map(sent)));
    let mut recommendation = recommend::recommend(&curve, current, &families);
    recommendation.fix = recommendation.window.and_then(|_| obstacle(&setup.threshold(None)));
    let recommended = windows.iter().position(|window| Some(window.size) == recommendation.window);
    let backtest = setup.with_backtest.then(|| backtest::rows(history, &experience, setup));
    Tuning {
        model: Name::new(&model.id),
        model_name: model.name(),
        model_limit: threshold.limit,
        sessions: history.sessions.len(),
        families: history.families,
        calls: history.sessions.iter().map(|session| session.counted_calls().count()).sum(),
        basis: Basis::Estimated,
        prices_checked: prices.checked,
        current: Current {
            window: threshold.window,
            cost: curve[current].cost,
            trigger_tokens: threshold.trigger,
            reason,
            observed: drift::observed(history, &setup.threshold(setup.window), setup),
        },
        curve,
        recommendation,
        assumptions: assumptions(&priors, own_compactions),
        losses: losses(&totals[current], recommended.map(|place| &totals[place])),
        other_models: other_models(history, model),
        backtest_summary: backtest.as_deref().map(backtest::summary),
        backtest,
    }
}

pub(super) fn is_unsafe(thrashing: usize, all: usize) -> bool {
    thrashing as f64 > THRASHING_SHARE * all as f64
}

fn add_up(families: &[Vec<Total>], windows: usize) -> Vec<Total> {
    let total = |window: usize| {
        let mut sum = Total::default();
        families.iter().for_each(|family| sum.add(&family[window]));
        let thrashing = families.iter().filter(|family| family[window].thrashes).count();
        Total { thrashes: is_unsafe(thrashing, families.len()), ..sum }
    };
    (0..windows).map(total).collect()
}

fn points(sweep: &Sweep, totals: &[Total], current: usize, usual_window: Tokens) -> Vec<Point> {
    let point = |(window, total): (&Window, &Total)| Point {
        window: window.size,
        cost: sweep.tariff.dollars(total.middle),
        weighted_tokens: sweep.tariff.input_tokens(total.middle),
        saving: saving(total.middle, totals[current].middle),
        compactions: total.compactions,
        sessions_affected: total.sessions_affected,
        wait_seconds: total.compactions * sweep.priors.seconds.middle,
        reread_tokens: sweep.priors.reread.middle * total.compactions,
        rules_lost: times_lost(&total.losses, LossKind::Rule),
        skills_lost: times_lost(&total.losses, LossKind::Skill),
        thrashes: total.thrashes,
        is_extrapolation: window.size > usual_window,
    };
    sweep.windows.iter().zip(totals).map(point).collect()
}

/// The window that the middle one of all context tokens was sent under.
pub(super) fn usual_window(sent_under: impl Iterator<Item = (Tokens, Tokens)>) -> Tokens {
    let mut sent: BTreeMap<Tokens, Tokens> = BTreeMap::new();
    sent_under.for_each(|(window, tokens)| *sent.entry(window).or_default() += tokens);
    let (half, mut so_far) = (sent.values().copied().sum::<Tokens>() / 2, Tokens::ZERO);
    let middle = sent.into_iter().find(|(_, tokens)| {
        so_far += *tokens;
        so_far > half
    });
    middle.map_or(Tokens::ZERO, |(window, _)| window)
}

/// What would keep `/autocompact`, which writes to the user's settings, from taking effect.
fn obstacle(configured: &Threshold) -> Option<Message> {
    match configured.source {
        _ if configured.is_switched_off => {
            Some("Auto-compaction is off; turn it on first, or the window does nothing.".into())
        }
        Source::Variable => Some("CLAUDE_CODE_AUTO_COMPACT_WINDOW outranks this command; unset it first.".into()),
        Source::Settings(scope) if scope > Scope::User => {
            Some(message!("The window in {} outranks this command; change or remove it there.", scope.label()))
        }
        _ => None,
    }
}

fn assumptions(priors: &Priors, own_compactions: usize) -> Assumptions {
    Assumptions {
        restored_tokens: priors.restored.middle,
        reread_tokens: priors.reread.middle,
        summary_tokens: priors.summary.middle,
        seconds: priors.seconds.middle,
        own_compactions,
    }
}

fn losses(current: &Total, recommended: Option<&Total>) -> Vec<Loss> {
    let mut either = current.clone();
    recommended.iter().for_each(|total| either.add(total));
    let loss = |key: &(LossKind, String, _)| {
        let times = |total: &Total| total.losses.get(key).copied().unwrap_or(0);
        let (kind, subject, fate) = key.clone();
        let (path, name) = if kind == LossKind::Rule {
            (Some(FilePath::new(subject)), None)
        } else {
            (None, Some(Name::new(subject)))
        };
        Loss { kind, path, name, fate, current: times(current), recommended: recommended.map(times) }
    };
    let mut losses: Vec<Loss> = either.losses.keys().map(loss).collect();
    losses.sort_by_key(|loss| Reverse((loss.recommended, loss.current)));
    losses
}

fn calls_by_model(history: &History<Costs>) -> Vec<(&ModelSpec, usize)> {
    let mut models: BTreeMap<&str, (&ModelSpec, usize)> = BTreeMap::new();
    for session in &history.sessions {
        for model in session.counted_calls().map(|call| session.timeline.model_of(call)) {
            models.entry(&model.id).or_insert((model, 0)).1 += 1;
        }
    }
    models.into_values().collect()
}

fn other_models(history: &History<Costs>, tuned: &ModelSpec) -> Vec<OtherModel> {
    let mut others = calls_by_model(history);
    others.retain(|(model, _)| model.id != tuned.id && !model.id.is_empty());
    others.sort_by_key(|(_, calls)| Reverse(*calls));
    let other = |(model, calls): (&ModelSpec, usize)| OtherModel {
        model: Name::new(&model.id),
        model_name: model.name(),
        calls,
        command: message!("ctxplan tune --model {}", Name::new(shell_word(&Name::new(&model.id)))),
        recommendation: None,
    };
    others.into_iter().map(other).collect()
}

fn vocabulary_notice(history: &History<Costs>, tuned: &ModelSpec) -> Option<Notice> {
    let models = calls_by_model(history);
    let all: usize = models.iter().map(|(_, calls)| calls).sum();
    let foreign: usize =
        models.iter().filter(|(model, _)| is_earlier(model) != is_earlier(tuned)).map(|(_, calls)| calls).sum();
    (foreign * 10 > all).then(|| {
        let share = percent(foreign as u64, all as u64);
        let message = message!("{} of the calls were made by models that count tokens differently, and are replayed at their recorded sizes; \
             --since leaves out older sessions", share);
        Notice::new("other-vocabulary", message)
    })
}
