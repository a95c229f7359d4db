//! The commands and paths that a document names, and whether it claims that they exist.

use std::ops::Range;

use super::document::Document;
use super::outline::{Form, range_of};
use super::wording::{Wording, is_among, is_han};
use crate::model::paths;

const EXTENSIONS: &str = "md mdx txt rst adoc json jsonc yaml yml toml xml ini cfg conf csv html css scss js jsx mjs cjs \
    ts tsx mts vue svelte astro py rb go rs java kt scala c h cc cpp hpp cs swift dart php lua ex exs sh bash ps1 sql \
    graphql proto prisma tf gradle ipynb pdf png svg";
const SHELLS: [&str; 9] = ["", "sh", "bash", "zsh", "shell", "console", "fish", "powershell", "pwsh"];
const INTERPRETERS: [&str; 9] = ["bash", "sh", "python", "python3", "node", "tsx", "ruby", "source", "pwsh"];
const PROSE_RUNNERS: [&str; 5] = ["npm", "pnpm", "yarn", "bun", "mise"];

/// Words which say that something is not there, or need not be.
const ABSENCE: &str = "removed|deleted|dropped|retired|renamed|moved|replaced|replaces|merged|formerly|former|previously|\
    used to|no longer|gone|was|were|not exist|t exist|no such|there is no|there s no|has no|instead of|rather than|missing|absent|\
    deprecated|if exists|if present|if it exists|if there is|if any|if available|if the file|exists|optional*|gitignored|git ignored|untracked|not committed|\
    creat*|recreat*|reintroduc*|generates|supprim*|renomm*|deplac*|remplac*|ancien*|n existe|au lieu|s il existe|facultati*|creer|cree|creez|\
    删除|刪除|移除|废弃|廢棄|已迁|改名|重命名|不存在|不再|原来|曾经|如果存在|若存在|可选|创建|創建|新建|生成";
/// Words which say that something is an example, or is still to come.
const SUPPOSITION: &str = "e g|eg|example*|for instance|such as|like|say|imagine|suppose|sample|template*|placeholder|\
    naming|named|becomes|maps to|would|could|might|will|future|planned|todo|tbd|new|add|adding|adds|write|writes|written|\
    save|saves|saved|output*|generated|produces|emits|copy|bad|good|wrong|incorrect|upstream|repo|repository|sibling|\
    exemple*|ex|comme|nouve*|ajout*|genere*|prevu*|例如|比如|示例|范例|範例|例子|如|新增|添加|输出|輸出|写入|保存|计划|规划";

/// One simple command of a code span, a shell block or a sentence.
pub(super) struct Command<'a> {
    pub(super) words: Vec<&'a str>,
    pub(super) is_prose: bool,
    /// It follows a `cd` or a clone, so it may run outside the project.
    pub(super) is_elsewhere: bool,
}

pub(super) fn commands(document: &Document) -> Vec<Command<'_>> {
    let mut found = Vec::new();
    for span in &document.outline.spans {
        add_script(document.text(span), &mut found);
    }
    for passage in &document.outline.passages {
        match &passage.form {
            Form::Code { language } if SHELLS.contains(&language.as_str()) => {
                add_script(document.text(&passage.range), &mut found)
            }
            Form::Code { .. } => {}
            _ => {
                let words: Vec<&str> = prose_words(document, &passage.range).collect();
                let calls = words.windows(3).filter(|words| PROSE_RUNNERS.contains(&words[0]));
                found.extend(calls.map(|words| Command { words: words.to_vec(), is_prose: true, is_elsewhere: false }));
            }
        }
    }
    found
}

fn add_script<'a>(script: &'a str, found: &mut Vec<Command<'a>>) {
    let mut is_elsewhere = false;
    let code = script.lines().filter_map(|line| line.split('#').next());
    for simple in code.flat_map(|line| line.split(['&', ';', '|'])) {
        let is_prefix = |word: &&str| matches!(*word, "$" | ">" | "sudo" | "time") || word.contains('=');
        let words: Vec<&str> = simple.split_whitespace().skip_while(is_prefix).collect();
        is_elsewhere |= match words[..] {
            ["cd", folder, ..] => {
                folder.starts_with(['/', '~', '$', '<', '"']) || folder.starts_with("../") || folder.contains("build")
            }
            ["git", "clone", ..] => true,
            _ => false,
        };
        found.push(Command { words, is_prose: false, is_elsewhere });
    }
}

/// The words outside code spans, links and comments, without the punctuation around them.
pub(super) fn prose_words<'a>(document: &'a Document, range: &Range<usize>) -> impl Iterator<Item = &'a str> {
    let is_break = |character: char| {
        character.is_whitespace() || is_han(character) || "，。；：（）、「」“”«»".contains(character)
    };
    let outline = &document.outline;
    let words = document.text(range).split(is_break).filter(move |word| {
        let at = range_of(word, &document.source);
        outline.spans_in(&at).is_empty() && !outline.is_in_link(at.start) && !outline.is_in_comment(at.start)
    });
    let trimmed = words.map(|word| {
        word.trim_start_matches(['(', '"', '\'']).trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '"', '\''])
    });
    trimmed
        .map(|word| word.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")).unwrap_or(word))
        .filter(|word| !word.is_empty())
}

/// Whether a path ends as a file of source or text does.
pub(super) fn has_extension(path: &str) -> bool {
    paths::file_name(path)
        .rsplit_once('.')
        .is_some_and(|(stem, ending)| !stem.is_empty() && is_among(ending, EXTENSIONS))
}

/// The script that a command runs, if it names one.
pub(super) fn script<'a>(command: &Command<'a>) -> Option<&'a str> {
    match command.words[..] {
        _ if command.is_prose || command.is_elsewhere => None,
        [program, script, ..] if INTERPRETERS.contains(&program) => Some(script),
        [script, ..] => script.starts_with("./").then_some(script),
        [] => None,
    }
}

/// Whether the words around a mention say that the thing is absent, or may be.
pub(super) fn is_said_absent(document: &Document, mention: &Range<usize>) -> bool {
    surroundings(document, mention).has(ABSENCE)
}

/// Whether those words, or the heading above them, make it anything less than a statement of what is there.
pub(super) fn is_hypothetical(document: &Document, mention: &Range<usize>) -> bool {
    let heading = document.outline.passage_at(mention.start).map_or("", |passage| document.text(&passage.heading));
    let near = surroundings(document, mention);
    near.has(ABSENCE)
        || near.has(SUPPOSITION)
        || Wording::of(heading).has("example*|exemple*|template*|naming|planned|roadmap|示例|范例|模板|命名")
}

/// The sentence of a mention without its code, with the line that introduces its list or block.
fn surroundings(document: &Document, mention: &Range<usize>) -> Wording {
    let sentence = document.sentence_at(mention.start);
    let is_code =
        document.outline.passage_at(mention.start).is_some_and(|passage| matches!(passage.form, Form::Code { .. }));
    let own = if is_code {
        String::new()
    } else {
        let (before, after) =
            (sentence.start..mention.start.max(sentence.start), mention.end.min(sentence.end)..sentence.end);
        format!("{} {}", document.prose(&before), document.prose(&after))
    };
    let lead_in = document.lead_in(mention.start).map(|range| document.prose(&range)).unwrap_or_default();
    Wording::of(&format!("{lead_in} . {own}"))
}
