//! `line:57`: all that one line of a transcript holds, which is how a note in the record is opened.

use std::path::Path;

use super::texts::{excerpt, for_each_text, part_of};
use super::{RecallRequest, report};
use crate::agents::locate;
use crate::agents::transcript;
use crate::model::Agent;
use crate::model::text::{Carried, Name};
use crate::model::{Explain, Notice, Notices, Result, Tokens};
use crate::read::event::{Event, Observer, Reach, Wants};
use crate::report::recall::{Excerpt, Recall};
use crate::tokens::Counter;

/// No token is longer, so no more of a text can fit.
const MOST_BYTES_PER_TOKEN: usize = 32;

pub(super) struct Address<'a> {
    /// The start of an earlier session's id.
    session: Option<&'a str>,
    line: usize,
}

impl<'a> Address<'a> {
    pub(super) fn parse(query: &'a str) -> Option<Self> {
        let place = query.trim().strip_prefix("line:")?;
        let (session, line) = place.rsplit_once(':').map_or((None, place), |(session, line)| (Some(session), line));
        Some(Self { session, line: line.parse().ok()? })
    }
}

struct LineTexts {
    session: Name,
    line: usize,
    most_bytes: usize,
    found: Vec<Excerpt>,
}

impl Observer for LineTexts {
    fn observe(&mut self, event: &Event) {
        if event.line == self.line {
            for_each_text(event, |source, call, text| {
                let start = part_of(text, 0..text.floor_char_boundary(self.most_bytes), source);
                self.found.extend((!text.is_empty()).then(|| excerpt(&self.session, event, source, call, start)));
            });
        }
    }

    fn wants(&self) -> Wants {
        Wants { reach: Reach::Events, ..Wants::CALLS }
    }
}

pub(super) fn recall(
    path: &Path,
    address: &Address,
    request: &RecallRequest,
    mut counter: Counter,
    notices: &mut Notices,
) -> Result<Recall> {
    let holder = |prefix: &str| {
        let mut life =
            Agent::of(path).forebears(path).into_iter().map(|forebear| forebear.path).chain([path.to_owned()]);
        let found = life.find(|session| locate::id_of(session).starts_with(prefix));
        found.with_context(|| message!("this session does not go on from one named {}", Name::new(prefix)))
    };
    let file = address.session.map_or_else(|| Ok(path.to_owned()), holder)?;
    let most_bytes = (request.most_tokens.0 as usize).saturating_mul(MOST_BYTES_PER_TOKEN);
    let session = Name::new(address.session.map_or_else(|| locate::id_of(path), str::to_owned));
    let mut texts = LineTexts { session, line: address.line, most_bytes, found: Vec::new() };
    transcript::read(&file, Some(address.line), &mut texts, notices)?;
    let mut tokens = Tokens::ZERO;
    for excerpt in &mut texts.found {
        let (text, is_cut) = start_within(&excerpt.text, request.most_tokens - tokens, &mut counter);
        tokens += counter.count(text);
        if is_cut {
            notices.push(Notice::new("line-cut", "the line goes on; --max-tokens gives more of it"));
            excerpt.text = Carried::new(format!("{text}…"));
        }
    }
    Ok(Recall { searched_lines: address.line, ..report(Some(path), request, (texts.found, tokens)) })
}

fn start_within<'a>(text: &'a str, most: Tokens, counter: &mut Counter) -> (&'a str, bool) {
    let mut start = text;
    while !start.is_empty() && counter.count(start) > most {
        start = &start[..start.floor_char_boundary(start.len() * 9 / 10)];
    }
    (start, start.len() < text.len())
}
