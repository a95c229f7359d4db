//! One session, built once from its events and then frozen. Every command is a function of it.

mod builder;
pub(crate) mod catalogue;
pub(crate) mod contents;
pub(crate) mod digest;
pub(crate) mod effects;
pub(crate) mod evidence;
pub(crate) mod history;
pub(crate) mod labels;
mod launches;
pub(crate) mod limits;
mod load;
pub(crate) mod messages;
pub(crate) mod meter;
pub(crate) mod opening;
mod progress;
pub(crate) mod rereads;
pub(crate) mod scope;
pub(crate) mod threshold;
pub(crate) mod work;

use std::path::PathBuf;

use jiff::Timestamp;

use crate::facts::compaction::CompactionFacts;
use crate::facts::models::ModelSpec;
use crate::facts::prices::Prices;
use crate::model::text::Words;
use crate::model::{Basis, Effort, Split, Tokens, Usage, Version};
use crate::read::event::{Boundary, CacheMiss, Rule};
pub(crate) use builder::Depth;
use catalogue::Catalogue;
use contents::{Before, Contents};
use digest::Digest;
use effects::{Access, Effect, FileUse, Restored};
use evidence::Evidence;
pub(crate) use launches::Launch;
pub(crate) use load::Loader;
use messages::Message;
use opening::Opening;
pub(crate) use progress::Progress;
use work::Work;

/// The parts that a [`Depth`] leaves out are empty.
#[derive(Debug)]
pub(crate) struct Timeline {
    pub(crate) path: PathBuf,
    pub(crate) id: String,
    /// The folder that the session started in; empty when no line tells.
    pub(crate) project: String,
    /// The name that the user or the client gave it, or else what the user said first.
    pub(crate) title: Option<Words>,
    /// Whether the file starts in mid-conversation.
    pub(crate) is_continuation: bool,
    /// The id of the session that it continues, where that was found.
    pub(crate) parent: Option<String>,
    pub(crate) evidence: Evidence,
    /// How the client that wrote the latest line compacts: its facts, corrected by its own compactions.
    pub(crate) client: CompactionFacts,
    /// Each model with the id that the transcript has for it.
    models: Vec<(String, ModelSpec)>,
    /// Those of the main thread, in file order.
    pub(crate) calls: Vec<Call>,
    /// Those of subagents, in a file from an early client.
    pub(crate) asides: Vec<Call>,
    pub(crate) compactions: Vec<Compaction>,
    pub(crate) effects: Vec<Effect>,
    pub(crate) contents: Contents,
    pub(crate) digest: Digest,
    pub(crate) launches: Vec<Launch>,
    pub(crate) messages: Vec<Message>,
    pub(crate) work: Work,
    pub(crate) catalogue: Catalogue,
    pub(crate) opening: Opening,
    pub(crate) last_line: usize,
    pub(crate) last_time: Option<Timestamp>,
    /// Whether the last line that was read ended the client's process.
    pub(crate) has_ended: bool,
    /// Whether reading stopped at an earlier moment.
    pub(crate) is_past: bool,
    /// Whether a message or a result has come since the last call.
    has_input: bool,
}

#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) id: Box<str>,
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
    /// When its last part was written.
    pub(crate) end: Option<Timestamp>,
    pub(crate) version: Option<Version>,
    model: usize,
    /// Its `context()` is the size of the window.
    pub(crate) usage: Usage,
    pub(crate) billed: Usage,
    /// `false` where a gateway reported no usage, so that it is estimated from the text and nothing was billed.
    pub(crate) is_measured: bool,
    pub(crate) effort: Option<Effort>,
    pub(crate) cache_miss: Option<CacheMiss>,
    /// Whether it is the first of a resumed process.
    pub(crate) follows_restart: bool,
    /// The estimated tokens of its growth that a real compaction made the model read again.
    pub(crate) reread: Tokens,
}

#[derive(Debug)]
pub(crate) struct Compaction {
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
    pub(crate) boundary: Boundary,
    pub(crate) version: Option<Version>,
    /// How the client was known to compact at that moment.
    pub(crate) client: CompactionFacts,
    /// Also the index of the call after it.
    pub(crate) calls_before: usize,
    pub(crate) items_before: usize,
    pub(crate) wait_seconds: Option<u64>,
    pub(crate) summary_characters: Option<usize>,
    pub(crate) before: Before,
    pub(crate) restored: Vec<Restored>,
}

