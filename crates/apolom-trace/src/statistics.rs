//! Count, extremes and mean of a column, block by block.

use multiversion::multiversion;

use crate::is_missing;

const LANES: usize = 16;

#[derive(Debug, Clone, Copy)]
pub struct Statistics {
    pub finite: u64,
    pub non_finite: u64,
    pub min: f64,
    pub max: f64,
    /// The sum of the finite values times `SCALE`, so that values near the largest double cannot overflow it.
    sum: f64,
}

const SCALE: f64 = 1.0 / (1u64 << 60) as f64;

impl Default for Statistics {
    fn default() -> Self {
        Self { finite: 0, non_finite: 0, min: f64::INFINITY, max: f64::NEG_INFINITY, sum: 0.0 }
    }
}

/// Folds each lane on its own. Minimum, maximum and sum each get a pass, since one loop for all three would not be
/// compiled to vector instructions.
#[multiversion(targets("x86_64+avx2"))]
fn fold_lanes(values: &[[f64; LANES]], start: f64, join: impl Fn(f64, f64) -> f64) -> [f64; LANES] {
    values.iter().fold([start; LANES], |lanes, chunk| std::array::from_fn(|lane| join(lanes[lane], chunk[lane])))
}

impl Statistics {
    /// `None` if a value, or their sum, is not finite.
    fn of_finite_chunks(chunks: &[[f64; LANES]]) -> Option<Self> {
        let minima = fold_lanes(chunks, f64::INFINITY, |a, b| if a < b { a } else { b });
        let maxima = fold_lanes(chunks, f64::NEG_INFINITY, |a, b| if a > b { a } else { b });
        let sum: f64 = fold_lanes(chunks, 0.0, |a, b| a + b).iter().sum();
        if !sum.is_finite() {
            return None;
        }
        Some(Self {
            finite: (chunks.len() * LANES) as u64,
            non_finite: 0,
            min: minima.into_iter().fold(f64::INFINITY, f64::min),
            max: maxima.into_iter().fold(f64::NEG_INFINITY, f64::max),
            sum: sum * SCALE,
        })
    }

    pub fn add(&mut self, values: &[f64]) {
        let (chunks, rest) = values.as_chunks();
        if let Some(statistics) = Self::of_finite_chunks(chunks) {
            self.merge(statistics);
            self.add_one_by_one(rest);
        } else {
            self.add_one_by_one(values);
        }
    }

    fn add_one_by_one(&mut self, values: &[f64]) {
        for &value in values.iter().filter(|&&value| !is_missing(value)) {
            if value.is_finite() {
                self.merge(Self { finite: 1, non_finite: 0, min: value, max: value, sum: value * SCALE });
            } else {
                self.non_finite += 1;
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.finite += other.finite;
        self.non_finite += other.non_finite;
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
        self.sum += other.sum;
    }

    /// The mean of the finite values, if there are any.
    pub fn mean(&self) -> Option<f64> {
        (self.finite > 0).then(|| self.sum / self.finite as f64 / SCALE)
    }
}
