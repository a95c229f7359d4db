//! Pictures and documents in a message.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Enough base64 to hold the header of an image, a JPEG's metadata included.
const HEAD_BYTES: usize = 96 << 10;

/// An image or a PDF.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Image {
    /// Width and height, where the data tells.
    pub(crate) size: Option<(usize, usize)>,
    pub(crate) is_document: bool,
}

impl Image {
    /// Reads the width and the height from the start of an image in base64.
    pub(crate) fn size_of(base64: &str) -> Option<(usize, usize)> {
        let head = STANDARD.decode(&base64.as_bytes()[..base64.len().min(HEAD_BYTES)]).ok()?;
        let size = imagesize::blob_size(&head).ok()?;
        Some((size.width, size.height))
    }
}
