//! Where the cap cuts a skill, and what it says below that point.

use crate::model::text::Words;
use crate::read::project::ProjectFiles;
use crate::report::profile::{Constraint, SkillCut};
use crate::simulate::survival::SkillFate;
use crate::timeline::effects::{SKILL_FOLDER_LINE, skill_file};

const LISTED_LINES: usize = 8;
const ORDER_WORDS: [&str; 14] = [
    "never",
    "always",
    "must",
    "do not",
    "don't",
    "don’t",
    "jamais",
    "toujours",
    "interdit",
    "obligatoire",
    "禁止",
    "必须",
    "不要",
    "绝不",
];

pub(super) fn cut(skill: &SkillFate, disk: &ProjectFiles) -> SkillCut {
    let body = if skill.text.starts_with(SKILL_FOLDER_LINE) {
        skill.text.split_once("\n\n").map_or("", |(_, body)| body)
    } else {
        &skill.text
    };
    let kept = &body[..skill.kept_bytes.saturating_sub(skill.text.len() - body.len())];
    let first_line = body.lines().next().unwrap_or("");
    let on_disk = skill_file(&skill.text).and_then(|path| disk.text(&path));
    let front_matter =
        on_disk.and_then(|text| text.lines().position(|line| line == first_line && !line.is_empty())).unwrap_or(0);
    let whole_lines = kept.matches('\n').count();
    let below: Vec<(&str, usize)> = body.lines().zip(front_matter + 1..).skip(whole_lines).collect();
    let orders = below.iter().filter(|(line, _)| is_order(line));
    let headings = below.iter().filter(|(line, _)| line.starts_with('#') && !is_order(line));
    let lost = orders.chain(headings).take(LISTED_LINES).map(|(text, line)| {
        let words = text.trim_start_matches(['#', '-', '*', '>', ' ']).replace("**", "");
        Constraint { text: Words::excerpt(&words, 160), line: *line, session: None }
    });
    SkillCut { line: front_matter + whole_lines + 1, lines_lost: below.len(), lost: lost.collect() }
}

fn is_order(line: &str) -> bool {
    let lower = line.to_lowercase();
    let stands_alone = |at: usize| !lower[..at].ends_with(|before: char| before.is_ascii_alphabetic());
    ORDER_WORDS.iter().any(|word| lower.match_indices(word).any(|(at, _)| stands_alone(at)))
}
