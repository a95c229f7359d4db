//! What the terminal says of a page: its verdict, and what it lacks.

use crate::render::terminal::Draw;
use crate::render::terminal::screen::{DIM, Screen};
use crate::report::page::{Page, Part};

impl Draw for Page {
    fn draw(&self, screen: &mut Screen) {
        screen.paragraph(0, anstyle::Style::new(), &self.profile.diagnosis.verdict);
        for alike in self.missing.chunk_by(|one, other| one.reason == other.reason) {
            let parts: Vec<&str> = alike.iter().map(|missing| name(missing.part)).collect();
            screen.paragraph(0, DIM, &format!("The page has no {}: {}", parts.join(" or "), alike[0].reason));
        }
    }
}

fn name(part: Part) -> &'static str {
    match part {
        Part::Budget => "startup load",
        Part::Tune => "tuning",
        Part::Audit => "audit",
    }
}
