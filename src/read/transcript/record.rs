//! What a transcript line means, whichever client wrote it.

use std::borrow::Cow;
use std::rc::Rc;

use base64::Engine;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::raw::{self, as_str, or_empty};
use super::{Attachment, ToolCall, User};
use crate::model::{Usage, Version};

/// Enough base64 to hold the header of an image, a JPEG's metadata included.
const IMAGE_HEAD_BYTES: usize = 96 << 10;

pub(crate) struct Record<'a> {
    pub(crate) line: usize,
    pub(crate) time: Option<Timestamp>,
    pub(crate) version: Option<Version>,
    /// These two are empty where the line does not give them.
    pub(crate) cwd: Cow<'a, str>,
    pub(crate) git_branch: Cow<'a, str>,
    /// The user went back: every line after this one, up to the record, is abandoned.
    pub(crate) rewinds_to: Option<usize>,
    pub(crate) body: Body<'a>,
}

pub(crate) enum Body<'a> {
    User(User<'a>),
    Reply(Reply<'a>),
    /// More of a call after the next one has begun, as when two ran at once.
    LateReply(Reply<'a>),
    Attachment(Attachment<'a>),
    Boundary(Boundary),
    /// The results of these tool calls were cleared from the window.
    Microcompaction {
        tool_ids: Vec<String>,
    },
    /// A slash command that the client ran itself, or its output.
    LocalCommand(Cow<'a, str>),
    /// A message that the user typed while the model was working. It may be delivered again later.
    Queued(Cow<'a, str>),
    Title {
        text: Cow<'a, str>,
        source: TitleSource,
    },
    PullRequest {
        url: Cow<'a, str>,
    },
    /// The client's process ended. Whatever follows was resumed.
    Exit,
}

/// Who named a session; a later variant outranks an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TitleSource {
    Summary,
    Model,
    User,
}

/// One line of an API call's response. The lines of a call share `id`, and the last has the final usage.
pub(crate) struct Reply<'a> {
    pub(crate) id: Cow<'a, str>,
    /// Whether this line starts a call.
    pub(crate) is_first: bool,
    pub(crate) model: Cow<'a, str>,
    /// The id as it was asked for, which may end in `[1m]`; empty on older clients.
    pub(crate) requested_model: Cow<'a, str>,
    /// The last pass of the model itself: its `context()` is the size of the window.
    pub(crate) usage: Usage,
    /// What was charged, which is more when an advisor made the model take several passes.
    pub(crate) billed: Usage,
    /// Without a stop reason, `usage.output` may be a placeholder.
    pub(crate) is_output_final: bool,
    pub(crate) thinking_tokens: Option<u64>,
    /// The API's own word on why the cache missed, such as `tools_changed`.
    pub(crate) cache_miss_reason: Option<String>,
    pub(crate) blocks: Vec<Block<'a>>,
}

pub(crate) enum Block<'a> {
    Text(Cow<'a, str>),
    /// Often empty, although it fills the window.
    Thinking(Cow<'a, str>),
    ToolUse(Rc<ToolCall>),
}

pub(crate) struct ToolResult<'a> {
    /// `None` when the call is not in the file.
    pub(crate) call: Option<Rc<ToolCall>>,
    pub(crate) text: Cow<'a, str>,
    pub(crate) is_error: bool,
    pub(crate) images: Vec<Image>,
    /// How many deferred tools this result loaded; their schemas are not in the file.
    pub(crate) tools_loaded: usize,
}

/// An image or a PDF.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Image {
    /// Width and height, where the data tells.
    pub(crate) size: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trigger {
    Auto,
    Manual,
}

#[derive(Clone, Debug)]
pub(crate) struct Boundary {
    pub(crate) trigger: Trigger,
    /// The client's own estimate of the context when it compacted.
    pub(crate) pre_tokens: Option<u64>,
    /// The summary and what was attached to it, without the startup load.
    pub(crate) post_tokens: Option<u64>,
    pub(crate) duration_ms: Option<u64>,
    /// The first line of the kept tail, when there is one in this file.
    pub(crate) tail_from: Option<usize>,
}

impl<'a> Reply<'a> {
    pub(super) fn new(
        id: Cow<'a, str>,
        is_first: bool,
        requested_model: Cow<'a, str>,
        message: raw::Message<'a>,
        blocks: Vec<Block<'a>>,
    ) -> Self {
        let recorded = message.usage.unwrap_or_default();
        let billed = usage(&recorded);
        let passes = recorded.iterations.as_deref().filter(|passes| passes.len() > 1).unwrap_or_default();
        let last_pass = passes.iter().rfind(|pass| !as_str(&pass.r#type).starts_with("advisor"));
        let own =
            last_pass.map(|pass| Usage { is_fast: billed.is_fast, ..usage(pass) }).filter(|pass| pass.context() > 0);
        let miss = message.diagnostics.as_ref().and_then(|found| found["cache_miss_reason"]["type"].as_str());
        Self {
            id,
            is_first,
            model: or_empty(message.model),
            requested_model,
            usage: own.unwrap_or(billed),
            billed,
            is_output_final: message.stop_reason.is_some(),
            thinking_tokens: recorded.output_tokens_details.and_then(|details| details.thinking_tokens.known()),
            cache_miss_reason: miss.map(str::to_owned),
            blocks,
        }
    }

    pub(crate) fn tool_calls(&self) -> impl Iterator<Item = &Rc<ToolCall>> {
        self.blocks.iter().filter_map(|block| if let Block::ToolUse(call) = block { Some(call) } else { None })
    }
}

pub(super) fn usage(recorded: &raw::Usage) -> Usage {
    let cache_write = recorded.cache_creation_input_tokens.get();
    let for_an_hour = recorded.cache_creation.as_ref().map_or(0, |split| split.ephemeral_1h_input_tokens.get());
    Usage {
        input: recorded.input_tokens.get(),
        cache_write,
        cache_write_1h: for_an_hour.min(cache_write),
        cache_read: recorded.cache_read_input_tokens.get(),
        output: recorded.output_tokens.get(),
        is_fast: as_str(&recorded.speed) == "fast",
    }
}

impl<'a> ToolResult<'a> {
    pub(super) fn new(call: Option<Rc<ToolCall>>, block: raw::Block<'a>) -> Self {
        let parts = &block.content.0;
        Self {
            call,
            is_error: block.is_error == Some(true),
            images: parts.iter().filter_map(Image::of).collect(),
            tools_loaded: parts.iter().filter(|part| as_str(&part.r#type) == "tool_reference").count(),
            text: block.content.into_text(),
        }
    }

    /// The tool's name; empty when the call is not in the file.
    pub(crate) fn tool(&self) -> &str {
        self.call.as_ref().map_or("", |call| &call.name)
    }
}

impl Image {
    pub(super) fn of(block: &raw::Block) -> Option<Self> {
        matches!(as_str(&block.r#type), "image" | "document").then(|| Self { size: block.source.and_then(dimensions) })
    }
}

fn dimensions(source: &RawValue) -> Option<(usize, usize)> {
    #[derive(Deserialize)]
    struct Source<'a> {
        #[serde(borrow)]
        data: Cow<'a, str>,
    }
    let data = serde_json::from_str::<Source>(source.get()).ok()?.data;
    let head = &data.as_bytes()[..data.len().min(IMAGE_HEAD_BYTES)];
    let size = imagesize::blob_size(&base64::engine::general_purpose::STANDARD.decode(head).ok()?).ok()?;
    Some((size.width, size.height))
}
