//! Reading a value, and judging how much it looks like a secret.

use super::names::is_secret_name;
use super::randomness::{has_digit, is_opaque, is_random, runs};
use super::{Span, ahead, span_of};
use crate::model::paths;
use crate::model::text::is_among;

pub(super) const QUOTES: [char; 3] = ['"', '\'', '`'];
const QUOTE_PAIRS: [(&str, &str); 8] =
    [("\\\"", "\\\""), ("\"", "\""), ("'", "'"), ("`", "`"), ("“", "”"), ("‘", "’"), ("«", "»"), ("「", "」")];
const LONGEST_VALUE: usize = 4096;
const SHORTEST_VALUE: usize = 3;
const SHORTEST_MIXED: usize = 6;

/// Words that mark a value as one to fill in.
const PLACEHOLDERS: &str = "your here example placeholder changeme change replace todo redacted dummy fake votre ici";
/// Values that set a type or a switch, and words that follow a flag in a sentence.
const KEYWORDS: &str = "true false null nil none undefined yes off string str text bool boolean int number any bytes \
    varchar required optional hidden empty unset missing same inherit await new \
    the and but for with when instead flag flags option argument parameter switch value";
/// Algorithms, encodings and types, whose names end in a number.
const NUMBERED_TERMS: &str = "base sha md utf oauth argon ed x rsa aes pbkdf hs rs es ps uuid uuidv int uint float \
    chacha secp pkcs blake ipv tls tlsv http v";
const UNITS: &str = "byte bytes bit bits char chars character characters digit digits ms s m h d min minute minutes \
    hour hours day days k fa password";

/// From the least like a secret to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ValueLook {
    /// A variable, a placeholder, a path or code: it only says where a secret is.
    Reference,
    Word,
    Number,
    /// As people make passwords: `hunter22`.
    Mixed,
    /// Random in one case, as keys are, and hashes and ids too.
    Opaque,
    /// Random in both cases.
    Random,
}

pub(super) struct Value<'a> {
    pub(super) text: &'a str,
    pub(super) span: Span,
    pub(super) is_quoted: bool,
    pub(super) look: ValueLook,
}

impl<'a> Value<'a> {
    /// The quoted string or the word that starts at this offset.
    pub(super) fn at(text: &'a str, start: usize) -> Self {
        let rest = ahead(text, start, LONGEST_VALUE);
        let quoted = quoted(rest);
        let value = quoted.unwrap_or_else(|| word(rest));
        Self { text: value, span: span_of(value, text), is_quoted: quoted.is_some(), look: look(value) }
    }
}

fn quoted(rest: &str) -> Option<&str> {
    let (opening, closing) = QUOTE_PAIRS.into_iter().find(|(opening, _)| rest.starts_with(opening))?;
    let line = rest[opening.len()..].lines().next()?;
    let is_escaped = |at: usize| closing == "\"" && line[..at].ends_with('\\');
    let (end, _) = line.match_indices(closing).find(|(at, _)| !is_escaped(*at))?;
    // A quote before a space closes an earlier string.
    (opening == "«" || !line.starts_with(' ')).then(|| line[..end].trim())
}

/// Up to a space or a quote, or to the mark that starts the next field of a query or a connection string.
pub(super) fn word(rest: &str) -> &str {
    let rest = rest.trim_start_matches(QUOTES);
    let ends_word = |&(at, letter): &(usize, char)| match letter {
        '&' | ';' | ',' => starts_field(&rest[at + 1..]),
        '<' => rest[at..].starts_with("</"),
        '\\' => rest[at + 1..].starts_with(['n', '"']),
        _ => QUOTES.contains(&letter) || !(letter.is_ascii_graphic() || matches!(letter, 'À'..='ÿ')),
    };
    let end = rest.char_indices().find(ends_word).map_or(rest.len(), |(at, _)| at);
    rest[..end].trim_end_matches(['.', ',', ';', ':', ')', '}', ']', '&', '*', '?', '|'])
}

