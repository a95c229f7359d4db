//! A record and its replay, one over the other.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;

use super::canvas::{ACCENT, BEFORE, Point};
use super::plot::{COLUMNS, Dot, Mark, Plot, round_ticks, thin};
use super::tune::dollars;
use super::{Canvas, Chart};
use crate::model::Tokens;
use crate::model::figure::{self, duration, fraction, plural};
use crate::model::size::{grouped, short};
use crate::model::text::excerpt;
use crate::report::whatif::{CallPair, Saving, SessionPair, WhatIf};

const MOST_DATES: usize = 4;
const NAME_COLUMNS: usize = 32;

impl Chart for WhatIf {
    fn chart(&self) -> Canvas {
        let changes: Vec<&str> = self.changes.iter().map(|change| change.as_str()).collect();
        let subtitle = format!("{} · {}", subject(self), changes.join(", "));
        let mut canvas = Canvas::new(&finding(self), subtitle.trim_end_matches(" · "));
        canvas.legend([(BEFORE, &*baseline_name(self).to_lowercase()), (ACCENT, "changed (estimated by replay)")]);
        canvas.plot(&runs(self), 300.0);
        canvas.footnote(&trade(self));
        canvas
    }
}

pub(crate) fn baseline_name(report: &WhatIf) -> &'static str {
    if report.premise.is_some() { "Baseline" } else { "Recorded" }
}

pub(crate) fn subject(report: &WhatIf) -> String {
    match &report.sessions[..] {
        [session] => {
            let title = excerpt(session.title.as_deref().unwrap_or(&session.id), 60);
            format!("{title} · {}", plural(report.calls.len(), "call"))
        }
        sessions => plural(sessions.len(), "session").into(),
    }
}

/// `-17%` for a saving of 0.17.
pub(crate) fn change_in_cost(saving: f64) -> String {
    let size = fraction(saving.abs());
    let sign = match saving {
        _ if &*size == "0%" => "",
        0.0.. => "-",
        _ => "+",
    };
    format!("{sign}{size}")
}

/// `about 17% (12% to 21%)`.
pub(crate) fn about(saving: &Saving) -> String {
    let (low, high) = (fraction(saving.saving_low), fraction(saving.saving_high));
    let range = if low == high { String::new() } else { format!(" ({low} to {high})") };
    format!("about {}{range}", fraction(saving.saving))
}

pub(crate) fn finding(report: &WhatIf) -> String {
    let Saving { saving, saving_low, saving_high } = report.saving;
    let extra = Saving { saving: -saving, saving_low: -saving_high, saving_high: -saving_low };
    match (saving_low > 0.0, saving_high < 0.0) {
        _ if report.changes.is_empty() && report.premise.is_some() => "No change was given".to_owned(),
        _ if report.changes.is_empty() => "No change was given, so this is the record".to_owned(),
        _ if saving_low == 0.0 && saving_high == 0.0 => "This would have changed nothing".to_owned(),
        _ if saving_low.abs().max(saving_high.abs()) < 0.001 => {
            "This would have changed the cost by under 0.1%".to_owned()
        }
        (true, _) => format!("This would have saved {}", about(&report.saving)),
        (_, true) => format!("This would have added {} to the cost", about(&extra)),
        _ => format!("This might have saved nothing: {}", about(&report.saving)),
    }
}

pub(crate) fn trade(report: &WhatIf) -> String {
    let (before, after) = (&report.baseline, &report.changed);
    let cost = before.cost.zip(after.cost);
    let cost =
        cost.map(|(was, is)| format!("Cost at API list prices {} → {}. ", figure::dollars(was), figure::dollars(is)));
    format!(
        "{}Compactions {} → {}, waiting {} → {}, losses of a rule {} → {}.{}",
        cost.unwrap_or_default(),
        before.compactions,
        after.compactions,
        duration(before.wait_seconds),
        duration(after.wait_seconds),
        before.rules_lost,
        after.rules_lost,
        report.premise.as_ref().map(|premise| format!(" {premise}")).unwrap_or_default()
    )
}

/// The changed run over the recorded one.
pub(crate) fn runs(report: &WhatIf) -> Plot {
    if report.calls.is_empty() { costs(report) } else { contexts(&report.calls) }
}

