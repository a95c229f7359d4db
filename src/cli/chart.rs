//! `--chart FILE`.

use std::path::Path;

use anyhow::{Result, bail};

use super::output::write_file;
use crate::render::chart::{Chart, png};

/// Writes the chart of a sealed report, as SVG or PNG by the file's extension.
pub(super) fn write(path: &Path, report: &impl Chart) -> Result<()> {
    let bytes = match extension(path).as_deref() {
        Some("svg") => report.chart().svg()?.into_bytes(),
        Some("png") => png::rasterise(&report.chart().svg()?)?,
        _ => bail!("cannot tell the format of the chart {}; end its name in .svg or .png", path.display()),
    };
    write_file(path, &bytes)
}

/// In lower case, and of the file that would really be written: a link could lead to a transcript.
pub(super) fn extension(path: &Path) -> Option<String> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    Some(real.extension()?.to_string_lossy().to_ascii_lowercase())
}
