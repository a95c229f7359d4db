//! The items of a budget as tables, with the many small ones folded.

use crate::model::figure::{plural, plural_of};
use crate::model::{Basis, Category, Tokens, paths, size};
use crate::render::terminal::screen::{DIM, Screen, ScreenCell, WARNING, bar, colour_of};
use crate::report::budget::{Budget, BudgetItem, ItemKind, ItemLoad, ListingState, Owner};

/// More files than this, or more of another kind than `OTHERS`, and the smallest share a row.
const FILES: usize = 12;
const OTHERS: usize = 3;
const LATER_ROWS: usize = 5;
const BAR_COLUMNS: usize = 12;

pub(super) fn label(budget: &Budget, item: &BudgetItem, screen: &Screen) -> String {
    match (item.part, &item.name, &item.path) {
        (Some(part), ..) => part.label().to_owned(),
        (_, Some(name), _) => format!("{} {name}", noun(item)),
        (_, _, Some(path)) if item.kind == ItemKind::MemoryIndex && !screen.is_verbose => {
            format!("memory index {}", crate::model::paths::file_name(path))
        }
        (_, _, path) => place(budget, path.as_deref().unwrap_or_default(), screen),
    }
}

/// A file outside the project goes by `../` where that is shorter, unless it is among the user's dot files.
fn place(budget: &Budget, path: &str, screen: &Screen) -> String {
    let (usual, near) = (screen.short_path(path, &budget.project), paths::relative(path, &budget.project));
    if near.len() < usual.len() && !usual.starts_with("~/.") { near } else { usual }
}

fn noun(item: &BudgetItem) -> &'static str {
    match item.kind {
        ItemKind::Skill if item.owner == Owner::Client => "bundled skill",
        ItemKind::Instructions | ItemKind::Import | ItemKind::Rule => "file",
        kind => kind.label(),
    }
}

/// The items of each noun, in the order in which the nouns first appear.
fn grouped<'a>(items: impl Iterator<Item = &'a BudgetItem>) -> Vec<Vec<&'a BudgetItem>> {
    let mut groups: Vec<Vec<&BudgetItem>> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|group| noun(group[0]) == noun(item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// The largest `most` items in their own order, and the rest.
fn largest<'a>(items: &[&'a BudgetItem], most: usize) -> (Vec<&'a BudgetItem>, Vec<&'a BudgetItem>) {
    let mut ranking: Vec<usize> = (0..items.len()).collect();
    ranking.sort_by_key(|&index| std::cmp::Reverse(later_tokens(items[index])));
    let rest = ranking.split_off(if items.len() - 1 <= most { items.len() } else { most });
    ranking.sort_unstable();
    let pick = |indexes: Vec<usize>| indexes.into_iter().map(|index| items[index]).collect();
    (pick(ranking), pick(rest))
}

pub(super) fn at_startup(budget: &Budget, screen: &mut Screen) {
    let mut entries: Vec<(String, Vec<&BudgetItem>)> = Vec::new();
    for group in grouped(budget.items.iter().filter(|item| item.is_startup())) {
        let most = match group[0].kind {
            ItemKind::Client => usize::MAX,
            ItemKind::Skill | ItemKind::Command | ItemKind::Agent => 0,
            kind if kind.is_file() => FILES,
            _ => OTHERS,
        };
        let (shown, rest) = largest(&group, screen.rows(most));
        for (index, item) in shown.iter().enumerate() {
            entries.push((branch(&shown[index..]) + &label(budget, item, screen), vec![item]));
        }
        if let Some(first) = rest.first() {
            let other = if shown.is_empty() { "" } else { "other " };
            entries.push((plural_of(rest.len(), &format!("{other}{}", noun(first))), rest));
        }
    }
    let top = entries.iter().map(|(_, items)| tokens(items)).max().unwrap_or(Tokens::ZERO);
    let rows: Vec<_> = entries.iter().map(|(name, items)| startup_row(budget, name, items, top)).collect();
    screen.heading("At startup, in load order");
    screen.table(2, &rows);
    remarks(budget, screen);
}

/// The tree lines before the first of these items.
fn branch(items: &[&BudgetItem]) -> String {
    let depth = |item: &BudgetItem| item.imported_by.as_ref().map_or(0, |importer| importer.depth);
    let continues = |level| items[1..].iter().map(|item| depth(item)).find(|&next| next <= level) == Some(level);
    let mark = |level| match (level == depth(items[0]), continues(level)) {
        (true, true) => "├ ",
        (true, false) => "└ ",
        (false, true) => "│ ",
        (false, false) => "  ",
    };
    (1..=depth(items[0])).map(mark).collect()
}

fn tokens(items: &[&BudgetItem]) -> Tokens {
    items.iter().map(|item| item.tokens).sum()
}

/// What an item adds when it loads, which for a skill that is not listed is its body.
fn later_tokens(item: &BudgetItem) -> Tokens {
    item.body_tokens.filter(|_| !item.is_startup()).unwrap_or(item.tokens)
}

