//! Pages, charts, pins and settings are replaced whole or not at all, and never over an input.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::PathBuf;
use std::process::Command;

use crate::support::session::Session;
use crate::support::{Home, Run};

/// Each kind of file with the command that writes it, a content that it accepts, and a word that it writes.
fn writers() -> Vec<(Home, Vec<&'static str>, PathBuf, &'static str)> {
    let pins = ".claude/ctxplan/pins/11111111-2222-4333-8444-555555555555.json";
    let long_text = "x".repeat(5000);
    let earlier_pins = format!(r#"{{"version": 1, "pins": [{{"text": "{long_text}"}}]}}"#);
    // It fits the limit of the failing write, and so does its backup, but not once it has the entries.
    let earlier_settings = format!(r#"{{"a": [{}0]}}"#, "0,".repeat(200));
    let kinds = [
        ("report -o page.html", "shop/page.html", "earlier", "<html"),
        ("profile --chart chart.svg", "shop/chart.svg", "earlier", "<svg"),
        ("pin Cents", pins, &earlier_pins, "Cents"),
        ("setup --write", ".claude/settings.json", &earlier_settings, "PreCompact"),
    ];
    let prepare = |(line, path, earlier, word): (&'static str, &str, &str, &'static str)| {
        let home = Home::new();
        Session::new(&home).prompt("Fix it").reply("Done.").save(&home);
        let path = home.write(path, earlier);
        (home, line.split(' ').collect(), path, word)
    };
    kinds.map(prepare).into()
}

/// With no file allowed past its first block. Unless its signal is ignored, the limit kills the program in mid-write.
fn run_with_full_disk(home: &Home, args: &[&str], is_killed: bool) -> Option<i32> {
    let own = home.command(args);
    let script = format!("{} ulimit -c 0; ulimit -f 1; exec \"$@\"", if is_killed { "" } else { "trap '' XFSZ;" });
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, "sh"]).arg(own.get_program()).args(own.get_args()).current_dir(home.path("shop"));
    shell.env_clear().envs(own.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.output().unwrap().status.code()
}

#[test]
fn a_write_that_fails_halfway_leaves_the_earlier_file() {
    for (is_killed, is_linked) in [(false, false), (true, false), (false, true), (true, true)] {
        for (home, args, path, _) in writers() {
            if is_linked {
                fs::hard_link(&path, home.path("twin")).unwrap();
            }
            let earlier = fs::read(&path).unwrap();
            let code = run_with_full_disk(&home, &args, is_killed);
            assert_eq!(code, if is_killed { None } else { Some(2) }, "{args:?}");
            assert_eq!(fs::read(&path).unwrap(), earlier, "{args:?}");
            let names = fs::read_dir(path.parent().unwrap()).unwrap().map(|entry| entry.unwrap().file_name());
            let drafts = names.filter(|name| name.to_string_lossy().starts_with('.') && name != ".git");
            assert!(is_killed || drafts.count() == 0, "{args:?} left its draft");
        }
    }
}

#[test]
fn links_owner_and_mode_are_kept() {
    for is_hard in [false, true] {
        for (home, args, path, word) in writers() {
            let real = home.path("dotfile").with_extension(path.extension().unwrap());
            fs::rename(&path, &real).unwrap();
            if is_hard { fs::hard_link(&real, &path) } else { symlink(&real, &path) }.unwrap();
            fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
            // Only root can give a file away; for anyone else the owner is their own.
            let _ = chown(&real, Some(1234), Some(1234));
            let before = real.metadata().unwrap();
            assert_eq!(home.run(&args).code, 0, "{args:?}");
            let after = real.metadata().unwrap();
            assert!(fs::read_to_string(&real).unwrap().contains(word), "{args:?}");
            assert_eq!((path.metadata().unwrap().ino(), path.is_symlink()), (after.ino(), !is_hard), "{args:?}");
            assert_eq!(
                (after.mode(), after.uid(), after.gid()),
                (before.mode(), before.uid(), before.gid()),
                "{args:?}"
            );
        }
    }
}

#[test]
fn extended_attributes_are_kept() {
    for (home, args, path, word) in writers() {
        xattr::set(&path, "user.shelf", b"top").expect("the temporary folder must take extended attributes");
        let earlier = path.metadata().unwrap().ino();
        assert_eq!(home.run(&args).code, 0, "{args:?}");
        assert!(fs::read_to_string(&path).unwrap().contains(word), "{args:?}");
        assert_eq!(xattr::get(&path, "user.shelf").unwrap().unwrap(), b"top", "{args:?}");
        assert_ne!(path.metadata().unwrap().ino(), earlier, "{args:?} wrote in place, which a kill can tear");
    }
}

#[test]
fn a_read_only_file_is_left_alone() {
    for (home, args, path, word) in writers() {
        fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
        let run = home.run(&args);
        assert!(run.code == 2 && run.stderr.contains("read-only"), "{run:?}");
        assert!(!fs::read_to_string(path).unwrap().contains(word));
    }
}

#[test]
fn new_pins_and_settings_are_private() {
    for (home, args, path, _) in writers().into_iter().skip(2) {
        fs::remove_file(&path).unwrap();
        assert_eq!(home.run(&args).code, 0);
        assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o600, "{args:?}");
    }
}

#[test]
fn no_chart_replaces_an_input() {
    let home = Home::new();
    let transcript = PathBuf::from(Session::new(&home).prompt("Fix it").reply("Done.").save(&home));
    let instructions = home.write("shop/CLAUDE.md", "Be brief.\n");
    let readers = [("profile", &transcript), ("plan", &transcript), ("tune", &transcript), ("budget", &instructions)];
    for (command, input) in readers {
        let (earlier, chart) = (fs::read(input).unwrap(), format!("{command}.svg"));
        fs::hard_link(input, home.path("shop").join(&chart)).unwrap();
        let run: Run = home.run(&[command, "--chart", &chart]);
        assert!(run.code == 2 && run.stderr.contains("that this command reads"), "{run:?}");
        assert_eq!(fs::read(input).unwrap(), earlier);
    }
}

#[test]
fn a_link_to_nothing_yet_is_followed() {
    let home = Home::new();
    symlink("../charts.svg", home.path("shop/chart.svg")).unwrap();
    assert_eq!(home.run(&["budget", "--chart", "chart.svg"]).code, 0);
    assert!(home.path("shop/chart.svg").is_symlink() && home.path("charts.svg").is_file());
}
