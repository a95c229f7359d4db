//! The links and imports that a restructuring broke.

use std::collections::HashSet;
use std::path::Path;

use super::loss;
use crate::audit::AuditSubject;
use crate::audit::mentions::has_extension;
use crate::model::message::named;
use crate::model::paths;
use crate::prose::document::ProseDocument;
use crate::prose::links::anchors;
use crate::prose::outline::Link;
use crate::read::workspace::instructions::FailedImport;
use crate::read::workspace::{Load, SkipCause};
use crate::report::budget::{RestructuringLoss, RestructuringLossKind};

/// `pointed` are the files that hold moved text and do not load.
pub(super) fn broken(before: &AuditSubject, after: &AuditSubject, pointed: &[ProseDocument]) -> Vec<RestructuringLoss> {
    let broken_now = after.documents.iter().chain(pointed).flat_map(|document| dead_links(after, document));
    let mut broken_now = broken_now.peekable();
    let mut known = HashSet::new();
    if broken_now.peek().is_some() {
        known.extend(
            before.documents.iter().flat_map(|document| dead_links(before, document)).map(|(_, link)| name(link)),
        );
    }
    // A file that was there, but out of sight, brings its old links with it.
    let was_unseen =
        |document: &ProseDocument| before.document(&document.path).is_none() && before.exists(&document.path);
    let is_new = |(document, link): &(&ProseDocument, &Link)| !known.contains(name(link)) && !was_unseen(document);
    let report = |(document, link): (&ProseDocument, &Link)| {
        let message = message!("the link to {} is broken", named(&link.target));
        loss(RestructuringLossKind::BrokenLink, document, document.line_of(link.range.start), message)
    };
    broken_now.filter(is_new).map(report).chain(failed_imports(before, after)).collect()
}

/// A link keeps this when it is rewritten for another folder.
fn name(link: &Link) -> &str {
    link.target.trim_end_matches('/').rsplit(['/', '#']).next().unwrap_or_default()
}

fn dead_links<'a>(
    subject: &'a AuditSubject,
    document: &'a ProseDocument,
) -> impl Iterator<Item = (&'a ProseDocument, &'a Link)> {
    let is_dead = move |link: &&Link| {
        let target = match link.file() {
            Some(file) => {
                let bases: [&Path; 2] = [document.folder(), &subject.root];
                let found = bases.iter().take(if document.is_in_rules() || file.starts_with('/') { 2 } else { 1 });
                let Some(real) =
                    found.into_iter().find_map(|base| subject.tree.real_path(&base.join(file.trim_start_matches('/'))))
                else {
                    return has_extension(&file) || file.contains('/');
                };
                subject.document(&real)
            }
            None => link.target.starts_with('#').then_some(document),
        };
        target.zip(link.anchor()).is_some_and(|(target, wanted)| !has_anchor(target, &wanted))
    };
    document.outline.links.iter().filter(|link| !link.is_wiki).filter(is_dead).map(move |link| (document, link))
}

fn has_anchor(document: &ProseDocument, wanted: &str) -> bool {
    anchors(document.sections().iter().map(|section| &*section.title)).iter().any(|name| name == wanted)
}

fn failed_imports(before: &AuditSubject, after: &AuditSubject) -> Vec<RestructuringLoss> {
    let name = |import: &FailedImport| paths::file_name(&import.written).to_owned();
    let known: HashSet<String> = before.workspace.failed_imports.iter().map(name).collect();
    let report = |import: &FailedImport| {
        let is_meant = !import.is_in_code && has_extension(&import.written) && import.cause != SkipCause::Empty;
        let was_unseen = before.document(&import.importer.path).is_none() && before.exists(&import.importer.path);
        let importer = after
            .document(&import.importer.path)
            .filter(|_| is_meant && !was_unseen && !known.contains(&name(import)))?;
        let reason = after.workspace.reason(&Load::Never(import.cause.clone()))?;
        let message = message!("the import {} is broken: {}", named(format!("@{}", import.written)), reason);
        Some(loss(RestructuringLossKind::BrokenLink, importer, import.importer.line, message))
    };
    after.workspace.failed_imports.iter().filter_map(report).collect()
}
