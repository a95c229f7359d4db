//! `recall` on a terminal, where the reader may be the user or the model.

use super::Draw;
use super::screen::{BOLD, COMMAND, DIM, PLAIN, Screen, ScreenCell, WARNING};
use crate::model::figure::{address, plural};
use crate::model::message::quoted;
use crate::model::paths;
use crate::model::text::cut_end;
use crate::report::recall::{Course, Excerpt, Recall, Speaker};

/// Of what the model and its tools wrote, a timeline shows only the last few.
const USUAL_ECHOES: usize = 8;
const USUAL_TOLD: usize = 12;
const TIMELINE_LINES: usize = 2;
const LABEL_COLUMNS: usize = 16;

impl Draw for Recall {
    fn draw(&self, screen: &mut Screen) {
        if let Some(course) = &self.timeline {
            return self.draw_course(course, screen);
        }
        let query = quoted(&self.query, 40);
        let headline = match (self.searched_lines, self.matches, self.excerpts.len()) {
            (_, 0, _) if self.session.is_none() => {
                format!("{query} was not found in {}.", plural(self.searched_sessions, "session"))
            }
            (_, matches, shown @ 1..) if self.session.is_none() => {
                format!(
                    "{shown} of {} about {query}, from {}",
                    plural(matches, "passage"),
                    plural(self.searched_sessions, "session")
                )
            }
            (0, ..) if self.session.is_some() => {
                "This session has not been compacted, so all of it is still in the window.".to_owned()
            }
            (lines, 0, _) => format!("Nothing about {query} up to line {lines}."),
            (_, matches, 0) => {
                format!("{} about {query}, but none fits; raise --max-tokens.", plural(matches, "passage"))
            }
            (_, matches, shown) if self.excerpts.iter().any(|excerpt| self.earlier_session(excerpt).is_some()) => {
                format!("{shown} of {} about {query}, earlier sessions included", plural(matches, "passage"))
            }
            (lines, matches, shown) => {
                format!("{shown} of {} about {query}, up to line {lines}", plural(matches, "passage"))
            }
        };
        screen.paragraph(0, BOLD, &headline);
        for excerpt in &self.excerpts {
            screen.blank();
            if let Some(place) = &excerpt.whereabouts {
                let project = place.project.as_deref().map(|folder| format!(" · {}", paths::file_name(folder)));
                let title = cut_end(place.title.as_deref().unwrap_or(&excerpt.session), screen.width * 2 / 3);
                screen.paragraph(0, BOLD, &(title + &project.unwrap_or_default()));
            }
            screen.paragraph(0, DIM, &cut_end(&heading(excerpt, self.earlier_session(excerpt)), screen.width));
            excerpt.text.lines().for_each(|line| screen.paragraph(2, PLAIN, line));
            let resume = excerpt.whereabouts.iter().filter_map(|place| place.resume.as_ref());
            resume.for_each(|command| screen.verbatim(2, COMMAND, command));
        }
    }
}

impl Recall {
    fn earlier_session<'a>(&self, excerpt: &'a Excerpt) -> Option<&'a str> {
        self.session.as_ref().filter(|own| **own != excerpt.session).map(|_| excerpt.session.as_str())
    }

    fn draw_course(&self, course: &Course, screen: &mut Screen) {
        let is_echo = |excerpt: &&Excerpt| {
            matches!(excerpt.source, Speaker::Assistant | Speaker::ToolInput | Speaker::ToolResult)
        };
        let (echoes, told): (Vec<&Excerpt>, Vec<&Excerpt>) = self.excerpts.iter().partition(is_echo);
        let latest = [(echoes, USUAL_ECHOES), (told, USUAL_TOLD)]
            .map(|(all, usual)| all.into_iter().rev().take(screen.rows(usual)));
        let row = |excerpt: &Excerpt| {
            let (earlier, style) = (self.earlier_session(excerpt), if is_echo(&excerpt) { DIM } else { PLAIN });
            let text = cut_end(&excerpt.text, screen.width.saturating_sub(LABEL_COLUMNS * 2) * TIMELINE_LINES);
            let cells = vec![
                ScreenCell::right(address(earlier, excerpt.line)),
                ScreenCell::left(voice(excerpt)).styled(style),
                ScreenCell::wrapped(text).styled(style),
            ];
            ((earlier.is_none(), excerpt.line), cells)
        };
        let mut rows: Vec<_> = latest.into_iter().flatten().map(row).collect();
        let hidden = self.matches - rows.len();
        let compaction = |line: &usize| {
            ((true, *line), vec![ScreenCell::right(line.to_string()), ScreenCell::left("compaction").styled(WARNING)])
        };
        let first = rows.iter().map(|(place, _)| *place).min();
        let start = course.compactions.partition_point(|line| Some((true, *line)) < first).saturating_sub(1);
        rows.extend(course.compactions[start..].iter().filter(|_| first.is_some()).map(compaction));
        rows.sort_by_key(|(place, _)| *place);
        screen.table(2, &rows.into_iter().map(|(_, cells)| cells).collect::<Vec<_>>());
        if hidden > 0 {
            screen.paragraph(2, DIM, &format!("--verbose also lists {}.", plural(hidden, "earlier passage")));
        }
        screen.paragraph(0, BOLD, &course.verdict);
    }
}

fn voice(excerpt: &Excerpt) -> String {
    let label = excerpt.label.as_deref().unwrap_or("a tool");
    let tool = label.split(' ').next().unwrap_or_default();
    let voice = match excerpt.source {
        Speaker::User => "you".to_owned(),
        Speaker::Assistant => "the model".to_owned(),
        Speaker::Summary => "summary".to_owned(),
        Speaker::Instructions => paths::file_name(label.trim_start_matches("the ")).to_owned(),
        Speaker::SkillListing => "skill listing".to_owned(),
        Speaker::SubagentBrief => "to a subagent".to_owned(),
        Speaker::ToolInput => tool.to_owned(),
        Speaker::ToolResult => format!("from {tool}"),
    };
    cut_end(&voice, LABEL_COLUMNS)
}

fn heading(excerpt: &Excerpt, earlier_session: Option<&str>) -> String {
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
        _ => voice(excerpt),
    };
    format!("{minute}line {}, {source}", address(earlier_session, excerpt.line))
}
