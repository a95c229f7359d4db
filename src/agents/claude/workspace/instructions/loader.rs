//! Loading one instruction file with its imports: depth first, each file once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::claude::workspace::scan::{Scan, is_markdown};
use crate::model::message::named;
use crate::model::text::Name;
use crate::model::{Notice, Result};
use crate::read::json::one_or_many;
use crate::read::workspace::document::MarkdownFile;
use crate::read::workspace::instructions::{FailedImport, Importer, Instruction, InstructionKind};
use crate::read::workspace::markdown::Lines;
use crate::read::workspace::mentions::{self, Mention};
use crate::read::workspace::patterns::{Excludes, LONGEST_PATTERN, MOST_GROUPS, MOST_PATTERNS, PathPatterns};
use crate::read::workspace::tree::Node;
use crate::read::workspace::{Load, LoadTrigger, SkipCause, Supplier};

/// A workspace's `@path` mentions are followed up to this many.
const MOST_IMPORTS: usize = 10_000;
/// Files in a rules folder that were probably meant as rules.
const RULE_LIKE: [&str; 5] = ["md", "mdc", "mdx", "markdown", "txt"];

/// Where a chain of imports starts.
pub(super) struct LoadPlace<'a> {
    pub(super) origin: Supplier,
    pub(super) base: &'a Path,
    pub(super) load: Load,
}

impl LoadPlace<'_> {
    pub(super) fn instruction(&self, kind: InstructionKind, document: MarkdownFile) -> Instruction {
        let sent = document.stripped();
        Instruction {
            overflow: None,
            kind,
            origin: self.origin,
            load: if sent.is_empty() && self.load.cause().is_none() {
                Load::Never(SkipCause::Empty)
            } else {
                self.load.clone()
            },
            document,
            sent,
            importer: None,
            patterns: PathPatterns::default(),
            base: self.base.to_owned(),
        }
    }
}

pub(super) struct InstructionLoader<'a> {
    scan: &'a Scan<'a>,
    excludes: Excludes,
    is_external_approved: bool,
    /// The real paths of the files that are taken.
    taken: HashSet<PathBuf>,
    mentions: usize,
    pub(super) found: Vec<Instruction>,
    failed: Vec<FailedImport>,
}

impl<'a> InstructionLoader<'a> {
    pub(super) fn new(scan: &'a Scan<'a>) -> Self {
        let patterns = scan.settings.all(&["claudeMdExcludes"]).flat_map(|(_, list)| one_or_many(list));
        let (patterns, refused): (Vec<&str>, _) =
            patterns.filter_map(Value::as_str).partition(|pattern| Excludes::is_modest(pattern));
        for pattern in refused {
            let message = message!(
                "the claudeMdExcludes pattern {} is ignored: it has more than {} bytes or {} groups",
                named(Name::excerpt(pattern, 30)),
                LONGEST_PATTERN,
                MOST_GROUPS
            );
            scan.notice(Notice::new("pattern-limit", message));
        }
        Self {
            scan,
            excludes: Excludes::new(&patterns),
            is_external_approved: scan.project_state()["hasClaudeMdExternalIncludesApproved"] == true,
            taken: HashSet::new(),
            mentions: 0,
            found: Vec::new(),
            failed: Vec::new(),
        }
    }

    /// A file that was refused in one place and taken in another is not reported as refused.
    pub(super) fn finish(mut self) -> (Vec<Instruction>, Vec<FailedImport>) {
        let is_taken = |path: &Path| self.scan.tree.real_path(path).is_some_and(|real| self.taken.contains(&real));
        let sent = self.found.iter().filter(|file| file.load.is_startup());
        let sent: HashSet<PathBuf> = sent.map(|file| file.document.path.clone()).collect();
        let mut refused = HashSet::new();
        self.found.retain(|file| match file.load.cause() {
            None if !file.load.is_startup() => !sent.contains(&file.document.path),
            None | Some(SkipCause::Empty | SkipCause::SameText(_)) => true,
            Some(_) => !is_taken(&file.document.path) && refused.insert(file.document.path.clone()),
        });
        self.failed.retain(|import| import.cause == SkipCause::Empty || !is_taken(&import.target));
        (self.found, self.failed)
    }

