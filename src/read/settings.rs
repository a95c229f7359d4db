//! Claude Code's settings: every layer, in the client's precedence.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::json;
use super::workspace::repository::Repository;
use super::workspace::tree::{Disk, Tree};
use crate::model::error::describe;
use crate::model::message::joined;
use crate::model::size::SMALLEST_WINDOW;
use crate::model::{Environment, Explain, Message, Notice, Notices, Result};

const SHARED_FILE: &str = ".claude/settings.json";
const LOCAL_FILE: &str = ".claude/settings.local.json";
pub(crate) const WINDOW_KEY: &str = "autoCompactWindow";

pub(crate) type Object = Map<String, Value>;

/// Nested keys, what their value must be, and the test for it.
type Expectation = (&'static [&'static str], &'static str, fn(&Value) -> bool);

const TYPES: &[Expectation] = &[
    (&["model"], "a string", Value::is_string),
    (&["outputStyle"], "a string", Value::is_string),
    (&["autoMemoryDirectory"], "a string", Value::is_string),
    (&["autoMemoryEnabled"], "true or false", Value::is_boolean),
    (&["disableBundledSkills"], "true or false", Value::is_boolean),
    (&["autoCompactEnabled"], "true or false", Value::is_boolean),
    (&["includeGitInstructions"], "true or false", Value::is_boolean),
    (&["cleanupPeriodDays"], "a whole number", |days| whole(days).is_some()),
    (&["skillListingMaxDescChars"], "a whole number above 0", |cap| whole(cap).is_some_and(|cap| cap > 0)),
    (&["env"], "an object", Value::is_object),
    (&["enabledPlugins"], "an object", Value::is_object),
    (&["statusLine"], "an object", Value::is_object),
    (&["permissions"], "an object", Value::is_object),
    (&["permissions", "allow"], "a list", Value::is_array),
    (&["permissions", "deny"], "a list", Value::is_array),
    (&["claudeMdExcludes"], "a list of strings", |list| {
        list.as_array().is_some_and(|list| list.iter().all(Value::is_string))
    }),
    (&["skillListingBudgetFraction"], "above 0 and at most 1", |share| {
        share.as_f64().is_some_and(|share| share > 0.0 && share <= 1.0)
    }),
    (&["skillOverrides"], "on, name-only, user-invocable-only or off for each skill", |overrides| {
        let is_known =
            |value: &Value| matches!(value.as_str(), Some("on" | "name-only" | "user-invocable-only" | "off"));
        overrides.as_object().is_some_and(|overrides| overrides.values().all(is_known))
    }),
];

/// As JavaScript reads it, where `12.0` is 12.
pub(crate) fn whole(value: &Value) -> Option<u64> {
    value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as u64)
}

/// Whether the client takes this for a window: a size, or `"auto"`.
pub(crate) fn is_window(value: &Value) -> bool {
    *value == "auto" || whole(value).is_some_and(|size| size >= SMALLEST_WINDOW)
}

/// Whose settings these are, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    User,
    Project,
    Local,
    /// `--settings`.
    Flag,
    Managed,
}

impl Scope {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::User => "user settings",
            Self::Project => "project settings",
            Self::Local => "local settings",
            Self::Flag => "--settings",
            Self::Managed => "managed settings",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub(crate) scope: Scope,
    /// `None` for JSON given on the command line.
    pub(crate) path: Option<PathBuf>,
    pub(crate) values: Object,
}

impl Layer {
    /// The value of `--settings`: a JSON object, or the path of a file that holds one.
    pub(crate) fn from_flag(argument: &str) -> Result<Self> {
        if argument.trim_start().starts_with('{') {
            let values = parse(argument.as_bytes()).with_context(|| message!("cannot use --settings"))?;
            return Ok(Self { scope: Scope::Flag, path: None, values });
        }
        let path = std::path::absolute(argument).context("--settings takes a file or a JSON object")?;
        let values = Disk.read(&path).and_then(|bytes| parse(&bytes));
        let values = values.with_context(|| message!("cannot use --settings {}", Path::new(argument)))?;
        Ok(Self { scope: Scope::Flag, path: Some(path), values })
    }

    /// One value of the wrong type makes the client ignore the whole file. Only keys that matter here are checked.
    fn fault(&self) -> Option<Message> {
        let (keys, wanted, _) =
            TYPES.iter().find(|(keys, _, is_valid)| self.written(keys).is_some_and(|value| !is_valid(value)))?;
        Some(message!("{} must be {}", joined(*keys, "."), wanted))
    }

