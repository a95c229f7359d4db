//! From a session's messages to the record, and to the sentences in it that are likely constraints.

use foldhash::HashSet;
use jiff::Timestamp;

use super::hand_over::{HandOver, Quoted};
use super::knowledge::{Knowledge, Quote, Remark};
use super::record::{GAP, Piece, RecordContent, RecordEntry, Shrunk, Tier};
use super::replies::Replies;
use super::saying::Saying;
use super::{authored, pastes, pieces};
use crate::agents::claude::plan;
use crate::model::text::{Carried, Words, one_line};
use crate::prose::language::Votes;
use crate::prose::words::words;
use crate::timeline::messages::{Speech, Utterance};

/// A reply of at most this many characters leans on the question before it.
const SHORT_ANSWER: usize = 60;
/// A longer answer to a multiple-choice question was typed, and may hold a paste.
const LONG_CHOICE: usize = 400;
/// How many of the latest likely constraints a sentence is compared with.
const MOST_COMPARED: usize = 600;
/// The model's mark on an option, which is not the user's word.
const RECOMMENDED: [&str; 4] = [" (Recommended)", " (Recommandé)", "（推荐）", "（推薦）"];

#[derive(Default)]
pub(super) struct Listener {
    heard: Vec<Heard>,
    replies: Replies,
    votes: Votes,
    /// The messages from this one on wait for the end of a turn.
    waiting_from: usize,
    /// Whether the model's latest words ended its turn, unless the user cut them off.
    is_turn_over: bool,
    /// What earlier sessions said, and when. A fork's file repeats the last of it.
    inherited: HashSet<(Option<Timestamp>, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SayingKind {
    Typed,
    /// Typed while the model worked. If it is delivered later, it moves there.
    Queued,
    Choice,
    Plan,
}

struct Heard {
    kind: SayingKind,
    session: Option<String>,
    line: usize,
    time: Option<Timestamp>,
    /// With its secrets masked.
    text: String,
    question: Option<String>,
    sayings: Vec<Saying>,
    is_answered: bool,
}

impl Listener {
    pub(super) fn hear(&mut self, message: &Utterance) {
        match &message.speech {
            Speech::Typed { text, command, pastes } => {
                self.end_turn();
                pastes
                    .iter()
                    .filter_map(|paste| HandOver::of(paste))
                    .for_each(|own| self.take_over(own.quoted, message));
                self.typed(text, command.as_deref(), message);
                self.replies.move_on();
            }
            Speech::Plan { title, remark } => {
                self.end_turn();
                self.votes.count(&words(title));
                self.add(Heard::new(
                    SayingKind::Plan,
                    format!("{} {}", plan::OPENING, Words::excerpt(title, 160)),
                    message,
                ));
                self.typed(remark, None, message);
            }
            Speech::Queued(text) => {
                let heard = self.read(SayingKind::Queued, text, None, message);
                self.add(heard);
            }
            Speech::Answer { question, answer } => self.choice(question, answer, message),
            Speech::Reply { text, goes_on } => {
                self.end_turn();
                self.replies.hear(text, message.line);
                self.is_turn_over = !goes_on;
                if *goes_on {
                    self.replies.move_on();
                }
            }
            Speech::Interruption => (self.is_turn_over, self.waiting_from) = (false, self.heard.len()),
            Speech::Rewind(line) => {
                self.end_turn();
                self.heard.retain(|heard| heard.session.is_some() || heard.line <= *line);
                self.waiting_from = self.heard.len();
                self.replies.rewind(*line);
            }
            Speech::Summary(_) => {}
        }
    }

    /// What was heard so far is of an earlier session with this id.
    pub(super) fn leave(&mut self, session: &str) {
        self.end_turn();
        for heard in self.heard.iter_mut().filter(|heard| heard.session.is_none()) {
            heard.session = Some(session.to_owned());
            self.inherited.insert((heard.time, heard.text.clone()));
        }
        self.replies.leave();
    }

    fn end_turn(&mut self) {
        if std::mem::take(&mut self.is_turn_over) {
            let waiting = self.heard.iter_mut().skip(self.waiting_from);
            waiting.for_each(|heard| heard.is_answered |= heard.kind != SayingKind::Choice);
            self.waiting_from = self.heard.len();
        }
    }

    fn typed(&mut self, text: &str, command: Option<&str>, message: &Utterance) {
        let (quoted, text) = HandOver::of(text).map_or((Vec::new(), text), |own| (own.quoted, own.rest));
        self.take_over(quoted, message);
        let question = self.replies.question_for(text.trim()).filter(|_| command.is_none());
        let mut heard = self.read(SayingKind::Typed, text, question, message);
        if let Some(name) = command {
            heard.text = format!("/{} {}", Words::excerpt(name, 60), heard.text).trim_end().to_owned();
        }
        self.forget_queued(&heard.text);
        self.add(heard);
    }

    fn read(&mut self, kind: SayingKind, text: &str, question: Option<String>, message: &Utterance) -> Heard {
        // Masked whole, since a secret and the name that gives it away can end up in different sentences.
        let text = Carried::new(pastes::without_reminders(&authored::ends(text))).trim().to_owned();
        let mut sayings = Vec::new();
        for sentence in authored::sentences(&text) {
            let words = words(&sentence.text);
            self.votes.count(&words);
            sayings.push(Saying::in_message(&sentence, &words, question.is_some() && sayings.is_empty()));
        }
        let leans = |first: &Saying| first.leans || (text.chars().count() <= SHORT_ANSWER && !first.is_question);
        let question = question.filter(|_| sayings.first().is_some_and(leans));
        Heard { question, sayings, ..Heard::new(kind, text, message) }
    }

    fn choice(&mut self, question: &str, answer: &str, message: &Utterance) {
        let answer = RECOMMENDED.iter().fold(answer, |rest, mark| rest.trim_end_matches(mark));
        let heard = if answer.len() > LONG_CHOICE {
            self.read(SayingKind::Choice, answer, None, message)
        } else {
            let text = Carried::new(answer).to_string();
            Heard { sayings: vec![Saying::chosen(&one_line(&text))], ..Heard::new(SayingKind::Choice, text, message) }
        };
        self.add(Heard { question: Some(Words::excerpt(question, 200).to_string()), ..heard });
    }

    /// What an opener quotes joins the record, unless that holds it already.
    fn take_over(&mut self, quoted: Vec<Quoted>, message: &Utterance) {
        let has_own_words = self.heard.iter().any(|heard| heard.line < message.line);
        for Quoted { question, text, was_pinned, was_answered } in quoted {
            let opening = text.split(['\n', '[']).map(str::trim).find(|part| !part.is_empty() && !GAP.ends_with(part));
            let is_known = |heard: &Heard| opening.is_none_or(|opening| heard.text.contains(opening));
            if has_own_words && (was_pinned || self.heard.iter().any(is_known)) {
                continue;
            }
            let mut heard =
                self.read(if was_pinned { SayingKind::Choice } else { SayingKind::Typed }, &text, None, message);
            heard.sayings.iter_mut().filter(|_| was_pinned).for_each(Saying::make_rule);
            self.add(Heard { question, is_answered: was_answered, ..heard });
        }
    }

    /// The client delivers what was queued, one message or several joined.
    fn forget_queued(&mut self, delivered: &str) {
        let lines = format!("\n{delivered}\n");
        let is_delivered =
            |heard: &Heard| heard.kind == SayingKind::Queued && lines.contains(&format!("\n{}\n", heard.text));
        for index in (self.heard.len().saturating_sub(MOST_COMPARED)..self.heard.len()).rev() {
            if is_delivered(&self.heard[index]) {
                self.heard.remove(index);
                self.waiting_from -= usize::from(index < self.waiting_from);
            }
        }
    }

    fn add(&mut self, heard: Heard) {
        if !heard.text.is_empty() && !self.inherited.remove(&(heard.time, heard.text.clone())) {
            self.heard.push(heard);
        }
    }

    fn sayings(&self) -> impl Iterator<Item = (&Heard, &Saying)> {
        self.heard.iter().flat_map(|heard| heard.sayings.iter().map(move |saying| (heard, saying)))
    }

    /// The likely ones, each once, oldest first.
    pub(super) fn constraints(&self) -> Vec<Quote> {
        let mut found: Vec<(&Saying, Quote)> = Vec::new();
        for (heard, saying) in self.sayings().filter(|(_, saying)| saying.is_constraint()) {
            let quote = heard.quote(saying);
            match found.iter_mut().rev().take(MOST_COMPARED).find(|(known, _)| saying.repeats(known)) {
                Some((_, known)) => known.last_line = quote.last_line,
                None => found.push((saying, quote)),
            }
        }
        found.into_iter().map(|(_, quote)| quote).collect()
    }

    pub(super) fn knowledge(mut self) -> Knowledge {
        self.end_turn();
        let mut knowledge = Knowledge {
            language: self.votes.winner(),
            constraints: self.constraints(),
            record: self.record(),
            ..Knowledge::default()
        };
        for (heard, saying) in self.sayings().filter(|(_, saying)| !saying.is_constraint()) {
            if saying.is_choice {
                knowledge.answers.push(heard.quote(saying));
            } else if !saying.is_small_talk {
                knowledge.remarks.push(Remark { quote: heard.quote(saying), is_question: saying.is_question });
            }
        }
        self.replies.tell(&mut knowledge);
        knowledge
    }

    fn record(&self) -> Vec<RecordEntry> {
        let last_request = self.heard.iter().rposition(Heard::is_request);
        // "Make it so" needs the request before it.
        let says_what = |heard: &Heard| heard.question.is_some() || heard.sayings.iter().any(|own| !own.is_small_talk);
        let last_topic =
            self.heard.iter().rposition(|heard| heard.is_request() && (says_what(heard) || heard.sayings.is_empty()));
        let latest: foldhash::HashMap<(&str, &Option<String>), &Saying> =
            self.sayings().map(|(heard, saying)| ((saying.text.as_str(), &heard.question), saying)).collect();
        let (mut rules, mut record) = (Vec::<&Saying>::new(), Vec::new());
        for (index, heard) in self.heard.iter().enumerate() {
            let mut ranked = Vec::new();
            for saying in &heard.sayings {
                let is_repeated_later = !std::ptr::eq(latest[&(saying.text.as_str(), &heard.question)], saying);
                let tier = match saying {
                    _ if is_repeated_later => Tier::Spent,
                    _ if saying.may_revise(rules.iter().rev().take(MOST_COMPARED).copied()) => Tier::Revision,
                    _ if saying.is_small_talk || (heard.is_answered && saying.is_passing()) => Tier::Spent,
                    _ => Tier::Speech,
                };
                ranked.push((saying, tier));
                rules.extend(saying.is_constraint().then_some(saying));
            }
            let mut entry = heard.entry(&ranked, last_request == Some(index));
            if entry.is_last_request || last_topic == Some(index) {
                pieces::promote(&mut entry.pieces);
            }
            record.push(entry);
        }
        record
    }
}

impl Heard {
    fn new(kind: SayingKind, text: String, &Utterance { line, time, .. }: &Utterance) -> Self {
        Self { kind, session: None, line, time, text, question: None, sayings: Vec::new(), is_answered: false }
    }

    /// After "continue" or "thanks", the request before it still stands.
    fn is_request(&self) -> bool {
        let only_nods = !self.sayings.is_empty() && self.sayings.iter().all(|saying| saying.is_nod);
        self.kind != SayingKind::Choice && (!only_nods || self.question.is_some() || self.text.starts_with('/'))
    }

    fn quote(&self, saying: &Saying) -> Quote {
        Quote {
            session: self.session.clone(),
            last_line: if self.session.is_some() { 0 } else { self.line },
            question: self.question.as_deref().filter(|_| saying.leans).map(str::to_owned),
            ..Quote::new(&saying.text, self.line)
        }
    }

    fn entry(&self, ranked: &[(&Saying, Tier)], is_last_request: bool) -> RecordEntry {
        let mut pieces = pieces::pieces(&self.text, ranked);
        if self.kind == SayingKind::Plan {
            let content = RecordContent::Note(Shrunk::Plan);
            pieces.push(Piece { space: " ", content, tier: Tier::Speech, worth: 0, frame: vec![0] });
        }
        let (session, question) = (self.session.clone(), self.question.clone());
        RecordEntry { session, line: self.line, question, pieces, is_answered: self.is_answered, is_last_request }
    }
}
