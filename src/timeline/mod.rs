//! One session, built once from its events and then frozen. Every command is a function of it.
//!
//! A command asks for as little as it needs, and each depth is a type that holds the one below it:
//! [`Timeline`] has the calls, [`Costs`] adds what they carried, and [`Whole`] adds what was said and done.

/// Lets a deeper timeline be used wherever the one that it holds is asked for.
macro_rules! builds_on {
    ($deeper:ty, $field:ident: $held:ty) => {
        impl std::ops::Deref for $deeper {
            type Target = $held;

            fn deref(&self) -> &$held {
                &self.$field
            }
        }

        impl AsRef<$crate::timeline::Timeline> for $deeper {
            fn as_ref(&self) -> &$crate::timeline::Timeline {
                self.$field.as_ref()
            }
        }

        impl AsMut<$crate::timeline::Timeline> for $deeper {
            fn as_mut(&mut self) -> &mut $crate::timeline::Timeline {
                self.$field.as_mut()
            }
        }
    };
}

mod builder;
pub(crate) mod catalogue;
pub(crate) mod contents;
mod conversation;
mod costs;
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
pub(crate) mod startup;
mod subagents;
mod tracked;
mod whole;
pub(crate) mod work;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::fmt::serde::timestamp::nanosecond;

use crate::facts::cache::Lifetime;
use crate::facts::compaction::CompactionFacts;
use crate::facts::models::ModelSpec;
use crate::facts::prices::Tariff;
use crate::model::text::Words;
use crate::model::{Agent, Effort, Tokens, Usage, Version};
use crate::read::event::{Boundary, CacheMiss, ClientTotal, SessionKind};
pub(crate) use conversation::{Conversation, Dialogue, Talk};
pub(crate) use costs::Costs;
use evidence::Evidence;
pub(crate) use launches::Launch;
pub(crate) use load::{Depth, Loader};
pub(crate) use progress::Progress;
use serde::{Deserialize, Serialize};
pub(crate) use subagents::Subagent;
pub(crate) use tracked::Tracked;
pub(crate) use whole::Whole;

/// A session's calls and compactions. Tool results, which are most of a file, are not parsed for it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Timeline {
    pub(crate) agent: Agent,
    pub(crate) path: PathBuf,
    pub(crate) id: String,
    /// The folder that the session started in; empty when no line tells.
    pub(crate) project: String,
    /// The name that the user or the client gave it, or else what the user said first.
    pub(crate) title: Option<Words>,
    pub(crate) kind: SessionKind,
    /// The team that it last led or was in; empty without one.
    pub(crate) team: String,
    /// Whether the file starts in mid-conversation.
    pub(crate) is_continuation: bool,
    pub(crate) evidence: Evidence,
    /// How the client that wrote the latest line compacts: its facts, corrected by its own compactions.
    pub(crate) client: CompactionFacts,
    models: Vec<UsedModel>,
    /// Those of the main thread, in file order.
    pub(crate) calls: Vec<Call>,
    /// Those of subagents, in a file from an early client.
    pub(crate) asides: Vec<Call>,
    pub(crate) compactions: Vec<Compaction>,
    /// The client's own total, unless a call has come since.
    pub(crate) client_total: Option<ClientTotal>,
    /// The prices that such a total showed for models that have none, by their ids.
    fitted_tariffs: Vec<(String, Tariff)>,
    pub(crate) last_line: usize,
    pub(crate) last_time: Option<Timestamp>,
    /// Whether the last line that was read ended the client's process.
    pub(crate) has_ended: bool,
    /// Whether reading stopped at an earlier moment.
    pub(crate) is_past: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct UsedModel {
    /// The id that the transcript has for it.
    recorded_id: String,
    spec: ModelSpec,
    tariff: Tariff,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    pub(crate) id: Box<str>,
    pub(crate) line: usize,
    /// The cache reads a number much faster than a date.
    #[serde(with = "nanosecond::optional")]
    pub(crate) time: Option<Timestamp>,
    /// When its last part was written.
    #[serde(with = "nanosecond::optional")]
    pub(crate) end: Option<Timestamp>,
    pub(crate) version: Option<Version>,
    /// Its place among the timeline's `models()`.
    pub(crate) model: usize,
    /// Its `context()` is the size of the window.
    pub(crate) usage: Usage,
    pub(crate) billed: Usage,
    /// `false` where a gateway reported no usage, so that it is estimated from the text and nothing was billed.
    pub(crate) is_measured: bool,
    /// What the client counts again for its thinking, once another message has come.
    pub(crate) recounted: Tokens,
    pub(crate) follows_message: bool,
    pub(crate) effort: Option<Effort>,
    pub(crate) cache_miss: Option<CacheMiss>,
    /// `false` where the recorded output is a placeholder from the start of the reply.
    pub(crate) is_output_final: bool,
    pub(crate) is_in_terminal: bool,
    /// How many subagents it asked for.
    pub(crate) launches: usize,
    pub(crate) side_calls: Vec<SideCall>,
}

