//! A line in the user's role, which mostly is not the user speaking.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use super::{Image, ToolResult};

/// How the client opens the lines that it writes in the user's role.
const CLIENT_OPENINGS: [&str; 5] = [
    "[Request interrupted",
    "Caveat: The messages below",
    "Operation stopped by hook",
    "Stop hook feedback:",
    "This session is being continued from",
];

pub(crate) struct User<'a> {
    /// The text blocks outside tool results.
    pub(crate) texts: Vec<Cow<'a, str>>,
    pub(crate) images: Vec<Image>,
    pub(crate) results: Vec<ToolResult<'a>>,
    /// Written by the client: a skill's body, a caveat.
    pub(crate) is_meta: bool,
    pub(crate) is_summary: bool,
    /// The Skill call that produced this text; empty otherwise.
    pub(crate) source_tool_id: Cow<'a, str>,
    /// `false` when the line says that it comes from a task or a teammate.
    pub(super) may_be_human: bool,
    pub(super) details: Option<&'a str>,
}

/// A slash command as it was typed.
pub(crate) struct SlashCommand<'a> {
    /// Without the slash.
    pub(crate) name: &'a str,
    pub(crate) arguments: &'a str,
}

impl User<'_> {
    /// The message that the user typed, without what the client or an editor wrapped around it.
    /// Slash commands are in [`Self::command`].
    pub(crate) fn typed(&self) -> Option<Cow<'_, str>> {
        if self.is_meta || self.is_summary || !self.may_be_human {
            return None;
        }
        let parts = self.texts.iter().map(|text| Self::own_words(text)).filter(|words| !words.is_empty());
        Some(super::raw::join(parts.map(Cow::Borrowed))).filter(|words| !words.is_empty())
    }

    /// What is left of a text after the client's leading `<some-tag>…</some-tag>` elements and fixed notes.
    pub(crate) fn own_words(text: &str) -> &str {
        let mut rest = text.trim();
        while let Some(tag) = client_tag(rest) {
            rest = rest.split_once(&format!("</{tag}>")).map_or("", |(_, after)| after.trim_start());
            // A notification's closing advice is the client's too.
            if tag == "task-notification" {
                return "";
            }
        }
        if CLIENT_OPENINGS.iter().any(|opening| rest.starts_with(opening)) { "" } else { rest }
    }

    pub(crate) fn command(&self) -> Option<SlashCommand<'_>> {
        self.texts.iter().find_map(|text| SlashCommand::parse(text)).filter(|_| !self.is_summary)
    }

    /// The client's own record of a tool's result (`toolUseResult`), which the model never sees.
    pub(crate) fn details<T: DeserializeOwned>(&self) -> Option<T> {
        // Further keys of the line may follow the value.
        T::deserialize(&mut serde_json::Deserializer::from_str(self.details?)).ok()
    }
}

impl<'a> SlashCommand<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let element =
            |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0.trim());
        if !text.trim_start().starts_with("<command-") {
            return None;
        }
        Some(Self {
            name: element("command-name")?.trim_start_matches('/'),
            arguments: element("command-args").unwrap_or(""),
        })
    }
}

/// The client's tags have a hyphen or start with `ide_`; markup that people type, such as `<div>`, has neither.
fn client_tag(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('<')?;
    let tag = &inside[..inside.find(|character: char| !character.is_ascii_lowercase() && !"-_".contains(character))?];
    let is_client = tag.contains('-') || tag.starts_with("ide_");
    (is_client && inside[tag.len()..].starts_with(['>', ' '])).then_some(tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrappers_are_not_the_users_words() {
        assert_eq!(User::own_words("<ide_selection>x</ide_selection>\nkeep v1"), "keep v1");
        assert_eq!(User::own_words("<teammate-message id=\"a\">never test</teammate-message>"), "");
        assert_eq!(User::own_words("<div> is misaligned"), "<div> is misaligned");
    }
}
