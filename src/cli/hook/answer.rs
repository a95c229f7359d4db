//! What a hook tells the model and the user, in the form that Claude Code takes.

use macro_rules_attribute::derive;
use serde_json::{Map, json};

use crate::cli::output::print_for_program;
use crate::model::message::joined;
use crate::model::text::Carried;
use crate::model::{Message, Result};

pub(super) const SESSION_START: &str = "SessionStart";

#[derive(Default, Redact!)]
pub(super) struct Answer {
    pub(super) for_model: Option<Carried>,
    /// Sentences that are shown on the screen, and cost no context.
    pub(super) for_user: Vec<Message>,
}

impl Answer {
    pub(super) fn for_model(text: Carried) -> Self {
        Self { for_model: Some(text), for_user: Vec::new() }
    }

    pub(super) fn print(&self, event: &str) -> Result<()> {
        let takes_plain_text = matches!(event, "PreCompact" | SESSION_START);
        match &self.for_model {
            None if self.for_user.is_empty() => Ok(()),
            Some(text) if takes_plain_text && self.for_user.is_empty() => print_for_program(&format!("{text}\n")),
            _ => print_for_program(&format!("{}\n", self.json(event))),
        }
    }

    fn json(&self, event: &str) -> serde_json::Value {
        let mut object = Map::new();
        if !self.for_user.is_empty() {
            object.insert("systemMessage".to_owned(), json!(message!("ctxplan: {}", joined(&self.for_user, " "))));
        }
        if let Some(text) = &self.for_model {
            object.insert("hookSpecificOutput".to_owned(), json!({"hookEventName": event, "additionalContext": text}));
        }
        object.into()
    }
}
