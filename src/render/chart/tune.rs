//! Cost and compactions under each auto-compact window.

use super::plot::{Dot, Mark, Plot, below_top, round_ticks};
use super::whatif::about;
use super::{Canvas, Chart};
use crate::model::figure::{self, duration, fraction, plural};
use crate::model::size::{grouped, short};
use crate::model::{Figure, Tokens};
use crate::report::tune::{CurvePoint, Tuning};

const WINDOW_TICKS: [u64; 8] = [100_000, 150_000, 200_000, 300_000, 400_000, 500_000, 700_000, 1_000_000];

impl Chart for Tuning {
    fn chart(&self) -> Canvas {
        let (sessions, calls) = (plural(self.sessions, "session"), plural(self.calls, "call"));
        let subtitle = format!("Estimated by replaying {sessions} ({calls}) under each window · {}", self.model_name);
        let mut canvas = Canvas::new(&finding(self), &subtitle);
        canvas.y -= 12.0;
        canvas.heading(cost_title(self));
        if self.curve.iter().any(|point| point.compactions > 0) {
            canvas.plot(&Plot { x_title: "", ..cost_curve(self) }, 240.0);
            canvas.heading("Automatic compactions");
            canvas.plot(&compaction_curve(self), 110.0);
        } else {
            canvas.plot(&cost_curve(self), 240.0);
        }
        [trade(self), caption(self)].iter().filter(|note| !note.is_empty()).for_each(|note| canvas.footnote(note));
        canvas
    }
}

pub(crate) fn finding(tuning: &Tuning) -> String {
    let (current, advice) = (short(tuning.current.window), &tuning.recommendation);
    let finding = match advice.window.map(short) {
        None => format!("Keep the window at {current}"),
        Some(window) if advice.saving.saving >= 0.005 => {
            format!("A {window} window for {} would have saved {}", tuning.model_name, about(&advice.saving))
        }
        Some(window) => format!("Change the window from {current} to {window}"),
    };
    if advice.is_provisional { format!("{finding} (provisional)") } else { finding }
}

/// What the savings are counted against.
pub(crate) fn baseline(tuning: &Tuning) -> &'static str {
    if tuning.premise.is_some() { "baseline" } else { "as run" }
}

/// A sentence for where other models made some of the bill.
pub(crate) fn share_of_bill(tuning: &Tuning) -> Option<String> {
    let (model, share) = (&tuning.model_name, fraction(tuning.model_share));
    (tuning.model_share < 0.995)
        .then(|| format!("Costs and savings are of the whole bill, of which {model} made {share}."))
}

/// What the recommended window costs in other ways than money.
pub(crate) fn trade(tuning: &Tuning) -> String {
    let now = &tuning.as_run;
    let Some(then) = tuning.recommendation.window.and_then(|window| tuning.point(window)) else { return String::new() };
    let change = |name: &str, figure: &dyn Fn(&CurvePoint) -> Figure| {
        Some(format!("{name} {} → {}", figure(now), figure(then))).filter(|_| figure(now) != figure(then))
    };
    let changes = [
        change("compactions", &|point| grouped(point.all_compactions())),
        change("waiting", &|point| duration(point.wait_seconds)),
        change("tokens read again", &|point| short(point.reread_tokens)),
        change("losses of a rule", &|point| grouped(point.rules_lost)),
        change("skills cut", &|point| grouped(point.skills_lost)),
    ];
    let changes: Vec<String> = changes.into_iter().flatten().collect();
    if changes.is_empty() {
        return String::new();
    }
    format!("At {}: {}.", short(then.window), changes.join(", "))
}

pub(crate) fn cost_title(tuning: &Tuning) -> &'static str {
    match tuning.current.cost {
        Some(_) => "Cost at API list prices",
        None => "Cost in uncached input tokens (some calls have no price)",
    }
}

pub(crate) fn caption(tuning: &Tuning) -> String {
    let notes = [
        (tuning.curve.iter().all(|point| point.compactions == 0), "No window would compact these sessions."),
        (tuning.curve.iter().any(|point| point.thrashes), "In the shaded zone, sessions would compact over and over."),
        (
            tuning.curve.iter().any(|point| point.is_extrapolation),
            "The dashed part is larger than the windows that most of these sessions ran under.",
        ),
    ];
    let notes = notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| (*note).to_owned());
    let premise = tuning.premise.as_deref().map(str::to_owned);
    as_run(tuning).into_iter().chain(premise).chain(share_of_bill(tuning)).chain(notes).collect::<Vec<_>>().join(" ")
}

