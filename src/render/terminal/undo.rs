//! `ctxplan undo` on a terminal.

use super::Draw;
use super::screen::{BOLD, COMMAND, DIM, GOOD, PLAIN, Screen, ScreenCell};
use crate::model::figure::plural;
use crate::model::size::short_signed;
use crate::report::undo::{Undo, UndoEntry};

const USUAL_PATHS: usize = 8;

impl Draw for Undo {
    fn draw(&self, screen: &mut Screen) {
        if self.undone {
            return self.entries.iter().for_each(|entry| draw_undone(entry, screen));
        }
        let Some(latest) = self.entries.first() else {
            return screen.paragraph(0, BOLD, "There is nothing to take back.");
        };
        screen.paragraph(0, BOLD, &format!("{} can be taken back, latest first:", plural(self.entries.len(), "write")));
        let row = |entry: &UndoEntry| {
            let change =
                entry.before.zip(entry.after).map(|(before, after)| after.total.signed() - before.total.signed());
            vec![
                ScreenCell::right(&entry.id),
                ScreenCell::left(entry.time.strftime("%Y-%m-%d %H:%M UTC").to_string()).styled(DIM),
                ScreenCell::left(entry.command),
                ScreenCell::right(plural(entry.paths.len(), "file")),
                ScreenCell::right(change.map(short_signed).unwrap_or_default()),
                ScreenCell::path(screen.short_path(&entry.project, "")),
            ]
        };
        let rows: Vec<_> = self.entries.iter().map(row).collect();
        screen.table(2, &rows);
        screen.blank();
        screen.verbatim(0, COMMAND, &format!("ctxplan undo {}", latest.id));
    }
}

fn draw_undone(entry: &UndoEntry, screen: &mut Screen) {
    let (project, files) = (screen.short_path(&entry.project, ""), plural(entry.paths.len(), "file"));
    let outcome = if entry.keeps_later_edits {
        "without its values, and with your later edits"
    } else {
        "as before, byte for byte"
    };
    screen.paragraph(0, GOOD.bold(), &format!("Took back the {} in {project}: {files} {outcome}.", entry.command));
    let shown = screen.rows(USUAL_PATHS).min(entry.paths.len());
    for path in &entry.paths[..shown] {
        screen.verbatim(2, PLAIN, &screen.short_path(path, &entry.project));
    }
    if shown < entry.paths.len() {
        screen.paragraph(2, DIM, &format!("and {} more", entry.paths.len() - shown));
    }
}
