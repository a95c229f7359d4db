//! From a transcript's file to its timeline.

use std::path::Path;

use super::builder::TimelineBuilder;
use super::contents::Inheritance;
use super::contents::filling::Counting;
use super::conversation::{ConversationBuilder, TalkBuilder};
use super::costs::CostsBuilder;
use super::meter::Meter;
use super::opening::Opening;
use super::tracked::TrackedBuilder;
use super::whole::WholeBuilder;
use super::{Conversation, Costs, Dialogue, Timeline, Whole};
use crate::agents::family::{self, Forebear, MOST_FOREBEARS};
use crate::agents::glimpse::Glimpse;
use crate::agents::transcript;
use crate::facts::Facts;
use crate::facts::prices::is_earlier;
use crate::model::figure::plural;
use crate::model::{Notice, Notices, Result, TokenizerChoice};
use crate::read::event::Observer;
use crate::read::project::ProjectFolder;

/// The facts and vocabularies through which transcripts are read.
#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    pub(crate) facts: &'a Facts,
    pub(crate) tokenizer: Option<TokenizerChoice>,
    /// The model to count for in a session that has made no call.
    pub(crate) model: &'a str,
    /// Claude Code's folder, where the user's own commands are.
    pub(crate) claude_dir: Option<&'a Path>,
    /// Reading stops after this line.
    pub(crate) last_line: Option<usize>,
}

/// How much of a timeline is built: [`Timeline`], [`Costs`] or [`Whole`]. The less, the faster.
pub(crate) trait Depth: AsRef<Timeline> + AsMut<Timeline> + Send + Sync + Sized {
    /// Gives what the transcript shows by itself.
    fn read(loader: Loader, path: &Path, notices: &mut Notices) -> Result<Self>;

    /// Adds what only today's disk shows, and so no cache can hold.
    fn look_at_disk(&mut self, _claude_dir: &Path) {}
}

/// Takes in a session's events, and then gives a timeline.
pub(super) trait Build: Observer {
    type Built: AsRef<Timeline>;

    fn finish(self) -> Self::Built;
}

impl Depth for Timeline {
    /// Calls that came back without usage get their sizes from a second pass, which counts the text.
    fn read(loader: Loader, path: &Path, notices: &mut Notices) -> Result<Self> {
        let mut timeline = loader.build(path, TimelineBuilder::new(path, loader), notices)?;
        if timeline.has_unmeasured_calls() {
            let counted = Costs::read(loader, path, notices)?;
            timeline.calls.iter_mut().zip(&counted.calls).for_each(|(call, counted)| call.usage = counted.usage);
        }
        Ok(timeline)
    }
}

impl Depth for Costs {
    fn read(loader: Loader, path: &Path, notices: &mut Notices) -> Result<Self> {
        let counting = Counting { labels_groups: true, ..loader.counting(&Glimpse::of_start(path)?) };
        loader.count(path, counting, |counting| CostsBuilder::new(loader.tracking(path), loader, counting), notices)
    }

    fn look_at_disk(&mut self, claude_dir: &Path) {
        let project = self.project.clone();
        self.startup.tell_commands_from_plugins(|| ProjectFolder::new(&project, None, claude_dir));
    }
}

impl Depth for Whole {
    fn read(loader: Loader, path: &Path, notices: &mut Notices) -> Result<Self> {
        loader.descendant(path, MOST_FOREBEARS, notices)
    }

    fn look_at_disk(&mut self, claude_dir: &Path) {
        self.costs.look_at_disk(claude_dir);
    }
}

impl<'a> Loader<'a> {
    pub(crate) fn new(facts: &'a Facts) -> Self {
        Self { facts, tokenizer: None, model: "default", claude_dir: None, last_line: None }
    }

    pub(crate) fn load<D: Depth>(self, path: &Path, notices: &mut Notices) -> Result<D> {
        Ok(self.complete(D::read(self, path, notices)?, notices))
    }

    /// Finishes a timeline that was read now, or earlier and kept.
    pub(crate) fn complete<D: Depth>(self, mut timeline: D, notices: &mut Notices) -> D {
        self.claude_dir.into_iter().for_each(|claude_dir| timeline.look_at_disk(claude_dir));
        let path = &timeline.as_ref().path;
        let unmeasured = timeline.as_ref().calls.iter().filter(|call| !call.is_measured).count();
        if unmeasured > 0 {
            let calls = plural(unmeasured, "call");
            let message = message!(
                "{} came back without usage, so sizes are estimated from the text, and the cost is unknown",
                calls
            );
            notices.push(Notice::new("usage-missing", message).of_flaw("calls without usage").in_file(path));
        }
        timeline
    }

