use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::Tokens;
use crate::model::text::is_among;
use crate::prose::document::ProseDocument;
use crate::prose::outline::{Passage, PassageForm};
use crate::prose::wording::Wording;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::Shouting,
    severity: Severity::Note,
    summary: "Piles of capitals and emphasis",
    what: "An instruction file with six or more shouts, and at least one for every five passages. A shout is a word \
        such as IMPORTANT or NEVER in capitals or bold, a run of words in capitals, repeated exclamation marks or a siren.",
    why: "When everything is stressed, nothing is. Models also apply a shouted rule too widely; a reason tells them \
        where it ends.",
    example: "CRITICAL!!! You MUST ALWAYS run the tests. NEVER EVER skip them. IMPORTANT!",
    instead: "Run the tests before you commit: the main branch deploys at once.",
    find,
};

const FEWEST_SHOUTS: usize = 6;
const MOST_PASSAGES_PER_SHOUT: usize = 5;
const WORDS_IN_A_RUN: usize = 3;
const LOUD_WORDS: &str = "IMPORTANT CRITICAL MUST NEVER ALWAYS NOT EVER MANDATORY REQUIRED FORBIDDEN ABSOLUTELY WARNING \
    URGENT STRICTLY JAMAIS TOUJOURS PAS INTERDIT OBLIGATOIRE CRITIQUE IMPÉRATIF ATTENTION ABSOLUMENT DOIS DOIT";
/// These shout in bold as well.
const STRESSED: &str = "always|never|must|do not|important|critical|toujours|jamais|interdit|obligatoire";
const LOUD_MARKS: [&str; 15] = [
    "🚨",
    "⚠",
    "‼",
    "❗",
    "⛔",
    "【重要】",
    "【必须】",
    "**重要",
    "**必须",
    "**禁止",
    "**严禁",
    "**绝对",
    "非常重要",
    "绝对不",
    "绝对禁止",
];

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let check = |document: &ProseDocument| {
        let passages =
            document.outline.passages.iter().filter(|passage| !matches!(passage.form, PassageForm::Code { .. }));
        let counted: Vec<(&Passage, usize)> =
            passages.map(|passage| (passage, shouts(&document.prose(&passage.range)))).collect();
        let total: usize = counted.iter().map(|(_, shouts)| shouts).sum();
        if total < FEWEST_SHOUTS || total * MOST_PASSAGES_PER_SHOUT < counted.len() {
            return None;
        }
        let loud = || counted.iter().filter(|(_, shouts)| *shouts > 0).map(|(passage, _)| &passage.range);
        let message = message!("this file shouts {} times, so nothing in it stands out", total);
        let help = "stress the one or two rules that matter most, and give the others a reason";
        let tokens: Tokens = loud().map(|range| subject.tokens(document.text(range))).sum();
        Some(FindingPlace::at(document, loud().next()?.clone()).report(message, RemedyKind::Update, help).stake(tokens))
    };
    subject.instructions().filter(|document| document.is_markdown).filter_map(check).collect()
}

fn shouts(text: &str) -> usize {
    let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    let loud_words = words.filter(|word| is_among(word, LOUD_WORDS)).count();
    let spaced: Vec<&str> = text.split_whitespace().collect();
    // Acronyms come in lists, with commas.
    let is_capitals = |word: &&str| word.trim_end_matches(['.', '!']).chars().all(char::is_uppercase);
    let runs = spaced.split(|word| !is_capitals(word)).filter(|run| run.len() >= WORDS_IN_A_RUN).count();
    let exclamations =
        text.split(|character| !matches!(character, '!' | '！')).filter(|run| run.chars().count() > 1).count();
    let is_stressed =
        |bold: &&str| !bold.ends_with(':') && bold.contains(char::is_lowercase) && Wording::of(bold).has(STRESSED);
    let stressed = text.split("**").skip(1).step_by(2).filter(is_stressed).count();
    loud_words
        + stressed
        + runs
        + exclamations
        + LOUD_MARKS.iter().map(|mark| text.matches(mark).count()).sum::<usize>()
}
