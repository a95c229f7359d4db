//! The credentials in URLs and connection strings.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::randomness::has_digit;
use super::values::{QUOTES, ValueLook, look};
use super::{Span, ahead, behind, names, span_of};

const LONGEST_ADDRESS: usize = 1000;
static SOCKET: LazyLock<Finder> = LazyLock::new(|| Finder::new("@tcp("));

pub(super) fn credentials(text: &str) -> Vec<Span> {
    let mut found = Vec::new();
    for colon in memchr::memchr_iter(b':', text.as_bytes()) {
        match text.as_bytes()[colon + 1..] {
            [b'/', b'/', ..] => {
                let url = word_from(text, colon + 3);
                found.extend(in_login(url).chain(in_webhook(url)));
            }
            // A URL that was taken for a path has lost a slash.
            [b'/' | b'\\', ..] => found.extend(in_login(word_from(text, colon + 2))),
            [b'0'..=b'9' | b'*', ..] => found.extend(in_password_file(text, colon)),
            _ => {}
        }
    }
    let sockets = SOCKET.find_iter(text.as_bytes());
    found.extend(sockets.filter_map(|at| before_socket(behind(text, at, LONGEST_ADDRESS))));
    found.into_iter().map(|secret| span_of(secret, text)).collect()
}

fn word_from(text: &str, start: usize) -> &str {
    let ends_word = |letter: char| !letter.is_ascii_graphic() || QUOTES.contains(&letter);
    ahead(text, start, LONGEST_ADDRESS).split(ends_word).next().unwrap_or_default()
}

/// Given what follows the scheme.
fn in_login(url: &str) -> impl Iterator<Item = &str> {
    let login = login(url).unwrap_or_default();
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    // A token can stand where the user would.
    let token = Some(user).filter(|user| look(user) >= ValueLook::Opaque);
    let password = Some(password).filter(|password| is_password(password));
    token.into_iter().chain(password)
}

/// What precedes the host. A password often holds a slash or an at sign that should have been escaped.
fn login(url: &str) -> Option<&str> {
    let authority = url.split('/').next()?;
    if let Some((login, _)) = authority.rsplit_once('@') {
        return Some(login);
    }
    let (_, after_colon) = authority.split_once(':')?;
    let is_port = after_colon.starts_with(['$', '{', '<']) || after_colon.parse::<u16>().is_ok();
    url.split_once('@').map(|(login, _)| login).filter(|_| !is_port)
}

/// In a place that can hold nothing else, all is a password but a stand-in for one.
pub(super) fn is_password(value: &str) -> bool {
    match look(value) {
        ValueLook::Reference => {
            value.starts_with(char::is_alphanumeric) && value.contains(['.', '(', '<']) && has_digit(value)
        }
        ValueLook::Word => !names::is_secret_name(value),
        _ => true,
    }
}

/// Whoever knows the path of a webhook or a bot can post to it.
fn in_webhook(url: &str) -> impl Iterator<Item = &str> {
    let is_webhook =
        url.starts_with("hook") || url.contains("webhook") || url.contains("/hook/") || url.contains("/bot");
    let parts = url.split(['/', '?', ':', ')', ',']).skip(1).filter(move |_| is_webhook);
    // Pages of code hosts have the word too, beside the hash of a commit.
    let least = if url.contains("/blob/") || url.contains("/tree/") { ValueLook::Random } else { ValueLook::Opaque };
    parts.filter(move |part| !part.contains('=') && look(part) >= least)
}

/// `host:port:database:user:password`, given the first colon.
fn in_password_file(text: &str, colon: usize) -> Option<&str> {
    let fields: Vec<&str> = word_from(text, colon + 1).splitn(4, ':').collect();
    let [port, database, user, password] = fields[..] else { return None };
    let is_port = port == "*" || (port.len() >= 4 && port.parse::<u16>().is_ok());
    let is_name = |field: &str| field == "*" || (field.starts_with(char::is_alphabetic) && !field.contains(['(', '/']));
    (is_port && is_name(database) && is_name(user) && !password.starts_with(':') && is_password(password))
        .then_some(password)
}

/// The password of `user:password@tcp(host)`.
fn before_socket(before: &str) -> Option<&str> {
    let login = before.rsplit(|letter: char| letter.is_whitespace() || QUOTES.contains(&letter)).next()?;
    login.split_once(':').map(|(_, password)| password).filter(|password| is_password(password))
}
