//! `ctxplan sessions` on a terminal.

use super::Draw;
use super::active::kind_of;
use super::screen::{BOLD, DIM, PLAIN, Screen, ScreenCell, WARNING};
use crate::agents::locate::telling_length;
use crate::model::figure::dollars;
use crate::model::figure::plural;
use crate::model::paths;
use crate::model::size::{grouped, short};
use crate::render::wording::review::client_total;
use crate::report::sessions::{SessionRow, SessionTotals, Sessions};

const USUAL_ROWS: usize = 10;

impl Draw for Sessions {
    fn draw(&self, screen: &mut Screen) {
        screen.paragraph(0, BOLD, &headline(&self.totals));
        self.totals.client_total.iter().for_each(|total| screen.paragraph(0, DIM, &client_total(total)));
        screen.blank();
        let shown = &self.sessions[..screen.rows(USUAL_ROWS).min(self.sessions.len())];
        let titles = [ScreenCell::left("Last call"), ScreenCell::left("Session")].into_iter();
        let figures = ["Calls", "Peak/window", "Compactions", "Cost"].map(ScreenCell::right);
        let mut rows = vec![titles.chain(figures).map(|cell| cell.styled(DIM)).collect()];
        rows.extend(shown.iter().flat_map(lines));
        screen.table(0, &rows);
        screen.blank();
        if shown.len() < self.totals.sessions {
            let rest = grouped((self.totals.sessions - shown.len()) as u64);
            screen.paragraph(
                0,
                DIM,
                &format!("{rest} more: --verbose lists all; see also --since, --in-project, --sort."),
            );
        }
        if shown.iter().any(|session| session.shared_calls > 0) {
            screen.paragraph(0, DIM, "* Includes calls copied from an older session. The totals count those once.");
        }
        screen.paragraph(0, DIM, "Measured, subagents in the cost; windows are inferred. Next: ctxplan profile ID");
    }
}

fn headline(totals: &SessionTotals) -> String {
    let cost = match (
        totals.priced_cost.map(|main| main + totals.subagent_cost),
        totals.unpriced_calls + totals.unpriced_subagent_calls,
    ) {
        (None, _) => "cost unknown".to_owned(),
        (Some(cost), 0) => format!("{} at API list prices", dollars(cost)),
        (Some(cost), calls) => {
            format!("{} at API list prices, and {} without a price", dollars(cost), plural(calls, "call"))
        }
    };
    let counts = [(totals.sessions, "session"), (totals.calls, "call"), (totals.compactions, "compaction")];
    format!("{} · {cost}", counts.map(|(count, noun)| plural(count, noun)).join(" · "))
}

/// Two lines, since a title and a project do not fit on one beside the figures.
fn lines(session: &SessionRow) -> [Vec<ScreenCell>; 2] {
    let mark = if session.shared_calls > 0 { "*" } else { "" };
    let indent = if session.state.lead.is_some() { "└ " } else { "" };
    let has_compacted = session.compactions > 0;
    let first = vec![
        ScreenCell::left(session.date.map_or_else(|| "unknown".to_owned(), |date| date.to_string())),
        ScreenCell::text(format!("{indent}{}", session.title.as_deref().unwrap_or("(untitled)"))),
        ScreenCell::right(format!("{mark}{}", grouped(session.calls as u64))),
        ScreenCell::right(format!("{}/{}", short(session.peak_tokens), short(session.window))),
        ScreenCell::right(session.compactions.to_string()).styled(if has_compacted { WARNING } else { PLAIN }),
        ScreenCell::right(session.whole_cost().map_or_else(|| "unknown".to_owned(), |cost| dollars(cost).into())),
    ];
    let project = session.project.as_deref().map(paths::file_name);
    let earlier = session.earlier_window.map(|window| format!("ran under {}", short(window)));
    let outside = (session.calls_outside_period > 0).then_some("cost of this period only");
    let about: Vec<&str> = session
        .model_name
        .as_deref()
        .into_iter()
        .chain(project)
        .chain(kind_of(session.state.kind))
        .chain(earlier.as_deref())
        .chain(outside)
        .collect();
    let id: String = session.id.chars().take(telling_length(&session.id)).collect();
    [first, vec![ScreenCell::left(id).styled(DIM), ScreenCell::text(about.join(" · ")).styled(DIM)]]
}
