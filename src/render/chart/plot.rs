//! A plot in a unit square, which a chart and the HTML page both draw. The origin is at the bottom left.

use std::ops::Range;

use super::canvas::{
    ACCENT, ALARM, BEFORE, Canvas, DrawnShape, GOOD, GRID, INK, LEFT, MUTED, PAPER, Point, RIGHT, SMALL,
};
use crate::model::Category;

/// Each keeps its highest and its lowest value, which makes about one point a pixel.
pub(super) const COLUMNS: usize = 430;
const AXIS_WIDTH: f64 = 44.0;
/// Half the width of a dot's label, and the farthest that it moves from its dot.
const LABEL_REACH: f64 = 0.1;
const MOST_RULES: usize = 12;
const ZONE: (u8, u8, u8) = (0xfc, 0xe9, 0xe6);

#[derive(Default)]
pub(crate) struct Plot {
    /// The upper edge of each band, the tallest first, so that each is drawn over the last.
    pub(crate) bands: Vec<(Category, Vec<Point>)>,
    /// The bands that are thick enough to see, from the bottom up.
    pub(crate) legend: Vec<Category>,
    pub(crate) line: Vec<Point>,
    /// What the line is compared with.
    pub(crate) earlier_line: Vec<Point>,
    /// Where the line goes on beyond the evidence.
    pub(crate) dashed_line: Vec<Point>,
    pub(crate) x_ticks: Vec<Mark>,
    pub(crate) y_ticks: Vec<Mark>,
    pub(crate) x_title: &'static str,
    /// A limit across the plot.
    pub(crate) limit: Option<Mark>,
    /// Rules down the plot, from left to right.
    pub(crate) events: Vec<Mark>,
    /// The part from the left edge up to here is to be avoided.
    pub(crate) zone: Option<Mark>,
    pub(crate) dots: Vec<Dot>,
}

pub(crate) struct Mark {
    pub(crate) at: f64,
    pub(crate) label: String,
}

pub(crate) struct Dot {
    pub(crate) at: Point,
    pub(crate) label: String,
    /// The one to choose.
    pub(crate) is_best: bool,
    /// Whether its label goes below the line, clear of a neighbour's.
    pub(crate) is_below: bool,
}

/// Round values from zero up to `top`, at most eight of them, and never closer than `least_step`.
pub(super) fn round_ticks<L: Into<String>>(top: f64, least_step: f64, label: impl Fn(f64) -> L) -> Vec<Mark> {
    let rough = (top / 7.0).max(least_step);
    let power = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= rough);
    let step = step.unwrap_or(10.0 * power);
    let values = (0..=(top / step) as usize).map(|index| index as f64 * step);
    values.map(|value| Mark { at: value / top, label: label(value).into() }).collect()
}

/// The line from where it last comes down through the top of the plot.
pub(super) fn below_top(mut line: Vec<Point>) -> Vec<Point> {
    let Some(last_above) = line.iter().rposition(|&(_, y)| y > 1.0) else { return line };
    let entry = line.get(last_above + 1).map(|&(x, y)| {
        let (above_x, above_y) = line[last_above];
        (x + (above_x - x) * (1.0 - y) / (above_y - y), 1.0)
    });
    line.splice(..=last_above, entry);
    line
}

/// The lowest and the highest of every `stride` indices, in order.
pub(super) fn thin<V: Ord>(indices: Range<usize>, stride: usize, value: impl Fn(usize) -> V) -> Vec<usize> {
    let columns = indices.clone().step_by(stride).map(|first| first..indices.end.min(first + stride));
    let extremes =
        |column: Range<usize>| [column.clone().min_by_key(|&at| value(at)), column.max_by_key(|&at| value(at))];
    let mut kept: Vec<usize> = columns.flat_map(extremes).flatten().collect();
    kept.sort_unstable();
    kept.dedup();
    kept
}

impl Plot {
    /// The height of the dot's label: that of the line where it comes nearest, so that it never strikes the words.
    pub(crate) fn label_height(&self, dot: &Dot) -> f64 {
        let near = self.line.iter().chain(&self.dashed_line).filter(|(x, _)| (x - dot.at.0).abs() < LABEL_REACH);
        let height = near.map(|&(_, y)| y).fold(dot.at.1, if dot.is_below { f64::min } else { f64::max });
        height.clamp(dot.at.1 - LABEL_REACH, dot.at.1 + LABEL_REACH)
    }

    /// How far down the events' rules reach. Many would hide the data, and shrink to ticks.
    pub(crate) fn event_foot(&self) -> f64 {
        if self.events.len() > MOST_RULES { 0.98 } else { 0.0 }
    }

    /// The events whose labels have room, when each takes this share of the width.
    pub(crate) fn labelled_events(&self, share: f64) -> Vec<Mark> {
        let mut labelled: Vec<Mark> = Vec::new();
        for event in &self.events {
            let at = event.at.clamp(share / 2.0, 1.0 - share / 2.0);
            if labelled.last().is_none_or(|last| at - last.at >= share) {
                labelled.push(Mark { at, label: event.label.clone() });
            }
        }
        labelled
    }
}

/// Where a plot lies on the canvas.
#[derive(Clone, Copy)]
struct PlotFrame {
    top: f64,
    bottom: f64,
}

impl PlotFrame {
    const LEFT: f64 = LEFT + AXIS_WIDTH;

    fn place(self, (x, y): Point) -> Point {
        (Self::LEFT + x * (RIGHT - Self::LEFT), self.bottom - y * (self.bottom - self.top))
    }

