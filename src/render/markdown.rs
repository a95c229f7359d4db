//! A budget as Markdown, for a pull request or a job summary.

use crate::model::text::one_line;
use crate::model::{Basis, Tokens, paths, size};
use crate::report::budget::{
    Budget, BudgetItem, ClientPart, Comparison, HistoryPoint, RestructuringLoss, label, short_commit, signed,
};
use crate::report::trim::Unloaded;

const MOST_BULLETS: usize = 30;
const COMMITS: usize = 10;

pub(crate) fn budget(budget: &Budget) -> String {
    let mut blocks = Vec::new();
    blocks.extend(budget.against.iter().flat_map(|against| difference(budget, against)));
    blocks.extend(budget.history.iter().flat_map(|points| history(budget, points)));
    if blocks.is_empty() {
        blocks = load(budget);
    }
    blocks.extend(
        budget.limits.iter().map(|limit| {
            if limit.exceeded { format!("**{}.**", limit.message) } else { format!("{}.", limit.message) }
        }),
    );
    blocks.push(format!("<sub>Tokens counted by ctxplan for {}.</sub>", code(&budget.model_name)));
    blocks.join("\n\n") + "\n"
}

fn load(budget: &Budget) -> Vec<String> {
    let [total, editable] = [budget.total, budget.editable].map(size::grouped);
    let row = |item: &BudgetItem| {
        let name = label(item.kind, item.name.as_deref(), item.path.as_deref(), &budget.project);
        let (tokens, share) = (size::grouped(item.tokens), size::percent(item.tokens, budget.window));
        if item.not_measured {
            [code(&name), "not measured".to_owned(), String::new()]
        } else {
            [code(&name), tokens.into(), share.into()]
        }
    };
    let rest = budget.total - budget.editable;
    let is_measured = |item: &BudgetItem| item.part == Some(ClientPart::Overhead) && item.basis == Basis::Measured;
    let basis = if budget.items.iter().any(is_measured) { Basis::Measured } else { Basis::Estimated };
    let client = [
        format!("The client's own ({})", basis.label()),
        size::grouped(rest).into(),
        size::percent(rest, budget.window).into(),
    ];
    let rows = budget.items.iter().filter(|item| item.is_editable()).map(row).chain([client]);
    vec![
        format!("### {total} tokens load at startup, {editable} of them editable"),
        table(["Item", "Tokens", "Of the window"], rows),
    ]
}

fn difference(budget: &Budget, against: &Comparison) -> Vec<String> {
    let side = |tokens: Option<Tokens>| tokens.map_or("-".to_owned(), |tokens| size::grouped(tokens).into());
    let rows = against
        .changes
        .iter()
        .map(|item| [code(&item.label(&budget.project)), side(item.before), side(item.after), signed(item.change)]);
    let sum = [
        "**In all**".to_owned(),
        size::grouped(against.editable).into(),
        size::grouped(budget.editable).into(),
        signed(against.change),
    ];
    let table = (!against.changes.is_empty()).then(|| table(["Item", "Before", "Now", "Change"], rows.chain([sum])));
    [format!("### {}", against.verdict(budget, &code(&against.name)))]
        .into_iter()
        .chain(table)
        .chain(losses(budget))
        .chain(unloaded(budget))
        .collect()
}

fn losses(budget: &Budget) -> Vec<String> {
    let item = |loss: &RestructuringLoss| format!("{}: {}", place(budget, &loss.path, loss.line), code(&loss.message));
    let list = bullets(budget.losses.as_deref().unwrap_or_default(), item);
    [budget.verdict_on_losses()].into_iter().chain(list).collect()
}

fn unloaded(budget: &Budget) -> Vec<String> {
    let item = |text: &Unloaded| {
        let place = place(budget, &text.path, text.line);
        let heading = text.heading.as_ref().map(|heading| format!(" {}", code(heading))).unwrap_or_default();
        format!("{place}{heading}: {} tokens, {}", size::grouped(text.tokens), text.returns.label())
    };
    let Some(list) = bullets(budget.unloaded.as_deref().unwrap_or_default(), item) else { return Vec::new() };
    vec!["No longer at startup, with any orders that it holds:".to_owned(), list]
}

fn place(budget: &Budget, path: &str, line: usize) -> String {
    code(&format!("{}:{line}", paths::relative(path, &budget.project)))
}

/// The first items as a list, with a count of the rest. It is `None` without any.
fn bullets<T>(all: &[T], item: impl Fn(&T) -> String) -> Option<String> {
    let more = (all.len() > MOST_BULLETS).then(|| format!("and {} more", all.len() - MOST_BULLETS));
    let items = all.iter().take(MOST_BULLETS).map(item).chain(more);
    let lines: Vec<String> = items.map(|text| format!("- {text}")).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn history(budget: &Budget, points: &[HistoryPoint]) -> Vec<String> {
    let mut rises: Vec<&HistoryPoint> = points.iter().filter(|point| point.change > 0).collect();
    rises.sort_by_key(|point| std::cmp::Reverse(point.change));
    let rows = rises.iter().take(COMMITS).map(|point| {
        let commit = format!("{} {}", short_commit(&point.commit), code(&point.subject));
        [commit, point.date().to_owned(), signed(point.change), size::grouped(point.editable).into()]
    });
    let heading =
        format!("### The commits that added most to a startup load of {} tokens", size::grouped(budget.editable));
    vec![heading, table(["Commit", "Date", "Change", "Load after it"], rows)]
}

/// The first column is text, and the others are figures.
fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let head = format!("| {} |\n|---|{}", header.join(" | "), "--:|".repeat(N - 1));
    rows.fold(head, |table, row| table + &format!("\n| {} |", row.join(" | ")))
}

/// Users' text as a code span, in which nothing links, mentions or ends a cell.
fn code(text: &str) -> String {
    format!("`{}`", one_line(text).replace('`', "'").replace("\\|", "|").replace('|', "\\|"))
}
