//! What the page's inspector needs, as compact JSON. `timeline.js` names the same fields.

use std::collections::HashMap;

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::widgets::class_of;
use crate::model::text::{cut_label, excerpt, one_line, path_parts};
use crate::model::{Category, Result, Tokens};
use crate::render::chart::profile::largest_jump;
use crate::report::profile::Profile;

/// The room for items, and for prompts. The largest items are kept, and prompts are cut shorter.
const ITEM_BYTES: usize = 800_000;
const PROMPT_BYTES: usize = 250_000;
/// The room for whole commands, those of the largest items first. The table of items has all.
const WHOLE_BYTES: usize = 400_000;
/// What an item takes beside its label.
const ROW_BYTES: usize = 28;
const PROMPT_COLUMNS: usize = 200;
const LABEL_COLUMNS: usize = 110;

#[derive(Serialize)]
struct PageData<'a> {
    /// Label and CSS class.
    categories: Vec<(&'static str, String)>,
    /// Line, time in seconds, context and tokens by category.
    calls: Vec<(usize, Option<i64>, Tokens, Vec<i64>)>,
    /// Category, index in `labels`, tokens, first call and calls carried; largest first.
    items: Vec<(usize, usize, Tokens, usize, usize)>,
    /// What comes before a path, its folders, its name, and the whole where that is longer.
    labels: Vec<[String; 4]>,
    /// Items of this size or less may be left out.
    omitted: Option<Tokens>,
    /// Line and prompt.
    turns: Vec<(usize, String)>,
    /// The calls that follow a compaction.
    compactions: Vec<usize>,
    fullest: usize,
    /// The call that added most.
    jump: Option<usize>,
    #[serde(skip)]
    indices: HashMap<&'a str, usize>,
}

pub(super) fn fullest_call(profile: &Profile) -> usize {
    (0..profile.calls.len()).max_by_key(|&index| profile.calls[index].context_tokens).unwrap_or(0)
}

/// Safe inside a `<script>` element.
pub(super) fn json(profile: &Profile) -> Result<String> {
    let calls = profile.calls.iter().map(|call| {
        let time = call.time.as_deref().and_then(|time| time.parse::<jiff::Timestamp>().ok());
        let tokens = call.categories.iter().map(|(_, tokens)| tokens).collect();
        (call.line, time.map(jiff::Timestamp::as_second), call.context_tokens, tokens)
    });
    let prompt_bytes = (PROMPT_BYTES / profile.turns.len().max(1)).max(20);
    let mut data = PageData {
        categories: Category::ALL.map(|category| (category.label(), class_of(category))).into(),
        calls: calls.collect(),
        items: Vec::new(),
        labels: Vec::new(),
        omitted: None,
        turns: profile.turns.iter().map(|turn| (turn.line, fitted(&turn.prompt, prompt_bytes))).collect(),
        compactions: profile.compactions.iter().map(|compaction| compaction.calls_before).collect(),
        fullest: fullest_call(profile),
        jump: largest_jump(profile).map(|(call, _)| call),
        indices: HashMap::new(),
    };
    data.add_items(profile);
    Ok(escaped(&serde_json::to_string(&data)?))
}

/// The start of a prompt, in about this many bytes: a column of markup takes six.
fn fitted(prompt: &str, bytes: usize) -> String {
    let start = excerpt(prompt, bytes.min(PROMPT_COLUMNS));
    match escaped(&start).len() {
        length if length > bytes => excerpt(&start, start.width() * bytes / length),
        _ => start,
    }
}

fn escaped(json: &str) -> String {
    json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
}

impl<'a> PageData<'a> {
    fn add_items(&mut self, profile: &'a Profile) {
        let (mut bytes, mut whole_bytes) = (0, 0);
        for item in &profile.items {
            if bytes > ITEM_BYTES {
                self.omitted = Some(item.tokens);
                return;
            }
            let whole = item.command.as_deref().unwrap_or(&item.label);
            let label = *self.indices.entry(whole).or_insert_with(|| {
                let label = cut_label(&one_line(&item.label), LABEL_COLUMNS);
                bytes += escaped(&label).len();
                whole_bytes += if whole == label { 0 } else { escaped(whole).len() };
                let whole = if whole == label || whole_bytes > WHOLE_BYTES { "" } else { whole };
                let [lead, folders, name] = path_parts(&label).unwrap_or([&label, "", ""]);
                self.labels.push([lead, folders, name, whole].map(str::to_owned));
                self.labels.len() - 1
            });
            bytes += ROW_BYTES;
            self.items.push((item.category as usize, label, item.tokens, item.first_call, item.calls_carried));
        }
    }
}
