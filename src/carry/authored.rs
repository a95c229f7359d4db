//! A message as the sentences that its author wrote, without the logs, code and reviews pasted into it.

use std::ops::Range;

use super::cues::{CueReading, CueRole};
use super::machine::{is_log_line, is_machine_line, is_review_label, log_prefix, without_marker};
use crate::prose::sentences::split;
use crate::prose::words::{Word, is_negation, words};
use crate::read::event::PASTE_NOTE;

/// Of a longer message only the two ends are read; the middle is a paste.
const LONGEST_MESSAGE: usize = 48 << 10;
/// A line this long that stops short of its sentence's end was wrapped by an editor.
const WRAPPED_LINE: usize = 60;
const LONG_PARAGRAPH: usize = 280;
/// This many machine lines are a program's output, and not a path or a command here and there.
const OUTPUT_LINES: usize = 6;
const SHORTEST_QUOTATION: usize = 40;
const LONGEST_QUOTATION: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Sentence {
    pub(super) text: String,
    /// In a list under a heading such as "Rules:".
    pub(super) is_listed_rule: bool,
    /// How much its surroundings look like a pasted review or document, from 0 to 3.
    pub(super) doubt: i32,
}

pub(super) fn sentences(message: &str) -> Vec<Sentence> {
    let is_pasted = message.lines().any(is_review_label);
    let mut reader =
        Reader { is_pasted, log_prefix: log_prefix(message), doubt: document_signs(message), ..Reader::default() };
    let message = without_quotations(message);
    let paragraphs = paragraphs(&message);
    let output = output_span(&paragraphs);
    for (index, paragraph) in paragraphs.iter().enumerate() {
        if !output.contains(&index) || is_aside(paragraph) {
            reader.read(paragraph, index + 1 == paragraphs.len());
        }
    }
    reader.sentences
}

/// The message without the passages that it quotes in order to answer them.
fn without_quotations(message: &str) -> String {
    let (mut own, mut rest) = (String::new(), message);
    while !rest.is_empty() {
        let inside =
            rest.strip_prefix(['"', '“']).map(|inside| &inside[..inside.floor_char_boundary(LONGEST_QUOTATION)]);
        let passage = inside.and_then(|inside| {
            let mut ends = inside.match_indices(['"', '”']).map(|(at, mark)| at + mark.len());
            let opening = rest.len() - rest.trim_start_matches(['"', '“']).len();
            let end = ends.find(|&end| matches!(inside[end..].chars().next(), None | Some('\r' | '\n')))?;
            (end > SHORTEST_QUOTATION).then(|| rest.ceil_char_boundary(opening + end))
        });
        let end = passage.unwrap_or_else(|| rest.find('\n').map_or(rest.len(), |at| at + 1));
        own += if passage.is_some() { "\n" } else { &rest[..end] };
        rest = &rest[end..];
    }
    if own.trim().is_empty() { message.to_owned() } else { own }
}

/// The paragraphs inside a program's output, which has blank lines and plain sentences of its own.
fn output_span(paragraphs: &[Vec<&str>]) -> Range<usize> {
    let counts = paragraphs.iter().map(|lines| lines.iter().filter(|line| is_machine_line(line)).count());
    let with_output: Vec<(usize, usize)> = counts.enumerate().filter(|(_, count)| *count > 0).collect();
    match with_output[..] {
        [(first, _), .., (last, _)] if with_output.iter().map(|found| found.1).sum::<usize>() >= OUTPUT_LINES => {
            first + 1..last
        }
        _ => 0..0,
    }
}

/// Whether the user speaks up between two pastes.
fn is_aside(paragraph: &[&str]) -> bool {
    paragraph.first().is_some_and(|line| {
        let reading = CueReading::of(&words(line));
        reading.has(CueRole::Speaks) || reading.has(CueRole::Lists) || (paragraph.len() == 1 && reading.force() > 2)
    })
}

/// Headings, links and sheer length: people paste these more often than they type them.
fn document_signs(message: &str) -> i32 {
    let lines = || message.lines().filter(|line| !line.trim().is_empty());
    let has_headings = lines().filter(|line| line.starts_with("##")).count() > 1;
    let is_long = lines().filter(|line| line.len() > 30 && !is_machine_line(line)).nth(12).is_some();
    (2 * i32::from(has_headings || is_long) + 2 * i32::from(message.contains("](http"))).min(3)
}

/// The message, or its two ends when it is huge.
pub(super) fn ends(message: &str) -> std::borrow::Cow<'_, str> {
    if message.len() <= LONGEST_MESSAGE {
        return message.into();
    }
    let head = &message[..message.floor_char_boundary(LONGEST_MESSAGE / 2)];
    let tail = &message[message.ceil_char_boundary(message.len() - LONGEST_MESSAGE / 2)..];
    let middle = &message[head.len()..message.len() - tail.len()];
    let fence = if middle.matches("```").count() % 2 == 1 { "```\n" } else { "" };
    let (head, tail) =
        (head.rsplit_once('\n').map_or(head, |cut| cut.0), tail.split_once('\n').map_or(tail, |cut| cut.1));
    format!("{head}\n{PASTE_NOTE}\n{fence}{tail}").into()
}

