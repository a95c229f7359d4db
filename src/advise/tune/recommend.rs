//! From the curve to one window, or to none.

use super::curve::Total;
use crate::facts::prices::rounded;
use crate::model::size::short;
use crate::model::statistics::{Draws, quantile};
use crate::model::{Message, Tokens};
use crate::report::tune::{Point, Recommendation};

/// What a larger window may cost over the cheapest. It pays for less waiting and fewer lost instructions.
const MARGIN: f64 = 0.10;
/// A smaller saving is within the replay's own error.
pub(crate) const WORTHWHILE: f64 = 0.10;
const RESAMPLES: usize = 1000;
const ENOUGH_FAMILIES: usize = 10;

pub(crate) fn saving(cost: f64, current: f64) -> f64 {
    if current > 0.0 { rounded(1.0 - cost / current) } else { 0.0 }
}

/// `current` and the lists in `families` index `curve`.
pub(super) fn recommend(curve: &[Point], current: usize, families: &[Vec<Total>]) -> Recommendation {
    let costs: Vec<Vec<f64>> =
        families.iter().map(|family| family.iter().map(|total| total.middle).collect()).collect();
    let safe: Vec<usize> = (0..curve.len()).filter(|&index| !curve[index].thrashes).collect();
    let choice = choose(&sum(costs.iter(), curve.len()), &safe);
    let range = choice.map(|choice| resample(families, &costs, &safe, choice.pick, current)).unwrap_or_default();
    let candidate = choice.map(|choice| &curve[choice.pick]);
    let (is_advised, reason) = verdict(candidate, &curve[current], range.saving_low);
    let window = candidate.filter(|_| is_advised).map(|point| point.window);
    let saving = candidate.map_or(0.0, |point| point.saving);
    Recommendation {
        window,
        command: window.map(autocompact_line),
        saving,
        saving_low: range.saving_low.min(saving),
        saving_high: range.saving_high.max(saving),
        reason,
        candidate_window: candidate.map(|point| point.window),
        window_low: range.pick_low.map(|index| curve[index].window),
        window_high: range.pick_high.map(|index| curve[index].window),
        cheapest_window: choice.map(|choice| curve[choice.cheapest].window),
        smallest_safe_window: safe.first().map(|&index| curve[index].window),
        is_provisional: families.len() < ENOUGH_FAMILIES,
        is_extrapolation: candidate.is_some_and(|point| point.is_extrapolation),
        fix: None,
    }
}

/// The exact window, which `short` would round above a million.
pub(crate) fn autocompact_line(window: Tokens) -> Message {
    let is_millions = window.0.is_multiple_of(1_000_000);
    message!(
        "/autocompact {}",
        if is_millions { Message::of(short(window)) } else { message!("{}k", window.float() / 1000.0) }
    )
}

#[derive(Clone, Copy)]
pub(crate) struct Choice {
    cheapest: usize,
    pub(crate) pick: usize,
}

pub(crate) fn choose(costs: &[f64], safe: &[usize]) -> Option<Choice> {
    let cheapest = *safe.iter().rev().min_by(|&&a, &&b| costs[a].total_cmp(&costs[b]))?;
    let pick = *safe.iter().rfind(|&&index| costs[index] <= costs[cheapest] * (1.0 + MARGIN))?;
    Some(Choice { cheapest, pick })
}

fn sum<'a>(families: impl Iterator<Item = &'a Vec<f64>>, windows: usize) -> Vec<f64> {
    let mut sums = vec![0.0; windows];
    for costs in families {
        sums.iter_mut().zip(costs).for_each(|(sum, cost)| *sum += cost);
    }
    sums
}

#[derive(Default)]
struct Range {
    pick_low: Option<usize>,
    pick_high: Option<usize>,
    saving_low: f64,
    saving_high: f64,
}

/// How the pick and its saving would vary, had the user's sessions been another draw of the same kind.
fn resample(families: &[Vec<Total>], costs: &[Vec<f64>], safe: &[usize], pick: usize, current: usize) -> Range {
    let mut draws = Draws::default();
    let (mut picks, mut worst, mut best) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..RESAMPLES {
        let drawn: Vec<usize> = families.iter().map(|_| draws.below(families.len())).collect();
        let sums = sum(drawn.iter().map(|&family| &costs[family]), costs[0].len());
        picks.extend(choose(&sums, safe).map(|choice| choice.pick));
        let saving_in = |case: fn(&Total) -> f64| {
            let cost = |window: usize| drawn.iter().map(|&family| case(&families[family][window])).sum();
            saving(cost(pick), cost(current))
        };
        // Dear compactions shrink the saving of a smaller window, and swell that of a larger one.
        let (dear, cheap) = (saving_in(|total| total.high), saving_in(|total| total.low));
        worst.push(dear.min(cheap));
        best.push(dear.max(cheap));
    }
    Range {
        pick_low: quantile(picks.clone(), 0.05),
        pick_high: quantile(picks, 0.95),
        saving_low: quantile(worst, 0.05).unwrap_or(0.0),
        saving_high: quantile(best, 0.95).unwrap_or(0.0),
    }
}

/// Whether to change to the candidate, and why.
fn verdict(candidate: Option<&Point>, current: &Point, saving_low: f64) -> (bool, Message) {
    let now = short(current.window);
    let Some(candidate) = candidate else {
        return (
            false,
            "These sessions would compact over and over at every window; cut the startup load first.".into(),
        );
    };
    let (pick, percent) = (short(candidate.window), (candidate.saving * 100.0).floor());
    let rule = message!("{} is the largest window within {}% of the cheapest", pick, (MARGIN * 100.0).round());
    if current.thrashes {
        (
            true,
            message!(
                "At {}, sessions can compact over and over until the client gives up. {} that is safe.",
                now,
                rule
            ),
        )
    } else if candidate.window > current.window && current.compactions == 0 && candidate.saving <= 0.0 {
        (
            false,
            message!(
                "No session reaches {}, and a smaller window would save too little to be worth its compactions.",
                now
            ),
        )
    } else if candidate.window >= current.window && candidate.saving < WORTHWHILE {
        (false, message!("{} is close to the cheapest window already.", now))
    } else if candidate.saving < WORTHWHILE {
        (false, message!("{} would save about {}%, too little to be worth its extra compactions.", pick, percent))
    } else if saving_low <= 0.0 {
        (false, message!("{} might save {}%, but on these sessions it might also save nothing.", pick, percent))
    } else {
        (true, message!("{}; that margin buys less waiting and fewer lost instructions.", rule))
    }
}
