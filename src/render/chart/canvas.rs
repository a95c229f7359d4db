//! A sheet that grows downwards, and its SVG. The only file that knows plotters.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthChar;

use crate::model::Result;
use crate::model::text::{cut_end, one_line};

pub(super) type Rgb = (u8, u8, u8);
pub(super) type Point = (f64, f64);

pub(super) const INK: Rgb = (0x1c, 0x23, 0x2b);
pub(super) const MUTED: Rgb = (0x5d, 0x67, 0x73);
pub(super) const GRID: Rgb = (0xe6, 0xe9, 0xed);
pub(super) const PAPER: Rgb = (0xff, 0xff, 0xff);
pub(super) const ALARM: Rgb = (0xb4, 0x23, 0x18);
pub(super) const GOOD: Rgb = (0x00, 0x77, 0x56);
/// What a change is compared with.
pub(super) const BEFORE: Rgb = (0xa3, 0xab, 0xb5);
pub(super) const ACCENT: Rgb = (0x00, 0x72, 0xb2);

const WIDTH: f64 = 960.0;
pub(super) const LEFT: f64 = 32.0;
pub(super) const RIGHT: f64 = WIDTH - LEFT;
/// plotters takes whole coordinates, so it draws larger and the `viewBox` scales back.
const FINENESS: f64 = 4.0;
/// plotters' SVG backend divides every font size by this.
const FONT_DIVISOR: f64 = 1.24;
const FONTS: &str = "'Helvetica Neue', 'Segoe UI', Arial, sans-serif";

#[derive(Clone, Copy)]
pub(super) struct Type {
    size: f64,
    colour: Rgb,
    is_bold: bool,
    align: HPos,
}

pub(super) const BODY: Type = Type { size: 13.0, colour: INK, is_bold: false, align: HPos::Left };
pub(super) const SMALL: Type = Type { size: 12.0, colour: MUTED, ..BODY };
const TITLE: Type = Type { size: 20.0, is_bold: true, ..BODY };

impl Type {
    pub(super) fn coloured(self, colour: Rgb) -> Self {
        Self { colour, ..self }
    }

    pub(super) fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub(super) fn centred(self) -> Self {
        Self { align: HPos::Center, ..self }
    }

    pub(super) fn right(self) -> Self {
        Self { align: HPos::Right, ..self }
    }

    /// A generous guess: the viewer chooses the font.
    fn column(self) -> f64 {
        self.size * if self.is_bold { 0.58 } else { 0.54 }
    }

    pub(super) fn width(self, text: &str) -> f64 {
        let columns = |letter: char| match letter {
            'i' | 'j' | 'l' | 'f' | 'r' | 't' | ' ' | '.' | ',' | ':' | '/' | '-' => 0.6,
            'm' | 'w' | 'A'..='Z' | '%' | '→' => 1.45,
            _ => 1.05 * letter.width().unwrap_or(0) as f64,
        };
        text.chars().map(columns).sum::<f64>() * self.column()
    }

    pub(super) fn columns(self, width: f64) -> usize {
        (width / self.column()) as usize
    }
}

pub(super) enum DrawnShape {
    Area(Vec<Point>, Rgb),
    Line(Vec<Point>, Rgb, f64),
    Dashes(Vec<Point>, Rgb, f64),
    Dot(Point, Rgb, f64),
    /// The point is halfway up the letters.
    Text(Point, Type, String),
}

pub(crate) struct Canvas {
    shapes: Vec<DrawnShape>,
    /// Where the free space starts.
    pub(super) y: f64,
}

impl Canvas {
    pub(super) fn new(title: &str, subtitle: &str) -> Self {
        let mut canvas = Self { shapes: Vec::new(), y: 24.0 };
        canvas.paragraph(TITLE, title);
        canvas.paragraph(BODY.coloured(MUTED), subtitle);
        canvas.y += 12.0;
        canvas
    }

    pub(super) fn add(&mut self, shape: DrawnShape) {
        self.shapes.push(shape);
    }

    pub(super) fn text(&mut self, at: Point, style: Type, text: &str) {
        self.add(DrawnShape::Text(at, style, one_line(text)));
    }

