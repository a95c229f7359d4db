//! Compact, clear or carry on: what each costs now, and by which call it has paid back.
//!
//! Without a price the same sums run on token weights, so the calls are known and only the dollars are not.

use crate::facts::cache::Lifetime;
use crate::facts::prices::{Priors, Rates, Tariff};
use crate::facts::sizes::HAND_OFF;
use crate::model::Tokens;

/// A session at the moment of choosing, at today's prices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PricedMoment<'a> {
    pub(crate) tariff: &'a Tariff,
    pub(crate) priors: &'a Priors,
    pub(crate) context: Tokens,
    pub(crate) startup: Tokens,
    /// The context expected right after a compaction.
    pub(crate) after_compaction: Tokens,
    pub(crate) cache_lifetime: Lifetime,
    /// Whether the cache has already lapsed.
    pub(crate) is_cold: bool,
    pub(crate) is_fast: bool,
}

/// Compacting or clearing, against carrying on. It holds until the next automatic compaction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Payback {
    pub(crate) context_after: Tokens,
    /// The files that are typically read again, which the costs include.
    pub(crate) reread: Tokens,
    /// The call by which it has paid back; `None` when it never does.
    pub(crate) break_even_calls: Option<u64>,
    /// The extra dollars up front; negative when it is cheaper at once.
    pub(crate) cost: Option<f64>,
    pub(crate) saving_per_call: Option<f64>,
}

/// The two ways into a break that outlasts the cache.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BreakCosts {
    /// Dollars to compact now and write the smaller context on return.
    pub(crate) compact_first: Option<f64>,
    /// Dollars to write the whole context again on return.
    pub(crate) carry_on: Option<f64>,
    /// The fraction that compacting first saves; negative when it costs more.
    pub(crate) saving: f64,
}

impl PricedMoment<'_> {
    /// The summarising call reads or writes the context just as the next call would, so a cold cache changes nothing.
    pub(crate) fn compact(&self) -> Payback {
        self.restart(self.after_compaction, self.priors.summary.middle.float() * self.rates(self.context).output)
    }

    /// Clearing after a hand-off note of this many tokens. Without a note, the old context is never sent again.
    pub(crate) fn clear(&self, note: Tokens) -> Payback {
        let parting = if note.is_zero() { -self.resend() } else { note.float() * self.rates(self.context).output };
        self.restart(self.startup + note, parting)
    }

    pub(crate) fn before_break(&self) -> BreakCosts {
        let summary = self.priors.summary.middle.float() * self.rates(self.context).output;
        let compact_first = self.resend() + summary + self.write(self.after_compaction + self.priors.reread.middle);
        let carry_on = self.write(self.context);
        BreakCosts {
            compact_first: self.tariff.dollars(compact_first),
            carry_on: self.tariff.dollars(carry_on),
            saving: if carry_on > 0.0 { 1.0 - compact_first / carry_on } else { 0.0 },
        }
    }

    /// The dollars of the next request's input.
    pub(crate) fn going_on(&self) -> Option<f64> {
        self.tariff.dollars(self.resend())
    }

    /// A new session from the opener, which is taken to need as much as a compaction brings back.
    pub(crate) fn fresh_start(&self) -> Payback {
        self.restart(self.after_compaction + HAND_OFF, -self.resend())
    }

    /// Going on from `context_after` tokens, when leaving the old context costs `parting` more than the next call would.
    fn restart(&self, context_after: Tokens, parting: f64) -> Payback {
        let reread = self.priors.reread.middle;
        let after = context_after + reread;
        let rates = self.rates(after);
        let cached = self.priors.cached_prefix(self.startup).min(after);
        let cost =
            parting + cached.float() * rates.cache_read + (after - cached).float() * rates.write(self.cache_lifetime);
        let saving = self.read(self.context) - self.read(after);
        let pays = self.context > after && (saving > 0.0 || cost <= 0.0);
        Payback {
            context_after,
            reread,
            break_even_calls: pays.then(|| ((cost / saving).max(0.0).ceil() as u64).saturating_add(1)),
            cost: self.tariff.dollars(cost),
            saving_per_call: self.tariff.dollars(saving),
        }
    }

    /// Sending the present context once more.
    fn resend(&self) -> f64 {
        if self.is_cold { self.write(self.context) } else { self.read(self.context) }
    }

    fn read(&self, context: Tokens) -> f64 {
        context.float() * self.rates(context).cache_read
    }

    fn write(&self, context: Tokens) -> f64 {
        context.float() * self.rates(context).write(self.cache_lifetime)
    }

    fn rates(&self, context: Tokens) -> Rates {
        self.tariff.rates(context, self.is_fast, None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::Facts;

    fn situation<'a>(facts: &'a Facts, model: &str, context: Tokens) -> PricedMoment<'a> {
        let model = facts.model(model);
        PricedMoment {
            tariff: facts.prices.tariff(&model),
            priors: facts.prices.priors(&model),
            context,
            startup: Tokens(40_000),
            after_compaction: Tokens(59_000),
            cache_lifetime: Lifetime::Hour,
            is_cold: false,
            is_fast: false,
        }
    }

    #[test]
    fn the_worked_example_holds() {
        let facts = Facts::default();
        let full = situation(&facts, "claude-opus-5", Tokens(300_000));
        assert_eq!((full.compact().cost, full.compact().break_even_calls), (Some(0.634), Some(7)));
        assert_eq!(full.clear(HAND_OFF).break_even_calls, Some(4));
        assert_eq!((full.before_break().compact_first, full.before_break().carry_on), (Some(1.05), Some(3.0)));
    }

    #[test]
    fn clearing_a_cold_session_without_a_note_pays_at_once() {
        let facts = Facts::default();
        let warm = situation(&facts, "claude-opus-5", Tokens(300_000));
        let cold = PricedMoment { is_cold: true, ..warm };
        assert_eq!([warm, cold].map(|session| session.clear(Tokens::ZERO).break_even_calls), [Some(2), Some(1)]);
        assert_eq!(cold.compact(), warm.compact());
    }

    #[test]
    fn a_small_context_never_pays_back() {
        let facts = Facts::default();
        assert_eq!(situation(&facts, "claude-opus-5", Tokens(70_000)).compact().break_even_calls, None);
    }

    #[test]
    fn without_a_price_the_calls_are_still_known() {
        let facts = Facts::default();
        let payback = situation(&facts, "claude-opus-9", Tokens(300_000)).compact();
        assert_eq!((payback.cost, payback.break_even_calls), (None, Some(7)));
    }
}
