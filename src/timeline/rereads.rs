//! The reading that a real compaction caused. A replay takes it out, since it adds its own.

use foldhash::HashMap;

use crate::read::event::{ToolAction, ToolResult};

/// For how many calls after a compaction a repeated read is put down to it.
pub(crate) const REREAD_CALLS: usize = 20;

#[derive(Default)]
pub(super) struct Rereads {
    /// For each file, how many compactions came before its latest read.
    last_read: HashMap<String, usize>,
    compactions: usize,
    /// The calls since the latest compaction, if that was automatic.
    calls_since: Option<usize>,
    characters: usize,
}

impl Rereads {
    pub(super) fn compacted(&mut self, is_auto: bool) {
        self.compactions += 1;
        (self.calls_since, self.characters) = (is_auto.then_some(0), 0);
    }

    /// The latest compaction was not the window's doing, so a replay keeps it and its re-reads.
    pub(super) fn excuse(&mut self) {
        self.calls_since = None;
    }

    fn is_counting(&self) -> bool {
        self.calls_since.is_some_and(|calls| calls <= REREAD_CALLS)
    }

    pub(super) fn result(&mut self, result: &ToolResult) {
        let Some(ToolAction::Read(path)) = result.successful_call().map(|call| &call.action) else { return };
        let last_read = self.last_read.insert(path.clone(), self.compactions);
        let is_repeat = last_read.is_some_and(|last| last < self.compactions);
        if is_repeat && self.is_counting() {
            self.characters += result.text.chars().count();
        }
    }

    /// The characters read again since the last call.
    pub(super) fn next_call(&mut self) -> usize {
        self.calls_since = self.calls_since.map(|calls| calls + 1);
        std::mem::take(&mut self.characters)
    }
}
