//! The top of the page: the verdict and the next step.

use askama::Template;
use askama::filters::HtmlSafe;

use super::widgets::{Paste, Prose, Share, Stat, length};
use crate::model::figure::plural;
use crate::model::size::{grouped, percent, short};
use crate::model::text::one_line;
use crate::model::{Basis, Tokens, paths};
use crate::render::chart::{height, plan::finding, whatif};
use crate::report::page::Page;
use crate::report::plan::{AdvisedAction, Plan};
use crate::report::profile::{About, Profile};

const NAMED_PARTS: usize = 3;

#[derive(Template)]
#[template(path = "summary.html")]
pub(super) struct SummaryView {
    pub(super) facts: String,
    verdict: Prose,
    step: NextStepView,
    best_saving: Option<String>,
    advice: Vec<(Prose, Option<Paste>)>,
    stats: Vec<Stat>,
    /// The window now, as parts of the room before the limit.
    meter: Vec<Share>,
    largest: Vec<Share>,
    filled: String,
    limit: String,
    window: Prose,
}

impl HtmlSafe for SummaryView {}

struct NextStepView {
    action: &'static str,
    reason: Prose,
    outlook: String,
    /// A button's words, and the title of the text that it copies.
    buttons: &'static [(&'static str, &'static str)],
}

impl SummaryView {
    pub(super) fn new(page: &Page) -> Self {
        let (profile, plan) = (&page.profile, &page.plan);
        let about = &profile.about;
        let limit = about.trigger_tokens.unwrap_or(about.model_limit);
        // The priced advice has a section of its own.
        let advice = profile.diagnosis.advice.iter().filter(|advice| advice.saving.is_none());
        Self {
            facts: facts(profile),
            verdict: Prose::sentence(&profile.diagnosis.verdict),
            step: NextStepView::new(plan, page.is_redacted),
            best_saving: page.changes.first().map(|change| whatif::about(&change.replay.saving)),
            advice: advice.map(|it| (Prose::sentence(&it.message), it.command.as_deref().map(Paste::line))).collect(),
            stats: stats(profile),
            meter: Share::stack(&plan.categories, height(&plan.categories)),
            largest: Share::largest_first(&plan.categories).into_iter().take(NAMED_PARTS).collect(),
            filled: length(about.context_tokens.float() / limit.max(Tokens(1)).float()),
            limit: format!("{} of the {} before {}", percent(about.context_tokens, limit), short(limit), stop(about)),
            window: Prose::sentence(&format!(
                "The window is {}: {}.",
                short(about.window),
                about.window_evidence.reason
            )),
        }
    }
}

impl NextStepView {
    fn new(plan: &Plan, is_redacted: bool) -> Self {
        const CHECKPOINT: (&str, &str) = ("Copy the checkpoint", super::plan::CHECKPOINT);
        const COMPACT: (&str, &str) = ("Copy the /compact line", super::plan::COMPACT);
        const OPENER: (&str, &str) = ("Copy the opener", super::plan::OPENER);
        let (action, buttons): (_, &[_]) = match plan.advice.action {
            AdvisedAction::Compact if plan.compact_instruction.is_none() => {
                ("Send the checkpoint, then type /compact", &[CHECKPOINT])
            }
            AdvisedAction::Compact => ("Send the checkpoint, then compact", &[CHECKPOINT, COMPACT]),
            AdvisedAction::Clear => ("Clear, and start again from the opener", &[OPENER]),
            AdvisedAction::CarryOn => ("Carry on", &[]),
        };
        let reason = plan.advice.reason.trim_start_matches(&format!("{action}: "));
        Self {
            action,
            reason: Prose::sentence(reason),
            outlook: finding(plan),
            buttons: if is_redacted { &[] } else { buttons },
        }
    }
}

fn stop(about: &About) -> &'static str {
    if about.trigger_tokens.is_some() { "auto-compaction" } else { "the model’s limit" }
}

fn facts(profile: &Profile) -> String {
    let about = &profile.about;
    let day = profile.calls.last().and_then(|call| call.time.as_deref()?.get(..10));
    let client = about.client_version.as_ref().map(|version| format!("{} {version}", about.agent.name()));
    let calls = plural(profile.calls.len(), "call");
    let facts = [Some(paths::file_name(&about.project)), Some(&about.model_name), Some(&calls), client.as_deref(), day];
    one_line(&facts.into_iter().flatten().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · "))
}

fn stats(profile: &Profile) -> Vec<Stat> {
    let about = &profile.about;
    let reread: Tokens = profile.compactions.iter().map(|compaction| compaction.reread_tokens).sum();
    let aftermath = if reread.is_zero() { "so far".to_owned() } else { format!("{} re-read", short(reread)) };
    vec![
        Stat::new("In context", short(about.context_tokens), about.context_basis.label()),
        Stat::new(
            "Left",
            short(about.tokens_left),
            if about.trigger_tokens.is_some() { "until it compacts" } else { "until the limit" },
        ),
        Stat::new("Peak", short(profile.peak_tokens), Basis::Measured.label()),
        Stat::new("Compactions", grouped(profile.compactions.len() as u64), aftermath),
    ]
}
