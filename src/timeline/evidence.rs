//! The window that a session ran under. A transcript does not record it, so it is inferred.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::threshold::{self, NARROW_LIMIT, Threshold};
use crate::facts::Facts;
use crate::facts::models::{ModelSpec, canonical_id};
use crate::model::size::{self, SMALLEST_WINDOW, short};
use crate::model::{Message, Notice, Version};
use crate::read::event::{Added, Addition, Body, Boundary, Event, Input, Place, Reply, Trigger, Voice};
use crate::read::settings::Settings;

/// The client's own estimate of what was added is a little off, so a trigger shows only this exactly.
const SLACK: u64 = 2000;

/// What decided the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "WindowSource")]
pub(crate) enum Source {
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

/// A window, with the evidence for it.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub(crate) limit: u64,
    pub(crate) size: u64,
    pub(crate) trigger: Option<u64>,
    pub(crate) source: Source,
    pub(crate) reason: Message,
    /// Set when the settings say one thing and the session shows another.
    pub(crate) conflict: Option<Notice>,
}

/// An automatic compaction: the trigger lies above `below` and at most about `reached`.
#[derive(Clone, Copy, Debug)]
struct Crossing {
    line: usize,
    below: u64,
    reached: u64,
}

/// What a transcript shows of its model, client and window. Feed it every event.
#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    /// The latest model, as it was asked for.
    pub(crate) model: Option<String>,
    pub(crate) version: Option<Version>,
    answering_model: String,
    /// The largest context, and the largest that another call followed without a compaction.
    peak: u64,
    passed: u64,
    last_call: Option<LastCall>,
    crossing: Option<Crossing>,
    command: Option<(usize, u64)>,
}

#[derive(Clone, Copy, Debug)]
struct LastCall {
    context: u64,
    output: u64,
    /// With an advisor the client takes the sum of the passes for the context, and compacts early.
    had_passes: bool,
}

impl Evidence {
    pub(crate) fn observe(&mut self, event: &Event) {
        self.version = event.version.or(self.version);
        match &event.body {
            Body::Reply(reply) if reply.place != Place::Late => self.call(reply),
            Body::Boundary(boundary) => self.boundary(event.line, boundary),
            Body::Message(Input { voice, .. }) | Body::Addition(Addition { content: Added::Local(voice), .. }) => {
                self.command(event.line, voice);
            }
            Body::Addition(Addition { content: Added::Model(Some(id)), .. }) => self.model = Some(id.to_string()),
            _ => {}
        }
    }

    fn call(&mut self, reply: &Reply) {
        if reply.model != self.answering_model && !reply.model.is_empty() {
            // Windows are set for each model, so what was seen under another says nothing.
            if !self.answering_model.is_empty() {
                *self = Self { model: self.model.take(), version: self.version, ..Self::default() };
            }
            self.answering_model = reply.model.to_string();
            if self.model.as_deref().is_none_or(|asked| canonical_id(asked) != canonical_id(&reply.model)) {
                self.model = Some(reply.model.to_string());
            }
        }
        if reply.requested_model.ends_with("[1m]")
            && self.model.as_deref().is_some_and(|model| !model.ends_with("[1m]"))
        {
            self.model = Some(format!("{}[1m]", reply.model));
        }
        if let Some(last) = self.last_call.filter(|_| reply.place == Place::First) {
            self.passed = self.passed.max(last.context);
        }
        let context = reply.usage.context();
        self.peak = self.peak.max(context);
        self.last_call =
            Some(LastCall { context, output: reply.usage.output, had_passes: reply.billed.context() > context });
    }

    fn boundary(&mut self, line: usize, boundary: &Boundary) {
        let last = self.last_call.take();
        if boundary.trigger == Trigger::Manual || last.is_some_and(|last| last.had_passes) {
            return;
        }
        let reached = boundary.pre_tokens.max(last.map(|last| last.context + last.output));
        if let Some(reached) = reached {
            self.crossing = Some(Crossing { line, below: self.passed.min(reached), reached });
            (self.peak, self.passed) = (self.peak.max(reached.min(last.map_or(reached, |last| last.context))), 0);
        }
    }

    fn command(&mut self, line: usize, voice: &Voice) {
        let Voice::Command { name, arguments } = voice else { return };
        let window = size::parse_window(arguments).ok();
        if name == "autocompact" && (window.is_some() || arguments == "auto") {
            (self.command, self.crossing, self.passed) = (window.map(|window| (line, window)), None, 0);
        }
    }

