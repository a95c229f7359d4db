//! A forecast in tokens and words: each thing's size before and after, the reason and the lasting fix.

use super::skill_cut;
use crate::facts::compaction::CompactionFacts;
use crate::model::figure::plural;
use crate::model::message::{joined, named, named_path, quoted};
use crate::model::size::{grouped, short};
use crate::model::text::{FilePath, Name};
use crate::model::{Category, Fate, Message, Tokens, paths};
use crate::read::event::Rule;
use crate::read::project::ProjectFiles;
use crate::report::profile::{Survival, SurvivalKind};
use crate::simulate::survival::{FileFate, FileLoss, Forecast, RuleFate, RuleLoss, SkillFate, SkillLoss};
use crate::timeline::contents::Before;
use crate::timeline::effects::skill_file;
use crate::timeline::meter::Meter;
use crate::timeline::scope::base_folder;

const HISTORY: [Category; 6] = [
    Category::Prompts,
    Category::Replies,
    Category::Thinking,
    Category::ToolInputs,
    Category::Reminders,
    Category::Summary,
];
const TOOL_OUTPUT: [Category; 6] =
    [Category::FileReads, Category::Shell, Category::Mcp, Category::Web, Category::Subagents, Category::OtherTools];

/// Puts a forecast into words.
pub(crate) struct Describer<'a> {
    pub(crate) before: &'a Before,
    /// Whether the user chose which part to summarise.
    pub(crate) is_partial: bool,
    /// Whether what stays is the user's messages, and not the end of the conversation.
    pub(crate) keeps_prompts: bool,
    pub(crate) facts: &'a CompactionFacts,
    pub(crate) disk: &'a ProjectFiles,
    pub(crate) meter: Meter,
}

