//! The client's list of files, of which the newest few win a slot at a compaction.

use std::cmp::Reverse;

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use crate::facts::compaction::CompactionFacts;
use crate::facts::sizes::BYTES_PER_TOKEN;
use crate::model::{Fate, Tokens, paths};
use crate::read::project::{FileState, ProjectFiles};
use crate::timeline::effects::{FileAccess, FileUse};

/// A file's clock and the transcript's may differ by a tick.
const TICK: SignedDuration = SignedDuration::from_millis(2);

/// When and where a compaction happens.
#[derive(Clone, Copy)]
pub(crate) struct CompactionMoment<'a> {
    pub(crate) facts: &'a CompactionFacts,
    pub(crate) disk: &'a ProjectFiles,
    /// Changes on disk after this time are not the session's; `None` for a compaction now.
    pub(crate) horizon: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FileSighting {
    /// Keeps its time whatever happens to the file.
    Read,
    /// Follows the file's changes, as a rule does.
    Written,
    Rule,
    /// Rebuilt from the transcript at a restart, with the time of the call.
    Resumed,
}

#[derive(Clone, Debug)]
struct TrackedFile {
    seen: FileSighting,
    /// When the client last looked at it, and on which line.
    seen_at: Option<Timestamp>,
    line: usize,
    /// When the session last changed it, which is its time wherever the disk cannot tell.
    written_at: Option<Timestamp>,
    /// The line of the latest use of the Read tool.
    read_on: Option<usize>,
    bytes: Option<u64>,
    /// Its place in the list, which breaks ties.
    place: i64,
    /// Whether a tool has used it since the last compaction.
    is_fresh: bool,
}

/// Why a file gets no slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileLoss {
    Outranked,
    /// A root instruction file, which is sent again anyway.
    Startup,
    InTail,
    Deleted,
}

#[derive(Clone, Debug)]
pub(crate) struct FileFate {
    pub(crate) path: String,
    pub(crate) fate: Fate,
    pub(crate) loss: Option<FileLoss>,
    /// The estimated size of the whole file.
    pub(crate) tokens: Option<Tokens>,
    pub(crate) has_time: bool,
    /// Whether an unknown time or a tie could turn the fate.
    pub(crate) is_uncertain: bool,
    /// Whether the entry is a loaded rule that no tool has opened and nothing has changed.
    pub(crate) is_intact_rule: bool,
}

