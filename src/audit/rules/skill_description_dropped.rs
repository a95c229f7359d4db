use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::message::named;
use crate::model::size::grouped;
use crate::model::text::utf16_len;
use crate::read::workspace::skills::Skill;
use crate::report::audit::{AuditRule, RemedyKind, Severity};
use crate::report::budget::ListingState;
use crate::startup::listing::SkillListing;

pub(super) const CHECK: Check = Check {
    rule: AuditRule::SkillDescriptionDropped,
    severity: Severity::Warning,
    summary: "A skill that is listed without its description",
    what: "A skill or command that loses its description because the listing is over its budget, which is 1% of the \
        model's window, and one whose description is cut at 1,536 characters. The least used lose theirs first. \
        `--model` shows another model's budget.",
    why: "The model chooses a skill by its description. With the name alone, the skill is seldom used unless you type it.",
    example: "description: (900 characters, in each of forty skills)",
    instead: "description: Ships a version. Use when asked to release or tag.",
    find,
};

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let facts = subject.facts.startup(None);
    let listing =
        SkillListing::new(subject.workspace, facts, subject.model_limit, subject.model.tokenizer, subject.env.now);
    let check = |(skill, state): (&Skill, &ListingState)| {
        let name = named(&skill.name);
        let (message, help) = match state {
            ListingState::NameOnly if !skill.is_name_only => {
                let (wanted, budget) = (grouped(listing.wanted as u64), grouped(listing.budget as u64));
                let message = message!(
                    "{} is listed by name alone: the listing needs {} columns and has {}",
                    name,
                    wanted,
                    budget
                );
                (message, "shorten descriptions, or set disable-model-invocation on the skills that you only type")
            }
            ListingState::Described if skill.is_description_cut => {
                let message = message!(
                    "the description of {} is cut at {} characters",
                    name,
                    grouped(utf16_len(&skill.description) as u64)
                );
                (message, "say when to use the skill in a sentence or two, and move the rest into its text")
            }
            _ => return None,
        };
        let draft = match subject.document(&skill.document.path) {
            Some(document) => FindingPlace::line(document, document.line_of_field(&["description"])).report(
                message,
                RemedyKind::Update,
                help,
            ),
            None => FindingPlace::file(&skill.document.path)
                .report(message, RemedyKind::Update, help)
                .severity(Severity::Note),
        };
        Some(draft.stake(subject.tokens(&skill.description)))
    };
    subject.workspace.skills.iter().zip(&listing.own).filter_map(check).collect()
}
