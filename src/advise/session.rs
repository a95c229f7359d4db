//! What would have made one session cheaper, in the order of the savings.

use super::candidates::{self, Candidate, PricedCandidate, Remedy};
use super::whatif::{Bench, Change, Dropped, Setting};
use super::window::AdvisedWindow;
use crate::model::figure::{fraction, plural};
use crate::model::message::quoted;
use crate::model::size::short;
use crate::model::{Category, Effort, Message, StartupSource, Tokens, paths};
use crate::profile::tasks;
use crate::report::profile::{Advice, WindowShape};
use crate::report::review::Way;
use crate::simulate::Case;
use crate::timeline::Whole;
use crate::timeline::contents::UserRequest;
use crate::timeline::startup::LoadedPart;

const MOST_ADVICE: usize = 4;
/// Anything smaller, or under a tenth of the startup load, is not worth trimming.
const LARGE_PART: Tokens = Tokens(2000);
/// An exploration that reads less is not worth a subagent's startup load.
const LARGE_EXPLORATION: Tokens = Tokens(20_000);
const READS: [Category; 5] = [Category::FileReads, Category::Shell, Category::Mcp, Category::Web, Category::OtherTools];

/// The bench holds this one session. The windows were chosen on all of the user's recent ones.
pub(crate) fn advise(
    timeline: &Whole,
    bench: &Bench,
    shape: WindowShape,
    windows: &[AdvisedWindow],
) -> Vec<(Advice, Vec<Change>)> {
    let Some(session) = bench.sessions().next() else { return Vec::new() };
    let mut all = candidates::general(bench, session);
    all.extend(windows.iter().map(|advised| window(advised, bench)));
    if shape == WindowShape::Healthy {
        // Its window needs no attention, though its cache may.
        all.retain(|candidate| candidate.tokens.is_none());
    } else {
        all.extend(
            [clear(timeline, bench), delegate(timeline, bench), effort(timeline), trim(timeline)].into_iter().flatten(),
        );
    }
    let mut tried: Vec<PricedCandidate> = Vec::new();
    for priced in candidates::worthwhile(all, bench) {
        let remedy = &priced.candidate.remedy;
        // A change of task is worth knowing of, whatever its rank.
        let has_room = tried.len() < MOST_ADVICE || matches!(remedy.changes[..], [Change::Clear(_)]);
        if has_room && !tried.iter().any(|better| better.candidate.remedy.contradicts(remedy)) {
            tried.push(priced);
        }
    }
    let advice = tried.into_iter().map(|PricedCandidate { candidate, saving }| {
        let advice = Advice {
            line: candidate.remedy.changes.iter().find_map(Change::line),
            whatif: candidate.arguments(),
            cost_saved: bench.baseline.dollars(bench.baseline.amount * saving.saving),
            saving: Some(saving),
            drawback: Some(candidate.whole_drawback(&candidate.toll(bench))),
            message: candidate.message(),
            title: candidate.title,
            way: Some(candidate.way),
            command: candidate.command,
            tokens: candidate.tokens,
        };
        (advice, candidate.remedy.changes)
    });
    advice.collect()
}

fn window(advised: &AdvisedWindow, bench: &Bench) -> Candidate {
    let is_the_only_one = bench.saving(&[Change::Set(advised.setting.clone())]) == advised.saving;
    let (sessions, saving) = (plural(advised.sessions, "session"), fraction(advised.saving.saving));
    let remark = message!(" (chosen on {} of yours, where it saves {}, and priced here on this one)", sessions, saving);
    Candidate::of_window(advised, (!is_the_only_one).then_some(remark))
}

fn best(candidates: impl Iterator<Item = Candidate>, bench: &Bench) -> Option<Candidate> {
    let tried =
        candidates.filter_map(|candidate| Some((bench.saving_in(&candidate.remedy.changes, Case::Middle)?, candidate)));
    tried.max_by(|(one, _), (other, _)| one.total_cmp(other)).map(|(_, candidate)| candidate)
}

fn name(timeline: &Whole, line: usize) -> Message {
    let turn = timeline.contents.turns.iter().find(|turn| turn.line == line);
    let words = turn.map(|turn| quoted(timeline.contents.items[turn.item].label(), 50));
    message!("{} (line {})", words, line)
}

