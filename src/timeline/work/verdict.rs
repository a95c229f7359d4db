//! Recognising a test run and reading its outcome.
//!
//! Most runs are piped to `tail` or `grep`, which hides their exit status, so the output decides.

use super::TestVerdict;
use super::commands::is_utility;
use crate::model::paths::file_name;
use crate::model::shell::{Joint, ShellStep};

const RUNNERS: &str =
    "pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit pest ctest nextest gotestsum bats";
/// Programs whose `test` subcommand or task runs tests.
const TASK_RUNNERS: &str = "cargo go npm pnpm yarn bun deno make just mise task mix dotnet mvn mvnw gradle gradlew swift \
    flutter dart zig sbt rake rails bazel cabal stack lein composer hatch pdm turbo nx ng playwright forge artisan manage.py xcodebuild node";
/// Programs that start one of the above.
const LAUNCHERS: &str = "npx bunx uv uvx poetry pipenv bundle python python3 py php bash sh docker coverage";
/// The verdict stands at one end of a long output.
const END_BYTES: usize = 24 << 10;
const MOST_NAMES: usize = 3;

pub(super) fn is_test(step: &ShellStep) -> bool {
    let among = |list: &str, word: &str| list.split_whitespace().any(|own| own == file_name(word));
    let is_task = |word: &&str| {
        word.split([':', '-', '_']).any(|part| matches!(part, "test" | "tests" | "e2e"))
            && !word.contains(['/', '.', ' '])
    };
    let is_script = |word: &&str| {
        word.ends_with(".sh") && file_name(word).split(['-', '_', '.']).any(|part| matches!(part, "test" | "tests"))
    };
    let only_looks = |word: &&str| {
        matches!(*word, "--help" | "--version" | "--list" | "--collect-only" | "--no-run" | "install" | "add")
    };
    let program = step.program();
    let starts_others = among(LAUNCHERS, program) || among(TASK_RUNNERS, program);
    let words = &step.words[..if starts_others { step.words.len().min(7) } else { 1 }];
    let runs_task =
        words.iter().position(|word| among(TASK_RUNNERS, word.trim_end_matches(".exe"))).is_some_and(|at| {
            let is_other_job =
                |word: &&str| matches!(*word, "build" | "vet" | "clippy" | "check" | "fmt" | "list" | "compile");
            words[at + 1..]
                .iter()
                .take_while(|word| !is_other_job(word))
                .any(|word| is_task(word) && (!word.starts_with('-') || *word == "--test"))
        });
    !step.words.iter().any(only_looks)
        && (runs_task || words.iter().any(|word| among(RUNNERS, word)) || words.iter().take(2).any(is_script))
}

