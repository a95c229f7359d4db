//! Finding transcripts, whichever agent wrote them.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use walkdir::WalkDir;

use super::glimpse::{is_attended, last_call_time, last_use};
use crate::model::error::describe;
use crate::model::message::{joined, named};
use crate::model::text::{FilePath, Name, shell_word};
use crate::model::{Agent, Environment, Error, Explain, Message, Notice, Notices, Result};
use crate::read::files::entries;
use crate::read::project_facts::modified;
use crate::read::workspace::repository::{checkouts, project_root};

/// Copying files resets their times, so this many of the newest are asked when they really ended.
const RECENT_FILES: usize = 12;
/// A project's older sessions say little about it.
pub(crate) const PROJECT_SESSIONS: usize = 20;
pub(super) const UUID_LENGTH: usize = 36;
const ACTIVE_FOR: SignedDuration = SignedDuration::from_hours(24);
/// Sessions that end this close together may both be open.
const SAME_MINUTES_SECONDS: i64 = 300;

/// The transcript that a path, an id or a unique prefix names. Without one it is the session that runs this command,
/// or else the project's newest.
pub(crate) fn session(env: &Environment, name: Option<&Path>, notices: &mut Notices) -> Result<PathBuf> {
    let Some(name) = name else {
        let latest = || current(env, &env.cwd, last_call_time, notices);
        return running(env).or_else(latest).with_context(|| {
            let (project, store) =
                (&env.cwd, joined(env.agents.iter().map(|agent| agent.session_roots(env).remove(0)), " or "));
            message!(
                "{} has no session in {}; name one (`ctxplan sessions` lists all), or try `ctxplan demo`",
                project,
                store
            )
        });
    };
    let path = std::path::absolute(name).context("the session's name is empty")?;
    if path.is_dir() {
        let project = dunce::canonicalize(&path).unwrap_or(path.clone());
        return typed_or_any(sessions_in(&path), last_call_time, notices)
            .or_else(|| current(env, &project, last_call_time, notices))
            .with_context(|| message!("the folder {} has no sessions; `ctxplan sessions` lists yours", path));
    }
    if path.symlink_metadata().is_ok() {
        if let Some((asked, own)) =
            env.named_agent.map(|asked| (asked, Agent::of(&path))).filter(|(asked, own)| asked != own)
        {
            bail!("{} is a session of {}, and this is for those of {}", name, own.name(), asked.name());
        }
        return Ok(path);
    }
    match name.to_str().filter(|id| !id.contains(['/', '\\', '.'])) {
        Some(id) => by_id(env, id),
        None => bail!("{} does not exist; `ctxplan sessions` lists your transcripts", name),
    }
}

/// Finds the current session, even one that has just begun, as after `/clear`, and has made no call.
pub(crate) fn live_session(env: &Environment, name: Option<&Path>, notices: &mut Notices) -> Result<PathBuf> {
    let mut latest = || running(env).or_else(|| current(env, &env.cwd, last_use, notices));
    name.is_none().then(&mut latest).flatten().map_or_else(|| session(env, name, notices), Ok)
}

/// When a session was last used, by some measure.
type LastUse = fn(&Path) -> Option<Timestamp>;

/// The newest that a person typed in. That of a worktree counts only while none is in use in this folder.
fn current(env: &Environment, folder: &Path, time: LastUse, notices: &mut Notices) -> Option<PathBuf> {
    let typed_in = |folder: &Path| project_sessions_that(env, folder, &is_attended);
    let mut typed = typed_in(folder);
    if !typed.iter().take(RECENT_FILES).any(|path| is_within_a_day(time(path), env.now)) {
        typed = newest_first(checkouts(folder).iter().flat_map(|checkout| typed_in(checkout)).collect());
        typed.dedup();
    }
    newest_by(time, typed, notices)
        .or_else(|| typed_or_any(project_sessions_that(env, folder, &|_| true), time, notices))
}

