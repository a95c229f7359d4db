//! `ctxplan trim` on a terminal.

use std::cmp::Reverse;

use super::Draw;
use super::screen::{BAD, BOLD, COMMAND, DIM, GOOD, PLAIN, Screen, ScreenCell, WARNING};
use crate::model::Tokens;
use crate::model::figure::plural;
use crate::model::size::{grouped, short, short_signed};
use crate::model::text::{Words, shell_word};
use crate::report::budget::{CutKind, Safety};
use crate::report::trim::{Trim, TrimChange, Unloaded};
use crate::report::unused::Spared;
use crate::simulate::survival::Exposure;

const USUAL_CHANGES: usize = 6;
const USUAL_FURTHER: usize = 3;
const USUAL_UNLOADED: usize = 12;
const USUAL_SECTIONS: usize = 4;
const USUAL_LEFT_ON: usize = 4;
const PROMPT_ADVICE: &str =
    "`ctxplan trim --print prompt` has your model choose what else can wait, and `--plan FILE` carries that out.";

impl Draw for Trim {
    fn draw(&self, screen: &mut Screen) {
        self.draw_answer(screen);
        let shown = screen.rows(USUAL_CHANGES).min(self.changes.len());
        screen.blank();
        draw_changes(screen, (1..).map(|number| number.to_string()).zip(&self.changes[..shown]), screen.is_verbose);
        draw_rest(screen, &self.changes[shown..]);
        draw_unloaded(screen, &self.unloaded, &self.project);
        let is_browsing =
            self.target.is_none() && !self.written && self.changes.iter().all(|it| it.safety == Safety::Safe);
        if is_browsing {
            self.draw_further(screen);
            self.draw_sections(screen);
        }
        if is_browsing || self.changes.iter().any(|change| change.id.starts_with("unused:")) {
            draw_left_on(screen, &self.left_on);
        }
        screen.blank();
        if self.written {
            screen.paragraph(
                0,
                PLAIN,
                "Written, for the sessions that you start from now on. Take it back with `ctxplan undo`.",
            );
        } else if !self.is_met {
            let less =
                (!self.changes.is_empty()).then(|| format!(" `--target {}` takes these changes.", self.after.editable));
            screen.paragraph(0, PLAIN, &format!("Nothing was written.{}", less.unwrap_or_default()));
        } else if !self.changes.is_empty() {
            screen.paragraph(
                0,
                PLAIN,
                "See the patch with --diff, apply it with --write, and take it back with `ctxplan undo`.",
            );
        }
        if !self.is_met || (is_browsing && !self.largest_sections().is_empty()) {
            screen.paragraph(0, PLAIN, PROMPT_ADVICE);
        }
    }
}

impl Trim {
    fn draw_answer(&self, screen: &mut Screen) {
        let [before, after] = [self.before.editable, self.after.editable].map(grouped);
        if let Some(target) = self.target.filter(|_| !self.is_met) {
            let reach =
                if before == after { format!("stays at {before}") } else { format!("goes from {before} to {after}") };
            let answer =
                format!("{} is out of reach without judgement: your own load {reach} tokens.", grouped(target));
            screen.paragraph(0, BAD.bold(), &answer);
            return screen.paragraph(
                0,
                PLAIN,
                "By itself, a target moves only sections that are nothing but code and tables.",
            );
        }
        if self.changes.is_empty() {
            let finding = match (self.target, self.further.is_empty()) {
                (Some(_), _) => "It is within the target",
                (None, true) => "Nothing in it can go without judgement",
                (None, false) => "No change is made without your choice",
            };
            return screen.paragraph(0, BOLD, &format!("Your own startup load is {before} tokens. {finding}."));
        }
        if before == after && self.after.total < self.before.total {
            let fall = grouped(self.before.total - self.after.total);
            let answer =
                format!("{fall} fewer tokens of Claude Code's own at startup, recounted; yours stay at {before}.");
            return screen.paragraph(0, BOLD, &answer);
        }
        let whole =
            format!("the whole first request goes from {} to {}", short(self.before.total), short(self.after.total));
        screen.paragraph(0, BOLD, &format!("{before} → {after} tokens of your own at startup, recounted; {whole}."));
    }

    fn draw_further(&self, screen: &mut Screen) {
        let mut further = self.further.clone();
        // An index that overflows loses text today, which matters more than any saving.
        further.sort_by_key(|change| (change.kind != CutKind::ArchiveMemory, Reverse(change.tokens)));
        let shown = screen.rows(USUAL_FURTHER).min(further.len());
        if !further.is_empty() {
            screen.heading("Offered, for you to choose:");
            draw_changes(screen, further[..shown].iter().map(|change| (String::new(), change)), true);
            draw_rest(screen, &further[shown..]);
        }
    }

