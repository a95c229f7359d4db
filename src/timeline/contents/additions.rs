//! The items that the client adds to the window.

use super::{Item, ItemSubject};
use crate::facts::compaction::CompactionFacts;
use crate::model::text::Name;
use crate::model::{Category, Message, Tokens};
use crate::read::event::{Added, Addition, PlanStage, StartReason, Voice};
use crate::timeline::labels;
use crate::timeline::meter::Meter;

/// Where in the session an addition stands.
pub(super) struct AdditionPlace<'a> {
    pub(super) line: usize,
    pub(super) project: &'a str,
    pub(super) client: &'a CompactionFacts,
    /// No call has been made since the start or the last compaction.
    pub(super) is_opening: bool,
}

pub(super) fn items(addition: &Addition, place: &AdditionPlace, meter: &mut Meter) -> Vec<Item> {
    let Some((tokens, basis)) = meter.addition(addition) else { return Vec::new() };
    let mut whole = Item { basis, drift: meter.take_drift(), ..place.classify(addition) };
    let mut items = place.parts(&addition.content, &whole, meter);
    whole.tokens = tokens - items.iter().map(|part| part.tokens).sum();
    whole.drift -= items.iter().map(|part| part.drift).sum::<i32>();
    items.push(whole);
    items
}

/// The texts of the instruction files in an addition, in the order of its first items.
pub(super) fn instruction_texts<'a>(content: &'a Added) -> Vec<&'a str> {
    match content {
        Added::Instructions(files) => files.iter().map(|(_, text)| *text).collect(),
        Added::Hook(hook) => hook.rules.iter().map(|rule| rule.text.as_str()).collect(),
        Added::Rule(rule) => vec![&rule.text],
        _ => Vec::new(),
    }
}

/// An item without a size yet, for a message in the user's role.
pub(super) fn spoken(voice: &Voice, line: usize) -> Item {
    let (category, label) = match voice {
        Voice::Typed { .. } | Voice::Command { .. } => {
            (Category::Prompts, labels::request(voice).unwrap_or_default().into())
        }
        Voice::Picture => (Category::Prompts, "image".into()),
        Voice::Summary => (Category::Summary, "summary of the compaction".into()),
        Voice::Skill { name, .. } => (Category::Skills, skill_label(name)),
        Voice::Task(report) if report.has_result => (Category::Subagents, "report of a background agent".into()),
        Voice::Task(_) => (Category::Reminders, "background task notice".into()),
        Voice::Teammate => (Category::Subagents, "teammate message".into()),
        Voice::OwnShell(_) => (Category::Shell, "your own shell command".into()),
        Voice::CommandOutput => (Category::Reminders, "output of a slash command".into()),
        Voice::Interruption | Voice::Client => (Category::Reminders, "note from the client".into()),
    };
    Item::new(category, label, Tokens::ZERO, line)
}

fn skill_label(name: &str) -> Message {
    message!("skill {}", Name::new(name))
}

impl AdditionPlace<'_> {
    fn classify(&self, addition: &Addition) -> Item {
        let name = || Name::new(Name::new(addition.name).trim_end_matches("_delta").replace('_', " "));
        match &addition.content {
            Added::Instructions(_) => self.startup("wrapper of the instruction files", true),
            Added::SkillListing(_) => {
                self.startup(name(), self.client.resends_skill_listing).about(ItemSubject::SkillListing)
            }
            Added::AgentListing(_)
            | Added::DeferredTools(_)
            | Added::ServerInstructions(_)
            | Added::Model(_)
            | Added::Preamble => self.startup(name(), true),
            Added::Hook(hook) => {
                let name = Name::new(hook.name);
                let label = message!("hook {}", name);
                let item = match hook.start {
                    Some(start) => self.startup(label, start == StartReason::Compacted),
                    None => Item::new(Category::Reminders, label, Tokens::ZERO, self.line),
                };
                item.about(ItemSubject::Hook(name))
            }
            Added::Rule(rule) => self.file(Category::Rules, "rule", &rule.path),
            Added::File { path, .. } => self.file(Category::FileReads, "attached", path),
            Added::FileChanged(path) => self.file(Category::Reminders, "changes to", path),
            Added::Plan { path, stage: PlanStage::Attached } => self.file(Category::FileReads, "plan", path),
            Added::Skills(_) => Item::new(Category::Skills, "notes on invoked skills", Tokens::ZERO, self.line),
            Added::Local(Voice::Command { .. }) => {
                Item::new(Category::Prompts, "slash command", Tokens::ZERO, self.line)
            }
            Added::Delivery(voice, _) | Added::Local(voice) => spoken(voice, self.line),
            Added::FileReference { .. }
            | Added::Selection
            | Added::Resource(_)
            | Added::Agent(_)
            | Added::Plan { .. }
            | Added::Reminder => Item::new(Category::Reminders, name(), Tokens::ZERO, self.line),
        }
    }

    /// A part of the startup load, which counts as a reminder when it comes later.
    fn startup(&self, label: impl Into<Message>, is_resent: bool) -> Item {
        let category = if self.is_opening { Category::Startup } else { Category::Reminders };
        Item { is_resent, ..Item::new(category, label, Tokens::ZERO, self.line) }
    }

    fn file(&self, category: Category, action: &'static str, path: &str) -> Item {
        let short = labels::short_path(path, self.project);
        let item = Item::new(category, message!("{} {}", action, short), Tokens::ZERO, self.line);
        item.about(ItemSubject::File { path: path.to_owned(), short })
    }

    /// The files or skills inside an addition that holds several.
    fn parts(&self, content: &Added, whole: &Item, meter: &mut Meter) -> Vec<Item> {
        let parts: Vec<(Item, &str)> = match content {
            Added::Instructions(files) => {
                let item = |path: &str| {
                    let short = labels::short_path(path, self.project);
                    whole.clone().called(short.clone()).about(ItemSubject::File { path: path.to_owned(), short })
                };
                files.iter().map(|&(path, text)| (item(path), text)).collect()
            }
            Added::Skills(skills) => {
                skills.iter().map(|&(name, text)| (whole.clone().called(skill_label(name)), text)).collect()
            }
            Added::Hook(hook) => {
                hook.rules.iter().map(|rule| (self.file(Category::Rules, "rule", &rule.path), &*rule.text)).collect()
            }
            _ => Vec::new(),
        };
        parts
            .into_iter()
            .map(|(item, text)| Item { tokens: meter.text(text), drift: meter.take_drift(), ..item })
            .collect()
    }
}
