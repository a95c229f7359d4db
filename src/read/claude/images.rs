//! Images and documents in a message.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::raw::{self, as_str};
use crate::read::event::Image;

/// Enough base64 to hold the header of an image, a JPEG's metadata included.
const HEAD_BYTES: usize = 96 << 10;

pub(super) fn of(block: &raw::Block) -> Option<Image> {
    match as_str(&block.r#type) {
        "image" => Some(Image { size: block.source.and_then(dimensions), is_document: false }),
        "document" => Some(Image { size: None, is_document: true }),
        _ => None,
    }
}

fn dimensions(source: &RawValue) -> Option<(usize, usize)> {
    #[derive(Deserialize)]
    struct Source<'a> {
        #[serde(borrow)]
        data: Cow<'a, str>,
    }
    let data = serde_json::from_str::<Source>(source.get()).ok()?.data;
    let head = STANDARD.decode(&data.as_bytes()[..data.len().min(HEAD_BYTES)]).ok()?;
    let size = imagesize::blob_size(&head).ok()?;
    Some((size.width, size.height))
}
