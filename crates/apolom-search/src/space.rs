//! All the inputs that a search may try.

use std::ops::Range;

/// Without a resolution of its own, a range has between this many values and ten times as many.
const LEAST_LEVELS: f64 = 1000.0;

/// A value for each piece of each input in turn, as a share of its range.
pub type Point = Vec<f64>;

/// A stimulus, whose pieces follow each other in time, or a variable, which has one.
#[derive(Clone, Debug)]
pub struct Input {
    pub low: f64,
    pub high: f64,
    pub resolution: Option<f64>,
    pub pieces: usize,
}

#[derive(Clone, Debug)]
pub struct Space {
    pub inputs: Vec<Input>,
    /// Where each input's pieces are in a point.
    pub places: Vec<Range<usize>>,
}

/// The nearest multiple of `step` from `origin`, without the noise of binary fractions.
fn nearest_multiple(value: f64, origin: f64, step: f64) -> f64 {
    let multiple = origin + ((value - origin) / step).round() * step;
    let decimals = (6.0 - step.log10().floor()).max(0.0) as usize;
    // Adding zero turns -0 into 0.
    format!("{multiple:.decimals$}").parse().unwrap_or(multiple) + 0.0
}

impl Input {
    pub(crate) fn width(&self) -> f64 {
        self.high - self.low
    }

    /// The allowed value that is nearest to this share of the range.
    pub fn value(&self, share: f64) -> f64 {
        let exact = self.low + share * self.width();
        match self.resolution {
            Some(step) => {
                let last = self.low + (self.width() / step + 1e-9).floor() * step;
                nearest_multiple(exact.min(last), self.low, step).clamp(self.low, self.high)
            }
            None if share <= 0.0 => self.low,
            None if share >= 1.0 => self.high,
            None => self.rounded(exact, 10f64.powf((self.width() / LEAST_LEVELS).log10().floor())),
        }
    }

    pub(crate) fn rounded(&self, value: f64, step: f64) -> f64 {
        nearest_multiple(value, 0.0, step).clamp(self.low, self.high)
    }

    pub(crate) fn share(&self, value: f64) -> f64 {
        (value - self.low) / self.width()
    }
}

impl Space {
    pub fn new(inputs: Vec<Input>) -> Self {
        let mut places: Vec<Range<usize>> = Vec::new();
        for input in &inputs {
            let start = places.last().map_or(0, |place| place.end);
            places.push(start..start + input.pieces);
        }
        Self { inputs, places }
    }

    pub fn size(&self) -> usize {
        self.places.last().map_or(0, |place| place.end)
    }

    /// The values of each input's pieces.
    pub fn values(&self, point: &[f64]) -> Vec<Vec<f64>> {
        let values_of = |(input, place): (&Input, &Range<usize>)| {
            point[place.clone()].iter().map(|&share| input.value(share)).collect()
        };
        self.inputs.iter().zip(&self.places).map(values_of).collect()
    }

    /// The nearest point whose values are allowed.
    pub(crate) fn snapped(&self, point: &[f64]) -> Point {
        let inputs = self.inputs.iter().zip(self.values(point));
        inputs.flat_map(|(input, values)| values.into_iter().map(|value| input.share(value))).collect()
    }

    /// The point at which each input stays at the share that `level` gives for its index.
    pub(crate) fn steady(&self, mut level: impl FnMut(usize) -> f64) -> Point {
        self.inputs.iter().enumerate().flat_map(|(index, input)| vec![level(index); input.pieces]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_short_keep_to_the_resolution_and_reach_both_ends() {
        let free = Input { low: -0.123456, high: 0.9, resolution: None, pieces: 1 };
        assert_eq!([0.0, 0.4137, 1.0].map(|share| free.value(share)), [-0.123456, 0.3, 0.9]);
        let stepped = Input { low: 0.1, high: 0.75, resolution: Some(0.2), pieces: 1 };
        assert_eq!([0.0, 0.3, 1.0].map(|share| stepped.value(share)), [0.1, 0.3, 0.7]);
    }
}
