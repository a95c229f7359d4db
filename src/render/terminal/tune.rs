//! `ctxplan tune` on a terminal.

use std::cmp::Reverse;

use anstyle::Style;

use super::Draw;
use super::screen::{BAD, BOLD, COMMAND, DIM, GOOD, PLAIN, Screen, ScreenCell, WARNING};
use crate::model::figure::{dollars, duration, plural};
use crate::model::size::{grouped, short};
use crate::model::{Tokens, paths};
use crate::render::chart::tune::{baseline, share_of_bill};
use crate::render::chart::whatif::{about, change_in_cost};
use crate::report::tune::{BacktestRow, CurvePoint, OtherModel, Recommendation, ReplayBacktest, Tuning, WindowLoss};

/// Round windows that give the table its shape, beside those that the advice names.
const LANDMARKS: [u64; 5] = [100_000, 200_000, 300_000, 500_000, 1_000_000];
const LEVELS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const CHART_ROWS: usize = 4;
const WIDEST_COLUMN: usize = 5;
/// The room for the labels on either side of the chart.
const AXIS_COLUMNS: usize = 8;
const USUAL_LOSSES: usize = 3;
const USUAL_SESSIONS: usize = 12;

impl Draw for Tuning {
    fn draw(&self, screen: &mut Screen) {
        if let Some((rows, summary)) = self.backtest.as_deref().zip(self.backtest_summary.as_ref()) {
            return backtest(screen, rows, summary);
        }
        let (sessions, calls) = (plural(self.sessions, "session"), plural(self.calls, "call"));
        let period = if self.is_last_30_days { "last 30 days, " } else { "" };
        let now = format!("window {}, from {}", short(self.current.window), self.current.reason);
        screen.paragraph(0, PLAIN, &format!("{} · {period}{sessions}, {calls} · {now}", self.model_name));
        answer(screen, self);
        picture(screen, self);
        curve(screen, self);
        losses(screen, self);
        next_step(screen, self);
    }
}

fn answer(screen: &mut Screen, tuning: &Tuning) {
    let advice = &tuning.recommendation;
    screen.heading(&match advice.window.map(short) {
        None => "Change nothing.".to_owned(),
        Some(window) if advice.saving.saving < 0.005 => format!("Set the window to {window}."),
        Some(window) => format!("Set the window to {window}: that saves {}.", about(&advice.saving)),
    });
    let mut sentences = vec![advice.reason.to_string()];
    if let Some((low, high)) =
        advice.window.and(advice.window_low).zip(advice.window_high).filter(|(low, high)| low < high)
    {
        sentences.push(format!("Resampling your sessions gives {} to {}.", short(low), short(high)));
    }
    sentences.extend(share_of_bill(tuning));
    if advice.is_provisional {
        sentences.push(format!("This is provisional: it rests on {}.", plural(tuning.families, "independent session")));
    }
    if advice.window.is_some() && advice.is_extrapolation {
        sentences.push("It is an extrapolation: most of these sessions ran under a smaller window.".to_owned());
    }
    screen.paragraph(0, PLAIN, &sentences.join(" "));
    if let Some(observed) = &tuning.current.observed {
        screen.paragraph(0, WARNING, &observed.message);
    }
}

/// A column for each window, or each few, from a cost of zero. Windows that thrash are left empty.
fn picture(screen: &mut Screen, tuning: &Tuning) {
    let room = screen.width - 2 * AXIS_COLUMNS;
    let columns: Vec<&[CurvePoint]> = tuning.curve.chunks(tuning.curve.len().div_ceil(room).max(1)).collect();
    let safe = tuning.curve.iter().filter(|point| !point.thrashes);
    let Some(dearest) = safe.max_by_key(|point| point.weighted_tokens).filter(|_| columns.len() > 1) else { return };
    let spread = (room / columns.len()).min(WIDEST_COLUMN);
    let eighths = |points: &[CurvePoint]| {
        let point = points.iter().find(|point| !point.thrashes)?;
        Some(
            (point.weighted_tokens.float() / dearest.weighted_tokens.max(Tokens(1)).float() * (8 * CHART_ROWS) as f64)
                as usize,
        )
    };
    screen.blank();
    for row in (0..CHART_ROWS).rev() {
        let empty = if row == 0 { "×" } else { " " };
        let level = |points| eighths(points).map_or(empty, |height| LEVELS[height.saturating_sub(8 * row).min(8)]);
        let line: String = columns.iter().map(|points| level(points).repeat(spread)).collect();
        let label = if row + 1 == CHART_ROWS { cost(dearest) } else { String::new() };
        screen.verbatim(0, PLAIN, format!("{label:>width$} {line}", width = AXIS_COLUMNS - 1).trim_end());
    }
    let mut axis = String::new();
    let marked = |point: &&CurvePoint| is_named(point, tuning) || LANDMARKS.contains(&point.window.0);
    for (place, points) in columns.iter().enumerate() {
        let gap = (place * spread).checked_sub(axis.chars().count());
        if let Some((point, gap)) = points.iter().find(marked).zip(gap) {
            axis += &format!("{:gap$}└{} ", "", short(point.window));
        }
    }
    screen.verbatim(AXIS_COLUMNS, DIM, axis.trim_end());
}

