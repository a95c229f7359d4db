//! Opens input files. No later stage does, apart from the readers in `agents`.

pub(crate) mod audience;
pub(crate) mod config;
pub(crate) mod event;
pub(crate) mod files;
mod git;
pub(crate) mod journal;
pub(crate) mod json;
pub(crate) mod pins;
pub(crate) mod plan;
pub(crate) mod project;
pub(crate) mod project_facts;
pub(crate) mod settings;
pub(crate) mod workspace;
