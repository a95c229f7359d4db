use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::mentions::{self, has_extension};
use crate::audit::subject::AuditSubject;
use crate::model::message::named_path;
use crate::model::paths;
use crate::model::text::is_among;
use crate::patch::FileEdit;
use crate::prose::document::ProseDocument;
use crate::prose::orders;
use crate::prose::outline::{PassageForm, range_of};
use crate::prose::wording::slip_of;
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::StalePath,
    severity: Severity::Warning,
    summary: "A file or folder that no longer exists",
    what: "A path in a link, a code span, a sentence, a shell block or a folder tree that is not in the project. A \
        hint needs evidence: git saw the file renamed, or the name is a slip of one letter, of case or of `’` for \
        `'`. Paths that git ignores, patterns, examples and files that the text says to create are left alone. A bare \
        name is reported only if it is misspelt, git saw it removed, or the text says to read it. Skills, commands, \
        agents and memory may speak of other projects or of the past, so there it takes more evidence. A path that a \
        long history never saw may be a plan, and is a note.",
    why: "The model trusts the path, fails to open it and searches, or creates the file again in its old place.",
    example: "Rounding lives in `src/money.ts`.",
    instead: "Rounding lives in `src/pay/money.ts`.",
    find,
};

/// Folders that any project may have had.
const USUAL_FOLDERS: &str = "src lib app apps docs doc notes test tests spec scripts config packages crates api server \
    backend frontend web db migrations tools cmd internal pkg services components utils infra deploy legacy .claude .github";
/// Folders that tools make.
const MADE_FOLDERS: &str = "node_modules dist build target out obj coverage vendor venv .venv .git .next tmp temp logs";
/// What stands for any name: as a whole part of a path, and as a word in one.
const MADE_UP_NAMES: &str = "path x X file filename example module component";
const MADE_UP_WORDS: &str = "my your some foo bar baz xx xxx yyyy nnn name feature";
/// This many files are searched for a like name.
const MOST_NEIGHBOURS: usize = 300;

/// How sure it is that the text means a path of this project.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PathKind {
    Link,
    Code,
    Prose,
}

struct PathMention {
    range: Range<usize>,
    path: String,
    kind: PathKind,
}

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let mut drafts = Vec::new();
    for document in subject.about_project() {
        let (mut reported, mentions) = (HashSet::new(), mentioned(subject, document));
        for mention in &mentions {
            if !reported.contains(&mention.path)
                && let Some((draft, new_path)) = judge(subject, document, mention)
            {
                let others = mentions.iter().filter(|other| new_path.is_some() && other.path == mention.path);
                let stale = others.filter(|other| judge(subject, document, other).is_some());
                drafts.push(draft.mend(stale.flat_map(|other| renaming(document, other, new_path.as_deref()))));
                reported.insert(&mention.path);
            }
        }
        drafts.extend(super::stale_tree::find(subject, document));
    }
    drafts
}

/// A link may spell the path twice, as its label and as its target.
fn renaming(document: &ProseDocument, mention: &PathMention, new_path: Option<&str>) -> Vec<FileEdit> {
    let old = mention.path.trim_end_matches('/');
    // A ban on the old file is no ban on the one that replaced it.
    let is_banned = orders::forbids(&document.prose(&document.sentence_at(mention.range.start)));
    let new = new_path.filter(|new| !is_banned && (mention.kind == PathKind::Code || !new.contains(' ')));
    let places = document.text(&mention.range).match_indices(old).map(|(at, _)| mention.range.start + at);
    places.filter_map(|start| Some(document.replace(start..start + old.len(), new?))).collect()
}

fn mentioned(subject: &AuditSubject, document: &ProseDocument) -> Vec<PathMention> {
    let outline = &document.outline;
    let written = |text: &str, kind| {
        Some(PathMention { range: range_of(text, &document.source), path: as_path(text, subject)?, kind })
    };
    // The links of memory are `dead-link`'s.
    let links = outline.links.iter().filter(|link| !link.is_wiki && !document.is_memory());
    let links = links.filter_map(|link| {
        Some(PathMention { range: link.range.clone(), path: as_path(&link.file()?, subject)?, kind: PathKind::Link })
    });
    let spans = outline.spans.iter().filter(|span| !outline.is_in_link(span.start)).map(|span| document.text(span));
    let scripts: Vec<&str> = mentions::commands(document).iter().filter_map(mentions::script).collect();
    let prose = outline.passages.iter().filter(|passage| !matches!(passage.form, PassageForm::Code { .. }));
    let words = prose
        .flat_map(|passage| mentions::prose_words(document, &passage.range))
        .filter(|word| word.trim_end_matches('/').contains('/') && (has_extension(word) || word.ends_with('/')));
    let mut all: Vec<PathMention> = links
        .chain(spans.chain(scripts).filter_map(|text| written(text, PathKind::Code)))
        .chain(words.filter_map(|word| written(word, PathKind::Prose)))
        .collect();
    all.sort_by_key(|mention| mention.range.start);
    all
}

