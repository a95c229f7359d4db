//! What `trim` leaves on although no session called it.

use macro_rules_attribute::derive;
use schemars::JsonSchema;
use serde::Serialize;

use super::budget::ItemKind;
use crate::model::Message;
use crate::model::text::Name;

/// Something that no session called, and that stays on.
#[derive(Clone, Debug, Serialize, JsonSchema, Redact!)]
pub(crate) struct Spared {
    /// `client` for one of Claude Code's own tools.
    pub(crate) kind: ItemKind,
    pub(crate) name: Name,
    /// Why it stays on.
    pub(crate) reason: Message,
}
