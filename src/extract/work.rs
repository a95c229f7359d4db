//! What the model's tool calls did to the project.

use std::rc::Rc;

use super::commands::Commands;
use super::files::{Files, is_file_name};
use super::knowledge::{Commit, Knowledge, TestRun, Verdict};
use super::{keep_latest, verdict};
use crate::model::paths;
use crate::model::shell::{self, Step};
use crate::model::text::{CommandLine, Words, one_line, shell_word};
use crate::read::transcript::{ToolCall, ToolResult};

const MOST_AWAITED: usize = 64;
const MOST_COMMITS: usize = 5;
const MOST_PULL_REQUESTS: usize = 3;
const LONGEST_TEST_COMMAND: usize = 400;

#[derive(Debug, Default)]
pub(super) struct Work {
    pub(super) files: Files,
    pub(super) branch: String,
    pub(super) plan_file: Option<String>,
    /// The latest call's edits that have no result yet: a hook can run before the client has written it.
    pub(super) awaited: Vec<Rc<ToolCall>>,
    commands: Commands,
    test: Option<TestRun>,
    commits: Vec<Commit>,
    last_push: usize,
    pull_requests: Vec<String>,
}

impl Work {
    pub(super) fn expect(&mut self, call: &Rc<ToolCall>) {
        if call.is_edit() {
            keep_latest(&mut self.awaited, Rc::clone(call), MOST_AWAITED);
        }
    }

    pub(super) fn take(&mut self, call: &ToolCall, result: &ToolResult, line: usize) {
        self.files.tick();
        self.commands.tick();
        if let Some(command) = call.command() {
            return self.run(command, call, result, line);
        }
        if call.is_subagent() {
            let only_reads = matches!(call.text("subagent_type"), Some("Explore" | "Plan"));
            self.test.iter_mut().for_each(|test| test.was_delegated_since |= !only_reads);
            return self.files.mention(call.text("prompt").unwrap_or_default(), &call.cwd);
        }
        let searched =
            || call.text("path").filter(|path| is_file_name(path)).map(|path| paths::resolve(path, &call.cwd));
        match call.file().or_else(|| Some(call).filter(|call| call.name == "Grep").and_then(|_| searched())) {
            _ if result.is_error => {}
            Some(path) if call.is_edit() => {
                if path.replace('\\', "/").contains("/.claude/plans/") {
                    self.plan_file = Some(path.clone());
                }
                self.files.change(path, line);
            }
            Some(path) => self.files.read(&path),
            None => {}
        }
    }

    pub(super) fn link(&mut self, url: &str) {
        self.pull_requests.retain(|known| known != url);
        keep_latest(&mut self.pull_requests, Words::excerpt(url, 200).to_string(), MOST_PULL_REQUESTS);
    }

    pub(super) fn tell(&self, knowledge: &mut Knowledge) {
        self.files.tell(knowledge, self.awaited.iter().filter_map(|edit| Some((edit.file()?, edit.line))));
        self.commands.tell(knowledge);
        knowledge.branch = Some(one_line(&self.branch)).filter(|branch| !branch.is_empty() && branch != "HEAD");
        knowledge.plan_file.clone_from(&self.plan_file);
        knowledge.pull_requests.clone_from(&self.pull_requests);
        knowledge.commits = self
            .commits
            .iter()
            .map(|commit| Commit { is_pushed: commit.line <= self.last_push, ..commit.clone() })
            .collect();
        knowledge.test =
            self.test.clone().map(|test| TestRun { files_changed_since: knowledge.changed_after(test.line), ..test });
    }

    fn run(&mut self, command: &str, call: &ToolCall, result: &ToolResult, line: usize) {
        let steps = shell::steps(command);
        let mut folder = call.cwd.clone();
        let mut tests = Vec::new();
        for (at, step) in steps.iter().enumerate() {
            if step.program() == "cd" {
                let target = step.operands().next().map(|target| shell::expand(target, command));
                folder = target.map_or(folder.clone(), |target| paths::resolve(&target, &folder));
            }
            // What is tried out in a temporary folder is not the project's state.
            if self.files.is_scratch(&folder) {
                continue;
            }
            if !shell::defines(command, step.program()) {
                self.commands.run(step);
            }
            self.run_git(step, result, line);
            if verdict::is_test(step) {
                tests.push((at, folder.clone()));
            }
            if !result.is_error && !folder.contains(['$', '~']) {
                self.files.run(step, &folder, line);
            }
        }
        if let Some((at, folder)) = tests.last() {
            let (verdict, failed) = verdict::judge(&steps, *at, &result.text, result.is_error);
            let is_background = call.input().get("run_in_background").is_some_and(|flag| flag == true);
            // The output does not say which of several runs failed.
            let together = tests.iter().filter(|test| test.1 == *folder).map(|test| steps[test.0].text);
            self.test = Some(TestRun {
                command: self.as_typed_in(folder, &together.collect::<Vec<_>>().join(" && ")),
                verdict: if is_background { Verdict::Unknown } else { verdict },
                failed: failed.iter().map(|name| Words::new(name).to_string()).collect(),
                line,
                files_changed_since: 0,
                was_delegated_since: false,
            });
        }
    }

    /// The command as it would be run from the project's folder.
    fn as_typed_in(&self, folder: &str, command: &str) -> String {
        let project = &self.files.project;
        let command = CommandLine::excerpt(&command.replace("\\\n", " "), LONGEST_TEST_COMMAND).to_string();
        if folder.is_empty() || folder.eq_ignore_ascii_case(project) || folder.contains(['$', '~']) {
            return command;
        }
        format!("cd {} && {command}", shell_word(&paths::short(folder, project, "")))
    }

    fn run_git(&mut self, step: &Step, result: &ToolResult, line: usize) {
        let has = |word: &str| step.words.iter().take(6).any(|own| *own == word);
        let has_failed = || {
            result.is_error
                || ["nothing to commit", "no changes added", "fatal:", "rejected]"]
                    .iter()
                    .any(|sign| result.text.contains(sign))
        };
        match step.program() {
            "git" if has("commit") && !has("--dry-run") => {
                let reported = result.text.lines().filter_map(reported_commit).next_back();
                if let Some(title) = reported.or_else(|| (!has_failed()).then(|| subject(step))) {
                    if step.words.contains(&"--amend") {
                        self.commits.pop();
                    }
                    self.commits.retain(|known| known.line != line);
                    keep_latest(
                        &mut self.commits,
                        Commit { title: Words::excerpt(&title, 90).to_string(), line, is_pushed: false },
                        MOST_COMMITS,
                    );
                }
            }
            "git" if has("push") && !has("stash") && !has_failed() => self.last_push = line,
            "gh" | "glab" if has("create") && (has("pr") || has("mr")) => {
                let is_link = |word: &&str| {
                    word.starts_with("https://") && (word.contains("/pull/") || word.contains("/merge_requests/"))
                };
                result.text.split_whitespace().rfind(is_link).into_iter().for_each(|url| self.link(url));
            }
            _ => {}
        }
    }
}

/// `1a2b3c4 Subject`, from git's `[main 1a2b3c4] Subject`.
fn reported_commit(line: &str) -> Option<String> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    (hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| format!("{hash} {subject}"))
}

/// The first line of the message that a quiet commit was given.
fn subject(step: &Step) -> String {
    let mut after_flag = step.words.iter().skip_while(|word| !(word.starts_with('-') && word.ends_with('m'))).skip(1);
    let message = after_flag.next().copied().unwrap_or_default();
    message.lines().find(|line| !line.contains("$(") && !matches!(*line, "@'" | "@\"")).unwrap_or_default().to_owned()
}
