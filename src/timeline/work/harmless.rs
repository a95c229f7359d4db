//! What is known to leave the project's files alone. Anything else may have changed them.

use super::verdict;
use crate::model::shell::ShellStep;
use crate::model::text::is_among;

const PROGRAMS: &str = "cd ls cat head tail grep rg egrep awk fd echo printf wc sort uniq cut tr pwd which command type test [ [[ \
    true false sleep diff cmp comm date stat file du df ps kill pkill pgrep killall lsof jq tree basename dirname realpath \
    readlink export unset set exit read for while until done fi elif case esac } pushd popd mktemp mkdir nl seq od xxd hexdump \
    strings md5 md5sum shasum sha256sum base64 less more bat column paste rev tac wait whoami uname printenv netstat ss \
    ctxplan mypy pyright shellcheck";
const CMDLET_VERBS: &str = "Get Select Where Sort Measure Format Test Write";
const GIT: &str = "status diff log show add commit push fetch branch tag remote rev-parse rev-list ls-files ls-remote ls-tree \
    blame grep config describe shortlog reflog cat-file merge-base show-ref check-ignore";
/// Subcommands that only check or compile.
const CHECKS: [(&str, &str); 4] = [
    ("cargo", "check clippy build doc"),
    ("go", "vet build list doc version"),
    ("ruff", "check"),
    ("golangci-lint", "run"),
];
const ONLY_LOOKING: &str = "--check --check-formatted --dry-run --noEmit --help --version";
const WRITING: &str = "--fix --write --update --updateSnapshot --snapshot-update -update";
/// In the name of a server's tool.
const READING_VERBS: &str = "get list search read query find fetch view show resolve screenshot snapshot navigate";

pub(super) fn is_harmless(step: &ShellStep) -> bool {
    let has = |flags: &str| step.words.iter().any(|word| is_among(word, flags));
    let mut subcommands = step.subcommands();
    let (first, second) = (subcommands.next().unwrap_or_default(), subcommands.next().unwrap_or_default());
    match step.program() {
        "git" if matches!(first, "checkout" | "switch") => matches!(step.words[..], [_, _, "-b" | "-c", _]),
        "git" => is_among(first, GIT) || matches!(second, "list" | "show") && matches!(first, "stash" | "worktree"),
        "gh" | "glab" => !is_among(second, "checkout merge sync clone download"),
        "sed" | "yq" => !step.words.iter().any(|word| word.starts_with("-i") || word.starts_with("--in")),
        "find" => !has("-delete -exec -execdir"),
        "curl" => !has("-o -O --output"),
        "tee" => step.operands().all(|path| path.starts_with("/tmp/")),
        program if is_among(program, PROGRAMS) || is_reading_cmdlet(program) => true,
        _ if has(WRITING) => false,
        program => {
            let only_checks = CHECKS.iter().any(|(own, checks)| *own == program && is_among(first, checks));
            only_checks || has(ONLY_LOOKING) || verdict::is_test(step)
        }
    }
}

fn is_reading_cmdlet(program: &str) -> bool {
    program.split_once('-').is_some_and(|(verb, noun)| is_among(verb, CMDLET_VERBS) || noun == "Location")
}

pub(super) fn is_reading_tool(name: &str) -> bool {
    let own_name = name.rsplit("__").next().unwrap_or_default();
    own_name.split(['_', '-']).any(|part| is_among(part, READING_VERBS))
}
