//! The files that a rule says in words that it is for.

use std::ops::Range;

use serde_json::Value;

use super::AuditSubject;
use super::mentions::prose_words;
use crate::patch::FileEdit;
use crate::prose::document::ProseDocument;
use crate::prose::outline::{Passage, PassageForm, range_of};
use crate::prose::wording::Wording;

const CUES: &str = "applies to|apply to|applies only to|apply only to|applies when|apply when|applicable to|\
    only for|when working on|when working in|when editing|scope|s applique*|portee|适用|適用|作用范围|生效范围";
const HEADINGS: &str = "scope|applies to|applicability|portee|适用范围|適用範圍|作用范围";
/// With one of these, the patterns are not the whole of it.
const RESERVATIONS: &str = "not|except|also|other|others|elsewhere|anywhere|everywhere|including|especially|e g|\
    such as|like|etc|and any|or any|and all|see|read|follow|sauf|aussi|notamment|voir|除|等|例如|包括|见";
/// The statement is among a rule's first passages.
const FIRST_PASSAGES: usize = 6;
/// More words after the last pattern go on to say something else.
const MOST_WORDS_AFTER: usize = 3;

pub(super) struct Stated {
    pub(crate) range: Range<usize>,
    pub(crate) patterns: Vec<String>,
}

/// "Applies to: `src/api/**`", where each pattern matches a file.
pub(super) fn stated(subject: &AuditSubject, rule: &ProseDocument) -> Option<Stated> {
    let passages = rule.outline.passages.iter().take(FIRST_PASSAGES).filter(|passage| passage.is_prose());
    let mut statements = passages.filter(|_| rule.is_project).filter_map(|passage| statement(rule, passage));
    let range = statements.next()?;
    let spans = rule.outline.spans_in(&range).iter().map(|span| rule.text(span));
    let bare = prose_words(rule, &range).filter(|word| word.contains('/') && word.contains(['*', '.']));
    let written: Vec<&str> = spans.chain(bare).collect();
    let last = written.iter().map(|text| range_of(text, &rule.source).end).max()?;
    let is_whole = Wording::of(rule.text(&(last..range.end))).words().count() <= MOST_WORDS_AFTER
        && !Wording::of(&rule.prose(&range)).has(RESERVATIONS);
    let patterns = written.iter().map(|text| pattern(subject, rule, text)).collect::<Option<_>>()?;
    is_whole.then_some(Stated { range, patterns })
}

/// The sentence, with the list that it introduces.
fn statement(rule: &ProseDocument, passage: &Passage) -> Option<Range<usize>> {
    let heading = Wording::of(rule.text(&passage.heading));
    let is_titled =
        heading.split_at(HEADINGS).is_some_and(|(before, after)| before.words().chain(after.words()).count() == 0);
    // A later section speaks of itself, and not of the whole rule.
    let is_of_whole = is_titled || passage.heading.is_empty() || rule.title() == Some(rule.text(&passage.heading));
    let has_cue = |sentence: &Range<usize>| is_titled || Wording::of(&rule.prose(sentence)).has(CUES);
    let sentence = rule.sentences_in(passage.range.clone()).into_iter().find(has_cue).filter(|_| is_of_whole)?;
    let is_listed = |entry: &&Passage| match (&entry.form, &passage.form) {
        (PassageForm::Entry { .. }, PassageForm::Entry { .. }) => is_titled && entry.heading == passage.heading,
        (PassageForm::Entry { .. }, _) => rule.lead_in(entry.range.start).is_some_and(|lead| lead.end == sentence.end),
        _ => false,
    };
    let later = rule.outline.passages.iter().skip_while(|other| other.range.start <= passage.range.start);
    Some(sentence.start..later.take_while(is_listed).last().map_or(sentence.end, |entry| entry.range.end))
}

/// A glob, a folder or a file as a pattern of `paths`, if it matches a file.
fn pattern(subject: &AuditSubject, document: &ProseDocument, written: &str) -> Option<String> {
    let path = written.trim_start_matches("./").trim_matches('/');
    let is_plain = !path.is_empty() && !path.contains([' ', '[', '!', '<']) && !path.contains("..");
    let is_folder = !path.contains('*') && subject.tree.is_folder(&document.base.join(path));
    let pattern = if is_folder { format!("{path}/**") } else { path.to_owned() };
    (is_plain && subject.project.has_match(&subject.prefix_of(&document.base), &pattern)).then_some(pattern)
}

/// The pattern with its brackets escaped, if only that matches a file. `app/[slug]/**` does not match that folder.
pub(crate) fn with_literal_brackets(subject: &AuditSubject, document: &ProseDocument, pattern: &str) -> Option<String> {
    let escaped = pattern.replace('[', "\\[").replace(']', "\\]");
    let has_match = |pattern| subject.project.has_match(&subject.prefix_of(&document.base), pattern);
    (escaped != pattern && !has_match(pattern) && has_match(&escaped)).then(|| escaped.clone())
}

/// The opening of a rule with these patterns.
pub(crate) fn front_matter(patterns: &[String]) -> String {
    format!("---\n{}---\n\n", paths_key(patterns))
}

fn paths_key(patterns: &[String]) -> String {
    patterns.iter().fold("paths:\n".to_owned(), |key, pattern| format!("{key}  - {}\n", Value::from(pattern.as_str())))
}

/// Gives `paths` to a rule that has none.
pub(crate) fn scoping(rule: &ProseDocument, patterns: &[String]) -> FileEdit {
    let end = rule.front_matter.range.end;
    if rule.front_matter.is_present() {
        rule.replace(end..end, paths_key(patterns))
    } else {
        rule.replace(0..0, front_matter(patterns))
    }
}
