//! What shrinks to a note in the record: marked pastes, code blocks and a program's output.

use super::machine::{is_machine_line, log_prefix};
use super::record::Shrunk;
use crate::read::event::PASTE_NOTE;

/// Fewer machine lines in a row may be a path or a command that the user typed.
const OUTPUT_LINES: usize = 3;
const REMINDER: (&str, &str) = ("<system-reminder>", "</system-reminder>");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MessageStretch<'a> {
    Line(&'a str),
    Note(Shrunk),
}

/// The message without the reminders that the client put into it.
pub(super) fn without_reminders(message: &str) -> String {
    let mut pieces = message.split(REMINDER.0);
    let first = pieces.next();
    first
        .into_iter()
        .chain(pieces.map(|piece| piece.split_once(REMINDER.1).map_or(piece, |(_, after)| after)))
        .collect()
}

/// The lines of a message, blank ones too.
pub(super) fn parts(message: &str) -> Vec<MessageStretch<'_>> {
    let lines: Vec<&str> = message.lines().collect();
    let prefix = log_prefix(message);
    let is_output = |line: &str| is_machine_line(line) || prefix.as_ref().is_some_and(|own| line.starts_with(own));
    let (mut parts, mut rest) = (Vec::new(), lines.as_slice());
    while let [line, ..] = rest {
        let marked = (line.trim() == PASTE_NOTE).then_some((Shrunk::Paste, 1));
        let code = || code_length(rest).map(|length| (Shrunk::Code, length));
        let output = || output_length(rest, is_output).map(|length| (Shrunk::Output, length));
        let shrunk = marked.or_else(code).or_else(output);
        parts.push(shrunk.map_or(MessageStretch::Line(line), |(kind, _)| MessageStretch::Note(kind)));
        rest = &rest[shrunk.map_or(1, |(_, length)| length)..];
        if let Some((Shrunk::Code, _)) = shrunk {
            let closing = lines[lines.len() - rest.len() - 1];
            parts.push(MessageStretch::Line(closing.rsplit(['`', '~']).next().unwrap_or_default()));
        }
    }
    parts
}

fn fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let length = ['`', '~'].into_iter().map(|mark| line.len() - line.trim_start_matches(mark).len()).max()?;
    let (fence, rest) = line.split_at(length);
    (length >= 3 && !rest.contains(fence)).then_some(fence)
}

/// The lines of the code block that starts here. One that never closes is left as it is, since typed words may follow.
fn code_length(lines: &[&str]) -> Option<usize> {
    let fence = fence(lines[0])?;
    // A fence that is typed by hand may be a backtick short.
    let closes =
        |line: &&str| line.trim().starts_with(fence) || line.trim_end().ends_with(fence) || line.trim() == "``";
    Some(lines[1..].iter().position(closes)? + 2)
}

/// The lines of the output that starts here, which may have blank ones.
fn output_length(lines: &[&str], is_output: impl Fn(&str) -> bool) -> Option<usize> {
    lines.first().filter(|first| !first.trim().is_empty())?;
    let filled = lines.iter().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let run = filled.take_while(|(_, line)| is_output(line) && fence(line).is_none() && line.trim() != PASTE_NOTE);
    let (count, (last, _)) = (1..).zip(run).last()?;
    // What is typed straight after a paste shares its last line.
    (count >= OUTPUT_LINES).then(|| last + usize::from(super::authored::afterword(lines[last]).is_none()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_shrinks_only_when_it_closes() {
        let closed =
            [MessageStretch::Line("See"), MessageStretch::Note(Shrunk::Code), MessageStretch::Line(" and stop")];
        assert_eq!(parts("See\n````md\n```\nx\n```` and stop"), closed);
        assert_eq!(parts("```\nkeep it"), [MessageStretch::Line("```"), MessageStretch::Line("keep it")]);
    }
}
