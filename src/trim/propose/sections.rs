//! Moving parts of an instruction file to a path rule, or to a file that a pointer leads to.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::PathBuf;

use super::evidence::Evidence;
use super::pieces::{Pieces, Shape};
use super::places::slug;
use super::pointer::{Topic, is_telling};
use super::split::Split;
use super::{Bench, Candidate, Stage, Trigger};
use crate::audit::imports::{code_path, loads_by_itself};
use crate::audit::scope;
use crate::model::figure::plural;
use crate::model::message::{joined, quoted};
use crate::model::text::{Name, is_among};
use crate::model::{Message, Tokens};
use crate::patch::{Action, Edit};
use crate::prose::document::{Document, Kind};
use crate::prose::orders::Force;
use crate::prose::wording::Wording;
use crate::read::workspace::Origin;
use crate::report::budget::CutKind;
use crate::trim::recount::SMALLEST_SAVING;

/// A larger section is taken by its subsections, so that a pointer leads to little more than is needed.
const LARGEST_SECTION_BYTES: usize = 6000;
/// What a new file must save to be offered, unless a target needs it.
const LEAST_FOR_A_FILE: Tokens = Tokens(100);
/// Nearly every session needs what is under such a heading.
const EVERYDAY: &str = "commands|quick start|quick reference|run it|overview|commandes|命令|概述";

/// Pieces that go to one file.
struct Region {
    positions: BTreeSet<usize>,
    /// The heading under which the pointer stands; `None` for the top of the document.
    anchor: Option<usize>,
    /// Whether it is one section, and not the whole or the rest of a document.
    is_section: bool,
}

struct Mover<'a> {
    bench: &'a Bench<'a>,
    pieces: Pieces<'a>,
    /// The ids that were given.
    names: HashSet<String>,
}

/// `reserved` are the ranges that another change edits.
pub(super) fn all(bench: &Bench, document: &Document, reserved: &[Range<usize>]) -> Vec<Candidate> {
    if !document.is_markdown() || bench.subject.tokens(&document.sent) < LEAST_FOR_A_FILE {
        return Vec::new();
    }
    let mut pieces = Pieces::of(document);
    pieces.reserve(reserved);
    pieces.pin_anchors(|anchor| bench.places.is_linked(document, anchor));
    let top = pieces.top();
    let mut rest: BTreeSet<usize> = (0..pieces.all.len()).collect();
    let mut waiting: Vec<usize> = pieces.subheadings(top).collect();
    waiting.reverse();
    let (mut mover, mut found) = (Mover { bench, pieces, names: HashSet::new() }, Vec::new());
    while let Some(heading) = waiting.pop() {
        let pieces = &mover.pieces;
        let (mut section, parts) = (pieces.section(heading), Vec::from_iter(pieces.subheadings(Some(heading))));
        let range = pieces.all[heading].range.start..pieces.all[section.end - 1].range.end;
        let evidence = mover.evidence(heading, &range);
        if evidence.is_none() && document.is_in_rules() {
            continue;
        }
        if evidence.is_none() && range.len() > LARGEST_SECTION_BYTES && parts.len() > 1 {
            section.end = parts[0];
            waiting.extend(parts.into_iter().rev());
        }
        let region = Region { positions: section.collect(), anchor: Some(heading), is_section: true };
        let (place, name) = mover.name(&region);
        let mut candidates = match &evidence {
            Some(evidence) => Vec::from_iter(
                mover.to_rule(&region, evidence, &name, Stage::Scoped).filter(|it| it.size >= LEAST_FOR_A_FILE),
            ),
            None => mover.to_reference(&region, &name),
        };
        if let Some(code) = mover.code_evidence(&region).filter(|_| evidence.is_none()) {
            let best = candidates.iter().filter(|it| it.stage < Stage::Code).map(|it| it.size).max();
            candidates.extend(
                mover
                    .to_rule(&region, &code, &name, Stage::Code)
                    .filter(|it| it.size > best.unwrap_or(LEAST_FOR_A_FILE)),
            );
        }
        candidates.iter_mut().for_each(|candidate| candidate.place = place.clone());
        if !candidates.is_empty() {
            rest.retain(|position| !region.positions.contains(position));
        }
        found.extend(candidates);
    }
    // The words before the first section say what the project is.
    let opening = mover.pieces.subheadings(top).next().filter(|_| !document.is_in_rules()).unwrap_or(0);
    let is_brief = mover.pieces.all.get(opening).is_some_and(|first| first.range.start < LARGEST_SECTION_BYTES / 4);
    rest.retain(|&position| position >= opening || !is_brief);
    // No pointer could say when to read a section that is called "Notes".
    let pieces = &mover.pieces;
    let is_nameless = |position: usize| {
        let mut headings =
            pieces.lineage(position).filter(|&own| pieces.all[own].is_heading() && Some(own) != top).peekable();
        headings.peek().is_some() && headings.all(|own| !is_telling(pieces.title(own)))
    };
    rest.retain(|&position| document.is_in_rules() || !is_nameless(position));
    let rest = Region { positions: rest, anchor: top, is_section: false };
    let (place, name) = mover.name(&rest);
    found.extend(mover.to_reference(&rest, &name).into_iter().map(|it| Candidate { place: place.clone(), ..it }));
    found
}

