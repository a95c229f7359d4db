//! Limits, odd files and files saved in other ways: a result for the rest, and a word on what was left out.

use super::{item, loaded, reason};
use crate::support::{Home, notice_codes};

#[test]
fn settings_saved_again_mean_the_same() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "Excluded.\n");
    let text = "{\n  \"claudeMdExcludes\": [\"**/CLAUDE.md\"]\n}\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), text.replace('\n', "\r\n").into_bytes(), utf16] {
        home.write("shop/.claude/settings.json", bytes);
        let budget = home.json(&["budget"]);
        assert_eq!((item(&budget, "CLAUDE.md")["load"].as_str(), notice_codes(&budget)), (Some("never"), vec![]));
    }
}

#[test]
fn settings_that_the_client_ignores_get_a_notice() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "Loaded.\n");
    for (rest, cause) in [(",", "not strict JSON"), (r#", "env": []"#, "env must be an object")] {
        home.write("shop/.claude/settings.json", format!(r#"{{"claudeMdExcludes": ["**/CLAUDE.md"]{rest}}}"#));
        let budget = home.json(&["budget"]);
        assert_eq!(loaded(&home, &budget), ["shop/CLAUDE.md"]);
        assert!(budget["notices"][0]["message"].as_str().unwrap().contains(cause), "{}", budget["notices"]);
    }
}

#[test]
fn wrong_arguments_get_one_line() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "");
    let cases: [(&[&str], &str); 4] = [
        (&["nowhere"], "cannot open the folder nowhere"),
        (&["CLAUDE.md"], "is a file"),
        (&["--add-dir", "nowhere"], "--add-dir nowhere is not a folder"),
        (&["--settings", "{oops"], "cannot use --settings"),
    ];
    for (args, cause) in cases {
        let run = home.run(&[&["budget"], args].concat());
        assert!(run.code == 2 && run.stderr.contains(cause) && run.stderr.lines().count() == 1, "{run:?}");
    }
}

#[test]
fn imports_past_the_limit_are_refused() {
    let home = Home::new();
    let mentions: String = (0..10_000).map(|number| format!("@name{number}\n")).collect();
    home.write("shop/CLAUDE.md", format!("@first.md\n{mentions}@last.md\n"));
    home.write("shop/first.md", "Loaded.\n");
    home.write("shop/last.md", "Left out.\n");
    let budget = home.json(&["budget"]);
    assert_eq!(loaded(&home, &budget), ["shop/CLAUDE.md", "shop/first.md"]);
    assert_eq!(notice_codes(&budget), ["import-limit"]);
}

