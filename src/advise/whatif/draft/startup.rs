//! What changes take from the startup load, or add to it.

use std::borrow::Cow;
use std::cell::LazyCell;

use foldhash::HashSet;

use super::DraftEdits;
use crate::advise::whatif::assumption::{Assumption, OLDER_TEXT};
use crate::advise::whatif::change::{Change, Dropped};
use crate::advise::whatif::client_text::ChangedText;
use crate::advise::whatif::thread::ThreadRole;
use crate::facts::settings::SettingKind;
use crate::model::statistics::median;
use crate::model::{Category, StartupSource, Tokens, paths};
use crate::read::settings::Settings;
use crate::read::workspace::services::in_tool_names;
use crate::read::workspace::skills::overridden;
use crate::report::budget::{ClientPart, ListingState};
use crate::simulate::Case;
use crate::startup::client_load::StartConditions;
use crate::timeline::contents::{Carrier, ItemSubject};
use crate::timeline::startup::LoadedPart;

/// What a skill's name takes in the listing.
const NAME_ALONE: Tokens = Tokens(5);

impl<'a> DraftEdits<'a> {
    pub(super) fn change_startup(&mut self) {
        let drops = || {
            self.changes.iter().filter_map(|change| if let Change::Drop(kind, _) = change { Some(*kind) } else { None })
        };
        let has_setting = [SettingKind::Feature, SettingKind::Denials, SettingKind::Skill]
            .iter()
            .any(|&topic| self.setting(topic).is_some());
        if drops().next().is_none() && !has_setting {
            return;
        }
        let thread = &self.replay.thread;
        let mut left: Vec<Tokens> = thread.timeline.startup.parts.iter().map(|part| part.tokens).collect();
        if has_setting || drops().any(|kind| kind == Dropped::Tool) {
            self.change_features(&mut left);
        }
        // A review drops hundreds of names at once, of which a session has few.
        let names =
            LazyCell::new(|| thread.timeline.startup.parts.iter().filter_map(skill_or_agent).collect::<HashSet<_>>());
        for (place, change) in self.changes.iter().enumerate() {
            if let Change::Drop(kind, name) = change
                && (!matches!(kind, Dropped::Skill | Dropped::Agent) || names.contains(name.as_str()))
                && self.drop(*kind, name, &mut left)
            {
                self.found.insert(place);
            }
        }
        self.take_parts(&left);
    }