impl FileFate {
    /// A file that the transcript does not show being opened.
    pub(super) fn unseen(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            fate: Fate::Dropped,
            loss: None,
            tokens: None,
            has_time: false,
            is_uncertain: false,
            is_intact_rule: false,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Slots {
    entries: HashMap<String, TrackedFile>,
    /// The list as it was at the last compaction, from which a recorded winner is taken.
    former: HashMap<String, TrackedFile>,
    compacted_at: Option<Timestamp>,
    moves: i64,
    is_reversed: bool,
    /// The client reverses its list whenever it gathers attachments, before it loads rules.
    owes_reversal: bool,
}

impl Slots {
    pub(super) fn input_arrived(&mut self) {
        self.owes_reversal = true;
    }

    pub(super) fn gather_attachments(&mut self) {
        self.is_reversed ^= std::mem::take(&mut self.owes_reversal);
    }

    fn enter(&mut self, path: &str, seen: FileSighting, time: Option<Timestamp>, line: usize) -> &mut TrackedFile {
        self.moves += 1;
        let place = if self.is_reversed { self.moves } else { -self.moves };
        let blank = TrackedFile {
            seen,
            seen_at: time,
            line,
            written_at: None,
            read_on: None,
            bytes: None,
            place,
            is_fresh: true,
        };
        let entry = self.entries.entry(path.to_owned()).or_insert(blank.clone());
        *entry = TrackedFile { written_at: entry.written_at, read_on: entry.read_on, bytes: entry.bytes, ..blank };
        entry
    }

    pub(super) fn use_file(&mut self, used: &FileUse) {
        // A shell read never replaces what the client already holds of a file.
        let held = self.entries.get(&used.path).filter(|_| used.access == FileAccess::Shell);
        let (seen, time) = match (held, used.access) {
            (Some(held), _) => (held.seen, held.seen_at),
            (None, FileAccess::Write) => (FileSighting::Written, used.time),
            (None, _) => (FileSighting::Read, used.time),
        };
        let entry = self.enter(&used.path, seen, time, used.line);
        entry.bytes = used.bytes.or(entry.bytes);
        match used.access {
            FileAccess::Write => entry.written_at = used.time,
            FileAccess::Read => entry.read_on = Some(used.line),
            FileAccess::Shell | FileAccess::Mention => {}
        }
    }

    pub(super) fn load_rule(&mut self, path: &str, bytes: u64, time: Option<Timestamp>, line: usize) {
        self.gather_attachments();
        self.enter(path, FileSighting::Rule, time, line).bytes = Some(bytes);
    }

    pub(super) fn file_changed(&mut self, path: &str, time: Option<Timestamp>) {
        if let Some(entry) = self.entries.get_mut(path) {
            (entry.seen, entry.seen_at, entry.written_at) = (FileSighting::Written, time, time);
        }
    }

    pub(super) fn restart(&mut self) {
        self.entries.retain(|_, entry| entry.is_fresh && entry.seen != FileSighting::Rule);
        self.entries.values_mut().for_each(|entry| entry.seen = FileSighting::Resumed);
    }

    /// Empties the list; the winners come back through [`Self::carry_over`].
    pub(super) fn compacted(&mut self, time: Option<Timestamp>) {
        *self = Self {
            former: std::mem::take(&mut self.entries),
            compacted_at: time,
            moves: self.moves,
            ..Self::default()
        };
    }

    /// The client looks at each winner again, so it takes the time that its file had at the compaction.
    pub(super) fn carry_over(&mut self, path: &str, as_rule: bool, line: usize) {
        let former = self.former.remove(path);
        let time = self.compacted_at.or(former.as_ref().and_then(|former| former.seen_at));
        let entry = self.enter(path, if as_rule { FileSighting::Rule } else { FileSighting::Read }, time, line);
        if let Some(former) = former {
            (entry.written_at, entry.bytes, entry.line) = (former.written_at, former.bytes, former.line);
        }
        entry.is_fresh = false;
    }

    /// Every file in the list, winners first.
    pub(super) fn rank(
        &self,
        moment: CompactionMoment,
        tail_from: Option<usize>,
        plan_file: Option<&str>,
    ) -> Vec<FileFate> {
        let direction = if self.is_reversed ^ self.owes_reversal { -1 } else { 1 };
        let mut ranked: Vec<_> =
            self.entries.iter().map(|(path, entry)| (path, entry, entry.look(path, moment))).collect();
        ranked.sort_by_key(|(_, entry, look)| {
            // Without a time, the latest use is the best guess.
            (
                Reverse(look.time.map(Timestamp::as_millisecond)),
                if look.time.is_some() { entry.place * direction } else { -(entry.line as i64) },
                entry.place,
            )
        });
        let mut contenders = Vec::new();
        let mut fates = Vec::new();
        for (path, entry, look) in ranked {
            let barred = if is_startup_file(path, moment.disk) || plan_file == Some(path) {
                Some(FileLoss::Startup)
            } else if tail_from.is_some() && entry.read_on >= tail_from {
                Some(FileLoss::InTail)
            } else {
                (look.is_deleted && matches!(entry.seen, FileSighting::Written | FileSighting::Rule))
                    .then_some(FileLoss::Deleted)
            };
            let loss = barred.or((contenders.len() >= moment.facts.file_slots).then_some(FileLoss::Outranked));
            if barred.is_none() {
                contenders.push(Contender { index: fates.len(), time: look.time, seen_at: entry.seen_at });
            }
            fates.push(look.fate(path, entry, loss, moment.facts));
        }
        mark_uncertain(&mut fates, &contenders, moment.facts.file_slots);
        fates.sort_by_key(|file| file.loss.is_some());
        fates
    }
}

/// What the disk and the transcript together say of an entry.
struct DiskLook {
    time: Option<Timestamp>,
    is_deleted: bool,
    has_changed: bool,
    bytes: Option<u64>,
}

impl TrackedFile {
    fn look(&self, path: &str, moment: CompactionMoment) -> DiskLook {
        let state = moment.disk.state(path);
        let by_call = self.seen == FileSighting::Resumed
            || (self.seen == FileSighting::Rule && moment.facts.rules_rank_by_load_time);
        let recorded = DiskLook {
            time: if by_call { self.seen_at } else { self.written_at },
            is_deleted: false,
            has_changed: false,
            bytes: self.bytes,
        };
        let FileState::Present { bytes, modified, changed } = state else {
            return DiskLook {
                is_deleted: matches!(state, FileState::Deleted) && moment.horizon.is_none(),
                ..recorded
            };
        };
        let is_after = |time: Option<Timestamp>| time.is_some_and(|time| changed.duration_since(time) > TICK);
        if is_after(moment.horizon) {
            return DiskLook { bytes: self.bytes.or(Some(bytes)), ..recorded };
        }
        let has_changed = is_after(self.seen_at);
        // A file older than the session's own edit is another copy of it.
        let is_stale = self.written_at.is_some_and(|written| written.duration_since(modified).as_secs() > 60);
        let is_known = !by_call && !is_stale && (!has_changed || self.seen != FileSighting::Read);
        DiskLook {
            time: if is_known { Some(modified) } else { recorded.time },
            is_deleted: false,
            has_changed,
            bytes: Some(bytes),
        }
    }
}

impl DiskLook {
    fn fate(&self, path: &str, entry: &TrackedFile, loss: Option<FileLoss>, facts: &CompactionFacts) -> FileFate {
        let tokens = self.bytes.map(|bytes| Tokens::from_float(bytes as f64 / BYTES_PER_TOKEN));
        let loss = loss.or((facts.restores_file_content && self.is_deleted).then_some(FileLoss::Deleted));
        let fate = match loss {
            Some(_) => Fate::Dropped,
            None if facts.restores_file_content
                && tokens.is_none_or(|tokens| tokens <= facts.restored_file_max_tokens) =>
            {
                Fate::Restored
            }
            None => Fate::Referenced,
        };
        let is_intact_rule = entry.seen == FileSighting::Rule && !self.has_changed;
        FileFate {
            path: path.to_owned(),
            fate,
            loss,
            tokens,
            has_time: self.time.is_some(),
            is_uncertain: false,
            is_intact_rule,
        }
    }
}

fn is_startup_file(path: &str, disk: &ProjectFiles) -> bool {
    match paths::file_name(path) {
        "CLAUDE.md" | "CLAUDE.local.md" => {
            paths::parent(path) == disk.recorded || disk.is_in_claude_dir(path, "CLAUDE.md")
        }
        "MEMORY.md" => {
            paths::file_name(paths::parent(path)) == "memory" || paths::below(path, &disk.recorded).is_none()
        }
        _ => false,
    }
}

struct Contender {
    index: usize,
    time: Option<Timestamp>,
    seen_at: Option<Timestamp>,
}

/// With more contenders than slots, those tied across the cut are in doubt, and so are those without a time,
/// unless every winner is newer than the moment at which they were seen.
fn mark_uncertain(fates: &mut [FileFate], contenders: &[Contender], slots: usize) {
    let (Some(last_in), Some(first_out)) = (contenders.get(slots.wrapping_sub(1)), contenders.get(slots)) else {
        return;
    };
    let tick = |contender: &Contender| contender.time.map(Timestamp::as_millisecond);
    for contender in contenders {
        fates[contender.index].is_uncertain = match contender.time {
            Some(_) => tick(contender) == tick(last_in) && tick(last_in) == tick(first_out),
            None => contender.seen_at.zip(last_in.time).is_none_or(|(seen, oldest_winner)| seen > oldest_winner),
        };
    }
}