/// The lines of each paragraph. A code block is an empty paragraph.
fn paragraphs(message: &str) -> Vec<Vec<&str>> {
    let (mut all, mut current, mut closing) = (Vec::new(), Vec::new(), None::<String>);
    for line in message.lines() {
        let was_inside = closing.is_some();
        match &closing {
            // A fence that is typed by hand may be a backtick short.
            Some(end) if line.contains(end.as_str()) || line.trim() == "``" => closing = None,
            Some(_) => {}
            None => closing = block_end(line.trim()),
        }
        if !was_inside && closing.is_none() && !line.trim().is_empty() {
            current.push(line);
        } else if !current.is_empty() {
            all.push(std::mem::take(&mut current));
        }
        if was_inside && closing.is_none() {
            all.push(Vec::new());
        }
    }
    all.extend(Some(current).filter(|last| !last.is_empty()));
    all
}

/// What closes the code block or the client's element that this line opens.
fn block_end(line: &str) -> Option<String> {
    let fence = ["```", "~~~"].into_iter().find(|fence| line.starts_with(fence) && line.matches(fence).count() == 1);
    let tag = || {
        let name = line.strip_prefix('<')?.split(['>', ' ']).next().filter(|name| name.contains(['-', '_']))?;
        Some(format!("</{name}>")).filter(|end| !name.starts_with(['/', '!', '-']) && !line.contains(end))
    };
    fence.map(str::to_owned).or_else(tag)
}

#[derive(Default)]
struct Reader {
    sentences: Vec<Sentence>,
    /// The whole message quotes someone else, apart from where its author speaks up.
    is_pasted: bool,
    log_prefix: Option<String>,
    /// A citation began on the last line, and may go on to the end of its paragraph.
    is_in_citation: bool,
    /// The last line announced a paste.
    expects_paste: bool,
    /// What counts against each line after the first, unless its author speaks in it.
    doubt: i32,
    heading: Option<Heading>,
}

enum Heading {
    Rules,
    /// "Never:" and the like, without which the items would say the opposite.
    Order(String),
}

impl Reader {
    fn read(&mut self, paragraph: &[&str], is_last: bool) {
        let mut in_paste =
            std::mem::take(&mut self.expects_paste) && !paragraph.first().is_some_and(|line| speaks(line));
        self.is_in_citation = false;
        let lines = unwrap(paragraph);
        for (index, line) in lines.iter().enumerate() {
            let is_machine = is_machine_line(line) || self.log_prefix.as_ref().is_some_and(|own| line.starts_with(own));
            in_paste |= is_machine || (std::mem::take(&mut self.expects_paste) && !speaks(line));
            in_paste |= std::mem::take(&mut self.is_in_citation) && index + 1 < lines.len() && !speaks(line);
            let is_last_word = index + 1 == lines.len() && index > 0 && !is_machine && speaks(line);
            if is_machine && index == 0 {
                self.take_opening(line);
            } else if is_last_word || (!in_paste && (!self.is_pasted || speaks(line))) {
                self.take(line);
            }
            if is_last && index + 1 == lines.len() && in_paste && !is_last_word {
                afterword(line).into_iter().flat_map(split).for_each(|text| self.push(text, false, 1));
            }
        }
    }

    /// The sentences before a paste that starts in the middle of a line.
    fn take_opening(&mut self, line: &str) {
        if let Some((opening, _)) = line.split_once(": ").filter(|(opening, _)| opening.split(' ').count() > 3)
            && !is_machine_line(opening)
        {
            self.take(opening);
        }
    }

    fn take(&mut self, line: &str) {
        let (item, is_item) = without_marker(line);
        let inherited = if self.sentences.is_empty() { 0 } else { self.doubt };
        let doubt = Some(inherited.max(i32::from(item.len() > LONG_PARAGRAPH)))
            .filter(|&doubt| doubt > 0 && !speaks(item))
            .unwrap_or(0);
        if !is_item {
            self.heading = None;
        }
        if item.ends_with([':', '：']) || line.trim_start().starts_with('#') {
            return self.take_heading(item, doubt);
        }
        let is_listed_rule = self.heading.is_some();
        let mut is_citing = false;
        for text in split(item) {
            // Nothing marks the end of an error message, so only a firm order counts after one.
            let doubt = if is_citing { doubt.max(2) } else { doubt };
            if let Some(opening) = citing_part(text) {
                self.push(opening, false, doubt);
                self.is_in_citation = true;
                if !is_failure(opening) {
                    return;
                }
                is_citing = true;
                continue;
            }
            match &self.heading {
                Some(Heading::Order(order)) => self.push(&format!("{order} {text}"), true, doubt),
                _ => self.push(text, is_listed_rule, doubt),
            }
        }
    }

