//! Telling why a command could not run.

use std::process::ExitCode;

use super::output::print_aside;
use crate::model::text::{Words, one_line};
use crate::model::{Error, Message};
use crate::render::terminal::screen::BAD;
use crate::report::redact::redacted;

/// Wrong usage, or nothing could be read.
const FAILURE: u8 = 2;

pub(super) fn of_command(error: &Error, is_redacted: bool) -> ExitCode {
    if error.is_broken_pipe {
        return ExitCode::SUCCESS;
    }
    let messages: Vec<Message> = [error.message()].into_iter().chain(error.details.iter().cloned()).collect();
    let messages = if is_redacted { redacted(messages) } else { messages };
    let lines: Vec<String> = messages.iter().map(|message| one_line(message)).collect();
    fail(&format!("{BAD}error:{BAD:#} {}\n", lines.join("\n  ")))
}

/// The parser repeats the argument that it did not understand, so its whole text counts as the user's.
pub(super) fn of_usage(error: &clap::Error, is_redacted: bool) -> ExitCode {
    if !error.use_stderr() {
        let _ = error.print();
        return ExitCode::SUCCESS;
    }
    if is_redacted {
        let cause = error.kind().as_str().unwrap_or("wrong usage");
        return fail(&format!("{BAD}error:{BAD:#} {cause}; without --redact, the error names the argument\n"));
    }
    // With its colours, since the parser's own way of dropping them also drops text after a stray escape.
    let text = Words::new(error.render().ansi().to_string());
    fail(&text.replacen("error:", &format!("{BAD}error:{BAD:#}"), 1))
}

fn fail(text: &str) -> ExitCode {
    let _ = print_aside(text);
    ExitCode::from(FAILURE)
}
