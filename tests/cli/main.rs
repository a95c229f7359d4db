//! Tests that drive the binary, each under its own temporary home.

mod audit;
mod budget;
mod charts;
mod count;
mod docs;
mod fuzz;
mod hook;
mod install;
mod overview;
mod pins;
mod plan;
mod profile;
mod properties;
mod real_files;
mod recall;
mod redact;
mod report;
mod samples;
mod scenarios;
mod sessions;
mod setup;
mod statusline;
mod support;
mod texts;
mod tune;
