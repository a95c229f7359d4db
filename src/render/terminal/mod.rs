//! Reports as terminal text: the answer first, then the evidence, then what to type.

mod audit;
mod budget;
mod count;
mod overview;
mod plan;
mod profile;
mod recall;
mod review;
pub(crate) mod screen;
pub(crate) mod session;
mod sessions;
pub(crate) mod trim;
mod tune;
mod undo;
mod whatif;
mod wrap;

use crate::model::Notice;
use screen::{DIM, Screen};

/// Notices of one kind beyond this many are only counted.
const NOTICES_OF_A_KIND: usize = 3;

/// A report that can show itself on a terminal.
pub(crate) trait Draw {
    fn draw(&self, screen: &mut Screen);
}

impl Draw for [Notice] {
    fn draw(&self, screen: &mut Screen) {
        let mut codes: Vec<&str> = Vec::new();
        for notice in self {
            if !codes.contains(&notice.code) {
                codes.push(notice.code);
            }
        }
        for code in codes {
            let alike: Vec<&Notice> = self.iter().filter(|notice| notice.code == code).collect();
            let shown = screen.rows(NOTICES_OF_A_KIND).min(alike.len());
            for notice in &alike[..shown] {
                let path = notice.path.as_deref().map(|path| screen.short_path(path, ""));
                let place = match (path, notice.line) {
                    (Some(path), Some(line)) => format!("{path}, line {line}: "),
                    (Some(path), None) => format!("{path}: "),
                    (None, Some(line)) => format!("line {line}: "),
                    (None, None) => String::new(),
                };
                screen.paragraph(0, DIM, &format!("note: {place}{}", notice.message));
            }
            if alike.len() > shown {
                screen.paragraph(
                    0,
                    DIM,
                    &format!("note: {} more like this; --verbose lists them", alike.len() - shown),
                );
            }
        }
    }
}
