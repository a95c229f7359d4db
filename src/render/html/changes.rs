//! The priced changes, each drawn over the real run.

use askama::Template;
use askama::filters::HtmlSafe;

use super::widgets::{PageFigure, Paste, Prose};
use crate::model::figure::fraction;
use crate::model::message::joined;
use crate::render::chart::whatif::{baseline_name, finding, runs, trade};
use crate::report::page::ReplayedChange;
use crate::report::review::Way;

#[derive(Template)]
#[template(path = "changes.html")]
pub(super) struct Changes {
    all: Vec<ChangeView>,
}

impl HtmlSafe for Changes {}

struct ChangeView {
    saving: String,
    message: Prose,
    drawback: Prose,
    command: Option<Paste>,
    finding: String,
    baseline: String,
    name: Prose,
    figure: PageFigure,
    caption: String,
}

impl Changes {
    pub(super) fn new(changes: &[ReplayedChange]) -> Self {
        Self { all: changes.iter().map(ChangeView::new).collect() }
    }
}

impl ChangeView {
    fn new(change: &ReplayedChange) -> Self {
        let (replay, plot) = (&change.replay, runs(&change.replay));
        let remark = if plot.line == plot.earlier_line { " The context stays the same, at another price." } else { "" };
        let file = change.command.as_deref().and_then(|line| change.way.file(replay.agent, line));
        let what = if change.way == Way::Instruction { "this line" } else { "this" };
        let place = file.map(|file| format!(" Add {what} to `{file}`:")).unwrap_or_default();
        let names =
            (!change.turns_off.is_empty()).then(|| format!(" They are `{}`.", joined(&change.turns_off, "`, `")));
        Self {
            saving: fraction(replay.saving.saving).into(),
            message: Prose::sentence(&change.message),
            drawback: Prose::sentence(&format!("{}{}{place}", change.drawback, names.unwrap_or_default())),
            // Advice about /clear looks back, so a button for it would contradict the next step.
            command: change.command.as_deref().filter(|&line| line != "/clear").map(Paste::line),
            finding: finding(replay),
            baseline: baseline_name(replay).to_lowercase(),
            name: Prose::sentence(&change.title),
            figure: PageFigure::new(plot, "The changed run, drawn over the unchanged one"),
            caption: trade(replay) + remark,
        }
    }
}
