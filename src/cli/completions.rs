//! `ctxplan completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::options::Options;
use super::{Cli, output};
use crate::model::Result;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  source <(ctxplan completions bash)
  ctxplan completions zsh > ~/.zfunc/_ctxplan
  ctxplan completions fish > ~/.config/fish/completions/ctxplan.fish")]
pub(super) struct Args {
    /// The shell to complete in
    #[arg(value_enum)]
    shell: Shell,
}

pub(super) fn run(args: Args, _options: Options) -> Result<ExitCode> {
    // clap_complete panics when a write fails, so it never gets the real output.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "ctxplan", &mut script);
    output::print_for_program(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
