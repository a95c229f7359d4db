//! Spans between moments that a transcript may or may not record.

use jiff::Timestamp;

/// Gives `None` unless both times are known. Clocks go backwards now and then, which counts as no time.
pub(crate) fn seconds_between(from: Option<Timestamp>, to: Option<Timestamp>) -> Option<u64> {
    Some(to?.duration_since(from?).as_secs().max(0) as u64)
}

/// The time from one moment up to another. Either end may be open.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interval {
    pub(crate) since: Option<Timestamp>,
    pub(crate) until: Option<Timestamp>,
}

impl Interval {
    /// What has no time is taken to lie within.
    pub(crate) fn holds(self, time: Option<Timestamp>) -> bool {
        time.is_none() || (time >= self.since && (self.until.is_none() || time < self.until))
    }
}
