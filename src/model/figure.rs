//! Numbers and times as text.

use std::borrow::Borrow;
use std::fmt;

use super::size;

/// Text that was made from a number or a time, and so holds nothing of the user's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Figure(pub(super) String);

impl Figure {
    /// A value that is `Copy` and borrows nothing cannot hold anyone's text.
    pub(crate) fn of(value: impl Copy + fmt::Display + 'static) -> Self {
        Self(value.to_string())
    }

    /// `17 July`, and in another year than this one `17 July 2025`.
    pub(crate) fn day(date: jiff::civil::Date, this_year: i16) -> Self {
        Self(date.strftime(if date.year() == this_year { "%-d %B" } else { "%-d %B %Y" }).to_string())
    }

    /// The name that JSON gives a variant without fields.
    pub(crate) fn variant(value: impl Copy + serde::Serialize + 'static) -> Self {
        Self(serde_json::json!(value).as_str().unwrap_or_default().to_owned())
    }

    /// `14:05`.
    pub(crate) fn clock(time: jiff::civil::DateTime) -> Self {
        Self(time.strftime("%H:%M").to_string())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

/// `1 file`, `3 files`.
pub(crate) fn plural(count: usize, noun: &'static str) -> Figure {
    Figure(plural_of(count, noun))
}

/// Counts a noun that a renderer has put together.
pub(crate) fn plural_of(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", size::grouped(count as u64))
}

/// `45 s`, `12 min`, `3.5 h` or `2 days`.
pub(crate) fn duration(seconds: u64) -> Figure {
    Figure(match seconds {
        0..100 => format!("{seconds} s"),
        100..6000 => format!("{} min", (seconds + 30) / 60),
        6000..172_800 => format!("{:.1} h", seconds as f64 / 3600.0),
        _ => format!("{} days", (seconds + 43_200) / 86_400),
    })
}

/// `$1.25` or `$1,204`; a cent is the least that shows.
pub(crate) fn dollars(cost: f64) -> Figure {
    let (sign, amount) = (if cost <= -0.005 { "-" } else { "" }, cost.abs());
    Figure(match amount {
        _ if cost > 0.0 && cost < 0.005 => "<$0.01".to_owned(),
        ..99.995 => format!("{sign}${amount:.2}"),
        _ => format!("{sign}${}", size::grouped(amount.round() as u64)),
    })
}

/// `17%`, or `2.4%` below ten.
pub(crate) fn fraction(part: f64) -> Figure {
    let percent = part * 100.0;
    Figure(match percent.abs() {
        ..0.05 => "0%".to_owned(),
        ..9.95 => format!("{percent:.1}%"),
        _ => format!("{percent:.0}%"),
    })
}

reads_as_text!(Figure);

impl Borrow<str> for Figure {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl From<Figure> for String {
    fn from(figure: Figure) -> Self {
        figure.0
    }
}

/// `57`, or `3f2a9c1e:57` for a line of an earlier session.
pub(crate) fn address(session: Option<&str>, line: usize) -> String {
    session.map_or_else(|| line.to_string(), |session| format!("{session}:{line}"))
}
