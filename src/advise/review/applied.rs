//! What each applied change promised, beside what the sessions after it show.

use std::collections::{BTreeMap, BTreeSet};

use super::promises;
use crate::advise::AdviceInputs;
use crate::advise::candidates::{Calls, Remedy};
use crate::advise::precedence::has_values;
use crate::advise::whatif::{Bench, Change, Setting, Thread, share_saved};
use crate::model::figure::{fraction, plural};
use crate::model::message::{joined, quoted};
use crate::model::size::short_signed;
use crate::model::statistics::median;
use crate::model::text::{Name, Words};
use crate::model::{Figure, Message};
use crate::read::journal::{AppliedChange, JournalEntry};
use crate::read::settings::extras::{Extra, ExtraKind, turning_off};
use crate::read::settings::{Object, Scope};
use crate::report::review::{Applied, AppliedState, Proposal};
use crate::timeline::catalogue::ENOUGH_SESSIONS;

const TITLE_COLUMNS: usize = 90;

/// What the journal keeps of a change that is being written.
pub(crate) fn record(proposal: &Proposal, remedy: &Remedy, inputs: &AdviceInputs) -> AppliedChange {
    let latest: BTreeMap<&str, &Thread> = inputs.bench.sessions().map(|session| (session.project, session)).collect();
    let at_startup = |session: &&Thread| {
        let alone = inputs.bench.part(|thread| std::ptr::eq(thread.timeline, session.timeline));
        let first = alone.replay(&remedy.changes).calls.into_iter().next()?;
        Some(first.changed_tokens?.signed() - first.baseline_tokens.signed())
    };
    AppliedChange {
        agent: proposal.agent,
        id: proposal.id.to_string(),
        title: proposal.title.to_string(),
        promised: proposal.saving.saving,
        startup_tokens: median(latest.values().filter_map(at_startup)).unwrap_or(0),
        reversal: remedy.reversal.as_ref().map(|setting| setting.text().to_string()),
        values: remedy.values.clone(),
        extras: remedy.extras.clone(),
        projects: latest.keys().filter(|_| inputs.scope != Scope::User).map(|project| (*project).to_owned()).collect(),
    }
}

/// The changes that reach any of these sessions' projects, latest first.
pub(super) fn follow_up(inputs: &AdviceInputs, journal: &[JournalEntry]) -> Vec<Applied> {
    let changes = journal.iter().flat_map(|entry| entry.changes.iter().map(move |change| (entry, change)));
    let changes = changes.filter(|(_, change)| change.agent == inputs.bench.facts.agent);
    changes.filter_map(|(entry, change)| Some(FollowedChange::new(entry, change, inputs)?.report())).collect()
}

struct FollowedChange<'a> {
    entry: &'a JournalEntry,
    change: &'a AppliedChange,
    inputs: &'a AdviceInputs<'a>,
    /// A session of each project that it reaches.
    projects: BTreeMap<&'a str, &'a Thread<'a>>,
    since: Bench<'a>,
}

impl<'a> FollowedChange<'a> {
    fn new(entry: &'a JournalEntry, change: &'a AppliedChange, inputs: &'a AdviceInputs<'a>) -> Option<Self> {
        let is_reached =
            |thread: &Thread| change.projects.is_empty() || change.projects.iter().any(|own| own == thread.project);
        let reached = inputs.bench.sessions().filter(|session| is_reached(session));
        let projects: BTreeMap<&str, &Thread> = reached.map(|session| (session.project, session)).collect();
        let since = inputs.bench.part(|thread| is_reached(thread) && thread.timeline.started() > Some(entry.time));
        (!projects.is_empty()).then_some(Self { entry, change, inputs, projects, since })
    }

