//! Letting the user choose among the changes on a terminal.

use crate::cli::context::Context;
use crate::cli::dialogue::{answer, from_list};
use crate::cli::output::print;
use crate::model::Result;
use crate::render::terminal::trim::{draw_choice, draw_preview};
use crate::report::trim::{Trim, TrimChange};
use crate::trim::Trimmer;

/// So many of the largest sections are listed after the offers.
const OTHER_SECTIONS: usize = 8;

/// The ids of the changes that the user chose, each after seeing its text.
pub(super) fn chosen(context: &Context, trimmer: &Trimmer, report: &Trim, has_plan: bool) -> Result<Vec<String>> {
    let sections = report.largest_sections().into_iter().take(if has_plan { 0 } else { OTHER_SECTIONS });
    let previews = sections.filter_map(|section| trimmer.preview(&section.id).ok());
    let others: Vec<TrimChange> = report.further.iter().cloned().chain(previews.map(|(change, _)| change)).collect();
    let ids: Vec<String> = report.changes.iter().chain(&others).map(|change| change.id.to_string()).collect();
    if ids.is_empty() {
        return Ok(ids);
    }
    let mut screen = context.screen();
    draw_choice(&context.redacted(report.clone()), &context.redacted(others), &mut screen);
    print(&screen.finish())?;
    let mut confirmed = Vec::new();
    for id in from_list(&ids, report.changes.len())? {
        let (change, text) = trimmer.preview(&id)?;
        if let Some(text) = text {
            let mut screen = context.screen();
            draw_preview(&context.redacted(change), &context.redacted(text), &mut screen);
            print(&screen.finish())?;
            match answer("Can this text wait until it is needed? Type y or n, or q to change nothing: ")?.as_deref() {
                Some("y" | "yes") => {}
                Some("q") | None => return Ok(Vec::new()),
                Some(_) => continue,
            }
        }
        confirmed.push(id);
    }
    Ok(confirmed)
}
