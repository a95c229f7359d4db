//! Hands events to the observer, with what is known of the session at that moment.

use jiff::Timestamp;

use super::header::{RolloutHeader, SessionMarks};
use crate::read::event::{Body, Event, Observer, Reach};

/// Where a record stands in its rollout.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub(super) line: usize,
    pub(super) time: Option<Timestamp>,
}

pub(super) struct RolloutOutlet<'a> {
    pub(super) observer: &'a mut dyn Observer,
    pub(super) header: &'a RolloutHeader,
    pub(super) marks: &'a SessionMarks,
    pub(super) cwd: &'a str,
    pub(super) position: Position,
}

impl RolloutOutlet<'_> {
    pub(super) fn wants_texts(&self) -> bool {
        self.observer.wants().reach != Reach::Calls
    }

    /// One line can bring many events, and the observer may have seen enough before the last.
    pub(super) fn send(&mut self, body: Body) {
        if self.observer.is_done() {
            return;
        }
        self.observer.observe(&Event {
            line: self.position.line,
            time: self.position.time,
            version: self.marks.version,
            cwd: self.cwd,
            git_branch: &self.marks.git_branch,
            kind: self.marks.kind,
            team: &self.marks.team,
            is_in_terminal: false,
            body,
        });
    }
}
