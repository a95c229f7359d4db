//! The values that make the client ignore a whole settings file. The keys are those that were tried, not all.

use serde_json::Value;

use crate::model::Message;
use crate::model::text::is_among;
use crate::read::settings::{Layer, whole};

/// Keys parted by spaces, with dots between nested ones; what their value must be; and the test for it.
type Expectation = (&'static str, &'static str, fn(&Value) -> bool);

const EXPECTATIONS: &[Expectation] = &[
    (
        "model outputStyle autoMemoryDirectory language agent apiKeyHelper plansDirectory attribution.commit \
         attribution.pr",
        "a string",
        Value::is_string,
    ),
    (
        "autoMemoryEnabled autoCompactEnabled idleCompaction disableBundledSkills includeGitInstructions \
         includeCoAuthoredBy disableAllHooks alwaysThinkingEnabled fastMode respectGitignore \
         showClearContextOnPlanAccept spinnerTipsEnabled verbose",
        "true or false",
        Value::is_boolean,
    ),
    ("enableWorkflows disableWorkflows disableAgentView enableAllProjectMcpServers", "true or false", |switch| {
        switch.is_boolean() || switch.is_null()
    }),
    ("env permissions modelOverrides pluginConfigs sandbox", "an object", Value::is_object),
    (
        "permissions.allow permissions.ask permissions.deny permissions.additionalDirectories availableModels",
        "a list",
        Value::is_array,
    ),
    ("cleanupPeriodDays skillListingMaxDescChars", "a whole number above 0", |number| whole(number) > Some(0)),
    ("attribution", "an object, true or false", |texts| texts.is_object() || texts.is_boolean()),
    ("statusLine", "an object with a type and a command", |line| {
        line["type"] == "command" && line["command"].is_string()
    }),
    ("permissions.defaultMode", "a permission mode", |mode| {
        is_one_of(mode, "default manual acceptEdits plan auto dontAsk bypassPermissions")
    }),
    ("claudeMdExcludes", "a list of strings", |list| {
        list.as_array().is_some_and(|list| list.iter().all(Value::is_string))
    }),
    ("skillListingBudgetFraction", "above 0 and at most 1", |share| {
        share.as_f64().is_some_and(|share| share > 0.0 && share <= 1.0)
    }),
    ("enabledPlugins", "true or false for each plugin", |plugins| {
        plugins.as_object().is_some_and(|plugins| plugins.values().all(|on| on.is_boolean() || on.is_array()))
    }),
    ("skillOverrides", "on, name-only, user-invocable-only or off for each skill", |overrides| {
        let is_known = |state| is_one_of(state, "on name-only user-invocable-only off");
        overrides.as_object().is_some_and(|overrides| overrides.values().all(is_known))
    }),
];

/// Why the client would ignore this layer.
pub(super) fn fault(layer: &Layer) -> Option<Message> {
    EXPECTATIONS.iter().find_map(|&(keys, wanted, is_valid)| {
        let is_wrong =
            |key: &&str| layer.written(&Vec::from_iter(key.split('.'))).is_some_and(|value| !is_valid(value));
        Some(message!("{} must be {}", keys.split(' ').find(is_wrong)?, wanted))
    })
}

fn is_one_of(value: &Value, words: &str) -> bool {
    value.as_str().is_some_and(|word| is_among(word, words))
}
