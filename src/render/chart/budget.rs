//! The startup load by item, and along the repository's history.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::bars::Bar;
use super::plot::{Mark, Plot, round_ticks};
use super::{Canvas, Chart, path_label};
use crate::model::figure::{plural, plural_of};
use crate::model::size::{grouped, percent, short};
use crate::model::text::excerpt;
use crate::model::{Basis, Category, Tokens};
use crate::report::budget::{
    Budget, BudgetItem, Comparison, HistoryPoint, ItemKind, ItemLoad, Owner, short_commit, signed,
};

const ROWS: usize = 16;
const COMMITS: usize = 5;
const DATES: usize = 7;
/// More listing lines of one kind than this share a bar.
const MOST_APART: usize = 3;

impl Chart for Budget {
    fn chart(&self) -> Canvas {
        match (self.history.as_deref(), &self.against) {
            (Some(points @ [first, .., last]), _) => history(points, first, last),
            (Some(points @ [only]), _) => history(points, only, only),
            (_, Some(comparison)) if !comparison.changes.is_empty() => difference(self, comparison),
            _ => by_item(self),
        }
    }
}

pub(crate) fn finding(budget: &Budget) -> String {
    let (total, editable) = (short(budget.total), short(budget.editable));
    format!("{total} tokens load before the first message, and {editable} are yours to edit")
}

pub(crate) fn basis(budget: &Budget) -> String {
    let share = percent(budget.total, budget.window);
    format!("{share} of the {} window of {}", short(budget.window), budget.model_name)
}

/// The category whose colour an item takes, and what the legend calls it.
pub(crate) fn group(kind: ItemKind) -> (Category, &'static str) {
    match kind {
        ItemKind::Instructions | ItemKind::Import | ItemKind::OutputStyle => (Category::FileReads, "instructions"),
        ItemKind::Rule => (Category::Rules, "rules"),
        ItemKind::MemoryIndex | ItemKind::MemoryNote => (Category::ToolInputs, "memory"),
        ItemKind::Skill | ItemKind::Command | ItemKind::Plugin => (Category::Skills, "skills and commands"),
        ItemKind::Agent => (Category::Subagents, "agents"),
        ItemKind::Mcp => (Category::Mcp, "MCP"),
        ItemKind::Hook => (Category::Shell, "hooks"),
        ItemKind::Client => (Category::Startup, "the client"),
    }
}

/// A file by its path, and anything else by its kind and name.
pub(crate) fn label(item: &BudgetItem, shorten: impl Fn(&str) -> String) -> String {
    match (&item.name, &item.path) {
        (Some(name), _) if item.kind == ItemKind::Client => name.to_string(),
        (Some(name), _) if item.owner == Owner::Client => format!("built-in {} {name}", item.kind.label()),
        (Some(name), _) if !item.kind.is_file() => format!("{} {name}", item.kind.label()),
        (_, Some(path)) => shorten(path),
        _ => item.kind.label().to_owned(),
    }
}

struct BudgetRow {
    kind: ItemKind,
    is_built_in: bool,
    label: String,
    tokens: Tokens,
    basis: Basis,
}

/// What loads at startup, largest first.
fn rows(budget: &Budget) -> Vec<BudgetRow> {
    let loaded = budget.items.iter().filter(|item| item.load == ItemLoad::Startup && item.tokens.is_positive());
    let label = |item| label(item, |path| path_label(path, &budget.project));
    let mut rows: Vec<BudgetRow> = loaded
        .map(|item| BudgetRow {
            kind: item.kind,
            is_built_in: item.owner == Owner::Client,
            label: label(item),
            tokens: item.tokens,
            basis: item.basis,
        })
        .collect();
    let listings = [ItemKind::Skill, ItemKind::Command, ItemKind::Agent].map(|kind| [(kind, true), (kind, false)]);
    for (kind, is_built_in) in listings.into_iter().flatten() {
        let is_alike = |row: &BudgetRow| row.kind == kind && row.is_built_in == is_built_in;
        if rows.iter().filter(|row| is_alike(row)).count() > MOST_APART {
            let alike: Vec<BudgetRow> = rows.extract_if(.., |row| is_alike(row)).collect();
            let is_counted = alike.iter().all(|row| row.basis == Basis::Counted);
            let noun = if is_built_in { format!("built-in {}", kind.label()) } else { kind.label().to_owned() };
            rows.push(BudgetRow {
                kind,
                is_built_in,
                label: format!("listing of {}", plural_of(alike.len(), &noun)),
                tokens: alike.iter().map(|row| row.tokens).sum(),
                basis: if is_counted { Basis::Counted } else { Basis::Estimated },
            });
        }
    }
    rows.sort_by_key(|row| Reverse(row.tokens));
    rows
}

