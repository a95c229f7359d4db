//! ctxplan's sentences and labels, made of typed parts.
//!
//! A part is a literal of the source, a [`Figure`] or users' text in one of its roles. A `String` is none of these, so
//! nothing gets into a message unmasked, and `--redact` knows what is the user's without reading the sentence.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Figure;
use super::text::{FilePath, HasRole, Name, TextRole, UserText, Words, on_one_line};

/// As `format!`, with `{}` as the only kind of slot and a [`MessagePart`] for each.
macro_rules! message {
    ($template:literal $(, $part:expr)* $(,)?) => {{
        const _: () = assert!(
            $crate::model::message::has_slots($template, <[&str]>::len(&[$(stringify!($part)),*])),
            "a message needs one {{}} for each part, and no other braces"
        );
        $crate::model::Message::fill($template, &[$(&$part),*])
    }};
}

/// One line of text that knows which of its parts are the user's.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Message {
    text: String,
    /// Each with its start and end in `text`.
    users_parts: Vec<(TextRole, usize, usize)>,
}

/// Serialises a message with the places of the user's parts, so that `--redact` still works on one that is read back.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Message")]
pub(crate) struct WithRoles {
    text: String,
    users_parts: Vec<(TextRole, usize, usize)>,
}

/// What a message can be made of.
pub(crate) trait MessagePart {
    fn add_to(&self, message: &mut Message);
}

/// A name, pattern or key, in backticks.
pub(crate) fn named(name: impl AsRef<str>) -> Message {
    message!("`{}`", Name::new(name.as_ref().replace('`', "'")))
}

/// A path, in backticks.
pub(crate) fn named_path(path: impl AsRef<str>) -> Message {
    message!("`{}`", FilePath::new(path.as_ref().replace('`', "'")))
}

/// Someone's words, in curly quotes and cut to `columns`.
pub(crate) fn quoted(words: &str, columns: usize) -> Message {
    message!("“{}”", Words::new(Words::excerpt(words, columns).replace(['“', '”'], "\"")))
}

/// The parts with a separator between them.
pub(crate) fn joined(parts: impl IntoIterator<Item = impl MessagePart>, separator: &'static str) -> Message {
    let mut message = Message::default();
    for (index, part) in parts.into_iter().enumerate() {
        message.text += if index == 0 { "" } else { separator };
        part.add_to(&mut message);
    }
    message
}

impl Message {
    pub(crate) fn of(part: impl MessagePart) -> Self {
        message!("{}", part)
    }

    /// Only `message!` calls this, since it checks the template when it is compiled.
    pub(crate) fn fill(template: &'static str, parts: &[&dyn MessagePart]) -> Self {
        let mut message = Self::default();
        for (index, own_words) in template.split("{}").enumerate() {
            message.text += own_words;
            parts.get(index).add_to(&mut message);
        }
        message
    }

    /// A system's or library's wording that is known to hold nothing of its input.
    pub(super) fn fixed(wording: impl fmt::Display) -> Self {
        Self { text: wording.to_string(), users_parts: Vec::new() }
    }

    /// Puts something else in the place of each of the user's parts.
    pub(crate) fn replacing(&self, mut stand_in: impl FnMut(TextRole, &str) -> Name) -> Self {
        let (mut replaced, mut done) = (Self::default(), 0);
        for &(role, start, end) in &self.users_parts {
            replaced.text += &self.text[done..start];
            replaced.add_users(role, &stand_in(role, &self.text[start..end]));
            done = end;
        }
        replaced.text += &self.text[done..];
        replaced
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    fn add_users(&mut self, role: TextRole, text: &str) {
        let start = self.text.len();
        self.text += text;
        self.users_parts.push((role, start, self.text.len()));
    }
}

pub(crate) const fn has_slots(template: &str, parts: usize) -> bool {
    let (mut rest, mut slots) = (template.as_bytes(), 0);
    loop {
        (rest, slots) = match rest {
            [] => return slots == parts,
            [b'{', b'}', rest @ ..] => (rest, slots + 1),
            [b'{', ..] => return false,
            [_, rest @ ..] => (rest, slots),
        };
    }
}

impl MessagePart for &'static str {
    fn add_to(&self, message: &mut Message) {
        message.text += self;
    }
}

impl MessagePart for Figure {
    fn add_to(&self, message: &mut Message) {
        message.text += self;
    }
}

macro_rules! figures_are_parts {
    ($($kind:ty),*) => {$(
        impl MessagePart for $kind {
            fn add_to(&self, message: &mut Message) {
                Figure::of(*self).add_to(message);
            }
        }
    )*};
}

figures_are_parts!(usize, u64, super::Tokens, i64, f64, super::Version, jiff::civil::Date);

impl<R: HasRole> MessagePart for UserText<R> {
    fn add_to(&self, message: &mut Message) {
        message.add_users(R::ROLE, &on_one_line(self.to_string()));
    }
}

impl MessagePart for Path {
    fn add_to(&self, message: &mut Message) {
        FilePath::of(self).add_to(message);
    }
}

impl MessagePart for PathBuf {
    fn add_to(&self, message: &mut Message) {
        self.as_path().add_to(message);
    }
}

impl MessagePart for Message {
    fn add_to(&self, message: &mut Message) {
        let offset = message.text.len();
        let moved = self.users_parts.iter().map(|&(role, start, end)| (role, start + offset, end + offset));
        message.users_parts.extend(moved);
        message.text += &self.text;
    }
}

impl<P: MessagePart> MessagePart for Option<P> {
    fn add_to(&self, message: &mut Message) {
        self.iter().for_each(|part| part.add_to(message));
    }
}

impl<P: MessagePart + ?Sized> MessagePart for &P {
    fn add_to(&self, message: &mut Message) {
        P::add_to(self, message);
    }
}

impl From<&'static str> for Message {
    fn from(own_words: &'static str) -> Self {
        Self::of(own_words)
    }
}

impl<R: HasRole> From<UserText<R>> for Message {
    fn from(text: UserText<R>) -> Self {
        Self::of(text)
    }
}

reads_as_text!(Message);

/// So that one can travel inside an `io::Error`.
impl std::error::Error for Message {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_users_parts_are_replaced_however_they_are_spelt() {
        let inner = message!("{} says {}", named_path("cannot `open"), quoted("3 “lines”\nof it", 40));
        let whole = message!("cannot open {} lines: {}", 3_usize, inner);
        assert_eq!(whole.as_str(), "cannot open 3 lines: `cannot 'open` says “3 \"lines\" of it”");
        let replaced = whole.replacing(|role, _| Name::new(format!("{role:?}")));
        assert_eq!(replaced.as_str(), "cannot open 3 lines: `Path` says “Words”");
    }

    #[test]
    fn a_template_with_a_named_slot_is_refused() {
        assert!(has_slots("{} of {}", 2) && !has_slots("{} of {}", 1) && !has_slots("{path}", 0));
    }
}
