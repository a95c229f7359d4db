//! `ctxplan man`: one page for the program and all its commands.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::options::Options;
use super::{Cli, output};
use crate::model::Result;

const EXIT_STATUS: &str = "0 when done; 1 when a budget is exceeded or the audit has findings at the failing level; \
    2 on wrong usage or when nothing could be read. hook and statusline always exit 0.";

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan man | man -l -
  ctxplan man > ~/.local/share/man/man1/ctxplan.1")]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _options: Options) -> Result<ExitCode> {
    let program = Cli::command().disable_help_subcommand(true);
    let mut page = Vec::new();
    let man = Man::new(program.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    write_examples(&program, &mut page)?;
    man.render_options_section(&mut page)?;
    for command in program.get_subcommands() {
        write_command(command, &mut page)?;
    }
    Roff::new().control("SH", ["EXIT STATUS"]).text([roman(EXIT_STATUS)]).to_writer(&mut page)?;
    output::print_for_program(&String::from_utf8(page)?)?;
    Ok(ExitCode::SUCCESS)
}

/// A section with the command's own options; the common ones are listed once, above.
fn write_command(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let name = format!("ctxplan {}", command.get_name());
    let mut command = command.clone().bin_name(&name).disable_help_flag(true);
    let usage = command.render_usage().to_string();
    let about = command.get_long_about().or(command.get_about()).map(ToString::to_string).unwrap_or_default();
    let mut roff = Roff::new();
    roff.control("SH", [name.to_uppercase().as_str()]).text([roman(about)]).control("PP", []).text([roman(usage)]);
    roff.to_writer(page)?;

    let mut options = Vec::new();
    Man::new(command.clone()).render_options_section(&mut options)?;
    for line in String::from_utf8_lossy(&options).lines().filter(|line| !line.starts_with(".SH")) {
        writeln!(page, "{line}")?;
    }
    write_examples(&command, page)
}

fn write_examples(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    Roff::new().control("PP", []).control("nf", []).text([roman(examples)]).control("fi", []).to_writer(page)
}
