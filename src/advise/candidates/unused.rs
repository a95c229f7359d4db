//! What every call paid for, in the sessions and in their subagents, and none of them called.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::{Candidate, LEAST_SAVING, Remedy};
use crate::advise::AdviceInputs;
use crate::advise::precedence::{has_values, stronger_value};
use crate::advise::whatif::{Bench, Thread};
use crate::audit::idle::Standing;
use crate::facts::startup::StartupFacts;
use crate::model::figure::plural;
use crate::model::message::joined;
use crate::model::size::short;
use crate::model::text::Name;
use crate::model::{Message, StartupSource, Tokens};
use crate::read::settings::extras::{Extra, ExtraKind, turning_off};
use crate::read::workspace::services::undeclared_off_by;
use crate::read::workspace::skills::overridden;
use crate::report::review::Way;
use crate::simulate::Case;
use crate::startup::client_load::{OPTIONAL_TOOLS, idle_tools};
use crate::timeline::Costs;
use crate::timeline::catalogue::{Catalogue, ENOUGH_SESSIONS};
use crate::timeline::opening::server_name;
use crate::timeline::startup::LoadedPart;

/// What some threads called.
pub(in crate::advise) struct Calls {
    used: Catalogue,
    /// Those with a listed part that was called.
    plugins: HashSet<String>,
}

impl Calls {
    pub(in crate::advise) fn of(bench: &Bench) -> Self {
        let used = bench.used();
        let parts = bench.threads().flat_map(|thread| &thread.timeline.startup.parts);
        let of_plugins: HashMap<&StartupSource, &str> =
            parts.filter_map(|part| Some((&part.source, part.plugin()?))).collect();
        let called = of_plugins.into_iter().filter(|(source, _)| used.has_used(source));
        Self { plugins: called.map(|(_, plugin)| plugin.to_owned()).collect(), used }
    }

    pub(in crate::advise) fn include(&self, extra: &Extra) -> bool {
        let (used, name) = (&self.used, extra.short_name());
        match extra.kind {
            ExtraKind::Plugin => {
                let prefixes = [format!("{name}:"), format!("mcp__plugin_{name}_")];
                let is_its = |called: &String| prefixes.iter().any(|prefix| called.starts_with(prefix));
                self.plugins.contains(name) || used.used.iter().chain(&used.agents).any(is_its)
            }
            ExtraKind::Server => used.has_used(&StartupSource::Server(server_name(&extra.name))),
            ExtraKind::Skill | ExtraKind::BundledSkill => used.has_used(&StartupSource::Skill(Name::new(name))),
            ExtraKind::Agent => used.has_used(&StartupSource::Agent(Name::new(name))),
            ExtraKind::Tool => OPTIONAL_TOOLS.iter().any(|tool| tool.name == name && tool.was_of_use(used)),
        }
    }
}

/// All that these sessions were offered, by the names that their transcripts have.
pub(crate) fn offered_extras<'a>(sessions: impl Iterator<Item = &'a Costs>, facts: &StartupFacts) -> Vec<Extra> {
    let parts = sessions.flat_map(|session| &session.startup.parts);
    let listed: HashSet<(ExtraKind, &str)> = parts.filter_map(|part| extra_of(part, facts)).collect();
    let tools = OPTIONAL_TOOLS.iter().map(|tool| (ExtraKind::Tool, tool.name));
    listed.into_iter().chain(tools).map(|(kind, name)| kind.named(name)).collect()
}

fn extra_of<'a>(part: &'a LoadedPart, facts: &StartupFacts) -> Option<(ExtraKind, &'a str)> {
    let is_bundled = |name: &str| facts.bundled_skills.iter().any(|skill| skill.name == name);
    match &part.source {
        _ if let Some(plugin) = part.plugin() => Some((ExtraKind::Plugin, plugin)),
        StartupSource::Skill(name) if is_bundled(name) => Some((ExtraKind::BundledSkill, name)),
        StartupSource::Skill(name) => Some((ExtraKind::Skill, name)),
        StartupSource::Agent(name) if !facts.is_builtin_agent(name) => Some((ExtraKind::Agent, name)),
        StartupSource::Server(name) => Some((ExtraKind::Server, name)),
        StartupSource::Agent(_) | StartupSource::File(_) | StartupSource::Hook(_) => None,
    }
}

