//! The `ctxplan` command.

fn main() -> std::process::ExitCode {
    ctxplan::run(std::env::args_os())
}
