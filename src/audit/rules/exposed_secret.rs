use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::figure::plural;
use crate::model::text::credentials;
use crate::prose::document::ProseDocument;
use crate::prose::wording::Wording;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::ExposedSecret,
    severity: Severity::Warning,
    summary: "A key or a password in instructions or notes",
    what: "A value that looks issued by a service, in a place that marks it as a secret. One that looks like a \
        password is a note. Placeholders and what is said to be local, public or made up are left alone. Each file \
        is reported once, with the secret masked.",
    why: "The text is sent to the model and kept in every transcript, and a shared file takes it to all who clone \
        the project.",
    example: "The staging key is STRIPE_KEY=(the key itself)",
    instead: "The staging key is in the variable STRIPE_KEY.",
    find,
};

const REACH_BYTES: usize = 200;
const HARMLESS: &str = "localhost|127 0 0 1|for example|e g|dummy|fake|sample|publishable|anon|public key|site key|wrong|bad|\
    exemple*|示例|错误";

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let check = |document: &ProseDocument| {
        let is_exposed = |secret: &std::ops::Range<usize>| {
            let line = document.line_range(document.line_of(secret.start));
            let near = document.source.ceil_char_boundary(secret.start.saturating_sub(REACH_BYTES)).max(line.start)
                ..document.source.floor_char_boundary(secret.end + REACH_BYTES).min(line.end);
            let host = document.source[secret.end..].strip_prefix('@').and_then(|rest| rest.split([':', '/']).next());
            let is_local = host.is_some_and(|host| !host.contains('.') || host.starts_with("127."));
            !is_local && !Wording::of(document.text(&near)).has(HARMLESS)
        };
        let (mut issued, mut passwords) = credentials(&document.source);
        issued.retain(is_exposed);
        passwords.retain(is_exposed);
        let (first, count) = (issued.first().or(passwords.first())?.clone(), issued.len() + passwords.len());
        let message = message!(
            "this file holds {}",
            plural(count, if issued.is_empty() { "possible password" } else { "secret" })
        );
        let help = "name the variable or the store that has it, and replace the secret if the file was shared";
        let draft = FindingPlace::at(document, first).report(message, RemedyKind::Delete, help);
        Some(if issued.is_empty() { draft.severity(Severity::Note) } else { draft })
    };
    subject.documents.iter().filter(|document| document.is_markdown).filter_map(check).collect()
}
