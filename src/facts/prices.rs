//! API list prices, and what a compaction typically adds. The values are in `prices.toml`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::cache::Lifetime;
use super::models::{ModelSpec, canonical_id};
use crate::model::message::named;
use crate::model::text::Name;
use crate::model::{Explain, Notice, Result, Tokenizer, Tokens, Usage};

const MILLION: f64 = 1e6;
/// The dollars at which an input token of a model without a price is set beside those of models with one.
const NOMINAL_RATE: f64 = 5.0 / MILLION;

/// What inference that is held to the US costs, in every column.
const US_FACTOR: f64 = 1.1;

/// To a millionth, which drops the noise of floating-point sums from reports.
pub(crate) fn rounded(figure: f64) -> f64 {
    // Adding zero turns -0.0 into 0.0.
    (figure * MILLION).round() / MILLION + 0.0
}

/// What one token of each kind costs in one request.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Rates {
    pub(crate) input: f64,
    pub(crate) output: f64,
    pub(crate) cache_write: f64,
    pub(crate) cache_write_1h: f64,
    pub(crate) cache_read: f64,
}

impl Rates {
    pub(crate) fn cost(&self, usage: &Usage) -> f64 {
        let for_an_hour = usage.cache_write_1h.min(usage.cache_write);
        usage.input.float() * self.input
            + (usage.cache_write - for_an_hour).float() * self.cache_write
            + for_an_hour.float() * self.cache_write_1h
            + usage.cache_read.float() * self.cache_read
            + usage.output.float() * self.output
    }

    /// The rate of a write that stays cached for this long.
    pub(crate) fn write(&self, lifetime: Lifetime) -> f64 {
        match lifetime {
            Lifetime::FiveMinutes => self.cache_write,
            Lifetime::Hour => self.cache_write_1h,
            Lifetime::Automatic => self.input,
        }
    }

