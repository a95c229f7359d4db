use std::ops::Range;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::memory;
use crate::audit::mentions::is_among_examples;
use crate::audit::subject::AuditSubject;
use crate::prose::document::ProseDocument;
use crate::prose::wording::Wording;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::PassedDate,
    severity: Severity::Warning,
    summary: "A deadline or a freeze whose date has passed",
    what: "A sentence that looks ahead to a date with its year, by \"until\", \"deadline\", \"expires\" and the \
        like, when that date is over. A sentence in the past tense is left alone. In a file that does not always \
        load, it is a note.",
    why: "The model goes on obeying a freeze that has ended, or planning for a day that is gone.",
    example: "Do not merge to main until 2025-03-05.",
    instead: "(no line)",
    find,
};

/// The last words before the date.
const LOOKING_AHEAD: &str = "until|till|valid through|deadline|deadline is|due|due on|due by|expires|expires on|\
    no later than|scheduled for|planned for|ends|ends on|jusqu au|d ici le|avant le|echeance|date limite|expire le|\
    截止|截止到|截止日期|直到|有效期至";
/// With one of these before it, any date is ahead.
const FUTURE: &str = "will|upcoming|prevu le|prevue le|将于|将在|计划于";
const PAST: &str = "was|were|had|did|used to|since|from|ran|stayed|lasted|went|took|kept|sat|existed|done|completed|\
    shipped|e g|example*|etait|etaient|a ete|depuis|已|曾";
const MONTHS: [&str; 12] = [
    "jan|january|janvier",
    "feb|february|fevrier",
    "mar|march|mars",
    "apr|april|avril",
    "may|mai",
    "jun|june|juin",
    "jul|july|juillet",
    "aug|august|aout",
    "sep|sept|september|septembre",
    "oct|october|octobre",
    "nov|november|novembre",
    "dec|december|decembre",
];

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let today = subject.env.now.to_zoned_datetime(TimeZone::UTC).date();
    let check = |document: &ProseDocument, sentence: Range<usize>| {
        let date = awaited(&document.prose(&sentence))
            .filter(|date| *date < today && !is_among_examples(document, &sentence))?;
        let message = message!("this looks ahead to {}, which has passed", date);
        let draft = FindingPlace::at(document, sentence).report(
            message,
            RemedyKind::Update,
            "say what holds now, or delete it",
        );
        Some(if document.is_always_loaded() { draft } else { draft.severity(Severity::Note) })
    };
    let notes = subject.notes().filter(|note| !memory::is_retired(subject, note));
    let documents = subject.instructions().chain(subject.index()).chain(notes);
    documents.flat_map(|document| document.sentences().filter_map(move |sentence| check(document, sentence))).collect()
}

/// The latest date that a sentence looks ahead to.
fn awaited(sentence: &str) -> Option<Date> {
    let wording = Some(sentence).filter(|text| text.contains("20")).map(Wording::of).filter(|own| !own.has(PAST))?;
    let words: Vec<&str> = wording.words().filter(|word| !["年", "月"].contains(word)).collect();
    let ahead = |(position, three): (usize, &[&str])| {
        let date = date_of(three)?;
        let spaced =
            words[..position].iter().map(|word| if word.is_ascii() { format!(" {word} ") } else { word.to_string() });
        let before = Wording::of(&spaced.collect::<String>());
        let is_past_verb = |word: &str| word.ends_with("ed") && position > 1 && words[0] != word;
        let has_told = !before.has("is|are|be") && before.words().any(is_past_verb) && !before.has("scheduled|planned");
        ((before.ends_with(LOOKING_AHEAD) && !has_told) || before.has(FUTURE)).then_some(date)
    };
    words.windows(3).enumerate().filter_map(ahead).max()
}

/// `2026 03 05`, `5 March 2026` or `March 5th 2026`.
fn date_of(words: &[&str]) -> Option<Date> {
    let number = |word: &str| word.trim_end_matches(char::is_alphabetic).parse::<i8>().ok();
    let month = |word: &str| {
        (1..).zip(MONTHS).find_map(|(month, names)| names.split('|').any(|name| name == word).then_some(month))
    };
    let (year, month, day) = match *words {
        [year, month, day] if year.len() == 4 && year.starts_with("20") => (year, number(month)?, number(day)?),
        [first, second, year] if year.len() == 4 => match month(first) {
            Some(month) => (year, month, number(second)?),
            None => (year, month(second)?, number(first)?),
        },
        _ => return None,
    };
    Date::new(year.parse().ok()?, month, day).ok()
}
