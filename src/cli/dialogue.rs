//! Questions to the user on a terminal.

use std::io::{self, IsTerminal};

use super::context::Context;
use super::options::Format;
use super::output::print;
use crate::model::Result;

pub(super) fn can_ask(context: &Context) -> bool {
    context.options.format() == Format::Text && io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Lets the user choose from a numbered list, whose first entries are marked.
pub(super) fn from_list(ids: &[String], marked: usize) -> Result<Vec<String>> {
    loop {
        let typed =
            answer("Press Enter for those marked *, or type numbers such as 1 3-5, a for all, or q for none: ")?;
        let chosen = match typed.as_deref() {
            None | Some("q" | "n") => Some(Vec::new()),
            Some("" | "y") => Some(ids[..marked].to_vec()),
            Some("a") => Some(ids.to_vec()),
            Some(numbers) => picked(numbers, ids),
        };
        if let Some(chosen) = chosen {
            return Ok(chosen);
        }
    }
}

/// It is `None` once the input is closed.
pub(super) fn answer(question: &str) -> Result<Option<String>> {
    print(question)?;
    let mut line = String::new();
    Ok((io::stdin().read_line(&mut line)? > 0).then(|| line.trim().to_lowercase()))
}

fn picked(numbers: &str, ids: &[String]) -> Option<Vec<String>> {
    let span = |word: &str| {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        ids.get(first.parse::<usize>().ok()?.checked_sub(1)?..last.parse().ok()?)
    };
    let spans: Option<Vec<&[String]>> = numbers.split([' ', ',']).filter(|word| !word.is_empty()).map(span).collect();
    Some(spans?.concat()).filter(|chosen| !chosen.is_empty())
}
