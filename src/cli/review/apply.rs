//! `ctxplan review --apply`: from the advised settings to a patch, and through the journal.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::advise::whatif::Change;
use crate::advise::{AdviceInputs, Remedy, review};
use crate::cli::context::Context;
use crate::cli::journal::{Journal, JournalledWrite};
use crate::cli::options::Format;
use crate::cli::output::print;
use crate::cli::{dialogue, diff, trim};
use crate::model::message::{joined, named};
use crate::model::text::FilePath;
use crate::model::{Explain, Message, Notice, Notices, Result};
use crate::patch::{FileChange, FileEdit, Patch};
use crate::read::settings::{Layer, LayerSelection, Scope, Settings};
use crate::render::terminal::advice::draw_choice;
use crate::report::review::{Application, Proposal, Review};
use crate::report::whatif::Saving;

pub(super) const FLAGS: [&str; 3] = ["apply", "only", "diff"];
const OTHER_OUTPUTS: [&str; 3] = ["chart", "output", "open"];

#[derive(clap::Args, Debug)]
#[group(skip)]
pub(super) struct Args {
    /// Write the advised settings. On a terminal, it first lets you choose and shows the patch
    #[arg(long, conflicts_with_all = OTHER_OUTPUTS)]
    apply: bool,

    /// Take only the change with this id; it can be repeated
    #[arg(long, value_name = "ID", conflicts_with_all = OTHER_OUTPUTS)]
    only: Vec<String>,

    /// Print the settings as a patch, and write nothing without --yes
    #[arg(long, conflicts_with_all = OTHER_OUTPUTS)]
    diff: bool,

    /// Do not ask on a terminal
    #[arg(long, requires = "apply")]
    yes: bool,
}

impl Args {
    pub(super) fn is_asked_for(&self) -> bool {
        self.apply || self.diff || !self.only.is_empty()
    }

    fn writes(&self) -> bool {
        self.apply && (self.yes || !self.diff)
    }

    /// It comes before any settings are read.
    pub(super) fn prepare(&self, context: &Context, notices: &mut Notices) -> Result<()> {
        let is_known = matches!(context.options.format(), Format::Text | Format::Json);
        ensure!(is_known || !self.is_asked_for(), "--apply has no such output; use --format text or json");
        ensure!(
            context.env.named_stores.len() < 2 || !self.is_asked_for(),
            "--apply writes to one store; give one --claude-dir"
        );
        if self.writes() { trim::recover(context, notices) } else { Ok(()) }
    }

    pub(super) fn run(
        &self,
        mut review: Review,
        remedies: &[Remedy],
        inputs: &[AdviceInputs],
        context: &Context,
        mut notices: Notices,
    ) -> Result<ExitCode> {
        let files_of = |change: &Proposal| SettingsFiles { inputs: super::inputs_of(change, inputs), context };
        for (proposal, remedy) in review.changes.iter_mut().zip(remedies).filter(|(proposal, _)| proposal.can_apply) {
            proposal.obstacle = files_of(proposal)
                .patch(&Patch::default(), &[remedy])
                .err()
                .map(|error| message!("It cannot be written: {}.", error.message()));
            proposal.can_apply = proposal.obstacle.is_none();
        }
        let asks = self.writes() && !self.yes && self.only.is_empty() && dialogue::can_ask(context);
        let ids = if asks { ask_which(&review, context)? } else { self.chosen(&review.changes)? };
        let is_chosen = |(proposal, _): &(&Proposal, &Remedy)| ids.iter().any(|id| *id == *proposal.id);
        let (proposals, chosen): (Vec<&Proposal>, Vec<&Remedy>) =
            review.changes.iter().zip(remedies).filter(is_chosen).unzip();
        let (mut patch, mut chosen_saving) = (Patch::default(), Saving::default());
        for (own, weight) in inputs.iter().zip(review::weights(inputs)) {
            let of_agent =
                proposals.iter().zip(&chosen).filter(|(proposal, _)| proposal.agent == own.bench.facts.agent);
            let remedies: Vec<&Remedy> = of_agent.map(|(_, remedy)| *remedy).collect();
            patch = SettingsFiles { inputs: own, context }.patch(&patch, &remedies).context("nothing was written")?;
            let joint: Vec<Change> = remedies.iter().flat_map(|remedy| remedy.changes.clone()).collect();
            chosen_saving = chosen_saving.plus(own.bench.saving(&joint), weight);
        }
        if asks && review.changes.iter().any(|change| change.can_apply) && !confirm(&patch, context)? {
            print("Nothing was changed.\n")?;
            return context.print_notices(&context.redacted(notices.into_vec())).map(|()| ExitCode::SUCCESS);
        }
        let written = self.writes() && !patch.is_empty();
        if written {
            let records = proposals
                .iter()
                .zip(&chosen)
                .map(|(proposal, remedy)| review::record(proposal, remedy, super::inputs_of(proposal, inputs)));
            Journal::open(&context.env)?.write(
                JournalledWrite::Review { project: files_of(proposals[0]).project()?, changes: records.collect() },
                &patch,
            )?;
        }
        review.application = Some(Application {
            written,
            chosen: proposals.iter().map(|proposal| proposal.id.clone()).collect(),
            chosen_saving,
            paths: patch.files().keys().map(|path| FilePath::of(path)).collect(),
            diff: self.diff.then(|| diff::shown(context, &patch, &mut notices)),
        });
        show(review, context, notices).map(|()| ExitCode::SUCCESS)
    }