    fn parts(&self) -> &'a [LoadedPart] {
        &self.replay.thread.timeline.startup.parts
    }

    /// Gives whether the session had it.
    fn drop(&mut self, kind: Dropped, name: &str, left: &mut [Tokens]) -> bool {
        let timeline = self.replay.thread.timeline;
        if kind == Dropped::Tool {
            self.assumptions.extend(timeline.catalogue.tools.contains(name).then_some(Assumption::UsedAnyway));
            return self.replay.facts.startup(None).client_tools.iter().any(|tool| tool.name == name);
        }
        let is_unrecorded = kind == Dropped::File && !timeline.startup.has_files;
        let parts = if is_unrecorded { self.replay.thread.files_today } else { self.parts() };
        let spelled = as_recorded(kind, name);
        let gone = with_imports(parts, |part| is_named(part, kind, &spelled, &timeline.project));
        if is_unrecorded {
            self.edits.startup -= gone.iter().map(|&place| parts[place].tokens.signed()).sum::<i64>();
            self.assumptions.extend(gone.first().map(|_| Assumption::TodaysFiles));
        } else {
            gone.iter().for_each(|&place| left[place] = Tokens::ZERO);
        }
        let was_used = gone.iter().any(|&place| timeline.catalogue.has_used(&parts[place].source));
        self.assumptions.extend(was_used.then_some(Assumption::UsedAnyway));
        self.drop_later_loads(kind, name) || !gone.is_empty()
    }

    /// A path rule, or the hooks of an event other than the start.
    fn drop_later_loads(&mut self, kind: Dropped, name: &str) -> bool {
        if !matches!(kind, Dropped::File | Dropped::Hook) {
            return false;
        }
        let timeline = self.replay.thread.timeline;
        let (contents, mut is_found) = (&timeline.contents, false);
        let file = paths::resolve(name, &timeline.project);
        for item in contents.items.iter().filter(|item| matches!(item.category, Category::Rules | Category::Reminders))
        {
            let is_named = match (kind, &item.topic.subject) {
                (Dropped::File, ItemSubject::File { path, .. }) => item.category == Category::Rules && *path == file,
                (Dropped::Hook, ItemSubject::Hook(event)) => event.starts_with(name),
                _ => false,
            };
            if is_named {
                self.resize(item, -item.tokens.signed());
                is_found = true;
            }
        }
        is_found
    }

    /// Gives what changes in the client's own text. The tools are all that a subagent shares of it with its session.
    fn sent_change(&self, text: &ChangedText) -> i64 {
        let ThreadRole::Subagent { details, .. } = self.replay.thread.role else {
            return text.parts.iter().map(|(.., tokens)| tokens).sum();
        };
        // An agent with a list of tools of its own gets no skills either, and which tools it has is not recorded.
        if self.parts().iter().all(|own| own.carrier() != Carrier::SkillListing) {
            return 0;
        }
        let subagents = &self.replay.facts.agent.abilities().subagents;
        let tools = text.parts.iter().filter(|(kind, ..)| *kind == ClientPart::Tools);
        let offered = tools.filter(|(_, name, _)| subagents.is_offered(name, details.agent_type.as_deref()));
        offered.map(|(.., tokens)| tokens).sum()
    }

    fn change_features(&mut self, left: &mut [Tokens]) {
        let (thread, facts) = (&self.replay.thread, self.replay.facts.startup(None));
        let (timeline, before) = (thread.timeline, thread.settings);
        let first = &timeline.calls[0];
        let model = timeline.model_of(first);
        let is_bundled = |name: &str| facts.bundled_skills.iter().position(|skill| skill.name == name);
        let has_own_skills = self
            .parts()
            .iter()
            .any(|part| matches!(&part.source, StartupSource::Skill(name) if is_bundled(name).is_none()));
        let situation = StartConditions {
            is_repository: true,
            has_own_skills,
            version: first.version,
            ..StartConditions::default()
        };
        let text = self.replay.changed_texts.under(self.changed_values(), before, model, situation, facts);
        let (after, mut change) = (&text.settings, self.sent_change(&text));
        for (skill, (was, is)) in facts.bundled_skills.iter().zip(&text.skills) {
            let returns = *was == ListingState::Hidden && *is == ListingState::Described;
            change += if returns { skill.tokens.of(model.tokenizer).signed() } else { 0 };
        }
        if change != 0 && first.version.is_some_and(|version| version < self.replay.facts.newest_client) {
            change = (change as f64 * self.reaction.case.of(OLDER_TEXT)) as i64;
            self.assumptions.insert(Assumption::OlderClient);
        }
        self.edits.startup += change;

        let is_new = |is_off: &dyn Fn(&Settings) -> bool| is_off(after) && !is_off(before);
        let loses_listing = is_new(&|settings| settings.listing_off_by().is_some());
        for (part, left) in self.parts().iter().zip(left) {
            let listing = match &part.source {
                StartupSource::Skill(_) if loses_listing => ListingState::Hidden,
                StartupSource::Skill(name) => match is_bundled(name).map(|place| text.skills[place]) {
                    Some((was, is)) if is != was => is,
                    None if part.plugin().is_none() && overridden(after, name) != overridden(before, name) => {
                        if overridden(after, name) == Some("name-only") {
                            ListingState::NameOnly
                        } else {
                            ListingState::Hidden
                        }
                    }
                    _ => ListingState::Described,
                },
                // The client's own agents are part of its text.
                StartupSource::Agent(name)
                    if !facts.is_builtin_agent(name) && is_new(&|settings| settings.denies_agent(name)) =>
                {
                    ListingState::Hidden
                }
                StartupSource::File(path)
                    if paths::file_name(path) == "MEMORY.md"
                        && is_new(&|settings| settings.memory_off_by().is_some()) =>
                {
                    ListingState::Hidden
                }
                StartupSource::Server(_)
                    if is_new(&|settings| {
                        settings.denies("ToolSearch") || settings.variable_switch("ENABLE_TOOL_SEARCH") == Some(false)
                    }) =>
                {
                    self.assumptions.insert(Assumption::UnseenSchemas);
                    ListingState::Described
                }
                _ => ListingState::Described,
            };
            *left = match listing {
                ListingState::Described => *left,
                ListingState::NameOnly => NAME_ALONE.min(*left),
                ListingState::Hidden => Tokens::ZERO,
            };
        }
    }

    /// Takes out what the parts have lost, for as long as the client sends each.
    fn take_parts(&mut self, left: &[Tokens]) {
        let lost = |carrier| {
            let own = self.parts().iter().zip(left).filter(|(part, _)| part.carrier() == carrier);
            own.map(|(part, &left)| part.tokens - left).sum::<Tokens>()
        };
        let (hooks, skills, others) = (lost(Carrier::Hook), lost(Carrier::SkillListing), lost(Carrier::Other));
        let skills = if skills.is_positive() { skills - self.refill(left) } else { skills };
        let timeline = self.replay.thread.timeline;
        let mut later =
            timeline.contents.items.iter().filter(|item| item.category == Category::Startup && item.first_call > 0);
        let resends_hooks = later.any(|item| item.carrier() == Carrier::Hook);
        for (tokens, is_resent) in
            [(hooks, resends_hooks), (skills, timeline.client.resends_skill_listing), (others, true)]
        {
            if is_resent {
                self.edits.startup -= tokens.signed();
            } else if tokens.is_positive() {
                self.edits.at(0).growth -= tokens.signed();
            }
        }
    }

    /// The descriptions that a listing over its budget would take back in.
    fn refill(&mut self, left: &[Tokens]) -> Tokens {
        let settings = self.replay.thread.settings;
        let is_squeezed = |(part, left): &(&LoadedPart, &Tokens)| match &part.source {
            StartupSource::Skill(name) => {
                part.is_name_only() && left.is_positive() && overridden(settings, name).is_none()
            }
            _ => false,
        };
        let squeezed = self.parts().iter().zip(left).filter(is_squeezed).count() as u64;
        let described =
            self.parts().iter().filter(|part| part.carrier() == Carrier::SkillListing && !part.is_name_only());
        let usual = median(described.map(|part| part.tokens)).unwrap_or_default();
        self.assumptions.extend((squeezed > 0).then_some(Assumption::FullListing));
        if self.reaction.case == Case::Low { Tokens::ZERO } else { usual * squeezed }
    }
}

