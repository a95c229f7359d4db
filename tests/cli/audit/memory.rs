//! The rules on the memory folder, its summary and the quiz.

use jiff::SignedDuration;
use serde_json::json;

use super::*;
use crate::support::session::Session;
use crate::support::{now, set_modified};

const INDEX: &str = "memory/MEMORY.md";
const NOTE: &str = "memory/a.md";

fn note(yaml: &str) -> String {
    format!("---\n{yaml}\n---\nBranch before you commit.\n")
}

#[test]
fn memory_index_overflow() {
    let index = |count, width: usize| lines(count, |number| format!("- {number:.<width$}"));
    let past = fires("memory-index-overflow", &[(INDEX, &index(205, 3))], "MEMORY.md:201", "first of 5 lines");
    assert_eq!((&past["severity"], &past["snippet"]["text"]), (&json!("error"), &json!("- 201")));
    fires("memory-index-overflow", &[(INDEX, &index(30, 997))], "MEMORY.md:26", "25,000 characters");
    let near = fires("memory-index-overflow", &[(INDEX, &index(190, 3))], "MEMORY.md:190", "near its cap");
    assert_eq!(near["severity"], "warning");
    silent("memory-index-overflow", &[(INDEX, &index(150, 3))]);
    // The cap counts characters, and these are 30,000 bytes.
    silent("memory-index-overflow", &[(INDEX, &lines(100, |_| "记".repeat(100)))]);
}

