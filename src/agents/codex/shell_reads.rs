//! The files that a command only prints. Codex has no tool for reading, so these commands are its reads.

use crate::model::paths;
use crate::model::shell::{self, Joint, ShellStep};

pub(super) struct PrintedFile {
    pub(super) path: String,
    /// The number of lines that were asked for, where that is not the whole file.
    pub(super) lines: Option<usize>,
}

/// Gives `None` for a command that does anything else as well.
pub(super) fn files_printed(command: &str, cwd: &str) -> Option<Vec<PrintedFile>> {
    let (mut files, mut folder) = (Vec::<PrintedFile>::new(), cwd.to_owned());
    // The place of the first file that the pipeline so far has printed.
    let mut piped: Option<usize> = None;
    for step in shell::each_step(command) {
        let first = piped.unwrap_or(files.len());
        match step.program() {
            _ if step.output.is_some() => return None,
            "cd" => folder = paths::resolve(step.operands().next()?, &folder),
            "echo" | "printf" => {}
            _ => {
                let (names, lines) = viewed(&step).filter(|(names, _)| names.is_empty() == piped.is_some())?;
                files.extend(
                    names
                        .into_iter()
                        .map(|name| PrintedFile { path: paths::resolve(&shell::unescape(name), &folder), lines }),
                );
                files[first..].iter_mut().for_each(|file| file.lines = lines.or(file.lines));
            }
        }
        piped = (step.joint == Joint::Pipe).then_some(first);
    }
    Some(files).filter(|files| !files.is_empty())
}

/// Gives the files that a viewer is given, and the number of lines that it lets through.
fn viewed<'a>(step: &ShellStep<'a>) -> Option<(Vec<&'a str>, Option<usize>)> {
    let (names, lines) = match (step.program(), &step.words[1..]) {
        ("cat" | "nl" | "Get-Content", _) => (step.operands().collect(), None),
        ("sed", ["-n", script, names @ ..]) => {
            (names.to_vec(), Some(script.split(';').map(lines_printed).sum::<Option<usize>>()?))
        }
        ("head" | "tail", ["-n", count, names @ ..]) => (names.to_vec(), Some(count.parse::<u16>().ok()?.into())),
        ("head" | "tail", [count, names @ ..]) => {
            (names.to_vec(), Some(count.strip_prefix('-')?.parse::<u16>().ok()?.into()))
        }
        _ => return None,
    };
    let is_plain = |name: &&str| !name.starts_with(['-', '~']) && !name.contains(['*', '?', '$', '{', '`']);
    names.iter().all(is_plain).then_some((names, lines))
}

/// Gives the lines that `12,40p` or `12p` prints.
fn lines_printed(script: &str) -> Option<usize> {
    let range = script.trim().strip_suffix('p')?;
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    Some(last.parse::<u32>().ok()?.saturating_sub(first.parse().ok()?) as usize + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(command: &str) -> Option<Vec<(String, Option<usize>)>> {
        Some(files_printed(command, "/w")?.into_iter().map(|file| (file.path, file.lines)).collect())
    }

    #[test]
    fn viewers_and_their_pipelines_are_reads() {
        let files = printed("cd src && nl -ba a.rs | sed -n '11,30p'; echo ---; cat ../b.md").unwrap();
        assert_eq!(files, [("/w/src/a.rs".to_owned(), Some(20)), ("/w/b.md".to_owned(), None)]);
    }

    #[test]
    fn anything_else_makes_the_line_a_command() {
        for command in
            ["cat a | grep x", "cat a > b", "git diff | head -20", "sed -i s/a/b/ c", "cat *.rs", "cat a; ls"]
        {
            assert_eq!(printed(command), None, "{command}");
        }
    }
}
