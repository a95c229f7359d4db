//! A Markdown file, decoded as the client decodes it.

use std::borrow::Cow;
use std::path::PathBuf;

use super::front_matter::FrontMatter;
use super::markdown;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    #[default]
    Utf8,
    /// The client reads it as UTF-8 all the same, and sends noise.
    Utf16,
    /// With the line of the first byte that is not UTF-8.
    Invalid { line: usize },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct MarkdownFile {
    pub(crate) path: PathBuf,
    /// The whole file without its byte-order mark; empty when it could not be read.
    pub(crate) raw: String,
    pub(crate) encoding: Encoding,
    pub(crate) front_matter: FrontMatter,
    has_byte_order_mark: bool,
    pub(crate) sections: markdown::Sections,
}

impl MarkdownFile {
    pub(crate) fn new(path: PathBuf, bytes: &[u8]) -> Self {
        let encoding = match (bytes, std::str::from_utf8(bytes)) {
            ([0xff, 0xfe, ..] | [0xfe, 0xff, ..], _) => Encoding::Utf16,
            (_, Ok(_)) => Encoding::Utf8,
            (_, Err(error)) => {
                Encoding::Invalid { line: memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count() + 1 }
            }
        };
        let unmarked = bytes.strip_prefix("\u{feff}".as_bytes());
        let raw = String::from_utf8_lossy(unmarked.unwrap_or(bytes)).into_owned();
        let front_matter = FrontMatter::parse(&raw);
        Self {
            path,
            front_matter,
            raw,
            encoding,
            has_byte_order_mark: unmarked.is_some(),
            sections: Default::default(),
        }
    }

    pub(crate) fn unread(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }

    /// Whether it is text in which headings and links mean something.
    pub(crate) fn is_markdown(&self) -> bool {
        let is_text = |ending: &std::ffi::OsStr| ending.eq_ignore_ascii_case("md") || ending == "txt";
        self.path.extension().is_some_and(is_text) && self.apparent_encoding() != Encoding::Utf16
    }

    /// UTF-16 without a byte-order mark shows by its zero bytes.
    pub(crate) fn apparent_encoding(&self) -> Encoding {
        if self.raw.bytes().take(8).any(|byte| byte == 0) { Encoding::Utf16 } else { self.encoding }
    }

    /// What follows the front matter.
    pub(crate) fn body(&self) -> &str {
        &self.raw[self.front_matter.body_start..]
    }

    /// The body as the client parses it. A byte-order mark is a space to it, behind which no block can start.
    pub(crate) fn markdown(&self) -> Cow<'_, str> {
        let is_marked = self.has_byte_order_mark && !self.front_matter.is_present();
        if is_marked { format!("\u{a0}{}", self.raw).into() } else { self.body().into() }
    }

    /// The text as the client sends an instruction file: no front matter, no block comments, trimmed.
    pub(crate) fn stripped(&self) -> String {
        markdown::trimmed(&markdown::without_comments(&self.markdown())).to_owned()
    }

    /// The sections of the body, with their lines and ranges in `raw`.
    pub(crate) fn sections(&self) -> &[markdown::Section] {
        self.sections.of(&self.raw, self.front_matter.body_start)
    }
}
