//! The caches' lifetimes, the limit on shell output and the length of the system prompt.

use super::habits::{sums, total};
use super::{Candidate, Remedy};
use crate::advise::precedence::{is_in_force, result_limit_of, shell_limit_of};
use crate::advise::whatif::{Bench, Change, Setting, Thread};
use crate::facts::cache::Lifetime;
use crate::facts::settings::SettingKind;
use crate::facts::sizes::{CLIENT_CHARACTERS_PER_TOKEN, USUAL_RESULT_TOKENS, USUAL_SHELL_OUTPUT};
use crate::model::figure::plural;
use crate::model::size::short;
use crate::model::{Category, Tokens};
use crate::report::profile::RebuildCause;
use crate::report::review::Way;
use crate::timeline::contents::Item;

const LONG_CACHE: &str = "promptCacheTtl=1h";
const SHORT_CACHE: &str = "promptCacheTtl=5m";
const LONG_SUBAGENT_CACHE: &str = "subagentPromptCacheTtl=1h";
const SHELL_LIMIT: &str = "bashOutputMaxChars=8000";
/// This is about 400 lines, and so cuts few of the ranges that a model reads.
const RESULT_LIMIT: Tokens = Tokens(4000);
const SHORT_PROMPT: &str = "env.CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT=1";
/// A few sessions without a pause do not show that the next will have none.
const SESSIONS_TO_SHOW_A_HABIT: usize = 10;

/// How the latest session runs, by the user's settings or by the client's defaults. Older sessions may have run
/// otherwise, and advice has to add to this.
pub(in crate::advise) fn in_force(latest: &Thread, bench: &Bench) -> Vec<Change> {
    let all = [LONG_CACHE, SHORT_CACHE, LONG_SUBAGENT_CACHE, SHELL_LIMIT].into_iter().flat_map(Setting::parse);
    let made = all.chain(result_setting(bench, RESULT_LIMIT)).filter(|setting| is_in_force(setting, latest.settings));
    let has_long_cache = latest.timeline.evidence.cache_lifetime == Lifetime::Hour;
    let seen = [has_long_cache.then_some(LONG_CACHE), has_short_prompt(latest, bench).then_some(SHORT_PROMPT)];
    seen.into_iter()
        .flatten()
        .flat_map(Setting::parse)
        .chain(made)
        .filter(|setting| setting.agent == bench.facts.agent)
        .map(Change::Set)
        .collect()
}

fn has_short_prompt(session: &Thread, bench: &Bench) -> bool {
    let alone = bench.part(|thread| std::ptr::eq(thread.timeline, session.timeline));
    Setting::parse(SHORT_PROMPT).is_ok_and(|setting| alone.saving(&[Change::Set(setting)]).saving == 0.0)
}

/// Both are written as `--set` takes them.
fn setting(id: &'static str, text: &str, reversal: Option<&str>, command: &'static str) -> Option<Candidate> {
    let reversal = reversal.and_then(|text| Setting::parse(text).ok());
    let remedy = Remedy::of_setting(Setting::parse(text).ok()?, reversal);
    Some(Candidate { id: id.into(), way: Way::Setting, command: Some(command.into()), remedy, ..Candidate::default() })
}

