//! Giving a whole rule `paths`. The orders that they may not cover go to a rule of their own, which always loads.

use super::evidence::Evidence;
use super::pieces::Pieces;
use super::places::slug;
use super::split::Split;
use super::{Bench, Candidate, Stage, Trigger};
use crate::audit::rules::rule_always_loads;
use crate::audit::scope;
use crate::model::Message;
use crate::model::figure::plural;
use crate::patch::{Action, Edit};
use crate::prose::document::Document;
use crate::prose::orders::Force;
use crate::report::budget::CutKind;

/// With more of a rule left at startup, a pointer saves more.
const MOST_LIFTED_SHARE: f64 = 0.6;

pub(super) fn scoped(bench: &Bench, rule: &Document) -> Option<Candidate> {
    let (stage, evidence, edits) =
        can_be_scoped(rule).then(|| meant(bench, rule).or_else(|| inferred(bench, rule)))??;
    candidate(bench, rule, stage, evidence, edits)
}

/// It adds to a move of the rule's reference text, since it touches only orders.
pub(super) fn with_code(bench: &Bench, rule: &Document) -> Option<Candidate> {
    let title = format!("{} {}", rule.title().unwrap_or_default(), rule.stem());
    let evidence = (can_be_scoped(rule) && is_open(rule))
        .then(|| Evidence::of_code(bench, rule, &title, &(0..rule.source.len())))??;
    let scoping = scope::scoping(rule, &evidence.patterns);
    candidate(bench, rule, Stage::Code, evidence, vec![scoping])
}

fn can_be_scoped(rule: &Document) -> bool {
    rule.is_in_rules() && rule.is_markdown() && !rule.is_agents_md()
}

/// Whether its author has said nothing of when it loads.
fn is_open(rule: &Document) -> bool {
    let front_matter = &rule.front_matter;
    rule.is_project
        && front_matter.error.is_none()
        && rule.entry(&["paths", "globs"]).is_none()
        && !front_matter.is_true("alwaysApply")
}

fn candidate(
    bench: &Bench,
    rule: &Document,
    stage: Stage,
    evidence: Evidence,
    mut edits: Vec<Edit>,
) -> Option<Candidate> {
    let pieces = Pieces::of(rule);
    let region = (0..pieces.all.len()).collect();
    let beyond: Vec<bool> =
        (0..pieces.all.len()).map(|it| evidence.is_exceeded_by(bench.subject, &pieces, it)).collect();
    let is_emptied =
        |it: usize| pieces.all[it].is_heading() && Some(it) != pieces.top() && pieces.section(it).len() > 1;
    let is_lifted = |it: usize| pieces.lineage(it).any(|own| beyond[own] && !pieces.all[own].is_heading());
    let mut lifted = Split::new(&pieces, &region, |it| is_lifted(it) || is_emptied(it));
    // An order that is a heading, or is pinned, is in both files.
    lifted.copied.extend((0..beyond.len()).filter(|&it| beyond[it]).flat_map(|it| pieces.lineage(it)));
    let (mut size, mut exception) = (bench.subject.tokens(&rule.sent), Message::default());
    if beyond.contains(&true) {
        let companion = bench.places.rule(rule, &format!("{}-always", slug(&rule.stem())))?;
        let (text, _) = lifted.extract(bench.subject.tree, companion.parent()?);
        if stage == Stage::Scoped && text.len() as f64 > rule.sent.len() as f64 * MOST_LIFTED_SHARE {
            return None;
        }
        size = size - bench.subject.tokens(&text);
        let count = lifted.count((0..beyond.len()).filter(|&it| beyond[it]), Force::Order).max(1);
        let verb = if count == 1 { "stays" } else { "stay" };
        exception = message!(
            " {} that may reach further {} at startup, in {}.",
            plural(count, "order"),
            verb,
            bench.name(&companion)
        );
        edits.extend(lifted.deletions());
        edits.push(Edit::new(companion, Action::Append(text)));
    }
    let unimported = bench.imports.dropped(bench.subject, rule);
    let name = bench.name(&rule.path);
    let action = match (rule.entry(&["paths"]).is_some(), unimported.is_empty()) {
        (_, true) => message!("Give {} paths", name),
        (true, false) => message!("Drop the import of {}", name),
        (false, false) => message!("Give {} paths and drop its import", name),
    };
    edits.extend(unimported);
    Some(Candidate {
        message: message!("{}, so that it loads with {}: {}.{}", action, evidence.shown(), evidence.reason, exception),
        snippet: Some(format!("---\n{}---", scope::paths_key(&evidence.patterns))),
        trigger: Some(Trigger {
            file: rule.path.clone(),
            bytes: rule.source.len(),
            base: rule.base.clone(),
            patterns: evidence.patterns,
        }),
        edits,
        size,
        line: Some(1),
        ..Candidate::new(stage, CutKind::ScopeRule, bench.place(rule), &rule.path)
    })
}

/// What its front matter says, once that is repaired.
fn meant(bench: &Bench, rule: &Document) -> Option<(Stage, Evidence, Vec<Edit>)> {
    let (patterns, repair) = rule_always_loads::meant(bench.subject, rule)?;
    let reason = if repair.is_empty() {
        "its paths say so"
    } else {
        "its front matter says so, in a form that Claude Code ignores"
    };
    Some((Stage::Meant, Evidence { patterns, is_whole: true, reason }, repair))
}

fn inferred(bench: &Bench, rule: &Document) -> Option<(Stage, Evidence, Vec<Edit>)> {
    let subject = bench.subject;
    if !is_open(rule) {
        return None;
    }
    let (stage, evidence) = match scope::stated(subject, rule) {
        Some(stated) => {
            (Stage::Meant, Evidence { patterns: stated.patterns, is_whole: true, reason: "its text says so" })
        }
        None => {
            let evidence = Evidence::of_opening(subject, rule)
                .or_else(|| Evidence::of_title(subject, rule, rule.title().unwrap_or(&rule.stem())))
                .or_else(|| Evidence::of_citations(subject, rule, &(0..rule.source.len())));
            (Stage::Scoped, evidence?)
        }
    };
    let scoping = scope::scoping(rule, &evidence.patterns);
    Some((stage, evidence, vec![scoping]))
}
