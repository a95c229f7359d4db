//! Compact, clear or carry on. Money is not all: a compaction in mid-task costs detail that is still needed.

use super::PlanInputs;
use super::economics::{Payback, PricedMoment};
use crate::facts::habits::{LEAST_FREED, NEARLY_FULL, WORTHWHILE_CALLS};
use crate::facts::prices::Priors;
use crate::facts::sizes::HAND_OFF;
use crate::model::figure::plural;
use crate::model::size::short;
use crate::model::time::seconds_between;
use crate::model::{Message, Tokens};
use crate::report::plan::{AdvisedAction, After, BeforeBreak, NextStep, RestartOption};
use crate::report::profile::WindowShape;
use crate::timeline::work::{TestVerdict, Work};

pub(super) fn next_step(inputs: &PlanInputs, priors: &Priors, after: &After, shape: WindowShape) -> NextStep {
    let (analysis, about) = (inputs.analysis, &inputs.about);
    let timeline = &analysis.timeline;
    let (last_call, lifetime) = (timeline.calls.last(), timeline.evidence.cache_lifetime);
    let idle = last_call.filter(|_| !timeline.is_past).and_then(|call| seconds_between(call.end, Some(inputs.now)));
    let billed_at = timeline.models().find(|(model, _)| model.id == inputs.model.id).map(|(_, tariff)| tariff);
    let situation = PricedMoment {
        tariff: billed_at.unwrap_or(analysis.facts.prices.tariff(inputs.model)),
        priors,
        context: about.context_tokens,
        startup: after.startup,
        after_compaction: after.total,
        cache_lifetime: lifetime,
        is_cold: false,
        is_fast: last_call.is_some_and(|call| call.usage.is_fast),
    };
    let lapsed = PricedMoment { is_cold: idle > Some(lifetime.seconds()), ..situation };
    let (compact, clear) = (lapsed.compact(), lapsed.clear(HAND_OFF));
    let frees_enough = about.context_tokens >= after.total + LEAST_FREED;
    let is_nearly_full = about.tokens_left < NEARLY_FULL && frees_enough;
    let (action, reason) =
        choose(&timeline.talk.work, shape, (compact, clear), frees_enough, is_nearly_full.then_some(about.tokens_left));
    let pause = situation.before_break();
    NextStep {
        break_even_calls: if action == AdvisedAction::Clear {
            clear.break_even_calls
        } else {
            compact.break_even_calls
        },
        action,
        reason,
        compact: choice(compact),
        clear: choice(clear),
        before_break: BeforeBreak {
            cache_seconds: lifetime.seconds(),
            compact_first_cost: pause.compact_first,
            carry_on_cost: pause.carry_on,
            saving: pause.saving,
        },
    }
}

fn choice(payback: Payback) -> RestartOption {
    RestartOption {
        context_after: payback.context_after,
        reread_tokens: payback.reread,
        break_even_calls: payback.break_even_calls,
        cost: payback.cost,
        cost_saved_per_call: payback.saving_per_call,
    }
}

fn choose(
    work: &Work,
    shape: WindowShape,
    (compact, clear): (Payback, Payback),
    frees_enough: bool,
    last_tokens: Option<Tokens>,
) -> (AdvisedAction, Message) {
    let recovered = |payback: Payback| {
        payback.break_even_calls.map(|calls| message!(" (the cost is recovered in {})", plural(calls as usize, "call")))
    };
    let pays = frees_enough && compact.break_even_calls.is_some_and(|calls| calls <= WORTHWHILE_CALLS);
    let (is_at_rest, state) = state_of_work(work);
    let has_more_to_do = work.is_mid_turn || work.tasks.iter().any(|task| task.is_open());
    let is_finished = is_at_rest && work.is_committed() && !has_more_to_do;
    match last_tokens {
        _ if (pays || last_tokens.is_some()) && is_finished && shape == WindowShape::History => (
            AdvisedAction::Clear,
            message!("{}, and the window is mostly history: start afresh{}.", state, recovered(clear)),
        ),
        _ if (pays || last_tokens.is_some()) && is_at_rest => {
            (AdvisedAction::Compact, message!("{}: a good moment to compact{}.", state, recovered(compact)))
        }
        Some(left) => {
            let reason = message!(
                "{}, but only {} is left: compact after the next commit or passing test, or now if that is far off.",
                state,
                short(left)
            );
            (AdvisedAction::Compact, reason)
        }
        None if pays => (
            AdvisedAction::CarryOn,
            message!("{}: carry on, and compact after the next commit or passing test{}.", state, recovered(compact)),
        ),
        None => {
            let reason = match compact.break_even_calls.filter(|_| frees_enough) {
                Some(calls) => message!(
                    "Carry on: a compaction would need {} to recover its cost.",
                    plural(calls as usize, "more call")
                ),
                None => "Carry on: a compaction would free too little to pay for itself.".into(),
            };
            (AdvisedAction::CarryOn, reason)
        }
    }
}

/// Whether the work is at a point where detail can go, and that in words.
fn state_of_work(work: &Work) -> (bool, Message) {
    let fresh_verdict = work.test.as_ref().filter(|test| test.is_fresh()).map(|test| test.verdict);
    let has_failed_since_commit = work.test.as_ref().is_some_and(|test| {
        test.verdict == TestVerdict::Failed && work.commits.last().is_none_or(|commit| commit.line < test.line)
    });
    let (is_at_rest, words) = match (fresh_verdict, work.uncommitted_files()) {
        _ if has_failed_since_commit => (false, "The last test run failed"),
        (Some(TestVerdict::Passed), _) if work.is_committed() => (true, "Tests pass and the work is committed"),
        _ if work.is_committed() && !work.is_mid_task() => (true, "The work is committed"),
        (Some(TestVerdict::Passed), _) => (true, "Tests pass"),
        (_, 0) if work.is_mid_task() => (false, "A task is under way"),
        (_, 0) => (true, "No change is pending"),
        (_, files) => {
            return (false, message!("Changes to {} are neither tested nor committed", plural(files, "file")));
        }
    };
    (is_at_rest, words.into())
}
