//! What each command shows first, on the samples. After a change: `INSTA_UPDATE=always cargo test first_screens`.

#![cfg(unix)]

use crate::docs::{fresh_clone, run};

const SCREEN_LINES: usize = 30;
const SESSION: &str = "sample-sessions/two-compactions.jsonl";
const COMMANDS: [&str; 16] = [
    "audit sample-sessions/shop",
    "budget sample-sessions/shop",
    "count sample-sessions/shop/CLAUDE.md",
    "demo",
    "pin --session SESSION",
    "plan SESSION",
    "profile --all sample-sessions",
    "profile SESSION",
    "recall --all rounding sample-sessions",
    "recall --timeline rounding SESSION",
    "review --by project,session sample-sessions",
    "review sample-sessions",
    "sessions sample-sessions",
    "trim sample-sessions/shop",
    "tune sample-sessions",
    "whatif SESSION --set autoCompactWindow=250000",
];

#[test]
fn each_command_starts_with_its_answer() {
    let home = fresh_clone();
    let screen = |command: &str| {
        let printed = run(&home, &format!("ctxplan {}", command.replace("SESSION", SESSION)));
        assert!(printed.code < 2, "{command}: {printed:?}");
        // The wrappers hold the files' paths, whose size depends on the name of the temporary folder.
        let steady = |line| if str::starts_with(line, "  wrappers ") { "  wrappers" } else { line };
        let lines: Vec<&str> = printed.stdout.lines().take(SCREEN_LINES).map(steady).collect();
        format!("$ ctxplan {command}\n{}\n", lines.join("\n").replace(home.path("clone").to_str().unwrap(), "$PWD"))
    };
    insta::assert_snapshot!("first_screens", COMMANDS.map(screen).join("\n"));
}
