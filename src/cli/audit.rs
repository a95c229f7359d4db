//! `ctxplan audit`.

use std::path::Path;
use std::process::ExitCode;

use clap::ValueEnum;

use super::context::Context;
use super::diff;
use super::journal::{Journal, JournalledWrite};
use super::options::{Format, Options};
use super::output::print_for_program;
use super::survey::{StartArgs, WorkspaceView};
use super::trim::recover;
use crate::audit::{self, Project, rules};
use crate::model::message::named;
use crate::model::text::FilePath;
use crate::model::{Explain, Notices, Result};
use crate::patch::Patch;
use crate::read::workspace::WorkspaceRequest;
use crate::render::github;
use crate::report::audit::{Audit, AuditRule, Finding, FixSafety, Severity};
use crate::trim::fixes;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan audit                                  This project, your own files and its memory
  ctxplan audit --fix                            Mend what needs no judgement
  ctxplan audit --project-only --format github   In CI, as annotations
  ctxplan audit --quiz                           Situations to try on the assistant
  ctxplan explain stale-path                     What a rule means, and how to turn it off")]
#[command(mut_arg("add_dir", |flag| flag.num_args(1).help("A further folder, as Claude Code's own flag")))]
#[command(group(clap::ArgGroup::new("fixing").multiple(true)))]
pub(super) struct Args {
    #[command(flatten)]
    start: StartArgs,

    /// The lowest level of finding that gives exit code 1
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "warning")]
    fail_on: FailOn,

    /// Mend what needs no judgement; `ctxplan undo` takes it back
    #[arg(long, conflicts_with = "quiz", group = "fixing")]
    fix: bool,

    /// Print the fixes as a patch, and change nothing
    #[arg(long, conflicts_with = "quiz", group = "fixing")]
    diff: bool,

    /// With --fix or --diff: also the fixes that can change what a text means or when it loads
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,

    /// Check only this rule; it can be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    rule: Vec<String>,

    /// Print the memory notes' test situations, and a question that only memory can answer
    #[arg(long, conflicts_with = "project_only")]
    quiz: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Note,
    Never,
}

impl FailOn {
    /// What was not checked could hold an error.
    fn fails(self, audit: &Audit) -> bool {
        let unchecked = audit.summary.incomplete.as_ref().map(|_| Severity::Error);
        audit.findings.iter().map(|finding| finding.severity).chain(unchecked).any(|level| self.is_met_by(level))
    }

    fn is_met_by(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity == Severity::Error,
            Self::Warning => severity >= Severity::Warning,
            Self::Note => true,
            Self::Never => false,
        }
    }
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let mut notices = Notices::default();
    let wanted = args.rule.iter().map(|name| rule_named(name)).collect::<Result<Vec<AuditRule>>>()?;
    let is_wanted = |rule| wanted.is_empty() || wanted.contains(&rule);
    let (context, request) = args.start.open(options, &mut notices)?;
    let format = context.options.format();
    ensure!(
        !matches!(format, Format::Csv | Format::Markdown),
        "audit has no such output; use --format text, json or github"
    );
    let agent = context.agent();
    ensure!(
        agent.abilities().can_be_trimmed || !(args.fix || args.diff || args.quiz),
        "--fix, --diff and --quiz do not apply to {}",
        agent.name()
    );
    if let Some(rule) = wanted.iter().find(|rule| !audit::holds_for(**rule, agent)) {
        bail!("the rule {} does not apply to {}", *rule, agent.name());
    }
    let level = if args.unsafe_fixes { FixSafety::Unsafe } else { FixSafety::Safe };
    let fixed =
        (args.fix && !args.diff).then(|| fix(&context, &request, &is_wanted, level, &mut notices)).transpose()?;
    let survey = survey(&context, &context.env.cwd, request, &mut notices)?;
    let mut audit = Audit { fixed, ..build(&survey, &is_wanted, args.quiz, &mut notices)? };
    if args.diff {
        let (patch, fixed) = fixes::all(survey.trial(&survey.subject()), &is_wanted, level)?;
        (audit.fixed, audit.diff) = (Some(fixed), Some(diff::shown(&context, &patch, &mut notices)));
    }
    let has_failed = !args.quiz && args.fail_on.fails(&audit);
    let document = context.seal(audit, notices);
    match (format, &document.report.diff) {
        (Format::Github, _) => {
            print_for_program(&github::annotations(&document.report, &checkout(&context, &document.report)))?;
            context.print_notices(&document.notices)?;
        }
        (Format::Text, Some(diff)) => context.print_with_notices(diff, &document)?,
        _ => context.show(&document)?,
    }
    Ok(ExitCode::from(u8::from(has_failed)))
}

/// The audit of a folder, a real path, as the command gives it without flags.
pub(super) fn report(context: &Context, folder: &Path, notices: &mut Notices) -> Result<Audit> {
    build(&survey(context, folder, WorkspaceRequest::default(), notices)?, &|_| true, false, notices)
}

fn rule_named(name: &str) -> Result<AuditRule> {
    let hint = || {
        rules::nearest(name).map_or("`ctxplan explain` lists them".into(), |rule| message!("did you mean {}?", rule))
    };
    rules::named(name)
        .map(|check| check.rule)
        .with_context(|| message!("no audit rule is named {}; {}", named(name), hint()))
}

fn survey<'a>(
    context: &'a Context,
    folder: &Path,
    request: WorkspaceRequest,
    notices: &mut Notices,
) -> Result<WorkspaceView<'a>> {
    context.config.section::<audit::AuditConfig>("audit")?;
    let mut survey = WorkspaceView::of(context, folder, request, notices);
    survey.project = Project::of(&survey.workspace).with_history();
    notices.extend(survey.model.notice());
    Ok(survey)
}

fn build(
    survey: &WorkspaceView,
    is_wanted: &dyn Fn(AuditRule) -> bool,
    wants_quiz: bool,
    notices: &mut Notices,
) -> Result<Audit> {
    let subject = survey.subject();
    let mut checked = audit::check(&subject, is_wanted, notices)?;
    fixes::try_out(survey.trial(&subject), &Patch::default(), &mut checked);
    Ok(audit::report(&subject, checked, wants_quiz, notices))
}

/// Writes the fixes, and gives the findings that they mend.
fn fix(
    context: &Context,
    request: &WorkspaceRequest,
    is_wanted: &dyn Fn(AuditRule) -> bool,
    level: FixSafety,
    notices: &mut Notices,
) -> Result<Vec<Finding>> {
    recover(context, notices)?;
    let survey = survey(context, &context.env.cwd, request.clone(), &mut Notices::default())?;
    let subject = survey.subject();
    let trial = survey.trial(&subject);
    let (patch, fixed) = fixes::all(trial, is_wanted, level)?;
    if !patch.is_empty() {
        let loads = [&survey.workspace, &trial.startup_workspace(&patch)].map(|workspace| trial.load(workspace));
        Journal::open(&context.env)?.write(JournalledWrite::Fix(loads), &patch)?;
    }
    Ok(fixed)
}

/// The folder from which GitHub counts paths.
fn checkout(context: &Context, audit: &Audit) -> FilePath {
    let repository =
        crate::read::workspace::repository::Repository::find(&context.env.cwd).filter(|_| !context.options.redact);
    repository.map_or_else(|| audit.project.clone(), |repository| FilePath::of(&repository.root))
}
