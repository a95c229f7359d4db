//! The changes that ctxplan offers by itself, none of which needs a guess at what a text means.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::change::{MovedText, Restructuring};
use super::guard::Guard;
use super::moves::Mover;
use super::parts::{self, MovablePart, PartGroup};
use super::{PatchTrial, fixes, unused};
use crate::audit::{self, AuditSubject, MendableFinding, imports};
use crate::model::figure::plural;
use crate::model::message::named_path;
use crate::model::text::FilePath;
use crate::model::{Message, Notice, Notices, Tokens};
use crate::patch::{FileChange, FileEdit, Patch};
use crate::prose::document::ProseDocument;
use crate::prose::orders;
use crate::read::plan::LINK_SLOT;
use crate::read::workspace::patterns::PathPatterns;
use crate::report::audit::AuditRule;
use crate::report::budget::{CutKind, Safety};
use crate::report::unused::Spared;

/// A smaller saving is not worth a decision.
const SMALLEST_SAVING: Tokens = Tokens(50);

/// The outermost parts that are data.
pub(super) fn data<'a>(
    subject: &AuditSubject,
    mover: &Mover<'a>,
    parts: &[MovablePart<'a>],
    notices: &mut Notices,
) -> Vec<Restructuring<'a>> {
    let whole = &parts[0];
    if let Err(error) = mover.guard.text(&whole.file.document.path, None)
        && !parts::is_for_people(whole.file)
    {
        notices.push(Notice::new("not-editable", message!("nothing is offered for a file: {}", error.message())));
        return Vec::new();
    }
    let Some(document) = subject.document(&whole.file.document.path).filter(|_| parts.iter().any(|it| it.is_data))
    else {
        return Vec::new();
    };
    let imports = imports::written_in(subject, document);
    let (mut changes, mut done) = (Vec::new(), 0);
    for part in parts.iter().filter(|part| part.is_data) {
        let range = part.range();
        if range.start < done || subject.tokens(part.text()) < SMALLEST_SAVING {
            continue;
        }
        let mut passages = document.outline.passages_in(&range).iter();
        let order = passages.find(|passage| document.text(&passage.range).lines().any(orders::is_order));
        let held = |why: Message| Notice::new("held-back", message!("{} stays: {}", part.label(), why));
        if order.is_some() || imports.iter().any(|import| range.contains(&import.range.start)) {
            let why = if order.is_some() { "it may give an order" } else { "it imports a file" };
            notices.push(held(message!("{}; --only {} takes it all the same", why, part.id())));
            continue;
        }
        match mover.behind_pointer(part, LINK_SLOT) {
            Ok(change) if change.tokens < SMALLEST_SAVING => {}
            Ok(change) => {
                done = range.end;
                changes.push(change);
            }
            Err(error) => notices.push(held(error.message())),
        }
    }
    changes
}

/// The deletions of exact repeats, one change for each file.
pub(super) fn repeats<'a>(subject: &AuditSubject, guard: &Guard) -> Vec<Restructuring<'a>> {
    let found = audit::repeats_at_startup(subject).into_iter().flat_map(|checked| checked.found);
    let mut by_file: BTreeMap<PathBuf, Vec<FileEdit>> = BTreeMap::new();
    for edit in found.filter(|found| guard.edits(&found.edits).is_ok()).flat_map(|found| found.edits) {
        by_file.entry(edit.path.clone()).or_default().push(edit);
    }
    let change = |(path, edits): (PathBuf, _)| Some(without_repeats(subject, subject.document(&path)?, edits));
    by_file.into_iter().filter_map(change).collect()
}

/// The audit's fixes that change what loads at startup, once they have been tried.
pub(super) fn fixes<'a>(trial: PatchTrial<'a>) -> Vec<Restructuring<'a>> {
    let is_wanted = |rule| matches!(rule, AuditRule::RuleAlwaysLoads | AuditRule::MemoryIndexOverflow);
    let Ok(mut checked) = audit::check(trial.subject, &is_wanted, &mut Notices::default()) else { return Vec::new() };
    fixes::try_out(trial, &Patch::default(), &mut checked);
    let change = |found: MendableFinding| match found.finding.rule {
        _ if found.finding.fix.is_none() => None,
        AuditRule::RuleAlwaysLoads => meant_paths(trial.subject, found),
        _ => Some(further_indexes(trial, found)),
    };
    checked.found.into_iter().filter_map(change).collect()
}

