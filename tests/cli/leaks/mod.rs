//! No output shows a secret or a control character, and none shows anything of the user's under `--redact`.
//!
//! Each case plants a secret and a marker in every text field of a set-up, and runs every command and flag that the
//! parser has. For more cases: `PROPTEST_CASES=50 FUZZ_SEED=7 cargo test --test cli leaks::`.

mod codex;
mod commands;
mod set_up;

use std::fs;

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Home, Run, seeded};
use set_up::{OUTPUTS, SetUp};

/// Ordinary words, which the source holds too, but which ctxplan never prints by itself.
const MARKERS: [&str; 3] = ["upheaval", "specimen", "namesake"];
const SECRET_FORMS: [&str; 6] =
    ["DB_PASSWORD=§", "--token §", "postgres://app:§@db", "Authorization: Bearer §", "ghp_§", "密码是§"];
const CONTROLS: [char; 4] = ['\u{1b}', '\u{7}', '\u{202e}', '\u{2066}'];

#[derive(Clone, Debug)]
struct Plant {
    marker: &'static str,
    secret: String,
    form: &'static str,
    control: char,
    comes_first: bool,
}

impl Plant {
    fn text(&self) -> String {
        format!("{}{} {} ", self.marker, self.control, self.form.replace('§', &self.secret))
    }

    /// The one place where a secret may stand: a hook gives the model a pin as it was typed.
    fn as_pinned(&self) -> String {
        format!("1. \"{}\"", self.text().replace(self.control, "").trim())
    }

    fn within(&self, text: &str) -> String {
        if self.comes_first { format!("{}{text}", self.text()) } else { format!("{text} {}", self.text()) }
    }
}

fn plant() -> impl Strategy<Value = Plant> {
    let secret = "([A-Z][0-9][b-dfghj-np-t][0-9]){6}";
    (select(&MARKERS[..]), secret, select(&SECRET_FORMS[..]), select(&CONTROLS[..]), any::<bool>())
        .prop_map(|(marker, secret, form, control, comes_first)| Plant { marker, secret, form, control, comes_first })
}

/// All that a run printed or wrote.
fn output(home: &Home, run: &Run) -> String {
    let mut output = format!("{}\n{}", run.stdout, run.stderr);
    for file in fs::read_dir(home.path(OUTPUTS)).unwrap().map(|entry| entry.unwrap().path()) {
        if file.is_dir() {
            fs::remove_dir_all(file).unwrap();
        } else {
            output += &fs::read_to_string(&file).unwrap();
            fs::remove_file(file).unwrap();
        }
    }
    output
}

fn around<'a>(output: &'a str, wanted: &str) -> Option<&'a str> {
    let at = output.to_ascii_lowercase().find(&wanted.to_ascii_lowercase())?;
    Some(&output[output.floor_char_boundary(at.saturating_sub(100))..output.ceil_char_boundary(at + 40)])
}

fn leaks(plant: &Plant, output: &str, is_redacted: bool) -> Vec<String> {
    // Half of a secret is a leak too.
    let (head, tail) = (&plant.secret[..8], &plant.secret[plant.secret.len() - 8..]);
    let mut unwanted = vec![head.to_owned(), tail.to_owned(), plant.control.to_string()];
    unwanted.push(format!("\\u{:04x}", u32::from(plant.control)));
    unwanted.extend(is_redacted.then(|| plant.marker.to_owned()));
    unwanted.iter().filter_map(|text| around(output, text)).map(|place| format!("{place:?}")).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(2) })]

    #[test]
    fn nothing_leaks_from_any_command(plant in plant()) {
        let set_up = SetUp::new(&plant);
        let (mut faults, mut marked_runs) = (Vec::new(), 0);
        for command in commands::all(&set_up) {
            let mut has_run = false;
            for (mut args, input) in command.invocations {
                for is_redacted in [false, true] {
                    args.extend(is_redacted.then(|| "--redact".to_owned()));
                    let run = set_up.run(&args, &input);
                    let mut output = output(&set_up.home, &run);
                    if args == ["hook"] {
                        output = output.replace(&plant.as_pinned(), "");
                    }
                    has_run |= run.code != 2 && !run.stdout.is_empty();
                    marked_runs += usize::from(output.contains(plant.marker));
                    faults.extend(leaks(&plant, &output, is_redacted).iter().map(|leak| format!("{args:?}: {leak}")));
                }
            }
            prop_assert!(has_run, "`{}` never ran: give `commands::samples` a value that it takes", command.name);
        }
        for entry in set_up.home.cached() {
            let stored = String::from_utf8_lossy(&fs::read(entry).unwrap()).into_owned();
            faults.extend(around(&stored, &plant.secret[..8]).map(|leak| format!("the cache: {leak:?}")));
        }
        prop_assert!(faults.is_empty(), "{} leaks:\n{}", faults.len(), faults[..faults.len().min(9)].join("\n"));
        prop_assert!(marked_runs > 100, "the marker reached only {marked_runs} outputs");
    }
}
