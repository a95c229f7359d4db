//! `audit` and `explain` on a terminal.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::Draw;
use super::screen::{BAD, BOLD, COMMAND, DIM, GOOD, PLAIN, Screen, ScreenCell, WARNING};
use crate::model::figure::plural;
use crate::model::size;
use crate::model::text::{cut_end, cut_start};
use crate::report::audit::{
    Audit, Explanation, Explanations, Finding, FixSafety, MemorySummary, Quiz, QuizItem, Severity, Snippet,
};

/// From this many findings on, a table of the rules comes first.
const FEWEST_FOR_A_TABLE: usize = 6;
/// Up to this many findings are all shown with their snippets. Of more, only the first few of each rule are.
const MOST_IN_FULL: usize = 20;
const IN_FULL_OF_A_RULE: usize = 2;
/// The others get a line each, and beyond this many they are only counted.
const LISTED: usize = 20;

impl Draw for Audit {
    fn draw(&self, screen: &mut Screen) {
        if let Some(quiz) = &self.quiz {
            return draw_quiz(quiz, &self.project, screen);
        }
        self.fixed.iter().for_each(|fixed| draw_fixed(fixed, &self.project, screen));
        self.draw_verdict(screen);
        let mut groups: Vec<Vec<&Finding>> = Vec::new();
        for finding in &self.findings {
            match groups.iter_mut().find(|group| (group[0].rule, group[0].severity) == (finding.rule, finding.severity))
            {
                Some(group) => group.push(finding),
                None => groups.push(vec![finding]),
            }
        }
        if self.findings.len() >= FEWEST_FOR_A_TABLE {
            screen.blank();
            screen.table(2, &groups.iter().map(|group| overview_row(group)).collect::<Vec<_>>());
        }
        let in_full = screen.rows(if self.findings.len() > MOST_IN_FULL { IN_FULL_OF_A_RULE } else { MOST_IN_FULL });
        groups.iter().for_each(|group| draw_group(group, in_full, &self.project, screen));
        if let Some(first) = self.findings.first() {
            screen.blank();
            screen.paragraph(0, DIM, "What a rule means, and how to turn it off:");
            screen.verbatim(2, COMMAND, &format!("ctxplan explain {}", first.rule));
        }
    }
}

impl Audit {
    fn draw_verdict(&self, screen: &mut Screen) {
        let summary = &self.summary;
        let counts = [(summary.errors, "error"), (summary.warnings, "warning"), (summary.notes, "note")];
        let found: Vec<_> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| plural(*count, noun)).collect();
        let mut scope = plural(summary.files, "file").to_string();
        if summary.sessions > 0 {
            scope += &format!(" and {}", plural(summary.sessions, "recent session"));
        }
        if summary.ignored > 0 {
            scope += &format!(" ({} turned off)", plural(summary.ignored, "finding"));
        }
        if let Some(gap) = &summary.incomplete {
            screen.paragraph(0, BAD.bold(), &format!("The audit is incomplete: {gap}."));
        }
        match found.as_slice() {
            [] if summary.incomplete.is_some() => {}
            [] if summary.files == 0 => {
                screen.paragraph(0, BOLD, "No findings: no instructions, skills or memory here")
            }
            [] => screen.paragraph(0, GOOD.bold(), &format!("No findings in {scope}")),
            _ => screen.paragraph(0, BOLD, &format!("{} in {scope}", found.join(", "))),
        }
        let count = |safety| self.findings.iter().filter(|finding| finding.fix == Some(safety)).count();
        let (safe, others) = (count(FixSafety::Safe), count(FixSafety::Unsafe));
        if safe > 0 {
            screen.paragraph(0, PLAIN, &format!("`ctxplan audit --fix` mends {safe} of them, and --diff shows how."));
        }
        if others > 0 {
            let fixes = if others == 1 { "1 fix changes".to_owned() } else { format!("{others} fixes change") };
            let advice = "Read the patch with `ctxplan audit --unsafe-fixes --diff`, and then use --fix for --diff.";
            screen.paragraph(0, PLAIN, &format!("{fixes} what a text says or when it loads. {advice}"));
        }
        if let Some(memory) = &self.memory {
            screen.paragraph(0, PLAIN, &memory_line(memory));
        }
    }
}

