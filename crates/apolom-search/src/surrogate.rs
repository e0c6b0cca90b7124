//! A guess at the distance of a point that has not been run: a Gaussian process, which learns which values matter.

/// The share of the variance that is put down to roughness.
const NOISE: f64 = 0.02;
const LEARNING_STEPS: usize = 4;
const LEARNING_RATE: f64 = 0.25;
/// How hard each weight is pulled back to where it began.
const PRIOR_PULL: f64 = 0.25;

/// How much each value of a point matters, as the logarithm of a weight. It is kept from one fit to the next.
pub struct Relevance(Vec<f64>);

pub struct Surrogate {
    weights: Vec<f64>,
    points: Vec<Vec<f64>>,
    /// The inverse of the points' covariance, row by row.
    inverse: Vec<Vec<f64>>,
    coefficients: Vec<f64>,
}

pub struct Guess {
    pub mean: f64,
    pub deviation: f64,
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

/// Gauss-Jordan elimination, which needs no pivoting for a covariance with noise.
fn inverted(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for pivot in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[pivot]);
        let divisor = std::mem::replace(&mut pivot_row[pivot], 1.0);
        for entry in &mut pivot_row {
            *entry /= divisor;
        }
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            for (entry, of_pivot) in row.iter_mut().zip(&pivot_row) {
                *entry -= factor * of_pivot;
            }
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}

/// The weighted distance between two points, in the form that Matern's 3/2 kernel takes.
fn apart(weights: &[f64], left: &[f64], right: &[f64]) -> f64 {
    let squares = weights.iter().zip(left.iter().zip(right)).map(|(weight, (a, b))| weight * (a - b) * (a - b));
    (3.0 * squares.sum::<f64>()).sqrt()
}

fn covariance(apart: f64) -> f64 {
    (1.0 + apart) * (-apart).exp()
}

impl Relevance {
    pub fn new(size: usize) -> Self {
        Self(vec![Self::usual(size); size])
    }

    fn usual(size: usize) -> f64 {
        (4.0 / size as f64).ln()
    }

    /// `scores` must have a mean of 0 and a variance of about 1.
    pub fn fit(&mut self, points: &[&[f64]], scores: &[f64]) -> Surrogate {
        let usual = Self::usual(self.0.len());
        for _ in 0..LEARNING_STEPS {
            let slopes = Surrogate::new(self, points, scores).likelihood_slopes();
            for (logarithm, slope) in self.0.iter_mut().zip(slopes) {
                *logarithm += LEARNING_RATE * (slope - PRIOR_PULL * (*logarithm - usual)).clamp(-2.0, 2.0);
            }
        }
        Surrogate::new(self, points, scores)
    }
}

impl Surrogate {
    fn new(relevance: &Relevance, points: &[&[f64]], scores: &[f64]) -> Self {
        let weights: Vec<_> = relevance.0.iter().map(|logarithm| logarithm.exp()).collect();
        let mut covariances = vec![vec![1.0 + NOISE; points.len()]; points.len()];
        for row in 0..points.len() {
            for column in 0..row {
                covariances[row][column] = covariance(apart(&weights, points[row], points[column]));
                covariances[column][row] = covariances[row][column];
            }
        }
        let inverse = inverted(covariances);
        let coefficients = inverse.iter().map(|row| dot(row, scores)).collect();
        Self { weights, points: points.iter().map(|point| point.to_vec()).collect(), inverse, coefficients }
    }

    /// How the logarithm of the likelihood of the scores rises with that of each weight.
    fn likelihood_slopes(&self) -> Vec<f64> {
        let mut slopes = vec![0.0; self.weights.len()];
        for (row, left) in self.points.iter().enumerate() {
            for (column, right) in self.points[..row].iter().enumerate() {
                let misfit = self.coefficients[row] * self.coefficients[column] - self.inverse[row][column];
                let factor = -1.5 * misfit * (-apart(&self.weights, left, right)).exp();
                for ((slope, weight), (a, b)) in slopes.iter_mut().zip(&self.weights).zip(left.iter().zip(right)) {
                    *slope += factor * weight * (a - b) * (a - b);
                }
            }
        }
        slopes
    }

    pub fn guess(&self, point: &[f64]) -> Guess {
        let covariances: Vec<_> =
            self.points.iter().map(|known| covariance(apart(&self.weights, known, point))).collect();
        let explained: f64 = self.inverse.iter().zip(&covariances).map(|(row, own)| own * dot(row, &covariances)).sum();
        Guess { mean: dot(&self.coefficients, &covariances), deviation: (1.0 - explained).max(0.0).sqrt() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_learns_which_value_matters_and_guesses_between_the_points() {
        let mut rng = fastrand::Rng::with_seed(1);
        let points: Vec<Vec<f64>> = (0..40).map(|_| (0..6).map(|_| rng.f64()).collect()).collect();
        let score = |point: &[f64]| 1.4 * (6.0 * point[2]).sin();
        let scores: Vec<_> = points.iter().map(|point| score(point)).collect();
        let points: Vec<_> = points.iter().map(Vec::as_slice).collect();
        let mut relevance = Relevance::new(6);
        let surrogate = (0..10).map(|_| relevance.fit(&points, &scores)).last().unwrap();
        assert!((0..6).all(|other| other == 2 || relevance.0[2] > relevance.0[other] + 2.0));
        let unseen = [0.5, 0.1, 0.3, 0.9, 0.5, 0.2];
        assert!((surrogate.guess(&unseen).mean - score(&unseen)).abs() < 0.2);
    }
}
