//! `ctxplan profile`.

use std::process::ExitCode;

use super::options::Options;

#[derive(clap::Args, Debug)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _options: Options) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`profile` is not available yet")
}