pub(super) fn cache(bench: &Bench, latest: &Thread) -> Option<Candidate> {
    match latest.timeline.evidence.cache_lifetime {
        Lifetime::FiveMinutes => Some(Candidate {
            title: "Keep the cache for an hour".into(),
            evidence: Some(message!("pauses outlasted it {}", plural(lapses(bench.sessions()), "time"))),
            drawback: "Writes cost more, which is counted, and a large idle session may compact by itself.".into(),
            ..setting("cache", LONG_CACHE, Some(SHORT_CACHE), r#"{"promptCacheTtl": "1h"}"#)?
        }),
        Lifetime::Automatic => None,
        Lifetime::Hour if bench.sessions().count() < SESSIONS_TO_SHOW_A_HABIT => None,
        Lifetime::Hour => Some(Candidate {
            title: "Keep the cache for five minutes".into(),
            evidence: Some("you seldom pause for longer".into()),
            drawback: "Each longer pause rewrites the context. A subscription may not weigh writes as the API does."
                .into(),
            ..setting("cache", SHORT_CACHE, Some(LONG_CACHE), r#"{"promptCacheTtl": "5m"}"#)?
        }),
    }
}

pub(super) fn subagent_cache(bench: &Bench) -> Option<Candidate> {
    let lapses = Some(lapses(bench.threads().filter(|thread| !thread.is_main()))).filter(|lapses| *lapses > 0)?;
    let command = r#"{"subagentPromptCacheTtl": "1h"}"#;
    Some(Candidate {
        title: "Keep subagents' cache for an hour".into(),
        evidence: Some(message!("they outwaited it {}", plural(lapses, "time"))),
        drawback: "Their writes cost more, which is counted.".into(),
        ..setting("subagent-cache", LONG_SUBAGENT_CACHE, Some("subagentPromptCacheTtl=5m"), command)?
    })
}

fn lapses<'a>(threads: impl Iterator<Item = &'a Thread<'a>>) -> usize {
    threads.flat_map(Thread::rebuilds).filter(|rebuild| rebuild.cause == RebuildCause::Idle).count()
}

pub(super) fn shell_limit(bench: &Bench, latest: &Thread) -> Option<Candidate> {
    let most = Setting::parse(SHELL_LIMIT).ok()?.tokens()?.0;
    let is_long = |item: &&Item| item.category == Category::Shell && u64::from(item.traits.characters) > most;
    let commands = sums(bench, |contents| contents.items.iter().filter(is_long).collect());
    let ((noisiest, _), tokens) = (commands.first()?, total(&commands));
    let today = format!("bashOutputMaxChars={}", shell_limit_of(latest.settings).unwrap_or(USUAL_SHELL_OUTPUT));
    Some(Candidate {
        title: "Cut long shell output to a preview".into(),
        evidence: Some(message!("it came to {}, most of all from `{}`", short(tokens), noisiest)),
        drawback: "A failing command loses the end of its output.".into(),
        tokens: Some(tokens),
        ..setting("shell-output", SHELL_LIMIT, Some(&today), r#"{"bashOutputMaxChars": 8000}"#)?
    })
}

fn result_setting(bench: &Bench, most: Tokens) -> Option<Setting> {
    Setting::parse(&format!("{}={most}", bench.facts.agent.setting_for(SettingKind::ResultTokens)?)).ok()
}

pub(super) fn result_limit(bench: &Bench, latest: &Thread) -> Option<Candidate> {
    let (agent, setting) = (bench.facts.agent, result_setting(bench, RESULT_LIMIT)?);
    let is_long = |item: &&Item| Tokens((item.traits.size.sent / CLIENT_CHARACTERS_PER_TOKEN).into()) > RESULT_LIMIT;
    let sources = sums(bench, |contents| contents.items.iter().filter(is_long).collect());
    let ((noisiest, _), tokens) = (sources.first()?, total(&sources));
    let today = result_limit_of(latest.settings, agent).unwrap_or(USUAL_RESULT_TOKENS);
    Some(Candidate {
        id: "tool-output".into(),
        title: message!("Cut tool output at {}", short(RESULT_LIMIT)),
        evidence: Some(message!("longer ones came to {}, most of all from `{}`", short(tokens), noisiest)),
        drawback: "A long output loses its middle, and the model sometimes has to fetch that, which is counted.".into(),
        way: Way::Setting,
        command: Some(message!("{} = {}", agent.setting_for(SettingKind::ResultTokens)?, RESULT_LIMIT)),
        obstacle: None,
        remedy: Remedy::of_setting(setting, result_setting(bench, today)),
        tokens: Some(tokens),
    })
}

/// The newest models have the short prompt anyway, so it saves only on those before them.
pub(in crate::advise) fn short_prompt(latest: &Thread) -> Option<Candidate> {
    let command = r#"{"env": {"CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT": "1"}}"#;
    let candidate = Candidate {
        title: "Use Claude Code's short system prompt".into(),
        evidence: Some("the newest models get it by default".into()),
        drawback: "An earlier model gets less guidance and may work differently, which no replay shows.".into(),
        ..setting("short-prompt", SHORT_PROMPT, None, command)?
    };
    // Whoever turned it off has made their choice.
    latest.settings.variable("CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT").is_none().then_some(candidate)
}