fn draw_fixed(fixed: &[Finding], project: &str, screen: &mut Screen) {
    if fixed.is_empty() {
        return screen.paragraph(0, PLAIN, "Nothing could be fixed without judgement.");
    }
    screen.paragraph(
        0,
        GOOD.bold(),
        &format!("Fixed {}. Take that back with `ctxplan undo`.", plural(fixed.len(), "finding")),
    );
    let shown = screen.rows(FEWEST_FOR_A_TABLE * 2).min(fixed.len());
    let row = |finding: &Finding| {
        vec![
            ScreenCell::left(finding.rule.to_string()),
            ScreenCell::path(format!("{}:{}", screen.short_path(&finding.path, project), finding.line)),
        ]
    };
    let rows: Vec<_> = fixed[..shown].iter().map(row).collect();
    screen.table(2, &rows);
    if shown < fixed.len() {
        screen.paragraph(2, DIM, &format!("and {} more", fixed.len() - shown));
    }
    screen.blank();
}

fn memory_line(memory: &MemorySummary) -> String {
    let types: Vec<String> = memory.types.iter().map(|kind| format!("{} {}", kind.notes, kind.name)).collect();
    let types = if types.is_empty() { String::new() } else { format!(" ({})", types.join(", ")) };
    let (lines, limit) = (memory.index_lines, memory.index_line_limit);
    format!("Memory: {}{types}; the index has {lines} of {limit} lines", plural(memory.notes, "note"))
}

fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Error => BAD,
        Severity::Warning => WARNING,
        Severity::Note => PLAIN,
    }
}

fn overview_row(group: &[&Finding]) -> Vec<ScreenCell> {
    let (rule, level) = (group[0].rule, group[0].severity);
    let tokens = group.iter().filter_map(|finding| finding.tokens).reduce(|sum, tokens| sum + tokens);
    let stake = tokens.map(|tokens| format!("{} tokens at stake", size::short(tokens))).unwrap_or_default();
    vec![
        ScreenCell::right(group.len().to_string()),
        ScreenCell::left(level.label()).styled(style_of(level)),
        ScreenCell::left(rule.to_string()),
        ScreenCell::right(stake).styled(DIM),
    ]
}

fn draw_group(group: &[&Finding], in_full: usize, project: &str, screen: &mut Screen) {
    let (first, rest) = group.split_at(if group.len() - 1 <= in_full { group.len() } else { in_full });
    first.iter().for_each(|finding| draw_finding(finding, project, screen));
    if rest.is_empty() {
        return;
    }
    screen.blank();
    let (rule, level) = (group[0].rule, group[0].severity);
    let title = format!("{}[{rule}]: {} more; --verbose shows each in full", level.label(), rest.len());
    screen.paragraph(0, style_of(level), &title);
    for finding in rest.iter().take(LISTED) {
        // A path stays whole, so that it can be clicked.
        let place = format!("{}:{}:", screen.short_path(&finding.path, project), finding.line);
        let line = format!("{place} {}", finding.message);
        if line.width() + 2 <= screen.width {
            screen.verbatim(2, PLAIN, &line);
        } else {
            screen.verbatim(2, PLAIN, &place);
            screen.paragraph(4, PLAIN, &finding.message);
        }
    }
    if rest.len() > LISTED {
        screen.paragraph(2, DIM, &format!("and {} others", rest.len() - LISTED));
    }
}

fn draw_finding(finding: &Finding, project: &str, screen: &mut Screen) {
    let style = style_of(finding.severity);
    let number = finding.line.to_string();
    let gutter = number.len();
    screen.blank();
    screen.paragraph(0, style.bold(), &format!("{}[{}]: {}", finding.severity.label(), finding.rule, finding.message));
    screen.verbatim(gutter, PLAIN, &format!("--> {}:{number}", screen.short_path(&finding.path, project)));
    let stake = finding.tokens.map(|tokens| format!(" {} tokens", size::short(tokens))).unwrap_or_default();
    match finding.snippet.as_ref().filter(|snippet| !snippet.text.is_empty()) {
        Some(snippet) => {
            let (text, offset, marked) = fit(snippet, screen.width.saturating_sub(gutter + 3), stake.len());
            screen.verbatim(0, PLAIN, &format!("{number} | {text}"));
            screen.verbatim(gutter, style, &format!(" | {:offset$}{}{stake}", "", "^".repeat(marked)));
        }
        None if !stake.is_empty() => screen.verbatim(gutter, style, &format!(" |{stake}")),
        None => {}
    }
    let flag = match finding.fix {
        Some(FixSafety::Safe) => " (--fix does this)",
        Some(FixSafety::Unsafe) => " (--fix --unsafe-fixes does this)",
        None => "",
    };
    screen.table(
        gutter + 1,
        &[vec![
            ScreenCell::left(format!("{}:", finding.remedy.label())).styled(BOLD),
            ScreenCell::wrapped(format!("{}{}", finding.help, flag)),
        ]],
    );
}