    pub(super) fn rectangle(&mut self, (left, top): Point, (right, bottom): Point, colour: Rgb) {
        self.add(DrawnShape::Area(vec![(left, top), (right, top), (right, bottom), (left, bottom)], colour));
    }

    pub(super) fn paragraph(&mut self, style: Type, text: &str) {
        let (columns, leading) = (style.columns(RIGHT - LEFT), style.size * 1.45);
        for line in textwrap::wrap(&cut_end(&one_line(text), columns * 3), columns) {
            self.text((LEFT, self.y + leading / 2.0), style, &line);
            self.y += leading;
        }
    }

    pub(super) fn heading(&mut self, text: &str) {
        self.y += 16.0;
        self.paragraph(BODY.bold(), text);
        self.y += 4.0;
    }

    pub(super) fn footnote(&mut self, text: &str) {
        self.y += 8.0;
        self.paragraph(SMALL, text);
    }

    /// Rows of swatches above a plot, where they cover no data.
    pub(super) fn legend<'a>(&mut self, entries: impl IntoIterator<Item = (Rgb, &'a str)>) {
        let entries: Vec<_> = entries.into_iter().collect();
        let width = |label| 30.0 + SMALL.width(label);
        let rows = (entries.iter().map(|(_, label)| width(label)).sum::<f64>() / (RIGHT - LEFT)).ceil().max(1.0);
        // Several rows share the entries evenly, in columns.
        let columns = entries.len().div_ceil(rows as usize).max(1);
        let mut x = LEFT;
        for column in 0..columns {
            let stacked = entries.iter().skip(column).step_by(columns);
            for (row, &(colour, label)) in stacked.clone().enumerate() {
                let y = self.y + 20.0 * row as f64;
                self.rectangle((x, y + 4.0), (x + 11.0, y + 15.0), colour);
                self.text((x + 16.0, y + 10.0), SMALL.coloured(INK), label);
            }
            x += stacked.map(|(_, label)| width(label)).fold(0.0, f64::max);
        }
        self.y += 8.0 + 20.0 * rows;
    }

    pub(crate) fn svg(&self) -> Result<String> {
        let height = (self.y + 20.0).ceil();
        let (fine_width, fine_height) = (fine(WIDTH), fine(height));
        let mut svg = String::new();
        {
            let sheet = SVGBackend::with_string(&mut svg, (fine_width, fine_height)).into_drawing_area();
            sheet.fill(&WHITE)?;
            self.shapes.iter().try_for_each(|shape| shape.draw(&sheet))?;
            sheet.present()?;
        }
        let size = |width: u32, height: u32| format!(r#"width="{width}" height="{height}""#);
        Ok(svg.replacen(&size(fine_width, fine_height), &size(WIDTH as u32, height as u32), 1))
    }
}

impl DrawnShape {
    fn draw(&self, sheet: &DrawingArea<SVGBackend, Shift>) -> Result<()> {
        let place = |&(x, y): &Point| (fine(x) as i32, fine(y) as i32);
        let path = |points: &[Point]| points.iter().map(place).collect::<Vec<_>>();
        let paint = |&(red, green, blue): &Rgb| RGBColor(red, green, blue);
        match self {
            Self::Area(points, colour) => sheet.draw(&Polygon::new(path(points), paint(colour))),
            Self::Line(points, colour, width) => {
                sheet.draw(&PathElement::new(path(points), paint(colour).stroke_width(fine(*width))))
            }
            Self::Dashes(points, colour, width) => {
                let stroke = paint(colour).stroke_width(fine(*width));
                sheet.draw(&DashedPathElement::new(path(points), fine(6.0), fine(4.0), stroke))
            }
            Self::Dot(at, colour, radius) => sheet.draw(&Circle::new(place(at), fine(*radius), paint(colour).filled())),
            Self::Text(at, style, text) => {
                let weight = if style.is_bold { FontStyle::Bold } else { FontStyle::Normal };
                let font = (FONTS, style.size * FINENESS * FONT_DIVISOR, weight).into_font();
                let font = font.color(&paint(&style.colour)).pos(Pos::new(style.align, VPos::Center));
                sheet.draw(&Text::new(text.as_str(), place(at), font))
            }
        }?;
        Ok(())
    }
}

fn fine(length: f64) -> u32 {
    (length * FINENESS).round() as u32
}
