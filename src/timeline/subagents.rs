//! The timelines of a session's subagents.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Call, Depth, Timeline};
use crate::agents::family::AgentDetails;
use crate::agents::locate;
use crate::model::text::Name;
use crate::model::{Notices, Result};

#[derive(Debug)]
pub(crate) struct Subagent<D> {
    pub(crate) timeline: D,
    pub(crate) details: AgentDetails,
    /// For each call, whether it is billed here. An agent that was forked from the session repeats the session's calls.
    pub(crate) counts: Vec<bool>,
}

impl<D: Depth> Subagent<D> {
    /// Such as `Explore`; `None` where the client did not note it.
    pub(crate) fn agent_type(&self) -> Option<Name> {
        self.details.agent_type.as_ref().map(Name::new)
    }

    pub(crate) fn counted_calls(&self) -> impl Iterator<Item = &Call> {
        self.timeline.as_ref().calls_where(Some(&self.counts))
    }

    /// Loads these files of a session's subagents. One that made no call is left out, and one that fails is a notice.
    pub(crate) fn all(
        session: &Timeline,
        files: &[PathBuf],
        load: impl Fn(&Path, &mut Notices) -> Result<D> + Sync,
        notices: &mut Notices,
    ) -> Vec<Self> {
        let load = |file: &PathBuf| {
            let mut notices = Notices::default();
            let timeline = load(file, &mut notices).inspect_err(|error| notices.push(locate::unreadable(file, error)));
            (timeline.ok(), notices)
        };
        let (timelines, own_notices): (Vec<_>, Vec<_>) = files.par_iter().map(load).unzip();
        notices.extend(own_notices.into_iter().flatten());
        let key = |call: &Call| (call.id.clone(), call.context());
        let mut known: HashSet<_> = session.calls.iter().filter(|_| !files.is_empty()).map(key).collect();
        let claim = |mut timeline: D| {
            timeline.as_mut().adopt(&session.fitted_tariffs);
            let counts = timeline.as_ref().calls.iter().map(|call| known.insert(key(call))).collect();
            Subagent { details: session.agent.subagent_details(&timeline.as_ref().path), timeline, counts }
        };
        timelines.into_iter().flatten().filter(|timeline| !timeline.as_ref().calls.is_empty()).map(claim).collect()
    }
}
