//! What the window holds before the first message.

mod client;
pub(crate) mod client_load;
pub(crate) mod compare;
mod conditions;
mod even_listing;
mod files;
pub(crate) mod limits;
pub(crate) mod listing;
mod services;

use std::path::Path;

use jiff::Timestamp;

use crate::agents::threshold::Threshold;
use crate::facts::Facts;
use crate::facts::models::ModelSpec;
use crate::facts::startup::StartupFacts;
use crate::model::text::{FilePath, Name};
use crate::model::{Basis, Notice, Notices, StartupSource, Tokenizer, Tokens, paths};
use crate::read::workspace::{Load, Supplier, Workspace};
use crate::report::budget::{Budget, BudgetItem, ItemKind, ItemLoad, LatestSession, ListingBudget, Owner};
use crate::timeline::opening::{Opening, server_name};
use crate::tokens::Counter;
pub(crate) use client::MeasuredOverhead;
use listing::SkillListing;

/// A client about to start in a workspace.
#[derive(Clone, Copy)]
pub(crate) struct Startup<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) facts: &'a Facts,
    pub(crate) model: &'a ModelSpec,
    pub(crate) tokenizer: Tokenizer,
    /// `--window`.
    pub(crate) window: Option<Tokens>,
    pub(crate) now: Timestamp,
    pub(crate) project_only: bool,
    /// The start of the project's latest session.
    pub(crate) opening: Option<&'a Opening>,
    pub(crate) overhead: Option<&'a MeasuredOverhead>,
}

impl Startup<'_> {
    /// The items and their sums, without cuts or sections.
    pub(crate) fn measure(&self, notices: &mut Notices) -> Budget {
        let (threshold, listing) = (self.threshold(), self.listing());
        let supplied = self.supplied(&listing, notices);
        let mut items = client::items(self, &supplied);
        items.extend(supplied);
        Budget {
            agent: self.facts.agent,
            project: FilePath::of(&self.workspace.cwd),
            model: Name::new(&self.model.id),
            model_name: self.model.name(),
            model_limit: threshold.limit,
            window: threshold.window,
            tokenizer: self.tokenizer,
            project_only: self.project_only,
            total: sum(&items, BudgetItem::is_startup),
            editable: sum(&items, BudgetItem::is_editable),
            items,
            skill_listing: ListingBudget {
                budget_columns: listing.budget,
                wanted_columns: listing.wanted,
                shortens: self.client().shortens_descriptions,
            },
            cuts: Vec::new(),
            latest_session: self.opening.map(|opening| self.latest_session(opening)),
            limits: Vec::new(),
            against: None,
            losses: None,
            unloaded: None,
            history: None,
        }
    }

    /// The items, with large files broken down.
    pub(crate) fn budget(&self, notices: &mut Notices) -> Budget {
        let mut budget = self.measure(notices);
        files::add_details(self, &mut budget.items);
        budget
    }

    /// What the latest session shows of the client's own part, if it started in this workspace.
    pub(crate) fn measure_overhead(&self, notices: &mut Notices) -> Option<MeasuredOverhead> {
        let opening = self.opening?;
        let supplied = self.supplied(&self.listing(), &mut Notices::default());
        let unusable = |why: &'static str| {
            Notice::new("estimated-overhead", message!("the client's overhead is a typical one: {}", why))
        };
        client::from_session(self, opening, &supplied).map_err(|why| notices.push(unusable(why))).ok()
    }

    fn threshold(&self) -> Threshold {
        Threshold::new(self.model, self.facts.compaction(None), &self.workspace.settings, self.window)
    }

    fn listing(&self) -> SkillListing<'_> {
        // Whether descriptions are listed depends on the client that is installed.
        let client = self.facts.startup(self.opening.and_then(|opening| opening.version));
        SkillListing::new(self.workspace, client, self.threshold().limit, self.model.tokenizer, self.now)
    }

    /// Every item but the client's own text.
    fn supplied(&self, listing: &SkillListing, notices: &mut Notices) -> Vec<BudgetItem> {
        let groups = [
            files::output_styles(self),
            files::instructions(self),
            files::memory(self),
            services::hooks(self, notices),
            files::agents(self),
            services::mcp_servers(self, notices),
            files::skills(self, listing),
        ];
        let project = paths::text(&self.workspace.cwd);
        let identified =
            |item: BudgetItem| BudgetItem { source: source(&item).map(|source| source.id(&project)), ..item };
        groups.into_iter().flatten().map(identified).collect()
    }

    fn latest_session(&self, opening: &Opening) -> LatestSession {
        let model = self.facts.model(&opening.model);
        LatestSession {
            path: opening.path.clone(),
            first_request_tokens: opening.context,
            prompt_tokens: opening.prompt_tokens(model.tokenizer),
            model: Name::new(model.id),
        }
    }

    fn client(&self) -> &StartupFacts {
        self.facts.startup(None)
    }

    fn count(&self, text: &str) -> Tokens {
        Counter::new(self.tokenizer).count(text)
    }

    /// An item for a text of the workspace. What never loads sends nothing.
    fn item(&self, kind: ItemKind, origin: Supplier, load: &Load, path: Option<&Path>, text: &str) -> BudgetItem {
        let (when, tokens) = match load {
            Load::Startup => (ItemLoad::Startup, self.count(text)),
            Load::OnDemand(_) => (ItemLoad::OnDemand, self.count(text)),
            Load::Never(_) => (ItemLoad::Never, Tokens::ZERO),
        };
        let item = BudgetItem::new(kind, owner(origin), tokens, Basis::Counted);
        BudgetItem { load: when, path: path.map(FilePath::of), reason: self.workspace.reason(load), ..item }
    }
}

fn source(item: &BudgetItem) -> Option<StartupSource> {
    let name = item.name.as_ref();
    match item.kind {
        ItemKind::Skill | ItemKind::Command => Some(StartupSource::Skill(Name::new(name?.as_str()))),
        ItemKind::Agent => Some(StartupSource::Agent(Name::new(name?.as_str()))),
        ItemKind::Mcp => Some(StartupSource::Server(server_name(name?))),
        ItemKind::Hook => Some(StartupSource::Hook(name?.clone())),
        kind => item.path.clone().filter(|_| kind.is_file()).map(StartupSource::File),
    }
}

fn owner(origin: Supplier) -> Owner {
    match origin {
        Supplier::Managed => Owner::Managed,
        Supplier::User => Owner::User,
        Supplier::Project => Owner::Project,
        Supplier::Local => Owner::Local,
        Supplier::Plugin => Owner::Plugin,
    }
}

fn sum(items: &[BudgetItem], is_counted: impl Fn(&BudgetItem) -> bool) -> Tokens {
    items.iter().filter(|item| is_counted(item)).map(|item| item.tokens).sum()
}
