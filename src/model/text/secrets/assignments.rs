//! The value that a secret's name is given: in a setting, a flag, a header, code or a sentence.

use super::names::{self, NameClass, SecretName};
use super::values::{QUOTES, Value, ValueLook};
use super::{Span, ahead, span_of};
use crate::model::text::is_among;

/// How far a sentence goes from a name to its value.
const REACH: usize = 80;
const SHORTEST_NUMBER: usize = 5;
const BLANKS: [char; 4] = [' ', '\t', '\u{a0}', '\u{202f}'];
const OPERATORS: [&str; 7] = [":=", "=>", "?=", "->", "=", "：", ":"];
const VERBS: &str = "is was to est c'est c’est sera";
const CHINESE_VERBS: [&str; 12] =
    ["是", "为", "為", "就是", "都是", "改成", "改为", "改為", "设为", "设成", "设置为", "设置成"];
/// These open an aside, as in "the password for staging is".
const ASIDES: &str = "for of on in de du des pour api d'api d’api d'accès d’accès secrète privée admin root wifi";
/// Between `Authorization:` and its value.
const SCHEMES: &str = "bearer basic token bot apikey api-key key digest negotiate ssws";

/// How a name is tied to a value, from the loosest to the firmest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    /// `password hunter22`.
    Space,
    /// `the password is hunter22`.
    Verb,
    /// `password: hunter22`, which can as well be a type or a remark.
    Label,
    /// `PASSWORD=hunter22`, `--password hunter22`, `<password>hunter22` or a quoted literal.
    Setting,
}

pub(super) fn values(text: &str, name: &SecretName) -> Vec<Span> {
    let written = &text[name.span.clone()];
    let rest = &text[name.span.end..];
    if written.eq_ignore_ascii_case("cookie") || written.eq_ignore_ascii_case("set-cookie") {
        let cookies = cookies(text, rest);
        if !cookies.is_empty() {
            return cookies;
        }
    }
    let Some((tie, rest)) = tie(written, rest) else { return Vec::new() };
    let (tie, rest) = after_scheme(rest).map_or((tie, rest), |credential| (Tie::Label, credential));
    let value = Value::at(text, span_of(rest, text).start);
    let (link, after) = (&text[name.span.end..value.span.start], &text[value.span.end..]);
    let assignment = Assignment { name: written, class: name.class, tie, link, value, after };
    let starts_line = text[..name.span.start].ends_with('\n');
    let is_prose = starts_line && assignment.reads_as_removed_line();
    Vec::from_iter((assignment.is_secret() && !is_prose).then_some(assignment.value.span))
}

/// What ties the name to the text after it, and where the value starts.
fn tie<'a>(name: &str, rest: &'a str) -> Option<(Tie, &'a str)> {
    if let Some(value) = rest.strip_prefix(['=', '>']).filter(|value| !value.starts_with([' ', '=', '>'])) {
        return Some((Tie::Setting, value));
    }
    if name.starts_with('-') && rest.starts_with(' ') {
        return Some((Tie::Setting, rest.trim_start_matches(BLANKS)));
    }
    if name.eq_ignore_ascii_case("identified") {
        return after_by(rest).map(|value| (Tie::Setting, value));
    }
    let closed = rest.trim_start_matches(['"', '\'', '`', '*', ']', '\\']);
    let next = closed.trim_start_matches(BLANKS);
    if let Some(value) = after_operator(next) {
        return Some((Tie::Label, value));
    }
    if let Some(value) = after_verb(next).or_else(|| after_aside(next)) {
        return Some((Tie::Verb, value));
    }
    let is_apart = next.len() < closed.len() || !name.is_ascii();
    is_apart.then(|| (Tie::Space, next.trim_start_matches(['|', ' '])))
}

/// The literal of SQL's `IDENTIFIED BY '…'`, before which a method can be named.
fn after_by(text: &str) -> Option<&str> {
    if let Some(value) = text.strip_prefix(" BY ") {
        return Some(value);
    }
    let quote = ahead(text, 0, REACH).find(['\'', '"'])?;
    text[..quote].to_ascii_lowercase().ends_with(" by ").then(|| &text[quote..])
}

fn after_operator(text: &str) -> Option<&str> {
    let rest = OPERATORS.iter().find_map(|operator| text.strip_prefix(operator))?;
    // Bold text can close after the colon, or open before the value.
    let value = rest.trim_start_matches("**").trim_start_matches(BLANKS).trim_start_matches("**");
    (!rest.starts_with([':', '='])).then_some(value)
}

fn after_verb(text: &str) -> Option<&str> {
    let after_chinese = CHINESE_VERBS.iter().find_map(|verb| text.strip_prefix(verb));
    let rest = after_chinese.or_else(|| {
        let word = ahead(text, 0, REACH).split([' ', ':']).next()?;
        is_among(word, VERBS).then(|| &text[word.len()..])
    })?;
    let rest = rest.trim_start_matches(BLANKS).trim_start_matches("now ").trim_start_matches("still ");
    Some(after_operator(rest).unwrap_or(rest))
}

