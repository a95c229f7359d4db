//! Budgets: the `[budget]` section of `ctxplan.toml`, and whether they hold.

use serde::Deserialize;

use crate::model::message::{MessagePart, named_path};
use crate::model::{Result, Tokens, paths, size};
use crate::report::budget::{Budget, BudgetItem, Limit, LimitKind};

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BudgetLimits {
    /// For `editable`, as `--max-tokens`.
    pub(crate) max_tokens: Option<BudgetSize>,
    max_total_tokens: Option<BudgetSize>,
    max_file_tokens: Option<BudgetSize>,
    /// For the rise of `editable` under `--against`.
    max_growth: Option<BudgetSize>,
}

/// `8000` or `"8k"`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct BudgetSize(pub(crate) Tokens);

impl TryFrom<toml::Value> for BudgetSize {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        size::parse(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)).map(Self)
    }
}

impl BudgetLimits {
    pub(crate) fn check(&self, budget: &Budget) -> Vec<Limit> {
        let growth = budget.against.as_ref().map(|against| Tokens::from_signed(against.change));
        let sums = [
            (LimitKind::Editable, "Your own startup load", self.max_tokens.zip(Some(budget.editable))),
            (LimitKind::Total, "The whole startup load", self.max_total_tokens.zip(Some(budget.total))),
            (LimitKind::Growth, "The growth", self.max_growth.zip(growth)),
        ];
        let sums = sums
            .into_iter()
            .filter_map(|(kind, what, pair)| pair.map(|(most, tokens)| limit(kind, what, most, tokens)));
        sums.chain(self.max_file_tokens.into_iter().flat_map(|most| file_limits(budget, most))).collect()
    }
}

/// Every file over the budget, or else the largest.
fn file_limits(budget: &Budget, most: BudgetSize) -> Vec<Limit> {
    let mut files: Vec<&BudgetItem> =
        budget.items.iter().filter(|item| item.is_editable() && item.kind.is_file()).collect();
    files.sort_by_key(|item| std::cmp::Reverse(item.tokens));
    let shown = files.iter().filter(|item| item.tokens > most.0).count().max(1);
    let of_file = |item: &&BudgetItem| {
        let name = named_path(paths::short(item.path.as_deref().unwrap_or_default(), &budget.project, ""));
        Limit { path: item.path.clone(), ..limit(LimitKind::File, name, most, item.tokens) }
    };
    files.iter().take(shown).map(of_file).collect()
}

fn limit(kind: LimitKind, what: impl MessagePart, BudgetSize(max_tokens): BudgetSize, tokens: Tokens) -> Limit {
    let exceeded = tokens > max_tokens;
    let standing = if exceeded { message!("{} over", size::grouped(tokens - max_tokens)) } else { "within".into() };
    let message = message!(
        "{} is {} tokens, {} its budget of {}",
        what,
        size::grouped(tokens),
        standing,
        size::grouped(max_tokens)
    );
    Limit { kind, max_tokens, tokens, exceeded, message, path: None }
}
