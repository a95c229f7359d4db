//! The texts that carry a session across a compaction, written from its own facts.

mod draft;
mod quoting;
mod sections;
mod wording;

use super::losses::Losses;
use crate::agents::locate;
use crate::carry::{CLOSING_MARK, Knowledge, NOTES_END, NOTES_START, OPENING_MARK};
use crate::model::message::{named, named_path};
use crate::model::text::{Carried, Words, shell_word, utf16_len};
use crate::model::{Language, Message, Tokens, paths, size};
use draft::{DraftText, ListShape, Need, Room};
use quoting::Quoting;
use wording as say;

const COMPACT_LINE: Room = Room { usual: 3500, most: 4000, record: 2600, is_one_line: true };
const PROMPT: Room = Room { usual: 3400, most: 6000, record: 2600, is_one_line: false };
/// After a manual compaction the client leaves this in the context too, so it is kept short.
const STEERING: Room = Room { usual: 2400, most: 5000, record: 3000, is_one_line: false };
/// The share of a hook's text that the record has before lost rules have theirs.
const RESTORED_RECORD: f64 = 0.6;
/// Leaves room for the client's wrapper.
const HOOK_MARGIN: usize = 200;
const NAMED_IN_A_PROMPT: usize = 5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Texts<'a> {
    pub(crate) session: &'a str,
    pub(crate) knowledge: &'a Knowledge,
    pub(crate) losses: &'a Losses,
    /// `--lang`, or else that of the knowledge.
    pub(crate) language: Language,
    /// Paths below it are written with `~`.
    pub(crate) home: &'a str,
}

/// How a path is written.
type Spelling<'a> = &'a dyn Fn(&str) -> String;

/// What stands around the pins, the record and a text's other sections.
struct TextFrame<'a> {
    room: Room,
    opening: &'a str,
    heading: say::Phrase,
    closing: &'a str,
}

