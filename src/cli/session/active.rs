//! The sessions of the last day, kept up to date by reading only what is added to them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Selection, read_each};
use crate::agents::locate;
use crate::cli::context::Context;
use crate::model::text::Name;
use crate::model::{Agent, Notices, Result};
use crate::profile::sessions::project;
use crate::profile::status::{distance, status, under_leads};
use crate::report::sessions::{ActiveSession, ActiveSessions};
use crate::timeline::limits::Limits;
use crate::timeline::{Progress, Timeline};

struct FollowedSession {
    /// As it was at first sight.
    timeline: Timeline,
    bytes: u64,
    /// It is made when the file first grows.
    progress: Option<Progress>,
}

#[derive(Default)]
pub(crate) struct Active(BTreeMap<PathBuf, FollowedSession>);

impl Active {
    pub(crate) fn look(
        &mut self,
        context: &Context,
        selection: &Selection,
        roots: &[PathBuf],
        notices: &mut Notices,
    ) -> Result<ActiveSessions> {
        let (env, bytes_of) = (&context.env, |path: &std::path::Path| path.metadata().map_or(0, |file| file.len()));
        let mut files = selection.find_active(env, roots, notices)?;
        self.0.retain(|path, _| files.binary_search(path).is_ok());
        for (path, followed) in &mut self.0 {
            let bytes = bytes_of(path);
            if std::mem::replace(&mut followed.bytes, bytes) != bytes {
                followed.progress = Some(Progress::of(path, followed.progress.take()));
            }
        }
        files.retain(|path| !self.0.contains_key(path));
        self.0.extend(read_each(&files, notices, |path, notices| {
            let bytes = bytes_of(path);
            Ok((
                path.to_owned(),
                FollowedSession {
                    timeline: context.of(Agent::of(path))?.loader().load(path, notices)?,
                    bytes,
                    progress: None,
                },
            ))
        })?);
        let rows = self.0.values().map(|own| Ok((own.row(context.of(own.timeline.agent)?, notices), &own.timeline)));
        let mut rows = rows.collect::<Result<Vec<_>>>()?;
        rows.sort_by_key(|(row, _)| distance(&row.state));
        Ok(ActiveSessions {
            sessions: under_leads(rows, |row| &mut row.state).into_iter().map(|(row, _)| row).collect(),
        })
    }

    pub(crate) fn path_of(&self, id: &str) -> Option<&PathBuf> {
        self.0.keys().find(|path| locate::id_of(path) == id)
    }
}

impl FollowedSession {
    fn row(&self, context: &Context, notices: &mut Notices) -> ActiveSession {
        let timeline = &self.timeline;
        let evidence = self.progress.as_ref().map_or(&timeline.evidence, |progress| &progress.evidence);
        let limits = Limits::of(evidence, context.conditions(&context.settings_of(timeline, notices)));
        ActiveSession {
            id: Name::new(&timeline.id),
            title: timeline.title.clone(),
            project: project(timeline),
            state: status(evidence, &limits, timeline.kind, &context.clock()),
        }
    }
}
