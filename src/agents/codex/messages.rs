//! What is sent in the user's or the developer's role, which mostly is not the user speaking.

use std::borrow::Cow;

use serde_json::Value;

use super::instructions;
use super::outlet::RolloutOutlet;
use super::records::{HistoryItem, blocks, text_of};
use crate::model::paths;
use crate::read::event::{Added, Addition, Body, Image, Sent, TaskReport, UserInput, Voice};

const INSTRUCTIONS_HEADING: &str = "# AGENTS.md instructions";
/// An editor puts its own context before this, and the user's words after it.
const REQUEST_HEADING: &str = "## My request for Codex:";

/// What one block of a message is.
#[derive(PartialEq, Eq)]
enum BlockContent<'a> {
    Typed,
    /// The header holds the same text.
    BaseInstructions,
    Instructions,
    /// A text of the client's, by the tag around it or else by the role.
    Tagged(&'a str),
}

/// Newer clients label each block. In older files, the client's own blocks are whole elements.
fn content<'a>(item: &HistoryItem, place: usize, text: &'a str) -> BlockContent<'a> {
    let text = text.trim();
    let tag = text.strip_prefix('<').and_then(|rest| rest.split_once('>')).map(|(tag, _)| tag);
    let tag = tag.filter(|tag| {
        text.strip_suffix('>').and_then(|rest| rest.strip_suffix(tag)).is_some_and(|rest| rest.ends_with("</"))
    });
    // No element of HTML has an underscore, so a page that the user pastes stays the user's.
    let is_clients = |tag: &str| tag.contains('_') || matches!(tag, "skill" | "heartbeat");
    match (item.label(place), item.role.as_deref()) {
        (Some("model.base_instructions"), _) => BlockContent::BaseInstructions,
        (Some(label), Some("user")) if label.starts_with("user.") => BlockContent::Typed,
        (_, Some("user")) if text.starts_with(INSTRUCTIONS_HEADING) => BlockContent::Instructions,
        (None, Some("user")) if !tag.is_some_and(is_clients) => BlockContent::Typed,
        (Some(label), _) if label.starts_with("hooks.") => BlockContent::Tagged("hook"),
        _ => BlockContent::Tagged(tag.unwrap_or("note from the client")),
    }
}

fn texts(item: &HistoryItem) -> impl Iterator<Item = (BlockContent<'_>, &str)> {
    let numbered = blocks(&item.content).iter().enumerate().filter_map(|(place, block)| Some((place, text_of(block)?)));
    numbered.map(|(place, text)| (content(item, place, text), text))
}

fn typed_texts(item: &HistoryItem) -> impl Iterator<Item = &str> {
    texts(item).filter(|(content, _)| *content == BlockContent::Typed).map(|(_, text)| text)
}

pub(super) fn is_typed(item: &HistoryItem) -> bool {
    item.kind == "message" && typed_texts(item).next().is_some()
}

pub(super) fn bytes(item: &HistoryItem) -> u64 {
    typed_texts(item).map(|text| text.len() as u64).sum()
}

/// Gives the user's own words, without the marks around an image or an editor's context.
pub(super) fn words(item: &HistoryItem) -> String {
    let own = typed_texts(item).filter(|text| !text.starts_with("<image") && *text != "</image>");
    let own = own.map(|text| text.rsplit_once(REQUEST_HEADING).map_or(text, |(_, request)| request).trim());
    own.collect::<Vec<_>>().join("\n")
}

pub(super) fn is_summary(item: &HistoryItem, summary: &str) -> bool {
    !summary.is_empty() && texts(item).any(|(_, text)| text == summary)
}

pub(super) fn image(block: &Value) -> Option<Image> {
    let data = block["image_url"].as_str()?.split_once(',').map(|(_, data)| data);
    Some(Image { size: data.and_then(Image::size_of), is_document: false })
}

