//! What `profile`, `plan` and the overview show alike.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::screen::{BAD, BOLD, COMMAND, DIM, GOOD, PLAIN, Screen, ScreenCell, WARNING};
use crate::model::figure::dollars;
use crate::model::size::short;
use crate::model::text::cut_end;
use crate::model::{Agent, Basis, Fate};
use crate::render::chart::whatif::about;
use crate::report::profile::{About, Advice, Survival, SurvivalKind};
use crate::report::review::Way;

/// The title and model, then how full the window is.
pub(super) fn header(screen: &mut Screen, about: &About) {
    let model = format!(" · {}", about.model_name);
    screen.paragraph(0, BOLD, &(cut_end(title(about), screen.width.saturating_sub(model.width())) + &model));
    screen.paragraph(0, urgency(about), &fullness(about));
}

pub(super) fn title(about: &About) -> &str {
    if about.title.is_empty() { &about.session } else { &about.title }
}

pub(super) fn urgency(about: &About) -> Style {
    if about.tokens_left * 10 < about.window { WARNING } else { PLAIN }
}

pub(super) fn fullness(about: &About) -> String {
    let roughly = if about.context_basis == Basis::Measured { "" } else { "about " };
    let end = match about.trigger_tokens {
        Some(trigger) => format!("auto-compaction at {}", short(trigger)),
        None => format!("the model's limit of {}", short(about.model_limit)),
    };
    format!(
        "{roughly}{} in context ({}), {} left before {end}",
        short(about.context_tokens),
        about.context_basis.label(),
        short(about.tokens_left)
    )
}

pub(super) fn window(screen: &mut Screen, about: &About) {
    screen.paragraph(0, DIM, &format!("Window {}: {}.", short(about.window), about.window_evidence.reason));
}

pub(super) fn advice(screen: &mut Screen, agent: Agent, advice: &[Advice]) {
    for entry in advice {
        let price = price_of(entry).map(|price| format!(" {price}")).unwrap_or_default();
        screen.table(0, &[vec![ScreenCell::left("•"), ScreenCell::wrapped(format!("{}{price}", entry.message))]]);
        if let Some(drawback) = entry.drawback.as_ref().filter(|_| screen.is_verbose) {
            screen.paragraph(3, DIM, drawback);
        }
        to_type(
            screen,
            3,
            agent,
            entry.way.unwrap_or_default(),
            &screen.on_this_session(entry.command.as_deref().unwrap_or_default()),
        );
    }
}

/// `Saves about 17% (12% to 21%), $23.`
fn price_of(advice: &Advice) -> Option<String> {
    let cost = advice.cost_saved.map(|cost| format!(", {}", dollars(cost))).unwrap_or_default();
    Some(format!("Saves {}{cost}.", about(&advice.saving?)))
}

/// A command, some settings, or a line of instructions.
pub(super) fn to_type(screen: &mut Screen, indent: usize, agent: Agent, way: Way, line: &str) {
    let place = way.file(agent, line).map(|file| format!("{DIM}In {file}:{DIM:#} ")).unwrap_or_default();
    if !line.is_empty() {
        screen.verbatim(indent, PLAIN, &format!("{place}{COMMAND}{line}{COMMAND:#}"));
    }
}

/// A rule or file by its path, a skill by its name.
pub(super) fn name_of(screen: &Screen, row: &Survival, project: &str) -> String {
    match (&row.name, &row.path) {
        (Some(name), _) if row.kind == SurvivalKind::Skill => format!("skill {name}"),
        (Some(name), _) => name.to_string(),
        (None, path) => screen.short_path(path.as_deref().unwrap_or(""), project),
    }
}

/// A rule's or skill's size, with what is left of it when it is cut.
pub(super) fn size_of(row: &Survival) -> String {
    let left = if row.fate == Fate::Truncated { format!(" → {}", short(row.tokens_after)) } else { String::new() };
    format!("{}{left}", short(row.tokens_before))
}

pub(super) fn style_of(fate: Fate) -> Style {
    match fate {
        Fate::Lost | Fate::Dropped => BAD,
        Fate::Truncated | Fate::Summarised => WARNING,
        Fate::Referenced => PLAIN,
        Fate::Restored | Fate::Reloaded | Fate::Kept => GOOD,
    }
}

/// A table row of a coloured tag and a sentence.
pub(super) fn tagged(tag: &str, style: Style, text: impl AsRef<str>) -> Vec<ScreenCell> {
    vec![ScreenCell::left(tag).styled(style), ScreenCell::wrapped(text)]
}

/// The first few names, and how many more there are.
pub(super) fn listed(names: impl IntoIterator<Item = String>, most: usize) -> String {
    let names: Vec<String> = names.into_iter().collect();
    let more = if names.len() > most { format!(" and {} more", names.len() - most) } else { String::new() };
    names[..names.len().min(most)].join(", ") + &more
}
