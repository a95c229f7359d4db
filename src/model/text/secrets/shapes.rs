//! Secrets that are known by their own shape, wherever they stand.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{Span, ahead, span_of};

/// How well-known keys begin.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_",
    "github_pat_", "glpat-", "glrt-", "xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza",
    "ya29.", "GOCSPX-", "npm_", "pypi-", "hf_", "gsk_", "xai-", "dop_v1_", "shpat_", "lin_api_", "sbp_", "sb_secret_",
    "SG.", "hvs.", "eyJ", "dckr_pat_", "pplx-", "tvly-", "sntrys_", "ATATT", "AGE-SECRET-KEY-",
];
const SHORTEST_KEY: usize = 16;
const LONGEST_PRIVATE_KEY: usize = 16_000;
static KEY_HEADER: LazyLock<Finder> = LazyLock::new(|| Finder::new("-----BEGIN "));

pub(super) fn is_known_key(token: &str) -> bool {
    if token.len() < SHORTEST_KEY {
        return false;
    }
    let alike = PREFIXES.iter().filter(|prefix| prefix.as_bytes()[0] == token.as_bytes()[0]);
    alike.filter_map(|prefix| token.strip_prefix(prefix)).any(is_made_up)
}

/// As the body of a key is, unlike the rest of `sk-learn-style-estimators` or `npm_config_registry`.
fn is_made_up(rest: &str) -> bool {
    let mut parts = rest.split(['-', '_', '.']);
    let is_word = |part: &str| part.bytes().all(|byte| byte.is_ascii_lowercase());
    parts.any(|part| part.len() >= 20 || (part.len() >= 8 && !is_word(part)))
}

/// A key runs from its header to its footer, or to the end of what is left of one that was cut.
pub(super) fn private_keys(text: &str) -> Vec<Span> {
    let starts = KEY_HEADER.find_iter(text.as_bytes());
    starts.filter_map(|start| Some(start..start + key_length(ahead(text, start, LONGEST_PRIVATE_KEY))?)).collect()
}

fn key_length(text: &str) -> Option<usize> {
    let (label, body) = text.trim_start_matches('-').split_once("-----")?;
    if !label.contains("PRIVATE KEY") || label.contains('\n') {
        return None;
    }
    if let Some((_, after)) = body.split_once("-----END ").and_then(|(_, footer)| footer.split_once("-----")) {
        return Some(text.len() - after.len());
    }
    let last_line = body.split_whitespace().take_while(|line| line.len() >= SHORTEST_KEY).last()?;
    Some(span_of(last_line, text).end)
}
