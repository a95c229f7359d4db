//! `ctxplan review` on a terminal.

use super::screen::{BAD, BOLD, Cell, DIM, GOOD, PLAIN, Screen, WARNING};
use super::session::listed;
use super::{Draw, advice};
use crate::model::Figure;
use crate::model::figure::{dollars, fraction, plural};
use crate::model::size::short;
use crate::render::wording::review::{causes, client_total, finding, promise, proof, shift, subject, verdict};
use crate::report::review::{AgentType, AppliedState, Review, Side, Source, Split, Verdict};

const USUAL_CATEGORIES: usize = 4;
const USUAL_NEWS: usize = 1;
const USUAL_CAUSES: usize = 2;

impl Draw for Review {
    fn draw(&self, screen: &mut Screen) {
        if let Some(application) = &self.application {
            return advice::draw_application(self, application, screen);
        }
        screen.paragraph(0, PLAIN, &subject(self));
        if self.shows_backtest {
            return advice::draw_backtest(self, screen);
        }
        self.split.iter().for_each(|split| draw_split(screen, split));
        screen.paragraph(0, BOLD, &format!("{}.", finding(self)));
        proof(self).iter().for_each(|proof| screen.paragraph(0, PLAIN, proof));
        self.premise.iter().for_each(|premise| screen.paragraph(0, DIM, premise));
        screen.blank();
        advice::draw_changes(self, screen);
        screen.blank();
        self.draw_news(screen);
        self.draw_sources(screen);
        self.draw_basis(screen);
    }
}

impl Review {
    fn draw_news(&self, screen: &mut Screen) {
        for applied in &self.applied {
            if screen.is_verbose || applied.state != AppliedState::NotInForce {
                screen.paragraph(0, PLAIN, &applied.message);
            }
            applied.asked_for.iter().for_each(|sentence| screen.paragraph(2, WARNING, sentence));
        }
        let (most, most_causes) = (screen.rows(USUAL_NEWS), screen.rows(USUAL_CAUSES));
        let shifts = self.shifts.iter().take(most).map(|own| shift(own, most_causes));
        for sentence in shifts.chain(self.promises.iter().take(most).map(promise)) {
            screen.paragraph(0, PLAIN, &sentence);
        }
    }

    fn draw_basis(&self, screen: &mut Screen) {
        screen.paragraph(0, DIM, "The bill is measured, its parts are counted, and savings are estimated by replay.");
        if !screen.is_verbose {
            return;
        }
        self.client_total.iter().for_each(|total| screen.paragraph(0, DIM, &client_total(total)));
        let period = &self.period;
        let end = period.history_ends.map(|end| format!("The history ends at {}: ", Figure::day(end)));
        let is_older = period.first_day < period.history_ends;
        let cleanup = format!(
            "{}Claude Code deletes a transcript after {} without use (cleanupPeriodDays).",
            end.filter(|_| !is_older).unwrap_or_default(),
            plural(period.cleanup_days as usize, "day")
        );
        screen.paragraph(0, DIM, &cleanup);
    }

    fn draw_sources(&self, screen: &mut Screen) {
        let amount = |cost: Option<f64>| cost.map(|cost| format!(" ({})", dollars(cost))).unwrap_or_default();
        let shares = self.categories.iter().take(screen.rows(USUAL_CATEGORIES));
        let shares: Vec<String> = shares.map(|row| format!("{} {}", row.label, fraction(row.share))).collect();
        screen.paragraph(0, PLAIN, &format!("Where it went: {}.", shares.join(", ")));
        if !screen.is_verbose {
            return;
        }
        let row = |source: &Source| {
            vec![
                Cell::right(fraction(source.share)),
                Cell::right(source.cost.map(dollars).unwrap_or_default()),
                Cell::left(source.category.label()).styled(DIM),
                Cell::text(screen.short_path(&source.label, "")),
            ]
        };
        let rows: Vec<_> = self.sources.iter().map(row).collect();
        screen.table(2, &rows);
        let agent_type = |row: &AgentType| {
            let name = row.agent_type.as_deref().unwrap_or("of an unknown type");
            format!("{name} {} in {}", fraction(row.share), plural(row.runs, "run"))
        };
        if !self.subagents.is_empty() {
            let types = listed(self.subagents.iter().map(agent_type), usize::MAX);
            screen.paragraph(2, PLAIN, &format!("Subagents: {types}."));
        }
        let rebuilds = &self.rebuilds;
        if rebuilds.calls > 0 {
            let (share, calls) = (fraction(rebuilds.share), plural(rebuilds.calls, "call"));
            screen.paragraph(
                2,
                PLAIN,
                &format!("Of all this, {share}{} rebuilt the cache, in {calls}.", amount(rebuilds.cost)),
            );
        }
    }
}

fn draw_split(screen: &mut Screen, split: &Split) {
    let style = match split.verdict {
        Verdict::Better => GOOD.bold(),
        Verdict::Worse => BAD.bold(),
        Verdict::Unclear => BOLD,
    };
    screen.blank();
    screen.paragraph(0, style, &verdict(split));
    let row = |name: &str, side: &Side| {
        let cost = side.cost_per_call.map_or("unknown".to_owned(), |cost| format!("${cost:.3}"));
        let startup =
            if side.startup_tokens.is_zero() { "unknown".into() } else { short(side.startup_tokens).to_string() };
        vec![Cell::left(name), Cell::right(side.sessions.to_string()), Cell::right(startup), Cell::right(cost)]
    };
    let titles = ["", "Sessions", "Startup", "Cost of a call"].map(|title| Cell::right(title).styled(DIM)).into();
    screen.table(2, &[titles, row("Before", &split.before), row("After", &split.after)]);
    if let Some((low, high)) = split.change_low.zip(split.change_high) {
        let signed = |change: f64| format!("{:+.0}%", change * 100.0);
        let (change, model) = (signed(split.change), &split.model_name);
        screen.paragraph(
            2,
            PLAIN,
            &format!("A call: {change} ({} to {}), all at the prices of {model}.", signed(low.max(-1.0)), signed(high)),
        );
    }
    if !split.causes.is_empty() {
        screen.paragraph(2, PLAIN, &format!("Startup: {}.", causes(&split.causes, screen.rows(USUAL_CAUSES))));
    }
    screen.blank();
}
