//! The evidence of a live session, kept up to date by reading only what was appended.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use crate::agents::transcript;
use crate::agents::transcript::Bookmark;
use crate::read::event::{Body, Event, Observer, Wants};

/// Clocks run back a little; a call that is older than this is history written again.
const CLOCK_SLIP: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) evidence: Evidence,
    /// `None` when the file ended in the middle of a line.
    pub(crate) bookmark: Option<Bookmark>,
    latest_call: Option<Timestamp>,
    /// Only a reading from the start can tell such history from new calls.
    #[serde(skip)]
    has_gone_back: bool,
}

impl Progress {
    /// Gives what a whole reading would give. An unreadable file shows nothing.
    pub(crate) fn of(path: &Path, earlier: Option<Self>) -> Self {
        let onward = |earlier: Self| {
            let offset = earlier.bookmark.filter(|bookmark| bookmark.holds(path))?.offset;
            Some(earlier.read(path, offset)).filter(|progress| !progress.has_gone_back)
        };
        earlier.and_then(onward).unwrap_or_else(|| Self::default().read(path, 0))
    }

    fn read(mut self, path: &Path, offset: u64) -> Self {
        self.bookmark = transcript::read_from(path, offset, &mut self).ok().flatten();
        self
    }
}

impl Observer for Progress {
    fn observe(&mut self, event: &Event) {
        self.evidence.observe(event);
        if let (Body::Reply(_), Some(time)) = (&event.body, event.time) {
            self.has_gone_back |= self.latest_call.is_some_and(|latest| latest.duration_since(time) > CLOCK_SLIP);
            self.latest_call = self.latest_call.max(Some(time));
        }
    }

    fn wants(&self) -> Wants {
        Wants::CALLS
    }
}
