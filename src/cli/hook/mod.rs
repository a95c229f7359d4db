//! `ctxplan hook`: one command for every event. It prints a whole answer or nothing.

mod answer;
mod checkpoint;
mod clearing;
pub(super) mod client;
pub(super) mod live;
mod preview;
mod resume;
mod session;
mod startup;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Deserialize;

use super::context::{Context, unusable_config};
use super::options::Options;
use super::setup;
use crate::agents::claude::locate;
use crate::carry::texts::checkpoint_request;
use crate::model::text::Carried;
use crate::model::{Explain, Language, Message, Notices, Result, Tokens};
use crate::read::pins::Pins;
use answer::{Answer, SESSION_START};
use session::HookSession;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan hook --preview        What the latest session would get at a compaction
  ctxplan hook --preview 3f2a   The same for another session
  ctxplan setup --write         Have Claude Code call this command")]
pub(super) struct Args {
    /// Show what would be injected, and read nothing from standard input
    #[arg(long)]
    preview: bool,

    /// The session to preview: a transcript, an id or a prefix [default: the project's newest]
    #[arg(value_name = "SESSION", requires = "preview")]
    name: Option<PathBuf>,

    /// The same as SESSION
    #[arg(long, requires = "preview", conflicts_with = "name")]
    session: Option<PathBuf>,

    /// After a tool call, ask the model for a checkpoint once the compaction is near
    #[arg(long)]
    checkpoint: bool,
}

/// The `[hook]` section of `ctxplan.toml`.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Choices {
    steer: bool,
    restore: bool,
    startup_warning: bool,
    resume_warning: bool,
    pub(super) checkpoint: bool,
    /// How many tokens before the trigger the checkpoint is asked for.
    checkpoint_margin: Tokens,
    lang: Option<Language>,
}

impl Default for Choices {
    fn default() -> Self {
        Self {
            steer: true,
            restore: true,
            startup_warning: true,
            resume_warning: true,
            checkpoint: false,
            checkpoint_margin: Tokens(30_000),
            lang: None,
        }
    }
}

#[derive(Debug, Deserialize)]
struct HookInput {
    hook_event_name: String,
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    source: Option<String>,
    reason: Option<String>,
    trigger: Option<String>,
    agent_type: Option<String>,
    model: Option<serde_json::Value>,
    /// Set inside a subagent, whose context is not the session's.
    agent_id: Option<String>,
    #[serde(flatten)]
    resumed: resume::Resumed,
}

pub(super) fn run(args: Args, mut options: Options) -> Result<ExitCode> {
    if args.preview {
        return preview::run(args.name.or(args.session).as_deref(), options);
    }
    let input: HookInput = client::input("try `ctxplan hook --preview`")?;
    // The model may have changed folder since the client started.
    let project = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).or(input.cwd.clone());
    options.model = options.model.or(input.model.as_ref().and_then(|model| model.as_str()).map(str::to_owned));
    let mut notices = Notices::default();
    let context = client::context(options, project.as_deref(), &mut notices)?;
    if is_second_run(&input, &context) {
        return Ok(ExitCode::SUCCESS);
    }
    let chosen = context.config.section("hook").inspect_err(|error| notices.push(unusable_config(error)));
    let mut choices: Choices = chosen.unwrap_or_default();
    choices.checkpoint |= args.checkpoint;
    let mut answer = answer(&input, &context, &choices, &mut notices)?;
    let omissions = client::omissions(&context, notices);
    // Other events come too often to tell it again, or cannot both tell it and give their text.
    if input.hook_event_name == SESSION_START && !input.is_of_subagent() {
        answer.for_user.extend(omissions);
        answer.for_user.extend(missing_checkpoint(&context, &choices));
    }
    context.redacted(answer).print(&input.hook_event_name)?;
    Ok(ExitCode::SUCCESS)
}

impl HookInput {
    /// What a hook's matcher is compared with.
    fn cause(&self) -> &str {
        [&self.source, &self.reason, &self.trigger, &self.agent_type]
            .into_iter()
            .flatten()
            .next()
            .map_or("", |cause| cause)
    }

