//! What some calls used and cost. Every total of every command is a sum of these.

use std::iter::Sum;
use std::ops::Add;

use crate::facts::prices::{Tariff, rounded};
use crate::model::{Tokens, Usage};
use crate::timeline::{Call, Depth, Purpose, Subagent, Timeline};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spend {
    pub(crate) calls: usize,
    /// The sum of their windows.
    pub(crate) context: Tokens,
    pub(crate) billed: Usage,
    /// Their cost in the unit that all tariffs share.
    pub(crate) amount: f64,
    /// The part that is known in dollars.
    pub(crate) known_dollars: f64,
    /// The calls that have no price or no usage.
    pub(crate) unknown_calls: usize,
}

impl Spend {
    pub(crate) fn of<'a>(timeline: &Timeline, calls: impl IntoIterator<Item = &'a Call>) -> Self {
        calls.into_iter().map(|call| Self::of_call(timeline, call, timeline.tariff_of(call))).sum()
    }

    /// Prices the calls by another tariff. Their side calls keep their own prices.
    pub(crate) fn at<'a>(tariff: &Tariff, timeline: &Timeline, calls: impl IntoIterator<Item = &'a Call>) -> Self {
        calls.into_iter().map(|call| Self::of_call(timeline, call, tariff)).sum()
    }

    pub(crate) fn of_subagents<D: Depth>(session: &Timeline, agents: &[Subagent<D>]) -> Self {
        let of_agent = |agent: &Subagent<D>| Self::of(agent.timeline.as_ref(), agent.counted_calls());
        agents.iter().map(of_agent).sum::<Self>() + Self::of(session, &session.asides)
    }

    fn of_call(timeline: &Timeline, call: &Call, tariff: &Tariff) -> Self {
        let own = (tariff, call.charged(), call.is_measured);
        let beside = timeline.side_calls(call).map(|(side, _, tariff)| (tariff, &side.usage, true));
        let mut spend = Self { calls: 1, context: call.context(), billed: call.billed, ..Self::default() };
        for summary in call.side_calls.iter().filter(|side| side.purpose == Purpose::RecordedSummary) {
            spend.context += summary.usage.context();
            spend.billed += summary.usage;
        }
        for (tariff, usage, is_measured) in [own].into_iter().chain(beside) {
            let amount = tariff.share(usage, call.time);
            spend.amount += amount;
            if tariff.is_priced && is_measured {
                spend.known_dollars += amount;
            } else {
                spend.unknown_calls = 1;
            }
        }
        spend
    }

    /// The whole in dollars, if all of it is known in them.
    pub(crate) fn cost(&self) -> Option<f64> {
        self.dollars(self.amount)
    }

    /// An amount in dollars, if all of this was known in them.
    pub(crate) fn dollars(&self, amount: f64) -> Option<f64> {
        (self.unknown_calls == 0).then(|| rounded(amount))
    }

    pub(crate) fn share(&self, amount: f64) -> f64 {
        if self.amount > 0.0 { rounded(amount / self.amount) } else { 0.0 }
    }
}

impl Add for Spend {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.calls += other.calls;
        self.context += other.context;
        self.billed += other.billed;
        self.amount += other.amount;
        self.known_dollars += other.known_dollars;
        self.unknown_calls += other.unknown_calls;
        self
    }
}

impl Sum for Spend {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}
