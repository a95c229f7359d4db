//! The sessions of the last day on a terminal.

use super::Draw;
use super::screen::{BOLD, DIM, PLAIN, Screen, ScreenCell};
use crate::agents::locate::short_id;
use crate::model::figure::plural;
use crate::model::paths;
use crate::model::size::short;
use crate::read::event::SessionKind;
use crate::render::statusline::gauge_bar;
use crate::report::sessions::{ActiveSession, ActiveSessions};

impl Draw for ActiveSessions {
    fn draw(&self, screen: &mut Screen) {
        if self.sessions.is_empty() {
            return screen.paragraph(0, BOLD, "No session was used in the last day.");
        }
        let count = plural(self.sessions.len(), "session");
        screen.paragraph(0, BOLD, &format!("{count} in the last day, with the measured context of each"));
        screen.blank();
        screen.table(0, &self.sessions.iter().flat_map(lines).collect::<Vec<_>>());
        screen.blank();
        screen.paragraph(0, DIM, "What is left is up to the compaction. Next: ctxplan plan ID");
    }
}

/// Two lines, since a title and a folder do not fit on one beside the figures.
fn lines(session: &ActiveSession) -> [Vec<ScreenCell>; 2] {
    let state = &session.state;
    let indent = if state.lead.is_some() { "└ " } else { "" };
    let name = ScreenCell::text(format!("{indent}{}", session.title.as_deref().unwrap_or("(untitled)")));
    let cache = state.cache_clock.as_ref().map_or("cache cold".to_owned(), |clock| format!("cache until {clock}"));
    let (fullness, left) = match state.current_tokens.zip(state.left_tokens) {
        Some((tokens, left)) => {
            let (style, bar) = gauge_bar(tokens, state.end_tokens);
            let sizes = format!("{}/{}", short(tokens), short(state.end_tokens));
            (ScreenCell::left(format!("{bar} {sizes}")).styled(style), format!("{} left", short(left)))
        }
        None => (ScreenCell::left("size unknown").styled(PLAIN), String::new()),
    };
    let folder = session.project.as_deref().map(paths::file_name);
    let about: Vec<&str> = [short_id(&session.id)].into_iter().chain(folder).chain(kind_of(state.kind)).collect();
    let about = format!("{}{}", if indent.is_empty() { "" } else { "  " }, about.join(" · "));
    [
        vec![fullness, ScreenCell::right(left), name],
        vec![ScreenCell::left(cache).styled(DIM), ScreenCell::left(""), ScreenCell::text(about).styled(DIM)],
    ]
}

pub(super) fn kind_of(kind: SessionKind) -> Option<&'static str> {
    match kind {
        SessionKind::Interactive => None,
        SessionKind::Headless => Some("headless"),
        SessionKind::Teammate => Some("teammate"),
    }
}
