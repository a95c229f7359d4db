//! Text that ctxplan did not write: from a transcript, a settings file, a project or the command line.
//!
//! Reports and messages hold no `String`, so this type is the only way for such text to reach an output. It is made
//! safe once, when it is made: control characters go, and then secrets.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::secrets::{self, Doubt, MASK};

/// How far around a part of a text to look for what makes it a secret, in bytes.
const SURROUNDINGS: usize = 4000;
/// How much of a text is masked beyond what an excerpt can show, so that the cut does not disguise a secret.
const OVERHANG: usize = 200;

/// Users' text without secrets and control characters. Its role decides what `--redact` makes of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct UserText<R>(String, PhantomData<R>);

/// What a thing is called: a skill, a model, a heading, a pattern, an id. It is on one line.
pub(crate) type Name = UserText<role::Name>;
/// A file or folder, on one line.
pub(crate) type FilePath = UserText<role::Path>;
/// A shell command or its start, on one line.
pub(crate) type CommandLine = UserText<role::Command>;
/// What someone said or wrote, with its lines.
pub(crate) type Words = UserText<role::Words>;
/// Words that go back to the model, in which only what is surely a credential is masked.
pub(crate) type Carried = UserText<role::Carried>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum TextRole {
    Name,
    Path,
    Command,
    Words,
    Carried,
}

pub(crate) trait HasRole {
    const ROLE: TextRole;
}

mod role {
    macro_rules! roles {
        ($($name:ident),*) => {$(
            #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub(crate) struct $name;

            impl super::HasRole for $name {
                const ROLE: super::TextRole = super::TextRole::$name;
            }
        )*};
    }

    roles!(Name, Path, Command, Words, Carried);
}

impl<R: HasRole> UserText<R> {
    pub(crate) fn new(text: impl AsRef<str>) -> Self {
        // First, since a control character could split a secret or its name.
        let text = without_controls(text.as_ref());
        let masked = masked(&text, 0..text.len(), R::ROLE);
        Self(
            if matches!(R::ROLE, TextRole::Words | TextRole::Carried) { masked } else { super::on_one_line(masked) },
            PhantomData,
        )
    }

    /// The start of a text, on one line of at most `columns`.
    pub(crate) fn excerpt(text: &str, columns: usize) -> Self {
        // Only the start can show, and the text may run to megabytes.
        let text = text.trim_start();
        let head = &text[..text.floor_char_boundary(columns * 4 + OVERHANG)];
        let ellipsis = if head.len() < text.len() { "…" } else { "" };
        Self(super::excerpt(&(Self::new(head).0 + ellipsis), columns), PhantomData)
    }

    /// A part of a text, in which a secret is masked even when the name that gives it away is outside the part.
    pub(crate) fn part_of(text: &str, part: Range<usize>) -> Self {
        let start = text.floor_char_boundary(part.start.saturating_sub(SURROUNDINGS));
        let around = &text[start..text.floor_char_boundary(part.end + SURROUNDINGS)];
        Self::new(masked(around, part.start - start..part.end - start, R::ROLE))
    }
}

impl<R> UserText<R> {
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

reads_as_text!(UserText<R>);

/// The cache is the one binary format, and holds text that was made safe before it was written.
impl<'de, R: HasRole> Deserialize<'de> for UserText<R> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_safe = !deserializer.is_human_readable();
        String::deserialize(deserializer).map(|text| if is_safe { Self(text, PhantomData) } else { Self::new(text) })
    }
}

impl Words {
    /// Keeps the byte-order marks and CRLF that a patch needs, and gives `None` when anything else would have to go.
    pub(crate) fn exact(text: &str) -> Option<Self> {
        let plain = text.replace("\r\n", "\n").replace('\u{feff}', "");
        (Self::new(&plain).0 == plain).then(|| Self(text.to_owned(), PhantomData))
    }
}

impl Carried {
    /// Holds a pin, or a text made of pins and masked parts. Only a hook may give it out as it is.
    pub(crate) fn unmasked(text: &str) -> Self {
        Self(without_controls(text).into_owned(), PhantomData)
    }
}

impl FilePath {
    /// A path of this machine.
    pub(crate) fn of(path: &Path) -> Self {
        Self::new(path.to_string_lossy())
    }
}

/// Whether two texts could have been the same before they were masked, perhaps by different releases.
pub(crate) fn could_be_same(one: &str, other: &str) -> bool {
    let fits = |masked: &str, text: &str| {
        let Some((head, rest)) = masked.split_once(MASK) else { return false };
        let tail = rest.rsplit(MASK).next().unwrap_or_default();
        let middle = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
        middle.is_some_and(|middle| rest[..rest.len() - tail.len()].split(MASK).all(|piece| middle.contains(piece)))
    };
    one == other || fits(one, other) || fits(other, one)
}

/// One part of the text, with the mask where it overlaps a secret.
fn masked(text: &str, part: Range<usize>, role: TextRole) -> String {
    let doubt = match role {
        TextRole::Words | TextRole::Command => Doubt::Any,
        TextRole::Name | TextRole::Path => Doubt::Named,
        TextRole::Carried => Doubt::None,
    };
    let secrets = secrets::find(text, doubt);
    let (mut masked, mut done) = (String::with_capacity(part.len()), part.start);
    for secret in secrets.iter().filter(|secret| secret.start < part.end && secret.end > part.start) {
        masked += &text[done..secret.start.max(done)];
        masked += MASK;
        done = secret.end.min(part.end);
    }
    masked + &text[done..part.end]
}

/// Tabs stay, and any line break becomes `\n`. A terminal's code goes whole, or it would cling to a word.
fn without_controls(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next();
    let uncoloured = pieces.map(|piece| {
        let after_figures = piece.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';');
        after_figures.strip_prefix(|last: char| last.is_ascii_alphabetic()).unwrap_or(piece)
    });
    let plain: String = first.into_iter().chain(uncoloured).collect();
    let lines = plain.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n");
    Cow::Owned(lines.replace(is_control, ""))
}

/// Whether a character could steer a terminal, reorder or break a line, hide in a word or make XML invalid.
fn is_control(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        '\u{200b}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_never_survive() {
        let text = "a\u{1b}[1;31mb\r\n\tc\u{202e}\u{200f}\u{9b}\u{1b}]";
        assert_eq!(Words::new(text).as_str(), "ab\n\tc]");
        assert_eq!(Name::new(text).as_str(), "ab  c]");
    }

    #[test]
    fn a_control_character_does_not_hide_a_secret() {
        assert_eq!(Words::new("\u{1b}[1mpass\u{202e}word\u{1b}[0m: hunter22").as_str(), "password: [secret]");
    }

    #[test]
    fn a_cut_does_not_hide_a_secret() {
        assert_eq!(Words::excerpt("open postgres://app:swordfish@db now", 26).as_str(), "open postgres://app:[secr…");
        assert_eq!(Words::part_of("DB_PASSWORD=swordfish make", 15..26).as_str(), "[secret] make");
    }

    #[test]
    fn a_long_random_string_is_a_key_in_words_and_an_id_in_a_name() {
        let text = format!("chatcmpl-{}", "a1B2".repeat(8));
        assert_eq!((Words::new(&text).as_str(), Name::new(&text).as_str()), (MASK, text.as_str()));
    }

    #[test]
    fn the_mask_stands_for_any_text() {
        assert!(could_be_same("use A=[secret] and B=[secret]", "use A=order_id and B=[secret]"));
        assert!(!could_be_same("use A=[secret] and B=1", "use A=order_id and B=2"));
    }
}
