//! Finding transcripts.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use walkdir::WalkDir;

use crate::model::error::describe;
use crate::model::message::named;
use crate::model::text::Name;
use crate::model::{Environment, Error, Explain, Notice, Notices, Result, paths};
use crate::read::event::{Body, Event, Observer, Reach, Wants};
use crate::read::workspace::repository::{project_folder_name, project_root};

/// Copying files resets their times, so this many of the newest are asked when they really ended.
const RECENT_FILES: usize = 12;
/// Sessions that end this close together may both be open.
const SAME_MINUTES_SECONDS: i64 = 300;
const FIRST_LOOK_BYTES: u64 = 32 << 10;

/// The transcript that a path, an id or a unique prefix names; without one, the project's newest.
pub(crate) fn session(env: &Environment, name: Option<&Path>, notices: &mut Notices) -> Result<PathBuf> {
    let Some(name) = name else {
        return newest(project_sessions(env, &env.cwd), notices).with_context(|| {
            let (project, store) = (&env.cwd, env.projects_dir());
            message!(
                "{} has no session in {}; name one (`ctxplan sessions` lists all), or try `ctxplan demo`",
                project,
                store
            )
        });
    };
    let path = std::path::absolute(name).context("the session's name is empty")?;
    if path.is_dir() {
        let own = Some(sessions_in(&path)).filter(|found| !found.is_empty());
        let found = own.unwrap_or_else(|| project_sessions(env, &dunce::canonicalize(&path).unwrap_or(path.clone())));
        return newest(found, notices)
            .with_context(|| message!("the folder {} has no sessions; `ctxplan sessions` lists yours", path));
    }
    if path.symlink_metadata().is_ok() {
        return Ok(path);
    }
    match name.to_str().filter(|id| !id.contains(['/', '\\', '.'])) {
        Some(id) => by_id(env, id),
        None => bail!("{} does not exist; `ctxplan sessions` lists your transcripts", name),
    }
}

fn by_id(env: &Environment, prefix: &str) -> Result<PathBuf> {
    let projects = fs::read_dir(env.projects_dir()).into_iter().flatten().flatten();
    let mut found: Vec<PathBuf> = projects
        .flat_map(|project| sessions_in(&project.path()))
        .filter(|path| id_of(path).starts_with(prefix))
        .collect();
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

/// The session's id, which is its file's name.
pub(crate) fn id_of(transcript: &Path) -> String {
    transcript.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The sessions started in this folder, or else in the nearest one above it within its repository. Newest first.
pub(crate) fn project_sessions(env: &Environment, project: &Path) -> Vec<PathBuf> {
    let root = project_root(project);
    let folders = project.ancestors().take_while(|folder| *folder == project || folder.starts_with(&root));
    let mut stores =
        folders.map(|folder| sessions_in(&env.projects_dir().join(project_folder_name(&paths::text(folder)))));
    stores.find(|sessions| !sessions.is_empty()).unwrap_or_default()
}

/// The main transcripts directly in a folder, by modification time, newest first.
fn sessions_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<PathBuf> = entries.filter(|path| is_session(path)).collect();
    found.sort_by_cached_key(|path| (Reverse(path.metadata().and_then(|file| file.modified()).ok()), path.clone()));
    found
}

/// The session that last made a call, among files sorted newest first.
pub(crate) fn newest(sessions: Vec<PathBuf>, notices: &mut Notices) -> Option<PathBuf> {
    let mut recent: Vec<_> =
        sessions.into_iter().take(RECENT_FILES).map(|path| (last_call_time(&path), path)).collect();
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

fn is_transcript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

fn is_session(path: &Path) -> bool {
    is_transcript(path) && !id_of(path).starts_with("agent-")
}

/// The transcripts of a session's subagents, in both layouts, by agent id.
pub(crate) fn subagent(session: &Path, agent_id: &str) -> Option<PathBuf> {
    let name = format!("agent-{agent_id}.jsonl");
    let places = [session.with_extension("").join("subagents").join(&name), session.with_file_name(&name)];
    places.into_iter().find(|path| !agent_id.contains(['/', '\\']) && path.is_file())
}

/// When the session last made a call, from the end of its file alone.
pub(crate) fn last_call_time(path: &Path) -> Option<Timestamp> {
    let (mut glimpse, mut bytes) = (Glimpse::default(), FIRST_LOOK_BYTES);
    loop {
        let was_whole = super::read_end(path, bytes, &mut glimpse).ok()?;
        if glimpse.last_call.is_some() || was_whole {
            return glimpse.last_call;
        }
        bytes *= 8;
    }
}

/// What a few lines of a transcript say of the session.
#[derive(Debug, Default)]
pub(crate) struct Glimpse {
    pub(crate) folder: Option<String>,
    pub(crate) model: Option<String>,
    last_call: Option<Timestamp>,
    ends_at_call: bool,
}

impl Glimpse {
    /// Reads no further than the first call.
    pub(crate) fn of_start(path: &Path) -> Result<Self> {
        let mut start = Self { ends_at_call: true, ..Self::default() };
        super::read(path, None, &mut start, &mut Notices::default())?;
        Ok(start)
    }
}

impl Observer for Glimpse {
    fn observe(&mut self, event: &Event) {
        if self.folder.is_none() && !event.cwd.is_empty() {
            self.folder = Some(event.cwd.to_owned());
        }
        if let Body::Reply(reply) = &event.body {
            self.model = Some(reply.model.to_string());
            self.last_call = self.last_call.max(event.time);
        }
    }

    fn wants(&self) -> Wants {
        Wants { reach: Reach::Calls, rebuilt_texts: false, file_sizes: false }
    }

    fn is_done(&self) -> bool {
        self.ends_at_call && self.model.is_some()
    }
}

/// The folder that the session was started in.
pub(crate) fn start_folder(path: &Path) -> Option<String> {
    Glimpse::of_start(path).ok()?.folder
}
