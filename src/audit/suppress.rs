//! The `[audit]` section of `ctxplan.toml`, and the comments that turn findings off.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

use super::rules;
use crate::model::message::named;
use crate::model::text::Name;
use crate::model::{Explain, Notice, Notices, Result, paths};
use crate::prose::document::ProseDocument;
use crate::report::audit::AuditRule;

/// Stands for every rule.
const ALL: &str = "all";

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AuditConfig {
    /// Rules that are off everywhere.
    ignore: Vec<String>,
    /// Rules that are off in the files that a pattern matches, or with `:LINE` on one line of them.
    #[serde(alias = "per-file-ignores")]
    per_file_ignores: BTreeMap<String, Vec<String>>,
    #[serde(alias = "max-lines")]
    pub(super) max_lines: usize,
    #[serde(alias = "max-note-characters")]
    pub(super) max_note_characters: usize,
    #[serde(alias = "review-after-days")]
    pub(super) review_after_days: u32,
}

impl Default for AuditConfig {
    fn default() -> Self {
        Self {
            ignore: Vec::new(),
            per_file_ignores: BTreeMap::new(),
            max_lines: 200,
            max_note_characters: 10_000,
            review_after_days: 90,
        }
    }
}

/// Some rules, turned off in a whole file or on one line.
struct RuleSwitch {
    /// `None` for all.
    rules: Option<Vec<AuditRule>>,
    line: Option<usize>,
}

impl RuleSwitch {
    fn new<'a>(names: impl IntoIterator<Item = &'a str>, line: Option<usize>, mut unknown: impl FnMut(Notice)) -> Self {
        let mut found = Some(Vec::new());
        for name in names {
            match (rules::named(name), &mut found) {
                _ if name == ALL || name == "*" => found = None,
                (Some(check), Some(list)) => list.push(check.rule),
                (Some(_), None) => {}
                (None, _) => {
                    let hint = rules::nearest(name).map(|rule| message!("; did you mean {}?", rule));
                    unknown(Notice::new("unknown-rule", message!("no audit rule is named {}{}", named(name), hint)));
                }
            }
        }
        Self { rules: found, line }
    }

    fn covers(&self, rule: AuditRule, line: usize) -> bool {
        self.line.is_none_or(|own| own == line) && self.rules.as_ref().is_none_or(|rules| rules.contains(&rule))
    }
}

pub(super) struct Suppressions {
    everywhere: RuleSwitch,
    by_pattern: Vec<(Gitignore, RuleSwitch)>,
    by_comment: HashMap<(String, Option<usize>), Vec<RuleSwitch>>,
}

impl Suppressions {
    pub(super) fn new(config: &AuditConfig, documents: &[ProseDocument], notices: &mut Notices) -> Result<Self> {
        let mut switch = |names: &[String], line| {
            RuleSwitch::new(names.iter().map(String::as_str), line, |notice| notices.push(notice))
        };
        let everywhere = switch(&config.ignore, None);
        let mut by_pattern = Vec::new();
        for (key, names) in &config.per_file_ignores {
            let numbered = key.rsplit_once(':').and_then(|(pattern, line)| Some((pattern, Some(line.parse().ok()?))));
            let (pattern, line) = numbered.unwrap_or((key, None));
            let mut builder = GitignoreBuilder::new("");
            let matcher = builder.add_line(None, pattern.trim_start_matches("./")).and_then(|builder| builder.build());
            by_pattern.push((
                matcher.with_context(|| message!("[audit.per_file_ignores]: {}", Name::new(key)))?,
                switch(names, line),
            ));
        }
        let mut by_comment: HashMap<_, Vec<RuleSwitch>> = HashMap::new();
        for document in documents {
            for switch in comments(document, notices) {
                by_comment.entry((paths::text(&document.path), switch.line)).or_default().push(switch);
            }
        }
        Ok(Self { everywhere, by_pattern, by_comment })
    }

    /// Whether the rule is turned off for the whole project.
    pub(super) fn is_off(&self, rule: AuditRule) -> bool {
        self.everywhere.covers(rule, 1)
    }

    /// `spellings` are the relative names by which a pattern may know the file.
    pub(super) fn cover(&self, rule: AuditRule, path: &str, line: usize, spellings: &[String]) -> bool {
        let matches = |matcher: &Gitignore| {
            spellings.iter().any(|name| matcher.matched_path_or_any_parents(Path::new(name), false).is_ignore())
        };
        let comments = [None, Some(line)].into_iter().filter_map(|line| self.by_comment.get(&(path.to_owned(), line)));
        self.everywhere.covers(rule, line)
            || self.by_pattern.iter().any(|(matcher, switch)| switch.covers(rule, line) && matches(matcher))
            || comments.flatten().any(|switch| switch.covers(rule, line))
    }
}

/// `<!-- ctxplan: ignore RULE, RULE -- why -->` and its `ignore-file`, also as other linters spell them.
fn comments(document: &ProseDocument, notices: &mut Notices) -> Vec<RuleSwitch> {
    let mut switches = Vec::new();
    for range in &document.outline.comments {
        let inside = document.source[range.clone()].trim_start_matches("<!--").trim_end_matches("-->").trim();
        let Some(order) = inside.strip_prefix("ctxplan") else { continue };
        let order = order.trim_start_matches([':', '-', ' ']).split(" -- ").next().unwrap_or_default();
        let mut words = order.split([' ', '\t', '\r', '\n', ',', ':', '=', '[', ']']).filter(|word| !word.is_empty());
        let own_line = document.line_of(range.start);
        let mut unknown = |notice: Notice| notices.push(notice.in_file(&document.path).on_line(own_line));
        let verb = words.next().unwrap_or_default();
        let lines = match verb.strip_prefix("ignore").or_else(|| verb.strip_prefix("disable")) {
            Some("-file") => vec![None],
            Some("" | "-line" | "-next-line") => governed_lines(document, range).map(Some).collect(),
            _ if inside.starts_with("ctxplan:") => {
                let message = message!("the comment's {} turns nothing off; write ignore or ignore-file", named(verb));
                unknown(Notice::new("unknown-comment", message));
                continue;
            }
            _ => continue,
        };
        let names: Vec<&str> = Some(words.collect::<Vec<_>>()).filter(|names| !names.is_empty()).unwrap_or(vec![ALL]);
        let RuleSwitch { rules, .. } = RuleSwitch::new(names, None, unknown);
        switches.extend(lines.into_iter().map(|line| RuleSwitch { rules: rules.clone(), line }));
    }
    switches
}

/// A comment beside text governs its own line, and one that stands alone the next passage.
fn governed_lines(document: &ProseDocument, comment: &std::ops::Range<usize>) -> std::ops::RangeInclusive<usize> {
    let line = document.line_of(comment.start);
    let passages = &document.outline.passages;
    let stands_alone = document.source[document.line_range(line).start..comment.start].trim().is_empty();
    match passages.get(passages.partition_point(|passage| passage.range.end <= comment.end)) {
        Some(next) if stands_alone => line..=document.line_of(next.range.end.saturating_sub(1)),
        _ => line..=line,
    }
}
