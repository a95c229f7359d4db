//! When a client compacts by itself.

use crate::facts::compaction::CompactionFacts;
use crate::facts::models::ModelSpec;
use crate::model::{Message, Tokens};
use crate::read::settings::{Scope, Settings};

/// The limit of every model that is not run with its wide context.
pub(crate) const NARROW_LIMIT: Tokens = Tokens(200_000);

/// What decided the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decider {
    /// `--window`.
    Flag,
    /// The variable of this name.
    Variable(&'static str),
    Settings(Scope),
    /// The variable of this name gives the model's limit.
    DeclaredLimit(&'static str),
    /// The variable of this name tells the client to let a model that it does not know run on.
    Unenforced(&'static str),
    ModelDefault,
    ModelLimit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Threshold {
    /// The model's limit under these settings.
    pub(crate) limit: Tokens,
    pub(crate) window: Tokens,
    /// The context at which the client compacts; `None` without a threshold, or when switched off.
    pub(crate) trigger: Option<Tokens>,
    pub(crate) source: Decider,
    pub(crate) is_switched_off: bool,
    /// The variable that moves the trigger to a share of the window, if one does.
    pub(crate) percent_variable: Option<&'static str>,
}

impl Threshold {
    /// `flag` is a window that outranks the settings.
    pub(crate) fn new(model: &ModelSpec, facts: &CompactionFacts, settings: &Settings, flag: Option<Tokens>) -> Self {
        model.agent.threshold(model, facts, settings, flag)
    }

    /// Whether the user chose when to compact, rather than leaving it to the client.
    pub(crate) fn is_explicit(&self) -> bool {
        self.is_switched_off
            || self.percent_variable.is_some()
            || !matches!(self.source, Decider::ModelDefault | Decider::ModelLimit)
    }

    /// Says where the window comes from, to follow "from": `user settings`, `the model's default`.
    pub(crate) fn describe(&self) -> Message {
        let source = match self.source {
            Decider::Flag => "--window",
            Decider::Variable(name) | Decider::DeclaredLimit(name) | Decider::Unenforced(name) => name,
            Decider::Settings(scope) => scope.label(),
            Decider::ModelDefault => "the model's default",
            Decider::ModelLimit => "the model's limit",
        };
        let remark = if self.is_switched_off { Some("auto-compaction off") } else { self.percent_variable };
        message!("{}{}", source, remark.map(|remark| message!(", with {}", remark)))
    }
}

impl ModelSpec {
    pub(crate) fn shares_window_with(&self, other: &Self) -> bool {
        self.id == other.id || !self.agent.has_window_for_each_model()
    }

    /// Names what has the window: this model, or its agent where that has one for all models.
    pub(crate) fn window_owner(&self) -> Message {
        if self.agent.has_window_for_each_model() { self.name().into() } else { self.agent.name().into() }
    }
}
