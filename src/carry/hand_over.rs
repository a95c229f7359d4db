//! A checkpoint or an opener that the user pasted. The words that it quotes are theirs, and the rest is ctxplan's.

use super::{CLOSING_MARK, OPENING_MARK};

pub(super) struct HandOver<'a> {
    pub(super) quoted: Vec<Quoted>,
    /// What the user typed after it.
    pub(super) rest: &'a str,
}

pub(super) struct Quoted {
    pub(super) question: Option<String>,
    pub(super) text: String,
    pub(super) was_pinned: bool,
    pub(super) was_answered: bool,
}

impl<'a> HandOver<'a> {
    /// Only a message that starts with one. Anywhere else it may be part of what someone else wrote.
    pub(super) fn of(message: &'a str) -> Option<Self> {
        let (own, rest) = message.trim_start().strip_prefix(OPENING_MARK)?.rsplit_once(CLOSING_MARK)?;
        let unwrapped = own.replace("\n  ", "\r");
        Some(Self { quoted: unwrapped.split('\n').filter_map(quoted).collect(), rest: rest.trim() })
    }
}

/// The inside of a pin, `1. "…"`, or of a message, `[57] "…"`.
fn quoted(item: &str) -> Option<Quoted> {
    let (label, rest) = item.split_once('"')?;
    let (inside, mark) = rest.rsplit_once('"')?;
    let was_pinned = label.strip_suffix(". ").is_some_and(|number| number.parse::<usize>().is_ok());
    let (question, text) = inside.split_once("\" → \"").map_or((None, inside), |(asked, text)| (Some(asked), text));
    (was_pinned || label.starts_with('[')).then(|| Quoted {
        question: question.map(str::to_owned),
        text: text.replace('\r', "\n"),
        was_pinned,
        was_answered: !mark.trim().is_empty(),
    })
}
