//! The manual's examples are what the program prints, and its links lead somewhere.
//!
//! A `console` block holds commands after `$ ` and their output, in which a line of `...` stands for any lines.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::support::{Home, Run};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    paths.chain([Path::new(ROOT).join("README.md")]).map(read).collect()
}

/// A home that holds the samples as a fresh clone would, out of reach of any CLAUDE.md above the real one.
pub(crate) fn fresh_clone() -> Home {
    let home = Home::with_steady_path();
    home.write("clone/.git/HEAD", "ref: refs/heads/main\n");
    for entry in WalkDir::new(Path::new(ROOT).join("sample-sessions")).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let relative = entry.path().strip_prefix(ROOT).unwrap();
            home.write(Path::new("clone").join(relative), fs::read(entry.path()).unwrap());
        }
    }
    home
}

pub(crate) fn run(home: &Home, line: &str) -> Run {
    let clone = home.path("clone");
    let words = shlex::split(&line.replace("$PWD", clone.to_str().unwrap())).unwrap();
    let words: Vec<&str> = words.iter().map(String::as_str).filter(|word| *word != "\n").collect();
    let program = words.iter().position(|word| *word == "ctxplan").unwrap_or_else(|| panic!("{line} is not ours"));
    let mut command = home.command(&words[program + 1..]);
    command.env("HOME", home.path("home")).envs(words[..program].iter().filter_map(|word| word.split_once('=')));
    command.current_dir(clone).output().unwrap().into()
}

#[cfg(unix)]
fn fits(expected: &[&str], printed: &[&str]) -> bool {
    match expected.split_first() {
        None => printed.is_empty(),
        Some((first, rest)) if first.trim() == "..." => (0..=printed.len()).any(|skip| fits(rest, &printed[skip..])),
        Some((first, rest)) => printed.first() == Some(first) && fits(rest, &printed[1..]),
    }
}

#[cfg(unix)]
#[test]
fn every_example_is_real_output() {
    let home = fresh_clone();
    let (mut examples, mut faults) = (0, Vec::new());
    for (path, text) in pages() {
        let blocks = text.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let example = example.replace("\\\n", " ");
            let (line, expected) = example.split_once('\n').unwrap_or((&example, ""));
            let run = run(&home, line);
            let expected: Vec<&str> = expected.trim_end().lines().collect();
            let with_notices = run.stdout.clone() + &run.stderr;
            if ![&run.stdout, &with_notices].iter().any(|out| fits(&expected, &out.lines().collect::<Vec<_>>())) {
                faults.push(format!("{}: `{line}` prints\n{with_notices}", path.display()));
            }
            examples += 1;
        }
    }
    assert!(examples > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_link_leads_to_a_file() {
    for (path, text) in pages() {
        for event in pulldown_cmark::Parser::new(&text) {
            use pulldown_cmark::{Event, Tag};
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else { continue };
            let target = dest_url.split('#').next().unwrap();
            assert!(target.contains("://") || path.parent().unwrap().join(target).exists(), "{path:?}: {target}");
        }
    }
}

#[test]
fn the_readme_shows_the_chart_of_its_sample() {
    let home = fresh_clone();
    let drawn = run(&home, "ctxplan profile sample-sessions/two-compactions.jsonl --chart profile.svg");
    assert_eq!(drawn.code, 0, "{drawn:?}");
    let (chart, kept) = (fs::read(home.path("clone/profile.svg")).unwrap(), Path::new(ROOT).join("docs/profile.svg"));
    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        fs::write(&kept, &chart).unwrap();
    }
    assert!(
        fs::read(kept).unwrap() == chart,
        "docs/profile.svg is out of date; run this test with INSTA_UPDATE=always"
    );
}

#[test]
fn the_configuration_page_names_every_fact() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/configuration.md")).unwrap();
    for file in ["compaction", "startup", "client_text"].map(|name| format!("src/agents/claude/facts/{name}.toml")) {
        let facts: toml::Table = fs::read_to_string(Path::new(ROOT).join(file)).unwrap().parse().unwrap();
        let unnamed: Vec<&String> = facts.keys().filter(|name| !page.contains(&format!("`{name}`"))).collect();
        assert!(unnamed.is_empty(), "docs/configuration.md lacks {unnamed:?}");
    }
}
