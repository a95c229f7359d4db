//! The changes to instruction files and memory.

use super::*;

const SOURCE: (&str, &str) = ("src/pay/round.ts", "");

#[test]
fn a_rule_gets_the_paths_that_its_author_meant_and_that_is_safe() {
    let openings = [
        "---\nglobs: src/**/*.ts\n---\n",
        "---\npaths:\n  - **/*.ts\n---\n",
        "\n---\npaths: [\"src/**\"]\n---\n",
        "# Money\n\n> **Applies to**: `src/pay/`\n\n",
        "# 金额\n\n适用范围：`src/pay/**`\n\n",
    ];
    for opening in openings {
        let rule = format!("{opening}{}- Never round twice.\n", facts("coin", 9));
        let home =
            project(&[SOURCE, (".claude/rules/pay.md", &rule), ("CLAUDE.md", "# Shop\n\n@.claude/rules/pay.md\n")]);
        let trim = write(&home, &[]);
        assert_eq!(
            (&trim["changes"][0]["kind"], &trim["changes"][0]["safety"]),
            (&"scope_rule".into(), &"safe".into())
        );
        assert!(loading(&home, "on_demand").contains("Never round twice"), "{opening}");
        assert!(!home.read("shop/CLAUDE.md").contains('@'));
    }
}

#[test]
fn paths_that_match_nothing_are_not_given() {
    let home = project(&[SOURCE, (".claude/rules/pay.md", &format!("---\nglobs: lib/**\n---\n{}", facts("coin", 3)))]);
    assert_eq!(ids(&home.json(&["trim"])["changes"]), [""; 0]);
}

#[test]
fn an_order_that_the_paths_may_not_cover_stays_with_its_heading() {
    let rule = format!(
        "---\nglobs: src/pay/**\n---\n# Pay\n\n{}\n## Shipping\n\n- Never push on a Friday.\n",
        facts("coin", 9)
    );
    let home = project(&[SOURCE, (".claude/rules/pay.md", &rule)]);
    write(&home, &[]);
    assert_eq!(home.read("shop/.claude/rules/pay-always.md"), "# Pay\n\n## Shipping\n\n- Never push on a Friday.\n");
    assert!(!home.read("shop/.claude/rules/pay.md").contains("Shipping"));
}

#[test]
fn citing_a_folder_is_no_reason_to_limit_a_rule_to_it() {
    let rule = format!("Tables are in `src/pay/round.ts`.\nNever join strings into a query.\n\n{}", facts("table", 12));
    let home = project(&[SOURCE, (".claude/rules/queries.md", &rule)]);
    write(&home, &["--target", &least(&home)]);
    assert!(loading(&home, "startup").contains("Never join strings"));
}

#[test]
fn a_section_for_one_language_becomes_a_path_rule() {
    let main =
        format!("# Shop\n\n## TypeScript style\n\n{}- Never use `any`.\n\n## Git\n\nNever push.\n", facts("type", 9));
    let home = project(&[SOURCE, ("CLAUDE.md", &main)]);
    write(&home, &["--only", "paths"]);
    let rule = home.read("shop/.claude/rules/typescript-style.md");
    assert!(
        rule.starts_with("---\npaths:\n  - \"**/*.ts\"\n---\n\n## TypeScript style\n") && rule.contains("`any`"),
        "{rule}"
    );
}

#[test]
fn a_folders_notes_load_with_it() {
    let notes = format!("# Pay\n\n{}", facts("coin", 9));
    let home = project(&[
        SOURCE,
        ("src/pay/FEATURE.md", &notes),
        ("CLAUDE.md", "Hot paths: @src/pay/FEATURE.md, and more.\n"),
    ]);
    write(&home, &["--only", "folder"]);
    assert_eq!(home.read("shop/CLAUDE.md"), "Hot paths: `src/pay/FEATURE.md`, and more.\n");
    assert!(loading(&home, "on_demand").contains(&notes));
}

#[test]
fn an_imported_document_stays_whole_and_its_orders_are_copied() {
    let guide = format!(
        "# Voice guide\n\n## Tone\n\nNever shout; see [words](words.md).\n\n## History\n\n{}",
        facts("sign", 20)
    );
    let home =
        project(&[("docs/voice.md", &guide), ("docs/words.md", ""), ("CLAUDE.md", "# Shop\n\n@docs/voice.md\n")]);
    write(&home, &["--only", "reference"]);
    assert_eq!(home.read("shop/docs/voice.md"), guide);
    assert_eq!(
        home.read("shop/CLAUDE.md"),
        "# Shop\n\nWhen a task involves Voice guide, Tone or History, read `docs/voice.md` first.\n"
    );
    assert!(loading(&home, "startup").contains("## Tone\n\nNever shout; see [words](../../docs/words.md)."));
}

#[test]
fn orders_stay_in_any_markup_and_language() {
    let orders = [
        "| Do not | Instead |\n|---|---|\n| Floats | Cents |\n",
        "> **NEVER** skip the count.\n",
        "Ne modifie pas les prix.\n",
        "禁止直接修改数据库。\n",
        "Always run:\n\n```sh\nmake check\n```\n",
        "### What not to do\n\n- Global state\n",
        "- ❌ Late refunds\n",
        "- Before a release, tell the owner.\n",
    ];
    let main = format!("# Shop\n\n## Weighing\n\n{}\n{}", facts("crate", 15), orders.join("\n"));
    let home = project(&[("CLAUDE.md", &main)]);
    write(&home, &["--target", &least(&home)]);
    let left = home.read("shop/CLAUDE.md");
    assert!(
        orders.iter().all(|order| left.contains(order)) && left.contains("## Weighing") && !left.contains("clerk"),
        "{left}"
    );
}