impl Mover<'_> {
    /// Other tools do not read path rules, and a rule would share what is private.
    fn can_have_rules(&self) -> bool {
        self.pieces.document.origin == Origin::Project && !self.pieces.document.is_agents_md()
    }

    fn code_evidence(&self, region: &Region) -> Option<Evidence> {
        let (all, heading) = (&self.pieces.all, region.anchor.filter(|_| self.can_have_rules())?);
        let range = all[heading].range.start..all[*region.positions.last()?].range.end;
        Evidence::of_code(self.bench, self.pieces.document, self.pieces.title(heading), &range)
    }

    fn evidence(&self, heading: usize, range: &Range<usize>) -> Option<Evidence> {
        let (subject, document) = (self.bench.subject, self.pieces.document);
        if !self.can_have_rules() {
            return None;
        }
        let titled =
            Evidence::of_title(subject, document, self.pieces.title(heading)).filter(|evidence| evidence.is_whole);
        titled.or_else(|| {
            Evidence::of_citations(subject, document, range)
                .filter(|_| range.len() <= LARGEST_SECTION_BYTES && !document.is_in_rules())
        })
    }

    fn to_rule(&self, region: &Region, evidence: &Evidence, name: &str, stage: Stage) -> Option<Candidate> {
        let (pieces, subject) = (&self.pieces, self.bench.subject);
        let stays = |position| Some(position) == region.anchor || evidence.is_exceeded_by(subject, pieces, position);
        let split = Split::new(pieces, &region.positions, |position| !stays(position));
        let file = self.bench.places.rule(pieces.document, name)?;
        let opening = format!("---\n{}---\n\n", scope::paths_key(&evidence.patterns));
        let how = message!(", which loads with {}: {}", evidence.shown(), evidence.reason);
        let moved = self.moving(region, &split, file.clone(), &opening, how)?;
        let (base, bytes) = (pieces.document.base.clone(), split.copied.iter().map(|&it| pieces.text(it).len()).sum());
        let trigger = Some(Trigger { file, bytes, base, patterns: evidence.patterns.clone() });
        Some(Candidate { stage, kind: CutKind::MoveToRule, trigger, ..moved })
    }

    /// First with all instructions left in place, then with only the orders.
    fn to_reference(&self, region: &Region, name: &str) -> Vec<Candidate> {
        let pieces = &self.pieces;
        let Some(file) = self.bench.places.reference(pieces.document, name) else { return Vec::new() };
        let candidate = |kept: Force| {
            let is_step = |position: usize| pieces.all[position].shape == Shape::Item { is_numbered: true };
            // A list of documents is a list of pointers already.
            let is_entry = |position: usize| matches!(pieces.all[position].shape, Shape::Item { .. } | Shape::Row);
            let points = |position: usize| is_entry(position) && pieces.text(position).contains(".md)");
            let is_kept =
                |position: usize| pieces.all[position].force >= kept || (kept == Force::Advice && points(position));
            // A procedure with holes in it misleads, so its steps part only if it is long, and as a last resort.
            let is_short = |block: usize| {
                let steps = region.positions.iter().filter(|&&it| pieces.all[it].block == block);
                steps.map(|&it| pieces.text(it).len()).sum::<usize>() < LARGEST_SECTION_BYTES / 4
            };
            let held =
                region.positions.iter().filter(|&&it| is_step(it) && is_kept(it)).map(|&it| pieces.all[it].block);
            let mut held: HashSet<usize> = held.collect();
            held.retain(|&block| kept == Force::Advice || is_short(block));
            let may_go = |it: usize| Some(it) != region.anchor && !is_kept(it) && !held.contains(&pieces.all[it].block);
            let split = Split::new(pieces, &region.positions, may_go).shortening(&region.positions);
            let is_whole = split.count(region.positions.iter().copied(), Force::Advice) == 0;
            let advice = split.count(region.positions.iter().copied().filter(|&it| split.is_gone(it)), Force::Advice);
            let how = message!(
                ", behind a pointer{}",
                (advice > 0).then(|| message!(", with {}", plural(advice, "plain instruction")))
            );
            let moved = self.moving(region, &split, file.clone(), "", how)?;
            let stage = if kept == Force::Order {
                Stage::Advice
            } else if is_whole {
                Stage::Reference
            } else {
                Stage::Mixed
            };
            Some(Candidate { stage, ..moved })
        };
        let is_everyday = match region.anchor {
            Some(heading) if region.is_section => Wording::of(pieces.title(heading)).has(EVERYDAY),
            top => !pieces.document.is_in_rules() && pieces.subheadings(top).next().is_some(),
        };
        let usual = if is_everyday { None } else { candidate(Force::Advice).filter(|it| it.size >= LEAST_FOR_A_FILE) };
        // A short section saves more among the rest, which share one pointer.
        let least = if region.is_section { LEAST_FOR_A_FILE } else { Tokens::ZERO };
        let deeper =
            candidate(Force::Order).filter(|deeper| deeper.size > usual.as_ref().map_or(least, |usual| usual.size));
        usual.into_iter().chain(deeper).collect()
    }

    /// The region's place, and a name for its file.
    fn name(&mut self, region: &Region) -> (Message, String) {
        let document = self.pieces.document;
        let Some(heading) = region.anchor.filter(|_| region.is_section) else {
            let name = if document.is_in_rules() { slug(&document.stem()) } else { "short-sections".to_owned() };
            return (message!("{}:rest", self.bench.place(document)), name);
        };
        let title = slug(self.pieces.title(heading));
        let is_free = !is_among(&title, "rest always short-sections") && self.names.insert(title.clone());
        let own =
            if is_free { title } else { format!("{title}-{}", document.line_of(self.pieces.all[heading].range.start)) };
        let name = if document.is_in_rules() { format!("{}-{own}", slug(&document.stem())) } else { own.clone() };
        (message!("{}:{}", self.bench.place(document), Name::new(own)), name)
    }

    fn topic(&self, region: &Region, split: &Split) -> Option<Topic> {
        let (pieces, document) = (&self.pieces, self.pieces.document);
        let stem = document.stem().replace(['-', '_'], " ");
        let above = region.anchor.into_iter().flat_map(|heading| pieces.lineage(heading));
        let mut headings: Vec<usize> = split
            .copied
            .iter()
            .copied()
            .filter(|&it| pieces.all[it].is_heading() && Some(it) != region.anchor)
            .collect();
        headings.sort_by_key(|&heading| pieces.lineage(heading).count());
        let label = |&position: &usize| {
            Some(pieces.text(position).trim_start_matches(['-', ' ']).strip_prefix("**")?.split_once("**")?.0)
        };
        let labels = split.copied.iter().filter(|_| headings.is_empty()).filter_map(label);
        // The title of a CLAUDE.md names the project, which every task involves.
        let names_project = |heading: &usize| Some(*heading) == pieces.top() && document.kind == Kind::Instructions;
        let above =
            above.filter(|heading| !names_project(heading) || pieces.subheadings(pieces.top()).next().is_none());
        Topic::new(
            document,
            above.map(|own| pieces.title(own)).chain([&*stem]),
            headings.iter().map(|&heading| pieces.title(heading)).chain(labels),
        )
    }

    fn moving(&self, region: &Region, split: &Split, file: PathBuf, opening: &str, how: Message) -> Option<Candidate> {
        let (subject, pieces, document) = (self.bench.subject, &self.pieces, self.pieces.document);
        let path = code_path(subject, document, &file);
        let is_rule = !opening.is_empty();
        let pointer =
            if is_rule { loads_by_itself(document, &path) } else { self.topic(region, split)?.sentence(&path) };
        let size = split.saving(|text| subject.tokens(text)) - subject.tokens(&pointer);
        if size < SMALLEST_SAVING || !split.has_content() {
            return None;
        }
        let (text, links) = split.extract(subject.tree, file.parent()?);
        // Under the title, the pointer follows the words that say what the project is.
        let first_own = region.positions.iter().copied().find(|&position| Some(position) != region.anchor)?;
        let next_heading = (region.anchor.map_or(0, |top| top + 1)..first_own).find(|&it| pieces.all[it].is_heading());
        let at = pieces.all[next_heading.unwrap_or(first_own)].range.start;
        let is_after_text = !document.source[..at]
            .lines()
            .next_back()
            .is_none_or(|line| line.trim().is_empty() || line.starts_with('#'));
        let mut edits =
            vec![document.replace(at..at, format!("{}{pointer}\n\n", if is_after_text { "\n" } else { "" }))];
        edits.extend(split.deletions());
        edits.push(Edit::new(&file, Action::Append(format!("{opening}{text}"))));

        let source = self.bench.name(&document.path);
        let what = match region.anchor.filter(|_| region.is_section) {
            Some(heading) => message!("{} of {}", quoted(pieces.title(heading), 40), source),
            None if document.is_in_rules() || pieces.subheadings(region.anchor).next().is_none() => {
                message!("the reference text of {}", source)
            }
            None => message!("the short sections of {}", source),
        };
        let staying = split.count(region.positions.iter().copied().filter(|&it| !split.is_gone(it)), Force::Advice);
        let remarks = [
            (staying > 0).then(|| {
                message!(" {} {} behind.", plural(staying, "instruction"), if staying == 1 { "stays" } else { "stay" })
            }),
            (links > 0).then(|| message!(" It rewrites {}.", plural(links, "link"))),
            document
                .is_agents_md()
                .then(|| " The text leaves AGENTS.md, which other tools read: they too get only the pointer.".into()),
        ];
        Some(Candidate {
            message: message!("Move {} to {}{}.{}", what, self.bench.name(&file), how, joined(remarks, "")),
            line: Some(document.line_of(pieces.all[region.anchor.unwrap_or(first_own)].range.start)),
            snippet: Some(pointer),
            edits,
            size,
            ..Candidate::new(Stage::Reference, CutKind::MoveToDocument, Message::default(), &document.path)
        })
    }
}
