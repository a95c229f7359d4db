//! The window that a model has today, and whether its sessions compact where the settings say they should.

use std::cmp::Reverse;

use jiff::Timestamp;

use crate::advise::AdviceInputs;
use crate::advise::whatif::ModelUse;
use crate::agents::threshold::{Decider, Threshold};
use crate::model::size::short;
use crate::model::{Message, Tokens};
use crate::read::settings::Settings;
use crate::report::tune::Observed;
use crate::timeline::Costs;
use crate::timeline::limits::{Limits, WindowSource};

/// The client compacts on an estimate, so triggers this close are the same one.
const SAME_WITHIN: Tokens = Tokens(5000);

#[derive(Clone)]
pub(crate) struct Today {
    pub(crate) limit: Tokens,
    /// The largest window that can be set.
    pub(crate) widest: Tokens,
    pub(crate) window: Tokens,
    pub(crate) trigger: Option<Tokens>,
    /// Whether the user chose it, and not the client.
    pub(crate) is_chosen: bool,
    /// Where the window comes from, to follow "from".
    pub(crate) reason: Message,
    pub(crate) observed: Option<Observed>,
}

impl Today {
    /// The settings are those of the project in which the model last ran.
    pub(super) fn of(used: &ModelUse, inputs: &AdviceInputs) -> Self {
        let (facts, premise) = (inputs.bench.facts.compaction(None), &inputs.bench.premise);
        let configured = Threshold::new(&used.model, facts, used.latest.settings, premise.window);
        let Threshold { limit, window, trigger, is_switched_off, .. } = configured;
        let widest = Threshold::new(&used.model, facts, used.latest.settings, Some(limit)).window;
        let today = Self {
            widest,
            limit,
            window: if is_switched_off { limit } else { window },
            trigger,
            is_chosen: configured.is_explicit(),
            reason: configured.describe(),
            observed: observed(&configured, used, inputs),
        };
        let Some(Limits { limit, window, trigger, .. }) = ran_under(&configured, used, inputs) else { return today };
        let widest = if limit > today.limit { limit } else { widest };
        Self { limit: limit.max(today.limit), widest, window, trigger, reason: "your latest sessions".into(), ..today }
    }
}

/// What one session shows of its trigger.
struct Sighting {
    tokens: Tokens,
    is_lower_bound: bool,
    time: Option<Timestamp>,
}

/// The limits that the model's latest sessions show, where they are not the configured ones and no newer setting is.
fn ran_under(configured: &Threshold, used: &ModelUse, inputs: &AdviceInputs) -> Option<Limits> {
    let own = inputs.history.sessions.iter().filter(|session| session.limits.model.id == used.model.id);
    let own = own.filter(|session| session.timeline.takes_settings());
    let mut timelines: Vec<&Costs> = own.map(|session| &session.timeline).collect();
    timelines.sort_by_key(|timeline| Reverse(timeline.ended()));
    // What a client with other defaults did says nothing of today.
    let defaults = timelines.first()?.client.model_default_windows;
    let alike = timelines.iter().take_while(|timeline| timeline.client.model_default_windows == defaults);
    let shows_its_window = |(_, limits): &(_, Limits)| limits.source != WindowSource::Default;
    let (timeline, limits) = alike.map(|timeline| (timeline, by_itself(timeline, inputs))).find(shows_its_window)?;
    let is_set_since = match configured.source {
        Decider::Settings(_) => inputs.windows_written.get(&used.latest.timeline.project).copied() > timeline.ended(),
        _ => configured.is_explicit(),
    };
    let fits = match limits.source {
        WindowSource::Peak => {
            configured.trigger.is_none_or(|trigger| timeline.passing(trigger + SAME_WITHIN).is_none())
        }
        _ => limits.window.abs_diff(configured.window) <= SAME_WITHIN * 2,
    };
    (!is_set_since && !fits).then_some(limits)
}

/// The limits that a session shows, whatever today's settings say.
fn by_itself(timeline: &Costs, inputs: &AdviceInputs) -> Limits {
    Limits::recorded(&timeline.evidence, inputs.bench.facts, &Settings::default())
}

/// How the model's latest sessions disagree with the configured trigger, if they do.
fn observed(configured: &Threshold, used: &ModelUse, inputs: &AdviceInputs) -> Option<Observed> {
    let trigger = configured.trigger?;
    let timelines = inputs.history.sessions.iter().map(|session| &session.timeline);
    let mut sightings: Vec<Sighting> =
        timelines.filter_map(|timeline| sighting(timeline, trigger, used, inputs)).collect();
    sightings.sort_by_key(|sighting| Reverse(sighting.time));
    let latest = sightings.first().filter(|latest| latest.tokens.abs_diff(trigger) > SAME_WITHIN)?;
    let is_alike = |earlier: &&Sighting| match (latest.is_lower_bound, earlier.is_lower_bound) {
        (false, false) => earlier.tokens.abs_diff(latest.tokens) <= SAME_WITHIN,
        (false, true) => earlier.tokens <= latest.tokens + SAME_WITHIN,
        (true, _) => earlier.tokens > trigger + SAME_WITHIN,
    };
    let since = sightings.iter().take_while(is_alike).last()?.time;
    let when = since.map(|time| message!("since {} ", inputs.clock.time_zone.to_datetime(time).date()));
    let seen = match latest {
        Sighting { is_lower_bound: true, tokens, .. } => {
            message!("have gone on past it, the latest to {}", short(*tokens))
        }
        Sighting { tokens, .. } => message!("have compacted at about {}", short(*tokens)),
    };
    let message = message!(
        "The trigger would be {} (from {}), but {}your {} sessions {}. --window can name the window in force.",
        short(trigger),
        configured.describe(),
        when,
        used.model.name(),
        seen
    );
    Some(Observed { trigger_tokens: latest.tokens, is_lower_bound: latest.is_lower_bound, since, message })
}

fn sighting(timeline: &Costs, configured: Tokens, used: &ModelUse, inputs: &AdviceInputs) -> Option<Sighting> {
    let model = timeline.model_of(timeline.calls.last()?);
    if model.id != used.model.id {
        return None;
    }
    let window = by_itself(timeline, inputs);
    if let Some(tokens) = window.trigger.filter(|_| window.source == WindowSource::Compaction) {
        let latest = timeline.compactions.iter().rfind(|compaction| compaction.is_by_window());
        return Some(Sighting { tokens, is_lower_bound: false, time: latest.and_then(|compaction| compaction.time) });
    }
    let past =
        timeline.passing(configured + SAME_WITHIN + Tokens(1)).filter(|call| timeline.model_of(call).id == model.id)?;
    Some(Sighting { tokens: timeline.peak()?.context(), is_lower_bound: true, time: past.time })
}
