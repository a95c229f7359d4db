//! `ctxplan review` on a terminal.

use super::Draw;
use super::screen::{BAD, BOLD, COMMAND, Cell, DIM, GOOD, PLAIN, Screen};
use super::session::{listed, to_type};
use crate::model::Category;
use crate::model::figure::{dollars, fraction, plural};
use crate::model::size::short;
use crate::model::text::shell_word;
use crate::render::chart::review::{causes, client_total, day, finding, promise, shift, subject, verdict};
use crate::render::chart::whatif::change_in_cost;
use crate::report::review::{AgentType, Proposal, Review, Side, Source, Split, Verdict};

const USUAL_CATEGORIES: usize = 6;
const USUAL_SOURCES: usize = 5;
const USUAL_AGENT_TYPES: usize = 3;
const USUAL_SHIFTS: usize = 2;
const USUAL_CAUSES: usize = 3;
/// The indent of a change's further lines.
const UNDER_MESSAGE: usize = 12;

impl Draw for Review {
    fn draw(&self, screen: &mut Screen) {
        screen.paragraph(0, PLAIN, &subject(self));
        self.client_total.iter().for_each(|total| screen.paragraph(0, DIM, &client_total(total)));
        self.split.iter().for_each(|split| draw_split(screen, split));
        screen.heading(&format!("{}.", finding(self)));
        self.premise.iter().for_each(|premise| screen.paragraph(0, DIM, premise));
        (1..).zip(&self.changes).for_each(|(number, change)| draw_change(screen, number, change));
        self.draw_sources(screen);
        screen.blank();
        let (most, most_causes) = (screen.rows(USUAL_SHIFTS), screen.rows(USUAL_CAUSES));
        let shifts = self.shifts.iter().take(most).map(|own| shift(own, most_causes));
        for sentence in shifts.chain(self.promises.iter().take(most).map(promise)) {
            screen.paragraph(0, PLAIN, &sentence);
        }
        let period = &self.period;
        let end = period.history_ends.map(|end| format!("The history ends at {}: ", day(end)));
        let is_older = period.first_day < period.history_ends;
        let cleanup = format!(
            "{}Claude Code deletes a transcript after {} without use (cleanupPeriodDays).",
            end.filter(|_| !is_older).unwrap_or_default(),
            plural(period.cleanup_days as usize, "day")
        );
        screen.paragraph(
            0,
            DIM,
            &format!("The bill is measured, its parts are counted, and savings are estimated by replay. {cleanup}"),
        );
    }
}

fn draw_change(screen: &mut Screen, number: usize, change: &Proposal) {
    let saving = format!("{:>5}", change_in_cost(change.saving.saving));
    screen.table(
        2,
        &[vec![
            Cell::left(number.to_string()).styled(DIM),
            Cell::left(saving).styled(GOOD),
            Cell::wrapped(&change.message),
        ]],
    );
    let range = format!("{} to {}.", fraction(change.saving.saving_low), fraction(change.saving.saving_high));
    let range = Some(range).filter(|_| fraction(change.saving.saving_low) != fraction(change.saving.saving_high));
    screen.paragraph(UNDER_MESSAGE, DIM, format!("{} {}", range.unwrap_or_default(), change.drawback).trim_start());
    change.command.iter().for_each(|command| to_type(screen, UNDER_MESSAGE, command));
    if screen.is_verbose {
        let arguments: Vec<String> = change.whatif.iter().map(|word| shell_word(word)).collect();
        screen.verbatim(UNDER_MESSAGE, COMMAND, &format!("ctxplan whatif --all {}", arguments.join(" ")));
    }
}

impl Review {
    fn draw_sources(&self, screen: &mut Screen) {
        let amount = |cost: Option<f64>| cost.map(|cost| format!(" ({})", dollars(cost))).unwrap_or_default();
        let shares = self.categories.iter().take(screen.rows(USUAL_CATEGORIES));
        let shares: Vec<String> = shares.map(|row| format!("{} {}", row.label, fraction(row.share))).collect();
        screen.heading("Where it went");
        screen.paragraph(2, PLAIN, &shares.join(", "));
        let row = |source: &Source| {
            vec![
                Cell::right(fraction(source.share)),
                Cell::right(source.cost.map(dollars).unwrap_or_default()),
                Cell::left(source.category.label()).styled(DIM),
                Cell::text(screen.short_path(&source.label, "")),
            ]
        };
        // A row that only repeats its category adds nothing to the line above.
        let wholes = [Category::Thinking, Category::Replies, Category::Prompts, Category::Unattributed];
        let is_news = |source: &&Source| screen.is_verbose || (!wholes.contains(&source.category) && !source.is_rest);
        let rows: Vec<_> = self.sources.iter().filter(is_news).take(screen.rows(USUAL_SOURCES)).map(row).collect();
        screen.table(2, &rows);
        let agent_type = |row: &AgentType| {
            let name = row.agent_type.as_deref().unwrap_or("of an unknown type");
            format!("{name} {} in {}", fraction(row.share), plural(row.runs, "run"))
        };
        if !self.subagents.is_empty() {
            let types = listed(self.subagents.iter().map(agent_type), screen.rows(USUAL_AGENT_TYPES));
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
}
