//! Text that stays text in the log of a CI run.
//!
//! A runner obeys some of the lines that a step prints, and wrapping can bring any heading or file name to the start
//! of a line. So this looks at finished lines.

/// GitHub's older commands, Azure's and TeamCity's, which count anywhere in a line.
const OPENINGS: [&str; 3] = ["##[", "##vso[", "##teamcity["];

/// The text with a backslash in each command that a runner would obey.
pub(crate) fn inert(text: &str) -> String {
    let lines: String = text.split_inclusive('\n').map(without_command).collect();
    OPENINGS.iter().fold(lines, |text, opening| text.replace(opening, &opening.replace('[', "\\[")))
}

fn without_command(line: &str) -> String {
    let is_command =
        line.contains("::") && anstream::adapter::strip_str(line).to_string().trim_start().starts_with("::");
    if is_command { line.replacen(':', "\\:", 1) } else { line.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_runner_would_obey_is_changed() {
        let text = "std::fmt\n  \u{1b}[1m::error::a\nsee ##[error]b\n## [c]\n";
        assert_eq!(inert(text), "std::fmt\n  \u{1b}[1m\\::error::a\nsee ##\\[error]b\n## [c]\n");
    }
}
