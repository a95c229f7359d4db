use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::memory;
use crate::audit::subject::AuditSubject;
use crate::model::Tokens;
use crate::model::message::{joined, named};
use crate::model::text::is_among;
use crate::prose::document::ProseDocument;
use crate::prose::wording::Wording;
use crate::prose::words::is_han;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::RelatedNotes,
    severity: Severity::Note,
    summary: "Memory notes on one subject",
    what: "Notes whose names, descriptions and first lines share much of their rarer words. Each group is one \
        finding. The rule compares words, so it cannot tell whether they agree.",
    why: "Notes on one subject are where repeats in other words and contradictions hide. Read together, they often \
        make one note and one line of the index.",
    example: "deploy_freeze.md, release_freeze_december.md, no_deploys.md",
    instead: "deploy_freeze.md",
    find,
};

/// The cosine of two notes' weighted words.
const LEAST_LIKENESS: f64 = 0.3;
const FEWEST_SHARED_WORDS: usize = 2;
/// A word that more notes hold names no subject, and a larger group is not read in one sitting.
const MOST_HOLDERS: usize = 12;
const LARGEST_GROUP: usize = 6;
const OPENING_BYTES: usize = 400;
const STEM_LETTERS: usize = 6;
/// How much more a word counts in the name or the description.
const TITLE_WEIGHT: f64 = 2.0;
const COMMON: &str = "the and for with that this are was not use when from into has have must never always why how \
    apply feedback project reference user les des une pour dans avec est pas que qui sur";

type NoteTerms = BTreeMap<String, f64>;

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let notes: Vec<&ProseDocument> = subject.notes().filter(|note| !memory::is_retired(subject, note)).collect();
    let mut groups: Vec<Vec<usize>> = (0..notes.len()).map(|note| vec![note]).collect();
    let mut group_of: Vec<usize> = (0..notes.len()).collect();
    for (one, other) in alike(&notes.iter().map(|note| terms(note)).collect::<Vec<_>>()) {
        let (kept, merged) = (group_of[one], group_of[other]);
        if kept != merged && groups[kept].len() + groups[merged].len() <= LARGEST_GROUP {
            let moved = std::mem::take(&mut groups[merged]);
            moved.iter().for_each(|&note| group_of[note] = kept);
            groups[kept].extend(moved);
        }
    }
    let report = |group: &Vec<usize>| {
        let members: Vec<&ProseDocument> = BTreeSet::from_iter(group).into_iter().map(|&note| notes[note]).collect();
        let names = joined(members.iter().map(|note| named(note.stem())), ", ");
        let message = message!("{} notes seem to share a subject: {}", members.len(), names);
        let tokens: Tokens = members.iter().map(|note| subject.tokens(&note.source)).sum();
        let place = FindingPlace::line(members[0], members[0].line_of_field(&["description", "name"]));
        let help = "read them together, and merge those that repeat or contradict one another";
        place.report(message, RemedyKind::Merge, help).stake(tokens).related(members[1..].iter().copied())
    };
    groups.iter().filter(|group| group.len() > 1).map(report).collect()
}

fn terms(note: &ProseDocument) -> NoteTerms {
    let title = format!("{} {}", note.stem(), note.field(&["description"]).unwrap_or_default());
    let opening = &note.body()[..note.body().floor_char_boundary(OPENING_BYTES)];
    let weighted = |text: &str, weight: f64| {
        let wording = Wording::of(text);
        let words: Vec<&str> = wording.words().collect();
        let telling = words.iter().filter(|word| word.chars().count() > 2 && !is_among(word, COMMON));
        let stems = telling.map(|word| word.trim_end_matches('s').chars().take(STEM_LETTERS).collect());
        let pairs =
            words.windows(2).filter(|pair| pair.iter().all(|word| word.starts_with(is_han))).map(<[&str]>::concat);
        stems.chain(pairs).map(|term| (term, weight)).collect::<Vec<_>>()
    };
    weighted(opening, 1.0).into_iter().chain(weighted(&title, TITLE_WEIGHT)).collect()
}

/// The pairs of notes that are alike, the closest first.
fn alike(notes: &[NoteTerms]) -> Vec<(usize, usize)> {
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for (note, terms) in notes.iter().enumerate() {
        terms.keys().for_each(|term| holders.entry(term).or_default().push(note));
    }
    let rarity = |term: &str| (2.0 + notes.len() as f64 / holders[term].len() as f64).ln();
    let weight = |note: usize, term: &str| notes[note][term] * rarity(term);
    let length = |note: usize| notes[note].keys().map(|term| weight(note, term).powi(2)).sum::<f64>().sqrt();
    let lengths: Vec<f64> = (0..notes.len()).map(length).collect();
    let mut shared: BTreeMap<(usize, usize), (f64, usize)> = BTreeMap::new();
    for (one, term) in notes.iter().enumerate().flat_map(|(note, terms)| terms.keys().map(move |term| (note, &**term)))
    {
        let others = Some(&holders[term]).filter(|all| all.len() <= MOST_HOLDERS).into_iter().flatten();
        for &other in others.filter(|&&other| other > one) {
            let (likeness, words) = shared.entry((one, other)).or_default();
            *likeness += weight(one, term) * weight(other, term) / (lengths[one] * lengths[other]);
            *words += 1;
        }
    }
    let mut pairs = Vec::from_iter(shared);
    pairs.retain(|(_, (likeness, words))| *likeness >= LEAST_LIKENESS && *words >= FEWEST_SHARED_WORDS);
    pairs.sort_by(|(_, (one, _)), (_, (other, _))| other.total_cmp(one));
    pairs.into_iter().map(|(pair, _)| pair).collect()
}