    pub(crate) fn conversation(self, path: &Path, notices: &mut Notices) -> Result<Conversation> {
        self.build(path, ConversationBuilder { tracked: self.tracking(path), talk: TalkBuilder::default() }, notices)
    }

    pub(crate) fn dialogue(self, path: &Path) -> Result<Dialogue> {
        let mut dialogue = Dialogue::default();
        transcript::read(path, self.last_line, &mut dialogue, &mut Notices::default())?;
        Ok(dialogue)
    }

    /// The words of the sessions that this one goes on from, oldest first, each up to where it was left.
    pub(crate) fn forebears(self, path: &Path) -> Vec<Conversation> {
        let load = |Forebear { path, last_line }| {
            Self { last_line: Some(last_line), ..self }.conversation(&path, &mut Notices::default()).ok()
        };
        self.facts.agent.forebears(path).into_iter().filter_map(load).collect()
    }

    fn tracking(self, path: &Path) -> TrackedBuilder<'a> {
        TrackedBuilder::new(TimelineBuilder::new(path, self))
    }

    fn build<B: Build>(self, path: &Path, mut builder: B, notices: &mut Notices) -> Result<B::Built> {
        transcript::read(path, self.last_line, &mut builder, notices)?;
        Ok(builder.finish())
    }

    /// One pass is the rule. A session that turns out to use both vocabularies gets a second.
    fn count<B: Build>(
        self,
        path: &Path,
        counting: Counting,
        builder: impl Fn(Counting) -> B,
        notices: &mut Notices,
    ) -> Result<B::Built> {
        let built = self.build(path, builder(counting.clone()), notices)?;
        let timeline = built.as_ref();
        let has_generation = |earlier| timeline.calls.iter().any(|call| is_earlier(timeline.model_of(call)) == earlier);
        if has_generation(true) && has_generation(false) && self.tokenizer.is_none() {
            return self.build(path, builder(Counting { counts_both: true, ..counting }), notices);
        }
        Ok(built)
    }

    fn counting(self, start: &Glimpse) -> Counting {
        Counting {
            inheritance: start.link.as_ref().map(|_| Inheritance::default()),
            first_model: start.model.clone().unwrap_or_else(|| self.model.to_owned()),
            labels_groups: false,
            counts_both: false,
        }
    }

    /// A session with what it inherits from up to so many earlier ones.
    fn descendant(self, path: &Path, ancestors: usize, notices: &mut Notices) -> Result<Whole> {
        let start = Glimpse::of_start(path)?;
        let mut counting = self.counting(&start);
        let link = start.link.as_deref().filter(|_| ancestors > 0);
        let inherited = link.and_then(|link| self.inheritance(path, &start, link, ancestors));
        let parent = inherited.as_ref().and_then(|inheritance| inheritance.parent.clone());
        counting.inheritance = inherited.or(counting.inheritance);
        let builder =
            |counting| WholeBuilder::new(CostsBuilder::new(self.tracking(path), self, counting), parent.clone());
        self.count(path, counting, builder, notices)
    }

    /// The window of the parent at the link. Without a parent, the startup load of the session before.
    fn inheritance(self, path: &Path, start: &Glimpse, link: &str, ancestors: usize) -> Option<Inheritance> {
        let (elders, mut unheeded) = (self.facts.agent.elders(path, start), Notices::default());
        if let Some((parent, line)) = family::holder(self.facts.agent, &elders, link) {
            let loader = Self { last_line: Some(line), ..self };
            let parent = loader.descendant(parent, ancestors - 1, &mut unheeded).ok()?;
            return Some(parent.contents.bequest(parent.id.clone()));
        }
        let (elder, _) = elders.iter().find(|(_, own)| own.link.is_none() && own.model.is_some())?;
        let first_call = Opening::read(elder, &mut unheeded).ok()?.first_call_line?;
        let elder: Costs = Self { last_line: Some(first_call), ..self }.load(elder, &mut unheeded).ok()?;
        Some(Inheritance { startup: Some(elder.startup.tokens), ..Inheritance::default() })
    }

    /// Sizes as the session's latest model sees them.
    pub(crate) fn meter(self, timeline: &Timeline) -> Meter {
        let latest = timeline.calls.last().map(|call| timeline.model_of(call).clone());
        Meter::new(latest.unwrap_or_else(|| self.facts.model(self.model)), self.tokenizer)
    }
}
