//! Finding rollouts. Codex files them by day, so only their first lines say whose they are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::Timestamp;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::header::RolloutHeader;
use crate::agents::lines;
use crate::agents::locate::{PROJECT_SESSIONS, UUID_LENGTH, id_of, nearest, newest_first};
use crate::agents::projects::as_spelled_here;
use crate::model::{Environment, paths};
use crate::read::files::entries;

const BY_DAY: &str = "sessions";
const ARCHIVE: &str = "archived_sessions";
/// These lie in Codex's folder, and are no rollouts.
const INDEXES: [&str; 2] = ["history.jsonl", "session_index.jsonl"];
/// An id starts with its time: twelve digits, with a hyphen among them.
const TIME_DIGITS: usize = 13;
const DAY_MILLISECONDS: i64 = 86_400_000;

pub(super) fn roots(store: &Path) -> Vec<PathBuf> {
    let present: Vec<PathBuf> =
        [BY_DAY, ARCHIVE].iter().map(|name| store.join(name)).filter(|root| root.exists()).collect();
    if present.is_empty() { vec![store.join(BY_DAY)] } else { present }
}

pub(super) fn is_store(folder: &Path) -> bool {
    roots(folder)[0].is_dir()
}

pub(super) fn store_of(rollout: &Path) -> &Path {
    let above = |levels, name: &str| rollout.ancestors().nth(levels).filter(|folder| folder.ends_with(name))?.parent();
    above(4, BY_DAY).or(above(1, ARCHIVE)).or(rollout.parent()).unwrap_or(rollout)
}

/// The name is `rollout-TIME-ID.jsonl`, with `.zst` after it for a compressed file.
pub(super) fn id_in_name(file_name: &str) -> Option<&str> {
    let stem = file_name.trim_end_matches(".zst").strip_suffix(".jsonl")?.strip_prefix("rollout-")?;
    stem.get(stem.len().checked_sub(UUID_LENGTH)?..)
}

/// Where both forms of a rollout exist, the plain one counts.
pub(super) fn is_companion(path: &Path) -> bool {
    let is_index = INDEXES.iter().any(|name| path.ends_with(name)) && path.parent().is_some_and(is_store);
    is_index || (lines::is_compressed(path) && path.with_extension("").exists())
}

/// Gives the rollouts in Codex's folder, or those that lie loose in any other.
pub(super) fn rollouts(store: &Path) -> Vec<PathBuf> {
    let filed = roots(store).into_iter().flat_map(|root| WalkDir::new(root).follow_links(true)).flatten();
    filed.map(|entry| entry.into_path()).chain(entries(store)).filter(|path| is_rollout(path)).collect()
}

fn is_rollout(path: &Path) -> bool {
    path.file_name().and_then(|name| id_in_name(name.to_str()?)).is_some() && !is_companion(path)
}

/// Every fork asks for its parent, so the whole store is searched only when the id's own days lack it.
pub(super) fn with_id(store: &Path, id: &str) -> Option<PathBuf> {
    let is_it = |path: &PathBuf| is_rollout(path) && id_of(path) == id;
    let mut likely = day_folders(id).flat_map(|day| entries(&store.join(BY_DAY).join(day)));
    likely.find(is_it).or_else(|| rollouts(store).into_iter().find(is_it))
}

/// Gives the days on which the time in this id can fall, since Codex files a rollout by its user's time zone.
fn day_folders(id: &str) -> impl Iterator<Item = String> {
    let milliseconds = id.get(..TIME_DIGITS).and_then(|digits| i64::from_str_radix(&digits.replace('-', ""), 16).ok());
    let times = milliseconds.into_iter().flat_map(|own| [own, own - DAY_MILLISECONDS, own + DAY_MILLISECONDS]);
    times.filter_map(|time| Timestamp::from_millisecond(time).ok()).map(|time| time.strftime("%Y/%m/%d").to_string())
}

pub(super) fn project_sessions(
    env: &Environment,
    store: &Path,
    project: &Path,
    is_wanted: &dyn Fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let start = |path: PathBuf| Some((as_spelled_here(&RolloutHeader::read(&path)?.cwd, env), path));
    let started: Vec<(String, PathBuf)> = rollouts(store).into_par_iter().filter_map(start).collect();
    let started_in = |folder: &Path| -> Vec<PathBuf> {
        let folder = paths::resolve(&paths::text(folder), "");
        let own = started.iter().filter(|(start, _)| *start == folder).map(|(_, path)| path.clone());
        newest_first(own.collect()).into_iter().filter(|path| is_wanted(path)).take(PROJECT_SESSIONS).collect()
    };
    nearest(project, started_in)
}

/// A subagent's own subagents count as the session's too.
pub(super) fn subagent_files(sessions: &[&Path]) -> HashMap<PathBuf, Vec<PathBuf>> {
    let stores: BTreeSet<&Path> = sessions.iter().map(|session| store_of(session)).collect();
    // An id starts with its time, and no subagent is older than its session.
    let oldest = sessions.iter().map(|session| id_of(session)).min().unwrap_or_default();
    let younger: Vec<PathBuf> = stores.into_iter().flat_map(rollouts).filter(|path| id_of(path) > oldest).collect();
    let with_parent =
        |path: PathBuf| Some((RolloutHeader::read_with_key(&path, "subagent")?.parent()?.to_owned(), path));
    let mut children: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for (parent, child) in younger.into_par_iter().filter_map(with_parent).collect::<Vec<_>>() {
        // This also ends a loop of damaged files that name each other.
        if id_of(&child) > parent {
            children.entry(parent).or_default().push(child);
        }
    }
    let descendants = |session: &&Path| {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![id_of(session)]);
        while let Some(parent) = waiting.pop() {
            let new = children.get(&parent).into_iter().flatten().filter(|child| found.insert((*child).clone()));
            waiting.extend(new.map(|child| id_of(child)));
        }
        (session.to_path_buf(), Vec::from_iter(found))
    };
    sessions.iter().map(descendants).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_names_its_day_and_both_neighbours() {
        let days = Vec::from_iter(day_folders("019b76da-a800-7000-8000-000000000000"));
        assert_eq!(days, ["2026/01/01", "2025/12/31", "2026/01/02"]);
        assert_eq!(day_folders("no id at all, but long").count(), 0);
    }
}
