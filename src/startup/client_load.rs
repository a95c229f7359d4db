//! What the client sends of its own, for a model and settings. The sizes and rules are in `facts/client_text.toml`.

use super::conditions::TextConditions;
use crate::facts::models::ModelSpec;
use crate::facts::startup::{ClientPassage, FamilyOverhead, StartupFacts};
use crate::model::{Tokenizer, Tokens, Version};
use crate::read::settings::Settings;
use crate::read::settings::extras::WORKFLOW;
use crate::report::budget::{ClientPart, ListingState};
use crate::timeline::catalogue::Catalogue;

const SYSTEM_PROMPT: &str = "system_prompt";
const REMINDERS: &str = "reminders";
const TOOL_SEARCH: &str = "ToolSearch";

/// What bears on the client's own text, apart from the model and the settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct StartConditions {
    pub(crate) is_repository: bool,
    pub(crate) is_worktree: bool,
    pub(crate) has_own_skills: bool,
    /// Whether an output style takes the place of the instructions on coding.
    pub(crate) replaces_coding: bool,
    /// `None` for the newest client.
    pub(crate) version: Option<Version>,
}

/// The system prompt, the reminders, or one tool.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClientText<'a> {
    pub(crate) kind: ClientPart,
    pub(crate) name: &'a str,
    pub(crate) tokens: Tokens,
}

/// Sizes are in the model's own vocabulary. The bundled skills share the user's listing, so `SkillListing` has them.
pub(crate) fn client_load<'a>(
    facts: &'a StartupFacts,
    model: &'a ModelSpec,
    settings: &'a Settings,
    situation: StartConditions,
) -> Vec<ClientText<'a>> {
    let (family, overhead) = facts.overhead(model);
    let conditions = TextConditions::new(facts, settings, &[family, model.id.as_str()]);
    let mut client = Client { facts, model, overhead, conditions };
    client.observe(settings, situation);
    client.offer_tools(settings, situation.version);
    let mut parts = vec![
        ClientText { kind: ClientPart::SystemPrompt, name: SYSTEM_PROMPT, tokens: Tokens::ZERO },
        ClientText { kind: ClientPart::Reminders, name: REMINDERS, tokens: client.surroundings(situation) },
    ];
    parts.extend(client.tools().map(|tool| client.tool_part(tool)));
    for part in parts.iter_mut().filter(|part| !client.defers(part.name)) {
        part.tokens = part.tokens.changed_by(client.passages_of(part.name));
    }
    parts
}

pub(crate) fn total(parts: &[ClientText]) -> Tokens {
    parts.iter().map(|part| part.tokens).sum()
}

/// A large tool that a session can do without.
#[derive(Clone, Copy)]
pub(crate) struct OptionalTool {
    pub(crate) name: &'static str,
    pub(crate) purpose: &'static str,
    /// The skills, commands and tools that work worse without it.
    serves: &'static [&'static str],
}

impl OptionalTool {
    pub(crate) fn was_of_use(&self, used: &Catalogue) -> bool {
        self.serves.iter().chain([&self.name]).any(|name| used.tools.contains(*name) || used.used.contains(*name))
    }
}

pub(crate) const OPTIONAL_TOOLS: [OptionalTool; 4] = [
    OptionalTool {
        name: WORKFLOW,
        purpose: "workflows",
        serves: &["workflows", "workflow-authoring", "deep-research"],
    },
    OptionalTool { name: "ScheduleWakeup", purpose: "a /loop that paces itself", serves: &["loop"] },
    OptionalTool { name: "ReportFindings", purpose: "the findings of /code-review", serves: &["code-review"] },
    OptionalTool { name: "ListAgents", purpose: "finding other sessions", serves: &["SendMessage"] },
];

/// The optional tools that a client of this version sends, and that no session had a use for.
pub(crate) fn idle_tools(
    facts: &StartupFacts,
    settings: &Settings,
    version: Option<Version>,
    used: &Catalogue,
) -> Vec<OptionalTool> {
    let conditions = TextConditions::new(facts, settings, &[]);
    let is_sent = |name: &str| {
        let mut tools = facts.client_tools.iter().filter(|tool| tool.name == name && version >= tool.since);
        tools.any(|tool| conditions.hold(&tool.when)) && !settings.denies(name)
    };
    OPTIONAL_TOOLS.into_iter().filter(|tool| is_sent(tool.name) && !tool.was_of_use(used)).collect()
}

/// How each of the client's own skills is listed under these settings.
pub(crate) fn bundled_skills<'a>(facts: &'a StartupFacts, settings: &'a Settings) -> Vec<ListingState> {
    let conditions = TextConditions::new(facts, settings, &[]);
    facts.bundled_skills.iter().map(|skill| conditions.offer(skill)).collect()
}

