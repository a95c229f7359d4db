//! The window before and after a compaction, and what is lost.

use std::cmp::Reverse;

use super::bars::Bar;
use super::canvas::{ALARM, BODY, DrawnShape, INK, LEFT, MUTED, PAPER, RIGHT, Rgb, SMALL};
use super::{Canvas, Chart, height, legend, path_label, stacked};
use crate::model::figure::plural;
use crate::model::size::short;
use crate::model::text::excerpt;
use crate::model::{Basis, Category, Fate, Split, Tokens};
use crate::report::plan::Plan;
use crate::report::profile::{Survival, SurvivalKind};

const ROWS: usize = 12;
/// A file is easily read again, so only the largest are named.
const FILES: usize = 3;
const BARS_START: f64 = LEFT + 52.0;
const BARS_END: f64 = RIGHT - 90.0;
const GONE: Rgb = (0xf3, 0xc9, 0xc3);

impl Chart for Plan {
    fn chart(&self) -> Canvas {
        let about = &self.about;
        let basis = match about.context_basis {
            Basis::Estimated => "both sizes are estimated".to_owned(),
            basis => format!("now is {}, after is estimated", basis.label()),
        };
        let subtitle = format!("{} · {} · {basis}", excerpt(&about.title, 60), about.model_name);
        let mut canvas = Canvas::new(&finding(self), subtitle.trim_start_matches(" · "));
        let held = legend([&self.categories, &self.after.categories].into_iter(), about.context_tokens);
        canvas.legend(held.iter().map(|category| (category.rgb(), category.label())));
        before_and_after(self, &mut canvas);
        losses(self, &mut canvas);
        canvas
    }
}

fn loses_text(entry: &Survival) -> bool {
    matches!(entry.fate, Fate::Lost | Fate::Truncated | Fate::Dropped | Fate::Referenced)
}

pub(crate) fn finding(plan: &Plan) -> String {
    let count = |kind| plan.survival.iter().filter(|entry| entry.kind == kind && loses_text(entry)).count();
    let sizes =
        format!("Compacting now takes {} to about {}", short(plan.about.context_tokens), short(plan.after.total));
    let has_lost_listing = plan.survival.iter().any(|entry| entry.kind == SurvivalKind::Listing && entry.is_loss());
    let lost = match (count(SurvivalKind::Rule), has_lost_listing) {
        (0, false) => None,
        (0, true) => Some("loses the skill listing".to_owned()),
        (rules, false) => Some(format!("loses {}", plural(rules, "rule"))),
        (rules, true) => Some(format!("loses {} and the skill listing", plural(rules, "rule"))),
    };
    match (lost, count(SurvivalKind::Skill)) {
        (None, 0) => format!("{sizes} and loses no rule or skill on record"),
        (Some(lost), 0) => format!("{sizes} and {lost}"),
        (None, skills) => format!("{sizes} and cuts {}", plural(skills, "skill")),
        (Some(lost), skills) => format!("{sizes}, {lost} and cuts {}", plural(skills, "skill")),
    }
}

fn before_and_after(plan: &Plan, canvas: &mut Canvas) {
    let parts = |split: &Split| stacked(split).map(|(category, tokens)| (category.rgb(), tokens)).collect::<Vec<_>>();
    let rows = [
        ("Now", &plan.categories, short(plan.about.context_tokens).into()),
        ("After", &plan.after.categories, format!("about {}", short(plan.after.total))),
    ];
    let longest = height(&plan.categories).max(height(&plan.after.categories)).max(Tokens(1));
    let trigger = plan.about.trigger_tokens.filter(|&trigger| trigger <= longest * 2);
    let scale = (BARS_END - BARS_START) / longest.max(trigger.unwrap_or(Tokens::ZERO)).float();
    if let Some(trigger) = trigger {
        let (x, y) = (BARS_START + trigger.float() * scale, canvas.y + 8.0);
        canvas.text((x - 6.0, y), SMALL.coloured(ALARM).right(), &format!("auto-compaction at {}", short(trigger)));
        canvas.add(DrawnShape::Dashes(vec![(x, y - 6.0), (x, y + 106.0)], ALARM, 1.25));
        canvas.y += 18.0;
    }
    for (name, split, total) in rows {
        let middle = canvas.y + 22.0;
        canvas.text((LEFT, middle), BODY, name);
        let end = canvas.stack((BARS_START, middle), 36.0, scale, &parts(split));
        name_parts(canvas, split, middle, scale);
        canvas.rectangle((end, middle - 11.0), (end + 12.0 + BODY.bold().width(&total), middle + 11.0), PAPER);
        canvas.text((end + 8.0, middle), BODY.bold(), &total);
        canvas.y += 48.0;
    }
}

