//! Everything that the user said, less what they took back.

use super::cues::{Reading, Role};
use super::knowledge::{Knowledge, Quote, Remark, UNDECIDED};
use super::language::Votes;
use super::prose::{self, Sentence};
use super::replies::Replies;
use super::saying::{CONSTRAINT_SCORE, Saying};
use super::words::{Topic, is_han, stems, words};
use super::{CLOSING_MARK, OPENING_MARK};
use crate::model::lists::keep_latest;
use crate::model::text::{Words, excerpt, one_line};

/// Beyond this many sentences, the least telling half is forgotten.
const MOST_SAYINGS: usize = 1200;
const REQUEST_CHARACTERS: usize = 400;
/// A reply of at most this many words leans on the question before it.
const SHORT_ANSWER: usize = 9;
/// An answer of more words than this says something besides "you decide".
const SHORT_DEFERRAL: usize = 5;
/// "Revert that" is progress, while "skip the overview pages, they need no comments" scores this and may still bind.
const MAY_BIND: i32 = CONSTRAINT_SCORE - 1;
/// The model's mark on an option, which is not the user's word.
const RECOMMENDED: [&str; 4] = [" (Recommended)", " (Recommandé)", "（推荐）", "（推薦）"];
/// The client's own opening when a plan is accepted into a fresh context.
const ACCEPTED_PLAN: &str = "Implement the following plan:";

#[derive(Debug, Default)]
pub(super) struct Said {
    sayings: Vec<Saying>,
    first_request: Option<Quote>,
    /// The latest few, since the user may go back.
    requests: Vec<Quote>,
    votes: Votes,
}

impl Said {
    pub(super) fn hear(&mut self, message: &str, line: usize, replies: &Replies, is_queued: bool) {
        // Masked whole, since a secret and the name that gives it away can end up in different sentences.
        let message = Words::new(prose::ends(message));
        if let Some(plan) = message.strip_prefix(ACCEPTED_PLAN) {
            let title = plan.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
            plan.lines().take(20).for_each(|line| self.votes.count(&words(line)));
            return self.request(Quote::new(
                &format!("{ACCEPTED_PLAN} {}", excerpt(title.trim_matches(['#', ' ']), 160)),
                line,
            ));
        }
        let sentences = prose::sentences(&self.without_own_text(&message, line));
        let request = joined(&sentences);
        let question = replies.question_for(&request).filter(|_| !is_queued);
        for (index, sentence) in sentences.iter().enumerate() {
            let mut saying = self.weigh(sentence, line, question.as_deref().filter(|_| index == 0));
            saying.is_queued = is_queued;
            self.add(saying);
        }
        let words = words(&request);
        let question = question.filter(|_| words.len() <= SHORT_ANSWER && !request.ends_with(['?', '？']));
        let only_chats = |sentence: &Sentence| {
            let words = super::words::words(&sentence.text);
            let clauses = words.iter().filter(|word| word.follows_break).count();
            clauses <= 1 && words.len() <= SHORT_ANSWER && Reading::of(&words).has(Role::Chats)
        };
        // After "continue" or "thanks", the request before it still stands.
        let asks = Topic::of(&words).len() > 0 && !sentences.iter().all(only_chats);
        if asks || (question.is_some() && !words.is_empty()) {
            self.request(Quote { question, ..Quote::new(&request, line) });
        }
    }

    /// An answer to one of the model's multiple-choice questions.
    pub(super) fn hear_answer(&mut self, question: &str, answer: &str, line: usize) {
        let question = Some(Words::excerpt(question, 200).to_string());
        for earlier in self.sayings.iter_mut().filter(|earlier| earlier.quote.question == question) {
            earlier.withdrawn_at.get_or_insert(line);
        }
        let answer = Words::new(answer);
        // A long answer may hold a pasted log.
        let own = Some(&answer).filter(|answer| answer.len() > REQUEST_CHARACTERS).map(|answer| prose::ends(answer));
        let own = own.map(|answer| joined(&prose::sentences(&answer))).filter(|own| !own.is_empty());
        let answer = excerpt(own.as_deref().unwrap_or(&answer), REQUEST_CHARACTERS);
        let mut saying = Saying::new(RECOMMENDED.iter().fold(&*answer, |rest, mark| rest.trim_end_matches(mark)), line);
        self.revise(&saying);
        (saying.quote.question, saying.is_answer) = (question, true);
        if super::sentences::split(&answer).len() > 2 {
            saying.score = saying.score.min(CONSTRAINT_SCORE - 1);
        }
        if saying.reading.has(Role::Defers) && saying.score <= 0 && words(&saying.quote.text).len() <= SHORT_DEFERRAL {
            saying.score = UNDECIDED;
        }
        self.sayings.push(saying);
        self.make_room();
    }

