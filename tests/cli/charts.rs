//! `--chart`.

use std::fs;
use std::process::Command;

use crate::support::Home;
use crate::support::session::Session;

fn compacted_session(home: &Home, first_prompt: &str) -> String {
    let mut session = Session::new(home);
    session.prompt(first_prompt).read("src/pay.rs", &"let total = 0;\n".repeat(2000));
    session.context = 360_000;
    session.reply("Read.").compact("auto", "The work so far.").reply("Carrying on.");
    session.rule(".claude/rules/pay.md", &["src/pay/**"], "Round each line.");
    for name in ["a", "b", "c", "d", "e", "f"] {
        session.read(&format!("docs/{name}.md"), "Notes.");
    }
    session.reply("Done.").save(home)
}

/// The words of a command's chart, which must be well-formed SVG.
fn chart_text(home: &Home, args: &[&str]) -> String {
    let run = home.run(&[args, &["--chart", "chart.svg"]].concat());
    assert_eq!(run.code, 0, "{args:?}: {}", run.stderr);
    let svg = fs::read_to_string(home.path("shop/chart.svg")).unwrap();
    let document = resvg::usvg::roxmltree::Document::parse(&svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| node.text()).map(str::trim).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_chart_states_its_finding() {
    let home = Home::new();
    home.write("shop/CLAUDE.md", "Round each line, then add them.\n".repeat(100));
    compacted_session(&home, "Fix the rounding");
    let expected: [(&[&str], &[&str]); 7] = [
        (&["review"], &["Where it went", "startup"]),
        (&["whatif", "--set", "autoCompactWindow=1M"], &["recorded", "Compactions 1 → 0"]),
        (&["profile"], &["Context peaked at 360k", "360k → 30k", "auto-compaction at 3", "file reads", "measured"]),
        (&["profile", "--all"], &["1 session", "Largest items"]),
        (&["plan"], &["loses 1 rule", ".claude/rules/pay.md", "estimated"]),
        (&["budget"], &["before the first message", "CLAUDE.md", "counted"]),
        (&["tune"], &["current 400k: $", "Automatic compactions", "Estimated"]),
    ];
    for (args, phrases) in expected {
        let text = chart_text(&home, args);
        phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "{args:?} lacks {phrase}:\n{text}"));
    }
}

#[test]
fn the_budget_is_drawn_along_history_and_against_a_revision() {
    let home = Home::new();
    let git = |args: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=dev", "-c", "user.email=dev@example.com"]).args(args);
        assert!(git.current_dir(home.path("shop")).env("HOME", home.path("")).output().unwrap().status.success());
    };
    git(&["init"]);
    for (lines, subject) in [(10, "Start"), (400, "Paste the handbook")] {
        home.write("shop/CLAUDE.md", "Round each line, then add them.\n".repeat(lines));
        git(&["add", "CLAUDE.md"]);
        git(&["commit", "-m", subject]);
    }
    let history = chart_text(&home, &["budget", "--history"]);
    assert!(history.contains("went from") && history.contains("Paste the handbook"), "{history}");
    let difference = chart_text(&home, &["budget", "--against", "HEAD~1"]);
    assert!(difference.contains("grew by") && difference.contains("CLAUDE.md\n+"), "{difference}");
}

#[test]
fn markup_and_control_characters_stay_text() {
    let home = Home::new();
    compacted_session(&home, "修复 </text><script>&\u{1b}\u{0}\u{ffff} it");
    assert!(chart_text(&home, &["profile"]).contains("修复 </text><script>& it"));
}

#[test]
fn a_session_without_calls_still_has_charts() {
    let home = Home::new();
    Session::new(&home).prompt("Hello").save(&home);
    assert!(chart_text(&home, &["profile"]).contains("no call yet"));
    assert!(chart_text(&home, &["plan"]).contains("Now"));
}

#[test]
fn a_long_session_is_thinned() {
    let home = Home::new();
    let mut session = Session::new(&home);
    session.prompt("Count");
    for call in 0..6000 {
        session.context = if call == 4321 { 350_000 } else { 20_000 + call * 10 };
        session.reply("Next.");
    }
    session.save(&home);
    assert!(chart_text(&home, &["profile"]).contains("peaked at 350k"));
    assert!(fs::metadata(home.path("shop/chart.svg")).unwrap().len() < 100_000);
}

#[test]
fn a_png_has_its_title_drawn() {
    let home = Home::new();
    compacted_session(&home, "Fix the rounding");
    assert_eq!(home.run(&["profile", "--chart", "chart.PNG"]).code, 0);
    let picture = resvg::tiny_skia::Pixmap::load_png(home.path("shop/chart.PNG")).unwrap();
    assert_eq!(picture.width(), 1920);
    let title = &picture.pixels()[..1920 * 100];
    assert!(title.iter().filter(|pixel| pixel.red() < 64).count() > 2000);
}

#[test]
fn another_extension_is_refused_and_nothing_is_replaced() {
    let home = Home::new();
    let transcript = compacted_session(&home, "Fix the rounding");
    let before = fs::read(&transcript).unwrap();
    let run = home.run(&["profile", "--chart", &transcript]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains(".svg or .png"), "{}", run.stderr);
    assert_eq!(fs::read(&transcript).unwrap(), before);
}
