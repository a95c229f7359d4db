//! Tables as a terminal and a page share them. Each draws them in its own way.

use crate::model::figure::{dollars, fraction, plural};
use crate::model::size::{grouped, short};
use crate::model::text::{cut_label, excerpt, one_line};
use crate::model::{Category, Fate, Tokens, paths};

const LONGEST_TEXT: usize = 240;

/// Where the session ran, so that paths show as their owner would write them.
#[derive(Clone, Copy)]
pub(super) struct PathContext<'a> {
    pub(super) project: &'a str,
    pub(super) home: &'a str,
}

impl PathContext<'_> {
    pub(super) fn path(self, path: &str) -> String {
        paths::short(path, self.project, self.home)
    }
}

pub(super) struct Table {
    pub(super) title: &'static str,
    pub(super) columns: Vec<Column>,
    pub(super) rows: Vec<Vec<Cell>>,
    /// A page packs the further ones.
    pub(super) most_rows: usize,
    pub(super) is_open: bool,
}

impl Table {
    pub(super) fn new(title: &'static str, columns: impl Into<Vec<Column>>) -> Self {
        Self { title, columns: columns.into(), rows: Vec::new(), most_rows: usize::MAX, is_open: true }
    }

    /// On a page, it is folded until the reader opens it.
    pub(super) fn closed(self) -> Self {
        Self { is_open: false, ..self }
    }

    pub(super) fn at_most(self, most_rows: usize) -> Self {
        Self { most_rows, ..self }
    }

    /// A row for each entry, the most important first.
    pub(super) fn rows<T, const COLUMNS: usize>(
        mut self,
        entries: impl IntoIterator<Item = T>,
        cells: impl Fn(T) -> [Cell; COLUMNS],
    ) -> Self {
        debug_assert_eq!(COLUMNS, self.columns.len());
        self.rows = entries.into_iter().map(|entry| cells(entry).into()).collect();
        for (index, column) in self.columns.iter_mut().enumerate() {
            column.largest = self.rows.iter().filter_map(|row| row[index].order).fold(1.0, f64::max);
        }
        self
    }
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub(super) title: &'static str,
    /// Its title on a terminal, which leaves out a column that has none.
    pub(super) brief_title: Option<&'static str>,
    pub(super) is_numeric: bool,
    /// A phone leaves it out.
    pub(super) is_minor: bool,
    /// What a full bar stands for.
    pub(super) largest: f64,
}

impl Column {
    pub(super) fn text(title: &'static str) -> Self {
        Self { title, brief_title: Some(title), is_numeric: false, is_minor: false, largest: 1.0 }
    }

    pub(super) fn number(title: &'static str) -> Self {
        Self { is_numeric: true, ..Self::text(title) }
    }

    pub(super) fn minor(self) -> Self {
        Self { is_minor: true, ..self }
    }

    pub(super) fn briefly(self, title: &'static str) -> Self {
        Self { brief_title: Some(title), ..self }
    }

    pub(super) fn for_pages(self) -> Self {
        Self { brief_title: None, ..self.minor() }
    }
}

/// How a tag reads at a glance.
#[derive(Clone, Copy)]
pub(super) enum Tone {
    Bad,
    Warning,
    Neutral,
    Good,
}

#[derive(Default)]
pub(super) enum CellForm {
    #[default]
    Text,
    /// It is known by its end.
    Path,
    Tag(Tone),
    Swatch(Category),
    Bar(Option<Category>),
    /// A link to the call of this index.
    Call(usize),
}

#[derive(Default)]
pub(super) struct CellText {
    pub(super) words: String,
    /// Whether ctxplan wrote it, so that backticks mark names.
    pub(super) is_sentence: bool,
}