struct Client<'a> {
    facts: &'a StartupFacts,
    model: &'a ModelSpec,
    overhead: &'a FamilyOverhead,
    conditions: TextConditions<'a>,
}

impl<'a> Client<'a> {
    fn observe(&mut self, settings: &Settings, situation: StartConditions) {
        let mut has_skills = situation.has_own_skills;
        for skill in &self.facts.bundled_skills {
            let is_offered = self.conditions.offer(skill) != ListingState::Hidden;
            self.conditions.set(&skill.name, is_offered);
            has_skills |= is_offered;
        }
        self.conditions.set("skills", has_skills);
        self.conditions.set("memory", settings.memory_off_by().is_none());
        self.conditions.set("own_style", situation.replaces_coding);
    }

    fn offer_tools(&mut self, settings: &Settings, version: Option<Version>) {
        for tool in self.facts.client_tools.iter().filter(|tool| version.is_none() || version >= tool.since) {
            let exists = self.conditions.hold(&tool.when) && (tool.bare.is_some() || !self.conditions.hold("bare"));
            self.conditions.set(&tool.name, exists && !settings.denies(&tool.name));
        }
        let deferrable: Tokens = self.tools().filter(|tool| tool.is_deferrable).map(|tool| self.size(tool)).sum();
        let least = least_to_defer(settings, self.model, self.facts).filter(|_| self.conditions.hold(TOOL_SEARCH));
        self.conditions.set("tool_names", least.is_some() && deferrable.is_positive());
        self.conditions.set(TOOL_SEARCH, least.is_some_and(|least| deferrable > least));
    }

    fn tools(&self) -> impl Iterator<Item = &'a ClientPassage> {
        self.facts.client_tools.iter().filter(|tool| self.conditions.hold(&tool.name))
    }

    fn defers(&self, name: &str) -> bool {
        let is_deferrable = self.facts.client_tools.iter().any(|tool| tool.name == name && tool.is_deferrable);
        is_deferrable && self.conditions.hold(TOOL_SEARCH) && self.conditions.hold(name)
    }

    fn tool_part(&self, tool: &'a ClientPassage) -> ClientText<'a> {
        let is_named = tool.is_deferrable && self.conditions.hold("tool_names attachments");
        let mention = if is_named { self.facts.tool_name_tokens.of(self.tokenizer()) } else { Tokens::ZERO };
        let definition = if self.defers(&tool.name) { Tokens::ZERO } else { self.size(tool) };
        ClientText { kind: ClientPart::Tools, name: &tool.name, tokens: mention + definition }
    }

    /// What the passages that apply add to one part.
    fn passages_of(&self, part: &str) -> i64 {
        let applies = |passage: &&ClientPassage| passage.of == part && self.conditions.hold(&passage.when);
        let change = |passage: &ClientPassage| self.size(passage).signed() * if passage.is_removed { -1 } else { 1 };
        self.facts.client_passages.iter().filter(applies).map(change).sum()
    }

    fn size(&self, passage: &ClientPassage) -> Tokens {
        if self.conditions.hold("bare") {
            return passage.bare.unwrap_or_default().of(self.tokenizer());
        }
        let measured = passage.long.filter(|_| self.conditions.hold("long")).unwrap_or(passage.tokens);
        self.overhead.size(&passage.name, self.model).unwrap_or(measured.of(self.tokenizer()))
    }

    /// The reminders that depend on where and how the client starts.
    fn surroundings(&self, situation: StartConditions) -> Tokens {
        let (wrappers, hold) = (&self.facts.wrapper_tokens, |when| self.conditions.hold(when));
        let reminders = [
            (wrappers.git_status, situation.is_repository && hold("git !bare")),
            (wrappers.worktree, situation.is_worktree && hold("!bare")),
            (wrappers.plan_mode, hold("planning")),
        ];
        reminders.iter().filter(|(_, is_sent)| *is_sent).map(|(tokens, _)| tokens.of(self.tokenizer())).sum()
    }

    fn tokenizer(&self) -> Tokenizer {
        self.model.tokenizer
    }
}

/// The size above which the deferrable tools are deferred; `None` when tool search is off.
fn least_to_defer(settings: &Settings, model: &ModelSpec, facts: &StartupFacts) -> Option<Tokens> {
    let Some(mode) = settings.variable("ENABLE_TOOL_SEARCH") else {
        return (!settings.has_gateway()).then_some(Tokens::ZERO);
    };
    let Some(share) = mode.strip_prefix("auto") else { return Some(Tokens::ZERO) };
    let percent = share.trim_start_matches(':').parse().unwrap_or(facts.tool_search_percent);
    (percent < 100).then(|| model.limit / 100 * percent)
}
