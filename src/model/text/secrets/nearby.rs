//! Odd strings that no syntax ties to a name, but that stand near one or where only a secret would.

use super::names::{NameClass, SecretName};
use super::values::{self, QUOTES, ValueLook};
use super::{Doubt, Span, ahead, behind, randomness};
use crate::model::text::is_among;

/// How far, in bytes, a name speaks for what follows it, for what precedes it, and down its column of a table.
const REACH_AFTER: usize = 100;
const REACH_BEFORE: usize = 60;
const TABLE_REACH: usize = 1000;
const NAMES_HEEDED: usize = 3;
const SHORTEST_UNEXPLAINED: usize = 32;
/// These say that the string after them names something.
const IDENTIFIERS: &str = "id oid uid uuid sid commit hash sha etag checksum digest integrity fingerprint nonce cursor";
/// How publishable keys, nonces, the ids of Claude's API and the digests of lock files begin.
const ID_PREFIXES: [&str; 10] =
    ["pk_", "nonce-", "toolu_", "srvtoolu_", "msg_", "req_", "call_", "sha1-", "sha256-", "sha512-"];
/// The short flags that programs most often take a password or key with.
const FLAGS: [&str; 11] = ["-p", "-P", "-a", "-A", "-w", "-W", "-k", "-K", "-t", "-u", "--user"];

/// These put a string before its name, as in "use … as the password".
const BACKWARD_LINKS: [&str; 7] = ["as ", "is ", "est ", "comme ", "是", "作为", "|"];

/// The word around a token, if it is a secret. `names` are in the order of the text.
pub(super) fn secret(text: &str, token: Span, names: &[SecretName], doubt: Doubt) -> Option<Span> {
    let span = whole_word(text, &token);
    // This comes before the tests for randomness, which cost more, since a session has such an id for each call.
    if ID_PREFIXES.iter().any(|prefix| text[span.clone()].starts_with(prefix)) {
        return None;
    }
    if names.is_empty() && !randomness::is_random(&text[token.clone()]) {
        return None;
    }
    let word = NearbyWord::new(text, span.clone());
    if word.look < ValueLook::Mixed || word.is_id() || word.is_in_path() {
        return None;
    }
    if let Some(flag) = FLAGS.iter().find(|flag| word.text.starts_with(**flag)) {
        return (word.look == ValueLook::Random).then_some(span.start + flag.len()..span.end);
    }
    let earlier = &names[..names.partition_point(|name| name.span.end <= span.start)];
    let follows_name = earlier.iter().rev().take(NAMES_HEEDED).any(|name| {
        let gap = &text[name.span.end..span.start];
        reaches(gap) && word.convinces(name.class, gap)
    });
    let later = &names[names.partition_point(|name| name.span.start < span.end)..];
    let precedes_name = later.iter().take(NAMES_HEEDED).any(|name| {
        let gap = &text[span.end..name.span.start];
        reaches_back(gap, word.look) && word.convinces(name.class, gap)
    });
    let is_pasted = doubt == Doubt::Any && token.len() >= SHORTEST_UNEXPLAINED && is_dense(&text[token]);
    let stands_alone =
        word.look == ValueLook::Random && (is_pasted || word.is_flagged() || word.is_piped() || word.is_login());
    (follows_name || precedes_name || stands_alone).then_some(span)
}

struct NearbyWord<'a> {
    text: &'a str,
    look: ValueLook,
    before: &'a str,
    after: &'a str,
}

impl<'a> NearbyWord<'a> {
    fn new(text: &'a str, span: Span) -> Self {
        let (before, after) = (behind(text, span.start, REACH_AFTER), ahead(text, span.end, REACH_BEFORE));
        Self { look: values::look(&text[span.clone()]), text: &text[span], before, after }
    }

    /// Whether it looks enough like a secret for a name of this class, this far away.
    fn convinces(&self, class: NameClass, gap: &str) -> bool {
        let is_quoted = self.before.ends_with(['"', '\'']) && self.after.starts_with(['"', '\'']);
        let is_adjacent = !gap.contains(char::is_alphanumeric);
        match (self.look, class) {
            (ValueLook::Random, _) => true,
            (_, NameClass::Id) => false,
            (ValueLook::Opaque, NameClass::Hint | NameClass::Key) => {
                (is_adjacent || is_quoted) && !self.is_like_an_id()
            }
            (ValueLook::Opaque, _) => is_quoted || !self.is_like_an_id(),
            (_, NameClass::Password) => self.is_like_a_password(),
            _ => (is_adjacent || is_quoted) && self.is_like_a_password(),
        }
    }

    /// Goes by the lengths of a commit's hash, a container's id, a digest and a UUID.
    fn is_like_an_id(&self) -> bool {
        matches!(self.text.len(), ..20 | 40 | 64) || randomness::is_uuid(self.text)
    }

