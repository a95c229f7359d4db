//! `ctxplan budget` on a terminal.

mod items;
mod past;

use super::Draw;
use super::screen::{BAD, BOLD, COMMAND, DIM, GOOD, PLAIN, Screen, ScreenCell};
use crate::model::figure::plural;
use crate::model::text::cut_end;
use crate::model::{Basis, Tokens, paths, size};
use crate::report::budget::{Budget, BudgetItem, ClientPart};

const FILES_BY_HEADING: usize = 2;
const HEADINGS: usize = 4;
const SHORTEST_NAME: usize = 12;
const CUTS: usize = 3;
/// The width of a saving, such as `-1.9k`, with the gaps around it.
const CUT_INDENT: usize = 9;

impl Draw for Budget {
    fn draw(&self, screen: &mut Screen) {
        if let Some(against) = &self.against {
            past::against(self, against, screen);
            past::losses(self, screen);
            super::trim::draw_unloaded(screen, self.unloaded.as_deref().unwrap_or_default(), &self.project);
        }
        if let Some(history) = &self.history {
            past::history(self, history, screen);
        }
        if self.against.is_some() || self.history.is_some() {
            screen.blank();
            return limits(self, screen);
        }
        answer(self, screen);
        limits(self, screen);
        items::at_startup(self, screen);
        by_heading(self, screen);
        items::on_demand(self, screen);
        items::never(self, screen);
        if self.agent.abilities().can_be_trimmed {
            cuts(self, screen);
        }
    }
}

fn answer(budget: &Budget, screen: &mut Screen) {
    let (total, window) = (size::short(budget.total), size::short(budget.window));
    let share = size::percent(budget.total, budget.window);
    let figures = format!(" · {} · {total} tokens at startup, {share} of the {window} window", budget.model_name);
    let room = screen.width.saturating_sub(figures.chars().count()).max(SHORTEST_NAME);
    screen.paragraph(0, BOLD, &(cut_end(paths::file_name(&budget.project), room) + &figures));
    let overhead = budget.items.iter().find(|item| item.part == Some(ClientPart::Overhead));
    let source = match overhead.map(|item| item.basis) {
        Some(Basis::Measured) => "measured in your latest session",
        Some(_) => "estimated from your latest session",
        None => "estimated",
    };
    let whose = if budget.project_only { "the repository's" } else { "yours to edit" };
    screen.paragraph(
        0,
        PLAIN,
        &format!("{} are {whose} (counted). The client's part is {source}.", size::short(budget.editable)),
    );
    if let Some(session) = &budget.latest_session {
        let (first, prompt) = (size::short(session.first_request_tokens), size::short(session.prompt_tokens));
        let model = if session.model == budget.model { String::new() } else { format!(" on {}", session.model) };
        screen.paragraph(
            0,
            PLAIN,
            &format!("The latest session's first request{model} was {first}, with {prompt} of prompt."),
        );
    }
}

fn limits(budget: &Budget, screen: &mut Screen) {
    for limit in &budget.limits {
        screen.paragraph(0, if limit.exceeded { BAD } else { GOOD }, &format!("{}.", limit.message));
    }
}

fn by_heading(budget: &Budget, screen: &mut Screen) {
    let mut files: Vec<&BudgetItem> = budget.items.iter().filter(|item| !item.sections.is_empty()).collect();
    files.sort_by_key(|item| std::cmp::Reverse(item.tokens));
    for file in files.into_iter().take(screen.rows(FILES_BY_HEADING)) {
        let mut sections: Vec<_> = file.sections.iter().collect();
        sections.sort_by_key(|section| std::cmp::Reverse(section.tokens));
        let rest = sections.split_off(screen.rows(HEADINGS).min(sections.len()));
        let row = |name: &str, tokens: Tokens, place: String| {
            let share = ScreenCell::right(size::percent(tokens.min(file.tokens), file.tokens)).styled(DIM);
            vec![
                ScreenCell::text(name),
                ScreenCell::right(size::short(tokens)),
                share,
                ScreenCell::left(place).styled(DIM),
            ]
        };
        let rows =
            sections.iter().map(|part| row(&part.name, part.tokens, format!("lines {}-{}", part.line, part.last_line)));
        let others = rest.iter().map(|section| section.tokens).sum();
        let others = (!rest.is_empty()).then(|| row(&plural(rest.len(), "other section"), others, String::new()));
        screen.heading(&format!("{} by heading", items::label(budget, file, screen)));
        screen.table(2, &rows.chain(others).collect::<Vec<_>>());
    }
}

fn cuts(budget: &Budget, screen: &mut Screen) {
    if budget.cuts.is_empty() {
        screen.blank();
        return screen.paragraph(
            0,
            GOOD,
            "No section is large enough to be worth moving. `ctxplan trim` also looks for what is unused.",
        );
    }
    screen.heading("What could move (estimated; trim recounts it)");
    let shown = screen.rows(CUTS).min(budget.cuts.len());
    for cut in &budget.cuts[..shown] {
        let saving = ScreenCell::right(format!("{:>5}", size::short_signed(-cut.tokens.signed()))).styled(GOOD);
        screen.table(2, &[vec![saving, ScreenCell::wrapped(&cut.message)]]);
        screen.verbatim(CUT_INDENT, COMMAND, &cut.command());
    }
    if shown < budget.cuts.len() {
        let saving = size::short(budget.cuts[shown..].iter().map(|cut| cut.tokens).sum());
        let more = plural(budget.cuts.len() - shown, "smaller cut");
        screen.paragraph(2, DIM, &format!("{more} would save {saving}; --verbose lists them."));
    }
    screen.paragraph(0, PLAIN, "`ctxplan trim --print prompt` has your model choose what can wait.");
}
