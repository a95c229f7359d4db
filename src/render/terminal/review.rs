//! `ctxplan review` on a terminal.

use super::screen::{BAD, BOLD, DIM, GOOD, PLAIN, Screen, WARNING};
use super::{Draw, advice};
use crate::model::Figure;
use crate::model::figure::{fraction, plural};
use crate::render::tables::review as tables;
use crate::render::wording::review as say;
use crate::report::review::{AppliedState, PeriodSplit, Review, SplitVerdict};

const USUAL_CATEGORIES: usize = 4;
const USUAL_NEWS: usize = 1;
const USUAL_CAUSES: usize = 2;
/// The rows of each level, for one key, for two and for more. All of them fit about one screen.
const USUAL_GROUPS: [&[usize]; 3] = [&[15], &[5, 3], &[3, 2, 2, 1, 1, 1, 1, 1, 1, 1]];

impl Draw for Review {
    fn draw(&self, screen: &mut Screen) {
        if let Some(application) = &self.application {
            return advice::draw_application(self, application, screen);
        }
        screen.paragraph(0, PLAIN, &say::subject(self));
        if self.shows_backtest {
            return advice::draw_backtest(self, screen);
        }
        if !self.by.is_empty() {
            return self.draw_groups(screen);
        }
        self.split.iter().for_each(|split| self.draw_split(split, screen));
        screen.paragraph(0, BOLD, &format!("{}.", say::finding(self)));
        say::proof(self).iter().for_each(|proof| screen.paragraph(0, PLAIN, proof));
        self.premise.iter().for_each(|premise| screen.paragraph(0, DIM, premise));
        screen.blank();
        advice::draw_changes(self, screen);
        screen.blank();
        self.draw_news(screen);
        self.draw_bill(screen);
        screen.paragraph(0, DIM, "The bill is measured, and savings are estimated. More with --by project,day.");
    }
}

impl Review {
    fn draw_groups(&self, screen: &mut Screen) {
        let most = if screen.is_verbose { &[] } else { USUAL_GROUPS[self.by.len().min(USUAL_GROUPS.len()) - 1] };
        screen.blank();
        screen.shared_tables(&[tables::groups(self.by[0], &self.groups, most, screen.place(""))]);
        screen.blank();
        screen.paragraph(0, DIM, "The bill is measured, and what its texts took is counted. --verbose lists all.");
    }

    fn draw_split(&self, split: &PeriodSplit, screen: &mut Screen) {
        let style = match split.verdict {
            SplitVerdict::Better => GOOD.bold(),
            SplitVerdict::Worse => BAD.bold(),
            SplitVerdict::Unclear => BOLD,
        };
        screen.blank();
        screen.paragraph(0, style, &say::verdict(split, self.period.this_year));
        screen.shared_tables(&[tables::split(split)]);
        say::split_figures(split, screen.rows(USUAL_CAUSES)).iter().for_each(|line| screen.paragraph(2, PLAIN, line));
        screen.blank();
    }

    fn draw_news(&self, screen: &mut Screen) {
        for applied in &self.applied {
            if screen.is_verbose || applied.state != AppliedState::NotInForce {
                screen.paragraph(0, PLAIN, &applied.message);
            }
            applied.asked_for.iter().for_each(|sentence| screen.paragraph(2, WARNING, sentence));
        }
        for sentence in say::startup_news(self, screen.rows(USUAL_NEWS), screen.rows(USUAL_CAUSES)) {
            screen.paragraph(0, PLAIN, &sentence);
        }
    }

    fn draw_bill(&self, screen: &mut Screen) {
        let shares = self.categories.iter().take(screen.rows(USUAL_CATEGORIES));
        let shares: Vec<String> = shares.map(|row| format!("{} {}", row.label, fraction(row.share))).collect();
        screen.paragraph(0, PLAIN, &say::dearest(self));
        screen.paragraph(0, PLAIN, &format!("Where it went: {}.", shares.join(", ")));
        if !screen.is_verbose {
            return;
        }
        say::rebuilds(self).iter().for_each(|sentence| screen.paragraph(0, PLAIN, sentence));
        for table in [tables::sources(self, screen.place("")), tables::subagents(self)] {
            screen.blank();
            screen.shared_tables(&[table]);
        }
        screen.blank();
        self.client_total.iter().for_each(|total| screen.paragraph(0, DIM, &say::client_total(total)));
        let period = &self.period;
        let Some(cleanup_days) = period.cleanup_days else { return };
        let end = period.history_ends.filter(|end| period.first_day >= Some(*end));
        let end = end.map(|end| format!("The history ends at {}: ", Figure::day(end, period.this_year)));
        let (end, days) = (end.unwrap_or_default(), plural(cleanup_days as usize, "day"));
        screen.paragraph(
            0,
            DIM,
            &format!("{end}Claude Code deletes a transcript after {days} without use (cleanupPeriodDays)."),
        );
    }
}
