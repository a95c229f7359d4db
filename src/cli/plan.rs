//! `ctxplan plan`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::options::{Format, Options};
use super::session::{AnalysedSession, Target};
use crate::advise::plan::{self, PlanInputs};
use crate::model::{Explain, Notice, Notices, Result, paths};
use crate::report::plan::{HOW_TO_PASTE, Plan, PromptKind};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan plan                           This project's newest session
  ctxplan plan --print compact | pbcopy  Copy the /compact line
  ctxplan plan --print checkpoint        The prompt to send first
  ctxplan plan --at 540 --chart c.svg    A compaction on line 540")]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,

    /// Print one text alone, to pipe or paste
    #[arg(long, value_enum, value_name = "TEXT")]
    print: Option<PlanText>,

    /// Write the chart, as SVG or PNG by its extension
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum PlanText {
    /// The /compact line
    Compact,
    /// The prompt to send before compacting
    Checkpoint,
    /// The first message after /clear
    Opener,
    /// A section for CLAUDE.md; weaker than the line or the hook
    Section,
    /// Asks what is no longer needed
    Prune,
    /// Asks not to read the same files again
    Rereads,
    /// Asks to explore through a subagent
    Delegate,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let located = args.target.locate(options, &mut notices)?;
    let context = &located.context;
    let plan = report(&located.analyse(&mut notices)?, &mut notices);
    match args.print.filter(|_| context.options.format() != Format::Json) {
        None => context.deliver(plan, notices, args.chart.as_deref())?,
        Some(text) => {
            notices.extend(matches!(text, PlanText::Compact).then(|| Notice::new("long-paste", HOW_TO_PASTE)));
            let document = context.seal(plan, notices);
            args.chart.iter().try_for_each(|path| super::chart::write(path, &document.report))?;
            context.print_with_notices(&format!("{}\n", text.of(&document.report)?.trim_end()), &document)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub(super) fn report(session: &AnalysedSession, notices: &mut Notices) -> Plan {
    let (knowledge, workspace) = (session.knowledge(notices), session.workspace(true));
    let inputs = PlanInputs {
        analysis: &session.analysis,
        about: session.about.clone(),
        model: &session.limits.model,
        language: session.context.options.lang.unwrap_or(knowledge.language),
        knowledge: &knowledge,
        workspace: workspace.as_ref(),
        home: &paths::text(&session.context.env.home),
        now: session.context.env.now,
    };
    plan::plan(inputs, notices)
}

impl PlanText {
    fn of(self, plan: &Plan) -> Result<&str> {
        let unsteerable = || {
            message!(
                "{} sends no instructions with a compaction, so there is no such text; try --print checkpoint",
                plan.about.agent.name()
            )
        };
        let kind = match self {
            Self::Compact => return plan.compact_instruction.as_deref().with_context(unsteerable),
            Self::Checkpoint => return Ok(&plan.checkpoint),
            Self::Opener => return Ok(&plan.opener),
            Self::Section => return plan.claude_md_section.as_deref().with_context(unsteerable),
            Self::Prune => PromptKind::Prune,
            Self::Rereads => PromptKind::AvoidRereads,
            Self::Delegate => PromptKind::Delegate,
        };
        let prompt = plan.prompts.iter().find(|prompt| prompt.kind == kind);
        Ok(&prompt.context("this session does not call for that prompt; `ctxplan plan` names those it does")?.text)
    }
}
