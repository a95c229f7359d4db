//! `ctxplan statusline`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;

use super::context::Context;
use super::hook::{client, live};
use super::options::Options;
use crate::advise::plan::moment;
use crate::agents::claude::locate;
use crate::facts::cache::Lifetime;
use crate::model::text::Name;
use crate::model::{Notices, Result, Tokens};
use crate::render::log;
use crate::render::statusline::{Fill, Quota, Status, render};
use crate::timeline::evidence::Evidence;

const WIDE_LIMIT: Tokens = Tokens(1_000_000);

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan setup --write   Make this Claude Code's status line
  echo '{\"transcript_path\": \"session.jsonl\"}' | ctxplan statusline")]
pub(super) struct Args {}

pub(super) fn run(_args: Args, options: Options) -> Result<ExitCode> {
    let input: Value = client::input("`ctxplan setup` shows how")?;
    let text = |pointer: &str| input.pointer(pointer).and_then(Value::as_str).filter(|text| !text.is_empty());
    let folder = text("/workspace/project_dir").or(text("/workspace/current_dir")).or(text("/cwd"));
    let mut notices = Notices::default();
    let context = client::context(options, folder.map(Path::new), &mut notices)?;
    client::omissions(&context, notices);
    let transcript = locate::meant(&context.env, text("/transcript_path").map(Path::new), text("/session_id"));
    let mut evidence = transcript.as_deref().map(|path| live::evidence(&context, path)).unwrap_or_default();
    evidence.version = text("/version").and_then(|version| version.parse().ok()).or(evidence.version);

    // The client knows of a change of model before the transcript does.
    let limit = input["context_window"]["context_window_size"].as_u64().map(Tokens);
    let is_wide = |id: &str| limit >= Some(WIDE_LIMIT) && !id.ends_with("[1m]");
    if let Some(id) = text("/model/id").map(str::to_owned).or(evidence.model.clone()) {
        let id = if is_wide(&id) { format!("{id}[1m]") } else { id };
        evidence.choose(&id);
        evidence.model = limit.map(|_| id).or(evidence.model);
    }
    let limits = evidence.model.is_some().then(|| live::limits(&context, &evidence));
    let name = text("/model/display_name").map(Name::new).or(limits.as_ref().map(|limits| limits.model.name()));
    let fill = fill(&input, &evidence, &context, transcript.as_deref());
    let is_cold = is_cold(&input["prompt_cache"], &evidence, context.env.now);
    let situation = match (fill, &limits) {
        (Fill::Tokens(size), Some(limits)) => {
            Some(moment::situation(&context.facts, &limits.model, &evidence, size, is_cold))
        }
        _ => None,
    };
    let is_dear = situation.as_ref().is_some_and(moment::is_dear_to_leave);
    let local = |time: Timestamp| time.to_zoned_datetime(context.env.time_zone());
    let status = Status {
        model: context.redacted(name),
        fill,
        trigger: limits.as_ref().and_then(|limits| limits.trigger),
        limit: limit.or(limits.map(|limits| limits.limit)),
        is_cold,
        moment: situation.and_then(|situation| moment::moment(&situation, &evidence)),
        cached_until: is_dear.then(|| expiry(&input["prompt_cache"], &evidence, context.env.now)).flatten().map(local),
        quotas: quotas(&input["rate_limits"], local),
    };
    // The client reads through a pipe and still shows colour.
    let line = render(&status, context.env.variable("NO_COLOR").is_none());
    writeln!(io::stdout(), "{}", log::inert(&line))?;
    Ok(ExitCode::SUCCESS)
}

/// After a compaction either source may still hold the old size, and after a rewind the transcript does. So the
/// smaller one counts.
fn fill(input: &Value, evidence: &Evidence, context: &Context, transcript: Option<&Path>) -> Fill {
    let usage = input["context_window"].get("current_usage");
    let parts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let sum = |usage: &Value| parts.iter().filter_map(|key| usage[key].as_u64()).map(Tokens).sum::<Tokens>();
    let estimated = || transcript.and_then(|path| live::estimated_context(context, path));
    match (evidence.last_call.map(|call| call.context), usage.map(sum)) {
        (None, _) if evidence.has_compacted => Fill::Compacted,
        _ if usage.is_some_and(Value::is_null) => Fill::Unknown,
        (Some(Tokens::ZERO), None | Some(Tokens::ZERO)) => estimated().map_or(Fill::Unknown, Fill::Estimated),
        (None, None) | (_, Some(Tokens::ZERO)) => Fill::Unknown,
        (None | Some(Tokens::ZERO), Some(tokens)) | (Some(tokens), None) => Fill::Tokens(tokens),
        (Some(recorded), Some(given)) => Fill::Tokens(recorded.min(given)),
    }
}

/// Takes the client's own word where it gives one, and else goes by the time since the last call.
fn is_cold(cache: &Value, evidence: &Evidence, now: Timestamp) -> bool {
    if let Some(is_warm) = cache["warm"].as_bool() {
        let has_expired = cache["expires_at"].as_i64().is_some_and(|expiry| expiry <= now.as_second());
        return cache["caching_observed"] != false && (!is_warm || has_expired);
    }
    evidence.is_cold(now)
}

/// When a warm cache lapses: by the client's word, unless no cache lasts that long, or else by the last call.
fn expiry(cache: &Value, evidence: &Evidence, now: Timestamp) -> Option<Timestamp> {
    let after = |time: Timestamp, lifetime: Lifetime| time.checked_add(Duration::from_secs(lifetime.seconds())).ok();
    let latest = after(after(now, Lifetime::Hour)?, Lifetime::FiveMinutes);
    let given = time_of(&cache["expires_at"]).filter(|expiry| Some(*expiry) <= latest);
    given.or(evidence.cache_expiry()).filter(|expiry| *expiry > now && cache["caching_observed"] != false)
}

/// The limits of a subscription, where the client gives them.
fn quotas(limits: &Value, local: impl Fn(Timestamp) -> ZonedDateTime) -> Vec<Quota> {
    let quota = |(key, period): (&str, &'static str)| {
        let used_percent = limits[key]["used_percentage"].as_f64()?;
        Some(Quota { period, used_percent, resets: time_of(&limits[key]["resets_at"]).map(&local) })
    };
    [("five_hour", "5h"), ("seven_day", "7d")].into_iter().filter_map(quota).collect()
}

fn time_of(seconds: &Value) -> Option<Timestamp> {
    Timestamp::from_second(seconds.as_f64()? as i64).ok()
}
