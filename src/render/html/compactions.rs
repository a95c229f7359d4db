//! Each past compaction, with what it took.

use std::collections::HashSet;

use askama::Template;
use askama::filters::HtmlSafe;

use super::{PathContext, counted};
use crate::model::Fate;
use crate::model::figure::dollars;
use crate::model::figure::{duration, plural};
use crate::model::message::quoted;
use crate::model::size::{grouped, short};
use crate::render::chart::profile::sizes;
use crate::render::table::{Cell, Column, Table};
use crate::render::wording::session::{blind_edit, kind_of, remark_on};
use crate::report::profile::{CompactionProfile, Constraint, Profile, Survival, SurvivalKind};

/// All compactions share this many rows for each kind of table, so that the page stays small.
const SHARED_ROWS: usize = 300;
const MOST_COMPACTIONS: usize = 60;
const LOST_LINES: usize = 3;

#[derive(Template)]
#[template(path = "compactions.html")]
pub(super) struct Compactions {
    finding: String,
    blind_edits: Table,
    entries: Vec<CompactionView>,
    /// The earliest, when there are too many.
    omitted: usize,
}

impl HtmlSafe for Compactions {}

struct CompactionView {
    number: usize,
    sizes: String,
    facts: String,
    /// The call after it.
    call: Option<usize>,
    story: String,
    tables: [Table; 4],
}

impl Compactions {
    pub(super) fn new(profile: &Profile, place: PathContext) -> Self {
        let all = &profile.compactions;
        let omitted = all.len().saturating_sub(MOST_COMPACTIONS);
        let rows = SHARED_ROWS / (all.len() - omitted).max(1);
        let entries = all.iter().zip(1..).skip(omitted).map(|(compaction, number)| CompactionView {
            number,
            sizes: sizes(compaction),
            facts: facts(compaction),
            call: Some(compaction.calls_before).filter(|&index| index < profile.calls.len()),
            story: story(compaction),
            tables: tables(compaction, place, rows),
        });
        let edits =
            (1..).zip(all).flat_map(|(number, past)| past.edits_without_rule.iter().map(move |edit| (number, edit)));
        let blind_edits = Table::new(
            "Edits made without their rule",
            [Column::text("What happened"), Column::number("After compaction")],
        )
        .rows(edits, |(number, edit)| [Cell::text(&blind_edit(edit, place)), Cell::count(number)]);
        Self { blind_edits, finding: finding(all), entries: entries.collect(), omitted }
    }
}

fn rules_lost(compaction: &CompactionProfile) -> impl Iterator<Item = &Survival> {
    compaction.survival.iter().filter(|entry| entry.kind == SurvivalKind::Rule && entry.fate == Fate::Lost)
}

fn finding(all: &[CompactionProfile]) -> String {
    if all.is_empty() {
        return "This session has not been compacted".to_owned();
    }
    // What several compactions lost counts once.
    let rules: HashSet<_> = all.iter().flat_map(rules_lost).map(|rule| rule.path.as_deref()).collect();
    let constraints = all.iter().flat_map(|compaction| &compaction.lost_constraints);
    let constraints: HashSet<_> = constraints.map(|said| (said.line, said.text.as_str())).collect();
    let count = plural(all.len(), "compaction");
    match counted(&[(rules.len(), "rule"), (constraints.len(), "constraint")]) {
        Some(losses) => format!("{count} lost {losses}"),
        None => format!("{count}, with no lost rule or constraint on record"),
    }
}

