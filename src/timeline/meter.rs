//! Sizes as one model sees them.

use serde_json::Value;

use crate::facts::models::{Framing, ModelSpec};
use crate::facts::prices::is_earlier;
use crate::facts::sizes::{self, PATCH_PIXELS, USUAL_IMAGE};
use crate::model::{Basis, Tokenizer, TokenizerChoice, Tokens};
use crate::read::event::{Addition, Image, Sent, ToolCall, ToolResult};
use crate::tokens::Counter;

#[derive(Clone, Debug)]
pub(crate) struct Meter {
    pub(crate) model: ModelSpec,
    counter: Counter,
    /// The other Claude vocabulary, and what it has added to the texts since that was last asked.
    other: Option<(Counter, i64)>,
}

impl Meter {
    pub(super) fn new(model: ModelSpec, tokenizer: Option<TokenizerChoice>) -> Self {
        Self { counter: Counter::new(model.tokenizer.unless(tokenizer)), other: None, model }
    }

    pub(super) fn count_both(&mut self) {
        let other = if is_earlier(&self.model) { Tokenizer::ClaudeV47 } else { Tokenizer::ClaudeV3 };
        self.other = Some((Counter::new(other), 0));
    }

    pub(super) fn take_drift(&mut self) -> i32 {
        self.other.as_mut().map_or(0, |(_, drift)| std::mem::take(drift) as i32)
    }

    pub(super) fn framing(&self) -> &Framing {
        &self.model.framing
    }

    pub(crate) fn text(&mut self, text: &str) -> Tokens {
        let tokens = self.counter.count(text);
        if let Some((other, drift)) = &mut self.other {
            *drift += other.count(text).signed() - tokens.signed();
        }
        tokens
    }

    /// Gives `None` for an addition that is not sent.
    pub(super) fn addition(&mut self, addition: &Addition) -> Option<(Tokens, Basis)> {
        Some(match addition.sent.as_ref()? {
            Sent::Recorded { text, is_system } => (self.reminder(text, *is_system), Basis::Counted),
            Sent::Bare(text) => (self.text(text), Basis::Counted),
            Sent::Rebuilt { text, template, entries } => {
                let template = sizes::template(template, *entries, self.framing())?;
                let counted = self.text(text);
                (counted + template, if counted > template { Basis::Counted } else { Basis::Estimated })
            }
        })
    }

    fn reminder(&mut self, text: &str, is_system: bool) -> Tokens {
        let inside =
            text.strip_prefix("<system-reminder>\n").and_then(|rest| rest.strip_suffix("\n</system-reminder>"));
        self.text(inside.filter(|_| is_system && self.model.unwraps_reminders).unwrap_or(text)) + Tokens(1)
    }

    pub(super) fn tool_input(&mut self, call: &ToolCall) -> Tokens {
        if let Some(verbatim) = &call.parameters.verbatim {
            let framing =
                if verbatim.is_further_part { Tokens::ZERO } else { self.framing().tool_use + self.text(&call.name) };
            return framing + self.text(&verbatim.text);
        }
        let mut tokens = self.framing().tool_use + self.text(&call.name);
        for (key, value) in call.parameters.sent() {
            tokens += self.framing().parameter + self.text(key);
            tokens += match value {
                Value::String(text) => self.text(text),
                other => self.text(&other.to_string()),
            };
        }
        tokens
    }

    /// The result at this place among those of one response, counted from 1.
    pub(super) fn result(&mut self, result: &ToolResult, place: u64) -> Tokens {
        let framing = self.framing();
        let frame = match place {
            _ if result.call.as_ref().is_some_and(|call| call.parameters.is_further_part()) => Tokens::ZERO,
            1 => framing.lone_result,
            2 => (framing.parallel_results + framing.parallel_result * 2) - framing.lone_result,
            _ => framing.parallel_result,
        };
        let error = if result.is_error { framing.error } else { Tokens::ZERO };
        frame + error + self.images(&result.images) + self.text(&result.text)
    }

    pub(super) fn images(&self, images: &[Image]) -> Tokens {
        let tokens = |image: &Image| {
            let (width, height) = image.size.unwrap_or(USUAL_IMAGE);
            let scale = (self.framing().image_pixels as f64 / width.max(height).max(1) as f64).min(1.0);
            let patches = |pixels: usize| (pixels as f64 * scale / PATCH_PIXELS).ceil() as u64;
            Tokens(patches(width) * patches(height)).min(self.framing().image_tokens)
        };
        images.iter().map(tokens).sum()
    }
}