/// The outcome of the test at `steps[at]`, and the names of the first tests that failed.
pub(super) fn judge(steps: &[ShellStep], at: usize, output: &str, is_error: bool) -> (TestVerdict, Vec<String>) {
    let head = &output[..output.floor_char_boundary(END_BYTES)];
    let tail = &output[output.ceil_char_boundary(output.len().saturating_sub(END_BYTES).max(head.len()))..];
    let text = anstream::adapter::strip_str(&format!("{head}{tail}")).to_string();
    let lines = || text.lines().map(str::trim);
    if lines().any(shows_failure) {
        let mut names: Vec<String> = Vec::new();
        for name in lines().filter_map(failed_name) {
            if names.len() < MOST_NAMES && !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        return (TestVerdict::Failed, names);
    }
    let is_unfinished = lines()
        .take(3)
        .any(|line| line.contains("in background") || line.contains("timed out") || line.contains("interrupted"));
    let status_is_its_own = steps[at..].iter().all(|step| matches!(step.joint, Joint::And | Joint::End));
    let is_alone = steps.iter().enumerate().all(|(index, step)| index == at || (is_utility(step) && index < at));
    // The first lines of a run say nothing about its end.
    let is_cut_short = steps[at].joint == Joint::Pipe
        && steps.get(at + 1).is_some_and(|next| next.program() == "head" && fills(next, output));
    let verdict = match (is_error, status_is_its_own) {
        _ if is_unfinished || is_cut_short => TestVerdict::Unknown,
        (true, true) if is_alone => TestVerdict::Failed,
        (false, true) => TestVerdict::Passed,
        _ if lines().any(shows_success) => TestVerdict::Passed,
        _ => TestVerdict::Unknown,
    };
    (verdict, Vec::new())
}

fn fills(head: &ShellStep, output: &str) -> bool {
    let limit = head.words.iter().find_map(|word| word.trim_start_matches(['-', 'n']).parse().ok());
    output.lines().count() >= limit.unwrap_or(10)
}

fn shows_failure(line: &str) -> bool {
    const OPENINGS: [&str; 8] = [
        "FAIL",
        "--- FAIL",
        "not ok ",
        "(fail)",
        "error: could not compile",
        "error: test failed",
        "BUILD FAIL",
        "Failed!",
    ];
    OPENINGS.iter().any(|opening| line.starts_with(opening))
        || line.contains("test result: FAILED")
        || line.ends_with("... FAILED")
        || count(line, &["failed", "failure", "failures", "failing", "fail"]).is_some_and(|failed| failed > 0)
        || (line.contains(" in ")
            && line.starts_with('=')
            && count(line, &["error", "errors"]).is_some_and(|errors| errors > 0))
}

fn shows_success(line: &str) -> bool {
    ["ok ", "ok\t", "PASS", "--- PASS", "OK (", "test result: ok", "BUILD SUCCESS", "Passed!", "All tests passed"]
        .iter()
        .any(|opening| line.starts_with(opening))
        || line == "OK"
        || count(line, &["passed", "passing", "pass"]).is_some_and(|passed| passed > 0)
        || count(line, &["failures"]) == Some(0)
}

/// The number in `3 failed`, `Failures: 3` or `# fail 3`, on a line short enough to be a summary.
fn count(line: &str, nouns: &[&str]) -> Option<u64> {
    if line.len() > 160 || !line.contains(|character: char| character.is_ascii_digit()) {
        return None;
    }
    let tokens: Vec<&str> = line.split([' ', '\t']).filter(|token| !token.is_empty()).collect();
    let is_noun =
        |token: &str| nouns.iter().any(|noun| token.trim_matches([',', ';', '.', ')']).eq_ignore_ascii_case(noun));
    let number = |token: &str| token.trim_matches([',', '(', ')']).parse::<u64>().ok();
    let is_tally = tokens.len() == 3 && matches!(tokens[0], "#" | "ℹ");
    (1..tokens.len()).find_map(|at| {
        let (before, token) = (tokens[at - 1], tokens[at]);
        // "attempt 2 failed to connect" is a log line.
        let ends_phrase = token.ends_with([',', ';', '.', ')'])
            || tokens.get(at + 1).is_none_or(|next| *next == "in" || !next.starts_with(char::is_alphabetic));
        let is_label = before.strip_suffix(':').map_or(is_tally && is_noun(before), is_noun);
        if is_label { number(token) } else { number(before).filter(|_| is_noun(token) && ends_phrase) }
    })
}

/// A name only: the rest of a tool's output is never carried.
fn failed_name(line: &str) -> Option<&str> {
    let rust = line.strip_prefix("test ").and_then(|rest| rest.strip_suffix(" ... FAILED"));
    let other = || {
        ["--- FAIL: ", "FAILED ", "FAIL ", "FAIL: "]
            .iter()
            .find_map(|opening| line.strip_prefix(opening)?.split_whitespace().next())
    };
    rust.or_else(other).filter(|name| name.len() <= 80 && !name.contains(['`', ' ', '(']))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::shell::steps;

    #[test]
    fn test_commands_are_told_from_their_look_alikes() {
        let tests =
            "cargo test -p pay; uv run pytest -q; npm run test:ci; npx vitest run; ./gradlew test; bash run_tests.sh";
        assert_eq!(steps(tests).iter().filter(|step| is_test(step)).count(), 6);
        let others = "test -f a; grep pytest a; cat a_test.go; npm install jest; go build ./test; git commit -m test; cargo check --tests";
        assert!(!steps(others).iter().any(is_test));
    }

    #[test]
    fn the_output_outranks_the_exit_status() {
        let cases = [
            ("go test ./... | tail", "ok  \ta\nFAIL\tb [build failed]", false, TestVerdict::Failed),
            ("pytest | tail", "== 1 failed, 9 passed in 0.2s ==", false, TestVerdict::Failed),
            ("mix test | tail", "12 tests, 0 failures", false, TestVerdict::Passed),
            ("bun test | tail", " 493 pass\n 0 fail", false, TestVerdict::Passed),
            ("mvn test | tail", "Tests run: 4, Failures: 1, Errors: 0", false, TestVerdict::Failed),
            (
                "npm test | tail",
                "attempt 2 failed to connect\n\u{1b}[32m5 passed\u{1b}[0m (5)",
                false,
                TestVerdict::Passed,
            ),
            ("make test | grep Slow", "", false, TestVerdict::Unknown),
            ("go test -v | head -1", "--- PASS: TestA", false, TestVerdict::Unknown),
            ("make test", "", false, TestVerdict::Passed),
            ("make test", "Exit code 2", true, TestVerdict::Failed),
            ("make lint && make test", "Exit code 2", true, TestVerdict::Unknown),
            ("make test", "Command running in background with ID: b1", false, TestVerdict::Unknown),
        ];
        for (command, output, is_error, verdict) in cases {
            let steps = steps(command);
            let at = steps.iter().position(is_test).unwrap();
            assert_eq!(judge(&steps, at, output, is_error).0, verdict, "{command}: {output}");
        }
    }
}
