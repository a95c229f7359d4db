//! Quantiles and repeatable draws.

/// The value below which this share of the values lies, by nearest rank.
pub(crate) fn quantile<T: Copy + PartialOrd>(mut values: Vec<T>, share: f64) -> Option<T> {
    let rank = ((values.len() as f64 * share).ceil() as usize).saturating_sub(1).min(values.len().checked_sub(1)?);
    Some(*values.select_nth_unstable_by(rank, |a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal)).1)
}

pub(crate) fn median<T: Copy + PartialOrd>(values: impl IntoIterator<Item = T>) -> Option<T> {
    quantile(values.into_iter().collect(), 0.5)
}

/// A linear congruential generator, so that the same sessions give the same ranges on every machine and version.
#[derive(Default)]
pub(crate) struct Draws(u64);

impl Draws {
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((u128::from(self.0) * bound as u128) >> 64) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_values_of_the_sample() {
        let sample: Vec<u64> = (1..=20).rev().collect();
        assert_eq!([0.05, 0.5, 0.95].map(|share| quantile(sample.clone(), share)), [Some(1), Some(10), Some(19)]);
        assert_eq!(median::<u64>([]), None);
    }

    #[test]
    fn draws_cover_their_range_evenly() {
        let (mut draws, mut counts) = (Draws::default(), [0; 5]);
        (0..5000).for_each(|_| counts[draws.below(5)] += 1);
        assert!(counts.iter().all(|count| (900..1100).contains(count)), "{counts:?}");
    }
}