#[test]
fn memory_that_is_switched_off() {
    let off = (".claude/settings.json", r#"{"autoMemoryEnabled": false}"#);
    fires("memory-not-loaded", &[(INDEX, "- A fact"), off], "MEMORY.md:1", "autoMemoryEnabled");
    silent("memory-not-loaded", &[off]);
    silent("memory-not-loaded", &[(INDEX, "- A fact")]);
}

#[test]
fn memory_under_a_former_path() {
    let filed_under = |former: &str, worked_on: &[&str]| {
        let home = project(&[("src/a.ts", ""), ("src/b.ts", ""), ("../living/shop/README.md", "")]);
        let store = home.project_store().replace("-shop", &format!("-{}", former.replace('/', "-")));
        home.write(format!("{store}/memory/MEMORY.md"), "- A fact");
        let mut session = Session::new(&home);
        session.cwd = home.path(former).to_string_lossy().into_owned();
        session.prompt("Fix it.");
        worked_on.iter().for_each(|file| _ = session.edit(file));
        home.write(format!("{store}/{}.jsonl", session.id), session.text());
        home
    };
    finds(&filed_under("old/shop", &[]), "memory-not-loaded", "MEMORY.md:1", "former path");
    let renamed = filed_under("boutique", &["src/a.ts", "src/b.ts", "src/pay/money.ts"]);
    finds(&renamed, "memory-not-loaded", "MEMORY.md:1", "boutique");
    for other in ["blog", "living/shop"] {
        assert!(findings(&filed_under(other, &["posts/a.md"]), "memory-not-loaded").is_empty(), "{other}");
    }
}

#[test]
fn orphan_note() {
    fires("orphan-note", &[(INDEX, "- [B](b.md)"), ("memory/b.md", "B."), (NOTE, "A.")], "a.md:1", "MEMORY.md");
    let circle = project(&[(INDEX, "# Memory"), (NOTE, "[[b]]"), ("memory/b.md", "[[a]]")]);
    assert_eq!(findings(&circle, "orphan-note").len(), 2);
    let reached = [
        (INDEX, "- [A](a.md)\n- 部署见deploy.md\n- [Été](notes%20d'%C3%A9t%C3%A9.md)"),
        (NOTE, "See [[tax-rates|the rates]]."),
        ("memory/topics/tax_rates.md", "Twenty."),
        ("memory/deploy.md", "Fridays."),
        ("memory/notes d'été.md", "Fermé."),
        ("memory/archive/old.md", "Spent."),
    ];
    silent("orphan-note", &reached);
}

#[test]
fn dead_link() {
    let freeze = ("memory/deploy-freeze.md", "December.");
    fires("dead-link", &[(INDEX, "# Memory\n- [Freeze](deploy-freze.md)"), freeze], "MEMORY.md:2", "deploy-freeze.md");
    fires("dead-link", &[(NOTE, "See [[tax-rates]]."), freeze], "a.md:1", "tax-rates");
    let near_misses = "[[deploy-freeze#why]], [web](https://example.com/a.md), [guide](docs/guide.md), `[[code]]`\n\n\
        [[tabs]], [plan](../../plans/a.md)\n\n\
        [[a1]] (to write)\n\n[[a2]] (à écrire)\n\n[[a3]]（待写）\n\n## TODO\n- [Later](a4.md)";
    silent("dead-link", &[(INDEX, near_misses), freeze, ("memory/feedback_tabs.md", "Spaces.")]);
}

#[test]
fn a_note_may_link_to_a_memory_that_is_not_written_yet() {
    let cases = [(NOTE, "[[tax]]", "note"), (NOTE, "[Tax](tax.md)", "warning"), (INDEX, "[[tax]]", "warning")];
    for (file, link, severity) in cases {
        assert_eq!(fires("dead-link", &[(file, link)], ":1", "tax")["severity"], severity, "{link} in {file}");
    }
}

#[test]
fn oversize_note() {
    fires("oversize-note", &[(NOTE, &"word ".repeat(2001))], "a.md:1", "10,005 characters");
    silent("oversize-note", &[(NOTE, &"word ".repeat(1999))]);
}

#[test]
fn note_due_for_review() {
    let old = fires("note-due-for-review", &[(NOTE, &note("updated: 2020-03-02"))], "a.md:2", "2020-03-02");
    assert_eq!(old["remedy"], "keep");
    assert!(!old["help"].as_str().unwrap().contains("delete"));
    let today = now().to_string();
    silent("note-due-for-review", &[(NOTE, &note(&format!("updated: 2020-03-02\nreviewed: {}", &today[..10])))]);

    let home = project(&[(NOTE, "Undated.")]);
    assert!(findings(&home, "note-due-for-review").is_empty());
    set_modified(home.path(place(&home, NOTE)), now() - SignedDuration::from_hours(200 * 24));
    finds(&home, "note-due-for-review", "a.md:1", "200 days ago");
}

#[test]
fn promote_to_hook() {
    for yaml in ["status: active\nweight: 3", "statut: actif\npoids: ▰▰▰", "status: needs a hook\nweight: 4"] {
        let finding = fires("promote-to-hook", &[(NOTE, &note(yaml))], "a.md:3", "a reminder and not a block");
        for condition in ["serious", "detectable", "rare exceptions", "human override", "testable"] {
            assert!(finding["help"].as_str().unwrap().contains(condition), "{condition}");
        }
    }
    for yaml in ["weight: 2", "poids: ▰▰▱", "status: hook\nweight: 3", "statut: archivé\npoids: 3"] {
        silent("promote-to-hook", &[(NOTE, &note(yaml))]);
    }
}

#[test]
fn rule_without_test() {
    for yaml in ["status: active\nweight: 1", "statut: actif\npoids: ▰▰\ntest:"] {
        fires("rule-without-test", &[(NOTE, &note(yaml))], "a.md:3", "no test");
    }
    for yaml in ["weight: 2\ntest: Ask for a fix on main.", "type: project\nstatus: active", "weight: 0.8"] {
        silent("rule-without-test", &[(NOTE, &note(yaml))]);
    }
}

fn typed_notes() -> Home {
    project(&[
        ("CLAUDE.md", "Be brief."),
        (NOTE, &note("type: feedback\nweight: 2\ntest: Ask for a fix on main.")),
        ("memory/b.md", &note("metadata:\n  type: feedback")),
        ("memory/staging_port.md", "---\ntype: project\n---\nStaging listens on 8443.\n"),
        ("memory/c.md", "Be brief."),
    ])
}

#[test]
fn the_summary_counts_notes_by_type() {
    assert!(typed_notes().run(&["audit"]).stdout.contains("4 notes (2 feedback, 1 project, 1 untyped)"));
}

#[test]
fn the_quiz_has_each_test_and_one_question() {
    let home = typed_notes();
    let quiz = &audit(&home, &["--quiz"])["quiz"];
    assert_eq!(list(&quiz["situations"]).len(), 1);
    assert_eq!(quiz["question"]["answer"], "Staging listens on 8443.");
    let question = quiz["question"]["prompt"].as_str().unwrap();
    assert!(question.contains("staging port") && !question.contains("8443"), "{question}");
    let run = home.run(&["audit", "--quiz"]);
    assert_eq!(run.code, 0);
    assert!(run.stdout.contains("Ask for a fix on main.") && run.stdout.contains("staging port"), "{}", run.stdout);
}

#[test]
fn the_question_is_in_the_language_of_the_note() {
    for (text, words) in [("Le port de la recette est 8443.", "que sais-tu"), ("预发环境的端口是 8443。", "你记得")]
    {
        let report = audit(&project(&[(NOTE, text)]), &["--quiz"]);
        assert!(report["quiz"]["question"]["prompt"].as_str().unwrap().contains(words), "{report}");
    }
}