    fn scaled(self, input: f64, output: f64) -> Self {
        Self {
            input: self.input * input,
            output: self.output * output,
            cache_write: self.cache_write * input,
            cache_write_1h: self.cache_write_1h * input,
            cache_read: self.cache_read * input,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Surcharge {
    over: Tokens,
    input: f64,
    output: f64,
    until: Option<Date>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FastMode {
    factor: f64,
    until: Option<Date>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PriceEntry {
    input: f64,
    output: f64,
    cache_write: Option<f64>,
    cache_write_1h: Option<f64>,
    cache_read: Option<f64>,
    surcharge: Option<Surcharge>,
    fast: Option<FastMode>,
    #[serde(rename = "source")]
    _source: Option<String>,
}

/// All that decides what a model's requests cost.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Tariff {
    rates: Rates,
    surcharge: Option<Surcharge>,
    fast: Option<FastMode>,
    /// Whether costs are US dollars. Otherwise they are input tokens, and serve only to compare.
    pub(crate) is_priced: bool,
    /// Whether its prices were fitted to a total of the client's, for want of a price list.
    pub(crate) is_fitted: bool,
}

impl Tariff {
    /// The rates of a request with this context, at a past time or else today.
    pub(crate) fn rates(&self, context: Tokens, is_fast: bool, time: Option<Timestamp>) -> Rates {
        let holds = |until: Option<Date>| {
            until.is_none_or(|until| time.is_some_and(|time| Offset::UTC.to_datetime(time).date() < until))
        };
        let mut rates = self.rates;
        if let Some(surcharge) = self.surcharge.filter(|surcharge| context > surcharge.over && holds(surcharge.until)) {
            rates = rates.scaled(surcharge.input, surcharge.output);
        }
        if let Some(fast) = self.fast.filter(|fast| is_fast && holds(fast.until)) {
            rates = rates.scaled(fast.factor, fast.factor);
        }
        rates
    }

    /// Says whether [`Self::rates`] may ask for the time, which only a surcharge and fast mode do.
    pub(crate) fn depends_on_time(&self, usage: &Usage) -> bool {
        usage.is_fast || self.surcharge.is_some_and(|surcharge| usage.context() > surcharge.over)
    }

    /// One call in this tariff's unit, at a past time or else today.
    pub(crate) fn weigh(&self, usage: &Usage, time: Option<Timestamp>) -> f64 {
        self.rates_of(usage, time).cost(usage)
    }

    fn rates_of(&self, usage: &Usage, time: Option<Timestamp>) -> Rates {
        let rates = self.rates(usage.context(), usage.is_fast, time);
        if usage.is_in_us { rates.scaled(US_FACTOR, US_FACTOR) } else { rates }
    }

    /// One call in a unit that all tariffs share. It is dollars only if this one has a price.
    #[inline]
    pub(crate) fn share(&self, usage: &Usage, time: Option<Timestamp>) -> f64 {
        self.shared_rates(usage, time).cost(usage)
    }

    pub(crate) fn shared_rates(&self, usage: &Usage, time: Option<Timestamp>) -> Rates {
        let rates = self.rates_of(usage, time);
        if self.is_priced { rates } else { rates.scaled(NOMINAL_RATE, NOMINAL_RATE) }
    }

    /// An amount in this tariff's unit as dollars; `None` without a price.
    pub(crate) fn dollars(&self, amount: f64) -> Option<f64> {
        self.is_priced.then(|| rounded(amount))
    }

    /// An amount in the unit that all tariffs share, as the number of uncached input tokens that cost the same.
    pub(crate) fn input_tokens(&self, amount: f64) -> Tokens {
        let rate = self.shared_rates(&Usage::default(), None).input;
        if rate > 0.0 { Tokens::from_float((amount / rate).round()) } else { Tokens::ZERO }
    }

    /// A notice when this model's price is not from a list.
    pub(crate) fn notice(&self, model: &ModelSpec) -> Option<Notice> {
        let (code, consequence) = match (self.is_priced, self.is_fitted) {
            (false, _) => ("no-price", "its cost is unknown and choices are compared in tokens"),
            (_, true) => ("fitted-price", "its cost is estimated from Claude Code's own total"),
            _ => return None,
        };
        let message = message!(
            "{} has no known price, so {}; [prices] in ctxplan.toml can give one",
            named(&model.id),
            consequence
        );
        Some(Notice::new(code, message))
    }

    /// Cache prices that a user leaves out follow the input price at the usual ratios.
    fn new(entry: &PriceEntry, weights: &Rates) -> Result<Self> {
        let per_million = Rates {
            input: entry.input,
            output: entry.output,
            cache_write: entry.cache_write.unwrap_or(entry.input * weights.cache_write),
            cache_write_1h: entry.cache_write_1h.unwrap_or(entry.input * weights.cache_write_1h),
            cache_read: entry.cache_read.unwrap_or(entry.input * weights.cache_read),
        };
        let Rates { input, output, cache_write, cache_write_1h, cache_read } = per_million;
        let factors = entry.surcharge.iter().flat_map(|surcharge| [surcharge.input, surcharge.output]);
        let mut figures = [input, output, cache_write, cache_write_1h, cache_read]
            .into_iter()
            .chain(factors)
            .chain(entry.fast.map(|fast| fast.factor));
        ensure!(
            figures.all(|figure| (0.0..MILLION).contains(&figure)),
            "a price is dollars per million tokens, from 0"
        );
        let rates = per_million.scaled(1.0 / MILLION, 1.0 / MILLION);
        Ok(Self { rates, surcharge: entry.surcharge, fast: entry.fast, is_priced: true, is_fitted: false })
    }
}

/// A figure that varies from one compaction to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "[T; 3]")]
pub(crate) struct Spread<T = Tokens> {
    pub(crate) low: T,
    pub(crate) middle: T,
    pub(crate) high: T,
}

impl<T> From<[T; 3]> for Spread<T> {
    fn from([low, middle, high]: [T; 3]) -> Self {
        Self { low, middle, high }
    }
}

/// What a compaction typically adds, for one generation of models.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Priors {
    /// The summary and all else that a compaction leaves above the startup load.
    pub(crate) restored: Spread,
    /// Files that are read again soon after.
    pub(crate) reread: Spread,
    /// The output of the summarising call.
    pub(crate) summary: Spread,
    pub(crate) seconds: Spread<u64>,
    /// The part of the startup load that stays cached.
    pub(crate) cached_share: f64,
    pub(crate) read_characters_per_token: f64,
}

impl Priors {
    /// The tokens of this startup load that the first call after a compaction reads from the cache.
    pub(crate) fn cached_prefix(&self, startup: Tokens) -> Tokens {
        Tokens::from_float((startup.float() * self.cached_share).round())
    }
}

#[derive(Debug, Deserialize)]
struct Generations {
    earlier: Option<Priors>,
    later: Priors,
}

#[derive(Deserialize)]
struct PricesFile {
    checked: Date,
    weights: Rates,
    models: BTreeMap<String, toml::Table>,
    priors: Generations,
}

#[derive(Debug)]
pub(crate) struct Prices {
    /// The day on which the embedded prices were last checked.
    pub(crate) checked: Date,
    tariffs: BTreeMap<String, Tariff>,
    /// Token weights, for a model without a price.
    pub(crate) unpriced: Tariff,
    priors: Generations,
}

impl Prices {
    pub(super) fn new(data: &str, overrides: &toml::Table) -> Result<Self> {
        let PricesFile { checked, weights, models: embedded, priors } =
            toml::from_str(data).context("the embedded prices do not parse")?;
        let mut models = embedded.clone();
        for (id, values) in overrides {
            let values =
                values.as_table().with_context(|| message!("[prices.\"{}\"] must be a table", Name::new(id)))?;
            let known = models.entry(canonical_id(id)).or_default();
            if values.contains_key("like") {
                known.clear();
            }
            known.extend(values.clone());
        }
        let mut tariffs = BTreeMap::new();
        for (id, values) in models {
            let tariff = filled_in(values, &embedded).and_then(|values| Tariff::new(&values.try_into()?, &weights));
            tariffs.insert(id.clone(), tariff.with_context(|| message!("[prices.\"{}\"]", Name::new(&id)))?);
        }
        let unpriced = Tariff { rates: weights, surcharge: None, fast: None, is_priced: false, is_fitted: false };
        Ok(Self { checked, tariffs, unpriced, priors })
    }

    /// The model's prices, or token weights when it has none.
    pub(crate) fn tariff(&self, model: &ModelSpec) -> &Tariff {
        self.tariffs.get(&model.id).unwrap_or(&self.unpriced)
    }

    /// The prices at which this usage costs these dollars, in the ratios that most models have.
    pub(crate) fn fitted(&self, usage: &Usage, dollars: f64) -> Option<Tariff> {
        let per_token = dollars / self.unpriced.weigh(usage, None);
        let rates = self.unpriced.rates.scaled(per_token, per_token);
        (per_token > 0.0 && per_token < 1.0).then_some(Tariff {
            rates,
            is_priced: true,
            is_fitted: true,
            ..self.unpriced
        })
    }

    pub(crate) fn priors(&self, model: &ModelSpec) -> &Priors {
        self.priors.earlier.as_ref().filter(|_| is_earlier(model)).unwrap_or(&self.priors.later)
    }
}

/// Whether the model is of the generation up to Opus 4.6, in whose tokens the same text is shorter.
pub(crate) fn is_earlier(model: &ModelSpec) -> bool {
    model.tokenizer == Tokenizer::ClaudeV3
}

/// The values over those of the embedded model that `like` names.
fn filled_in(mut values: toml::Table, embedded: &BTreeMap<String, toml::Table>) -> Result<toml::Table> {
    let Some(like) = values.remove("like") else {
        return Ok(values);
    };
    let parent =
        like.as_str().and_then(|id| embedded.get(&canonical_id(id))).context("`like` names no priced model")?;
    Ok(filled_in(parent.clone(), embedded)?.into_iter().chain(values).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::{Facts, Overrides};
    use crate::model::Agent;

    const CALL: Usage = Usage {
        input: Tokens(1000),
        cache_write: Tokens(30_000),
        cache_write_1h: Tokens(10_000),
        cache_read: Tokens(200_000),
        output: Tokens(2000),
        is_fast: false,
        is_in_us: false,
    };

    fn facts(prices: &str) -> Result<Facts> {
        Agent::Claude.facts(&Overrides { prices: toml::from_str(prices)?, ..Overrides::default() })
    }

    fn cost(facts: &Facts, model: &str, usage: Usage, day: &str) -> Option<f64> {
        let tariff = facts.prices.tariff(&facts.model(model));
        tariff.dollars(tariff.weigh(&usage, format!("{day}T12:00:00Z").parse().ok()))
    }

    #[test]
    fn each_kind_of_token_has_its_own_rate() {
        let cost = cost(&Facts::default(), "claude-opus-4-5@20251101", CALL, "2026-12-01");
        assert_eq!(cost, Some(0.38));
    }

    #[test]
    fn surcharges_and_fast_mode_hold_only_in_their_time() {
        let (facts, fast) = (Facts::default(), Usage { is_fast: true, ..CALL });
        assert_eq!(cost(&facts, "claude-opus-4-6", CALL, "2026-03-12"), Some(0.735));
        assert_eq!(cost(&facts, "claude-opus-4-6", CALL, "2026-03-13"), Some(0.38));
        assert_eq!(cost(&facts, "claude-opus-4-6", fast, "2026-06-01"), Some(2.28));
        assert_eq!(cost(&facts, "claude-opus-5", fast, "2026-12-01"), Some(0.76));
    }

    #[test]
    fn a_model_without_a_price_is_never_free() {
        let facts = Facts::default();
        assert_eq!(cost(&facts, "claude-opus-9", CALL, "2026-12-01"), None);
        let has_notice = |id| facts.prices.tariff(&facts.model(id)).notice(&facts.model(id)).is_some();
        assert_eq!(["claude-opus-9", "claude-opus-5"].map(has_notice), [true, false]);
    }

    #[test]
    fn every_model_that_an_alias_names_has_a_price() -> Result<()> {
        let (facts, models) = (Facts::default(), toml::from_str::<toml::Table>(Agent::Claude.fact_files().models)?);
        let aliases = models["aliases"].as_table().unwrap();
        assert!(aliases.contains_key("default"));
        for alias in aliases.keys() {
            assert!(facts.prices.tariff(&facts.model(alias)).is_priced, "{alias}");
        }
        Ok(())
    }

    #[test]
    fn users_can_give_and_change_prices() -> Result<()> {
        let facts = facts(
            "claude-opus-9 = { input = 5, output = 25 }\n\
             claude-opus-5 = { cache_read = 0 }\n\
             claude-haiku-4-5 = { like = 'claude-opus-5' }",
        )?;
        let costs =
            ["claude-opus-9", "claude-opus-5", "claude-haiku-4-5"].map(|id| cost(&facts, id, CALL, "2026-12-01"));
        assert_eq!(costs, [Some(0.38), Some(0.28), Some(0.38)]);
        Ok(())
    }

    #[test]
    fn a_wrong_price_is_refused() {
        for wrong in ["a = { input = -1, output = 1 }", "a = { input = nan, output = 1 }", "a = { input = 1 }", "a = 3"]
        {
            assert!(facts(wrong).is_err(), "{wrong}");
        }
    }
}
