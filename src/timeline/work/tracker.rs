//! Follows the work from event to event, in a bounded state.

use std::rc::Rc;

use super::commands::Commands;
use super::files::{Files, is_file_name};
use super::tasks::Tasks;
use super::{Commit, TestRun, Verdict, Work, verdict};
use crate::model::lists::keep_latest;
use crate::model::paths;
use crate::model::shell::{self, Step};
use crate::model::text::{CommandLine, Words, one_line, shell_word};
use crate::read::event::{
    Action, Added, Body, Event, Input, Outcome, Place, PlanStage, Reply, ToolCall, ToolResult, Voice,
};
use crate::timeline::messages;

const MOST_AWAITED: usize = 64;
const MOST_COMMITS: usize = 5;
const MOST_PULL_REQUESTS: usize = 3;
const LONGEST_TEST_COMMAND: usize = 400;

#[derive(Debug, Default)]
pub(in crate::timeline) struct Tracker {
    files: Files,
    branch: String,
    plan_file: Option<String>,
    /// The latest call's edits that have no result yet: a hook can run before the client has written it.
    awaited: Vec<Rc<ToolCall>>,
    commands: Commands,
    tasks: Tasks,
    test: Option<TestRun>,
    commits: Vec<Commit>,
    last_push: usize,
    pull_requests: Vec<String>,
    is_mid_turn: bool,
}

impl Tracker {
    pub(in crate::timeline) fn observe(&mut self, event: &Event, project: &str) {
        if self.files.project.is_empty() {
            self.files.project = project.to_owned();
        }
        if !event.git_branch.is_empty() && event.git_branch != self.branch {
            self.branch = event.git_branch.to_owned();
        }
        if messages::request(event).is_some() {
            self.tasks.count_message(event.line);
            self.is_mid_turn = true;
        }
        match &event.body {
            Body::Reply(reply) => self.reply(reply),
            Body::Result(result) => self.result(result, event.line),
            Body::Message(Input { voice: Voice::Interruption, .. }) => self.is_mid_turn = false,
            Body::Addition(addition) => {
                if let Added::Plan { path, stage: PlanStage::Written | PlanStage::Attached } = &addition.content {
                    self.plan_file = Some(path.clone());
                }
            }
            // Going back does not always restore the files, so what was done to them is kept.
            Body::Rewind(line) => self.tasks.rewind(*line),
            Body::PullRequest(url) => self.link(url),
            Body::Boundary(_) => self.files.compacted(event.line),
            _ => {}
        }
    }

    pub(in crate::timeline) fn finish(self, project: &str) -> Work {
        let pushed = |commit: Commit| Commit { is_pushed: commit.line <= self.last_push, ..commit };
        let mut work = Work {
            is_mid_turn: self.is_mid_turn,
            project: project.to_owned(),
            branch: Some(one_line(&self.branch)).filter(|branch| !branch.is_empty() && branch != "HEAD"),
            plan_file: self.plan_file,
            pull_requests: self.pull_requests,
            commits: self.commits.into_iter().map(pushed).collect(),
            ..Work::default()
        };
        self.files.tell(&mut work, self.awaited.iter().filter_map(|edit| Some((edit.file()?.to_owned(), edit.line))));
        self.commands.tell(&mut work);
        self.tasks.tell(&mut work);
        work.test = self.test.map(|test| TestRun { files_changed_since: work.changed_after(test.line), ..test });
        work
    }

    fn reply(&mut self, reply: &Reply) {
        if reply.place == Place::First {
            self.is_mid_turn = false;
            self.awaited.clear();
        }
        for call in reply.tool_calls() {
            self.is_mid_turn = true;
            if let Action::Edit(_) = call.action {
                keep_latest(&mut self.awaited, Rc::clone(call), MOST_AWAITED);
            }
        }
    }

    fn result(&mut self, result: &ToolResult, line: usize) {
        let Some(call) = result.call.as_deref() else { return };
        self.awaited.retain(|edit| edit.id != call.id);
        if let Outcome::Refused(_) = result.outcome {
            return;
        }
        self.files.tick();
        self.commands.tick();
        match &call.action {
            Action::Run { command, .. } => self.run(command, call, result, line),
            Action::Delegate { brief, only_reads, .. } => {
                self.test.iter_mut().for_each(|test| test.was_delegated_since |= !only_reads);
                self.files.mention(brief, &call.cwd);
            }
            _ if result.is_error => {}
            Action::Edit(path) => {
                if path.replace('\\', "/").contains("/.claude/plans/") {
                    self.plan_file = Some(path.clone());
                }
                self.files.change(path.clone(), line);
            }
            Action::Read(path) => self.files.read(path),
            Action::Search(path) if is_file_name(path) => self.files.read(path),
            action => self.tasks.take(action, &result.outcome, line),
        }
    }

    fn link(&mut self, url: &str) {
        self.pull_requests.retain(|known| known != url);
        keep_latest(&mut self.pull_requests, Words::excerpt(url, 200).to_string(), MOST_PULL_REQUESTS);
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
            let is_background = matches!(call.action, Action::Run { is_in_background: true, .. });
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