fn is_named(point: &CurvePoint, tuning: &Tuning) -> bool {
    let advice = &tuning.recommendation;
    [Some(tuning.current.window), advice.candidate_window, advice.cheapest_window].contains(&Some(point.window))
}

fn cost(point: &CurvePoint) -> String {
    point.cost.map_or_else(|| short(point.weighted_tokens), dollars).into()
}

fn curve(screen: &mut Screen, tuning: &Tuning) {
    let is_shown =
        |point: &&CurvePoint| screen.is_verbose || LANDMARKS.contains(&point.window.0) || is_named(point, tuning);
    let (unit, meaning) = match tuning.current.cost {
        Some(_) => ("Cost", "at API list prices, not subscription quota"),
        None => ("Tokens", "in tokens weighted like uncached input"),
    };
    let titles = ["Window", "", unit, "Change", "Compactions", "Minutes", "Re-read", "Rules", "Skills"];
    let mut rows = vec![titles.map(|title| ScreenCell::right(title).styled(DIM)).into()];
    let window_row = |point: &CurvePoint| row(&short(point.window), tag(point, tuning), point);
    rows.extend(tuning.curve.iter().filter(is_shown).map(window_row));
    rows.extend((!tuning.is_current_as_run()).then(|| row("", (baseline(tuning), BOLD), &tuning.as_run)));
    screen.blank();
    screen.table(0, &rows);
    let mut key = format!(
        "Estimated by replay, {meaning}. Minutes are spent waiting; rules and skills are those lost or cut, over all compactions."
    );
    if tuning.as_run.manual_compactions > 0 {
        key += &format!(
            " Each row has the {} that no window caused.",
            plural(tuning.as_run.manual_compactions as usize, "compaction")
        );
    }
    tuning.premise.iter().for_each(|premise| key += &format!(" {premise}"));
    screen.paragraph(0, DIM, &key);
}

fn row(window: &str, (tag, style): (&str, Style), point: &CurvePoint) -> Vec<ScreenCell> {
    let cells = [
        ScreenCell::right(window),
        ScreenCell::left(tag),
        ScreenCell::right(cost(point)),
        ScreenCell::right(if point.saving == 0.0 { String::new() } else { change_in_cost(point.saving) }),
        ScreenCell::right(grouped(point.all_compactions())),
        ScreenCell::right(grouped((point.wait_seconds + 30) / 60)),
        ScreenCell::right(short(point.reread_tokens)),
        ScreenCell::right(grouped(point.rules_lost)),
        ScreenCell::right(grouped(point.skills_lost)),
    ];
    cells.map(|cell| cell.styled(style)).into()
}

fn tag(point: &CurvePoint, tuning: &Tuning) -> (&'static str, Style) {
    let (window, advice) = (Some(point.window), &tuning.recommendation);
    match point {
        _ if window == advice.window => ("advised", GOOD.bold()),
        _ if point.window == tuning.current.window && tuning.is_current_as_run() => ("now", BOLD),
        _ if point.window == tuning.current.window => ("today", PLAIN),
        _ if window == advice.cheapest_window => ("cheapest", PLAIN),
        CurvePoint { thrashes: true, .. } => ("thrashes", BAD),
        _ => ("", PLAIN),
    }
}

fn losses(screen: &mut Screen, tuning: &Tuning) {
    if tuning.losses.is_empty() {
        return;
    }
    let window = tuning.recommendation.window.map(|window| format!(" at {}", short(window)));
    screen.heading(&format!("Lost most often{}", window.unwrap_or_default()));
    let row = |loss: &WindowLoss| {
        let subject = match (&loss.path, &loss.name) {
            (Some(path), _) => ScreenCell::path(screen.short_path(path, "")),
            (None, name) => ScreenCell::text(format!("skill {}", name.as_deref().unwrap_or_default())),
        };
        let now = loss.recommended.map_or_else(String::new, |_| format!("{}: {}", baseline(tuning), loss.current));
        let times = plural(loss.recommended.unwrap_or(loss.current) as usize, "time");
        vec![subject, ScreenCell::left(loss.fate.label()), ScreenCell::right(times), ScreenCell::left(now).styled(DIM)]
    };
    let rows: Vec<_> = tuning.losses.iter().take(screen.rows(USUAL_LOSSES)).map(row).collect();
    screen.table(2, &rows);
}

