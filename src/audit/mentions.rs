//! The commands and paths that a document names, and whether it claims that they exist.

use std::ops::Range;

use crate::model::text::is_among;
use crate::model::{paths, shell};
use crate::prose::document::ProseDocument;
use crate::prose::outline::{Passage, PassageForm, range_of};
use crate::prose::wording::Wording;
use crate::prose::words::is_han;

const EXTENSIONS: &str = "md mdx txt rst adoc json jsonc yaml yml toml xml ini cfg conf csv html css scss js jsx mjs cjs \
    ts tsx mts vue svelte astro py rb go rs java kt scala c h cc cpp hpp cs swift dart php lua ex exs sh bash ps1 sql \
    graphql proto prisma tf gradle ipynb pdf png svg";
const SHELLS: [&str; 9] = ["", "sh", "bash", "zsh", "shell", "console", "fish", "powershell", "pwsh"];
const INTERPRETERS: [&str; 9] = ["bash", "sh", "python", "python3", "node", "tsx", "ruby", "source", "pwsh"];
const PROSE_RUNNERS: [&str; 5] = ["npm", "pnpm", "yarn", "bun", "mise"];
const LONGEST_BARE_INTRODUCTION: usize = 2;

/// Anywhere in its sentence, these say that a thing is not there, or need not be.
const ABSENCE: &str = "removed|deleted|dropped|retired|renamed|moved|replaced|replaces|formerly|former|previously|\
    used to|no longer|gone|was|not exist|t exist|no such|there is no|there s no|has no|is missing|absent|deprecated|\
    exists|if present|if there is|if any|if available|only while|optional*|gitignored|git ignored|untracked|\
    not committed|placeholder*|to be created|a creer|待建|待创建|\
    supprime|supprimee|renomme*|deplace*|remplace*|anciennement|n existe|s il existe|facultati*|\
    删除|刪除|已删|移除|废弃|廢棄|退役|已迁|改名|重命名|不存在|不再|没有|原来|曾经|如果存在|若存在|可选";
/// Before a mention, these do.
const ABSENCE_BEFORE: &str = "instead of|rather than|create|creates|creating|recreat*|reintroduc*|generates|au lieu|creer|cree|creez|创建|創建|新建|生成";
/// Anywhere in its sentence, these say that a thing is made on the way, is still to come, or is not of this project.
const SUPPOSITION: &str = "would|could|might|will be|will create|will go|will live|will hold|will contain|future|planned|\
    todo|tbd|once|generated|cached|at runtime|becomes|maps to|naming|prefix|branch|branches|upstream|sibling|repo|\
    genere*|prevu*|计划|规划|命名|分支";
/// Before a mention, these make it an example.
const EXAMPLE_BEFORE: &str = "e g|eg|example|examples|for instance|such as|like|say|imagine|suppose|named|bad|good|wrong|\
    incorrect|exemple*|ex|comme|例如|比如|示例|范例|範例|例子|如";
/// And these an output.
const OUTPUT_BEFORE: &str =
    "write|writes|written|save|saves|saved|output*|produces|emits|copy|新增|输出|輸出|写入|保存";
/// Around a command, these say that it is not to be had. What the command does, such as "create", says nothing.
const NO_TASK: &str = "removed|retired|renamed|replaced|formerly|previously|used to|no longer|not exist|t exist|no such|\
    there is no|there s no|has no|deprecated|if present|if any|if available|if it exists|or equivalent|future|planned|\
    todo|tbd|not yet|upstream|sibling|sister|other project*|another project|n existe|anciennement|prevu*|已删|废弃|不存在|不再|计划";
/// The last word before a mention that says: it is there, go and look.
const POINTERS: &str = "see read follow check run voir lire lis lisez consulte consultez lance lancez 见 見 考 读 看";
/// The last words before a mention that say where something is.
const LOCATORS: &str = "is in|are in|live in|lives in|defined in|found in|kept in|is under|are under|live under|\
    lives under|est dans|sont dans|trouve dans|trouvent dans|位于";
