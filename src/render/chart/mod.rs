//! Reports as pictures. Each has a title that states the finding and a subtitle that gives its basis.

mod bars;
pub(super) mod budget;
mod canvas;
pub(super) mod plan;
pub(super) mod plot;
pub(crate) mod png;
pub(super) mod profile;
pub(super) mod review;
pub(super) mod tune;
pub(super) mod whatif;

use crate::model::{Category, Split, Tokens, paths};
pub(crate) use canvas::Canvas;

/// A report that can be drawn.
pub(crate) trait Chart {
    fn chart(&self) -> Canvas;
}

/// From the bottom of a stack up: what changes least comes first, so that the bands above it keep their shape.
pub(super) const STACK: [Category; Category::ALL.len()] = [
    Category::Startup,
    Category::Summary,
    Category::Skills,
    Category::Rules,
    Category::Reminders,
    Category::Prompts,
    Category::Replies,
    Category::Thinking,
    Category::ToolInputs,
    Category::FileReads,
    Category::Shell,
    Category::Mcp,
    Category::Web,
    Category::Subagents,
    Category::OtherTools,
    Category::Unattributed,
];

/// The categories that hold tokens, in the order of the stack.
pub(super) fn stacked(split: &Split) -> impl Iterator<Item = (Category, Tokens)> {
    STACK
        .into_iter()
        .filter(|&category| split[category] > 0)
        .map(|category| (category, Tokens::from_signed(split[category])))
}

/// The categories that can be seen in at least one of these stacks, on a scale that reaches `top`.
pub(super) fn legend<'a>(splits: impl Iterator<Item = &'a Split> + Clone, top: Tokens) -> Vec<Category> {
    const THINNEST: f64 = 0.003;
    let is_seen = |&category: &Category| splits.clone().any(|split| split[category] as f64 > top.float() * THINNEST);
    STACK.into_iter().filter(is_seen).collect()
}

/// The top of a stack, which is above the split's total when `unattributed` is negative.
pub(super) fn height(split: &Split) -> Tokens {
    stacked(split).map(|(_, tokens)| tokens).sum()
}

/// A path from the project. One outside it shows only its end, since a chart gets pasted in public.
fn path_label(path: &str, project: &str) -> String {
    paths::below(path, project).unwrap_or_else(|| {
        let path = path.replace('\\', "/");
        let tail = path.rfind("/.claude/").filter(|_| !path.contains("/projects/"));
        let start = tail.or_else(|| path.rmatch_indices('/').nth(1).map(|(start, _)| start));
        format!("…{}", &path[start.unwrap_or(0)..])
    })
}