fn by_item(budget: &Budget) -> Canvas {
    let subtitle = format!("{} · each item with its share of the load · counted, unless marked", basis(budget));
    let mut canvas = Canvas::new(&finding(budget), &subtitle);
    let rows = rows(budget);
    let (shown, rest) = rows.split_at(rows.len().min(ROWS));
    let mut groups: Vec<_> = shown.iter().map(|row| group(row.kind)).collect();
    let mut seen = HashSet::new();
    groups.retain(|(_, name)| seen.insert(*name));
    canvas.legend(groups.into_iter().map(|(category, name)| (category.rgb(), name)));
    let share = |tokens| percent(tokens, budget.total);
    let bar = |row: &BudgetRow| {
        let basis = if row.basis == Basis::Counted { String::new() } else { format!(" · {}", row.basis.label()) };
        Bar::new(&row.label, group(row.kind).0.rgb(), row.tokens, format!("{}{basis}", share(row.tokens)))
    };
    let mut bars: Vec<Bar> = shown.iter().map(bar).collect();
    if !rest.is_empty() {
        let tokens = rest.iter().map(|row| row.tokens).sum();
        bars.push(Bar::new(plural(rest.len(), "smaller item"), Category::Unattributed.rgb(), tokens, share(tokens)));
    }
    canvas.bars(&bars);
    let unknown = budget.items.iter().filter(|item| item.not_measured).count();
    if unknown > 0 {
        canvas.footnote(&format!("Not included: {} whose cost only a session would show.", plural(unknown, "item")));
    }
    canvas
}

fn difference(budget: &Budget, comparison: &Comparison) -> Canvas {
    let subtitle = format!("Counted for {} · the files that the repository shares", budget.model_name);
    let mut canvas = Canvas::new(&comparison.verdict(budget, &excerpt(&comparison.name, 30)), &subtitle);
    let (shown, rest) = comparison.changes.split_at(comparison.changes.len().min(ROWS));
    let bars = shown.iter().map(|change| {
        let note = match (change.before, change.after) {
            (Some(before), Some(after)) => format!("{} → {}", grouped(before), grouped(after)),
            (None, _) => "new at startup".to_owned(),
            (_, None) => "no longer at startup".to_owned(),
        };
        let colour = if change.change > 0 { Category::Summary } else { Category::Skills }.rgb();
        let bar = Bar::new(change.label(&budget.project), colour, Tokens(change.change.unsigned_abs()), note);
        Bar { value: signed(change.change), ..bar }
    });
    canvas.bars(&bars.collect::<Vec<_>>());
    if !rest.is_empty() {
        canvas.footnote(&format!("Not shown: {}.", plural(rest.len(), "smaller change")));
    }
    canvas
}

fn history(points: &[HistoryPoint], first: &HistoryPoint, last: &HistoryPoint) -> Canvas {
    let (then, now) = (short(first.editable), short(last.editable));
    let course = if then == now { format!("is {now}") } else { format!("went from {then} to {now}") };
    let title = format!("The repository’s startup load {course} tokens");
    let commits = plural(points.len(), "commit");
    let days = if first.date() == last.date() {
        format!("on {}", last.date())
    } else {
        format!("from {} to {}", first.date(), last.date())
    };
    let mut canvas = Canvas::new(&title, &format!("Counted at {commits}, {days}"));
    let mut rises: Vec<_> = points.iter().enumerate().filter(|(_, point)| point.change > 0).collect();
    rises.sort_by_key(|(_, point)| Reverse(point.change));
    rises.truncate(COMMITS);
    let mark = |&(index, point): &(usize, &HistoryPoint)| Mark {
        at: index as f64 / points.len() as f64,
        label: short_commit(&point.commit).to_owned(),
    };
    let mut events: Vec<Mark> = rises.iter().map(mark).collect();
    events.sort_by(|one, other| one.at.total_cmp(&other.at));
    canvas.plot(&Plot { events, ..steps(points) }, 240.0);
    if !rises.is_empty() {
        canvas.heading("The commits that added most");
        let bars = rises.iter().map(|(_, point)| {
            let label = format!("{} {}", short_commit(&point.commit), excerpt(&point.subject, 60));
            let bar =
                Bar::new(label, Category::FileReads.rgb(), Tokens::from_signed(point.change), point.date().to_owned());
            Bar { value: format!("+{}", bar.value), ..bar }
        });
        canvas.bars(&bars.collect::<Vec<_>>());
    }
    canvas
}

/// A step of equal width for each commit, since commits come in bursts.
fn steps(points: &[HistoryPoint]) -> Plot {
    let count = points.len() as f64;
    let top = points.iter().map(|point| point.editable).fold(Tokens(1), Tokens::max).float() * 1.1;
    let step = |(index, point): (usize, &HistoryPoint)| {
        [index, index + 1].map(|edge| (edge as f64 / count, point.editable.float() / top))
    };
    let line: Vec<_> = points.iter().enumerate().flat_map(step).collect();
    let dated = points.iter().enumerate().step_by(points.len().div_ceil(DATES));
    Plot {
        bands: vec![(Category::OtherTools, line.clone())],
        line,
        x_ticks: dated
            .map(|(index, point)| Mark { at: (index as f64 + 0.5) / count, label: point.date().into() })
            .collect(),
        y_ticks: round_ticks(top, 1.0, |tokens| short(Tokens::from_float(tokens))),
        x_title: "Commits that changed it",
        ..Plot::default()
    }
}
