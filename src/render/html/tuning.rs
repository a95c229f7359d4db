//! The cost of each auto-compact window.

use askama::Template;
use askama::filters::HtmlSafe;

use super::PathContext;
use super::widgets::{PageFigure, Paste, Prose};
use crate::model::figure::{duration, plural};
use crate::model::size::short;
use crate::render::chart::tune::{baseline, caption, cost_curve, cost_title, finding, trade};
use crate::render::chart::whatif::change_in_cost;
use crate::render::table::{Cell, Column, Table};
use crate::report::profile::About;
use crate::report::tune::{CurvePoint, Tuning};

const THRASHES: &str = " · compacts over and over";

#[derive(Template)]
#[template(path = "tuning.html")]
pub(super) struct WindowAdviceView {
    finding: String,
    sentences: Vec<Prose>,
    command: Option<Paste>,
    figure_title: &'static str,
    figure: PageFigure,
    caption: String,
    tables: [Table; 2],
}

impl HtmlSafe for WindowAdviceView {}

impl WindowAdviceView {
    pub(super) fn new(tuning: &Tuning, session: &About, place: PathContext) -> Self {
        let advice = &tuning.recommendation;
        let observed = tuning.current.observed.as_ref().map(|observed| observed.message.as_str());
        let (sessions, calls) = (plural(tuning.sessions, "session"), plural(tuning.calls, "call"));
        let period = if tuning.is_last_30_days { " of the last 30 days" } else { "" };
        let basis =
            format!("Estimated by replaying {sessions}{period} ({calls}) under each window for {}.", tuning.model_name);
        let basis = format!("{basis} {}", today(tuning, session));
        let sentences =
            [Some(basis.as_str()), Some(&advice.reason), advice.fix.as_deref(), observed].into_iter().flatten();
        Self {
            finding: finding(tuning),
            sentences: sentences.map(Prose::sentence).collect(),
            command: advice.command.as_deref().map(Paste::line),
            figure_title: cost_title(tuning),
            figure: PageFigure::new(cost_curve(tuning), "Cost under each auto-compact window"),
            caption: format!("{} {}", trade(tuning), caption(tuning)),
            tables: [windows(tuning), losses(tuning, place)],
        }
    }
}

/// Says why the window here is not the one at the top of the page, where they differ.
fn today(tuning: &Tuning, session: &About) -> String {
    let today = format!("Its window today is {}, from {}.", short(tuning.current.window), tuning.current.reason);
    if session.window == tuning.current.window {
        return today;
    }
    format!("{today} This session has {}: {}.", short(session.window), session.window_evidence.reason)
}

fn windows(tuning: &Tuning) -> Table {
    let columns = [
        Column::text("Window"),
        Column::number("Cost"),
        Column::number("Change").minor(),
        Column::number("Compactions"),
        Column::number("Waiting").minor(),
        Column::number("Tokens read again").minor(),
        Column::number("Losses of a rule").minor(),
        Column::number("Cuts of a skill").minor(),
    ];
    let as_run =
        (!tuning.is_current_as_run()).then(|| (Cell::figure(baseline(tuning), 0.0).marked_if(true), &tuning.as_run));
    let rows = as_run.into_iter().chain(tuning.curve.iter().map(|point| (window(tuning, point), point)));
    Table::new("Every window", columns).rows(rows, |(window, point)| {
        [
            window,
            if point.cost.is_some() { Cell::cost(point.cost) } else { Cell::number(point.weighted_tokens) },
            Cell::figure(&change_in_cost(point.saving), -point.saving),
            Cell::number(point.all_compactions()),
            Cell::figure(&duration(point.wait_seconds), point.wait_seconds as f64),
            Cell::number(point.reread_tokens),
            Cell::number(point.rules_lost),
            Cell::number(point.skills_lost),
        ]
    })
}

fn window(tuning: &Tuning, point: &CurvePoint) -> Cell {
    let remarks = [
        (point.window == tuning.current.window, " · current"),
        (Some(point.window) == tuning.recommendation.window, " · recommended"),
        (point.thrashes, THRASHES),
    ];
    let remarks: String = remarks.iter().filter(|(applies, _)| *applies).map(|(_, remark)| *remark).collect();
    Cell::figure(&format!("{}{remarks}", short(point.window)), point.window.float())
        .marked_if(!remarks.is_empty() && remarks != THRASHES)
}

fn losses(tuning: &Tuning, place: PathContext) -> Table {
    let columns = [
        Column::text("Fate"),
        Column::text("What"),
        Column::number("Times so far"),
        Column::number("As recommended").minor(),
    ];
    Table::new("Rules and skills lost most often", columns).closed().rows(&tuning.losses, |loss| {
        let name = loss
            .name
            .as_deref()
            .map(str::to_owned)
            .or(loss.path.as_deref().map(|path| place.path(path)))
            .unwrap_or_default();
        let recommended = Cell::number(loss.recommended.unwrap_or(loss.current));
        [Cell::fate(loss.fate), Cell::text(&name), Cell::number(loss.current), recommended]
    })
}
