//! Writing a page, and opening it.

use std::path::{Path, PathBuf};

use super::context::Context;
use super::write;
use crate::model::text::FilePath;
use crate::model::{Explain, Result};

#[derive(clap::Args, Debug)]
pub(super) struct Destination {
    /// Write the page to this file
    #[arg(long, short, value_name = "FILE.html")]
    output: Option<PathBuf>,

    /// Write the page, and open it in your browser
    #[arg(long)]
    open: bool,
}

impl Destination {
    /// Gives `None` when no page is wanted.
    pub(super) fn file(&self, default_name: &str, is_implied: bool) -> Result<Option<PathBuf>> {
        let file = self.output.clone().or_else(|| (is_implied || self.open).then(|| default_name.into()));
        if let Some(file) = &file {
            let is_html = write::extension(file).is_some_and(|extension| matches!(&*extension, "html" | "htm"));
            ensure!(is_html, "the page's name must end in .html, and {} does not", file);
        }
        Ok(file)
    }

    pub(super) fn open(&self, file: &Path) -> Result<()> {
        if self.open {
            open::that_detached(std::path::absolute(file)?)
                .context("the page is written, but no browser would open it")?;
        }
        Ok(())
    }
}

pub(super) fn receipt(context: &Context, file: &Path) -> String {
    let name = (!context.options.redact).then(|| FilePath::of(file));
    format!("Wrote {}\n", name.as_deref().unwrap_or("the redacted page"))
}
