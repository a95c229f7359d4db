//! Files that could hang or crash an audit.

use super::*;

#[test]
#[cfg(target_os = "linux")]
fn pipes_loops_and_odd_names_are_passed_over() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let text = "@pipe.md @loop.md\n\nSee `src/money.ts`, and run `make ship` and `just ship`.";
    let home = project(&[
        ("CLAUDE.md", text),
        (".claude/rules/a.md", "A."),
        (".claude/skills/a/b.txt", ""),
        ("memory/a.md", "A."),
    ]);
    let pipes = [
        "pipe.md",
        "Makefile",
        ".gitignore",
        "src/.gitignore",
        ".claude/rules/p.md",
        ".claude/skills/a/README.md",
        "memory/MEMORY.md",
    ];
    for pipe in pipes {
        let made = std::process::Command::new("mkfifo").arg(home.path(place(&home, pipe))).status();
        assert!(made.unwrap().success());
    }
    let links = [
        ("loop.md", "loop.md"),
        (".", ".claude/rules/up"),
        ("..", "src/up"),
        (".", "memory/up"),
        ("/dev/zero", "justfile"),
    ];
    for (target, link) in links {
        symlink(target, home.path(place(&home, link))).unwrap();
    }
    let odd_name = std::ffi::OsStr::from_bytes(b"caf\xe9\x1b[2J.md");
    for folder in [".claude/rules", ".claude/skills", "memory/"] {
        home.write(std::path::Path::new(&place(&home, folder)).join(odd_name), "Never \x1b[2J see `src/money.ts`.");
    }
    assert!(findings(&home, "stale-path").len() >= 2);
    for format in ["text", "github"] {
        let run = home.run(&["audit", "--format", format]);
        assert!(run.code == 1 && !run.stdout.contains('\x1b'), "{run:?}");
    }
}

#[test]
fn huge_files_and_lines_are_audited() {
    let home = project(&[
        ("CLAUDE.md", &"x".repeat(5 << 20)),
        (".claude/rules/line.md", &format!("{}\n\n@gone.md", "é[[`* ".repeat(20_000))),
        ("memory/a.md", &"> - ".repeat(10_000)),
    ]);
    let report = audit(&home, &[]);
    let has = |rule: &str| list(&report["findings"]).iter().any(|finding| finding["rule"] == rule);
    assert!(has("instructions-not-loaded") && has("import-not-loaded") && has("oversize-note"));
    assert!(report.to_string().len() < 20_000);
}

/// Every part would be held against every other by a careless rule.
fn crowded(size: usize) -> Home {
    let home = project(&[]);
    let entry = |at| format!("- Never mix part {at} with any of the older parts in `src/gone{at}/index.ts`.\n");
    home.write("shop/CLAUDE.md", (0..size).map(entry).collect::<String>());
    for at in 0..size {
        home.write(format!("shop/src/part{at}/index.ts"), "");
        home.write(format!("shop/.claude/rules/{at}.md"), format!("---\npaths: src/part{at}/*.py\n---\n{}", entry(at)));
        home.write(place(&home, &format!("memory/n{at}.md")), format!("{} [[n{}]]", entry(at), (at + 1) % size));
    }
    home
}

#[test]
fn time_grows_with_the_input_and_not_its_square() {
    let seconds = |size| {
        let home = crowded(size);
        let start = std::time::Instant::now();
        assert_eq!(findings(&home, "rule-matches-nothing").len(), size);
        start.elapsed().as_secs_f64()
    };
    // The square would give 100; the margin above 10 is for a busy machine.
    let mut ratios = std::iter::repeat_with(|| seconds(1000) / seconds(100)).take(3);
    assert!(ratios.any(|ratio| ratio < 15.0));
}

#[test]
fn an_audit_changes_nothing_and_runs_nothing() {
    let home = project(&[
        ("CLAUDE.md", "Run `make ship`, then see `src/money.ts`."),
        ("Makefile", "X := $(shell touch ran)\n"),
    ]);
    commit(&home);
    let config = std::fs::read_to_string(home.path("shop/.git/config")).unwrap();
    home.write("shop/.git/config", config + "[core]\nfsmonitor = touch ran\n");
    let state = || {
        let entries = walkdir::WalkDir::new(home.path("")).sort_by_file_name().into_iter().map(Result::unwrap);
        entries.map(|entry| (entry.metadata().unwrap().modified().unwrap(), entry.into_path())).collect::<Vec<_>>()
    };
    let before = state();
    assert_eq!(list(&audit(&home, &[])["findings"]).len(), 2);
    assert_eq!(state(), before);
}
