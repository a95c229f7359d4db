//! Making the startup load smaller. ctxplan does the mechanics, and the user or their model judges what can wait.
//!
//! `parts` are the whole sections and files that can move. A change comes from `offers`, from a `plan` or from a part's
//! id, and `outcome` reads the project as the chosen changes would leave it.

mod change;
mod choice;
mod cuts;
mod evidence;
pub(crate) mod fixes;
mod guard;
pub(crate) mod losses;
mod moves;
mod offers;
mod outcome;
mod parts;
mod places;
mod plan;
mod relink;
mod trial;
mod unused;

use std::collections::HashSet;

use crate::model::StartupSums;
use crate::model::message::{joined, named};
use crate::model::text::{FilePath, Name, Words};
use crate::model::{Error, Explain, Message, Notice, Notices, Result, Tokens};
use crate::patch::Patch;
use crate::read::plan::{LINK_SLOT, TrimPlan};
use crate::read::workspace::Supplier;
use crate::report::budget::Safety;
use crate::report::trim::{self as report, Trim};
use crate::report::unused::Spared;
use change::{Claims, Restructuring};
pub(crate) use cuts::cuts;
use evidence::TrimEvidence;
use moves::Mover;
use outcome::TrimOutcome;
use parts::{MovablePart, PartGroup};
pub(crate) use trial::PatchTrial;

/// What the user asked for.
#[derive(Clone, Copy, Default)]
pub(crate) struct TrimChoice<'a> {
    pub(crate) target: Option<Tokens>,
    /// Ids, or their starts.
    pub(crate) only: &'a [String],
}

/// A project as it was read once, from which several choices can be tried.
pub(crate) struct Trimmer<'a> {
    trial: PatchTrial<'a>,
    mover: Mover<'a>,
    evidence: TrimEvidence<'a>,
    /// The parts of each file, the whole file first.
    files: Vec<Vec<MovablePart<'a>>>,
    before: StartupSums,
    /// The moves of the plan, or without one what ctxplan offers.
    offers: Vec<Restructuring<'a>>,
    has_plan: bool,
    left_on: Vec<Spared>,
}

impl<'a> Trimmer<'a> {
    /// It has no changes to offer yet.
    pub(crate) fn new(trial: PatchTrial<'a>) -> Self {
        let (subject, workspace) = (trial.subject, trial.subject.workspace);
        Self {
            trial,
            mover: Mover::new(subject),
            evidence: TrimEvidence::new(subject),
            files: parts::files(workspace).map(|file| parts::of_file(workspace, file)).collect(),
            before: trial.load(workspace),
            offers: Vec::new(),
            has_plan: false,
            left_on: Vec::new(),
        }
    }

    pub(crate) fn with_offers(mut self, notices: &mut Notices) -> Self {
        let (switches, left_on) = offers::switches(self.trial, &self.mover.guard, notices);
        let repeats = offers::repeats(self.trial.subject, &self.mover.guard);
        (self.offers, self.left_on) = ([repeats, offers::fixes(self.trial), switches].concat(), left_on);
        for parts in &self.files {
            self.offers.extend(offers::data(self.trial.subject, &self.mover, parts, notices));
        }
        self
    }

    /// Fails with every move that cannot be made.
    pub(crate) fn with_plan(mut self, plan: &TrimPlan, notices: &mut Notices) -> Result<Self> {
        let resolver = plan::Resolver::new(self.trial.subject, &self.mover, &self.files);
        let (mut claims, mut positions, mut faults) = (Claims::default(), Vec::new(), Vec::new());
        for (position, wanted) in plan.moves.iter().enumerate() {
            let claimed =
                resolver.change(wanted, notices).and_then(|change| Ok(claims.take(&change).map(|()| change)?));
            match claimed {
                Ok(change) => {
                    let remark = || message!("{} saves nothing", plan::label(position + 1, wanted));
                    notices.extend((!change.tokens.is_positive()).then(|| Notice::new("no-saving", remark())));
                    self.offers.push(change);
                    positions.push(position);
                }
                Err(error) => faults.push((position, error.message())),
            }
        }
        let outcome = outcome::of(self.trial, &self.mover.guard, &self.offers, &claims, self.before)?;
        faults.extend(outcome.faults.into_iter().map(|(own, fault)| (positions[own], fault)));
        faults.sort_by_key(|(position, _)| *position);
        let lines = faults.iter().map(|(at, fault)| message!("{}: {}", plan::label(at + 1, &plan.moves[*at]), fault));
        if !faults.is_empty() {
            return Err(Error::listing(
                "the plan cannot be carried out, and nothing was written".into(),
                lines.collect(),
            ));
        }
        Ok(Self { has_plan: true, ..self })
    }

