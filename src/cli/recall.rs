//! `ctxplan recall`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::context::Context;
use super::options::Options;
use crate::model::{Notices, Result, Tokens, size};
use crate::profile::recall::{Request, recall};
use crate::read::claude::glimpse::Glimpse;
use crate::read::claude::locate;
use crate::tokens::Counter;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan recall 'ticket number'       In this project's newest session
  ctxplan recall ECONNRESET 3b64       In a session, by the start of its id
  ctxplan recall migration --limit 10  More excerpts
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
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    let path = locate::session(&context.env, args.session.as_deref(), &mut notices)?;
    let model = context.options.model.clone().or(Glimpse::of_start(&path)?.model);
    let counter = Counter::new(context.tokenizer(&context.facts.model(model.as_deref().unwrap_or("default"))));
    let request = Request {
        query: &args.query,
        most_excerpts: args.limit.into(),
        most_tokens: args.max_tokens,
        is_whole: args.whole,
    };
    let report = recall(&path, &request, counter, &mut notices)?;
    context.show(&context.seal(report, notices))?;
    Ok(ExitCode::SUCCESS)
}
