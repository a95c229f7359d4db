use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::mentions::{has_extension, prose_words};
use crate::audit::subject::AuditSubject;
use crate::model::message::named;
use crate::model::{Message, paths};
use crate::patch::FileEdit;
use crate::prose::document::ProseDocument;
use crate::prose::outline::range_of;
use crate::read::audience::Audience;
use crate::read::workspace::instructions::FailedImport;
use crate::read::workspace::tree::Node;
use crate::read::workspace::{Load, SkipCause, Supplier};
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::ImportNotLoaded,
    severity: Severity::Error,
    summary: "An `@path` import that brings nothing",
    what: "An import of a file that is missing, more than four imports deep, outside the working directory, of an \
        extension that Claude Code refuses, followed by punctuation that becomes part of its name, \
        or without a space before it. Package names, \
        handles and missing files that git ignores are left alone. Codex follows no import, so for it \
           every import of a Markdown file is one.",
    why: "Claude Code skips such an import without a word. The model sees only the `@path` text, and none of the file.",
    example: "The scripts are in @package.json, so use those.",
    instead: "Use the scripts in @package.json",
    find,
};

const GLUED_HELP: &str = "put a space before the @, or drop the @ if you only point to the file";
const PRIVATE_HELP: &str = "drop the @: the file may be private, and a working import would send it in every session";

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let check = |import: &FailedImport| {
        let document = subject.document(&import.importer.path).filter(|document| document.is_markdown)?;
        let (help, severity) = advice(subject, import).filter(|_| !import.is_in_code)?;
        let reason = subject.workspace.reason(&Load::Never(import.cause.clone()))?;
        let message = message!("{} is not loaded: {}", named(format!("@{}", import.written)), reason);
        let is_readable = matches!(subject.tree.node(&import.target), Some(Node::File { bytes }) if bytes < 1 << 20);
        // A file outside the project is not opened merely because the project names it.
        let bytes = (is_readable && import.target.starts_with(&subject.root))
            .then(|| subject.tree.read(&import.target).ok())
            .flatten();
        let tokens = bytes.map(|bytes| subject.tokens(&String::from_utf8_lossy(&bytes)));
        let mention = mention(document, import);
        let place = FindingPlace::at(document, mention.clone().unwrap_or(document.line_range(import.importer.line)));
        let repair = mention.and_then(|mention| repair(document, mention, &import.cause));
        let is_private = repair.is_some() && is_more_private(subject, document, &import.target);
        let (help, repair) = if is_private { (PRIVATE_HELP.into(), None) } else { (help, repair) };
        let draft = place.report(message, RemedyKind::Update, help).severity(severity).mend(repair);
        Some(if import.cause == SkipCause::Missing { draft } else { draft.stake(tokens) })
    };
    let follows_imports = subject.facts.startup(None).import_depth > 0;
    let glued = subject.instructions().filter(|_| follows_imports).flat_map(|document| glued(subject, document));
    subject.workspace.failed_imports.iter().filter_map(check).chain(glued).collect()
}

/// An `@` without a space before it starts no import, as in "(@a.md)" and "详见@a.md".
fn glued(subject: &AuditSubject, document: &ProseDocument) -> Vec<DraftFinding> {
    let check = |word: &str| {
        let range = range_of(word, &document.source);
        let before = document.source[..range.start].chars().next_back()?;
        let target = document.real_path.parent()?.join(word.strip_prefix('@').filter(|name| name.ends_with(".md"))?);
        let is_glued = before == '(' || (!before.is_ascii() && !before.is_whitespace());
        let is_left_out = |path: PathBuf| subject.document(&path).is_none();
        (is_glued && subject.tree.real_path(&target).is_some_and(is_left_out)).then(|| {
            let message = message!("{} is not loaded: an import needs a space before it", named(word));
            let (help, spacing) = if is_more_private(subject, document, &target) {
                (PRIVATE_HELP, None)
            } else {
                (GLUED_HELP, Some(document.replace(range.start..range.start, " ")))
            };
            FindingPlace::at(document, range)
                .report(message, RemedyKind::Update, help)
                .severity(Severity::Warning)
                .mend(spacing)
        })
    };
    let passages = document.outline.passages.iter().filter(|passage| passage.is_prose());
    passages.flat_map(|passage| prose_words(document, &passage.range)).filter_map(check).collect()
}

/// Whether fewer people get the target than the document, or it has the hidden name that keys are kept under.
fn is_more_private(subject: &AuditSubject, document: &ProseDocument, target: &Path) -> bool {
    let real = subject.tree.real_path(target).unwrap_or_else(|| target.to_owned());
    let is_hidden = paths::file_name(&paths::text(&real)).starts_with('.');
    let is_shared = matches!(subject.audience_of(&real), Audience::Shared(_));
    is_hidden || (!is_shared && document.origin != Supplier::User)
}

fn mention(document: &ProseDocument, import: &FailedImport) -> Option<Range<usize>> {
    let line = document.line_range(import.importer.line);
    let mention = format!("@{}", import.written);
    document.text(&line).find(&mention).map(|at| line.start + at..line.start + at + mention.len())
}