/// While a subagent works, the session's own context stays as it is.
fn contexts(calls: &[CallPair]) -> Plot {
    let baseline: Vec<f64> = calls.iter().map(|call| call.baseline_tokens.float()).collect();
    let held = |last: &mut Tokens, call: &CallPair| {
        *last = call.changed_tokens.unwrap_or(*last);
        Some(last.float())
    };
    let changed: Vec<f64> = calls.iter().scan(Tokens::ZERO, held).collect();
    both(
        &baseline,
        &changed,
        1.0,
        |tokens| short(Tokens::from_float(tokens)).into(),
        "Call (the lines are its context, in tokens)",
    )
}

fn costs(report: &WhatIf) -> Plot {
    let whole = report.baseline.cost.unwrap_or(100.0);
    let so_far = |share: fn(&SessionPair) -> f64| -> Vec<f64> {
        let add = |sum: &mut f64, session| {
            *sum += share(session) * whole;
            Some(*sum)
        };
        [0.0].into_iter().chain(report.sessions.iter().scan(0.0, add)).collect()
    };
    let label = |amount: f64| if report.baseline.cost.is_some() { dollars(amount) } else { format!("{amount:.0}%") };
    let (baseline, changed) = (so_far(|session| session.share), so_far(|session| session.changed_share));
    let plot = both(
        &baseline,
        &changed,
        0.01,
        label,
        "Sessions by the day of their start, in UTC (the lines are the cost so far)",
    );
    Plot { x_ticks: dates(&report.sessions), dots: dearest(&report.sessions, &plot.earlier_line), ..plot }
}

/// The days of a few sessions, each under the middle of its step.
fn dates(sessions: &[SessionPair]) -> Vec<Mark> {
    let day = |session: &SessionPair| session.started.map(|time| TimeZone::UTC.to_datetime(time).date());
    let years: BTreeSet<i16> = sessions.iter().filter_map(day).map(|day| day.year()).collect();
    let format = if years.len() > 1 { "%-d %b %Y" } else { "%-d %b" };
    let stride = sessions.len().div_ceil(MOST_DATES).max(1);
    let mark = |(place, session): (usize, &SessionPair)| {
        Some(Mark {
            at: (place as f64 + 0.5) / sessions.len() as f64,
            label: day(session)?.strftime(format).to_string(),
        })
    };
    sessions.iter().enumerate().skip(stride / 2).step_by(stride).filter_map(mark).collect()
}

/// The dearest session by name, at the top of its step.
fn dearest(sessions: &[SessionPair], line: &[Point]) -> Vec<Dot> {
    let found = sessions.iter().enumerate().max_by(|(_, one), (_, other)| one.share.total_cmp(&other.share));
    let dot = |(place, session): (usize, &SessionPair)| {
        let end = (place + 1) as f64 / sessions.len() as f64;
        let label = excerpt(session.title.as_deref().unwrap_or(&session.id), NAME_COLUMNS);
        Some(Dot { at: *line.iter().find(|(x, _)| *x >= end - f64::EPSILON)?, label, is_best: false, is_below: false })
    };
    found.and_then(dot).into_iter().collect()
}

fn both(
    baseline: &[f64],
    changed: &[f64],
    least_step: f64,
    label: impl Fn(f64) -> String,
    x_title: &'static str,
) -> Plot {
    let top = baseline.iter().chain(changed).copied().fold(least_step, f64::max) * 1.08;
    let last = baseline.len().saturating_sub(1).max(1) as f64;
    let line = |values: &[f64]| -> Vec<Point> {
        // None is negative, so their bits are in their order.
        let kept = thin(0..values.len(), values.len().div_ceil(COLUMNS).max(1), |index| values[index].to_bits());
        kept.into_iter().map(|index| (index as f64 / last, values[index] / top)).collect()
    };
    Plot {
        earlier_line: line(baseline),
        line: line(changed),
        x_ticks: round_ticks(last, 1.0, |number| grouped(number as u64)),
        y_ticks: round_ticks(top, least_step, label),
        x_title,
        ..Plot::default()
    }
}
