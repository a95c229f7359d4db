//! The rules for breaks. Each goes by what is known at its moment, and is priced with its false alarms.

use super::{Candidate, Remedy};
use crate::advise::whatif::{Bench, Change, Thread};
use crate::facts::habits::{LARGE_AT_TURN_END, LARGE_WHEN_COLD};
use crate::model::Message;
use crate::model::figure::{dollars, fraction, plural};
use crate::model::size::short;
use crate::report::profile::RebuildCause;
use crate::report::review::Way;

const REMINDER: &str = " After `ctxplan setup`, the status line tells you when, with the price.";

pub(super) fn rules(bench: &Bench) -> Vec<Candidate> {
    let cold_restarts = cold_restarts(bench);
    let rule = |id: &'static str, title, evidence, drawback: &'static str, command: &'static str, change| Candidate {
        id: id.into(),
        title,
        evidence,
        drawback: message!("{}{}", drawback, bench.facts.agent.abilities().has_hooks.then_some(REMINDER)),
        way: Way::Habit,
        command: Some(command.into()),
        remedy: Remedy::of_change(change),
        ..Candidate::default()
    };
    let at_turn_ends = rule(
        "turn-ends",
        message!("Type /compact when a turn ends above {}", short(LARGE_AT_TURN_END)),
        Some("the cache is still warm, and later calls carry less".into()),
        "Each compaction loses detail, and one after the last turn is wasted, which is counted.",
        "/compact",
        Change::CompactAtTurnEnds(LARGE_AT_TURN_END),
    );
    let on_return = rule(
        "breaks",
        message!("Type /compact on returning to a cold session above {}", short(LARGE_WHEN_COLD)),
        cold_restarts.clone(),
        "Each compaction loses detail, and you wait for it.",
        "/compact",
        Change::CompactAfterBreaks(LARGE_WHEN_COLD),
    );
    let afresh = rule(
        "fresh-start",
        message!("After an hour away, restart a session above {} from its opener", short(LARGE_WHEN_COLD)),
        cold_restarts.clone(),
        "The new session knows only what the opener carries.",
        "ctxplan plan --print opener",
        Change::ClearAfterBreaks(LARGE_WHEN_COLD),
    );
    if cold_restarts.is_some() { vec![at_turn_ends, on_return, afresh] } else { vec![at_turn_ends] }
}

fn cold_restarts(bench: &Bench) -> Option<Message> {
    let after_pauses =
        || bench.sessions().flat_map(Thread::rebuilds).filter(|rebuild| rebuild.cause == RebuildCause::Idle);
    let (restarts, amount) = (after_pauses().count(), after_pauses().map(|rebuild| rebuild.amount).sum());
    let cost = bench.bill.dollars(amount).map_or_else(|| fraction(bench.bill.share(amount)), dollars);
    (restarts > 0).then(|| message!("{} cost {}", plural(restarts, "cold restart"), cost))
}
