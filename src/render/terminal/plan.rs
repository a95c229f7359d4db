//! `plan` on a terminal.

use super::Draw;
use super::screen::{BOLD, COMMAND, DIM, GOOD, PLAIN, Screen, ScreenCell, WARNING};
use super::session::{self, listed, name_of, size_of, style_of, tagged};
use crate::model::Fate;
use crate::model::figure::dollars;
use crate::model::figure::{address, duration, plural};
use crate::model::message::quoted;
use crate::model::size::short;
use crate::report::plan::{AdvisedAction, HOW_TO_PASTE, Plan, PromptKind};
use crate::report::profile::Constraint;
use crate::report::profile::{Survival, SurvivalKind};

const LISTED_LOSSES: usize = 4;

impl Draw for Plan {
    fn draw(&self, screen: &mut Screen) {
        session::header(screen, &self.about);
        if screen.is_verbose {
            session::window(screen, &self.about);
        }
        self.draw_after(screen);
        let mut rows = self.losses(screen);
        rows.extend(self.remains(screen));
        screen.table(2, &rows);
        screen.heading(&self.advice.reason);
        self.draw_before_break(screen);
        self.draw_what_to_type(screen);
    }
}

impl Plan {
    fn draw_after(&self, screen: &mut Screen) {
        let after = &self.after;
        let parts = [
            ("startup", after.startup),
            ("skills", after.skills),
            ("rules", after.rules),
            ("files", after.files),
            (self.about.agent.terms().kept_part, after.tail),
            ("summary", after.summary),
        ];
        let parts: Vec<String> = parts
            .iter()
            .filter(|(_, tokens)| tokens.is_positive())
            .map(|(name, tokens)| format!("{name} {}", short(*tokens)))
            .collect();
        screen.heading(&format!("After a compaction: about {} (estimated)", short(after.total)));
        screen.paragraph(2, DIM, &parts.join(", "));
    }

    fn losses(&self, screen: &Screen) -> Vec<Vec<ScreenCell>> {
        let losses: Vec<&Survival> = self.survival.iter().filter(|row| row.is_loss()).collect();
        let (shown, others) = losses.split_at(screen.rows(LISTED_LOSSES).min(losses.len()));
        let mut rows = Vec::new();
        for row in shown {
            let tag = row.fate.label().to_uppercase() + if row.is_uncertain { "?" } else { "" };
            let name = format!("{} ({})", name_of(screen, row, &self.about.project), size_of(row));
            rows.push(vec![ScreenCell::left(tag).styled(style_of(row.fate)), ScreenCell::path(name).styled(BOLD)]);
            rows.push(tagged("", PLAIN, &row.reason));
            let lost = row.cut.iter().flat_map(|cut| cut.lost.iter().skip(1)).filter(|_| screen.is_verbose);
            rows.extend(
                lost.map(|line| tagged("", PLAIN, format!("{} is on line {}", quoted(&line.text, 100), line.line))),
            );
            rows.extend(
                row.fix
                    .iter()
                    .map(|fix| vec![ScreenCell::left(""), ScreenCell::wrapped(format!("fix: {fix}")).styled(DIM)]),
            );
        }
        if !others.is_empty() {
            let names =
                others.iter().map(|row| format!("{} {}", name_of(screen, row, &self.about.project), row.fate.label()));
            rows.push(tagged("ALSO", WARNING, listed(names, 4) + "; --verbose says why"));
        }
        rows
    }