    /// The ids that `--only` names, or else all that can be applied.
    fn chosen(&self, changes: &[Proposal]) -> Result<Vec<String>> {
        for id in &self.only {
            let Some(change) = changes.iter().find(|change| *change.id == **id) else {
                let known = joined(changes.iter().map(|change| &change.id), ", ");
                let known = if changes.is_empty() { "none is advised".into() } else { message!("there are {}", known) };
                bail!("no advised change has the id {}; {}", named(id), known);
            };
            let reason =
                change.obstacle.clone().unwrap_or("It is no setting; `ctxplan review` says what to do.".into());
            ensure!(change.can_apply, "{} cannot be applied, and nothing was written. {}", named(id), reason);
        }
        let is_named = |change: &&Proposal| self.only.is_empty() || self.only.iter().any(|id| *id == *change.id);
        Ok(changes
            .iter()
            .filter(|change| change.can_apply)
            .filter(is_named)
            .map(|change| change.id.to_string())
            .collect())
    }
}

fn show(review: Review, context: &Context, mut notices: Notices) -> Result<()> {
    let shows_patch =
        context.options.format() == Format::Text && review.application.iter().any(|own| own.diff.is_some());
    for change in review.changes.iter().filter(|change| shows_patch && change.obstacle.is_some()) {
        notices.push(Notice::new("not-applied", message!("the patch leaves out {}. {}", change.id, change.obstacle)));
    }
    let document = context.seal(review, notices);
    match document.report.application.as_ref().and_then(|application| application.diff.as_ref()) {
        Some(diff) if shows_patch => context.print_with_notices(diff, &document),
        _ => context.show(&document),
    }
}

fn ask_which(review: &Review, context: &Context) -> Result<Vec<String>> {
    let open: Vec<Proposal> = review.changes.iter().filter(|change| change.can_apply).cloned().collect();
    let ids: Vec<String> = open.iter().map(|change| change.id.to_string()).collect();
    if ids.is_empty() {
        return Ok(ids);
    }
    let mut screen = context.screen();
    draw_choice(&context.redacted(open), &mut screen);
    print(&screen.finish())?;
    dialogue::from_list(&ids, ids.len())
}

fn confirm(patch: &Patch, context: &Context) -> Result<bool> {
    if patch.is_empty() {
        return Ok(false);
    }
    print(&format!("\n{}\n", context.redacted(diff::shown(context, patch, &mut Notices::default()))))?;
    Ok(matches!(dialogue::answer("Write this? Type y or n: ")?.as_deref(), Some("y" | "yes")))
}

/// The settings files that reach the reviewed sessions.
struct SettingsFiles<'a> {
    inputs: &'a AdviceInputs<'a>,
    context: &'a Context,
}

impl SettingsFiles<'_> {
    /// The file for each project. One that is gone starts no more sessions.
    fn by_project(&self) -> Result<BTreeMap<&Path, PathBuf>> {
        let env = &self.context.env;
        let projects: BTreeSet<&Path> =
            self.inputs.bench.sessions().map(|session| Path::new(session.project)).collect();
        let here = projects.iter().copied().filter(|project| project.is_absolute() && project.is_dir());
        let (agent, scope) = (self.inputs.bench.facts.agent, self.inputs.scope);
        let folders = here.chain((scope == Scope::User).then_some(env.home.as_path()));
        let files: BTreeMap<&Path, PathBuf> =
            folders.map(|folder| (folder, agent.settings_file(env, scope, folder))).collect();
        ensure!(!files.is_empty(), "the project {} is not on this disk", projects.first());
        Ok(files)
    }

    /// What the journal files the write under.
    fn project(&self) -> Result<PathBuf> {
        let first = self.by_project()?.into_keys().next().filter(|_| self.inputs.scope != Scope::User);
        Ok(first.map_or_else(|| self.inputs.bench.facts.agent.folder(&self.context.env), Path::to_owned))
    }

    /// Adds the remedies to a patch. It fails where the agent would not act on the result.
    fn patch(&self, earlier: &Patch, remedies: &[&Remedy]) -> Result<Patch> {
        if remedies.is_empty() {
            return Ok(earlier.clone());
        }
        let by_project = self.by_project()?;
        let files: BTreeSet<&PathBuf> = by_project.values().collect();
        let edits_of = |file| {
            remedies.iter().map(move |remedy| FileEdit::new(file, FileChange::Merge(remedy.values.clone().into())))
        };
        let edits: Vec<FileEdit> = files.into_iter().flat_map(edits_of).collect();
        let patch = earlier.with_edits(&edits)?;
        for (project, file) in by_project {
            let mut notices = Notices::default();
            let settings = self.inputs.bench.facts.agent.settings(
                &patch,
                &self.context.env,
                project,
                &LayerSelection::default(),
                &mut notices,
            );
            let is_own = |layer: &Layer| layer.path.as_ref() == Some(&file);
            let is_read = settings.layers.iter().any(is_own);
            let cause = notices.into_iter().find(|notice| notice.path == Some(FilePath::of(&file)));
            ensure!(is_read, "{}: {}", file, cause.map_or(Message::from("it is not read"), |notice| notice.message));
            let alone = Settings::new(settings.layers.into_iter().filter(is_own).collect(), BTreeMap::new());
            ensure!(remedies.iter().all(|remedy| remedy.is_in_force(&alone)), "another entry in {} outranks it", file);
        }
        Ok(patch)
    }
}
