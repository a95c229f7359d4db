//! The parts that the texts are made of.

use std::cmp::Reverse;

use super::Texts;
use super::draft::{DraftItem, DraftText, ListShape, Need, is_outside};
use super::wording::{self as say, Phrase};
use crate::carry::Quote;
use crate::carry::losses::LostRule;
use crate::model::message::named;
use crate::model::paths;
use crate::model::text::{Words, one_line, utf16_len, utf16_prefix};
use crate::read::event::TaskState;
use crate::timeline::work::{ChangedFile, Disturbance, TestVerdict};

/// From this many messages on, an open task is shown with its age.
const OLD_TASK: usize = 3;
/// More files than fit in any text; spelling one takes a look at all the others.
const MOST_SPELLED: usize = 200;
/// A relative path must be this much shorter than the whole one, which is easier to read.
const LEAST_SAVED: usize = 12;

fn quote(quote: &Quote) -> String {
    format!("\"{}\"", quote.text)
}

/// How many components two paths have in common at their end.
fn shared_end(one: &str, other: &str) -> usize {
    one.rsplit(['/', '\\']).zip(other.rsplit(['/', '\\'])).take_while(|(own, theirs)| own == theirs).count()
}

/// The first `count` items have this need, and the others are spare.
fn first(count: usize, need: Need) -> impl Fn(usize) -> Need {
    move |index| if index < count { need } else { Need::Spare }
}