    /// The session's window under `model`, from the strongest evidence there is.
    pub(crate) fn window(&self, model: &ModelSpec, facts: &Facts, settings: &Settings, flag: Option<u64>) -> Window {
        let client = facts.compaction(self.version);
        let mut model = model.clone();
        if !client.wide_by_default && !model.is_wide && flag.is_none_or(|window| window <= NARROW_LIMIT) {
            model.limit = model.limit.min(NARROW_LIMIT);
        }
        let narrow = Threshold::new(&model, client, settings, None);
        let outgrew = |trigger: u64| self.passed > trigger + SLACK && !narrow.is_explicit();
        let is_widened =
            model.limit < model.wide_limit && (self.peak > model.limit || narrow.trigger.is_some_and(outgrew));
        if is_widened {
            (model.limit, model.default_window) = (model.wide_limit, None);
        }
        model.limit = model.limit.max(self.peak);
        let under = |window: Option<u64>| Threshold::new(&model, client, settings, window);
        let found = |threshold: Threshold, source, reason| Window {
            limit: threshold.limit,
            size: threshold.window,
            trigger: threshold.trigger,
            source,
            reason,
            conflict: None,
        };
        let configured = under(None);
        if flag.is_some() {
            return found(under(flag), Source::Flag, "set by --window".into());
        }
        if let Some((line, window)) =
            self.command.filter(|_| configured.source != threshold::Source::Variable && !configured.is_switched_off)
        {
            return found(under(Some(window)), Source::Command, message!("set by /autocompact on line {}", line));
        }
        let is_passed = |threshold: &Threshold| threshold.trigger.is_some_and(|trigger| self.passed > trigger + SLACK);
        let crossing = self.crossing.filter(|crossing| self.passed <= crossing.reached + SLACK);
        if configured.is_explicit() {
            let conflict = match crossing {
                _ if is_passed(&configured) => Some(message!("this session went on past {}", short(self.passed))),
                Some(crossing) if !crossing.fits(configured.trigger) => Some(crossing.describe()),
                _ => None,
            };
            let notice = |seen: Message| {
                Notice::new(
                    "window-differs",
                    message!("the window is taken from {}, but {}", configured.describe(), seen),
                )
            };
            return Window {
                conflict: conflict.map(notice),
                ..found(configured, Source::Settings, message!("from {}", configured.describe()))
            };
        }
        if let Some(crossing) = crossing {
            let fitting =
                if crossing.fits(configured.trigger) { configured } else { crossing.threshold(model.limit, under) };
            return found(fitting, Source::Compaction, crossing.describe());
        }
        if is_widened || is_passed(&configured) || self.peak > configured.window {
            let mut widest = if is_widened { configured } else { under(Some(model.limit)) };
            widest.trigger = widest.trigger.filter(|_| !is_passed(&widest));
            return found(
                widest,
                Source::Peak,
                message!("this session reached {} without compacting", short(self.peak)),
            );
        }
        let client_name = self.version.map(|version| message!(" in Claude Code {}", version));
        let doubt = if model.limit < model.wide_limit { "; with the wide context it would be larger" } else { "" };
        found(configured, Source::Default, message!("the default for this model{}{}", client_name, doubt))
    }
}

impl Crossing {
    /// A large last result is underestimated in `reached`, hence the wider margin above.
    fn fits(self, trigger: Option<u64>) -> bool {
        trigger.is_some_and(|trigger| trigger + SLACK >= self.below && trigger <= self.reached + 3 * SLACK)
    }

    /// The roundest window whose trigger fits.
    fn threshold(self, limit: u64, under: impl Fn(Option<u64>) -> Threshold) -> Threshold {
        let widest = under(Some(limit));
        if widest.trigger.is_some_and(|trigger| self.reached >= trigger) {
            return Threshold { trigger: widest.trigger.filter(|&trigger| self.below <= trigger + SLACK), ..widest };
        }
        let windows = [100_000, 50_000, 10_000]
            .into_iter()
            .flat_map(|step| (SMALLEST_WINDOW / step..=limit / step).rev().map(move |count| count * step));
        let is_close =
            |threshold: &Threshold| threshold.trigger.is_some_and(|trigger| trigger + 15 * SLACK >= self.reached);
        let roundest = windows
            .map(|window| under(Some(window)))
            .find(|threshold| self.fits(threshold.trigger) && is_close(threshold));
        roundest.unwrap_or_else(|| {
            let margin = limit - widest.trigger.unwrap_or(limit);
            Threshold { trigger: Some(self.reached), ..under(Some((self.reached + margin).max(SMALLEST_WINDOW))) }
        })
    }

    fn describe(self) -> Message {
        message!("it compacted by itself at {} on line {}", short(self.reached), self.line)
    }
}
