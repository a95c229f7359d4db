//! Settings as layers, of which the strongest that has a value wins.

pub(crate) mod extras;
mod features;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::json;
use super::workspace::tree::{Disk, Tree};
use crate::facts::models::canonical_id;
use crate::model::error::describe;
use crate::model::size::SMALLEST_WINDOW;
use crate::model::{Environment, Explain, Message, Notice, Notices, Result, Tokens};

pub(crate) const SHARED_FILE: &str = ".claude/settings.json";
/// The user's, in Claude Code's folder.
pub(crate) const USER_FILE: &str = "settings.json";
pub(crate) const LOCAL_FILE: &str = ".claude/settings.local.json";
/// After a model's name, it asks for the larger window.
const WIDE: &str = "[1m]";
pub(crate) const WINDOW_KEY: &str = "autoCompactWindow";
pub(crate) const DENIED_SERVERS: &str = "deniedMcpServers";

pub(crate) type Object = Map<String, Value>;

/// As JavaScript reads it, where `12.0` is 12.
pub(crate) fn whole(value: &Value) -> Option<u64> {
    value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as u64)
}

/// Whether the client takes this for a window: a size, or `"auto"`.
pub(crate) fn is_window(value: &Value) -> bool {
    *value == "auto" || whole(value).is_some_and(|size| Tokens(size) >= SMALLEST_WINDOW)
}

/// Whose settings these are, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

    /// Gives what the client takes from a layer's `env`.
    fn variables(&self) -> impl Iterator<Item = (String, String)> {
        let is_of_project = matches!(self.scope, Scope::Project | Scope::Local);
        let all = self.get(&["env"]).and_then(Value::as_object).into_iter().flatten();
        let taken =
            all.filter(move |(name, _)| !(is_of_project && features::NOT_FOR_PROJECTS.contains(&name.as_str())));
        taken.map(|(name, value)| (name.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
    }

    /// A size, or `"auto"`, which asks for the default over any weaker setting.
    pub(crate) fn window_of(&self, model: &str) -> Option<&Value> {
        self.windows(|id| canonical_id(id) == model).find(|value| is_window(value))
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

    pub(crate) fn written(&self, keys: &[&str]) -> Option<&Value> {
        let (first, rest) = keys.split_first()?;
        rest.iter().try_fold(self.values.get(*first)?, |value, key| value.get(key))
    }
}

/// Which layers to read.
#[derive(Clone, Debug, Default)]
pub(crate) struct LayerSelection {
    pub(crate) flag: Option<Layer>,
    /// Only what the project shares: no user, local or managed file, and no variable of the process.
    pub(crate) project_only: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Settings {
    /// Strongest first.
    pub(crate) layers: Vec<Layer>,
    variables: BTreeMap<String, String>,
}

impl Settings {
    /// Takes layers, strongest first, whose `env` blocks go over the process's variables.
    pub(crate) fn new(layers: Vec<Layer>, mut variables: BTreeMap<String, String>) -> Self {
        variables.extend(layers.iter().rev().flat_map(Layer::variables));
        Self { layers, variables }
    }

    /// Lays these values over all the layers.
    pub(crate) fn under(&self, values: Object) -> Self {
        let (mut settings, top) = (self.clone(), Layer { scope: Scope::Flag, path: None, values });
        settings.variables.extend(top.variables());
        settings.layers.insert(0, top);
        settings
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

    /// The configured model, as an id or alias.
    pub(crate) fn model(&self) -> Option<String> {
        let chosen = self.variable("ANTHROPIC_MODEL").or_else(|| self.text("model"));
        chosen.map(|name| self.resolve_alias(name)).or_else(|| self.default_model())
    }

    /// Follows `ANTHROPIC_DEFAULT_OPUS_MODEL` and its like, which give an alias another meaning.
    pub(crate) fn resolve_alias(&self, name: &str) -> String {
        let alias = name.trim_end_matches(WIDE);
        let meaning = match alias.to_ascii_uppercase().as_str() {
            "DEFAULT" => self.default_model(),
            "OPUSPLAN" => self.family_model("SONNET"),
            family => self.family_model(family),
        };
        match meaning {
            Some(id) if id.ends_with(WIDE) => id,
            Some(id) => id + &name[alias.len()..],
            None => name.to_owned(),
        }
    }

    fn family_model(&self, family: &str) -> Option<String> {
        self.variable(&format!("ANTHROPIC_DEFAULT_{family}_MODEL")).map(str::to_owned)
    }

    /// What `default` stands for, if a variable changes that.
    fn default_model(&self) -> Option<String> {
        let is_accepted = |name: &&str| {
            !["default", "opusplan", "haiku"]
                .iter()
                .any(|alias| name.trim_end_matches(WIDE).eq_ignore_ascii_case(alias))
        };
        let provider_default = self.is_on("CLAUDE_CODE_USE_FOUNDRY").then_some("sonnet");
        match self.variable("ANTHROPIC_DEFAULT_MODEL").filter(is_accepted).or(provider_default) {
            Some(name) => Some(self.resolve_alias(name)),
            None => self.family_model("OPUS").map(|id| id.trim_end_matches(WIDE).to_owned() + WIDE),
        }
    }
}

/// Whether Claude Code's folder was named, by `CLAUDE_CONFIG_DIR` or `--claude-dir`.
pub(crate) fn has_own_folder(env: &Environment) -> bool {
    env.claude_dir != env.home.join(".claude") || env.variable("CLAUDE_CONFIG_DIR").is_some()
}

/// One of the client's JSON files; `None` when it is absent or, with a notice, unusable.
pub(crate) fn read_object(tree: &dyn Tree, path: &Path, notices: &mut Notices) -> Option<Object> {
    tree.node(path)?;
    let object = tree.read(path).and_then(|bytes| parse(&bytes));
    object.map_err(|cause| notices.push(ignored(path, describe(&cause)))).ok()
}

pub(crate) fn ignored(path: &Path, cause: Message) -> Notice {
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
