//! From a transcript's file to its timeline.

use std::path::Path;

use super::Timeline;
use super::builder::{Builder, Depth};
use super::contents::Inheritance;
use super::contents::filling::Counting;
use super::meter::Meter;
use crate::facts::Facts;
use crate::facts::prices::is_earlier;
use crate::model::figure::plural;
use crate::model::{Category, Notice, Notices, Result, TokenizerChoice};
use crate::read::claude::glimpse::Glimpse;
use crate::read::claude::lineage::{self, Forebear, MOST_FOREBEARS};
use crate::read::claude::{self, family, locate};

/// The facts and vocabularies through which transcripts are read.
#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    pub(crate) facts: &'a Facts,
    pub(crate) tokenizer: Option<TokenizerChoice>,
    /// The model to count for in a session that has made no call.
    pub(crate) model: &'a str,
    /// Reading stops after this line.
    pub(crate) last_line: Option<usize>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(facts: &'a Facts) -> Self {
        Self { facts, tokenizer: None, model: "default", last_line: None }
    }

    pub(crate) fn load(self, path: &Path, depth: Depth, notices: &mut Notices) -> Result<Timeline> {
        let timeline = self.load_descendant(path, depth, MOST_FOREBEARS, notices)?;
        let unmeasured = timeline.calls.iter().filter(|call| !call.is_measured).count();
        if unmeasured > 0 && depth.has_sizes() {
            let calls = plural(unmeasured, "call");
            let message = message!(
                "{} came back without usage, so sizes are estimated from the text, and the cost is unknown",
                calls
            );
            notices.push(Notice::new("usage-missing", message).in_file(path));
        }
        Ok(timeline)
    }

    /// One pass is the rule. A session that turns out to need more counting gets a second.
    fn load_descendant(self, path: &Path, depth: Depth, ancestors: usize, notices: &mut Notices) -> Result<Timeline> {
        let mut counting = depth.has_items().then(|| self.counting(path, depth, ancestors)).transpose()?;
        let mut timeline = self.build(path, depth, counting.clone(), notices)?;
        let has_both = [true, false].iter().all(|earlier| timeline.models().any(|model| is_earlier(model) == *earlier));
        if let Some(counting) = counting.take_if(|_| has_both && self.tokenizer.is_none()) {
            return self.build(path, depth, Some(Counting { counts_both: true, ..counting }), notices);
        }
        if timeline.has_unmeasured_calls() && depth.has_sizes() && !depth.has_items() {
            let counted = self.load_descendant(path, Depth::Groups, ancestors, notices)?;
            timeline.calls.iter_mut().zip(counted.calls).for_each(|(call, counted)| call.usage = counted.usage);
        }
        Ok(timeline)
    }

    fn build(self, path: &Path, depth: Depth, counting: Option<Counting>, notices: &mut Notices) -> Result<Timeline> {
        let mut builder = Builder::new(path, depth, self, counting);
        claude::read(path, self.last_line, &mut builder, notices)?;
        Ok(builder.finish())
    }

    fn counting(self, path: &Path, depth: Depth, ancestors: usize) -> Result<Counting> {
        let start = Glimpse::of_start(path)?;
        let may_look_back = depth == Depth::Whole && ancestors > 0;
        let inherit = |link: &String| may_look_back.then(|| self.inheritance(path, &start, link, ancestors)).flatten();
        Ok(Counting {
            inheritance: start.link.as_ref().map(|link| inherit(link).unwrap_or_default()),
            first_model: start.model.unwrap_or_else(|| self.model.to_owned()),
            labels_groups: depth != Depth::Whole,
            counts_both: false,
        })
    }

    /// The window of the parent at the link. Without a parent, the startup load of the session before.
    fn inheritance(self, path: &Path, start: &Glimpse, link: &str, ancestors: usize) -> Option<Inheritance> {
        let (elders, mut unheeded) = (family::elders(path, start), Notices::default());
        if let Some((parent, line)) = family::holder(&elders, link) {
            let loader = Self { last_line: Some(line), ..self };
            let parent = loader.load_descendant(parent, Depth::Whole, ancestors - 1, &mut unheeded).ok()?;
            return Some(parent.contents.bequest(parent.id));
        }
        let (elder, _) = elders.iter().find(|(_, own)| own.link.is_none() && own.model.is_some())?;
        let first_call = self.load(elder, Depth::Opening, &mut unheeded).ok()?.calls.first()?.line;
        let elder = Self { last_line: Some(first_call), ..self }.load(elder, Depth::Groups, &mut unheeded).ok()?;
        Some(Inheritance {
            startup: elder.contents.splits.first().map(|split| split.sum_of(&[Category::Startup])),
            ..Inheritance::default()
        })
    }

    /// The words of the sessions that this one goes on from, oldest first, each up to where it was left.
    pub(crate) fn forebears(self, path: &Path) -> Vec<Timeline> {
        let load = |Forebear { path, last_line }| {
            Self { last_line: Some(last_line), ..self }.load(&path, Depth::Words, &mut Notices::default()).ok()
        };
        lineage::forebears(path).into_iter().filter_map(load).collect()
    }

    /// For one file among several: one that cannot be read becomes a notice.
    pub(crate) fn load_or_skip(self, path: &Path, depth: Depth, notices: &mut Notices) -> Option<Timeline> {
        self.load(path, depth, notices).inspect_err(|error| notices.push(locate::unreadable(path, error))).ok()
    }

    /// Sizes as the session's latest model sees them.
    pub(crate) fn meter(self, timeline: &Timeline) -> Meter {
        let latest = timeline.calls.last().map(|call| timeline.model_of(call).clone());
        Meter::new(latest.unwrap_or_else(|| self.facts.model(self.model)), self.tokenizer)
    }
}
