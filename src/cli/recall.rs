//! `ctxplan recall`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::context::Context;
use super::options::Options;
use super::session::Selection;
use crate::agents::glimpse::Glimpse;
use crate::agents::locate;
use crate::model::{Agent, Notices, Result, Tokens, size};
use crate::profile::recall::everywhere::{self, SearchedSessions};
use crate::profile::recall::{RecallRequest, course, recall};
use crate::tokens::Counter;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan recall 'ticket number'       In this project's newest session
  ctxplan recall ECONNRESET 3b64       In a session, by the start of its id
  ctxplan recall --all 'retry limit'   In every session, with the way to resume it
  ctxplan recall --timeline 'v1 API'   Whether a compaction took those words
  ctxplan recall line:57               All of that line, such as a paste")]
pub(super) struct Args {
    /// Words to look for; quote several. `line:N` gives that line of the transcript
    query: String,

    /// A transcript, a session id or the start of one [default: this project's newest]
    session: Option<PathBuf>,

    /// The most excerpts to give
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    limit: u16,

    /// The most tokens that they may take together
    #[arg(long, value_name = "SIZE", default_value = "1000", value_parser = size::parse)]
    max_tokens: Tokens,

    /// Also search what is still in the window
    #[arg(long)]
    whole: bool,

    /// Search every session of every project, or those in the folder SESSION
    #[arg(long)]
    pub(super) all: bool,

    /// List every match in order among the compactions, and say whether the model still had the words
    #[arg(long, conflicts_with_all = ["all", "limit", "max_tokens"])]
    timeline: bool,

    #[command(flatten)]
    selection: Selection,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    let counter_for = |model: Option<&str>| {
        let model = context.options.model.as_deref().or(model).unwrap_or("default");
        Counter::new(context.tokenizer(&context.facts.model(model)))
    };
    let request = RecallRequest {
        query: &args.query,
        most_excerpts: args.limit.into(),
        most_tokens: args.max_tokens,
        is_whole: args.whole,
    };
    let env = &context.env;
    let report = if args.all {
        let files = args.selection.find(env, args.session.as_slice(), &mut notices)?;
        let load = |path: &Path| context.of(Agent::of(path))?.loader().load(path, &mut Notices::default());
        let sessions = SearchedSessions { files: &files, period: args.selection.period.bounds(env)?, env, load: &load };
        everywhere::recall(&sessions, &request, counter_for(None), &mut notices)?
    } else {
        ensure!(!args.selection.is_narrowed(), "--in-project, --since and --until choose among sessions; add --all");
        let path = locate::session(env, args.session.as_deref(), &mut notices)?;
        let search = if args.timeline { course::recall } else { recall };
        search(&path, &request, counter_for(Glimpse::of_start(&path)?.model.as_deref()), &mut notices)?
    };
    context.show(&context.seal(report, notices))?;
    Ok(ExitCode::SUCCESS)
}
