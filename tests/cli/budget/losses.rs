//! What `--against` says that a restructuring lost.

use super::skill;
use crate::support::{Home, commit, list};

const MAIN: &str = "# Shop\n\n## Money\n\nAmounts are in cents. The [guide](docs/guide.md) says why.\n\nNever round twice.\n\n@docs/guide.md\n";

fn against_head(changes: &[(&str, &str)]) -> serde_json::Value {
    let home = Home::new();
    let files = [("CLAUDE.md", MAIN), ("docs/guide.md", "Floats drift.\n"), (".claude/commands/ship.md", "Tag it.\n")];
    files.iter().for_each(|(path, text)| drop(home.write(format!("shop/{path}"), text)));
    home.write("shop/.claude/skills/weigh/SKILL.md", skill(&"Weighs. ".repeat(100)));
    commit(&home);
    changes.iter().for_each(|(path, text)| drop(home.write(format!("shop/{path}"), text)));
    home.json(&["budget", "--against", "HEAD", "--model", "claude-sonnet-4-6"])
}

/// Each as its kind, file name and line.
fn losses(changes: &[(&str, &str)]) -> Vec<String> {
    let budget = against_head(changes);
    let name = |path: &str| path.rsplit(['/', '\\']).next().unwrap().to_owned();
    let short = |loss: &serde_json::Value| {
        format!("{} {}:{}", loss["kind"].as_str().unwrap(), name(loss["path"].as_str().unwrap()), loss["line"])
    };
    list(&budget["losses"]).iter().map(short).collect()
}

#[test]
fn text_that_is_wrapped_anew_or_moved_behind_a_pointer_is_not_lost() {
    let main = "# Shop\n\nNever round\ntwice.\n\nFor money, read `docs/money.md` and docs/guide.md.\n";
    let moved = "# Money\n\n- Amounts are in cents.\n- The [guide](guide.md) says why.\n";
    assert_eq!(losses(&[("CLAUDE.md", main), ("docs/money.md", moved)]), [""; 0]);
}

#[test]
fn all_text_that_left_the_startup_load_is_listed_whatever_it_says() {
    let main = MAIN.replace("Amounts are in cents. ", "See docs/money.md. ");
    let budget = against_head(&[("CLAUDE.md", &main), ("docs/money.md", "Amounts are in cents.\n")]);
    let [text] = list(&budget["unloaded"]) else { panic!("{budget:#}") };
    assert!(text["line"] == 5 && text["heading"] == "Money" && text["returns"] == "pointer", "{text}");
}

#[test]
fn text_that_nothing_leads_to_is_lost() {
    let main = MAIN.replace("Amounts are in cents. ", "");
    assert_eq!(
        losses(&[("CLAUDE.md", &main), ("docs/money.md", "Amounts are in cents.\n")]),
        ["lost_line CLAUDE.md:5"]
    );
}

#[test]
fn text_that_moved_to_a_file_that_git_ignores_is_lost() {
    let main = MAIN.replace("Amounts are in cents. ", "See mine/money.md. ");
    let changes = [("CLAUDE.md", &*main), ("mine/money.md", "Amounts are in cents.\n"), (".gitignore", "mine/\n")];
    assert_eq!(losses(&changes), ["lost_line CLAUDE.md:5"]);
}

#[test]
fn a_prohibition_that_left_the_startup_load_is_fragile() {
    let main = MAIN.replace("Never round twice.", "See docs/money.md.");
    let rule = "---\npaths: [\"src/**\"]\n---\nNever round twice.\n";
    assert_eq!(losses(&[("CLAUDE.md", &main), (".claude/rules/pay.md", rule)]), ["fragile_order pay.md:4"]);
    assert_eq!(
        losses(&[("CLAUDE.md", &main), ("docs/money.md", "Never round twice.\n")]),
        ["unloaded_order money.md:1"]
    );
}

#[test]
fn broken_links_and_imports_are_listed() {
    let main = "# Shop\n\nNever round twice.\n\n@docs/guide.md @docs/money.md @docs/gone.md\n";
    let moved = "## Money\n\nAmounts are in cents. The [guide](docs/guide.md) says why.\n";
    assert_eq!(
        losses(&[("CLAUDE.md", main), ("docs/money.md", moved)]),
        ["broken_link money.md:3", "broken_link CLAUDE.md:5"]
    );
}

#[test]
fn a_new_skill_can_shadow_a_command_and_crowd_out_a_description() {
    let found = losses(&[(".claude/skills/ship/SKILL.md", &skill(&"Ships. ".repeat(150)))]);
    assert_eq!(found, ["lost_line ship.md:1", "shadowed_name ship.md:1", "lost_description SKILL.md:2"]);
}
