//! `ctxplan report`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, anyhow, ensure};

use super::options::{Format, Options};
use super::output::write_file;
use super::session::{Located, Target};
use super::{audit, budget, plan, profile, tune};
use crate::model::text::{named, one_line};
use crate::model::{Notices, paths};
use crate::render::html;
use crate::render::terminal::Draw;
use crate::report::page::{Missing, Page, Part};

const DEFAULT_NAME: &str = "ctxplan-report.html";

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan report --open                This project's newest session
  ctxplan report 3b64 -o session.html  A session by the start of its id
  ctxplan report --redact -o bug.html  Safe to attach to a bug report")]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,

    /// The page to write [default: ctxplan-report.html; none with --json]
    #[arg(long, short, value_name = "FILE.html")]
    output: Option<PathBuf>,

    /// Open the page in your browser
    #[arg(long)]
    open: bool,
}

pub(super) fn run(args: Args, options: Options) -> Result<ExitCode> {
    let format = options.format();
    ensure!(matches!(format, Format::Text | Format::Json), "use --format text or json with `report`");
    let file = args.output.or_else(|| (format == Format::Text || args.open).then(|| DEFAULT_NAME.into()));
    file.iter().try_for_each(|file| check_name(file))?;

    let mut notices = Notices::default();
    let located = args.target.locate(options, &mut notices)?;
    let page = gather(&located, &mut notices)?;
    file.iter().try_for_each(|file| check_is_no_input(file, &page))?;
    let context = &located.context;
    let document = context.seal(page, notices)?;
    let Some(file) = file else { return context.show(&document).map(|()| ExitCode::SUCCESS) };

    write_file(&file, html::page(&document, &paths::text(&context.env.home))?.as_bytes())?;
    if format == Format::Json {
        context.show(&document)?;
    } else {
        let mut screen = context.screen();
        document.report.draw(&mut screen);
        let name = Some(&file).filter(|_| !context.options.redact).map(|file| one_line(&paths::text(file)));
        let receipt = format!("{}Wrote {}\n", screen.finish(), name.as_deref().unwrap_or("the redacted page"));
        context.print_with_notices(&receipt, &document)?;
    }
    if args.open {
        open::that_detached(std::path::absolute(&file)?)
            .context("the page is written, but no browser would open it")?;
    }
    Ok(ExitCode::SUCCESS)
}

fn check_name(file: &Path) -> Result<()> {
    let is_html = super::chart::extension(file).is_some_and(|extension| matches!(&*extension, "html" | "htm"));
    ensure!(is_html, "the page's name must end in .html, and {} does not", file.display());
    Ok(())
}

/// A transcript can have any name, and CLAUDE.md can import a page.
fn check_is_no_input(file: &Path, page: &Page) -> Result<()> {
    let loaded = page.budget.iter().flat_map(|budget| &budget.items).filter_map(|item| item.path.as_ref());
    let mut inputs = loaded.chain([&page.profile.about.path]);
    let is_input = file.exists() && inputs.any(|input| same_file::is_same_file(file, input).unwrap_or(false));
    ensure!(!is_input, "{} is one of the files that the report reads; choose another name", file.display());
    Ok(())
}

/// Only the session is needed. Another part that fails is left out, with the reason.
fn gather(located: &Located, notices: &mut Notices) -> Result<Page> {
    let context = &located.context;
    let session = located.analyse(notices)?;
    let (profile, plan) = (profile::report(&session, notices), plan::report(&session, notices));
    let folder = || located.folder.as_ref().map(|_| &context.env.cwd).ok_or_else(|| gone(&profile.about.project));
    let stores = [context.env.projects_dir(), located.path.clone()].into_iter().filter(|path| path.exists());

    let budget = folder().map(|folder| budget::report(context, folder, notices));
    let audit = folder().and_then(|folder| audit::report(context, folder, notices));
    let tune = tune::report(context, &stores.collect::<Vec<_>>(), notices);
    let errors =
        [(Part::Budget, budget.as_ref().err()), (Part::Audit, audit.as_ref().err()), (Part::Tune, tune.as_ref().err())];
    let missing =
        errors.into_iter().filter_map(|(part, error)| Some(Missing { part, reason: format!("{:#}", error?) }));
    Ok(Page {
        missing: missing.collect(),
        budget: budget.ok(),
        audit: audit.ok(),
        tune: tune.ok(),
        profile,
        plan,
        is_redacted: context.options.redact,
    })
}

fn gone(project: &str) -> anyhow::Error {
    match project {
        "" => anyhow!("the transcript names no project; `--project DIR` says where it is"),
        _ => anyhow!("the project {} is not on this disk; `--project DIR` says where it is", named(project)),
    }
}
