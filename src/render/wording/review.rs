//! What is said about a review.

use jiff::civil::Date;

use crate::model::figure::{dollars, fraction, plural};
use crate::model::message::quoted;
use crate::model::size::{short, short_signed};
use crate::model::{Figure, paths};
use crate::render::chart::whatif::about;
use crate::report::breakdown::Group;
use crate::report::review::{AdviceBacktest, PeriodSplit, Promise, Review, Shift, SplitVerdict, StartupCause};
use crate::report::sessions::TotalComparison;

/// A smaller saving is none to speak of.
const NOTICEABLE: f64 = 0.005;
/// A promise of this much of the saving needs no sentence of its own.
const NEARLY_ALL: f64 = 0.9;

pub(crate) fn subject(review: &Review) -> String {
    let (period, with_year) = (&review.period, |day: Date| Figure::day(day, day.year() + 1));
    let days = match period.first_day.zip(period.last_day) {
        _ if period.is_last_30_days => "Last 30 days".to_owned(),
        Some((first, last)) if first == last => with_year(last).into(),
        Some((first, last)) => format!("{} to {}", Figure::day(first, last.year()), with_year(last)),
        None => "Undated".to_owned(),
    };
    let cost = match review.cost {
        Some(cost) => format!("{} at list prices", dollars(cost)),
        None if review.priced_cost > 0.0 => {
            format!("{} at list prices, and calls of unknown cost", dollars(review.priced_cost))
        }
        None => "cost unknown".to_owned(),
    };
    format!("{days} · {} · {cost}", plural(review.sessions, "session"))
}

pub(crate) fn client_total(client: &TotalComparison) -> String {
    let billed = client.billed.map(|billed| format!(", and the bill {}", dollars(billed))).unwrap_or_default();
    let guess = if client.is_guessed { " It had to guess a model's price." } else { "" };
    let (sessions, total) = (plural(client.sessions, "session"), dollars(client.total));
    format!("Claude Code's own total for {sessions} is {total}{billed}.{guess}")
}

pub(crate) fn finding(review: &Review) -> String {
    let saved = || {
        let baseline = review.cost.filter(|_| review.premise.is_none());
        let amount = baseline.map(|cost| format!(", or {}", dollars(cost * review.together.saving)));
        format!("would have saved {}{}", about(&review.together), amount.unwrap_or_default())
    };
    let was_decided = review.backtest_summary.as_ref().is_some_and(|summary| summary.is_decisive);
    match review.changes.len() {
        0 if was_decided => {
            "There is nothing to change: no change saves 1% on both halves of these sessions".to_owned()
        }
        0 => "There is nothing to change: no change that was tried saves 1% and is sure to save".to_owned(),
        _ if review.together.saving < NOTICEABLE => {
            "The window that is set today would cost more than these sessions did".to_owned()
        }
        1 => format!("One change {}", saved()),
        count => format!("{count} changes together {}", saved()),
    }
}

/// What to expect, and how far the advice was tried on sessions that it was not chosen on.
pub(crate) fn proof(review: &Review) -> Vec<String> {
    let is_less = review.promised < review.together.saving * NEARLY_ALL;
    let promise = is_less.then(|| {
        let promised = fraction(review.promised);
        format!("Count on {promised} from now on: sessions differ, and today's set-up may save a part already.")
    });
    let test = match &review.backtest_summary {
        Some(summary) if !review.backtest.is_empty() => Some(backtest(summary)),
        _ if review.changes.is_empty() => None,
        Some(summary) if summary.is_decisive => None,
        _ => Some("These sessions are too few to keep half of them for a test.".to_owned()),
    };
    let bills = review.agents.iter().map(|agent| format!("{} has {}", agent.label, fraction(agent.share)));
    let shares = (review.agents.len() > 1 && !review.changes.is_empty()).then(|| {
        format!(
            "Each change is a share of its own agent's bill. Of the whole, {}.",
            bills.collect::<Vec<_>>().join(" and ")
        )
    });
    promise.into_iter().chain(test).chain(shares).collect()
}

pub(crate) fn backtest(summary: &AdviceBacktest) -> String {
    let outcome = match summary.delivered {
        delivered if delivered < 0.0 => format!("cost {} more", fraction(-delivered)),
        delivered => format!("saved {}", fraction(delivered)),
    };
    let (earlier, promised) = (plural(summary.earlier_sessions, "session"), fraction(summary.promised));
    format!(
        "Chosen on the first {earlier}, the advice promised {promised} and {outcome} on the last {}.",
        summary.later_sessions
    )
}

