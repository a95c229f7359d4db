//! The further prompts that a session's diagnosis calls for.

use std::cmp::Reverse;

use crate::carry::texts::Texts;
use crate::model::text::Words;
use crate::model::{Category, Tokens};
use crate::profile;
use crate::report::plan::{Prompt, PromptKind};
use crate::report::profile::WindowShape;
use crate::timeline::Whole;

const NAMED_ITEMS: usize = 8;
/// A file read this often is being fetched again, not paged through once.
const MANY_READS: usize = 3;

pub(super) fn called_for(timeline: &Whole, shape: WindowShape, texts: &Texts) -> Vec<Prompt> {
    let files = profile::file_groups(&timeline.contents);
    let read = files.iter().filter(|file| file.reads > 0);
    let reread: Vec<(String, usize)> = read
        .clone()
        .filter(|file| file.reads >= MANY_READS)
        .take(NAMED_ITEMS)
        .map(|file| (file.path.to_string(), file.reads))
        .collect();
    let most_read: Vec<String> = read.take(NAMED_ITEMS).map(|file| file.path.to_string()).collect();
    let mut results: Vec<_> =
        timeline.contents.live().filter(|item| item.is_result && item.category != Category::Skills).collect();
    results.sort_by_key(|item| Reverse(item.tokens));
    let largest: Vec<(String, Tokens)> =
        results.iter().take(NAMED_ITEMS).map(|item| (item.label().to_string(), item.tokens)).collect();
    let keeps_filling = timeline.compactions.len() > 1;
    let prompts = [
        (
            PromptKind::Prune,
            matches!(shape, WindowShape::Reads | WindowShape::History).then(|| texts.prune_prompt(&largest)).flatten(),
        ),
        (PromptKind::AvoidRereads, (shape != WindowShape::Healthy).then(|| texts.reread_prompt(&reread)).flatten()),
        (
            PromptKind::Delegate,
            (shape == WindowShape::Reads || keeps_filling).then(|| texts.delegate_prompt(&most_read)),
        ),
    ];
    prompts.into_iter().filter_map(|(kind, text)| Some(Prompt { kind, text: Words::new(text?) })).collect()
}
