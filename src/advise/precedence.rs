//! Whether a setting is in force, and what would keep it from taking effect.

use std::collections::BTreeMap;

use serde_json::Value;

use super::whatif::{Bench, Change, Setting};
use crate::agents::threshold::{Decider, Threshold};
use crate::facts::Facts;
use crate::facts::cache::Lifetime;
use crate::facts::settings::SettingKind;
use crate::model::message::named;
use crate::model::{Agent, Message, Tokens};
use crate::read::settings::{Layer, Object, Scope, Settings, whole};
use crate::simulate::Case;

const HOUR_CACHE: &str = "ENABLE_PROMPT_CACHING_1H";
const SHORT_CACHE: &str = "FORCE_PROMPT_CACHING_5M";
const MAIN_CACHE: &str = "CLAUDE_CODE_PROMPT_CACHE_TTL";

/// Whether these settings do already what this one would.
pub(super) fn is_in_force(setting: &Setting, settings: &Settings) -> bool {
    match setting.kind {
        SettingKind::CacheLifetime | SettingKind::SubagentCacheLifetime => {
            let by_variable = settings.is_on(HOUR_CACHE).then_some(Lifetime::Hour);
            let key =
                if setting.kind == SettingKind::CacheLifetime { "promptCacheTtl" } else { "subagentPromptCacheTtl" };
            let forced = forced_lifetime(setting.kind, settings).map(|(_, lifetime)| lifetime);
            forced.or(settings.text(key).and_then(lifetime_named)).or(by_variable) == Some(setting.lifetime())
        }
        SettingKind::ShellCharacters => {
            shell_limit_of(settings).is_some_and(|most| Some(Tokens(most)) <= setting.tokens())
        }
        SettingKind::ResultTokens => {
            result_limit_of(settings, setting.agent).is_some_and(|most| Some(most) <= setting.tokens())
        }
        SettingKind::Window if setting.agent.has_window_for_each_model() => {
            let window = settings.layers.iter().find_map(|layer| layer.window_of(&setting.name));
            window.and_then(whole).map(Tokens) == setting.tokens()
        }
        _ => has_values(settings, &setting.values()),
    }
}

/// The characters of output that the user allows a command.
pub(super) fn shell_limit_of(settings: &Settings) -> Option<u64> {
    let by_variable = || settings.variable("BASH_MAX_OUTPUT_LENGTH")?.parse().ok();
    settings.get(&["bashOutputMaxChars"]).and_then(whole).or_else(by_variable)
}

/// Gives the tokens that the user allows any result, for an agent that has such a setting.
pub(super) fn result_limit_of(settings: &Settings, agent: Agent) -> Option<Tokens> {
    settings.get(&[agent.setting_for(SettingKind::ResultTokens)?]).and_then(whole).map(Tokens)
}

/// Whether each of these values is what the client would use.
pub(super) fn has_values(settings: &Settings, values: &Object) -> bool {
    let holds = |(keys, value): &(Vec<&str>, &Value)| match (&keys[..], value) {
        (["env", name], _) => settings.variable(name) == value.as_str(),
        (_, Value::Array(entries)) => {
            let lists = || settings.all(keys).filter_map(|(_, list)| list.as_array());
            entries.iter().all(|entry| lists().any(|list| list.contains(entry)))
        }
        _ => settings.get(keys) == Some(value),
    };
    leaves(values).iter().all(holds)
}

