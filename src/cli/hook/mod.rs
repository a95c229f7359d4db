//! `ctxplan hook`: one command for every event. It prints a whole answer or nothing.

mod answer;
pub(super) mod client;
pub(super) mod live;
mod preview;
mod startup;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Deserialize;

use super::context::{Context, unusable_config};
use super::options::Options;
use crate::carry::losses::Losses;
use crate::carry::texts::{Texts, checkpoint_request};
use crate::carry::{self, Knowledge};
use crate::model::text::Words;
use crate::model::{Explain, Language, Notices, Result, Tokens, paths};
use crate::read::claude::locate;
use crate::read::pins::Pins;
use crate::read::project::ProjectFiles;
use crate::simulate::survival::Survival;
use crate::timeline::{Depth, Timeline};
use answer::{Answer, SESSION_START};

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
            checkpoint: false,
            checkpoint_margin: Tokens(30_000),
            lang: None,
        }
    }
}

#[derive(Debug, Deserialize)]
struct Input {
    hook_event_name: String,
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    source: Option<String>,
    model: Option<serde_json::Value>,
    /// Set inside a subagent, whose context is not the session's.
    agent_id: Option<String>,
}

pub(super) fn run(args: Args, mut options: Options) -> Result<ExitCode> {
    if args.preview {
        return preview::run(args.name.or(args.session).as_deref(), options);
    }
    let input: Input = client::input("try `ctxplan hook --preview`")?;
    // The model may have changed folder since the client started.
    let project = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).or(input.cwd.clone());
    options.model = options.model.or(input.model.as_ref().and_then(|model| model.as_str()).map(str::to_owned));
    let mut notices = Notices::default();
    let context = client::context(options, project.as_deref(), &mut notices)?;
    let chosen = context.config.section("hook").inspect_err(|error| notices.push(unusable_config(error)));
    let mut choices: Choices = chosen.unwrap_or_default();
    choices.checkpoint |= args.checkpoint;
    let mut answer = answer(&input, &context, &choices, &mut notices)?;
    let omissions = client::omissions(&context, notices);
    // Other events come too often to tell it again, or cannot both tell it and give their text.
    if input.hook_event_name == SESSION_START && !input.is_of_subagent() {
        answer.for_user.extend(omissions);
    }
    context.redacted(answer).print(&input.hook_event_name)?;
    Ok(ExitCode::SUCCESS)
}

impl Input {
    fn is_of_subagent(&self) -> bool {
        self.agent_id.as_deref().is_some_and(|id| !id.is_empty())
    }
}

fn answer(input: &Input, context: &Context, choices: &Choices, notices: &mut Notices) -> Result<Answer> {
    let transcript = locate::meant(&context.env, input.transcript_path.as_deref(), input.session_id.as_deref());
    let path = || transcript.as_deref().context("the input has no transcript_path");
    let mut session = || Session::read(context, choices, path()?, notices);
    Ok(match (input.hook_event_name.as_str(), input.source.as_deref()) {
        _ if input.is_of_subagent() => Answer::default(),
        ("PreCompact", _) if choices.steer => Answer::for_model(session()?.steering()),
        (SESSION_START, Some("compact")) if choices.restore => Answer::for_model(session()?.restore()),
        (SESSION_START, Some("compact")) if choices.steer => {
            // The steering text could not say that it lacked the pins.
            Pins::load(&context.env.claude_dir, path()?, notices);
            Answer::default()
        }
        (SESSION_START, Some("startup")) if choices.startup_warning => {
            Answer { for_model: None, for_user: Vec::from_iter(startup::warning(context, notices)) }
        }
        ("PostToolUse" | "UserPromptSubmit", _) if choices.checkpoint && is_due(context, choices, path()?)? => {
            Answer::for_model(Words::new(checkpoint_request(session()?.language)))
        }
        _ => Answer::default(),
    })
}

fn is_near(context: &Context, choices: &Choices, transcript: &Path) -> bool {
    let evidence = live::evidence(context, transcript);
    let (Some(call), Some(trigger)) = (evidence.last_call, live::limits(context, &evidence).trigger) else {
        return false;
    };
    let next = if call.context.is_positive() {
        Some(call.context + call.output)
    } else {
        live::estimated_context(context, transcript)
    };
    next.is_some_and(|next| next + choices.checkpoint_margin >= trigger)
}

/// Whether this is the first event near the trigger. A mark says so until the context has shrunk again.
fn is_due(context: &Context, choices: &Choices, transcript: &Path) -> Result<bool> {
    let folder = context.env.claude_dir.join("ctxplan").join("asked");
    let mark = folder.join(locate::id_of(transcript));
    if !is_near(context, choices, transcript) {
        let _ = fs::remove_file(mark);
        return Ok(false);
    }
    fs::create_dir_all(&folder).with_context(|| message!("cannot create {}", folder))?;
    // The hooks of parallel tool calls race, and one of them creates it.
    Ok(fs::File::create_new(mark).is_ok())
}

/// A session as the hooks see it.
struct Session {
    timeline: Timeline,
    knowledge: Knowledge,
    losses: Losses,
    language: Language,
    home: String,
    /// The most characters that the client takes from a hook.
    cap: usize,
}

impl Session {
    fn read(context: &Context, choices: &Choices, path: &Path, notices: &mut Notices) -> Result<Self> {
        let timeline = context.loader().load(path, Depth::Words, notices)?;
        let disk = ProjectFiles::new(&timeline.project, None, &context.env.claude_dir);
        let mut knowledge = carry::knowledge(&timeline);
        knowledge.apply(&Pins::load(&context.env.claude_dir, path, notices));
        Ok(Self {
            losses: Losses::of(&timeline, &Survival::of(&timeline, &disk).next, &disk),
            language: context.options.lang.or(choices.lang).unwrap_or(knowledge.language),
            home: paths::text(&context.env.home),
            cap: timeline.client.hook_output_max_characters,
            knowledge,
            timeline,
        })
    }

    fn texts(&self) -> Texts<'_> {
        Texts { knowledge: &self.knowledge, losses: &self.losses, language: self.language, home: &self.home }
    }

    fn steering(&self) -> Words {
        self.texts().steering(self.cap)
    }

    fn restore(&self) -> Words {
        self.texts().restore(&self.timeline.id, self.cap)
    }
}
