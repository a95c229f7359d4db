//! What the user could have typed before a request, or handed to a subagent.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::DraftEdits;
use crate::advise::whatif::assumption::{Assumption, BRIEF, REPORT};
use crate::advise::whatif::change::Change;
use crate::facts::sizes::HAND_OFF;
use crate::model::Tokens;
use crate::model::time::seconds_between;
use crate::simulate::{Delegation, UserMove};
use crate::timeline::contents::{Contents, Item};

impl DraftEdits<'_> {
    pub(super) fn change_requests(&mut self) {
        let contents = &self.replay.thread.timeline.contents;
        for change in self.changes {
            let request = change.line().and_then(|line| contents.request_on(line));
            let Some(calls) = request.map(|request| request.calls) else { continue };
            match change {
                Change::Compact(_) => self.edits.at(calls.start).before = Some(UserMove::Compact),
                Change::Clear(_) => self.clear(calls.start),
                Change::Delegate(_) if calls.len() > 1 => self.delegate(calls),
                _ => {}
            }
        }
    }

    fn clear(&mut self, call: usize) {
        let needed = needed_again(&self.replay.thread.timeline.contents, call, |read| read.first_call < call);
        let reread = needed.max(self.reaction.case.of(self.replay.typical().reread));
        self.edits.at(call).before = Some(UserMove::Clear { note: HAND_OFF, reread });
        self.assumptions.insert(Assumption::Clearing);
    }

    fn delegate(&mut self, calls: Range<usize>) {
        let (timeline, case) = (self.replay.thread.timeline, self.reaction.case);
        let last_call = calls.end - 1;
        let wait = seconds_between(timeline.calls[calls.start].end, timeline.calls[last_call].time).unwrap_or(0);
        let lifetime = self.edits.lifetime.unwrap_or(timeline.evidence.cache_lifetime);
        self.edits.at(calls.start).delegation = Some(Box::new(Delegation {
            last_call,
            brief: BRIEF,
            // The first request has no conversation for an agent to lack.
            reread: if calls.start == 0 { Tokens::ZERO } else { case.of(self.replay.typical().reread) },
            report: case.of(REPORT),
            outlasts_cache: wait > lifetime.seconds(),
        }));
        let needed = needed_again(&timeline.contents, calls.end, |read| calls.contains(&read.first_call));
        self.edits.at(calls.end).growth += needed.signed();
        self.assumptions.insert(Assumption::Delegation);
    }
}

/// The files that the work from this call on edits on the strength of a read that is now gone.
pub(crate) fn needed_again(contents: &Contents, call: usize, is_gone: impl Fn(&Item) -> bool) -> Tokens {
    let mut gone: HashMap<&str, Tokens> = HashMap::default();
    for item in contents.items.iter().filter(|item| is_gone(item) && contents.span(item).contains(&call)) {
        if let Some(file) = item.read_file() {
            let largest = gone.entry(file).or_default();
            *largest = item.tokens.max(*largest);
        }
    }
    let mut seen = HashSet::default();
    let later = contents.items.iter().filter(|item| item.first_call > call);
    let first_uses = later.filter(|item| item.read_file().or(item.edited_file()).is_some_and(|file| seen.insert(file)));
    first_uses.filter_map(|item| gone.get(item.edited_file()?)).copied().sum()
}
