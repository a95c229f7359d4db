//! What the model said that is worth carrying: its decisions, its notes, and where it stopped.

use super::cues::{CueReading, CueRole};
use super::knowledge::{Knowledge, Quote};
use super::machine::without_marker;
use super::pastes::{self, MessageStretch};
use super::{NOTES_END, NOTES_START};
use crate::model::lists::keep_latest;
use crate::model::text::{Words, cut_end, excerpt, one_line};
use crate::prose::sentences;
use crate::prose::sentences::QUESTION_MARKS;
use crate::prose::words::words;

const MOST_DECISIONS: usize = 8;
const NOTES_COLUMNS: usize = 2400;
/// Enough of a reply's end to hold its options and its question.
const KEPT_BYTES: usize = 6000;
/// A line without one of these gives no reason, and is not read further.
const REASON_HINTS: [&str; 12] = [
    "because",
    " since ",
    "so that",
    "to avoid",
    "parce ",
    " car ",
    "puisque",
    "pour éviter",
    "因为",
    "因為",
    "由于",
    "由於",
];

#[derive(Debug, Default)]
pub(super) struct Replies {
    decisions: Vec<Quote>,
    notes: Option<Quote>,
    /// The latest text as it was written, and its line.
    last: Option<(String, usize)>,
    /// Whether that text is the last thing that the model did.
    awaits_answer: bool,
}

impl Replies {
    pub(super) fn hear(&mut self, text: &str, line: usize) {
        if let Some((_, notes)) = text.rsplit_once(NOTES_START)
            && let Some((notes, _)) = notes.split_once(NOTES_END).filter(|(notes, _)| notes.trim().len() > 8)
        {
            let notes =
                Words::new(notes.trim()).lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n");
            self.notes = Some(Quote::new(&cut_end(&notes, NOTES_COLUMNS), line));
            self.last = None;
        } else if !text.trim().is_empty() {
            self.find_decisions(text, line);
            self.last = Some((text[text.ceil_char_boundary(text.len().saturating_sub(KEPT_BYTES))..].to_owned(), line));
            self.awaits_answer = true;
        }
    }

    /// The model went on, or the user replied.
    pub(super) fn move_on(&mut self) {
        self.awaits_answer = false;
    }

    /// Another file goes on from here, with lines of its own.
    pub(super) fn leave(&mut self) {
        self.decisions.iter_mut().chain(&mut self.notes).for_each(|quote| quote.line = 0);
        self.last = None;
    }

    pub(super) fn rewind(&mut self, line: usize) {
        self.decisions.retain(|decision| decision.line <= line);
        self.notes.take_if(|notes| notes.line > line);
        self.last.take_if(|last| last.1 > line);
    }

    /// What a message answers: the option that it picks, or else the question that ended the last reply.
    pub(super) fn question_for(&self, message: &str) -> Option<String> {
        let (reply, _) = self.last.as_ref().filter(|_| self.awaits_answer)?;
        let option = chosen_option(message).and_then(|label| {
            reply.lines().map(plain).rfind(|line| is_option(line, &label) || is_option(line, &label.to_uppercase()))
        });
        let question = || {
            // Its options may follow a question.
            let is_offered =
                |line: &&str| line.trim().is_empty() || (without_marker(line).1 && !line.contains(QUESTION_MARKS));
            let mut last_lines = reply.lines().rev().filter(|line| !is_offered(line)).take(2).map(plain);
            last_lines.find_map(|line| {
                sentences::split(&line).into_iter().rfind(|part| part.ends_with(QUESTION_MARKS)).map(str::to_owned)
            })
        };
        option.or_else(question).map(|text| Words::excerpt(&text, 160).to_string())
    }

