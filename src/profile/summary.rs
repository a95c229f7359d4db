//! An analysis as a finished report.

use super::gaps::{self, Billed};
use super::postmortem::{self, THRASHING_CALLS};
use super::spend::Spend;
use super::{Analysis, cache, diagnose, rollup, subagents, unloaded};
use crate::facts::sizes::LARGEST_STARTUP;
use crate::model::figure::plural;
use crate::model::size::{percent, short};
use crate::model::text::{FilePath, Name};
use crate::model::{Basis, Category, Figure, Notice, Notices, Tokens};
use crate::read::workspace::Workspace;
use crate::report::profile::{About, Advice, CallProfile, CompactionProfile, Profile, StartupPart, WindowEvidence};
use crate::timeline::contents::{Contents, RepeatedFile};
use crate::timeline::limits::Limits;
use crate::timeline::startup::LoadedPart;
use crate::timeline::{self, Costs, Subagent};

const LISTED_ITEMS: usize = 20_000;
/// Above this share of the peak, the split deserves a warning.
const NOTABLE_GAP: f64 = 0.15;

pub(crate) fn about(analysis: &Analysis, limits: &Limits) -> About {
    let timeline = &analysis.timeline;
    let (context, context_basis) = timeline.context();
    About {
        agent: timeline.agent,
        session: Name::new(&timeline.id),
        path: FilePath::of(&timeline.path),
        title: timeline.title.clone().map(Into::into).unwrap_or_default(),
        project: FilePath::new(&analysis.disk.recorded),
        client_version: timeline.evidence.version.map(Figure::of),
        model: Name::new(&limits.model.id),
        model_name: limits.model.name(),
        model_limit: limits.limit,
        window: limits.window,
        window_evidence: WindowEvidence { source: limits.source, reason: limits.reason.clone() },
        trigger_tokens: limits.trigger,
        context_tokens: context.size(),
        context_basis,
        tokens_left: limits.trigger.unwrap_or(limits.limit) - timeline.next_context().size(),
    }
}

pub(crate) fn profile(
    analysis: &Analysis,
    about: About,
    agents: &[Subagent<Costs>],
    workspace: Option<&Workspace>,
    notices: &mut Notices,
) -> Profile {
    let (timeline, contents) = (&analysis.timeline, &analysis.timeline.contents);
    let compactions = postmortem::compactions(analysis);
    let mut diagnosis = diagnose(timeline, about.trigger_tokens.unwrap_or(about.model_limit));
    diagnosis.advice.extend(thrashing(analysis, &compactions));
    notices.extend(gap_notice(timeline));
    notices.extend(repeat_notices(contents));
    let billed = [Billed::alone(timeline, agents)];
    gaps::tell(&billed, notices);
    let workspace = workspace.filter(|_| analysis.timeline.client.records_attachments);
    let part = |part: &LoadedPart| StartupPart { source: part.source.id(&timeline.project), tokens: part.tokens };
    let call = |(index, call): (usize, &timeline::Call)| CallProfile {
        id: Name::new(&call.id),
        line: call.line,
        time: call.time.map(Figure::of),
        context_tokens: call.context(),
        output_tokens: call.billed.output,
        basis: if call.is_measured { Basis::Measured } else { Basis::Estimated },
        fitted_tokens: contents.fits[index],
        categories: contents.splits[index],
    };
    Profile {
        about,
        parent_session: timeline.parent.as_ref().map(Name::new),
        peak_tokens: timeline.peak().map_or(Tokens::ZERO, timeline::Call::context),
        cost: Spend::of(timeline, &timeline.calls).cost(),
        subagent_cost: Spend::of_subagents(timeline, agents).cost(),
        client_total: gaps::client_total(&billed),
        startup: timeline.startup.parts.iter().map(part).collect(),
        calls: timeline.calls.iter().enumerate().map(call).collect(),
        turns: rollup::turns(contents),
        compactions,
        cache_rebuilds: cache::rebuilds(timeline),
        items: rollup::largest(&contents.items, timeline.calls.len(), LISTED_ITEMS),
        files: rollup::files(contents),
        commands: rollup::commands(contents),
        reminders: rollup::reminders(contents),
        subagents: subagents::subagents(timeline, agents),
        rules_never_loaded: workspace.map(|workspace| unloaded::never_loaded(analysis, workspace)).unwrap_or_default(),
        diagnosis,
    }
}

