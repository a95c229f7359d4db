//! What an item is called, and what it is grouped under.

use super::contents::{ItemSubject, Tool, Topic};
use crate::model::shell::{self, ShellStep};
use crate::model::text::{CommandLine, FilePath, Name, Words, is_among};
use crate::model::{Message, paths};
use crate::read::event::server_of;
use crate::read::event::{ToolCall, Voice};

const LABEL_COLUMNS: usize = 100;
/// What only prepares the work, or belongs to the shell's grammar.
const PRELUDES: &str =
    "cd export echo printf set source sleep mkdir true for while until done elif fi case esac continue break exit";
const WITH_SUBCOMMANDS: &str =
    "git gh cargo go npm pnpm yarn bun npx bunx uv uvx mise make just mix docker kubectl dotnet poetry bundle deno";

/// The topic of a tool's use, with a label such as `Read src/pay.rs` or `Bash cargo test --all`.
pub(crate) fn describe(call: &ToolCall, project: &str) -> Topic {
    let topic = describe_group(call, project);
    let tool = Name::new(&call.name);
    let label = match (call.command(), call.parameters.topic()) {
        _ if call.file().is_some() => return topic,
        (Some(command), _) => message!("{} {}", tool, CommandLine::excerpt(command, LABEL_COLUMNS)),
        (None, Some(detail)) => message!("{} {}", tool, opening_words(detail)),
        (None, None) => return topic,
    };
    let command = call.command().filter(|_| label.ends_with('…')).map(CommandLine::new);
    Topic { label, command, ..topic }
}

/// Gives the topic a label that every use in the group shares, such as `cargo test`.
pub(super) fn describe_group(call: &ToolCall, project: &str) -> Topic {
    let name = Name::new(&call.name);
    let tool = Tool { server: server_of(&name).map(Name::new), name: name.into() };
    let (label, subject) = if let Some(path) = call.file() {
        let short = short_path(path, project);
        (message!("{} {}", tool.name, short), ItemSubject::File { path: path.to_owned(), short })
    } else if let Some(program) = call.command().map(program) {
        (program.clone(), ItemSubject::Program(program))
    } else {
        (tool.name.clone(), ItemSubject::None)
    };
    Topic { label, command: None, tool: Some(tool), subject }
}

pub(super) fn short_path(path: &str, project: &str) -> Message {
    FilePath::new(paths::short(path, project, "")).into()
}

/// The start of what the user typed.
pub(super) fn request(voice: &Voice) -> Option<Words> {
    match voice {
        Voice::Typed { words, .. } => Some(opening_words(words)),
        Voice::Command { name, arguments } => Some(opening_words(&format!("/{name} {arguments}"))),
        _ => None,
    }
}

pub(super) fn opening_words(text: &str) -> Words {
    Words::excerpt(text, LABEL_COLUMNS)
}

/// The first program of a command line that does real work, with its subcommand.
pub(crate) fn program(command: &str) -> Message {
    let Some(step) = shell::each_step(command).find(does_work) else { return "shell".into() };
    let program = step.program();
    let mut subcommands = step.subcommands().filter(|word| is_among(program, WITH_SUBCOMMANDS) && is_word(word));
    let first = subcommands.next();
    let second = subcommands.next().filter(|_| program == "gh" || matches!(first, Some("run" | "exec")));
    let words: Vec<&str> = [Some(program), first, second].into_iter().flatten().collect();
    CommandLine::excerpt(&words.join(" "), LABEL_COLUMNS).into()
}

fn does_work(step: &ShellStep) -> bool {
    let program = step.program();
    let is_definition = program.ends_with("()");
    program.starts_with(char::is_alphabetic) && !is_definition && !is_among(program, PRELUDES)
}

fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|letter| letter.is_alphanumeric() || "-_:".contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_group_by_the_program_that_does_the_work() {
        assert_eq!(program("cd /shop && RUST_LOG=1 timeout 60 cargo test -p pay 2>&1 | tail").as_str(), "cargo test");
        assert_eq!(program("mise run lint").as_str(), "mise run lint");
        assert_eq!(program("echo '--'; /usr/bin/grep -rn total src").as_str(), "grep");
    }

    #[test]
    fn neither_quoted_text_nor_a_value_passes_for_a_program() {
        assert_eq!(program(r#"echo "a; rm b" && cargo test"#).as_str(), "cargo test");
        assert_eq!(program(r#"AUTH="Bearer abc" ./deploy.sh"#).as_str(), "deploy.sh");
        assert_eq!(program("kubectl --token abc get pods").as_str(), "kubectl get");
    }
}
