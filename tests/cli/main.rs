//! Tests that drive the binary, each under its own temporary home.

#![allow(clippy::disallowed_methods, reason = "tests set up and inspect files directly")]

mod active;
mod advice;
mod audit;
mod bill;
mod budget;
mod cache;
mod charts;
mod codex_sessions;
mod codex_startup;
mod count;
mod docs;
mod first_screens;
mod fuzz;
mod groups;
mod hook;
mod inert;
mod install;
mod leaks;
mod overview;
mod pins;
mod plan;
mod profile;
mod properties;
mod real_files;
mod recall;
mod recall_widely;
mod redact;
mod report;
mod review;
mod samples;
mod scenarios;
mod sessions;
mod setup;
mod statusline;
mod subagents;
mod support;
mod texts;
mod timeline;
mod trim;
mod tune;
mod whatif;
mod windows;
mod writing;