/// The bench holds all of the sessions of `inputs`, or half of them.
pub(in crate::advise) fn unused(bench: &Bench, inputs: &AdviceInputs) -> Vec<Candidate> {
    if !bench.facts.agent.abilities().can_be_trimmed {
        return Vec::new();
    }
    let idle = Idle::of(bench);
    let at_most = Remedy::of_extras(idle.tokens.keys().cloned().collect());
    if bench.saving_in(&at_most.changes, Case::Middle) < Some(LEAST_SAVING) {
        return Vec::new();
    }
    let is_outranked = |extra: &Extra| {
        let values = turning_off([extra]);
        idle.latest.iter().any(|session| stronger_value(&values, inputs.scope, session.settings).is_some())
    };
    let [mut own, mut built_in, mut by_hand]: [Vec<(Extra, &Extra)>; 3] = Default::default();
    for recorded in idle.tokens.keys() {
        let needs_declaration = matches!(recorded.kind, ExtraKind::Plugin | ExtraKind::Server);
        let (extra, has_switch) = match inputs.projects.set_up().standings.get(recorded) {
            Some(Standing::Off | Standing::Needed) => continue,
            Some(Standing::Free(name)) => (recorded.kind.named(name), true),
            Some(Standing::Undeclared) | None => (recorded.clone(), !needs_declaration),
        };
        let group = match recorded.kind {
            _ if !has_switch || is_outranked(&extra) => &mut by_hand,
            ExtraKind::Tool | ExtraKind::BundledSkill => &mut built_in,
            _ => &mut own,
        };
        group.push((extra, recorded));
    }
    let [own, built_in, by_hand] = [own, built_in, by_hand].map(|group| idle.candidate(group));
    [own.map(of_own), built_in.map(of_built_in), by_hand.map(of_those_without_switch)].into_iter().flatten().collect()
}

/// What enough typed sessions did without, and the latest of some project still loaded.
struct Idle<'a> {
    /// The latest session of each project.
    latest: Vec<&'a Thread<'a>>,
    /// What each takes in each of those, where a transcript records that.
    tokens: BTreeMap<Extra, Vec<Tokens>>,
}

impl<'a> Idle<'a> {
    fn of(bench: &'a Bench) -> Self {
        let (facts, calls) = (bench.facts.startup(None), Calls::of(bench));
        let offered = |session: &'a Thread| -> Vec<((ExtraKind, &'a str), Tokens)> {
            let parts = session.timeline.startup.parts.iter();
            let listed = parts.filter_map(|part| Some((extra_of(part, facts)?, part.tokens)));
            let tools = idle_tools(facts, session.settings, session.timeline.evidence.version, &calls.used);
            listed.chain(tools.iter().map(|tool| ((ExtraKind::Tool, tool.name), Tokens::ZERO))).collect()
        };
        let mut offers: HashMap<(ExtraKind, &str), usize> = HashMap::default();
        for session in bench.sessions().filter(|session| session.takes_changes && session.timeline.catalogue.is_typed) {
            let each_once: HashSet<_> = offered(session).into_iter().map(|(extra, _)| extra).collect();
            each_once.into_iter().for_each(|extra| *offers.entry(extra).or_default() += 1);
        }
        let mut sessions: Vec<&Thread> = bench.sessions().collect();
        // One that records no listing does not show that the listing is gone.
        sessions.sort_by_key(|session| !session.timeline.startup.parts.is_empty());
        let by_project: BTreeMap<&str, &Thread> =
            sessions.into_iter().map(|session| (session.project, session)).collect();
        let latest: Vec<&Thread> = by_project.into_values().collect();
        let mut tokens: BTreeMap<Extra, Vec<Tokens>> = BTreeMap::new();
        for (place, session) in latest.iter().enumerate() {
            for ((kind, name), size) in offered(session) {
                let extra = kind.named(name);
                if offers.get(&(kind, name)) >= Some(&ENOUGH_SESSIONS) && !is_off(&extra, session) {
                    tokens.entry(extra).or_insert_with(|| vec![Tokens::ZERO; latest.len()])[place] += size;
                }
            }
        }
        tokens.retain(|extra, _| !calls.include(extra));
        Self { latest, tokens }
    }

    /// Each extra comes by the name that turns it off, and by its recorded one.
    fn candidate(&self, group: Vec<(Extra, &Extra)>) -> Option<Candidate> {
        let in_project = |place: usize| group.iter().map(|(_, recorded)| self.tokens[*recorded][place]).sum();
        let tokens = (0..self.latest.len()).map(in_project).max();
        let remedy = Remedy::of_extras(group.into_iter().map(|(extra, _)| extra).collect());
        (!remedy.extras.is_empty()).then(|| Candidate { way: Way::Setting, remedy, tokens, ..Candidate::default() })
    }
}

