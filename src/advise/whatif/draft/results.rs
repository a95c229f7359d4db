//! What changes do to tool output, to repeated work and to thinking.

use foldhash::HashMap;

use super::DraftEdits;
use crate::advise::whatif::assumption::{Assumption, FETCHED, OBEYED, THINKING_LEFT};
use crate::advise::whatif::change::Change;
use crate::advise::whatif::setting::Setting;
use crate::facts::settings::SettingKind;
use crate::facts::sizes::{CLIENT_CHARACTERS_PER_TOKEN, PREVIEW_CHARACTERS, REFUSED_READ_NOTE, SAVED_RESULT_NOTE};
use crate::model::{Category, Effort, Tokens};
use crate::timeline::contents::{Contents, Item};
use crate::timeline::labels;

/// What a call of a saved script takes.
const SCRIPT_CALL: Tokens = Tokens(60);

/// What a client writes around a result that it has cut.
const CUT_MARK_BYTES: u64 = 180;

/// The client's own limits on results.
struct ResultLimits {
    shell_characters: Option<Tokens>,
    any: Option<Tokens>,
    read: Option<Tokens>,
    server: Option<Tokens>,
}

/// A `--cap`, with its place among the changes.
struct Cap<'a> {
    place: usize,
    as_typed: &'a str,
    group: String,
    size: Tokens,
}

impl<'a> DraftEdits<'a> {
    pub(super) fn change_results(&mut self) {
        let contents = &self.replay.thread.timeline.contents;
        self.cap(contents);
        if self.changes.contains(&Change::SkipRereads) {
            rereads(contents).into_iter().for_each(|item| self.unlearn(item, Tokens::ZERO));
        }
        if self.changes.contains(&Change::SaveScripts) {
            contents
                .items
                .iter()
                .filter(|item| item.traits.is_retyped)
                .for_each(|item| self.unlearn(item, SCRIPT_CALL));
        }
        if let Some(setting) = self.setting(SettingKind::Effort) {
            contents
                .items
                .iter()
                .filter(|item| item.category == Category::Thinking)
                .for_each(|item| self.think(item, setting));
        }
    }

    fn cap(&mut self, contents: &'a Contents) {
        let limit = |topic| self.setting(topic).and_then(Setting::tokens);
        let limits = ResultLimits {
            shell_characters: limit(SettingKind::ShellCharacters).or(limit(SettingKind::ShellCharactersVariable)),
            any: limit(SettingKind::ResultTokens),
            read: limit(SettingKind::ReadTokens),
            server: limit(SettingKind::ServerTokens),
        };
        let caps: Vec<Cap> = self.changes.iter().enumerate().filter_map(Cap::of).collect();
        if caps.is_empty() && limits.shell_characters.or(limits.any).or(limits.read).or(limits.server).is_none() {
            return;
        }
        for item in contents.items.iter().filter(|item| item.is_result) {
            let mut size = limits.size_of(item).unwrap_or(item.tokens);
            for cap in caps.iter().filter(|cap| cap.covers(item, item.group())) {
                self.found.insert(cap.place);
                size = size.min(cap.size);
            }
            let cut = item.tokens.signed() - size.signed();
            let is_fetched = cut > 0 && self.reaction.fetches_cut_output;
            let fetched = if is_fetched { self.reaction.case.of(FETCHED) } else { 0.0 };
            if cut != 0 {
                self.resize(item, -(cut as f64 * (1.0 - fetched)) as i64);
                // The parts of one output share the call that fetches its rest.
                let share = (f64::from(item.traits.characters) / f64::from(item.traits.size.sent)).min(1.0);
                self.edits.at(item.first_call).extra_calls += fetched * share;
                self.assumptions.extend((cut > 0).then_some(Assumption::Fetching));
            }
        }
    }

    /// An item that an instruction could bring down to this size.
    fn unlearn(&mut self, item: &Item, size: Tokens) {
        let saved = (item.tokens - size).float() * self.reaction.case.of(OBEYED);
        self.rewrite(item, -saved as i64);
        self.assumptions.insert(Assumption::Obedience);
    }

