//! Where the cost went, as a flame graph that hangs from the whole bill.

use std::collections::BTreeSet;

use askama::Template;
use askama::filters::HtmlSafe;

use super::PathContext;
use super::widgets::{Label, class_of};
use crate::model::figure::{dollars, fraction};
use crate::model::size::short;
use crate::model::text::{excerpt, one_line};
use crate::model::{Category, Tokens};
use crate::report::page::FlameFrame;

/// Flex weights that add up to less than one would leave part of a row empty.
const WHOLE_WEIGHT: f64 = 1e6;

#[derive(Template)]
#[template(path = "flame.html")]
pub(super) struct Flame {
    finding: String,
    levels: &'static str,
    legend: BTreeSet<Category>,
    root: Option<FlameBar>,
}

impl HtmlSafe for Flame {}

#[derive(Template)]
#[template(path = "frame.html")]
struct FlameBar {
    label: Label,
    text: String,
    facts: String,
    /// Its cost and its share.
    figures: String,
    class: String,
    weight: u64,
    call: Option<usize>,
    parts: Vec<FlameBar>,
}

impl HtmlSafe for FlameBar {}

impl Flame {
    /// `levels` says what the rows are.
    pub(super) fn new(bill: &FlameFrame, levels: &'static str, place: PathContext) -> Self {
        Self {
            finding: finding(bill),
            levels,
            legend: categories(bill),
            root: (!bill.parts.is_empty()).then(|| FlameBar::new(bill, place)),
        }
    }
}

fn categories(frame: &FlameFrame) -> BTreeSet<Category> {
    frame.category.into_iter().chain(frame.parts.iter().flat_map(categories)).collect()
}

fn finding(bill: &FlameFrame) -> String {
    let Some(dearest) = bill.parts.first() else { return "Nothing has been billed yet".to_owned() };
    let whole = bill.cost.map_or("the bill".to_owned(), |cost| dollars(cost).into());
    let name = if dearest.call.is_some() {
        format!("“{}”", excerpt(&dearest.label, 60))
    } else {
        dearest.label.to_string()
    };
    format!("Of {whole}, {} went on {name}", fraction(dearest.share))
}

impl FlameBar {
    fn new(frame: &FlameFrame, place: PathContext) -> Self {
        let text = one_line(&place.path(&frame.label).replace('`', ""));
        let cost = frame.cost.map(|cost| dollars(cost).into());
        let tokens = (frame.tokens > 0).then(|| format!("{} tokens sent", short(Tokens::from_signed(frame.tokens))));
        let share = format!("{} of the bill", fraction(frame.share));
        let kind =
            frame.category.map(Category::label).filter(|kind| *kind != text).map(|kind| format!("chiefly {kind}"));
        let figures = cost.iter().cloned().chain([fraction(frame.share).into()]).collect::<Vec<String>>().join(" · ");
        let facts: Vec<String> = [cost, Some(share), tokens, kind].into_iter().flatten().collect();
        Self {
            label: if frame.call.is_some() { Label::plain(&text) } else { Label::new(&text) },
            text,
            figures,
            facts: facts.join(" · "),
            class: frame.category.map_or_else(|| "c-any".to_owned(), class_of),
            weight: ((frame.share * WHOLE_WEIGHT) as u64).max(1),
            call: frame.call,
            parts: frame.parts.iter().map(|part| Self::new(part, place)).collect(),
        }
    }
}