/// The line cut to `columns` around its marked part, then where the marks start and how many there are.
fn fit(snippet: &Snippet, columns: usize, label: usize) -> (String, usize, usize) {
    let mut characters = snippet.text.chars();
    let before: String = characters.by_ref().take(snippet.start).collect();
    let marked: String = characters.by_ref().take(snippet.length).collect();
    let room = columns.saturating_sub(label);
    let before = cut_start(&before, room.saturating_sub(marked.width()).max(room / 4));
    let text = cut_end(&format!("{before}{marked}{}", characters.as_str()), columns);
    (text, before.width(), marked.width().min(room.saturating_sub(before.width())).max(1))
}

fn draw_quiz(quiz: &Quiz, project: &str, screen: &mut Screen) {
    if quiz.situations.is_empty() && quiz.question.is_none() {
        return screen.paragraph(0, BOLD, "No quiz: this project has no memory note to ask about");
    }
    screen.paragraph(0, BOLD, "Try each in a fresh session, and compare the reply with the note");
    let draw_item = |label: String, item: &QuizItem, screen: &mut Screen| {
        let place = format!("{}:{}", screen.short_path(&item.path, project), item.line);
        screen.blank();
        screen.table(0, &[vec![ScreenCell::left(&label), ScreenCell::wrapped(&item.prompt).styled(COMMAND)]]);
        screen.paragraph(label.len() + 2, PLAIN, &format!("Expect: {}", item.answer));
        screen.verbatim(label.len() + 2, DIM, &place);
    };
    for (index, situation) in quiz.situations.iter().enumerate() {
        draw_item(format!("{}.", index + 1), situation, screen);
    }
    if let Some(question) = &quiz.question {
        screen.heading("A question that only this project's memory can answer");
        draw_item(format!("{}.", quiz.situations.len() + 1), question, screen);
    }
}

impl Draw for Explanations {
    fn draw(&self, screen: &mut Screen) {
        if let [only] = self.rules.as_slice() {
            return draw_page(only, screen);
        }
        let row = |page: &Explanation| {
            let level = ScreenCell::left(page.severity.label()).styled(style_of(page.severity));
            vec![ScreenCell::left(page.rule.to_string()).styled(BOLD), level, ScreenCell::wrapped(page.summary)]
        };
        screen.table(0, &self.rules.iter().map(row).collect::<Vec<_>>());
        screen.blank();
        screen.verbatim(0, COMMAND, "ctxplan explain RULE");
    }
}

fn draw_page(page: &Explanation, screen: &mut Screen) {
    screen.paragraph(0, BOLD, &format!("{} ({}): {}", page.rule, page.severity.label(), page.summary));
    for (heading, text) in [("What it finds", &page.what), ("Why it matters", &page.why)] {
        screen.heading(heading);
        screen.paragraph(2, PLAIN, text);
    }
    for (heading, text) in [("Example", &page.example), ("Instead", &page.instead)] {
        screen.heading(heading);
        screen.verbatim(2, PLAIN, text);
    }
    screen.heading("Turning it off");
    let ways = [
        ("One line", format!("<!-- ctxplan: ignore {} --> above it", page.rule)),
        ("One file", format!("<!-- ctxplan: ignore-file {} -->", page.rule)),
        ("Some files", format!("\"docs/**\" = [\"{}\"] under [audit.per_file_ignores]", page.rule)),
        ("Everywhere", format!("ignore = [\"{}\"] under [audit]", page.rule)),
    ];
    screen.table(2, &ways.map(|(scope, way)| vec![ScreenCell::left(scope), ScreenCell::wrapped(way)]));
    screen.paragraph(2, DIM, "The last two go in ctxplan.toml.");
}
