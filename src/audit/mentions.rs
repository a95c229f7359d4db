//! The commands and paths that a document names, and whether it claims that they exist.

use std::ops::Range;

use super::document::Document;
use super::outline::{Form, Passage, range_of};
use super::wording::{Wording, is_among, is_han};
use crate::model::paths;

const EXTENSIONS: &str = "md mdx txt rst adoc json jsonc yaml yml toml xml ini cfg conf csv html css scss js jsx mjs cjs \
    ts tsx mts vue svelte astro py rb go rs java kt scala c h cc cpp hpp cs swift dart php lua ex exs sh bash ps1 sql \
    graphql proto prisma tf gradle ipynb pdf png svg";
const SHELLS: [&str; 9] = ["", "sh", "bash", "zsh", "shell", "console", "fish", "powershell", "pwsh"];
const INTERPRETERS: [&str; 9] = ["bash", "sh", "python", "python3", "node", "tsx", "ruby", "source", "pwsh"];
const PROSE_RUNNERS: [&str; 5] = ["npm", "pnpm", "yarn", "bun", "mise"];

/// Anywhere in its sentence, these say that a thing is not there, or need not be.
const ABSENCE: &str = "removed|deleted|dropped|retired|renamed|moved|replaced|replaces|formerly|former|previously|\
    used to|no longer|gone|was|not exist|t exist|no such|there is no|there s no|has no|is missing|absent|deprecated|\
    exists|if present|if there is|if any|if available|only while|optional*|gitignored|git ignored|untracked|\
    not committed|supprime|supprimee|renomme*|deplace*|remplace*|anciennement|n existe|s il existe|facultati*|\
    删除|刪除|已删|移除|废弃|廢棄|退役|已迁|改名|重命名|不存在|不再|没有|原来|曾经|如果存在|若存在|可选";
/// Before a mention, these do.
const ABSENCE_BEFORE: &str = "instead of|rather than|create|creates|creating|recreat*|reintroduc*|generates|au lieu|creer|cree|creez|创建|創建|新建|生成";
/// Anywhere in its sentence, these say that a thing is made on the way, is still to come, or is not of this project.
const SUPPOSITION: &str = "would|could|might|will|future|planned|todo|tbd|generated|cached|at runtime|becomes|maps to|\
    naming|prefix|branch|branches|upstream|sibling|repo|genere*|prevu*|计划|规划|命名|分支";
/// Before a mention, these make it an example or an output.
const SUPPOSITION_BEFORE: &str = "e g|eg|example|examples|for instance|such as|like|say|imagine|suppose|named|write|\
    writes|written|save|saves|saved|output*|produces|emits|copy|bad|good|wrong|incorrect|exemple*|ex|comme|\
    例如|比如|示例|范例|範例|例子|如|新增|输出|輸出|写入|保存";
/// The last word before a mention that says: it is there, go and look.
const POINTERS: &str = "see read follow run voir lire lis lisez consulte consultez lance lancez 见 見 考 读";
/// The last word before a mention that denies it.
const DENIALS: &str = "no not without sans aucun pas 无";
const NEW_THINGS: &str = "add new adding ajoute ajouter nouveau";
const EXAMPLE_HEADINGS: &str = "example*|exemple*|template*|naming|planned|roadmap|示例|范例|模板|命名";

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

/// Whether the words around a mention say that the thing is absent, or tell of the past.
pub(super) fn is_said_absent(document: &Document, mention: &Range<usize>) -> bool {
    let (before, after) = surroundings(document, mention);
    let near = document.near(mention.start);
    let is_struck_out = document.text(&(near.start..mention.start.max(near.start))).matches("~~").count() % 2 == 1;
    let is_date = |word: &str| word.len() == 10 && word.parse::<jiff::civil::Date>().is_ok();
    let is_dated =
        document.prose(&near).split(|character: char| !character.is_ascii_digit() && character != '-').any(is_date);
    before.has(ABSENCE)
        || after.has(ABSENCE)
        || (before.has(ABSENCE_BEFORE) && !points(&before))
        || before.words().last().is_some_and(|word| is_among(word, DENIALS))
        || is_struck_out
        || is_dated
}

/// Whether those words, or the heading above them, make it anything less than a statement of what is there.
pub(super) fn is_hypothetical(document: &Document, mention: &Range<usize>) -> bool {
    let heading = document.outline.passage_at(mention.start).map_or("", |passage| document.text(&passage.heading));
    let (before, after) = surroundings(document, mention);
    let is_supposed = before.has(SUPPOSITION)
        || after.has(SUPPOSITION)
        || before.has(SUPPOSITION_BEFORE)
        || before.words().last().is_some_and(|word| is_among(word, NEW_THINGS));
    is_said_absent(document, mention) || (is_supposed && !points(&before)) || Wording::of(heading).has(EXAMPLE_HEADINGS)
}

/// Whether the reader is sent to it: "see", "read".
pub(super) fn is_pointed_to(document: &Document, mention: &Range<usize>) -> bool {
    points(&surroundings(document, mention).0)
}

fn points(before: &Wording) -> bool {
    before.words().last().is_some_and(|word| is_among(word, POINTERS))
}

/// The sentence before and after a mention, without its code. The line that introduces a list or block comes first.
fn surroundings(document: &Document, mention: &Range<usize>) -> (Wording, Wording) {
    let is_code = |passage: &Passage| matches!(passage.form, Form::Code { .. });
    let in_block = document.outline.passage_at(mention.start).is_some_and(is_code);
    let sentence = if in_block { mention.clone() } else { document.sentence_at(mention.start) };
    let before = document.prose(&(sentence.start..mention.start.max(sentence.start)));
    let after = document.prose(&(mention.end.min(sentence.end)..sentence.end));
    let lead_in = document.lead_in(mention.start).map(|range| document.prose(&range)).unwrap_or_default();
    (Wording::of(&format!("{lead_in} {before}")), Wording::of(&after))
}