impl Compaction {
    /// Whether another window would have moved it.
    pub(crate) fn is_by_window(&self) -> bool {
        self.boundary.cause.is_window()
    }
}

impl Call {
    pub(crate) fn context(&self) -> Tokens {
        self.usage.context()
    }

    /// What was billed, or else what the text suggests.
    pub(crate) fn charged(&self) -> &Usage {
        if self.is_measured { &self.billed } else { &self.usage }
    }

    /// With an advisor the client takes the sum of the passes for the context, and compacts early.
    pub(crate) fn had_passes(&self) -> bool {
        self.billed.context() > self.context()
    }
}

impl Timeline {
    pub(crate) fn model_of(&self, call: &Call) -> &ModelSpec {
        &self.models[call.model].1
    }

    pub(crate) fn models(&self) -> impl Iterator<Item = &ModelSpec> {
        self.models.iter().map(|(_, model)| model)
    }

    pub(crate) fn started(&self) -> Option<Timestamp> {
        self.calls.iter().find_map(|call| call.time)
    }

    pub(crate) fn ended(&self) -> Option<Timestamp> {
        self.calls.iter().rev().find_map(|call| call.time)
    }

    pub(crate) fn peak(&self) -> Option<&Call> {
        self.calls.iter().max_by_key(|call| call.context())
    }

    /// The first call of two in a row with at least this context, which no client with such a trigger would make.
    pub(crate) fn passing(&self, trigger: Tokens) -> Option<&Call> {
        self.calls.windows(2).find(|pair| pair.iter().all(|call| call.context() >= trigger)).map(|pair| &pair[0])
    }

    pub(crate) fn has_unmeasured_calls(&self) -> bool {
        self.calls.iter().any(|call| !call.is_measured)
    }

    /// The dollars that a call cost; `None` without a price or without its usage.
    pub(crate) fn cost(&self, call: &Call, prices: &Prices) -> Option<f64> {
        let tariff = prices.tariff(self.model_of(call));
        (tariff.is_priced && call.is_measured).then(|| tariff.weigh(&call.billed, call.time))
    }

    /// Whether it starts at the start, so that its first call shows a startup load.
    pub(crate) fn is_fresh(&self) -> bool {
        !self.is_continuation && self.compaction_before(0).is_none()
    }

    /// The compaction that comes right before this call.
    pub(crate) fn compaction_before(&self, call: usize) -> Option<&Compaction> {
        let earlier = self.compactions.partition_point(|compaction| compaction.calls_before <= call);
        self.compactions[..earlier].last().filter(|compaction| compaction.calls_before == call)
    }

    /// What this compaction made the model read again.
    pub(crate) fn reread_after(&self, compaction: &Compaction) -> Tokens {
        self.calls[compaction.calls_before..].iter().take(rereads::REREAD_CALLS + 1).map(|call| call.reread).sum()
    }

    /// The window at the last line: the last call's, unless something has come since.
    pub(crate) fn context(&self) -> (Split, Basis) {
        let is_current = !self.has_input && !self.contents.awaits_startup();
        match self.contents.splits.last() {
            Some(split) if is_current && self.calls.last().is_some_and(|call| call.is_measured) => {
                (*split, Basis::Measured)
            }
            _ => (self.next_context(), Basis::Estimated),
        }
    }

    /// What the next call would carry, the last reply included.
    pub(crate) fn next_context(&self) -> Split {
        self.contents.next_split(self.compaction_before(self.calls.len()).and_then(|past| past.boundary.post_tokens))
    }

    /// Every load of a rule, in order.
    pub(crate) fn rule_loads(&self) -> impl DoubleEndedIterator<Item = &Rule> {
        self.effects.iter().filter_map(|effect| match effect {
            Effect::Rule(rule) | Effect::Restored(Restored::Rule(rule)) => Some(&**rule),
            _ => None,
        })
    }

    pub(crate) fn file_uses(&self) -> impl Iterator<Item = &FileUse> {
        self.effects.iter().filter_map(|effect| if let Effect::File(used) = effect { Some(&**used) } else { None })
    }

    /// The line and the file of every change, by a tool or by a shell command, in order.
    pub(crate) fn edits(&self) -> Vec<(usize, &str)> {
        let by_tool = self.file_uses().filter(|used| used.access == Access::Write).map(|used| (used.line, &*used.path));
        let by_shell = self.work.shell_edits.iter().map(|(line, path)| (*line, path.as_str()));
        let mut edits: Vec<_> = by_tool.chain(by_shell).collect();
        edits.sort();
        edits
    }
}
