use std::collections::HashMap;
use std::ops::Range;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::message::{named_path, quoted};
use crate::model::text::is_among;
use crate::prose::document::ProseDocument;
use crate::prose::wording::Wording;
use crate::prose::words::is_han;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::ConflictingRules,
    severity: Severity::Note,
    summary: "\"Always X\" against \"never X\"",
    what: "An order and a prohibition of the same thing, in instructions or memory notes that can be in the window \
        together. A prohibition with a condition of its own is no conflict.",
    why: "The model follows one of the two, and not always the same one. Only you know which is right: neither the \
        newer file nor a note's weight decides.",
    example: "CLAUDE.md:      Always squash commits.\nrules/git.md:   Never squash commits.",
    instead: "CLAUDE.md:      Squash commits, except on a release branch.",
    find,
};

const ALWAYS: &str = "always|must|toujours|总是|總是|始终|始終|永远|永遠|必须|必須|务必|務必|一律|一定要";
const NEVER: &str = "never|must not|must never|do not|don t|jamais|ne pas|永远不要|永遠不要|永远别|永远不|绝对不要|绝不要|绝不|絕不|\
    从不|從不|不要|禁止|严禁|嚴禁|切勿|不得";
/// Words that may open an order, or stand in it, without changing it.
const FILLER: &str = "you we should must please important rule note a an the any all your our ever il faut tu vous on \
    dois doit devez ne n le la les l de d des du un une 请 請 你 要 都 使";
/// What follows one of these gives a reason or an alternative, unless it has one of the `CONDITIONS`.
const ASIDES: [&str; 16] = [
    ",",
    ";",
    ": ",
    " - ",
    "—",
    "–",
    " (",
    "，",
    "：",
    "（",
    " because ",
    " since ",
    " so ",
    " car ",
    " parce ",
    "因为",
];
const CONDITIONS: &str = "unless|except|if|when|without|only|sauf|si|quand|sans|除非|除了|如果|仅";
/// The stems that narrow an order: "for indentation".
const QUALIFIERS: &str = "for in on to with when before after instea pour dan avec avant apre quand";
const EVERYWHERE: &str = "in this project|in this repo*|in this codebase|anywhere|everywhere|dans ce projet";
const MOST_WORDS: usize = 16;
const STEM_LETTERS: usize = 6;

struct WrittenOrder<'a> {
    document: &'a ProseDocument,
    range: Range<usize>,
    forbids: bool,
    words: Vec<String>,
}

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let documents = subject.instructions().chain(subject.index()).chain(subject.notes());
    let orders: Vec<WrittenOrder> =
        documents.flat_map(|document| document.sentences().filter_map(move |range| order(document, range))).collect();
    let mut prohibitions: HashMap<&[String], usize> = HashMap::new();
    for (position, order) in orders.iter().enumerate().filter(|(_, order)| order.forbids) {
        prohibitions.entry(&order.words).or_insert(position);
    }
    let conflict = |(position, order): (usize, &WrittenOrder)| {
        // "Never use tabs" also rules out "always use tabs for indentation".
        let can_end = |&length: &usize| {
            order
                .words
                .get(length)
                .is_none_or(|next| is_among(next, QUALIFIERS) || (length > 2 && next.starts_with(is_han)))
        };
        let mut starts = (1..=order.words.len()).filter(can_end).map(|length| &order.words[..length]);
        let other = starts.find_map(|start| prohibitions.get(start).copied())?;
        let (first, second) = (&orders[position.min(other)], &orders[position.max(other)]);
        let have_own_scopes =
            !first.document.is_always_loaded() && !second.document.is_always_loaded() && !second.document.is_note();
        (!have_own_scopes).then(|| report(subject, first, second))
    };
    orders.iter().enumerate().filter(|(_, order)| !order.forbids).filter_map(conflict).collect()
}

/// The sentence without a label before its order, such as "Git:", or a reason after it.
fn gist(sentence: &str) -> &str {
    let has_order = |text: &str| {
        let wording = Wording::of(text);
        wording.has(NEVER) || wording.has(ALWAYS)
    };
    let is_label = |label: &str| label.contains("**") && !Wording::of(label).has(CONDITIONS) && !has_order(label);
    let text = sentence.split_once([':', '：']).filter(|(label, _)| is_label(label)).map_or(sentence, |(_, rest)| rest);
    let ends = ASIDES.iter().filter_map(|mark| text.find(mark));
    let end = ends.filter(|&end| has_order(&text[..end])).min();
    end.filter(|&end| !Wording::of(&text[end..]).has(CONDITIONS)).map_or(text, |end| &text[..end])
}

fn order(document: &ProseDocument, range: Range<usize>) -> Option<WrittenOrder<'_>> {
    let wording = Wording::of(gist(document.text(&range)));
    let forbids = wording.has(NEVER);
    let (before, after) = wording.split_at(if forbids { NEVER } else { ALWAYS })?;
    let after = after.split_at(EVERYWHERE).map_or(after, |(order, _)| order);
    let is_filler = |word: &&str| is_among(word, FILLER) || *word == "always";
    let stem = |word: &str| word.trim_end_matches('s').chars().take(STEM_LETTERS).collect();
    // French puts the verb first: "utilise toujours X".
    let words: Vec<String> = before.words().chain(after.words()).filter(|word| !is_filler(word)).map(stem).collect();
    let is_whole = after.words().next().is_some() && !document.text(&range).ends_with([':', '：']);
    (is_whole && (1..=MOST_WORDS).contains(&words.len())).then_some(WrittenOrder { document, range, forbids, words })
}

fn report(subject: &AuditSubject, first: &WrittenOrder, second: &WrittenOrder) -> DraftFinding {
    let there = format!("{}:{}", subject.short(&first.document.path), first.document.line_of(first.range.start));
    let message =
        message!("this contradicts {} in {}", quoted(first.document.text(&first.range), 60), named_path(&there));
    FindingPlace::at(second.document, second.range.clone()).report(
        message,
        RemedyKind::Merge,
        "keep one, or say when each applies",
    )
}
