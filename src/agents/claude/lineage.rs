//! A session's life across files: the sessions that it was forked from or planned in, and those that branch off it.
//!
//! A fork names no parent. It repeats its parent's records, from the last compaction on, under the same ids.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;

use super::family;
use super::raw::{self, as_str};
use super::reading::line_of_record;
use crate::agents::family::{Forebear, MOST_FOREBEARS, holder};
use crate::agents::glimpse::Glimpse;
use crate::agents::lines::{self, Line};
use crate::agents::locate;
use crate::model::Agent;
use crate::read::files;

/// Finds the transcripts that hold what the session's own file lacks, oldest first.
pub(crate) fn forebears(session: &Path) -> Vec<Forebear> {
    let mut found: Vec<Forebear> = Vec::new();
    while let Some(parent) = parent(found.last().map_or(session, |child| &child.path)) {
        if found.len() == MOST_FOREBEARS || parent.path == session || found.iter().any(|own| own.path == parent.path) {
            break;
        }
        found.push(parent);
    }
    found.reverse();
    found
}

fn parent(session: &Path) -> Option<Forebear> {
    let start = Glimpse::of_start(session).ok()?;
    if let Some(origin) = &start.plan_origin {
        let path = session.with_file_name(origin);
        // It may have been resumed since.
        let last = records(&path).take_while(|record| record.time <= start.started).last()?;
        return Some(Forebear { path, last_line: last.line });
    }
    let link = start.link.as_ref()?;
    let elders = family::elders(session, &start);
    holder(Agent::Claude, &elders, link).map(|(path, last_line)| Forebear { path: path.to_owned(), last_line })
}

/// The sessions beside this one that start with one of its records, or with a plan that was made in it.
pub(crate) fn branches(session: &Path) -> Vec<PathBuf> {
    let own: foldhash::HashSet<String> = records(session).map(|record| record.id).collect();
    let is_planned_here = |other: &Path| {
        let origin = Glimpse::of_start(other).ok().and_then(|start| start.plan_origin);
        origin.is_some_and(|origin| session.ends_with(origin))
    };
    let mut others = locate::sessions_in(session.parent().unwrap_or(session));
    others.retain(|other| {
        other != session && (first_id(other).is_some_and(|id| own.contains(&id)) || is_planned_here(other))
    });
    others
}

/// What another session has in common with one session's life.
pub(crate) struct Overlap {
    pub(crate) other: PathBuf,
    /// For each shared message, its line in the other file and in the session's own. The latter is 0 in a forebear.
    pub(crate) lines: Vec<(usize, usize)>,
    /// The line from which the other session goes its own way.
    parting: usize,
}

impl Overlap {
    /// Where the session stood when the other stood at this line; `None` when they had parted by then.
    pub(crate) fn own_line(&self, other_line: usize) -> Option<usize> {
        let earlier = self.lines.iter().filter(|(line, _)| *line <= other_line);
        (other_line < self.parting).then(|| earlier.map(|(_, own)| *own).max().unwrap_or(0))
    }
}

/// Finds which of the other sessions hold the start of this one or of a forebear.
pub(crate) fn overlaps(session: &Path, mut others: Vec<PathBuf>) -> Vec<Overlap> {
    if others.is_empty() {
        return Vec::new();
    }
    let forebears = forebears(session);
    let life = forebears.iter().map(|forebear| forebear.path.as_path()).chain([session]);
    let starts: Vec<String> = life.filter_map(first_id).collect();
    others.retain(|other| starts.iter().any(|id| line_of_record(other, id).is_some()));
    if others.is_empty() {
        return Vec::new();
    }
    let mut own_lines: HashMap<String, usize> = HashMap::default();
    for Forebear { path, last_line } in &forebears {
        own_lines.extend(records(path).take_while(|record| record.line <= *last_line).map(|record| (record.id, 0)));
    }
    own_lines.extend(records(session).map(|record| (record.id, record.line)));
    others.into_iter().map(|other| overlap(other, &own_lines)).collect()
}

fn overlap(other: PathBuf, own_lines: &HashMap<String, usize>) -> Overlap {
    let (mut lines, mut parting) = (Vec::new(), usize::MAX);
    for record in records(&other) {
        match own_lines.get(&record.id) {
            Some(&own) => {
                lines.push((record.line, own));
                parting = usize::MAX;
            }
            None => parting = parting.min(record.line),
        }
    }
    Overlap { other, lines, parting }
}

/// A message of the user's or the model's.
struct MessageRecord {
    id: String,
    line: usize,
    time: Option<Timestamp>,
}

fn first_id(path: &Path) -> Option<String> {
    first_records(path, 1).pop().map(|record| record.id)
}

fn records(path: &Path) -> impl Iterator<Item = MessageRecord> + use<> {
    first_records(path, usize::MAX).into_iter()
}

/// A file that cannot be read has none, and is no relative.
fn first_records(path: &Path, most: usize) -> Vec<MessageRecord> {
    let mut found = Vec::new();
    let take = |line: usize, content: Line| {
        let record =
            if let Line::Whole(bytes) = content { serde_json::from_slice::<raw::RawLine>(bytes).ok() } else { None };
        found.extend(record.filter(|record| record.message.is_some() && record.uuid.is_some()).map(|record| {
            MessageRecord { id: as_str(&record.uuid).to_owned(), line, time: as_str(&record.timestamp).parse().ok() }
        }));
        if found.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let _ = files::open(path).and_then(|file| lines::for_each(file, take));
    found
}
