//! Making a find easier to understand: fewer changes, and rounder values.

use std::ops::Range;

use crate::space::{Input, Point, Space};

/// The simplest point near `find` for which `still_finds` says yes, which is asked at most `budget` times.
pub fn simplify<E>(
    space: &Space,
    find: Point,
    budget: usize,
    still_finds: impl FnMut(&Point) -> Result<bool, E>,
) -> Result<Point, E> {
    let mut simplifier = Simplifier { space, best: find, tries_left: budget / 2, refused: Vec::new(), still_finds };
    simplifier.level_out()?;
    simplifier.tries_left += budget - budget / 2;
    simplifier.round_off()?;
    Ok(simplifier.best)
}

struct Simplifier<'a, F> {
    space: &'a Space,
    best: Point,
    tries_left: usize,
    refused: Vec<Point>,
    still_finds: F,
}

impl<E, F: FnMut(&Point) -> Result<bool, E>> Simplifier<'_, F> {
    /// Keeps the change if the point is still a find, and says whether it is.
    fn attempt(&mut self, change: impl FnOnce(&mut Point)) -> Result<bool, E> {
        let mut point = self.best.clone();
        change(&mut point);
        let point = self.space.snapped(&point);
        if point == self.best {
            return Ok(true);
        }
        if self.tries_left == 0 || self.refused.contains(&point) {
            return Ok(false);
        }
        self.tries_left -= 1;
        let is_find = (self.still_finds)(&point)?;
        if is_find {
            self.best = point;
        } else {
            self.refused.push(point);
        }
        Ok(is_find)
    }

    /// Gives spans of pieces one value, the longest first: that of the piece before, or else their mean.
    fn level_out(&mut self) -> Result<(), E> {
        let mut spans: std::collections::VecDeque<_> = self.space.places.iter().cloned().collect();
        while let Some(span) = spans.pop_front() {
            let is_first = self.space.places.iter().any(|place| place.start == span.start);
            let mean = self.best[span.clone()].iter().sum::<f64>() / span.len() as f64;
            let continues = !is_first
                && self.attempt(|point| {
                    let before = point[span.start - 1];
                    point[span.clone()].fill(before);
                })?;
            if !continues && !self.attempt(|point| point[span.clone()].fill(mean))? && span.len() > 1 {
                let middle = span.start + span.len() / 2;
                spans.extend([span.start..middle, middle..span.end]);
            }
        }
        Ok(())
    }

    /// Rounds to ever more digits: all of an input at once, and then each level that is left.
    fn round_off(&mut self) -> Result<(), E> {
        let space = self.space;
        let mut open: Vec<(&Input, Range<usize>)> = space.inputs.iter().zip(space.places.iter().cloned()).collect();
        for digits in 0..3 {
            let mut unrounded = Vec::new();
            for (input, span) in open {
                let step = 10f64.powf((input.width() / 2.0).log10().floor() - f64::from(digits));
                if self.round(input, span.clone(), step)? {
                    continue;
                }
                for level in self.levels_in(span) {
                    if !self.round(input, level.clone(), step)? {
                        unrounded.push((input, level));
                    }
                }
            }
            open = unrounded;
        }
        Ok(())
    }

    /// The nearest round value may be just over the edge, so the one on the other side is tried too.
    fn round(&mut self, input: &Input, span: Range<usize>, step: f64) -> Result<bool, E> {
        let mut round_to = |choose: &dyn Fn(f64, f64) -> f64| {
            self.attempt(|point| {
                for share in point[span.clone()].iter_mut().filter(|share| **share > 0.0 && **share < 1.0) {
                    let value = input.value(*share);
                    *share = input.share(input.rounded(choose(value, input.rounded(value, step)), step));
                }
            })
        };
        let farther =
            |value: f64, nearest: f64| if value == nearest { value } else { nearest + step.copysign(value - nearest) };
        Ok(round_to(&|_, nearest| nearest)? || round_to(&farther)?)
    }

    /// The runs of equal values.
    fn levels_in(&self, span: Range<usize>) -> Vec<Range<usize>> {
        let mut levels: Vec<Range<usize>> = Vec::new();
        for run in self.best[span.clone()].chunk_by(|left, right| left == right) {
            let start = levels.last().map_or(span.start, |level| level.end);
            levels.push(start..start + run.len());
        }
        levels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_matters_is_left() {
        let space = Space::new(vec![Input { low: 0.0, high: 100.0, resolution: None, pieces: 8 }]);
        let find = space.snapped(&[0.113, 0.231, 0.172, 0.085, 0.837, 0.642, 0.914, 0.77]);
        let is_find = |point: &Point| Ok::<_, ()>(point[1] < 0.3 && point[4] > 0.7);
        let values = space.values(&simplify(&space, find, 40, is_find).unwrap());
        assert_eq!(values, [[20.0, 20.0, 20.0, 20.0, 80.0, 80.0, 80.0, 80.0]]);
    }
}