fn after_aside(text: &str) -> Option<&str> {
    let clause = ahead(text, 0, REACH).split(['\n', ',', ';']).next()?;
    let sentence = clause.split(". ").next()?;
    let first = sentence.split(' ').next()?;
    if !is_among(&first.to_lowercase(), ASIDES) && !first.starts_with('(') {
        return None;
    }
    let mut places = sentence.match_indices([' ', ':']).map(|(at, _)| text[at..].trim_start_matches(' '));
    places.find_map(|rest| after_verb(rest).or_else(|| after_operator(rest).filter(|_| rest.starts_with(": "))))
}

fn after_scheme(text: &str) -> Option<&str> {
    let (scheme, _) = ahead(text, 0, 12).split_once(' ')?;
    let is_scheme = is_among(&scheme.trim_start_matches(QUOTES).to_ascii_lowercase(), SCHEMES);
    is_scheme.then(|| &text[scheme.len() + 1..])
}

/// The values of a `Cookie` header that are more than a word or a number.
fn cookies(text: &str, after_name: &str) -> Vec<Span> {
    let Some(header) = after_operator(after_name.trim_start_matches(QUOTES)) else { return Vec::new() };
    let line = ahead(header, 0, 2000).trim_start_matches(QUOTES).split(['\n', '"', '\'']).next().unwrap_or_default();
    let values = line.split(';').filter_map(|cookie| cookie.split_once('='));
    let values = values.map(|(_, value)| Value::at(text, span_of(value, text).start));
    values.filter(|value| value.look >= ValueLook::Mixed).map(|value| value.span).collect()
}

struct Assignment<'a> {
    name: &'a str,
    class: NameClass,
    tie: Tie,
    /// What stands between the name and the value.
    link: &'a str,
    value: Value<'a>,
    after: &'a str,
}

impl Assignment<'_> {
    fn is_secret(&self) -> bool {
        let is_sql = self.name.eq_ignore_ascii_case("identified");
        let class = if is_sql { NameClass::Password } else { self.class };
        match (class, self.value.look) {
            (NameClass::Id | NameClass::Hint, _) | (_, ValueLook::Reference) => false,
            (_, ValueLook::Random) => true,
            (NameClass::Key, ValueLook::Opaque) => self.tie > Tie::Space,
            (_, ValueLook::Opaque) => true,
            (NameClass::Key, ValueLook::Mixed) => self.is_variable() && self.name.contains('_'),
            (NameClass::Token, ValueLook::Mixed) => self.tie > Tie::Space || self.name.eq_ignore_ascii_case("bearer"),
            (NameClass::Password, ValueLook::Mixed) => {
                self.tie > Tie::Space || !self.value.text.contains(['/', '=', '.', ':'])
            }
            (NameClass::Password, ValueLook::Number) => self.is_literal() || self.value.text.len() >= SHORTEST_NUMBER,
            (NameClass::Password, ValueLook::Word) => self.is_variable() || self.is_chosen_word(),
            (NameClass::Token, ValueLook::Word) => self.is_variable() && self.tie == Tie::Setting,
            (NameClass::Key, ValueLook::Word) | (_, ValueLook::Number) => false,
        }
    }

    /// A patch puts a dash before each line that it removes, which makes the line's first word look like a flag.
    ///
    /// A real flag has one space before its value, and no further plain word after it.
    fn reads_as_removed_line(&self) -> bool {
        let has_one_dash = self.name.starts_with('-') && !self.name.starts_with("--");
        let has_plain_word = self.value.look == ValueLook::Word && self.link.trim_matches(BLANKS).is_empty();
        let is_column = self.link.len() > 1;
        let goes_on = self.after.trim_start_matches([' ', '\t', ',', '.', ':', ';']).starts_with(char::is_alphabetic);
        has_one_dash && has_plain_word && (is_column || goes_on)
    }

    /// As a `.env` line or a container's environment sets one, to something other than a further variable.
    fn is_variable(&self) -> bool {
        let is_capitals = |text: &str| !text.contains(char::is_lowercase) && text.contains(char::is_uppercase);
        let is_alias = is_capitals(self.value.text) && self.value.text.contains('_');
        let is_line = self.tie == Tie::Label && !self.link.contains(']') && self.ends_line();
        is_capitals(self.name) && !is_alias && (self.is_literal() || is_line)
    }

    fn is_literal(&self) -> bool {
        let is_in_string = self.value.is_quoted && !self.after.starts_with('`');
        let is_sql = self.tie == Tie::Space && self.name == "PASSWORD";
        self.tie == Tie::Setting || (is_in_string && (self.tie > Tie::Space || is_sql))
    }

    fn ends_line(&self) -> bool {
        self.after.is_empty() || self.after.starts_with(['\n', '\r'])
    }

    /// A password without a digit, which has to be told from a variable, a type and the wording of a form.
    fn is_chosen_word(&self) -> bool {
        let word = self.value.text;
        let is_wording = word.contains(' ') && word.starts_with(char::is_uppercase);
        if names::is_secret_name(word) || is_wording || !word.is_ascii() {
            return false;
        }
        if self.is_literal() {
            let is_argument = !self.value.is_quoted && self.after.starts_with([',', ')']);
            return !is_argument;
        }
        let is_plain = word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        // After an equals sign and a space, a bare word is a variable.
        self.tie == Tie::Label && !self.link.contains('=') && is_plain && self.ends_line()
    }
}
