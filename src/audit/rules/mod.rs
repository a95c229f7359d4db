//! The registry: every rule, with its page and its check.

mod bad_encoding;
mod bad_front_matter;
mod catalogue_growth;
mod conflicting_rules;
mod dead_link;
mod derivable_content;
pub(super) mod duplicate_content;
mod exposed_secret;
mod fragile_rule;
mod home_path;
mod import_not_loaded;
mod instructions_cut;
mod instructions_not_loaded;
mod inventory_drift;
mod long_instructions;
mod memory_index_overflow;
mod memory_not_loaded;
mod missing_skill;
mod note_upkeep;
mod orphan_note;
mod passed_date;
mod related_notes;
mod repeated_instruction;
mod repeated_mistake;
pub(crate) mod rule_always_loads;
mod rule_matches_nothing;
mod shouting;
mod skill_description_dropped;
mod skill_not_discovered;
mod skill_truncated;
mod stale_command;
mod stale_path;
mod stale_tree;
pub(crate) mod unused;

use super::draft::DraftFinding;
use super::subject::AuditSubject;
use crate::prose::wording;
use crate::report::audit::{AuditRule, Explanation, Severity};

pub(super) use note_upkeep::fold_ages;

pub(crate) struct Check {
    pub(crate) rule: AuditRule,
    /// The highest that it reports, and that of a finding which sets none.
    pub(super) severity: Severity,
    summary: &'static str,
    what: &'static str,
    why: &'static str,
    example: &'static str,
    instead: &'static str,
    pub(super) find: fn(&AuditSubject) -> Vec<DraftFinding>,
}

pub(crate) static ALL: [Check; 36] = [
    long_instructions::CHECK,
    derivable_content::CHECK,
    duplicate_content::CHECK,
    stale_path::CHECK,
    stale_command::CHECK,
    inventory_drift::CHECK,
    home_path::CHECK,
    passed_date::CHECK,
    exposed_secret::CHECK,
    conflicting_rules::CHECK,
    shouting::CHECK,
    import_not_loaded::CHECK,
    instructions_not_loaded::CHECK,
    instructions_cut::CHECK,
    rule_always_loads::CHECK,
    rule_matches_nothing::CHECK,
    bad_front_matter::CHECK,
    bad_encoding::CHECK,
    fragile_rule::CHECK,
    skill_truncated::CHECK,
    skill_description_dropped::CHECK,
    skill_not_discovered::CHECK,
    missing_skill::CHECK,
    unused::SKILL,
    unused::MCP_SERVER,
    repeated_instruction::CHECK,
    memory_index_overflow::CHECK,
    memory_not_loaded::CHECK,
    orphan_note::CHECK,
    dead_link::CHECK,
    related_notes::CHECK,
    note_upkeep::OVERSIZE,
    note_upkeep::DUE_FOR_REVIEW,
    repeated_mistake::PROMOTE_TO_HOOK,
    repeated_mistake::WITHOUT_TEST,
    catalogue_growth::CHECK,
];

impl Check {
    pub(crate) fn explanation(&self) -> Explanation {
        Explanation {
            rule: self.rule,
            severity: self.severity,
            summary: self.summary,
            what: self.what,
            why: self.why,
            example: self.example,
            instead: self.instead,
        }
    }
}

pub(crate) fn named(name: &str) -> Option<&'static Check> {
    ALL.iter().find(|check| check.rule.to_string() == name)
}

/// The rule that a mistyped or shortened name may mean.
pub(crate) fn nearest(name: &str) -> Option<AuditRule> {
    let names: Vec<String> = ALL.iter().map(|check| check.rule.to_string()).collect();
    let longer = || names.iter().map(String::as_str).find(|known| known.contains(name));
    let meant = wording::slip_of(name, names.iter().map(String::as_str)).or_else(longer)?;
    named(meant).map(|check| check.rule)
}
