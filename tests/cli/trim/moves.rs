//! What a plan does to the files: whole sections and files, with their links and imports.

use serde_json::json;

use super::*;
use crate::support::{notice_codes, snapshot};

const SOURCE: (&str, &str) = ("db/orders.sql", "");

fn unloaded(trim: &Value) -> Vec<String> {
    let row = |text: &Value| {
        let name = text["path"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap();
        format!(
            "{name}:{} {} {}",
            text["line"],
            text["heading"].as_str().unwrap_or("-"),
            text["returns"].as_str().unwrap()
        )
    };
    list(&trim["unloaded"]).iter().map(row).collect()
}

#[test]
fn a_section_moves_whole_with_its_subsections_and_its_heading_stays() {
    let vats = format!("## Vats\n\n{}\n### Rinsing\n\n1. Never use soap.\n2. Dry it.\n", facts("vat", 4));
    let home = project(&[SOURCE, ("CLAUDE.md", &format!("# Shop\n\n{vats}\n---\n\n## Tables\nUse plurals.\n"))]);
    let trim = carry_out(
        &home,
        json!([
            {"path": "CLAUDE.md", "heading": "Vats", "pointer": "Before you press, read {file}.", "reason": "Rare."},
            {"path": home.path("shop/CLAUDE.md"), "line": 17, "heading": "## Tables", "paths": ["db/**", "*.ddl"]},
        ]),
    );
    let left = "# Shop\n\n## Vats\n\nBefore you press, read [vats.md](.claude/reference/vats.md).\n\n---\n\n\
        ## Tables\n\n[tables.md](.claude/rules/tables.md)\n";
    assert_eq!(home.read("shop/CLAUDE.md"), left);
    assert_eq!(home.read("shop/.claude/reference/vats.md"), vats);
    let rule = "---\npaths:\n  - \"db/**\"\n  - \"*.ddl\"\n---\n\n## Tables\nUse plurals.\n";
    assert_eq!(loading(&home, "on_demand"), format!("{rule}\n"));
    assert_eq!(unloaded(&trim), ["CLAUDE.md:3 Vats pointer", "CLAUDE.md:17 Tables paths"]);
    assert_eq!(notice_codes(&trim), ["unmatched-pattern", "no-saving"]);
    let sections: Vec<_> =
        list(&trim["sections"]).iter().map(|it| (tokens(&it["line"]), tokens(&it["level"]))).collect();
    assert_eq!(sections, [(1, 1), (3, 2), (10, 3), (17, 2)]);
}

#[test]
fn a_whole_rule_gets_paths_where_it_is_and_loses_every_import() {
    let home = project(&[
        SOURCE,
        ("CLAUDE.md", "@.claude/rules/sql.md\n\nSee @.claude/rules/sql.md too.\n"),
        (".claude/rules/sql.md", "\u{feff}---\r\nowner: me\r\n---\r\nUse plurals.\r\n"),
    ]);
    let trim = carry_out(&home, json!([{"path": ".claude/rules/sql.md", "paths": ["**/*.sql"]}]));
    let rule = "\u{feff}---\r\nowner: me\r\npaths:\r\n  - \"**/*.sql\"\r\n---\r\nUse plurals.\r\n";
    assert_eq!(home.read("shop/.claude/rules/sql.md"), rule);
    assert_eq!(home.read("shop/CLAUDE.md"), "`.claude/rules/sql.md`\n\nSee `.claude/rules/sql.md` too.\n");
    assert_eq!(unloaded(&trim), ["sql.md:1 - paths"]);
}

#[test]
fn an_imported_file_stays_as_it_is_and_what_it_imports_is_listed_too() {
    let home = project(&[
        ("CLAUDE.md", "@docs/press.md\n\n- Vats: @docs/vats.md\n"),
        ("docs/press.md", "Press slowly.\n\n@parts.md\n"),
        ("docs/parts.md", &facts("screw", 3)),
        ("docs/vats.md", &facts("vat", 3)),
    ]);
    let moves =
        ["press", "vats"].map(|name| json!({"path": format!("docs/{name}.md"), "pointer": "To press, read {file}."}));
    let trim = carry_out(&home, json!(moves));
    let vats = "[vats.md](docs/vats.md)";
    let left = format!("To press, read [press.md](docs/press.md).\n\n- Vats: {vats} — To press, read {vats}.\n");
    assert_eq!((home.read("shop/CLAUDE.md"), home.read("shop/docs/vats.md")), (left, facts("vat", 3)));
    assert_eq!(unloaded(&trim), ["press.md:1 - pointer", "vats.md:1 - pointer", "parts.md:1 - pointer"]);
}

#[test]
fn an_imported_file_gets_paths_through_a_rule() {
    let home = project(&[SOURCE, ("CLAUDE.md", "# Shop\n\n@docs/sql.md\n"), ("docs/sql.md", "Use plurals.\n")]);
    carry_out(&home, json!([{"path": "docs/sql.md", "paths": ["db/**"]}]));
    assert!(home.read("shop/.claude/rules/sql.md").ends_with("---\n\n@../../docs/sql.md\n"));
    assert!(loading(&home, "on_demand").contains("plurals") && !loading(&home, "startup").contains("plurals"));
}

#[test]
fn links_and_imports_follow_the_text_and_links_to_it_follow_too() {
    let main = "# Shop\n\nSee [taps](#example-1), [rinsing](#rinsing) and [the book][book].\n\n\
        ## Vats\n\n[Guide](docs/my%20guide.md#top), [top](#shop), [own](#rinsing), [taps](#example-1), [map][map].\n\n\
        <img src=\"docs/vat.png\">\n\n[book]: docs/book.md\n\n@docs/vats.md\n\n### Rinsing\n\nRinse.\n\n### Example\n\nOne.\n\n\
        ## Taps\n\n### Example\n\nTwo.\n\n[map]: docs/map.md\n";
    let home = project(&[
        ("CLAUDE.md", main),
        ("README.md", "Read [this](CLAUDE.md#rinsing) and [that](CLAUDE.md#vats).\n"),
        ("docs/my guide.md", ""),
        ("docs/vats.md", "Oak.\n"),
    ]);
    let trim = carry_out(&home, json!([{"path": "CLAUDE.md", "heading": "Vats", "pointer": "{file}"}]));
    let left = "# Shop\n\nSee [taps](#example), [rinsing](.claude/reference/vats.md#rinsing) and [the book][book].\n\n\
        ## Vats\n\n[vats.md](.claude/reference/vats.md)\n\n[book]: docs/book.md\n\n## Taps\n\n### Example\n\nTwo.\n\n[map]: docs/map.md\n";
    assert_eq!(home.read("shop/CLAUDE.md"), left);
    let moved = "## Vats\n\n[Guide](../../docs/my%20guide.md#top), [top](../../CLAUDE.md#shop), [own](#rinsing), \
        [taps](../../CLAUDE.md#example), [map][map].\n\n<img src=\"../../docs/vat.png\">\n\n[book]: ../../docs/book.md\n\n\
        @../../docs/vats.md\n\n### Rinsing\n\nRinse.\n\n### Example\n\nOne.\n\n[map]: ../../docs/map.md\n";
    assert_eq!(home.read("shop/.claude/reference/vats.md"), moved);
    assert_eq!(
        home.read("shop/README.md"),
        "Read [this](.claude/reference/vats.md#rinsing) and [that](CLAUDE.md#vats).\n"
    );
    assert_eq!(unloaded(&trim), ["CLAUDE.md:5 Vats pointer", "vats.md:1 - pointer"]);
}

#[test]
fn a_new_file_is_named_by_its_heading_and_what_that_is_under() {
    let long = "When someone says that they would like to begin the preparations";
    let main =
        format!("# Shop\n## Vats\n### 2. Examples (see VATS.md)\nOak.\n### Vats: old vats\nElm.\n## {long}\nAsk.\n");
    let home = project(&[("CLAUDE.md", &main)]);
    let moves = ["2. Examples (see VATS.md)", "Vats: old vats", long];
    carry_out(&home, moves.map(|heading| json!({"path": "CLAUDE.md", "heading": heading, "pointer": "{file}"})).into());
    let file = |name: &str| home.read(format!("shop/.claude/reference/{name}.md"));
    assert!(file("vats-examples").contains("Oak."));
    assert!(file("vats-old").contains("Elm."));
    assert!(file("when-someone-says-that-they-would-like-to-begin-the").contains("Ask."));
}

#[test]
fn a_link_is_mended_however_it_is_written() {
    let links = [
        ("[a](docs/a_b.md \"docs/a_b.md\")", "[a](../../docs/a_b.md \"docs/a_b.md\")"),
        ("[b](docs/a\\_b.md)", "[b](../../docs/a\\_b.md)"),
        ("[c](./) [d](<docs/a b.md>)", "[c](../../) [d](<../../docs/a%20b.md>)"),
        ("<a id='top' href='docs'>e</a>", "<a id='top' href='../../docs'>e</a>"),
        ("[f](https://example.com/a.md) `[g](docs)`", "[f](https://example.com/a.md) `[g](docs)`"),
    ];
    let [old, new] = [links.map(|link| link.0), links.map(|link| link.1)].map(|all| all.join("\n\n"));
    let main = format!("<a href=\"#हिन्दी\">x</a>\n\n## C\n\n## C#\n\n{old}\n\n### हिन्दी\n\n- Oak.\n---\nTaps\n====\n");
    let home = project(&[("CLAUDE.md", &main), ("docs/a_b.md", "")]);
    carry_out(&home, json!([{"path": "CLAUDE.md", "heading": "C#", "pointer": "{file}"}]));
    assert!(home.read("shop/.claude/reference/c.md").contains(&new));
    let left = "<a href=\".claude/reference/c.md#हिन्दी\">x</a>\n\n## C\n\n## C#\n\n[c.md](.claude/reference/c.md)\n\n---\nTaps\n====\n";
    assert_eq!(home.read("shop/CLAUDE.md"), left);
}

#[test]
fn a_nested_file_keeps_its_own_import() {
    let home = project(&[
        ("CLAUDE.md", "@docs/sql.md\n"),
        ("db/CLAUDE.md", "@../docs/sql.md\n"),
        ("docs/sql.md", &facts("row", 3)),
    ]);
    carry_out(&home, json!([{"path": "docs/sql.md", "pointer": "{file}"}]));
    assert!(home.read("shop/db/CLAUDE.md") == "@../docs/sql.md\n" && loading(&home, "on_demand").contains("row"));
}

#[test]
fn bytes_move_as_they_are_under_a_name_in_their_own_script() {
    let section = "## 3. ブロックの 구역\r\n\r\nDB_PASSWORD=swordfish\nmixed ends\r\n";
    let home = project(&[("CLAUDE.md", &format!("\u{feff}# 店\r\n\r\n{section}\r\n## Git\r\n"))]);
    carry_out(
        &home,
        json!([{"path": "CLAUDE.md", "heading": "3. ブロックの 구역", "pointer": "先に {file} を読む。"}]),
    );
    assert_eq!(home.read("shop/.claude/reference/ブロックの-구역.md"), section);
    let left = home.read("shop/CLAUDE.md");
    assert!(
        left.starts_with("\u{feff}# 店\r\n") && left.matches('\n').count() == left.matches("\r\n").count(),
        "{left:?}"
    );
}

#[test]
fn every_move_that_cannot_be_made_is_named_with_its_cause_and_nothing_is_written() {
    let main = "# Shop\n\n## Vats\n\nOak.\n\n### Lids\n\nTin.\n\n## Same\n\nA.\n\n## Same\n\nB.\n\n## Empty\n\n\
        ## Made\n\n<!-- gen:start -->\n\nBy a script.\n\n<!-- gen:end -->\n\n<details>\n\n## Folded\n\nInside.\n\n</details>\n\n\
        ## Keys\n\nAsk[^who] first.\n\n## Free\n\nText.\n\n## Notes\n\n[^who]: Ask the clerk.\n";
    let home = project(&[
        SOURCE,
        ("CLAUDE.md", main),
        ("app/[id]/page.ts", ""),
        (".claude/rules/keys.md", "---\npaths: db/**\n---\nKey.\n"),
    ]);
    home.write("shop/.claude/settings.json", r#"{"claudeMdExcludes": ["**/free.md"]}"#);
    let pointer = |heading: &str| json!({"path": "CLAUDE.md", "heading": heading, "pointer": "Read {file}."});
    let paths = |pattern: &str| json!({"path": "CLAUDE.md", "heading": "Free", "paths": [pattern]});
    let cases = [
        (json!({"path": "GONE.md", "pointer": "{file}"}), "there is no such file"),
        (json!({"path": "db/orders.sql", "pointer": "{file}"}), "not one of your instruction files"),
        (json!({"path": "CLAUDE.md", "line": 3, "pointer": "{file}"}), "a `line` and no `heading`"),
        (json!({"path": "CLAUDE.md", "heading": "Free"}), "either a `pointer` or `paths`"),
        (json!({"path": "CLAUDE.md", "heading": "Free", "pointer": "Read it."}), "lacks {file}"),
        (json!({"path": "CLAUDE.md", "heading": "Free", "pointer": "@{file}"}), "an import would load"),
        (pointer("Barrels"), "no such heading"),
        (pointer("Same"), "on lines 11, 15"),
        (pointer("Lids"), "overlaps section:CLAUDE.md:vats"),
        (pointer("Empty"), "it has no text"),
        (pointer("Made"), "a program writes"),
        (pointer("Folded"), "one end of `<details>`"),
        (pointer("Keys"), "the footnote `[^who]`"),
        (paths("lib/**"), "no file matches `lib/**`"),
        (paths("**"), "would still load at startup"),
        (paths("app/[id]/**"), r#"write `"app/\\[id\\]/**"`"#),
        (paths("db/**"), "claudeMdExcludes has"),
    ];
    let moves: Vec<Value> =
        [pointer("Vats")].into_iter().chain(cases.iter().map(|(wanted, _)| wanted.clone())).collect();
    let before = snapshot(&home);
    let run = home.run_with_input(&["trim", "--plan", "-", "--write"], json!({"moves": moves}).to_string());
    assert!(run.code == 2 && snapshot(&home) == before, "{run:?}");
    assert_eq!(run.stderr.lines().count(), 1 + cases.len(), "{}", run.stderr);
    for ((line, (_, cause)), number) in run.stderr.lines().skip(1).zip(&cases).zip(2..) {
        assert!(line.starts_with(&format!("  move {number},")) && line.contains(cause), "{line} lacks {cause}");
    }
}

#[test]
fn a_move_that_would_make_another_file_load_is_refused() {
    let home = project(&[("CLAUDE.md", "## Keys\n\nIn the vault.\n"), (".env", "A=1\n")]);
    let plan =
        json!({"moves": [{"path": "CLAUDE.md", "heading": "Keys", "pointer": "See {file} and never @.env itself."}]});
    let run = home.run_with_input(&["trim", "--plan", "-"], plan.to_string());
    assert!(run.code == 2 && run.stderr.contains("`.env` would start to load"), "{run:?}");
}

#[test]
fn a_plan_that_was_carried_out_is_refused() {
    let main = format!("## Keys\n\n{}\n## Data\n\n{}", facts("key", 20), facts("table", 20));
    let home = project(&[("CLAUDE.md", &main), ("db/a.sql", "")]);
    let moves = json!([
        {"path": "CLAUDE.md", "heading": "Keys", "pointer": "Before you sign, read {file}."},
        {"path": "CLAUDE.md", "heading": "Data", "paths": ["db/**"]},
    ]);
    carry_out(&home, moves.clone());
    let run = home.run_with_input(&["trim", "--plan", "-", "--write"], json!({"moves": moves}).to_string());
    assert!(run.code == 2 && run.stderr.matches("moved already").count() == 2, "{run:?}");
}

#[test]
fn a_plan_is_read_as_editors_and_models_save_it() {
    let home = project(&[("CLAUDE.md", "## Café\n\nOpen late.\n")]);
    let plan = "{\"moves\": [\r\n{\"path\": \"./CLAUDE.md\", \"heading\": \"Cafe\u{301}\", \"pointer\": \"{file}\"}]}";
    let wide: Vec<u8> = format!("\u{feff}{plan}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        plan.into(),
        format!("\u{feff}{plan}").into(),
        wide,
        format!("Here is {{it}}:\n\n```json\n{plan}\n```\n").into(),
    ] {
        let file = home.write("plan.json", saved);
        assert_eq!(ids(&home.json(&["trim", "--plan", file.to_str().unwrap()])["changes"]), ["section:CLAUDE.md:café"]);
    }
    for (text, cause) in
        [("", "EOF"), ("[]", "a list of `moves`"), (&plan.replace("heading", "headline"), "`headline`")]
    {
        let run = home.run_with_input(&["trim", "--plan", "-"], text);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn the_prompt_has_the_sections_the_evidence_and_a_plan_that_can_be_read() {
    let main = format!(
        "# Shop\n\n## Architecture\n\n{}\n## Migrations\n\nSee `db/orders.sql`.\n{}",
        table("vat", 9),
        facts("row", 3)
    );
    let home = project(&[SOURCE, ("CLAUDE.md", &main), (".claude/rules/go.md", "Use gofmt.\n"), ("go.mod", "")]);
    super::settings::record(&home, 0..3, |session, number| {
        session.prompt("Go.").read(if number == 0 { "go.mod" } else { "db/orders.sql" }, "text");
    });
    let prompt = home.run(&["trim", "--print", "prompt"]).stdout;
    let sections = &home.json(&["trim"])["sections"];
    for expected in [
        format!("- line 3, \"Architecture\": {}; only code and tables", sections[1]["tokens"]),
        format!("- line 17, \"Migrations\": {}; names `db/orders.sql`", sections[2]["tokens"]),
        "- `db/`: 1 file (.sql); opened in 2".to_owned(),
    ] {
        assert!(prompt.contains(&expected), "{expected} is not in {prompt}");
    }
    let run = home.run_with_input(&["trim", "--plan", "-", "--json"], &prompt);
    assert_eq!(list(&run.json()["changes"]).len(), 3, "its own example is carried out");
}
