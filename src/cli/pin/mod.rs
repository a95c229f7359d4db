//! `ctxplan pin`.

mod always;
mod board;

use std::path::PathBuf;
use std::process::ExitCode;

use super::context::Context;
use super::options::Options;
use crate::model::message::quoted;
use crate::model::text::{Carried, one_line};
use crate::model::{Notices, Result};
use crate::read::pins::PinEntry;
pub(super) use board::{Board, numbered};

/// A pin must fit into the `/compact` line beside the rest.
const LONGEST_PIN: usize = 1000;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan pin \"Keep the v1 endpoint as it is\"
  ctxplan pin                  List the pins and your sentences, with their numbers
  ctxplan pin --always 2       Keep number 2 for every later session of this project
  ctxplan pin --session 3f2a \"Never push to main\"")]
pub(super) struct Args {
    /// The constraint, or with --always a number from the list; without one, only list
    text: Vec<String>,

    /// A transcript, an id or a prefix [default: the project's newest session]
    #[arg(long)]
    session: Option<PathBuf>,

    /// Write it to a rule that every later session of the project loads, and that git ignores
    #[arg(long, requires = "text")]
    always: bool,

    /// With --always, write to a rule that you can commit
    #[arg(long, requires = "always")]
    shared: bool,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let text = one_line(&Carried::unmasked(&args.text.join(" ")));
    ensure!(args.text.is_empty() || !text.is_empty(), "the text is empty; write the constraint in quotes");
    ensure!(
        text.chars().count() <= LONGEST_PIN,
        "a pin has at most {} characters; longer text belongs in CLAUDE.md",
        LONGEST_PIN
    );
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    let number = text.parse().ok().filter(|_| args.always);
    if args.always && number.is_none() {
        return always::write(&text, args.shared, &context, notices);
    }
    let mut board = Board::open(context, args.session.as_deref(), notices)?;
    if let Some(number) = number {
        let sentence = board.sentence(number)?;
        let (context, notices) = board.close();
        return always::write(&sentence, args.shared, &context, notices);
    }
    if text.is_empty() {
        return board.show(None);
    }
    let (message, line) = (message!("Pinned {}", quoted(&text, 200)), board.last_line);
    board.change(|pins, _| {
        pins.pin(PinEntry { text, line });
        Ok(message)
    })
}
