//! Images and documents in a message.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::raw::{self, as_str};
use crate::read::event::Image;

pub(super) fn of(block: &raw::RawBlock) -> Option<Image> {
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
    Image::size_of(&serde_json::from_str::<Source>(source.get()).ok()?.data)
}
