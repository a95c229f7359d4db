//! Models: their limits, default windows and vocabularies. The values are in `models.toml`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::message::named;
use crate::model::text::Name;
use crate::model::{Agent, Explain, Notice, Result, Tokenizer, Tokens};

pub(super) const UNKNOWN: &str = "unknown";

/// The tokens that the API adds around the text of messages.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Framing {
    pub(crate) prompt: Tokens,
    pub(crate) text_reply: Tokens,
    pub(crate) tool_reply: Tokens,
    /// What a text adds to a reply that also calls a tool.
    #[serde(default = "one_token")]
    pub(crate) text_beside_tools: Tokens,
    pub(crate) tool_use: Tokens,
    pub(crate) parameter: Tokens,
    pub(crate) lone_result: Tokens,
    pub(crate) parallel_results: Tokens,
    pub(crate) parallel_result: Tokens,
    pub(crate) error: Tokens,
    pub(crate) task_reminder: Tokens,
    /// Larger images are scaled down to these.
    pub(crate) image_pixels: u64,
    pub(crate) image_tokens: Tokens,
}

fn one_token() -> Tokens {
    Tokens(1)
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelEntry {
    limit: Tokens,
    wide_limit: Tokens,
    default_window: Tokens,
    #[serde(default)]
    is_always_wide: bool,
    tokenizer: Tokenizer,
    framing: Framing,
    keeps_thinking: bool,
    unwraps_reminders: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ModelSpec {
    /// The agent that runs it.
    pub(crate) agent: Agent,
    /// Without provider, date or `[1m]`, such as `claude-opus-4-5`.
    pub(crate) id: String,
    pub(crate) is_known: bool,
    /// Whether the id ended in `[1m]`.
    pub(crate) is_wide: bool,
    /// The context limit as the model was asked for.
    pub(crate) limit: Tokens,
    /// The limit with `[1m]`.
    pub(crate) wide_limit: Tokens,
    /// Whether older clients gave it its whole limit too, unless they ran behind a gateway.
    pub(crate) is_always_wide: bool,
    /// `None` when the model has no threshold of its own.
    pub(crate) default_window: Option<Tokens>,
    pub(crate) tokenizer: Tokenizer,
    pub(crate) framing: Framing,
    /// Whether thinking stays in the window after the next prompt.
    pub(crate) keeps_thinking: bool,
    /// Whether reminders in `system` messages are sent without their tags.
    pub(crate) unwraps_reminders: bool,
}

impl ModelSpec {
    /// `Opus 4.5` for `claude-opus-4-5`.
    pub(crate) fn name(&self) -> Name {
        let Some(rest) = self.id.strip_prefix("claude-").filter(|_| self.is_known) else {
            return Name::new(&self.id);
        };
        let (numbers, words): (Vec<&str>, Vec<&str>) = rest.split('-').partition(|part| part.parse::<u32>().is_ok());
        let mut family = words.join(" ");
        if let Some(initial) = family.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        Name::new(format!("{family} {}", numbers.join(".")))
    }

    /// Whether the client knows it too, which a model that the user described need not be.
    pub(crate) fn is_claude(&self) -> bool {
        self.is_known && self.id.starts_with("claude-")
    }

    pub(crate) fn notice(&self) -> Option<Notice> {
        (!self.is_known).then(|| {
            let message = message!(
                "the model {} is unknown; the newest facts are used, and ctxplan.toml can override them",
                named(&self.id)
            );
            Notice::new("unknown-model", message)
        })
    }
}

#[derive(Deserialize)]
struct ModelsFile {
    aliases: BTreeMap<String, String>,
    models: BTreeMap<String, toml::Table>,
}

#[derive(Debug)]
pub(super) struct Models {
    agent: Agent,
    aliases: BTreeMap<String, String>,
    entries: BTreeMap<String, ModelEntry>,
    unknown: ModelEntry,
}

impl Models {
    pub(super) fn new(files: &super::FactFiles, overrides: &toml::Table) -> Result<Self> {
        let ModelsFile { aliases, mut models } =
            toml::from_str(files.models).context("the embedded models do not parse")?;
        let embedded = models.clone();
        for (id, values) in overrides {
            let values =
                values.as_table().with_context(|| message!("[models.\"{}\"] must be a table", Name::new(id)))?;
            let like_unknown = || toml::Table::from_iter([("like".to_owned(), UNKNOWN.into())]);
            models.entry(canonical_id(id)).or_insert_with(like_unknown).extend(values.clone());
        }
        let mut entries = BTreeMap::new();
        for (id, values) in models {
            let entry = inherit(values, &embedded).and_then(|values| Ok(values.try_into::<ModelEntry>()?));
            entries.insert(id.clone(), entry.with_context(|| message!("[models.\"{}\"]", Name::new(&id)))?);
        }
        let unknown = entries.remove(UNKNOWN).context("the embedded models lack a default")?;
        Ok(Self { agent: files.agent, aliases, entries, unknown })
    }

    pub(super) fn find(&self, spelling: &str) -> ModelSpec {
        let is_wide = spelling.trim().to_ascii_lowercase().ends_with("[1m]");
        let id = canonical_id(spelling);
        let id = self.aliases.get(&id).cloned().or_else(|| self.without_suffix(&id)).unwrap_or(id);
        let known = self.entries.get(&id);
        let entry = known.unwrap_or(&self.unknown);
        let widened = is_wide && entry.wide_limit > entry.limit;
        ModelSpec {
            agent: self.agent,
            is_known: known.is_some(),
            is_wide,
            is_always_wide: entry.is_always_wide,
            limit: if widened { entry.wide_limit } else { entry.limit },
            wide_limit: entry.wide_limit.max(entry.limit),
            default_window: (entry.default_window.is_positive() && !widened).then_some(entry.default_window),
            tokenizer: openai_tokenizer(&id).filter(|_| known.is_none()).unwrap_or(entry.tokenizer),
            framing: entry.framing,
            keeps_thinking: entry.keeps_thinking,
            unwraps_reminders: entry.unwraps_reminders,
            // Masked as it was spelt, since lower case would disguise a key.
            id: if known.is_some() { id } else { canonical_id(&Name::new(spelling)) },
        }
    }

    /// The known model in an id such as `claude-sonnet-4-6-thinking`. A number makes another version, not a suffix.
    fn without_suffix(&self, id: &str) -> Option<String> {
        let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let cuts = id.rmatch_indices('-').map(|(dash, _)| (&id[..dash], &id[dash + 1..]));
        let mut stems = cuts.filter(|(_, suffix)| !suffix.split('-').next().is_some_and(is_number));
        let is_plain_claude = id.starts_with("claude-") && !self.entries.contains_key(id);
        stems.find(|(stem, _)| is_plain_claude && self.entries.contains_key(*stem)).map(|(stem, _)| stem.to_owned())
    }
}

/// Follows `like` through the embedded models, which hold no loop.
fn inherit(mut values: toml::Table, embedded: &BTreeMap<String, toml::Table>) -> Result<toml::Table> {
    while let Some(like) = values.remove("like") {
        let Some(parent) = like.as_str().and_then(|id| embedded.get(&canonical_id(id))) else {
            bail!("`like` names no known model");
        };
        values = parent.clone().into_iter().chain(values).collect();
    }
    Ok(values)
}

/// Strips what providers add to an id: Bedrock's region and `-v1:0`, Vertex's `@date`, a date, `[1m]`.
pub(crate) fn canonical_id(spelling: &str) -> String {
    let lower = spelling.trim().to_ascii_lowercase();
    let plain = lower.trim_end_matches("[1m]");
    let Some(start) = plain.find("claude-") else {
        return plain.to_owned();
    };
    let id = plain[start..].split(['@', ':']).next().unwrap_or_default();
    let is_date = |part: &str| part.len() == 8 && part.bytes().all(|byte| byte.is_ascii_digit());
    let parts = id.split(['-', '.']).filter(|part| !is_date(part) && !matches!(*part, "v1" | "v2" | "latest" | "0"));
    parts.collect::<Vec<_>>().join("-")
}

fn openai_tokenizer(id: &str) -> Option<Tokenizer> {
    let name = id.rsplit('/').next().unwrap_or(id);
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    if name == "gpt-4" || starts(&["gpt-4-", "gpt-3"]) {
        Some(Tokenizer::Cl100k)
    } else {
        starts(&["gpt-", "chatgpt-", "codex-", "o1", "o3", "o4"]).then_some(Tokenizer::O200k)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn models(overrides: &str) -> Result<Models> {
        Models::new(crate::model::Agent::Claude.fact_files(), &toml::from_str(overrides)?)
    }

    #[test]
    fn every_provider_spelling_finds_the_model() -> Result<()> {
        let models = models("")?;
        for spelling in [
            "us.anthropic.claude-opus-4-5-20251101-v1:0",
            "claude-opus-4-5@20251101",
            "anthropic/claude-opus-4.5",
            "claude-opus-4-5-20251101-thinking-32k",
        ] {
            assert_eq!(models.find(spelling).name().as_str(), "Opus 4.5");
        }
        assert!(!models.find("claude-opus-4-55").is_known && !models.find("claude-opus-4-9-fast").is_known);
        Ok(())
    }

    #[test]
    fn the_wide_variant_of_a_200k_model_has_no_threshold() -> Result<()> {
        let wide = models("")?.find("claude-sonnet-4-6[1m]");
        assert_eq!((wide.limit, wide.default_window), (Tokens(1_000_000), None));
        Ok(())
    }

    #[test]
    fn users_can_describe_a_model() -> Result<()> {
        let custom = models("[local]\nlike = 'claude-haiku-4-5'\nlimit = 128000")?.find("local");
        assert_eq!((custom.limit, custom.tokenizer, custom.is_known), (Tokens(128_000), Tokenizer::ClaudeV3, true));
        assert!(models("[local]\nlimt = 1").is_err());
        Ok(())
    }
}