fn clear(timeline: &Whole, bench: &Bench) -> Option<Candidate> {
    let candidate = |change: tasks::TaskChange| Candidate {
        title: message!("In hindsight, a /clear belonged before {}", name(timeline, change.line)),
        evidence: Some(message!(
            "{} carried {} of earlier work that they did not draw on",
            plural(change.calls.len(), "call"),
            short(change.stale)
        )),
        way: Way::Hindsight,
        drawback: "What you said earlier goes too, unless the opener carries it.".into(),
        command: Some("/clear".into()),
        remedy: Remedy::of_change(Change::Clear(change.line)),
        tokens: Some(change.stale),
        ..Candidate::default()
    };
    best(tasks::changes(timeline).into_iter().map(candidate), bench)
}

/// Only a request that changed no file.
fn delegate(timeline: &Whole, bench: &Bench) -> Option<Candidate> {
    let (contents, edits) = (&timeline.contents, timeline.edits());
    let candidate = |(request, next): (UserRequest, UserRequest)| {
        let start = contents.items.partition_point(|item| item.first_call <= request.calls.start);
        let own = contents.items[start..].iter().take_while(|item| item.first_call < request.calls.end);
        let tokens: Tokens = own.filter(|item| READS.contains(&item.category)).map(|item| item.tokens).sum();
        let has_edits = edits.iter().any(|(line, _)| (request.line..next.line).contains(line));
        (tokens >= LARGE_EXPLORATION && request.calls.len() > 2 && !has_edits).then(|| Candidate {
            title: message!("In hindsight, a subagent could have taken {}", name(timeline, request.line)),
            evidence: Some(message!("it read {} into the main window, so delegate such explorations", short(tokens))),
            way: Way::Hindsight,
            drawback: "The session learns only what the subagent reports.".into(),
            command: Some("Use a subagent to explore, and have it report only what the next step needs.".into()),
            remedy: Remedy::of_change(Change::Delegate(request.line)),
            tokens: Some(tokens),
            ..Candidate::default()
        })
    };
    let mut all: Vec<Candidate> = contents.requests().zip(contents.requests().skip(1)).filter_map(candidate).collect();
    all.sort_by_key(|candidate| std::cmp::Reverse(candidate.tokens));
    best(all.into_iter().take(MOST_ADVICE), bench)
}

/// One level below the recorded one, and never below the middle.
fn effort(timeline: &Whole) -> Option<Candidate> {
    let recorded = timeline.calls.iter().rev().find_map(|call| call.effort)?;
    let lower = recorded.lower().filter(|&lower| lower >= Effort::MEDIUM)?;
    let thinking = timeline.contents.items.iter().filter(|item| item.category == Category::Thinking);
    let tokens = thinking.map(|item| item.tokens).sum();
    let setting = Setting::parse(&format!("env.CLAUDE_CODE_EFFORT_LEVEL={}", lower.name())).ok()?;
    Some(Candidate {
        title: "Start such a session at a lower effort".into(),
        evidence: Some(message!("at {}, the model thought {}", recorded.name(), short(tokens))),
        drawback: "Hard steps may go worse, which no replay shows, and a change in mid-session loses the cache.".into(),
        command: Some(message!("/effort {}", lower.name())),
        remedy: Remedy::of_change(Change::Set(setting)),
        tokens: Some(tokens),
        ..Candidate::default()
    })
}

/// The largest file, hook or plugin of the user's.
fn trim(timeline: &Whole) -> Option<Candidate> {
    let parts = &timeline.startup.parts;
    let whole = |part: &LoadedPart| match (&part.source, part.plugin()) {
        (_, Some(plugin)) => {
            let own = parts.iter().filter(|other| other.plugin() == Some(plugin));
            Some((Change::drop(Dropped::Plugin, plugin), own.map(|part| part.tokens).sum()))
        }
        (StartupSource::File(path), _) => {
            Some((Change::drop(Dropped::File, &paths::short(path, &timeline.project, "")), part.tokens))
        }
        (StartupSource::Hook(name), _) => Some((Change::Drop(Dropped::Hook, name.clone()), part.tokens)),
        _ => None,
    };
    let (change, tokens) = parts.iter().filter_map(whole).max_by_key(|(_, tokens)| *tokens)?;
    let Change::Drop(kind, name) = &change else { return None };
    (tokens >= LARGE_PART.max(timeline.startup.tokens / 10)).then(|| Candidate {
        title: message!("Trim the {} `{}`", kind.noun(), name),
        evidence: Some(message!("every call carries its {}", short(tokens))),
        way: Way::ByHand,
        drawback: "The saving is for all of it, so it is the most that trimming can give.".into(),
        command: Some(if timeline.agent.abilities().can_be_trimmed { "ctxplan trim" } else { "ctxplan budget" }.into()),
        remedy: Remedy::of_change(change.clone()),
        tokens: Some(tokens),
        ..Candidate::default()
    })
}
