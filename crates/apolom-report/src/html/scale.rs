//! From the values of a plot to its coordinates, and to the labels of an axis.

use crate::text::significant;

/// An infinite value is drawn this far beyond the finite ones.
pub const INFINITY_GAP: f64 = 14.0;
/// An axis whose labels would be longer counts from its first tick.
const LONGEST_LABEL: usize = 8;

#[derive(Clone, Copy)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    low_pixel: f64,
    high_pixel: f64,
}

pub struct Ticks {
    /// Each value, with its label.
    pub marks: Vec<(f64, String)>,
    /// What to add to each label, if anything.
    pub origin: Option<String>,
}

impl Scale {
    /// Spans the finite values. It is never empty, even if they are all equal or there are none.
    pub fn over(values: impl Iterator<Item = f64>, low_pixel: f64, high_pixel: f64) -> Self {
        let mut low = f64::MAX;
        let mut high = f64::MIN;
        for value in values.filter(|value| value.is_finite()) {
            low = low.min(value);
            high = high.max(value);
        }
        if low > high {
            return Self { low: 0.0, high: 1.0, low_pixel, high_pixel };
        }
        let padding = if low == high { low.abs().max(1.0) / 2.0 } else { 0.0 };
        Self { low: (low - padding).max(f64::MIN), high: (high + padding).min(f64::MAX), low_pixel, high_pixel }
    }

    /// The coordinate of a value, to a tenth. A finite value outside the scale lands on its edge.
    pub fn at(self, value: f64) -> f64 {
        // Halved, so that the differences cannot overflow.
        let share = ((value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)).clamp(0.0, 1.0);
        let length = self.high_pixel - self.low_pixel;
        let beyond = if value.is_infinite() { INFINITY_GAP * value.signum() * length.signum() } else { 0.0 };
        ((self.low_pixel + length * share + beyond) * 10.0).round() / 10.0
    }

    /// Between two and `most` round values.
    pub fn ticks(self, most: usize) -> Ticks {
        let rough_step = self.high / most as f64 - self.low / most as f64;
        let decade = 10f64.powf(rough_step.log10().floor());
        let multiples_of = |step: f64| {
            let first = (self.low / step - 1e-9).ceil();
            let all = (0..=most).map(move |index| (first + index as f64) * step);
            all.take_while(move |&tick| tick - self.high <= step * 1e-9).collect::<Vec<_>>()
        };
        let mut choices = [1.0, 2.0, 2.5, 5.0, 10.0].into_iter().map(|factor| multiples_of(factor * decade));
        let is_usable = |values: &Vec<f64>| (2..=most).contains(&values.len()) && values.is_sorted_by(|a, b| a < b);
        let values = choices.find(is_usable).unwrap_or(vec![self.low, self.high]);

        let label = |value: f64, digits| {
            let text = significant(value, digits);
            if text.len() > LONGEST_LABEL && value.abs() >= 1e6 {
                format!("{:e}", text.parse().unwrap_or(value))
            } else {
                text
            }
        };
        let labels: Vec<_> = values.iter().map(|&value| label(value, 15)).collect();
        let are_alike = labels.array_windows().any(|[label, next]| label == next);
        let are_long = are_alike || labels.iter().any(|label| label.len() > LONGEST_LABEL);
        let is_far_from_zero = values[0].abs() > 10.0 * (self.high - self.low);
        let origin = (are_long && is_far_from_zero).then_some(values[0]);
        let mark = |(value, whole): (f64, String)| {
            (value, if are_long { label(value - origin.unwrap_or(0.0), 3) } else { whole })
        };
        Ticks {
            marks: values.into_iter().zip(labels).map(mark).collect(),
            origin: origin.map(|origin| significant(origin, 16)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(low: f64, high: f64) -> (Vec<String>, Option<String>) {
        let Ticks { marks, origin } = Scale::over([low, high].into_iter(), 0.0, 1.0).ticks(5);
        (marks.into_iter().map(|(_, label)| label).collect(), origin)
    }

    #[test]
    fn infinity_lies_beyond_the_finite_values() {
        let scale = Scale::over([3.0, f64::NAN, 33.0, f64::INFINITY].into_iter(), 400.0, 100.0);
        assert_eq!([13.0, 99.0, f64::INFINITY].map(|value| scale.at(value)), [300.0, 100.0, 100.0 - INFINITY_GAP]);
    }

    #[test]
    fn labels_are_round_short_and_distinct() {
        assert_eq!(labels(3.0, 33.0).0, ["10", "20", "30"]);
        assert_eq!(labels(0.0, 4e9).0, ["0", "1e9", "2e9", "3e9", "4e9"]);
        let (from_origin, origin) = labels(1_700_000_000.0, 1_700_000_002.0);
        assert_eq!((from_origin.join(" "), origin), ("0 0.5 1 1.5 2".into(), Some("1700000000".into())));
        for (low, high) in [(1.0, 1.0 + 2.0 * f64::EPSILON), (f64::MIN, f64::MAX), (0.0, 5e-324), (4.0, 4.0)] {
            let (labels, _) = labels(low, high);
            assert!(labels.len() >= 2 && labels[0] != labels[1], "{labels:?}");
        }
    }
}
