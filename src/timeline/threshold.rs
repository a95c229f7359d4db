//! When the client compacts by itself.

use crate::facts::compaction::CompactionFacts;
use crate::facts::models::ModelSpec;
use crate::model::size::{self, SMALLEST_WINDOW};
use crate::model::{Message, Tokens};
use crate::read::settings::{Scope, Settings, whole};

pub(crate) const WINDOW_VARIABLE: &str = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
const LIMIT_VARIABLE: &str = "CLAUDE_CODE_MAX_CONTEXT_TOKENS";
const UNENFORCED_VARIABLE: &str = "CLAUDE_CODE_DISABLE_UNKNOWN_MODEL_WINDOW_ENFORCEMENT";
/// The limit of every model that is not run with its wide context.
pub(super) const NARROW_LIMIT: Tokens = Tokens(200_000);

/// What decided the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// `--window`.
    Flag,
    Variable,
    Settings(Scope),
    /// `CLAUDE_CODE_MAX_CONTEXT_TOKENS`.
    DeclaredLimit,
    /// The client was told to let a model that it does not know run on.
    Unenforced,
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
    pub(crate) source: Source,
    pub(crate) is_switched_off: bool,
    /// Whether `CLAUDE_AUTOCOMPACT_PCT_OVERRIDE` applies.
    pub(crate) has_percent: bool,
}

impl Threshold {
    pub(crate) fn new(model: &ModelSpec, facts: &CompactionFacts, settings: &Settings, flag: Option<Tokens>) -> Self {
        let declared = declared_limit(model, settings);
        let is_narrow = settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT");
        let limit = declared.unwrap_or(if is_narrow { model.limit.min(NARROW_LIMIT) } else { model.limit });
        let percent = settings.variable("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE").and_then(|text| text.parse::<f64>().ok());
        let percent = percent.filter(|percent| *percent > 0.0 && *percent <= 100.0);
        let chosen = flag.map(|window| (window, Source::Flag)).or_else(|| configured(model, settings));
        let default = model.default_window.filter(|_| facts.model_default_windows && percent.is_none());
        let (window, source) = match (chosen, default) {
            (Some(chosen), _) => chosen,
            _ if !model.is_claude() && settings.is_on(UNENFORCED_VARIABLE) => (limit, Source::Unenforced),
            _ if declared.is_some() => (limit, Source::DeclaredLimit),
            (None, Some(default)) => (default, Source::ModelDefault),
            (None, None) => (limit, Source::ModelLimit),
        };
        let has_threshold = match source {
            Source::Unenforced => false,
            Source::ModelLimit => model.default_window.is_some() || !facts.model_default_windows,
            _ => true,
        };
        let window = window.min(limit);
        let is_switched_off = flag.is_none() && is_switched_off(settings);
        let trigger = (has_threshold && !is_switched_off).then(|| trigger(window, percent, facts, settings));
        Self { limit, window, trigger, source, is_switched_off, has_percent: trigger.is_some() && percent.is_some() }
    }

    /// Whether the user chose when to compact, rather than leaving it to the client.
    pub(crate) fn is_explicit(&self) -> bool {
        self.is_switched_off || self.has_percent || !matches!(self.source, Source::ModelDefault | Source::ModelLimit)
    }

    /// Where the window comes from, to follow "from": `user settings`, `the model's default`.
    pub(crate) fn describe(&self) -> Message {
        let source = match self.source {
            Source::Flag => "--window",
            Source::Variable => WINDOW_VARIABLE,
            Source::Settings(scope) => scope.label(),
            Source::DeclaredLimit => LIMIT_VARIABLE,
            Source::Unenforced => UNENFORCED_VARIABLE,
            Source::ModelDefault => "the model's default",
            Source::ModelLimit => "the model's limit",
        };
        let remark = match self {
            Self { is_switched_off: true, .. } => ", with auto-compaction off",
            Self { has_percent: true, .. } => ", with CLAUDE_AUTOCOMPACT_PCT_OVERRIDE",
            _ => "",
        };
        message!("{}{}", source, remark)
    }
}

/// The client takes the user's word for the limit of a model that it does not know, or when it never compacts.
fn declared_limit(model: &ModelSpec, settings: &Settings) -> Option<Tokens> {
    let limit = settings.variable(LIMIT_VARIABLE)?.parse::<u32>().ok().filter(|&tokens| tokens > 0)?;
    (!model.is_claude() || settings.is_on("DISABLE_COMPACT")).then_some(Tokens(limit.into()))
}