    fn take_heading(&mut self, line: &str, doubt: i32) {
        let mut parts = split(line);
        let Some(last) = parts.pop() else { return };
        parts.into_iter().for_each(|text| self.push(text, false, doubt));
        let (count, reading) = (words(last).len(), CueReading::of(&words(last)));
        if reading.has(CueRole::Lists) {
            self.heading = Some(Heading::Rules);
        } else if count <= 4 && words(last).last().is_some_and(is_order) {
            self.heading = Some(Heading::Order(last.to_owned()));
        } else {
            self.expects_paste = announces_paste(last);
        }
        if self.heading.is_none() || count > 8 {
            self.push(last, false, doubt);
        }
    }

    fn push(&mut self, text: &str, is_listed_rule: bool, doubt: i32) {
        self.sentences.push(Sentence { text: text.to_owned(), is_listed_rule, doubt });
    }
}

/// What the user typed straight after a paste, on its last line.
pub(super) fn afterword(line: &str) -> Option<&str> {
    let end = ["} ", "); ", "│ ", "┘ ", " . "].iter().filter_map(|mark| Some(line.rfind(mark)? + mark.len())).max()?;
    let rest = line[end..].trim();
    let reading = CueReading::of(&words(rest));
    let is_speech = rest.split(' ').count() > 3 && (reading.has(CueRole::Speaks) || reading.force() > 1);
    // A log line can hold these marks too, but it starts with a time or a level.
    (is_speech && !is_machine_line(rest) && !is_log_line(line.trim())).then_some(rest)
}

fn is_order(word: &Word) -> bool {
    is_negation(word) || matches!(&*word.text, "always" | "must" | "toujours" | "要" | "止")
}

fn speaks(line: &str) -> bool {
    CueReading::of(&words(line)).has(CueRole::Speaks)
}

/// Whether the words just before a colon are such as "the log" or "this feedback".
fn announces_paste(opening: &str) -> bool {
    let words = words(opening);
    CueReading::of(&words[words.len().saturating_sub(4)..]).has(CueRole::Pastes)
}

/// What comes before someone else's words, as in "the README says: …" or "I get this error: …".
fn citing_part(sentence: &str) -> Option<&str> {
    let cites = |(opening, rest): &(&str, &str)| {
        let words = words(opening);
        let end = CueReading::of(&words[words.len().saturating_sub(4)..]);
        (end.has(CueRole::Cites) && !opening.ends_with("I said"))
            || (end.has(CueRole::Pastes) && is_machine_line(rest.trim()))
    };
    let colons = sentence.match_indices([':', '：']).filter(|(at, _)| !sentence[*at..].starts_with("://")).take(3);
    colons.map(|(at, colon)| (sentence[..at].trim_end(), &sentence[at + colon.len()..])).find(cites).map(|cut| cut.0)
}

/// An error message is short, and the user often goes on after it; a cited document runs to the end of the line.
fn is_failure(opening: &str) -> bool {
    let opening = opening.to_lowercase();
    ["error", "failed", "warning", "erreur", "错", "錯"].iter().any(|word| opening.contains(word))
}

fn unwrap(paragraph: &[&str]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut is_open = false;
    for line in paragraph {
        let is_prose = !is_machine_line(line);
        match lines.last_mut().filter(|_| is_open && is_prose && line.trim_start().starts_with(char::is_lowercase)) {
            Some(last) => *last += &format!(" {}", line.trim()),
            None => lines.push(line.trim_end().to_owned()),
        }
        is_open = is_prose
            && (WRAPPED_LINE..=2 * WRAPPED_LINE).contains(&line.len())
            && !line.trim_end().ends_with(['.', '!', '?', ':']);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(message: &str) -> Vec<String> {
        sentences(message).into_iter().map(|sentence| sentence.text).collect()
    }

    #[test]
    fn pastes_are_left_out() {
        let message = "It broke.\n```\nNever mind the fence\n```\n$ make\nKeep the build folder\n\n\
            Here is the review:\n\nAlways wrap errors.\n\nThe README says: do not run it.\n\nCan you fix it?";
        assert_eq!(texts(message), ["It broke.", "Here is the review:", "The README says", "Can you fix it?"]);
    }

    #[test]
    fn a_link_is_not_cut_at_its_colon() {
        let message = "Look into the following report: https://example.com/a";
        assert!(texts(message).iter().all(|text| !text.ends_with("https")), "{:?}", texts(message));
    }

    #[test]
    fn items_keep_the_sense_of_their_heading() {
        assert_eq!(texts("Do not:\n- rename tables\n\nThanks"), ["Do not: rename tables", "Thanks"]);
        assert!(sentences("Constraints:\n1. small diffs")[0].is_listed_rule);
    }
}
