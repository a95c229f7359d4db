use std::ops::Range;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::Tokens;
use crate::model::message::named_path;
use crate::patch::FileEdit;
use crate::prose::document::{DocumentKind, ProseDocument};
use crate::prose::likeness::{Fingerprint, SeenText};
use crate::prose::links;
use crate::prose::outline::{Passage, PassageForm};
use crate::read::audience::Audience;
use crate::read::workspace::Supplier;
use crate::read::workspace::markdown::Section;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::DuplicateContent,
    severity: Severity::Warning,
    summary: "Passages or notes that nearly repeat one another",
    what: "A passage that nearly repeats an earlier one which is in the window at the same time, and a memory note \
        that nearly repeats another. Passages that differ in a number, a piece of code or a negation are different. \
        A repeat of under 20 words, or in a skill, command or agent, is only a note.",
    why: "Both copies are paid for, and sooner or later only one is updated, which leaves the model two versions to \
        choose from.",
    example: "CLAUDE.md:      Run the whole suite before each commit, and fix what fails.\n\
        rules/tests.md: Run the whole suite before every commit, and fix what fails.",
    instead: "CLAUDE.md:      Run the whole suite before each commit, and fix what fails.",
    find,
};

const FEWEST_WORDS_TO_COMPARE: usize = 4;
const FEWEST_WORDS_TO_REPORT: usize = 10;
const FEWEST_WORDS_TO_WARN: usize = 20;

/// The same rule for `trim`, which has no use for the repeats in what loads later.
pub(in crate::audit) const AT_STARTUP: Check =
    Check { find: |subject| repeated_passages(subject, at_startup(subject)), ..CHECK };

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let sometimes = subject.instructions().chain(subject.index()).filter(|document| !document.is_always_loaded());
    let others =
        subject.about_project().filter(|document| !document.is_instructions() && document.kind != DocumentKind::Index);
    let mut drafts = repeated_passages(subject, at_startup(subject).chain(sometimes).chain(others));
    drafts.extend(repeated_notes(subject));
    drafts
}

fn at_startup<'a>(subject: &'a AuditSubject) -> impl Iterator<Item = &'a ProseDocument> {
    subject.instructions().chain(subject.index()).filter(|document| document.is_always_loaded())
}

/// Two files that load on demand may never meet, so each is held only against those that always load.
fn repeated_passages<'a>(
    subject: &AuditSubject,
    documents: impl Iterator<Item = &'a ProseDocument>,
) -> Vec<DraftFinding> {
    let mut seen = SeenText::default();
    let mut drafts = Vec::new();
    for document in documents.filter(|document| document.is_markdown) {
        let mut repeats = Vec::new();
        for (position, passage) in
            document.outline.passages.iter().filter(|passage| passage.form != PassageForm::Heading).enumerate()
        {
            let print = Fingerprint::of(document.text(&passage.range));
            if print.words < FEWEST_WORDS_TO_COMPARE || passage.form == PassageForm::TableHead {
                continue;
            }
            if let Some(&(original, earlier)) = seen.like(&print) {
                repeats.push(RepeatedPassage { position, passage, words: print.words, original, earlier });
            } else if document.is_always_loaded() {
                seen.add(print, (document, passage));
            }
        }
        let runs = repeats.chunk_by(|a, b| b.position <= a.position + 2 && a.original.path == b.original.path);
        drafts.extend(runs.filter_map(|run| report(subject, document, run)));
    }
    drafts
}

struct RepeatedPassage<'a> {
    position: usize,
    passage: &'a Passage,
    words: usize,
    original: &'a ProseDocument,
    earlier: &'a Passage,
}