    fn is_of_subagent(&self) -> bool {
        self.agent_id.as_deref().is_some_and(|id| !id.is_empty())
    }
}

fn answer(input: &HookInput, context: &Context, choices: &Choices, notices: &mut Notices) -> Result<Answer> {
    let env = &context.env;
    let transcript = locate::meant(env, input.transcript_path.as_deref(), input.session_id.as_deref());
    let path = || transcript.as_deref().context("the input has no transcript_path");
    let mut session = |path: &Path| HookSession::read(context, choices, path, notices);
    Ok(match (input.hook_event_name.as_str(), input.cause()) {
        ("SubagentStart", _) if choices.restore => pins(context, choices, path()?, notices)?,
        (SESSION_START, "compact") if choices.restore && input.is_of_subagent() => {
            pins(context, choices, path()?, notices)?
        }
        _ if input.is_of_subagent() => Answer::default(),
        ("PreCompact", _) if choices.steer => Answer::for_model(session(path()?)?.steering()),
        (SESSION_START, "compact") if choices.restore => Answer::for_model(session(path()?)?.restore()),
        (SESSION_START, "compact") if choices.steer => {
            // The steering text could not say that it lacked the pins.
            Pins::load(&env.claude_dir, path()?, notices);
            Answer::default()
        }
        ("SessionEnd", "clear") if choices.restore => clearing::note_end(env, path()?).map(|()| Answer::default())?,
        (SESSION_START, "clear") if choices.restore => {
            let planning = clearing::planning_session(env).map(|path| session(&path)).transpose()?;
            Answer { for_model: planning.map(|old| old.texts().for_plan(old.cap)), for_user: Vec::new() }
        }
        (SESSION_START, "startup") if choices.startup_warning => {
            Answer { for_model: None, for_user: Vec::from_iter(startup::warning(context, notices)) }
        }
        (SESSION_START, "resume") if choices.resume_warning => {
            let warning = transcript.as_deref().and_then(|path| resume::warning(&input.resumed, context, path));
            Answer { for_model: None, for_user: Vec::from_iter(warning) }
        }
        ("PostToolUse" | "UserPromptSubmit", _)
            if choices.checkpoint && checkpoint::is_due(context, choices, path()?)? =>
        {
            Answer::for_model(Carried::new(checkpoint_request(session(path()?)?.language)))
        }
        _ => Answer::default(),
    })
}

/// Most sessions have none, and are then not read.
fn pins(context: &Context, choices: &Choices, transcript: &Path, notices: &mut Notices) -> Result<Answer> {
    if Pins::load(&context.env.claude_dir, transcript, notices).pins.is_empty() {
        return Ok(Answer::default());
    }
    let session = HookSession::read(context, choices, transcript, &mut Notices::default())?;
    Ok(Answer::for_model(session.texts().pins_alone(session.cap)))
}

/// Whether the plugin started this run, although the user's settings start another for the same event.
fn is_second_run(input: &HookInput, context: &Context) -> bool {
    let settings = || context.settings(Some(&context.env.cwd), &mut Notices::default());
    is_of_plugin(context) && setup::runs_hook(&settings(), &input.hook_event_name, input.cause())
}

fn is_of_plugin(context: &Context) -> bool {
    context.env.variable("CLAUDE_PLUGIN_ROOT").is_some()
}

/// The plugin has no hook after each tool call, so a checkpoint that was asked for would never come.
fn missing_checkpoint(context: &Context, choices: &Choices) -> Option<Message> {
    let settings = || context.settings(Some(&context.env.cwd), &mut Notices::default());
    let is_missing = choices.checkpoint && is_of_plugin(context) && !setup::runs_hook(&settings(), "PostToolUse", "");
    is_missing.then(|| "ctxplan.toml asks for checkpoints, which need `ctxplan setup --write --checkpoint`.".into())
}
