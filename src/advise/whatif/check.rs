//! A change that names nothing is a mistake, and not a saving of zero.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::change::{Change, Dropped};
use super::setting::Setting;
use super::{Bench, never_called};
use crate::facts::settings::SettingKind;
use crate::model::figure::plural;
use crate::model::message::joined;
use crate::model::text::Name;
use crate::model::{Message, Result, Tokens};
use crate::timeline::Costs;

const SUGGESTIONS: usize = 8;
/// A subagent takes over the calls between the first and the last of a request.
const CALLS_TO_DELEGATE: usize = 3;

/// `found` has the places of the changes that some session had something for.
pub(super) fn all(changes: &[Change], found: &BTreeSet<usize>, bench: &Bench) -> Result<()> {
    for (place, change) in changes.iter().enumerate() {
        match change {
            Change::Drop(kind, name) if !found.contains(&place) => {
                bail!("no {} `{}` is recorded as loaded{}", kind.noun(), name, largest(loaded(*kind, bench)))
            }
            Change::Cap(command, _) if !found.contains(&place) => {
                bail!("`{}` was never run{}", command, largest(outputs(bench)))
            }
            Change::Set(setting) => model(setting, bench)?,
            _ => bench.sessions().try_for_each(|session| line(change, session.timeline))?,
        }
    }
    Ok(())
}

/// The model that a setting is for must have run, and the one that it chooses must have a price.
fn model(setting: &Setting, bench: &Bench) -> Result<()> {
    let facts = bench.facts;
    let [own, asked] = [setting.agent, facts.agent].map(|agent| agent.name());
    ensure!(
        setting.agent == facts.agent,
        "{} is a setting of {}, and does not apply to {}",
        setting.text(),
        own,
        asked
    );
    if matches!(setting.kind, SettingKind::Window | SettingKind::Effort) {
        let used = bench.models();
        let is_used = used.iter().any(|used| setting.is_for(&used.model, facts));
        ensure!(is_used, "{}", never_called(&setting.name, &used));
    }
    for session in bench.sessions().filter(|_| setting.kind == SettingKind::SubagentModel) {
        let chosen = setting.chosen_model(session.settings, facts);
        let is_priced = facts.prices.tariff(&chosen).is_priced;
        ensure!(is_priced, "the model `{}` has no known price; [prices] in ctxplan.toml can give one", chosen.name());
    }
    Ok(())
}

fn line(change: &Change, timeline: &Costs) -> Result<()> {
    let Some(line) = change.line() else { return Ok(()) };
    ensure!(line <= timeline.last_line, "the session ends on line {}, before line {}", timeline.last_line, line);
    let Some(request) = timeline.contents.request_on(line) else {
        bail!("line {} comes before the first request; `ctxplan profile --verbose` lists the requests", line)
    };
    let calls = &request.calls;
    match change {
        Change::Delegate(_) if calls.len() < CALLS_TO_DELEGATE => {
            bail!(
                "the request on line {} took {}, so there is nothing to delegate",
                request.line,
                plural(calls.len(), "call")
            )
        }
        Change::Clear(_) | Change::Compact(_) if calls.start == 0 || calls.start == timeline.calls.len() => {
            bail!("the request on line {} has no call on one side of it, so nothing would change", request.line)
        }
        _ => Ok(()),
    }
}

fn loaded(kind: Dropped, bench: &Bench) -> Vec<(Message, Tokens)> {
    if kind == Dropped::Tool {
        let tools = bench.facts.startup(None).client_tools.iter();
        return tools.map(|tool| (Name::new(&tool.name).into(), Tokens(u64::from(!tool.is_deferrable)))).collect();
    }
    let mut all = Vec::new();
    for thread in bench.threads() {
        for part in thread.timeline.startup.parts.iter().chain(thread.files_today) {
            let id = part.source.id(&thread.timeline.project);
            let plugin = part.plugin().filter(|_| kind == Dropped::Plugin).map(|plugin| Name::new(plugin).into());
            all.extend(plugin.or(id.starts_with(kind.key()).then_some(id)).map(|name| (name, part.tokens)));
        }
    }
    all
}

fn outputs(bench: &Bench) -> Vec<(Message, Tokens)> {
    let items = bench.threads().flat_map(|thread| &thread.timeline.contents.items);
    items.filter(|item| item.is_result).filter_map(|item| Some((item.command()?.clone(), item.tokens))).collect()
}

fn largest(sizes: Vec<(Message, Tokens)>) -> Option<Message> {
    let mut sums: BTreeMap<Message, Tokens> = BTreeMap::new();
    sizes.into_iter().for_each(|(name, tokens)| *sums.entry(name).or_default() += tokens);
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|(_, tokens)| Reverse(*tokens));
    let names = joined(sums.iter().take(SUGGESTIONS).map(|(name, _)| name), ", ");
    (!sums.is_empty()).then(|| message!("; there are {}", names))
}