    pub(crate) fn choose(&self, choice: TrimChoice, notices: &mut Notices) -> Result<(Trim, Patch)> {
        let named = self.named(choice.only, notices)?;
        let is_named = self.has_plan || !choice.only.is_empty();
        let is_data = |change: &Restructuring| {
            [PartGroup::REFERENCE, PartGroup::PERSONAL].iter().any(|it| choice::names(it, &change.id))
        };
        let (always, mut pool): (Vec<Restructuring>, Vec<Restructuring>) = named
            .into_iter()
            .partition(|change| change.safety == Safety::Safe || (is_named && choice.target.is_none()));
        pool.retain(|change| is_named || is_data(change));
        let target = choice.target.unwrap_or(self.before.editable);
        let mut needed = self.before.editable - target - always.iter().map(|change| change.tokens).sum();
        loop {
            let taken = choice::fewest(&pool, needed);
            let (is_all, counted) =
                (taken.len() == pool.len(), taken.iter().map(|change| change.tokens).sum::<Tokens>());
            let (changes, outcome) = self.sound([always.clone(), taken].concat(), notices)?;
            if choice.target.is_none() || outcome.after.editable <= target || is_all {
                return Ok(self.report(&changes, outcome, choice.target));
            }
            // The savings of single changes need not add up to the token.
            needed = counted + (outcome.after.editable - target);
        }
    }

    /// What a model needs to write a plan.
    pub(crate) fn briefing(&self, target: Option<Tokens>) -> Result<Trim> {
        let (_, outcome) = self.sound(Vec::new(), &mut Notices::default())?;
        let (mut report, _) = self.report(&[], outcome, target);
        let sections = self.files.iter().flat_map(|parts| &parts[1..]);
        report.sections.iter_mut().zip(sections).for_each(|(row, part)| row.names = self.evidence.named_in(part));
        for (row, parts) in report.files.iter_mut().zip(&self.files) {
            row.obstacle_to_paths = self.mover.obstacle_to_paths(&parts[0]);
        }
        Ok(Trim { layout: Some(self.evidence.layout()), ..report })
    }

    /// A change as it would be offered, with the text that it takes from the startup load.
    pub(crate) fn preview(&self, id: &str) -> Result<(report::TrimChange, Option<Words>)> {
        let change = self.named(&[id.to_owned()], &mut Notices::default())?.into_iter().find(|it| it.id.as_str() == id);
        let change = change.with_context(|| message!("no change here has the id {}", named(id)))?;
        let text = change.departure.as_ref().map(|it| Words::part_of(&it.document.source, it.range.clone()));
        Ok((self.row(&change, Tokens::ZERO), text))
    }

