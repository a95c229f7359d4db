//! The size of the window after a compaction.

use foldhash::HashMap;

use crate::facts::prices::Priors;
use crate::facts::sizes::{RULE_WRAPPER, SKILL_WRAPPER, SKILLS_PREFACE, SUMMARY_WRAPPER};
use crate::model::{Category, Fate, Tokens, paths};
use crate::profile::Analysis;
use crate::read::project::FileState;
use crate::read::workspace::{Load, Workspace};
use crate::report::plan::After;
use crate::report::profile::{Survival, SurvivalKind};
use crate::timeline::contents::Before;

/// The startup load that is sent again, corrected for instruction files that changed on disk since they loaded.
pub(super) fn startup(analysis: &Analysis, resent: Tokens, workspace: Option<&Workspace>) -> Tokens {
    let is_comparable = analysis.timeline.client.rereads_startup_files
        && analysis.timeline.contents.records_rendering
        && !analysis.timeline.is_past
        && !analysis.timeline.contents.awaits_startup();
    let Some(workspace) = workspace.filter(|_| is_comparable) else { return resent };
    let live = analysis.timeline.contents.live().filter(|item| item.category == Category::Startup);
    let mut loaded: HashMap<&str, Tokens> = live.filter_map(|item| Some((item.file()?, item.tokens))).collect();
    let mut meter = analysis.meter.clone();
    let files = workspace
        .instructions
        .iter()
        .filter(|file| file.load == Load::Startup)
        .map(|file| (&file.document.path, &file.sent));
    let index = workspace
        .memory
        .index
        .iter()
        .filter(|index| index.load == Load::Startup)
        .map(|index| (&index.document.path, &index.sent));
    let mut change = 0;
    for (path, text) in files.chain(index) {
        let path = analysis.disk.as_recorded(path);
        // Outside a moved project, this machine's files are not the session's.
        if !analysis.disk.is_moved() || paths::below(&path, &analysis.disk.recorded).is_some() {
            change += meter.text(text).signed()
                - loaded.remove(path.as_str()).map_or(-RULE_WRAPPER.signed(), |tokens| tokens.signed());
        }
    }
    let gone = loaded
        .iter()
        .filter(|(path, _)| !analysis.disk.is_moved() && !matches!(analysis.disk.state(path), FileState::Unknown));
    resent.changed_by(change - gone.map(|(_, tokens)| (*tokens).signed()).sum::<i64>())
}

pub(super) fn window(analysis: &Analysis, priors: &Priors, before: &Before, survival: &[Survival]) -> After {
    let returning = |kind: SurvivalKind, wrapper: Tokens| -> Tokens {
        // A rule that is kept lies in the tail, which is counted whole.
        let is_attached = |row: &&Survival| {
            row.kind == kind && row.tokens_after.is_positive() && (kind, row.fate) != (SurvivalKind::Rule, Fate::Kept)
        };
        survival.iter().filter(is_attached).map(|row| row.tokens_after + wrapper).sum()
    };
    let skills = returning(SurvivalKind::Skill, SKILL_WRAPPER);
    let skills = skills + if skills.is_positive() { SKILLS_PREFACE } else { Tokens::ZERO };
    let rules = returning(SurvivalKind::Rule, RULE_WRAPPER);
    let files = returning(SurvivalKind::File, Tokens::ZERO) + returning(SurvivalKind::Plan, Tokens::ZERO);
    let tail = before.tail.size();
    let summary = summary(analysis, priors, survival);
    let mut categories = before.tail;
    for (category, tokens) in [
        (Category::Startup, before.resent),
        (Category::Skills, skills),
        (Category::Rules, rules),
        (Category::FileReads, files),
        (Category::Summary, summary),
    ] {
        categories[category] += tokens.signed();
    }
    let reattached = skills + rules + files + tail;
    After {
        startup: before.resent,
        reattached,
        summary,
        total: before.resent + reattached + summary,
        skills,
        rules,
        files,
        tail,
        categories,
    }
}

/// No summary is longer than what it sums up.
fn summary(analysis: &Analysis, priors: &Priors, survival: &[Survival]) -> Tokens {
    let summed_up = survival.iter().filter(|row| matches!(row.kind, SurvivalKind::History | SurvivalKind::ToolOutput));
    let most = summed_up.map(|row| row.tokens_before).sum::<Tokens>() + analysis.timeline.contents.unseen_history;
    priors.summary.middle.min(most) + SUMMARY_WRAPPER
}