fn skill_or_agent(part: &LoadedPart) -> Option<&str> {
    if let StartupSource::Skill(name) | StartupSource::Agent(name) = &part.source { Some(name) } else { None }
}

fn as_recorded(kind: Dropped, name: &str) -> Cow<'_, str> {
    match kind {
        Dropped::Mcp => in_tool_names(name).into(),
        Dropped::Plugin => name.split('@').next().unwrap_or(name).into(),
        _ => name.into(),
    }
}

fn is_named(part: &LoadedPart, kind: Dropped, name: &str, project: &str) -> bool {
    match (kind, &part.source) {
        (Dropped::File, StartupSource::File(path)) => {
            let from_home = name.strip_prefix('~').is_some_and(|rest| path.replace('\\', "/").ends_with(rest));
            from_home || paths::resolve(path, "") == paths::resolve(name, project)
        }
        (Dropped::Skill, StartupSource::Skill(own))
        | (Dropped::Agent, StartupSource::Agent(own))
        | (Dropped::Mcp, StartupSource::Server(own)) => own.as_str() == name,
        (Dropped::Hook, StartupSource::Hook(own)) => {
            name == "SessionStart" || own.as_str().contains(name.trim_end_matches('…'))
        }
        (Dropped::Plugin, _) => part.is_of_plugin(name),
        _ => false,
    }
}

/// The places of the chosen parts, and of the files that load through them.
fn with_imports(parts: &[LoadedPart], is_chosen: impl Fn(&LoadedPart) -> bool) -> Vec<usize> {
    let mut gone = Vec::new();
    for (place, part) in parts.iter().enumerate() {
        if is_chosen(part) || part.importer.is_some_and(|importer| gone.contains(&importer)) {
            gone.push(place);
        }
    }
    gone
}
