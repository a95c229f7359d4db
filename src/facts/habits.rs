//! The rules for breaks that a person can follow. The replays, the status line and the hook all take them from here.

use crate::model::Tokens;

/// A pause this long separates two sittings.
pub(crate) const SITTING_GAP_SECONDS: u64 = 3600;
/// A compaction that frees less than this is never worth its wait.
pub(crate) const LEAST_FREED: Tokens = Tokens(20_000);
/// The context from which to shed a session whose cache has lapsed.
pub(crate) const LARGE_WHEN_COLD: Tokens = Tokens(100_000);
/// The context from which to compact at the end of a turn.
pub(crate) const LARGE_AT_TURN_END: Tokens = Tokens(150_000);
/// Long sessions run a median 59 more calls; with lost detail to pay for too, payback must come well within that.
pub(crate) const WORTHWHILE_CALLS: u64 = 20;
/// With less than this left, the client compacts within a turn or two.
pub(crate) const NEARLY_FULL: Tokens = Tokens(30_000);
