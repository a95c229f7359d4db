//! Imported documents. People read them too, so they are left whole, and only the way in which they load changes.

use std::path::{Path, PathBuf};

use super::evidence::is_beyond_files;
use super::pieces::Pieces;
use super::places::slug;
use super::pointer::Topic;
use super::split::Split;
use super::{Bench, Candidate, Stage, Trigger};
use crate::audit::imports::code_path;
use crate::model::figure::plural;
use crate::model::text::is_among;
use crate::model::{Language, Message, Tokens, paths};
use crate::patch::{Action, Edit};
use crate::prose::document::{Document, Kind};
use crate::prose::generated;
use crate::prose::orders::{self, Force};
use crate::read::workspace::Origin;
use crate::report::budget::CutKind;

/// A file of such a name is about the folder that it lies in.
const FOLDER_NOTES: &str = "readme claude agents feature notes context module overview architecture design";

/// With the paths of the documents that no other change may edit.
pub(super) fn all(bench: &Bench, documents: &[&Document]) -> (Vec<Candidate>, Vec<PathBuf>) {
    let (mut found, mut whole) = (Vec::new(), Vec::<PathBuf>::new());
    let files = &bench.subject.workspace.instructions;
    let depth = |position: usize| files[position].importer.as_ref().map_or(0, |importer| importer.depth);
    for &document in documents.iter().filter(|document| !is_instruction_file(document)) {
        let position = files.iter().position(|file| file.document.path == document.path);
        let Some(position) = position.filter(|_| !whole.contains(&document.path)) else { continue };
        let brought = (position + 1..files.len()).take_while(|&later| depth(later) > depth(position));
        let chain: Vec<&Document> = [position]
            .into_iter()
            .chain(brought)
            .filter_map(|own| bench.subject.document(&files[own].document.path))
            .collect();
        whole.extend(chain.iter().filter(|own| !own.is_in_rules()).map(|own| own.path.clone()));
        found.extend(with_folder(bench, &chain).or_else(|| behind_pointer(bench, &chain)));
    }
    (found, whole)
}

/// Whether it was written for the model alone, so that its text can be rearranged.
fn is_instruction_file(document: &Document) -> bool {
    let is_in_claude = document.path.ancestors().any(|folder| folder.ends_with(".claude"));
    let has_orders = || Pieces::of(document).all.iter().any(|piece| piece.force == Force::Order);
    document.kind != Kind::Import
        || document.is_in_rules()
        || (document.is_agents_md() && document.folder() == document.base)
        || (is_in_claude && document.is_markdown() && has_orders())
}

fn size_of(bench: &Bench, chain: &[&Document]) -> Tokens {
    chain.iter().map(|document| bench.subject.tokens(&document.sent)).sum()
}

/// `chain` is a document with all that it imports.
fn with_folder(bench: &Bench, chain: &[&Document]) -> Option<Candidate> {
    let (subject, note) = (bench.subject, chain[0]);
    let (folder, imports) = (note.path.parent()?, bench.imports.of_file(note));
    let own_name = folder.file_name()?.to_string_lossy().to_lowercase();
    let is_named_for_it = is_among(&note.stem().to_lowercase(), FOLDER_NOTES) || note.stem().to_lowercase() == own_name;
    let is_shared = imports.iter().all(|import| import.importer.origin == Origin::Project);
    let is_beyond =
        |own: &&Document| own.sentences().any(|it| orders::is_order(&own.prose(&it)) && is_beyond_files(own.text(&it)));
    if !is_named_for_it
        || !is_shared
        || !note.is_markdown()
        || !holds_code(bench, folder)
        || chain.iter().any(is_beyond)
    {
        return None;
    }
    let mut edits = bench.imports.dropped(subject, note);
    if !note.path.ends_with("CLAUDE.md") {
        let name = note.path.file_name()?.to_string_lossy().replace(' ', "\\ ");
        let loader = folder.join("CLAUDE.md");
        let gap = if subject.exists(&loader) { "\n" } else { "" };
        edits.push(Edit::new(loader, Action::Append(format!("{gap}@./{name}\n"))));
    }
    Some(Candidate {
        message: message!(
            "Load {} with its folder, and not at startup. A compaction can take it, until the next read there.",
            bench.name(&note.path)
        ),
        trigger: Some(Trigger {
            file: note.path.clone(),
            bytes: note.source.len(),
            base: folder.to_owned(),
            patterns: Vec::new(),
        }),
        size: size_of(bench, chain),
        edits,
        ..Candidate::new(Stage::Folder, CutKind::LoadWithFolder, bench.place(note), &note.path)
    })
}