#[derive(Default)]
pub(super) struct Cell {
    pub(super) text: CellText,
    /// What a terminal shows instead.
    pub(super) brief: Option<String>,
    /// All of a text that was cut, which a page unfolds.
    pub(super) whole: Option<String>,
    pub(super) form: CellForm,
    /// What it sorts by, when not by its text.
    pub(super) order: Option<f64>,
    /// Smaller lines below the text.
    pub(super) notes: Vec<CellText>,
    /// Its row stands out, and is never folded away.
    pub(super) is_marked: bool,
}

impl Cell {
    /// Users' text, or a label.
    pub(super) fn text(text: &str) -> Self {
        let whole = one_line(text);
        let words = cut_label(&whole, LONGEST_TEXT);
        Self {
            whole: Some(whole).filter(|whole| *whole != words),
            text: CellText { words, is_sentence: false },
            ..Self::default()
        }
    }

    pub(super) fn path(path: &str, place: PathContext) -> Self {
        Self { form: CellForm::Path, ..Self::text(&place.path(path)) }
    }

    pub(super) fn sentence(text: &str) -> Self {
        Self { text: CellText { words: text.to_owned(), is_sentence: true }, ..Self::default() }
    }

    pub(super) fn share(share: f64) -> Self {
        Self::figure(&fraction(share), share)
    }

    /// A count that has its noun beside it on a terminal.
    pub(super) fn counted(count: usize, noun: &'static str) -> Self {
        Self::count(count).briefly(plural(count, noun))
    }

    pub(super) fn tokens(tokens: Tokens) -> Self {
        Self::number(tokens).briefly(short(tokens))
    }

    pub(super) fn briefly(self, brief: impl Into<String>) -> Self {
        Self { brief: Some(brief.into()), ..self }
    }

    pub(super) fn figure(text: &str, order: f64) -> Self {
        Self { order: Some(order), ..Self::text(text) }
    }

    pub(super) fn number(number: impl Into<u64>) -> Self {
        let number = number.into();
        Self::figure(&grouped(number), number as f64)
    }

    pub(super) fn count(count: usize) -> Self {
        Self::number(count as u64)
    }

    /// A figure that may be unknown.
    pub(super) fn known<T>(value: Option<T>, cell: impl Fn(T) -> Self) -> Self {
        value.map_or_else(|| Self::text("unknown"), cell)
    }

    pub(super) fn cost(cost: Option<f64>) -> Self {
        Self::known(cost, |cost| Self::figure(&dollars(cost), cost))
    }

    pub(super) fn bar(tokens: Tokens, category: Option<Category>) -> Self {
        Self { form: CellForm::Bar(category), ..Self::tokens(tokens) }
    }

    pub(super) fn category(category: Category) -> Self {
        Self { form: CellForm::Swatch(category), ..Self::text(category.label()) }
    }

    pub(super) fn call(index: usize) -> Self {
        Self { form: CellForm::Call(index), ..Self::count(index + 1) }
    }

    pub(super) fn tag(text: &str, tone: Tone) -> Self {
        Self { form: CellForm::Tag(tone), ..Self::figure(text, f64::from(tone as u8)) }
    }

    pub(super) fn fate(fate: Fate) -> Self {
        let tone = match fate {
            Fate::Lost => Tone::Bad,
            Fate::Truncated | Fate::Dropped => Tone::Warning,
            Fate::Summarised | Fate::Referenced => Tone::Neutral,
            Fate::Restored | Fate::Reloaded | Fate::Kept => Tone::Good,
        };
        Self::tag(fate.label(), tone)
    }

    pub(super) fn marked_if(self, is_marked: bool) -> Self {
        Self { is_marked, ..self }
    }

    /// Adds one of ctxplan's sentences.
    pub(super) fn note(mut self, sentence: &str) -> Self {
        self.notes.extend((!sentence.is_empty()).then(|| CellText { words: sentence.to_owned(), is_sentence: true }));
        self
    }

    /// Adds users' text.
    pub(super) fn plain_note(mut self, text: &str) -> Self {
        self.notes
            .extend((!text.is_empty()).then(|| CellText { words: excerpt(text, LONGEST_TEXT), is_sentence: false }));
        self
    }
}
