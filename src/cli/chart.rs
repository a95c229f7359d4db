//! `--chart FILE`.

use std::path::Path;

use anyhow::{Result, bail};

use super::output::write_file;
use crate::render::chart::{Chart, png};

/// Writes the chart of a sealed report, as SVG or PNG by the file's extension.
pub(super) fn write(path: &Path, report: &impl Chart) -> Result<()> {
    let extension = path.extension().map(|extension| extension.to_string_lossy().to_ascii_lowercase());
    let bytes = match extension.as_deref() {
        Some("svg") => report.chart().svg()?.into_bytes(),
        Some("png") => png::rasterise(&report.chart().svg()?)?,
        _ => bail!("cannot tell the format of the chart {}; end its name in .svg or .png", path.display()),
    };
    write_file(path, &bytes)
}