    fn report(&self) -> Applied {
        let (change, sessions) = (self.change, self.since.sessions().count());
        let still_off: Vec<&Extra> = change.extras.iter().filter(|extra| self.holds(&turning_off([*extra]))).collect();
        let is_in_force = !still_off.is_empty() || self.holds(&change.values);
        let can_tell = is_in_force && sessions >= ENOUGH_SESSIONS;
        let is_of_startup = change.reversal.is_none();
        let delivered = can_tell.then(|| self.delivered()).flatten();
        let measured_tokens = (can_tell && is_of_startup).then(|| self.measured_tokens()).flatten();
        let mut applied = Applied {
            id: Name::new(&change.id),
            title: Words::new(&change.title),
            entry: Name::new(&self.entry.id),
            day: self.inputs.clock.time_zone.to_datetime(self.entry.time).date(),
            promised: change.promised,
            sessions,
            state: match () {
                () if !is_in_force => AppliedState::NotInForce,
                () if !can_tell => AppliedState::TooEarly,
                () if delivered.is_none() && measured_tokens.is_none() => AppliedState::Unknown,
                () => AppliedState::Shown,
            },
            delivered,
            promised_tokens: is_of_startup.then(|| self.entry.changes.iter().map(|own| own.startup_tokens).sum()),
            measured_tokens,
            message: Message::default(),
            asked_for: self.asked_for(&still_off),
        };
        applied.message = self.sentence(&applied);
        applied
    }

    fn holds(&self, values: &Object) -> bool {
        self.projects.values().any(|session| has_values(session.settings, values))
    }

    /// As a share of what the sessions would have cost without it, which is how it was promised.
    fn delivered(&self) -> Option<f64> {
        let reversal = Setting::parse(self.change.reversal.as_ref()?).ok()?;
        Some(share_saved(1.0, 1.0 - self.since.saving(&[Change::Set(reversal)]).saving))
    }

    fn measured_tokens(&self) -> Option<i64> {
        let in_project = |project: &&str| promises::around(self.inputs, project, None, self.entry.time, None).measured;
        median(self.projects.keys().filter_map(in_project))
    }

    fn sentence(&self, applied: &Applied) -> Message {
        let sessions = plural(applied.sessions, "session");
        let outcome = match (applied.state, applied.delivered, applied.promised_tokens.zip(applied.measured_tokens)) {
            (AppliedState::NotInForce, ..) => "it is no longer in force".into(),
            (AppliedState::TooEarly, ..) => message!("too early to tell, with {} since", sessions),
            (_, Some(saving), _) if saving < 0.0 => {
                message!("the {} since cost about {} more", sessions, fraction(-saving))
            }
            (_, Some(saving), _) => message!("the {} since saved about {}", sessions, fraction(saving)),
            (_, None, Some((promised, measured))) => {
                let with_others = (promised != self.change.startup_tokens).then_some(" with that day's other changes");
                let [promised, measured] = [promised, measured].map(short_signed);
                message!("that is {} a call{}, and the {} since show {}", promised, with_others, sessions, measured)
            }
            (_, None, None) => "no earlier session of the same model is here to compare with".into(),
        };
        let (title, day) =
            (quoted(&self.change.title, TITLE_COLUMNS), Figure::day(applied.day, self.inputs.clock.year()));
        message!("{} on {} promised {}: {}.", title, day, fraction(applied.promised), outcome)
    }

    /// What is off and was called, or named at the start of a request, since.
    fn asked_for(&self, off: &[&Extra]) -> Vec<Message> {
        if off.is_empty() {
            return Vec::new();
        }
        let (calls, words) = (Calls::of(&self.since), self.words_of_requests());
        let files = joined(self.entry.files.iter().map(|file| &file.path), " and ");
        let sentence = |extra: &Extra| {
            let is_skill = matches!(extra.kind, ExtraKind::Skill | ExtraKind::BundledSkill);
            // Many skills have an everyday word for a name.
            let name = format!("{}{}", if is_skill { "/" } else { "" }, extra.short_name().to_lowercase());
            let is_named =
                words.contains(&name) || (extra.kind == ExtraKind::Plugin && words.contains(&format!("/{name}")));
            let sign = if calls.include(extra) { "called" } else { is_named.then_some("named in a request")? };
            Some(message!(
                "Since then {} was {}. To turn it on, {} in {}.",
                extra.describe(),
                sign,
                extra.way_back(),
                files
            ))
        };
        off.iter().filter_map(|extra| sentence(extra)).collect()
    }

    fn words_of_requests(&self) -> BTreeSet<String> {
        let contents = self.since.sessions().map(|session| &session.timeline.contents);
        let requests =
            contents.flat_map(|contents| contents.turns.iter().map(|turn| contents.items[turn.item].label()));
        let words = requests
            .flat_map(|request| request.split(|letter: char| !letter.is_alphanumeric() && !"/-_".contains(letter)));
        words.map(str::to_lowercase).collect()
    }
}