fn holds_code(bench: &Bench, folder: &Path) -> bool {
    let (listing, cwd) = (bench.subject.project.listing(), &bench.subject.workspace.cwd);
    let relative = listing.relative(folder).filter(|_| folder.starts_with(cwd) && folder != cwd);
    let is_of_sources =
        |path: &String| !path.split('/').any(|part| part.starts_with('.') || part.to_lowercase().starts_with("doc"));
    let files = relative.filter(is_of_sources).map_or(&[][..], |relative| listing.files_below(&relative));
    !files.is_empty() && files.iter().filter(|file| !file.ends_with(".md")).count() * 2 >= files.len()
}

fn behind_pointer(bench: &Bench, chain: &[&Document]) -> Option<Candidate> {
    let (subject, document) = (bench.subject, chain[0]);
    let imports = bench.imports.of_file(document);
    let importer = imports.first()?.importer;
    let pieces = Pieces::of(document);
    let parts =
        pieces.subheadings(pieces.top()).filter(|_| document.is_markdown()).map(|heading| pieces.title(heading));
    let (stem, name) =
        (document.stem().replace(['-', '_'], " "), paths::file_name(&paths::text(&document.path)).to_owned());
    let names = document.title().into_iter().chain(document.is_markdown().then_some(&*stem)).chain([&*name]);
    let topic = Topic::new(importer, names, parts)?;
    let path = code_path(subject, importer, &document.path);
    let pointer = topic.sentence(&path);
    let mut edits: Vec<Edit> = imports.iter().map(|import| import.replaced(&pointer, &topic.phrase(&path))).collect();
    let (mut size, mut stage, mut exception) =
        (size_of(bench, chain) - subject.tokens(&pointer), Stage::Reference, Message::default());
    let ordering: Vec<Pieces> = chain.iter().filter(|own| own.is_markdown()).map(|own| Pieces::of(own)).collect();
    let ordering: Vec<&Pieces> =
        ordering.iter().filter(|own| own.all.iter().any(|piece| piece.force == Force::Order)).collect();
    if !ordering.is_empty() {
        // A copy of generated orders would go stale at the next run of their generator.
        let is_copyable = ordering.iter().all(|own| generated::ranges(own.document).is_empty());
        let companion = bench
            .places
            .rule_beside(importer, document, &format!("{}-always", slug(&document.stem())))
            .filter(|_| is_copyable)?;
        let copies: Vec<(String, usize)> =
            ordering.iter().map(|own| copy_of_orders(bench, own, importer, &companion)).collect();
        let (text, count) = (
            copies.iter().map(|(text, _)| &**text).collect::<Vec<_>>().join("\n"),
            copies.iter().map(|(_, count)| count).sum::<usize>(),
        );
        (size, stage) = (size - subject.tokens(&text), Stage::Mixed);
        exception =
            message!(" A copy of its {} still loads, from {}.", plural(count.max(1), "order"), bench.name(&companion));
        edits.push(Edit::new(companion, Action::Append(text)));
    }
    let others = importer.is_agents_md().then_some(" That edits AGENTS.md, which other tools read.");
    Some(Candidate {
        message: message!(
            "Replace the import of {} with a pointer that says when to read it.{}{}",
            bench.name(&document.path),
            exception,
            others
        ),
        snippet: Some(pointer),
        edits,
        size,
        ..Candidate::new(stage, CutKind::DropImport, bench.place(document), &document.path)
    })
}

/// With their headings and the name of their source, and how many they are.
fn copy_of_orders(bench: &Bench, pieces: &Pieces, importer: &Document, companion: &Path) -> (String, usize) {
    let orders = || (0..pieces.all.len()).filter(|&position| pieces.all[position].force == Force::Order);
    let split = Split::copy(pieces, orders());
    let (text, _) = split.extract(bench.subject.tree, companion.parent().unwrap_or(companion));
    let source = code_path(bench.subject, importer, &pieces.document.path);
    let origin = match pieces.document.language() {
        Language::En => format!("These are the orders of {source}. Change them in both files."),
        Language::Fr => format!("Voici les consignes de {source}. Modifie-les dans les deux fichiers."),
        Language::Zh => format!("以下规则摘自 {source}，修改时两处同步。"),
    };
    (format!("{origin}\n\n{text}"), split.count(orders(), Force::Order))
}
