//! Choosing among many sessions, and reading them on every core.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::{Timestamp, ToSpan};
use rayon::prelude::*;

use super::PeriodArgs;
use crate::agents::glimpse;
use crate::agents::locate;
use crate::agents::projects::{as_spelled_here, project_of};
use crate::model::text::{FilePath, Name, shell_word};
use crate::model::time::Interval;
use crate::model::{Agent, Environment, Figure, Message, Notices, Result, paths};

const RECENT_DAYS: i64 = 30;
/// Fewer files than this are read before a bar could be seen.
const FILES_WORTH_A_BAR: usize = 20;

#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct Selection {
    /// Only sessions started in this folder, below it or in its worktrees
    #[arg(long, value_name = "DIR", overrides_with = "in_project")]
    pub(crate) in_project: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) period: PeriodArgs,
}

/// The sessions that a selection came to.
#[derive(Clone)]
pub(crate) struct Chosen {
    pub(super) files: Vec<PathBuf>,
    pub(super) period: Interval,
    /// Those with which `whatif --all` chooses the same, from any folder and on any day.
    pub(super) arguments: Vec<Message>,
    /// The same as the user gave them, quoted for a shell.
    pub(super) as_typed: Vec<Message>,
    /// Whether no project or path narrowed them.
    pub(super) is_every_project: bool,
    pub(super) is_last_30_days: bool,
}

impl Chosen {
    /// Gives the sessions of each agent that has any. Where there are several, the arguments say whose they are.
    pub(super) fn by_agent(self, named: Option<Agent>) -> Vec<(Agent, Self)> {
        let mut files: BTreeMap<Agent, Vec<PathBuf>> = BTreeMap::new();
        self.files.iter().for_each(|path| files.entry(Agent::of(path)).or_default().push(path.clone()));
        let is_one_of_several = files.len() > 1 || named.is_some();
        let of_agent = |(agent, files): (Agent, _)| {
            let flag = if is_one_of_several { vec!["--agent".into(), agent.terms().key.into()] } else { Vec::new() };
            let as_typed = [if named.is_some() { &flag[..] } else { &[] }, &self.as_typed].concat();
            (agent, Self { files, arguments: [flag, self.arguments.clone()].concat(), as_typed, ..self.clone() })
        };
        files.into_iter().map(of_agent).collect()
    }
}

impl Selection {
    /// All that it matches.
    pub(crate) fn every(&self, env: &Environment, roots: &[PathBuf], notices: &mut Notices) -> Result<Chosen> {
        let (files, period) = (self.find(env, roots, notices)?, self.period.bounds(env)?);
        let holds_all = |root: &PathBuf| {
            let all = Agent::ALL.iter().filter_map(|agent| dunce::canonicalize(agent.session_roots(env).first()?).ok());
            dunce::canonicalize(root).is_ok_and(|root| all.into_iter().any(|all| all.starts_with(&root)))
        };
        Ok(Chosen {
            files,
            period,
            arguments: self.arguments(period, roots),
            as_typed: self.as_typed(roots),
            is_every_project: self.in_project.is_none() && (roots.is_empty() || roots.iter().any(holds_all)),
            is_last_30_days: false,
        })
    }

    /// What advice is drawn from: the last 30 days, unless a period or a file was named or nothing is that recent.
    pub(crate) fn recent(&self, env: &Environment, roots: &[PathBuf], notices: &mut Notices) -> Result<Chosen> {
        let every = self.every(env, roots, notices)?;
        if self.period.since.is_some() || self.period.until.is_some() || roots.iter().any(|root| root.is_file()) {
            return Ok(every);
        }
        let period = Interval { since: Some(env.now - (RECENT_DAYS * 24).hours()), until: None };
        let times: Vec<Option<Timestamp>> = every.files.par_iter().map(|path| glimpse::last_call_time(path)).collect();
        if !times.iter().any(|time| *time >= period.since) {
            return Ok(every);
        }
        // A file that shows no time is read too, so that what is wrong with it gets told.
        let files = every.files.into_iter().zip(times).filter(|(_, time)| period.holds(*time)).map(|(path, _)| path);
        Ok(Chosen {
            files: files.collect(),
            period,
            arguments: self.arguments(period, roots),
            is_last_30_days: true,
            ..every
        })
    }

    fn as_typed(&self, roots: &[PathBuf]) -> Vec<Message> {
        let word = |text: &str| Message::from(Name::new(shell_word(text)));
        let project = self.in_project.as_deref().map(paths::text);
        let flags = [("--in-project", &project), ("--since", &self.period.since), ("--until", &self.period.until)];
        let flags = flags.into_iter().filter_map(|(flag, value)| Some([flag.into(), word(value.as_ref()?)])).flatten();
        flags.chain(roots.iter().map(|root| word(&paths::text(root)))).collect()
    }

