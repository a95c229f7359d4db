//! What a restructuring lost, broke or made fragile, whoever made it.

mod links;
mod text;

use crate::audit::Subject;
use crate::model::Message;
use crate::model::message::named;
use crate::model::text::FilePath;
use crate::prose::document::Document;
use crate::read::workspace::Cause;
use crate::report::budget::{Listing, Loss, LossKind};
use crate::report::trim::Unloaded;
use crate::startup::listing::SkillListing;

pub(crate) struct Restructuring {
    /// The gravest kind first.
    pub(crate) losses: Vec<Loss>,
    pub(crate) unloaded: Vec<Unloaded>,
}

pub(crate) fn between(before: &Subject, after: &Subject) -> Restructuring {
    let (Restructuring { mut losses, unloaded }, pointed) = text::losses(before, after);
    losses.extend(links::broken(before, after, &pointed));
    losses.extend(shadowed(before, after));
    losses.extend(undescribed(before, after));
    losses.sort_by_key(|loss| loss.kind as usize);
    Restructuring { losses, unloaded }
}

fn loss(kind: LossKind, document: &Document, line: usize, message: Message) -> Loss {
    Loss { kind, path: FilePath::of(&document.path), line, message }
}

fn shadowed(before: &Subject, after: &Subject) -> Vec<Loss> {
    let is_shadowed = |document: &Document| matches!(document.load.cause(), Some(Cause::Shadowed(_) | Cause::Bundled));
    let check = |document: &Document| {
        let is_new = is_shadowed(document) && !before.document(&document.path).is_some_and(is_shadowed);
        let reason = after.workspace.reason(&document.load).filter(|_| is_new)?;
        Some(loss(LossKind::ShadowedName, document, 1, message!("{} is shadowed: {}", named(&document.name), reason)))
    };
    after.documents.iter().filter_map(check).collect()
}

fn undescribed(before: &Subject, after: &Subject) -> Vec<Loss> {
    let with_state = |subject: &Subject, wanted: Listing| {
        let facts = subject.facts.startup(None);
        let listing =
            SkillListing::new(subject.workspace, facts, subject.model_limit, subject.model.tokenizer, subject.env.now);
        let skills = subject.workspace.skills.iter().zip(listing.own);
        skills.filter(|(_, state)| *state == wanted).map(|(skill, _)| skill.document.path.clone()).collect::<Vec<_>>()
    };
    let described = with_state(before, Listing::Described);
    let bare = with_state(after, Listing::NameOnly);
    let report = |skill: &Document| {
        let message = message!("{} has lost its description, and is listed by name alone", named(&skill.name));
        loss(LossKind::LostDescription, skill, skill.line_of_field(&["description"]), message)
    };
    bare.iter().filter(|path| described.contains(path)).filter_map(|path| after.document(path)).map(report).collect()
}