    /// All offers when nothing is named. A part that is not among them can be named by its whole id.
    fn named(&self, only: &[String], notices: &mut Notices) -> Result<Vec<Restructuring<'a>>> {
        let is_named =
            |change: &&Restructuring| only.is_empty() || only.iter().any(|given| choice::names(given, &change.id));
        let mut changes: Vec<Restructuring> = self.offers.iter().filter(is_named).cloned().collect();
        for given in only {
            if changes.iter().any(|change| choice::names(given, &change.id)) {
                continue;
            }
            let mut parts = self.files.iter().flatten().filter(|_| !self.has_plan);
            let group = PartGroup::WHOLE.into_iter().find(|group| group == given);
            match (parts.find(|part| part.id().as_str() == given), group) {
                (Some(part), _) => {
                    let change = self.mover.behind_pointer(part, LINK_SLOT);
                    changes.push(change.with_context(|| message!("cannot move {}", part.label()))?);
                }
                (_, Some(group)) => notices.push(offers::empty_group(self.trial.subject, &self.mover.guard, group)),
                _ => bail!(
                    "no change here has the id {}; `ctxplan trim --verbose` lists them, and the groups are {}",
                    named(given),
                    joined(PartGroup::WHOLE, ", ")
                ),
            }
        }
        Ok(changes)
    }

    /// Leaves out, with a notice, each change that overlaps a larger one or would not work.
    fn sound(
        &self,
        mut changes: Vec<Restructuring<'a>>,
        notices: &mut Notices,
    ) -> Result<(Vec<Restructuring<'a>>, TrimOutcome)> {
        let mut leave_out = |change: &Restructuring, why: &Message| {
            notices.push(Notice::new("held-back", message!("{} is left out: {}", change.id, why)));
        };
        loop {
            let (mut claims, mut order) = (Claims::default(), Vec::from_iter(0..changes.len()));
            order.sort_by_key(|&position| std::cmp::Reverse(changes[position].tokens));
            let mut faults: Vec<_> =
                order.into_iter().filter_map(|at| Some((at, claims.take(&changes[at]).err()?))).collect();
            if faults.is_empty() {
                let mut outcome = outcome::of(self.trial, &self.mover.guard, &changes, &claims, self.before)?;
                faults = std::mem::take(&mut outcome.faults);
                if faults.is_empty() {
                    return Ok((changes, outcome));
                }
            }
            faults.iter().for_each(|(position, why)| leave_out(&changes[*position], why));
            let faulty: HashSet<Message> = faults.iter().map(|(position, _)| changes[*position].id.clone()).collect();
            changes.retain(|change| !faulty.contains(&change.id));
        }
    }

    fn report(&self, changes: &[Restructuring], outcome: TrimOutcome, target: Option<Tokens>) -> (Trim, Patch) {
        let taken: HashSet<&Message> = changes.iter().map(|change| &change.id).collect();
        let further = self.offers.iter().filter(|offer| !taken.contains(&offer.id));
        let report = Trim {
            project: FilePath::of(&self.trial.subject.workspace.cwd),
            before: self.before,
            after: outcome.after,
            target,
            is_met: target.is_none_or(|target| outcome.after.editable <= target),
            written: false,
            changes: changes.iter().zip(outcome.imported_tokens).map(|(change, more)| self.row(change, more)).collect(),
            further: further.map(|change| self.row(change, Tokens::ZERO)).collect(),
            unloaded: outcome.unloaded,
            left_on: self.left_on.clone(),
            files: self.files.iter().map(|parts| self.file_row(&parts[0])).collect(),
            sections: self
                .files
                .iter()
                .flat_map(|parts| parts.iter().filter_map(|part| self.section_row(part)))
                .collect(),
            layout: None,
            diff: None,
        };
        (report, outcome.patch)
    }

    fn row(&self, change: &Restructuring, imported_tokens: Tokens) -> report::TrimChange {
        report::TrimChange {
            id: change.id.clone(),
            kind: change.kind,
            safety: change.safety,
            tokens: change.tokens + imported_tokens,
            message: change.message.clone(),
            paths: change.paths().into_iter().map(FilePath::of).collect(),
            exposure: change.departure.as_ref().and_then(|departure| self.evidence.exposure(departure)),
        }
    }

    fn file_row(&self, part: &MovablePart) -> report::TrimFile {
        let (subject, path) = (self.trial.subject, &part.file.document.path);
        report::TrimFile {
            id: part.id(),
            path: FilePath::of(path),
            tokens: subject.tokens(&part.file.sent),
            imported_by: part.file.importer.as_ref().map(|importer| FilePath::of(&importer.path)),
            is_for_people: parts::is_for_people(part.file),
            is_personal: part.file.origin == Supplier::User,
            is_read_by_other_tools: subject.document(path).is_some_and(|own| subject.is_read_by_other_tools(own)),
            obstacle: self.mover.guard.text(path, None).err().map(|error| error.message()),
            obstacle_to_paths: None,
        }
    }

    fn section_row(&self, part: &MovablePart) -> Option<report::TrimSection> {
        let (section, path) = (part.section?, &part.file.document.path);
        Some(report::TrimSection {
            id: part.id(),
            path: FilePath::of(path),
            line: section.line,
            last_line: section.last_line,
            heading: Name::new(&section.title),
            level: section.level,
            tokens: self.trial.subject.tokens(&part.sent()),
            is_data: part.is_data,
            obstacle: self.mover.guard.text(path, Some(&part.range())).err().map(|error| error.message()),
            names: Vec::new(),
        })
    }
}
