//! How the pick and its saving would vary, had the user's sessions been another draw of the same kind.

use crate::advise::whatif::{Cost, Sweep};
use crate::advise::window::{Curve, within_margin};
use crate::model::statistics::{Draws, quantile};

const RESAMPLES: usize = 1000;

/// The 5th and the 95th percentile of each.
pub(super) struct Resampled {
    /// Places among the curve's windows.
    pub(super) picks: (usize, usize),
    pub(super) savings: (f64, f64),
}

pub(super) fn resample(curve: &Curve, pick: usize) -> Resampled {
    let (families, safe, mut draws) = (&curve.families, curve.safe(), Draws::default());
    let own_costs = |family: &Sweep| (0..curve.windows.len()).map(|place| family.own_cost(family.at(place))).collect();
    let own_costs: Vec<Vec<f64>> = families.iter().map(own_costs).collect();
    let (mut picks, mut worst, mut best) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..RESAMPLES {
        let (mut costs, mut picked, mut baseline) = (vec![0.0; curve.windows.len()], Cost::default(), Cost::default());
        for drawn in families.iter().map(|_| draws.below(families.len())) {
            costs.iter_mut().zip(&own_costs[drawn]).for_each(|(sum, cost)| *sum += cost);
            picked.add(families[drawn].at(pick).cost);
            baseline.add(families[drawn].baseline.cost);
        }
        picks.extend(within_margin(&costs, &safe).map(|choice| choice.pick));
        let saving = picked.saving_on(baseline);
        worst.push(saving.saving_low);
        best.push(saving.saving_high);
    }
    let (low, high) = (quantile(picks.clone(), 0.05).unwrap_or(pick), quantile(picks, 0.95).unwrap_or(pick));
    Resampled {
        // With one family there is nothing to draw from.
        picks: if families.len() > 1 { (low.min(pick), high.max(pick)) } else { (pick, pick) },
        savings: (quantile(worst, 0.05).unwrap_or(0.0), quantile(best, 0.95).unwrap_or(0.0)),
    }
}
