use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::carry::Quote;
use crate::model::message::quoted;
use crate::model::text::is_among;
use crate::prose::likeness::{Fingerprint, SeenText};
use crate::prose::wording::Wording;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::RepeatedInstruction,
    severity: Severity::Note,
    summary: "An instruction typed in three or more sessions",
    what: "A standing instruction that you typed, in nearly the same words, in at least three of the project's last 20 \
        sessions, and that no instruction file holds. The finding points to the latest transcript.",
    why: "What you type lasts until the next compaction, and only in that session. CLAUDE.md is in every request.",
    example: "> fix the build, and always use pnpm, not npm    (Monday, Tuesday, Friday)",
    instead: "# CLAUDE.md\nUse pnpm, not npm.",
    find,
};

const FEWEST_SESSIONS: usize = 3;
const COURTESIES: &str = "please remember reminder again also and to always stp svp rappel et toujours 请";

struct Habit<'a> {
    latest: (&'a Path, &'a Quote),
    sessions: BTreeSet<usize>,
}

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let mut habits: SeenText<Habit> = SeenText::default();
    let mut typings = HashSet::new();
    for (number, session) in subject.usage().sessions.iter().enumerate() {
        // A forked session repeats its parent's messages, to the millisecond.
        let mut is_copy = |quote: &Quote, time: Option<jiff::Timestamp>| {
            time.is_some_and(|time| time.subsec_nanosecond() != 0 && !typings.insert((time, quote.text.clone())))
        };
        for (quote, _) in session.instructions.iter().filter(|(quote, time)| !is_copy(quote, *time)) {
            let print = Fingerprint::of(&without_courtesies(&quote.text));
            match habits.like_mut(&print) {
                Some(habit) => drop(habit.sessions.insert(number)),
                None => habits.add(print, Habit { latest: (&session.path, quote), sessions: [number].into() }),
            }
        }
    }
    let written = LazyCell::new(|| {
        let documents = subject.documents.iter().filter(|document| document.is_always_loaded());
        let passages =
            documents.flat_map(|document| document.outline.passages.iter().map(|it| document.text(&it.range)));
        passages.map(|text| Wording::of(text).words().map(str::to_owned).collect()).collect::<Vec<HashSet<_>>>()
    });
    let is_due = |habit: &Habit| habit.sessions.len() >= FEWEST_SESSIONS && !is_written(&written, &habit.latest.1.text);
    let report = |Habit { latest: (path, quote), sessions }| {
        let message = message!("you typed {} in {} sessions", quoted(&quote.text, 80), sessions.len());
        FindingPlace::quoting(path, quote.line, &quote.text, 0..quote.text.len()).report(
            message,
            RemedyKind::Move,
            "write it in CLAUDE.md",
        )
    };
    habits.into_values().filter(is_due).map(report).collect()
}

fn without_courtesies(instruction: &str) -> String {
    let wording = Wording::of(instruction);
    wording.words().filter(|word| !is_among(word, COURTESIES)).collect::<Vec<_>>().join(" ")
}

/// Whether one of these passages has nearly all its words.
fn is_written(passages: &[HashSet<String>], instruction: &str) -> bool {
    let instruction = without_courtesies(instruction);
    let wanted: HashSet<&str> = instruction.split(' ').collect();
    passages.iter().any(|own| wanted.iter().filter(|word| own.contains(**word)).count() * 4 >= wanted.len() * 3)
}
