//! `audit --fix`: the audit's own edits, each tried before it is called a fix.

use std::collections::{HashMap, HashSet};

use super::guard::Guard;
use super::{PatchTrial, losses, outcome};
use crate::audit::{self, AuditSubject, Checked, MendableFinding};
use crate::model::{Notices, Result};
use crate::patch::Patch;
use crate::report::audit::{AuditRule, Finding, FixSafety, Severity};
use crate::report::budget::RestructuringLossKind;

/// A fix can bring a file to light that needs another.
const MOST_ROUNDS: usize = 8;
/// Each runs the audit, so the search for what is sound ends here, and what is left is not offered.
const MOST_TRIALS: usize = 48;

/// Marks the findings whose edits are sound. `base` has the changes that the trial already sees.
pub(crate) fn try_out(trial: PatchTrial, base: &Patch, checked: &mut Checked) {
    let (subject, found) = (trial.subject, &checked.found);
    let guard = Guard::new(subject, base.clone());
    let is_possible =
        |&position: &usize| !found[position].edits.is_empty() && guard.edits(&found[position].edits).is_ok();
    let (safe, others): (Vec<usize>, Vec<usize>) =
        (0..found.len()).filter(is_possible).partition(|&position| found[position].safety == FixSafety::Safe);
    if safe.is_empty() && others.is_empty() {
        return;
    }
    let faults_before = faults(subject);
    let are_sound = |chosen: &[usize]| {
        let Ok(patch) = base.with_edits(chosen.iter().flat_map(|&position| &found[position].edits)) else {
            return false;
        };
        let are_safe = chosen.iter().all(|&position| found[position].safety == FixSafety::Safe);
        // A fix rewrites words, and an unsafe one is meant to change when they load.
        let is_meant = |kind| {
            matches!(
                kind,
                RestructuringLossKind::LostLine
                    | RestructuringLossKind::FragileOrder
                    | RestructuringLossKind::UnloadedOrder
            )
        };
        trial.with(&patch, |PatchTrial { subject: after, .. }| {
            are_gone(found, chosen, after)
                && faults(after).is_subset(&faults_before)
                && !(are_safe && outcome::starting(subject.workspace, after.workspace).next().is_some())
                && losses::between(subject, after).losses.iter().all(|loss| is_meant(loss.kind))
        })
    };
    let sound = sift(sift(Vec::new(), &safe, &are_sound), &others, &are_sound);
    for position in sound {
        let MendableFinding { finding, safety, .. } = &mut checked.found[position];
        (finding.fix, finding.fixable) = (Some(*safety), *safety == FixSafety::Safe);
    }
}

/// All that can be fixed up to a level of safety, round after round, so that a second run finds nothing to do.
pub(crate) fn all(
    trial: PatchTrial,
    is_wanted: &dyn Fn(AuditRule) -> bool,
    level: FixSafety,
) -> Result<(Patch, Vec<Finding>)> {
    let (mut patch, mut fixed) = (Patch::default(), Vec::new());
    for _ in 0..MOST_ROUNDS {
        let found = trial.with(&patch, |now| {
            let mut checked = audit::check(now.subject, is_wanted, &mut Notices::default())?;
            checked.found.retain(|found| found.safety <= level);
            try_out(now, &patch, &mut checked);
            checked.found.retain(|found| found.finding.fix.is_some());
            Result::<_>::Ok(checked.found)
        })?;
        if found.is_empty() {
            break;
        }
        patch = patch.with_edits(found.iter().flat_map(|found| &found.edits))?;
        fixed.extend(found.into_iter().map(|found| found.finding));
    }
    Ok((patch, fixed))
}

/// The findings by which something stops loading. A fix may reveal others, and none of these.
fn faults(subject: &AuditSubject) -> HashSet<(AuditRule, String)> {
    let all = findings(subject, &|rule| matches!(rule, AuditRule::RuleMatchesNothing | AuditRule::MemoryIndexOverflow));
    let fault = |finding: Finding| match finding.rule {
        // An index that only nears its cap still loads whole.
        AuditRule::MemoryIndexOverflow => (finding.severity == Severity::Error).then(|| (finding.rule, String::new())),
        _ => {
            (finding.severity > Severity::Note).then(|| (finding.rule, format!("{} {}", finding.path, finding.message)))
        }
    };
    all.into_iter().filter_map(fault).collect()
}

fn findings(subject: &AuditSubject, is_wanted: &dyn Fn(AuditRule) -> bool) -> Vec<Finding> {
    let checked = audit::check(subject, is_wanted, &mut Notices::default());
    checked.into_iter().flat_map(|checked| checked.found).map(|found| found.finding).collect()
}

fn are_gone(found: &[MendableFinding], chosen: &[usize], after: &AuditSubject) -> bool {
    let key = |finding: &Finding| (finding.rule, finding.path.clone(), finding.message.clone());
    // How many findings of each fixed kind may be left.
    let mut allowed: HashMap<_, isize> = HashMap::new();
    chosen.iter().for_each(|&position| *allowed.entry(key(&found[position].finding)).or_default() -= 1);
    let rules: HashSet<AuditRule> = allowed.keys().map(|(rule, ..)| *rule).collect();
    found.iter().for_each(|old| _ = allowed.entry(key(&old.finding)).and_modify(|count| *count += 1));
    let left = findings(after, &|rule| rules.contains(&rule));
    left.iter().for_each(|new| _ = allowed.entry(key(new)).and_modify(|count| *count -= 1));
    allowed.values().all(|count| *count >= 0)
}

/// Adds to `kept` the items that are sound with it, the earlier ones first. Most are, so it tries all, then halves.
fn sift(mut kept: Vec<usize>, items: &[usize], are_sound: &dyn Fn(&[usize]) -> bool) -> Vec<usize> {
    let mut waiting = vec![items];
    for _ in 0..MOST_TRIALS {
        let Some(part) = waiting.pop().filter(|part| !part.is_empty()) else { break };
        let with_it = [&kept, part].concat();
        if are_sound(&with_it) {
            kept = with_it;
        } else if part.len() > 1 {
            let (first, second) = part.split_at(part.len() / 2);
            waiting.extend([second, first]);
        }
    }
    kept
}
