//! Output styles, of which only the selected one is sent.

use super::document::MarkdownFile;
use super::{Load, Supplier};

#[derive(Clone, Debug)]
pub(crate) struct OutputStyle {
    pub(crate) origin: Supplier,
    pub(crate) name: String,
    /// Its trimmed body is what is sent.
    pub(crate) document: MarkdownFile,
    pub(crate) load: Load,
}
