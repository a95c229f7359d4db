//! Telling the lines that a program wrote from those that a person typed.

const MACHINE_OPENINGS: [&str; 26] = [
    "{",
    "}",
    "[",
    "]",
    "<",
    "$ ",
    ">",
    "|",
    "//",
    "/*",
    "⎿",
    "⏺",
    "❯",
    "➜",
    "⨯",
    "===",
    "--- ",
    "+++",
    "@@",
    "Traceback",
    "error:",
    "Error:",
    "fatal:",
    "warning:",
    "panic:",
    "npm ERR",
];
const LOG_LEVELS: [&str; 6] = ["ERROR", "WARN", "WARNING", "INFO", "DEBUG", "FAIL"];

pub(super) fn is_machine_line(line: &str) -> bool {
    let (text, is_item) = without_marker(line);
    let text = ["[Image", "[Pasted", "[secret]"].iter().find_map(|mark| text.strip_prefix(mark)).unwrap_or(text);
    if (!is_item && line.starts_with(['\t', ' ']) && line.len() - line.trim_start().len() >= 4)
        || MACHINE_OPENINGS.iter().any(|opening| text.starts_with(opening))
        || text.starts_with(is_drawing)
        || text.ends_with(['{', '}'])
        || text.ends_with(");")
        || text.contains("\":")
        || is_log_line(text)
        || is_compiler_line(text)
    {
        return true;
    }
    let outside_code: String = text.split('`').step_by(2).collect();
    let is_word = |token: &&str| {
        let core = token.trim_matches(|character: char| !character.is_alphanumeric());
        core.contains(is_of_other_script)
            || core.chars().all(|character| character.is_alphabetic() || "'’-".contains(character))
    };
    let (plain, other): (Vec<&str>, Vec<&str>) = outside_code.split_whitespace().partition(is_word);
    other.len() > plain.len() + 1 && !outside_code.contains(is_of_other_script)
}

/// Such words have marks within them, or no spaces between them, and programs seldom print them.
fn is_of_other_script(letter: char) -> bool {
    letter.is_alphabetic() && letter > '\u{24f}'
}

pub(super) fn is_log_line(text: &str) -> bool {
    let is_clock = |token: &str| {
        token
            .as_bytes()
            .windows(7)
            .any(|at| at[1] == b':' && at[4] == b':' && [0, 2, 3, 5, 6].iter().all(|&i| at[i].is_ascii_digit()))
    };
    text.split(' ')
        .take(4)
        .any(|token| is_clock(token) || LOG_LEVELS.contains(&token.trim_matches([':', '[', ']', '|'])))
}

/// `12 | import x`, `TypeError: …`, `Type error: …` or `2:22 warning …`.
fn is_compiler_line(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_position = first.chars().all(|character| character.is_ascii_digit() || character == ':');
    first.ends_with("Error:")
        || matches!((first, second), ("Type" | "Parse" | "Syntax", "error:"))
        || (is_position && (second == "|" || (first.contains(':') && matches!(second, "error" | "warning"))))
}

/// Box lines, blocks, shapes, ticks and crosses.
fn is_drawing(character: char) -> bool {
    matches!(character, '\u{2500}'..='\u{25ff}' | '\u{2713}'..='\u{2718}')
}

/// The line without its bullet, number or heading mark, and whether it was a list item.
pub(super) fn without_marker(line: &str) -> (&str, bool) {
    let line = line.trim().trim_start_matches('#').trim_start();
    let number = line.trim_start_matches(|character: char| character.is_ascii_digit());
    let numbered =
        [". ", ") ", "、"].iter().find_map(|mark| number.strip_prefix(mark)).filter(|_| number.len() < line.len());
    let item =
        ["- [ ] ", "- [x] ", "- ", "* ", "• ", "-> "].iter().find_map(|mark| line.strip_prefix(mark)).or(numbered);
    let text = item.unwrap_or(line).trim();
    (text.strip_prefix("**").and_then(|text| text.strip_suffix("**")).unwrap_or(text), item.is_some())
}

/// The `remote:` or `web-1:` that three lines in a row start with.
pub(super) fn log_prefix(message: &str) -> Option<String> {
    let prefixes: Vec<&str> = message.lines().filter_map(|line| line.split(' ').next()).collect();
    let is_label = |word: &str| word.ends_with(':') && word.starts_with(|first: char| first.is_ascii_lowercase());
    let repeated = prefixes.windows(3).find(|three| is_label(three[0]) && three.iter().all(|word| *word == three[0]));
    repeated.map(|three| three[0].to_owned())
}

pub(super) fn is_review_label(line: &str) -> bool {
    line.len() < 30 && line.trim().trim_matches('*').ends_with(" Severity")
}
