//! Following each sentence to where it stands now. Its words identify it, so that it may be indented or wrapped anew.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{FoundLosses, loss};
use crate::audit::AuditSubject;
use crate::audit::mentions::has_extension;
use crate::model::figure::plural;
use crate::model::message::{named_path, quoted};
use crate::model::paths;
use crate::model::text::{FilePath, Name};
use crate::prose::document::ProseDocument;
use crate::prose::orders;
use crate::prose::outline::{PassageForm, range_of};
use crate::prose::wording::Wording;
use crate::prose::words::is_han;
use crate::read::audience::Audience;
use crate::read::workspace::Load;
use crate::report::budget::{RestructuringLoss, RestructuringLossKind};
use crate::report::trim::{Returns, Unloaded};

const MOST_POINTED_FILES: usize = 500;
const QUOTE_COLUMNS: usize = 70;

/// How the model comes by a text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TextReach {
    /// By following a pointer, or by invoking a skill or an agent.
    Choice,
    Trigger,
    Startup,
}

fn reach(document: &ProseDocument) -> Option<TextReach> {
    match &document.load {
        Load::Never(_) => None,
        _ if document.is_note() => None,
        _ if document.is_always_loaded() => Some(TextReach::Startup),
        _ if document.is_instructions() => Some(TextReach::Trigger),
        _ => Some(TextReach::Choice),
    }
}

/// Where a sentence stands now.
struct Home {
    reach: TextReach,
    path: PathBuf,
    line: usize,
}

/// Also gives the files that were read because a pointer leads to them.
pub(super) fn losses(before: &AuditSubject, after: &AuditSubject) -> (FoundLosses, Vec<ProseDocument>) {
    let is_changed = |document: &ProseDocument, other: &AuditSubject| {
        other.document(&document.path).is_none_or(|own| own.source != document.source || reach(own) != reach(document))
    };
    let changed = before.documents.iter().filter(|document| reach(document).is_some() && is_changed(document, after));
    let sources: Vec<_> = changed.map(|document| (document, sentences(document))).collect();
    let mut search = LossSearch { homes: HashMap::new(), missing: HashSet::new() };
    search.missing = sources.iter().flat_map(|(_, all)| all).map(|(_, words)| words).collect();
    let mut loaded: Vec<&ProseDocument> = after.documents.iter().filter(|document| reach(document).is_some()).collect();
    loaded.sort_by_cached_key(|document| (std::cmp::Reverse(reach(document)), !is_changed(document, before)));
    let (instructions, others): (Vec<&ProseDocument>, Vec<_>) =
        loaded.iter().partition(|it| reach(it) > Some(TextReach::Choice));
    instructions.iter().for_each(|document| search.look_in(document));
    for (document, all) in &sources {
        let imports = all.iter().filter(|(range, _)| document.text(range).contains('@'));
        imports.for_each(|(_, words)| search.look_for_reworded_import(words, after.document(&document.path)));
    }
    let pointed = search.follow_pointers(&loaded, before, after);
    others.iter().for_each(|document| search.look_in(document));
    let losses = sources.iter().flat_map(|(document, all)| judge(document, all, &search.homes, after)).collect();
    let at_startup = sources.iter().filter(|(document, _)| document.is_always_loaded());
    let unloaded = at_startup.flat_map(|(document, all)| unloaded(document, all, &search.homes, before)).collect();
    (FoundLosses { losses, unloaded }, pointed)
}

/// The runs of text under one heading that still exist, and no longer load at startup.
fn unloaded(
    document: &ProseDocument,
    all: &[(Range<usize>, Wording)],
    homes: &HashMap<&Wording, Home>,
    before: &AuditSubject,
) -> Vec<Unloaded> {
    let fate = |(range, words): &(Range<usize>, Wording)| {
        let returns = match homes.get(words)?.reach {
            TextReach::Startup => return None,
            TextReach::Trigger => Returns::Paths,
            TextReach::Choice => Returns::Pointer,
        };
        Some((document.heading_above(range.start), returns))
    };
    let describe = |run: &[(Range<usize>, Wording)]| {
        let ((heading, returns), start) = (fate(&run[0])?, run[0].0.start);
        Some(Unloaded {
            path: FilePath::of(&document.path),
            line: document.line_of(start),
            heading: heading.map(Name::new),
            tokens: before.tokens(&document.source[start..run[run.len() - 1].0.end]),
            returns,
        })
    };
    all.chunk_by(|one, next| fate(one) == fate(next)).filter_map(describe).collect()
}

