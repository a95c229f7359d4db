//! Quantiles, intervals and repeatable draws.

/// The value below which this share of the values lies, by nearest rank.
pub(crate) fn quantile<T: Copy + PartialOrd>(mut values: Vec<T>, share: f64) -> Option<T> {
    let rank = ((values.len() as f64 * share).ceil() as usize).saturating_sub(1).min(values.len().checked_sub(1)?);
    Some(*values.select_nth_unstable_by(rank, |a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal)).1)
}

pub(crate) fn median<T: Copy + PartialOrd>(values: impl IntoIterator<Item = T>) -> Option<T> {
    quantile(values.into_iter().collect(), 0.5)
}

/// One sum over another, from independent groups.
pub(crate) struct Ratio {
    pub(crate) value: f64,
    /// By the jackknife; `None` with fewer than two groups.
    variance: Option<f64>,
    /// Fewer than the groups suggest, where some of them outweigh the rest.
    freedom: f64,
}

/// So many standard errors lie between a normal estimate and its one-sided 90% bound.
const ERRORS_TO_THE_BOUND: f64 = 1.28;

impl Ratio {
    pub(crate) fn lower_bound(&self) -> f64 {
        self.value - ERRORS_TO_THE_BOUND * self.variance.unwrap_or(0.0).sqrt()
    }

    /// Each group is a numerator and a denominator.
    pub(crate) fn of(mut groups: Vec<(f64, f64)>) -> Self {
        groups.retain(|(_, weight)| *weight > 0.0);
        let (total, weight) = groups.iter().fold((0.0, 0.0), |sum, group| (sum.0 + group.0, sum.1 + group.1));
        let (value, count) = (if weight > 0.0 { total / weight } else { 0.0 }, groups.len() as f64);
        let squares: f64 = groups.iter().map(|group| ((total - group.0) / (weight - group.1) - value).powi(2)).sum();
        let effective = weight.powi(2) / groups.iter().map(|group| group.1.powi(2)).sum::<f64>();
        Self {
            value,
            variance: (count > 1.0).then(|| squares * (count - 1.0) / count),
            freedom: (effective - 1.0).max(1.0),
        }
    }
}

/// A later ratio less an earlier one.
pub(crate) struct Difference {
    pub(crate) value: f64,
    /// Half of Welch's 98% interval.
    pub(crate) margin: Option<f64>,
}

impl Difference {
    pub(crate) fn between(before: &Ratio, after: &Ratio) -> Self {
        /// The 99th percentile of Student's t, from so many degrees of freedom.
        const T: [(f64, f64); 10] = [
            (1.0, 31.82),
            (2.0, 6.96),
            (3.0, 4.54),
            (4.0, 3.75),
            (5.0, 3.36),
            (7.0, 3.0),
            (10.0, 2.76),
            (15.0, 2.6),
            (30.0, 2.46),
            (120.0, 2.36),
        ];
        let margin = before.variance.zip(after.variance).map(|(one, other)| {
            let freedom = (one + other).powi(2) / (one.powi(2) / before.freedom + other.powi(2) / after.freedom);
            let (_, factor) = T.into_iter().rfind(|(least, _)| freedom >= *least).unwrap_or(T[0]);
            factor * (one + other).sqrt()
        });
        Self { value: after.value - before.value, margin }
    }

    /// Whether the interval leaves out zero, by more than rounding.
    pub(crate) fn is_clear(&self) -> bool {
        self.margin.is_some_and(|margin| self.value.abs() > margin + 1e-9)
    }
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