    /// `Tr0ub4dor!` or `summer2024`, but not `oauth2_client` or `jwt@9.0`.
    fn is_like_a_password(&self) -> bool {
        let has_mark = self.text.contains(['!', '@', '$', '%', '^']) && !self.text.contains(['.', '/', '=']);
        let stem = self.text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let is_numbered = stem.len() + 2 <= self.text.len() && stem.bytes().all(|byte| byte.is_ascii_alphabetic());
        has_mark || (is_numbered && stem.len() >= 4 && !stem[1..].contains(char::is_uppercase))
    }

    fn is_id(&self) -> bool {
        let label = self.before.trim_end_matches(|letter: char| QUOTES.contains(&letter) || " :=,\\".contains(letter));
        let last_word = label.rsplit(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default();
        let is_labelled = is_among(&last_word.to_ascii_lowercase(), IDENTIFIERS) || last_word.ends_with("Id");
        let is_public = ["ssh-rsa", "ssh-ed25519", "base64"].iter().any(|kind| label.ends_with(kind));
        is_labelled || is_public
    }

    fn is_in_path(&self) -> bool {
        let ending = self.text.rsplit_once('.').map_or("", |(_, ending)| ending);
        let has_extension = (1..=5).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase());
        let head = self.before.rsplit([' ', '\n', '"', '\'', '=']).next().unwrap_or_default();
        self.text.starts_with(['~', '.']) || head.contains(['/', '\\']) || has_extension
    }

    /// `-p secret`, `-p'secret'` or `-u user:secret`.
    fn is_flagged(&self) -> bool {
        let without_user = self.before.strip_suffix(':').and_then(|words| words.rsplit_once(' '));
        let words = without_user.map_or(self.before, |(words, _)| words).trim_end_matches(QUOTES).trim_end();
        words.rsplit(' ').next().is_some_and(|flag| FLAGS.contains(&flag))
    }

    fn is_piped(&self) -> bool {
        let is_echoed = self.before.trim_end_matches(QUOTES).trim_end_matches("-n ").ends_with("echo ");
        is_echoed && self.after.trim_start_matches(QUOTES).starts_with(" |")
    }

    /// `user:password@host` or `user/password@host`, without a scheme.
    fn is_login(&self) -> bool {
        let has_host = self.after.starts_with('@') || self.text.contains('@');
        let has_user = self.before.ends_with(':') || self.text.contains('/');
        has_host && has_user && !self.before.ends_with("mailto:")
    }
}

/// A password has more marks in it than a token does.
fn whole_word(text: &str, token: &Span) -> Span {
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || "_-+/!@#$%^~.".contains(letter);
    let before = behind(text, token.start, REACH_AFTER);
    let head = &before[before.trim_end_matches(is_part).len()..];
    let tail = values::word(ahead(text, token.start, token.len() + TABLE_REACH));
    let is_host = |rest: &str| rest.contains(['.', ':', '(', '/']);
    let tail = tail.rsplit_once('@').filter(|(_, rest)| is_host(rest)).map_or(tail, |(own, _)| own);
    token.start - head.len()..token.end.max(token.start + tail.len())
}

/// Whether a name speaks for the string that follows this gap.
fn reaches(gap: &str) -> bool {
    if gap.len() > TABLE_REACH {
        return false;
    }
    let Some((own_line, _)) = gap.split_once('\n') else { return gap.len() <= REACH_AFTER && !ends_sentence(gap) };
    let last_line = gap.rsplit('\n').next().unwrap_or_default();
    let is_in_csv = !own_line.contains(' ') && last_line.contains(',') && !last_line.contains(' ');
    let is_in_table = is_in_csv || (own_line.contains('|') && last_line.contains('|'));
    let label = last_line.trim_matches(|letter: char| !letter.is_alphabetic());
    let goes_on = own_line.trim_end().ends_with([':', '：', '\\', '(', '{']);
    is_in_table || (gap.len() <= REACH_AFTER && (goes_on || matches!(label, "" | "value" | "default" | "string")))
}

fn reaches_back(gap: &str, look: ValueLook) -> bool {
    let link = gap.trim_start_matches(QUOTES).trim_start();
    let is_linked = look == ValueLook::Random || BACKWARD_LINKS.iter().any(|start| link.starts_with(start));
    gap.len() <= REACH_BEFORE && is_linked && !gap.contains('\n') && !ends_sentence(gap)
}

fn ends_sentence(gap: &str) -> bool {
    gap.contains(". ") || gap.contains('。')
}

/// Switching between capitals, small letters and digits at every other step. Long names of tests do not.
fn is_dense(token: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let switches = token.as_bytes().windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    switches * 2 >= token.len() && randomness::has_digit(token)
}