struct LossSearch<'a> {
    homes: HashMap<&'a Wording, Home>,
    missing: HashSet<&'a Wording>,
}

impl<'a> LossSearch<'a> {
    fn look_in(&mut self, document: &ProseDocument) {
        if !self.missing.is_empty() {
            sentences(document).iter().for_each(|(range, words)| self.settle(words, document, range));
            // Front matter that was misplaced loaded as text, and mending it loses nothing.
            let head = &document.source[..document.source.len() - document.body().len()];
            for line in head.lines().chain([head]) {
                self.settle(&Wording::of(line), document, &range_of(line, &document.source));
            }
        }
    }

    fn settle(&mut self, words: &Wording, document: &ProseDocument, range: &Range<usize>) {
        let reach = reach(document).unwrap_or(TextReach::Choice);
        let home = || Home { reach, path: document.path.clone(), line: document.line_of(range.start) };
        self.homes.extend(self.missing.take(words).map(|words| (words, home())));
    }

    /// A line whose import became a pointer has all its words still, and more.
    fn look_for_reworded_import(&mut self, words: &Wording, document: Option<&ProseDocument>) {
        let Some(document) = document.filter(|_| self.missing.contains(words)) else { return };
        let holds = |other: &Wording| {
            let mut others = other.words();
            words.words().all(|word| others.any(|own| own == word))
        };
        if let Some(passage) = document.outline.passages.iter().find(|it| holds(&Wording::of(document.text(&it.range))))
        {
            self.settle(words, document, &passage.range);
        }
    }

    fn follow_pointers(
        &mut self,
        loaded: &[&ProseDocument],
        before: &AuditSubject,
        after: &AuditSubject,
    ) -> Vec<ProseDocument> {
        let mut seen: HashSet<PathBuf> = loaded.iter().map(|document| document.real_path.clone()).collect();
        let (mut sources, mut waiting, mut read) = (loaded.iter(), VecDeque::new(), Vec::<ProseDocument>::new());
        let mut followed = 0;
        while !self.missing.is_empty() && read.len() < MOST_POINTED_FILES {
            if let Some(path) = waiting.pop_front() {
                let document = after.open(path, |_| true);
                document.iter().for_each(|document| self.look_in(document));
                read.extend(document);
                continue;
            }
            let source = sources.next().copied().or_else(|| read.get(followed).inspect(|_| followed += 1));
            let Some(source) = source else { break };
            let mut found: Vec<PathBuf> =
                pointers(source, before, after).filter(|path| seen.insert(path.clone())).collect();
            // Text most likely went to a new file.
            found.sort_by_cached_key(|path| before.exists(path) && before.document(path).is_none());
            waiting.extend(found);
        }
        read
    }
}

/// The real paths of the text files that a document names, within the project or Claude Code's folder.
fn pointers(document: &ProseDocument, before: &AuditSubject, after: &AuditSubject) -> impl Iterator<Item = PathBuf> {
    let is_break = |character: char| character.is_whitespace() || "`'\"()[]<>,;:#@*|（），。：；、".contains(character);
    let words = document.source.split(is_break).flat_map(|word| [word, word.trim_matches(is_han)]);
    let spans = document.outline.spans.iter().map(|span| document.text(span));
    let written = words.map(|word| word.trim_end_matches('.')).chain(spans).map(str::to_owned);
    let mut names: Vec<String> = written.chain(document.outline.links.iter().filter_map(|link| link.file())).collect();
    let imported: HashSet<_> = before.instructions().filter_map(|own| own.path.file_name()?.to_str()).collect();
    let is_text = |name: &str| [".md", ".mdx", ".txt", ".rst"].iter().any(|ending| name.ends_with(ending));
    names.retain(|name| (has_extension(name) && is_text(name)) || imported.contains(paths::file_name(name)));
    names.dedup();
    let is_near = |path: &Path| {
        let own =
            [&after.env.claude_dir, &after.workspace.memory.folder].into_iter().filter(|_| !after.is_project_only);
        own.chain([&after.root]).any(|folder| path.starts_with(folder)) || before.document(path).is_some()
    };
    let resolve = move |name: String| {
        let from_home = name.strip_prefix("~/").map(|rest| after.env.home.join(rest));
        let readings = [document.folder(), &document.base, &after.root].map(|base| base.join(&name));
        let mut readings =
            from_home.into_iter().chain(readings).map(|path| PathBuf::from(paths::resolve(&paths::text(&path), "")));
        // Only the author has a file that git ignores.
        let is_shared = |real: &PathBuf| !after.is_project_only || after.audience_of(real) != Audience::Private;
        readings.find_map(|path| after.tree.real_path(&path).filter(|_| is_near(&path))).filter(is_shared)
    };
    names.into_iter().filter_map(resolve)
}

