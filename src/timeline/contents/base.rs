//! The part of the startup load that no line shows. The first call measures it, unless that holds earlier history too.

use super::{Contents, Item};
use crate::facts::sizes::USUAL_STARTUP;
use crate::model::{Basis, Category, Tokens};

/// A startup load that proves this much too large held something else, such as history from another file.
const OVERSTATED_STARTUP: i64 = 10_000;
/// A first call that is no larger than expected by more than this holds no history.
const LEAST_HISTORY: Tokens = Tokens(2000);
const BASE_LABEL: &str = "system prompt, tools and all else that is not recorded";

/// What is known of the window before a file that starts in mid-conversation.
#[derive(Clone, Debug, Default)]
pub(in crate::timeline) struct Inheritance {
    /// The id of the session that it continues.
    pub(in crate::timeline) parent: Option<String>,
    pub(in crate::timeline) startup: Option<Tokens>,
    pub(in crate::timeline) items: Vec<Item>,
}

impl Contents {
    /// The part of the startup load that only the first call's usage shows.
    pub(crate) fn unrecorded_startup(&self) -> Tokens {
        self.base.map_or(Tokens::ZERO, |base| self.items[base].tokens)
    }

    /// Adds what the first call holds beyond the items, which is the startup load unless less of that is `expected`.
    pub(super) fn add_base(&mut self, line: usize, context: Tokens, expected: Option<Tokens>) {
        let unexplained = Tokens::from_signed(self.gap(context));
        let history = expected.map_or(Tokens::ZERO, |expected| unexplained - expected);
        self.unseen_history = if history > LEAST_HISTORY { history } else { Tokens::ZERO };
        self.is_base_guessed = self.unseen_history.is_positive();
        let basis = if self.is_base_guessed { Basis::Estimated } else { Basis::Measured };
        let base = Item::new(Category::Startup, BASE_LABEL, unexplained - self.unseen_history, line);
        self.base = Some(self.add(Item { is_resent: true, basis, ..base }));
    }

    /// The part of the startup load that no line shows, for a file that starts in mid-conversation.
    pub(super) fn expected_base(
        &self,
        inheritance: &Inheritance,
        context: Tokens,
        post_tokens: Option<Tokens>,
    ) -> Tokens {
        let recorded = self.split.sum_of(&[Category::Startup]);
        match (inheritance.startup, post_tokens) {
            (Some(startup), _) if inheritance.parent.is_some() => startup - recorded,
            (_, Some(rest)) => context - rest,
            (startup, None) => startup.unwrap_or(USUAL_STARTUP) - recorded,
        }
    }

    /// What a session that goes on from here starts with.
    pub(in crate::timeline) fn bequest(&self, parent: String) -> Inheritance {
        let history = self.live().filter(|item| item.category != Category::Startup);
        Inheritance {
            parent: Some(parent),
            startup: Some(self.split.sum_of(&[Category::Startup]).max(self.resent_startup())),
            items: history.map(|item| Item { line: 1, is_result: false, ..item.clone() }).collect(),
        }
    }

    /// The first call after a compaction holds little but the startup load, so it corrects a guess at that,
    /// or a first call that held history too.
    pub(super) fn correct_startup(&mut self, context: Tokens) {
        let Some(base) = self.base else { return };
        let most = self.unseen_history.signed();
        let change = self.gap(context).clamp(-self.items[base].tokens.signed(), most);
        let is_guess = std::mem::take(&mut self.is_base_guessed);
        if is_guess || -change > OVERSTATED_STARTUP {
            self.grow(base, change);
            self.unseen_history = Tokens::from_signed(most - change);
            for split in &mut self.splits {
                split[Category::Startup] += change;
                split[Category::Unattributed] -= change;
            }
        }
    }
}
