//! What a command works with: its flags, the surroundings, the configuration and the facts.

use std::ops::Range;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::options::Options;
use crate::facts::Facts;
use crate::facts::models::ModelSpec;
use crate::model::text::Name;
use crate::model::{Environment, Error, Explain, Notice, Notices, Result, Tokenizer};
use crate::read::config::Config;

pub(crate) const UNUSABLE_CONFIG: &str = "unusable-config";
/// The years 1970 to 2999, which leave room to count days back and forth.
const CLOCK_SECONDS: Range<i64> = 0..32_503_680_000;

pub(crate) struct Context {
    pub(crate) options: Options,
    pub(crate) env: Environment,
    pub(crate) config: Config,
    pub(crate) facts: Facts,
    /// The arguments that named a session, quoted for a shell, for the commands that the output suggests.
    pub(crate) session_arguments: Name,
}

impl Context {
    /// For the current folder.
    pub(crate) fn open(options: Options, notices: &mut Notices) -> Result<Self> {
        Self::open_in(options, None, notices)
    }

    /// As if ctxplan had been started in `folder`, which must exist.
    pub(crate) fn open_in(options: Options, folder: Option<&Path>, notices: &mut Notices) -> Result<Self> {
        let env = environment(&options, folder)?;
        let config = Config::load(Some(&env.claude_dir), &env.cwd, notices)?;
        Self::assemble(options, env, config)
    }

    /// For a command that must work whatever `ctxplan.toml` says: one that cannot be used is left out, with a notice.
    pub(crate) fn open_leniently(options: Options, folder: Option<&Path>, notices: &mut Notices) -> Result<Self> {
        Self::open_in(options.clone(), folder, notices).or_else(|error| {
            notices.push(unusable_config(&error));
            let env = environment(&options, folder)?;
            Self::assemble(options, env, Config::default())
        })
    }

    pub(crate) fn assemble(options: Options, env: Environment, config: Config) -> Result<Self> {
        let facts = Facts::new(&config.overrides()?).with_context(|| message!("cannot use {}", config.origin()))?;
        Ok(Self { options, env, config, facts, session_arguments: Name::default() })
    }

    /// The vocabulary for this model, unless `--tokenizer` chooses another.
    pub(crate) fn tokenizer(&self, model: &ModelSpec) -> Tokenizer {
        model.tokenizer.unless(self.options.tokenizer)
    }
}

pub(crate) fn unusable_config(error: &Error) -> Notice {
    Notice::new(UNUSABLE_CONFIG, message!("{}; the defaults are used", error.message()))
}

/// Captures the process's surroundings, with `folder` as the working directory when given.
pub(crate) fn environment(options: &Options, folder: Option<&Path>) -> Result<Environment> {
    let folder = folder.unwrap_or(Path::new("."));
    let cwd = dunce::canonicalize(folder).with_context(|| message!("cannot open the folder {}", folder))?;
    ensure!(cwd.is_dir(), "{} is a file; name the project's folder", folder);
    let home = std::env::home_dir().unwrap_or_default();
    let configured = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|value| !value.is_empty()).map(PathBuf::from);
    let claude_dir = options.claude_dir.first().cloned().or(configured).unwrap_or_else(|| home.join(".claude"));
    let variables =
        std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    Ok(Environment {
        claude_dir: std::path::absolute(&claude_dir).context("--claude-dir is not a path")?,
        named_stores: options.claude_dir.iter().map(std::path::absolute).collect::<Result<_, _>>()?,
        home,
        cwd,
        variables: variables.collect(),
        now: now()?,
    })
}

/// The time that `CTXPLAN_NOW` gives, or else the system's.
#[expect(clippy::disallowed_methods, reason = "this is the one clock")]
pub(super) fn now() -> Result<Timestamp> {
    let Some(fixed) = std::env::var_os("CTXPLAN_NOW").filter(|value| !value.is_empty()) else {
        return Ok(Timestamp::now());
    };
    let time = fixed.to_string_lossy().parse::<Timestamp>().ok();
    let time = time.filter(|time| CLOCK_SECONDS.contains(&time.as_second()));
    time.context("CTXPLAN_NOW must be a time from 1970 to 2999 with its zone, such as 2026-12-28T12:00:00Z")
}