/// The sentences of prose, and the lines of all else. A link's target is no part of its words.
fn sentences(document: &ProseDocument) -> Vec<(Range<usize>, Wording)> {
    let lines = |text: &str| text.lines().map(|line| range_of(line, &document.source)).collect::<Vec<_>>();
    let ranges = document.outline.passages.iter().flat_map(|passage| match passage.form {
        PassageForm::Code { .. } => lines(document.text(&passage.range)),
        _ => document.sentences_in(passage.range.clone()),
    });
    let plain = if document.is_markdown { Vec::new() } else { lines(document.body()) };
    let with_words = |range: Range<usize>| {
        let mut parts = document.text(&range).split("](");
        let first = parts.next().unwrap_or_default().to_owned();
        let text = parts.fold(first, |text, part| text + " " + part.split_once(')').map_or("", |(_, rest)| rest));
        (range, Wording::of(&format!("{text} ")))
    };
    ranges.chain(plain).map(with_words).filter(|(_, words)| words.words().next().is_some()).collect()
}

fn judge(
    document: &ProseDocument,
    all: &[(Range<usize>, Wording)],
    homes: &HashMap<&Wording, Home>,
    after: &AuditSubject,
) -> Vec<RestructuringLoss> {
    let is_lost = |(_, words): &(Range<usize>, Wording)| !homes.contains_key(words);
    let is_order = |range: &Range<usize>| {
        let is_prose = document
            .outline
            .passage_at(range.start)
            .is_some_and(|passage| !matches!(passage.form, PassageForm::Code { .. }));
        is_prose && orders::is_order(&document.prose(range))
    };
    // An order is reported by itself, and other text by the run.
    let runs = all.chunk_by(|one, next| is_lost(one) && is_lost(next) && !is_order(&one.0) && !is_order(&next.0));
    let judge_run = |run: &[(Range<usize>, Wording)]| {
        let (range, words) = &run[0];
        let (line, quote) =
            (document.line_of(range.start), || quoted(&document.text(range).replace("**", ""), QUOTE_COLUMNS));
        let Some(home) = homes.get(words) else {
            let more = document.line_of(run[run.len() - 1].0.start) - line;
            let message = match more {
                0 => message!("{}{} now loads nowhere", is_order(range).then_some("the order "), quote()),
                _ => message!("{} and the next {} now load nowhere", quote(), plural(more, "line")),
            };
            return Some(loss(RestructuringLossKind::LostLine, document, line, message));
        };
        let (kind, fate) = match home.reach {
            now if Some(now) >= reach(document) || !is_order(range) => return None,
            TextReach::Trigger => (
                RestructuringLossKind::FragileOrder,
                "is fragile: it loads only with certain files, and a compaction can take it",
            ),
            _ => (RestructuringLossKind::UnloadedOrder, "is fragile: it no longer loads by itself"),
        };
        let noun = if orders::forbids(&document.prose(range)) { "prohibition" } else { "order" };
        let origin = named_path(after.short(&document.path));
        let message = message!("the {} {} from {} {}", noun, quote(), origin, fate);
        Some(RestructuringLoss { path: FilePath::of(&home.path), ..loss(kind, document, home.line, message) })
    };
    runs.filter_map(judge_run).collect()
}
