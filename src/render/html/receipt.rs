//! What the terminal says of a page: its verdict, the next step and what it lacks.

use crate::render::terminal::Draw;
use crate::render::terminal::screen::{DIM, Screen};
use crate::report::page::{Page, PagePart};

impl Draw for Page {
    fn draw(&self, screen: &mut Screen) {
        screen.paragraph(0, anstyle::Style::new(), &self.profile.diagnosis.verdict);
        screen.paragraph(0, anstyle::Style::new(), &self.plan.advice.reason);
        let parts: Vec<&str> = self.missing.iter().map(|missing| name(missing.part)).collect();
        if !parts.is_empty() {
            screen.paragraph(0, DIM, &format!("The page has no {}, and says why.", parts.join(" or ")));
        }
    }
}

fn name(part: PagePart) -> &'static str {
    match part {
        PagePart::Budget => "startup load",
        PagePart::Tune => "tuning",
        PagePart::Audit => "audit",
    }
}
