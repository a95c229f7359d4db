//! `--chart FILE`.

use std::path::Path;

use super::write;
use crate::model::Result;
use crate::render::chart::{Chart, png};

/// Writes the chart of a sealed report, as SVG or PNG by the file's extension.
pub(super) fn write(path: &Path, report: &impl Chart) -> Result<()> {
    let bytes = match write::extension(path).as_deref() {
        Some("svg") => report.chart().svg()?.into_bytes(),
        Some("png") => png::rasterise(&report.chart().svg()?)?,
        _ => bail!("cannot tell the format of the chart {}; end its name in .svg or .png", path),
    };
    write::output(path, &bytes)
}