impl Describer<'_> {
    /// Rules and skills with their losses first, then files, then the rest of the window.
    pub(crate) fn rows(&mut self, forecast: &Forecast) -> Vec<Survival> {
        let mut rows: Vec<Survival> = forecast.rules.iter().map(|rule| self.rule(rule, forecast)).collect();
        rows.extend(forecast.skills.iter().map(|skill| self.skill(skill)));
        rows.extend(self.listing());
        rows.sort_by_key(|row| row.fate);
        rows.extend(forecast.files.iter().map(|file| self.file(file)));
        rows.extend(forecast.plan_file.as_deref().and_then(|path| self.plan_file(path)));
        rows.extend(self.rest());
        rows
    }

    fn rule(&mut self, fate: &RuleFate, forecast: &Forecast) -> Survival {
        let rule = &fate.rule;
        let tokens = self.meter.text(&rule.text);
        let cause = match fate.loss {
            None if fate.fate == Fate::Kept && self.is_partial => "it loaded in the part that is kept".into(),
            None if fate.fate == Fate::Kept => "it loaded after the last reply, which is kept".into(),
            None => message!("its file is among the {} newest", self.facts.file_slots),
            Some(RuleLoss::NoSlot) if fate.is_uncertain => {
                message!("only the {} newest files return, and its own is probably older", self.facts.file_slots)
            }
            Some(RuleLoss::NoSlot) => message!("only the {} newest files return", self.facts.file_slots),
            Some(RuleLoss::TooLarge) => "it is too large to return as more than a path".into(),
            Some(RuleLoss::Touched) => "it was opened or changed after it loaded, so only its path returns".into(),
            Some(RuleLoss::AgentsFile) => "a nested AGENTS.md and its imports never return by themselves".into(),
            Some(RuleLoss::Deleted) => "its file was deleted".into(),
            Some(RuleLoss::Resumed) => "it loaded before the session was resumed".into(),
        };
        let is_recoverable = fate.loss.is_some_and(|loss| loss != RuleLoss::Deleted);
        let governing = rule
            .importer
            .iter()
            .find_map(|path| forecast.rules.iter().find(|other| other.rule.path == *path))
            .map_or(rule, |other| &other.rule);
        let reason =
            if is_recoverable { message!("{}; back at the next {}", cause, self.next_load(governing)) } else { cause };
        Survival {
            fix: is_recoverable.then(|| self.rule_fix(rule, fate.loss, tokens)),
            is_uncertain: fate.is_uncertain,
            ..row(
                SurvivalKind::Rule,
                fate.fate,
                tokens,
                if fate.loss.is_some() { Tokens::ZERO } else { tokens },
                reason,
            )
            .at(&rule.path)
        }
    }

    fn next_load(&self, rule: &Rule) -> Message {
        let action = if self.facts.edits_load_rules && !rule.is_agents_file { "read or edit" } else { "read" };
        let folder = || paths::short(base_folder(&rule.path), &self.disk.recorded, "");
        // The client records `src/**` as `src`.
        let as_written = |glob: &String| {
            if glob.contains(['*', '.']) { named(glob) } else { named(format!("{}/**", glob.trim_end_matches('/'))) }
        };
        match rule.globs.as_slice() {
            [] => message!("{} under {}", action, named_path(format!("{}/", folder()))),
            [first, _, _, ..] => message!("{} of {} or its other paths", action, as_written(first)),
            globs => message!("{} of {}", action, joined(globs.iter().map(as_written), " or ")),
        }
    }

    fn rule_fix(&self, rule: &Rule, loss: Option<RuleLoss>, tokens: Tokens) -> Message {
        let is_at_root = rule.is_users || paths::below(base_folder(&rule.path), &self.disk.recorded).is_none();
        let lasting = if is_at_root && !rule.globs.is_empty() {
            "remove paths: from its front matter"
        } else if rule.is_agents_file {
            "move it into the root AGENTS.md"
        } else {
            "move it into the root CLAUDE.md"
        };
        let smaller = match loss {
            Some(RuleLoss::TooLarge) if self.facts.reloads_rules => {
                message!(", or trim it to {} bytes", grouped(self.facts.reloaded_rule_max_bytes))
            }
            _ => Message::default(),
        };
        message!("{} (+{} in every session){}", lasting, short(tokens), smaller)
    }

    fn skill(&mut self, skill: &SkillFate) -> Survival {
        let (before, after) = (self.meter.text(&skill.text), self.meter.text(&skill.text[..skill.kept_bytes]));
        let cut = (skill.fate == Fate::Truncated).then(|| skill_cut::cut(skill, self.disk));
        let again = message!(
            "invoke {} again afterwards (+{})",
            named(format!("{}{}", self.meter.model.agent.terms().skill_sigil, skill.name)),
            short(before)
        );
        let (reason, fix) = match &cut {
            Some(cut) => {
                let loss = cut.lost.first().map_or_else(
                    || message!("{} go", plural(cut.lines_lost, "line")),
                    |lost| message!("{} is on line {}", quoted(&lost.text, 70), lost.line),
                );
                (
                    message!("cut at line {}; {}", cut.line, loss),
                    Some(message!("move the decisive lines above line {} (free), or {}", cut.line, again)),
                )
            }
            None if skill.fate == Fate::Kept => ("it fits both caps".into(), None),
            None if self.facts.skills_budget == 0 => ("the text of an invoked skill never returns".into(), Some(again)),
            None if skill.loss == SkillLoss::Resumed => {
                ("it was invoked before the session was resumed".into(), Some(again))
            }
            None if skill.loss == SkillLoss::Unexplained => {
                ("the client did not attach it again, although there was room".into(), Some(again))
            }
            None => (
                message!("newer skills fill the {} that all may use", short(Tokens(self.facts.skills_budget as u64))),
                Some(message!("shorten the skills that you use together, or {}", again)),
            ),
        };
        Survival {
            path: skill_file(&skill.text).map(FilePath::new),
            fix,
            cut,
            ..row(SurvivalKind::Skill, skill.fate, before, after, reason).called(Name::new(&skill.name))
        }
    }

    fn file(&mut self, file: &FileFate) -> Survival {
        let before = self.before.by_file.get(&file.path).copied().unwrap_or_default();
        let note = self.facts.file_reference_tokens
            + if file.loss.is_none() { self.meter.text(&file.path) } else { Tokens::ZERO };
        let (after, reason) = match (file.loss, file.fate) {
            (None, Fate::Restored) => (
                note + file.tokens.unwrap_or(before.min(self.facts.restored_file_max_tokens)),
                "it is among the newest files, so its content returns",
            ),
            (None, _) => (note, "it is among the newest files, so its path is mentioned"),
            (Some(FileLoss::Outranked), _) if !file.has_time && file.is_uncertain => {
                (Tokens::ZERO, "its age is unknown, so it is ranked last")
            }
            (Some(FileLoss::Outranked), _) => (Tokens::ZERO, "only newer files return"),
            (Some(FileLoss::Startup), _) => {
                (Tokens::ZERO, "the client sends it again anyway, as part of the startup load")
            }
            (Some(FileLoss::InTail), _) => (Tokens::ZERO, "it was read in the last messages, which are kept"),
            (Some(FileLoss::Deleted), _) => (Tokens::ZERO, "it was deleted"),
        };
        Survival {
            is_uncertain: file.is_uncertain,
            ..row(SurvivalKind::File, file.fate, before, after, reason.into()).at(&file.path)
        }
    }

    fn listing(&self) -> Option<Survival> {
        let reason = "this client does not send it again, so the model no longer knows which skills there are";
        let fix = "name the skills that you want used, or update Claude Code";
        let lost = row(SurvivalKind::Listing, Fate::Lost, self.before.lost_listing, Tokens::ZERO, reason.into())
            .called("skill listing");
        (lost.tokens_before.is_positive()).then(|| Survival { fix: Some(fix.into()), ..lost })
    }

    fn plan_file(&mut self, path: &str) -> Option<Survival> {
        let before = self.before.by_file.get(path).copied();
        let tokens = self.disk.text(path).map(|text| self.meter.text(text)).or(before)?;
        let reason = "the plan file returns whole, from disk".into();
        Some(
            row(
                SurvivalKind::Plan,
                Fate::Reloaded,
                before.unwrap_or_default(),
                tokens + self.facts.file_reference_tokens,
                reason,
            )
            .at(path),
        )
    }

    fn rest(&self) -> impl Iterator<Item = Survival> {
        let before = self.before;
        let tail = before.tail.size();
        let startup = if self.facts.rereads_startup_files { "read again from disk" } else { "sent again" };
        let kept_part = self.meter.model.agent.terms().kept_part;
        let (kept, how) = match self.is_partial {
            true => ("the part not summarised", "kept word for word"),
            false if self.keeps_prompts => (kept_part, "the newest are kept word for word"),
            false => (kept_part, "kept word for word, with all that follows it"),
        };
        let rows = [
            (SurvivalKind::Startup, "startup load", Fate::Reloaded, before.startup, before.resent, startup),
            (
                SurvivalKind::Hook,
                "startup hook output",
                Fate::Dropped,
                before.hook_output,
                Tokens::ZERO,
                "a hook runs again only if it matches compact",
            ),
            (SurvivalKind::Tail, kept, Fate::Kept, tail, tail, how),
            (
                SurvivalKind::History,
                "conversation",
                Fate::Summarised,
                before.earlier.sum_of(&HISTORY),
                Tokens::ZERO,
                "only what the summary says remains",
            ),
            (
                SurvivalKind::ToolOutput,
                "tool output",
                Fate::Dropped,
                before.earlier.sum_of(&TOOL_OUTPUT),
                Tokens::ZERO,
                "only what the summary says remains",
            ),
        ];
        rows.into_iter()
            .filter(|entry| entry.3.is_positive())
            .map(|(kind, name, fate, before, after, reason)| row(kind, fate, before, after, reason.into()).called(name))
    }
}

fn row(kind: SurvivalKind, fate: Fate, tokens_before: Tokens, tokens_after: Tokens, reason: Message) -> Survival {
    Survival {
        kind,
        path: None,
        name: None,
        fate,
        tokens_before,
        tokens_after,
        reason,
        fix: None,
        is_uncertain: false,
        cut: None,
    }
}

impl Survival {
    fn at(self, path: &str) -> Self {
        Self { path: Some(FilePath::new(path)), ..self }
    }

    fn called(self, name: impl Into<Message>) -> Self {
        Self { name: Some(name.into()), ..self }
    }
}
