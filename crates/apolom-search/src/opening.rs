//! The points that every search begins with: the centre, the corners, and some that fill the space.

use fastrand::Rng;

use crate::space::{Point, Space};

/// Up to so many inputs, every corner is tried. With more, as many are drawn.
const INPUTS_WITH_ALL_CORNERS: usize = 3;
const FILLING_POINTS: usize = 8;

/// In a corner, each input stays at one end of its range. No point comes twice.
pub fn opening(space: &Space, seed: u64) -> Vec<Point> {
    let mut rng = Rng::with_seed(seed);
    let input_count = space.inputs.len();
    let mut points = vec![space.steady(|_| 0.5)];
    if input_count <= INPUTS_WITH_ALL_CORNERS {
        points.extend((0..1 << input_count).map(|corner| space.steady(|input| f64::from(corner >> input & 1))));
    } else {
        points.extend([0.0, 1.0].map(|level| space.steady(|_| level)));
        points.extend((2..1 << INPUTS_WITH_ALL_CORNERS).map(|_| space.steady(|_| f64::from(rng.bool()))));
    }
    points.extend(filling(space, FILLING_POINTS, &mut rng));
    let mut distinct = Vec::new();
    for point in points.iter().map(|point| space.snapped(point)) {
        if !distinct.contains(&point) {
            distinct.push(point);
        }
    }
    distinct
}

/// A Latin hypercube, in which every other point is stretched so that half of its values reach an end of their range.
pub(crate) fn filling(space: &Space, count: usize, rng: &mut Rng) -> Vec<Point> {
    let mut points = vec![Point::new(); count];
    let mut strata: Vec<_> = (0..count).collect();
    for _ in 0..space.size() {
        rng.shuffle(&mut strata);
        for (index, (point, &stratum)) in points.iter_mut().zip(&strata).enumerate() {
            let share = (stratum as f64 + rng.f64()) / count as f64;
            point.push(if index % 2 == 0 { share } else { (2.0 * share - 0.5).clamp(0.0, 1.0) });
        }
    }
    points
}