#[test]
fn long_code_leaves_only_its_warning_behind() {
    let code: String = (1..40).map(|number| format!("make step{number}  # builds one more part\n")).collect();
    let home = project(&[(
        "CLAUDE.md",
        &format!("# Shop\n\n## Building\n\n```sh\n{code}make wipe  # never on the live one\n```\n"),
    )]);
    write(&home, &["--only", "reference"]);
    assert!(home.read("shop/CLAUDE.md").contains("```sh\nmake wipe  # never on the live one\n```"));
    assert!(home.read("shop/.claude/reference/building.md").contains(&code));
}

#[test]
fn links_are_rewritten_and_their_headings_stay() {
    let main = format!(
        "# Shop\n\n## Pressing\n\nThe [guide](docs/a%20b.md#top) and [more](#vats).\n\n### Vats\n\n{}\n### Taps\n\n{}",
        facts("vat", 9),
        facts("tap", 3)
    );
    let home = project(&[("CLAUDE.md", &main), ("docs/a b.md", ""), ("README.md", "[Taps](CLAUDE.md#taps)")]);
    let trim = write(&home, &["--only", "reference"]);
    assert!(trim["changes"][0]["message"].as_str().unwrap().contains("rewrites 2 links"));
    assert!(
        home.read("shop/.claude/reference/pressing.md")
            .contains("[guide](../../docs/a%20b.md#top) and [more](../../CLAUDE.md#vats)")
    );
    assert!(["### Vats", "### Taps"].iter().all(|heading| home.read("shop/CLAUDE.md").contains(heading)));
}

#[test]
fn generated_text_is_untouched() {
    let block = format!("<!-- gen:start -->\n## Weather\n\n{}<!-- gen:end -->\n", facts("cloud", 12));
    let whole = format!("<!-- Generated by a script. Do not edit. -->\n## Tides\n\n{}", facts("wave", 12));
    let home = project(&[
        ("CLAUDE.md", &format!("# Shop\n\n## Crates\n\n{}\n{block}", facts("crate", 12))),
        (".claude/rules/tides.md", &whole),
    ]);
    write(&home, &["--target", &least(&home)]);
    assert!(home.read("shop/CLAUDE.md").ends_with(&block));
    assert_eq!(home.read("shop/.claude/rules/tides.md"), whole);
}

#[test]
fn text_leaves_agents_md_only_with_a_word_and_for_a_place_that_other_tools_read() {
    let home = project(&[
        ("CLAUDE.md", "@AGENTS.md\n"),
        ("AGENTS.md", &format!("# Shop\n\n## TypeScript\n\n{}", facts("type", 12))),
        SOURCE,
    ]);
    let trim = write(&home, &["--target", &least(&home)]);
    assert!(trim["changes"][0]["message"].as_str().unwrap().contains("other tools read"));
    assert!(home.read("shop/AGENTS.md").contains("`docs/agents/typescript.md`"));
}

#[test]
fn shared_text_stays_shared_and_private_text_private() {
    let text = format!("# Shop\n\n## Crates\n\n{}\n## Git\n\nNever push.\n", facts("crate", 12));
    let home = project(&[
        (".gitignore", ".claude/\n"),
        ("CLAUDE.md", &text),
        ("CLAUDE.local.md", &text.replace("crate", "secret plan")),
    ]);
    write(&home, &["--only", "reference"]);
    assert!(home.read("shop/docs/agents/crates.md").contains("The crate"));
    assert!(home.read(".claude/reference/crates.md").contains("secret plan"));
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_an_edit_out_of_the_project() {
    let home = project(&[(".claude/rules/crates.md", &format!("# Crates\n\n{}", facts("crate", 12)))]);
    let outside = home.write("elsewhere/notes.md", format!("# Notes\n\n## Tides\n\n{}", facts("wave", 12)));
    std::os::unix::fs::symlink(&outside, home.path("shop/CLAUDE.md")).unwrap();
    std::os::unix::fs::symlink(home.path("elsewhere"), home.path("shop/.claude/reference")).unwrap();
    assert_eq!(ids(&home.run(&["trim", "--target", "0", "--json"]).json()["changes"]), [""; 0]);
}

#[test]
fn an_exact_repeat_is_the_only_deletion() {
    let order = "Run the whole suite before each commit, and fix whatever fails before you ask for a review.\n";
    let home = project(&[
        ("CLAUDE.md", &format!("# Shop\n\n{order}")),
        (".claude/rules/work.md", &format!("# Work\n\n{order}\nBe brief.\n")),
    ]);
    assert_eq!(write(&home, &[])["changes"][0]["kind"], "drop_repeat");
    assert_eq!(home.read("shop/.claude/rules/work.md"), "# Work\n\nBe brief.\n");
}

#[test]
fn finished_work_leaves_the_memory_index_and_the_users_notes_do_not() {
    let home = Home::new();
    let memory = format!("{}/memory", home.project_store());
    let lasting = "- [Tone](tone.md) — Says done only when it is done\n- [Port](port.md) — Not merged yet\n";
    let finished: String =
        (1..9).map(|number| format!("- Invoice export {number} shipped in March, with its tests\n")).collect();
    home.write(format!("{memory}/MEMORY.md"), format!("{lasting}{finished}"));
    home.write(format!("{memory}/tone.md"), "---\ntype: feedback\n---\nBe brief.\n");
    home.write(format!("{memory}/port.md"), "---\ntype: project\n---\nUnder way.\n");
    write(&home, &["--only", "memory"]);
    assert!(
        home.read(format!("{memory}/MEMORY.md")).starts_with(&format!("{lasting}- [Finished work](finished-work.md)"))
    );
    assert_eq!(home.read(format!("{memory}/finished-work.md")), finished);
}