fn facts(compaction: &CompactionProfile) -> String {
    let trigger = kind_of(compaction.cause).trim_end_matches(" compaction").to_lowercase();
    let moment = match compaction.calls_before {
        0 => "before the first call".to_owned(),
        calls => format!("after call {}", grouped(calls as u64)),
    };
    let wait = compaction.wait_seconds.map(|seconds| format!("took {}", duration(seconds)));
    let lost = counted(&[(rules_lost(compaction).count(), "rule")]).map(|rules| format!("lost {rules}"));
    [Some(trigger), Some(moment), wait, lost].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn story(compaction: &CompactionProfile) -> String {
    let basis = if compaction.is_recorded { "recorded" } else { "simulated" };
    let mut story = format!("Line {} of the transcript; what it kept is {basis}.", compaction.line);
    story.extend(remark_on(compaction.cause).map(|remark| format!(" It came when it did because {remark}.")));
    if compaction.reread_tokens.is_positive() {
        let cost = compaction.reread_cost.map(|cost| format!(", about {} at list prices", dollars(cost)));
        let (tokens, cost) = (short(compaction.reread_tokens), cost.unwrap_or_default());
        story += &format!(" Afterwards the model read {tokens} tokens of the same files again{cost}.");
    }
    story
}

fn tables(compaction: &CompactionProfile, place: PathContext, rows: usize) -> [Table; 4] {
    let table = |title, columns: &[Column]| Table::new(title, columns).at_most(rows).closed();
    let (tokens, line) = (Column::number("Tokens"), Column::number("Line"));
    [
        survival("What it took and kept", &compaction.survival, compaction.calls_before > 0, place, rows),
        constraints("Your words that the summary leaves out", &compaction.lost_constraints, rows),
        table("Files read again", &[Column::text("File"), tokens, line.minor()]).rows(&compaction.rereads, |read| {
            [Cell::text(&place.path(&read.path)), Cell::number(read.tokens), Cell::count(read.line)]
        }),
        table("What refilled the window at once", &[Column::text("Item"), tokens])
            .rows(&compaction.refilled_by, |item| {
                [Cell::text(&item.label), Cell::bar(item.tokens, Some(item.category))]
            }),
    ]
}

pub(super) fn constraints(title: &'static str, constraints: &[Constraint], rows: usize) -> Table {
    let table = Table::new(title, [Column::text("What you said"), Column::number("Line")]).at_most(rows);
    table.rows(constraints, |constraint| [Cell::text(&constraint.text), Cell::count(constraint.line)])
}

/// Sizes from before are unknown when the transcript starts at the compaction.
pub(super) fn survival(
    title: &'static str,
    entries: &[Survival],
    is_before_known: bool,
    place: PathContext,
    rows: usize,
) -> Table {
    let columns = [
        Column::text("Fate"),
        Column::text("What"),
        Column::number("Tokens before").minor(),
        Column::number("Tokens after").minor(),
    ];
    Table::new(title, columns).at_most(rows).rows(entries, |entry| {
        [
            Cell::fate(entry.fate),
            subject(entry, place),
            Cell::known(is_before_known.then_some(entry.tokens_before), Cell::number),
            Cell::number(entry.tokens_after),
        ]
    })
}

fn subject(entry: &Survival, place: PathContext) -> Cell {
    let name = match (&entry.name, &entry.path) {
        (Some(name), _) if entry.kind == SurvivalKind::Skill => format!("skill {name}"),
        (_, Some(path)) => place.path(path),
        (name, None) => name.as_deref().unwrap_or_default().to_owned(),
    };
    let doubt = if entry.is_uncertain { " (uncertain)" } else { "" };
    let mut cell = Cell::text(&name).note(&format!("{}{doubt}", entry.reason));
    let lost = entry.cut.iter().flat_map(|cut| &cut.lost).skip(1).take(LOST_LINES);
    let lost: Vec<_> = lost.map(|lost| format!("{} (line {})", quoted(&lost.text, 44), lost.line)).collect();
    // The reason quotes the first.
    if !lost.is_empty() {
        cell = cell.plain_note(&format!("Also below the cut: {}", lost.join(", ")));
    }
    cell.note(&entry.fix.as_ref().map(|fix| format!("Fix: {fix}")).unwrap_or_default())
}
