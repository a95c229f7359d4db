//! What a few lines at either end of a transcript say of the session.

use std::path::Path;

use jiff::Timestamp;

use super::claude::plan::AcceptedPlan;
use super::transcript;
use crate::model::{Notices, Result};
use crate::read::event::{Body, Event, Observer, PartPlace, SessionKind, UserInput, Voice, Wants};

const FIRST_LOOK_BYTES: u64 = 8 << 10;

#[derive(Debug, Default)]
pub(crate) struct Glimpse {
    /// The folder that it started in.
    pub(crate) folder: Option<String>,
    pub(crate) started: Option<Timestamp>,
    /// The record that the file goes on from, when it starts in mid-conversation.
    pub(crate) link: Option<String>,
    /// The file name of the transcript whose plan it opens with.
    pub(super) plan_origin: Option<String>,
    pub(crate) model: Option<String>,
    kind: SessionKind,
    /// When the user first typed a prompt or `/clear`.
    begun: Option<Timestamp>,
    last_call: Option<Timestamp>,
    end: End,
}

/// Where the reading stops.
#[derive(Debug, Default)]
enum End {
    Folder,
    FirstCall,
    #[default]
    File,
}

impl Glimpse {
    /// Reads no further than the first call.
    pub(crate) fn of_start(path: &Path) -> Result<Self> {
        Self::up_to(End::FirstCall, path)
    }

    fn up_to(end: End, path: &Path) -> Result<Self> {
        let mut start = Self { end, ..Self::default() };
        transcript::read(path, None, &mut start, &mut Notices::default())?;
        Ok(start)
    }
}

impl Observer for Glimpse {
    fn observe(&mut self, event: &Event) {
        if self.folder.is_none() && !event.cwd.is_empty() {
            (self.folder, self.started) = (Some(event.cwd.to_owned()), event.time);
        }
        self.kind = self.kind.with(event, self.begun.is_some());
        match &event.body {
            Body::Continuation(link) => self.link = Some(link.to_string()),
            Body::Message(UserInput { voice: Voice::Typed { words, .. }, .. }) => {
                let origin = AcceptedPlan::of(words).and_then(|plan| plan.origin);
                self.plan_origin = self.plan_origin.take().or(origin.map(str::to_owned));
                self.begun = self.begun.or(event.time);
            }
            Body::Message(UserInput { voice: Voice::Command { name, .. }, .. }) if name == "clear" => {
                self.begun = self.begun.or(event.time);
            }
            Body::Reply(reply) if reply.place != PartPlace::Loose => {
                self.model = Some(reply.model.to_string());
                self.last_call = self.last_call.max(event.time);
            }
            _ => {}
        }
    }

    fn wants(&self) -> Wants {
        Wants::CALLS
    }

    fn is_done(&self) -> bool {
        match self.end {
            End::Folder => self.folder.is_some(),
            End::FirstCall => self.model.is_some(),
            End::File => false,
        }
    }
}

pub(crate) fn start_folder(path: &Path) -> Option<String> {
    Glimpse::up_to(End::Folder, path).ok()?.folder
}

/// Whether a person began the session, and the model answered. A file that cannot be read may be such a session.
pub(crate) fn may_be_conversation(path: &Path) -> bool {
    Glimpse::of_start(path).map_or(true, |start| start.kind == SessionKind::Interactive && start.model.is_some())
}

/// Whether a person began the session. A file that cannot be read may be such a session.
pub(crate) fn is_attended(path: &Path) -> bool {
    Glimpse::of_start(path).map_or(true, |start| start.kind == SessionKind::Interactive)
}

pub(crate) fn start_time(path: &Path) -> Option<Timestamp> {
    Glimpse::up_to(End::Folder, path).ok()?.started
}

/// When the session last made a call, from the end of its file alone.
pub(crate) fn last_call_time(path: &Path) -> Option<Timestamp> {
    let (mut glimpse, mut bytes) = (Glimpse::default(), FIRST_LOOK_BYTES);
    let length = path.metadata().ok()?.len();
    loop {
        transcript::read_from(path, length.saturating_sub(bytes), &mut glimpse).ok()?;
        if glimpse.last_call.is_some() || bytes >= length || super::lines::is_compressed(path) {
            return glimpse.last_call;
        }
        bytes *= 8;
    }
}

/// Gives the time of the last call, or when the user began a session that has yet to make one.
pub(super) fn last_use(path: &Path) -> Option<Timestamp> {
    last_call_time(path).or_else(|| Glimpse::of_start(path).ok()?.begun)
}
