//! `ctxplan whatif`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::context::Context;
use super::options::Options;
use super::session::{Selection, SessionSet, Target, real_project};
use crate::advise::whatif::{Change, Dropped, Setting};
use crate::facts::habits::{LARGE_AT_TURN_END, LARGE_WHEN_COLD};
use crate::model::{Notices, Result, Tokens, size};
use crate::profile::gaps::{self, Billed};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan whatif --set autoCompactWindow=250k          This project's newest session
  ctxplan whatif 3b64 --clear 783 --chart w.png        A /clear before line 783, with both runs drawn
  ctxplan whatif --all --since 1mo --drop plugin:docs  A month without that plugin
  ctxplan whatif --all --cap 'cargo test=2k' --compact-after-breaks")]
pub(super) struct Args {
    /// A transcript, a session id or the start of one; with --all, transcripts or folders [default: this project's newest]
    #[arg(value_name = "SESSION")]
    sessions: Vec<PathBuf>,

    /// Replay every session of every project
    #[arg(long, conflicts_with_all = ["delegate", "clear", "compact"])]
    pub(super) all: bool,

    #[command(flatten)]
    selection: Selection,

    /// Where the project is now, if not where the session ran
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,

    /// Without this file, skill, agent, mcp, plugin, hook or built-in tool, such as file:docs/guide.md
    #[arg(long, value_name = "KIND:NAME")]
    drop: Vec<String>,

    /// With this setting of the agent's in force, such as promptCacheTtl=1h or tool_output_token_limit=4000
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// With the output of this command or tool held to so many tokens
    #[arg(long, value_name = "COMMAND=SIZE")]
    cap: Vec<String>,

    /// With the request on this line given to a subagent
    #[arg(long, value_name = "LINE")]
    delegate: Vec<usize>,

    /// With a /clear before the request on this line
    #[arg(long, value_name = "LINE")]
    clear: Vec<usize>,

    /// With a /compact before the request on this line
    #[arg(long, value_name = "LINE")]
    compact: Vec<usize>,

    /// With a compaction before each pause that outlasted the cache. That takes foresight, so it is an upper bound
    #[arg(long, overrides_with = "compact_before_breaks")]
    compact_before_breaks: bool,

    /// With a compaction on returning to a large session whose cache has lapsed [default: from 100k]
    #[arg(long, value_name = "SIZE", num_args = 0..=1, require_equals = true, value_parser = size::parse, overrides_with = "compact_after_breaks")]
    compact_after_breaks: Option<Option<Tokens>>,

    /// With a start from the opener on returning to a large session after an hour [default: from 100k]
    #[arg(long, value_name = "SIZE", num_args = 0..=1, require_equals = true, value_parser = size::parse, overrides_with = "clear_after_breaks")]
    clear_after_breaks: Option<Option<Tokens>>,

    /// With a compaction whenever a turn ends with a large context [default: from 150k]
    #[arg(long, value_name = "SIZE", num_args = 0..=1, require_equals = true, value_parser = size::parse, overrides_with = "compact_at_turn_ends")]
    compact_at_turn_ends: Option<Option<Tokens>>,

    /// With the model asked not to read what the window holds already
    #[arg(long, overrides_with = "skip_rereads")]
    skip_rereads: bool,

    /// With the model asked to save the scripts that it repeats
    #[arg(long, overrides_with = "save_scripts")]
    save_scripts: bool,

    /// Write the chart, as SVG or PNG by its extension
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

impl Args {
    fn changes(&self) -> Result<Vec<Change>> {
        let drops = self.drop.iter().map(|text| Change::parse_drop(text));
        let settings = self.set.iter().map(|text| Setting::parse(text).map(Change::Set));
        let caps = self.cap.iter().map(|text| Change::parse_cap(text));
        let mut changes = drops.chain(settings).chain(caps).collect::<Result<Vec<_>>>()?;
        changes.extend(self.delegate.iter().copied().map(Change::Delegate));
        changes.extend(self.clear.iter().copied().map(Change::Clear));
        changes.extend(self.compact.iter().copied().map(Change::Compact));
        changes.extend(self.compact_before_breaks.then_some(Change::CompactBeforeBreaks));
        let or_usual = |size: Option<Option<Tokens>>, usual| size.map(|size| size.unwrap_or(usual));
        changes.extend(or_usual(self.compact_after_breaks, LARGE_WHEN_COLD).map(Change::CompactAfterBreaks));
        changes.extend(or_usual(self.clear_after_breaks, LARGE_WHEN_COLD).map(Change::ClearAfterBreaks));
        changes.extend(or_usual(self.compact_at_turn_ends, LARGE_AT_TURN_END).map(Change::CompactAtTurnEnds));
        changes.extend(self.skip_rereads.then_some(Change::SkipRereads));
        changes.extend(self.save_scripts.then_some(Change::SaveScripts));
        let is_last = |(place, change): &(usize, &Change)| !changes[place + 1..].contains(change);
        Ok(changes.iter().enumerate().filter(is_last).map(|(_, change)| change.clone()).collect())
    }
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let (changes, mut notices) = (args.changes()?, Notices::default());
    let drops_a_file = changes.iter().any(|change| matches!(change, Change::Drop(Dropped::File, _)));
    if args.all {
        let context = Context::open(options, &mut notices)?;
        let chosen = args.selection.every(&context.env, &args.sessions, &mut notices)?;
        let mut study = SessionSet::one(
            &context,
            chosen,
            changes.iter().find_map(Change::setting).map(|setting| setting.agent),
            &mut notices,
        )?;
        if drops_a_file {
            study.look_at_files(args.project.as_deref().map(real_project).transpose()?.as_ref());
        }
        context.deliver(study.inputs().bench.what_if(&changes)?, notices, args.chart.as_deref())?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(!args.selection.is_narrowed(), "--in-project, --since and --until choose among sessions; add --all");
    ensure!(args.sessions.len() < 2, "name one session, or add --all");
    let target = Target { session: args.sessions.first().cloned(), project: args.project, at: None };
    let located = target.locate(options, &mut notices)?;
    let (context, session) = (&located.context, located.analyse(&mut notices)?);
    let timeline = &session.analysis.timeline;
    ensure!(!timeline.calls.is_empty(), "the session has made no API call yet, so there is nothing to replay");
    let files_today = if drops_a_file { context.files_today(timeline, &located.disk) } else { Vec::new() };
    let subagents = session.subagents(&mut notices);
    gaps::tell(&[Billed::alone(timeline, &subagents)], &mut notices);
    let bench = session.bench(&subagents, &files_today);
    context.deliver(bench.what_if(&changes)?, notices, args.chart.as_deref())?;
    Ok(ExitCode::SUCCESS)
}