/// A line number after the name may mean that only a pointer was wanted.
fn repair(document: &ProseDocument, mention: Range<usize>, cause: &SkipCause) -> Option<FileEdit> {
    let (at, text) = match cause {
        SkipCause::Punctuation(marks) if !marks.starts_with(':') || marks == ":" => (mention.end - marks.len(), " "),
        SkipCause::FirstCharacter => (mention.start + 1, "./"),
        _ => return None,
    };
    Some(document.replace(at..at, text))
}

/// Gives `None` when the mention was probably not meant as an import, or its failure is as intended.
fn advice(subject: &AuditSubject, import: &FailedImport) -> Option<(Message, Severity)> {
    let is_personal = import.written.starts_with("~/") && import.importer.path.starts_with(&subject.root);
    let help = match &import.cause {
        // Each member of a team may have the file or not.
        SkipCause::Missing | SkipCause::External if is_personal && subject.is_project_only => return None,
        SkipCause::Missing if is_personal => return Some(("create the file if you want it".into(), Severity::Note)),
        SkipCause::Missing
            if subject.document(&subject.root.join(&import.written)).is_some_and(ProseDocument::is_always_loaded) =>
        {
            return Some(("drop the @: the file that you mean loads without it".into(), Severity::Note));
        }
        SkipCause::Missing => return for_missing(subject, import).map(|help| (help, Severity::Error)),
        SkipCause::Folder if import.written.contains('/') => {
            return Some(("import each file, or drop the @ if you only point to it".into(), Severity::Note));
        }
        SkipCause::External => {
            let help = "approve external imports when Claude Code asks, or bring the file into the folder";
            return Some((help.into(), Severity::Warning));
        }
        SkipCause::NoImports => {
            return Some(("copy the text in, or drop the @ and say when to read the file".into(), Severity::Warning));
        }
        SkipCause::TooDeep(_) => "import it from a file nearer to CLAUDE.md",
        SkipCause::Extension => {
            "copy what matters into a .md file, or drop the @ and let the model read it when needed"
        }
        SkipCause::Punctuation(_) => "put a space after the name, or end the line with it",
        SkipCause::FirstCharacter => "write ./ before the name",
        SkipCause::TooLarge(_) | SkipCause::Unreadable(_) => "import a smaller, readable file",
        _ => return None,
    };
    Some((help.into(), Severity::Error))
}

fn for_missing(subject: &AuditSubject, import: &FailedImport) -> Option<Message> {
    let written = import.written.trim_end_matches(|character: char| !character.is_alphanumeric());
    if written == import.written && subject.exists(&import.target.with_added_extension("md")) {
        return Some(message!("did you mean {}? An import needs the whole name", named(format!("@{written}.md"))));
    }
    if written.ends_with("/*.md") && import.target.parent().is_some_and(|folder| subject.exists(folder)) {
        return Some("an import takes no pattern: name each file, or move them to .claude/rules".into());
    }
    // `@chart.js` is a library.
    let is_library =
        written.ends_with(".js") && !written.contains('/') && subject.project.paths_named(written).is_empty();
    let is_path = has_extension(written) || written.starts_with("./") || written.starts_with("../");
    let is_pattern = written.contains(['*', '<', '{', '$', '[']) || written.contains("path/to");
    // `@/lib/api.ts` is a bundler's alias.
    let is_alias = written.starts_with('/') && !written.ends_with(".md");
    let relative = subject.project.listing().relative(&import.target);
    let is_optional = written.contains(".local.")
        || relative.as_ref().is_some_and(|path| {
            subject.project.listing().ignores(path) || subject.project.listing().is_in_empty_folder(path)
        });
    if !is_path || is_pattern || is_alias || is_library || is_optional {
        return None;
    }
    let folder = import.importer.path.parent()?;
    let from_root = written.trim_start_matches("./").trim_start_matches('/');
    let respelt = relative.as_ref().and_then(|path| subject.project.respelt(path));
    let meant = match subject.project.paths_named(paths::file_name(written)) {
        _ if respelt.is_some() => respelt,
        _ if subject.exists(&subject.root.join(from_root)) => Some(from_root),
        [only] if paths::file_name(only) == paths::file_name(written) => Some(only.as_str()),
        _ => None,
    };
    let depth = subject.project.listing().relative(folder).map_or(0, |folder| folder.split('/').count());
    Some(match meant.filter(|_| folder.starts_with(&subject.root)) {
        Some(path) => {
            let below = paths::below(&paths::text(&subject.root.join(path)), &paths::text(folder));
            let spelling = below.unwrap_or_else(|| format!("{}{path}", "../".repeat(depth)));
            let reason = if depth > 0 { " An import starts from the folder of its own file" } else { "" };
            message!("did you mean {}?{}", named(format!("@{spelling}")), reason)
        }
        None => "correct the path, or delete the import".into(),
    })
}
