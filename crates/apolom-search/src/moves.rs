//! Changes to a point that make sense for signals: each acts on a span of time.

use std::ops::Range;

use fastrand::Rng;

use crate::space::{Point, Space};

const SMALLEST_STEP: f64 = 0.01;
const LARGEST_STEP: f64 = 0.5;

fn gaussian(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// Each doubling between the two ends is as likely as any other.
fn log_uniform(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low * (high / low).powf(rng.f64())
}

/// Short spans are as likely as long ones, and the first and the last piece as likely as any.
fn span_in(place: &Range<usize>, rng: &mut Rng) -> Range<usize> {
    let length = (log_uniform(rng, 1.0, place.len() as f64 + 1.0) as usize).clamp(1, place.len());
    let end = rng.usize(place.start + 1..place.end + length);
    end.saturating_sub(length).max(place.start)..end.min(place.end)
}

/// The point after one or a few random moves.
pub fn neighbour(space: &Space, point: &[f64], rng: &mut Rng) -> Point {
    let mut moved = point.to_vec();
    loop {
        let place = &space.places[rng.usize(..space.places.len())];
        let shares = &mut moved[span_in(place, rng)];
        let step = log_uniform(rng, SMALLEST_STEP, LARGEST_STEP);
        match rng.u8(..10) {
            0..2 => shares.fill(f64::from(rng.bool())),
            2 => shares.fill(rng.f64()),
            3..7 => {
                let shift = step * gaussian(rng);
                for share in shares.iter_mut() {
                    *share += shift;
                }
            }
            7..9 => {
                for share in shares.iter_mut() {
                    *share += step * gaussian(rng);
                }
            }
            _ if rng.bool() => shares.rotate_left(1),
            _ => shares.rotate_right(1),
        }
        if rng.bool() {
            return moved.into_iter().map(|share| share.clamp(0.0, 1.0)).collect();
        }
    }
}
