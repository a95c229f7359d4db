//! A session as the hooks see it, and the texts that they deliver for it.

use std::ops::Range;
use std::path::Path;

use super::Choices;
use crate::carry::Knowledge;
use crate::carry::losses::Losses;
use crate::carry::texts::Texts;
use crate::cli::context::Context;
use crate::cli::session::files_of;
use crate::model::text::Carried;
use crate::model::{Language, Notices, Result, paths};
use crate::simulate::survival::Forecasts;
use crate::timeline::Conversation;

pub(super) struct HookSession {
    pub(super) timeline: Conversation,
    pub(super) language: Language,
    /// The most characters that the client takes from a hook.
    pub(super) cap: usize,
    knowledge: Knowledge,
    losses: Losses,
    /// The lines that a compaction leaves in the window.
    kept: Range<usize>,
    home: String,
}

impl HookSession {
    pub(super) fn read(context: &Context, choices: &Choices, path: &Path, notices: &mut Notices) -> Result<Self> {
        let timeline = context.loader().conversation(path, notices)?;
        let disk = files_of(context.folder_of(&timeline.project), &timeline, []);
        let knowledge = context.knowledge(path, &timeline.talk, notices);
        let forecast = Forecasts::of(&timeline, &disk).next;
        Ok(Self {
            losses: Losses::of(&timeline, &timeline.talk.work, &forecast, &disk),
            kept: forecast.kept,
            language: context.options.lang.or(choices.lang).unwrap_or(knowledge.language),
            home: paths::text(&context.env.home),
            cap: timeline.client.hook_output_max_characters,
            knowledge,
            timeline,
        })
    }

    pub(super) fn texts(&self) -> Texts<'_> {
        let Self { knowledge, losses, home, .. } = self;
        Texts { session: &self.timeline.id, knowledge, losses, language: self.language, home }
    }

    pub(super) fn steering(&self) -> Carried {
        self.texts().steering(self.cap)
    }

    pub(super) fn restore(&self) -> Carried {
        Texts { knowledge: &self.knowledge.without(&self.kept), ..self.texts() }.restore(self.cap)
    }
}
