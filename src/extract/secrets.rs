//! Masking credentials before any text is quoted.
//!
//! One pass over the text's tokens, with no regular expression to compile.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

const MASK: &str = "[secret]";

/// How well-known keys begin.
const PREFIXES: &str = "sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- \
    xoxa- xoxb- xoxp- xoxr- xoxs- xapp- AKIA ASIA AIza ya29. GOCSPX- npm_ pypi- hf_ gsk_ xai- dop_v1_ shpat_ lin_api_ \
    sbp_ SG. hvs. eyJ";
const SHORTEST_KEY: usize = 16;
const SHORTEST_RANDOM: usize = 32;

/// How the names of secret values end, in lower case and without separators.
static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let names = "password passwd passphrase pwd secret token apikey accesskey secretkey privatekey authkey signingkey \
        encryptionkey masterkey accountkey credential credentials authorization cookie mdp";
    names.split(' ').collect()
});
const SPOKEN_NAMES: [&str; 9] = ["mot de passe", "clé api", "jeton", "密码", "密碼", "密钥", "密鑰", "金鑰", "令牌"];

/// The text with keys, tokens, passwords and private keys replaced by `[secret]`.
pub(crate) fn mask(text: &str) -> Cow<'_, str> {
    let mut spans = private_keys(text);
    spans.extend(url_passwords(text));
    for (start, token) in tokens(text) {
        if is_key(token) {
            spans.push(start..start + token.len());
        } else if spans.last().is_none_or(|last| !last.contains(&start)) {
            spans.extend(value_of(text, start, token));
        }
    }
    for name in SPOKEN_NAMES.iter().filter(|name| !text.is_ascii() || name.is_ascii()) {
        spans.extend(
            text.match_indices(&name[name.floor_char_boundary(1)..])
                .filter_map(|(start, tail)| assigned_value(text, start + tail.len(), true)),
        );
    }
    replace(text, spans)
}

fn replace(text: &str, mut spans: Vec<Range<usize>>) -> Cow<'_, str> {
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_unstable_by_key(|span| span.start);
    let (mut masked, mut done) = (String::new(), 0);
    for span in spans {
        if span.start >= done {
            masked += &text[done..span.start];
            masked += MASK;
        }
        done = done.max(span.end);
    }
    Cow::Owned(masked + &text[done..])
}

/// Runs of the characters that keys and names are made of, with their offsets.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_part = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.');
    let runs = text.split(move |character| !is_part(character)).map(|run| run.trim_end_matches('.'));
    runs.filter(|run| run.len() > 1).map(move |run| (run.as_ptr() as usize - text.as_ptr() as usize, run))
}

fn is_key(token: &str) -> bool {
    if token.len() < SHORTEST_KEY {
        return false;
    }
    let is_not_words = |rest: &str| rest.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    let is_unbroken = |rest: &str| rest.len() >= 20 && !rest.contains(['-', '_']);
    let mut rests = PREFIXES.split_ascii_whitespace().filter_map(|prefix| token.strip_prefix(prefix));
    rests.any(|rest| is_not_words(rest) || is_unbroken(rest)) || is_random(token)
}

/// Long, and switching between capitals, small letters and digits more often than a name does. Hashes are spared.
fn is_random(token: &str) -> bool {
    let class = |byte: &u8| [byte.is_ascii_uppercase(), byte.is_ascii_lowercase(), byte.is_ascii_digit()];
    let bytes = token.as_bytes();
    bytes.len() >= SHORTEST_RANDOM
        && (0..3).all(|kind| bytes.iter().filter(|byte| class(byte)[kind]).count() >= [5, 5, 2][kind])
        && bytes.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count() * 2 >= bytes.len()
}

