//! What a command works with: its flags, the surroundings, the configuration and the facts.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::Timestamp;

use super::options::Options;
use crate::agents::presence;
use crate::facts::Facts;
use crate::facts::models::ModelSpec;
use crate::model::text::Name;
use crate::model::{Agent, Environment, Error, Explain, Message, Notice, Notices, Result, Tokenizer};
use crate::read::config::{self, Config};

pub(crate) const UNUSABLE_CONFIG: &str = "unusable-config";
/// The years 1970 to 2999, which leave room to count days back and forth.
const CLOCK_SECONDS: Range<i64> = 0..32_503_680_000;

pub(crate) struct Context {
    pub(crate) options: Options,
    pub(crate) env: Environment,
    pub(crate) config: Config,
    /// Those of one agent, which is the one that the command is about.
    pub(crate) facts: Facts,
    /// The arguments that named a session, quoted for a shell, for the commands that the output suggests.
    pub(crate) session_arguments: Name,
    /// The same for each agent alone, made when it is first needed.
    narrowed: [OnceLock<Result<Box<Self>, Message>>; Agent::ALL.len()],
}

impl Context {
    /// Opens the context of the current folder.
    pub(crate) fn open(options: Options, notices: &mut Notices) -> Result<Self> {
        Self::open_in(options, None, notices)
    }

    /// As if ctxplan had been started in `folder`, which must exist.
    pub(crate) fn open_in(options: Options, folder: Option<&Path>, notices: &mut Notices) -> Result<Self> {
        let env = environment(&options, folder)?;
        let config = Config::load(Some(&presence::home_of(&env, config::FILE_NAME)), &env.cwd, notices)?;
        Self::assemble(options, env, config)
    }

    /// Leaves out, with a notice, a `ctxplan.toml` that cannot be used, for a command that must work regardless.
    pub(crate) fn open_leniently(options: Options, folder: Option<&Path>, notices: &mut Notices) -> Result<Self> {
        Self::open_in(options.clone(), folder, notices).or_else(|error| {
            notices.push(unusable_config(&error));
            let env = environment(&options, folder)?;
            Self::assemble(options, env, Config::default())
        })
    }

    pub(crate) fn assemble(options: Options, env: Environment, config: Config) -> Result<Self> {
        let facts =
            env.agents[0].facts(&config.overrides()?).with_context(|| message!("cannot use {}", config.origin()))?;
        Ok(Self { options, env, config, facts, session_arguments: Name::default(), narrowed: Default::default() })
    }

    pub(crate) fn agent(&self) -> Agent {
        self.facts.agent
    }

    /// Gives a context with this agent's facts.
    pub(crate) fn of(&self, agent: Agent) -> Result<&Self> {
        if agent == self.agent() {
            return Ok(self);
        }
        let assemble = || {
            let env = Environment { agents: vec![agent], ..self.env.clone() };
            Self::assemble(self.options.clone(), env, self.config.clone())
                .map(Box::new)
                .map_err(|error| error.message())
        };
        self.narrowed[agent as usize].get_or_init(assemble).as_deref().map_err(|error| error.clone().into())
    }

    /// Gives the first agent that knows this model.
    pub(crate) fn agent_of_model(&self, name: Option<&str>) -> Option<Agent> {
        let name = name?;
        Agent::ALL.into_iter().find(|agent| self.of(*agent).is_ok_and(|own| own.facts.model(name).is_known))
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
    let env = Environment {
        named_agent: options.agent,
        agents: Vec::new(),
        claude_dir: std::path::absolute(&claude_dir).context("--claude-dir is not a path")?,
        named_stores: options.claude_dir.iter().map(std::path::absolute).collect::<Result<_, _>>()?,
        home,
        cwd,
        variables: variables.collect(),
        now: now()?,
    };
    Ok(Environment { agents: presence::in_use(&env), ..env })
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
