//! What a hook is called in a report.
//!
//! A hook has no name but its command, which often holds a token in a place that only its script knows. A budget gets
//! posted on pull requests, so the command is shown only as far as it consists of plain words.

use crate::model::text::{CommandLine, Name};
use crate::model::{Message, shell};

const COLUMNS: usize = 100;
/// A longer run of letters and digits is no word.
const LONGEST_WORD: usize = 20;

pub(crate) fn hook_name(command: &str) -> Message {
    let masked = CommandLine::new(command);
    let steps = shell::steps(&masked);
    // Variables that are set before the program are left out.
    let program = steps.first().map_or("", |step| step.words[0]);
    let start = masked.split_inclusive(' ').take_while(|word| !word.contains(program)).map(str::len).sum();
    let command = masked.get(start..).filter(|rest| !rest.is_empty()).unwrap_or(&masked);
    let plain: String = command.split_inclusive([' ', '/']).take_while(|piece| is_plain(piece)).collect();
    let ellipsis = if plain.len() < command.len() { "…" } else { "" };
    match plain.trim_matches([' ', '/']) {
        "" => Name::excerpt(steps.first().map_or("", shell::ShellStep::program), COLUMNS).into(),
        _ => message!("{}{}", CommandLine::excerpt(&plain, COLUMNS), ellipsis),
    }
}

/// Words, each with a short number at most, as in `python3` or `SessionStart`.
fn is_plain(piece: &str) -> bool {
    piece.split(|letter: char| !letter.is_ascii_alphanumeric()).all(|run| {
        let letters = run.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let capitals = letters.bytes().filter(u8::is_ascii_uppercase).count();
        let is_word = capitals <= 3 || capitals == letters.len();
        let is_numbered = run.len() - letters.len() <= if letters.is_empty() { 4 } else { 1 };
        run.len() <= LONGEST_WORD && letters.bytes().all(|byte| byte.is_ascii_alphabetic()) && is_word && is_numbered
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_is_named_up_to_its_first_odd_word() {
        let names = [
            (
                "python3 \"$CLAUDE_PROJECT_DIR\"/hooks/start.py --brief",
                "python3 \"$CLAUDE_PROJECT_DIR\"/hooks/start.py --brief",
            ),
            ("./notify.sh team 9f2c77ab41 now", "./notify.sh team…"),
            ("https://chat.example.com/in/T04KX9/b7Qz", "https://chat.example.com/in/…"),
            ("CHANNEL=x81kq ./notify.sh", "./notify.sh"),
            ("mysql -pswordfish shop", "mysql -p[secret] shop"),
        ];
        for (command, name) in names {
            assert_eq!(hook_name(command).as_str(), name);
        }
    }
}
