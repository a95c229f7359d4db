//! How a rule that a session never had would have fared in it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::Walker;
use super::ledger::ClientMemory;
use crate::model::Fate;
use crate::read::event::Rule;
use crate::read::project::ProjectFiles;
use crate::timeline::effects::{Effect, Restored};
use crate::timeline::scope::RuleScope;
use crate::timeline::{Conversation, Tracked};

/// How the text would have fared in the project's latest sessions. It is simulated.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Exposure {
    pub(crate) sessions: usize,
    /// Those in which it would have loaded.
    pub(crate) loaded: usize,
    /// The compactions that would have found it in the window, and those that would have taken it.
    pub(crate) compactions: usize,
    pub(crate) lost: usize,
}

pub(crate) fn exposure(sessions: &[Conversation], rule: &Rule, scope: &RuleScope) -> Exposure {
    let mut exposure = Exposure { sessions: sessions.len(), ..Exposure::default() };
    sessions.iter().for_each(|timeline| add_session(timeline, rule, scope, &mut exposure));
    exposure
}

fn add_session(timeline: &Tracked, rule: &Rule, scope: &RuleScope, exposure: &mut Exposure) {
    if !timeline.file_uses().any(|used| scope.covers(&used.path)) {
        return;
    }
    exposure.loaded += 1;
    let (disk, mut ledger) = (ProjectFiles::unseen(&timeline.project), ClientMemory::default());
    let (walker, mut compactions, mut is_held) = (Walker::new(timeline), timeline.compactions.iter(), false);
    for effect in &timeline.effects {
        ledger.apply(effect, &timeline.client);
        match effect {
            Effect::File(used) if !is_held && scope.covers(&used.path) => {
                let loaded = Rule { line: used.line, time: used.time, ..rule.clone() };
                ledger.apply(&Effect::Rule(Arc::new(loaded)), &timeline.client);
                is_held = true;
            }
            Effect::Compaction => {
                let Some(past) = compactions.next() else { return };
                let forecast = walker.compact_as_recorded(&mut ledger, past, &disk);
                let own = forecast.rules.iter().find(|own| own.rule.path == rule.path);
                is_held = own.is_some_and(|own| own.fate != Fate::Lost);
                exposure.compactions += usize::from(own.is_some());
                exposure.lost += usize::from(own.is_some() && !is_held);
                if let Some(back) = own.filter(|own| own.fate == Fate::Reloaded) {
                    ledger.apply(&Effect::Restored(Restored::Rule(Arc::clone(&back.rule))), &past.client);
                }
            }
            _ => {}
        }
    }
}
