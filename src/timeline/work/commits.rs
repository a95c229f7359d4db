//! The commits that a session made and has not undone.

use super::Commit;
use crate::model::lists::keep_latest;
use crate::model::shell::ShellStep;
use crate::model::text::Words;

const MOST_COMMITS: usize = 5;
const FAILURES: [&str; 4] = ["nothing to commit", "no changes added", "fatal:", "rejected]"];

#[derive(Debug, Default)]
pub(super) struct Commits(pub(super) Vec<Commit>);

/// A command line that ran.
#[derive(Clone, Copy)]
pub(super) struct Ran<'a> {
    pub(super) output: &'a str,
    pub(super) is_error: bool,
    pub(super) line: usize,
    pub(super) branch: &'a str,
}

impl Commits {
    /// Follows one of its steps, which runs git.
    pub(super) fn follow(&mut self, step: &ShellStep, ran: Ran) {
        let has = |word: &str| step.words.contains(&word);
        let has_failed = || ran.is_error || FAILURES.iter().any(|sign| ran.output.contains(sign));
        let subcommand = step.subcommands().next().unwrap_or_default();
        let target = step.operands().skip_while(|word| *word != subcommand).nth(1);
        match (subcommand, target) {
            _ if has("--dry-run") => {}
            ("commit", _) => {
                let reported = ran.output.lines().filter_map(reported_commit).next_back();
                let Some(title) = reported.or_else(|| (!has_failed()).then(|| subject(step))) else { return };
                if has("--amend") {
                    self.0.pop();
                }
                self.add(&title, ran);
            }
            ("push", _) if !has_failed() && !has("--delete") => {
                self.0.iter_mut().for_each(|commit| commit.is_pushed |= commit.branch == ran.branch);
            }
            ("log", None) if step.words.iter().all(|word| !word.starts_with("--") || *word == "--oneline") => {
                self.compare(ran)
            }
            ("reset", Some(target)) if !has("--") => self.reset(target, step),
            ("revert", Some(target)) => _ = self.position(target).map(|index| self.0.remove(index)),
            _ => {}
        }
    }

    fn add(&mut self, title: &str, Ran { line, branch, .. }: Ran) {
        let title = Words::excerpt(title, 90).to_string();
        // The same subject again shows that the first was undone, perhaps outside the session.
        let is_replaced = |known: &Commit| known.branch == branch && without_hash(&known.title) == without_hash(&title);
        self.0.retain(|known| known.line != line && !is_replaced(known));
        keep_latest(&mut self.0, Commit { title, line, branch: branch.to_owned(), is_pushed: false }, MOST_COMMITS);
    }

    /// A log that starts at an earlier commit shows that the later ones are gone from the branch.
    fn compare(&mut self, ran: Ran) {
        let head = ran.output.split_whitespace().take(2).find(|word| is_hash(word));
        if let Some(line) = head.and_then(|head| self.position(head)).map(|index| self.0[index].line) {
            self.0.retain(|commit| commit.line <= line || commit.line == ran.line || commit.branch != ran.branch);
        }
    }

    fn reset(&mut self, target: &str, step: &ShellStep) {
        let has_mode = step.words.iter().any(|word| matches!(*word, "--hard" | "--soft" | "--mixed" | "--keep"));
        let is_revision = target.starts_with("HEAD") || target.starts_with("origin/") || is_hash(target);
        if has_mode || is_revision {
            // After a reset to anywhere else, none is known to remain.
            self.0.truncate(self.position(target).map_or(0, |index| index + 1));
        }
    }

    /// The commit that `HEAD~2` or a hash names.
    fn position(&self, revision: &str) -> Option<usize> {
        let (name, steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let named = match name {
            "HEAD" | "@" => self.0.len().checked_sub(1),
            _ => self.0.iter().rposition(|commit| name.get(..7).is_some_and(|hash| commit.title.starts_with(hash))),
        };
        let back = steps.strip_prefix('~').and_then(|count| count.parse().ok()).unwrap_or(steps.len());
        named?.checked_sub(back)
    }
}

fn without_hash(title: &str) -> &str {
    title.split_once(' ').filter(|(first, _)| is_hash(first)).map_or(title, |(_, subject)| subject)
}

fn is_hash(word: &str) -> bool {
    let name = word.split(['~', '^']).next().unwrap_or_default();
    name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// `1a2b3c4 Subject`, from git's `[main 1a2b3c4] Subject`.
fn reported_commit(line: &str) -> Option<String> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    is_hash(hash).then(|| format!("{hash} {subject}"))
}

/// The first line of the message that a quiet commit was given.
fn subject(step: &ShellStep) -> String {
    let mut after_flag = step.words.iter().skip_while(|word| !(word.starts_with('-') && word.ends_with('m'))).skip(1);
    let message = after_flag.next().copied().unwrap_or_default();
    message.lines().find(|line| !line.contains("$(") && !matches!(*line, "@'" | "@\"")).unwrap_or_default().to_owned()
}
