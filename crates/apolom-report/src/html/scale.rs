//! From the values of a plot to its pixels.

#[derive(Clone, Copy)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    low_pixel: f64,
    high_pixel: f64,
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
        Self { low: low - padding, high: high + padding, low_pixel, high_pixel }
    }

    /// The pixel of a value, to a tenth. A value outside the scale lands on its edge.
    pub fn at(self, value: f64) -> f64 {
        // Halved, so that the differences cannot overflow.
        let share = ((value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)).clamp(0.0, 1.0);
        let pixel = self.low_pixel + (self.high_pixel - self.low_pixel) * share;
        (pixel * 10.0).round() / 10.0
    }

    /// Round values, at most about eight.
    pub fn ticks(self) -> impl Iterator<Item = f64> {
        let span = self.high - self.low;
        let decade = 10f64.powf((span / 8.0).log10().floor());
        let round_steps = [decade, 2.0 * decade, 5.0 * decade];
        let step = round_steps.into_iter().find(|step| span / step <= 9.0).unwrap_or(10.0 * decade);
        let first_multiple = (self.low / step).ceil();
        (0..10).map(move |index| (first_multiple + f64::from(index)) * step).take_while(move |&tick| tick <= self.high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_ignores_what_is_not_finite_and_has_round_ticks() {
        let scale = Scale::over([3.0, f64::NAN, 33.0, f64::INFINITY].into_iter(), 100.0, 400.0);
        assert_eq!(scale.at(13.0), 200.0);
        assert_eq!(scale.at(99.0), 400.0);
        assert_eq!(scale.ticks().collect::<Vec<_>>(), [5.0, 10.0, 15.0, 20.0, 25.0, 30.0]);
    }

    #[test]
    fn a_constant_lies_in_the_middle() {
        assert_eq!(Scale::over([4.0, 4.0].into_iter(), 0.0, 10.0).at(4.0), 5.0);
    }
}