fn causes(causes: &[StartupCause], most: usize) -> String {
    let cause = |cause: &StartupCause| {
        format!("{} ({}{})", cause.label, if cause.tokens > 0 { "+" } else { "" }, short_signed(cause.tokens))
    };
    causes.iter().take(most).map(cause).collect::<Vec<_>>().join("; ")
}

fn shift(shift: &Shift, most_causes: usize, this_year: i16) -> String {
    let verb = if shift.after_tokens > shift.before_tokens { "rose" } else { "fell" };
    let when = match shift.last_before == shift.first_after {
        true => format!("on {}", Figure::day(shift.first_after, this_year)),
        false => format!(
            "between {} and {}",
            Figure::day(shift.last_before, this_year),
            Figure::day(shift.first_after, this_year)
        ),
    };
    let (project, before, after) =
        (paths::file_name(&shift.project), short(shift.before_tokens), short(shift.after_tokens));
    format!("Startup in {project} {verb} from {before} to {after} {when}: {}.", causes(&shift.causes, most_causes))
}

fn promise(promise: &Promise, this_year: i16) -> String {
    let outcome = match (promise.measured_tokens, promise.sessions) {
        (Some(tokens), 1) => format!("and the session since shows {}", short_signed(tokens)),
        (Some(tokens), sessions) => format!("and the {sessions} sessions since show {}", short_signed(tokens)),
        (None, 0) => "and no session has begun since".to_owned(),
        (None, _) => "but no earlier session of the same model is here to compare with".to_owned(),
    };
    let (project, day, tokens) = (
        paths::file_name(&promise.project),
        Figure::day(promise.day, this_year),
        short_signed(promise.promised_tokens),
    );
    format!("Your {} of {project} on {day} promised {tokens} a call, {outcome}.", promise.command)
}

pub(crate) fn verdict(split: &PeriodSplit, this_year: i16) -> String {
    let verdict = match split.verdict {
        SplitVerdict::Better => "Better",
        SplitVerdict::Worse => "Worse",
        SplitVerdict::Unclear => "Unclear",
    };
    format!("{verdict} since {}. {}", Figure::day(split.day, this_year), split.reason)
}

/// The change in the cost of a call, and what changed the startup load.
pub(crate) fn split_figures(split: &PeriodSplit, most_causes: usize) -> Vec<String> {
    let signed = |change: f64| format!("{:+.0}%", change * 100.0);
    let call = split.change_low.zip(split.change_high).map(|(low, high)| {
        let [change, low, high] = [split.change, low.max(-1.0), high].map(signed);
        format!("A call: {change} ({low} to {high}), all at the prices of {}.", split.model_name)
    });
    let startup = (!split.causes.is_empty()).then(|| format!("Startup: {}.", causes(&split.causes, most_causes)));
    call.into_iter().chain(startup).collect()
}

pub(crate) fn dearest(review: &Review) -> String {
    let part = |group: &Option<Group>, name: fn(&str) -> String| {
        group.as_ref().map(|group| format!("{} ({})", name(&group.label), fraction(group.share)))
    };
    let has_projects = review.dearest.project.as_ref().is_some_and(|project| project.share < 1.0);
    let parts = [
        part(&review.dearest.project, |project| format!("the project {project}")).filter(|_| has_projects),
        part(&review.dearest.day, str::to_owned),
        part(&review.dearest.session, |title| quoted(title, 36).to_string()),
    ];
    format!("Dearest: {}.", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

pub(crate) fn rebuilds(review: &Review) -> Option<String> {
    let rebuilds = &review.rebuilds;
    let amount = rebuilds.cost.map(|cost| format!(" ({})", dollars(cost))).unwrap_or_default();
    let (share, calls) = (fraction(rebuilds.share), plural(rebuilds.calls, "call"));
    (rebuilds.calls > 0).then(|| format!("Of the whole bill, {share}{amount} rebuilt the cache, in {calls}."))
}

/// The latest `most` of the shifts, and of the trims.
pub(crate) fn startup_news(review: &Review, most: usize, most_causes: usize) -> impl Iterator<Item = String> {
    let this_year = review.period.this_year;
    let shifts = review.shifts.iter().take(most).map(move |own| shift(own, most_causes, this_year));
    shifts.chain(review.promises.iter().take(most).map(move |own| promise(own, this_year)))
}