    fn draw_sections(&self, screen: &mut Screen) {
        let sections = if screen.is_verbose { self.sections.iter().collect() } else { self.largest_sections() };
        let files =
            self.files.iter().filter(|file| screen.is_verbose && file.obstacle.is_none()).map(|it| (it.tokens, &it.id));
        let movable = sections.into_iter().filter(|section| section.obstacle.is_none()).map(|it| (it.tokens, &it.id));
        let rows: Vec<_> = files.chain(movable).take(screen.rows(USUAL_SECTIONS)).collect();
        if !rows.is_empty() {
            screen.heading("Any section can move behind a link, if you find that it can wait:");
        }
        for (tokens, id) in rows {
            screen.verbatim(
                2,
                PLAIN,
                &format!("{:>5}  {COMMAND}--only {}{COMMAND:#}", short(tokens).as_str(), shell_word(id)),
            );
        }
    }
}

/// The changes with a number each, those that would be written marked, and then the largest other sections.
pub(crate) fn draw_choice(trim: &Trim, others: &[TrimChange], screen: &mut Screen) {
    trim.draw_answer(screen);
    screen.blank();
    let labels = (1..).map(|number| format!("{}{number}", if number <= trim.changes.len() { "*" } else { "" }));
    draw_changes(screen, labels.zip(trim.changes.iter().chain(others)), false);
    screen.blank();
}

/// The whole text that a change would take from the startup load.
pub(crate) fn draw_preview(change: &TrimChange, text: &Words, screen: &mut Screen) {
    screen.verbatim(0, PLAIN, "\n");
    text.lines().for_each(|line| screen.verbatim(0, PLAIN, &format!("{DIM}│{DIM:#} {line}")));
    screen.blank();
    draw_changes(screen, [(String::new(), change)].into_iter(), false);
}

/// It is also part of `budget --against`.
pub(super) fn draw_unloaded(screen: &mut Screen, unloaded: &[Unloaded], project: &str) {
    if unloaded.is_empty() {
        return;
    }
    let total: Tokens = unloaded.iter().map(|text| text.tokens).sum();
    screen.heading(&format!("No longer at startup, with any orders that it holds ({}):", short(total)));
    let row = |text: &Unloaded| {
        vec![
            ScreenCell::right(short(text.tokens)),
            ScreenCell::path(format!("{}:{}", screen.short_path(&text.path, project), text.line)),
            ScreenCell::text(text.heading.as_deref().unwrap_or_default()),
            ScreenCell::left(text.returns.label()).styled(DIM),
        ]
    };
    let rows: Vec<_> = unloaded.iter().take(screen.rows(USUAL_UNLOADED)).map(row).collect();
    screen.table(2, &rows);
    draw_more(screen, unloaded.len() - rows.len());
}

fn draw_left_on(screen: &mut Screen, left_on: &[Spared]) {
    if left_on.is_empty() {
        return;
    }
    screen.heading("Left on, although no session called it:");
    let row = |it: &Spared| {
        vec![ScreenCell::text(format!("{} {}", it.kind.label(), it.name)), ScreenCell::wrapped(&it.reason)]
    };
    let rows: Vec<_> = left_on.iter().take(screen.rows(USUAL_LEFT_ON)).map(row).collect();
    screen.table(2, &rows);
    draw_more(screen, left_on.len() - rows.len());
}

fn draw_more(screen: &mut Screen, count: usize) {
    if count > 0 {
        screen.paragraph(2, DIM, &format!("and {count} more; --verbose lists all."));
    }
}

fn draw_changes<'a>(screen: &mut Screen, changes: impl Iterator<Item = (String, &'a TrimChange)>, with_ids: bool) {
    let changes: Vec<_> = changes.collect();
    let label_width = changes.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    for (label, change) in changes {
        let exposure = change.exposure.map(exposure).unwrap_or_default();
        let style = if change.safety == Safety::Safe { GOOD } else { WARNING };
        let lead = [
            ScreenCell::left(format!("{label:>label_width$}")).styled(DIM),
            ScreenCell::left(format!("{:6}", change.safety.label())).styled(style),
            ScreenCell::left(format!("{:>5}", short_signed(-change.tokens.signed()).as_str())),
        ];
        screen.table(
            2,
            &[lead.into_iter().chain([ScreenCell::wrapped(format!("{}{exposure}", change.message))]).collect()],
        );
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

fn draw_rest(screen: &mut Screen, rest: &[TrimChange]) {
    if !rest.is_empty() {
        let tokens = short(rest.iter().map(|change| change.tokens).sum());
        screen.paragraph(
            2,
            DIM,
            &format!("and {}, for {tokens}; --verbose lists all.", plural(rest.len(), "more change")),
        );
    }
}
