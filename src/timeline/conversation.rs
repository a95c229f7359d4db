//! What was said and done in a session, for the commands that count no tokens.

use super::Tracked;
use super::catalogue::Catalogue;
use super::load::Build;
use super::messages::{self, Utterance};
use super::tracked::TrackedBuilder;
use super::work::{Tracker, Work};
use crate::model::Version;
use crate::read::event::{Event, Observer, Reach, Wants};

/// The messages of a session, and the state of its work.
#[derive(Debug, Default)]
pub(crate) struct Talk {
    pub(crate) messages: Vec<Utterance>,
    pub(crate) work: Work,
}

#[derive(Default)]
pub(super) struct TalkBuilder {
    messages: Vec<Utterance>,
    work: Tracker,
}

impl TalkBuilder {
    pub(super) fn observe(&mut self, event: &Event, project: &str) {
        self.work.observe(event, project);
        messages::observe(&mut self.messages, event);
    }

    pub(super) fn finish(self, project: &str) -> Talk {
        Talk { messages: self.messages, work: self.work.finish(project) }
    }
}

/// All that the hooks need to carry a session across a compaction.
#[derive(Debug)]
pub(crate) struct Conversation {
    tracked: Tracked,
    pub(crate) talk: Talk,
}

builds_on!(Conversation, tracked: Tracked);

pub(super) struct ConversationBuilder<'a> {
    pub(super) tracked: TrackedBuilder<'a>,
    pub(super) talk: TalkBuilder,
}

impl Observer for ConversationBuilder<'_> {
    fn observe(&mut self, event: &Event) {
        self.tracked.observe(event);
        self.talk.observe(event, &self.tracked.timeline().project);
    }

    fn wants(&self) -> Wants {
        let file_sizes = self.tracked.timeline().client.restores_file_content;
        Wants { reach: Reach::Everything, rebuilt_texts: false, file_sizes }
    }
}

impl Build for ConversationBuilder<'_> {
    type Built = Conversation;

    fn finish(self) -> Conversation {
        let tracked = self.tracked.finish();
        Conversation { talk: self.talk.finish(&tracked.project), tracked }
    }
}

/// What the user said, and what the session was offered and used. Tool results are not parsed for it.
#[derive(Debug, Default)]
pub(crate) struct Dialogue {
    pub(crate) version: Option<Version>,
    pub(crate) messages: Vec<Utterance>,
    pub(crate) catalogue: Catalogue,
}

impl Observer for Dialogue {
    fn observe(&mut self, event: &Event) {
        self.version = event.version.or(self.version);
        messages::observe(&mut self.messages, event);
        self.catalogue.observe(event);
    }

    fn wants(&self) -> Wants {
        Wants { reach: Reach::Requests, ..Wants::CALLS }
    }
}