    /// The request on this line was the arguments of a slash command.
    pub(super) fn name_command(&mut self, name: &str, line: usize) {
        let requests = self.requests.last_mut().into_iter().chain(&mut self.first_request);
        for request in requests.filter(|request| request.line == line) {
            request.text = format!("/{} {}", excerpt(name, 60), request.text);
        }
    }

    pub(super) fn rewind(&mut self, line: usize) {
        self.sayings.retain(|saying| saying.quote.line <= line);
        self.sayings.iter_mut().for_each(|saying| _ = saying.withdrawn_at.take_if(|at| *at > line));
        self.requests.retain(|request| request.line <= line);
        self.first_request.take_if(|request| request.line > line);
    }

    pub(super) fn tell(&self, knowledge: &mut Knowledge) {
        knowledge.language = self.votes.winner();
        knowledge.last_request = self.requests.last().cloned();
        knowledge.first_request = self.first_request.clone().filter(|first| Some(first) != self.requests.last());
        for saying in &self.sayings {
            let quote = Quote { weight: saying.score, ..saying.quote.clone() };
            match saying {
                Saying { withdrawn_at: Some(_), .. } => knowledge.strike(&quote),
                _ if saying.is_constraint() => knowledge.constraints.push(quote),
                Saying { is_answer: true, .. } => knowledge.answers.push(quote),
                _ if saying.topic.len() < 2 && saying.score <= 0 => {}
                _ => knowledge.remarks.push(Remark {
                    quote,
                    is_question: saying.is_question,
                    cancels: saying.reading.has(Role::Cancels) && !saying.is_question && saying.score < MAY_BIND,
                    is_errand: saying.reading.is_errand(),
                }),
            }
        }
    }

    /// The message without a checkpoint or opener of ours. The constraints that one carries are taken over.
    fn without_own_text(&mut self, message: &str, line: usize) -> String {
        let Some((before, rest)) = message.split_once(OPENING_MARK) else {
            return message.to_owned();
        };
        let Some((own, after)) = rest.split_once(CLOSING_MARK) else {
            return message.to_owned();
        };
        for item in own.lines().filter_map(numbered_quote) {
            let (question, text) =
                item.split_once("\" → \"").map_or((None, item), |(question, text)| (Some(question), text));
            if !self.sayings.iter().any(|known| known.quote.text == text) {
                let mut saying = Saying::new(text, line);
                (saying.score, saying.quote.question) =
                    (saying.score.max(CONSTRAINT_SCORE), question.map(str::to_owned));
                self.add(saying);
            }
        }
        format!("{before}\n\n{after}")
    }

    fn weigh(&mut self, sentence: &Sentence, line: usize, question: Option<&str>) -> Saying {
        let text = one_line(&sentence.text);
        let words = words(&text);
        self.votes.count(&words);
        let mut saying = Saying::from_words(&text, line, &words);
        let is_shouted = words.len() > 2
            && text.contains(char::is_uppercase)
            && !text.contains(|letter: char| letter.is_lowercase() || is_han(letter));
        let is_stressed = text.split(' ').any(|word| matches!(word, "ALWAYS" | "NEVER" | "TOUJOURS" | "JAMAIS"));
        saying.score += 2 * i32::from(is_shouted || is_stressed) - sentence.doubt;
        // A label or a line of a table has none of the small words that speech has.
        let is_label = saying.reading.force() == 0 && stems(&words).len() == words.len();
        saying.score -= (1 + 2 * i32::from(is_shouted)) * i32::from(is_label);
        if sentence.is_listed_rule {
            saying.score = saying.score.max(CONSTRAINT_SCORE + 1);
        }
        let is_bare = saying.topic.len() == 0;
        let points = |part: &Saying| part.topic.len() <= 3 && part.score > 1 && part.reading.has(Role::Points);
        let leans = points(&saying) || (question.is_some() && saying.clauses().iter().take(2).any(points));
        if leans || super::replies::chosen_option(&text).is_some() {
            saying.quote.question = question.map(str::to_owned);
        }
        let decides =
            saying.reading.has(Role::Decides) && !saying.is_question && words.len() > 1 && !text.ends_with(':');
        saying.is_answer = (decides && !is_bare) || (saying.quote.question.is_some() && (decides || !leans));
        if (is_bare || words.len() == 1) && saying.quote.question.is_none() && !sentence.is_listed_rule {
            saying.score = if words.len() < 4 { saying.score.min(0) } else { saying.score - 2 };
        }
        saying
    }