/// The relative path that a text spells, without a line number or an anchor.
fn as_path(text: &str, subject: &AuditSubject) -> Option<String> {
    let text = paths::below(text, &paths::text(&subject.root)).unwrap_or_else(|| text.replace('\\', "/"));
    let path = text.split([':', '#']).next()?.trim_start_matches("./");
    let is_plain = |character: char| {
        character.is_alphanumeric()
            || "/._-'’ []()".contains(character)
            || (!character.is_ascii() && !"…→".contains(character))
    };
    let is_one_path = path
        .split_once(' ')
        .is_none_or(|(first, rest)| !has_extension(first) && !rest.contains(['/', '-']) && has_extension(rest));
    let is_path =
        (path.contains('/') || has_extension(path)) && !path.starts_with(['/', '-']) && has_only_routes(path, subject);
    (is_path && is_one_path && path.len() < 256 && path.chars().all(is_plain)).then(|| path.to_owned())
}

/// Web frameworks name folders `[id]` and `(shop)`. Anywhere else, brackets mark a placeholder or a call.
fn has_only_routes(path: &str, subject: &AuditSubject) -> bool {
    let is_route = |(position, part): (usize, &str)| {
        let is_enclosed = [('[', ']'), ('(', ')')].iter().any(|&(open, close)| {
            part.starts_with(open) && (part.ends_with(close) || part.contains(&format!("{close}.")))
        });
        let is_in_routes = path.split('/').take(position).any(|folder| is_among(folder, "app pages routes"));
        let is_usual = ["[id]", "[slug]", "[...", "[[", "("].iter().any(|start| part.starts_with(start));
        is_enclosed && is_in_routes && (is_usual || !subject.project.paths_named(part).is_empty())
    };
    let mut odd =
        path.split('/').enumerate().filter(|(_, part)| part.contains(['[', ']', '(', ')']) || part.contains("..."));
    odd.all(is_route)
}

/// The finding, and what to write instead if git saw the path renamed.
fn judge(
    subject: &AuditSubject,
    document: &ProseDocument,
    mention: &PathMention,
) -> Option<(DraftFinding, Option<String>)> {
    let path = mention.path.trim_end_matches('/');
    let own_folder = document.real_path.parent()?;
    let bases = [own_folder, document.path.parent()?, &document.base, &subject.root];
    if bases.iter().any(|base| subject.exists(&base.join(path))) || !subject.project.listing().is_complete {
        return None;
    }
    let readings: Vec<String> = bases.iter().filter_map(|base| subject.within_project(base, path)).collect();
    let listing = subject.project.listing();
    let is_unknowable = |reading: &String| listing.ignores(reading) || listing.is_in_empty_folder(reading);
    if readings.is_empty() || readings.iter().any(is_unknowable) || is_there_in_other_words(subject, path) {
        return None;
    }
    let place = || FindingPlace::at(document, mention.range.clone());
    let missing = message!("{} does not exist", named_path(&mention.path));
    if mentions::is_said_absent(document, &mention.range) {
        return None;
    }
    // A bare name is its neighbour's, where the reader would look.
    let own_reading = subject
        .within_project(own_folder, path)
        .filter(|_| document.is_instructions() || mention.kind == PathKind::Link);
    let spellings = if path.contains('/') { &readings[..] } else { own_reading.as_slice() };
    let respelt = spellings.iter().find_map(|reading| subject.project.respelt(reading));
    let is_named =
        || path.contains('/') || (has_extension(path) && !mentions::is_hypothetical(document, &mention.range));
    if let Some(real) = respelt.filter(|_| is_named()) {
        return Some((place().report(missing, RemedyKind::Update, message!("it is spelt {}", named_path(real))), None));
    }
    // A bare name may be any project's, or no file at all: `docs/` is also a prefix for branches.
    let is_specific = path.contains('/')
        || (document.is_instructions()
            && (has_extension(path) || !mentions::is_hypothetical(document, &mention.range)));
    let was_removed = (is_specific || mention.kind == PathKind::Link)
        && readings.iter().any(|reading| subject.project.was_removed(reading));
    let is_claimed = || {
        !is_placeholder(path)
            && is_claim(subject, document, mention, &readings)
            && !mentions::is_hypothetical(document, &mention.range)
    };
    if !was_removed && !is_claimed() {
        return None;
    }
    let message = if was_removed { message!("{} no longer exists", named_path(&mention.path)) } else { missing };
    let renamed = bases.iter().find_map(|base| {
        let new = subject.project.renamed(&subject.within_project(base, path)?)?;
        Some(paths::relative(&paths::text(&subject.root.join(new)), &paths::text(base)))
    });
    let successor = successor(subject, spellings).filter(|_| !was_removed);
    let help = match (&renamed, successor) {
        (Some(new), _) => message!("git saw it renamed to {}", named_path(new)),
        (_, Some(other)) => message!("did you mean {}?", named_path(other)),
        _ => "name the path that took its place, or delete the line".into(),
    };
    let draft = place().report(message, RemedyKind::Update, help);
    let has_namesake = || subject.project.paths_named(paths::file_name(path)).len() == 1;
    // What a long history never saw, and nothing resembles, may be a plan or one person's own file.
    let is_likely =
        || document.is_instructions() && (successor.is_some() || has_namesake() || !subject.project.has_long_history());
    let is_sure = !document.is_memory() && (was_removed || mention.kind == PathKind::Link || is_likely());
    Some((if is_sure { draft } else { draft.severity(Severity::Note) }, renamed))
}