fn without_repeats<'a>(subject: &AuditSubject, document: &ProseDocument, edits: Vec<FileEdit>) -> Restructuring<'a> {
    let deleted = edits.iter().filter_map(|edit| match &edit.action {
        FileChange::Replace(range, _) => Some(subject.tokens(document.text(range))),
        _ => None,
    });
    let (tokens, short) = (deleted.sum(), subject.short(&document.path));
    let id = message!("{}:repeats:{}", PartGroup::MEANT, FilePath::new(&short));
    let message =
        message!("{} repeats {} word for word: delete the copy.", named_path(short), plural(edits.len(), "passage"));
    Restructuring { safety: Safety::Safe, tokens, ..Restructuring::new(id, CutKind::DropRepeat, message, edits) }
}

fn meant_paths<'a>(
    subject: &'a AuditSubject<'a>,
    MendableFinding { finding, edits, .. }: MendableFinding,
) -> Option<Restructuring<'a>> {
    let path = finding.related.first().unwrap_or(&finding.path);
    let rule = subject.document(Path::new(path.as_str()))?;
    let patterns = audit::rules::rule_always_loads::patterns_after(rule, &edits);
    let patterns = Some(patterns).filter(PathPatterns::is_scoped)?.written;
    let (short, tokens) = (subject.short(&rule.path), subject.tokens(&rule.sent));
    let id = message!("{}:{}", PartGroup::MEANT, FilePath::new(&short));
    let message = message!(
        "Load {} only with {}, as its front matter says. Today it loads in every session.",
        named_path(short),
        super::moves::shown(&patterns)
    );
    let range = rule.front_matter.body_start..rule.source.len();
    let departure = Some(MovedText { document: rule, range, heading: None, tokens, patterns, new_file: None });
    Some(Restructuring { tokens, departure, ..Restructuring::new(id, CutKind::ScopeRule, message, edits) })
}

fn further_indexes<'a>(trial: PatchTrial, MendableFinding { edits, .. }: MendableFinding) -> Restructuring<'a> {
    let lost = trial.subject.workspace.memory.index.as_ref().map_or(0, |index| index.lost.lines().count());
    let fault = match lost {
        0 => "is near its cap".into(),
        _ => message!("is past its cap, so the model never sees its last {}", plural(lost, "line")),
    };
    let message = message!(
        "`MEMORY.md` {}. Move entries to further indexes that its first lines point to; those of user and feedback notes are the last to go.",
        fault
    );
    let tokens = trial.saving(&edits).unwrap_or_default();
    Restructuring {
        tokens,
        ..Restructuring::new(message!("{}:index", PartGroup::MEMORY), CutKind::ArchiveMemory, message, edits)
    }
}

/// The settings that turn off what is not used, and what stays on although no session called it.
pub(super) fn switches<'a>(
    trial: PatchTrial,
    guard: &Guard,
    notices: &mut Notices,
) -> (Vec<Restructuring<'a>>, Vec<Spared>) {
    let (switches, spared) = unused::find(trial.subject);
    let change = |switch: unused::OffSwitch| {
        let edits = vec![switch.edit];
        if let Err(error) = guard.edits(&edits).and_then(|()| Patch::default().with_edits(&edits)) {
            notices.push(Notice::new("not-editable", message!("nothing can be turned off: {}", error.message())));
            return None;
        }
        let id = message!("{}:{}", PartGroup::UNUSED, switch.place);
        let tokens = trial.saving(&edits).unwrap_or_default();
        if !tokens.is_positive() {
            notices.push(Notice::new("held-back", message!("{} stays on: the recount shows no saving without it", id)));
        }
        tokens
            .is_positive()
            .then(|| Restructuring { tokens, ..Restructuring::new(id, switch.kind, switch.message, edits) })
    };
    (switches.into_iter().filter_map(change).collect(), spared)
}

/// Says why a group that was asked for has no change.
pub(super) fn empty_group(subject: &AuditSubject, guard: &Guard, group: &'static str) -> Notice {
    let why = match group {
        PartGroup::UNUSED => unused::lack_of_evidence(subject),
        PartGroup::PATHS => Some("only a plan gives a text paths; see `ctxplan trim --print prompt`".into()),
        PartGroup::MEMORY => Some(why_memory_stays(subject, guard)),
        _ => None,
    };
    Notice::new("empty-group", message!("the group {} has no change{}", group, why.map(|why| message!(": {}", why))))
}

fn why_memory_stays(subject: &AuditSubject, guard: &Guard) -> Message {
    let is_cut = subject.workspace.memory.index.as_ref().is_some_and(|index| !index.lost.is_empty());
    let Some(index) = subject.index().filter(|_| is_cut) else { return "the index loses no line".into() };
    match guard.text(&index.path, None) {
        Err(error) => error.message(),
        Ok(()) if !index.outline.definitions.is_empty() => {
            "its links are defined on other lines; write them inline".into()
        }
        Ok(()) => "ctxplan cannot part this index safely; shorten it yourself".into(),
    }
}
