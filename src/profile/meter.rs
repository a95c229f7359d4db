//! Sizes as one model sees them.

use serde_json::Value;

use super::Lens;
use crate::facts::models::{Framing, ModelSpec};
use crate::read::transcript::{Image, ToolCall};
use crate::tokens::Counter;

const PATCH_PIXELS: f64 = 28.0;
/// A screenshot, for an image whose size cannot be read.
const USUAL_IMAGE: (usize, usize) = (1280, 800);

#[derive(Clone, Debug)]
pub(crate) struct Meter {
    pub(crate) model: ModelSpec,
    counter: Counter,
}

impl Meter {
    pub(crate) fn new(lens: Lens, model: &str) -> Self {
        let model = lens.facts.model(model);
        Self { counter: Counter::new(model.tokenizer.unless(lens.tokenizer)), model }
    }

    pub(super) fn framing(&self) -> &Framing {
        &self.model.framing
    }

    pub(crate) fn text(&mut self, text: &str) -> u64 {
        self.counter.count(text)
    }

    /// An attachment as it was sent.
    pub(super) fn reminder(&mut self, text: &str, is_system: bool) -> u64 {
        let inside =
            text.strip_prefix("<system-reminder>\n").and_then(|rest| rest.strip_suffix("\n</system-reminder>"));
        self.text(inside.filter(|_| is_system && self.model.unwraps_reminders).unwrap_or(text)) + 1
    }

    pub(super) fn tool_input(&mut self, call: &ToolCall) -> u64 {
        let mut tokens = self.framing().tool_use + self.text(&call.name);
        // The client fills in a plan from its file for the record only.
        let is_sent = |key: &str| !(call.input().contains_key("planFilePath") && key.starts_with("plan"));
        for (key, value) in call.input().iter().filter(|(key, _)| is_sent(key)) {
            tokens += self.framing().parameter + self.text(key);
            tokens += match value {
                Value::String(text) => self.text(text),
                other => self.text(&other.to_string()),
            };
        }
        tokens
    }

    pub(super) fn images(&self, images: &[Image]) -> u64 {
        let tokens = |image: &Image| {
            let (width, height) = image.size.unwrap_or(USUAL_IMAGE);
            let scale = (self.framing().image_pixels as f64 / width.max(height).max(1) as f64).min(1.0);
            let patches = |pixels: usize| (pixels as f64 * scale / PATCH_PIXELS).ceil() as u64;
            (patches(width) * patches(height)).min(self.framing().image_tokens)
        };
        images.iter().map(tokens).sum()
    }
}
