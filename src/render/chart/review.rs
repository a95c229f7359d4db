//! Where some weeks of usage went, and what would have saved most.

use super::bars::Bar;
use super::canvas::GOOD;
use super::{Canvas, Chart};
use crate::model::Tokens;
use crate::model::figure::{dollars, fraction};
use crate::render::wording::review::{finding, subject};
use crate::report::review::{CostSource, Proposal, Review};

/// A smaller share has no bar to speak of.
const VISIBLE: f64 = 0.005;

impl Chart for Review {
    fn chart(&self) -> Canvas {
        let mut canvas = Canvas::new(&finding(self), &subject(self));
        canvas.y -= 12.0;
        let bar = |label: &str, colour, share: f64, note: String| Bar {
            value: fraction(share).into(),
            ..Bar::new(label, colour, Tokens::from_float(share * 1e6), note)
        };
        let change = |change: &Proposal| {
            let range = format!("{} to {}", fraction(change.saving.saving_low), fraction(change.saving.saving_high));
            bar(&change.title, GOOD, change.saving.saving, range)
        };
        if !self.changes.is_empty() {
            canvas.heading("What each change would have saved alone (estimated by replay)");
            canvas.bars(&self.changes.iter().map(change).collect::<Vec<_>>());
        }
        let part = |row: &CostSource| {
            bar(&row.label, row.category.rgb(), row.share, row.cost.map(dollars).unwrap_or_default().into())
        };
        canvas.heading("Where it went");
        canvas.bars(&self.categories.iter().filter(|row| row.share >= VISIBLE).map(part).collect::<Vec<_>>());
        canvas.footnote(
            "Each part is charged for every call that carried it. The bill is measured, and its parts are counted.",
        );
        canvas
    }
}
