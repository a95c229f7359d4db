//! What a part of the context window is.

use super::Tokens;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};

/// The kinds of content that a window is split into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Category {
    Startup,
    Prompts,
    Replies,
    Thinking,
    ToolInputs,
    FileReads,
    Shell,
    Mcp,
    Web,
    Subagents,
    OtherTools,
    Skills,
    Rules,
    Reminders,
    Summary,
    Unattributed,
}

impl Category {
    pub(crate) const ALL: [Self; 16] = [
        Self::Startup,
        Self::Prompts,
        Self::Replies,
        Self::Thinking,
        Self::ToolInputs,
        Self::FileReads,
        Self::Shell,
        Self::Mcp,
        Self::Web,
        Self::Subagents,
        Self::OtherTools,
        Self::Skills,
        Self::Rules,
        Self::Reminders,
        Self::Summary,
        Self::Unattributed,
    ];

    /// The name shown to people.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Startup => "startup",
            Self::Prompts => "prompts",
            Self::Replies => "replies",
            Self::Thinking => "thinking",
            Self::ToolInputs => "tool inputs",
            Self::FileReads => "file reads",
            Self::Shell => "shell output",
            Self::Mcp => "MCP results",
            Self::Web => "web",
            Self::Subagents => "subagents",
            Self::OtherTools => "other tools",
            Self::Skills => "skills",
            Self::Rules => "rules",
            Self::Reminders => "reminders",
            Self::Summary => "summary",
            Self::Unattributed => "unattributed",
        }
    }

    /// The one colour of this category in every output: Okabe-Ito hues, greys for overhead.
    pub(crate) fn rgb(self) -> (u8, u8, u8) {
        match self {
            Self::Startup => (0x8a, 0x92, 0x9c),
            Self::Prompts => (0xf0, 0xe4, 0x42),
            Self::Replies => (0xf5, 0xc7, 0x7e),
            Self::Thinking => (0xcc, 0x79, 0xa7),
            Self::ToolInputs => (0xe6, 0x9f, 0x00),
            Self::FileReads => (0x00, 0x72, 0xb2),
            Self::Shell => (0x56, 0xb4, 0xe9),
            Self::Mcp => (0x5b, 0x4b, 0xa8),
            Self::Web => (0xa9, 0x9c, 0xe0),
            Self::Subagents => (0x88, 0x22, 0x55),
            Self::OtherTools => (0xb5, 0xdc, 0xf2),
            Self::Skills => (0x00, 0x9e, 0x73),
            Self::Rules => (0x86, 0xd1, 0xb4),
            Self::Reminders => (0xbc, 0xc2, 0xca),
            Self::Summary => (0xd5, 0x5e, 0x00),
            Self::Unattributed => (0xdd, 0xe0, 0xe4),
        }
    }
}

/// Tokens by category. Only `unattributed` can be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) struct Split([i64; Category::ALL.len()]);

impl Split {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Category, i64)> {
        Category::ALL.into_iter().zip(self.0)
    }

    pub(crate) fn total(&self) -> i64 {
        self.0.iter().sum()
    }

    /// The total, never below zero.
    pub(crate) fn size(&self) -> Tokens {
        Tokens::from_signed(self.total())
    }

    /// The tokens of these categories together, never below zero.
    pub(crate) fn sum_of(&self, categories: &[Category]) -> Tokens {
        Tokens::from_signed(categories.iter().map(|&category| self[category]).sum::<i64>())
    }
}

impl Index<Category> for Split {
    type Output = i64;

    fn index(&self, category: Category) -> &i64 {
        &self.0[category as usize]
    }
}

impl IndexMut<Category> for Split {
    fn index_mut(&mut self, category: Category) -> &mut i64 {
        &mut self.0[category as usize]
    }
}

impl Serialize for Split {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_map(self.iter()) } else { self.0.serialize(serializer) }
    }
}

impl JsonSchema for Split {
    fn schema_name() -> Cow<'static, str> {
        "Split".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        BTreeMap::<Category, i64>::json_schema(generator)
    }
}
