//! An audit that could not see the whole project says so, and fails.

use std::fs::{self, File};

use super::{audit, project};
use crate::support::notice_codes;

#[test]
fn what_a_huge_project_hides_is_named_and_each_remedy_works() {
    let home = project(&[("app/CLAUDE.md", "Read `src/pay/gone.ts` first.\n")]);
    let run = |flags: &[&str]| home.run(&[&["audit", "app"], flags].concat());
    assert!(run(&[]).stdout.contains("stale-path"));
    // Links are much quicker to make than files.
    for folder in (0..300).map(|number| home.path(format!("shop/data/{number}"))) {
        fs::create_dir_all(&folder).unwrap();
        File::create(folder.join("0")).unwrap();
        (1..1000).for_each(|number| fs::hard_link(folder.join("0"), folder.join(number.to_string())).unwrap());
    }
    let text = run(&[]);
    assert!(text.code == 1 && text.stdout.starts_with("The audit is incomplete"), "{text:?}");
    assert!(text.stdout.contains("stale-path") && !text.stdout.contains("No findings"), "{text:?}");
    assert!(run(&["--format", "github"]).stdout.starts_with("::error title=The audit is incomplete::"));
    assert!(notice_codes(&audit(&home, &["app"])).contains(&"project-too-large"));

    home.write("shop/ctxplan.toml", "[audit]\nignore = ['stale-path', 'stale-command', 'rule-matches-nothing']\n");
    let text = run(&[]);
    assert!(text.code == 0 && text.stdout.starts_with("No findings"), "{text:?}");

    let incomplete = || audit(&home, &[])["summary"]["incomplete"].clone();
    assert!(incomplete().as_str().unwrap().ends_with("audit a subfolder"));
    home.write("shop/.gitignore", "data/\n");
    assert!(incomplete().is_null());
    home.write("shop/web/src/deep/CLAUDE.md", "Be brief.\n");
    assert!(incomplete().as_str().unwrap().contains("deep/CLAUDE.md"));
}

#[test]
fn so_are_files_that_were_left_out() {
    let deep = format!(".claude/rules/{}rule.md", "a/".repeat(40));
    let home = project(&[("CLAUDE.md", "Be brief.\n"), (&deep, "Be kind.\n")]);
    assert!(audit(&home, &[])["summary"]["incomplete"].as_str().unwrap().contains("32 levels"));
    let run = home.run(&["audit", "--fail-on", "error"]);
    assert!(run.code == 1 && !run.stdout.contains("No findings"), "{run:?}");
}
