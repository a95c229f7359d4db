//! The status line.

use anstyle::Style;
use jiff::ZonedDateTime;

use super::terminal::screen::{BAD, DIM, GOOD, PLAIN, WARNING};
use crate::model::Tokens;
use crate::model::figure::{dollars, plural};
use crate::model::size::short;
use crate::model::text::{Name, excerpt};
use crate::report::plan::SheddingMoment;

const BAR_CELLS: u64 = 8;
const NEARLY_USED: f64 = 80.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    /// The recorded context of the latest call.
    Tokens(Tokens),
    /// The same by its text, where a gateway reports no usage.
    Estimated(Tokens),
    /// No call has followed the compaction yet.
    Compacted,
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct Status {
    pub(crate) model: Option<Name>,
    pub(crate) fill: Fill,
    /// `None` when the client does not compact by itself.
    pub(crate) trigger: Option<Tokens>,
    pub(crate) limit: Option<Tokens>,
    pub(crate) is_cold: bool,
    pub(crate) moment: Option<SheddingMoment>,
    /// Given only when a cold start would be dear.
    pub(crate) cached_until: Option<ZonedDateTime>,
    pub(crate) quotas: Vec<Quota>,
}

/// One of a subscription's limits.
#[derive(Clone, Debug)]
pub(crate) struct Quota {
    pub(crate) period: &'static str,
    pub(crate) used_percent: f64,
    pub(crate) resets: Option<ZonedDateTime>,
}

/// `Opus 5 · ███████░ 341k/367k · 26k left before compaction · cache cold`.
pub(crate) fn render(status: &Status, has_colour: bool) -> String {
    let mut parts: Vec<(Style, String)> = status.model.iter().map(|model| (DIM, excerpt(model, 24))).collect();
    match (status.fill, status.trigger.or(status.limit)) {
        (Fill::Tokens(tokens) | Fill::Estimated(tokens), Some(end)) => {
            parts.extend(gauge(tokens, end.max(Tokens(1)), status.trigger.is_some()));
        }
        (Fill::Tokens(tokens) | Fill::Estimated(tokens), None) => {
            parts.push((PLAIN, format!("{} in context", short(tokens))))
        }
        (Fill::Compacted, _) => parts.push((PLAIN, "compacted: size known after the next reply".to_owned())),
        (Fill::Unknown, _) => {
            parts.push((PLAIN, "size known after the next reply".to_owned()));
            parts.extend(status.trigger.map(|trigger| (DIM, format!("compacts at {}", short(trigger)))));
        }
    }
    if let Fill::Estimated(_) = status.fill {
        parts.push((DIM, "estimated".to_owned()));
    }
    parts.extend(cache(status));
    parts.extend(status.quotas.iter().map(quota));
    let paint = |(style, text): (Style, String)| if has_colour { format!("{style}{text}{style:#}") } else { text };
    parts.into_iter().map(paint).collect::<Vec<_>>().join(" · ")
}

fn cache(status: &Status) -> Option<(Style, String)> {
    let until = status.cached_until.as_ref().map(|until| format!("cache until {}", until.strftime("%H:%M")));
    Some(match status.moment {
        Some(moment) if status.is_cold => {
            let price = moment.going_on.map(|cost| format!(" (about {} to go on)", dollars(cost)));
            (WARNING, format!("cache cold{}, {}", price.unwrap_or_default(), compaction(moment)))
        }
        _ if status.is_cold => (status.fill != Fill::Compacted).then(|| (WARNING, "cache cold".to_owned()))?,
        Some(moment) => (PLAIN, until.into_iter().chain([compaction(moment)]).collect::<Vec<_>>().join(", ")),
        None => (PLAIN, format!("{}, cheaper to /compact before a break", until?)),
    })
}

fn compaction(moment: SheddingMoment) -> String {
    let price = moment.compaction.map(|cost| format!(" about {},", dollars(cost))).unwrap_or_default();
    format!("/compact now:{price} repaid in {}", plural(moment.break_even_calls as usize, "call"))
}

fn quota(Quota { period, used_percent, resets }: &Quota) -> (Style, String) {
    let used = format!("{period} {used_percent:.0}%");
    match resets {
        _ if *used_percent < NEARLY_USED => (DIM, used),
        Some(resets) => (WARNING, format!("{used} until {}", resets.strftime("%a %H:%M"))),
        None => (WARNING, used),
    }
}

pub(super) fn gauge_bar(tokens: Tokens, end: Tokens) -> (Style, String) {
    let share = tokens.min(end).float() / end.max(Tokens(1)).float();
    let style = match share {
        ..0.7 => GOOD,
        ..0.9 => WARNING,
        _ => BAD,
    };
    let filled = (share * BAR_CELLS as f64).round() as u64;
    (style, (0..BAR_CELLS).map(|cell| if cell < filled { '█' } else { '░' }).collect())
}

fn gauge(tokens: Tokens, end: Tokens, is_trigger: bool) -> [(Style, String); 2] {
    let (style, bar) = gauge_bar(tokens, end);
    let left = match (end - tokens, is_trigger) {
        (Tokens::ZERO, true) => "compacts at the next request".to_owned(),
        (left, true) => format!("{} left before compaction", short(left)),
        (left, false) => format!("{} left to the limit", short(left)),
    };
    [(style, format!("{bar} {}/{}", short(tokens), short(end))), (PLAIN, left)]
}
