//! One session under one scenario.

use super::Scenario;
use super::script::{Cache, Script, Step};
use crate::model::{Tokens, Usage};

/// The client gives up after this many compactions in a row that each come within `QUICK_CALLS` of the last.
const QUICK_COMPACTIONS: usize = 3;
const QUICK_CALLS: usize = 3;

/// A request to the API, by the index of the recorded call that it is or precedes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Call(usize),
    Summary(usize),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    /// The calls before which it compacts, in order.
    pub(super) cuts: Vec<usize>,
    /// Those of them that the scenario's trigger caused.
    pub(crate) triggered: Vec<usize>,
    pub(crate) thrashes: bool,
}

impl Script {
    /// Hands each request that the session would make to `send`.
    pub(crate) fn run(&self, scenario: &Scenario, mut send: impl FnMut(Request, &Usage)) -> Outcome {
        let priors = scenario.priors;
        let compacted = self.startup + scenario.size(priors.restored) + scenario.size(priors.reread);
        let prefix = priors.cached_prefix(self.startup);
        let moves_cuts = scenario.trigger.is_some();
        let (mut outcome, mut context) = (Outcome::default(), Tokens::ZERO);
        for (index, step) in self.steps.iter().enumerate() {
            let grown = if moves_cuts {
                let floor = self.startup.min(context);
                context.changed_by(step.growth - step.reread).max(floor)
            } else {
                context.changed_by(step.growth)
            };
            let mut request = step.request(grown, step.read(context, grown));
            let fixed = step.cut.filter(|cut| !(moves_cuts && cut.is_by_threshold));
            let is_due = index > 0 && fixed.is_none() && scenario.trigger.is_some_and(|trigger| grown >= trigger);
            if is_due {
                outcome.trigger(index);
            }
            if let Some(after) = fixed.map(|cut| cut.after).or(is_due.then_some(compacted)) {
                outcome.cuts.push(index);
                send(Request::Summary(index), &Usage { output: scenario.size(priors.summary), ..request });
                request = step.request(after, prefix);
            }
            send(Request::Call(index), &request);
            context = request.context();
        }
        outcome
    }
}

impl Outcome {
    fn trigger(&mut self, call: usize) {
        self.triggered.push(call);
        let Some(latest) = self.triggered.last_chunk::<{ QUICK_COMPACTIONS + 1 }>() else { return };
        self.thrashes |= latest.windows(2).all(|pair| pair[1] - pair[0] <= QUICK_CALLS);
    }
}

impl Step {
    fn read(&self, last_context: Tokens, context: Tokens) -> Tokens {
        match self.cache {
            Cache::Cold { read } => read,
            Cache::Warm { shortfall } => last_context.min(context - self.input).changed_by(-shortfall),
        }
    }

    fn request(&self, context: Tokens, read: Tokens) -> Usage {
        let input = self.input.min(context);
        let cache_read = read.min(context - input);
        let cache_write = context - input - cache_read;
        let cache_write_1h = Tokens::from_float(cache_write.float() * self.hour_share);
        Usage { input, cache_write, cache_write_1h, cache_read, output: self.output, is_fast: self.is_fast }
    }
}