/// People write a path from the package that they have in mind, or as code imports it.
pub(super) fn is_there_in_other_words(subject: &AuditSubject, path: &str) -> bool {
    let tail = path.trim_start_matches("../");
    let stem = tail.strip_suffix(".js").unwrap_or(tail);
    let endings = ["", ".example", ".sample", ".template", ".dist"].iter().map(|ending| format!("{tail}{ending}"));
    let sources =
        ["ts", "tsx", "js", "jsx", "py", "go", "rs", "md", "vue"].iter().map(|ending| format!("{stem}.{ending}"));
    endings.chain(sources).any(|spelling| subject.project.has_path_ending(&spelling))
}

pub(super) fn is_placeholder(path: &str) -> bool {
    let is_generic = |part: &str| {
        let stem = part.split('.').next().unwrap_or_default();
        let is_made_up = |word: &str| {
            is_among(&word.to_lowercase(), MADE_UP_WORDS)
                || ["YYYY", "NN", "XX", "Xxx"].iter().any(|mark| word.contains(mark))
        };
        let is_mine = ["My", "Your", "my"]
            .iter()
            .any(|start| stem.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_uppercase)));
        is_among(part, MADE_FOLDERS)
            || is_among(stem, MADE_UP_NAMES)
            || stem.split(['-', '_']).any(is_made_up)
            || is_mine
            || stem.ends_with("Name")
            || part.contains(".local")
    };
    path.split('/').any(is_generic)
}

/// Whether the shape of a missing path, with no history behind it, is enough to say that it should be here.
fn is_claim(subject: &AuditSubject, document: &ProseDocument, mention: &PathMention, readings: &[String]) -> bool {
    let path = mention.path.as_str();
    if mention.kind == PathKind::Link {
        return has_extension(path) || path.ends_with('/');
    }
    let is_sent_there = || document.is_instructions() && mentions::is_pointed_to(document, &mention.range);
    let Some((top, rest)) = path.split_once('/') else {
        return path.ends_with(".md") && subject.project.paths_named(path).is_empty() && is_sent_there();
    };
    if !has_extension(path) && !path.ends_with('/') {
        return subject.exists(&document.base.join(paths::parent(path))) && top != ".." && is_sent_there();
    }
    let is_folder = |folder: &Path| subject.exists(folder);
    if !document.is_instructions() && !document.is_memory() {
        let is_deep = |reading: &&String| reading.matches('/').count() > 1;
        let has_folder = |reading: &String| is_folder(&subject.root.join(paths::parent(reading)));
        return has_extension(path) && readings.iter().filter(is_deep).any(has_folder);
    }
    let is_anchored = top != ".." && [&document.base, &subject.root].iter().any(|base| is_folder(&base.join(top)));
    // A first part with a dash or a dot may be another repository, or a package.
    let is_plain_folder = || top.chars().all(char::is_alphabetic) && has_extension(path) && is_sent_there();
    !rest.is_empty()
        && (is_anchored || (document.is_instructions() && is_among(top, USUAL_FOLDERS)) || is_plain_folder())
}

/// The one file with this name whose path holds all the same folders and more, or else a slip in the same folder.
fn successor<'a>(subject: &'a AuditSubject, readings: &[String]) -> Option<&'a str> {
    let name = paths::file_name(readings.first()?);
    let holds = |path: &str, reading: &String| {
        let mut parts = path.split('/');
        reading.contains('/') && reading.split('/').all(|part| parts.any(|own| own == part))
    };
    if let [only] = subject.project.paths_named(name)
        && readings.iter().any(|reading| holds(only, reading))
    {
        return Some(only);
    }
    readings.iter().find_map(|reading| {
        let folder = paths::parent(reading);
        let below = subject.project.listing().files_below(folder).iter().take(MOST_NEIGHBOURS);
        let siblings: Vec<&String> = below.filter(|file| paths::parent(file) == folder).collect();
        let like = slip_of(name, siblings.iter().map(|file| paths::file_name(file)))?;
        siblings.into_iter().find(|file| paths::file_name(file) == like).map(String::as_str)
    })
}