pub(super) fn base_instructions(outlet: &mut RolloutOutlet) {
    let text = outlet.header.base_instructions();
    if !text.is_empty() {
        add("base instructions", Added::Preamble, text, outlet);
    }
}

pub(super) fn summary(text: &str, outlet: &mut RolloutOutlet) {
    say(Voice::Summary, Vec::from_iter(Some(text.into()).filter(|_| !text.is_empty())), outlet);
}

pub(super) fn send(item: &HistoryItem, outlet: &mut RolloutOutlet) {
    match &*item.kind {
        "message" => send_blocks(item, outlet),
        "agent_message" => say(report(), texts(item).map(|(_, text)| text.into()).collect(), outlet),
        "additional_tools" => add("tool definitions", Added::Preamble, &item.output.to_string(), outlet),
        _ => {}
    }
}

fn send_blocks(item: &HistoryItem, outlet: &mut RolloutOutlet) {
    for (content, text) in texts(item) {
        match content {
            BlockContent::Typed => {}
            BlockContent::BaseInstructions if !outlet.header.base_instructions().is_empty() => {}
            BlockContent::BaseInstructions => add("base instructions", Added::Preamble, text, outlet),
            BlockContent::Instructions => {
                // The files arrive as one text without their paths, so the nearest one stands for all.
                let path = paths::resolve(instructions::FILE, outlet.cwd);
                let inner = between(text, "<INSTRUCTIONS>", "</INSTRUCTIONS>").unwrap_or(text);
                add("instructions", Added::Instructions(vec![(&path, inner.trim())]), text, outlet);
            }
            BlockContent::Tagged("skills_instructions") => {
                add("skill listing", Added::SkillListing(listed_skills(text)), text, outlet)
            }
            BlockContent::Tagged("skill") => {
                let name = between(text, "<name>", "</name>").unwrap_or_default().to_owned();
                say(Voice::Skill { name, text: Some(text.into()), is_by_tool: false }, vec![text.into()], outlet);
            }
            BlockContent::Tagged("subagent_notification") => say(report(), vec![text.into()], outlet),
            BlockContent::Tagged("turn_aborted") => say(Voice::Interruption, vec![text.into()], outlet),
            BlockContent::Tagged(name @ ("hook" | "user_action" | "heartbeat")) => {
                add(name, Added::Reminder, text, outlet)
            }
            BlockContent::Tagged(name) => add(name, Added::Preamble, text, outlet),
        }
    }
    let (texts, images): (Vec<_>, Vec<_>) =
        (typed_texts(item).map(Cow::from).collect(), blocks(&item.content).iter().filter_map(image).collect());
    if !texts.is_empty() || !images.is_empty() {
        let words = Some(words(item)).filter(|words| !words.is_empty());
        let voice = words.map_or(Voice::Picture, |words| Voice::Typed { words, pastes: Vec::new() });
        outlet.send(Body::Message(UserInput { voice, texts, images, is_supplement: false, follows_result: false }));
    }
}

fn report() -> Voice {
    Voice::Task(TaskReport { task_id: None, tool_id: None, tokens: None, has_result: true })
}

fn say(voice: Voice, texts: Vec<Cow<str>>, outlet: &mut RolloutOutlet) {
    outlet.send(Body::Message(UserInput {
        voice,
        texts,
        images: Vec::new(),
        is_supplement: false,
        follows_result: false,
    }));
}

fn add(name: &str, content: Added, text: &str, outlet: &mut RolloutOutlet) {
    let sent = Some(Sent::Recorded { text: text.into(), is_system: false });
    outlet.send(Body::Addition(Addition { name, content, sent }));
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// Gives the name and the line of each skill in a listing.
fn listed_skills(listing: &str) -> Vec<(&str, &str)> {
    let entries = listing.lines().filter(|line| line.ends_with("SKILL.md)"));
    entries.filter_map(|line| Some((line.strip_prefix("- ")?.split_once(": ")?.0, line))).collect()
}
