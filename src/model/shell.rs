//! A shell command line as the programs that it runs.
//!
//! This is the only reader of commands, but for `survival::shell_reads`, which mimics the client's own.

use super::paths::file_name;
use super::text::is_among;

/// Words that only start another program.
const WRAPPERS: [&str; 9] = ["time", "timeout", "sudo", "env", "nice", "nohup", "command", "exec", "rtk"];
/// The wrappers' flags that take the next word as their value.
const WRAPPER_OPTIONS: [(&str, &str); 4] =
    [("sudo", "-u -g -p --user"), ("env", "-u -C"), ("nice", "-n"), ("timeout", "-k -s")];
const KEYWORDS: [&str; 6] = ["do", "then", "else", "if", "!", "{"];
/// Common flags that take no value, so that a subcommand can follow them.
const SWITCHES: &str = "-q -r -s -v -y --frozen --no-pager --offline --quiet --silent --verbose --yes";
/// Longer lines are scripts, whose end is not worth reading.
const MOST_STEPS: usize = 64;

/// What comes after a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Joint {
    And,
    Pipe,
    /// `;`, `||`, `&` or a new line: the step's exit status is lost.
    Other,
    End,
}

/// One program with its arguments.
#[derive(Clone, Debug)]
pub(crate) struct ShellStep<'a> {
    /// As typed, up to the first redirection.
    pub(crate) text: &'a str,
    /// The program first, without quotes, variable settings and wrappers.
    pub(crate) words: Vec<&'a str>,
    /// The file that `>` or `>>` writes.
    pub(crate) output: Option<&'a str>,
    pub(crate) joint: Joint,
}

impl<'a> ShellStep<'a> {
    pub(crate) fn program(&self) -> &'a str {
        let name = file_name(self.words[0]);
        name.strip_suffix(".exe").unwrap_or(name)
    }

    /// The arguments that are not flags.
    pub(crate) fn operands(&self) -> impl Iterator<Item = &'a str> {
        self.words[1..].iter().copied().filter(|word| !word.starts_with('-'))
    }

    /// The operands that cannot be a flag's value, as `status` in `git -C app status`.
    pub(crate) fn subcommands(&self) -> impl Iterator<Item = &'a str> {
        let free = self.words.windows(2).filter(|pair| !may_take_value(pair[0]));
        free.map(|pair| pair[1]).filter(|word| !word.starts_with('-'))
    }
}

fn may_take_value(word: &str) -> bool {
    let is_bare_flag = match word.strip_prefix("--") {
        Some(name) => !name.is_empty() && !name.contains('='),
        None => word.starts_with('-') && word.len() == 2,
    };
    is_bare_flag && !is_among(word, SWITCHES)
}

/// Whether any step of the command line is this program with this subcommand.
pub(crate) fn runs(command: &str, program: &str, subcommand: &str) -> bool {
    let is_meant = |step: ShellStep| step.program() == program && step.subcommands().next() == Some(subcommand);
    command.contains(subcommand) && each_step(command).any(is_meant)
}

/// The steps one by one, for a caller that needs neither all of them nor to know the last.
pub(crate) fn each_step(command: &str) -> impl Iterator<Item = ShellStep<'_>> {
    let mut scanner = Scanner { command, at: 0, heredoc: None };
    std::iter::from_fn(move || (scanner.at < command.len()).then(|| scanner.step())).flatten()
}

pub(crate) fn steps(command: &str) -> Vec<ShellStep<'_>> {
    let mut steps: Vec<ShellStep> = each_step(command).take(MOST_STEPS).collect();
    if let Some(last) = steps.last_mut().filter(|_| !command.trim_end().ends_with('&')) {
        last.joint = Joint::End;
    }
    steps
}

