//! What some changes do together, as the client's own rules read their patch.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::PatchTrial;
use super::change::{Claims, MovedText, Restructuring};
use super::guard::Guard;
use super::relink;
use crate::audit::AuditSubject;
use crate::model::StartupSums;
use crate::model::message::named_path;
use crate::model::text::{FilePath, Name};
use crate::model::{Message, Result, Tokens};
use crate::patch::Patch;
use crate::read::workspace::instructions::Instruction;
use crate::read::workspace::tree::Tree;
use crate::read::workspace::{self, LoadTrigger, Workspace};
use crate::report::trim::{Returns, Unloaded};

pub(super) struct TrimOutcome {
    pub(super) patch: Patch,
    pub(super) after: StartupSums,
    pub(super) unloaded: Vec<Unloaded>,
    /// For each change, the tokens of the files that its text imported and that go with it.
    pub(super) imported_tokens: Vec<Tokens>,
    /// What would go wrong, each with the position of the change that does it.
    pub(super) faults: Vec<(usize, Message)>,
}

/// `claims` are those of the changes, which do not overlap.
pub(super) fn of(
    trial: PatchTrial,
    guard: &Guard,
    changes: &[Restructuring],
    claims: &Claims,
    before: StartupSums,
) -> Result<TrimOutcome> {
    let subject = trial.subject;
    let departures = changes.iter().filter_map(|change| change.departure.as_ref());
    let relocations: Vec<&MovedText> = departures.filter(|departure| departure.new_file.is_some()).collect();
    let links = relink::edits(subject, guard, claims, &relocations);
    let patch = Patch::default().with_edits(changes.iter().flat_map(|change| &change.edits).chain(&links))?;
    let imported_tokens = vec![Tokens::ZERO; changes.len()];
    let mut outcome = TrimOutcome { patch, after: before, unloaded: Vec::new(), imported_tokens, faults: Vec::new() };
    if !outcome.patch.is_empty() {
        let after = trial.startup_workspace(&outcome.patch);
        outcome.after = trial.load(&after);
        outcome.follow_instructions(subject, &after, changes);
        outcome.unloaded.extend(unloaded_memory(subject, &after));
    }
    Ok(outcome)
}

/// The files that load at startup afterwards, and did not before.
pub(super) fn starting<'a>(before: &'a Workspace, after: &'a Workspace) -> impl Iterator<Item = &'a Instruction> {
    let known: HashSet<&Path> = at_startup(before).map(|file| file.document.path.as_path()).collect();
    at_startup(after).filter(move |file| !known.contains(file.document.path.as_path()))
}

fn at_startup(workspace: &Workspace) -> impl Iterator<Item = &Instruction> {
    workspace.instructions.iter().filter(|file| file.load.is_startup())
}

impl TrimOutcome {
    fn follow_instructions(&mut self, subject: &AuditSubject, after: &Workspace, changes: &[Restructuring]) {
        let loads: HashMap<_, _> =
            after.instructions.iter().map(|file| (self.patch.real_path(&file.document.path), &file.load)).collect();
        let load_of = |path: &Path| loads.get(&self.patch.real_path(path)).copied();
        let is_as_promised = |path: &Path, returns| match returns {
            Returns::Paths => matches!(load_of(path), Some(workspace::Load::OnDemand(LoadTrigger::Paths(_)))),
            Returns::Pointer => !load_of(path).is_some_and(workspace::Load::is_startup),
        };
        let name = |path: &Path| named_path(subject.short(path));
        let mut departing: HashMap<&Path, Vec<(usize, &MovedText)>> = HashMap::new();
        for (position, change) in changes.iter().enumerate() {
            let Some(departure @ MovedText { document, .. }) = &change.departure else { continue };
            departing.entry(&document.path).or_default().push((position, departure));
            if !is_as_promised(departure.home(), departure.returns()) {
                let reason = load_of(departure.home()).and_then(|load| after.reason(load));
                let reason = reason.unwrap_or("something else would load it at startup".into());
                self.faults
                    .push((position, message!("{} would not load as planned: {}", name(departure.home()), reason)));
            }
            self.unloaded.push(Unloaded {
                path: FilePath::of(&document.path),
                line: if departure.heading.is_some() { document.line_of(departure.range.start) } else { 1 },
                heading: departure.heading.map(Name::new),
                tokens: departure.tokens,
                returns: departure.returns(),
            });
        }
        // A file is listed after its importer, so the change that takes the importer is known by then.
        let mut taken_by: HashMap<&Path, (usize, Returns)> = HashMap::new();
        for file in at_startup(subject.workspace) {
            let path = file.document.path.as_path();
            let is_own_departure =
                departing.get(path).is_some_and(|own| own.iter().any(|(_, it)| it.new_file.is_none()));
            if is_own_departure || load_of(path).is_some_and(workspace::Load::is_startup) {
                continue;
            }
            let Some(importer) = &file.importer else { continue };
            let holds_import = |(_, it): &&(usize, &MovedText)| {
                (it.document.line_of(it.range.start)..=it.document.line_of(it.range.end)).contains(&importer.line)
            };
            let direct = departing.get(importer.path.as_path()).and_then(|own| own.iter().find(holds_import));
            let owner = direct.map(|(position, departure)| (*position, departure.returns()));
            let Some((position, returns)) = owner.or(taken_by.get(importer.path.as_path()).copied()) else { continue };
            if !is_as_promised(path, returns) {
                self.faults.push((position, message!("the import of {} would stop working", name(path))));
            }
            let tokens = subject.tokens(&file.sent);
            taken_by.insert(path, (position, returns));
            self.imported_tokens[position] += tokens;
            self.unloaded.push(Unloaded { path: FilePath::of(path), line: 1, heading: None, tokens, returns });
        }
        for file in starting(subject.workspace, after) {
            let cause = file.importer.as_ref().map_or(&file.document.path, |importer| &importer.path);
            let position = changes.iter().rposition(|change| change.paths().contains(cause.as_path()));
            let fault = message!("{} would start to load in every session", name(&file.document.path));
            self.faults.push((position.unwrap_or(changes.len() - 1), fault));
        }
    }
}

/// The runs of lines that the memory index sent and now sends no more. A deleted repeat is still sent once.
fn unloaded_memory(subject: &AuditSubject, after: &Workspace) -> Vec<Unloaded> {
    let (Some(old), Some(new), Some(index)) = (&subject.workspace.memory.index, &after.memory.index, subject.index())
    else {
        return Vec::new();
    };
    let [sent_before, sent_after] = [old, new].map(|index| index.sent.lines().map(str::trim).collect::<HashSet<_>>());
    let has_left = |line: &str| sent_before.contains(line.trim()) && !sent_after.contains(line.trim());
    let lines: Vec<(usize, &str)> =
        (1..).zip(index.source.lines()).filter(|(_, line)| !line.trim().is_empty()).collect();
    let runs = lines.chunk_by(|one, next| has_left(one.1) == has_left(next.1)).filter(|run| has_left(run[0].1));
    let describe = |run: &[(usize, &str)]| Unloaded {
        path: FilePath::of(&index.path),
        line: run[0].0,
        heading: index.heading_above(index.line_range(run[0].0).start).map(Name::new),
        tokens: run.iter().map(|(_, line)| subject.tokens(line)).sum(),
        returns: Returns::Pointer,
    };
    runs.map(describe).collect()
}