#[test]
fn patterns_past_their_limits_are_refused() {
    let home = Home::new();
    let braces = "{a,b}".repeat(64);
    home.write("shop/.claude/rules/wide.md", format!("---\npaths: \"{braces}\"\n---\nRule\n"));
    home.write("shop/.claude/settings.json", format!(r#"{{"claudeMdExcludes": ["{braces}"]}}"#));
    let budget = home.json(&["budget"]);
    assert_eq!(item(&budget, "wide.md")["load"], "on_demand");
    assert_eq!(notice_codes(&budget), ["pattern-limit", "pattern-limit"]);
}

#[test]
fn a_folder_nested_past_the_limit_does_not_hide_its_neighbours() {
    let home = Home::new();
    home.write(format!("shop/.claude/rules/{}deep.md", "a/".repeat(40)), "Left out.\n");
    home.write("shop/.claude/rules/z.md", "Loaded.\n");
    let budget = home.json(&["budget"]);
    assert_eq!(loaded(&home, &budget), ["shop/.claude/rules/z.md"]);
    assert_eq!(notice_codes(&budget), ["folder-limit"]);
}

#[test]
fn deep_nesting_within_a_file_is_no_crash() {
    let home = Home::new();
    let deep = "[".repeat(100_000);
    home.write("shop/CLAUDE.md", format!("---\npaths: x\nkey:\n  {deep}\n---\n{} @a.md\n", ">".repeat(20_000)));
    home.write("shop/a.md", "Loaded.\n");
    home.write("shop/.claude/settings.json", format!("{{\"env\": {deep}"));
    let budget = home.json(&["budget"]);
    assert_eq!(loaded(&home, &budget), ["shop/CLAUDE.md", "shop/a.md"]);
    assert_eq!(notice_codes(&budget), ["invalid-settings"]);
}

#[test]
fn a_window_that_the_client_ignores_is_named() {
    let home = Home::new();
    for (window, notices) in
        [("\"250000\"", &["ignored-window"][..]), ("50000", &["ignored-window"]), ("250000.0", &[])]
    {
        home.write("shop/.claude/settings.json", format!("{{\"autoCompactWindow\": {window}}}"));
        assert_eq!(notice_codes(&home.json(&["budget"])), notices, "{window}");
    }
}

#[test]
fn oversize_skills_are_reported() {
    let home = Home::new();
    home.write("shop/.claude/skills/huge/SKILL.md", " ".repeat(5_000_000));
    home.write("shop/.claude/skills/large/SKILL.md", " ".repeat(2_000_000));
    let budget = home.json(&["budget"]);
    assert_eq!(reason(&budget, "large"), "it is larger than 1,000,000 bytes");
    assert_eq!(notice_codes(&budget), ["oversize-file"]);
}

#[cfg(target_os = "linux")]
mod odd_files {
    use std::ffi::OsStr;
    use std::fs;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Command;

    use super::*;
    use crate::support::Run;

    #[test]
    fn pipes_are_skipped_with_a_notice() {
        let home = Home::new();
        home.write("shop/CLAUDE.local.md", "See @pipe.md\n");
        let pipes =
            ["CLAUDE.md", "pipe.md", ".claude/settings.json", ".claude/rules/a.md", ".claude/skills/a/SKILL.md"];
        for path in pipes.map(|name| home.path("shop").join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
        }
        let budget = home.json(&["budget"]);
        assert_eq!(loaded(&home, &budget), ["shop/CLAUDE.local.md"]);
        assert_eq!(notice_codes(&budget).len(), pipes.len(), "{}", budget["notices"]);
    }

    #[test]
    fn links_that_loop_or_dangle_end_with_a_notice() {
        let home = Home::new();
        home.write("shop/.claude/rules/a.md", "Once.\n");
        for (link, target) in [("CLAUDE.md", "CLAUDE.md"), (".claude/rules/b.md", "gone.md"), (".claude/rules/in", ".")]
        {
            symlink(target, home.path("shop").join(link)).unwrap();
        }
        symlink("..", home.path("shop/up")).unwrap();
        let budget = home.json(&["budget"]);
        assert_eq!(loaded(&home, &budget), ["shop/.claude/rules/a.md"]);
        assert_eq!(notice_codes(&budget), ["broken-link", "broken-link"]);
    }

    #[test]
    fn an_unreadable_file_is_named() {
        let home = Home::new();
        let locked = home.write("shop/CLAUDE.md", "Locked.\n");
        home.write("shop/CLAUDE.local.md", "Open.\n");
        fs::set_permissions(&locked, fs::Permissions::from_mode(0o000)).unwrap();
        let mut command = home.command(&["budget", "--json"]);
        // Root reads any file until it gives up that power.
        if fs::read(&locked).is_ok() {
            let plain = std::mem::replace(&mut command, Command::new("setpriv"));
            command
                .arg("--bounding-set=-dac_override,-dac_read_search")
                .arg(plain.get_program())
                .args(plain.get_args());
            command.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
            command.current_dir(home.path("shop"));
        }
        let budget = Run::from(command.output().unwrap()).json();
        assert_eq!(loaded(&home, &budget), ["shop/CLAUDE.local.md"]);
        assert!(reason(&budget, "CLAUDE.md").contains("Permission denied"));
    }

    #[test]
    fn any_name_works_and_stays_text() {
        let home = Home::new();
        let names: [&[u8]; 4] = [b"caf\xe9.md", b"a $b.md", "l’été 支付.md".as_bytes(), b"\x1b[31mred.md"];
        for name in names {
            home.write(std::path::Path::new("shop/.claude/rules").join(OsStr::from_bytes(name)), "Rule\n");
        }
        assert_eq!(loaded(&home, &home.json(&["budget"])).len(), names.len());
        for format in ["text", "markdown"] {
            let text = home.run(&["budget", "--format", format]).stdout;
            assert!(
                text.contains("l’été 支付.md") && text.contains("caf\u{fffd}.md") && !text.contains('\x1b'),
                "{text}"
            );
        }
    }
}
