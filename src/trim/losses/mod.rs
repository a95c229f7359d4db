//! What a restructuring lost, broke or made fragile, whoever made it.

mod links;
mod text;

use crate::audit::AuditSubject;
use crate::model::Message;
use crate::model::message::named;
use crate::model::text::FilePath;
use crate::prose::document::ProseDocument;
use crate::read::workspace::SkipCause;
use crate::report::budget::{ListingState, RestructuringLoss, RestructuringLossKind};
use crate::report::trim::Unloaded;
use crate::startup::listing::SkillListing;

pub(crate) struct FoundLosses {
    /// The gravest kind first.
    pub(crate) losses: Vec<RestructuringLoss>,
    pub(crate) unloaded: Vec<Unloaded>,
}

pub(crate) fn between(before: &AuditSubject, after: &AuditSubject) -> FoundLosses {
    let (FoundLosses { mut losses, unloaded }, pointed) = text::losses(before, after);
    losses.extend(links::broken(before, after, &pointed));
    losses.extend(shadowed(before, after));
    losses.extend(undescribed(before, after));
    losses.sort_by_key(|loss| loss.kind as usize);
    FoundLosses { losses, unloaded }
}

fn loss(kind: RestructuringLossKind, document: &ProseDocument, line: usize, message: Message) -> RestructuringLoss {
    RestructuringLoss { kind, path: FilePath::of(&document.path), line, message }
}

fn shadowed(before: &AuditSubject, after: &AuditSubject) -> Vec<RestructuringLoss> {
    let is_shadowed =
        |document: &ProseDocument| matches!(document.load.cause(), Some(SkipCause::Shadowed(_) | SkipCause::Bundled));
    let check = |document: &ProseDocument| {
        let is_new = is_shadowed(document) && !before.document(&document.path).is_some_and(is_shadowed);
        let reason = after.workspace.reason(&document.load).filter(|_| is_new)?;
        Some(loss(
            RestructuringLossKind::ShadowedName,
            document,
            1,
            message!("{} is shadowed: {}", named(&document.name), reason),
        ))
    };
    after.documents.iter().filter_map(check).collect()
}

fn undescribed(before: &AuditSubject, after: &AuditSubject) -> Vec<RestructuringLoss> {
    let with_state = |subject: &AuditSubject, wanted: ListingState| {
        let facts = subject.facts.startup(None);
        let listing =
            SkillListing::new(subject.workspace, facts, subject.model_limit, subject.model.tokenizer, subject.env.now);
        let skills = subject.workspace.skills.iter().zip(listing.own);
        skills.filter(|(_, state)| *state == wanted).map(|(skill, _)| skill.document.path.clone()).collect::<Vec<_>>()
    };
    let described = with_state(before, ListingState::Described);
    let bare = with_state(after, ListingState::NameOnly);
    let report = |skill: &ProseDocument| {
        let message = message!("{} has lost its description, and is listed by name alone", named(&skill.name));
        loss(RestructuringLossKind::LostDescription, skill, skill.line_of_field(&["description"]), message)
    };
    bare.iter().filter(|path| described.contains(path)).filter_map(|path| after.document(path)).map(report).collect()
}