    /// The client passes over a window that it cannot use, without a word.
    fn unusable_window(&self) -> Option<Notice> {
        self.windows(|_| true).find(|value| !is_window(value))?;
        let message = message!(
            "Claude Code ignores {}: it must be a number from {}, without quotes",
            WINDOW_KEY,
            SMALLEST_WINDOW
        );
        Some(Notice::new("ignored-window", message).in_file(self.path.as_deref()?))
    }

    /// The windows as written: those of the models whose id is wanted, then the general one.
    pub(crate) fn windows(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &Value> {
        let by_model = self.get(&["modelSettings"]).and_then(Value::as_object).into_iter().flatten();
        let own = by_model.filter(move |(id, _)| is_wanted(id)).filter_map(|(_, entry)| entry.get(WINDOW_KEY));
        own.chain(self.get(&[WINDOW_KEY]))
    }

    /// The value under these nested keys, unless it is null.
    pub(crate) fn get(&self, keys: &[&str]) -> Option<&Value> {
        self.written(keys).filter(|value| !value.is_null())
    }

    fn written(&self, keys: &[&str]) -> Option<&Value> {
        let (first, rest) = keys.split_first()?;
        rest.iter().try_fold(self.values.get(*first)?, |value, key| value.get(key))
    }
}

/// Which layers to read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub(crate) flag: Option<Layer>,
    /// Only what the project shares: no user, local or managed file, and no variable of the process.
    pub(crate) project_only: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    /// Strongest first.
    pub(crate) layers: Vec<Layer>,
    variables: BTreeMap<String, String>,
}

impl Settings {
    /// What a client started in `cwd` would use. A file that it would ignore gives a notice.
    pub(crate) fn load(env: &Environment, cwd: &Path, notices: &mut Notices) -> Self {
        Self::load_from(&Disk, env, cwd, &Selection::default(), notices)
    }

    pub(crate) fn load_from(
        tree: &dyn Tree,
        env: &Environment,
        cwd: &Path,
        selection: &Selection,
        notices: &mut Notices,
    ) -> Self {
        let files =
            if selection.project_only { vec![(Scope::Project, cwd.join(SHARED_FILE))] } else { files(tree, env, cwd) };
        let read = |(scope, path): (Scope, PathBuf)| {
            let layer = Layer { scope, values: read_object(tree, &path, notices)?, path: Some(path.clone()) };
            let Some(fault) = layer.fault().filter(|_| scope != Scope::Managed) else { return Some(layer) };
            notices.push(ignored(&path, fault));
            None
        };
        let mut layers: Vec<Layer> = files.into_iter().filter_map(read).chain(selection.flag.clone()).collect();
        notices.extend(layers.iter().filter_map(Layer::unusable_window));
        layers.sort_by_key(|layer| std::cmp::Reverse(layer.scope));
        Self::new(layers, if selection.project_only { BTreeMap::new() } else { env.variables.clone() })
    }

