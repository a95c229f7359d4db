//! What a bill lacks, and how it compares with the client's own total.

use super::spend::Spend;
use crate::facts::prices::rounded;
use crate::model::figure::{dollars, plural};
use crate::model::{Notice, Notices};
use crate::report::sessions::TotalComparison;
use crate::timeline::history::BilledSession;
use crate::timeline::{Call, Depth, Subagent, Timeline};

/// Two totals that are closer than this share agree.
const CLOSE: f64 = 0.01;
/// Any session has a reply that was interrupted. More unfinished ones than this share are the client's doing.
const INTERRUPTED_SHARE: f64 = 0.05;

/// A session as it is billed.
pub(crate) struct Billed<'a, D> {
    timeline: &'a Timeline,
    /// For each call, whether it is billed. `None` when all are.
    counts: Option<&'a [bool]>,
    subagents: &'a [Subagent<D>],
}

impl<'a, D: Depth> Billed<'a, D> {
    pub(crate) fn alone(timeline: &'a Timeline, subagents: &'a [Subagent<D>]) -> Self {
        Self { timeline, counts: None, subagents }
    }

    pub(crate) fn all(sessions: &'a [BilledSession<D>]) -> Vec<Self> {
        let billed = |session: &'a BilledSession<D>| Self {
            counts: Some(&session.counts),
            ..Self::alone(session.timeline.as_ref(), &session.subagents)
        };
        sessions.iter().map(billed).collect()
    }

    fn calls(&self) -> impl Iterator<Item = &'a Call> + use<'a, D> {
        self.timeline.calls_where(self.counts)
    }

    /// Gives `None` where the client's total covers other calls too: those of a parent, or of another period.
    fn client_total(&self) -> Option<TotalComparison> {
        let is_whole = self.timeline.is_fresh() && self.counts.is_none_or(|counts| !counts.contains(&false));
        let total = self.timeline.client_total.as_ref().filter(|_| is_whole)?;
        let spend = Spend::of(self.timeline, self.calls()) + Spend::of_subagents(self.timeline, self.subagents);
        Some(TotalComparison { sessions: 1, total: total.dollars, billed: spend.cost(), is_guessed: total.is_guessed })
    }

    /// Early clients wrote a subagent's calls into the session's own file.
    fn missing_subagents(&self) -> usize {
        let launches: usize = self.calls().map(|call| call.launches).sum();
        if self.timeline.asides.is_empty() { launches.saturating_sub(self.subagents.len()) } else { 0 }
    }
}

/// Gives `None` when no session records a total.
pub(crate) fn client_total<D: Depth>(sessions: &[Billed<D>]) -> Option<TotalComparison> {
    let sum = sessions.iter().filter_map(Billed::client_total).reduce(|sum, own| TotalComparison {
        sessions: sum.sessions + own.sessions,
        total: sum.total + own.total,
        billed: sum.billed.zip(own.billed).map(|(sum, own)| sum + own),
        is_guessed: sum.is_guessed || own.is_guessed,
    })?;
    Some(TotalComparison { total: rounded(sum.total), billed: sum.billed.map(rounded), ..sum })
}

pub(crate) fn tell<D: Depth>(sessions: &[Billed<D>], notices: &mut Notices) {
    let agents = || sessions.iter().flat_map(|session| session.subagents);
    let timelines =
        sessions.iter().map(|session| session.timeline).chain(agents().map(|agent| agent.timeline.as_ref()));
    notices.extend(timelines.flat_map(Timeline::models).filter_map(|(model, tariff)| tariff.notice(model)));

    let missing: usize = sessions.iter().map(Billed::missing_subagents).sum();
    if missing > 0 {
        let uses = plural(missing, "use");
        let message = message!(
            "no subagent's transcript was found for {} of the Agent tool, so the bill lacks their calls",
            uses
        );
        notices.push(Notice::new("subagents-missing", message).of_flaw("missing subagents"));
    }

    let is_unfinished = |call: &&Call| call.is_measured && !call.is_output_final;
    let of_agents = agents().flat_map(Subagent::counted_calls).filter(is_unfinished).count();
    let main = || sessions.iter().flat_map(Billed::calls);
    let of_main = main().filter(is_unfinished).count();
    if of_agents > 0 || of_main as f64 > INTERRUPTED_SHARE * main().count() as f64 {
        let whose = (of_agents > 0).then(|| message!(" ({} of subagents)", of_agents));
        let calls = plural(of_main + of_agents, "call");
        let message = message!("{}{} never got the final usage, so the bill lacks most of their output", calls, whose);
        notices.push(Notice::new("output-missing", message).of_flaw("missing output counts"));
    }

    notices.extend(client_total(sessions).and_then(difference));
}

fn difference(TotalComparison { sessions, total, billed, is_guessed }: TotalComparison) -> Option<Notice> {
    let billed = billed.filter(|billed| !is_guessed && (total - billed).abs() > CLOSE * total)?;
    let cause = if total > billed {
        "it also counts requests that leave no record, such as searches of the web"
    } else {
        "its prices differ"
    };
    let message = message!(
        "Claude Code's own total for {} is {}, and the bill {}: {}",
        plural(sessions, "session"),
        dollars(total),
        dollars(billed),
        cause
    );
    Some(Notice::new("client-total-differs", message).of_flaw("a total of its own"))
}
