//! What filled the window, grouped in each way that the profile has.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Bound;

use crate::model::Category;
use crate::model::figure::duration;
use crate::model::text::cut_end;
use crate::render::table::{Cell, Column, PathContext, Table};
use crate::render::wording::session::rebuild_cause;
use crate::report::profile::{CommandGroup, ItemProfile, Profile, ProfileTotals};

/// So much of a command is shown from where it first differs from another with the same start.
const DIFFERENCE_COLUMNS: usize = 60;

pub(in crate::render) fn all(profile: &Profile, place: PathContext) -> Vec<Table> {
    let [requests, files, commands, reminders] = groups(profile, place, usize::MAX);
    let further = [files, commands, reminders, subagents(profile), rebuilds(profile), unloaded_rules(profile, place)];
    [requests, items(profile)].into_iter().chain(further.map(Table::closed)).collect()
}

/// The `most` largest by request, by file, by command and by reminder.
pub(in crate::render) fn groups(profile: &Profile, place: PathContext, most: usize) -> [Table; 4] {
    let named = |title, subject, all: &[CommandGroup], category| {
        Table::new(title, group_columns(subject))
            .rows(all.iter().take(most), |own| group(Cell::text(&own.name), own.totals, category))
    };
    [
        requests(profile, most),
        Table::new("By file", group_columns("File")).rows(profile.files.iter().take(most), |file| {
            group(Cell::path(&file.path, place), file.totals, Some(Category::FileReads))
        }),
        named("By command or tool", "Command", &profile.commands, None),
        named("By reminder", "Reminder", &profile.reminders, Some(Category::Reminders)),
    ]
}

/// A link to the first call on or after a line of the transcript.
fn call_at(profile: &Profile, line: usize) -> Cell {
    call(profile, profile.calls.partition_point(|call| call.line < line))
}

fn call(profile: &Profile, index: usize) -> Cell {
    if index < profile.calls.len() { Cell::call(index) } else { Cell::figure("next", index as f64 + 1.0) }
}

fn items(profile: &Profile) -> Table {
    let columns = [
        Column::text("Item"),
        Column::text("Category").minor(),
        Column::number("Tokens"),
        Column::text("Basis").minor(),
        Column::number("From call").minor(),
        Column::number("Calls that sent it").minor(),
    ];
    let commands: BTreeSet<&str> = profile.items.iter().filter_map(|item| item.command.as_deref()).collect();
    Table::new("Largest items", columns).rows(&profile.items, |item| {
        [
            item_name(item, &commands),
            Cell::category(item.category),
            Cell::bar(item.tokens, Some(item.category)),
            Cell::text(item.basis.label()),
            call(profile, item.first_call),
            Cell::count(item.calls_carried),
        ]
    })
}

/// Commands often start alike, so a label also shows where its command parts from the one that is most like it.
fn item_name(item: &ItemProfile, commands: &BTreeSet<&str>) -> Cell {
    let Some(command) = item.command.as_deref() else { return Cell::text(&item.label) };
    let before = commands.range::<str, _>((Bound::Unbounded, Bound::Excluded(command))).next_back();
    let after = commands.range::<str, _>((Bound::Excluded(command), Bound::Unbounded)).next();
    let shared = |other: &&str| other.bytes().zip(command.bytes()).take_while(|(theirs, own)| theirs == own).count();
    let shared = command.floor_char_boundary(before.into_iter().chain(after).map(shared).max().unwrap_or(0));
    let start = command[..shared].char_indices().rev().take(DIFFERENCE_COLUMNS / 3).find(|(_, letter)| *letter == ' ');
    let is_shown = crate::model::text::one_line(&command[..command.ceil_char_boundary(shared + 1)]);
    let difference = match item.label.contains(&is_shown) {
        true => String::new(),
        false => {
            format!(" {}", cut_end(command[start.map_or(shared, |(at, _)| at)..].trim_start(), DIFFERENCE_COLUMNS))
        }
    };
    Cell { whole: Some(command.to_owned()), ..Cell::text(&format!("{}{difference}", item.label)) }
}

fn requests(profile: &Profile, most: usize) -> Table {
    let mut turns: Vec<_> = profile.turns.iter().collect();
    turns.sort_by_key(|turn| Reverse(turn.tokens_added));
    let columns = [
        Column::text("What you asked"),
        Column::number("Tokens added").briefly("added"),
        Column::number("Line").minor().briefly(""),
        Column::number("Calls that sent it").minor().briefly("sent in"),
        Column::number("From call").for_pages(),
        Column::number("Calls to answer").for_pages(),
    ];
    Table::new("By request", columns).rows(turns.into_iter().take(most), |turn| {
        [
            Cell::text(&turn.prompt),
            Cell::bar(turn.tokens_added, None),
            Cell::count(turn.line).briefly(format!("line {}", turn.line)),
            Cell::counted(turn.calls_carried, "call"),
            call_at(profile, turn.line),
            Cell::count(turn.calls),
        ]
    })
}

fn group_columns(subject: &'static str) -> [Column; 4] {
    [
        Column::text(subject),
        Column::number("Tokens").briefly("added"),
        Column::number("Uses").briefly(""),
        Column::number("Calls that sent it").minor().briefly("sent in"),
    ]
}

fn group(name: Cell, totals: ProfileTotals, category: Option<Category>) -> [Cell; 4] {
    [
        name,
        Cell::bar(totals.tokens, category),
        Cell::counted(totals.uses, "use"),
        Cell::counted(totals.calls_carried, "call"),
    ]
}

fn subagents(profile: &Profile) -> Table {
    let columns = [
        Column::text("Task"),
        Column::text("Type").minor(),
        Column::number("List price"),
        Column::number("Tokens returned"),
        Column::number("Tokens kept out"),
        Column::number("Tokens at its peak").minor(),
    ];
    Table::new("Subagents", columns).rows(&profile.subagents, |agent| {
        [
            Cell::text(&agent.label),
            Cell::text(agent.agent_type.as_deref().unwrap_or("unknown")),
            Cell::cost(agent.cost),
            Cell::number(agent.returned_tokens),
            Cell::known(agent.kept_out_tokens, Cell::number),
            Cell::known(agent.peak_tokens, Cell::number),
        ]
    })
}

fn rebuilds(profile: &Profile) -> Table {
    let mut rebuilds: Vec<_> = profile.cache_rebuilds.iter().collect();
    rebuilds.sort_by_key(|rebuild| Reverse(rebuild.tokens));
    let columns = [
        Column::text("Cause"),
        Column::number("Tokens written"),
        Column::number("List price"),
        Column::number("Pause").minor(),
        Column::number("Call").minor(),
    ];
    Table::new("Cache rebuilds", columns).rows(rebuilds, |rebuild| {
        [
            Cell::sentence(&rebuild_cause(rebuild.cause, rebuild.idle_seconds)),
            Cell::bar(rebuild.tokens, None),
            Cell::cost(rebuild.cost),
            Cell::known(rebuild.idle_seconds, |seconds| Cell::figure(&duration(seconds), seconds as f64)),
            call_at(profile, rebuild.line),
        ]
    })
}

fn unloaded_rules(profile: &Profile, place: PathContext) -> Table {
    let columns = [Column::text("Rule"), Column::number("Files edited under it")];
    Table::new("Rules that never loaded", columns).rows(&profile.rules_never_loaded, |rule| {
        [Cell::text(&place.path(&rule.path)).note(&rule.reason), Cell::count(rule.edited_files)]
    })
}