    fn think(&mut self, item: &Item, setting: &Setting) {
        let timeline = self.replay.thread.timeline;
        let Some(call) = item.first_call.checked_sub(1).map(|index| &timeline.calls[index]) else { return };
        let is_its_model = setting.is_for(&self.replay.models[call.model].0, self.replay.facts);
        let Some((recorded, asked)) = call.effort.zip(Effort::named(setting.word())).filter(|_| is_its_model) else {
            return;
        };
        let left = self.reaction.case.of(THINKING_LEFT).powi(recorded.levels_above(asked));
        self.rewrite(item, (item.tokens.float() * (left - 1.0)) as i64);
        self.assumptions.insert(Assumption::Thinking);
    }

    /// Resizes an item, and the output of the call that wrote it, if one did.
    fn rewrite(&mut self, item: &Item, change: i64) {
        self.resize(item, change);
        if let Some(writer) = item.first_call.checked_sub(1).filter(|_| !item.is_result) {
            self.edits.at(writer).output += change;
        }
    }
}

impl ResultLimits {
    /// Gives `None` for a result that the limits leave as it is.
    fn size_of(&self, item: &Item) -> Option<Tokens> {
        let traits = item.traits;
        if let Some(most) = self.any {
            let limit = most.0.saturating_mul(CLIENT_CHARACTERS_PER_TOKEN.into());
            let allowed = limit.saturating_mul(100 + u64::from(traits.size.leeway_percent)) / 100 + CUT_MARK_BYTES;
            let (sent, bytes) = (u64::from(traits.size.sent), allowed.min(traits.size.uncut.into()));
            return (bytes.abs_diff(sent) > CUT_MARK_BYTES).then(|| item.tokens * bytes / sent.max(1));
        }
        let of_characters = |characters: u64| item.tokens * characters / u64::from(traits.characters.max(1));
        match item.category {
            Category::Shell => {
                let (most, whole) =
                    (self.shell_characters?.0, u64::from(traits.characters.max(traits.uncut_characters)));
                match (whole > most, traits.uncut_characters > 0) {
                    (false, true) => Some(of_characters(whole)),
                    // A failing command gets no preview, and loses its end.
                    (true, false) if traits.is_error => Some(of_characters(most)),
                    (true, false) => Some(of_characters(PREVIEW_CHARACTERS.into()).min(item.tokens)),
                    _ => None,
                }
            }
            Category::FileReads => {
                let most = self.read.filter(|&most| item.tokens > most && traits.characters > 0)?;
                Some(if traits.is_range { REFUSED_READ_NOTE } else { most })
            }
            Category::Mcp => {
                let estimate = Tokens((traits.characters / CLIENT_CHARACTERS_PER_TOKEN).into());
                (estimate > self.server?).then_some(SAVED_RESULT_NOTE)
            }
            _ => None,
        }
    }
}

impl<'a> Cap<'a> {
    fn of((place, change): (usize, &'a Change)) -> Option<Self> {
        let Change::Cap(command, size) = change else { return None };
        Some(Self { place, as_typed: command, group: labels::program(command).as_str().to_owned(), size: *size })
    }

    /// `cargo` covers `cargo test`.
    fn covers(&self, item: &Item, label: &str) -> bool {
        let is_within =
            |group: &str| label.strip_prefix(group).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
        match (self.as_typed, item.category) {
            ("Bash", Category::Shell) | ("Read", Category::FileReads) => true,
            _ => item.command().is_some() && (is_within(self.as_typed) || is_within(&self.group)),
        }
    }
}

/// The reads of a file that the window held whole already.
pub(crate) fn rereads(contents: &Contents) -> Vec<&Item> {
    let (mut whole_until, mut again) = (HashMap::default(), Vec::new());
    for read in contents.items.iter().filter(|item| item.traits.characters > 0) {
        let Some(file) = read.read_file() else { continue };
        if whole_until.get(file).is_some_and(|&end| read.first_call < end) {
            again.push(read);
        } else if !read.traits.is_range {
            whole_until.insert(file, contents.span(read).end);
        }
    }
    again
}