impl Texts<'_> {
    pub(super) fn say(&self, phrase: Phrase) -> &'static str {
        phrase.of(self.language)
    }

    /// A path that can be opened from the project's folder.
    pub(super) fn path(&self, path: &str) -> String {
        one_line(&paths::short(path, &self.knowledge.work.project, self.home))
    }

    /// Shortens a path, unless another file, as of another worktree, ends the same way.
    pub(super) fn path_apart(&self, path: &str) -> String {
        let own = self.path(path);
        let is_shared = self.shared_components(path) >= own.split('/').count();
        if is_shared { one_line(&paths::short(path, "", self.home)) } else { self.beside(path, own) }
    }

    /// `../shop-fix/a.rs` for a file in a worktree beside the project, where that saves much of its whole path.
    fn beside(&self, path: &str, whole: String) -> String {
        let relative = paths::below(path, paths::parent(&self.knowledge.work.project)).map(|rest| format!("../{rest}"));
        relative.filter(|relative| relative.len() + LEAST_SAVED <= whole.len()).map_or(whole, |text| one_line(&text))
    }

    /// `…/pay/a.rs`: the end of a path that tells it from the others, for a reader who has the conversation.
    pub(super) fn path_end(&self, path: &str) -> String {
        let (whole, name) = (self.path_apart(path), paths::file_name(path));
        let is_outside = is_outside(&whole);
        let is_plain_name = name.split('.').next().is_none_or(|stem| !stem.contains(['-', '_']) && stem.len() < 8);
        let folders = self.shared_components(path).max(usize::from(is_plain_name || is_outside));
        match whole.rmatch_indices(['/', '\\']).nth(folders) {
            Some((at, _)) if at > 2 => format!("…{}", &whole[at..]),
            _ => whole,
        }
    }

    /// The most components that another of the session's files has in common with this one, at their end.
    fn shared_components(&self, path: &str) -> usize {
        let (name, changed) = (paths::file_name(path), self.knowledge.work.changed_files.iter().map(|file| &file.path));
        let namesakes = changed.chain(&self.knowledge.work.files_in_use).filter(|other| other.ends_with(name));
        namesakes.filter(|other| *other != path).map(|other| shared_end(path, other)).max().unwrap_or(0)
    }

    pub(super) fn pins(&self, draft: &mut DraftText) {
        let pins = self.knowledge.constraints.iter().filter(|constraint| constraint.is_pinned);
        draft.list(self.say(say::PINS), ListShape::Numbered, pins.map(quote), |_| Need::Vital);
        draft.spare_the_mask();
        draft.count_the_rest();
    }

    pub(super) fn decisions(&self, draft: &mut DraftText, needed: usize) {
        let newest = self.knowledge.decisions.iter().enumerate().rev().enumerate();
        let items = newest.map(|(age, (place, decision))| DraftItem {
            text: quote(decision),
            need: first(needed, Need::Low)(age),
            place,
        });
        draft.ranked(self.say(say::DECISIONS), ListShape::Bullets, items.take(needed + 2));
    }

    pub(super) fn notes(&self, draft: &mut DraftText) {
        draft.list(
            self.say(say::NOTES),
            ListShape::Block,
            self.knowledge.notes.iter().map(|notes| notes.text.clone()),
            |_| Need::High,
        );
    }

    pub(super) fn tests(&self, draft: &mut DraftText) {
        let Some(test) = &self.knowledge.work.test else { return };
        let verdict = match test.verdict {
            TestVerdict::Passed => say::PASSED,
            TestVerdict::Failed => say::FAILED,
            TestVerdict::Unknown => say::UNKNOWN,
        };
        let names = if test.failed.is_empty() { String::new() } else { format!(" ({})", test.failed.join(", ")) };
        let since = match (test.files_changed_since, &test.disturbance) {
            (0, None) => self.say(say::FRESH).to_owned(),
            (0, Some(Disturbance::Subagent)) => self.say(say::DELEGATED).to_owned(),
            (0, Some(Disturbance::Rewind)) => self.say(say::REWOUND).to_owned(),
            (0, Some(Disturbance::Ran(command))) => say::RAN.with(self.language, &[&named(command)]),
            (0, Some(Disturbance::Outside(path))) => say::CHANGED_OUTSIDE.with(self.language, &[&self.path(path)]),
            (1, _) => self.say(say::STALE_ONE).to_owned(),
            (count, _) => say::STALE.with(self.language, &[&count.to_string()]),
        };
        let text = verdict.with(self.language, &[&format!("`{}`", test.command)]) + &names + &since;
        draft.list(self.say(say::TESTS), ListShape::Run, [text], |_| Need::Vital);
    }

    /// Lists the files that were changed since the last compaction.
    pub(super) fn changed_files(&self, draft: &mut DraftText, spell: impl Fn(&str) -> String) {
        let changed = &self.knowledge.work.changed_files;
        let recent = changed.iter().filter(|file| file.is_recent && !file.is_deleted).enumerate();
        let need = |index, file: &ChangedFile| if index < 40 && !file.is_scratch { Need::Vital } else { Need::High };
        let items = recent.map(|(place, file)| {
            let text = if place < MOST_SPELLED { spell(&file.path) } else { self.path(&file.path) };
            DraftItem { text, need: need(place, file), place }
        });
        draft.ranked(self.say(say::CHANGED), ListShape::Paths, items);
        draft.count_the_rest();
        let deleted = changed.iter().filter(|file| file.is_recent && file.is_deleted);
        draft.list(
            self.say(say::DELETED),
            ListShape::Paths,
            deleted.take(MOST_SPELLED).map(|file| spell(&file.path)),
            first(16, Need::High),
        );
    }

    /// Lists the files changed before the last compaction, and up to `in_use` that the work goes back to.
    pub(super) fn other_files(&self, draft: &mut DraftText, in_use: usize, spell: impl Fn(&str) -> String) {
        let changed = &self.knowledge.work.changed_files;
        let change_of = |path: &str| changed.iter().find(|file| file.path == path);
        let others =
            self.knowledge.work.files_in_use.iter().filter(|path| change_of(path).is_none_or(|file| !file.is_recent));
        let others: Vec<&String> = others.take(in_use).collect();
        let earlier = changed.iter().filter(|file| !file.is_recent && !file.is_deleted && !file.is_scratch).enumerate();
        let items = earlier
            .take(2 * in_use + 200)
            .filter(|(place, file)| *place < in_use || others.contains(&&file.path))
            .map(|(place, file)| DraftItem {
                text: spell(&file.path),
                need: if others.contains(&&file.path) { Need::Medium } else { Need::Filler },
                place,
            });
        draft.ranked(self.say(say::CHANGED_EARLIER), ListShape::Paths, items);
        let unchanged = others.iter().filter(|path| change_of(path).is_none()).map(|path| spell(path));
        draft.list(self.say(say::IN_USE), ListShape::Paths, unchanged, |index| {
            if index < in_use / 2 { Need::High } else { Need::Medium }
        });
    }

    pub(super) fn commands(&self, draft: &mut DraftText, most: usize) {
        let test = self.knowledge.work.test.as_ref().map_or("", |test| &test.command);
        let commands =
            self.knowledge.work.commands.iter().filter(|command| !test.starts_with(command.as_str())).take(most);
        let project = format!("{}/", self.knowledge.work.project);
        let from_project = |command: &str| match command.strip_prefix(&project).filter(|_| project.len() > 1) {
            Some(rest) => format!("./{rest}"),
            None => command.to_owned(),
        };
        draft.list(
            self.say(say::COMMANDS),
            ListShape::Run,
            commands.map(|command| named(from_project(command)).to_string()),
            |index| {
                if index < 7 { Need::High } else { Need::Medium }
            },
        );
    }

    pub(super) fn place(&self, draft: &mut DraftText, names_project: bool) {
        let known = self.knowledge;
        let project = Some(one_line(&paths::short(&known.work.project, "", self.home)))
            .filter(|path| names_project && !path.is_empty());
        let branch = known.work.branch.iter().map(|branch| say::BRANCH.with(self.language, &[branch]));
        let plan = known.work.plan_file.iter().map(|path| say::PLAN.with(self.language, &[&self.path(path)]));
        let items = project.into_iter().chain(branch).chain(plan).chain(known.work.pull_requests.iter().rev().cloned());
        draft.list(self.say(say::PLACE), ListShape::Run, items, first(if names_project { 4 } else { 2 }, Need::Medium));
    }

    /// What is finished or called off, of which the `needed` latest come before spare items, and what is open.
    pub(super) fn progress(&self, draft: &mut DraftText, needed: usize) {
        let known = self.knowledge;
        let commits = known.work.commits.iter().filter(|commit| !commit.title.is_empty()).map(|commit| {
            let pushed = if commit.is_pushed { self.say(say::PUSHED) } else { "" };
            (commit.line, say::COMMIT.with(self.language, &[&commit.title]) + pushed)
        });
        let tasks = |state| {
            known.work.tasks.iter().filter(move |task| task.state == state).map(|task| (task.line, task.title.clone()))
        };
        let lists = [
            (say::DONE, commits.chain(tasks(TaskState::Done)).collect()),
            (say::CANCELLED, tasks(TaskState::Cancelled).collect::<Vec<_>>()),
        ];
        for (heading, mut entries) in lists {
            entries.sort_by_key(|entry| Reverse(entry.0));
            let newest = entries.into_iter().take(2 * needed + 1).enumerate();
            draft.ranked(
                self.say(heading),
                ListShape::Bullets,
                newest.map(|(age, (place, text))| DraftItem { text, need: first(needed, Need::Low)(age), place }),
            );
        }
        let open = known.work.tasks.iter().filter(|task| task.is_open()).map(|task| match task.messages_since {
            age @ OLD_TASK.. => task.title.clone() + &say::AGED.with(self.language, &[&age.to_string()]),
            _ if task.state == TaskState::Started => task.title.clone() + self.say(say::STARTED),
            _ => task.title.clone(),
        });
        draft.list(self.say(say::OPEN), ListShape::Bullets, open, first(2 * needed + 2, Need::Medium));
        draft.count_the_rest();
    }

    pub(super) fn last_reply(&self, draft: &mut DraftText) {
        draft.list(self.say(say::LAST_REPLY), ListShape::Run, self.knowledge.last_reply.iter().map(quote), |_| {
            Need::Medium
        });
    }

    /// The text of the rules that govern changed files, each cut to its share of `units`, and the names of the others.
    pub(super) fn rules(&self, draft: &mut DraftText, mut units: usize) {
        let (governing, others): (Vec<&LostRule>, Vec<&LostRule>) =
            self.losses.rules.iter().partition(|rule| rule.governs_changes && !rule.text.trim().is_empty());
        let mut shortest_first: Vec<(usize, &LostRule)> = governing.into_iter().enumerate().collect();
        shortest_first.sort_by_key(|(_, rule)| rule.text.len());
        let count = shortest_first.len();
        let items = shortest_first.into_iter().enumerate().map(|(index, (place, rule))| {
            let title = format!("--- {} ---\n", self.path(&rule.path));
            let text = title.clone()
                + &self.within(&rule.text, (units / (count - index)).saturating_sub(utf16_len(&title) + 2));
            units = units.saturating_sub(utf16_len(&text) + 2);
            DraftItem { text, need: Need::Medium, place }
        });
        draft.ranked(self.say(say::RULES), ListShape::Block, items);
        self.rule_names(draft, others);
    }

    pub(super) fn rule_names<'r>(&self, draft: &mut DraftText, rules: impl IntoIterator<Item = &'r LostRule>) {
        draft.list(
            self.say(say::RULES_TO_READ),
            ListShape::Run,
            rules.into_iter().map(|rule| self.path(&rule.path)),
            first(6, Need::Low),
        );
    }

    pub(super) fn skills(&self, draft: &mut DraftText, need: Need) {
        draft.list(
            self.say(say::SKILLS),
            ListShape::Run,
            self.losses.skills.iter().map(|name| named(name).to_string()),
            |_| need,
        );
    }

    /// A rule's whole lines within so many units, with a mark when it is cut.
    fn within(&self, text: &str, units: usize) -> String {
        let text = Words::new(text.trim()).to_string();
        if utf16_len(&text) <= units {
            return text;
        }
        let mark = self.say(say::RULE_GOES_ON);
        let head = utf16_prefix(&text, units.saturating_sub(utf16_len(mark) + 6));
        let lines = head.rsplit_once('\n').map_or("", |(lines, _)| lines);
        let fence = if lines.matches("```").count() % 2 == 1 { "\n```" } else { "" };
        format!("{lines}{fence}\n{mark}").trim_start().to_owned()
    }
}
