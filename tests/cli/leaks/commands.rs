//! Every command with each of its flags and values, as the parser's own help lists them.

use super::set_up::{OUTPUTS, SetUp};

/// One would start a browser and one never ends. The others are given to every run or show only the help.
const NOT_TRIED: [&str; 7] = ["--open", "--watch", "--help", "--version", "--redact", "--verbose", "--json"];

pub(super) struct Command {
    pub(super) name: String,
    /// Arguments, and what goes to standard input.
    pub(super) invocations: Vec<(Vec<String>, String)>,
}

/// A flag or an operand.
struct Parameter {
    flag: Option<String>,
    /// Empty for a flag that takes none.
    values: Vec<String>,
    is_required: bool,
}

impl Parameter {
    fn spellings(&self) -> Vec<Vec<String>> {
        let with = |value: &String| self.flag.iter().chain([value]).cloned().collect();
        if self.values.is_empty() {
            vec![Vec::from_iter(self.flag.clone())]
        } else {
            self.values.iter().map(with).collect()
        }
    }
}

pub(super) fn all(set_up: &SetUp) -> Vec<Command> {
    set_up.home.commands().iter().map(String::as_str).chain([""]).map(|name| command(name, set_up)).collect()
}

fn command(name: &str, set_up: &SetUp) -> Command {
    let start: Vec<String> = name.split_whitespace().map(str::to_owned).collect();
    let help = set_up.run(&[start.clone(), vec!["--help".to_owned()]].concat(), "").stdout;
    let (required, optional): (Vec<_>, Vec<_>) =
        parameters(name, &help, set_up).into_iter().partition(|it| it.is_required);
    let base = [start.clone(), required.iter().map(|operand| operand.values[0].clone()).collect()].concat();
    let mut lines = vec![base.clone()];
    lines.extend(required.iter().flat_map(Parameter::spellings).map(|words| [start.clone(), words].concat()));
    let additions = optional.iter().flat_map(Parameter::spellings).chain(switch_pairs(&optional, set_up));
    lines.extend(additions.map(|words| [base.clone(), words].concat()));
    lines.iter_mut().for_each(|line| line.push("--verbose".to_owned()));
    let inputs = set_up.inputs();
    let mut invocations: Vec<_> = lines.into_iter().map(|line| (line, inputs[0].clone())).collect();
    let reads_input = help.contains("standard input");
    invocations.extend(inputs.into_iter().filter(|_| reads_input).map(|input| (base.clone(), input)));
    invocations.push((base, String::new()));
    Command { name: name.to_owned(), invocations }
}

fn parameters(command: &str, help: &str, set_up: &SetUp) -> Vec<Parameter> {
    let own = ["Arguments:", "Options:"].into_iter().flat_map(|heading| entries(section(help, heading)));
    // The common options are the same everywhere, so the command that prints most tries their values.
    let is_tried =
        |entry: &String| command == "report" || entry.starts_with("--format") || entry.starts_with("--agent");
    let common = entries(section(help, "Common options:")).into_iter().filter(is_tried);
    own.chain(common).filter_map(|entry| parameter(&entry, set_up)).collect()
}

/// A switch changes what is reported, so it is tried in each form of output and with each operand.
fn switch_pairs(parameters: &[Parameter], set_up: &SetUp) -> Vec<Vec<String>> {
    let switches = parameters.iter().filter(|it| it.values.is_empty()).flat_map(Parameter::spellings);
    let companions = parameters.iter().filter(|it| it.flag.as_deref().is_none_or(|flag| flag == "--format"));
    let mut companions: Vec<Vec<String>> = companions.flat_map(Parameter::spellings).collect();
    companions.retain(|words| !words.contains(&set_up.planted));
    let pairs = |switch: Vec<String>| companions.iter().map(move |words| [switch.clone(), words.clone()].concat());
    switches.flat_map(pairs).collect()
}

/// The indented lines under a heading.
fn section<'a>(help: &'a str, heading: &str) -> &'a str {
    let rest = help.split_once(&format!("\n{heading}\n")).map_or("", |(_, rest)| rest);
    let lines = rest.split_inclusive('\n').take_while(|line| line.starts_with([' ', '\n']));
    &rest[..lines.map(str::len).sum()]
}

/// Each parameter with its description, on one line.
fn entries(section: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in section.lines() {
        let indent = line.len() - line.trim_start().len();
        match entries.last_mut() {
            Some(entry) if indent > 6 || line.trim().is_empty() => *entry += &format!(" {}", line.trim()),
            _ => entries.push(line.trim().to_owned()),
        }
    }
    entries
}

fn parameter(entry: &str, set_up: &SetUp) -> Option<Parameter> {
    let is_syntax = |word: &&str| word.starts_with(['-', '<']) || (word.starts_with('[') && !word.contains(':'));
    let syntax: Vec<&str> = entry.split(' ').take_while(is_syntax).collect();
    let flag = syntax.iter().find(|word| word.starts_with("--")).map(|flag| flag.to_string());
    if flag.as_deref().is_some_and(|flag| NOT_TRIED.contains(&flag)) {
        return None;
    }
    let value_name = syntax.iter().find(|word| !word.starts_with('-'));
    let values = value_name.map_or_else(Vec::new, |name| {
        let name = name.trim_matches(['<', '>', '[', ']', '.']);
        let own = possible_values(entry).unwrap_or_else(|| samples(flag.as_deref(), name, set_up));
        own.into_iter().chain([set_up.planted.clone()]).collect()
    });
    Some(Parameter { is_required: flag.is_none() && entry.starts_with('<'), flag, values })
}

fn possible_values(entry: &str) -> Option<Vec<String>> {
    if let Some((_, list)) = entry.split_once("[possible values: ") {
        return Some(list.split(']').next()?.split(", ").map(str::to_owned).collect());
    }
    let (_, list) = entry.split_once("Possible values:")?;
    Some(list.split(" - ").skip(1).filter_map(|value| value.split([':', ' ']).next()).map(str::to_owned).collect())
}

/// Values that a parameter accepts. One that is not listed here gets only the planted text.
fn samples(flag: Option<&str>, value_name: &str, set_up: &SetUp) -> Vec<String> {
    let written = |name: &str| set_up.home.path(OUTPUTS).join(name).to_string_lossy().into_owned();
    let values: &[&str] = match (flag, value_name) {
        (Some("--chart"), _) => &[&written("chart.svg")],
        (Some("--output"), _) => &[&written("page.html")],
        (Some("--keep"), _) => &[&written(set_up.marker)],
        (Some("--drop"), _) => &["file:CLAUDE.md", &format!("skill:{}", set_up.planted)],
        (Some("--set"), _) => {
            &[&format!("skillOverrides.{}=off", set_up.planted), &format!("permissions.deny={}", set_up.planted)]
        }
        (Some("--cap"), _) => &[&format!("{}=1", set_up.planted), "Bash=1"],
        (Some("--only"), _) => &["reference", "advice"],
        (Some("--target"), _) => &["0"],
        (_, "SESSION" | "PATH") => return set_up.sessions.clone(),
        (_, "DIR") => &["."],
        (_, "FILE") => &["CLAUDE.md"],
        (_, "QUERY") => &[set_up.marker],
        (_, "REV") => &[set_up.marker],
        (_, "RULE") => &["stale-path"],
        (_, "SIZE") => &["100k"],
        (_, "N" | "LINE") => &["2"],
        (_, "WHEN") => &["2026-01-01"],
        _ => &[],
    };
    values.iter().map(|value| value.to_string()).collect()
}
