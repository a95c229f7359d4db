//! Where some weeks of usage went, and what would have saved most.

use jiff::civil::Date;

use super::bars::Bar;
use super::canvas::GOOD;
use super::whatif::about;
use super::{Canvas, Chart};
use crate::model::figure::{dollars, fraction, plural};
use crate::model::size::{short, short_signed};
use crate::model::{Tokens, paths};
use crate::report::review::{Cause, Promise, Proposal, Review, Shift, Source, Split, Verdict};
use crate::report::sessions::ClientTotal;

/// A smaller share has no bar to speak of.
const VISIBLE: f64 = 0.005;

impl Chart for Review {
    fn chart(&self) -> Canvas {
        let mut canvas = Canvas::new(&finding(self), &subject(self));
        canvas.y -= 12.0;
        let bar = |label: &str, colour, share: f64, note: String| Bar {
            value: fraction(share).into(),
            ..Bar::new(label, colour, Tokens::from_float(share * 1e6), note)
        };
        let change = |change: &Proposal| {
            let range = format!("{} to {}", fraction(change.saving.saving_low), fraction(change.saving.saving_high));
            bar(first_clause(&change.message), GOOD, change.saving.saving, range)
        };
        if !self.changes.is_empty() {
            canvas.heading("What each change would have saved alone (estimated by replay)");
            canvas.bars(&self.changes.iter().map(change).collect::<Vec<_>>());
        }
        let part = |row: &Source| {
            bar(&row.label, row.category.rgb(), row.share, row.cost.map(dollars).unwrap_or_default().into())
        };
        canvas.heading("Where it went");
        canvas.bars(&self.categories.iter().filter(|row| row.share >= VISIBLE).map(part).collect::<Vec<_>>());
        canvas.footnote(
            "Each part is charged for every call that carried it. The bill is measured, and its parts are counted.",
        );
        canvas
    }
}

/// The dot in a name such as `Opus 5.6` ends nothing.
fn first_clause(message: &str) -> &str {
    let end = [": ", ". "].iter().filter_map(|mark| message.find(mark)).min();
    message[..end.unwrap_or(message.len())].trim_end_matches('.')
}

/// `17 July`.
pub(crate) fn day(date: Date) -> String {
    date.strftime("%-d %B").to_string()
}

pub(crate) fn subject(review: &Review) -> String {
    let period = &review.period;
    let days = match period.first_day.zip(period.last_day) {
        _ if period.is_last_30_days => "Last 30 days".to_owned(),
        Some((first, last)) if first == last => format!("{} {}", day(last), last.year()),
        Some((first, last)) if first.year() == last.year() => {
            format!("{} to {} {}", day(first), day(last), last.year())
        }
        Some((first, last)) => format!("{} {} to {} {}", day(first), first.year(), day(last), last.year()),
        None => "Undated".to_owned(),
    };
    let cost = match review.cost {
        Some(cost) => format!("{} at list prices", dollars(cost)),
        None if review.priced_cost > 0.0 => {
            format!("{} at list prices, and calls of unknown cost", dollars(review.priced_cost))
        }
        None => "cost unknown".to_owned(),
    };
    format!("{days} · {} · {cost}", plural(review.sessions, "session"))
}

pub(crate) fn client_total(client: &ClientTotal) -> String {
    let billed = client.billed.map(|billed| format!(", and the bill {}", dollars(billed))).unwrap_or_default();
    let guess = if client.is_guessed { " It had to guess a model's price." } else { "" };
    let (sessions, total) = (plural(client.sessions, "session"), dollars(client.total));
    format!("Claude Code's own total for {sessions} is {total}{billed}.{guess}")
}

pub(crate) fn finding(review: &Review) -> String {
    match review.changes.len() {
        0 => "There is nothing to change: no change that was tried saves 1% and is sure to save".to_owned(),
        _ if review.together.saving < VISIBLE => {
            "The window that is set today would cost more than these sessions did".to_owned()
        }
        1 => format!("One change would have saved {}", about(&review.together)),
        count => format!("{count} changes together would have saved {}", about(&review.together)),
    }
}

pub(crate) fn causes(causes: &[Cause], most: usize) -> String {
    let cause = |cause: &Cause| {
        format!("{} ({}{})", cause.label, if cause.tokens > 0 { "+" } else { "" }, short_signed(cause.tokens))
    };
    causes.iter().take(most).map(cause).collect::<Vec<_>>().join("; ")
}

pub(crate) fn shift(shift: &Shift, most_causes: usize) -> String {
    let verb = if shift.after_tokens > shift.before_tokens { "rose" } else { "fell" };
    let when = match shift.last_before == shift.first_after {
        true => format!("on {}", day(shift.first_after)),
        false => format!("between {} and {}", day(shift.last_before), day(shift.first_after)),
    };
    let (project, before, after) =
        (paths::file_name(&shift.project), short(shift.before_tokens), short(shift.after_tokens));
    format!("Startup in {project} {verb} from {before} to {after} {when}: {}.", causes(&shift.causes, most_causes))
}

pub(crate) fn promise(promise: &Promise) -> String {
    let outcome = match (promise.measured_tokens, promise.sessions) {
        (Some(tokens), 1) => format!("and the session since shows {}", short_signed(tokens)),
        (Some(tokens), sessions) => format!("and the {sessions} sessions since show {}", short_signed(tokens)),
        (None, 0) => "and no session has begun since".to_owned(),
        (None, _) => "but no earlier session of the same model is here to compare with".to_owned(),
    };
    let (project, day, tokens) =
        (paths::file_name(&promise.project), day(promise.day), short_signed(promise.promised_tokens));
    format!("Your {} of {project} on {day} promised {tokens} a call, {outcome}.", promise.command)
}

pub(crate) fn verdict(split: &Split) -> String {
    let verdict = match split.verdict {
        Verdict::Better => "Better",
        Verdict::Worse => "Worse",
        Verdict::Unclear => "Unclear",
    };
    format!("{verdict}. {}", split.reason)
}
