//! Bare `ctxplan`.

pub(super) fn run(_options: super::options::Options) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("name a command; see ctxplan --help")
}
