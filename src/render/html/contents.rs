//! What filled the window, grouped in each way that the profile has.

use std::cmp::Reverse;

use super::Place;
use super::table::{Cell, Column, Table};
use crate::model::Category;
use crate::model::figure::duration;
use crate::report::profile::{Profile, RebuildCause, Totals};

pub(super) fn tables(profile: &Profile, place: Place) -> Vec<Table> {
    let files = Table::new("By file", group_columns("File")).closed();
    let commands = Table::new("By command or tool", group_columns("Command")).closed();
    let reminders = Table::new("By reminder", group_columns("Reminder")).closed();
    vec![
        requests(profile),
        items(profile),
        files.rows(&profile.files, |file| group(&place.path(&file.path), file.totals, Some(Category::FileReads))),
        commands.rows(&profile.commands, |command| group(&command.name, command.totals, None)),
        reminders.rows(&profile.reminders, |kind| group(&kind.name, kind.totals, Some(Category::Reminders))),
        subagents(profile),
        rebuilds(profile),
        unloaded_rules(profile, place),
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
    Table::new("Largest items", columns).rows(&profile.items, |item| {
        [
            Cell::text(&item.label),
            Cell::category(item.category),
            Cell::bar(item.tokens, Some(item.category)),
            Cell::text(item.basis.label()),
            call(profile, item.first_call),
            Cell::count(item.calls_carried),
        ]
    })
}

fn requests(profile: &Profile) -> Table {
    let mut turns: Vec<_> = profile.turns.iter().collect();
    turns.sort_by_key(|turn| Reverse(turn.tokens_added));
    let columns = [
        Column::text("What you asked"),
        Column::number("Tokens added"),
        Column::number("From call").minor(),
        Column::number("Calls to answer").minor(),
    ];
    Table::new("By request", columns).rows(turns, |turn| {
        let added = Cell::bar(turn.tokens_added, None);
        [Cell::text(&turn.prompt), added, call_at(profile, turn.line), Cell::count(turn.calls)]
    })
}

fn group_columns(subject: &'static str) -> [Column; 4] {
    [
        Column::text(subject),
        Column::number("Tokens"),
        Column::number("Uses"),
        Column::number("Calls that sent it").minor(),
    ]
}

fn group(name: &str, totals: Totals, category: Option<Category>) -> [Cell; 4] {
    [Cell::text(name), Cell::bar(totals.tokens, category), Cell::count(totals.uses), Cell::count(totals.calls_carried)]
}

fn subagents(profile: &Profile) -> Table {
    let columns = [
        Column::text("Task"),
        Column::text("Type").minor(),
        Column::number("List price"),
        Column::number("Returned"),
        Column::number("Kept out"),
        Column::number("Its peak").minor(),
    ];
    Table::new("Subagents", columns).closed().rows(&profile.subagents, |agent| {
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
    Table::new("Cache rebuilds", columns).closed().rows(rebuilds, |rebuild| {
        [
            Cell::text(cause(rebuild.cause)),
            Cell::bar(rebuild.tokens, None),
            Cell::cost(rebuild.cost),
            Cell::known(rebuild.idle_seconds, |seconds| Cell::figure(&duration(seconds), seconds as f64)),
            call_at(profile, rebuild.line),
        ]
    })
}

fn cause(cause: RebuildCause) -> &'static str {
    match cause {
        RebuildCause::Idle => "The pause outlasted the cache",
        RebuildCause::ModelSwitch => "The model changed",
        RebuildCause::EffortChanged => "The effort changed",
        RebuildCause::Compaction => "A compaction",
        RebuildCause::ToolsChanged => "The tools changed",
        RebuildCause::SystemChanged => "The system prompt changed",
        RebuildCause::MessagesChanged => "Earlier messages changed",
        RebuildCause::Restart => "The client restarted",
        RebuildCause::Unknown => "Unknown",
    }
}

fn unloaded_rules(profile: &Profile, place: Place) -> Table {
    let columns = [Column::text("Rule"), Column::number("Files edited under it")];
    Table::new("Rules that never loaded", columns).closed().rows(&profile.rules_never_loaded, |rule| {
        [Cell::text(&place.path(&rule.path)).note(&rule.reason), Cell::count(rule.edited_files)]
    })
}
