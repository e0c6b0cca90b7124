//! A signal that is given in advance, to drive a model with.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub time: f64,
    pub value: f64,
}

/// Straight lines between corners, from time 0 on. Two corners at one time are a jump, and the last value is held.
#[derive(Clone, Debug, PartialEq)]
pub struct Waveform {
    /// The first is at time 0, where there is no jump. None is needless.
    corners: Vec<Corner>,
}

impl Waveform {
    pub fn constant(value: f64) -> Self {
        Self { corners: vec![Corner { time: 0.0, value }] }
    }

    /// Holds each value until the next. The `samples` are as for [`Self::linear`].
    pub fn held(samples: &[Corner]) -> Self {
        let mut corners = vec![samples[0]];
        for pair in samples.windows(2) {
            corners.extend([Corner { time: pair[1].time, value: pair[0].value }, pair[1]]);
        }
        Self::linear(&corners)
    }

    /// Joins the samples by straight lines, and holds the first value before its time. There must be a sample, all
    /// must be finite, and their times must not fall.
    pub fn linear(samples: &[Corner]) -> Self {
        let (past, future) = samples.split_at(samples.partition_point(|sample| sample.time <= 0.0));
        let first_value = match (past.last(), future.first()) {
            (Some(before), Some(after)) => {
                before.value + (after.value - before.value) * -before.time / (after.time - before.time)
            }
            (Some(only), None) | (None, Some(only)) => only.value,
            (None, None) => unreachable!("there is a sample"),
        };
        let mut waveform = Self::constant(first_value);
        for &corner in future {
            waveform.extend_to(corner);
        }
        while matches!(waveform.corners[..], [.., before, last] if before.value == last.value) {
            waveform.corners.pop();
        }
        waveform
    }

    fn extend_to(&mut self, next: Corner) {
        // The middle one of three corners at one time, or at one level, changes nothing.
        while let [.., first, middle] = self.corners[..]
            && (first.time == next.time || first.value == middle.value && middle.value == next.value)
        {
            self.corners.pop();
        }
        if self.corners.last() != Some(&next) {
            self.corners.push(next);
        }
    }

    pub fn corners(&self) -> &[Corner] {
        &self.corners
    }

    /// The values just before a time and from it on, which differ at a jump.
    pub fn around(&self, time: f64) -> [f64; 2] {
        let reached = &self.corners[..self.corners.partition_point(|corner| corner.time <= time).max(1)];
        let last = reached[reached.len() - 1];
        match (reached, self.corners.get(reached.len())) {
            ([.., before, _], _) if before.time == time => [before.value, last.value],
            (_, Some(next)) => {
                [last.value + (next.value - last.value) * ((time - last.time) / (next.time - last.time)); 2]
            }
            (_, None) => [last.value; 2],
        }
    }

    /// The time until which the first value holds. `None` for a constant.
    pub fn first_change(&self) -> Option<f64> {
        self.corners.windows(2).find(|pair| pair[0].value != pair[1].value).map(|pair| pair[0].time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn corners(pairs: &[(f64, f64)]) -> Vec<Corner> {
        pairs.iter().map(|&(time, value)| Corner { time, value }).collect()
    }

    #[test]
    fn held_samples_jump_only_where_they_change() {
        let waveform = Waveform::held(&corners(&[(1.0, 5.0), (2.0, 5.0), (3.0, 9.0), (3.0, 7.0), (4.0, 7.0)]));
        assert_eq!(waveform.corners(), corners(&[(0.0, 5.0), (3.0, 5.0), (3.0, 7.0)]));
        assert_eq!(waveform.first_change(), Some(3.0));
    }

    #[test]
    fn what_comes_before_the_run_only_sets_its_first_value() {
        let ramp = Waveform::linear(&corners(&[(-3.0, 9.0), (-1.0, 0.0), (1.0, 4.0)]));
        assert_eq!(ramp.corners(), corners(&[(0.0, 2.0), (1.0, 4.0)]));
        assert_eq!(Waveform::held(&corners(&[(0.0, 1.0), (0.0, 2.0)])), Waveform::constant(2.0));
    }
}
