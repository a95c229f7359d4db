use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::subject::AuditSubject;
use crate::model::message::{named, named_path};
use crate::model::{Message, paths};
use crate::patch::{FileChange, FileEdit};
use crate::prose::document::{DocumentKind, ProseDocument};
use crate::prose::links;
use crate::prose::wording::Wording;
use crate::read::workspace::front_matter::FrontMatter;
use crate::read::workspace::{SkipCause, document};
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::SkillNotDiscovered,
    severity: Severity::Error,
    summary: "A skill in a layout that Claude Code does not read",
    what: "A flat file in `.claude/skills`, a `SKILL.md` one folder too deep, or under another name, such as `skill.md`, and a \
        link in its place that leads to nothing. A file \
        without front matter that another file points to is taken for a plain document. A skill or command that \
        loses its name to another is a note.",
    why: "Claude Code lists exactly `skills/NAME/SKILL.md`. Anything else is passed over without a word.",
    example: ".claude/skills/release.md",
    instead: ".claude/skills/release/SKILL.md",
    find,
};

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let named_files = LazyCell::new(|| {
        let is_break = |character: char| !character.is_alphanumeric() && !"-_.".contains(character);
        let words = subject.documents.iter().flat_map(|document| document.source.split(is_break));
        words.map(|word| word.trim_end_matches('.')).filter(|word| word.ends_with(".md")).collect::<HashSet<_>>()
    });
    let check = |document: &ProseDocument| {
        let reason = subject.workspace.reason(&document.load)?;
        let report = |help: Message| {
            let message = message!("{} is not listed: {}", named(&document.name), reason);
            FindingPlace::line(document, 1)
                .report(message, RemedyKind::Move, help)
                .stake(subject.tokens(document.body()))
        };
        match document.load.cause()? {
            SkipCause::Misplaced(_) if !is_plain_document(document, &named_files) => {
                let skills = document.path.ancestors().find(|folder| folder.ends_with("skills"))?;
                Some(report(move_it(subject, skills, &document.name)).mend(moving(subject, document, skills)))
            }
            SkipCause::Shadowed(_) => {
                Some(report("rename one of the two, or delete this one".into()).severity(Severity::Note))
            }
            _ => None,
        }
    };
    subject
        .documents
        .iter()
        .filter(|document| matches!(document.kind, DocumentKind::Skill | DocumentKind::Command))
        .filter_map(check)
        .chain(misnamed(subject))
        .chain(dangling(subject))
        .collect()
}

/// Only a file that stands alone can move: a folder too deep has files of its own around it.
fn moving(subject: &AuditSubject, skill: &ProseDocument, skills: &Path) -> Vec<FileEdit> {
    let folder = skills.join(&skill.name);
    let is_alone = skill.path.parent().is_some_and(|own| own == skills || own == folder);
    if !is_alone || skill.path.is_symlink() {
        return Vec::new();
    }
    let [old, new] =
        [&skill.path, &folder.join("SKILL.md")].map(|path| paths::relative(&paths::text(path), &paths::text(skills)));
    let (old, new) = (format!("skills/{old}"), format!("skills/{new}"));
    let others =
        subject.documents.iter().filter(|other| other.path != skill.path && other.is_project == skill.is_project);
    let mentions = others.flat_map(|other| {
        other.source.match_indices(&old).map(|(at, _)| other.replace(at..at + old.len(), &new)).collect::<Vec<_>>()
    });
    let file = folder.join("SKILL.md");
    let to_files = skill.outline.links.iter().filter(|link| link.file().is_some());
    let retargets =
        to_files.filter_map(|link| links::retargeted(skill, link, subject.tree, &file, &Default::default()));
    let own_links = retargets.map(|(range, target)| skill.replace(range, target));
    own_links.chain(mentions).chain([FileEdit::new(&skill.path, FileChange::Move(file.clone()))]).collect()
}

/// A link into a submodule, or to what git ignores, leads somewhere once the project is set up.
fn dangling(subject: &AuditSubject) -> Vec<DraftFinding> {
    let user = (!subject.is_project_only).then(|| subject.env.claude_dir.clone());
    let homes = user.into_iter().chain([subject.workspace.cwd.join(".claude")]);
    let folders = homes.flat_map(|home| ["skills", "commands", "agents"].map(|name| home.join(name)));
    let inside = folders.flat_map(|folder| subject.tree.children(&folder).into_iter().chain([folder]));
    let check = |link: PathBuf| {
        let written = link.read_link().ok().filter(|_| subject.tree.is_broken_link(&link))?;
        let listing = subject.project.listing();
        let target = subject.within_project(link.parent()?, &paths::text(&written));
        let is_pending = target.is_some_and(|target| listing.ignores(&target) || listing.is_in_empty_folder(&target));
        let message =
            message!("this is not listed: it is a link to {}, which does not exist", named_path(paths::text(&written)));
        let draft =
            FindingPlace::file(&link).report(message, RemedyKind::Update, "point the link at its files, or delete it");
        Some(if is_pending { draft.severity(Severity::Note) } else { draft })
    };
    inside.flat_map(|path| [path.join("SKILL.md"), path]).filter_map(check).collect()
}

/// Skills with another name than SKILL.md, or beside the folder `skills`.
fn misnamed(subject: &AuditSubject) -> Vec<DraftFinding> {
    let dot_folder = subject.workspace.cwd.join(".claude");
    let mut folders = subject.tree.children(&dot_folder.join("skills"));
    folders.retain(|folder| !subject.exists(&folder.join("SKILL.md")));
    folders.extend(subject.tree.children(&dot_folder.join("skill")));
    let check = |folder: &Path| {
        let name = folder.file_name()?.to_string_lossy();
        let meant = ["SKILL.md", "SKILLS.md", "skills.md", "index.md", "README.md", &format!("{name}.md")];
        let is_unread = |path: &PathBuf| subject.document(path).is_none() && !is_set_aside(path);
        let (path, text) = meant.iter().map(|file| folder.join(file)).filter(is_unread).find_map(|path| {
            let text = document::MarkdownFile::new(path.clone(), &subject.tree.read(&path).ok()?).raw;
            FrontMatter::parse(&text).text("description").map(|_| (path, text))
        })?;
        let message = message!("{} is not listed: the client only reads skills/NAME/SKILL.md", named(&name));
        let help = move_it(subject, &dot_folder.join("skills"), &name);
        Some(
            FindingPlace::quoting(&path, 1, "---", 0..3)
                .report(message, RemedyKind::Move, help)
                .stake(subject.tokens(&text)),
        )
    };
    folders.iter().filter_map(|folder| check(folder)).collect()
}

fn move_it(subject: &AuditSubject, skills: &Path, name: &str) -> Message {
    message!("move it to {}", named_path(subject.short(&skills.join(name).join("SKILL.md"))))
}

fn is_set_aside(path: &Path) -> bool {
    path.iter().rev().take_while(|part| *part != "skills" && *part != "skill").any(|part| {
        let part = part.to_string_lossy();
        part.starts_with('_') || Wording::of(&part).has("archive*|disabled|deprecated|template*")
    })
}

fn is_plain_document(document: &ProseDocument, named_files: &HashSet<&str>) -> bool {
    let path = paths::text(&document.path);
    let name = paths::file_name(&path);
    let is_flat = !name.eq_ignore_ascii_case("SKILL.md");
    is_set_aside(&document.path)
        || (is_flat
            && !document.front_matter.is_present()
            && (!document.name.contains(char::is_lowercase) || named_files.contains(name)))
}
