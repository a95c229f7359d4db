//! One sentence of the user's, and how much it sounds like a standing constraint.

use super::authored::Sentence;
use super::cues::{CueReading, CueRole};
use super::replies::chosen_option;
use crate::model::text::one_line;
use crate::prose::sentences;
use crate::prose::words::{Word, WordTopic, is_han, is_negation, stems, words};

/// The score from which a sentence is listed as a likely constraint.
const CONSTRAINT_SCORE: i32 = 4;
/// A sentence of more words than this says something besides "thanks" or "you decide".
const SMALL_TALK: usize = 9;
const NOD: usize = 3;
const SHORT_DEFERRAL: usize = 5;

#[derive(Clone, Debug)]
pub(super) struct Saying {
    pub(super) text: String,
    pub(super) score: i32,
    pub(super) topic: WordTopic,
    pub(super) is_question: bool,
    /// A choice among options, with or without a question.
    pub(super) is_choice: bool,
    /// Whether it needs the question before it to make sense.
    pub(super) leans: bool,
    /// It names nothing, as "make it so" or "you decide".
    pub(super) is_small_talk: bool,
    /// It does not even ask for anything new, as "thanks" or "ok, continue".
    pub(super) is_nod: bool,
    reading: CueReading,
    is_negative: bool,
    /// In a script that has no cues, so that its score says nothing.
    is_unread: bool,
}

impl Saying {
    pub(super) fn new(text: &str) -> Self {
        Self::from_words(text, &words(text))
    }

    /// A sentence in its place: in a list of rules or a document, or after a question.
    pub(super) fn in_message(sentence: &Sentence, words: &[Word], follows_question: bool) -> Self {
        let text = one_line(&sentence.text);
        let mut saying = Self::from_words(&text, words);
        let is_shouted = words.len() > 2
            && text.contains(char::is_uppercase)
            && !text.contains(|letter: char| letter.is_lowercase() || is_han(letter));
        let is_stressed = text.split(' ').any(|word| matches!(word, "ALWAYS" | "NEVER" | "TOUJOURS" | "JAMAIS"));
        saying.score += 2 * i32::from(is_shouted || is_stressed) - sentence.doubt;
        // A label or a line of a table has none of the small words that speech has.
        let is_label = saying.reading.force() == 0 && stems(words).len() == words.len();
        saying.score -= (1 + 2 * i32::from(is_shouted)) * i32::from(is_label);
        let points = || text.split([',', ';', '，']).take(2).any(|clause| Self::new(clause).points());
        let is_pointer = follows_question && points();
        saying.leans = is_pointer || (follows_question && chosen_option(&text).is_some());
        let is_bare = saying.topic.len() == 0;
        let decides =
            saying.reading.has(CueRole::Decides) && !saying.is_question && words.len() > 1 && !text.ends_with(':');
        saying.is_choice = (decides && !is_bare) || (saying.leans && (decides || !is_pointer));
        if sentence.is_listed_rule {
            saying.make_rule();
        } else if (is_bare || words.len() == 1) && !saying.leans {
            saying.score = if words.len() < 4 { saying.score.min(0) } else { saying.score - 2 };
        }
        saying
    }

    /// The answer to one of the model's multiple-choice questions.
    pub(super) fn chosen(answer: &str) -> Self {
        let mut saying = Self::new(answer);
        if sentences::split(answer).len() > 2 {
            saying.score = saying.score.min(CONSTRAINT_SCORE - 1);
        }
        let defers = saying.reading.has(CueRole::Defers) && saying.score <= 0 && words(answer).len() <= SHORT_DEFERRAL;
        Self { is_choice: true, leans: true, is_small_talk: defers, ..saying }
    }

