//! The window, the cache's lifetime and the limit on shell output. What today's settings have already is not offered.

use std::collections::BTreeSet;

use super::habits::{sums, total};
use super::{Candidate, set};
use crate::advise::tune::{WORTHWHILE, autocompact_line, choose, usual_window};
use crate::advise::whatif::{Bench, Subject};
use crate::facts::cache::Lifetime;
use crate::model::size::short;
use crate::model::{Category, Tokens};
use crate::read::settings::whole;
use crate::simulate::Case;
use crate::timeline::contents::Item;
use crate::timeline::threshold::Threshold;

/// In thousands of tokens.
const WINDOWS: [u64; 14] = [100, 120, 150, 170, 200, 220, 250, 300, 350, 400, 500, 600, 800, 1000];
const SHELL_CHARACTERS: u32 = 8000;
/// A few sessions without a pause do not show that the next will have none.
const SESSIONS_TO_SHOW_A_HABIT: usize = 10;

fn latest<'a>(bench: &'a Bench) -> Option<&'a Subject<'a>> {
    bench.subjects().max_by_key(|subject| subject.timeline.ended())
}

/// By the rule of `tune`: the largest that comes close to the cheapest.
pub(super) fn window(bench: &Bench) -> Option<Candidate> {
    let limit = bench.subjects().map(|subject| subject.limits.limit).max()?;
    let windows: Vec<Tokens> = WINDOWS.iter().map(|size| Tokens(size * 1000)).filter(|size| *size <= limit).collect();
    let changes = |window: Tokens| set(&format!("autoCompactWindow={window}"));
    let savings: Vec<Option<f64>> =
        windows.iter().map(|&window| bench.saving_in(&changes(window), Case::Middle)).collect();
    let is_safe =
        |place: &usize| savings[*place].is_some() && bench.saving_in(&changes(windows[*place]), Case::High).is_some();
    let smallest_safe = (0..windows.len()).find(is_safe)?;
    let costs: Vec<f64> = savings.iter().map(|saving| saving.map_or(f64::MAX, |saving| 1.0 - saving)).collect();
    let pick = choose(&costs, &Vec::from_iter(smallest_safe..windows.len()))?.pick;
    let (window, latest) = (windows[pick], latest(bench)?);
    let sent = |subject: &Subject| {
        (subject.limits.recorded_window(), subject.timeline.calls.iter().map(|call| call.context()).sum())
    };
    let usual = usual_window(bench.subjects().map(sent));
    let is_long =
        |subject: &&Subject| subject.timeline.peak().is_some_and(|call| call.context() * 2 > window.min(usual));
    let mut others: BTreeSet<Tokens> =
        bench.subjects().filter(is_long).map(|subject| subject.limits.recorded_window()).collect();
    others.remove(&window);
    let today = Threshold::new(&latest.limits.model, &latest.timeline.client, latest.settings, None);
    let is_done = today.is_explicit() && today.window != usual && (today.window < usual) == (window < usual);
    (savings[pick]? >= WORTHWHILE && !is_done).then(|| Candidate {
        id: "window".into(),
        message: match (others.first(), others.last()) {
            (Some(&least), Some(&most)) if least < most => {
                message!("Set the window to {}, where it was {} to {}.", short(window), short(least), short(most))
            }
            _ => message!(
                "Set the window to {}, not {}.",
                short(window),
                short(others.first().map_or(usual, |only| *only))
            ),
        },
        drawback: if window < usual {
            "Each compaction loses detail."
        } else {
            "A model attends less well to a long context."
        }
        .into(),
        command: Some(autocompact_line(window)),
        changes: changes(window),
        tokens: None,
    })
}

pub(super) fn cache(bench: &Bench) -> Option<Candidate> {
    let latest = latest(bench)?;
    let (lifetime, message, drawback, command) = match latest.timeline.evidence.cache_lifetime {
        Lifetime::FiveMinutes => (
            "1h",
            "Keep the cache for an hour, so that it outlasts your pauses.",
            "Writes cost more, which is counted, and a large idle session compacts by itself.",
            r#"{"promptCacheTtl": "1h"}"#,
        ),
        Lifetime::Hour if bench.subjects().count() < SESSIONS_TO_SHOW_A_HABIT => return None,
        Lifetime::Hour => (
            "5m",
            "Keep the cache for five minutes, since you seldom pause for longer.",
            "Each longer pause rewrites the context. A subscription may not weigh writes as the API does.",
            r#"{"promptCacheTtl": "5m"}"#,
        ),
    };
    (latest.settings.text("promptCacheTtl") != Some(lifetime)).then(|| Candidate {
        id: "cache".into(),
        message: message.into(),
        drawback: drawback.into(),
        command: Some(command.into()),
        changes: set(&format!("promptCacheTtl={lifetime}")),
        tokens: None,
    })
}

pub(super) fn shell_limit(bench: &Bench) -> Option<Candidate> {
    let today = latest(bench)?.settings.get(&["bashOutputMaxChars"]).and_then(whole);
    let is_long = |item: &&Item| item.category == Category::Shell && item.traits.characters > SHELL_CHARACTERS;
    let commands = sums(bench, |contents| contents.items.iter().filter(is_long).collect());
    let ((noisiest, _), tokens) = (commands.first()?, total(&commands));
    today.is_none_or(|most| most > SHELL_CHARACTERS.into()).then(|| Candidate {
        id: "shell-output".into(),
        message: message!(
            "Cut long shell output to a preview: it came to {}, most of all from `{}`.",
            short(tokens),
            noisiest
        ),
        drawback: "A failing command loses the end of its output.".into(),
        command: Some(r#"{"bashOutputMaxChars": 8000}"#.into()),
        changes: set(&format!("bashOutputMaxChars={SHELL_CHARACTERS}")),
        tokens: Some(tokens),
    })
}
