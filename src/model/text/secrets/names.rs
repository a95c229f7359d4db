//! The names that announce a secret, in English, French and Chinese.

use super::{Span, ahead, behind};
use crate::model::text::is_among;

const LONGEST_NAME: usize = 80;
/// How many bytes beside a name are searched for its qualifier.
const NEIGHBOURHOOD: usize = 20;
/// Before `key`, these make it a credential.
const SECRET_KEYS: &str = "api secret access private signing encryption master account auth license licence admin \
    subscription app client service shared deploy secrète privée accès";
/// And these a column, an index or something meant to be seen.
const PLAIN_KEYS: &str = "primary foreign sort partition cache idempotency hash range row unique object map lookup \
    routing shard storage query lock dedupe";
/// After a secret's name, these only say which one it is.
const VARIANTS: &str = "base value prod production dev development staging stage test local live old new current \
    admin root key string plain b";
/// And these name a fact about it.
const FACTS: &str = "file path dir url uri endpoint name names id ids type kind length len count size limit ttl \
    expiry expires expiration timeout header field column prefix format regex pattern policy mode env var arn ref \
    version budget usage algorithm alg label input stdin command cmd helper provider store manager";
/// A flag that starts like this takes no value.
const SWITCHES: [&str; 5] = ["--no-", "--skip-", "--ask-", "--prompt-", "--without-"];
const CHINESE: [(NameClass, &str); 3] = [
    (NameClass::Password, "密码 密碼 口令"),
    (NameClass::Token, "密钥 密鑰 秘钥 金鑰 私钥 私鑰 令牌 授权码 授權碼"),
    (NameClass::Hint, "账号 帐号 帳號 账户 凭证 憑證 凭据 登录 登入 认证 鉴权"),
];

/// What a name says of its value, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameClass {
    /// Its value names something, unless it is plainly random.
    Id,
    /// A secret may be near, as with `login`.
    Hint,
    /// It may be a credential or an id.
    Key,
    /// A credential that a machine made.
    Token,
    /// A credential that a person may have chosen.
    Password,
}

pub(super) struct SecretName {
    pub(super) span: Span,
    pub(super) class: NameClass,
}

impl SecretName {
    pub(super) fn at(text: &str, token: Span) -> Option<Self> {
        let name = &text[token.clone()];
        if name.len() > LONGEST_NAME || !is_secret_name(name) {
            return None;
        }
        let is_mask = name == "secret" && text[..token.start].ends_with('[');
        let is_verdict = name == "PASS" && !text[token.end..].starts_with('=');
        let is_directive = matches!(name, "proxy_pass" | "fastcgi_pass" | "uwsgi_pass" | "grpc_pass");
        let is_switch = SWITCHES.iter().any(|start| name.starts_with(start));
        if is_mask || is_verdict || is_directive || is_switch {
            return None;
        }
        // Alone, these are mostly a verb and a folder, but for a field of a connection string.
        if is_among(&name.trim_start_matches('-').to_ascii_lowercase(), "pass pwd")
            && !text[..token.start].ends_with(';')
        {
            return Some(Self {
                span: token,
                class: if name == "PASS" { NameClass::Password } else { NameClass::Token },
            });
        }
        let qualifier = qualifier(text, &token);
        let words: Vec<String> = qualifier.into_iter().chain(words(name)).map(str::to_lowercase).collect();
        let own_words = usize::from(qualifier.is_some())..words.len();
        let class = own_words.filter_map(|at| class_among(&words, at)).max()?;
        let is_in_query = text[..token.start].ends_with(['?', '&']) && name.starts_with("sig");
        Some(Self { span: token, class: if is_in_query { NameClass::Token } else { class } })
    }
}

/// Finds the word of a sentence that tells `API key` from `primary key`. French puts it afterwards.
fn qualifier<'a>(text: &'a str, name: &Span) -> Option<&'a str> {
    let word = if is_among(&text[name.clone()].to_lowercase(), "clé cle clef") {
        let after = ahead(text, name.end, NEIGHBOURHOOD).strip_prefix(' ')?;
        after.split([' ', '\'', '’', ':']).find(|word| *word != "d")
    } else {
        let before = behind(text, name.start, NEIGHBOURHOOD).strip_suffix(' ')?;
        before.rsplit(' ').next()
    };
    word.filter(|word| word.chars().all(char::is_alphabetic))
}

