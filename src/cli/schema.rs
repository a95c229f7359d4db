//! `ctxplan schema`.

use std::process::ExitCode;

use clap::ValueEnum;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::options::Options;
use super::output;
use crate::model::Result;
use crate::report::{
    SealedReport, audit, budget, count, overview, plan, profile, recall, review, sessions, trim, tune, undo, whatif,
};

#[derive(clap::Args, Debug)]
#[command(after_help = "\
Examples:
  ctxplan schema plan         What `ctxplan plan --json` prints
  ctxplan schema profile-all  What `ctxplan profile --all --json` prints")]
pub(super) struct Args {
    /// The command whose JSON to describe
    #[arg(value_enum)]
    command: Described,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Described {
    Overview,
    Budget,
    Trim,
    Undo,
    Profile,
    ProfileAll,
    Plan,
    Review,
    Whatif,
    Tune,
    Audit,
    Sessions,
    Count,
    Recall,
    Explain,
}

pub(super) fn run(args: Args, _options: Options) -> Result<ExitCode> {
    let schema = match args.command {
        Described::Overview => describe::<overview::Overview>("ctxplan"),
        Described::Budget => describe::<budget::Budget>("ctxplan budget"),
        Described::Trim => describe::<trim::Trim>("ctxplan trim"),
        Described::Undo => describe::<undo::Undo>("ctxplan undo"),
        Described::Profile => describe::<profile::Profile>("ctxplan profile"),
        Described::ProfileAll => describe::<profile::AllProfiles>("ctxplan profile --all"),
        Described::Plan => describe::<plan::Plan>("ctxplan plan"),
        Described::Review => describe::<review::Review>("ctxplan review"),
        Described::Whatif => describe::<whatif::WhatIf>("ctxplan whatif"),
        Described::Tune => describe::<tune::Tuning>("ctxplan tune"),
        Described::Audit => describe::<audit::Audit>("ctxplan audit"),
        Described::Sessions => describe::<sessions::Sessions>("ctxplan sessions"),
        Described::Count => describe::<count::Count>("ctxplan count"),
        Described::Recall => describe::<recall::Recall>("ctxplan recall"),
        Described::Explain => describe::<audit::Explanations>("ctxplan explain"),
    };
    output::print_for_program(&(serde_json::to_string_pretty(&schema)? + "\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn describe<R: JsonSchema>(command: &str) -> Schema {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut schema = generator.into_root_schema_for::<SealedReport<R>>();
    schema.insert("title".to_owned(), command.into());
    schema.insert("description".to_owned(), format!("The output of `{command} --json`.").into());
    schema
}