pub(crate) fn is_switched_off(settings: &Settings) -> bool {
    settings.is_on("DISABLE_AUTO_COMPACT")
        || settings.is_on("DISABLE_COMPACT")
        || settings.switch("autoCompactEnabled") == Some(false)
}

fn configured(model: &ModelSpec, settings: &Settings) -> Option<(Tokens, Source)> {
    let variable =
        settings.variable(WINDOW_VARIABLE).and_then(|text| size::parse_window(text).or(size::parse(text)).ok());
    if let Some(window) = variable.filter(|&window| window.is_positive()) {
        return Some((window.max(SMALLEST_WINDOW), Source::Variable));
    }
    let (scope, value) = settings.layers.iter().find_map(|layer| Some((layer.scope, layer.window_of(&model.id)?)))?;
    Some((Tokens(whole(value)?), Source::Settings(scope)))
}

fn trigger(window: Tokens, percent: Option<f64>, facts: &CompactionFacts, settings: &Settings) -> Tokens {
    let output = settings.variable("CLAUDE_CODE_MAX_OUTPUT_TOKENS").and_then(|text| text.parse::<u64>().ok());
    let reserve = output
        .filter(|&tokens| tokens > 0)
        .map(Tokens)
        .map_or(facts.output_reserve, |most| most.min(facts.output_reserve));
    let usable = window - reserve;
    let usual = usable - (facts.trigger_margin - facts.output_reserve);
    percent.map_or(usual, |percent| usual.min(Tokens::from_float(usable.float() * percent / 100.0)))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::facts::Facts;
    use crate::read::settings::{Layer, WINDOW_KEY};

    /// The layers are given strongest first.
    fn trigger_of(model: &str, layers: &[Value]) -> Option<u64> {
        let facts = Facts::default();
        let layer =
            |values: &Value| Layer { scope: Scope::User, path: None, values: values.as_object().cloned().unwrap() };
        let settings = Settings::new(layers.iter().map(layer).collect(), Default::default());
        Threshold::new(&facts.model(model), facts.compaction(None), &settings, None).trigger.map(u64::from)
    }

    #[test]
    fn each_model_has_its_default() {
        let models = ["claude-opus-5", "claude-sonnet-4-6", "claude-sonnet-4-6[1m]", "claude-haiku-4-5", "other"];
        assert_eq!(
            models.map(|model| trigger_of(model, &[])),
            [Some(367_000), Some(167_000), None, None, Some(967_000)]
        );
    }

    #[test]
    fn variables_move_the_trigger() {
        let with = |name: &str, value: &str| trigger_of("claude-opus-5", &[json!({"env": {name: value}})]);
        assert_eq!(with(WINDOW_VARIABLE, "500k"), Some(467_000));
        assert_eq!(with(WINDOW_VARIABLE, "50000"), Some(67_000));
        assert_eq!(with("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "50"), Some(490_000));
        assert_eq!(with("CLAUDE_CODE_MAX_OUTPUT_TOKENS", "8000"), Some(379_000));
        assert_eq!(with("CLAUDE_CODE_DISABLE_1M_CONTEXT", "1"), Some(167_000));
        assert_eq!(with("DISABLE_AUTO_COMPACT", "1"), None);
    }

    #[test]
    fn a_declared_limit_holds_for_an_unknown_model_alone() {
        let declared = |limit: &str, window: u64| [json!({"env": {LIMIT_VARIABLE: limit}, WINDOW_KEY: window})];
        assert_eq!(trigger_of("glm-5", &declared("128000", 0)), Some(95_000));
        assert_eq!(trigger_of("glm-5", &declared("128000", 300_000)), Some(95_000));
        assert_eq!(trigger_of("glm-5", &declared("500000", 300_000)), Some(267_000));
        assert_eq!(trigger_of("claude-sonnet-4-6-thinking", &declared("128000", 0)), Some(167_000));
        assert_eq!(trigger_of("glm-5", &[json!({"env": {UNENFORCED_VARIABLE: "1"}})]), None);
    }

    #[test]
    fn the_strongest_valid_setting_wins() {
        let own = json!({WINDOW_KEY: 300_000, "modelSettings": {"claude-opus-5": {WINDOW_KEY: 250_000}}});
        assert_eq!(trigger_of("claude-opus-5[1m]", &[json!({WINDOW_KEY: "300k"}), own.clone()]), Some(217_000));
        assert_eq!(trigger_of("claude-opus-5", &[json!({WINDOW_KEY: 150_000.0}), own.clone()]), Some(117_000));
        assert_eq!(trigger_of("claude-haiku-4-5", &[own]), Some(167_000));
    }
}
