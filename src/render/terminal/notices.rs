//! What was skipped, assumed or unknown, under a result.

use super::Draw;
use super::screen::{DIM, Screen};
use crate::model::Notice;

/// Notices of one kind beyond this many are only counted.
const NOTICES_OF_A_KIND: usize = 3;

impl Draw for [Notice] {
    fn draw(&self, screen: &mut Screen) {
        let is_folded = |notice: &&Notice| notice.flaw.is_some() && !screen.is_verbose;
        let (folded, listed): (Vec<&Notice>, Vec<&Notice>) = self.iter().partition(is_folded);
        for code in each_once(listed.iter().map(|notice| &*notice.code)) {
            let alike: Vec<&Notice> = listed.iter().copied().filter(|notice| notice.code == code).collect();
            draw_alike(&alike, screen);
        }
        let flaws = each_once(folded.iter().filter_map(|notice| notice.flaw.as_deref()));
        if !flaws.is_empty() {
            screen.verbatim(0, DIM, &format!("note: the record has {}; --verbose says more", flaws.join(", ")));
        }
    }
}

fn each_once<'a>(all: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut kept = Vec::new();
    for own in all {
        if !kept.contains(&own) {
            kept.push(own);
        }
    }
    kept
}

fn draw_alike(alike: &[&Notice], screen: &mut Screen) {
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
        screen.paragraph(0, DIM, &format!("note: {} more like this; --verbose lists them", alike.len() - shown));
    }
}
