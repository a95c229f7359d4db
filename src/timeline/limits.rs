//! The one answer for a session's model, window and trigger. A transcript does not record them all, so they are inferred.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evidence::{Crossing, Evidence, Sightings};
use crate::agents::threshold::{Decider, NARROW_LIMIT, Threshold};
use crate::facts::Facts;
use crate::facts::compaction::CompactionFacts;
use crate::facts::models::ModelSpec;
use crate::model::size::short;
use crate::model::{Message, Notice, Tokens, Version};
use crate::read::settings::Settings;

/// The client's own estimate of what was added is a little off, so a trigger shows only this exactly.
const SLACK: Tokens = Tokens(2000);

/// What decided the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WindowSource {
    /// `--window`.
    Flag,
    /// The user's settings or environment.
    Settings,
    /// `/autocompact`, typed in this session.
    Command,
    /// Where the session compacted by itself.
    Compaction,
    /// The session grew past the size at which it would otherwise have compacted.
    Peak,
    /// The default for the model and client.
    Default,
}

/// What decides a session's limits, besides its transcript.
#[derive(Clone, Copy)]
pub(crate) struct LimitInputs<'a> {
    pub(crate) facts: &'a Facts,
    pub(crate) settings: &'a Settings,
    /// `--model` and `--window`.
    pub(crate) model: Option<&'a str>,
    pub(crate) window: Option<Tokens>,
}

/// What holds for a session's next call.
#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub(crate) model: ModelSpec,
    pub(crate) limit: Tokens,
    pub(crate) window: Tokens,
    pub(crate) trigger: Option<Tokens>,
    pub(crate) source: WindowSource,
    pub(crate) reason: Message,
    /// Set when the settings say one thing and the session shows another.
    pub(crate) conflict: Option<Conflict>,
}

#[derive(Clone, Debug)]
pub(crate) struct Conflict {
    /// The window that the session shows, and so ran under before.
    pub(crate) earlier_window: Tokens,
    pub(crate) earlier_trigger: Option<Tokens>,
    pub(crate) notice: Notice,
}

impl Limits {
    /// Takes the limits from the strongest evidence there is.
    pub(crate) fn of(evidence: &Evidence, conditions: LimitInputs) -> Self {
        let inference = Inference::new(evidence, conditions);
        let configured = inference.under(None);
        if conditions.window.is_some() {
            return inference.found(inference.under(conditions.window), WindowSource::Flag, "set by --window".into());
        }
        let is_outranked = matches!(configured.source, Decider::Variable(_)) || configured.is_switched_off;
        if let Some((line, window)) = evidence.seen.command.filter(|_| !is_outranked) {
            let reason = message!("set by /autocompact on line {}", line);
            return inference.found(inference.under(Some(window)), WindowSource::Command, reason);
        }
        if !configured.is_explicit() {
            return inference.unconfigured(configured, evidence.version);
        }
        let conflict = inference.contradiction(&configured).map(|seen| {
            let message = message!("the window is taken from {}, but {}", configured.describe(), seen);
            let earlier = Self::of(evidence, LimitInputs { settings: &Settings::default(), ..conditions });
            let notice = Notice::new("window-differs", message);
            Conflict { earlier_window: earlier.window, earlier_trigger: earlier.trigger, notice }
        });
        Self {
            conflict,
            ..inference.found(configured, WindowSource::Settings, message!("from {}", configured.describe()))
        }
    }

    /// What a session ran under. The flags say what to ask for, and have no part in that.
    pub(crate) fn recorded(evidence: &Evidence, facts: &Facts, settings: &Settings) -> Self {
        Self::of(evidence, LimitInputs { facts, settings, model: None, window: None })
    }

    /// The window that the recorded calls were made under.
    pub(crate) fn recorded_window(&self) -> Tokens {
        self.conflict.as_ref().map_or(self.window, |conflict| conflict.earlier_window)
    }

    pub(crate) fn recorded_trigger(&self) -> Option<Tokens> {
        self.conflict.as_ref().map_or(self.trigger, |conflict| conflict.earlier_trigger)
    }
}

impl LimitInputs<'_> {
    /// The model of the flag, else the session's, else that of the settings.
    pub(crate) fn model(&self, recorded: Option<&str>) -> ModelSpec {
        let flag = self.model.map(|name| self.settings.resolve_alias(name));
        let id = flag.or(recorded.map(str::to_owned)).or_else(|| self.settings.model());
        let id = id.as_deref().unwrap_or("default");
        // Older clients record only the provider's name for a model, such as an ARN.
        let mut overrides = self.settings.all(&["modelOverrides"]).filter_map(|(_, all)| all.as_object()).flatten();
        self.facts.model(overrides.find(|(_, name)| *name == id).map_or(id, |(model, _)| model))
    }
}

struct Inference<'a> {
    seen: Sightings,
    /// With the limit that it had in this session.
    model: ModelSpec,
    /// Whether the session outgrew the model's usual limit, and so had its wide context.
    is_widened: bool,
    is_limit_recorded: bool,
    client: &'a CompactionFacts,
    settings: &'a Settings,
}