fn report(subject: &AuditSubject, document: &ProseDocument, run: &[RepeatedPassage]) -> Option<DraftFinding> {
    let RepeatedPassage { passage, original, earlier, .. } = run.first()?;
    let words: usize = run.iter().map(|repeat| repeat.words).sum();
    // An example often shows the same code twice, and an index entry sums up its note.
    let is_intended = (original.path == document.path && !run.iter().any(|repeat| repeat.passage.is_prose()))
        || subject.index().is_some_and(|index| index.path == original.path && !document.is_always_loaded());
    // A procedure has to be whole, so it may well repeat a command or a short rule.
    let is_procedure = !document.is_instructions() && !document.is_memory();
    if words < if is_procedure { FEWEST_WORDS_TO_WARN } else { FEWEST_WORDS_TO_REPORT } || is_intended {
        return None;
    }
    let there = named_path(format!("{}:{}", subject.short(&original.path), original.line_of(earlier.range.start)));
    let message = match run.len() {
        1 => message!("this passage nearly repeats {}", there),
        count => message!("{} passages from here on nearly repeat {}", count, there),
    };
    let draft =
        FindingPlace::at(document, passage.range.clone()).report(message, RemedyKind::Merge, "say it in one place");
    let draft =
        draft.stake(run.iter().map(|repeat| subject.tokens(document.text(&repeat.passage.range))).sum::<Tokens>());
    let draft = draft.mend(deletions(subject, document, run).unwrap_or_default()).safe_if(true).related([*original]);
    // A file of the user's own also serves other projects.
    let is_minor = words < FEWEST_WORDS_TO_WARN || original.is_project != document.is_project || is_procedure;
    Some(if is_minor { draft.severity(Severity::Note) } else { draft })
}

/// Only of exact repeats whose original serves all who read them, and which mean the same where the original stands.
fn deletions(subject: &AuditSubject, document: &ProseDocument, run: &[RepeatedPassage]) -> Option<Vec<FileEdit>> {
    let original = run.first()?.original;
    let is_own_file =
        matches!(document.kind, DocumentKind::Instructions | DocumentKind::Index) || document.is_in_rules();
    let deletion = |RepeatedPassage { passage, earlier, .. }: &RepeatedPassage| {
        let lines = document.whole_lines(&passage.range);
        let text = document.text(&lines);
        let is_exact = text.trim() == original.text(&original.whole_lines(&earlier.range)).trim();
        let own_headings = headings_above(document, passage);
        let is_same_place = headings_above(original, earlier).iter().all(|heading| own_headings.contains(heading));
        let after = &document.source[lines.end..];
        let stands_alone = passage.is_prose()
            && !text.starts_with([' ', '\t', '|', '>'])
            && !text.starts_with(|first: char| first.is_ascii_digit())
            && !text.trim_end().ends_with([':', '：'])
            && !after.trim_start_matches(['\r', '\n']).starts_with([' ', '\t'])
            && [(document, passage), (original, earlier)].iter().all(|(own, it)| own.lead_in(it.range.start).is_none())
            && (document.folder() == original.folder() || !text.contains("](") && !text.contains('@'));
        let blank = if passage.form == PassageForm::Paragraph {
            after.len() - after.trim_start_matches(['\r', '\n']).len()
        } else {
            0
        };
        (is_exact && is_same_place && stands_alone).then(|| lines.start..lines.end + blank)
    };
    let ranges: Vec<Range<usize>> = run.iter().map(deletion).collect::<Option<_>>()?;
    let kept_headings: Vec<&str> = original.sections_around(run[0].earlier.range.start).map(|it| &*it.title).collect();
    let is_safe = is_own_file && stands_for(subject, original, document);
    let ranges = is_safe.then(|| with_emptied_sections(subject, document, ranges, &kept_headings))??;
    Some(ranges.into_iter().map(|range| document.replace(range, "")).collect())
}

/// The headings that may limit what a passage is about. The title of a CLAUDE.md or of an index limits nothing.
fn headings_above<'a>(document: &'a ProseDocument, passage: &Passage) -> Vec<&'a str> {
    let is_general = |section: &Section| {
        let is_title = section.range.end == document.source.len() && document.sections().first() == Some(section);
        is_title && section.level == 1 && matches!(document.kind, DocumentKind::Instructions | DocumentKind::Index)
    };
    document.sections_around(passage.range.start).filter(|it| !is_general(it)).map(|it| &*it.title).collect()
}

