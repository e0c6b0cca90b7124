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
    /// Scaled down, so that values near the largest double cannot overflow it.
    sum: f64,
}

const SCALE: f64 = 1.0 / (1u64 << 60) as f64;

impl Default for Statistics {
    fn default() -> Self {
        Self { finite: 0, non_finite: 0, min: f64::INFINITY, max: f64::NEG_INFINITY, sum: 0.0 }
    }
}

/// One fold for each lane. Several in one loop would not be compiled to vector instructions.
#[multiversion(targets("x86_64+avx2"))]
fn fold_lanes(values: &[[f64; LANES]], start: f64, join: impl Fn(f64, f64) -> f64) -> [f64; LANES] {
    values.iter().fold([start; LANES], |lanes, chunk| std::array::from_fn(|lane| join(lanes[lane], chunk[lane])))
}

/// The minimum, maximum and sum. The sum is finite only if every value is.
fn extremes_and_sum(values: &[[f64; LANES]]) -> (f64, f64, f64) {
    let min = fold_lanes(values, f64::INFINITY, |a, b| if a < b { a } else { b });
    let max = fold_lanes(values, f64::NEG_INFINITY, |a, b| if a > b { a } else { b });
    let sum = fold_lanes(values, 0.0, |a, b| a + b);
    (min.into_iter().fold(f64::INFINITY, f64::min), max.into_iter().fold(f64::NEG_INFINITY, f64::max), sum.iter().sum())
}

impl Statistics {
    pub fn add(&mut self, values: &[f64]) {
        let (chunks, mut rest) = values.as_chunks();
        match extremes_and_sum(chunks) {
            (min, max, sum) if sum.is_finite() => {
                self.merge(Self { finite: (chunks.len() * LANES) as u64, non_finite: 0, min, max, sum: sum * SCALE });
            }
            _ => rest = values,
        }
        for &value in rest.iter().filter(|&&value| !is_missing(value)) {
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
        (self.min, self.max, self.sum) = (self.min.min(other.min), self.max.max(other.max), self.sum + other.sum);
    }

    /// Of the finite values.
    pub fn mean(&self) -> Option<f64> {
        (self.finite > 0).then(|| self.sum / self.finite as f64 / SCALE)
    }
}
