//! The cost of each day, as columns.

use askama::Template;
use askama::filters::HtmlSafe;
use jiff::civil::Date;

use super::widgets::length;
use crate::model::figure::{dollars, fraction};
use crate::report::breakdown::Group;

#[derive(Template)]
#[template(path = "days.html")]
pub(super) struct Days {
    columns: Vec<Day>,
    /// The names of the first day and of the last.
    ends: Vec<String>,
}

impl HtmlSafe for Days {}

struct Day {
    left: String,
    width: String,
    height: String,
    caption: String,
    is_dearest: bool,
}

impl Days {
    /// The groups are dearest first. A day without use leaves a gap.
    pub(super) fn new(groups: &[Group]) -> Self {
        let mut dated: Vec<(Date, &Group)> =
            groups.iter().filter_map(|group| Some((group.key.parse().ok()?, group))).collect();
        let Some(&(dearest_day, dearest)) = dated.first() else {
            return Self { columns: Vec::new(), ends: Vec::new() };
        };
        dated.sort_by_key(|(day, _)| *day);
        let (first, last) = (dated[0], dated[dated.len() - 1]);
        let since_first = |day: Date| day.duration_since(first.0).as_hours() as f64 / 24.0;
        let span = since_first(last.0) + 1.0;
        let column = |&(day, group): &(Date, &Group)| Day {
            left: length(since_first(day) / span),
            width: length(1.0 / span),
            height: length(group.share / dearest.share.max(f64::MIN_POSITIVE)),
            caption: format!("{}: {}", group.label, group.cost.map_or_else(|| fraction(group.share), dollars)),
            is_dearest: day == dearest_day,
        };
        let mut ends = vec![first.1.label.to_string(), last.1.label.to_string()];
        ends.dedup();
        Self { columns: dated.iter().map(column).collect(), ends }
    }
}
