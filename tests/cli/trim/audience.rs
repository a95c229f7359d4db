//! Moved text reaches the people who had it, and no others.

use serde_json::json;

use super::*;
use crate::support::{commit, git, snapshot};

fn instructions() -> String {
    format!("# Shop\n\n## Vats\n\n{}", table("vat", 12))
}

/// Whether `git add -A` in the project would take the table.
fn is_committed(home: &Home) -> bool {
    let names = git(home, &["ls-files", "--cached", "--others", "--exclude-standard"]);
    let files = names.lines().map(|name| home.path("shop").join(name)).filter(|path| !path.is_symlink());
    files.into_iter().any(|path| home.read(path).contains("vat 7"))
}

#[test]
fn private_text_stays_private_however_git_is_told() {
    let cases = [
        ("CLAUDE.md", "shop/.gitignore"),
        ("CLAUDE.md", "shop/.git/info/exclude"),
        ("CLAUDE.md", ".config/git/ignore"),
        ("CLAUDE.local.md", "shop/.gitignore"),
    ];
    for (name, list) in cases {
        for how in [json!({"pointer": "{file}"}), json!({"paths": ["db/**"]})] {
            let home = project(&[("db/orders.sql", "")]);
            commit(&home);
            home.write(list, format!("{name}\n"));
            home.write(format!("shop/{name}"), instructions());
            let mut wanted = json!({"path": name, "heading": "Vats"});
            wanted.as_object_mut().unwrap().extend(how.as_object().unwrap().clone());
            carry_out(&home, json!([wanted]));
            assert!(!is_committed(&home) && !loading(&home, "startup").contains("vat 7"), "{name} in {list}, {how}");
        }
    }
}

#[test]
fn a_local_file_that_git_does_not_ignore_yet_is_private_too() {
    let home = project(&[("README.md", "")]);
    commit(&home);
    home.write("shop/CLAUDE.local.md", instructions());
    write(&home, &["--only", "reference"]);
    assert!(!is_committed(&home) && home.read("shop/.claude/local/vats.md").contains("vat 7"));
}

#[test]
fn text_that_git_encrypts_or_overlooks_does_not_move() {
    for attributes in ["", "CLAUDE.md filter=vault\n"] {
        let home = project(&[("CLAUDE.md", &instructions()), (".gitattributes", attributes)]);
        commit(&home);
        if attributes.is_empty() {
            git(&home, &["update-index", "--skip-worktree", "CLAUDE.md"]);
        }
        let trim = home.json(&["trim", "--only", "reference", "--write"]);
        assert!(trim["written"] == false && trim["notices"].to_string().contains("who gets the file"), "{trim:#}");
    }
}

#[test]
fn shared_text_stays_shared_or_stays_where_it_is() {
    let home = project(&[("CLAUDE.md", &instructions()), ("db/orders.sql", "")]);
    home.write(".config/git/ignore", ".claude/\n");
    commit(&home);
    let plan = json!({"moves": [{"path": "CLAUDE.md", "heading": "Vats", "paths": ["db/**"]}]}).to_string();
    let run = home.run_with_input(&["trim", "--plan", "-"], plan);
    assert!(run.code == 2 && run.stderr.contains("would not commit a file in `.claude/rules`"), "{run:?}");
    assert!(home.run(&["trim", "--print", "prompt"]).stdout.contains("can only get pointers"));
    write(&home, &["--only", "reference"]);
    assert!(is_committed(&home) && home.path("shop/docs/agents/vats.md").exists());
}

#[test]
fn text_that_other_tools_read_goes_where_they_look() {
    let main = instructions();
    for files in [&[("AGENTS.md", &*main)][..], &[("CLAUDE.md", &main), ("AGENTS.md", "Read CLAUDE.md.\n")]] {
        let home = project(files);
        let trim = write(&home, &["--only", "reference"]);
        assert!(home.path("shop/docs/agents/vats.md").exists() && trim["changes"].to_string().contains("Other tools"));
    }
}

#[test]
fn the_users_own_text_moves_to_a_folder_that_the_model_may_read() {
    let home = project(&[]);
    home.write(".claude/CLAUDE.md", format!("{}\n## Taps\n\n{}", instructions(), table("tap", 12)));
    assert_eq!(ids(&home.json(&["trim", "--only", "reference"])["changes"]), [""; 0]);
    write(&home, &["--only", "personal"]);
    assert!(home.read(".claude/CLAUDE.md").contains("[~/.claude/reference/vats.md](reference/vats.md)"));
    let settings: Value = serde_json::from_str(&home.read(".claude/settings.json")).unwrap();
    assert_eq!(settings, json!({"permissions": {"allow": ["Read(~/.claude/reference/**)"]}}));
}

#[cfg(unix)]
#[test]
fn a_new_file_is_as_closed_as_its_source_and_no_link_leads_it_out_of_the_project() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = project(&[("CLAUDE.md", &instructions())]);
    std::fs::set_permissions(home.path("shop/CLAUDE.md"), std::fs::Permissions::from_mode(0o600)).unwrap();
    symlink(home.write("elsewhere/note", "").parent().unwrap(), home.path("shop/.claude")).unwrap();
    write(&home, &["--only", "reference"]);
    assert_eq!(home.path("shop/docs/agents/vats.md").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!home.path("elsewhere/reference").exists());
}

#[test]
fn a_file_that_cannot_be_edited_is_named_with_the_cause() {
    let latin = [&b"Caf\xe9\n\n"[..], instructions().as_bytes()].concat();
    let generated = format!("<!-- Generated by a script. -->\n{}", instructions()).into_bytes();
    for (path, text, cause) in [
        ("shop/CLAUDE.md", latin, "is not UTF-8"),
        ("shop/CLAUDE.md", generated, "a program writes"),
        ("shop/CLAUDE.md", instructions().replace('\n', "\r").into_bytes(), "CR alone"),
        ("CLAUDE.md", instructions().into_bytes(), "outside the project"),
    ] {
        let home = project(&[]);
        home.write(path, text);
        let before = snapshot(&home);
        let trim = home.json(&["trim", "--only", "reference", "--write"]);
        assert!(trim["notices"].to_string().contains(cause) && snapshot(&home) == before, "{trim:#}");
    }
}