    fn add(&mut self, saying: Saying) {
        let is_same = |known: &&mut Saying| known.withdrawn_at.is_none() && saying.repeats(known);
        if let Some(known) = self.sayings.iter_mut().rev().find(is_same) {
            if known.is_queued {
                (known.quote.line, known.is_queued) = (saying.quote.line, saying.is_queued);
            }
            (known.score, known.quote.last_line) = (known.score.max(saying.score), saying.quote.line);
            return;
        }
        if self.revise(&saying) {
            // "Forget the rule about X" is spent, but "scratch that, use Y" still says something.
            let rest = saying.clauses().into_iter().filter(|clause| !clause.reading.has(Role::Withdraws));
            self.sayings.extend(rest.filter(Saying::is_constraint));
        } else if saying.topic.len() > 0 || saying.is_answer || saying.is_constraint() {
            self.sayings.push(saying.with_rules());
        }
        self.make_room();
    }

    /// Withdraws what this sentence takes back. Says whether it did so in so many words.
    fn revise(&mut self, new: &Saying) -> bool {
        if !new.may_revise() {
            return false;
        }
        let line = new.quote.line;
        let mut has_withdrawn = false;
        if new.reading.has(Role::Withdraws) {
            for clause in new.clauses().iter().filter(|clause| clause.reading.has(Role::Withdraws)) {
                // In "I take that back, edit the schema", the rest of the sentence says what is meant.
                let is_named_later = clause.topic.len() == 0 && new.topic.len() > 0 && self.take_back(new);
                has_withdrawn |= is_named_later || self.take_back(clause);
            }
        }
        self.withdraw(&new.topic, line, |rule| rule.quote.line < line && new.overrules(rule));
        has_withdrawn
    }

    fn take_back(&mut self, clause: &Saying) -> bool {
        let line = clause.quote.line;
        if clause.topic.len() > 0 {
            let live = self.sayings.iter().filter(|earlier| earlier.withdrawn_at.is_none() && earlier.is_constraint());
            let best = live.map(|earlier| earlier.topic.shared_with(&clause.topic)).max().unwrap_or(0);
            let least = if best == 0 { clause.topic.len() } else { best };
            return self.withdraw(&clause.topic, line, |rule| {
                clause.names(rule) && rule.topic.shared_with(&clause.topic) >= least
            });
        }
        // "Scratch that" means the sentence before, and "forget that rule" the latest constraint.
        let means_rule = clause.reading.has(Role::Lists);
        let since = self.requests.last().map_or(0, |request| request.line);
        let mut live = self.sayings.iter_mut().rev().filter(|earlier| earlier.withdrawn_at.is_none());
        let meant = live.find(|earlier| if means_rule { earlier.is_constraint() } else { earlier.quote.line >= since });
        meant.map(|earlier| earlier.withdrawn_at = Some(line)).is_some()
    }

    /// Withdraws each rule that is meant. The other rules of its sentence stand.
    fn withdraw(&mut self, topic: &Topic, line: usize, is_meant: impl Fn(&Saying) -> bool) -> bool {
        let (mut standing, mut has_withdrawn) = (Vec::new(), false);
        let is_near = |earlier: &&mut Saying| earlier.withdrawn_at.is_none() && earlier.topic.shared_with(topic) > 0;
        for earlier in self.sayings.iter_mut().filter(is_near) {
            let is_hit = if earlier.rules.is_empty() { is_meant(earlier) } else { earlier.rules.iter().any(&is_meant) };
            if is_hit {
                (earlier.withdrawn_at, has_withdrawn) = (Some(line), true);
                standing.extend(earlier.rules.iter().filter(|rule| !is_meant(rule)).cloned());
            }
        }
        if !standing.is_empty() {
            self.sayings.append(&mut standing);
            self.sayings.sort_by_key(|saying| saying.quote.line);
        }
        has_withdrawn
    }

    fn request(&mut self, request: Quote) {
        if words(&request.text).len() > 3 {
            self.first_request.get_or_insert_with(|| request.clone());
        }
        keep_latest(&mut self.requests, request, 16);
    }

    fn make_room(&mut self) {
        if self.sayings.len() > MOST_SAYINGS {
            let worth = |saying: &Saying| (saying.score.max(3 * i32::from(saying.is_answer)), saying.quote.line);
            self.sayings.sort_by_key(|saying| std::cmp::Reverse(worth(saying)));
            self.sayings.truncate(MOST_SAYINGS / 2);
            self.sayings.sort_by_key(|saying| saying.quote.line);
        }
    }
}

/// The first sentences of a message, as many as a request may hold.
fn joined(sentences: &[Sentence]) -> String {
    let mut text = String::new();
    for sentence in sentences {
        if !text.is_empty() && text.chars().count() + sentence.text.chars().count() > REQUEST_CHARACTERS {
            return text + "…";
        }
        text += &(one_line(&sentence.text) + " ");
    }
    text.trim_end().to_owned()
}

/// The inside of `1. "…"`.
fn numbered_quote(line: &str) -> Option<&str> {
    let (number, rest) = line.trim().split_once(". \"")?;
    rest.strip_suffix('"').filter(|_| number.parse::<usize>().is_ok())
}