fn is_off(extra: &Extra, session: &Thread) -> bool {
    match extra.kind {
        ExtraKind::Skill | ExtraKind::BundledSkill => overridden(session.settings, &extra.name).is_some(),
        ExtraKind::Server => undeclared_off_by(session.settings, &extra.name).is_some(),
        ExtraKind::Plugin | ExtraKind::Agent | ExtraKind::Tool => has_values(session.settings, &turning_off([extra])),
    }
}

fn of_own(candidate: Candidate) -> Candidate {
    let extras = &candidate.remedy.extras;
    let (title, drawback) = match extras.iter().all(|extra| extra.kind == ExtraKind::Skill) {
        true => ("Stop describing", "The model no longer picks them by itself, but you can still type them."),
        false => {
            ("Turn off", "The model can no longer turn to them. You can still type a skill, unless it is a plugin's.")
        }
    };
    Candidate {
        id: "unused".into(),
        title: message!("{} {} that you never called", title, counted(extras)),
        evidence: size(&candidate),
        drawback: drawback.into(),
        ..candidate
    }
}

fn of_built_in(candidate: Candidate) -> Candidate {
    let extras = &candidate.remedy.extras;
    let tools = OPTIONAL_TOOLS.iter().filter(|tool| extras.contains(&ExtraKind::Tool.named(tool.name)));
    let purposes = joined(tools.map(|tool| tool.purpose), ", ");
    let has_skills = extras.iter().any(|extra| extra.kind == ExtraKind::BundledSkill);
    let drawbacks = [
        (!purposes.is_empty()).then(|| message!("You do without {}.", purposes)),
        has_skills.then(|| "The skills are listed by name only.".into()),
    ];
    Candidate {
        id: "built-in".into(),
        title: message!("Do without {} that you never called", counted(extras)),
        drawback: joined(drawbacks.iter().flatten(), " "),
        tokens: None,
        ..candidate
    }
}

fn of_those_without_switch(candidate: Candidate) -> Candidate {
    let kinds: BTreeSet<ExtraKind> = candidate.remedy.extras.iter().map(|extra| extra.kind).collect();
    let menus = [(ExtraKind::Plugin, "/plugin"), (ExtraKind::Server, "/mcp")];
    let menus = joined(menus.iter().filter(|(kind, _)| kinds.contains(kind)).map(|(_, menu)| *menu), " and ");
    Candidate {
        id: "unused-by-hand".into(),
        title: message!("Turn off by hand {} that you never called", counted(&candidate.remedy.extras)),
        evidence: size(&candidate),
        drawback: "No file here declares them, or stronger settings keep them on, so see first what else they do."
            .into(),
        way: Way::ByHand,
        command: Some(menus).filter(|menus| !menus.is_empty()),
        remedy: Remedy { values: Default::default(), ..candidate.remedy },
        ..candidate
    }
}

fn size(candidate: &Candidate) -> Option<Message> {
    candidate
        .tokens
        .filter(|tokens| tokens.is_positive())
        .map(|tokens| message!("up to {} in every call", short(tokens)))
}

/// Such as `2 plugins, 16 skills`. The extras are in the order of their kinds.
fn counted(extras: &[Extra]) -> Message {
    let kinds = extras.chunk_by(|one, other| one.kind == other.kind);
    joined(kinds.map(|alike| plural(alike.len(), alike[0].kind.noun())), ", ")
}
