//! Labelled horizontal bars.

use std::fmt::Display;

use super::canvas::{BODY, Canvas, GRID, LEFT, RIGHT, Rgb, SMALL};
use crate::model::Tokens;
use crate::model::text::{cut_label, one_line};

const ROW: f64 = 25.0;
const THICKNESS: f64 = 15.0;
const WIDEST_LABEL: f64 = 370.0;
const TAG_WIDTH: f64 = 96.0;

pub(super) struct Bar {
    /// A word before the label, such as a fate.
    pub(super) tag: Option<(Rgb, &'static str)>,
    pub(super) label: String,
    /// Laid end to end.
    pub(super) parts: Vec<(Rgb, Tokens)>,
    /// The figure after the bar.
    pub(super) value: String,
    pub(super) note: String,
}

impl Bar {
    pub(super) fn new(label: impl Display, colour: Rgb, tokens: Tokens, note: impl Display) -> Self {
        let value = crate::model::size::short(tokens).into();
        Self { tag: None, label: label.to_string(), parts: vec![(colour, tokens)], value, note: note.to_string() }
    }

    fn length(&self) -> Tokens {
        self.parts.iter().map(|(_, tokens)| *tokens).sum()
    }
}

impl Canvas {
    pub(super) fn bars(&mut self, bars: &[Bar]) {
        let widest = |width: &dyn Fn(&Bar) -> f64| bars.iter().map(width).fold(0.0, f64::max);
        let labels_at = LEFT + widest(&|bar| bar.tag.map_or(0.0, |_| TAG_WIDTH));
        let label_width = widest(&|bar| BODY.width(&fitted(&bar.label)));
        let start = labels_at + label_width + 12.0;
        let after = widest(&|bar| BODY.bold().width(&bar.value) + SMALL.width(&bar.note) + 16.0);
        let scale = (RIGHT - after - start).max(100.0) / widest(&|bar| bar.length().float()).max(1.0);
        for bar in bars {
            let middle = self.y + ROW / 2.0;
            if let Some((colour, tag)) = bar.tag {
                self.text((LEFT, middle), SMALL.coloured(colour).bold(), tag);
            }
            self.text((labels_at, middle), BODY, &fitted(&bar.label));
            self.rectangle((start - 1.0, self.y), (start, self.y + ROW), GRID);
            let end = self.stack((start, middle), THICKNESS, scale, &bar.parts) + 8.0;
            self.text((end, middle), BODY.bold(), &bar.value);
            self.text((end + BODY.bold().width(&bar.value) + 8.0, middle), SMALL, &bar.note);
            self.y += ROW;
        }
    }

    /// Draws the parts end to end, at `scale` pixels a token, and returns where they stop.
    pub(super) fn stack(
        &mut self,
        (start, middle): (f64, f64),
        thickness: f64,
        scale: f64,
        parts: &[(Rgb, Tokens)],
    ) -> f64 {
        let mut x = start;
        for &(colour, tokens) in parts.iter().filter(|(_, tokens)| tokens.is_positive()) {
            let end = x + tokens.float() * scale;
            self.rectangle((x, middle - thickness / 2.0), (end.max(x + 1.0), middle + thickness / 2.0), colour);
            x = end;
        }
        x
    }
}

fn fitted(label: &str) -> String {
    cut_label(&one_line(label), BODY.columns(WIDEST_LABEL))
}
