//! `ctxplan explain`.

use std::process::ExitCode;

use super::context::Context;
use super::options::{Format, Options};
use super::output::print;
use crate::audit::rules::{self, Check};
use crate::model::message::named;
use crate::model::{Notices, Result};
use crate::report::audit::Explanations;

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan explain                       Every rule, in a line each
  ctxplan explain stale-path            What it finds, why, and an example
  ctxplan explain --format markdown     Every rule's page")]
pub(super) struct Args {
    /// The rule's name, as an audit prints it [default: list them all]
    #[arg(value_name = "RULE")]
    rule: Option<String>,
}

pub(super) fn run(Args { rule }: Args, options: Options) -> Result<ExitCode> {
    let pages = match rule {
        Some(name) => vec![find(&name)?.explanation()],
        None => rules::ALL.iter().map(Check::explanation).collect(),
    };
    let mut notices = Notices::default();
    let context = Context::open(options, &mut notices)?;
    match context.options.format() {
        Format::Markdown => print(&crate::render::github::rule_pages(&pages))?,
        _ => context.show(&context.seal(Explanations { rules: pages }, notices))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn find(name: &str) -> Result<&'static Check> {
    match (rules::named(&name.to_lowercase().replace('_', "-")), rules::nearest(name)) {
        (Some(check), _) => Ok(check),
        (None, Some(other)) => bail!("no rule is named {}; did you mean `{}`?", named(name), other),
        (None, None) => bail!("no rule is named {}; `ctxplan explain` lists them", named(name)),
    }
}
