//! One session under one scenario.

use super::edits::{CallEdit, Delegation, Pause, UserMove};
use super::recount::Recount;
use super::script::{CacheState, RecordedCompaction, Script, ScriptedCall};
use super::{Aftermath, ReplayTrigger, Scenario};
use crate::facts::cache::{IDLE_COMPACTION_SECONDS, Lifetime};
use crate::facts::habits::{LEAST_FREED, SITTING_GAP_SECONDS};
use crate::facts::sizes::HAND_OFF;
use crate::model::{Tokens, Usage};
use crate::read::event::CompactionCause;

/// The client gives up after this many compactions in a row that each come within `QUICK_CALLS` of the last.
const QUICK_COMPACTIONS: usize = 3;
const QUICK_CALLS: usize = 3;
/// What the model writes to call a tool once more.
const EXTRA_OUTPUT: f64 = 100.0;

/// A request to the API, by the index of the recorded call that it is or stands beside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ApiRequest {
    Call(usize),
    Summary(usize),
    /// The price of a change: a subagent's call, a hand-off note, a further use of a tool.
    Aside(usize),
}

impl ApiRequest {
    pub(crate) fn call(self) -> usize {
        let (Self::Call(call) | Self::Summary(call) | Self::Aside(call)) = self;
        call
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ReplayOutcome {
    /// The calls before which it compacts or clears, in order.
    pub(super) cuts: Vec<usize>,
    pub(crate) compactions: Vec<ReplayedCompaction>,
    /// The calls of those that the trigger caused, and that are not the record's.
    pub(crate) triggered: Vec<usize>,
    /// The calls before which a rule started afresh.
    pub(crate) fresh_starts: Vec<usize>,
    pub(crate) thrashes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ReplayedCompaction {
    /// The call that follows it.
    pub(crate) call: usize,
    pub(crate) wait_seconds: u64,
    /// Whether another window would move it.
    pub(crate) is_by_window: bool,
}

impl Script {
    /// Hands each request that the session would make to `send`.
    pub(crate) fn run(&self, scenario: &Scenario, send: impl FnMut(ApiRequest, &Usage)) -> ReplayOutcome {
        let startup = self.startup.changed_by(scenario.edits.startup);
        let mut run = RunningReplay {
            script: self,
            scenario,
            send,
            outcome: ReplayOutcome::default(),
            startup,
            startup_scale: startup.float() / self.startup.max(Tokens(1)).float(),
            context: Tokens::ZERO,
            put_off: None,
            recount: Recount::default(),
            has_left_record: false,
            summary_hour_share: 0.0,
            agent: None,
        };
        self.steps.iter().enumerate().for_each(|(index, step)| run.step(index, step));
        self.steps.last().into_iter().for_each(|last| run.part(self.steps.len() - 1, last));
        run.outcome
    }
}

struct RunningReplay<'a, Send> {
    script: &'a Script,
    scenario: &'a Scenario<'a>,
    send: Send,
    outcome: ReplayOutcome,
    startup: Tokens,
    /// How the startup load compares with the recorded one.
    startup_scale: f64,
    context: Tokens,
    /// The trigger of a recorded compaction that this run had not yet reached.
    put_off: Option<Tokens>,
    recount: Recount,
    /// Whether the latest recorded compaction was left out, and with it the reading that it caused.
    has_left_record: bool,
    /// The share of what a summary's request would write now that is cached for an hour.
    summary_hour_share: f64,
    /// A subagent at work, with its context.
    agent: Option<(Delegation, Tokens)>,
}

/// A call as it would be made, if nothing came before it.
#[derive(Clone, Copy)]
struct NextCall {
    index: usize,
    step: ScriptedCall,
    growth: i64,
    grown: Tokens,
    /// What the client adds for earlier thinking.
    recount: Tokens,
}

impl<Send: FnMut(ApiRequest, &Usage)> RunningReplay<'_, Send> {
    fn step(&mut self, index: usize, recorded: &ScriptedCall) {
        let edit = self.scenario.edits.of(index);
        let mut step = self.under_lifetime(recorded);
        self.summary_hour_share = self.scenario.edits.summary_lifetime.map_or(recorded.hour_share, hour_share);
        step.output = step.output.changed_by(edit.output);
        let mut growth = step.growth + edit.growth - if self.has_left_record { step.reread } else { 0 };
        if index == 0 {
            growth += self.scenario.edits.startup;
        }
        if let Some((delegation, _)) = self.agent {
            self.work_as_agent(index, &step, growth);
            if index < delegation.last_call {
                return;
            }
            self.agent = None;
            (growth, step.cut) = ((delegation.brief + delegation.report).signed(), None);
            step.cache =
                if delegation.outlasts_cache { CacheState::Cold { read: Tokens::ZERO } } else { CacheState::default() };
        }
        let floor = self.startup.min(self.context).min(step.context.changed_by(self.scenario.edits.startup));
        let next = NextCall {
            index,
            step,
            growth,
            grown: self.context.changed_by(growth).max(floor),
            recount: self.recount.earlier,
        };
        let restarted = self.restart(&next, edit);
        if restarted.is_some() {
            self.recount = Recount::default();
        }
        self.recount.call(step.recounted, step.follows_message);
        let mut request = restarted.unwrap_or_else(|| self.onward(&next));
        if let Some(&delegation) = edit.delegation.as_deref() {
            self.launch(index, &step, delegation);
            request.output = delegation.brief;
        }
        (self.send)(ApiRequest::Call(index), &request);
        self.context = request.context();
        if edit.extra_calls > 0.0 {
            let cache_read = Tokens::from_float(self.context.float() * edit.extra_calls);
            let output = Tokens::from_float(EXTRA_OUTPUT * edit.extra_calls);
            (self.send)(ApiRequest::Aside(index), &Usage { cache_read, output, ..Usage::default() });
        }
    }

    fn under_lifetime(&self, recorded: &ScriptedCall) -> ScriptedCall {
        let Some(lifetime) = self.scenario.edits.lifetime else { return *recorded };
        let cache = match recorded.cache {
            CacheState::Cold { .. } if recorded.has_only_lapsed && recorded.pause <= lifetime.seconds() => {
                CacheState::default()
            }
            CacheState::Warm { .. } if recorded.pause > lifetime.seconds() && lifetime != recorded.lifetime => {
                CacheState::Cold { read: Tokens::ZERO }
            }
            cache => cache,
        };
        ScriptedCall { cache, lifetime, hour_share: hour_share(lifetime), ..*recorded }
    }

    fn onward(&self, next: &NextCall) -> Usage {
        next.step.request(next.grown, self.read(&next.step, self.context, next.grown))
    }

    fn read(&self, step: &ScriptedCall, last_context: Tokens, context: Tokens) -> Tokens {
        match step.cache {
            CacheState::Cold { read } => Tokens::from_float(read.float() * self.startup_scale.min(1.0)),
            CacheState::Warm { shortfall } => last_context.min(context - step.input).changed_by(-shortfall),
        }
    }

    /// The call, if a compaction or a `/clear` comes before it.
    fn restart(&mut self, next: &NextCall, edit: &CallEdit) -> Option<Usage> {
        if next.index == 0 {
            return None;
        }
        let wait_seconds = self.scenario.aftermath.priors.seconds.middle;
        let by_hand = ReplayedCompaction { call: next.index, wait_seconds, is_by_window: false };
        let cut = self.script.cut_before(&next.step);
        let recorded = cut.filter(|cut| edit.before.is_none() && self.repeats(next, cut));
        self.has_left_record |= cut.is_some_and(|cut| cut.cause.is_window()) && recorded.is_none();
        Some(match (edit.before, recorded) {
            (Some(UserMove::Clear { note, reread }), _) => self.clear(next, note, reread),
            (Some(UserMove::Compact), _) => self.compact(next, self.compacted(next), by_hand),
            (None, Some(cut)) => {
                self.has_left_record = false;
                let tail = if cut.keeps_tail { edit.growth } else { 0 };
                let after = cut.after.changed_by(self.scenario.edits.startup + tail);
                let wait_seconds = cut.wait_seconds.unwrap_or(wait_seconds);
                match cut.cause {
                    CompactionCause::Idle => self.compact_while_away(next, after, 0),
                    cause => self.compact(
                        next,
                        after,
                        ReplayedCompaction { wait_seconds, is_by_window: cause.is_window(), ..by_hand },
                    ),
                }
            }
            _ if let Some(request) = self.follow_a_rule(next, edit, by_hand) => request,
            _ if self.is_due(next) => {
                self.outcome.trigger(next.index);
                self.compact(next, self.compacted(next), ReplayedCompaction { is_by_window: true, ..by_hand })
            }
            _ => return None,
        })
    }

    /// Whether a recorded compaction takes place here too.
    fn repeats(&mut self, next: &NextCall, cut: &RecordedCompaction) -> bool {
        match self.scenario.triggers[next.step.model] {
            _ if cut.cause == CompactionCause::Idle => !self.scenario.edits.drops_idle_compactions,
            _ if !cut.cause.is_window() => true,
            ReplayTrigger::Set(_) => false,
            ReplayTrigger::Recorded(own) => {
                let trigger = own.map_or(cut.reached, |own| own.clamp(cut.passed.min(cut.reached), cut.reached));
                self.put_off = Some(trigger);
                next.as_the_client_sees() >= trigger
            }
        }
    }

    fn is_due(&self, next: &NextCall) -> bool {
        let size = next.as_the_client_sees();
        match self.scenario.triggers[next.step.model] {
            ReplayTrigger::Set(trigger) => size >= trigger,
            ReplayTrigger::Recorded(own) => {
                let recorded = next.step.context.changed_by(-next.step.unseen) + next.step.recorded_recount;
                self.put_off.or(own).is_some_and(|trigger| size >= trigger && recorded < trigger)
            }
        }
    }

    /// The call, if a rule sheds the context in the pause before it.
    fn follow_a_rule(&mut self, next: &NextCall, edit: &CallEdit, by_hand: ReplayedCompaction) -> Option<Usage> {
        let step = &next.step;
        let has_lapsed = step.pause > step.lifetime.seconds();
        let has_come = |pause: &Pause| match pause {
            Pause::Foreseen => has_lapsed && matches!(step.cache, CacheState::Cold { .. }),
            Pause::Idle { .. } => step.has_idled_in_terminal && step.pause >= IDLE_COMPACTION_SECONDS,
            Pause::TurnEnd => true,
            Pause::Lapsed => has_lapsed,
            Pause::NewSitting { .. } => has_lapsed && step.pause >= SITTING_GAP_SECONDS,
        };
        let pause = self.rules_reached().filter(|_| step.opens_request).find(has_come)?;
        let after = self.compacted(next);
        Some(match pause {
            Pause::Foreseen | Pause::Idle { .. } => self.compact_while_away(next, after, 0),
            Pause::TurnEnd => self.compact_while_away(next, after, by_hand.wait_seconds.saturating_sub(step.pause)),
            Pause::Lapsed => self.compact(next, after, by_hand),
            Pause::NewSitting { calls } => self.start_afresh(next, edit.fresh_reread, calls),
        })
    }

    /// The pauses of the rules for which the context is large enough. Nobody compacts to free next to nothing.
    fn rules_reached(&self) -> impl Iterator<Item = Pause> {
        let least = self.startup + self.scenario.aftermath.priors.restored.middle + LEAST_FREED;
        let rules = self.scenario.edits.pause_rules.iter();
        rules.filter(move |rule| self.context >= rule.least_context.max(least)).map(|rule| rule.pause)
    }

    /// A rule cannot know that a turn was the last, so it pays for a summary that nothing uses.
    fn part(&mut self, index: usize, last: &ScriptedCall) {
        let fires = |pause| matches!(pause, Pause::TurnEnd | Pause::Idle { is_left_open: true });
        if self.rules_reached().any(fires) {
            let output = self.scenario.case.of(self.scenario.aftermath.priors.summary);
            (self.send)(ApiRequest::Summary(index), &Usage { output, ..last.request(self.context, self.context) });
            self.outcome.compactions.push(ReplayedCompaction { call: index + 1, wait_seconds: 0, is_by_window: false });
        }
    }

    /// The context after a compaction that is not the record's.
    fn compacted(&self, next: &NextCall) -> Tokens {
        let (Aftermath { priors, keeps_tail, .. }, case) = (*self.scenario.aftermath, self.scenario.case);
        let tail = if keeps_tail { Tokens::from_signed(next.growth) } else { Tokens::ZERO };
        self.startup + case.of(priors.restored) + case.of(priors.reread) + tail
    }

    fn compact(&mut self, next: &NextCall, after: Tokens, compacted: ReplayedCompaction) -> Usage {
        self.summarise(self.onward(next), compacted);
        next.step.request(after, self.scenario.aftermath.priors.cached_prefix(self.startup))
    }

    /// The summary finds the cache warm, and the call after the pause finds it as it would have.
    fn compact_while_away(&mut self, next: &NextCall, after: Tokens, wait_seconds: u64) -> Usage {
        let compacted = ReplayedCompaction { call: next.index, wait_seconds, is_by_window: false };
        self.summarise(next.step.request(self.context, self.context), compacted);
        self.afresh(&next.step, after)
    }

    /// The first call of a new context, which finds at most the startup load's prefix in the cache.
    fn afresh(&self, step: &ScriptedCall, context: Tokens) -> Usage {
        step.request(context, self.read(step, self.scenario.aftermath.priors.cached_prefix(self.startup), context))
    }

    fn summarise(&mut self, request: Usage, compacted: ReplayedCompaction) {
        let output = self.scenario.case.of(self.scenario.aftermath.priors.summary);
        let cache_write_1h = Tokens::from_float(request.cache_write.float() * self.summary_hour_share);
        (self.send)(ApiRequest::Summary(compacted.call), &Usage { output, cache_write_1h, ..request });
        self.outcome.compactions.push(compacted);
        self.outcome.cuts.push(compacted.call);
        self.put_off = None;
    }

    /// The note is written when the earlier work ends, and so from a warm cache.
    fn clear(&mut self, next: &NextCall, note: Tokens, reread: Tokens) -> Usage {
        (self.send)(
            ApiRequest::Aside(next.index),
            &Usage { output: note, ..next.step.request(self.context, self.context) },
        );
        self.outcome.cuts.push(next.index);
        self.afresh(&next.step, self.startup + note + reread + Tokens::from_signed(next.growth))
    }

    /// The opener is made without a call, so the old context is never sent again.
    fn start_afresh(&mut self, next: &NextCall, reread: Tokens, calls: u64) -> Usage {
        let context = (self.startup + HAND_OFF + reread + Tokens::from_signed(next.growth)).min(next.grown);
        let search = Usage { cache_read: context, output: Tokens::from_float(EXTRA_OUTPUT), ..Usage::default() };
        (0..calls).for_each(|_| (self.send)(ApiRequest::Aside(next.index), &search));
        self.outcome.cuts.push(next.index);
        self.outcome.fresh_starts.push(next.index);
        self.put_off = None;
        self.afresh(&next.step, context)
    }

    fn launch(&mut self, index: usize, step: &ScriptedCall, delegation: Delegation) {
        let context = self.startup + delegation.brief + delegation.reread;
        (self.send)(
            ApiRequest::Aside(index),
            &ScriptedCall { hour_share: 0.0, ..*step }.request(context, Tokens::ZERO),
        );
        self.agent = Some((delegation, context));
    }

    fn work_as_agent(&mut self, index: usize, step: &ScriptedCall, growth: i64) {
        let Some((delegation, context)) = self.agent else { return };
        self.has_left_record |= step.cut.is_some();
        let output = if index == delegation.last_call { delegation.report } else { step.output };
        let step = ScriptedCall { hour_share: 0.0, output, ..*step };
        let next = NextCall {
            index,
            step,
            growth,
            grown: context.changed_by(growth).max(self.startup),
            recount: Tokens::ZERO,
        };
        let mut request = step.request(next.grown, self.read(&step, context, next.grown));
        let trigger = match self.scenario.triggers[step.model] {
            ReplayTrigger::Set(trigger) => Some(trigger),
            ReplayTrigger::Recorded(own) => own,
        };
        if trigger.is_some_and(|trigger| next.grown >= trigger) {
            let output = self.scenario.case.of(self.scenario.aftermath.priors.summary);
            (self.send)(ApiRequest::Aside(index), &Usage { output, ..request });
            request = step.request(self.compacted(&next), Tokens::ZERO);
        }
        (self.send)(ApiRequest::Aside(index), &request);
        self.agent = Some((delegation, request.context()));
    }
}

fn hour_share(lifetime: Lifetime) -> f64 {
    f64::from(lifetime == Lifetime::Hour)
}

impl NextCall {
    /// The client has only estimated what came since the last call.
    fn as_the_client_sees(&self) -> Tokens {
        let kept = (self.growth as f64 / self.step.growth.max(1) as f64).clamp(0.0, 1.0);
        let unseen =
            if self.growth == self.step.growth { self.step.unseen } else { (self.step.unseen as f64 * kept) as i64 };
        self.grown.changed_by(-unseen) + self.recount
    }
}

impl ReplayOutcome {
    fn trigger(&mut self, call: usize) {
        self.triggered.push(call);
        let Some(latest) = self.triggered.last_chunk::<{ QUICK_COMPACTIONS + 1 }>() else { return };
        self.thrashes |= latest.windows(2).all(|pair| pair[1] - pair[0] <= QUICK_CALLS);
    }
}

impl ScriptedCall {
    fn request(&self, context: Tokens, read: Tokens) -> Usage {
        let input = self.input.min(context);
        let cache_read = read.min(context - input);
        let cache_write = context - input - cache_read;
        let (input, cache_write) = if self.lifetime == Lifetime::Automatic {
            (input + cache_write, Tokens::ZERO)
        } else {
            (input, cache_write)
        };
        let cache_write_1h = Tokens::from_float(cache_write.float() * self.hour_share);
        Usage {
            input,
            cache_write,
            cache_write_1h,
            cache_read,
            output: self.output,
            is_fast: self.is_fast,
            is_in_us: self.is_in_us,
        }
    }
}
