//! All that is known of one session.

use super::conversation::{Talk, TalkBuilder};
use super::costs::CostsBuilder;
use super::effects::FileAccess;
use super::load::Build;
use super::{Costs, Launch, Timeline, launches};
use crate::read::event::{Event, Observer, Reach, Wants};

#[derive(Debug)]
pub(crate) struct Whole {
    pub(super) costs: Costs,
    /// The id of the session that it continues, where that was found.
    pub(crate) parent: Option<String>,
    pub(crate) talk: Talk,
    pub(crate) launches: Vec<Launch>,
}

builds_on!(Whole, costs: Costs);

impl Whole {
    /// The line on which a subagent was started: that of the tool's use, or else of the last call before it began.
    pub(crate) fn start_of(&self, agent: &Timeline) -> usize {
        let by_tool = self.launches.iter().find(|launch| launch.started(&agent.path)).map(|launch| launch.line);
        let by_time = || self.calls.iter().rfind(|call| call.time <= agent.started()).map(|call| call.line);
        by_tool.or_else(by_time).unwrap_or(0)
    }

    /// The line and the file of every change, by a tool or by a shell command, in order.
    pub(crate) fn edits(&self) -> Vec<(usize, &str)> {
        let by_tool =
            self.file_uses().filter(|used| used.access == FileAccess::Write).map(|used| (used.line, &*used.path));
        let by_shell = self.talk.work.shell_edits.iter().map(|(line, path)| (*line, path.as_str()));
        let mut edits: Vec<_> = by_tool.chain(by_shell).collect();
        edits.sort();
        edits
    }
}

pub(super) struct WholeBuilder<'a> {
    costs: CostsBuilder<'a>,
    parent: Option<String>,
    talk: TalkBuilder,
    launches: Vec<Launch>,
}

impl<'a> WholeBuilder<'a> {
    pub(super) fn new(costs: CostsBuilder<'a>, parent: Option<String>) -> Self {
        Self { costs, parent, talk: TalkBuilder::default(), launches: Vec::new() }
    }
}

impl Observer for WholeBuilder<'_> {
    fn observe(&mut self, event: &Event) {
        self.costs.observe(event);
        launches::observe(&mut self.launches, event, &mut self.costs.filling.meter);
        self.talk.observe(event, &self.costs.tracked.timeline().project);
    }

    fn wants(&self) -> Wants {
        let file_sizes = self.costs.tracked.timeline().client.restores_file_content;
        Wants { reach: Reach::Everything, rebuilt_texts: true, file_sizes }
    }
}

impl Build for WholeBuilder<'_> {
    type Built = Whole;

    fn finish(self) -> Whole {
        let costs = self.costs.finish_in_detail();
        Whole { talk: self.talk.finish(&costs.project), costs, parent: self.parent, launches: self.launches }
    }
}
