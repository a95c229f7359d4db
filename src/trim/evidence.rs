//! What the repository and its sessions show of where a text is needed.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::change::MovedText;
use super::parts::MovablePart;
use crate::audit::AuditSubject;
use crate::model::text::{FilePath, Name};
use crate::model::{Notices, paths};
use crate::read::event::Rule;
use crate::read::workspace::patterns::PathPatterns;
use crate::report::trim::{TrimFolder, TrimLayout};
use crate::simulate::survival;
use crate::simulate::survival::Exposure;
use crate::timeline::effects::FileAccess;
use crate::timeline::scope::RuleScope;
use crate::timeline::{Conversation, Loader};

const MOST_FOLDERS: usize = 40;
const FOLDER_DEPTH: usize = 3;
const MOST_ENDINGS: usize = 3;
const MOST_NAMED: usize = 4;

pub(super) struct TrimEvidence<'a> {
    subject: &'a AuditSubject<'a>,
    /// They are read only if something needs them.
    timelines: OnceCell<Vec<Conversation>>,
}

impl<'a> TrimEvidence<'a> {
    pub(super) fn new(subject: &'a AuditSubject<'a>) -> Self {
        Self { subject, timelines: OnceCell::new() }
    }

    /// How text that gets `paths` would have fared in the sessions.
    pub(super) fn exposure(&self, departure: &MovedText) -> Option<Exposure> {
        if departure.patterns.is_empty() || self.timelines().is_empty() {
            return None;
        }
        let scope =
            RuleScope { base: paths::text(&departure.document.base), patterns: PathPatterns::new(&departure.patterns) };
        let rule = Rule { path: paths::text(departure.home()), bytes: departure.range.len() as u64, ..Rule::default() };
        Some(survival::exposure(self.timelines(), &rule, &scope))
    }

    /// The project's files and folders that a part names in backticks, the first few.
    pub(super) fn named_in(&self, part: &MovablePart) -> Vec<FilePath> {
        let Some(document) = self.subject.document(&part.file.document.path) else { return Vec::new() };
        let spans =
            document.outline.spans_in(&part.range()).iter().map(|span| document.text(span).trim_start_matches("./"));
        let is_path = |text: &&str| text.contains(['/', '.']) && !text.starts_with('/') && !text.contains("..");
        let mut seen = BTreeSet::new();
        let existing =
            spans.filter(is_path).filter(|path| seen.insert(*path) && self.subject.exists(&document.base.join(path)));
        existing.take(MOST_NAMED).map(FilePath::new).collect()
    }

    pub(super) fn layout(&self) -> TrimLayout {
        let (listing, timelines) = (self.subject.project.listing(), self.timelines());
        let mut opened: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
        for (session, timeline) in timelines.iter().enumerate() {
            let uses = timeline.file_uses().filter(|used| used.access != FileAccess::Shell);
            for path in uses.filter_map(|used| paths::below(&used.path, &timeline.project)) {
                let from_root = self.subject.prefix_of(&self.subject.workspace.cwd) + &path;
                from_root
                    .match_indices('/')
                    .for_each(|(at, _)| _ = opened.entry(from_root[..at].to_owned()).or_default().insert(session));
            }
        }
        let mut folders: Vec<&String> =
            listing.folders.iter().filter(|it| it.matches('/').count() < FOLDER_DEPTH).collect();
        // A deep folder must hold more to earn its line.
        folders.sort_by_cached_key(|folder| {
            Reverse(listing.files_below(folder).len() * 4 / (1 + folder.matches('/').count()).pow(2))
        });
        folders.truncate(MOST_FOLDERS);
        folders.sort();
        let describe = |folder: &String| TrimFolder {
            path: FilePath::new(folder),
            files: listing.files_below(folder).len(),
            endings: commonest_endings(listing.files_below(folder)),
            sessions: opened.get(folder).map_or(0, BTreeSet::len),
        };
        let top_files = listing.files.iter().filter(|file| !file.contains('/'));
        TrimLayout {
            root: FilePath::of(&listing.root),
            top_files: top_files.take(MOST_FOLDERS).map(FilePath::new).collect(),
            folders: folders.into_iter().map(describe).collect(),
            sessions: timelines.len(),
            compacted_sessions: timelines.iter().filter(|timeline| !timeline.compactions.is_empty()).count(),
        }
    }

    fn timelines(&self) -> &[Conversation] {
        self.timelines.get_or_init(|| {
            let (loader, sessions) = (Loader::new(self.subject.facts), &self.subject.usage().sessions);
            let paths: Vec<_> = sessions.iter().map(|session| &session.path).collect();
            paths.par_iter().filter_map(|path| loader.conversation(path, &mut Notices::default()).ok()).collect()
        })
    }
}

fn commonest_endings(files: &[String]) -> Vec<Name> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for (_, ending) in files.iter().filter_map(|file| paths::file_name(file).rsplit_once('.')) {
        *counts.entry(ending).or_default() += 1;
    }
    let mut endings: Vec<_> = counts.into_iter().collect();
    endings.sort_by_key(|(_, count)| Reverse(*count));
    endings.into_iter().take(MOST_ENDINGS).map(|(ending, _)| Name::new(ending)).collect()
}