    fn from_words(text: &str, words: &[Word]) -> Self {
        let reading = CueReading::of(words);
        let before_aside = text.strip_suffix(')').and_then(|text| text.rsplit_once(" (")).map_or(text, |parts| parts.0);
        let has_mark = before_aside.trim_end_matches([')', '"', '.', '!']).ends_with(sentences::QUESTION_MARKS);
        let asks = reading.has(CueRole::Asks) && (has_mark || !text.ends_with(['.', '。', '!']));
        let doubt = match (asks, has_mark, reading.has(CueRole::Polite)) {
            (_, _, true) => 1,
            (true, true, _) => 6,
            (true, false, _) => 2,
            (false, true, _) => 4,
            (false, false, _) => 0,
        };
        let is_reason = |word: &Word| matches!(&*word.text, "because" | "since" | "parce" | "car" | "因");
        let gist = &words[..words.iter().skip(1).position(is_reason).map_or(words.len(), |at| at + 1)];
        let (score, topic) = (reading.score() - doubt - rambling(words, reading), WordTopic::of(gist));
        let is_one_clause = words.iter().filter(|word| word.follows_break).count() <= 1;
        let chats = is_one_clause && words.len() <= SMALL_TALK && reading.has(CueRole::Chats);
        let is_hollow = score <= 0 && stems(words).is_empty();
        Self {
            text: text.to_owned(),
            // "So from now on it logs every commit?" has the words of a rule, and only asks.
            score: if has_mark && doubt > 1 { score.min(CONSTRAINT_SCORE - 1) } else { score },
            is_question: doubt > 1,
            is_choice: false,
            leans: false,
            is_small_talk: chats || is_hollow,
            is_nod: chats || (is_hollow && words.len() <= NOD),
            is_negative: gist.iter().any(is_negation),
            is_unread: text.contains(|letter: char| letter.is_alphabetic() && !letter.is_ascii() && !is_han(letter)),
            topic,
            reading,
        }
    }

    pub(super) fn make_rule(&mut self) {
        (self.score, self.is_small_talk) = (self.score.max(CONSTRAINT_SCORE + 1), false);
    }

    pub(super) fn is_constraint(&self) -> bool {
        self.score >= CONSTRAINT_SCORE
    }

    /// Its score, as far as that tells how much it is worth keeping.
    pub(super) fn worth(&self) -> i32 {
        match self {
            Self { is_small_talk: true, .. } => self.score - 1,
            Self { is_choice: true, .. } | Self { leans: true, .. } => self.score.max(1),
            Self { is_unread: true, is_question: false, .. } => self.score.max(1),
            _ => self.score,
        }
    }

    /// Whether nothing is left of it once the model has answered.
    pub(super) fn is_passing(&self) -> bool {
        self.reading.is_errand() || (self.is_question && self.score < -2)
    }

    /// Whether it may take back or replace one of these. That only ranks it: both stay in the record.
    pub(super) fn may_revise<'a>(&self, mut rules: impl Iterator<Item = &'a Self>) -> bool {
        let changes = self.reading.has(CueRole::Permits) || self.reading.has(CueRole::Replaces);
        let withdraws = self.reading.has(CueRole::Withdraws);
        let concerns = |rule: &Self| (withdraws && self.topic.len() < 2) || rule.topic.shared_with(&self.topic) > 0;
        !self.is_question && (withdraws || changes) && rules.any(concerns)
    }

    /// Whether this likely constraint says again what an earlier one said, and nothing more.
    pub(super) fn repeats(&self, earlier: &Self) -> bool {
        let is_as_wide = self.topic.len() > 1 && earlier.topic.len() <= self.topic.len() + 1;
        let is_same = || super::knowledge::are_same_words(&self.text, &earlier.text);
        self.topic.is_within(&earlier.topic) && ((is_as_wide && self.is_negative == earlier.is_negative) || is_same())
    }

    fn points(&self) -> bool {
        self.topic.len() <= 3 && self.score > 1 && self.reading.has(CueRole::Points)
    }
}

/// A cue deep in a long sentence is more often part of a description than an order.
fn rambling(words: &[Word], reading: CueReading) -> i32 {
    let length = words.iter().map(|word| if word.text.starts_with(is_han) { 1 } else { 2 }).sum::<usize>() / 2;
    match length {
        0..=22 => 0,
        _ if CueReading::of(&words[..8]).force() > CONSTRAINT_SCORE => 0,
        23..=34 => 1,
        _ if reading.force() > CONSTRAINT_SCORE => 2,
        _ => 3,
    }
}
