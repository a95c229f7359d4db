//! What the next compaction will take, and what to type.

use askama::Template;
use askama::filters::HtmlSafe;

use super::PathContext;
use super::compactions::{constraints, survival};
use super::widgets::{Paste, Share, class_of};
use crate::model::Category;
use crate::model::figure::dollars;
use crate::model::figure::{duration, plural};
use crate::model::size::short;
use crate::render::chart::{height, legend, plan::finding};
use crate::render::table::{Cell, Column, Table};
use crate::report::plan::{BeforeBreak, HOW_TO_PASTE, Plan, PromptKind};

pub(super) const CHECKPOINT: &str = "Checkpoint";
pub(super) const COMPACT: &str = "The /compact line";
pub(super) const OPENER: &str = "Opener";

#[derive(Template)]
#[template(path = "plan.html")]
pub(super) struct NextCompactionView<'a> {
    plan: &'a Plan,
    bars: [(&'static str, Vec<Share>, String); 2],
    legend: Vec<Category>,
    tables: [Table; 3],
    before_break: String,
    pub(super) texts: Vec<Paste>,
    pub(super) further_texts: Vec<Paste>,
}

impl HtmlSafe for NextCompactionView<'_> {}

impl<'a> NextCompactionView<'a> {
    pub(super) fn new(plan: &'a Plan, place: PathContext) -> Self {
        let (now, after) = (&plan.categories, &plan.after.categories);
        let longest = height(now).max(height(after));
        Self {
            plan,
            bars: [
                ("Now", Share::stack(now, longest), short(plan.about.context_tokens).into()),
                ("After", Share::stack(after, longest), format!("≈ {}", short(plan.after.total))),
            ],
            legend: legend([now, after].into_iter(), longest),
            tables: [
                survival("What survives", &plan.survival, true, place, usize::MAX),
                constraints("At risk: only the chat holds these", &plan.constraints, usize::MAX),
                choices(plan),
            ],
            before_break: before_break(&plan.advice.before_break),
            texts: [
                Some(Paste::new(
                    CHECKPOINT,
                    "Send it before you compact, while the model still knows why.",
                    &plan.checkpoint,
                )),
                plan.compact_instruction.as_ref().map(|line| Paste::new(COMPACT, HOW_TO_PASTE, line)),
                Some(Paste::new(OPENER, "The first message after /clear, if you start afresh instead.", &plan.opener)),
            ]
            .into_iter()
            .flatten()
            .collect(),
            further_texts: further_texts(plan),
        }
    }
}

fn choices(plan: &Plan) -> Table {
    let columns = [
        Column::text("Instead of carrying on"),
        Column::number("Tokens after"),
        Column::number("Tokens read again").minor(),
        Column::number("Cost now").minor(),
        Column::number("Saved a call").minor(),
        Column::number("Pays after"),
    ];
    let choices = [("Compact", &plan.advice.compact), ("Clear", &plan.advice.clear)];
    Table::new("When each pays, estimated at list prices", columns).closed().rows(choices, |(name, choice)| {
        let calls = |calls: u64| Cell::figure(&plural(calls as usize, "call"), calls as f64);
        [
            Cell::text(name),
            Cell::number(choice.context_after),
            Cell::number(choice.reread_tokens),
            Cell::cost(choice.cost),
            Cell::cost(choice.cost_saved_per_call),
            choice.break_even_calls.map_or_else(|| Cell::text("never"), calls),
        ]
    })
}

fn before_break(case: &BeforeBreak) -> String {
    let effect = if case.saving >= 0.0 { "less" } else { "more" };
    let costs = case.compact_first_cost.zip(case.carry_on_cost);
    let costs = costs.map(|(first, on)| format!(" ({} against {})", dollars(first), dollars(on))).unwrap_or_default();
    let (pause, share) = (duration(case.cache_seconds), 100.0 * case.saving.abs());
    format!(
        "Before a break of more than {pause}, compacting first costs about {share:.0}% {effect} than carrying on{costs}."
    )
}

fn further_texts(plan: &Plan) -> Vec<Paste> {
    let prompts = plan.prompts.iter().map(|prompt| match prompt.kind {
        PromptKind::Prune => Paste::new("Prune", "Asks the model what it no longer needs.", &prompt.text),
        PromptKind::AvoidRereads => Paste::new("Avoid re-reads", "Keeps files from being read twice.", &prompt.text),
        PromptKind::Delegate => Paste::new("Delegate", "Moves wide reading to a subagent.", &prompt.text),
    });
    let hint = "Lasts across sessions, but is weaker than the /compact line.";
    prompts.chain(plan.claude_md_section.iter().map(|text| Paste::new("A section for CLAUDE.md", hint, text))).collect()
}
