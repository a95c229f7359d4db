//! One session under one trigger.

use super::script::{Cache, Script, Step};
use crate::facts::prices::{Priors, Spread};
use crate::model::Usage;

/// The client gives up after this many compactions in a row that each come within `QUICK_CALLS` of the last.
const QUICK_COMPACTIONS: u32 = 3;
const QUICK_CALLS: usize = 3;

/// How much a compaction adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Case {
    Low,
    Middle,
    High,
}

impl Case {
    fn of(self, spread: Spread) -> u64 {
        match self {
            Self::Low => spread.low,
            Self::Middle => spread.middle,
            Self::High => spread.high,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Request {
    /// The recorded call with this index.
    Call(usize),
    Summary,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Outcome {
    /// The steps before which it compacts by itself.
    pub(super) compactions: Vec<usize>,
    pub(super) thrashes: bool,
}

impl Script {
    /// Hands each request that this session is charged for to `charge`.
    pub(super) fn replay(
        &self,
        trigger: u64,
        priors: &Priors,
        case: Case,
        mut charge: impl FnMut(Request, &Usage),
    ) -> Outcome {
        let compacted = self.startup + case.of(priors.restored) + case.of(priors.reread);
        let prefix = priors.cached_prefix(self.startup);
        let (mut outcome, mut context, mut quick) = (Outcome::default(), 0_u64, 0);
        for (index, step) in self.steps.iter().enumerate() {
            let grown = context.saturating_add_signed(step.growth).max(self.startup.min(context));
            let mut request = step.request(grown, step.read(context, grown));
            let is_due = index > 0 && grown >= trigger && step.after_manual.is_none();
            if is_due {
                let is_quick = outcome.compactions.last().is_some_and(|last| index - last <= QUICK_CALLS);
                quick = if is_quick { quick + 1 } else { 0 };
                outcome.thrashes |= quick >= QUICK_COMPACTIONS;
                outcome.compactions.push(index);
            }
            if let Some(after) = step.after_manual.or(is_due.then_some(compacted)) {
                if step.is_charged {
                    charge(Request::Summary, &Usage { output: case.of(priors.summary), ..request });
                }
                request = step.request(after, prefix);
            }
            if step.is_charged {
                charge(Request::Call(index), &request);
            }
            context = request.context();
        }
        outcome
    }
}

impl Step {
    fn read(&self, last_context: u64, context: u64) -> u64 {
        match self.cache {
            Cache::Cold { read } => read,
            Cache::Warm { shortfall } => {
                last_context.min(context.saturating_sub(self.input)).saturating_add_signed(-shortfall)
            }
        }
    }

    fn request(&self, context: u64, read: u64) -> Usage {
        let input = self.input.min(context);
        let cache_read = read.min(context - input);
        let cache_write = context - input - cache_read;
        let cache_write_1h = (cache_write as f64 * self.hour_share) as u64;
        Usage { input, cache_write, cache_write_1h, cache_read, output: self.output, is_fast: self.is_fast }
    }
}
