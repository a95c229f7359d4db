//! Reports as bytes. No arithmetic beyond layout happens here.

pub(crate) mod chart;
pub(crate) mod csv;
pub(crate) mod github;
pub(crate) mod html;
pub(crate) mod log;
pub(crate) mod markdown;
pub(crate) mod prompt;
pub(crate) mod statusline;
mod table;
mod tables;
pub(crate) mod terminal;
pub(crate) mod wording;
