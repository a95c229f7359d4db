//! The part of `stale-path` that reads folder trees.

use super::stale_path::{is_placeholder, is_there_in_other_words};
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::mentions::{has_extension, is_among_examples};
use crate::audit::subject::AuditSubject;
use crate::model::message::{joined, named_path};
use crate::prose::document::ProseDocument;
use crate::prose::outline::{Passage, range_of};
use crate::prose::tree::{self, DrawnEntry};
use crate::prose::wording::Wording;
use crate::report::audit::{RemedyKind, Severity};

const MOST_NAMED: usize = 3;
const NEED_NOT_EXIST: &str = "planned|future|todo|tbd|later|not yet|phase|optional*|generated|gitignored|ignored|\
    created|runtime|symlink*|if|target|proposed|recommended|suggested|prevu*|a venir|genere*|计划|规划|待|可选|生成";

pub(super) fn find(subject: &AuditSubject, document: &ProseDocument) -> Vec<DraftFinding> {
    let blocks = document.outline.passages.iter().filter(|_| document.is_instructions());
    blocks.filter_map(|block| check(subject, document, block)).collect()
}

fn check(subject: &AuditSubject, document: &ProseDocument, block: &Passage) -> Option<DraftFinding> {
    let entries = tree::entries(document, block).filter(|_| subject.project.listing().is_complete)?;
    let paths = paths(subject, &entries);
    let known = || entries.iter().zip(&paths).filter_map(|(entry, path)| Some((entry, path.as_deref()?)));
    let bases = [document.folder(), &document.base, &subject.root];
    let readings = |path: &str| bases.map(|base| subject.within_project(base, path)).into_iter().flatten();
    let is_there = |path: &str| {
        bases.iter().any(|base| subject.exists(&base.join(path))) || is_there_in_other_words(subject, path)
    };
    let listing = subject.project.listing();
    let is_unknowable =
        |path: &str| readings(path).any(|path| listing.ignores(&path) || listing.is_in_empty_folder(&path));
    let (present, mut missing): (Vec<_>, Vec<_>) = known().partition(|(_, path)| is_there(path));
    missing.retain(|(_, path)| !is_unknowable(path));
    // A tree of which little is here is of another project, or a plan.
    let is_of_project = present.len() >= 2 && present.len() * 4 >= known().count();
    let is_plan =
        is_among_examples(document, &block.range) || Wording::of(document.text(&block.heading)).has(NEED_NOT_EXIST);
    let (first, _) = missing.first().filter(|_| is_of_project && !is_plan)?;
    let names = joined(missing.iter().take(MOST_NAMED).map(|(_, path)| named_path(path)), ", ");
    let (verb, more) = (if missing.len() == 1 { "does" } else { "do" }, (missing.len() > MOST_NAMED).then_some(", …"));
    let message =
        message!("{} of this tree's {} entries {} not exist: {}{}", missing.len(), entries.len(), verb, names, more);
    let place = FindingPlace::at(document, range_of(first.name, &document.source));
    let draft =
        place.report(message, RemedyKind::Update, "correct them, or delete the tree: the model can list the folders");
    let was_removed = missing.iter().any(|(_, path)| readings(path).any(|path| subject.project.was_removed(&path)));
    Some(if was_removed || !subject.project.has_long_history() { draft } else { draft.severity(Severity::Note) })
}

/// Each entry's path from the top of the tree; `None` where it claims nothing, and for all below such an entry.
fn paths(subject: &AuditSubject, entries: &[DrawnEntry]) -> Vec<Option<String>> {
    let parents = tree::parents(entries);
    let has_one_top = parents.iter().filter(|parent| parent.is_none()).count() == 1;
    let mut paths: Vec<Option<String>> = Vec::new();
    for (position, (entry, parent)) in entries.iter().zip(&parents).enumerate() {
        let name = entry.name.trim_start_matches("./").trim_matches('/');
        let is_folder = entry.name.ends_with('/') || parents.get(position + 1) == Some(&Some(position));
        let is_plain = name.chars().all(|character| character.is_alphanumeric() || "/._-[]()@+".contains(character));
        let is_route = !name.contains(['[', '(']) || !subject.project.paths_named(name).is_empty();
        let is_claim = is_plain
            && is_route
            && (is_folder || has_extension(name))
            && !name.contains("..")
            && !is_placeholder(name)
            && !Wording::of(entry.remark).has(NEED_NOT_EXIST);
        let path = match parent {
            // The top is often the checkout's own folder, under any name.
            None if has_one_top && !subject.project.has_path_ending(name) => Some(String::new()),
            None => is_claim.then(|| name.to_owned()),
            Some(parent) => paths[*parent].as_ref().filter(|_| is_claim).map(|above| format!("{above}/{name}")),
        };
        paths.push(path.map(|path| path.trim_start_matches('/').to_owned()));
    }
    paths.into_iter().map(|path| path.filter(|path| !path.is_empty())).collect()
}