    /// Runs a search that may take again what only waits for a matching file.
    pub(super) fn with_unsent_files_free(&mut self, search: impl FnOnce(&mut Self)) {
        let waiting = self.found.iter().filter(|file| matches!(file.load, Load::OnDemand(_)));
        let freed: HashSet<PathBuf> =
            waiting.filter_map(|file| self.scan.tree.real_path(&file.document.path)).collect();
        self.taken.retain(|real| !freed.contains(real));
        search(self);
        self.taken.extend(freed);
    }

    pub(super) fn file(&mut self, path: &Path, kind: InstructionKind, place: &LoadPlace) {
        if let Some(real) = self.untaken(path) {
            self.start(path, real, kind, place, self.exclusion(path, place));
        }
    }

    /// A rule goes by its real path.
    pub(super) fn rules(&mut self, folder: &Path, place: &LoadPlace) {
        for path in self.scan.files_below(folder) {
            let Some(real) = self.untaken(&path) else { continue };
            let refusal = if is_markdown(&path) {
                let is_linked_out = real != path && place.origin != Supplier::Managed && self.is_external(&real, place);
                let excluded = self.exclusion(&path, place).or_else(|| self.exclusion(&real, place));
                let is_text = self.scan.facts.is_importable(&real);
                excluded.or(is_linked_out.then_some(SkipCause::External)).or((!is_text).then_some(SkipCause::Extension))
            } else if path.extension().is_some_and(|own| RULE_LIKE.iter().any(|like| own.eq_ignore_ascii_case(like))) {
                Some(SkipCause::Misplaced("rules whose name ends in .md"))
            } else {
                continue;
            };
            let shown = if refusal.is_some() { path } else { real.clone() };
            self.start(&shown, real, InstructionKind::Rule, place, refusal);
        }
    }

    fn untaken(&self, path: &Path) -> Option<PathBuf> {
        self.scan.node(path)?;
        self.scan.tree.real_path(path).filter(|real| self.scan.covers(real) && !self.taken.contains(real))
    }

    fn start(
        &mut self,
        path: &Path,
        real: PathBuf,
        kind: InstructionKind,
        place: &LoadPlace,
        refusal: Option<SkipCause>,
    ) {
        let (document, failure) = match self.scan.read(path) {
            Ok(document) => (document, None),
            Err(cause) => (MarkdownFile::unread(path.to_owned()), Some(cause)),
        };
        let mut file = place.instruction(kind, document);
        match place.load.cause().cloned().or(refusal).or(failure) {
            Some(cause) => {
                file.load = Load::Never(cause);
                self.found.push(file);
            }
            None => self.take(file, real, place, kind == InstructionKind::Rule),
        }
    }

    /// Below a rules folder each file, imported or not, answers for its own `paths`.
    fn take(&mut self, mut file: Instruction, real: PathBuf, place: &LoadPlace, obeys_paths: bool) {
        if obeys_paths {
            self.scope(&mut file);
        }
        let body_start = file.document.front_matter.body_start;
        let (lines, mentions) = (Lines::new(&file.document.raw), mentions::find(&file.document.markdown()));
        let (path, depth) = (file.document.path.clone(), file.importer.as_ref().map_or(0, |importer| importer.depth));
        let folder = real.parent().unwrap_or(&real).to_owned();
        self.taken.insert(real);
        self.found.push(file);
        for mention in mentions {
            self.mentions += 1;
            if self.mentions > MOST_IMPORTS {
                let message = message!("only the first {} imports are followed", MOST_IMPORTS);
                return self.scan.notice(Notice::new("import-limit", message));
            }
            let importer =
                Importer { path: path.clone(), line: lines.at(body_start + mention.offset), depth: depth + 1 };
            self.import(mention, &folder, importer, place, obeys_paths);
        }
    }

