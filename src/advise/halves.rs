//! The sessions in two halves, so that advice can be tried on days that it was not chosen on.

use super::whatif::Bench;

/// With fewer, one session can be most of a half.
pub(super) const SESSIONS_TO_DECIDE: usize = 8;
/// What a change must save on the later half to have held there.
pub(super) const LEAST_DELIVERED: f64 = 0.005;

pub(super) struct Halves<'a> {
    pub(super) earlier: Bench<'a>,
    pub(super) later: Bench<'a>,
    /// Whether there are enough sessions for the later half to decide what is advised.
    pub(super) is_decisive: bool,
}

impl<'a> Halves<'a> {
    /// Sessions that share calls stay together, so one such family alone has no halves.
    pub(super) fn of(bench: &Bench<'a>) -> Option<Self> {
        let mut families: Vec<usize> = bench.sessions().map(|session| session.family).collect();
        families.sort_unstable();
        let unevenness = |first_later: &usize| {
            let earlier = families.partition_point(|family| family < first_later);
            (earlier * 2).abs_diff(families.len())
        };
        let first_later = (1..bench.families).min_by_key(unevenness)?;
        Some(Self {
            earlier: bench.part(|thread| thread.family < first_later),
            later: bench.part(|thread| thread.family >= first_later),
            is_decisive: families.len() >= SESSIONS_TO_DECIDE,
        })
    }
}