fn next_step(screen: &mut Screen, tuning: &Tuning) {
    screen.blank();
    if let Some(command) = &tuning.recommendation.command {
        if let Some(fix) = &tuning.recommendation.fix {
            screen.paragraph(0, WARNING, fix);
        }
        screen.paragraph(0, PLAIN, &tuning.agent.window_lead(&tuning.model_name));
        screen.verbatim(2, COMMAND, command);
        screen.blank();
    }
    let advised = tuning.other_models.iter().filter_map(|other| Some((other, other.recommendation.as_ref()?)));
    let row = |(other, advice): (&OtherModel, &Recommendation)| {
        let saving = advice.command.as_ref().map(|_| format!("saves {}", about(&advice.saving)));
        let command = advice
            .command
            .as_ref()
            .map_or(ScreenCell::left("change nothing"), |line| ScreenCell::left(line).styled(COMMAND));
        vec![ScreenCell::left(&other.model_name), command, ScreenCell::left(saving.unwrap_or_default())]
    };
    let rows: Vec<_> = advised.map(row).collect();
    if !rows.is_empty() {
        screen.paragraph(0, PLAIN, "Each model has its own window. With the others that you use:");
        screen.table(2, &rows);
    } else if let Some(first) = tuning.other_models.first() {
        screen.paragraph(0, PLAIN, &format!("Each model has its own window. To tune {}:", first.model_name));
        screen.verbatim(2, COMMAND, &first.command);
    }
    if screen.is_verbose {
        assumptions(screen, tuning);
    }
}

fn assumptions(screen: &mut Screen, tuning: &Tuning) {
    let assumed = &tuning.assumptions;
    let source = match assumed.own_compactions {
        0 => "typical values".to_owned(),
        count => format!("from {} of yours", plural(count, "compaction")),
    };
    let sentence = format!(
        "In a session that has none of its own, a compaction is taken to leave {} above the startup load, cause {} of re-reads, write a {} summary and take {} \
         ({source}). Built-in prices were checked on {}.",
        short(assumed.restored_tokens),
        short(assumed.reread_tokens),
        short(assumed.summary_tokens),
        duration(assumed.seconds),
        tuning.prices_checked,
    );
    screen.blank();
    screen.paragraph(0, DIM, &sentence);
}

fn backtest(screen: &mut Screen, rows: &[BacktestRow], summary: &ReplayBacktest) {
    let error = |fraction: Option<f64>| format!("{:.1}%", fraction.unwrap_or(0.0) * 100.0);
    if summary.compacted_sessions == 0 {
        screen.heading("No session compacted by itself, so the replay of a compaction cannot be checked.");
    } else {
        let compacted = plural(summary.compacted_sessions, "compacted session");
        screen.heading(&format!(
            "The replay gets the number of compactions right in {} of {compacted}.",
            summary.exact_sessions
        ));
        let (median, p90) = (error(summary.median_error), error(summary.p90_error));
        screen.paragraph(
            0,
            PLAIN,
            &format!("Their cost is off by {median} at the median, and by {p90} at the 90th percentile."),
        );
    }
    let others = plural(summary.other_sessions, "other session");
    screen.paragraph(0, PLAIN, &format!("It invents a compaction in {} of {others}.", summary.invented_sessions));
    let (calls, reproduced) = rows.iter().fold((0, 0), |sum, row| (sum.0 + row.calls, sum.1 + row.reproduced_calls));
    let (reproduced, calls) = (grouped(reproduced as u64), plural(calls, "call"));
    screen.paragraph(
        0,
        PLAIN,
        &format!("With nothing changed, it gives {reproduced} of {calls} their recorded context."),
    );
    let mut worst: Vec<&BacktestRow> = rows.iter().collect();
    worst.sort_by_key(|row| Reverse((row.compactions != row.simulated_compactions, (row.error.abs() * 1e6) as u64)));
    let titles = ["Trigger", "Compactions", "Replayed", "Cost", "Replayed", "Error"].map(ScreenCell::right);
    let mut table =
        vec![[ScreenCell::left("Session")].into_iter().chain(titles).map(|cell| cell.styled(DIM)).collect()];
    table.extend(worst.into_iter().take(screen.rows(USUAL_SESSIONS)).map(backtest_row));
    screen.blank();
    screen.table(0, &table);
    screen.blank();
    let rest = if table.len() <= rows.len() { "; --verbose lists all" } else { "" };
    screen.paragraph(
        0,
        DIM,
        &format!("Worst first{rest}. Costs are input-side, at each session's own models and window."),
    );
}

fn backtest_row(row: &BacktestRow) -> Vec<ScreenCell> {
    let cost =
        |cost: Option<f64>| ScreenCell::right(cost.map_or_else(|| "unknown".to_owned(), |cost| dollars(cost).into()));
    let style = if row.compactions == row.simulated_compactions { PLAIN } else { BAD };
    vec![
        ScreenCell::text(paths::file_name(&row.path).trim_end_matches(".jsonl")),
        ScreenCell::right(short(row.trigger_tokens)),
        ScreenCell::right(row.compactions.to_string()),
        ScreenCell::right(row.simulated_compactions.to_string()).styled(style),
        cost(row.cost),
        cost(row.simulated_cost),
        ScreenCell::right(format!("{:+.1}%", row.error * 100.0)),
    ]
}
