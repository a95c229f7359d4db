//! The vocabulary that every stage shares. No I/O.

mod category;
mod environment;
mod labels;
mod notice;
pub(crate) mod paths;
pub(crate) mod shell;
pub(crate) mod size;
pub(crate) mod text;
mod usage;
mod version;

pub(crate) use category::{Category, Split};
pub(crate) use environment::Environment;
pub(crate) use labels::{Basis, Fate, Language, Tokenizer, TokenizerChoice};
pub(crate) use notice::{Notice, Notices};
pub(crate) use usage::Usage;
pub(crate) use version::Version;
