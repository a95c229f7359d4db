//! Context over time, and what filled every session.

use std::cmp::Reverse;

use super::bars::Bar;
use super::canvas::Point;
use super::plot::{COLUMNS, Dot, Mark, Plot, round_ticks, thin};
use super::{Canvas, Chart, STACK, height, legend, stacked};
use crate::model::figure::plural;
use crate::model::size::{grouped, percent, short};
use crate::model::text::excerpt;
use crate::model::{Category, Tokens};
use crate::report::profile::{AllProfiles, CallProfile, CompactionProfile, Profile};

/// A limit further above the peak than this would flatten the picture.
const FARTHEST_LIMIT: f64 = 2.5;
const PARTS_IN_TITLE: usize = 3;
const SHARED_ITEMS: usize = 10;

impl Chart for Profile {
    fn chart(&self) -> Canvas {
        let about = &self.about;
        let calls = plural(self.calls.len(), "call");
        let subtitle = format!("{} · {} · {calls}", excerpt(&about.title, 70), about.model_name);
        let mut canvas = Canvas::new(&finding(self), subtitle.trim_start_matches(" · "));
        let plot = timeline(self);
        canvas.legend(plot.legend.iter().map(|category| (category.rgb(), category.label())));
        canvas.plot(&plot, 330.0);
        canvas.footnote(&caption(self, &plot));
        canvas
    }
}

/// The peak, and its largest parts.
pub(crate) fn finding(profile: &Profile) -> String {
    let Some(peak) = profile.calls.iter().max_by_key(|call| call.context_tokens) else {
        return "This session has made no call yet".to_owned();
    };
    let peaked = format!("Context peaked at {}", short(peak.context_tokens));
    let mut parts: Vec<_> = stacked(&peak.categories).collect();
    parts.sort_by_key(|&(_, tokens)| Reverse(tokens));
    parts.truncate(PARTS_IN_TITLE);
    if parts.is_empty() || parts.iter().map(|(_, tokens)| *tokens).sum::<Tokens>() > peak.context_tokens {
        return peaked;
    }
    let share = |&(category, tokens): &(Category, Tokens)| {
        format!("{} {}", percent(tokens, peak.context_tokens), category.label())
    };
    format!("{peaked}: {}", parts.iter().map(share).collect::<Vec<_>>().join(", "))
}

/// How to read the plot, and its basis.
pub(crate) fn caption(profile: &Profile, plot: &Plot) -> String {
    let mut caption = "In tokens. The line is measured usage; the bands are counted or estimated".to_owned();
    let overshoots = |call: &CallProfile| height(&call.categories) > call.context_tokens + profile.peak_tokens / 50;
    if profile.calls.iter().any(overshoots) {
        caption += ", and rise above it where they come to more than was recorded";
    }
    caption += ".";
    match profile.compactions.last() {
        Some(last) if last.calls_before == 0 => caption += " The transcript starts at a compaction.",
        Some(_) if plot.event_foot() > 0.0 => caption += " A tick at the top marks a compaction.",
        Some(_) => caption += " An upright rule marks a compaction.",
        None => {}
    }
    if plot.limit.is_none() {
        caption += &format!(" Above the plot: {}.", limit(profile).1);
    }
    caption
}

fn limit(profile: &Profile) -> (Tokens, String) {
    match profile.about.trigger_tokens {
        Some(tokens) => (tokens, format!("auto-compaction at {}", short(tokens))),
        None => (profile.about.model_limit, format!("model limit {}", short(profile.about.model_limit))),
    }
}

