//! The start of the project's latest session, in tokens.

use crate::facts::Facts;
use crate::model::Tokenizer;
use crate::model::text::Name;
use crate::report::budget::LatestSession;
pub(crate) use crate::timeline::opening::{HookRun, Opening, Server};
use crate::tokens::Counter;

impl Opening {
    pub(super) fn prompt_tokens(&self, tokenizer: Tokenizer) -> u64 {
        Counter::new(tokenizer).count(&self.prompt.join("\n"))
    }

    pub(super) fn summary(&self, facts: &Facts) -> LatestSession {
        let model = facts.model(&self.model);
        LatestSession {
            path: self.path.clone(),
            first_request_tokens: self.context,
            prompt_tokens: self.prompt_tokens(model.tokenizer),
            model: Name::new(model.id),
        }
    }
}
