//! The two kinds of glob that the client knows: a rule's `paths`, and `claudeMdExcludes`.

use std::path::Path;
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::model::paths;

/// Braces are expanded to at most this many patterns for one rule.
pub(crate) const MOST_PATTERNS: usize = 1000;
/// In bytes; longer than any path.
pub(crate) const LONGEST_PATTERN: usize = 4096;
/// The groups of alternatives in one pattern of `claudeMdExcludes`.
pub(crate) const MOST_GROUPS: usize = 32;

/// The patterns that scope a rule or a skill. Without any it is unscoped.
#[derive(Clone, Debug, Default)]
pub(crate) struct PathPatterns {
    /// As the author wrote them, split at commas.
    pub(crate) written: Vec<String>,
    /// As the client matches and records them: braces expanded, a trailing `/**` removed.
    pub(crate) globs: Vec<String>,
    /// Whether the expansion stopped at [`MOST_PATTERNS`].
    pub(crate) is_cut: bool,
    matcher: OnceLock<Gitignore>,
}

impl PathPatterns {
    /// Takes the strings of a `paths` value, or the globs that a transcript records.
    pub(crate) fn new<S: AsRef<str>>(values: impl IntoIterator<Item = S>) -> Self {
        let owned = |value: S| split(value.as_ref()).into_iter().map(|part| part.trim().to_owned()).collect::<Vec<_>>();
        let written: Vec<String> = values.into_iter().flat_map(owned).filter(|part| !part.is_empty()).collect();
        let (expanded, is_cut) = expand(&written);
        let trimmed = expanded.iter().map(|glob| glob.strip_suffix("/**").unwrap_or(glob));
        let globs: Vec<String> = trimmed.filter(|glob| !glob.is_empty()).map(str::to_owned).collect();
        if globs.iter().all(|glob| glob == "**") {
            return Self::default();
        }
        Self { written, globs, is_cut, matcher: OnceLock::new() }
    }

    pub(crate) fn is_scoped(&self) -> bool {
        !self.globs.is_empty()
    }

    /// Whether a file matches. Its path is relative to the rule's base folder, with forward slashes.
    pub(crate) fn matches(&self, relative: &str) -> bool {
        if relative.is_empty() || relative.starts_with("../") || paths::is_absolute(relative) {
            return false;
        }
        let matcher = self.matcher.get_or_init(|| gitignore(&self.globs));
        // As in git, nothing below a folder that matches can be taken back.
        let mut folders = relative.match_indices('/').map(|(slash, _)| &relative[..slash]);
        folders.any(|folder| matcher.matched(folder, true).is_ignore()) || matcher.matched(relative, false).is_ignore()
    }
}

/// A pattern that does not compile matches nothing.
fn gitignore(globs: &[String]) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    let _ = builder.case_insensitive(true);
    for glob in globs {
        let _ = builder.add_line(None, glob);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// Splits at the commas outside braces.
fn split(text: &str) -> Vec<&str> {
    let mut depth = 0usize;
    let parts = text.split(|character| {
        depth = (depth + usize::from(character == '{')).saturating_sub(usize::from(character == '}'));
        character == ',' && depth == 0
    });
    parts.collect()
}

fn expand(patterns: &[String]) -> (Vec<String>, bool) {
    let mut waiting: Vec<String> = patterns.iter().rev().cloned().collect();
    let mut expanded = Vec::new();
    for _ in 0..MOST_PATTERNS * 4 {
        let Some(pattern) = waiting.pop_if(|_| expanded.len() < MOST_PATTERNS) else { break };
        match first_group(&pattern) {
            Some((before, group, after)) => {
                let choices = split(group).into_iter().take(MOST_PATTERNS + 1).rev();
                waiting.extend(choices.map(|choice| format!("{before}{}{after}", choice.trim())));
            }
            None => expanded.push(pattern),
        }
    }
    (expanded, !waiting.is_empty())
}

/// What stands before, in and after the first pair of braces. A pattern longer than any path is left alone.
fn first_group(pattern: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = pattern.split_once('{').filter(|_| pattern.len() <= LONGEST_PATTERN)?;
    let mut depth = 1;
    let close = rest.find(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    })?;
    Some((before, &rest[..close], &rest[close + 1..]))
}

/// `claudeMdExcludes`: case-sensitive globs on the whole absolute path.
pub(crate) struct Excludes(Vec<Exclude>);

struct Exclude {
    pattern: String,
    is_negated: bool,
    matcher: GlobMatcher,
}

impl Excludes {
    /// globset panics on a pattern too large for a regex.
    pub(crate) fn is_modest(pattern: &str) -> bool {
        pattern.len() <= LONGEST_PATTERN && pattern.matches(['{', '(']).count() <= MOST_GROUPS
    }

    /// The patterns must be modest in size.
    pub(crate) fn new(patterns: &[&str]) -> Self {
        let compile = |&pattern: &&str| {
            let glob = as_braces(pattern.trim_start_matches('!'));
            let glob = glob.strip_suffix("/**").map_or_else(|| glob.clone(), |stem| format!("{stem}{{,/**}}"));
            let glob = GlobBuilder::new(&glob).literal_separator(true).empty_alternates(true).build().ok()?;
            let is_negated = pattern.starts_with('!');
            Some(Exclude { pattern: pattern.to_owned(), is_negated, matcher: glob.compile_matcher() })
        };
        Self(patterns.iter().filter_map(compile).collect())
    }

    /// The first pattern that excludes the path.
    pub(crate) fn find(&self, path: &Path) -> Option<&str> {
        let excludes = |exclude: &&Exclude| exclude.matcher.is_match(path) != exclude.is_negated;
        self.0.iter().find(excludes).map(|exclude| exclude.pattern.as_str())
    }
}

/// Writes the alternatives `@(a|b)` as `{a,b}`.
fn as_braces(pattern: &str) -> String {
    let mut parts = pattern.split("@(");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, part| match part.split_once(')') {
        Some((choices, rest)) => format!("{done}{{{}}}{rest}", choices.replace('|', ",")),
        None => format!("{done}@({part}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_match_as_gitignore_does_without_case() {
        let cases = [
            ("*.md", "docs/A.MD", true),
            ("src/**", "a/src/x", true),
            ("src/*", "src/a/b.ts", true),
            ("api/*.js", "v1/api/a.js", false),
            ("/src/**", "a/src/x", false),
            ("./src/**", "src/x", false),
            ("{src,lib}/*.{ts,tsx}", "lib/a.tsx", true),
            ("**/*.c, !**/*_test.c", "a/b_test.c", false),
            ("lib/**, !lib/gen/**", "lib/gen/a.c", true),
            ("**/*", "../outside.c", false),
        ];
        for (patterns, path, expected) in cases {
            assert_eq!(PathPatterns::new([patterns]).matches(path), expected, "{patterns} on {path}");
        }
    }

    #[test]
    fn expansion_stops_at_its_limit() {
        let patterns = PathPatterns::new(["{a,b}".repeat(64)]);
        assert!(patterns.is_cut);
        assert_eq!(patterns.globs.len(), MOST_PATTERNS);
    }
}
