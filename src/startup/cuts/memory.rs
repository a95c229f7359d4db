//! The entries to move out of the memory index.

use std::collections::BTreeSet;

use super::{SMALLEST_SAVING, Startup};
use crate::model::figure::plural;
use crate::model::message::joined;
use crate::model::{Message, Tokens};
use crate::read::workspace::document::Document;
use crate::read::workspace::memory::Index;
use crate::report::budget::{Cut, CutKind};

/// Words that mark an entry as finished work.
const FINISHED: [&str; 12] = [
    "done",
    "fixed",
    "resolved",
    "shipped",
    "merged",
    "completed",
    "obsolete",
    "superseded",
    "terminé",
    "résolu",
    "已完成",
    "已修复",
];
/// An index from this size on is worth thinning even when no entry says that it is finished.
const LARGE_INDEX: Tokens = Tokens(1500);
const RANGES_SHOWN: usize = 8;

pub(super) fn cut(startup: &Startup) -> Option<Cut> {
    let index = startup.workspace.memory.index.as_ref().filter(|index| index.load.is_startup())?;
    let tokens = startup.count(&index.sent);
    let (chosen, why) = choose(index, tokens);
    let kept = index.document.raw.lines().zip(1..).filter(|(_, number)| !chosen.contains(number));
    let rest: String = kept.map(|(line, _)| format!("{line}\n")).collect();
    let after = Index::new(Document::new(index.document.path.clone(), rest.as_bytes()), startup.client());
    let saving = tokens - startup.count(&after.sent);
    let regains = !index.lost.is_empty() && after.lost.is_empty();
    let message = message!(
        "Move {} of `MEMORY.md` to an archive note beside it ({}: {}){}, and leave:",
        plural(chosen.len(), "line"),
        why,
        ranges(&chosen),
        if regains { ", which brings back the lines past the cap" } else { "" }
    );
    let cut =
        Cut::new(CutKind::ArchiveMemory, saving, message).with("- [Archive](archive.md): older entries".to_owned());
    (saving >= SMALLEST_SAVING || regains).then(|| cut.at(&index.document.path, chosen.first().copied()))
}

/// The finished entries; in a large index also the first ones, until it is at half of what loads now.
fn choose(index: &Index, tokens: Tokens) -> (BTreeSet<usize>, &'static str) {
    let document = &index.document;
    let first = document.raw[..document.front_matter.body_start].lines().count() + 1;
    let entries =
        || document.body().lines().zip(first..).filter(|(line, _)| !line.trim().is_empty() && !line.starts_with('#'));
    let mut chosen: BTreeSet<usize> =
        entries().filter(|(line, _)| is_finished(line)).map(|(_, number)| number).collect();
    if tokens < LARGE_INDEX && index.lost.is_empty() {
        return (chosen, "finished work");
    }
    let mut left: usize = entries().filter(|(_, number)| !chosen.contains(number)).map(|(line, _)| line.len()).sum();
    for (line, number) in entries() {
        if left * 2 > index.sent.len() && chosen.insert(number) {
            left -= line.len();
        }
    }
    (chosen, "the first entries and finished work")
}

fn is_finished(line: &str) -> bool {
    let line = line.to_lowercase();
    let has = |mark: &&str| match mark.starts_with(|first: char| first.is_ascii()) {
        true => line.split(|character: char| !character.is_alphanumeric()).any(|word| word == *mark),
        false => line.contains(mark),
    };
    FINISHED.iter().any(has)
}

/// `3-9, 12, 15-16`.
fn ranges(numbers: &BTreeSet<usize>) -> Message {
    let numbers: Vec<usize> = numbers.iter().copied().collect();
    let mut runs = numbers.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
        [first, .., last] => message!("{}-{}", first, last),
        _ => Message::of(run[0]),
    });
    let shown: Vec<Message> = runs.by_ref().take(RANGES_SHOWN).collect();
    message!("{}{}", joined(shown, ", "), runs.next().map(|_| " and more"))
}
