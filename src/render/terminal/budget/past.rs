//! `budget --against` and `budget --history` on a terminal.

use crate::model::figure::plural;
use crate::model::{Tokens, size};
use crate::render::terminal::screen::{BOLD, DIM, GOOD, PLAIN, Screen, ScreenCell, WARNING, sparkline};
use crate::report::budget::{Budget, Comparison, HistoryPoint, RestructuringLoss, short_commit, signed};

const CHANGES: usize = 15;
const LOSSES: usize = 5;
const COMMITS: usize = 5;

pub(super) fn against(budget: &Budget, against: &Comparison, screen: &mut Screen) {
    screen.paragraph(0, BOLD, &against.verdict(budget, &against.name));
    screen.paragraph(0, DIM, &format!("The repository's own files, counted for {}.", budget.model_name));
    if against.changes.is_empty() {
        return;
    }
    let side = |tokens: Option<Tokens>| ScreenCell::right(tokens.map(size::grouped).as_deref().unwrap_or("-"));
    let shown = screen.rows(CHANGES).min(against.changes.len());
    let header =
        vec![ScreenCell::left(""), ScreenCell::right("before"), ScreenCell::right("now"), ScreenCell::right("change")];
    let rows = against.changes[..shown].iter().map(|item| {
        vec![ScreenCell::path(item.label(&budget.project)), side(item.before), side(item.after), change(item.change)]
    });
    let rest = &against.changes[shown..];
    let others = change(rest.iter().map(|item| item.change).sum());
    let others = (!rest.is_empty()).then(|| {
        vec![ScreenCell::left(plural(rest.len(), "other")), ScreenCell::left(""), ScreenCell::left(""), others]
    });
    let header = header.into_iter().map(|cell| cell.styled(DIM)).collect();
    screen.blank();
    screen.table(2, &[header].into_iter().chain(rows).chain(others).collect::<Vec<_>>());
}

fn change(tokens: i64) -> ScreenCell {
    ScreenCell::right(signed(tokens)).styled(if tokens > 0 { WARNING } else { GOOD })
}

pub(super) fn history(budget: &Budget, points: &[HistoryPoint], screen: &mut Screen) {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return };
    let [from, to] = [first, last].map(|point| size::short(point.editable));
    screen.heading(&format!("The repository's startup load went from {from} to {to} tokens since {}", first.date()));
    let changed = points.iter().filter(|point| !point.changes.is_empty()).count();
    screen.paragraph(0, DIM, &format!("{} changed it. Counted for {}.", plural(changed, "commit"), budget.model_name));
    let values: Vec<Tokens> = points.iter().map(|point| point.editable).collect();
    let peak = values.iter().copied().max().unwrap_or(Tokens::ZERO);
    screen.blank();
    let line = sparkline(&values, peak, screen.width.saturating_sub(16));
    screen.verbatim(2, PLAIN, &format!("{line}  peak {}", size::short(peak)));

    let mut rises: Vec<&HistoryPoint> = points.iter().filter(|point| point.change > 0).collect();
    rises.sort_by_key(|point| std::cmp::Reverse(point.change));
    let row = |point: &&HistoryPoint| {
        let largest = point.changes.first().map(|item| item.label(&budget.project)).unwrap_or_default();
        let (commit, date) =
            (ScreenCell::left(short_commit(&point.commit)).styled(DIM), ScreenCell::left(point.date()).styled(DIM));
        vec![
            change(point.change),
            commit,
            date,
            ScreenCell::text(&point.subject),
            ScreenCell::path(largest).styled(DIM),
        ]
    };
    if !rises.is_empty() {
        screen.heading("The commits that added most");
        screen.table(2, &rises.iter().take(screen.rows(COMMITS)).map(row).collect::<Vec<_>>());
    }
}

pub(super) fn losses(budget: &Budget, screen: &mut Screen) {
    let losses = budget.losses.as_deref().unwrap_or_default();
    screen.blank();
    screen.paragraph(0, if losses.is_empty() { GOOD } else { WARNING.bold() }, &budget.verdict_on_losses());
    let is_folded = !screen.is_verbose;
    let groups: Vec<&[RestructuringLoss]> =
        losses.chunk_by(|one, next| is_folded && (one.kind, &one.path) == (next.kind, &next.path)).collect();
    let shown = screen.rows(LOSSES).min(groups.len());
    for group in &groups[..shown] {
        let more = if group.len() > 1 { format!(", and {} more like it", group.len() - 1) } else { String::new() };
        screen.verbatim(
            2,
            PLAIN,
            &format!("{}:{}{more}", screen.short_path(&group[0].path, &budget.project), group[0].line),
        );
        screen.paragraph(4, PLAIN, &group[0].message);
    }
    if shown < losses.len() {
        screen.paragraph(2, DIM, &format!("--verbose lists all {}.", losses.len()));
    }
}
