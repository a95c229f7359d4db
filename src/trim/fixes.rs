//! `audit --fix`: the audit's own edits, each tried before it is called fixable.

use std::collections::{HashMap, HashSet};

use super::losses;
use super::trial::{self, Trial};
use crate::audit::{self, Checked, Found, Subject};
use crate::model::{Notices, Result};
use crate::patch::Patch;
use crate::read::workspace::Request;
use crate::report::audit::{Finding, Rule, Severity};
use crate::report::budget::LossKind;

/// A fix can bring a file to light that needs another.
const MOST_ROUNDS: usize = 8;
/// A fix may reveal other findings, but with a new one of these something stops loading.
const WORSE: [Rule; 2] = [Rule::RuleMatchesNothing, Rule::MemoryIndexOverflow];

/// Marks the findings whose edits are sound, and gives `base` with those edits.
pub(crate) fn try_out(subject: &Subject, request: &Request, base: &Patch, checked: &mut Checked) -> Patch {
    let trial = Trial::new(subject, request, base.clone());
    let found = &checked.found;
    let is_possible = |&position: &usize| !found[position].edits.is_empty() && trial.allows(&found[position].edits);
    let possible: Vec<usize> = (0..found.len()).filter(is_possible).collect();
    if possible.is_empty() {
        return base.clone();
    }
    let patch_of = |chosen: &[usize]| trial.patch(chosen.iter().flat_map(|&position| &found[position].edits));
    let worse_before = worse(subject);
    let are_sound = |chosen: &[usize]| {
        let Some(patch) = patch_of(chosen) else { return false };
        // A fix rewrites words and gives rules the paths that they were meant to have.
        let is_meant = |kind| matches!(kind, LossKind::LostLine | LossKind::FragileOrder);
        trial.with(&patch, |after| {
            are_gone(found, chosen, after)
                && !trial::has_new(&worse_before, &worse(after), &patch)
                && losses::between(subject, after).iter().all(|loss| is_meant(loss.kind))
        })
    };
    let sound = trial::sift(&possible, &are_sound);
    let patch = patch_of(&sound).unwrap_or_else(|| base.clone());
    sound.into_iter().for_each(|position| checked.found[position].finding.fixable = true);
    patch
}

/// An index that only nears its cap still loads whole.
fn worse(subject: &Subject) -> Vec<Finding> {
    let mut all = trial::findings(subject, &|rule| WORSE.contains(&rule));
    all.retain(|it| {
        it.severity > if it.rule == Rule::MemoryIndexOverflow { Severity::Warning } else { Severity::Note }
    });
    all
}

fn are_gone(found: &[Found], chosen: &[usize], after: &Subject) -> bool {
    let key = |finding: &Finding| (finding.rule, finding.path.clone(), finding.message.clone());
    // How many findings of each fixed kind may be left.
    let mut allowed: HashMap<_, isize> = HashMap::new();
    chosen.iter().for_each(|&position| *allowed.entry(key(&found[position].finding)).or_default() -= 1);
    let rules: HashSet<Rule> = allowed.keys().map(|(rule, ..)| *rule).collect();
    found.iter().for_each(|old| _ = allowed.entry(key(&old.finding)).and_modify(|count| *count += 1));
    let left = trial::findings(after, &|rule| rules.contains(&rule));
    left.iter().for_each(|new| _ = allowed.entry(key(new)).and_modify(|count| *count -= 1));
    allowed.values().all(|count| *count >= 0)
}

/// All that can be fixed, round after round, so that a second run finds nothing to do.
pub(crate) fn all(
    subject: &Subject,
    request: &Request,
    is_wanted: &dyn Fn(Rule) -> bool,
) -> Result<(Patch, Vec<Finding>)> {
    let (trial, mut patch, mut fixed) = (Trial::new(subject, request, Patch::default()), Patch::default(), Vec::new());
    for _ in 0..MOST_ROUNDS {
        let count = fixed.len();
        patch = trial.with(&patch, |now| {
            let mut checked = audit::check(now, is_wanted, &mut Notices::default())?;
            let next = try_out(now, request, &patch, &mut checked);
            fixed.extend(checked.found.into_iter().map(|found| found.finding).filter(|finding| finding.fixable));
            Result::<_>::Ok(next)
        })?;
        if fixed.len() == count {
            break;
        }
    }
    Ok((patch, fixed))
}
