//! The project's own commands: how it is built, checked and run.

use super::Work;
use super::files::is_file_name;
use super::usage::UseCounts;
use crate::model::paths::file_name;
use crate::model::shell::ShellStep;
use crate::model::text::{CommandLine, is_among};

const MOST_COMMANDS: usize = 24;
/// A longer command is shown as its program and subcommands.
const LONGEST_EXACT: usize = 32;
/// What every project has, and the shell's own words.
const UTILITIES: &str = "git gh cd ls cat head tail grep rg egrep sed awk find fd echo printf wc sort uniq cut tr tee xargs \
    rm cp mv mkdir rmdir touch chmod chown ln pwd which command type test true false sleep diff cmp comm date stat file du df ps \
    kill pkill pgrep killall lsof curl wget jq yq tree basename dirname realpath readlink export unset set source eval exit \
    read for while until done fi elif case esac function local return break continue pushd popd mktemp tar zip unzip gzip nl \
    seq od xxd hexdump strings md5 md5sum shasum sha256sum base64 open less more bat column paste rev tac wait trap whoami \
    uname printenv netstat ss tasklist taskkill where dir begin end switch foreach select try catch finally param";
/// Programs that only matter with the script or module that they run.
const INTERPRETERS: &str = "python python3 py node bash sh zsh ruby perl pwsh powershell";
/// Words after which comes the name of what is run.
const RUNNERS: &str = "run exec -m npx -y --yes bunx uvx x compose tool";

#[derive(Debug, Default)]
pub(super) struct Commands(UseCounts<String>);

impl Commands {
    pub(super) fn run(&mut self, step: &ShellStep) {
        if let Some(name) = name(step) {
            let is_plain = step.text.len() <= LONGEST_EXACT && !step.text.contains(['$', '\n', '`']);
            let shown = CommandLine::new(if is_plain { step.text } else { &name }).to_string();
            self.0.note(&name, shown);
        }
    }

    pub(super) fn tick(&mut self) {
        self.0.tick();
    }

    pub(super) fn tell(&self, work: &mut Work) {
        // A program in a temporary folder is a trial build, of which one is enough.
        let is_trial = |name: &str| name.starts_with("/tmp/");
        let lasting = self.0.ranked().filter(|(name, _)| !is_trial(name));
        let trial = self.0.ranked().find(|(name, _)| is_trial(name));
        work.commands = lasting.chain(trial).take(MOST_COMMANDS).map(|(_, shown)| shown.clone()).collect();
    }
}

pub(super) fn is_utility(step: &ShellStep) -> bool {
    let is_cmdlet = step.program().split_once('-').is_some_and(|(verb, _)| verb.starts_with(char::is_uppercase));
    is_cmdlet || (is_among(step.program(), UTILITIES) && !step.words[0].starts_with("./"))
}

/// The program and its subcommands, such as `npm run lint`.
fn name(step: &ShellStep) -> Option<String> {
    let is_made_of =
        |word: &str, marks: &str| word.chars().all(|letter| letter.is_ascii_alphanumeric() || marks.contains(letter));
    let program = step.words[0];
    let only_looks = step.words.iter().any(|word| matches!(*word, "version" | "--version" | "--help"));
    // PowerShell prints a string that stands alone.
    let is_string = step.text.starts_with(['"', '\'']);
    let is_inline_script = matches!(step.words[..], ["bun" | "tsx" | "deno", "-e" | "--eval" | "eval", ..]);
    let is_assignment = matches!(step.words[..], [_, "=" | "+=", ..]);
    if only_looks
        || is_assignment
        || is_inline_script
        || is_string
        || is_utility(step)
        || !is_made_of(program, "/\\._-~:")
        || !step.program().starts_with(char::is_alphabetic)
    {
        return None;
    }
    let mut name = vec![program];
    for &word in step.words[1..].iter().take(4) {
        let last = name[name.len() - 1];
        let follows_runner = is_among(last, RUNNERS);
        let runs_scripts = is_interpreter(last) || follows_runner || matches!(last, "bun" | "tsx" | "deno");
        if runs_scripts && is_file_name(word) && is_made_of(word, "/\\._-:") {
            name.push(word);
            break;
        }
        let is_subcommand =
            word.starts_with(char::is_lowercase) && is_made_of(word, ":_-.") && (name.len() == 1 || follows_runner);
        let leads_on = (word == "-m" && is_interpreter(last)) || (matches!(word, "-y" | "--yes") && last == "npx");
        if !(is_subcommand || leads_on) {
            break;
        }
        name.push(word);
    }
    (name.len() > 1 || !is_interpreter(step.program())).then(|| name.join(" "))
}

fn is_interpreter(word: &str) -> bool {
    is_among(file_name(word), INTERPRETERS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::shell::steps;

    #[test]
    fn a_command_is_named_by_its_subcommands() {
        let line = "cd x && npm run test:ci -- a | tail; python3 -m pytest -q; uv run python tools/a.py 3; node -e 1; bd show b-1";
        let names: Vec<String> = steps(line).iter().filter_map(name).collect();
        assert_eq!(names, ["npm run test:ci", "python3 -m pytest", "uv run python tools/a.py", "bd show"]);
    }

    #[test]
    fn a_runner_is_named_with_what_it_runs() {
        let line = "npx -y markdownlint-cli2 --fix; bun -e 'console.log(1)'; bun migrate";
        assert_eq!(
            steps(line).iter().filter_map(name).collect::<Vec<_>>(),
            ["npx -y markdownlint-cli2", "bun migrate"]
        );
    }

    #[test]
    fn powershells_words_and_strings_are_no_commands() {
        let line =
            "foreach ($f in 'a.md') { \"HEAD:\"; docId = $f }; git commit -m @'\nIt's done\nFix links\n'@; npm ci";
        assert_eq!(steps(line).iter().filter_map(name).collect::<Vec<_>>(), ["npm ci"]);
    }
}
