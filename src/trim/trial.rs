//! Trying edits on an overlay: whether they may be made, and whether the audit or the check for losses then objects.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{losses, recount};
use crate::audit::{self, Subject};
use crate::model::Notices;
use crate::model::text::FilePath;
use crate::patch::{Action, Edit, Patch};
use crate::prose::generated;
use crate::read::workspace::{Request, Workspace};
use crate::report::audit::{Finding, Rule, Severity};
use crate::report::budget::LossKind;
use crate::report::trim::Load;
use crate::startup::Startup;

/// These read sessions or other projects, which no edit changes.
const UNAFFECTED: [Rule; 6] = [
    Rule::UnusedSkill,
    Rule::UnusedMcpServer,
    Rule::RepeatedInstruction,
    Rule::MemoryNotLoaded,
    Rule::NoteDueForReview,
    Rule::RelatedNotes,
];
/// These notes only describe the change: an order that now has a path, or orders that now stand closer together.
const EXPECTED: [Rule; 2] = [Rule::FragileRule, Rule::Shouting];
/// These are about one reference, so another in the same file is another finding.
const OF_A_REFERENCE: [Rule; 5] =
    [Rule::StalePath, Rule::StaleCommand, Rule::DeadLink, Rule::ImportNotLoaded, Rule::RuleMatchesNothing];

/// Each runs the audit, so the search for what is sound ends here, and what is left is not offered.
const MOST_TRIALS: usize = 48;

pub(crate) struct Trial<'a> {
    /// As it is with `base`.
    pub(super) subject: &'a Subject<'a>,
    request: &'a Request,
    base: Patch,
    findings: OnceCell<Vec<Finding>>,
    generated: RefCell<HashMap<PathBuf, Vec<Range<usize>>>>,
}

impl<'a> Trial<'a> {
    pub(crate) fn new(subject: &'a Subject<'a>, request: &'a Request, base: Patch) -> Self {
        Self { subject, request, base, findings: OnceCell::new(), generated: RefCell::default() }
    }

    /// Whether the edits can be made, and touch only what is the user's to edit.
    pub(super) fn allows(&self, edits: &[Edit]) -> bool {
        let paths: HashSet<&Path> = edits.iter().map(|edit| edit.path.as_path()).collect();
        edits.iter().all(|edit| !self.is_generated(edit))
            && paths.into_iter().all(|path| self.is_the_users(path))
            && self.base.changes(edits).is_ok()
    }

    /// Of edits that are allowed; `None` if they are at odds with one another.
    pub(super) fn patch<'e>(&self, edits: impl IntoIterator<Item = &'e Edit>) -> Option<Patch> {
        Some(self.base.with(self.base.changes(edits).ok()?))
    }

    /// A project's link must not lead an edit out of it.
    fn is_the_users(&self, path: &Path) -> bool {
        let Subject { root, .. } = self.subject;
        let is_private = path.starts_with(&self.subject.env.claude_dir)
            || (!self.subject.is_project_only && path.starts_with(&self.subject.workspace.memory.folder));
        let is_inside = |real: PathBuf| real.starts_with(root) && !real.starts_with(root.join(".git"));
        is_private || self.base.place_of(path).is_ok_and(is_inside)
    }

    fn is_generated(&self, edit: &Edit) -> bool {
        let Some(document) = self.subject.document(&edit.path) else { return false };
        let mut known = self.generated.borrow_mut();
        let blocks = known.entry(edit.path.clone()).or_insert_with(|| generated::ranges(document));
        match &edit.action {
            Action::Replace(range, _) => generated::touches(blocks, range),
            _ => blocks.contains(&(0..document.source.len())),
        }
    }

    pub(super) fn startup_workspace(&self, patch: &Patch) -> Workspace {
        self.workspace(patch, &Request { startup_only: true, ..self.request.clone() })
    }

    /// What `budget` would give with the patch.
    pub(crate) fn load(&self, startup: Startup, patch: &Patch) -> Load {
        recount::sums(Startup { workspace: &self.startup_workspace(patch), ..startup }).0
    }

    fn workspace(&self, patch: &Patch, request: &Request) -> Workspace {
        let audit::Request { env, facts, workspace, .. } = self.subject.request;
        Workspace::load(patch, env, &workspace.cwd, facts.startup(None), request, &mut Notices::default())
    }

    /// Looks at the subject as the patch would leave it.
    pub(super) fn with<T>(&self, patch: &Patch, look: impl FnOnce(&Subject) -> T) -> T {
        let known = self.subject.workspace.nested_files.paths.iter().chain(patch.files().keys());
        let request = Request { known_files: Some(known.cloned().collect()), ..self.request.clone() };
        let workspace = self.workspace(patch, &request);
        look(&Subject::new(audit::Request { tree: patch, workspace: &workspace, ..self.subject.request }))
    }

    pub(super) fn is_harmless(&self, patch: &Patch) -> bool {
        let is_compared = |rule| !UNAFFECTED.contains(&rule) && !EXPECTED.contains(&rule);
        let before = self.findings.get_or_init(|| findings(self.subject, &is_compared));
        if patch.files().keys().all(|path| path.ends_with("settings.local.json")) {
            return true;
        }
        // Only changes that were made for the purpose give an order a path, or take a skill out of the listing.
        let is_meant = |kind| matches!(kind, LossKind::FragileOrder | LossKind::LostDescription);
        self.with(patch, |after| {
            losses::between(self.subject, after).iter().all(|loss| is_meant(loss.kind))
                && !has_new(before, &findings(after, &is_compared), patch)
        })
    }
}