impl Texts<'_> {
    /// One line that starts with `/compact `.
    pub(crate) fn compact_line(&self) -> Message {
        let closing = self.say(say::SUMMARY_CLOSING);
        let frame = TextFrame { room: COMPACT_LINE, opening: "/compact", heading: say::RECORD_TO_KEEP, closing };
        let (whole, end) = (|path: &str| self.path_apart(path), |path: &str| self.path_end(path));
        let fits = |units, changed: Spelling, other: Spelling| {
            let record = self.record(&frame, units);
            self.needed_length(&frame, &record, |draft| self.line(draft, changed, other)) <= COMPACT_LINE.usual
        };
        // Whole paths are better, unless something has to go for their sake. Those of changed files are cut last.
        let (changed, other): (Spelling, Spelling) = if fits(usize::MAX, &whole, &whole) {
            (&whole, &whole)
        } else if fits(COMPACT_LINE.record, &whole, &end) {
            (&whole, &end)
        } else {
            (&end, &end)
        };
        let line = self.compose(&frame, |draft| self.line(draft, changed, other));
        message!("/compact {}", Carried::new(line.trim_start_matches("/compact ")))
    }

    fn line(&self, draft: &mut DraftText, changed: Spelling, other: Spelling) {
        self.changed_files(draft, changed);
        self.other_files(draft, 14, other);
        self.tests(draft);
        self.commands(draft, 10);
        self.place(draft, false);
        self.progress(draft, 0);
        self.skills(draft, Need::Low);
        self.decisions(draft, 0);
    }

    /// The prompt to send before compacting: the known state, then the request for what only the model knows.
    pub(crate) fn checkpoint(&self) -> Carried {
        let opening = &format!("{OPENING_MARK} {}", self.say(say::CHECKPOINT_OPENING));
        let closing = &format!("{}{}\n{CLOSING_MARK}", self.say(say::CHECKPOINT_CLOSING), notes_request(self.language));
        let frame = TextFrame { room: PROMPT, opening, heading: say::RECORD, closing };
        Carried::new(self.compose(&frame, |draft| self.state(draft)))
    }

    /// The first message of a fresh session.
    pub(crate) fn opener(&self) -> Carried {
        let opening = &format!("{OPENING_MARK} {}", self.say(say::OPENER_OPENING));
        let closing = &format!("{}\n{}\n{CLOSING_MARK}", self.recall(), self.say(say::OPENER_CLOSING));
        Carried::new(self.compose(&TextFrame { room: PROMPT, opening, heading: say::RECORD, closing }, |draft| {
            self.state(draft);
            self.last_reply(draft);
            self.notes(draft);
        }))
    }

    /// A section to keep in CLAUDE.md. It is weaker than the line or the hook: the client leaves it in the
    /// conversation, and does not copy it into the summary request's instructions.
    pub(crate) fn claude_md_section(&self) -> Words {
        let test = self.knowledge.work.test.as_ref().map_or("", |test| &test.command);
        let usual = self.knowledge.work.commands.iter().find(|command| test.contains(command.as_str()));
        let example = usual.map(|command| format!(" ({})", named(command))).unwrap_or_default();
        Words::new(format!("# Compact instructions\n\n{}", say::SECTION.with(self.language, &[&example])))
    }

    /// Asks which of these items, by label and tokens, are no longer needed. `None` without any.
    pub(crate) fn prune_prompt(&self, largest: &[(String, Tokens)]) -> Option<String> {
        let item = |(label, tokens): &(String, Tokens)| {
            format!("{} ({})", named(Words::excerpt(&self.path(label), 80)), size::short(*tokens))
        };
        self.prompt(say::PRUNE, largest.iter().map(item))
    }

    /// Asks not to read these files, by path and number of reads, again. `None` without any.
    pub(crate) fn reread_prompt(&self, reread: &[(String, usize)]) -> Option<String> {
        self.prompt(
            say::REREADS,
            reread.iter().map(|(path, reads)| format!("{} (×{reads})", named_path(self.path(path)))),
        )
    }

    /// Asks to explore the folders of these files through a subagent.
    pub(crate) fn delegate_prompt(&self, most_read: &[String]) -> String {
        let mut folders: Vec<String> = Vec::new();
        for folder in
            most_read.iter().map(|path| paths::parent(path)).filter(|folder| *folder != self.knowledge.work.project)
        {
            let folder = named_path(self.path(folder) + "/").to_string();
            if folders.len() < 3 && !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        let anywhere = || say::DELEGATE.with(self.language, &[self.say(say::THE_CODE)]);
        self.prompt(say::DELEGATE, folders.into_iter()).unwrap_or_else(anywhere)
    }

    /// What the hook adds to the summary request, within the client's `cap`.
    pub(crate) fn steering(&self, cap: usize) -> Carried {
        let (opening, closing) = (self.say(say::STEERING_OPENING), self.say(say::SUMMARY_CLOSING));
        let room = STEERING.at_most(cap.saturating_sub(HOOK_MARGIN));
        Carried::unmasked(
            &self
                .compose(&TextFrame { room, opening, heading: say::RECORD_TO_KEEP, closing }, |draft| self.work(draft)),
        )
    }

    /// What the hook puts back after a compaction, most important first and within the client's `cap`.
    pub(crate) fn restore(&self, cap: usize) -> Carried {
        let (room, closing) = (hook_room(cap), &self.recall());
        let frame = TextFrame { room, opening: self.say(say::RESTORE_OPENING), heading: say::RECORD, closing };
        let sections = |draft: &mut DraftText, rule_units: Option<usize>| {
            self.tests(draft);
            self.notes(draft);
            rule_units.into_iter().for_each(|units| self.rules(draft, units));
            self.skills(draft, Need::High);
        };
        // The rules share what the rest leaves, less their headings.
        let record = self.record(&frame, room.record);
        let taken = self.needed_length(&frame, &record, |draft| sections(draft, None)) + HOOK_MARGIN * 2;
        Carried::unmasked(&self.compose(&frame, |draft| sections(draft, Some(room.most.saturating_sub(taken)))))
    }

    /// What the hook gives the fresh context in which a plan is carried out.
    pub(crate) fn for_plan(&self, cap: usize) -> Carried {
        let (opening, closing) = (self.say(say::PLAN_OPENING), &self.recall());
        Carried::unmasked(
            &self.compose(&TextFrame { room: hook_room(cap), opening, heading: say::RECORD, closing }, |_| {}),
        )
    }

    /// What the hook gives a subagent.
    pub(crate) fn pins_alone(&self, cap: usize) -> Carried {
        let mut draft = DraftText::new(hook_room(cap));
        self.pins(&mut draft);
        Carried::unmasked(&draft.finish("", "", Need::Filler))
    }

    fn recall(&self) -> String {
        say::RECALL.with(self.language, &[&shell_word(self.session)])
    }

    /// The record has its share of the room, and then whatever the needed sections leave of the usual length.
    fn compose(&self, frame: &TextFrame, sections: impl Fn(&mut DraftText)) -> String {
        let least = self.record(frame, frame.room.record);
        let needed = self.needed_length(frame, &least, &sections);
        let units = utf16_len(&least) + frame.room.usual.saturating_sub(needed);
        let record = if units > frame.room.record { self.record(frame, units) } else { least };
        self.around(frame, &record, &sections, Need::Filler)
    }

    fn needed_length(&self, frame: &TextFrame, record: &str, sections: impl Fn(&mut DraftText)) -> usize {
        utf16_len(&self.around(frame, record, &sections, Need::Low))
    }

    /// Pins outrank the record, so it leaves them their room.
    fn record(&self, frame: &TextFrame, units: usize) -> String {
        let mut pins = DraftText::new(frame.room);
        self.pins(&mut pins);
        let taken =
            utf16_len(&pins.finish(frame.opening, frame.closing, Need::Vital)) + utf16_len(self.say(frame.heading));
        let (language, is_one_line) = (self.language, frame.room.is_one_line);
        let session = &shell_word(locate::short_id(self.session));
        let quoting = Quoting { record: &self.knowledge.record, language, is_one_line, session };
        quoting.within(units.min(frame.room.most.saturating_sub(taken + HOOK_MARGIN)))
    }

    fn around(&self, frame: &TextFrame, record: &str, sections: &impl Fn(&mut DraftText), up_to: Need) -> String {
        let mut draft = DraftText::new(frame.room).with_stop(self.say(say::STOP));
        self.pins(&mut draft);
        let record = (!record.is_empty()).then(|| record.to_owned());
        draft.list(self.say(frame.heading), ListShape::Block, record, |_| Need::Always);
        sections(&mut draft);
        draft.finish(frame.opening, frame.closing, up_to)
    }

    fn state(&self, draft: &mut DraftText) {
        self.work(draft);
        self.rule_names(draft, &self.losses.rules);
        self.skills(draft, Need::Low);
    }

    fn work(&self, draft: &mut DraftText) {
        self.decisions(draft, 2);
        self.place(draft, true);
        self.changed_files(draft, |path| self.path_apart(path));
        self.other_files(draft, 48, |path| self.path_apart(path));
        self.tests(draft);
        self.commands(draft, 16);
        self.progress(draft, 3);
    }

    fn prompt(&self, phrase: say::Phrase, items: impl Iterator<Item = String>) -> Option<String> {
        let list = items.take(NAMED_IN_A_PROMPT).collect::<Vec<_>>().join(", ");
        (!list.is_empty()).then(|| phrase.with(self.language, &[&list]))
    }
}

fn hook_room(cap: usize) -> Room {
    let most = cap.saturating_sub(HOOK_MARGIN);
    Room { usual: most, most, record: (most as f64 * RESTORED_RECORD) as usize, is_one_line: false }
}

/// What the hook asks of the model shortly before an automatic compaction.
pub(crate) fn checkpoint_request(language: Language) -> String {
    say::NOTES_SOON.with(language, &[&notes_request(language)])
}

fn notes_request(language: Language) -> String {
    say::NOTES_REQUEST.with(language, &[NOTES_START, NOTES_END])
}