    fn path(self, points: &[Point]) -> Vec<Point> {
        points.iter().map(|&point| self.place(point)).collect()
    }
}

impl Canvas {
    pub(super) fn plot(&mut self, plot: &Plot, height: f64) {
        let top = self.y + if plot.events.is_empty() { 6.0 } else { 22.0 };
        let frame = PlotFrame { top, bottom: top + height };
        if let Some(zone) = &plot.zone {
            self.rectangle(frame.place((0.0, 1.0)), frame.place((zone.at, 0.0)), ZONE);
        }
        self.axes(plot, frame);
        for (category, edge) in &plot.bands {
            self.add(DrawnShape::Area(frame.path(&[edge, &[(1.0, 0.0), (0.0, 0.0)][..]].concat()), category.rgb()));
        }
        if !plot.earlier_line.is_empty() {
            self.add(DrawnShape::Line(frame.path(&plot.earlier_line), BEFORE, 3.5));
        }
        let (colour, width) = if plot.bands.is_empty() { (ACCENT, 2.25) } else { (INK, 1.25) };
        self.add(DrawnShape::Line(frame.path(&plot.line), colour, width));
        if plot.dashed_line.len() > 1 {
            self.add(DrawnShape::Dashes(frame.path(&plot.dashed_line), colour, width));
        }
        self.add(DrawnShape::Line(frame.path(&[(0.0, 0.0), (1.0, 0.0)]), MUTED, 1.0));
        self.marks(plot, frame);
        plot.dots.iter().for_each(|dot| self.dot(plot, dot, frame));
    }

    fn axes(&mut self, plot: &Plot, frame: PlotFrame) {
        for tick in &plot.y_ticks {
            let (x, y) = frame.place((0.0, tick.at));
            self.add(DrawnShape::Line(vec![(x, y), (RIGHT, y)], GRID, 1.0));
            self.text((x - 8.0, y), SMALL.right(), &tick.label);
        }
        for tick in &plot.x_ticks {
            let (x, y) = frame.place((tick.at, 0.0));
            self.add(DrawnShape::Line(vec![(x, y), (x, y + 4.0)], MUTED, 1.0));
            self.text((x, y + 15.0), SMALL.centred(), &tick.label);
        }
        self.y = frame.bottom + 24.0;
        if !plot.x_title.is_empty() {
            self.text((frame.place((0.5, 0.0)).0, self.y + 10.0), SMALL.centred(), plot.x_title);
            self.y += 18.0;
        }
    }

    fn marks(&mut self, plot: &Plot, frame: PlotFrame) {
        for event in &plot.events {
            let (x, bottom) = frame.place((event.at, plot.event_foot()));
            self.add(DrawnShape::Line(vec![(x, frame.top - 4.0), (x, bottom)], MUTED, 0.75));
        }
        for event in plot.labelled_events(0.1) {
            let (x, y) = frame.place((event.at, 1.0));
            self.text((x, y - 13.0), SMALL.coloured(INK).centred(), &event.label);
        }
        if let Some(limit) = &plot.limit {
            let ((x, y), style) = (frame.place((0.0, limit.at)), SMALL.coloured(ALARM));
            self.add(DrawnShape::Dashes(vec![(x, y), (RIGHT, y)], ALARM, 1.25));
            self.rectangle((x, y - 18.0), (x + 8.0 + style.width(&limit.label), y - 2.0), PAPER);
            self.text((x + 4.0, y - 10.0), style, &limit.label);
        }
        if let Some(zone) = &plot.zone {
            self.text((PlotFrame::LEFT + 6.0, frame.bottom - 12.0), SMALL.coloured(ALARM), &zone.label);
        }
    }

    fn dot(&mut self, plot: &Plot, dot: &Dot, frame: PlotFrame) {
        let (x, y) = frame.place(dot.at);
        let colour = if dot.is_best { GOOD } else { INK };
        let label_y = frame.place((0.0, plot.label_height(dot))).1 + if dot.is_below { 19.0 } else { -17.0 };
        let style = SMALL.coloured(colour).bold().centred();
        let half = style.width(&dot.label) / 2.0;
        self.add(DrawnShape::Dot((x, y), PAPER, 7.5));
        self.add(DrawnShape::Dot((x, y), colour, 5.5));
        let middle = x.clamp(PlotFrame::LEFT + half, RIGHT - half);
        if !plot.bands.is_empty() {
            self.rectangle((middle - half - 3.0, label_y - 8.0), (middle + half + 3.0, label_y + 8.0), PAPER);
        }
        self.text((middle, label_y), style, &dot.label);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_enters_at_the_top() {
        assert_eq!(below_top(vec![(0.0, 9.0), (0.25, 1.5), (0.75, 0.5)]), [(0.5, 1.0), (0.75, 0.5)]);
    }

    #[test]
    fn thinning_keeps_a_spike_and_a_dip() {
        let kept = thin(0..10_000, 100, |index| match index {
            4321 => 900,
            4350 => 1,
            _ => 50,
        });
        assert!(kept.contains(&4321) && kept.contains(&4350));
        assert!(kept.len() <= 200);
    }

    #[test]
    fn ticks_are_round_and_whole() {
        let labels = |top| round_ticks(top, 1.0, |value| value.to_string()).into_iter().map(|tick| tick.label);
        assert!(labels(187.0).eq(["0", "50", "100", "150"]));
        assert!(labels(2.2).eq(["0", "1", "2"]));
    }
}