/// The session that "this one" means in a project, if a person typed in any.
pub(crate) fn typed_session(env: &Environment, notices: &mut Notices) -> Option<PathBuf> {
    let mut own = Notices::default();
    let found = current(env, &env.cwd, last_call_time, &mut own).filter(|path| is_attended(path))?;
    notices.extend(own);
    Some(found)
}

fn typed_or_any(sessions: Vec<PathBuf>, time: LastUse, notices: &mut Notices) -> Option<PathBuf> {
    let typed = sessions.iter().filter(|path| is_attended(path)).take(RECENT_FILES).cloned().collect();
    newest_by(time, typed, notices).or_else(|| {
        let found = newest_by(time, sessions, notices)?;
        notices.push(Notice::new(
            "headless-session",
            "nobody typed in a session here, so this is a program's or a teammate's",
        ));
        Some(found)
    })
}

/// Whether it made a call in the last day.
pub(crate) fn is_active(transcript: &Path, now: Timestamp) -> bool {
    is_within_a_day(modified(transcript), now) && is_within_a_day(last_call_time(transcript), now)
}

pub(crate) fn is_within_a_day(time: Option<Timestamp>, now: Timestamp) -> bool {
    time.is_some_and(|time| now.duration_since(time) < ACTIVE_FOR)
}

/// The session whose shell started this process.
pub(crate) fn running(env: &Environment) -> Option<PathBuf> {
    env.agents.iter().find_map(|agent| agent.running_session(env))
}

fn by_id(env: &Environment, prefix: &str) -> Result<PathBuf> {
    let mut found: Vec<PathBuf> = env.agents.iter().flat_map(|agent| agent.sessions_with_id(env, prefix)).collect();
    if found.iter().any(|path| id_of(path) == prefix) {
        found.retain(|path| id_of(path) == prefix);
    }
    let mut ids: Vec<String> = found.iter().map(|path| id_of(path)).collect();
    ids.sort();
    ids.dedup();
    if let [first, second, ..] = ids.as_slice() {
        let (first, second) = (Name::new(first), Name::new(second));
        bail!(
            "{} sessions start with {}, such as {} and {}; give more of the id",
            ids.len(),
            named(prefix),
            first,
            second
        );
    }
    newest(found, &mut Notices::default())
        .with_context(|| message!("no file or session is named {}; `ctxplan sessions` lists yours", named(prefix)))
}

/// Gives the session's id, which its file's name holds.
pub(crate) fn id_of(transcript: &Path) -> String {
    let name = transcript.file_name().unwrap_or_default().to_string_lossy();
    let id = Agent::ALL.iter().find_map(|agent| agent.id_in_name(&name)).map(str::to_owned);
    id.unwrap_or_else(|| transcript.file_stem().unwrap_or_default().to_string_lossy().into_owned())
}

/// Gives the start of a generated id, which is enough to name its session.
pub(crate) fn short_id(id: &str) -> &str {
    id.get(..telling_length(id)).filter(|_| id.len() == UUID_LENGTH).unwrap_or(id)
}

/// Gives how many characters of an id are enough to find its session.
pub(crate) fn telling_length(id: &str) -> usize {
    if starts_with_time(id) { 13 } else { 8 }
}

/// Says whether this is a UUID of version 7, whose first eight digits last for a minute.
pub(super) fn starts_with_time(id: &str) -> bool {
    id.len() == UUID_LENGTH && id.as_bytes()[14] == b'7'
}

/// Gives the wanted sessions of every agent in this project, newest first.
fn project_sessions_that(env: &Environment, project: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    newest_first(env.agents.iter().flat_map(|agent| agent.project_sessions(env, project, is_wanted)).collect())
}

