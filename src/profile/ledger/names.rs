//! What a group is called: by a key for programs, and by a label for people.

use std::collections::{BTreeMap, BTreeSet};

use super::{Id, Ledger};
use crate::agents::locate::short_id;
use crate::model::text::{FilePath, Name};
use crate::model::{Figure, Message, paths};
use crate::profile::bill::{self, Payer};

/// A project goes by its folder's name, unless another has the same.
pub(super) fn of_projects<'a>(all: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, &'a str> {
    let mut by_name: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    all.for_each(|project| _ = by_name.entry(paths::file_name(project)).or_default().insert(project));
    let named = |(name, projects): (&'a str, BTreeSet<&'a str>)| {
        let is_alone = projects.len() == 1 && !name.is_empty();
        projects.into_iter().map(move |project| (project, if is_alone { name } else { project }))
    };
    by_name.into_iter().flat_map(named).collect()
}

impl Ledger<'_> {
    pub(super) fn key(&self, id: &Id) -> Message {
        match id {
            Id::Project(project) => FilePath::new(project).into(),
            Id::Day(Some(day)) => Message::of(Figure::of(*day)),
            Id::Model(model) => Name::new(model).into(),
            Id::Session(place) => Name::new(&self.accounts[*place].session.timeline.id).into(),
            Id::Request(Some((place, turn))) => {
                let timeline = &self.accounts[*place].session.timeline;
                message!("{}:{}", Name::new(&timeline.id), timeline.contents.turns[*turn].line)
            }
            Id::MainThread => "main".into(),
            Id::Subagent(Some(kind)) => Name::new(kind).into(),
            Id::Agent(agent) => agent.terms().key.into(),
            Id::Source(Payer::File(path), project) => {
                FilePath::new(paths::resolve(path, project.unwrap_or_default())).into()
            }
            Id::Source(Payer::Server(name), _) => message!("mcp:{}", name),
            Id::Source(payer, _) => payer.clone().label(),
            Id::Category(category) => Message::of(Figure::variant(*category)),
            Id::Store(store, _) => FilePath::of(store).into(),
            Id::Day(None) | Id::Subagent(None) => "unknown".into(),
            Id::Request(None) => "none".into(),
        }
    }

    pub(crate) fn label(&self, id: &Id) -> Message {
        match id {
            Id::Project("") => "an unknown project".into(),
            Id::Project(project) => FilePath::new(self.project_names[project]).into(),
            Id::Day(Some(day)) => Message::of(Figure::day(*day, self.this_year)),
            Id::Day(None) => "an unknown day".into(),
            Id::Model(model) => self.facts.model(model).name().into(),
            Id::Session(place) => {
                let timeline = &self.accounts[*place].session.timeline;
                timeline.title.clone().map_or_else(|| Name::new(short_id(&timeline.id)).into(), Message::from)
            }
            Id::Request(Some((place, turn))) => {
                let contents = &self.accounts[*place].session.timeline.contents;
                contents.items[contents.turns[*turn].item].label().clone()
            }
            Id::Request(None) => "no request: the startup load, and what no text explains".into(),
            Id::MainThread => "the sessions themselves".into(),
            Id::Subagent(None) => "subagents of an unknown type".into(),
            Id::Agent(agent) => agent.name().into(),
            Id::Source(Payer::File(path), Some(project)) if self.project_names.len() > 1 => {
                FilePath::new(format!("{}/{path}", self.project_names[project])).into()
            }
            Id::Source(payer, _) => bill::name(payer.clone(), self.used),
            Id::Category(category) => category.label().into(),
            Id::Store(_, Some(name)) => (*name).into(),
            Id::Subagent(Some(_)) | Id::Store(..) => self.key(id),
        }
    }
}
