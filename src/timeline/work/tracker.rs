//! Follows the work from event to event, in a bounded state.

use std::rc::Rc;

use super::commands::Commands;
use super::commits::{Commits, Ran};
use super::files::{WorkFiles, is_file_name};
use super::harmless::{is_harmless, is_reading_tool};
use super::tasks::Tasks;
use super::{Disturbance, TestRun, TestVerdict, Work, verdict};
use crate::model::lists::keep_latest;
use crate::model::paths;
use crate::model::shell::{self, ShellStep};
use crate::model::text::{CommandLine, Words, one_line, shell_word};
use crate::read::event::{
    Added, Body, Event, PartPlace, PlanStage, Reply, ToolAction, ToolCall, ToolOutcome, ToolResult, UserInput, Voice,
};
use crate::timeline::messages;

const MOST_AWAITED: usize = 64;
/// A pipe hides the exit status, but not these words near the start of the output.
const MISSING_FILE: [&str; 2] = ["No such file or directory", "unknown revision or path"];
const ERROR_BYTES: usize = 300;
const MOST_PULL_REQUESTS: usize = 3;
const LONGEST_TEST_COMMAND: usize = 400;

#[derive(Debug, Default)]
pub(in crate::timeline) struct Tracker {
    files: WorkFiles,
    branch: String,
    plan_file: Option<String>,
    /// The latest call's edits that have no result yet: a hook can run before the client has written it.
    awaited: Vec<Rc<ToolCall>>,
    commands: Commands,
    tasks: Tasks,
    test: Option<TestRun>,
    commits: Commits,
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
            Body::Message(UserInput { voice: Voice::Interruption, .. }) => self.is_mid_turn = false,
            Body::Message(UserInput { voice: Voice::OwnShell(Some(command)), .. }) => self.run_own(command, event),
            Body::Addition(addition) => match &addition.content {
                Added::Plan { path, stage: PlanStage::Written | PlanStage::Attached } => {
                    self.plan_file = Some(path.clone());
                }
                Added::FileChanged(path) if !self.files.is_scratch(path) => {
                    self.disturb(Disturbance::Outside(path.clone()));
                }
                _ => {}
            },
            // Going back does not always restore the files, so what was done to them is kept.
            Body::Rewind(line) => {
                self.tasks.rewind(*line);
                self.disturb(Disturbance::Rewind);
            }
            Body::PullRequest(url) => self.link(url),
            Body::Boundary(_) => self.files.compacted(event.line),
            _ => {}
        }
    }

    pub(in crate::timeline) fn finish(self, project: &str) -> Work {
        let mut work = Work {
            is_mid_turn: self.is_mid_turn,
            project: project.to_owned(),
            branch: Some(one_line(&self.branch)).filter(|branch| !branch.is_empty() && branch != "HEAD"),
            plan_file: self.plan_file,
            pull_requests: self.pull_requests,
            commits: self.commits.0,
            ..Work::default()
        };
        self.files.tell(&mut work, self.awaited.iter().filter_map(|edit| Some((edit.file()?.to_owned(), edit.line))));
        self.commands.tell(&mut work);
        self.tasks.tell(&mut work);
        work.test = self.test.map(|test| TestRun { files_changed_since: work.changed_after(test.line), ..test });
        work
    }

    fn reply(&mut self, reply: &Reply) {
        if reply.place == PartPlace::First {
            self.is_mid_turn = false;
            self.awaited.clear();
        }
        for call in reply.tool_calls() {
            self.is_mid_turn = true;
            if let ToolAction::Edit(_) = call.action {
                keep_latest(&mut self.awaited, Rc::clone(call), MOST_AWAITED);
            }
        }
    }

    fn result(&mut self, result: &ToolResult, line: usize) {
        let Some(call) = result.call.as_deref() else { return };
        self.awaited.retain(|edit| edit.id != call.id);
        if let ToolOutcome::Refused(_) = result.outcome {
            return;
        }
        self.files.tick();
        self.commands.tick();
        match &call.action {
            ToolAction::Run { command, .. } => self.run(command, call, result, line),
            ToolAction::Delegate { brief, only_reads, .. } => {
                if !only_reads {
                    self.disturb(Disturbance::Subagent);
                }
                self.files.mention(brief, &call.cwd);
            }
            _ if result.is_error => {}
            ToolAction::Edit(path) => {
                if path.replace('\\', "/").contains("/.claude/plans/") {
                    self.plan_file = Some(path.clone());
                }
                self.files.change(path.clone(), line);
            }
            ToolAction::Server(_) if !is_reading_tool(&call.name) && call.name.starts_with("mcp__") => {
                self.disturb(Disturbance::Ran(CommandLine::excerpt(&call.name, 60).to_string()));
            }
            ToolAction::Read(path) => self.files.read(path),
            // A search that finds nothing does not show that the file exists.
            ToolAction::Search(path) if is_file_name(path) && !result.text.starts_with("No ") => self.files.read(path),
            action => self.tasks.take(action, &result.outcome, line),
        }
    }

    fn link(&mut self, url: &str) {
        self.pull_requests.retain(|known| known != url);
        keep_latest(&mut self.pull_requests, Words::excerpt(url, 200).to_string(), MOST_PULL_REQUESTS);
    }

    fn run(&mut self, command: &str, call: &ToolCall, result: &ToolResult, line: usize) {
        let steps = shell::steps(command);
        let opening = &result.text[..result.text.floor_char_boundary(ERROR_BYTES)];
        let has_found_its_files = !result.is_error && !MISSING_FILE.iter().any(|sign| opening.contains(sign));
        let mut folder = call.cwd.clone();
        let (mut tests, mut afterwards) = (Vec::new(), Vec::new());
        for (at, step) in steps.iter().enumerate() {
            if matches!(step.program(), "cd" | "pushd" | "Set-Location") {
                let target = step.operands().next().map(|target| shell::expand(target, command));
                folder = target.map_or(folder.clone(), |target| paths::resolve(&target, &folder));
            }
            // What is tried out in a temporary folder is not the project's state.
            if self.files.is_scratch(&folder) {
                continue;
            }
            if !shell::defines(command, step.program()) && !shell::is_case_pattern(command, step) {
                self.commands.run(step);
            }
            if step.program() == "git" {
                let ran = Ran { output: &result.text, is_error: result.is_error, line, branch: &self.branch };
                self.commits.follow(step, ran);
            }
            opened_pull_request(step, &result.text).into_iter().for_each(|url| self.link(url));
            if verdict::is_test(step) {
                tests.push((at, folder.clone()));
                afterwards.clear();
            } else {
                afterwards.push((step, folder.clone()));
            }
            if has_found_its_files && !folder.contains(['$', '~']) {
                self.files.run(step, &folder, line);
            }
        }
        if let Some((at, folder)) = tests.last() {
            let (verdict, failed) = verdict::judge(&steps, *at, &result.text, result.is_error);
            let is_background = matches!(call.action, ToolAction::Run { is_in_background: true, .. });
            // The output does not say which of several runs failed.
            let together = tests.iter().filter(|test| test.1 == *folder).map(|test| steps[test.0].text);
            self.test = Some(TestRun {
                command: self.as_typed_in(folder, &together.collect::<Vec<_>>().join(" && ")),
                verdict: if is_background { TestVerdict::Unknown } else { verdict },
                failed: failed.iter().map(|name| Words::new(name).to_string()).collect(),
                line,
                files_changed_since: 0,
                disturbance: None,
            });
        }
        afterwards.iter().for_each(|(step, folder)| self.note_writing(step, folder));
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

    /// A command that the user ran with `!`. Its output comes apart from it.
    fn run_own(&mut self, command: &str, event: &Event) {
        for step in shell::steps(command) {
            self.note_writing(&step, event.cwd);
            if matches!(step.words[..], ["git", "reset" | "revert", ..]) {
                self.commits.follow(&step, Ran { output: "", is_error: false, line: event.line, branch: &self.branch });
            }
        }
    }

    fn note_writing(&mut self, step: &ShellStep, folder: &str) {
        let writes_output = step.output.is_some_and(|path| !self.files.is_scratch(&paths::resolve(path, folder)));
        if self.test.as_ref().is_some_and(|test| test.disturbance.is_none()) && (writes_output || !is_harmless(step)) {
            self.disturb(Disturbance::Ran(CommandLine::excerpt(step.text, 40).to_string()));
        }
    }

    fn disturb(&mut self, disturbance: Disturbance) {
        if let Some(test) = &mut self.test {
            test.disturbance.get_or_insert(disturbance);
        }
    }
}

/// The address of the pull request that this step opened.
fn opened_pull_request<'a>(step: &ShellStep, output: &'a str) -> Option<&'a str> {
    let opens = matches!(step.program(), "gh" | "glab")
        && step.words.windows(2).any(|pair| matches!(pair, ["pr" | "mr", "create"]));
    let is_link =
        |word: &&str| word.starts_with("https://") && (word.contains("/pull/") || word.contains("/merge_requests/"));
    opens.then(|| output.split_whitespace().rfind(is_link)).flatten()
}
