//! What to do about a full window.

mod advice;
mod after;
pub(super) mod economics;
pub(crate) mod moment;
pub(crate) mod overview;
mod prompts;

use jiff::Timestamp;

use crate::carry::Knowledge;
use crate::carry::losses::Losses;
use crate::carry::texts::Texts;
use crate::facts::models::ModelSpec;
use crate::model::figure::plural;
use crate::model::{Fate, Language, Notice, Notices};
use crate::profile::fates::Describer;
use crate::profile::{self, Analysis};
use crate::read::workspace::Workspace;
use crate::report::plan::Plan;
use crate::report::profile::About;
use crate::simulate::survival::Forecast;
use crate::simulate::{Aftermath, CompactionKnowledge, Experience, Script};
use crate::timeline::{Whole, history};

/// All that a plan is made from.
pub(crate) struct PlanInputs<'a> {
    pub(crate) analysis: &'a Analysis<'a>,
    pub(crate) about: About,
    pub(crate) model: &'a ModelSpec,
    pub(crate) knowledge: &'a Knowledge,
    /// The startup files on disk now, when the project is there.
    pub(crate) workspace: Option<&'a Workspace>,
    pub(crate) language: Language,
    pub(crate) home: &'a str,
    pub(crate) now: Timestamp,
}

pub(crate) fn plan(inputs: PlanInputs, notices: &mut Notices) -> Plan {
    let PlanInputs { analysis, knowledge, language, home, .. } = inputs;
    let (timeline, forecast) = (&analysis.timeline, &analysis.survival.next);
    notices.extend(doubts(timeline, forecast));
    let mut before = timeline.contents.before(forecast.kept.clone(), timeline.client.kept_prompt_bytes);
    before.resent = after::startup(analysis, before.resent, inputs.workspace);
    let mut describer = Describer {
        before: &before,
        is_partial: false,
        keeps_prompts: timeline.client.kept_prompt_bytes > 0,
        facts: &timeline.client,
        disk: &analysis.disk,
        meter: analysis.meter.clone(),
    };
    let survival = describer.rows(forecast);
    let script = Script::new(timeline, history::startup(timeline, None), CompactionKnowledge::Full);
    let own = Experience::of(timeline, &script, |_| true);
    let priors = Aftermath::typical(analysis.facts.prices.priors(inputs.model)).with_own(&own).priors;
    let after = after::window(analysis, &priors, &before, &survival);
    let shape = profile::diagnose(timeline, inputs.about.trigger_tokens.unwrap_or(inputs.about.model_limit)).profile;
    let losses = Losses::of(timeline, &timeline.talk.work, forecast, &analysis.disk);
    let texts = Texts { session: &timeline.id, knowledge, losses: &losses, language, home };
    let kept_lines = &before.kept_prompt_lines;
    let is_steerable = timeline.agent.abilities().steers_summaries;
    Plan {
        categories: timeline.context().0,
        advice: advice::next_step(&inputs, &priors, &after, shape),
        after,
        survival,
        constraints: knowledge
            .constraints
            .iter()
            .filter(|quote| !kept_lines.contains(&quote.line))
            .map(profile::constraint)
            .collect(),
        language,
        compact_instruction: is_steerable.then(|| texts.compact_line()),
        checkpoint: texts.checkpoint(),
        opener: texts.opener(),
        claude_md_section: is_steerable.then(|| texts.claude_md_section()),
        prompts: prompts::called_for(timeline, shape, &texts),
        about: inputs.about,
    }
}

fn doubts(timeline: &Whole, forecast: &Forecast) -> Vec<Notice> {
    let mut doubts = Vec::new();
    if forecast.unknown_times > 0 {
        let files = plural(forecast.unknown_times, "file");
        doubts.push(Notice::new(
            "unknown-file-times",
            message!("{} taken for the oldest, since the disk no longer shows their age at the time", files),
        ));
    }
    if !timeline.client.records_attachments {
        doubts.push(Notice::new(
            "rules-not-recorded",
            "this client version does not record which rules loaded, so their fate is unknown",
        ));
    }
    let has_stakes = !forecast.skills.is_empty() || forecast.rules.iter().any(|rule| rule.fate != Fate::Lost);
    if timeline.has_ended && has_stakes {
        let message =
            "this session has ended; once resumed, a compaction also drops the rules and skills that loaded before";
        doubts.push(Notice::new("session-ended", message));
    }
    doubts
}