/// The secret that this token announces, as in `API_KEY=…`, `--password …` or `Bearer …`.
fn value_of(text: &str, start: usize, token: &str) -> Option<Range<usize>> {
    let end = start + token.len();
    if token.eq_ignore_ascii_case("bearer") || token == "Basic" {
        return value_at(text, end + 1).filter(|value| value.len() >= 12 && looks_made_up(&text[value.clone()]));
    }
    if matches!(token, "-u" | "--user") {
        let login = value_at(text, end + 1)?;
        let (_, password) = text[login.clone()].split_once(':')?;
        return password.contains(char::is_alphabetic).then(|| login.end - password.len()..login.end);
    }
    if !is_secret_name(token, &text[..start]) {
        return None;
    }
    if token.starts_with("--") && text[end..].starts_with(' ') {
        return value_at(text, end + 1).filter(|value| !text[value.clone()].starts_with('-'));
    }
    assigned_value(text, end, token.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

fn is_secret_name(token: &str, before: &str) -> bool {
    // Most words are ruled out by their last letter.
    if token.len() < 3 || !b"detynlsp".contains(&token.as_bytes()[token.len() - 1].to_ascii_lowercase()) {
        return false;
    }
    let ends_with = |name: &str| {
        let mut letters = token.bytes().rev().filter(u8::is_ascii_alphanumeric);
        name.bytes().rev().all(|wanted| letters.next().is_some_and(|letter| letter.eq_ignore_ascii_case(&wanted)))
    };
    let follows = |word: &str| {
        let tail = before.get(before.len().saturating_sub(word.len())..);
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(word))
    };
    token != "PWD" && NAMES.iter().copied().any(ends_with)
        || token.ends_with("_KEY")
        || token.ends_with("_PASS")
        || token.eq_ignore_ascii_case("key") && ["api ", "secret ", "access ", "?", "&"].into_iter().any(follows)
}

/// The value after `=`, `:` or, in a sentence, "is" or a mere space.
fn assigned_value(text: &str, name_end: usize, is_spoken: bool) -> Option<Range<usize>> {
    let rest = text[name_end..].trim_start_matches(['"', '\'', '`']);
    let is_tight = rest.starts_with('=') && !rest.starts_with("==");
    let rest = rest.trim_start_matches([' ', '\u{a0}']);
    let marks: &[&str] = if is_spoken { &["is ", "est ", "是", "为", "為", ""] } else { &[] };
    let mark = [":=", "=>", "=", ":", "："].iter().chain(marks).find(|mark| rest.starts_with(**mark))?;
    let start = text.len() - rest[mark.len()..].trim_start_matches([' ', ':', '：']).len();
    let span = value_at(text, start)?;
    let value = &text[span.clone()];
    let is_quoted = span.start > start && !text[start..].starts_with('`') && !mark.is_empty();
    let is_secret = match *mark {
        "" => looks_made_up(value) && value.len() >= 7 && value.contains(|character: char| character.is_ascii_digit()),
        _ => is_quoted || (is_tight && span.start == name_end + 1) || looks_made_up(value),
    };
    is_secret.then_some(span)
}

/// The quoted string or the word at this offset, unless it only refers to a secret.
fn value_at(text: &str, start: usize) -> Option<Range<usize>> {
    /// Keeps the search linear.
    const LONGEST: usize = 4096;
    let rest = text.get(start..)?;
    let rest = &rest[..rest.floor_char_boundary(LONGEST)];
    let quote = rest.chars().next().filter(|first| matches!(first, '"' | '\'' | '`'));
    let (offset, value) = match quote.and_then(|quote| rest[1..].split_once(quote)) {
        Some((inside, _)) if !inside.contains('\n') => (1, inside),
        _ => {
            let word =
                rest.split(|character: char| !character.is_ascii_graphic() || "\"'`".contains(character)).next()?;
            (0, word.trim_end_matches(['.', ',', ';', ')', '}']))
        }
    };
    let is_reference =
        value.starts_with(['$', '<', '{', '[', '%']) || value.contains("env.") || value.contains("environ");
    (value.len() >= 3 && !is_reference).then(|| start + offset..start + offset + value.len())
}

/// Neither a plain word or number, nor code or a path.
fn looks_made_up(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let is_code = value.contains(['(', '<']) || value.contains("::") || value.starts_with(['/', '~', '.', '&', '*']);
    let is_mixed = has(u8::is_ascii_digit) || has(|byte| b"!@#$%^+".contains(byte)) || value.len() >= 20;
    value.len() >= 6 && has(u8::is_ascii_alphabetic) && is_mixed && !is_code
}

/// The password in `scheme://user:password@host`.
fn url_passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").filter_map(|(at, mark)| {
        let start = at + mark.len();
        let authority = text[start..].split(|character: char| character.is_whitespace() || character == '/').next()?;
        let login = authority.rsplit_once('@')?.0;
        let password = login.split_once(':')?.1;
        (!password.is_empty() && !password.starts_with('$'))
            .then(|| start + login.len() - password.len()..start + login.len())
    })
}

/// From the header of a private key to its footer, or to the end of a text that was cut.
fn private_keys(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (start, mark) in text.match_indices("-----BEGIN ") {
        let label = text[start + mark.len()..].split(['-', '\n']).next().unwrap_or_default();
        if label.contains("PRIVATE KEY") && spans.last().is_none_or(|last| last.end <= start) {
            let after = text[start..].split_once("-----END ").and_then(|(_, footer)| footer.split_once("-----"));
            spans.push(start..text.len() - after.map_or(0, |(_, after)| after.len()));
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_their_surroundings_kept() {
        let key = |prefix: &str| format!("{prefix}{}", "a1B2".repeat(6));
        let cases = [
            (format!("use {} here.", key("sk-ant-api03-")), "use [secret] here."),
            (format!("({})", key("ghp_")), "([secret])"),
            (format!("密钥是{}，别提交", key("x")), "密钥是[secret]，别提交"),
            (format!("curl -H 'Authorization: Bearer {}' x", key("")), "curl -H 'Authorization: Bearer [secret]' x"),
            (format!("it is {}{}", key(""), key("")), "it is [secret]"),
            ("DB_PASSWORD=swordfish npm test".into(), "DB_PASSWORD=[secret] npm test"),
            ("AWS_SECRET_ACCESS_KEY=ab/cd+ef go test".into(), "AWS_SECRET_ACCESS_KEY=[secret] go test"),
            (r#"{"apiKey": "two words"}"#.into(), r#"{"apiKey": "[secret]"}"#),
            ("psql postgres://app:p@ss@db/shop".into(), "psql postgres://app:[secret]@db/shop"),
            ("login --password swordfish -v".into(), "login --password [secret] -v"),
            ("curl -u me:swordfish x".into(), "curl -u me:[secret] x"),
            ("The password is hunter22.".into(), "The password is [secret]."),
            ("Mot de passe : hunter22".into(), "Mot de passe : [secret]"),
            ("a\n-----BEGIN RSA PRIVATE KEY-----\nMII\n-----END RSA PRIVATE KEY-----\nb".into(), "a\n[secret]\nb"),
        ];
        for (text, masked) in cases {
            assert_eq!(mask(&text), masked);
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let texts = [
            "never log the token, and the password is required",
            "commit 72a7142b655090da456035181f15211ef2f11dca in 0276a600-2f22-4d2b-844c-3feb9c5aa108",
            "go test -run TestShadowBranchOverlap_DismissAndStartFresh2",
            "max_tokens=4096, token: String, let token = next_token();",
            "GITHUB_TOKEN=$TOKEN gh pr view https://example.com:8080/a@b",
            "use sk-learn-style-estimators and Basic authentication",
        ];
        for text in texts {
            assert_eq!(mask(text), text);
        }
    }
}
