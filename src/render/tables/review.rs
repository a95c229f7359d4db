//! A review's bill, its backtest and its split.

use crate::model::Tokens;
use crate::model::figure::plural;
use crate::model::size::{grouped, short_signed};
use crate::render::table::{Cell, CellForm, Column, PathContext, Table, Tone};
use crate::report::breakdown::{Group, Key};
use crate::report::review::{PeriodSplit, Review, Side};

pub(in crate::render) fn sources(review: &Review, place: PathContext) -> Table {
    let columns = [
        Column::text("Source"),
        Column::text("Chiefly").minor(),
        Column::number("Share"),
        Column::number("Cost"),
        Column::number("Tokens sent").for_pages(),
    ];
    Table::new("Every source", columns).rows(&review.sources, |source| {
        [
            name(&source.label, place),
            Cell::category(source.category),
            Cell::share(source.share),
            Cell::cost(source.cost),
            sent(source.tokens),
        ]
    })
}

pub(in crate::render) fn subagents(review: &Review) -> Table {
    let columns = [Column::text("Type"), Column::number("Runs"), Column::number("Share"), Column::number("Cost")];
    Table::new("Subagents", columns).rows(&review.subagents, |kind| {
        let name = kind.agent_type.as_deref().unwrap_or("of an unknown type");
        [Cell::text(name), Cell::count(kind.runs), Cell::share(kind.share), Cell::cost(kind.cost)]
    })
}

/// Each group with those inside it below. `most` has the number of rows for each level, and one more row sums the rest.
pub(in crate::render) fn groups(key: Key, groups: &[Group], most: &[usize], place: PathContext) -> Table {
    let columns =
        [Column::text("Name"), Column::number("Share"), Column::number("Cost"), Column::number("Tokens sent").minor()];
    let mut rows = Vec::new();
    add_rows(&mut rows, groups, most, 0, place);
    Table::new(title(key), columns).rows(rows, |row| row)
}

fn title(key: Key) -> &'static str {
    match key {
        Key::Project => "By project",
        Key::Day => "By day",
        Key::Model => "By model",
        Key::Session => "By session",
        Key::Request => "By request",
        Key::Subagent => "By subagent",
        Key::Agent => "By agent",
        Key::Source => "By source",
        Key::Category => "By category",
        Key::Store => "By store",
    }
}

fn add_rows(rows: &mut Vec<[Cell; 4]>, groups: &[Group], most: &[usize], depth: usize, place: PathContext) {
    let usual = most.get(depth).copied().unwrap_or(usize::MAX);
    let (shown, rest) = groups.split_at(if groups.len() - usual.min(groups.len()) > 1 { usual } else { groups.len() });
    let row = |name: Cell, groups: &[Group]| {
        let share = groups.iter().map(|group| group.share).sum();
        let indented = format!("{}{}", "  ".repeat(depth), name.text.words);
        [
            name.briefly(indented),
            Cell { form: CellForm::Bar(None), ..Cell::share(share) },
            Cell::cost(groups.iter().map(|group| group.cost).sum()),
            sent(groups.iter().map(|group| group.tokens).sum()),
        ]
    };
    for group in shown {
        // A day's key sorts as time does.
        let order = group
            .key
            .parse::<jiff::civil::Date>()
            .ok()
            .map(|day| f64::from(day.year()) * 400.0 + f64::from(day.day_of_year()));
        rows.push(row(Cell { order, ..name(&group.label, place) }, std::slice::from_ref(group)));
        add_rows(rows, &group.groups, most, depth + 1, place);
    }
    rows.extend((!rest.is_empty()).then(|| row(Cell::text(&plural(rest.len(), "other")), rest)));
}

pub(in crate::render) fn backtest(review: &Review) -> Table {
    let columns = [
        Column::text("Change"),
        Column::number("Promised"),
        Column::number("Delivered"),
        Column::text("Outcome").briefly(""),
    ];
    Table::new("Tried on later sessions", columns).rows(&review.backtest, |tested| {
        let outcome =
            if tested.has_held { Cell::tag("held", Tone::Good) } else { Cell::tag("did not hold", Tone::Bad) };
        [Cell::sentence(&tested.title), Cell::share(tested.promised), Cell::share(tested.delivered), outcome]
    })
}

pub(in crate::render) fn split(split: &PeriodSplit) -> Table {
    let columns = [
        Column::text("Side"),
        Column::number("Sessions"),
        Column::number("Startup tokens"),
        Column::number("Cost of a call"),
    ];
    let row = |(name, side): (&str, &Side)| {
        [
            Cell::text(name),
            Cell::count(side.sessions),
            Cell::known(Some(side.startup_tokens).filter(|tokens| *tokens != Tokens::ZERO), Cell::tokens),
            Cell::known(side.cost_per_call, |cost| Cell::figure(&format!("${cost:.3}"), cost)),
        ]
    };
    Table::new("Both sides", columns).rows([("Before", &split.before), ("After", &split.after)], row)
}

fn name(label: &str, place: PathContext) -> Cell {
    Cell::text(&place.path(label).replace('`', ""))
}

fn sent(tokens: i64) -> Cell {
    let sign = if tokens < 0 { "-" } else { "" };
    Cell::figure(&format!("{sign}{}", grouped(tokens.unsigned_abs())), tokens as f64).briefly(short_signed(tokens))
}