fn starts_field(rest: &str) -> bool {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-. ".contains(letter);
    rest.starts_with('&') || ahead(rest, 0, 40).trim_start_matches(is_in_name).starts_with('=')
}

pub(super) fn look(value: &str) -> ValueLook {
    let has = |test: fn(char) -> bool| value.contains(test);
    // Acronyms make a name such as `makeJWTWithExp` look drawn at random.
    let is_identifier = || !has_digit(value) && (is_secret_name(value) || is_code(value));
    if value.len() < SHORTEST_VALUE || is_stand_in(value) || is_location(value) {
        ValueLook::Reference
    } else if is_random(value) && !is_identifier() {
        ValueLook::Random
    } else if is_opaque(value) {
        ValueLook::Opaque
    } else if is_code(value) || is_placeholder(value) {
        ValueLook::Reference
    } else if !has(char::is_alphabetic) {
        if value.bytes().all(|byte| byte.is_ascii_digit()) { ValueLook::Number } else { ValueLook::Reference }
    } else if is_mixed(value) {
        ValueLook::Mixed
    } else {
        ValueLook::Word
    }
}

/// A variable or a template's slot, in any of their spellings.
fn is_stand_in(value: &str) -> bool {
    let is_variable = value.strip_prefix(['$', '%', ':', '@', '!']).is_some_and(|name| {
        let is_one_case = !name.contains(char::is_lowercase) || !name.contains(char::is_uppercase);
        name.starts_with('{') || name.contains('(') || is_one_case || !has_digit(name)
    });
    is_variable || value.starts_with(['<', '{', '[', '(', '=']) || value.starts_with("#{")
}

/// A path or an address. Base64 can start with a slash too, but has no words.
fn is_location(value: &str) -> bool {
    let is_folder = |name: &str| name.chars().skip(1).all(|letter| letter.is_lowercase() || "-_.".contains(letter));
    let is_absolute = value.starts_with('/') && value.split('/').nth(1).is_some_and(is_folder);
    let is_relative = ["./", "../", "~/", ".\\"].iter().any(|start| value.starts_with(start));
    is_absolute || is_relative || value.contains("://") || paths::is_windows(value) || value.starts_with("arn:")
}

fn is_code(value: &str) -> bool {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-/".contains(letter);
    let after_name = value.trim_start_matches(is_in_name);
    let is_member = after_name
        .strip_prefix('.')
        .is_some_and(|member| member.trim_start_matches('#').starts_with(char::is_alphabetic));
    let is_applied = ["(", "<", "[", "::", "?.", "!(", ">"].iter().any(|mark| after_name.starts_with(mark));
    is_member
        || is_applied
        || value.starts_with(['&', '*', '-', '.', ','])
        || value.contains("${")
        || value.contains("{{")
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_blanked =
        lower.ends_with(['-', '_']) || ["xxx", "***", "...", "…"].iter().any(|blank| lower.contains(blank));
    // A form's checks are listed as `required|min:8`.
    let is_keyword = lower.split('|').next().is_some_and(|first| is_among(first, KEYWORDS));
    is_blanked || is_keyword || runs(&lower).any(|run| is_among(run, PLACEHOLDERS))
}

fn is_mixed(value: &str) -> bool {
    let has_oddity = has_digit(value) || value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '^', '+']);
    value.len() >= SHORTEST_MIXED && has_oddity && !value.contains(' ') && !is_term(value)
}

/// Such as `base64`, `aes-256-gcm`, `32-byte` or `flash-2.5-image`.
fn is_term(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let stem = lower.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default();
    let after_figure = lower.trim_start_matches(|letter: char| letter.is_ascii_digit() || "-+".contains(letter));
    let is_plain = lower.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_+.".contains(letter));
    let is_word_or_version = |run: &str| run.len() <= 2 || !has_digit(run);
    let is_compound = runs(&lower).count() > 2 && runs(&lower).all(is_word_or_version);
    is_plain && (is_compound || is_among(stem, NUMBERED_TERMS) || is_among(after_figure, UNITS))
}