    fn remains(&self, screen: &Screen) -> Vec<Vec<ScreenCell>> {
        let names = |wanted: &dyn Fn(&Survival) -> bool| -> Vec<String> {
            let doubt = |row: &Survival| if row.is_uncertain { " (?)" } else { "" };
            self.survival
                .iter()
                .filter(|row| wanted(row))
                .map(|row| name_of(screen, row, &self.about.project) + doubt(row))
                .collect()
        };
        let kept = names(&|row| matches!(row.fate, Fate::Kept | Fate::Reloaded | Fate::Restored));
        let referenced = names(&|row| row.fate == Fate::Referenced);
        let gone = self
            .survival
            .iter()
            .filter(|row| matches!(row.kind, SurvivalKind::History | SurvivalKind::ToolOutput | SurvivalKind::Hook));
        let gone: Vec<String> =
            gone.map(|row| format!("{} {}", name_of(screen, row, ""), short(row.tokens_before))).collect();
        let groups = [("KEPT", GOOD, kept), ("PATH ONLY", PLAIN, referenced), ("SUMMED UP", WARNING, gone)];
        let mut rows: Vec<_> = groups
            .into_iter()
            .filter(|group| !group.2.is_empty())
            .map(|(tag, style, names)| tagged(tag, style, listed(names, screen.rows(7))))
            .collect();
        let line_of = |said: &Constraint| address(said.session.as_deref(), said.line);
        if let Some(first) = self.constraints.first() {
            let (things, exist) =
                (plural(self.constraints.len(), "thing"), if self.constraints.len() == 1 { "exists" } else { "exist" });
            let example = if screen.is_verbose {
                ":".to_owned()
            } else {
                format!(", such as {} (line {})", quoted(&first.text, 60), line_of(first))
            };
            rows.push(tagged("AT RISK", WARNING, format!("{things} you said {exist} only in the chat{example}")));
            let all = self.constraints.iter().zip(1..).filter(|_| screen.is_verbose);
            rows.extend(all.map(|(said, number)| {
                tagged("", PLAIN, format!("{number}. {} (line {})", quoted(&said.text, 300), line_of(said)))
            }));
        }
        rows
    }

    fn draw_before_break(&self, screen: &mut Screen) {
        let (advice, pause) = (&self.advice, &self.advice.before_break);
        let Some((compacting, clearing)) = advice.compact.break_even_calls.zip(advice.clear.break_even_calls) else {
            return;
        };
        let costs = match pause.compact_first_cost.zip(pause.carry_on_cost) {
            Some((first, without)) => format!("{} if you compact first, else {}", dollars(first), dollars(without)),
            None => format!("{:.0}% less if you compact first", pause.saving * 100.0),
        };
        let pause = if pause.saving > 0.0 {
            format!(" A break over {} costs {costs} (list prices).", duration(pause.cache_seconds))
        } else {
            String::new()
        };
        screen.paragraph(0, DIM, &format!("Compacting pays by call {compacting}, clearing by call {clearing}.{pause}"));
    }

    fn draw_bare_command(&self, screen: &mut Screen) {
        let (lead, command) = match self.advice.action {
            AdvisedAction::Compact => ("Send the checkpoint first (--print checkpoint), then type:", "/compact"),
            AdvisedAction::CarryOn => ("When you do, send the checkpoint (--print checkpoint), then type:", "/compact"),
            AdvisedAction::Clear => ("Copy the opener (--print opener), and send it after:", "/clear"),
        };
        screen.paragraph(0, PLAIN, lead);
        screen.verbatim(2, COMMAND, command);
    }

    fn draw_what_to_type(&self, screen: &mut Screen) {
        let further = self.prompts.iter().map(|prompt| match prompt.kind {
            PromptKind::Prune => "prune",
            PromptKind::AvoidRereads => "rereads",
            PromptKind::Delegate => "delegate",
        });
        let texts: Vec<&str> =
            ["opener"].into_iter().chain(self.claude_md_section.as_ref().map(|_| "section")).chain(further).collect();
        screen.paragraph(0, DIM, &format!("More to paste: --print {}.", texts.join(", ")));
        screen.blank();
        let Some(compact_line) = &self.compact_instruction else { return self.draw_bare_command(screen) };
        let (lead, line) = match self.advice.action {
            AdvisedAction::Compact => {
                ("Send the checkpoint first (--print checkpoint), then this line.", compact_line.as_str())
            }
            AdvisedAction::CarryOn => {
                ("When you do, send the checkpoint (--print checkpoint), then this line.", compact_line.as_str())
            }
            AdvisedAction::Clear => ("Copy the opener (--print opener), and send it after:", "/clear"),
        };
        screen.paragraph(0, PLAIN, lead);
        if self.advice.action != AdvisedAction::Clear {
            screen.paragraph(0, PLAIN, HOW_TO_PASTE);
        }
        screen.blank();
        screen.verbatim(0, COMMAND, line);
        if self.advice.action == AdvisedAction::Clear {
            screen.blank();
            screen.paragraph(0, PLAIN, &format!("Or stay in this session, with this line. {HOW_TO_PASTE}"));
            screen.blank();
            screen.verbatim(0, COMMAND, compact_line);
        }
    }
}
