//! The texts that carry a session across a compaction, written from its own facts.

mod draft;
mod sections;
mod wording;

use super::losses::Losses;
use crate::carry::{CLOSING_MARK, Knowledge, NOTES_END, NOTES_START, OPENING_MARK};
use crate::model::message::{named, named_path};
use crate::model::text::{Words, shell_word, utf16_len};
use crate::model::{Language, Message, Tokens, paths, size};
use draft::{Draft, Need, Room};
use wording as say;

const COMPACT_LINE: Room = Room { usual: 1490, most: 2000, is_one_line: true };
const PROMPT: Room = Room { usual: 2980, most: 6000, is_one_line: false };
/// After a manual compaction the client leaves this in the context too, so it is kept short.
const STEERING: Room = Room { usual: 2400, most: 5000, is_one_line: false };
/// Leaves room for the client's wrapper.
const HOOK_MARGIN: usize = 200;
const NAMED_IN_A_PROMPT: usize = 5;
/// A weight that no remark has.
const NONE: i32 = i32::MAX;
/// Below this weight a remark is a question or a report of what happened.
const PLAIN_SPEECH: i32 = -2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Texts<'a> {
    pub(crate) knowledge: &'a Knowledge,
    pub(crate) losses: &'a Losses,
    /// `--lang`, or else that of the knowledge.
    pub(crate) language: Language,
    /// Paths below it are written with `~`.
    pub(crate) home: &'a str,
}

impl Texts<'_> {
    /// One line that starts with `/compact `.
    pub(crate) fn compact_line(&self) -> Message {
        let line = self.shortest_line();
        message!("/compact {}", Words::new(line.trim_start_matches("/compact ")))
    }

    fn shortest_line(&self) -> String {
        let closing = self.say(say::SUMMARY_CLOSING);
        let mut whole = self.line(|path| self.path_apart(path));
        let text = whole.finish("/compact", closing);
        // Whole paths are better, unless something has to go for their sake.
        if whole.is_complete() && utf16_len(&text) <= COMPACT_LINE.usual {
            return text;
        }
        self.line(|path| self.path_end(path)).finish("/compact", closing)
    }

    fn line(&self, spell: impl Fn(&str) -> String) -> Draft {
        let mut draft = Draft::new(COMPACT_LINE).with_stop(self.say(say::STOP));
        self.constraints(&mut draft, say::KEEP_CONSTRAINTS);
        self.files(&mut draft, 14, spell);
        self.tests(&mut draft);
        self.commands(&mut draft, 10);
        self.place(&mut draft, false);
        self.answers(&mut draft, 2);
        self.quoted(&mut draft, say::LAST_REQUEST, self.knowledge.last_request.as_ref(), 200, Need::Low);
        self.remarks(&mut draft, 1, PLAIN_SPEECH);
        self.progress(&mut draft, 0);
        self.skills(&mut draft, Need::Low);
        self.decisions(&mut draft, 0);
        draft
    }

    /// The prompt to send before compacting: the known state, then the request for what only the model knows.
    pub(crate) fn checkpoint(&self) -> Words {
        let mut draft = Draft::new(PROMPT);
        self.state(&mut draft);
        self.remarks(&mut draft, 0, PLAIN_SPEECH);
        let closing = format!("{}{}\n{CLOSING_MARK}", self.say(say::CHECKPOINT_CLOSING), notes_request(self.language));
        Words::new(draft.finish(&format!("{OPENING_MARK} {}", self.say(say::CHECKPOINT_OPENING)), &closing))
    }

    /// The first message of a fresh session.
    pub(crate) fn opener(&self) -> Words {
        let mut draft = Draft::new(PROMPT);
        self.quoted(&mut draft, say::FIRST_REQUEST, self.knowledge.first_request.as_ref(), 500, Need::Medium);
        self.state(&mut draft);
        self.quoted(&mut draft, say::LAST_REPLY, self.knowledge.last_reply.as_ref(), 400, Need::Medium);
        self.notes(&mut draft);
        self.remarks(&mut draft, 2, 1);
        let closing = format!("{}\n{CLOSING_MARK}", self.say(say::OPENER_CLOSING));
        Words::new(draft.finish(&format!("{OPENING_MARK} {}", self.say(say::OPENER_OPENING)), &closing))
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
    pub(crate) fn steering(&self, cap: usize) -> Words {
        let most = STEERING.most.min(cap.saturating_sub(HOOK_MARGIN));
        let mut draft = Draft::new(Room { usual: STEERING.usual.min(most), most, ..STEERING });
        self.constraints(&mut draft, say::KEEP_CONSTRAINTS);
        self.work(&mut draft);
        self.remarks(&mut draft, 1, 0);
        Words::new(draft.finish(self.say(say::STEERING_OPENING), self.say(say::SUMMARY_CLOSING)))
    }

    /// What the hook puts back after a compaction, most important first and within the client's `cap`.
    pub(crate) fn restore(&self, session: &str, cap: usize) -> Words {
        let most = cap.saturating_sub(HOOK_MARGIN);
        let closing = say::RECALL.with(self.language, &[&shell_word(session)]);
        let compose = |rule_units: Option<usize>| {
            let mut draft = Draft::new(Room { usual: 1500.min(most), most, is_one_line: false });
            self.constraints(&mut draft, say::CONSTRAINTS);
            self.answers(&mut draft, 8);
            self.tests(&mut draft);
            self.notes(&mut draft);
            rule_units.into_iter().for_each(|units| self.rules(&mut draft, units));
            self.skills(&mut draft, Need::High);
            self.remarks(&mut draft, NONE, 2);
            draft.finish(self.say(say::RESTORE_OPENING), &closing)
        };
        // The rules share what the rest leaves, less their headings.
        Words::new(compose(Some(most.saturating_sub(utf16_len(&compose(None)) + HOOK_MARGIN * 2))))
    }

    fn state(&self, draft: &mut Draft) {
        self.constraints(draft, say::CONSTRAINTS);
        self.work(draft);
        self.rule_names(draft, &self.losses.rules);
        self.skills(draft, Need::Low);
    }

    fn work(&self, draft: &mut Draft) {
        self.answers(draft, 12);
        self.decisions(draft, 2);
        self.place(draft, true);
        self.files(draft, 48, |path| self.path_apart(path));
        self.tests(draft);
        self.commands(draft, 16);
        self.progress(draft, 3);
        self.quoted(draft, say::LAST_REQUEST, self.knowledge.last_request.as_ref(), 500, Need::High);
    }

    fn prompt(&self, phrase: say::Phrase, items: impl Iterator<Item = String>) -> Option<String> {
        let list = items.take(NAMED_IN_A_PROMPT).collect::<Vec<_>>().join(", ");
        (!list.is_empty()).then(|| phrase.with(self.language, &[&list]))
    }
}

/// What the hook asks of the model shortly before an automatic compaction.
pub(crate) fn checkpoint_request(language: Language) -> String {
    say::NOTES_SOON.with(language, &[&notes_request(language)])
}

fn notes_request(language: Language) -> String {
    say::NOTES_REQUEST.with(language, &[NOTES_START, NOTES_END])
}
