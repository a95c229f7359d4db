//! Why one group of sessions starts with more than another.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::model::message::named;
use crate::model::statistics::median;
use crate::model::text::Name;
use crate::model::{Message, StartupSource, Tokens};
use crate::profile::bill::{self, Payer, part_payer};
use crate::report::review::StartupCause;
use crate::timeline::Costs;
use crate::timeline::catalogue::Catalogue;
use crate::timeline::contents::Carrier;
use crate::timeline::startup::LoadedPart;

/// A smaller change is noise.
const LEAST_CAUSE: i64 = 200;
const MOST_CAUSES: usize = 8;

pub(super) fn usual_startup(sessions: &[&Costs]) -> Tokens {
    median(sessions.iter().map(|session| session.startup.tokens)).unwrap_or_default()
}

/// Largest first. Both groups have a session. Where they share a model, that shows what else has changed.
pub(super) fn between(before: &[&Costs], after: &[&Costs], catalogue: &Catalogue) -> Vec<StartupCause> {
    let of_model = |sessions: &[&Costs], name: &Name| sessions.iter().filter(|session| model(session) == *name).count();
    let in_both = |name: &Name| of_model(before, name).min(of_model(after, name));
    let models: BTreeSet<Name> = before.iter().map(|session| model(session)).collect();
    let shared = models.into_iter().max_by_key(in_both).filter(|name| in_both(name) > 0);
    let [earlier, later] = [before, after].map(|sessions| {
        Vec::from_iter(
            sessions.iter().copied().filter(|session| shared.as_ref().is_none_or(|name| model(session) == *name)),
        )
    });
    let mut causes = like_for_like(&earlier, &later, catalogue);
    causes.push(StartupCause {
        label: "a different mix of models".into(),
        tokens: rise(before, after) - rise(&earlier, &later),
    });
    causes.retain(|cause| cause.tokens.abs() >= LEAST_CAUSE);
    causes.sort_by_key(|cause| Reverse(cause.tokens.abs()));
    causes.truncate(MOST_CAUSES);
    causes
}

pub(super) fn model(session: &Costs) -> Name {
    session.model_of(&session.calls[0]).name()
}

fn rise(before: &[&Costs], after: &[&Costs]) -> i64 {
    usual_startup(after).signed() - usual_startup(before).signed()
}

fn like_for_like(before: &[&Costs], after: &[&Costs], catalogue: &Catalogue) -> Vec<StartupCause> {
    let is_comparable = |part: &LoadedPart| {
        [before, after].iter().all(|sessions| sessions.iter().any(|session| records(session, part)))
    };
    let [earlier, later] = [before, after].map(|sessions| usual_parts(sessions, is_comparable));
    let mut changes: BTreeMap<&Payer, i64> = BTreeMap::new();
    for payer in earlier.keys().chain(later.keys()) {
        let [was, is] = [&earlier, &later].map(|parts| parts.get(payer).copied().unwrap_or_default());
        // By length, so that a change of vocabulary is not put down to every part.
        let (characters, tokens) = if is.0 > 0 { is } else { was };
        changes.insert(payer, (is.0 - was.0) * tokens / characters.max(1));
    }
    let explained: i64 = changes.values().sum();
    let rest = rise(before, after) - explained;
    let cause = |(payer, tokens): (&Payer, i64)| StartupCause { label: bill::name(payer.clone(), catalogue), tokens };
    let mut causes: Vec<StartupCause> = changes.into_iter().map(cause).collect();
    causes.push(StartupCause { label: unrecorded(before, after), tokens: rest });
    causes
}

/// Whether the session's client would have recorded such a part. One that starts to do so changes no load.
fn records(session: &Costs, part: &LoadedPart) -> bool {
    match part.source {
        StartupSource::File(_) => session.startup.has_files,
        StartupSource::Agent(_) => {
            session.startup.parts.iter().any(|own| matches!(own.source, StartupSource::Agent(_)))
        }
        _ => session.client.records_attachments,
    }
}

/// The median characters and tokens of each part. A plugin is one part, and so are all the other skills.
fn usual_parts(sessions: &[&Costs], counts: impl Fn(&LoadedPart) -> bool) -> BTreeMap<Payer, (i64, i64)> {
    let mut sizes: BTreeMap<Payer, Vec<(i64, i64)>> = BTreeMap::new();
    for (place, session) in sessions.iter().enumerate() {
        for part in session.startup.parts.iter().filter(|part| counts(part)) {
            let own = &mut sizes.entry(group(part, session)).or_insert_with(|| vec![(0, 0); sessions.len()])[place];
            *own = (own.0 + part.characters as i64, own.1 + part.tokens.signed());
        }
    }
    sizes.into_iter().map(|(payer, sizes)| (payer, median(sizes).unwrap_or_default())).collect()
}

fn group(part: &LoadedPart, session: &Costs) -> Payer {
    match part.plugin() {
        Some(plugin) => Payer::Labelled(message!("the plugin {}", named(plugin))),
        None if part.carrier() == Carrier::SkillListing => Payer::Labelled("the descriptions of skills".into()),
        None => part_payer(&part.source, &session.project),
    }
}

/// What else differs between the groups, to stand for what no transcript shows.
fn unrecorded(before: &[&Costs], after: &[&Costs]) -> Message {
    let [was, is] = [before, after].map(|sessions| commonest(sessions, model));
    let [old, new] =
        [before, after].map(|sessions| median(sessions.iter().filter_map(|session| session.calls[0].version)));
    let agent = before.first().map(|session| session.agent.name());
    match old.zip(new).filter(|(old, new)| old != new) {
        Some(_) if was != is => message!("the change of model, from {} to {}, and of {}'s version", was, is, agent),
        None if was != is => message!("the change of model, from {} to {}", was, is),
        Some((old, new)) => message!("text that no transcript records, with {} going from {} to {}", agent, old, new),
        None => "text that no transcript records, such as tools' definitions".into(),
    }
}

pub(super) fn commonest<T: Ord>(sessions: &[&Costs], of: impl Fn(&Costs) -> T) -> Option<T> {
    let mut counts: BTreeMap<T, usize> = BTreeMap::new();
    sessions.iter().for_each(|session| *counts.entry(of(session)).or_default() += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}