struct Scanner<'a> {
    command: &'a str,
    at: usize,
    /// The word that ends a here-document which starts on the next line.
    heredoc: Option<&'a str>,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.command[self.at..]
    }

    fn step(&mut self) -> Option<ShellStep<'a>> {
        let (mut words, mut output, mut span) = (Vec::new(), None, None::<(usize, usize)>);
        let mut is_redirected = false;
        let joint = loop {
            self.skip_blanks();
            if let Some(joint) = self.joint() {
                break joint;
            }
            if let Some(operator) = self.redirection() {
                self.skip_blanks();
                let target = unquote(self.word());
                match operator {
                    "<<" | "<<-" => self.heredoc = Some(target),
                    ">" | ">>" => output = Some(target),
                    _ => {}
                }
                is_redirected = true;
                continue;
            }
            let start = self.at;
            words.push(unquote(self.word()));
            let is_keyword = span.is_none() && KEYWORDS.contains(&&self.command[start..self.at]);
            if !is_redirected && !is_keyword {
                span = Some((span.map_or(start, |span| span.0), self.at));
            }
        };
        words.drain(..preamble(&words));
        let (start, end) = span.filter(|_| !words.is_empty())?;
        Some(ShellStep { text: &self.command[start..end], words, output, joint })
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest = self.rest();
            self.at += match rest.as_bytes() {
                [b' ' | b'\t' | b'\r', ..] => 1,
                [b'\\', b'\n', ..] => 2,
                [b'#', ..] => rest.find('\n').unwrap_or(rest.len()),
                _ => return,
            };
        }
    }

    fn joint(&mut self) -> Option<Joint> {
        let (length, joint) = match self.rest().as_bytes() {
            [] => (0, Joint::End),
            [b'&', b'>', ..] => return None,
            [b'&', b'&', ..] => (2, Joint::And),
            [b'|', b'|', ..] => (2, Joint::Other),
            [b'|', ..] => (1, Joint::Pipe),
            [b'\n', ..] => (1 + self.heredoc_length(), Joint::Other),
            [b';' | b'&' | b'(' | b')', ..] => (1, Joint::Other),
            _ => return None,
        };
        self.at += length;
        Some(joint)
    }

    fn heredoc_length(&mut self) -> usize {
        let Some(last_line) = self.heredoc.take() else { return 0 };
        let mut length = 0;
        for line in self.rest()[1..].split_inclusive('\n') {
            length += line.len();
            if line.trim() == last_line {
                break;
            }
        }
        length
    }

    fn redirection(&mut self) -> Option<&'static str> {
        const OPERATORS: [&str; 12] = ["2>&", "1>&", ">&", "&>", "2>>", "2>", "<<<", "<<-", "<<", ">>", ">", "<"];
        let operator = OPERATORS.into_iter().find(|operator| self.rest().starts_with(operator))?;
        self.at += operator.len();
        Some(operator)
    }

    fn word(&mut self) -> &'a str {
        let (rest, bytes) = (self.rest(), self.rest().as_bytes());
        let (mut length, mut quote, mut depth) = (here_string(rest), None, 0);
        while let Some(&byte) = bytes.get(length) {
            match (byte, quote) {
                (b'$', Some(b'"')) => length += embedded_text(&rest[length..]),
                (b'\\', None | Some(b'"')) => length += 1,
                (_, Some(open)) if byte == open => quote = None,
                (_, Some(_)) => {}
                (b'"' | b'\'' | b'`', None) => quote = Some(byte),
                (b'(', None) if length > 0 => depth += 1,
                (b')', None) if depth > 0 => depth -= 1,
                (b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b')', None) if depth == 0 => break,
                _ => {}
            }
            length += 1;
        }
        let word = &rest[..rest.ceil_char_boundary(length)];
        self.at += word.len();
        word
    }
}

/// The bytes to skip in `$(cat <<'EOF' … EOF`, whose text may hold any quotes.
fn embedded_text(rest: &str) -> usize {
    let length = || {
        let (first, body) = rest.strip_prefix("$(cat <<")?.split_once('\n')?;
        let last = unquote(first.trim_start_matches('-').trim());
        let lines = body.split_inclusive('\n').take_while(|line| line.trim() != last);
        Some(rest.len() - body.len() + lines.map(str::len).sum::<usize>() - 1)
    };
    length().unwrap_or(0)
}

/// The length of PowerShell's `@'…'@` at the start, whose text may hold any quotes.
fn here_string(rest: &str) -> usize {
    let ends = [("@'\n", "\n'@"), ("@\"\n", "\n\"@")];
    let end = ends.into_iter().find_map(|(opening, closing)| rest.starts_with(opening).then(|| rest.find(closing))?);
    end.map_or(0, |at| at + 3)
}

/// A word with its leading variable replaced by what the same command sets it to.
pub(crate) fn expand(word: &str, command: &str) -> String {
    let value = || {
        let (variable, below) = word.split_at(word.find('/').unwrap_or(word.len()));
        let name = variable.strip_prefix('$')?.trim_matches(['{', '}']);
        let value = command.split([' ', '\n', ';']).find_map(|part| part.strip_prefix(name)?.strip_prefix('='))?;
        Some(format!("{}{below}", if value.contains("$(mktemp") { "/tmp/new" } else { unquote(value) }))
    };
    value().unwrap_or_else(|| word.to_owned())
}