    /// From layers, strongest first, whose `env` blocks go over the process's variables.
    pub(crate) fn new(layers: Vec<Layer>, mut variables: BTreeMap<String, String>) -> Self {
        for (name, value) in layers.iter().rev().filter_map(|layer| layer.get(&["env"])?.as_object()).flatten() {
            variables.insert(name.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        Self { layers, variables }
    }

    /// Every layer's value under these nested keys, strongest first.
    pub(crate) fn all<'a>(&'a self, keys: &[&str]) -> impl Iterator<Item = (&'a Layer, &'a Value)> {
        self.layers.iter().filter_map(|layer| Some((layer, layer.get(keys)?)))
    }

    /// The strongest value under these nested keys.
    pub(crate) fn get(&self, keys: &[&str]) -> Option<&Value> {
        self.all(keys).next().map(|(_, value)| value)
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.get(&[key])?.as_str().filter(|text| !text.is_empty())
    }

    pub(crate) fn switch(&self, key: &str) -> Option<bool> {
        self.get(&[key])?.as_bool()
    }

    /// A variable as the client sees it, if set and not empty.
    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// A variable that says yes or no.
    pub(crate) fn variable_switch(&self, name: &str) -> Option<bool> {
        match self.variable(name)?.to_ascii_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    pub(crate) fn is_on(&self, variable: &str) -> bool {
        self.variable_switch(variable) == Some(true)
    }

    /// Whether any layer has this rule under `permissions.deny`.
    pub(crate) fn denies(&self, rule: &str) -> bool {
        let mut rules = self.all(&["permissions", "deny"]).filter_map(|(_, rules)| rules.as_array()).flatten();
        rules.any(|denied| denied == rule)
    }

    pub(crate) fn denies_agent(&self, name: &str) -> bool {
        ["Agent", "Task"].iter().any(|tool| self.denies(tool) || self.denies(&format!("{tool}({name})")))
    }

    pub(crate) fn has_bundled_skills_off(&self) -> bool {
        self.switch("disableBundledSkills") == Some(true) || self.is_on("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS")
    }

    /// The configured model, as an id or alias.
    pub(crate) fn model(&self) -> Option<String> {
        let name = self.variable("ANTHROPIC_MODEL").or_else(|| self.text("model"))?;
        Some(self.resolve_alias(name))
    }

    /// Follows `ANTHROPIC_DEFAULT_OPUS_MODEL` and its like, which give an alias another meaning.
    pub(crate) fn resolve_alias(&self, name: &str) -> String {
        let alias = name.trim_end_matches("[1m]");
        match self.variable(&format!("ANTHROPIC_DEFAULT_{}_MODEL", alias.to_ascii_uppercase())) {
            Some(id) => format!("{id}{}", &name[alias.len()..]),
            None => name.to_owned(),
        }
    }
}

/// The folder of an organisation's policy files. `CTXPLAN_MANAGED_DIR` moves it.
pub(crate) fn managed_dir(env: &Environment) -> PathBuf {
    let usual = match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode",
        "windows" => r"C:\Program Files\ClaudeCode",
        _ => "/etc/claude-code",
    };
    env.variable("CTXPLAN_MANAGED_DIR").unwrap_or(usual).into()
}

/// The client's `.claude.json`: in the home folder, unless Claude Code's folder is not the usual one.
pub(crate) fn state_file(env: &Environment) -> PathBuf {
    let is_usual = env.claude_dir == env.home.join(".claude") && env.variable("CLAUDE_CONFIG_DIR").is_none();
    if is_usual { &env.home } else { &env.claude_dir }.join(".claude.json")
}

/// Within a scope, strongest first.
fn files(tree: &dyn Tree, env: &Environment, cwd: &Path) -> Vec<(Scope, PathBuf)> {
    let managed = managed_dir(env);
    let mut drop_ins = tree.children(&managed.join("managed-settings.d"));
    drop_ins.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    let managed = drop_ins.into_iter().rev().chain([managed.join("managed-settings.json")]);
    let root = Repository::find(cwd).map(|repository| repository.main).filter(|root| root != cwd && *root != env.home);
    let local = root.as_deref().into_iter().chain([cwd]).map(|folder| (Scope::Local, folder.join(LOCAL_FILE)));
    let user = env.claude_dir.join("settings.json");
    // Started in the home folder, the project's file is the user's.
    let project = Some(cwd.join(SHARED_FILE)).filter(|path| *path != user).map(|path| (Scope::Project, path));
    managed.map(|path| (Scope::Managed, path)).chain(local).chain(project).chain([(Scope::User, user)]).collect()
}

/// One of the client's JSON files; `None` when it is absent or, with a notice, unusable.
pub(crate) fn read_object(tree: &dyn Tree, path: &Path, notices: &mut Notices) -> Option<Object> {
    tree.node(path)?;
    let object = tree.read(path).and_then(|bytes| parse(&bytes));
    object.map_err(|cause| notices.push(ignored(path, describe(&cause)))).ok()
}

fn ignored(path: &Path, cause: Message) -> Notice {
    Notice::new("invalid-settings", message!("Claude Code ignores this file: {}", cause)).in_file(path)
}

fn parse(bytes: &[u8]) -> io::Result<Object> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.trim().is_empty() {
        return Ok(Object::new());
    }
    match json::parse(&text) {
        Ok(Value::Object(values)) => Ok(values),
        Ok(_) => Err(io::Error::other(message!("it is not a JSON object"))),
        Err(error) => Err(io::Error::other(message!("it is not strict JSON ({})", describe(&error)))),
    }
}
