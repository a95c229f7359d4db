use std::cell::OnceCell;
use std::collections::HashSet;

use super::Check;
use crate::audit::draft::{DraftFinding, FindingPlace};
use crate::audit::mentions::{self, MentionedCommand};
use crate::audit::subject::AuditSubject;
use crate::model::message::named;
use crate::model::text::is_among;
use crate::prose::document::ProseDocument;
use crate::prose::outline::{PassageForm, range_of};
use crate::prose::wording::slip_of;
use crate::read::project_facts::tasks::{ProjectTasks, Runner};
use crate::report::audit::{AuditRule, RemedyKind, Severity};

pub(super) const CHECK: Check = Check {
    rule: AuditRule::StaleCommand,
    severity: Severity::Warning,
    summary: "An npm, make, just or mise task that does not exist",
    what: "A task run through npm, pnpm, yarn, bun, make, just or mise that no task file of the project defines. It \
        says nothing when the tasks cannot be known without running something, or when the text gives the command as \
        an example. A text may speak of other projects, so it is a warning only in instructions, and only when something \
        ties the command to this project: it is a slip of one of its tasks, it shares a paragraph, list or block with one \
        that exists, the task file was deleted, or \"run\" or at most two words introduce it. Otherwise it is a note.",
    why: "The model runs the command, reads the error and searches for the real one, in every session.",
    example: "Run `npm run test:units` before you commit.",
    instead: "Run `npm run test:unit` before you commit.",
    find,
};

const RUNNERS: [Runner; 4] = [Runner::Npm, Runner::Make, Runner::Just, Runner::Mise];
/// What pnpm and yarn do themselves, where a script's name could stand.
const BUILT_IN: &str = "add approve-builds audit bin cache check config constraints create dedupe deploy dlx doctor env \
    exec explain fetch global help i import info init install licenses link list login logout ls node npm outdated \
    pack patch patch-commit pkg plugin prune publish rebuild recursive remove rm root run self-update set setup start \
    store tsc un uninstall unlink unplug up update upgrade upgrade-interactive version view why workspace workspaces";
const USUAL_SCRIPTS: &str = "build check clean coverage dev e2e fix fmt format generate lint migrate preview release seed \
    test type-check typecheck validate verify watch";
/// After "make" or "just", these show a sentence.
const ENGLISH: &str = "sure it a an the this your to and or first from in with on for before after again changes use";

fn find(subject: &AuditSubject) -> Vec<DraftFinding> {
    let known: [OnceCell<ProjectTasks>; 4] = Default::default();
    let tasks_of = |call: &MentionedCall| {
        let index = RUNNERS.iter().position(|runner| *runner == call.runner).unwrap_or_default();
        known[index].get_or_init(|| ProjectTasks::read(call.runner, subject.project.listing()))
    };
    let mut drafts = Vec::new();
    for document in subject.about_project() {
        let calls: Vec<MentionedCall> = mentions::commands(document).iter().filter_map(MentionedCall::of).collect();
        let existing = calls.iter().filter(|call| tasks_of(call).has(call.task));
        let own_blocks: HashSet<CommandBlock> = existing.filter_map(|call| CommandBlock::of(document, call)).collect();
        let mut missing = Vec::new();
        for call in &calls {
            let range = range_of(call.program, &document.source).start..range_of(call.task, &document.source).end;
            if call.is_missing(subject, tasks_of(call)) && !mentions::is_hypothetical_command(document, &range) {
                let is_among_own = CommandBlock::of(document, call).is_some_and(|block| own_blocks.contains(&block));
                missing.push((call, is_among_own || mentions::is_bare_command(document, &range)));
            }
        }
        // A task is reported once, and by preference where the text gives it as this project's.
        missing.sort_by_key(|(_, is_given_as_own)| !is_given_as_own);
        let mut reported = HashSet::new();
        missing.retain(|(call, _)| reported.insert(call.task));
        for (call, is_given_as_own) in missing {
            drafts.push(report(document, call, tasks_of(call), is_given_as_own));
        }
    }
    drafts
}

/// A part of a document whose commands are taken to be of one project.
#[derive(PartialEq, Eq, Hash)]
enum CommandBlock {
    List(usize),
    Passage { start: usize },
}

impl CommandBlock {
    fn of(document: &ProseDocument, call: &MentionedCall) -> Option<Self> {
        let passage = document.outline.passage_at(range_of(call.task, &document.source).start)?;
        Some(match passage.form {
            PassageForm::Entry { list, .. } => Self::List(list),
            _ => Self::Passage { start: passage.range.start },
        })
    }
}

