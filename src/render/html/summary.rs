//! The top of the page: the verdict and the next step.

use askama::Template;
use askama::filters::HtmlSafe;

use super::widgets::{Paste, Prose, Share, Stat, length};
use crate::model::size::{grouped, percent, short};
use crate::model::text::{one_line, plural};
use crate::model::{Category, paths};
use crate::report::page::Page;
use crate::report::plan::{Action, Plan};
use crate::report::profile::{About, Profile};

#[derive(Template)]
#[template(path = "summary.html")]
pub(super) struct Summary<'a> {
    about: &'a About,
    pub(super) facts: String,
    verdict: Prose,
    step: Option<Step>,
    advice: Vec<(Prose, Option<Paste>)>,
    stats: Vec<Stat>,
    /// The window now, as parts of the room before the limit.
    meter: Vec<Share>,
    filled: String,
    limit: String,
}

impl HtmlSafe for Summary<'_> {}

struct Step {
    action: &'static str,
    reason: Prose,
    /// A button's words, and the title of the text that it copies.
    buttons: &'static [(&'static str, &'static str)],
}

impl<'a> Summary<'a> {
    pub(super) fn new(page: &'a Page) -> Self {
        let (profile, plan) = (&page.profile, page.plan.as_ref());
        let about = &profile.about;
        let limit = about.trigger_tokens.unwrap_or(about.model_limit);
        let now = plan.map(|plan| plan.categories).or(profile.calls.last().map(|call| call.categories));
        let now = now.unwrap_or_default();
        let advice = profile.diagnosis.advice.iter();
        Self {
            about,
            facts: facts(profile),
            verdict: Prose::sentence(&profile.diagnosis.verdict),
            step: plan.map(|plan| Step::new(plan, page.is_redacted)),
            advice: advice.map(|it| (Prose::sentence(&it.message), it.command.as_deref().map(Paste::line))).collect(),
            stats: stats(profile),
            meter: Share::stack(&now, (now.total() - now[Category::Unattributed].min(0)).max(0) as u64),
            filled: length(about.context_tokens as f64 / limit.max(1) as f64),
            limit: format!("{} of the {} before {}", percent(about.context_tokens, limit), short(limit), stop(about)),
        }
    }
}

impl Step {
    fn new(plan: &Plan, is_redacted: bool) -> Self {
        const CHECKPOINT: (&str, &str) = ("Copy the checkpoint", super::plan::CHECKPOINT);
        const COMPACT: (&str, &str) = ("Copy the /compact line", super::plan::COMPACT);
        const OPENER: (&str, &str) = ("Copy the opener", super::plan::OPENER);
        let (action, buttons): (_, &[_]) = match plan.advice.action {
            Action::Compact => ("Send the checkpoint, then compact", &[CHECKPOINT, COMPACT]),
            Action::Clear => ("Clear, and start again from the opener", &[OPENER]),
            Action::CarryOn => ("Carry on", &[]),
        };
        Self { action, reason: Prose::sentence(&plan.advice.reason), buttons: if is_redacted { &[] } else { buttons } }
    }
}

fn stop(about: &About) -> &'static str {
    if about.trigger_tokens.is_some() { "auto-compaction" } else { "the model’s limit" }
}

fn facts(profile: &Profile) -> String {
    let about = &profile.about;
    let day = profile.calls.last().and_then(|call| call.time.as_deref()?.get(..10));
    let client = about.client_version.as_ref().map(|version| format!("Claude Code {version}"));
    let facts = [Some(paths::file_name(&about.project)), Some(&about.model_name), client.as_deref(), day];
    one_line(&facts.into_iter().flatten().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · "))
}

fn stats(profile: &Profile) -> Vec<Stat> {
    let about = &profile.about;
    let calls = format!("measured, over {}", plural(profile.calls.len(), "call"));
    let reread: u64 = profile.compactions.iter().map(|compaction| compaction.reread_tokens).sum();
    let aftermath = if reread == 0 { "so far".to_owned() } else { format!("{} read again after", short(reread)) };
    vec![
        Stat::new("In context", short(about.context_tokens), about.context_basis.label()),
        Stat::new("Left", short(about.tokens_left), format!("before {}", stop(about))),
        Stat::new("Peak", short(profile.peak_tokens), calls),
        Stat::new("Compactions", grouped(profile.compactions.len() as u64), aftermath),
    ]
}
