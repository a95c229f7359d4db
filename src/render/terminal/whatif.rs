//! `ctxplan whatif` on a terminal.

use super::Draw;
use super::screen::{BAD, BOLD, COMMAND, DIM, GOOD, PLAIN, Screen, ScreenCell, WARNING, sparkline};
use crate::model::Tokens;
use crate::model::figure::{dollars, duration, fraction, plural};
use crate::model::size::{grouped, short};
use crate::render::chart::whatif::{baseline_name, finding, subject};
use crate::report::whatif::{RunTotals, SessionPair, WhatIf};

const LABEL_COLUMNS: usize = 16;
const USUAL_CHANGES: usize = 4;
const USUAL_SESSIONS: usize = 3;

impl Draw for WhatIf {
    fn draw(&self, screen: &mut Screen) {
        screen.paragraph(0, PLAIN, &subject(self));
        screen.heading(&format!("{}.", finding(self)));
        let shown = screen.rows(USUAL_CHANGES).min(self.changes.len());
        self.changes[..shown].iter().for_each(|change| screen.paragraph(2, PLAIN, change));
        if shown < self.changes.len() {
            screen.paragraph(2, DIM, &format!("and {}", plural(self.changes.len() - shown, "more change")));
        }
        if self.thrashes {
            screen.paragraph(
                0,
                WARNING,
                &format!("Sessions could then compact over and over, until {} gives up.", self.agent.name()),
            );
        }
        screen.blank();
        screen.table(2, &rows(self));
        self.draw_calls(screen);
        self.draw_sessions(screen);
        if !self.assumptions.is_empty() {
            screen.heading("Assumed");
            let row = |assumed| vec![ScreenCell::left("•"), ScreenCell::wrapped(assumed)];
            screen.table(0, &self.assumptions.iter().map(row).collect::<Vec<_>>());
        }
        screen.blank();
        let measured =
            "The recorded tokens and cost are measured, at API list prices. The rest is estimated by replay.";
        screen.paragraph(0, DIM, self.premise.as_deref().unwrap_or(measured));
        if self.changes.is_empty() {
            screen.verbatim(0, COMMAND, "ctxplan whatif --help");
        }
    }
}

fn rows(report: &WhatIf) -> Vec<Vec<ScreenCell>> {
    let (baseline, changed) = (&report.baseline, &report.changed);
    let row = |name: &str, size: &dyn Fn(&RunTotals) -> f64, show: &dyn Fn(&RunTotals) -> String| {
        let style = match size(changed) - size(baseline) {
            _ if show(changed) == show(baseline) => PLAIN,
            ..0.0 => GOOD,
            _ => BAD,
        };
        vec![ScreenCell::left(name), ScreenCell::right(show(baseline)), ScreenCell::right(show(changed)).styled(style)]
    };
    let count = |name, of: fn(&RunTotals) -> u64| row(name, &|run| of(run) as f64, &|run| grouped(of(run)).into());
    let mut rows = vec![
        ["", baseline_name(report), "Changed"].map(|title| ScreenCell::right(title).styled(DIM)).into(),
        row("Cost", &|run| run.cost.unwrap_or(0.0), &|run| {
            run.cost.map_or("unknown".into(), |cost| dollars(cost).into())
        }),
        row("Tokens sent", &|run| run.context_tokens.float(), &|run| short(run.context_tokens).into()),
        count("Compactions", |run| run.compactions),
        row("Waiting", &|run| run.wait_seconds as f64, &|run| duration(run.wait_seconds).into()),
        count("Losses of a rule", |run| run.rules_lost),
    ];
    rows.extend((baseline.skills_lost + changed.skills_lost > 0).then(|| count("Skills cut", |run| run.skills_lost)));
    if baseline.subagent_context_tokens.is_positive() {
        let sent = |run: &RunTotals| run.subagent_context_tokens;
        rows.push(row("Sent by subagents", &|run| sent(run).float(), &|run| short(sent(run)).into()));
    }
    if baseline.subagent_compactions + changed.subagent_compactions > 0 {
        rows.push(count("Their compactions", |run| run.subagent_compactions));
    }
    rows
}

impl WhatIf {
    fn draw_calls(&self, screen: &mut Screen) {
        let baseline: Vec<Tokens> = self.calls.iter().map(|call| call.baseline_tokens).collect();
        let changed: Vec<Tokens> = self.calls.iter().map(|call| call.changed_tokens.unwrap_or_default()).collect();
        let Some(&top) = baseline.iter().chain(&changed).max().filter(|_| baseline != changed) else { return };
        let columns = screen.width - LABEL_COLUMNS - "  peak 000k".len();
        let row = |name: &str, sizes: &[Tokens]| {
            let peak = short(sizes.iter().copied().max().unwrap_or_default());
            vec![
                ScreenCell::left(name),
                ScreenCell::left(sparkline(sizes, top, columns)),
                ScreenCell::left(format!("peak {peak}")).styled(DIM),
            ]
        };
        screen.blank();
        screen.table(2, &[row(baseline_name(self), &baseline), row("Changed", &changed)]);
    }

    fn draw_sessions(&self, screen: &mut Screen) {
        let gain = |session: &SessionPair| session.share - session.changed_share;
        let mut moved: Vec<&SessionPair> = self.sessions.iter().filter(|session| gain(session) != 0.0).collect();
        if self.sessions.len() < 2 || moved.is_empty() {
            return;
        }
        moved.sort_by(|one, other| gain(other).abs().total_cmp(&gain(one).abs()));
        let cheaper = moved.iter().filter(|session| gain(session) > 0.0).count();
        screen.blank();
        screen.paragraph(
            0,
            BOLD,
            &format!("{} cheaper, {} dearer. The most moved:", plural(cheaper, "session"), moved.len() - cheaper),
        );
        let row = |session: &&SessionPair| {
            let amount =
                self.baseline.cost.map_or(fraction(gain(session).abs()), |cost| dollars(cost * gain(session).abs()));
            let sign = if gain(session) > 0.0 { "-" } else { "+" };
            let id: String = session.id.chars().take(8).collect();
            vec![
                ScreenCell::right(format!("{sign}{amount}")),
                ScreenCell::left(id).styled(DIM),
                ScreenCell::text(session.title.as_deref().unwrap_or_default()),
            ]
        };
        screen.table(2, &moved.iter().take(screen.rows(USUAL_SESSIONS)).map(row).collect::<Vec<_>>());
    }
}