/// The last word before a mention that denies it.
const DENIALS: &str = "no not without sans aucun 无";
const PLACES: &str = "in into under inside dans sous";
const NEW_THINGS: &str = "add new adding ajoute ajouter nouveau";
const EXAMPLE_HEADINGS: &str = "example*|exemple*|template*|naming|planned|roadmap|示例|范例|模板|命名";

/// One simple command of a code span, a shell block or a sentence.
pub(super) struct MentionedCommand<'a> {
    pub(super) words: Vec<&'a str>,
    pub(super) is_prose: bool,
    /// It follows a `cd` or a clone, so it may run outside the project.
    pub(super) is_elsewhere: bool,
}

pub(super) fn commands(document: &ProseDocument) -> Vec<MentionedCommand<'_>> {
    let mut found = Vec::new();
    for span in &document.outline.spans {
        add_script(document.text(span), &mut found);
    }
    for passage in &document.outline.passages {
        match &passage.form {
            PassageForm::Code { language } if SHELLS.contains(&language.as_str()) => {
                add_script(document.text(&passage.range), &mut found)
            }
            PassageForm::Code { .. } => {}
            _ => {
                let words: Vec<&str> = prose_words(document, &passage.range).collect();
                let calls = words.windows(3).filter_map(|words| match words {
                    ["run" | "Run", "make", _] => Some(&words[1..]),
                    _ => PROSE_RUNNERS.contains(&words[0]).then_some(words),
                });
                found.extend(calls.map(|words| MentionedCommand {
                    words: words.to_vec(),
                    is_prose: true,
                    is_elsewhere: false,
                }));
            }
        }
    }
    found
}

/// Line by line, since a document mixes commands with their output, whose quotes need not close.
fn add_script<'a>(script: &'a str, found: &mut Vec<MentionedCommand<'a>>) {
    let mut is_elsewhere = false;
    for step in script.lines().map(typed_part).flat_map(shell::each_step) {
        is_elsewhere |= match step.words[..] {
            // A placeholder, as in `cd <folder>`, reads as a redirection.
            ["cd"] | ["git", "clone", ..] => true,
            ["cd", folder, ..] => {
                folder.starts_with(['/', '~', '$']) || folder.starts_with("../") || folder.contains("build")
            }
            _ => false,
        };
        found.push(MentionedCommand { words: step.words, is_prose: false, is_elsewhere });
    }
}

/// A line without the prompt before its command, and without a remark in brackets after it.
fn typed_part(line: &str) -> &str {
    let command = line.trim_start().trim_start_matches("$ ").trim_start_matches("> ");
    command.split(" (").next().unwrap_or(command)
}

/// The words outside code spans, links and comments, without the punctuation around them.
pub(super) fn prose_words<'a>(document: &'a ProseDocument, range: &Range<usize>) -> impl Iterator<Item = &'a str> {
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
pub(crate) fn has_extension(path: &str) -> bool {
    paths::file_name(path)
        .rsplit_once('.')
        .is_some_and(|(stem, ending)| !stem.is_empty() && is_among(ending, EXTENSIONS))
}

/// The script that a command runs, if it names one.
pub(super) fn script<'a>(command: &MentionedCommand<'a>) -> Option<&'a str> {
    match command.words[..] {
        _ if command.is_prose || command.is_elsewhere => None,
        [program, script, ..] if INTERPRETERS.contains(&program) => Some(script),
        [script, ..] => script.starts_with("./").then_some(script),
        [] => None,
    }
}

