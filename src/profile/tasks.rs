//! The requests at which a session turned to other work, so that a `/clear` would have cost nothing.
//!
//! Most requests go on from the last reply, and a wrong `/clear` loses work. So every sign has to agree.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::facts::habits::SITTING_GAP_SECONDS;
use crate::model::text::is_among;
use crate::model::time::seconds_between;
use crate::model::{Category, Tokens, paths};
use crate::timeline::Whole;
use crate::timeline::contents::{Item, Turn};
use crate::timeline::messages::{Speech, Utterance};

/// Less earlier work than this is not worth a fresh start, and fewer calls are a follow-up.
const LEAST_STALE: Tokens = Tokens(20_000);
const LEAST_CALLS: usize = 8;
/// A new task has to be explained, which takes this many words that carry meaning.
const LEAST_TERMS: usize = 5;
/// Only the start of a long message says what it is about.
const OPENING_BYTES: usize = 600;

const GOES_ON: &str = "yes yeah yep no nope ok okay and so also but hmm then oh wait or well actually good great thanks \
    looks commit push go i i'm";
/// An error that is pasted comes, as a rule, from trying the earlier work.
const REFERS_BACK: &str = "it this these those them we our you your again too still same instead next continue both \
    above earlier previous plan option proposal suggestion first second third error fatal failed";
const TURNS_AWAY: [&str; 6] =
    ["new task", "new topic", "something else", "unrelated", "different task", "separate task"];
const RECALLS: [&str; 6] = ["this session", "earlier", "what we did", "you did", "before we", "as before"];

pub(crate) struct TaskChange {
    pub(crate) line: usize,
    /// The calls from there on that carried the earlier work.
    pub(crate) calls: Range<usize>,
    pub(crate) stale: Tokens,
}

pub(crate) fn changes(timeline: &Whole) -> Vec<TaskChange> {
    let (turns, edits) = (&timeline.contents.turns, timeline.edits());
    let (mut changes, mut is_committed) = (Vec::new(), true);
    for [previous, turn] in turns.array_windows() {
        let first_edit = edits.partition_point(|(line, _)| *line < previous.line);
        let has_edits = edits.get(first_edit).is_some_and(|(line, _)| *line < turn.line);
        is_committed = previous.has_commit || (is_committed && !has_edits);
        let moment = TaskMoment::of(timeline, turn);
        let is_at_rest = is_committed || moment.follows_a_break();
        let is_new = || moment.says_it_turns_away() || (is_at_rest && moment.stands_alone());
        if moment.calls.len() >= LEAST_CALLS && moment.last_reply().is_some() && is_new() && !moment.is_recalled_later()
        {
            changes.extend(moment.if_on_other_files());
        }
    }
    changes
}

struct TaskMoment<'a> {
    timeline: &'a Whole,
    turn: &'a Turn,
    calls: Range<usize>,
    /// The messages before the request, and those from it on.
    earlier: &'a [Utterance],
    later: &'a [Utterance],
}

impl<'a> TaskMoment<'a> {
    fn of(timeline: &'a Whole, turn: &'a Turn) -> Self {
        let (earlier, later) =
            timeline.talk.messages.split_at(timeline.talk.messages.partition_point(|said| said.line < turn.line));
        Self { timeline, turn, calls: timeline.contents.items[turn.item].span(timeline.calls.len()), earlier, later }
    }

    fn follows_a_break(&self) -> bool {
        let last_call = self.calls.start.checked_sub(1).and_then(|call| self.timeline.calls[call].end);
        seconds_between(last_call, self.turn.time) >= Some(SITTING_GAP_SECONDS)
    }

