//! Stand-ins for paths and names. One name gets one stand-in wherever it appears, and their order reveals nothing.

use std::collections::HashMap;

use super::public;
use crate::model::paths;
use crate::model::text::{Name, TextRole};

/// What stands in for words that are left out.
const BLANK: &str = "[redacted]";
const SEPARATORS: [char; 2] = ['/', '\\'];
/// A program and its subcommands.
const MOST_KNOWN_WORDS: usize = 3;

#[derive(Default)]
pub(crate) struct Pseudonyms {
    numbers: HashMap<String, usize>,
}

impl Pseudonyms {
    pub(super) fn stand_in(&mut self, role: TextRole, text: &str) -> Name {
        Name::new(match role {
            _ if text.is_empty() => String::new(),
            TextRole::Name => self.name(text),
            TextRole::Path => self.path(text),
            TextRole::Command => self.command(text),
            TextRole::Words | TextRole::Carried => BLANK.to_owned(),
        })
    }

    fn word(&mut self, word: &str) -> String {
        let next = self.numbers.len() + 1;
        // Windows spells one folder in several cases.
        format!("name{}", self.numbers.entry(word.to_lowercase()).or_insert(next))
    }

    /// Part by part, so that a relative path still matches its absolute form.
    fn path(&mut self, path: &str) -> String {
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

    /// A name can be a pattern, so it keeps the shape of a path.
    fn name(&mut self, name: &str) -> String {
        if let Some((server, tool)) = name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
            return format!("mcp__{}__{}", self.word(server), self.word(tool));
        }
        if public::is_name(name) || public::is_model(name) { name.to_owned() } else { self.path(name) }
    }

    /// A well-known program keeps its subcommands, as in `cargo test name3`.
    fn command(&mut self, command: &str) -> String {
        let known = command.split(' ').take(MOST_KNOWN_WORDS).take_while(|word| public::is_command_word(word));
        let length = known.map(|word| word.len() + 1).sum::<usize>().min(command.len());
        let (known, rest) = command.split_at(length);
        known.to_owned() + &self.name(rest)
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
        assert_eq!(pseudonyms.command("cargo test rounding --token 1234"), "cargo test name1");
        assert_eq!(pseudonyms.command("git push"), "git push");
    }

    #[test]
    fn a_public_model_stays_and_a_private_one_goes() {
        let ids = ["claude-opus-5[1m]", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "gpt-5-codex", "acme-opus"];
        let mut pseudonyms = Pseudonyms::default();
        assert_eq!(ids.map(|id| pseudonyms.name(id)), [ids[0], ids[1], ids[2], "name1"]);
    }
}