/// The baseline in words, where no window of the curve stands for it.
fn as_run(tuning: &Tuning) -> Option<String> {
    let point = Some(&tuning.as_run).filter(|_| !tuning.is_current_as_run())?;
    let cost = point.cost.map_or_else(|| short(point.weighted_tokens), figure::dollars);
    let compactions = plural(point.all_compactions() as usize, "compaction");
    let baseline = if tuning.premise.is_some() { "the baseline" } else { "the sessions as they ran" };
    Some(format!("Savings are counted against {baseline}: {cost}, with {compactions}."))
}

pub(crate) fn dollars(cost: f64) -> String {
    let is_whole = cost >= 100.0 || cost.fract() == 0.0;
    if is_whole { format!("${}", grouped(cost.round() as u64)) } else { format!("${cost:.2}") }
}

pub(crate) fn cost_curve(tuning: &Tuning) -> Plot {
    let is_priced = tuning.current.cost.is_some();
    let label = |cost: f64| if is_priced { dollars(cost) } else { short(Tokens::from_float(cost)).into() };
    let cost = |point: &CurvePoint| point.cost.unwrap_or(point.weighted_tokens.float());
    let mut plot = curve(tuning, cost, if is_priced { 0.01 } else { 1.0 }, label);
    for (dot, point) in plot.dots.iter_mut().zip(chosen(tuning)) {
        let name = if dot.is_best { "recommended" } else { "current" };
        dot.label = format!("{name} {}: {}", short(point.window), label(cost(point)));
        dot.is_below = dot.is_best;
    }
    if plot.y_ticks.iter().any(|tick| tick.label.starts_with('$') && tick.label.contains('.')) {
        plot.y_ticks.iter_mut().filter(|tick| !tick.label.contains('.')).for_each(|tick| tick.label += ".00");
    }
    plot.zone.iter_mut().for_each(|zone| zone.label = "thrashes".to_owned());
    plot
}

fn compaction_curve(tuning: &Tuning) -> Plot {
    let mut plot = curve(tuning, |point| point.compactions as f64, 1.0, |count| grouped(count as u64).into());
    // The plot is low: every other rule is enough.
    let step = if plot.y_ticks.len() > 4 { 2 } else { 1 };
    plot.y_ticks = plot.y_ticks.into_iter().step_by(step).collect();
    plot.dots.iter_mut().zip(chosen(tuning)).for_each(|(dot, point)| dot.label = grouped(point.compactions).into());
    plot
}

/// The current window, then the recommended one.
fn chosen(tuning: &Tuning) -> impl Iterator<Item = &CurvePoint> {
    [Some(tuning.current.window), tuning.recommendation.window].into_iter().filter_map(|window| tuning.point(window?))
}

/// Windows are on a logarithmic axis, since the curve bends among the small ones.
fn curve(tuning: &Tuning, value: impl Fn(&CurvePoint) -> f64, least_step: f64, label: impl Fn(f64) -> String) -> Plot {
    let points = &tuning.curve;
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return Plot::default() };
    let span = (last.window.float() / first.window.float()).ln().max(f64::EPSILON);
    let x = |window: Tokens| (window.float() / first.window.float()).ln() / span;
    // Thrashing costs many times more, and would flatten the part that one can choose from.
    let in_view = points.iter().filter(|point| !point.thrashes).chain(chosen(tuning));
    let top = in_view.map(&value).fold(3.0 * least_step, f64::max) * 1.3;
    let place = |point: &CurvePoint| (x(point.window), value(point) / top);
    let evidence = points.iter().position(|point| point.is_extrapolation).unwrap_or(points.len());
    let safe = points.iter().rposition(|point| point.thrashes).map(|index| points.get(index + 1).unwrap_or(last));
    let ticks = WINDOW_TICKS.into_iter().map(Tokens).filter(|window| (first.window..=last.window).contains(window));
    let dot = |point: &CurvePoint| Dot {
        at: place(point),
        label: String::new(),
        is_best: point.window != tuning.current.window,
        is_below: false,
    };
    Plot {
        line: below_top(points[..evidence].iter().map(place).collect()),
        dashed_line: below_top(points[evidence.saturating_sub(1)..].iter().map(place).collect()),
        x_ticks: ticks.map(|window| Mark { at: x(window), label: short(window).into() }).collect(),
        y_ticks: round_ticks(top, least_step, label),
        x_title: "Auto-compact window (logarithmic)",
        zone: safe.map(|point| Mark { at: x(point.window), label: String::new() }),
        dots: chosen(tuning).map(dot).collect(),
        ..Plot::default()
    }
}
