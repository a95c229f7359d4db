//! A timeline with all that its calls carried. The bill and every replay are worked out from it.

use serde::{Deserialize, Serialize};

use super::Tracked;
use super::catalogue::Catalogue;
use super::contents::Contents;
use super::contents::filling::{Counting, Filling};
use super::load::{Build, Loader};
use super::meter::Meter;
use super::opening::Opening;
use super::startup::RecordedStartup;
use super::tracked::TrackedBuilder;
use crate::model::{Basis, Split};
use crate::read::event::{Event, Observer, Reach, Wants};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Costs {
    tracked: Tracked,
    pub(crate) contents: Contents,
    pub(crate) startup: RecordedStartup,
    pub(crate) catalogue: Catalogue,
}

builds_on!(Costs, tracked: Tracked);

impl Costs {
    /// Every text in it that has not been through the mask. A report masks these when it prints them.
    pub(crate) fn unmasked_names(&self) -> impl Iterator<Item = &str> {
        let files = self.contents.items.iter().filter_map(|item| item.file());
        let of_effects = self.effects.iter().flat_map(|effect| effect.names());
        self.tracked.timeline.unmasked_names().chain(files).chain(of_effects).chain(self.catalogue.names())
    }

    /// The window at the last line: the last call's, unless something has come since.
    pub(crate) fn context(&self) -> (Split, Basis) {
        let is_current = !self.tracked.has_input && !self.contents.awaits_startup();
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
}

pub(super) struct CostsBuilder<'a> {
    loader: Loader<'a>,
    pub(super) tracked: TrackedBuilder<'a>,
    pub(super) filling: Filling<'a>,
    opening: Opening,
    catalogue: Catalogue,
}

impl<'a> CostsBuilder<'a> {
    pub(super) fn new(tracked: TrackedBuilder<'a>, loader: Loader<'a>, counting: Counting) -> Self {
        let (opening, filling) = (Opening::new(&tracked.timeline().path), Filling::new(loader, counting));
        Self { loader, tracked, filling, opening, catalogue: Catalogue::default() }
    }

    /// Leaves every label and effect in place.
    pub(super) fn finish_in_detail(self) -> Costs {
        let (mut tracked, contents) = (self.tracked.finish(), self.filling.finish());
        for (call, split) in tracked.timeline.calls.iter_mut().zip(&contents.splits) {
            if !call.is_measured {
                call.usage.input = split.size();
            }
        }
        let first_model = tracked.calls.first().map(|call| tracked.model_of(call).clone());
        let model = first_model.unwrap_or_else(|| self.loader.facts.model(self.loader.model));
        let startup = RecordedStartup::of(&self.opening, &contents, &mut Meter::new(model, self.loader.tokenizer));
        Costs { tracked, contents, startup, catalogue: self.catalogue }
    }
}

impl Observer for CostsBuilder<'_> {
    fn observe(&mut self, event: &Event) {
        if self.tracked.timeline().calls.is_empty() {
            self.opening.observe(event);
        }
        self.tracked.observe(event);
        let timeline = self.tracked.timeline();
        self.filling.observe(event, &timeline.project, &timeline.client);
        self.catalogue.observe(event);
    }

    fn wants(&self) -> Wants {
        Wants { reach: Reach::Events, rebuilt_texts: true, file_sizes: false }
    }
}

impl Build for CostsBuilder<'_> {
    type Built = Costs;

    /// Thousands of these are held at a time, so they keep only what adding up and replaying need.
    fn finish(self) -> Costs {
        let mut costs = self.finish_in_detail();
        costs.tracked.keep_for_instructions();
        costs
    }
}
