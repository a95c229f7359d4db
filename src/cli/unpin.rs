//! `ctxplan unpin`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::context::Context;
use super::options::Options;
use super::pin::{Board, numbered};
use crate::model::message::{joined, quoted};
use crate::model::{Notices, Result};
use crate::read::pins::PinEntry;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan unpin       List what is carried, with its numbers
  ctxplan unpin 2 5   Drop those two")]
pub(super) struct Args {
    /// Numbers from the list; without any, only list
    #[arg(value_name = "N")]
    numbers: Vec<usize>,

    /// A transcript, an id or a prefix [default: the project's newest session]
    #[arg(long)]
    session: Option<PathBuf>,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let board = Board::open(Context::open(options, &mut notices)?, args.session.as_deref(), notices)?;
    if args.numbers.is_empty() {
        return board.show(None);
    }
    let line = board.last_line;
    board.change(|pins, rows| {
        // The pins come first in the list.
        let (pinned, mut dropped) = (pins.pins.clone(), Vec::new());
        for &number in &args.numbers {
            let row = numbered(&rows, number)?;
            if number <= pinned.len() {
                pins.pins.retain(|pin| *pin != pinned[number - 1]);
            }
            pins.drop_text(PinEntry { text: row.text.to_string(), line });
            dropped.push(quoted(&row.text, 100));
        }
        Ok(message!("Dropped {}", joined(dropped, ", ")))
    })
}