impl<'a> Inference<'a> {
    fn new(evidence: &Evidence, conditions: LimitInputs<'a>) -> Self {
        let (seen, settings) = (evidence.seen, conditions.settings);
        let client = conditions.facts.compaction(evidence.version);
        let mut model = conditions.model(evidence.model.as_deref());
        model.limit = evidence.model_limit.filter(|_| conditions.model.is_none()).unwrap_or(model.limit);
        let is_wide = client.wide_by_default || model.is_wide || (model.is_always_wide && !settings.has_gateway());
        if !is_wide && conditions.window <= Some(NARROW_LIMIT) {
            model.limit = model.limit.min(NARROW_LIMIT);
        }
        let narrow = Threshold::new(&model, client, settings, None);
        let has_outgrown = seen.peak > model.limit || (!narrow.is_explicit() && seen.has_passed(&narrow));
        let is_widened = has_outgrown && model.limit < model.wide_limit && evidence.model_limit.is_none();
        if is_widened {
            (model.limit, model.default_window) = (model.wide_limit, None);
        }
        model.limit = model.limit.max(seen.peak);
        Self { seen, model, is_widened, is_limit_recorded: evidence.model_limit.is_some(), client, settings }
    }

    fn under(&self, window: Option<Tokens>) -> Threshold {
        Threshold::new(&self.model, self.client, self.settings, window)
    }

    fn found(&self, threshold: Threshold, source: WindowSource, reason: Message) -> Limits {
        let Threshold { limit, window, trigger, .. } = threshold;
        Limits { model: self.model.clone(), limit, window, trigger, source, reason, conflict: None }
    }

    fn explains(&self, crossing: Crossing, threshold: &Threshold) -> bool {
        crossing.fits(threshold.trigger, self.model.agent.abilities().overestimate)
    }

    /// Gives the largest context that a call can have under this threshold. Where the window is the trigger, the
    /// call that reaches it can go far past it.
    fn reach_of(threshold: &Threshold) -> Tokens {
        if threshold.trigger == Some(threshold.window) { threshold.limit } else { threshold.window }
    }

    fn contradiction(&self, configured: &Threshold) -> Option<Message> {
        if self.seen.has_passed(configured) {
            return Some(message!("this session went on past {}", short(self.seen.passed)));
        }
        self.seen.valid_crossing().filter(|crossing| !self.explains(*crossing, configured)).map(Crossing::describe)
    }

    /// Where the user has chosen nothing.
    fn unconfigured(&self, default: Threshold, version: Option<Version>) -> Limits {
        let limit = self.model.limit;
        if let Some(crossing) = self.seen.valid_crossing() {
            let is_default = self.explains(crossing, &default);
            let fitting = if is_default {
                default
            } else {
                crossing.threshold(limit, self.model.agent.abilities().smallest_window, |window| self.under(window))
            };
            return self.found(fitting, WindowSource::Compaction, crossing.describe());
        }
        if self.is_widened || self.seen.has_passed(&default) || self.seen.peak > Self::reach_of(&default) {
            let widest = if self.is_widened { default } else { self.under(Some(limit)) };
            let trigger = widest.trigger.filter(|_| !self.seen.has_passed(&widest));
            let reason = message!("this session reached {} without compacting", short(self.seen.peak));
            return self.found(Threshold { trigger, ..widest }, WindowSource::Peak, reason);
        }
        let client_name = version.map(|version| message!(" in {} {}", self.model.agent.name(), version));
        let doubt = if limit < self.model.wide_limit && !self.is_limit_recorded {
            "; with the wide context it would be larger"
        } else {
            ""
        };
        self.found(default, WindowSource::Default, message!("the default for this model{}{}", client_name, doubt))
    }
}

impl Sightings {
    fn has_passed(&self, threshold: &Threshold) -> bool {
        threshold.trigger.is_some_and(|trigger| self.passed > trigger + SLACK)
    }

    /// The latest crossing, unless the session has since gone on past it.
    fn valid_crossing(&self) -> Option<Crossing> {
        self.crossing.filter(|crossing| self.passed <= crossing.reached + SLACK)
    }
}

impl Crossing {
    /// A large last result is underestimated in `reached`, hence the wider margin above.
    fn fits(self, trigger: Option<Tokens>, above: Tokens) -> bool {
        trigger.is_some_and(|trigger| trigger + SLACK >= self.below && trigger <= self.reached + above)
    }

    /// The roundest window whose trigger fits.
    fn threshold(self, limit: Tokens, smallest: Tokens, under: impl Fn(Option<Tokens>) -> Threshold) -> Threshold {
        let widest = under(Some(limit));
        if widest.trigger.is_some_and(|trigger| self.reached >= trigger) {
            return Threshold { trigger: widest.trigger.filter(|&trigger| self.below <= trigger + SLACK), ..widest };
        }
        let windows = [100_000, 50_000, 10_000]
            .into_iter()
            .flat_map(|step| (smallest.0.div_ceil(step)..=limit.0 / step).rev().map(move |count| Tokens(count * step)));
        let is_close =
            |threshold: &Threshold| threshold.trigger.is_some_and(|trigger| trigger + SLACK * 15 >= self.reached);
        let roundest = windows
            .map(|window| under(Some(window)))
            .find(|threshold| self.fits(threshold.trigger, SLACK * 3) && is_close(threshold));
        roundest.unwrap_or_else(|| {
            let margin = widest.window - widest.trigger.unwrap_or(widest.window);
            Threshold { trigger: Some(self.reached), ..under(Some((self.reached + margin).max(smallest))) }
        })
    }

    fn describe(self) -> Message {
        message!("it compacted by itself at {} on line {}", short(self.reached), self.line)
    }
}