/// Whether the command line itself defines this program, as a function.
pub(crate) fn defines(command: &str, program: &str) -> bool {
    command.contains('{')
        && command.match_indices(program).any(|(at, _)| {
            let (before, after) = (&command[..at], &command[at + program.len()..]);
            let is_posix =
                after.starts_with("() {") && !before.ends_with(|last: char| last.is_alphanumeric() || last == '_');
            is_posix || (before.ends_with("function ") && after.starts_with(['(', ' ']))
        })
}

/// Whether this is the `a` or `b` in `case $x in a|b) …`, and so no program.
pub(crate) fn is_case_pattern(command: &str, step: &ShellStep) -> bool {
    let is_followed_by = |end: &str| command.contains(&format!("{}{end}", step.text));
    step.words.len() == 1 && command.contains("esac") && [")", "|"].into_iter().any(is_followed_by)
}

/// A path without the backslashes that protect `[id]` and the like from the shell. A Windows path keeps its own.
pub(crate) fn unescape(path: &str) -> String {
    if path.contains('/') && path.split('\\').skip(1).all(|rest| rest.starts_with(['[', ']', '(', ')', ' ', '&'])) {
        return path.replace('\\', "");
    }
    path.to_owned()
}

fn unquote(word: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(word)
}

/// How many words come before the program.
fn preamble(words: &[&str]) -> usize {
    let is_setting = |word: &str| {
        word.split_once('=')
            .is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
    };
    let mut count = 0;
    while let Some(&word) = words.get(count) {
        count += match word {
            // `command -v` only looks a program up.
            "command" if words.get(count + 1) == Some(&"-v") => break,
            _ if WRAPPERS.contains(&word) => 1 + own_arguments(word, &words[count + 1..]),
            _ if KEYWORDS.contains(&word) || is_setting(word) => 1,
            _ => break,
        };
    }
    count.min(words.len())
}

/// How many of the words after a wrapper are for the wrapper itself.
fn own_arguments(wrapper: &str, words: &[&str]) -> usize {
    let options = WRAPPER_OPTIONS.iter().find(|(name, _)| *name == wrapper).map_or("", |(_, options)| options);
    let mut count = 0;
    while let Some(flag) = words.get(count).filter(|word| word.starts_with('-')) {
        count += if is_among(flag, options) { 2 } else { 1 };
    }
    let has_duration = wrapper == "timeout";
    count + usize::from(has_duration)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(command: &str) -> Vec<&str> {
        steps(command).iter().map(|step| step.text).collect()
    }

    #[test]
    fn a_line_splits_outside_quotes() {
        let command = r#"cd "a b" && CI=1 timeout 60 go test -run 'A|B' 2>&1 | tail -5; echo $(a; b)"#;
        assert_eq!(texts(command), [r#"cd "a b""#, "CI=1 timeout 60 go test -run 'A|B'", "tail -5", "echo $(a; b)"]);
        assert_eq!(texts("for n in 1 2; do make test; done")[1], "make test");
        assert_eq!(steps(command)[1].words, ["go", "test", "-run", "A|B"]);
    }

    #[test]
    fn a_here_document_is_not_run() {
        let command = "cat >> a.sh <<'EOF'\nmake test\nEOF\nmake lint";
        assert_eq!(texts(command), ["cat", "make lint"]);
        assert_eq!(steps(command)[0].output, Some("a.sh"));
        let commit = "git commit -m \"$(cat <<'EOF'\nSay \"slow (5 refs)\"\nEOF\n)\" && make lint";
        assert_eq!(steps(commit).iter().map(ShellStep::program).collect::<Vec<_>>(), ["git", "make"]);
    }

    #[test]
    fn a_wrapper_and_its_flags_are_not_the_program() {
        let line = "sudo -u app env -i A=1 psql; timeout -k 5 60 make; nice -n 9 rtk git log; command -v jq";
        assert_eq!(steps(line).iter().map(ShellStep::program).collect::<Vec<_>>(), ["psql", "make", "git", "command"]);
    }

    #[test]
    fn a_flags_value_is_no_subcommand() {
        assert!(runs("cd a && git -C app --no-pager commit -m x", "git", "commit"));
        assert!(!runs("git log --grep commit; echo 'git commit'", "git", "commit"));
    }

    proptest::proptest! {
        #[test]
        fn any_line_ends(command in r#"[a-c2 \n\\'"`$()<>|&;#=é-]{0,40}"#) {
            proptest::prop_assert!(steps(&command).iter().all(|step| command.contains(step.text)));
        }
    }
}
