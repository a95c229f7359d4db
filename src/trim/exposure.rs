//! What the project's sessions say of text that would load with certain files.

use std::cell::OnceCell;

use rayon::prelude::*;

use super::propose::Candidate;
use crate::audit::Subject;
use crate::model::{Notices, paths};
use crate::read::event::Rule;
use crate::read::workspace::patterns::PathPatterns;
use crate::report::trim::Exposure;
use crate::simulate::survival;
use crate::timeline::catalogue::ENOUGH_SESSIONS;
use crate::timeline::scope::Scope;
use crate::timeline::{Depth, Loader, Timeline};

/// They are read only if some change needs them.
pub(super) struct Sessions<'a> {
    subject: &'a Subject<'a>,
    timelines: OnceCell<Vec<Timeline>>,
}

impl<'a> Sessions<'a> {
    pub(super) fn new(subject: &'a Subject<'a>) -> Self {
        Self { subject, timelines: OnceCell::new() }
    }

    pub(super) fn exposure(&self, candidate: &Candidate) -> Option<Exposure> {
        let trigger = candidate.trigger.as_ref()?;
        let timelines = Some(self.timelines.get_or_init(|| self.read())).filter(|all| !all.is_empty())?;
        let scope = Scope { base: paths::text(&trigger.base), patterns: PathPatterns::new(&trigger.patterns) };
        let rule = Rule { path: paths::text(&trigger.file), bytes: trigger.bytes as u64, ..Rule::default() };
        Some(survival::exposure(timelines, &rule, &scope))
    }

    pub(super) fn would_mostly_load(&self, candidate: &Candidate) -> bool {
        self.exposure(candidate).is_some_and(|it| it.sessions >= ENOUGH_SESSIONS && it.loaded * 4 > it.sessions * 3)
    }

    fn read(&self) -> Vec<Timeline> {
        let (loader, sessions) = (Loader::new(self.subject.facts), &self.subject.usage().sessions);
        let paths: Vec<_> = sessions.iter().map(|session| &session.path).collect();
        paths.par_iter().filter_map(|path| loader.load(path, Depth::Words, &mut Notices::default()).ok()).collect()
    }
}
