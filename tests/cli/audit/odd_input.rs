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
