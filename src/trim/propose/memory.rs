//! Moving the entries of finished work from the memory index to an archive that it points to.

use std::ops::Range;

use super::pieces::{Pieces, Shape};
use super::split::Split;
use super::{Bench, Candidate, Stage};
use crate::audit::memory::{self, Names, STATUS};
use crate::model::figure::plural;
use crate::model::{Language, paths};
use crate::patch::{Action, Edit};
use crate::prose::document::Document;
use crate::prose::orders::Force;
use crate::prose::wording::Wording;
use crate::report::budget::CutKind;

const FINISHED: &str = "done|fixed|resolved|shipped|merged|completed|complete|closed|finished|obsolete|superseded|\
    termine*|resolu*|livre|已完成|已修复|已解决|已上线";
const OPEN: &str = "not|t|until|once|when|after|before|if|to be|pending|todo|open|remaining|remains|left|next|wip|partly|\
    partially|still|but|in progress|pas|reste|en cours|未|待|进行中";
/// Such notes say who the user is and how to work for them.
const LASTING: &str = "user|feedback|preference*|utilisateur|用户|反馈|偏好";

pub(super) fn finished(bench: &Bench, index: &Document, reserved: &[Range<usize>]) -> Option<Candidate> {
    let (subject, names) = (bench.subject, Names::of(bench.subject));
    let mut pieces = Pieces::of(index);
    pieces.reserve(reserved);
    let notes = |position: usize| {
        let links = index.outline.links.iter().filter(|link| pieces.all[position].range.contains(&link.range.start));
        links.filter_map(|link| names.find(&link.file()?)).collect::<Vec<_>>()
    };
    let is_lasting = |position: usize| {
        let is_of_user = |note: &&Document| {
            let kind = note.field(&["type", "类型"]).unwrap_or_else(|| note.stem());
            Wording::of(&kind).has(LASTING)
        };
        let mut headings =
            pieces.lineage(position).filter(|&own| pieces.all[own].is_heading() && Some(own) != pieces.top());
        notes(position).iter().any(is_of_user) || headings.any(|own| Wording::of(pieces.title(own)).has(LASTING))
    };
    let says_finished = |text: &str| {
        let wording = Wording::of(text);
        (wording.has(FINISHED) || text.contains('✅')) && !wording.has(OPEN)
    };
    let is_finished = |position: usize| {
        let is_spent = |note: &&Document| {
            memory::is_retired(subject, note) || note.field(&STATUS).is_some_and(|it| says_finished(&it))
        };
        pieces.lineage(position).any(|own| says_finished(pieces.text(own))) || notes(position).iter().any(is_spent)
    };
    let is_entry = |position: usize| matches!(pieces.all[position].shape, Shape::Item { .. } | Shape::Row);
    let may_go = |it: usize| {
        let is_open = Wording::of(pieces.text(it)).has(OPEN);
        is_entry(it) && pieces.all[it].force == Force::Description && !is_open && !is_lasting(it) && is_finished(it)
    };
    let split = Split::new(&pieces, &(0..pieces.all.len()).collect(), may_go);
    let count = (0..pieces.all.len()).filter(|&position| split.is_gone(position)).count();
    let first = (0..pieces.all.len()).find(|&position| split.is_gone(position)).filter(|_| index.is_always_loaded())?;
    let folder = index.path.parent()?;
    let archive = bench.places.free(index, folder, "finished-work");
    let name = paths::file_name(&paths::text(&archive)).to_owned();
    let pointer = match index.language() {
        Language::En => format!("- [Finished work]({name}) — read it when a task goes back to earlier work"),
        Language::Fr => format!("- [Travaux terminés]({name}) — à lire quand une tâche revient sur un travail passé"),
        Language::Zh => format!("- [已完成的工作]({name}) — 任务涉及以往工作时阅读"),
    };
    let mut edits = split.deletions();
    // In the place of an entry, since the end of an index may be past its cap.
    let first_item = (first..pieces.all.len()).find(|&it| split.is_gone(it) && pieces.all[it].shape != Shape::Row);
    edits.push(match first_item.map(|item| pieces.all[item].range.start) {
        Some(at) => index.replace(at..at, format!("{pointer}\n")),
        None => Edit::new(&index.path, Action::Append(format!("\n{pointer}\n"))),
    });
    edits.push(Edit::new(&archive, Action::Append(split.extract(subject.tree, folder).0)));
    Some(Candidate {
        message: message!(
            "Move {} about finished work from `MEMORY.md` to a note that it points to. User and feedback notes stay.",
            plural(count, "line")
        ),
        size: split.saving(|text| subject.tokens(text)) - subject.tokens(&pointer),
        line: Some(index.line_of(pieces.all[first].range.start)),
        snippet: Some(pointer),
        edits,
        ..Candidate::new(Stage::Memory, CutKind::ArchiveMemory, "finished".into(), &index.path)
    })
}
