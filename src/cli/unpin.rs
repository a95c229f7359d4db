//! `ctxplan unpin`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::options::Options;
use super::pin::Board;
use crate::model::text::quoted;
use crate::read::pins::Entry;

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
    let board = Board::open(options, args.session.as_deref())?;
    if args.numbers.is_empty() {
        return board.show(None);
    }
    let line = board.last_line;
    board.change(|pins, rows| {
        // The pins come first in the list.
        let (pinned, mut dropped) = (pins.pins.clone(), Vec::new());
        for &number in &args.numbers {
            let row = number.checked_sub(1).and_then(|index| rows.get(index));
            let row =
                row.with_context(|| format!("nothing has the number {number}; `ctxplan unpin` lists the numbers"))?;
            if number <= pinned.len() {
                pins.pins.retain(|pin| *pin != pinned[number - 1]);
            }
            // A pin may repeat a sentence of the transcript, which would otherwise take its place.
            pins.dropped.retain(|entry| entry.text != row.text);
            pins.dropped.push(Entry { text: row.text.clone(), line });
            dropped.push(quoted(&row.text, 100));
        }
        Ok(format!("Dropped {}", dropped.join(", ")))
    })
}