struct MentionedCall<'a> {
    runner: Runner,
    program: &'a str,
    task: &'a str,
    /// The runner would also take the name of a program.
    may_be_program: bool,
}

impl<'a> MentionedCall<'a> {
    fn of(command: &MentionedCommand<'a>) -> Option<Self> {
        let (runner, task, may_be_program) = match command.words[..] {
            ["npm" | "pnpm", "run" | "run-script", task, ..] => (Runner::Npm, task, false),
            ["yarn" | "bun", "run", task, ..] => (Runner::Npm, task, true),
            ["mise", "run" | "r", task, ..] => (Runner::Mise, task, false),
            ["make", ref rest @ ..] => {
                let is_option = |word: &&&str| word.starts_with('-') || word.contains('=');
                (
                    Runner::Make,
                    *rest.iter().find(|word| !is_option(word)).filter(|word| !is_among(word, ENGLISH))?,
                    false,
                )
            }
            _ if command.is_prose => return None,
            ["npm", task @ "test", ..] => (Runner::Npm, task, false),
            ["pnpm" | "yarn", task, ..] if !is_among(task, BUILT_IN) => (Runner::Npm, task, true),
            ["just", task, ..] if !is_among(task, ENGLISH) => (Runner::Just, task.split("::").next()?, false),
            _ => return None,
        };
        let is_name = task.starts_with(|character: char| character.is_ascii_alphabetic())
            && task.ends_with(|character: char| character.is_ascii_alphanumeric())
            && task.chars().all(|character| character.is_ascii_alphanumeric() || "-_:".contains(character));
        let is_elsewhere = command.is_elsewhere
            || command.words.iter().any(|word| {
                matches!(*word, "--if-present" | "-f")
                    || ["-C", "--dir", "--file"].iter().any(|flag| word.starts_with(flag))
            });
        (is_name && !is_elsewhere).then_some(Self { runner, program: command.words[0], task, may_be_program })
    }

    fn is_missing(&self, subject: &AuditSubject, tasks: &ProjectTasks) -> bool {
        if tasks.is_partial || tasks.has(self.task) {
            return false;
        }
        // `make TARGET` stands for any.
        if self.task.starts_with(char::is_uppercase) {
            return tasks.names.iter().any(|name| name.eq_ignore_ascii_case(self.task));
        }
        if !tasks.has_file {
            return subject.project.removed().keys().any(|path| self.runner.owns(path));
        }
        // A package may name its program as it likes, and likes it short: `vp`, `ng`.
        let is_program = || {
            (self.task.len() <= 3 && !matches!(self.task, "dev" | "fmt" | "e2e"))
                || tasks
                    .packages
                    .iter()
                    .any(|package| package.split(['@', '/', '-']).any(|part| self.task.split('-').next() == Some(part)))
        };
        // Make also builds a file from its source without a rule.
        let is_file = || self.runner == Runner::Make && subject.project.has_path_ending(self.task);
        !(self.may_be_program && !self.task.contains(':') && is_program() || is_file())
    }
}

fn report(document: &ProseDocument, call: &MentionedCall, tasks: &ProjectTasks, is_given_as_own: bool) -> DraftFinding {
    let kind = match call.runner {
        Runner::Npm => "package.json has a script",
        Runner::Make => "Makefile has a target",
        Runner::Just => "justfile has a recipe",
        Runner::Mise => "mise file has a task",
    };
    let meant = slip_of(call.task, tasks.names.iter().map(String::as_str));
    let help = match meant {
        Some(name) => message!("did you mean {}?", named(name)),
        None => "name the task that took its place, or delete the line".into(),
    };
    let draft = FindingPlace::at(document, range_of(call.task, &document.source)).report(
        message!("no {} {}", kind, named(call.task)),
        RemedyKind::Update,
        help,
    );
    // Any package, even one that another brings, may install a program of that name.
    let is_script =
        !call.may_be_program || call.task.contains(':') || is_among(call.task, USUAL_SCRIPTS) || meant.is_some();
    // Without a task file, a task is only missing where the history shows that one was deleted.
    let is_own = is_given_as_own || meant.is_some() || !tasks.has_file;
    if document.is_instructions() && is_script && is_own { draft } else { draft.severity(Severity::Note) }
}
