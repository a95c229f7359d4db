//! The thinking of earlier turns that a client adds to the recorded context, when it decides whether to compact.

use crate::model::Tokens;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Recount {
    /// That of the turns before the latest message, since the last compaction. Only this part is added.
    pub(super) earlier: Tokens,
    current: Tokens,
}

impl Recount {
    pub(super) fn call(&mut self, recounted: Tokens, follows_message: bool) {
        if follows_message {
            self.earlier += std::mem::take(&mut self.current);
        }
        self.current += recounted;
    }
}
