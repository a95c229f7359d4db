//! A project at a glance, and the one step that matters most.

use std::cmp::Reverse;

use crate::advise::review::Recent;
use crate::agents::locate::short_id;
use crate::facts::habits::NEARLY_FULL;
use crate::model::figure::{fraction, plural};
use crate::model::message::{named_path, quoted};
use crate::model::size::short;
use crate::model::text::{Name, shell_word};
use crate::model::{Message, Tokens, paths};
use crate::report::budget::{Budget, BudgetItem, ItemKind};
use crate::report::overview::{Overview, SessionState, StartupLoad};
use crate::report::plan::{AdvisedAction, Plan};
use crate::report::profile::Advice;
use crate::report::review::Proposal;
use crate::report::sessions::ActiveSession;

const LARGEST_ITEMS: usize = 3;
/// A session that has rested this long is more likely left than resumed.
const LEFT_AFTER_SECONDS: u64 = 24 * 3600;
/// A smaller saving at startup is not worth the first place.
const WORTHWHILE_CUT: Tokens = Tokens(1000);
/// A share of all recent usage, which outweighs any cut at startup.
const LARGE_SAVING: f64 = 0.1;

/// The project's latest session, planned.
pub(crate) struct Latest {
    pub(crate) plan: Plan,
    pub(crate) idle_seconds: Option<u64>,
    pub(crate) compactions: usize,
}

pub(crate) fn overview(
    budget: Budget,
    latest: Option<Latest>,
    active: Vec<ActiveSession>,
    recent: Recent,
    has_hook: bool,
) -> Overview {
    let next_step = next_step(&budget, latest.as_ref(), active.len() > 1, recent.best_change.as_ref());
    let has_compacted =
        latest.as_ref().is_some_and(|latest| latest.compactions > 0 && latest.plan.about.agent.abilities().has_hooks);
    let compacted = recent.compacted_sessions.max(has_compacted.into());
    let missing_hook = (compacted > 0 && !has_hook).then(|| Advice {
        message: message!("{} of your recent sessions compacted, and no hook puts back what you said.", compacted),
        command: Some("ctxplan setup".into()),
        ..Advice::default()
    });
    let mut items: Vec<BudgetItem> =
        budget.items.into_iter().filter(|item| item.is_editable() && item.tokens.is_positive()).collect();
    items.sort_by_key(|item| Reverse(item.tokens));
    items.truncate(LARGEST_ITEMS);
    Overview {
        agent: budget.agent,
        project: budget.project,
        startup: StartupLoad {
            model: budget.model,
            model_name: budget.model_name,
            window: budget.window,
            total: budget.total,
            editable: budget.editable,
            items,
        },
        latest_session: latest.map(|Latest { plan, idle_seconds, compactions }| SessionState {
            about: plan.about,
            idle_seconds,
            categories: plan.categories,
            compactions,
            losses: plan.survival.into_iter().filter(|row| row.is_loss()).collect(),
            constraints: plan.constraints.len(),
        }),
        next_step,
        best_change: recent.best_change,
        missing_hook,
        active,
    }
}

/// Memory that is being lost comes first, then a session in use that needs room, then a large saving, then what every
/// session pays for.
fn next_step(budget: &Budget, latest: Option<&Latest>, has_others: bool, best_change: Option<&Proposal>) -> Advice {
    let step = |message: Message, command: &'static str, tokens| Advice {
        message,
        command: Some(command.into()),
        tokens,
        ..Advice::default()
    };
    let needs_room = latest.filter(|latest| {
        latest.plan.advice.action != AdvisedAction::CarryOn || latest.plan.about.tokens_left < NEARLY_FULL
    });
    let is_in_use = |latest: &&Latest| latest.idle_seconds.is_none_or(|idle| idle < LEFT_AFTER_SECONDS);
    let plan_step = |latest: &Latest| {
        let (about, reason) = (&latest.plan.about, &latest.plan.advice.reason);
        let [held, left] = [about.context_tokens, about.tokens_left].map(short);
        if !has_others {
            return step(
                message!("Your latest session holds {} and has {} left. {}", held, left, reason),
                "ctxplan plan",
                None,
            );
        }
        let message = message!("{} holds {} and has {} left. {}", quoted(&about.title, 50), held, left, reason);
        Advice {
            command: Some(message!("ctxplan plan {}", Name::new(shell_word(short_id(&about.session))))),
            ..step(message, "", None)
        }
    };
    let review_step = |change: &Proposal| {
        let saving = fraction(change.saving.saving);
        let message = message!("{}: that would have saved about {} of your recent usage.", change.title, saving);
        Advice { saving: Some(change.saving), ..step(message, "ctxplan review", None) }
    };
    let cut = budget.cuts.first().filter(|cut| cut.tokens >= WORTHWHILE_CUT);
    if let Some((file, lost)) = budget.items.iter().find_map(|item| Some((item, plural(item.lost_lines?, "line")))) {
        let (name, command) = match file.kind {
            ItemKind::MemoryIndex => ("Your memory index".into(), "ctxplan trim --only memory"),
            _ => (
                named_path(paths::relative(file.path.as_deref().unwrap_or_default(), &budget.project)),
                "ctxplan budget",
            ),
        };
        step(message!("{} is past its cap: the model never sees its last {}.", name, lost), command, None)
    } else if let Some(latest) = needs_room.filter(is_in_use) {
        plan_step(latest)
    } else if let Some(limit) = budget.limits.iter().find(|limit| limit.exceeded) {
        step(message!("{}.", limit.message), "ctxplan budget", None)
    } else if let Some(change) = best_change.filter(|change| change.saving.saving >= LARGE_SAVING) {
        review_step(change)
    } else if let Some(cut) = cut {
        let message =
            message!("Every session starts with {} of your own text. {}", short(budget.editable), cut.message);
        step(message, "ctxplan trim", Some(cut.tokens))
    } else if let Some(latest) = needs_room {
        plan_step(latest)
    } else if let Some(change) = best_change.filter(|change| change.saving.saving > 0.0) {
        review_step(change)
    } else if let Some(latest) = latest.filter(is_in_use) {
        plan_step(latest)
    } else {
        let message = "Nothing is pressing. Check your instructions for what is stale or never loads.";
        step(message.into(), "ctxplan audit", None)
    }
}
