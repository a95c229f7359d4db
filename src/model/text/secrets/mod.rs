//! Finding the credentials in a text.
//!
//! A secret is known by its place together with its value: the surer the place, the plainer a value it takes. So
//! `DB_PASSWORD=swordfish` holds one, and `PRIMARY_KEY=order_id` does not. No regular expression is compiled, since
//! the hooks start anew for every event.

mod addresses;
mod assignments;
mod names;
mod nearby;
mod programs;
mod randomness;
mod shapes;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;

use names::{NameClass, SecretName};

/// What stands in for a secret.
pub(crate) const MASK: &str = "[secret]";

const SHORTEST_PRIVATE_KEY: usize = 100;

type Span = Range<usize>;

/// How sure a secret must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// Also a long random string that nothing explains, which in someone's words is most likely a pasted key.
    Any,
    /// Not such a string, which in a name or a path is an id.
    Named,
    /// Nor what follows a vague name such as `key`. The model needs the ids that it was given.
    None,
}

/// Where the secrets are, in order and apart from each other.
pub(super) fn find(text: &str, doubt: Doubt) -> Vec<Span> {
    let mut secrets = shapes::private_keys(text);
    secrets.extend(addresses::credentials(text));
    let mut names = names::in_chinese(text);
    let mut odd_tokens = Vec::new();
    for span in tokens(text) {
        let token = &text[span.clone()];
        if shapes::is_known_key(token) {
            secrets.push(span);
            continue;
        }
        secrets.extend(programs::password(text, &span));
        names.extend(SecretName::at(text, span.clone()));
        if randomness::has_digit(token) || randomness::is_random(token) {
            odd_tokens.push(span);
        }
    }
    names.retain(|name| doubt != Doubt::None || name.class >= NameClass::Token);
    names.sort_by_key(|name| name.span.start);
    secrets.extend(names.iter().flat_map(|name| assignments::values(text, name)));
    // Syntax gives a secret's exact ends, which mere nearness does not.
    let exact = merged(secrets);
    odd_tokens.retain(|token| !is_within(token, &exact));
    let near = odd_tokens.into_iter().filter_map(|token| nearby::secret(text, token, &names, doubt));
    merged(near.chain(exact).collect())
}

/// The secrets that look issued by a service, and those that look like a password. The mask takes more, to be safe.
pub(crate) fn credentials(text: &str) -> (Vec<Span>, Vec<Span>) {
    const MADE_UP: &str = "example xxxx your 12345 abcd abc123 test 0000 password secret ... …";
    // A plain `key` is as often an id.
    const GUARDED: &str = "secret token pass pwd api access private auth :// 密";
    let has = |text: &str, marks: &str| marks.split(' ').any(|mark| text.to_lowercase().contains(mark));
    let is_real = |span: &Span| !has(&text[span.clone()], MADE_UP) && !text[span.end..].starts_with("...");
    let is_issued = |span: &Span| {
        let value = &text[span.clone()];
        let is_drawn = randomness::has_digit(value) && values::look(value) >= values::ValueLook::Opaque;
        let is_private_key = value.starts_with("-----BEGIN") && value.len() > SHORTEST_PRIVATE_KEY;
        is_private_key || (is_drawn && (shapes::is_known_key(value) || has(behind(text, span.start, 40), GUARDED)))
    };
    let (issued, mut others): (Vec<Span>, _) =
        find(text, Doubt::Named).into_iter().filter(is_real).partition(is_issued);
    others.retain(|span| values::look(&text[span.clone()]) >= values::ValueLook::Mixed);
    (issued, others)
}

fn is_within(token: &Span, ordered: &[Span]) -> bool {
    let next = ordered.get(ordered.partition_point(|span| span.end < token.end));
    next.is_some_and(|span| span.start <= token.start)
}

/// Runs of the characters that keys and names are made of.
fn tokens(text: &str) -> impl Iterator<Item = Span> {
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.' | 'à'..='ü' | 'É');
    let runs = text.split(move |letter| !is_part(letter)).map(|run| run.trim_end_matches('.'));
    runs.filter(|run| run.len() > 1).map(|run| span_of(run, text))
}

/// The place of a slice in the text that it was taken from.
fn span_of(slice: &str, text: &str) -> Span {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

/// At most so many bytes from an offset on. Every look around a token is bounded, which keeps the search linear.
fn ahead(text: &str, from: usize, bytes: usize) -> &str {
    &text[from..text.floor_char_boundary(from + bytes)]
}

/// At most so many bytes up to an offset.
fn behind(text: &str, to: usize, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(to.saturating_sub(bytes))..to]
}

fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    spans
}