/// Names what refills the window when compactions come on each other's heels.
fn thrashing(analysis: &Analysis, compactions: &[CompactionProfile]) -> Option<Advice> {
    let refilled: Vec<&CompactionProfile> = compactions.iter().filter(|past| past.is_thrashing).collect();
    let floor = refilled.iter().filter_map(|past| past.context_after).max().unwrap_or(Tokens::ZERO);
    let largest = refilled.iter().flat_map(|past| &past.refilled_by).max_by_key(|item| item.tokens)?;
    let startup = analysis.timeline.contents.resent_startup();
    let (cause, command) = if startup > largest.tokens && floor > largest.tokens * 2 {
        (
            message!(
                "it restarts at {}, of which {} is the startup load; trim that, or widen the window",
                short(floor),
                short(startup)
            ),
            "ctxplan budget",
        )
    } else {
        (
            message!(
                "`{}` ({}, line {}) refills it; read that in ranges, or in a subagent",
                largest.label,
                short(largest.tokens),
                largest.line
            ),
            "ctxplan plan --print delegate",
        )
    };
    let times = plural(refilled.len(), "time");
    let message = message!(
        "Thrashing: {} the window was full again within {} calls of a compaction, because {}.",
        times,
        THRASHING_CALLS,
        cause
    );
    Some(Advice { message, command: Some(command.into()), tokens: Some(largest.tokens), ..Advice::default() })
}

/// A first call far larger than any startup load continues a conversation that the file does not hold.
pub(crate) fn opening_notice(timeline: &Costs) -> Option<Notice> {
    if timeline.calls.is_empty() {
        let message =
            "the session has made no API call yet, so its startup load is unknown; ctxplan budget estimates it";
        return Some(Notice::new("no-calls", message));
    }
    let history = timeline.contents.unseen_history;
    if history.is_positive() {
        let message = message!(
            "the file starts in mid-conversation; about {} of its first call is taken for earlier history, and is unattributed",
            short(history)
        );
        return Some(Notice::new("history-missing", message));
    }
    let unseen = timeline.contents.unrecorded_startup();
    let message = || {
        message!(
            "the first call holds {} that the transcript does not show; it counts as startup, but may be earlier history",
            short(unseen)
        )
    };
    (unseen > LARGEST_STARTUP).then(|| Notice::new("history-missing", message()))
}

/// A pair of files gets one notice, however often they loaded.
fn repeat_notices(contents: &Contents) -> impl Iterator<Item = Notice> {
    contents.repeats.iter().map(|&RepeatedFile { first, again }| {
        let (first, again) = (&contents.items[first], &contents.items[again]);
        let message = message!(
            "the same text loaded twice, as `{}` and as `{}`, and the copy takes {} in every call; claudeMdExcludes can leave one out",
            first.label(),
            again.label(),
            short(again.tokens)
        );
        Notice::new("loaded-twice", message)
    })
}

fn gap_notice(timeline: &Costs) -> Option<Notice> {
    let peak = timeline.contents.splits.iter().max_by_key(|split| split.total())?;
    let (gap, context) = (Tokens(peak[Category::Unattributed].unsigned_abs()), peak.size());
    let cause = if timeline.client.records_attachments {
        "the model may use another vocabulary, or the transcript may lack part of the history"
    } else {
        "this client version does not record reminders, rules or restored files"
    };
    (gap.float() > context.float() * NOTABLE_GAP && timeline.contents.unseen_history.is_zero()).then(|| {
        Notice::new("unattributed", message!("{} of the peak is unattributed: {}", percent(gap, context), cause))
    })
}
