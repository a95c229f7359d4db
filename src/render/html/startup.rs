//! The startup load, down to headings, and what to cut.

use std::cmp::Reverse;

use askama::Template;
use askama::filters::HtmlSafe;

use super::PathContext;
use super::widgets::{Paste, Prose, Share};
use crate::model::size::{percent, short};
use crate::model::{Category, Split};
use crate::render::chart::budget::{basis, finding, group, label};
use crate::render::table::{Cell, Column, Table};
use crate::report::budget::{Budget, BudgetItem, ItemLoad};
use crate::report::profile::Profile;

#[derive(Template)]
#[template(path = "startup.html")]
pub(super) struct StartupView {
    finding: String,
    basis: String,
    shares: Vec<Share>,
    tables: [Table; 4],
    /// The saving, what to do, and the text that does it.
    cuts: Vec<(String, Prose, Option<Paste>)>,
}

impl HtmlSafe for StartupView {}

impl StartupView {
    pub(super) fn new(budget: &Budget, home: &str, is_redacted: bool) -> Self {
        let place = PathContext { project: &budget.project, home };
        let cuts = budget.cuts.iter();
        Self {
            finding: finding(budget),
            basis: basis(budget),
            shares: shares(budget),
            tables: [
                at_startup(budget, place),
                headings(budget, place),
                on_demand(budget, place),
                never(budget, place),
            ],
            cuts: cuts
                .map(|cut| {
                    (
                        short(cut.tokens).into(),
                        Prose::sentence(&cut.message),
                        (!is_redacted).then(|| Paste::line(&cut.command())),
                    )
                })
                .collect(),
        }
    }
}

/// What the transcript shows of the first call, which is all there is when the project is gone.
pub(super) fn recorded(profile: &Profile, is_open: bool) -> Table {
    let items = profile.items.iter().filter(|item| item.category == Category::Startup && item.first_call == 0);
    let columns = [Column::text("Item"), Column::number("Tokens"), Column::text("Basis").minor()];
    let table = Table::new("What this session started with", columns).rows(items, |item| {
        [Cell::text(&item.label), Cell::bar(item.tokens, Some(item.category)), Cell::text(item.basis.label())]
    });
    if is_open { table } else { table.closed() }
}

/// The items that load in this way, largest first.
fn loading(budget: &Budget, load: ItemLoad) -> Vec<&BudgetItem> {
    let mut items: Vec<&BudgetItem> = budget.items.iter().filter(|item| item.load == load).collect();
    items.sort_by_key(|item| Reverse(item.tokens));
    items
}

fn shares(budget: &Budget) -> Vec<Share> {
    let mut split = Split::default();
    let items = loading(budget, ItemLoad::Startup);
    items.iter().for_each(|item| split[group(item.kind).0] += item.tokens.signed());
    let mut shares = Share::stack(&split, budget.total);
    for (category, name) in items.iter().map(|item| group(item.kind)) {
        shares.iter_mut().filter(|share| share.label == category.label()).for_each(|share| share.label = name);
    }
    shares
}

fn described(item: &BudgetItem, place: PathContext) -> Cell {
    let import = item.imported_by.as_ref().map(|by| format!("Imported by {}, line {}", place.path(&by.path), by.line));
    let name = Cell::text(&label(item, |path| place.path(path)));
    name.plain_note(&import.unwrap_or_default()).note(item.reason.as_deref().unwrap_or(""))
}

fn size(item: &BudgetItem) -> Cell {
    Cell::known((!item.not_measured).then_some(item.tokens), |tokens| Cell::bar(tokens, Some(group(item.kind).0)))
}

fn at_startup(budget: &Budget, place: PathContext) -> Table {
    let columns = [
        Column::text("Item"),
        Column::number("Tokens"),
        Column::text("Basis").minor(),
        Column::number("Of the window").minor(),
    ];
    Table::new("Loads at startup", columns).rows(loading(budget, ItemLoad::Startup), |item| {
        let share = Cell::figure(&percent(item.tokens, budget.window), item.tokens.float());
        let (basis, share) =
            if item.not_measured { Default::default() } else { (Cell::text(item.basis.label()), share) };
        [described(item, place), size(item), basis, share]
    })
}

fn headings(budget: &Budget, place: PathContext) -> Table {
    let files = loading(budget, ItemLoad::Startup);
    let mut sections: Vec<_> =
        files.iter().flat_map(|&item| item.sections.iter().map(move |part| (item, part))).collect();
    sections.sort_by_key(|(_, section)| Reverse(section.tokens));
    let columns =
        [Column::text("Heading"), Column::text("File"), Column::number("Tokens"), Column::number("Lines").minor()];
    Table::new("Large files by heading", columns).rows(sections, |(item, section)| {
        [
            Cell::text(&section.name),
            Cell::text(&label(item, |path| place.path(path))),
            Cell::bar(section.tokens, Some(group(item.kind).0)),
            Cell::figure(&format!("{}–{}", section.line, section.last_line), section.line as f64),
        ]
    })
}

fn on_demand(budget: &Budget, place: PathContext) -> Table {
    let table = Table::new("Loads on demand", [Column::text("Item"), Column::number("Tokens")]).closed();
    table.rows(loading(budget, ItemLoad::OnDemand), |item| [described(item, place), size(item)])
}

fn never(budget: &Budget, place: PathContext) -> Table {
    let table = Table::new("Never loads", [Column::text("Item"), Column::text("Kind").minor()]).closed();
    table.rows(loading(budget, ItemLoad::Never), |item| [described(item, place), Cell::text(item.kind.label())])
}
