//! `ctxplan trim` on a terminal.

use super::Draw;
use super::screen::{BAD, BOLD, COMMAND, Cell, DIM, GOOD, PLAIN, Screen, WARNING};
use crate::model::Tokens;
use crate::model::figure::plural;
use crate::model::size::{grouped, short, short_signed};
use crate::model::text::shell_word;
use crate::report::budget::Safety;
use crate::report::trim::{Change, Exposure, Trim};

const USUAL_CHANGES: usize = 8;
const USUAL_FURTHER: usize = 3;

impl Draw for Trim {
    fn draw(&self, screen: &mut Screen) {
        self.draw_answer(screen);
        let shown = screen.rows(USUAL_CHANGES).min(self.changes.len());
        screen.blank();
        draw_changes(screen, (1..).map(|number| number.to_string()).zip(&self.changes[..shown]), screen.is_verbose);
        draw_rest(screen, &self.changes[shown..]);
        if self.target.is_none() && !self.written && !self.further.is_empty() {
            let mut further: Vec<Change> = self.further.clone();
            further.sort_by_key(|change| std::cmp::Reverse(change.tokens));
            let shown = screen.rows(USUAL_FURTHER).min(further.len());
            screen.heading(&format!("{} more could go, with --target SIZE or --only ID:", short(sum(&further))));
            draw_changes(screen, further[..shown].iter().map(|change| (String::new(), change)), true);
            draw_rest(screen, &further[shown..]);
        }
        screen.blank();
        match (self.written, self.is_met) {
            (true, _) => screen.paragraph(
                0,
                PLAIN,
                "Written, for the sessions that you start from now on. Take it back with `ctxplan undo`.",
            ),
            (_, false) => screen.paragraph(
                0,
                PLAIN,
                &format!("Nothing was written. `--target {}` takes all these changes.", self.after.editable),
            ),
            _ if self.changes.is_empty() => {}
            _ => screen.paragraph(
                0,
                PLAIN,
                "See the patch with --diff, apply it with --write, and take it back with `ctxplan undo`.",
            ),
        }
    }
}

impl Trim {
    fn draw_answer(&self, screen: &mut Screen) {
        let [before, after] = [self.before.editable, self.after.editable].map(grouped);
        if let Some(target) = self.target.filter(|_| !self.is_met) {
            let reason = "The rest is orders, generated text, the listings of skills and agents, or too small to move.";
            screen.paragraph(
                0,
                BAD.bold(),
                &format!("{} is out of reach: your own load can go from {before} to {after} tokens.", grouped(target)),
            );
            return screen.paragraph(0, PLAIN, reason);
        }
        if self.changes.is_empty() {
            let finding = match (self.target, self.further.is_empty()) {
                (Some(_), _) => "It is within the target",
                (None, true) => "Nothing in it can be trimmed without a loss",
                (None, false) => "No change is safe without your review",
            };
            return screen.paragraph(0, BOLD, &format!("Your own startup load is {before} tokens. {finding}."));
        }
        let whole =
            format!("the whole first request goes from {} to {}", short(self.before.total), short(self.after.total));
        screen.paragraph(0, BOLD, &format!("{before} → {after} tokens of your own at startup, recounted; {whole}."));
        screen.paragraph(0, PLAIN, "No line is lost, and every prohibition still loads by itself, at startup or with the files that it governs.");
    }
}

/// Every change with a number, and those that would be written marked.
pub(crate) fn draw_choice(trim: &Trim, screen: &mut Screen) {
    trim.draw_answer(screen);
    screen.blank();
    let labels = (1..).map(|number| format!("{}{number}", if number <= trim.changes.len() { "*" } else { "" }));
    draw_changes(screen, labels.zip(trim.changes.iter().chain(&trim.further)), false);
    screen.blank();
}

fn draw_changes<'a>(screen: &mut Screen, changes: impl Iterator<Item = (String, &'a Change)>, with_ids: bool) {
    let changes: Vec<_> = changes.collect();
    let label_width = changes.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    for (label, change) in changes {
        let exposure = change.exposure.map(exposure).unwrap_or_default();
        let lead = [
            Cell::left(format!("{label:>label_width$}")).styled(DIM),
            Cell::left(format!("{:6}", change.safety.label())).styled(if change.safety == Safety::Safe {
                GOOD
            } else {
                WARNING
            }),
            Cell::left(format!("{:>5}", short_signed(-change.tokens.signed()).as_str())),
        ];
        screen.table(2, &[lead.into_iter().chain([Cell::wrapped(format!("{}{exposure}", change.message))]).collect()]);
        if with_ids {
            let indent = if label_width == 0 { 17 } else { 19 + label_width };
            screen.verbatim(indent, COMMAND, &format!("--only {}", shell_word(&change.id)));
        }
    }
}

fn exposure(Exposure { sessions, loaded, compactions, lost }: Exposure) -> String {
    let taken = match compactions {
        0 => String::new(),
        _ => format!(", and {lost} of {} would have taken it", plural(compactions, "compaction")),
    };
    format!(" It would have loaded in {loaded} of your last {}{taken} (simulated).", plural(sessions, "session"))
}

fn draw_rest(screen: &mut Screen, rest: &[Change]) {
    if !rest.is_empty() {
        screen.paragraph(
            2,
            DIM,
            &format!("and {}, for {}; --verbose lists all.", plural(rest.len(), "more change"), short(sum(rest))),
        );
    }
}

fn sum(changes: &[Change]) -> Tokens {
    changes.iter().map(|change| change.tokens).sum()
}
