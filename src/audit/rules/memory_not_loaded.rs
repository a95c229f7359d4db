use std::collections::BTreeSet;
use std::path::Path;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::message::named_path;
use crate::model::{Message, Notices, paths};
use crate::read::files;
use crate::read::project_facts::stores::Store;
use crate::read::workspace::SkipCause;
use crate::read::workspace::repository::{project_folder_name, project_root};
use crate::report::audit::{AuditRule, RemedyKind, Severity};
use crate::timeline::Loader;

pub(super) const CHECK: Check = Check {
    rule: AuditRule::MemoryNotLoaded,
    severity: Severity::Warning,
    summary: "Memory that this project will not get",
    what: "A memory index that exists while auto memory is switched off, and one that is filed elsewhere: under a path \
        that is gone and had this project's name or its files, under a subfolder or worktree of the project, or in \
        the usual place after `autoMemoryDirectory` moved it.",
    why: "Claude Code files memory by the project's path. After a move or a renaming it starts an empty memory, and \
        says nothing of the old one.",
    example: "~/.claude/projects/-home-me-old-shop/memory/MEMORY.md\n(the project is now ~/code/shop)",
    instead: "~/.claude/projects/-home-me-code-shop/memory/MEMORY.md",
    find,
};

/// A renamed project is known by this many of the files that its sessions worked on.
const FEWEST_SHARED_FILES: usize = 3;
const MOST_LINES_READ: usize = 1000;

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let mut drafts = Vec::new();
    if let Some(index) = subject.index().filter(|index| !index.source.trim().is_empty())
        && let Some(SkipCause::SwitchedOff(switch)) = index.load.cause()
    {
        let message = message!("this memory is not loaded: {} turns it off", switch);
        let help = "switch memory on again, or move what still matters into CLAUDE.md";
        drafts.push(
            FindingPlace::line(index, 1).report(message, RemedyKind::Update, help).stake(subject.tokens(&index.source)),
        );
    }
    if !subject.is_project_only && subject.workspace.memory.off.is_none() {
        drafts.extend(Store::all(subject.env).iter().filter_map(|store| stranded(subject, store)));
    }
    drafts
}

fn stranded(subject: &AuditSubject, store: &Store) -> Option<DraftFinding> {
    let folder = &subject.workspace.memory.folder;
    let text = files::read_text(&store.index).ok().filter(|text| !text.trim().is_empty())?;
    // The two may be one folder through a link, or the notes were copied over.
    if store.index.starts_with(folder) || subject.index().is_some_and(|index| index.source.contains(text.trim())) {
        return None;
    }
    let cause = why_ours(subject, store)?;
    let first = text.lines().next().unwrap_or_default();
    let message = message!("this project does not get this memory: {}", cause);
    let (fix, verb) = if subject.index().is_some() { (RemedyKind::Merge, "merge") } else { (RemedyKind::Move, "move") };
    let help = message!("{} its files into {}", verb, named_path(subject.short(folder)));
    Some(
        FindingPlace::quoting(&store.index, 1, first, 0..first.len())
            .report(message, fix, help)
            .stake(subject.tokens(&text)),
    )
}

fn why_ours(subject: &AuditSubject, store: &Store) -> Option<Message> {
    let project = project_root(&subject.workspace.cwd);
    if store.name == project_folder_name(&paths::text(&project)) {
        return Some("autoMemoryDirectory names another folder".into());
    }
    if let Some(living) = store.living_project() {
        return (project_root(&living) == project)
            .then(|| message!("it is filed under {}", named_path(subject.short(&living))));
    }
    let own_name = project_folder_name(&project.file_name()?.to_string_lossy());
    let Some(former) = store.recorded_project() else {
        let is_namesake = own_name.contains(char::is_alphanumeric) && store.name.ends_with(&format!("-{own_name}"));
        return is_namesake.then(|| "it is filed under a former path of the same name".into());
    };
    let is_ours = Some(paths::file_name(&former)) == project.file_name()?.to_str()
        || worked_on_our_files(subject, store, &former);
    (is_ours && !subject.exists(Path::new(&former)))
        .then(|| message!("it is filed under the former path {}", named_path(&former)))
}

fn worked_on_our_files(subject: &AuditSubject, store: &Store, former: &str) -> bool {
    let mut touched = BTreeSet::new();
    let loader = Loader { last_line: Some(MOST_LINES_READ), ..Loader::new(subject.facts) };
    for session in store.sessions().iter().take(3) {
        let Ok(timeline) = loader.conversation(session, &mut Notices::default()) else { continue };
        let files = timeline.file_uses().filter_map(|used| paths::below(&used.path, former));
        // Every project has a README.md and a package.json.
        touched.extend(files.filter(|file| file.contains('/') && !file.starts_with('.')));
    }
    let here = touched.iter().filter(|file| subject.exists(&subject.root.join(file))).count();
    here >= FEWEST_SHARED_FILES && here * 4 >= touched.len() * 3
}