    fn scope(&self, file: &mut Instruction) {
        file.patterns = PathPatterns::new(file.document.front_matter.strings("paths"));
        if file.patterns.is_cut {
            let message = message!("its paths expand to more than {} patterns; the rest are ignored", MOST_PATTERNS);
            self.scan.notice(Notice::new("pattern-limit", message).in_file(&file.document.path));
        }
        if file.patterns.is_scoped() && file.load.cause().is_none() {
            file.load = Load::OnDemand(LoadTrigger::Paths(file.patterns.written.clone()));
        }
    }

    fn import(&mut self, mention: Mention, folder: &Path, importer: Importer, place: &LoadPlace, obeys_paths: bool) {
        let target = self.resolve(&mention.path, folder);
        let (target, cause) = match self.scan.tree.real_path(&target) {
            None => self.meant(&mention.path, folder).unwrap_or((target, SkipCause::Missing)),
            Some(real) if self.taken.contains(&real) => return,
            Some(real) => match self.admit(&mention, &target, &real, importer.depth, place) {
                Ok(file) => {
                    return self.take(Instruction { importer: Some(importer), ..file }, real, place, obeys_paths);
                }
                Err(cause) => (target, cause),
            },
        };
        if cause != SkipCause::Missing || mention.has_valid_start() {
            let Mention { path: written, is_in_code, .. } = mention;
            self.failed.push(FailedImport { importer, origin: place.origin, written, target, cause, is_in_code });
        }
    }

    fn admit(
        &self,
        mention: &Mention,
        path: &Path,
        real: &Path,
        depth: usize,
        place: &LoadPlace,
    ) -> Result<Instruction, SkipCause> {
        let facts = self.scan.facts;
        let refusals = [
            (self.scan.tree.is_folder(real), SkipCause::Folder),
            (!mention.has_valid_start(), SkipCause::FirstCharacter),
            (!facts.is_importable(path), SkipCause::Extension),
            (self.is_external(real, place) || self.is_external(path, place), SkipCause::External),
            (depth > facts.import_depth, SkipCause::TooDeep(facts.import_depth)),
        ];
        let refusal = refusals.into_iter().find_map(|(applies, cause)| applies.then_some(cause));
        if let Some(cause) = refusal.or_else(|| self.exclusion(path, place)) {
            return Err(cause);
        }
        let file = place.instruction(InstructionKind::Import, self.scan.read(path)?);
        if file.sent.is_empty() { Err(SkipCause::Empty) } else { Ok(file) }
    }

    fn is_external(&self, real: &Path, place: &LoadPlace) -> bool {
        place.origin != Supplier::User && !self.is_external_approved && !real.starts_with(self.scan.cwd)
    }

    fn exclusion(&self, path: &Path, place: &LoadPlace) -> Option<SkipCause> {
        let pattern = self.excludes.find(path).filter(|_| place.origin != Supplier::Managed)?;
        Some(SkipCause::Excluded(pattern.to_owned()))
    }

    /// The file that a mention would name without the punctuation or line number after it.
    fn meant(&self, written: &str, folder: &Path) -> Option<(PathBuf, SkipCause)> {
        let ends = written.char_indices().rev().take(8).filter(|(_, character)| !character.is_alphanumeric());
        ends.filter(|(end, _)| *end > 0).find_map(|(end, _)| {
            let (name, marks) = written.split_at(end);
            let is_extension = marks.starts_with(['.', '-', '_', '/']) && marks.contains(char::is_alphanumeric);
            let path = self.resolve(name, folder);
            let is_file = !is_extension && matches!(self.scan.tree.node(&path), Some(Node::File { .. }));
            is_file.then(|| (path, SkipCause::Punctuation(marks.to_owned())))
        })
    }

    fn resolve(&self, written: &str, folder: &Path) -> PathBuf {
        mentions::target(written, folder, &self.scan.env.home)
    }
}