pub(super) fn findings(subject: &Subject, is_wanted: &dyn Fn(Rule) -> bool) -> Vec<Finding> {
    let checked = audit::check(subject, is_wanted, &mut Notices::default());
    checked.into_iter().flat_map(|checked| checked.found).map(|found| found.finding).collect()
}

/// A finding that only moved with its text, or only changed its figures, is not new.
pub(super) fn has_new(before: &[Finding], after: &[Finding], patch: &Patch) -> bool {
    let made = patch.files().iter().filter(|(_, contents)| contents.before.is_none());
    let made: HashSet<FilePath> = made.map(|(path, _)| FilePath::of(path)).collect();
    let key = |finding: &Finding| {
        let is_of_reference = OF_A_REFERENCE.contains(&finding.rule);
        (finding.rule, if is_of_reference { finding.message.to_string() } else { finding.path.to_string() })
    };
    let mut worst: HashMap<_, Severity> = HashMap::new();
    before
        .iter()
        .for_each(|old| _ = worst.entry(key(old)).and_modify(|it| *it = old.severity.max(*it)).or_insert(old.severity));
    let may_have_moved = |new: &Finding| made.contains(&new.path) && !OF_A_REFERENCE.contains(&new.rule);
    let is_known = |new: &Finding| may_have_moved(new) || worst.get(&key(new)).is_some_and(|old| *old >= new.severity);
    let count = |all: &[Finding], rule: Rule, least: Severity| {
        all.iter().filter(|it| it.rule == rule && it.severity >= least).count()
    };
    let kinds: BTreeSet<(Rule, Severity)> = after.iter().map(|finding| (finding.rule, finding.severity)).collect();
    !after.iter().all(is_known)
        || kinds.into_iter().any(|(rule, least)| count(after, rule, least) > count(before, rule, least))
}

/// The items that are sound together, the earlier ones preferred. Most are, so all are tried at once and then by halves.
pub(super) fn sift<T: Copy>(items: &[T], are_sound: &dyn Fn(&[T]) -> bool) -> Vec<T> {
    let (mut kept, mut waiting) = (Vec::new(), vec![items]);
    for _ in 0..MOST_TRIALS {
        let Some(part) = waiting.pop().filter(|part| !part.is_empty()) else { break };
        let with_it = [&kept, part].concat();
        if are_sound(&with_it) {
            kept = with_it;
        } else if part.len() > 1 {
            let (first, second) = part.split_at(part.len() / 2);
            waiting.extend([second, first]);
        }
    }
    kept
}