    fn arguments(&self, Interval { since, until }: Interval, roots: &[PathBuf]) -> Vec<Message> {
        let path =
            |path: &Path| Message::from(FilePath::of(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned())));
        let time = |time: Timestamp| Message::of(Figure::of(time));
        let folder =
            |folder: &Path| if folder.exists() { path(folder) } else { Name::new(folder.to_string_lossy()).into() };
        let project = self.in_project.as_deref().map(folder);
        let flags = [("--since", since.map(time)), ("--until", until.map(time)), ("--in-project", project)];
        let flags = flags.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?])).flatten();
        flags.chain(roots.iter().map(|root| path(root))).collect()
    }

    pub(crate) fn is_narrowed(&self) -> bool {
        self.in_project.is_some() || self.period.since.is_some() || self.period.until.is_some()
    }

    /// The chosen sessions at or below `roots`, sorted by path; without roots, those of every project.
    pub(crate) fn find(&self, env: &Environment, roots: &[PathBuf], notices: &mut Notices) -> Result<Vec<PathBuf>> {
        let (all, chosen) = self.find_among(env, roots, &|_| true, notices)?;
        ensure!(!chosen.is_empty(), "none of the {} sessions matches; widen --since, --until or --in-project", all);
        Ok(chosen)
    }

    /// Finds the sessions that were used in the last day. An older file is not opened.
    pub(crate) fn find_active(
        &self,
        env: &Environment,
        roots: &[PathBuf],
        notices: &mut Notices,
    ) -> Result<Vec<PathBuf>> {
        Ok(self.find_among(env, roots, &|path| locate::is_active(path, env.now), notices)?.1)
    }

    /// How many sessions there are, and the chosen ones.
    fn find_among(
        &self,
        env: &Environment,
        roots: &[PathBuf],
        is_wanted: &(dyn Fn(&Path) -> bool + Sync),
        notices: &mut Notices,
    ) -> Result<(usize, Vec<PathBuf>)> {
        let Interval { since, until } = self.period.bounds(env)?;
        let everywhere =
            Vec::from_iter(env.agents.iter().filter(|_| roots.is_empty()).flat_map(|agent| agent.session_roots(env)));
        let (everywhere, missing): (Vec<_>, Vec<_>) = everywhere.into_iter().partition(|root| root.exists());
        // A folder that was named by a flag must be there, even where another agent has sessions.
        let is_needed =
            |root: &&PathBuf| everywhere.is_empty() || env.named_stores.iter().any(|store| root.starts_with(store));
        if let Some(missing) = missing.iter().find(is_needed) {
            bail!(
                "{} does not exist, so there are no sessions; try {} or `ctxplan demo`",
                missing,
                env.agents[0].terms().folder_hint
            );
        }
        let roots = if roots.is_empty() { &everywhere } else { roots };
        let mut all = locate::all_sessions(roots, notices)?;
        all.retain(|path| env.named_agent.is_none_or(|agent| Agent::of(path) == agent));
        if all.is_empty() {
            let whose = env.named_agent.map(|agent| message!(" of {}", agent.name()));
            bail!("{} has no sessions{} (*.jsonl); name another folder, or try `ctxplan demo`", roots[0], whose);
        }
        let project = self.in_project.as_deref().map(|folder| spelled(folder, env));
        let chosen: Vec<PathBuf> = all
            .par_iter()
            .filter(|path| is_wanted(path))
            .filter(|path| project.as_deref().is_none_or(|project| belongs_to(path, project, env)))
            .filter(|path| since.is_none() || glimpse::last_call_time(path) >= since)
            .filter(|path| until.is_none_or(|until| glimpse::start_time(path).is_some_and(|start| start < until)))
            .cloned()
            .collect();
        Ok((all.len(), chosen))
    }
}

/// Reads each file in parallel, keeping the order. A file that fails becomes a notice, unless all do.
pub(crate) fn read_each<T: Send>(
    files: &[PathBuf],
    notices: &mut Notices,
    read: impl Fn(&Path, &mut Notices) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let bar = progress_bar(files.len());
    let outcomes: Vec<_> = files
        .par_iter()
        .with_max_len(1)
        .map(|path| {
            let mut own = Notices::default();
            let outcome = read(path, &mut own);
            bar.iter().for_each(|bar| bar.inc(1));
            (outcome, own)
        })
        .collect();
    let (mut results, mut first_error) = (Vec::new(), None);
    for (path, (outcome, own)) in files.iter().zip(outcomes) {
        notices.extend(own);
        match outcome {
            Ok(result) => results.push(result),
            Err(error) => {
                notices.push(locate::unreadable(path, &error));
                first_error.get_or_insert(error);
            }
        }
    }
    match first_error {
        Some(error) if results.is_empty() => Err(error),
        _ => Ok(results),
    }
}

fn progress_bar(files: usize) -> Option<ProgressBar> {
    if files < FILES_WORTH_A_BAR || !std::io::stderr().is_terminal() {
        return None;
    }
    let style = ProgressStyle::with_template("Reading sessions {bar:30} {pos}/{len}").ok()?;
    Some(ProgressBar::new(files as u64).with_style(style).with_finish(ProgressFinish::AndClear))
}

/// The folder as a transcript would spell it. It need not exist here.
fn spelled(folder: &Path, env: &Environment) -> String {
    let real = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    paths::resolve(&paths::text(&real), &paths::text(&env.cwd))
}

fn belongs_to(transcript: &Path, project: &str, env: &Environment) -> bool {
    let is_below = |folder: String, above: String| paths::below(&format!("{folder}/x"), &above).is_some();
    let is_within = |start: String| {
        [as_spelled_here, project_of].iter().any(|spelled| is_below(spelled(&start, env), spelled(project, env)))
    };
    Agent::of(transcript).is_filed_under(transcript, project)
        || glimpse::start_folder(transcript).is_some_and(is_within)
}
