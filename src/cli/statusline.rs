//! `ctxplan statusline`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use jiff::Timestamp;
use serde_json::Value;

use super::hook::client::{self, End};
use super::options::Options;
use crate::model::text::Name;
use crate::model::{Notices, Result};
use crate::render::log;
use crate::render::statusline::{Fill, Status, render};

const WIDE_LIMIT: u64 = 1_000_000;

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
    let mut end = text("/transcript_path").map(|path| End::of(Path::new(path))).unwrap_or_default();
    end.evidence.version = text("/version").and_then(|version| version.parse().ok()).or(end.evidence.version);

    let limit = input["context_window"]["context_window_size"].as_u64();
    let model = text("/model/id").or(end.evidence.model.as_deref());
    let is_wide = |id: &str| limit >= Some(WIDE_LIMIT) && !id.ends_with("[1m]");
    let id = model.map(|id| if is_wide(id) { format!("{id}[1m]") } else { id.to_owned() });
    let window = end.window(&context, id.as_deref());
    let name = text("/model/display_name").map(Name::new).or(model.map(|id| context.facts.model(id).name()));
    let status = Status {
        model: context.redacted(name),
        fill: fill(&input, &end),
        trigger: window.as_ref().and_then(|window| window.trigger),
        limit: limit.or(window.map(|window| window.limit)),
        is_cold: is_cold(&input["prompt_cache"], &end, context.env.now),
    };
    // The client reads through a pipe and still shows colour.
    let line = render(&status, context.env.variable("NO_COLOR").is_none());
    writeln!(io::stdout(), "{}", log::inert(&line))?;
    Ok(ExitCode::SUCCESS)
}

/// After a compaction either source may still hold the old size, so neither is believed against the other.
fn fill(input: &Value, end: &End) -> Fill {
    let usage = input["context_window"].get("current_usage");
    let parts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let given =
        usage.map_or(0, |usage| parts.iter().filter_map(|key| usage[key].as_u64()).fold(0, u64::saturating_add));
    match end.call {
        _ if end.is_compacted => Fill::Compacted,
        _ if usage.is_some_and(Value::is_null) => Fill::Unknown,
        // The client writes a boundary to the file only after its hooks have run.
        Some((recorded, _)) if (1..recorded.context() / 2).contains(&given) => Fill::Tokens(given),
        Some((recorded, _)) => Fill::Tokens(recorded.context()),
        None if given > 0 => Fill::Tokens(given),
        None => Fill::Unknown,
    }
}

/// By the client's own word where it gives one, else by the time since the last call.
fn is_cold(cache: &Value, end: &End, now: Timestamp) -> bool {
    if let Some(is_warm) = cache["warm"].as_bool() {
        let has_expired = cache["expires_at"].as_i64().is_some_and(|expiry| expiry <= now.as_second());
        return cache["caching_observed"] != false && (!is_warm || has_expired);
    }
    let Some((usage, Some(time))) = end.call else { return false };
    let idle = u64::try_from(now.duration_since(time).as_secs()).unwrap_or(0);
    usage.cache_read + usage.cache_write > 0 && idle > end.cache_lifetime.unwrap_or_default().seconds()
}
