//! Counts tokens offline.
//!
//! Claude's count follows the ctok model: normalise the text, mark its words, and find the fewest vocabulary
//! pieces that tile it (`plain`). For speed, `chunks` cuts the text where counts add up and `memo` remembers them.

mod characters;
mod chunks;
mod marking;
mod memo;
mod openai;
mod plain;
#[cfg(test)]
mod tests;
mod vocabulary;

use crate::model::{Tokenizer, Tokens};

/// Counts with one vocabulary. It costs nothing to make: the counters of a thread share one bounded memo.
#[derive(Clone, Debug)]
pub(crate) struct Counter {
    tokenizer: Tokenizer,
}

impl Counter {
    pub(crate) fn new(tokenizer: Tokenizer) -> Self {
        Self { tokenizer }
    }

    /// The tokens of the text alone, without message framing.
    pub(crate) fn count(&mut self, text: &str) -> Tokens {
        if text.is_empty() {
            return Tokens::ZERO;
        }
        Tokens(match self.tokenizer {
            Tokenizer::ClaudeV3 => memo::count(&vocabulary::V3, text),
            Tokenizer::ClaudeV47 => memo::count(&vocabulary::V4_7, text),
            Tokenizer::O200k => memo::count_openai(&openai::O200K, text),
            Tokenizer::Cl100k => memo::count_openai(&openai::CL100K, text),
        })
    }
}