/// Call `n` of `count` takes the width from `n / count` to `(n + 1) / count`.
pub(crate) fn timeline(profile: &Profile) -> Plot {
    let count = profile.calls.len().max(1) as f64;
    let tallest =
        profile.calls.iter().map(|call| height(&call.categories)).max().unwrap_or(Tokens::ZERO).max(Tokens(1)).float();
    let (limit, label) = limit(profile);
    let limit = Some(limit.float()).filter(|&limit| limit <= tallest * FARTHEST_LIMIT);
    let top = tallest.max(limit.unwrap_or(0.0)) * 1.08;
    let samples = samples(profile);
    let edge = |tokens: &dyn Fn(&CallProfile) -> Tokens| -> Vec<Point> {
        samples.iter().map(|&(x, call)| (x / count, tokens(call).float() / top)).collect()
    };
    let is_visible = |category| samples.iter().any(|(_, call)| call.categories[category] > 0);
    let bands = (0..STACK.len()).rev().filter(|&level| is_visible(STACK[level])).map(|level| {
        (
            STACK[level],
            edge(&|call| STACK[..=level].iter().map(|&below| Tokens::from_signed(call.categories[below])).sum()),
        )
    });
    let events = profile
        .compactions
        .iter()
        .map(|compaction| Mark { at: compaction.calls_before as f64 / count, label: sizes(compaction) });
    let jump = |(index, tokens): (usize, Tokens)| Dot {
        at: ((index as f64 + 0.5) / count, profile.calls[index].context_tokens.float() / top),
        label: format!("largest jump, +{}", short(tokens)),
        is_best: false,
        is_below: false,
    };
    let mut x_ticks = round_ticks(count, 1.0, |number| grouped(number as u64));
    x_ticks.remove(0);
    x_ticks.iter_mut().for_each(|tick| tick.at -= 0.5 / count);
    Plot {
        bands: bands.collect(),
        legend: legend(samples.iter().map(|(_, call)| &call.categories), Tokens::from_float(top)),
        line: edge(&|call| call.context_tokens),
        x_ticks,
        y_ticks: round_ticks(top, 1.0, |tokens| short(Tokens::from_float(tokens))),
        x_title: "API call",
        limit: limit.map(|tokens| Mark { at: tokens / top, label }),
        events: events.collect(),
        dots: largest_jump(profile).map(jump).into_iter().collect(),
        ..Plot::default()
    }
}

/// The call that added most to the window, and how much.
pub(crate) fn largest_jump(profile: &Profile) -> Option<(usize, Tokens)> {
    let steps = profile.calls.windows(2).map(|pair| pair[1].context_tokens - pair[0].context_tokens);
    (1..).zip(steps).filter(|(_, tokens)| tokens.is_positive()).min_by_key(|&(_, tokens)| Reverse(tokens))
}

/// `367k → 46k`.
pub(crate) fn sizes(compaction: &CompactionProfile) -> String {
    let after = compaction.context_after.map(short);
    format!("{} → {}", short(compaction.context_before), after.as_deref().unwrap_or("?"))
}

/// The calls to draw, and where. Both sides of a compaction share one place, so that the drop is upright.
fn samples(profile: &Profile) -> Vec<(f64, &CallProfile)> {
    let calls = &profile.calls;
    let ends = profile.compactions.iter().map(|compaction| compaction.calls_before.min(calls.len()));
    let (mut samples, mut start) = (Vec::new(), 0);
    for end in ends.chain([calls.len()]) {
        if end > start {
            let kept = thin(start..end, calls.len().div_ceil(COLUMNS), |index| calls[index].context_tokens);
            samples.push((start as f64, &calls[start]));
            samples.extend(kept.into_iter().map(|index| (index as f64 + 0.5, &calls[index])));
            samples.push((end as f64, &calls[end - 1]));
            start = end;
        }
    }
    samples
}

impl Chart for AllProfiles {
    fn chart(&self) -> Canvas {
        let mut categories: Vec<_> = stacked(&self.categories).collect();
        categories.sort_by_key(|&(_, tokens)| Reverse(tokens));
        let total = height(&self.categories);
        let title = categories.first().map_or("No session has added anything yet".to_owned(), |&(category, tokens)| {
            format!("Sessions added {} tokens, led by {} at {}", short(total), category.label(), percent(tokens, total))
        });
        let (sessions, calls) = (plural(self.sessions, "session"), plural(self.calls, "call"));
        let mut canvas =
            Canvas::new(&title, &format!("Tokens added to windows, counted or estimated · {sessions} · {calls}"));
        let shares = categories
            .iter()
            .map(|&(category, tokens)| Bar::new(category.label(), category.rgb(), tokens, percent(tokens, total)));
        canvas.bars(&shares.collect::<Vec<_>>());
        if !self.items.is_empty() {
            canvas.heading("Largest items");
            let items = self.items.iter().take(SHARED_ITEMS).map(|item| {
                let note = format!("{} · {}", item.category.label(), plural(item.sessions, "session"));
                Bar::new(&item.label, item.category.rgb(), item.tokens, note)
            });
            canvas.bars(&items.collect::<Vec<_>>());
        }
        canvas
    }
}
