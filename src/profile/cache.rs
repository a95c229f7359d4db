//! The calls that found the prompt cache gone, and why.

use jiff::Timestamp;

use crate::facts::Facts;
use crate::model::Usage;
use crate::read::transcript::{Body, Record, Reply};
use crate::report::profile::{CacheRebuild, RebuildCause};

const SHORT_LIFETIME_SECONDS: u64 = 300;

#[derive(Debug, Default)]
pub(crate) struct Cache {
    pub(super) rebuilds: Vec<CacheRebuild>,
    /// The latest call's usage, model and time.
    pub(crate) last_usage: Usage,
    last_model: String,
    pub(crate) last_time: Option<Timestamp>,
    lifetime: Option<u64>,
    /// What has happened since that call that would explain a rebuild.
    upheaval: Option<RebuildCause>,
}

impl Cache {
    /// The seconds for which this session's writes stay cached.
    pub(crate) fn lifetime(&self) -> u64 {
        self.lifetime.unwrap_or(SHORT_LIFETIME_SECONDS)
    }

    pub(super) fn restarted(&mut self) {
        self.upheaval.get_or_insert(RebuildCause::Restart);
    }

    pub(super) fn observe(&mut self, record: &Record, facts: &Facts) {
        match &record.body {
            Body::Boundary(_) => self.upheaval = Some(RebuildCause::Compaction),
            Body::Reply(reply) => {
                if reply.is_first {
                    self.call(record, reply, facts);
                }
                self.last_time = record.time.or(self.last_time);
            }
            _ => {}
        }
    }

    fn call(&mut self, record: &Record, reply: &Reply, facts: &Facts) {
        let usage = reply.usage;
        if usage.cache_write > 0 && usage.is_cold_after(self.last_usage.context()) {
            let idle_seconds =
                record.time.zip(self.last_time).map(|(now, then)| now.duration_since(then).as_secs().max(0) as u64);
            let write = Usage { input: 0, output: 0, ..usage };
            let model = facts.model(&reply.model);
            let cost = |usage: Usage| facts.prices.cost(&model, &usage, record.time);
            // Priced within the whole call, whose size may bring a surcharge.
            let cost = cost(write)
                .zip(cost(Usage { cache_write: 0, cache_write_1h: 0, ..write }))
                .map(|(with, without)| with - without);
            self.rebuilds.push(CacheRebuild {
                line: record.line,
                tokens: usage.cache_write,
                idle_seconds,
                cause: self.cause(reply, idle_seconds),
                cost,
            });
        }
        (self.last_usage, self.upheaval) = (usage, None);
        self.lifetime = usage.cache_lifetime().or(self.lifetime);
        reply.model.as_ref().clone_into(&mut self.last_model);
    }

    fn cause(&self, reply: &Reply, idle_seconds: Option<u64>) -> RebuildCause {
        match reply.cache_miss_reason.as_deref() {
            _ if reply.model != self.last_model => RebuildCause::ModelSwitch,
            _ if self.upheaval == Some(RebuildCause::Compaction) => RebuildCause::Compaction,
            _ if idle_seconds.is_some_and(|idle| idle >= self.lifetime()) => RebuildCause::Idle,
            Some("model_changed") => RebuildCause::ModelSwitch,
            Some("tools_changed") => RebuildCause::ToolsChanged,
            Some("system_changed") => RebuildCause::SystemChanged,
            Some("messages_changed") => RebuildCause::MessagesChanged,
            _ => self.upheaval.unwrap_or(RebuildCause::Unknown),
        }
    }
}
