//! When the thinking of earlier turns leaves the window, and when it comes back.
//!
//! The client keeps it, and each model decides whether to read it. So it is gone during a skill that runs on
//! Haiku, and back with the main model.

use super::{Contents, Item, ItemSubject};
use crate::model::{Basis, Category, Tokens};

/// A smaller fall in the context has too many other causes.
const LEAST_TO_INFER: i64 = 1000;
const RETURNED: &str = "earlier thinking, back after a change of model";

#[derive(Debug, Default)]
pub(super) struct EarlierThinking {
    /// None is left before this item.
    from: usize,
    /// The tokens that the current model does not read.
    unread: Tokens,
    opens_turn: bool,
}

impl EarlierThinking {
    /// A turn begins, most likely with the model of the last call.
    pub(super) fn prompt(&mut self, contents: &mut Contents, line: usize, is_kept: bool) {
        self.opens_turn = true;
        if !is_kept {
            let removed = self.remove(contents, line);
            self.unread += removed;
        }
    }

    /// A call shows its model, and by `step` how far its context is from what the items predict. Gives the change that
    /// was made because it fits.
    pub(super) fn call(&mut self, contents: &mut Contents, line: usize, is_kept: bool, step: i64) -> i64 {
        let opens_turn = std::mem::take(&mut self.opens_turn);
        if is_kept && self.unread.is_positive() {
            let returned = Item::new(Category::Thinking, RETURNED, std::mem::take(&mut self.unread), line);
            contents.add(returned.about(ItemSubject::ReturnedThinking));
            return 0;
        }
        let live = contents.split()[Category::Thinking];
        let (gap_with_it, gap_without_it) = (step.abs(), (step + live).abs());
        // No line records that the client cleared it, so that takes a closer fit.
        let margin = if is_kept { 2 } else { 1 };
        let fits_better_without = margin * gap_without_it < gap_with_it;
        if !opens_turn || live < LEAST_TO_INFER || !fits_better_without {
            return 0;
        }
        let leaving = contents.items[self.from..].iter_mut().filter(|item| item.is_live());
        leaving.filter(|item| item.category == Category::Thinking).for_each(|item| item.basis = Basis::Estimated);
        let removed = self.remove(contents, line);
        self.unread += if is_kept { Tokens::ZERO } else { removed };
        -removed.signed()
    }

    /// The earlier turns are summarised or abandoned.
    pub(super) fn forget(&mut self) {
        self.unread = Tokens::ZERO;
    }

    fn remove(&mut self, contents: &mut Contents, line: usize) -> Tokens {
        let before = contents.split()[Category::Thinking];
        contents.remove(self.from, line, |_, item| item.category == Category::Thinking);
        self.from = contents.items.len();
        Tokens::from_signed(before - contents.split()[Category::Thinking])
    }
}

/// Whether this item stands for thinking that is older than its line.
pub(super) fn is_returned(item: &Item) -> bool {
    item.topic.subject == ItemSubject::ReturnedThinking
}
