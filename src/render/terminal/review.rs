//! `ctxplan review` on a terminal.

use super::Draw;
use super::screen::{BAD, BOLD, COMMAND, Cell, DIM, GOOD, PLAIN, Screen};
use super::session::to_type;
use crate::model::figure::{dollars, fraction, plural};
use crate::model::size::{short, short_signed};
use crate::model::text::shell_word;
use crate::model::{Category, paths};
use crate::render::chart::review::{day, finding, subject};
use crate::report::review::{Cause, Promise, Proposal, Review, Shift, Side, Source, Split, Verdict};

const USUAL_CATEGORIES: usize = 6;
const USUAL_SOURCES: usize = 5;
const USUAL_SHIFTS: usize = 2;
const USUAL_CAUSES: usize = 3;
/// The indent of a change's further lines.
const UNDER_MESSAGE: usize = 12;

impl Draw for Review {
    fn draw(&self, screen: &mut Screen) {
        screen.paragraph(0, PLAIN, &subject(self));
        self.split.iter().for_each(|split| draw_split(screen, split));
        screen.heading(&format!("{}.", finding(self)));
        (1..).zip(&self.changes).for_each(|(number, change)| draw_change(screen, number, change));
        self.draw_sources(screen);
        screen.blank();
        self.shifts.iter().take(screen.rows(USUAL_SHIFTS)).for_each(|shift| draw_shift(screen, shift));
        self.promises.iter().take(screen.rows(USUAL_SHIFTS)).for_each(|promise| draw_promise(screen, promise));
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
    let saving = format!("{:>5}", format!("-{}", fraction(change.saving.saving)));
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
            let is_path = source.label.contains(['/', '\\']) && !source.label.contains(' ');
            vec![
                Cell::right(fraction(source.share)),
                Cell::right(source.cost.map(dollars).unwrap_or_default()),
                Cell::left(source.category.label()).styled(DIM),
                if is_path { Cell::path(screen.short_path(&source.label, "")) } else { Cell::text(&source.label) },
            ]
        };
        // A row that only repeats its category adds nothing to the line above.
        let wholes = [Category::Thinking, Category::Replies, Category::Prompts, Category::Unattributed];
        let is_news = |source: &&Source| screen.is_verbose || (!wholes.contains(&source.category) && !source.is_rest);
        let rows: Vec<_> = self.sources.iter().filter(is_news).take(screen.rows(USUAL_SOURCES)).map(row).collect();
        screen.table(2, &rows);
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

fn causes(screen: &Screen, causes: &[Cause]) -> String {
    let cause = |cause: &Cause| {
        format!("{} ({}{})", cause.label, if cause.tokens > 0 { "+" } else { "" }, short_signed(cause.tokens))
    };
    causes.iter().take(screen.rows(USUAL_CAUSES)).map(cause).collect::<Vec<_>>().join("; ")
}

fn draw_shift(screen: &mut Screen, shift: &Shift) {
    let verb = if shift.after_tokens > shift.before_tokens { "rose" } else { "fell" };
    let when = match shift.last_before == shift.first_after {
        true => format!("on {}", day(shift.first_after)),
        false => format!("between {} and {}", day(shift.last_before), day(shift.first_after)),
    };
    let (project, before, after) =
        (paths::file_name(&shift.project), short(shift.before_tokens), short(shift.after_tokens));
    let causes = causes(screen, &shift.causes);
    screen.paragraph(0, PLAIN, &format!("Startup in {project} {verb} from {before} to {after} {when}: {causes}."));
}

fn draw_promise(screen: &mut Screen, promise: &Promise) {
    let outcome = match (promise.measured_tokens, promise.sessions) {
        (Some(tokens), 1) => format!("and the session since shows {}", short_signed(tokens)),
        (Some(tokens), sessions) => format!("and the {sessions} sessions since show {}", short_signed(tokens)),
        (None, 0) => "and no session has begun since".to_owned(),
        (None, _) => "but no earlier session of the same model is here to compare with".to_owned(),
    };
    let (project, day, tokens) =
        (paths::file_name(&promise.project), day(promise.day), short_signed(promise.promised_tokens));
    screen.paragraph(
        0,
        PLAIN,
        &format!("Your {} of {project} on {day} promised {tokens} a call, {outcome}.", promise.command),
    );
}

fn draw_split(screen: &mut Screen, split: &Split) {
    let (verdict, style) = match split.verdict {
        Verdict::Better => ("Better", GOOD.bold()),
        Verdict::Worse => ("Worse", BAD.bold()),
        Verdict::Unclear => ("Unclear", BOLD),
    };
    screen.blank();
    screen.paragraph(0, style, &format!("{verdict}. {}", split.reason));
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
        screen.paragraph(2, PLAIN, &format!("Startup: {}.", causes(screen, &split.causes)));
    }
}
