//! The caches' lifetimes and the limit on shell output. What today's settings have already is not offered.

use super::habits::{sums, total};
use super::{Candidate, set};
use crate::advise::whatif::{Bench, Thread};
use crate::facts::cache::Lifetime;
use crate::model::Category;
use crate::model::figure::plural;
use crate::model::size::short;
use crate::read::settings::whole;
use crate::report::profile::RebuildCause;
use crate::timeline::contents::Item;

const SHELL_CHARACTERS: u32 = 8000;
/// A few sessions without a pause do not show that the next will have none.
const SESSIONS_TO_SHOW_A_HABIT: usize = 10;

fn latest<'a>(bench: &'a Bench) -> Option<&'a Thread<'a>> {
    bench.sessions().max_by_key(|session| session.timeline.ended())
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
        Lifetime::Hour if bench.sessions().count() < SESSIONS_TO_SHOW_A_HABIT => return None,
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

pub(super) fn subagent_cache(bench: &Bench) -> Option<Candidate> {
    let rebuilds = bench.threads().filter(|thread| !thread.is_main()).flat_map(Thread::rebuilds);
    let lapses = rebuilds.filter(|rebuild| rebuild.cause == RebuildCause::Idle).count();
    let is_set = latest(bench)?.settings.text("subagentPromptCacheTtl") == Some("1h");
    (lapses > 0 && !is_set).then(|| Candidate {
        id: "subagent-cache".into(),
        message: message!("Keep subagents' cache for an hour: they outwaited it {}.", plural(lapses, "time")),
        drawback: "Their writes cost more, which is counted.".into(),
        command: Some(r#"{"subagentPromptCacheTtl": "1h"}"#.into()),
        changes: set("subagentPromptCacheTtl=1h"),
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