/// A request that is billed with a call, though it is no part of the window.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SideCall {
    pub(crate) purpose: Purpose,
    model: usize,
    pub(crate) usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Purpose {
    Advice,
    Summary,
    /// The same, where the transcript has it among the calls, so that its tokens count with theirs.
    RecordedSummary,
    /// Any other request that the client makes for itself.
    Upkeep,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Compaction {
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
    pub(crate) boundary: Boundary,
    pub(crate) version: Option<Version>,
    /// How the client was known to compact at that moment.
    pub(crate) client: CompactionFacts,
    /// Also the index of the call after it.
    pub(crate) calls_before: usize,
    pub(crate) wait_seconds: Option<u64>,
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

    /// A change of effort loses the cache.
    pub(crate) fn has_other_effort_than(&self, other: &Self) -> bool {
        self.effort.zip(other.effort).is_some_and(|(own, other)| own != other)
    }

    /// With an advisor the client takes the sum of the passes for the context, and compacts early.
    pub(crate) fn had_passes(&self) -> bool {
        self.billed.context() > self.context()
    }
}

impl Timeline {
    pub(crate) fn model_of(&self, call: &Call) -> &ModelSpec {
        &self.models[call.model].spec
    }

    pub(crate) fn tariff_of(&self, call: &Call) -> &Tariff {
        &self.models[call.model].tariff
    }

    /// Every model that was billed, with its prices.
    pub(crate) fn models(&self) -> impl Iterator<Item = (&ModelSpec, &Tariff)> {
        self.models.iter().map(|model| (&model.spec, &model.tariff))
    }

    /// The calls at whose index the mask is true, or all of them without one.
    pub(crate) fn calls_where<'a>(&'a self, mask: Option<&'a [bool]>) -> impl Iterator<Item = &'a Call> {
        let calls = self.calls.iter().enumerate();
        calls.filter(move |(index, _)| mask.is_none_or(|mask| mask[*index])).map(|(_, call)| call)
    }

    /// Every text in it that has not been through the mask. A report masks these when it prints them.
    pub(crate) fn unmasked_names(&self) -> impl Iterator<Item = &str> {
        let billed = self.models.iter().map(|model| &model.recorded_id);
        let totalled = self.client_total.iter().flat_map(|total| &total.models).map(|total| &total.model);
        let models = billed.chain(totalled).chain(&self.evidence.model);
        let calls = self.calls.iter().chain(&self.asides).map(|call| &*call.id);
        models.chain([&self.id, &self.project, &self.team]).map(String::as_str).chain(calls)
    }

    /// Gives the lifetime of the cache before any call has shown one.
    pub(crate) fn first_lifetime(&self) -> Lifetime {
        self.agent.abilities().cache_lifetime
    }

    pub(crate) fn store(&self) -> &Path {
        self.agent.store_of(&self.path)
    }

    /// Says whether the user's settings reach the session.
    pub(crate) fn takes_settings(&self) -> bool {
        self.agent.sealed_store(&self.path).is_none()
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

    /// Each of a call's side calls, with the model that answered it and that model's prices.
    pub(crate) fn side_calls<'a>(
        &'a self,
        call: &'a Call,
    ) -> impl Iterator<Item = (&'a SideCall, &'a ModelSpec, &'a Tariff)> {
        call.side_calls.iter().map(|side| (side, &self.models[side.model].spec, &self.models[side.model].tariff))
    }

    /// Prices the models that have no price by what the client's totals showed.
    fn adopt(&mut self, fitted: &[(String, Tariff)]) {
        for model in self.models.iter_mut().filter(|model| !model.tariff.is_priced) {
            model.tariff =
                fitted.iter().rfind(|(id, _)| *id == model.spec.id).map_or(model.tariff, |(_, tariff)| *tariff);
        }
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
}

impl AsRef<Self> for Timeline {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl AsMut<Self> for Timeline {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}