/// Whether the words around a mention say that the thing is absent, or tell of the past.
pub(super) fn is_said_absent(document: &ProseDocument, mention: &Range<usize>) -> bool {
    let (before, after) = surroundings(document, mention);
    let is_date = |word: &str| word.len() == 10 && word.parse::<jiff::civil::Date>().is_ok();
    // What is created in a folder is not that folder.
    let is_made = before.has(ABSENCE_BEFORE) && !before.words().last().is_some_and(|word| is_among(word, PLACES));
    let passage = document.prose(&document.near(mention.start));
    let is_dated = passage.split(|character: char| !character.is_ascii_digit() && character != '-').any(is_date);
    before.has(ABSENCE)
        || after.has(ABSENCE)
        || ((is_made || is_dated) && !points(&before))
        || is_denied(document, mention, &before)
}

fn is_denied(document: &ProseDocument, mention: &Range<usize>, before: &Wording) -> bool {
    let start = document.near(mention.start).start;
    let is_struck_out = document.text(&(start..mention.start.max(start))).matches("~~").count() % 2 == 1;
    is_struck_out || before.words().last().is_some_and(|word| is_among(word, DENIALS))
}

/// Whether those words, or the heading above them, make a path anything less than a statement of what is there.
pub(super) fn is_hypothetical(document: &ProseDocument, mention: &Range<usize>) -> bool {
    let (before, after) = surroundings(document, mention);
    let is_supposed = before.has(SUPPOSITION)
        || after.has(SUPPOSITION)
        || before.has(EXAMPLE_BEFORE)
        || before.has(OUTPUT_BEFORE)
        || before.has(ABSENCE_BEFORE)
        || before.words().last().is_some_and(|word| is_among(word, NEW_THINGS))
        || (document.text(mention).ends_with('/') && before.has("new|nouve*"));
    is_said_absent(document, mention) || (is_supposed && !points(&before)) || is_among_examples(document, mention)
}

/// Says whether a whole command is only an example.
pub(super) fn is_hypothetical_command(document: &ProseDocument, command: &Range<usize>) -> bool {
    let (before, after) = surroundings(document, command);
    before.has(NO_TASK)
        || after.has(NO_TASK)
        || ((before.has(EXAMPLE_BEFORE) || before.has("instead of|rather than|au lieu")) && !points(&before))
        || is_denied(document, command, &before)
        || is_among_examples(document, command)
}

/// Whether the reader is told to run a command, or so few words introduce it that they cannot give it to someone else.
pub(super) fn is_bare_command(document: &ProseDocument, command: &Range<usize>) -> bool {
    let (before, _) = surroundings(document, command);
    before.words().count() <= LONGEST_BARE_INTRODUCTION || before.ends_with("run")
}

pub(super) fn is_among_examples(document: &ProseDocument, mention: &Range<usize>) -> bool {
    let heading = document.outline.passage_at(mention.start).map_or("", |passage| document.text(&passage.heading));
    Wording::of(heading).has(EXAMPLE_HEADINGS)
}

/// Whether the reader is sent to it, or told that something is in it.
pub(super) fn is_pointed_to(document: &ProseDocument, mention: &Range<usize>) -> bool {
    let (before, _) = surroundings(document, mention);
    points(&before) || before.split_at(LOCATORS).is_some_and(|(_, rest)| rest.words().next().is_none())
}

fn points(before: &Wording) -> bool {
    before.words().last().is_some_and(|word| is_among(word, POINTERS))
}

/// The sentence before and after a mention, without its code. The line that introduces a list or block comes first.
fn surroundings(document: &ProseDocument, mention: &Range<usize>) -> (Wording, Wording) {
    let is_code = |passage: &Passage| matches!(passage.form, PassageForm::Code { .. });
    let in_block = document.outline.passage_at(mention.start).is_some_and(is_code);
    let sentence = if in_block { mention.clone() } else { document.sentence_at(mention.start) };
    let before = document.prose(&(sentence.start..mention.start.max(sentence.start)));
    let after = document.prose(&(mention.end.min(sentence.end)..sentence.end));
    let lead_in = document.lead_in(mention.start).map(|range| document.prose(&range)).unwrap_or_default();
    let plain = |text: &str| Wording::of(&text.replace("this repo", "here"));
    (plain(&format!("{lead_in} {before}")), plain(&after))
}
