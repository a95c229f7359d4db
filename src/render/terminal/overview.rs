//! Bare `ctxplan` on a terminal.

use std::cmp::Reverse;

use super::Draw;
use super::screen::{BOLD, COMMAND, DIM, PLAIN, Screen, ScreenCell, WARNING, bar};
use super::session::{self, listed, name_of, tagged};
use crate::model::figure::{duration, plural};
use crate::model::message::quoted;
use crate::model::size::{percent, short};
use crate::model::{Category, Tokens, paths};
use crate::render::chart::whatif::about;
use crate::report::overview::{Overview, SessionState};
use crate::report::profile::Advice;
use crate::report::sessions::ActiveSession;

const GAUGE_COLUMNS: usize = 40;
const NAMED_CATEGORIES: usize = 3;

impl Draw for Overview {
    fn draw(&self, screen: &mut Screen) {
        screen.paragraph(0, BOLD, &format!("{} · {}", paths::file_name(&self.project), self.startup.model_name));
        screen.blank();
        let mut rows = step_rows("Next", &self.next_step);
        rows.push(vec![ScreenCell::left("")]);
        rows.extend(self.startup_rows(screen));
        rows.push(vec![ScreenCell::left("")]);
        match &self.latest_session {
            Some(latest) => rows.extend(session_rows(latest, self.startup.window, screen)),
            None => rows.push(tagged("Session", BOLD, "none in this folder yet; ctxplan demo shows one")),
        }
        rows.extend(self.other_sessions(screen));
        if let Some(change) = self.best_change.as_ref().filter(|_| self.next_step.saving.is_none()) {
            let saving = format!("{} Over your recent sessions that saves {}.", change.message, about(&change.saving));
            rows.extend([vec![ScreenCell::left("")], tagged("Saving", BOLD, saving)]);
            rows.push(vec![ScreenCell::left(""), ScreenCell::left("ctxplan review").styled(COMMAND)]);
        }
        if let Some(step) = &self.missing_hook {
            rows.push(vec![ScreenCell::left("")]);
            rows.extend(step_rows("Hooks", step));
        }
        screen.table(0, &rows);
    }
}

fn step_rows(tag: &str, step: &Advice) -> Vec<Vec<ScreenCell>> {
    let command = step.command.iter().map(|line| vec![ScreenCell::left(""), ScreenCell::left(line).styled(COMMAND)]);
    [tagged(tag, BOLD, &step.message)].into_iter().chain(command).collect()
}

impl Overview {
    fn other_sessions(&self, screen: &Screen) -> Vec<Vec<ScreenCell>> {
        let shown = self.latest_session.as_ref().map(|latest| &latest.about.session);
        let describe = |session: &ActiveSession| {
            let left = session.state.left_tokens.map(|left| format!(" ({} left)", short(left))).unwrap_or_default();
            format!("{}{left}", quoted(session.title.as_deref().unwrap_or(&session.id), 30))
        };
        let others =
            listed(self.active.iter().filter(|session| Some(&session.id) != shown).map(describe), screen.rows(3));
        if others.is_empty() {
            return Vec::new();
        }
        let command = vec![ScreenCell::left(""), ScreenCell::left("ctxplan sessions --active").styled(COMMAND)];
        vec![vec![ScreenCell::left("")], tagged("Also live", BOLD, others), command]
    }

    fn startup_rows(&self, screen: &Screen) -> Vec<Vec<ScreenCell>> {
        let load = &self.startup;
        let (total, share, window) = (short(load.total), percent(load.total, load.window), short(load.window));
        let sums =
            format!("about {total}, {share} of the {window} window; {} is yours (counted)", short(load.editable));
        let largest = load.items.iter().map(|item| {
            let name = match (&item.name, &item.path) {
                (Some(name), _) if !item.kind.is_file() => format!("{} {name}", item.kind.label()),
                (_, Some(path)) if paths::below(path, &self.project).is_none() && path.ends_with("MEMORY.md") => {
                    "MEMORY.md".to_owned()
                }
                (_, path) => screen.short_path(path.as_deref().unwrap_or_default(), &self.project),
            };
            format!("{name} {}", short(item.tokens))
        });
        let mut rows = vec![tagged("Startup", BOLD, sums)];
        rows.extend((!load.items.is_empty()).then(|| aside(listed(largest, usize::MAX))));
        rows
    }
}

fn session_rows(latest: &SessionState, new_window: Tokens, screen: &Screen) -> Vec<Vec<ScreenCell>> {
    let about = &latest.about;

    let idle = latest.idle_seconds.map(|seconds| format!("{} ago", duration(seconds)));
    let compactions = (latest.compactions > 0).then(|| plural(latest.compactions, "compaction").into());
    let facts: Vec<String> = [session::title(about).to_owned()].into_iter().chain(idle).chain(compactions).collect();

    let room = about.context_tokens + about.tokens_left;
    let columns = GAUGE_COLUMNS.min(screen.width / 2);
    let gauge =
        format!("{:·<columns$} {}", bar(about.context_tokens, room, columns), percent(about.context_tokens, room));
    let mut parts: Vec<_> =
        latest.categories.iter().filter(|part| part.0 != Category::Unattributed && part.1 > 0).collect();
    parts.sort_by_key(|&(_, tokens)| Reverse(tokens));
    let largest = parts
        .iter()
        .take(NAMED_CATEGORIES)
        .map(|(category, tokens)| format!("{} {}", category.label(), short(Tokens::from_signed(*tokens))));

    let mut rows = vec![
        tagged("Session", BOLD, facts.join(" · ")),
        vec![ScreenCell::left(""), ScreenCell::left(gauge).styled(session::urgency(about))],
        tagged("", PLAIN, session::fullness(about)),
        aside(listed(largest, usize::MAX)),
    ];
    if about.window != new_window {
        let (model, window, reason) = (&about.model_name, short(about.window), &about.window_evidence.reason);
        rows.push(aside(format!(
            "A new session gets {}. This one has {model} with {window}: {reason}.",
            short(new_window)
        )));
    }
    let said = (latest.constraints > 0).then(|| format!("{} you said", plural(latest.constraints, "thing")));
    let losses = latest.losses.iter().map(|row| name_of(screen, row, &about.project));
    let at_risk = listed(said.into_iter().chain(losses), screen.rows(4));
    rows.extend((!at_risk.is_empty()).then(|| tagged("At risk", WARNING, format!("in a compaction: {at_risk}"))));
    rows
}

fn aside(text: String) -> Vec<ScreenCell> {
    vec![ScreenCell::left(""), ScreenCell::wrapped(text).styled(DIM)]
}