fn startup_row(budget: &Budget, name: &str, items: &[&BudgetItem], top: Tokens) -> Vec<ScreenCell> {
    let first = items[0];
    let name = if first.kind.is_file() { ScreenCell::path(name) } else { ScreenCell::text(name) };
    if items.iter().all(|item| item.not_measured) {
        return vec![
            name,
            ScreenCell::right("?"),
            ScreenCell::left(""),
            ScreenCell::left(""),
            ScreenCell::left("not measured").styled(WARNING),
        ];
    }
    let category = match first.kind {
        _ if first.owner == Owner::Client => Category::Startup,
        ItemKind::Skill | ItemKind::Command | ItemKind::Agent => Category::Skills,
        ItemKind::Mcp | ItemKind::Hook => Category::Mcp,
        _ => Category::Rules,
    };
    let name_only = items.iter().filter(|item| item.listing == Some(ListingState::NameOnly)).count();
    let note = match first.kind {
        _ if first.basis != Basis::Counted && !first.not_measured => ScreenCell::left(first.basis.label()).styled(DIM),
        ItemKind::Mcp | ItemKind::Hook => ScreenCell::left("last session").styled(DIM),
        _ if name_only > 0 && items.len() == 1 => ScreenCell::left("name only").styled(WARNING),
        _ if name_only > 0 => ScreenCell::left(format!("{name_only} name only")).styled(WARNING),
        _ => ScreenCell::left(""),
    };
    let tokens = tokens(items);
    let share = ScreenCell::right(size::percent(tokens, budget.window)).styled(DIM);
    vec![
        name,
        ScreenCell::right(size::short(tokens)),
        share,
        ScreenCell::left(bar(tokens, top, BAR_COLUMNS)).styled(colour_of(category)),
        note,
    ]
}

/// What the caps take away.
fn remarks(budget: &Budget, screen: &mut Screen) {
    let index = budget.items.iter().find(|item| item.kind == ItemKind::MemoryIndex && item.is_startup());
    if let Some(reason) = index.and_then(|index| index.reason.as_ref()) {
        screen.paragraph(2, WARNING, &format!("The memory index is {reason}."));
    }
    for file in budget.items.iter().filter(|item| item.kind == ItemKind::Instructions && item.is_startup()) {
        if let Some(reason) = file.reason.as_ref().filter(|_| file.lost_lines.is_some()) {
            screen.paragraph(2, WARNING, &format!("{} is {reason}.", label(budget, file, screen)));
        }
    }
    let listing = budget.skill_listing;
    if listing.wanted_columns > listing.budget_columns {
        let [wanted, room] =
            [listing.wanted_columns, listing.budget_columns].map(|columns| size::grouped(columns as u64));
        let effect = if listing.shortens {
            "descriptions are shortened, and then skills are left out"
        } else {
            "the skills used least lose their descriptions"
        };
        let remark = format!("The skill listing needs {wanted} columns and has {room}, so {effect}.");
        screen.paragraph(2, WARNING, &remark);
    }
}

pub(super) fn on_demand(budget: &Budget, screen: &mut Screen) {
    let is_note = |item: &&BudgetItem| item.kind == ItemKind::MemoryNote && !screen.is_verbose;
    let (notes, others): (Vec<&BudgetItem>, Vec<&BudgetItem>) =
        budget.items.iter().filter(|item| item.load == ItemLoad::OnDemand).partition(is_note);
    let cost = |items: &[&BudgetItem]| match items {
        [item] if item.not_measured => "?".to_owned(),
        _ => size::short(items.iter().map(|item| later_tokens(item)).sum()).into(),
    };
    let mut rows = later_rows(budget, &others, screen, cost);
    let mut summed = |count: usize, noun: &'static str, tokens: Tokens, when: &str| {
        let row = vec![
            ScreenCell::left(plural(count, noun)),
            ScreenCell::right(size::short(tokens)),
            ScreenCell::wrapped(when).styled(DIM),
        ];
        rows.extend((count > 0).then_some(row));
    };
    let bodies: Vec<Tokens> =
        budget.items.iter().filter(|item| item.is_startup()).filter_map(|item| item.body_tokens).collect();
    summed(bodies.len(), "skill text", bodies.iter().copied().sum(), "each when it is invoked");
    summed(notes.len(), "memory note", tokens(&notes), "each when the model reads it");
    table("On demand", &rows, screen);
}

pub(super) fn never(budget: &Budget, screen: &mut Screen) {
    // A style that is not selected and a plugin that is off are no surprise.
    let is_news =
        |item: &&BudgetItem| screen.is_verbose || !matches!(item.kind, ItemKind::OutputStyle | ItemKind::Plugin);
    let items: Vec<&BudgetItem> =
        budget.items.iter().filter(|item| item.load == ItemLoad::Never).filter(is_news).collect();
    table("Never loaded", &later_rows(budget, &items, screen, |_| String::new()), screen);
}

fn later_rows(
    budget: &Budget,
    items: &[&BudgetItem],
    screen: &Screen,
    cost: impl Fn(&[&BudgetItem]) -> String,
) -> Vec<Vec<ScreenCell>> {
    if items.is_empty() {
        return Vec::new();
    }
    let (shown, rest) = largest(items, screen.rows(LATER_ROWS));
    let row = |item: &&BudgetItem| {
        let importer = item.imported_by.as_ref().filter(|_| item.load == ItemLoad::Never);
        let source = importer.map(|importer| format!(" ({}:{})", place(budget, &importer.path, screen), importer.line));
        let reason = format!("{}{}", item.reason.as_deref().unwrap_or_default(), source.unwrap_or_default());
        vec![
            ScreenCell::path(label(budget, item, screen)),
            ScreenCell::right(cost(&[item])),
            ScreenCell::wrapped(reason).styled(DIM),
        ]
    };
    let more = || {
        vec![
            ScreenCell::left(format!("{} more", rest.len())),
            ScreenCell::right(cost(&rest)),
            ScreenCell::wrapped("--verbose lists them").styled(DIM),
        ]
    };
    shown.iter().map(row).chain((!rest.is_empty()).then(more)).collect()
}

fn table(heading: &str, rows: &[Vec<ScreenCell>], screen: &mut Screen) {
    if !rows.is_empty() {
        screen.heading(heading);
        screen.table(2, rows);
    }
}
