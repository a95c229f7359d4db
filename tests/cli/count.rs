//! `ctxplan count`. The expected counts are ctok 1.3.0's, less its message frame.

use crate::support::{Home, list, notice_codes};

const TEXT: &str = "L’été dernier, Éloïse a reçu « deux œufs ».\n请运行测试。";
const V3: u64 = 29;
const V4_7: u64 = 31;

#[test]
fn standard_input_is_counted_when_no_file_is_named() {
    let home = Home::new();
    let report = home.run_with_input(&["count", "--json"], TEXT).json();
    assert_eq!(report["total"], V4_7);
    assert_eq!(report["files"][0]["path"], "-");
    assert!(home.run_with_input(&["count"], TEXT).stdout.starts_with(&format!("{V4_7} tokens, counted for claude-")));
    assert_eq!(home.json(&["count"])["total"], 0);
}

#[test]
fn the_model_chooses_the_vocabulary() {
    let home = Home::new();
    home.write("shop/a.md", TEXT);
    home.write(".claude/settings.json", r#"{"model": "claude-sonnet-4-6"}"#);
    assert_eq!(home.json(&["count", "a.md"])["total"], V3);
    assert_eq!(home.json(&["count", "a.md", "--model", "opus[1m]"])["total"], V4_7);
    assert_eq!(notice_codes(&home.json(&["count", "a.md", "--model", "claude-next"])), ["unknown-model"]);
}

#[test]
fn openai_vocabularies_serve_their_models_and_the_flag() {
    let home = Home::new();
    home.write("shop/a.md", "tiktoken is great!");
    for (flag, value, tokenizer) in [("--model", "gpt-5", "o200k"), ("--tokenizer", "cl100k", "cl100k")] {
        let report = home.json(&["count", "a.md", flag, value]);
        assert_eq!((report["tokenizer"].as_str(), report["total"].as_u64()), (Some(tokenizer), Some(6)));
    }
}

#[test]
fn a_file_saved_another_way_counts_the_same() {
    let home = Home::new();
    let marked = format!("\u{FEFF}{TEXT}");
    home.write("shop/bom $1.md", &marked);
    home.write("shop/crlf’.md", TEXT.replace('\n', "\r\n"));
    home.write("shop/宽.md", marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let report = home.json(&["count", "bom $1.md", "crlf’.md", "宽.md"]);
    assert!(list(&report["files"]).iter().all(|file| file["tokens"] == V4_7), "{report}");
    assert_eq!(report["total"], 3 * V4_7);
    assert_eq!(report["files"][2]["path"], *home.path("shop").join("宽.md").to_string_lossy());
}

#[test]
fn bad_files_among_good_ones_get_notices() {
    let home = Home::new();
    home.write("shop/a.md", TEXT);
    home.write("shop/latin.md", b"caf\xE9");
    let report = home.json(&["count", "gone.md", "a.md", "latin.md"]);
    assert_eq!(list(&report["files"]).len(), 2);
    assert_eq!(notice_codes(&report), ["unreadable-file", "invalid-encoding"]);
}

#[test]
fn nothing_readable_is_one_line_and_exit_2() {
    let run = Home::new().run(&["count", "."]);
    assert_eq!((run.code, run.stdout.as_str()), (2, ""));
    assert_eq!(run.stderr, "error: cannot count .: it is a folder, not a file\n");
}
