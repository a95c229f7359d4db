//! Mending a memory index that overflows.

use super::*;
use crate::support::snapshot;

/// An index with an entry for each note, of which `is_feedback` gives the type.
fn remembering(count: usize, remark: &str, is_feedback: impl Fn(usize) -> bool) -> (Home, Vec<String>) {
    let home = project(&[]);
    let entry = |number: usize| {
        let kind = if is_feedback(number) { "feedback" } else { ["project", "reference"][number % 2] };
        home.write(memory(&home, &format!("n{number}.md")), format!("---\ntype: {kind}\n---\nFact {number}.\n"));
        format!("- [Note {number}](n{number}.md) — {kind}{remark}")
    };
    let entries: Vec<String> = (0..count).map(entry).collect();
    home.write(memory(&home, "MEMORY.md"), format!("# Memory\n\n{}\n", entries.join("\n")));
    (home, entries)
}

fn memory(home: &Home, name: &str) -> String {
    format!("{}/memory/{name}", home.project_store())
}

/// The index, which must load whole, and the further indexes that it points to.
#[track_caller]
fn indexes(home: &Home) -> (String, String) {
    let audit = home.json(&["audit", "--fail-on", "error"]);
    assert!(
        !list(&audit["findings"]).iter().any(|it| it["rule"] == "orphan-note" || it["rule"] == "dead-link"),
        "{audit:#}"
    );
    let index = home.read(memory(home, "MEMORY.md"));
    let names = index.lines().filter_map(|line| line.split_once("](index-")?.1.split(')').next());
    let further = names.map(|name| home.read(memory(home, &format!("index-{name}")))).collect();
    (index, further)
}

#[test]
fn feedback_stays_and_other_entries_move_behind_a_line_that_loads() {
    // With the longer remark, the cap on characters is met first.
    for remark in [String::new(), " and so on".repeat(11)] {
        let (home, entries) = remembering(252, &remark, |number| number * 155 % 252 < 155 || number == 251);
        let before = snapshot(&home);
        assert_eq!(home.json(&[])["next_step"]["command"], "ctxplan trim --only memory");
        let trim = write(&home, &["--only", "memory"]);
        let (index, further) = indexes(&home);
        for entry in &entries {
            let places = [&index, &further].map(|text| text.lines().filter(|line| line == entry).count());
            assert!(places == [1, 0] || (places == [0, 1] && !entry.contains("feedback")), "{entry}: {places:?}");
        }
        assert!(list(&trim["unloaded"]).iter().any(|text| text["returns"] == "pointer"));
        assert_eq!(ids(&home.json(&["trim", "--only", "memory"])["changes"]), [""; 0]);
        home.json(&["undo"]);
        assert_eq!(snapshot(&home), before);
    }
}

#[test]
fn an_entry_is_known_however_it_is_written() {
    let forms: [fn(usize) -> String; 4] = [
        |number| format!("  - [Note](n{number}.md)"),
        |number| format!(" - [Note](n{number}.md)"),
        |number| format!("- `n{number}.md`: a note"),
        |number| format!("[[n{number}]] is a note"),
    ];
    for form in forms {
        let (home, _) = remembering(252, "", |number| number >= 97);
        let entries: Vec<String> = (0..252).map(form).collect();
        home.write(memory(&home, "MEMORY.md"), format!("- All\n{}\n", entries.join("\n")));
        write(&home, &["--only", "memory"]);
        let (index, further) = indexes(&home);
        assert!(entries[97..].iter().all(|entry| index.contains(entry)) && further.contains(&entries[0]), "{index}");
    }
}

#[test]
fn more_feedback_than_fits_gets_a_further_index_too() {
    let (home, entries) = remembering(230, "", |_| true);
    home.json(&["audit", "--fix", "--unsafe-fixes"]);
    let (index, further) = indexes(&home);
    assert!(index.contains(&entries[0]) && further.contains(&entries[229]) && index.contains("before you start"));
}

#[test]
fn an_index_of_headings_tables_and_text_parts_between_its_blocks() {
    let (home, entries) = remembering(90, "", |number| number % 3 == 0);
    let rows: String = entries.iter().map(|entry| format!("| {} |\r\n", &entry[2..])).collect();
    let diary: String =
        (0..60).map(|day| format!("## Day {day}\r\n\r\n- Pressed {day}\r\n  - and rinsed {day}\r\n\r\n")).collect();
    home.write(
        memory(&home, "MEMORY.md"),
        format!("# Memory\r\n\r\n{diary}## Notes\r\n\r\n| Note |\r\n|---|\r\n{rows}"),
    );
    write(&home, &["--only", "memory"]);
    let (index, further) = indexes(&home);
    assert!(index.contains("## Notes\r\n\r\n| Note |\r\n|---|\r\n| [Note 0]"), "{index}");
    assert!(further.contains("| Note |\r\n|---|\r\n| [Note 2]"), "{further}");
    for day in diary.split_inclusive("\r\n\r\n## ").map(|day| day.trim_matches(['#', ' ', '\r', '\n'])) {
        assert!(index.contains(day) != further.contains(day), "{day}");
    }
}

#[test]
fn a_repository_cannot_choose_the_folder_that_is_written() {
    let (home, _) = remembering(230, "", |_| false);
    let folder = home.path("Documents");
    std::fs::rename(home.path(memory(&home, "")), &folder).unwrap();
    let setting = serde_json::json!({"autoMemoryDirectory": folder}).to_string();
    for file in ["shop/.claude/settings.json", "shop/.claude/settings.local.json"] {
        home.write(file, &setting);
        crate::support::commit(&home);
        assert_eq!(home.json(&["trim", "--only", "memory", "--write"])["written"], false, "{file}");
        std::fs::remove_file(home.path(file)).unwrap();
    }
    home.write(".claude/settings.json", &setting);
    write(&home, &["--only", "memory"]);
}
