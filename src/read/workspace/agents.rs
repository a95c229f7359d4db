//! Subagents, each of which costs a line in the listing of agents.

use super::document::MarkdownFile;
use super::{Load, Supplier};

#[derive(Clone, Debug)]
pub(crate) struct AgentFile {
    pub(crate) origin: Supplier,
    /// The file's stem when the front matter gives none.
    pub(crate) name: String,
    pub(crate) document: MarkdownFile,
    /// Its line in the listing.
    pub(crate) line: String,
    pub(crate) load: Load,
}