/// Gives the sessions that started in this folder, or else in the nearest one above it within its repository.
pub(super) fn nearest(folder: &Path, started_in: impl Fn(&Path) -> Vec<PathBuf>) -> Vec<PathBuf> {
    let root = project_root(folder);
    let folders = folder.ancestors().take_while(|above| *above == folder || above.starts_with(&root));
    folders.map(started_in).find(|sessions| !sessions.is_empty()).unwrap_or_default()
}

/// Gives the command with the session's id, after the variable that names its store where that is not the usual one.
pub(super) fn resume_line(
    command: &'static str,
    transcript: &Path,
    variable: &'static str,
    store: Option<&Path>,
) -> Message {
    let assignment =
        store.map(|store| message!("{}={} ", variable, FilePath::new(shell_word(&store.to_string_lossy()))));
    message!("{}{} {}", assignment, command, Name::new(shell_word(&id_of(transcript))))
}

/// The main transcripts directly in a folder, newest first.
pub(crate) fn sessions_in(folder: &Path) -> Vec<PathBuf> {
    newest_first(entries(folder).filter(|path| is_session(path)).collect())
}

pub(super) fn newest_first(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    files.sort_by_cached_key(|path| (Reverse(modified(path)), path.clone()));
    files
}

/// The session that last made a call, among files sorted newest first.
pub(crate) fn newest(sessions: Vec<PathBuf>, notices: &mut Notices) -> Option<PathBuf> {
    newest_by(last_call_time, sessions, notices)
}

fn newest_by(time: LastUse, sessions: Vec<PathBuf>, notices: &mut Notices) -> Option<PathBuf> {
    let mut recent: Vec<_> = sessions.into_iter().take(RECENT_FILES).map(|path| (time(&path), path)).collect();
    recent.sort_by_key(|(time, _)| Reverse(*time));
    if let [(Some(latest), chosen), (Some(next), other), ..] = recent.as_slice()
        && latest.duration_since(*next).as_secs() < SAME_MINUTES_SECONDS
    {
        let (chosen, other) = (named(id_of(chosen)), named(id_of(other)));
        notices.push(Notice::new(
            "several-sessions",
            message!("this is session {}; {} was active in the same minutes", chosen, other),
        ));
    }
    recent.into_iter().next().map(|(_, path)| path)
}

/// Every session at or below these paths, sorted. A file that is named is taken whatever its name.
pub(crate) fn all_sessions(roots: &[PathBuf], notices: &mut Notices) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for root in roots {
        let root = std::path::absolute(root).context("a path is empty")?;
        match root.metadata() {
            Ok(kind) if kind.is_dir() => walk(&root, &mut found, notices),
            Ok(_) if super::claude::locate::is_audit_log(&root) => {}
            Ok(_) => found.push(root),
            Err(error) if roots.len() == 1 => {
                bail!("cannot open {}: {}; name a transcript or a folder of them", root, describe(&error))
            }
            Err(error) => notices.push(unreadable(&root, &error.into())),
        }
    }
    found.sort();
    let mut seen = std::collections::HashSet::new();
    found.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(found)
}

fn walk(root: &Path, found: &mut Vec<PathBuf>, notices: &mut Notices) {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != "subagents") {
        match entry {
            Ok(entry) if !entry.file_type().is_dir() && is_session(entry.path()) => found.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                let cause = error.io_error().map_or_else(|| "the link loops".into(), |cause| describe(cause));
                notices.push(unreadable(error.path().unwrap_or(root), &cause.into()));
            }
        }
    }
}

/// The notice for one file among many that could not be read.
pub(crate) fn unreadable(path: &Path, error: &Error) -> Notice {
    Notice::new("unreadable-file", message!("skipped: {}", error.cause())).in_file(path)
}

fn is_session(path: &Path) -> bool {
    is_transcript(path) && !Agent::ALL.iter().any(|agent| agent.is_companion(path))
}

fn is_transcript(path: &Path) -> bool {
    [".jsonl", ".jsonl.zst"].iter().any(|ending| path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes()))
}
