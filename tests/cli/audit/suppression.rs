//! Turning findings off by rule, file and line.

use super::*;
use crate::support::notice_codes;

const STALE: &str = "See `src/a.ts`.\n\nSee `src/b.ts` and `npm run ship`.\n";
const ALL: &str = "CLAUDE.md:1 stale-path, CLAUDE.md:3 stale-path, CLAUDE.md:3 stale-command, a.md:1 stale-path";

fn left(instructions: &str, config: &str) -> String {
    let home =
        project(&[("CLAUDE.md", instructions), (".claude/rules/a.md", "See `src/c.ts`."), ("ctxplan.toml", config)]);
    let report = audit(&home, &[]);
    let describe = |finding: &Value| {
        let name = finding["path"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap();
        (name != "CLAUDE.md", format!("{name}:{} {}", finding["line"], finding["rule"].as_str().unwrap()))
    };
    let mut found: Vec<_> = list(&report["findings"]).iter().map(describe).collect();
    assert_eq!(report["summary"]["ignored"], 4 - found.len());
    found.sort_by_key(|(is_rule, _)| *is_rule);
    found.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_configuration_turns_off_a_rule_a_file_or_a_line() {
    assert_eq!(left(STALE, ""), ALL);
    assert_eq!(left(STALE, "[audit]\nignore = ['stale-path']"), "CLAUDE.md:3 stale-command");
    let per_file = |entry: &str| left(STALE, &format!("[audit.per_file_ignores]\n{entry}"));
    assert_eq!(per_file("'CLAUDE.md' = ['all']"), "a.md:1 stale-path");
    assert_eq!(per_file("'.claude/rules/*' = ['stale-path']"), ALL.replace(", a.md:1 stale-path", ""));
    assert_eq!(per_file("'CLAUDE.md:3' = ['stale-path']"), ALL.replace("CLAUDE.md:3 stale-path, ", ""));
}

#[test]
fn a_comment_turns_off_a_line_or_its_file() {
    let above = STALE.replace("\n\n", "\n<!-- ctxplan: ignore stale-path, stale-command -- made by the build -->\n");
    assert_eq!(left(&above, ""), "CLAUDE.md:1 stale-path, a.md:1 stale-path");
    let beside = STALE.replacen('\n', " <!-- ctxplan-disable-line -->\n", 1);
    assert_eq!(left(&beside, ""), ALL.replace("CLAUDE.md:1 stale-path, ", ""));
    assert_eq!(
        left(&format!("{STALE}\n<!-- ctxplan: ignore-file stale-path -->"), ""),
        "CLAUDE.md:3 stale-command, a.md:1 stale-path"
    );
    assert_eq!(left(&format!("{STALE}\n`<!-- ctxplan: ignore-file -->`"), ""), ALL);
}

#[test]
fn a_comment_on_its_own_line_costs_no_context() {
    let cost = |text: &str| project(&[("CLAUDE.md", text)]).json(&["budget"])["editable"].clone();
    assert_eq!(cost(&format!("<!-- ctxplan: ignore stale-path -->\n{STALE}")), cost(STALE));
}

#[test]
fn a_slip_in_a_suppression_is_pointed_out() {
    let report =
        audit(&project(&[("CLAUDE.md", "<!-- ctxplan: ignore stale-paths -->\n<!-- ctxplan: skip -->\nA.")]), &[]);
    assert_eq!(notice_codes(&report), ["unknown-rule", "unknown-comment"]);
    let run = project(&[("ctxplan.toml", "[audit]\nignored = []")]).run(&["audit"]);
    assert!(run.code == 2 && run.stderr.contains("`ignored`"), "{run:?}");
}

#[test]
fn the_limits_can_be_set() {
    let files = [("CLAUDE.md", "A\nB\nC\n"), ("ctxplan.toml", "[audit]\nmax_lines = 2")];
    fires("long-instructions", &files, "CLAUDE.md:3", "the limit is 2");
}