/// Writes each part's name and size on it, or as much of them as fits.
fn name_parts(canvas: &mut Canvas, split: &Split, middle: f64, scale: f64) {
    let mut start = BARS_START;
    for (category, tokens) in stacked(split) {
        let (width, (red, green, blue)) = (tokens.float() * scale, category.rgb());
        let is_dark = 0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue) < 125.0;
        let style = SMALL.coloured(if is_dark { PAPER } else { INK }).centred();
        let labels = [format!("{} {}", category.label(), short(tokens)), short(tokens).into()];
        if let Some(label) = labels.iter().find(|label| style.width(label) + 8.0 < width) {
            canvas.text((start + width / 2.0, middle), style, label);
        }
        start += width;
    }
}

fn losses(plan: &Plan, canvas: &mut Canvas) {
    let is_single =
        |entry: &&Survival| matches!(entry.kind, SurvivalKind::Rule | SurvivalKind::Skill | SurvivalKind::File);
    let mut lost: Vec<&Survival> = plan.survival.iter().filter(is_single).filter(|entry| loses_text(entry)).collect();
    lost.retain(|entry| entry.kind != SurvivalKind::File || entry.tokens_before > entry.tokens_after);
    lost.sort_by_key(|entry| (entry.kind, Reverse(entry.tokens_before)));
    let mut notes = Vec::new();
    if !lost.is_empty() {
        let shown = lost.len().min(ROWS).min(lost.partition_point(|entry| entry.kind != SurvivalKind::File) + FILES);
        canvas.heading("What does not come back whole");
        canvas.bars(&lost.iter().take(shown).map(|entry| loss(entry, &plan.about.project)).collect::<Vec<_>>());
        notes.push("The pale part of a bar leaves the window.".to_owned());
        notes.extend((lost.len() > shown).then(|| format!("Not shown: {} more.", lost.len() - shown)));
    }
    if !plan.constraints.is_empty() {
        notes.push(format!("At risk: {} that only the chat holds.", plural(plan.constraints.len(), "constraint")));
    }
    if !notes.is_empty() {
        canvas.footnote(&notes.join(" "));
    }
}

fn loss(entry: &Survival, project: &str) -> Bar {
    let (category, tag_colour) = match entry.kind {
        SurvivalKind::Rule => (Category::Rules, ALARM),
        SurvivalKind::Skill => (Category::Skills, ALARM),
        _ => (Category::FileReads, MUTED),
    };
    let label = match (&entry.name, &entry.path) {
        (Some(name), _) if entry.kind == SurvivalKind::Skill => format!("skill {name}"),
        (_, Some(path)) => path_label(path, project),
        (name, None) => name.as_deref().unwrap_or_default().to_owned(),
    };
    let note = match &entry.cut {
        Some(cut) => format!("cut at line {}", cut.line),
        None if entry.is_uncertain => "uncertain".to_owned(),
        None => String::new(),
    };
    Bar {
        tag: Some((tag_colour, entry.fate.label())),
        label,
        parts: vec![(category.rgb(), entry.tokens_after), (GONE, entry.tokens_before - entry.tokens_after)],
        value: format!("{} → {}", short(entry.tokens_before), short(entry.tokens_after)),
        note,
    }
}
