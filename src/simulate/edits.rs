//! How the work of a replay differs from the record.

use crate::facts::cache::Lifetime;
use crate::model::Tokens;

#[derive(Clone, Debug)]
pub(crate) struct Edits {
    /// The change in what every cycle between two compactions starts with.
    pub(crate) startup: i64,
    /// By call. It ends at the last one that differs.
    steps: Vec<CallEdit>,
    /// That of the cache, in the place of the recorded one.
    pub(crate) lifetime: Option<Lifetime>,
    /// The same for the requests that write a summary, which follow another setting.
    pub(crate) summary_lifetime: Option<Lifetime>,
    /// When to shed the context around a pause. The first rule that holds is followed.
    pub(crate) pause_rules: Vec<PauseRule>,
    pub(crate) drops_idle_compactions: bool,
}

/// What differs at one call.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallEdit {
    pub(crate) growth: i64,
    pub(crate) output: i64,
    /// The expected number of further calls right after it.
    pub(crate) extra_calls: f64,
    pub(crate) before: Option<UserMove>,
    /// It is boxed, since it is large and rare.
    pub(crate) delegation: Option<Box<Delegation>>,
    /// What would be read again if a rule started afresh before it.
    pub(crate) fresh_reread: Tokens,
}

/// What the user types before a request.
#[derive(Clone, Copy, Debug)]
pub(crate) enum UserMove {
    Compact,
    Clear { note: Tokens, reread: Tokens },
}

/// A subagent does the work from this call on. The session makes only the first and the last of those calls.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Delegation {
    pub(crate) last_call: usize,
    pub(crate) brief: Tokens,
    /// What the agent reads because it lacks the conversation.
    pub(crate) reread: Tokens,
    pub(crate) report: Tokens,
    /// Whether the session's cache lapses while it waits.
    pub(crate) outlasts_cache: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PauseRule {
    pub(crate) pause: Pause,
    pub(crate) least_context: Tokens,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pause {
    /// The user foresees that it will outlast the cache, and compacts first.
    Foreseen,
    /// The client compacts by itself. `is_left_open` says that it also does so after the session's last call.
    Idle { is_left_open: bool },
    /// The user compacts at the end of a turn, without knowing whether another will follow.
    TurnEnd,
    /// The user comes back after the cache's lifetime, and compacts.
    Lapsed,
    /// The user comes back for another sitting, and starts from the opener. Finding the way back takes these calls.
    NewSitting { calls: u64 },
}

impl Edits {
    pub(crate) const NONE: Self = Self {
        startup: 0,
        steps: Vec::new(),
        lifetime: None,
        summary_lifetime: None,
        pause_rules: Vec::new(),
        drops_idle_compactions: false,
    };

    pub(crate) fn is_empty(&self) -> bool {
        let keeps_cache = self.lifetime.is_none() && self.summary_lifetime.is_none();
        let keeps_pauses = self.pause_rules.is_empty() && !self.drops_idle_compactions;
        self.startup == 0 && self.steps.is_empty() && keeps_cache && keeps_pauses
    }

    pub(crate) fn at(&mut self, call: usize) -> &mut CallEdit {
        if self.steps.len() <= call {
            self.steps.resize(call + 1, CallEdit::default());
        }
        &mut self.steps[call]
    }

    pub(super) fn of(&self, call: usize) -> &CallEdit {
        static NONE: CallEdit = CallEdit {
            growth: 0,
            output: 0,
            extra_calls: 0.0,
            before: None,
            delegation: None,
            fresh_reread: Tokens::ZERO,
        };
        self.steps.get(call).unwrap_or(&NONE)
    }
}