    fn request(&self) -> &'a str {
        self.later.first().and_then(typed).unwrap_or_default()
    }

    fn opening(&self) -> &'a str {
        &self.request()[..self.request().floor_char_boundary(OPENING_BYTES)]
    }

    /// The first sentences, up to the one by which enough is said to name a task. A greeting alone says nothing.
    fn lead(&self) -> String {
        let mut lead = String::new();
        for sentence in self.opening().split_inclusive(['\n', '。']).flat_map(|line| line.split_inclusive(". ")) {
            if terms(&lead).len() < LEAST_TERMS {
                lead += sentence;
            }
        }
        lead.to_lowercase()
    }

    /// Gives `None` if the model was still at work.
    fn last_reply(&self) -> Option<&'a str> {
        let last = self.earlier.iter().rev().find(|said| !matches!(said.speech, Speech::Queued(_)))?;
        if let Speech::Reply { text, goes_on: false } = &last.speech { Some(text) } else { None }
    }

    /// "Let's try something else" is about the same task.
    fn says_it_turns_away(&self) -> bool {
        let start = words(&self.lead()).take(5).collect::<Vec<_>>().join(" ");
        TURNS_AWAY.iter().any(|phrase| start.contains(phrase)) && !start.contains("try")
    }

    /// Whether the request could be understood by a model that had seen nothing else.
    fn stands_alone(&self) -> bool {
        let (lead, own) = (self.lead(), terms(self.opening()));
        let last_request = self.earlier.iter().rev().find_map(typed).unwrap_or_default();
        let last_exchange = terms(&format!("{last_request}\n{}", self.last_reply().unwrap_or_default()));
        let goes_on = |word: &str| is_among(word, GOES_ON) || word.starts_with(char::is_numeric);
        own.len() >= LEAST_TERMS
            && own.intersection(&last_exchange).count() * 3 <= own.len()
            && !self.request().contains(['?', '？'])
            && !words(&lead).next().is_none_or(goes_on)
            && !words(&lead).any(|word| is_among(word, REFERS_BACK))
            && !self.names_earlier_code()
    }

    fn names_earlier_code(&self) -> bool {
        let is_camel_case =
            |word: &str| word.chars().skip(1).any(char::is_uppercase) && word.contains(char::is_lowercase);
        let mut names =
            words(self.opening()).filter(|word| word.len() > 8 && (word.contains('_') || is_camel_case(word)));
        let says = |said: &Utterance, name| matches!(&said.speech, Speech::Reply { text, .. } if text.contains(name));
        names.any(|name| self.earlier.iter().any(|said| says(said, name)))
    }

    fn is_recalled_later(&self) -> bool {
        let end = self.timeline.calls.get(self.calls.end).map_or(usize::MAX, |call| call.line);
        let mut requests = self.later.iter().take_while(|said| said.line < end).filter_map(typed).take(4);
        requests.any(|request| RECALLS.iter().any(|phrase| request.to_lowercase().contains(phrase)))
    }

    /// Two thirds of the files that the later work uses have to be new to the window.
    fn if_on_other_files(&self) -> Option<TaskChange> {
        let (before, after) = self.timeline.contents.items.split_at(self.turn.item);
        let is_held = |item: &&Item| {
            item.category != Category::Startup && item.span(self.timeline.calls.len()).contains(&self.calls.start)
        };
        let held: HashSet<&str> = before.iter().filter(is_held).filter_map(Item::file).collect();
        let later = after.iter().take_while(|item| item.first_call < self.calls.end).filter_map(Item::file);
        let is_known: HashMap<&str, bool> = later.map(|file| (file, held.contains(file))).collect();
        let names_held_file = held.iter().any(|file| self.request().contains(paths::file_name(file)));
        let stale = before.iter().filter(is_held).map(|item| item.tokens).sum();
        let is_apart =
            is_known.values().filter(|is_known| **is_known).count() * 3 <= is_known.len() && !names_held_file;
        (is_apart && stale >= LEAST_STALE).then(|| TaskChange {
            line: self.turn.line,
            calls: self.calls.clone(),
            stale,
        })
    }
}

fn typed(said: &Utterance) -> Option<&str> {
    if let Speech::Typed { text, .. } = &said.speech { Some(text) } else { None }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !"_'".contains(letter)).filter(|word| !word.is_empty())
}

/// The stems of the longer words. Text without spaces gives its pairs of characters.
fn terms(text: &str) -> HashSet<String> {
    let mut terms = HashSet::default();
    for word in words(&text.to_lowercase()) {
        let letters: Vec<char> = word.chars().collect();
        if letters.iter().any(|letter| *letter >= '\u{2e80}') {
            terms.extend(letters.windows(2).map(String::from_iter));
        } else if letters.len() > 3 {
            terms.insert(letters.iter().take(6).collect());
        }
    }
    terms
}
