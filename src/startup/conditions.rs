//! The conditions of `facts/client_text.toml`, whose head gives their grammar.

use foldhash::HashSet;
use serde_json::Value;

use crate::facts::startup::{BundledSkill, StartupFacts};
use crate::read::settings::Settings;
use crate::read::workspace::skills::overridden;
use crate::report::budget::ListingState;

pub(super) struct TextConditions<'a> {
    settings: &'a Settings,
    /// The plain words that hold.
    words: HashSet<&'a str>,
}

impl<'a> TextConditions<'a> {
    /// Starts from the words that hold already, and then tries each switch of the facts.
    pub(super) fn new(facts: &'a StartupFacts, settings: &'a Settings, words: &[&'a str]) -> Self {
        let mut conditions = Self { settings, words: words.iter().copied().collect() };
        for switch in &facts.client_switches {
            conditions.set(&switch.name, conditions.hold(&switch.when));
        }
        conditions
    }

    pub(super) fn set(&mut self, word: &'a str, holds: bool) {
        if holds {
            self.words.insert(word);
        } else {
            self.words.remove(word);
        }
    }

    pub(super) fn hold(&self, when: &str) -> bool {
        // Most conditions are one word that holds.
        if self.words.contains(when) {
            return true;
        }
        let holds = |term: &str| term.strip_prefix('!').map_or_else(|| self.term(term), |term| !self.term(term));
        when.split_ascii_whitespace().all(|alternatives| alternatives.split('|').any(holds))
    }

    /// How the client offers a skill of its own, whether or not it sends a listing.
    pub(super) fn offer(&self, skill: &BundledSkill) -> ListingState {
        let is_gone = !self.hold(&skill.when) || (self.settings.has_bundled_skills_off() && !skill.stays);
        match overridden(self.settings, &skill.name) {
            _ if is_gone => ListingState::Hidden,
            Some("off" | "user-invocable-only") => ListingState::Hidden,
            Some("name-only") => ListingState::NameOnly,
            _ => ListingState::Described,
        }
    }

    fn term(&self, term: &str) -> bool {
        let settings = self.settings;
        if let Some(agent) = term.strip_prefix("Agent(") {
            return !settings.denies_agent(agent.trim_end_matches(')'));
        }
        let Some((subject, wanted)) = term.split_once('=') else { return self.words.contains(term) };
        let setting = || settings.get(&Vec::from_iter(subject.split('.')));
        match (subject.strip_prefix('$'), wanted) {
            (Some(variable), "on" | "off") => settings.variable_switch(variable) == Some(wanted == "on"),
            (Some(variable), _) => settings.variable(variable) == Some(wanted),
            (None, "*") => setting().is_some(),
            (None, _) => setting().is_some_and(|value| wanted.parse().is_ok_and(|wanted: Value| wanted == *value)),
        }
    }
}
