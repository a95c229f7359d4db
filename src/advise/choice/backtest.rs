//! The advice of the earlier half of the sessions, replayed on the later half.

use crate::advise::candidates::{Calls, Candidate, PricedCandidate, Remedy};
use crate::advise::halves::{Halves, LEAST_DELIVERED};
use crate::advise::whatif::Change;
use crate::read::settings::extras::Extra;
use crate::report::review::{AdviceBacktest, Tested};

pub(in crate::advise) struct Backtest {
    pub(in crate::advise) rows: Vec<Tested>,
    pub(in crate::advise) summary: AdviceBacktest,
}

impl Backtest {
    pub(super) fn of(advised: Vec<PricedCandidate>, in_force: &[Change], halves: &Halves) -> Self {
        let calls = Calls::of(&halves.later);
        let (mut rows, mut promised, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        for PricedCandidate { candidate, .. } in advised {
            let (called, idle): (Vec<Extra>, Vec<Extra>) =
                candidate.remedy.extras.iter().cloned().partition(|extra| calls.include(extra));
            // What was called after all would have had to come back on, and saves nothing.
            let changes =
                if called.is_empty() { candidate.remedy.changes.clone() } else { Remedy::of_extras(idle).changes };
            let delivered = halves.later.saving(&changes).saving;
            rows.push(Tested {
                id: candidate.id,
                title: candidate.title,
                promised: halves.earlier.promise(&candidate.remedy.changes, in_force),
                delivered,
                has_held: delivered >= LEAST_DELIVERED,
                turned_off: candidate.remedy.extras.len(),
                called_later: called.iter().map(Extra::label).collect(),
            });
            promised.extend(candidate.remedy.changes);
            kept.extend(changes);
        }
        let summary = AdviceBacktest {
            earlier_sessions: halves.earlier.sessions().count(),
            later_sessions: halves.later.sessions().count(),
            promised: halves.earlier.promise(&promised, in_force),
            delivered: halves.later.saving(&kept).saving,
            is_decisive: halves.is_decisive,
        };
        Self { rows, summary }
    }

    pub(in crate::advise) fn row_of(&self, candidate: &Candidate) -> Option<&Tested> {
        self.rows.iter().find(|row| row.id == candidate.id)
    }

    pub(super) fn allows(&self, candidate: &Candidate) -> bool {
        !self.summary.is_decisive || self.row_of(candidate).is_some_and(|row| row.has_held)
    }
}
