//! The one engine for text in English, French and Chinese: its words, sentences and language, and the passages, links
//! and orders of a document. Both instruction files and the user's messages go through it.

pub(crate) mod document;
pub(crate) mod generated;
pub(crate) mod language;
pub(crate) mod likeness;
pub(crate) mod links;
mod lists;
pub(crate) mod orders;
pub(crate) mod outline;
pub(crate) mod sentences;
pub(crate) mod tree;
pub(crate) mod wording;
pub(crate) mod words;
