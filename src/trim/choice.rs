//! Which changes a name or a target takes.

use std::cmp::Reverse;

use super::change::Restructuring;
use super::parts::PartGroup;
use crate::model::Tokens;

/// Whether `--only` with this value takes a change. A group of sections that nobody has judged is never taken whole.
pub(super) fn names(given: &str, id: &str) -> bool {
    let is_by_id_alone = id.split(':').next().is_some_and(|group| PartGroup::BY_ID_ALONE.contains(&group));
    id.strip_prefix(given).is_some_and(|rest| rest.is_empty() || (rest.starts_with(':') && !is_by_id_alone))
}

/// As few changes as save this much, or else all. Those that reach the user's other projects come last.
pub(super) fn fewest<'a>(pool: &[Restructuring<'a>], mut needed: Tokens) -> Vec<Restructuring<'a>> {
    let (personal, own): (Vec<&Restructuring>, Vec<_>) =
        pool.iter().partition(|change| names(PartGroup::PERSONAL, &change.id));
    let mut taken = Vec::new();
    for mut waiting in [own, personal] {
        waiting.sort_by_key(|change| Reverse(change.tokens));
        let mut waiting = &waiting[..];
        while needed.is_positive() && !waiting.is_empty() {
            // The last one to be taken is the smallest that is enough.
            let position = waiting.partition_point(|change| change.tokens >= needed).saturating_sub(1);
            needed = needed - waiting[position].tokens;
            taken.push(waiting[position].clone());
            waiting = &waiting[position + 1..];
        }
    }
    taken
}
