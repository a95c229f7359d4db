//! The changes that a review advises, their backtest, and what `--apply` wrote.

use super::screen::{BOLD, COMMAND, DIM, GOOD, PLAIN, Screen, ScreenCell, WARNING};
use super::session::{listed, to_type};
use crate::model::figure::{fraction, plural};
use crate::model::text::shell_word;
use crate::render::chart::whatif::{about, change_in_cost};
use crate::render::tables;
use crate::render::wording::review::backtest;
use crate::report::review::{Application, Proposal, Review, Way};

/// The indent of a change's further lines.
const UNDER_TITLE: usize = 12;
const USUAL_NAMES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Brief,
    /// With all that a user must know before agreeing.
    Whole,
}

pub(super) fn draw_changes(review: &Review, screen: &mut Screen) {
    let detail = if screen.is_verbose { Detail::Whole } else { Detail::Brief };
    let was_tested = review.backtest_summary.as_ref().is_some_and(|summary| summary.is_decisive);
    for (number, change) in (1..).zip(&review.changes) {
        draw_change(screen, &number.to_string(), change, detail);
        if was_tested && change.delivered.is_none() {
            screen.paragraph(UNDER_TITLE, DIM, "Not tested: the first half of the sessions did not call for it.");
        }
    }
    review.synergy.iter().for_each(|synergy| screen.paragraph(0, DIM, synergy));
    let Some(command) = &review.apply_command else { return };
    let numbers: Vec<String> =
        (1..).zip(&review.changes).filter(|(_, own)| own.can_apply).map(|(number, _)| number.to_string()).collect();
    let which = match &numbers[..] {
        [_] if review.changes.len() == 1 => "it".to_owned(),
        all if all.len() == review.changes.len() => "them".to_owned(),
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        all => all.concat(),
    };
    screen.verbatim(0, PLAIN, &format!("Apply {which} with {COMMAND}{command}{COMMAND:#}"));
    screen.paragraph(0, DIM, "`ctxplan undo` takes that back, and --verbose gives each change's drawback.");
}

/// The changes with a number each, all marked.
pub(crate) fn draw_choice(changes: &[Proposal], screen: &mut Screen) {
    screen.paragraph(0, BOLD, "What each setting would have saved by itself, estimated by replay:");
    screen.blank();
    (1..).zip(changes).for_each(|(number, change)| draw_change(screen, &format!("*{number}"), change, Detail::Whole));
    screen.blank();
}

fn draw_change(screen: &mut Screen, label: &str, change: &Proposal, detail: Detail) {
    let text = match (&change.remark, detail) {
        (_, Detail::Whole) => change.message.to_string(),
        (Some(remark), _) => format!("{}: {remark}", change.title),
        (None, _) => change.title.to_string(),
    };
    let saving = ScreenCell::left(format!("{:>5}", change_in_cost(change.saving.saving))).styled(GOOD);
    screen.table(1, &[vec![ScreenCell::left(format!("{label:>2}")).styled(DIM), saving, ScreenCell::wrapped(text)]]);
    if !change.turns_off.is_empty() {
        let most = if detail == Detail::Whole { usize::MAX } else { USUAL_NAMES };
        screen.paragraph(UNDER_TITLE, DIM, &listed(change.turns_off.iter().map(ToString::to_string), most));
    }
    if detail == Detail::Whole {
        let [low, high] = [change.saving.saving_low, change.saving.saving_high].map(fraction);
        let range = if low == high { String::new() } else { format!("{low} to {high}. ") };
        screen.paragraph(UNDER_TITLE, DIM, &format!("{range}{}", change.drawback));
    }
    change
        .obstacle
        .iter()
        .filter(|obstacle| detail == Detail::Brief || !change.message.contains(obstacle.as_str()))
        .for_each(|obstacle| screen.paragraph(UNDER_TITLE, WARNING, obstacle));
    let is_said_elsewhere = |command: &str| change.way == Way::Setting || change.title.contains(command);
    if let Some(command) = change.command.as_deref().filter(|command| screen.is_verbose || !is_said_elsewhere(command))
    {
        to_type(screen, UNDER_TITLE, change.agent, change.way, command);
    }
    if screen.is_verbose {
        let arguments: Vec<String> = change.whatif.iter().map(|word| shell_word(word)).collect();
        screen.verbatim(UNDER_TITLE, COMMAND, &format!("ctxplan whatif --all {}", arguments.join(" ")));
    }
}

pub(super) fn draw_backtest(review: &Review, screen: &mut Screen) {
    let Some(summary) = &review.backtest_summary else {
        return screen.paragraph(0, BOLD, "There is nothing to test: that takes two sessions that share no calls.");
    };
    if review.backtest.is_empty() {
        let earlier = plural(summary.earlier_sessions, "session");
        return screen.paragraph(
            0,
            BOLD,
            &format!("There is nothing to test: the first {earlier} called for no change."),
        );
    }
    screen.paragraph(0, BOLD, &backtest(summary));
    screen.blank();
    screen.shared_tables(&[tables::review::backtest(review)]);
    screen.blank();
    let turned_off: usize = review.backtest.iter().map(|tested| tested.turned_off).sum();
    let called: Vec<String> =
        review.backtest.iter().flat_map(|tested| &tested.called_later).map(ToString::to_string).collect();
    if turned_off > 0 {
        let later = match called.len() {
            0 => "none".to_owned(),
            count => format!("{count}, which count as saving nothing: {}", called.join(", ")),
        };
        let things = plural(turned_off, "thing");
        screen.paragraph(0, PLAIN, &format!("It would have turned off {things}. The later sessions called {later}."));
    }
    let effect = match summary.is_decisive {
        true => "`ctxplan review` advises only what held.",
        false => "These sessions are too few for that to decide what `ctxplan review` advises.",
    };
    screen.paragraph(0, DIM, &format!("Both figures are estimated by replay. {effect}"));
}

pub(super) fn draw_application(review: &Review, application: &Application, screen: &mut Screen) {
    let (chosen, others): (Vec<&Proposal>, Vec<&Proposal>) =
        review.changes.iter().partition(|change| application.chosen.contains(&change.id));
    let files = listed(application.paths.iter().map(|path| screen.short_path(path, "")), usize::MAX);
    let (changes, saving) = (plural(chosen.len(), "change"), about(&application.chosen_saving));
    let answer = match application.written {
        _ if chosen.is_empty() => "Nothing was written: no advised change is a setting that can be applied.".to_owned(),
        true => format!("Wrote {changes} to {files}. That would have saved {saving}, by replay."),
        false => format!("With --apply, this writes {changes} to {files}. That would have saved {saving}, by replay."),
    };
    screen.paragraph(0, BOLD, &answer);
    screen.blank();
    chosen.iter().for_each(|change| draw_change(screen, "", change, Detail::Whole));
    let left: Vec<&Proposal> = others.into_iter().filter(|change| !change.can_apply).collect();
    if !left.is_empty() {
        screen.heading("Left to you");
        left.iter().for_each(|change| draw_change(screen, "", change, Detail::Brief));
    }
    if application.written {
        screen.blank();
        screen.paragraph(0, PLAIN, "It holds from the next session on. `ctxplan undo` takes it back.");
    }
}
