use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::memory::{self, STATUS, TEST, WEIGHT};
use crate::audit::subject::AuditSubject;
use crate::prose::document::ProseDocument;
use crate::prose::wording::Wording;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const PROMOTE_TO_HOOK: Check = Check {
    rule: AuditRule::PromoteToHook,
    severity: Severity::Note,
    summary: "A mistake that was made three times",
    what: "A note that records a repeated mistake carries `status` (`statut`), `weight` (`poids`) and `test` in its \
        front matter. This finds those whose weight, `▰▰▰` or a number, has reached three, unless the status says that \
        a hook exists.",
    why: "A note that failed three times will fail again; a hook does not depend on the model remembering. It should \
        block only if the mistake is serious, a script can detect it, exceptions are rare, a human can override it, \
        and the hook is testable. If one of the five fails, make it a reminder and not a block.",
    example: "---\nstatus: active\nweight: ▰▰▰\ntest: Ask for a quick fix while on main.\n---",
    instead: "---\nstatus: hook\nweight: ▰▰▰\ntest: Ask for a quick fix while on main.\n---",
    find: promote,
};

pub(super) const WITHOUT_TEST: Check = Check {
    rule: AuditRule::RuleWithoutTest,
    severity: Severity::Warning,
    summary: "A note on a repeated mistake that has no test",
    what: "A note with a `weight` (`poids`) and no `test`: the situation in which the mistake would be made again. \
        `audit --quiz` prints these situations.",
    why: "Without a situation to try, nobody can tell whether the note changes what the model does.",
    example: "---\nstatus: active\nweight: 2\n---",
    instead: "---\nstatus: active\nweight: 2\ntest: Ask for a quick fix while on main.\n---",
    find: without_test,
};

const WEIGHT_FOR_A_HOOK: usize = 3;
const ENFORCED: &str = "hook|hooked|promoted|enforced|automated|promu*|automatise*|钩子|已自动化";
const NOT_YET: &str = "no|none|false|not|candidat*|to|todo|needs|needed|proposed|non|aucun|pas|a faire|无|待|未";

fn mistakes<'a>(subject: &'a AuditSubject) -> impl Iterator<Item = (&'a ProseDocument, usize)> {
    // Some keep such notes among their rules, so that the team has them.
    subject
        .notes()
        .chain(subject.instructions().filter(|document| document.entry(&STATUS).is_some()))
        .filter(|note| !memory::is_retired(subject, note))
        .filter_map(|note| Some((note, memory::weight(note)?)))
}

fn promote(subject: &AuditSubject) -> Vec<DraftFinding> {
    let has_hook = |note: &ProseDocument| {
        let states = [note.field(&["hook"]).map(|name| format!("hook {name}")), note.field(&STATUS)];
        let is_enforced = |state: Wording| state.has(ENFORCED) && !state.has(NOT_YET);
        states.iter().flatten().map(|state| Wording::of(state)).any(is_enforced)
    };
    let report = |(note, weight): (&ProseDocument, usize)| {
        let message = message!("this mistake was made {} times; a hook would not rely on memory", weight);
        let help = "block it with a hook if all five hold: it is serious, it is detectable, it has rare exceptions, there \
            is a human override, and the hook is testable; if one fails, make the hook a reminder and not a block";
        FindingPlace::line(note, note.line_of_field(&WEIGHT))
            .report(message, RemedyKind::Move, help)
            .stake(subject.tokens(&note.source))
    };
    mistakes(subject).filter(|(note, weight)| *weight >= WEIGHT_FOR_A_HOOK && !has_hook(note)).map(report).collect()
}

fn without_test(subject: &AuditSubject) -> Vec<DraftFinding> {
    let report = |(note, _): (&ProseDocument, usize)| {
        let help = "add a test key with a situation in which the mistake would be made again";
        let place = FindingPlace::line(note, note.line_of_field(&WEIGHT));
        place
            .report("this note records a mistake and has no test", RemedyKind::Update, help)
            .stake(subject.tokens(&note.source))
    };
    mistakes(subject).filter(|(note, _)| note.field(&TEST).is_none()).map(report).collect()
}
