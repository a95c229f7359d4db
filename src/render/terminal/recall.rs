//! `recall` on a terminal, where the reader may be the user or the model.

use super::Draw;
use super::screen::{BOLD, DIM, PLAIN, Screen};
use crate::model::figure::{address, plural};
use crate::model::message::quoted;
use crate::model::text::cut_end;
use crate::report::recall::{Excerpt, Recall, Speaker};

impl Draw for Recall {
    fn draw(&self, screen: &mut Screen) {
        let query = quoted(&self.query, 40);
        let headline = match (self.searched_lines, self.matches, self.excerpts.len()) {
            (0, ..) => "This session has not been compacted, so all of it is still in the window.".to_owned(),
            (lines, 0, _) => format!("Nothing about {query} up to line {lines}."),
            (_, matches, 0) => {
                format!("{} about {query}, but none fits; raise --max-tokens.", plural(matches, "passage"))
            }
            (_, matches, shown) if self.excerpts.iter().any(|excerpt| excerpt.session.is_some()) => {
                format!("{shown} of {} about {query}, earlier sessions included", plural(matches, "passage"))
            }
            (lines, matches, shown) => {
                format!("{shown} of {} about {query}, up to line {lines}", plural(matches, "passage"))
            }
        };
        screen.paragraph(0, BOLD, &headline);
        for excerpt in &self.excerpts {
            screen.blank();
            screen.paragraph(0, DIM, &cut_end(&heading(excerpt), screen.width));
            excerpt.text.lines().for_each(|line| screen.paragraph(2, PLAIN, line));
        }
    }
}

fn heading(excerpt: &Excerpt) -> String {
    let minute = excerpt
        .time
        .as_deref()
        .and_then(|time| time.get(..16))
        .map_or_else(String::new, |time| format!("{} UTC, ", time.replace('T', " ")));
    let source = match (excerpt.source, excerpt.label.as_deref().unwrap_or("a tool")) {
        (Speaker::User, _) => "the user".to_owned(),
        (Speaker::Assistant, _) => "the model".to_owned(),
        (Speaker::Summary, _) => "an earlier summary".to_owned(),
        (Speaker::ToolInput, tool) => format!("input of {tool}"),
        (Speaker::ToolResult, tool) => format!("output of {tool}"),
    };
    format!("{minute}line {}, {source}", address(excerpt.session.as_deref(), excerpt.line))
}
