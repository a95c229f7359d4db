//! What to do about a full window.

mod advice;
mod after;
pub(crate) mod economics;
pub(crate) mod overview;
mod prompts;
pub(crate) mod texts;

use jiff::Timestamp;

use crate::extract::Knowledge;
use crate::facts::models::ModelSpec;
use crate::model::figure::plural;
use crate::model::text::Words;
use crate::model::{Fate, Language, Notice, Notices};
use crate::profile::fates::Describer;
use crate::profile::{self, Analysis, Scopes};
use crate::read::workspace::Workspace;
use crate::report::plan::Plan;
use crate::report::profile::{About, Constraint};
use crate::survival::Forecast;
use texts::{Losses, LostRule, Texts};

/// All that a plan is made from.
pub(crate) struct Inputs<'a> {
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

pub(crate) fn plan(inputs: Inputs, notices: &mut Notices) -> Plan {
    let Inputs { analysis, knowledge, language, home, .. } = inputs;
    let forecast = analysis.forecast();
    notices.extend(doubts(analysis, &forecast));
    let mut before = analysis.before(forecast.tail_from);
    before.resent = after::startup(analysis, before.resent, inputs.workspace);
    let mut describer = Describer {
        before: &before,
        facts: analysis.client(),
        disk: &analysis.disk,
        meter: analysis.replay.meter.clone(),
    };
    let survival = describer.rows(&forecast);
    let after = after::window(analysis, inputs.model, &before, &survival);
    let shape =
        profile::diagnose(&analysis.replay, inputs.about.trigger_tokens.unwrap_or(inputs.about.model_limit)).profile;
    let losses = losses(analysis, &forecast);
    let texts = Texts { knowledge, losses: &losses, language, home };
    Plan {
        categories: analysis.context().0,
        advice: advice::next_step(&inputs, &after, shape),
        after,
        survival,
        constraints: knowledge
            .constraints
            .iter()
            .map(|quote| Constraint { text: Words::new(&quote.text), line: quote.line })
            .collect(),
        language,
        compact_instruction: texts.compact_line(),
        checkpoint: texts.checkpoint(),
        opener: texts.opener(),
        claude_md_section: texts.claude_md_section(),
        prompts: prompts::called_for(analysis, shape, &texts),
        about: inputs.about,
    }
}

/// The rules and skills that this compaction takes, for the texts that make up for them.
pub(crate) fn losses(analysis: &Analysis, forecast: &Forecast) -> Losses {
    let scopes = Scopes::of(analysis);
    let changed: foldhash::HashSet<&str> = analysis.edits.iter().map(|(_, path)| path.as_str()).collect();
    let rules = forecast.rules.iter().filter(|rule| rule.fate == Fate::Lost).map(|lost| LostRule {
        path: lost.rule.path.clone(),
        text: lost.rule.text.clone(),
        governs_changes: changed.iter().any(|file| scopes.covers(&lost.rule.path, file)),
    });
    let skills = forecast.skills.iter().filter(|skill| skill.fate != Fate::Kept).map(|skill| skill.name.clone());
    Losses { rules: rules.collect(), skills: skills.collect() }
}

fn doubts(analysis: &Analysis, forecast: &Forecast) -> Vec<Notice> {
    let mut doubts = Vec::new();
    if forecast.unknown_times > 0 {
        let files = plural(forecast.unknown_times, "file");
        doubts.push(Notice::new(
            "unknown-file-times",
            message!("{} ranked last for the slots, since the disk no longer shows their age at the time", files),
        ));
    }
    if !analysis.client().records_attachments {
        doubts.push(Notice::new(
            "rules-not-recorded",
            "this client version does not record which rules loaded, so their fate is unknown",
        ));
    }
    let has_stakes = !forecast.skills.is_empty() || forecast.rules.iter().any(|rule| rule.fate != Fate::Lost);
    if analysis.has_ended && has_stakes {
        let message =
            "this session has ended; once resumed, a compaction also drops the rules and skills that loaded before";
        doubts.push(Notice::new("session-ended", message));
    }
    doubts
}
