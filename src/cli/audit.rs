//! `ctxplan audit`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;

use super::context::{self, Context};
use super::options::{Format, Options};
use super::output::print_for_program;
use crate::audit;
use crate::model::text::FilePath;
use crate::model::{Explain, Notices, Result};
use crate::read::config::Config;
use crate::read::settings::{Layer, Selection};
use crate::read::workspace::tree::Disk;
use crate::read::workspace::{Request, Workspace};
use crate::render::github;
use crate::report::audit::{Audit, Severity};
use crate::timeline::threshold::Threshold;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan audit                                  This project, your own files and its memory
  ctxplan audit --project-only --format github   In CI, as annotations
  ctxplan audit --quiz                           Situations to try on the assistant
  ctxplan explain stale-path                     What a rule means, and how to turn it off")]
pub(super) struct Args {
    /// The folder that Claude Code would start in [default: this one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,

    /// The lowest level of finding that gives exit code 1
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "warning")]
    fail_on: FailOn,

    /// A further folder, as Claude Code's own flag
    #[arg(long, value_name = "DIR")]
    add_dir: Vec<PathBuf>,

    /// Further settings, as Claude Code's own flag
    #[arg(long, value_name = "FILE|JSON")]
    settings: Option<String>,

    /// Leave out your home, memory and sessions, so that every machine finds the same
    #[arg(long)]
    project_only: bool,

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
    let env = context::environment(&options, args.folder.as_deref())?;
    let config = Config::load((!args.project_only).then_some(&env.claude_dir), &env.cwd, &mut notices)?;
    let context = Context::assemble(options, env, config)?;
    let real =
        |folder: &PathBuf| dunce::canonicalize(folder).with_context(|| message!("cannot open --add-dir {}", folder));
    let request = Request {
        selection: Selection {
            flag: args.settings.as_deref().map(Layer::from_flag).transpose()?,
            project_only: args.project_only,
        },
        added: args.add_dir.iter().map(real).collect::<Result<_>>()?,
        startup_only: false,
    };
    let audit = build(&context, &context.env.cwd, &request, args.quiz, &mut notices)?;
    let has_failed = !args.quiz && args.fail_on.fails(&audit);
    let document = context.seal(audit, notices);
    match context.options.format() {
        Format::Github => {
            print_for_program(&github::annotations(&document.report, &checkout(&context, &document.report)))?;
            context.print_notices(&document.notices)?;
        }
        Format::Text | Format::Json => context.show(&document)?,
        Format::Csv | Format::Markdown => bail!("audit has no such output; use --format text, json or github"),
    }
    Ok(ExitCode::from(u8::from(has_failed)))
}

/// The audit of a folder, a real path, as the command gives it without flags.
pub(super) fn report(context: &Context, folder: &Path, notices: &mut Notices) -> Result<Audit> {
    build(context, folder, &Request::default(), false, notices)
}

fn build(
    context: &Context,
    folder: &Path,
    request: &Request,
    wants_quiz: bool,
    notices: &mut Notices,
) -> Result<Audit> {
    let Context { env, facts, .. } = context;
    let workspace = Workspace::load(&Disk, env, folder, facts.startup(None), request, notices);
    let settings = &workspace.settings;
    let asked = context.options.model.as_deref().map(|name| settings.resolve_alias(name)).or_else(|| settings.model());
    let model = facts.model(asked.as_deref().unwrap_or("default"));
    notices.extend(model.notice());
    let request = audit::Request {
        env,
        facts,
        workspace: &workspace,
        config: &context.config.section("audit")?,
        model: &model,
        model_limit: Threshold::new(&model, facts.compaction(None), settings, None).limit,
        tokenizer: context.tokenizer(&model),
        is_project_only: request.selection.project_only,
        wants_quiz,
    };
    audit::run(request, notices)
}

/// The folder from which GitHub counts paths.
fn checkout(context: &Context, audit: &Audit) -> FilePath {
    let repository =
        crate::read::workspace::repository::Repository::find(&context.env.cwd).filter(|_| !context.options.redact);
    repository.map_or_else(|| audit.project.clone(), |repository| FilePath::of(&repository.root))
}
