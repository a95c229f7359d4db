//! Pieces that several sections use.

use std::cmp::Reverse;

use askama::Template;
use askama::filters::HtmlSafe;

use crate::model::size::{percent, short};
use crate::model::text::{one_line, path_parts};
use crate::model::{Category, Split, Tokens};
use crate::render::chart::plot::{Mark, Plot};
use crate::render::chart::stacked;

/// The CSS class that sets a category's colour.
pub(super) fn class_of(category: Category) -> String {
    format!("c-{}", category.label().to_lowercase().replace(' ', "-"))
}

/// A fraction as a CSS length.
pub(super) fn length(fraction: f64) -> String {
    format!("{:.2}%", 100.0 * fraction.clamp(0.0, 1.0))
}

/// Unless it starts with a name, such as `ctxplan.toml`.
fn capitalised(text: &str) -> String {
    let first_word = text.split([' ', ',', ';', ':']).next().unwrap_or("");
    if first_word == "ctxplan" || !first_word.chars().all(|letter| letter.is_ascii_lowercase() || letter == '\'') {
        return text.to_owned();
    }
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A line of text, in which some runs are code.
#[derive(Template, Default)]
#[template(
    ext = "html",
    source = "{% for (is_code, run) in runs %}{% if *is_code %}<code>{{ run }}</code>{% else %}{{ run }}{% endif %}{% endfor %}"
)]
pub(super) struct Prose {
    runs: Vec<(bool, String)>,
}

impl HtmlSafe for Prose {}

impl Prose {
    /// One of ctxplan's sentences, which has names in backticks.
    pub(super) fn sentence(text: &str) -> Self {
        let text = capitalised(&one_line(text));
        Self { runs: text.split('`').enumerate().map(|(index, run)| (index % 2 == 1, run.to_owned())).collect() }
    }

    pub(super) fn plain(text: &str) -> Self {
        Self { runs: vec![(false, one_line(text))] }
    }
}

/// A label in which the folders of a path give way before its name does. `timeline.js` builds the same.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<span class="label"><span>{{ lead }}</span>{% if !name.is_empty() %}<span class="folders"><bdi dir="ltr">{{ folders }}</bdi></span><span class="name">{{ name }}</span>{% endif %}</span>"#
)]
pub(super) struct Label {
    lead: String,
    folders: String,
    name: String,
}

impl HtmlSafe for Label {}

impl Label {
    pub(super) fn new(text: &str) -> Self {
        let [lead, folders, name] = path_parts(text).unwrap_or([text, "", ""]).map(str::to_owned);
        Self { lead, folders, name }
    }

    pub(super) fn plain(text: &str) -> Self {
        Self { lead: text.to_owned(), folders: String::new(), name: String::new() }
    }
}

/// Text to paste, with a button that copies it.
#[derive(Template)]
#[template(path = "paste.html")]
pub(super) struct Paste {
    title: &'static str,
    hint: &'static str,
    text: String,
}

impl HtmlSafe for Paste {}

impl Paste {
    pub(super) fn new(title: &'static str, hint: &'static str, text: &str) -> Self {
        Self { title, hint, text: text.to_owned() }
    }

    pub(super) fn line(text: &str) -> Self {
        Self::new("", "", text)
    }
}

/// A headline figure.
#[derive(Template)]
#[template(ext = "html", source = "<div><dt>{{ name }}</dt><dd><b>{{ value }}</b> <span>{{ note }}</span></dd></div>")]
pub(super) struct Stat {
    name: &'static str,
    value: String,
    note: String,
}

impl HtmlSafe for Stat {}

impl Stat {
    pub(super) fn new(name: &'static str, value: impl Into<String>, note: impl Into<String>) -> Self {
        Self { name, value: value.into(), note: note.into() }
    }
}

/// One category's part of a window.
pub(super) struct Share {
    pub(super) class: String,
    pub(super) label: &'static str,
    pub(super) tokens: String,
    pub(super) percent: String,
    pub(super) width: String,
}

impl Share {
    /// Lays the categories out in the order of the stack, as parts of a bar that stands for `whole` tokens.
    pub(super) fn stack(split: &Split, whole: Tokens) -> Vec<Self> {
        stacked(split).map(|part| Self::new(part, split, whole)).collect()
    }

    pub(super) fn largest_first(split: &Split) -> Vec<Self> {
        let mut parts: Vec<_> = stacked(split).collect();
        parts.sort_by_key(|&(_, tokens)| Reverse(tokens));
        parts.iter().map(|&part| Self::new(part, split, parts[0].1)).collect()
    }

    fn new((category, tokens): (Category, Tokens), split: &Split, whole: Tokens) -> Self {
        Self {
            class: class_of(category),
            label: category.label(),
            tokens: short(tokens).into(),
            percent: percent(tokens, split.size()).into(),
            width: length(tokens.float() / whole.max(Tokens(1)).float()),
        }
    }
}

/// A plot whose shapes stretch with the page, and whose labels are HTML, so that they stay legible on a phone.
#[derive(Template)]
#[template(path = "figure.html")]
pub(super) struct PageFigure {
    plot: Plot,
    description: &'static str,
}

impl HtmlSafe for PageFigure {}

impl PageFigure {
    /// The side of the square that the shapes are drawn in.
    const SIDE: f64 = 4000.0;

    pub(super) fn new(plot: Plot, description: &'static str) -> Self {
        Self { plot, description }
    }

    fn points(points: &[(f64, f64)]) -> String {
        points.iter().map(|(x, y)| format!("{:.0},{:.0} ", x * Self::SIDE, (1.0 - y) * Self::SIDE)).collect()
    }

    /// Labels for a wide screen and for a narrow one, where each takes more of the width.
    fn event_labels(&self) -> [(&'static str, Vec<Mark>); 2] {
        [("wide", self.plot.labelled_events(0.125)), ("narrow", self.plot.labelled_events(0.28))]
    }
}