    pub(super) fn tell(&self, knowledge: &mut Knowledge) {
        knowledge.decisions.clone_from(&self.decisions);
        knowledge.notes.clone_from(&self.notes);
        let request = knowledge.record.iter().find(|entry| entry.is_last_request && entry.session.is_none());
        let is_current = |last: &&(String, usize)| request.is_none_or(|request| request.line < last.1);
        knowledge.last_reply = self.last.as_ref().filter(is_current).and_then(|(text, line)| {
            let text = Words::new(text);
            let lines: Vec<String> = own_lines(&text).filter(|line| !line.starts_with(['|', '#'])).map(plain).collect();
            let mut full_lines = lines.iter().filter(|line| line.len() > 12);
            let first = full_lines.next()?;
            // A line that ends in a colon says nothing without the next.
            let sequel =
                full_lines.next().filter(|next| first.ends_with([':', '：']) && !next.ends_with(QUESTION_MARKS));
            let gist = sequel.map_or_else(|| first.clone(), |next| format!("{first} {next}"));
            let question = lines.last().filter(|last| last.ends_with(QUESTION_MARKS) && *last != first);
            let ending = question.map(|question| format!(" … {}", excerpt(question, 140))).unwrap_or_default();
            Some(Quote::new(&(excerpt(&gist, 240) + &ending), *line))
        });
    }

    fn find_decisions(&mut self, text: &str, line: usize) {
        let has_hint = |text: &&str| REASON_HINTS.iter().any(|hint| text.contains(hint));
        for paragraph in Some(text).filter(has_hint).into_iter().flat_map(own_lines).filter(has_hint) {
            let paragraph = plain(&Words::new(paragraph));
            for sentence in sentences::split(&paragraph).into_iter().filter(has_hint) {
                let reading = CueReading::of(&words(sentence));
                let is_new = self.decisions.iter().all(|known| known.text != sentence);
                if reading.has(CueRole::Decides)
                    && is_new
                    && !sentence.ends_with(QUESTION_MARKS)
                    && !sentence.ends_with(':')
                {
                    keep_latest(&mut self.decisions, Quote::new(sentence, line), MOST_DECISIONS);
                }
            }
        }
    }
}

/// The lines that are no example and no quotation.
fn own_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = pastes::parts(text)
        .into_iter()
        .filter_map(|part| if let MessageStretch::Line(line) = part { Some(line) } else { None });
    lines.filter(|line| !line.trim_start().starts_with('>'))
}

/// A line of Markdown without its marks.
fn plain(line: &str) -> String {
    one_line(line.replace("**", "").trim_start_matches(['#', '-', '*', '>', ' ']))
}

/// The label in "B", "option 3", "let's go with A" or "2 is better".
pub(super) fn chosen_option(message: &str) -> Option<String> {
    let tokens: Vec<&str> = message
        .split([' ', '，', '：'])
        .take(8)
        .map(|token| token.trim_matches(['#', '.', ',', ')', ':', '!']))
        .collect();
    let is_label = |token: &str| matches!(token.as_bytes(), [b'1'..=b'9' | b'A'..=b'E']);
    let is_opening = is_label(tokens[0])
        && (tokens.len() == 1 || !message.get(1..).is_some_and(|rest| rest.starts_with(' ')) || tokens[1] == "is");
    // As a word, "a" is mostly the article.
    let stands_alone = tokens.len() == 1 || message.get(1..).is_some_and(|rest| rest.starts_with(['.', ')']));
    if stands_alone && matches!(tokens[0].as_bytes(), [b'a'..=b'e']) {
        return Some(tokens[0].to_owned());
    }
    let is_cue =
        |token: &str| ["option", "with", "do", "approach", "方案"].iter().any(|cue| token.eq_ignore_ascii_case(cue));
    let after_cue = || tokens.windows(2).find(|pair| is_cue(pair[0]) && is_label(pair[1])).map(|pair| pair[1]);
    Some(tokens[0]).filter(|_| is_opening).or_else(after_cue).map(str::to_owned)
}

fn is_option(line: &str, label: &str) -> bool {
    let rest =
        ["Option ", "Approach ", "方案 ", ""].iter().find_map(|word| line.strip_prefix(word)?.strip_prefix(label));
    rest.is_some_and(|rest| [". ", ") ", ": ", "：", " - ", " — ", " ("].iter().any(|mark| rest.starts_with(mark)))
}
