//! When Claude Code compacts by itself.

use crate::agents::threshold::{Decider, NARROW_LIMIT, Threshold};
use crate::facts::compaction::CompactionFacts;
use crate::facts::models::ModelSpec;
use crate::model::Tokens;
use crate::model::size::{self, SMALLEST_WINDOW};
use crate::read::settings::{Settings, whole};

const PERCENT_VARIABLE: &str = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";
const WINDOW_VARIABLE: &str = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
const LIMIT_VARIABLE: &str = "CLAUDE_CODE_MAX_CONTEXT_TOKENS";
const UNENFORCED_VARIABLE: &str = "CLAUDE_CODE_DISABLE_UNKNOWN_MODEL_WINDOW_ENFORCEMENT";

pub(super) fn threshold(
    model: &ModelSpec,
    facts: &CompactionFacts,
    settings: &Settings,
    flag: Option<Tokens>,
) -> Threshold {
    let declared = declared_limit(model, settings);
    let is_narrow = settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT");
    let limit = declared.unwrap_or(if is_narrow { model.limit.min(NARROW_LIMIT) } else { model.limit });
    let percent = settings.variable(PERCENT_VARIABLE).and_then(|text| text.parse::<f64>().ok());
    let percent = percent.filter(|percent| *percent > 0.0 && *percent <= 100.0);
    let chosen = flag.map(|window| (window, Decider::Flag)).or_else(|| configured(model, settings));
    let default = model.default_window.filter(|_| facts.model_default_windows && percent.is_none());
    let (window, source) = match (chosen, default) {
        (Some(chosen), _) => chosen,
        _ if !model.is_claude() && settings.is_on(UNENFORCED_VARIABLE) => {
            (limit, Decider::Unenforced(UNENFORCED_VARIABLE))
        }
        _ if declared.is_some() => (limit, Decider::DeclaredLimit(LIMIT_VARIABLE)),
        (None, Some(default)) => (default, Decider::ModelDefault),
        (None, None) => (limit, Decider::ModelLimit),
    };
    let has_threshold = match source {
        Decider::Unenforced(_) => false,
        Decider::ModelLimit => model.default_window.is_some() || !facts.model_default_windows,
        _ => true,
    };
    let window = window.min(limit);
    let is_switched_off = flag.is_none() && is_switched_off(settings);
    let trigger = (has_threshold && !is_switched_off).then(|| trigger(window, percent, facts, settings));
    Threshold {
        limit,
        window,
        trigger,
        source,
        is_switched_off,
        percent_variable: trigger.and(percent).map(|_| PERCENT_VARIABLE),
    }
}

/// The client takes the user's word for the limit of a model that it does not know, or when it never compacts.
fn declared_limit(model: &ModelSpec, settings: &Settings) -> Option<Tokens> {
    let limit = settings.variable(LIMIT_VARIABLE)?.parse::<u32>().ok().filter(|&tokens| tokens > 0)?;
    (!model.is_claude() || settings.is_on("DISABLE_COMPACT")).then_some(Tokens(limit.into()))
}

fn is_switched_off(settings: &Settings) -> bool {
    settings.is_on("DISABLE_AUTO_COMPACT")
        || settings.is_on("DISABLE_COMPACT")
        || settings.switch("autoCompactEnabled") == Some(false)
}

fn configured(model: &ModelSpec, settings: &Settings) -> Option<(Tokens, Decider)> {
    let variable =
        settings.variable(WINDOW_VARIABLE).and_then(|text| size::parse_window(text).or(size::parse(text)).ok());
    if let Some(window) = variable.filter(|&window| window.is_positive()) {
        return Some((window.max(SMALLEST_WINDOW), Decider::Variable(WINDOW_VARIABLE)));
    }
    let (scope, value) = settings.layers.iter().find_map(|layer| Some((layer.scope, layer.window_of(&model.id)?)))?;
    Some((Tokens(whole(value)?), Decider::Settings(scope)))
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
    use crate::read::settings::{Layer, Scope, WINDOW_KEY};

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
        assert_eq!(with(PERCENT_VARIABLE, "50"), Some(490_000));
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
