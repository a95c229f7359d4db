//! What `--help` shows. Every command accepts all the common options, but lists only those that affect it.

use clap::builder::{PossibleValuesParser, StyledStr};
use clap::{Arg, Command, CommandFactory};

use super::Cli;

/// Each job's commands, with the ids of their common options. `format=` gives the formats beyond text and JSON.
const JOBS: [(&str, &[(&str, &str)]); 5] = [
    (
        "Check and trim before a session",
        &[
            ("budget", "json format=markdown agent claude_dir model window tokenizer redact verbose"),
            ("trim", "json claude_dir model tokenizer redact verbose"),
            ("audit", "json format=github agent claude_dir model tokenizer redact verbose"),
            ("undo", "json claude_dir redact verbose"),
            ("explain", "json format=markdown"),
        ],
    ),
    (
        "Understand a full session",
        &[
            ("profile", "json agent claude_dir model window tokenizer redact verbose no_cache"),
            ("report", "json agent claude_dir model window tokenizer lang redact no_cache"),
            ("sessions", "json format=csv agent claude_dir window redact verbose no_cache"),
            ("count", "json agent claude_dir model tokenizer redact"),
        ],
    ),
    (
        "Keep your words through compactions",
        &[
            ("plan", "json agent claude_dir model window tokenizer lang redact verbose"),
            ("pin", "json claude_dir redact"),
            ("unpin", "json claude_dir redact"),
            ("recall", "json agent claude_dir model tokenizer redact"),
            ("setup", "json claude_dir redact"),
            ("hook", "json claude_dir model tokenizer lang redact"),
            ("statusline", "claude_dir window redact"),
        ],
    ),
    (
        "Spend less",
        &[
            ("review", "json format=csv agent claude_dir model window tokenizer redact verbose no_cache"),
            ("whatif", "json agent claude_dir model window tokenizer redact verbose no_cache"),
            ("tune", "json format=csv agent claude_dir model window tokenizer redact verbose no_cache"),
        ],
    ),
    (
        "Get started",
        &[
            ("demo", "json model window tokenizer lang redact verbose"),
            ("completions", ""),
            ("man", ""),
            ("schema", ""),
        ],
    ),
];
const WITHOUT_A_COMMAND: &str = "json agent claude_dir model window tokenizer redact verbose no_cache";

/// The program as its help describes it. It is built only when help is asked for.
pub(super) fn described() -> Command {
    let mut program = Cli::command();
    let common: Vec<Arg> = program.get_arguments().filter(|option| option.is_global_set()).cloned().collect();
    let template = format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{}", listing(&program).ansi());
    for &(name, relevant) in JOBS.iter().flat_map(|(_, commands)| *commands) {
        let options = common.iter().map(|option| narrowed(option.clone(), relevant));
        program = program.mut_subcommand(name, |command| command.args(options));
    }
    program.mut_args(|option| narrowed(option, WITHOUT_A_COMMAND)).help_template(template + "{options}{after-help}")
}

fn narrowed(option: Arg, relevant: &'static str) -> Arg {
    let mut entries = relevant.split(' ').map(|entry| entry.split_once('=').unwrap_or((entry, "")));
    match entries.find(|(id, _)| option.get_id() == id) {
        None => option.hide(true),
        Some((_, "")) => option,
        Some((_, format)) => option.value_parser(PossibleValuesParser::new(["text", "json", format])),
    }
}

/// The commands under their jobs, and the heading of the options.
fn listing(program: &Command) -> StyledStr {
    let (heading, name_style) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut text = String::new();
    for (job, commands) in JOBS {
        text += &format!("{heading}{job}:{heading:#}\n");
        for (name, _) in commands {
            let about = program.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
            text += &format!("  {name_style}{name:11}{name_style:#}  {about}\n");
        }
        text.push('\n');
    }
    format!("{text}{heading}Options:{heading:#}\n").into()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_command_has_a_job_and_names_real_options() {
        let program = Cli::command();
        let listed = || JOBS.iter().flat_map(|(_, commands)| *commands);
        let names: BTreeSet<&str> = listed().map(|(name, _)| *name).collect();
        assert_eq!(names, program.get_subcommands().map(Command::get_name).collect());
        for entry in listed().flat_map(|(_, options)| options.split_whitespace()) {
            let id = entry.split('=').next().unwrap();
            assert!(program.get_arguments().any(|option| option.get_id() == id), "{entry}");
        }
    }
}
