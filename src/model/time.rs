//! Spans between moments that a transcript may or may not record.

use jiff::Timestamp;

/// `None` unless both are known. Clocks go backwards now and then, which counts as no time.
pub(crate) fn seconds_between(from: Option<Timestamp>, to: Option<Timestamp>) -> Option<u64> {
    Some(to?.duration_since(from?).as_secs().max(0) as u64)
}
