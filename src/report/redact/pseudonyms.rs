//! Stand-ins for paths and names. One name gets one stand-in wherever it appears, and their order reveals nothing.

use std::collections::HashMap;

use super::{BLANK, public};
use crate::model::{paths, size};

const SEPARATORS: [char; 2] = ['/', '\\'];
/// A tool, a program and its subcommand.
const MOST_KNOWN_WORDS: usize = 3;

#[derive(Default)]
pub(super) struct Pseudonyms {
    numbers: HashMap<String, usize>,
}

impl Pseudonyms {
    pub(super) fn word(&mut self, word: &str) -> String {
        let next = self.numbers.len() + 1;
        // Windows spells one folder in several cases.
        format!("name{}", self.numbers.entry(word.to_lowercase()).or_insert(next))
    }

    /// Part by part, so that a relative path still matches its absolute form.
    pub(super) fn path(&mut self, path: &str) -> String {
        let (drive, rest) = path.split_at(if paths::is_windows(path) { 2 } else { 0 });
        let parts = rest.split_inclusive(SEPARATORS).map(|piece| {
            let part = piece.trim_end_matches(SEPARATORS);
            self.part(part) + &piece[part.len()..]
        });
        std::iter::once(drive.to_owned()).chain(parts).collect()
    }

    fn part(&mut self, part: &str) -> String {
        let is_punctuation = |part: &str| part.chars().all(|character| "*.~-…".contains(character));
        if public::is_file_name(part) || is_punctuation(part) {
            return part.to_owned();
        }
        match part.rsplit_once('.').filter(|(_, extension)| public::is_extension(extension)) {
            Some((stem, _)) if is_punctuation(stem) => part.to_owned(),
            Some((stem, extension)) => format!("{}.{extension}", self.word(stem)),
            None => self.word(part),
        }
    }

    /// A name, path or label. Well-known words at its start stay, as in `Bash cargo test name3`.
    pub(super) fn name(&mut self, name: &str) -> String {
        if public::is_phrase(name) {
            return name.to_owned();
        }
        if name.split_once(' ').is_some_and(|(first, _)| public::is_own_command(first)) {
            return self.command(name);
        }
        let mut rest = name;
        for _ in 0..MOST_KNOWN_WORDS {
            let Some(after) = public::after_known_start(rest) else { break };
            rest = after;
        }
        format!("{}{}", &name[..name.len() - rest.len()], self.term(rest))
    }

    fn term(&mut self, term: &str) -> String {
        if let Some((server, tool)) = term.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
            return format!("mcp__{}__{}", self.word(server), self.word(tool));
        }
        if public::is_term(term) || public::is_model(term) || public::is_own_flag(term) {
            term.to_owned()
        } else {
            self.path(term)
        }
    }

    /// A line to type.
    pub(super) fn command(&mut self, command: &str) -> String {
        let words = shlex::split(command).unwrap_or_default();
        if !words.first().is_some_and(|first| public::is_own_command(first)) {
            return BLANK.to_owned();
        }
        let is_size = |word: &str| size::parse(word).is_ok() && (word.len() <= 4 || words[0] == "/autocompact");
        let shown = words.iter().map(|word| if is_size(word) { word.clone() } else { self.term(word) });
        shown.collect::<Vec<_>>().join(" ")
    }

    /// One of ctxplan's sentences, where names are in backticks and users' words in curly quotes.
    pub(super) fn sentence(&mut self, mut sentence: &str) -> String {
        let mut redacted = String::new();
        while let Some(start) = sentence.find(['`', '“']) {
            redacted += &self.prose(&sentence[..start]);
            let marked = &sentence[start..];
            // An unclosed mark takes the rest of the sentence.
            let (inside, rest) = match marked.strip_prefix('`') {
                Some(marked) => {
                    let (name, rest) = marked.split_once('`').unwrap_or((marked, ""));
                    (format!("`{}`", self.name(name)), rest)
                }
                None => (format!("“{BLANK}”"), marked.split_once('”').map_or("", |(_, rest)| rest)),
            };
            redacted += &inside;
            sentence = rest;
        }
        redacted + &self.prose(sentence)
    }

    /// An error, or a library's part of a message, does not mark names. A path and any word not ctxplan's own go.
    fn prose(&mut self, prose: &str) -> String {
        let words = prose.split_inclusive(char::is_whitespace).map(|piece| {
            let word =
                piece.trim_matches(|character: char| character.is_whitespace() || "\"'(),:;".contains(character));
            let word = word.trim_end_matches('.');
            let is_path = word.contains(SEPARATORS) && word.contains(char::is_alphabetic);
            let is_own = !is_path && !public::is_other_file_name(word) && public::is_own_wording(word);
            if is_own { piece.to_owned() } else { piece.replacen(word, &self.term(word), 1) }
        });
        words.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_one_stand_in_everywhere() {
        let mut pseudonyms = Pseudonyms::default();
        let path = pseudonyms.path("/home/ada/shop/.claude/skills/release/SKILL.md");
        assert_eq!(path, "/home/name1/name2/.claude/skills/name3/SKILL.md");
        assert_eq!(pseudonyms.name("release"), "name3");
        assert_eq!(pseudonyms.path(r"D:\Shop\src\ada.lovelace"), r"D:\name2\src\name4");
        assert_eq!(pseudonyms.name("src/支付/**/*.rs"), "src/name5/**/*.rs");
        assert_eq!(pseudonyms.name("mcp__shop__refund"), "mcp__name2__name6");
    }

    #[test]
    fn a_command_keeps_its_program_and_loses_its_arguments() {
        let mut pseudonyms = Pseudonyms::default();
        assert_eq!(pseudonyms.name("cargo test rounding --token 1234"), "cargo test name1");
        assert_eq!(pseudonyms.command("ctxplan plan 'my shop' --print compact"), "ctxplan plan name2 --print compact");
        assert_eq!(pseudonyms.command("/autocompact 250k"), "/autocompact 250k");
        assert_eq!(pseudonyms.command("Summarise the payroll"), BLANK);
    }

    #[test]
    fn a_sentence_keeps_only_its_own_words() {
        let mut pseudonyms = Pseudonyms::default();
        let redacted = pseudonyms.sentence("remove `paths:` from `pay.md` (/srv/acme), since “no `v1`” and “open");
        assert_eq!(redacted, "remove `paths:` from `name1.md` (/srv/name2), since “[redacted]” and “[redacted]”");
    }

    #[test]
    fn an_unmarked_name_goes_too() {
        let redacted =
            Pseudonyms::default().sentence("cannot open /srv/my zebra 支付: 3 lines (1.9k) of notes.md, 5f3a9c2e");
        assert_eq!(redacted, "cannot open /srv/name1 name2 name3: 3 lines (1.9k) of name4.md, name5");
    }
}