/// Whether everyone who gets the copy also gets the original, wherever they start and whichever tool they use.
fn stands_for(subject: &AuditSubject, original: &ProseDocument, copy: &ProseDocument) -> bool {
    if original.path == copy.path {
        return true;
    }
    let is_lasting = !super::rule_always_loads::explains(original) && original.entry(&["paths"]).is_none();
    // An import is skipped in a session that starts in a subfolder, and an AGENTS.md gives way to any CLAUDE.md.
    let loads_alone = original.kind != DocumentKind::Import
        && original.kind != DocumentKind::Index
        && !original.path.ends_with("AGENTS.md");
    let is_as_wide =
        copy.base.starts_with(&original.base) && (original.origin == Supplier::User) == (copy.origin == Supplier::User);
    let is_as_shared = match (subject.audience(original), subject.audience(copy)) {
        (Audience::Shared(root), Audience::Private) => copy.origin == Supplier::Local && root == subject.root,
        (Audience::Private, Audience::Private) => original.base == copy.base,
        (one, other) => one.is_same_as(&other) && (subject.is_tracked(original) || !subject.is_tracked(copy)),
    };
    is_lasting && loads_alone && is_as_wide && is_as_shared && !subject.is_read_by_other_tools(copy)
}

/// A section that the ranges leave empty goes whole. It is `None` if its heading or a comment in it stands nowhere else,
/// or if a link may lead there.
fn with_emptied_sections(
    subject: &AuditSubject,
    document: &ProseDocument,
    mut ranges: Vec<Range<usize>>,
    kept_headings: &[&str],
) -> Option<Vec<Range<usize>>> {
    for section in document.sections() {
        let is_inside = |range: &Range<usize>| section.range.contains(&range.start);
        if !ranges.iter().any(is_inside) {
            continue;
        }
        let mut content =
            document.outline.passages_in(&section.range).iter().filter(|it| it.form != PassageForm::Heading);
        if content.all(|passage| ranges.iter().any(|range| range.contains(&passage.range.start))) {
            let mut inside = document.sections().iter().filter(|own| is_inside(&own.range));
            let anchors = links::anchors(inside.clone().map(|own| &*own.title));
            let mut all_links = subject.documents.iter().flat_map(|own| &own.outline.links);
            if !inside.all(|own| kept_headings.contains(&&*own.title))
                || document.outline.comments.iter().any(is_inside)
                || all_links.any(|link| link.anchor().is_some_and(|anchor| anchors.contains(&anchor)))
            {
                return None;
            }
            let ends = ranges.extract_if(.., |range| is_inside(range)).map(|range| range.end);
            let end = ends.fold(section.content_end, usize::max);
            ranges.push(section.range.start..end);
        }
    }
    Some(ranges)
}

fn repeated_notes(subject: &AuditSubject) -> Vec<DraftFinding> {
    let mut seen: SeenText<&ProseDocument> = SeenText::default();
    let mut drafts = Vec::new();
    for note in subject.notes() {
        let print = Fingerprint::of(note.body());
        let Some(first) = note.outline.passages.first().filter(|_| print.words >= FEWEST_WORDS_TO_REPORT) else {
            continue;
        };
        match seen.like(&print) {
            Some(original) => {
                let message = message!("this note nearly repeats {}", named_path(subject.short(&original.path)));
                let help = "keep one note, and one line for it in the index";
                drafts.push(
                    FindingPlace::at(note, first.range.clone())
                        .report(message, RemedyKind::Merge, help)
                        .stake(subject.tokens(note.body())),
                );
            }
            None => seen.add(print, note),
        }
    }
    drafts
}