pub(super) fn in_chinese(text: &str) -> Vec<SecretName> {
    if text.is_ascii() {
        return Vec::new();
    }
    let names = CHINESE.iter().flat_map(|&(class, names)| names.split(' ').map(move |name| (class, name)));
    let places = |(class, name): (NameClass, &'static str)| {
        text.match_indices(name).map(move |(start, _)| SecretName { span: start..start + name.len(), class })
    };
    names.flat_map(places).collect()
}

/// Whether any word of it speaks of a secret, as a variable's name or a label does.
pub(super) fn is_secret_name(name: &str) -> bool {
    words(name).any(|word| class_of(word).is_some())
}

/// The class of one word of a name, which its neighbours raise or lower.
fn class_among(words: &[String], at: usize) -> Option<NameClass> {
    let class = class_of(&words[at])?;
    let (qualifier, word) = (at.checked_sub(1).map_or("", |before| &words[before]), words[at].as_str());
    let class = match word {
        "key" | "clé" | "cle" if is_among(qualifier, "public publique pub publishable site") => return None,
        "key" | "clé" | "cle" | "clef" if is_among(qualifier, SECRET_KEYS) => NameClass::Password,
        "key" if is_among(qualifier, PLAIN_KEYS) => NameClass::Id,
        "pass" if is_among(qualifier, "band high low first second single one two multi no") => return None,
        "passe" if qualifier != "de" => return None,
        _ => class,
    };
    let is_variant = |word: &String| is_among(word, VARIANTS) || word.bytes().all(|byte| byte.is_ascii_digit());
    match &words[at + 1..] {
        rest if rest.iter().all(is_variant) => Some(class),
        [.., last] if last == "stdin" => Some(NameClass::Hint),
        [.., last] if is_among(last, FACTS) => None,
        _ => Some(class.min(NameClass::Key)),
    }
}

fn class_of(word: &str) -> Option<NameClass> {
    // This runs for every word of a text, so it allocates nothing.
    let mut buffer = [0; 24];
    let lower = buffer.get_mut(..word.len())?;
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| lower.ends_with(ending.as_bytes()));
    Some(match &*lower {
        b"pass" | b"passe" | b"pw" | b"pwd" | b"passcode" | b"mdp" | b"motdepasse" | b"psk" => NameClass::Password,
        b"requirepass" | b"masterauth" | b"storepass" | b"keypass" | b"sshpass" | b"dbpass" => NameClass::Password,
        b"bindpw" | b"rootpw" | b"secr\xc3\xa8te" => NameClass::Password,
        b"jeton" | b"bearer" | b"authorization" | b"cookie" | b"credential" | b"credentials" => NameClass::Token,
        b"key" | b"keys" | b"cl\xc3\xa9" | b"cle" | b"clef" | b"auth" | b"pat" | b"jwt" => NameClass::Key,
        b"tokens" | b"secrets" | b"passwords" | b"creds" | b"salt" | b"sessionid" | b"hmac" => NameClass::Key,
        b"login" | b"logins" | b"signin" | b"authenticate" | b"identifiants" | b"identified" => NameClass::Hint,
        b"secure" | b"basic" | b"connect" | b"connection" | b"connexion" | b"webhook" => NameClass::Hint,
        b"htpasswd" | b"chpasswd" | b"smbpasswd" | b"pgpass" | b"netrc" | b"sudo" | b"unseal" => NameClass::Hint,
        b"sig" | b"signature" | b"session" => NameClass::Id,
        _ if lower.len() < 5 => return None,
        _ if ends_with(&["password", "passwd", "passphrase", "secret"]) => NameClass::Password,
        _ if ends_with(&["apikey", "accesskey", "secretkey", "privatekey", "authkey", "appkey"]) => NameClass::Password,
        _ if ends_with(&["token"]) => NameClass::Token,
        _ => return None,
    })
}

/// The words of `dbPassword`, `DB_PASSWORD_2`, `--db-password` or `APIKey`.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_alphanumeric());
        let bytes = rest.as_bytes();
        let end = (1..bytes.len()).find(|&at| starts_word(bytes, at)).unwrap_or(bytes.len());
        let (word, after) = rest.split_at(end);
        rest = after;
        Some(word).filter(|word| !word.is_empty())
    })
}

fn starts_word(bytes: &[u8], at: usize) -> bool {
    let (last, own) = (bytes[at - 1], bytes[at]);
    match own {
        b'a'..=b'z' => last.is_ascii_digit(),
        b'A'..=b'Z' => last.is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase),
        b'0'..=b'9' => last.is_ascii_alphabetic(),
        _ => own.is_ascii(),
    }
}