/// What outranks these values in that scope, in a project whose sessions the changes bear on.
pub(super) fn obstacle(changes: &[Change], values: &Object, scope: Scope, bench: &Bench) -> Option<Message> {
    let projects: BTreeMap<&str, &Settings> =
        bench.sessions().map(|session| (session.project, session.settings)).collect();
    let in_project = |settings: &Settings| {
        let mut of_settings = changes.iter().filter_map(Change::setting);
        let by_kind = of_settings.find_map(|setting| obstacle_to(setting, scope, settings, bench.facts));
        by_kind.or_else(|| stronger_value(values, scope, settings))
    };
    let obstacles: Vec<_> = projects.iter().map(|(project, settings)| (*project, in_project(settings))).collect();
    let is_everywhere = obstacles.iter().all(|(_, obstacle)| obstacle.is_some());
    let matters_in = |project: &str| {
        let own = bench.part(|thread| thread.project == project);
        own.saving_in(changes, Case::Middle) != Some(0.0)
    };
    obstacles.into_iter().find_map(|(project, obstacle)| obstacle.filter(|_| is_everywhere || matters_in(project)))
}

fn obstacle_to(setting: &Setting, scope: Scope, settings: &Settings, facts: &Facts) -> Option<Message> {
    match setting.kind {
        SettingKind::Window => obstacle_to_window(setting, scope, settings, facts),
        SettingKind::CacheLifetime | SettingKind::SubagentCacheLifetime => {
            let (variable, lifetime) = forced_lifetime(setting.kind, settings)?;
            (lifetime != setting.lifetime()).then(|| outranked_by(variable))
        }
        _ => None,
    }
}

fn obstacle_to_window(setting: &Setting, scope: Scope, settings: &Settings, facts: &Facts) -> Option<Message> {
    let configured = Threshold::new(&facts.model(&setting.name), facts.compaction(None), settings, None);
    if configured.is_switched_off {
        return Some("Auto-compaction is off; turn it on first, or the window does nothing.".into());
    }
    if let Decider::Variable(variable) = configured.source {
        return Some(outranked_by(variable));
    }
    let has_window = |layer: &&Layer| layer.window_of(&setting.name).is_some();
    let layer = settings.layers.iter().find(has_window).filter(|layer| layer.scope > scope)?;
    Some(message!("The window in {} outranks it; change or remove it there.", place(layer)))
}

/// Lists add up over the layers, so only other values can be outranked.
pub(super) fn stronger_value(values: &Object, scope: Scope, settings: &Settings) -> Option<Message> {
    leaves(values).into_iter().filter(|(_, value)| !value.is_array()).find_map(|(keys, wanted)| {
        let (layer, _) = settings.all(&keys).next().filter(|(layer, own)| layer.scope > scope && *own != wanted)?;
        Some(message!("{} in {} outranks it; change or remove it there.", named(keys.join(".")), place(layer)))
    })
}

/// The variable that decides a cache's lifetime over any setting.
fn forced_lifetime(kind: SettingKind, settings: &Settings) -> Option<(&'static str, Lifetime)> {
    let of_main = settings.variable(MAIN_CACHE).filter(|_| kind == SettingKind::CacheLifetime).and_then(lifetime_named);
    let of_all = settings.is_on(SHORT_CACHE).then_some((SHORT_CACHE, Lifetime::FiveMinutes));
    of_all.or(of_main.map(|lifetime| (MAIN_CACHE, lifetime)))
}

fn lifetime_named(word: &str) -> Option<Lifetime> {
    match word {
        "5m" => Some(Lifetime::FiveMinutes),
        "1h" => Some(Lifetime::Hour),
        _ => None,
    }
}

fn outranked_by(variable: &'static str) -> Message {
    message!("{} outranks it; unset that first.", variable)
}

fn place(layer: &Layer) -> Message {
    message!("{}{}", layer.scope.label(), layer.path.as_ref().map(|path| message!(" ({})", path)))
}

/// Each value that is no object, under its nested keys.
fn leaves(values: &Object) -> Vec<(Vec<&str>, &Value)> {
    let mut found = Vec::new();
    for (key, value) in values {
        let inner = value.as_object().map_or_else(|| vec![(Vec::new(), value)], leaves);
        found.extend(inner.into_iter().map(|(keys, leaf)| ([&[key.as_str()], &keys[..]].concat(), leaf)));
    }
    found
}
