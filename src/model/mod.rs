//! The vocabulary that every stage shares. No I/O.

// In this order, since each uses the macros of those before it.
#[macro_use]
mod reads_as_text;
#[macro_use]
pub(crate) mod message;
#[macro_use]
pub(crate) mod error;

mod agent;
mod category;
mod effort;
mod environment;
pub(crate) mod figure;
pub(crate) mod hook_name;
mod labels;
pub(crate) mod lists;
mod notice;
pub(crate) mod paths;
pub(crate) mod sharing;
pub(crate) mod shell;
pub(crate) mod size;
mod source;
pub(crate) mod statistics;
pub(crate) mod text;
pub(crate) mod time;
mod tokens;
mod usage;
mod version;

pub(crate) use agent::Agent;
pub(crate) use category::{Category, Split};
pub(crate) use effort::Effort;
pub(crate) use environment::Environment;
pub(crate) use error::{Error, Explain, Result};
pub(crate) use figure::Figure;
pub(crate) use labels::{Basis, Fate, Language, Tokenizer, TokenizerChoice};
pub(crate) use message::Message;
pub(crate) use notice::{Notice, Notices};
pub(crate) use source::StartupSource;
pub(crate) use tokens::{StartupSums, Tokens};
pub(crate) use usage::Usage;
pub(crate) use version::Version;
