//! Choosing the next points from how near the earlier ones came.
//!
//! It climbs from the best point so far by random [moves](crate::moves), and runs only those that a
//! [surrogate](crate::surrogate) thinks best. Once a climb stalls, it starts another elsewhere.

use std::collections::HashSet;

use fastrand::Rng;

use crate::moves::neighbour;
use crate::opening::filling;
use crate::space::{Point, Space};
use crate::surrogate::{Relevance, Surrogate};

/// A climb has stalled after so many points of which none gets below this share of its best distance.
const STALL_POINTS: usize = 40;
const CLEAR_GAIN: f64 = 0.97;
/// On the way to a stall, the share of points that are drawn from anywhere rises to this.
const MOST_ROAMING: f64 = 0.3;
/// This share of the moves is run unscreened, in case the surrogate is wrong.
const UNSCREENED: f64 = 0.25;
/// The surrogate learns from the best point and so many of the latest.
const POINTS_FITTED: usize = 64;
/// A screened point is the end of a walk, of which each step is the best of some moves.
const WALK_STEPS: usize = 4;
const MOVES_PER_STEP: usize = 12;
/// A walk counts on up to so many standard deviations in its favour.
const MOST_BOLDNESS: f64 = 3.0;
const RESTART_POINTS: usize = 8;
/// After so many points in a row that were all tried before, the space counts as used up.
const MOST_REPEATS: usize = 200;

struct Tried {
    point: Point,
    distance: f64,
}

pub struct Optimiser {
    space: Space,
    rng: Rng,
    /// The points of the present climb.
    climb: Vec<Tried>,
    /// The place in `climb` of the point to move from.
    best: usize,
    /// The distance that the climb must clearly beat, and how many points have failed to.
    mark: f64,
    stalled_for: usize,
    /// Points to ask for before any other.
    waiting: Vec<Point>,
    seen: HashSet<Vec<u64>>,
    relevance: Relevance,
}

fn key_of(point: &[f64]) -> Vec<u64> {
    point.iter().map(|share| share.to_bits()).collect()
}

/// The distances' ranks, spread evenly with a mean of 0 and a variance of 1. So a cliff in them does no harm.
fn scores_of(distances: &[f64]) -> Vec<f64> {
    let score = |distance: &f64| {
        let below = distances.iter().filter(|&other| other < distance).count();
        let equal = distances.iter().filter(|&other| other == distance).count();
        ((below as f64 + equal as f64 / 2.0) / distances.len() as f64 - 0.5) * 12f64.sqrt()
    };
    distances.iter().map(score).collect()
}

impl Optimiser {
    pub fn new(space: &Space, seed: u64) -> Self {
        Self {
            space: space.clone(),
            rng: Rng::with_seed(seed),
            climb: Vec::new(),
            best: 0,
            mark: f64::INFINITY,
            stalled_for: 0,
            waiting: Vec::new(),
            seen: HashSet::new(),
            relevance: Relevance::new(space.size()),
        }
    }

    /// Points that have not been tried. There are fewer than `count` only if no more are found.
    pub fn ask(&mut self, count: usize) -> Vec<Point> {
        if self.stalled_for > STALL_POINTS {
            self.restart();
        }
        let mut points: Vec<_> = self.waiting.drain(..count.min(self.waiting.len())).collect();
        let surrogate = (points.len() < count && !self.climb.is_empty()).then(|| self.surrogate());
        let mut repeats = 0;
        while points.len() < count && repeats < MOST_REPEATS {
            let roams = self.rng.f64() < MOST_ROAMING * self.stalled_for as f64 / STALL_POINTS as f64;
            let point = match surrogate.as_ref().filter(|_| !roams && repeats < MOST_REPEATS / 2) {
                Some(surrogate) if repeats == 0 && self.rng.f64() >= UNSCREENED => self.best_neighbour(surrogate),
                Some(_) => neighbour(&self.space, &self.climb[self.best].point, &mut self.rng),
                None => filling(&self.space, 2, &mut self.rng).swap_remove(self.rng.usize(..2)),
            };
            let point = self.space.snapped(&point);
            if self.seen.insert(key_of(&point)) {
                points.push(point);
                repeats = 0;
            } else {
                repeats += 1;
            }
        }
        points
    }

    /// The result for a point that was run for this optimiser. `None` is worse than any distance.
    pub fn tell(&mut self, point: &Point, distance: Option<f64>) {
        self.stalled_for += 1;
        self.add(point, distance.unwrap_or(f64::INFINITY));
    }

    /// The result for a point that was run for another. It is taken up only if it is the best.
    pub fn overhear(&mut self, point: &Point, distance: Option<f64>) {
        match distance {
            Some(distance) if self.climb.get(self.best).is_some_and(|best| distance < best.distance) => {
                self.add(point, distance)
            }
            Some(_) | None => _ = self.seen.insert(key_of(point)),
        }
    }

    /// Distances are now measured in another way, so the best points must be run again.
    pub fn reconsider(&mut self) {
        const KEPT: usize = 4;
        self.climb.sort_by(|left, right| left.distance.total_cmp(&right.distance));
        self.waiting.extend(self.climb.iter().take(KEPT).map(|tried| tried.point.clone()));
        self.forget_climb();
    }

    fn add(&mut self, point: &Point, distance: f64) {
        self.seen.insert(key_of(point));
        // A tie moves the climb on, so that it can cross a plateau.
        if self.climb.get(self.best).is_none_or(|best| distance <= best.distance) {
            self.best = self.climb.len();
        }
        if distance < self.mark * CLEAR_GAIN {
            self.mark = distance;
            self.stalled_for = 0;
        }
        self.climb.push(Tried { point: point.clone(), distance });
    }

    fn forget_climb(&mut self) {
        self.climb.clear();
        self.best = 0;
        self.mark = f64::INFINITY;
        self.stalled_for = 0;
    }

    fn restart(&mut self) {
        self.forget_climb();
        for point in filling(&self.space, RESTART_POINTS, &mut self.rng) {
            let point = self.space.snapped(&point);
            if self.seen.insert(key_of(&point)) {
                self.waiting.push(point);
            }
        }
    }

    fn surrogate(&mut self) -> Surrogate {
        let latest = self.climb.len().saturating_sub(POINTS_FITTED);
        let used = self.climb.iter().enumerate().filter(|&(index, _)| index >= latest || index == self.best);
        let (points, distances): (Vec<_>, Vec<_>) =
            used.map(|(_, tried)| (tried.point.as_slice(), tried.distance)).unzip();
        self.relevance.fit(&points, &scores_of(&distances))
    }

    fn best_neighbour(&mut self, surrogate: &Surrogate) -> Point {
        let boldness = MOST_BOLDNESS * self.rng.f64();
        let mut best = self.climb[self.best].point.clone();
        let mut least = f64::INFINITY;
        for _ in 0..WALK_STEPS {
            let from = best.clone();
            for _ in 0..MOVES_PER_STEP {
                let candidate = neighbour(&self.space, &from, &mut self.rng);
                let guess = surrogate.guess(&candidate);
                let hope = guess.mean - boldness * guess.deviation;
                if hope < least && candidate != self.climb[self.best].point {
                    least = hope;
                    best = candidate;
                }
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::space::Input;

    fn optimiser(resolution: Option<f64>, pieces: usize, seed: u64) -> Optimiser {
        Optimiser::new(&Space::new(vec![Input { low: 0.0, high: 1.0, resolution, pieces }; 2]), seed)
    }

    /// A blind draw would hit it once in 15,000.
    #[test]
    fn it_finds_a_small_box_in_three_of_twelve_values() {
        let outside = |share: f64, middle: f64| ((share - middle).abs() - 0.02).max(0.0);
        let distance = |point: &Point| outside(point[1], 0.3) + outside(point[4], 0.8) + outside(point[9], 0.55);
        for seed in 0..5 {
            let mut optimiser = optimiser(None, 6, seed);
            let mut least = f64::INFINITY;
            for _ in 0..75 {
                for point in optimiser.ask(4) {
                    least = least.min(distance(&point));
                    optimiser.tell(&point, Some(distance(&point)));
                }
            }
            assert_eq!(least, 0.0, "seed {seed}");
        }
    }

    #[test]
    fn a_small_space_is_tried_once_and_then_used_up() {
        let mut optimiser = optimiser(Some(1.0), 2, 0);
        let mut asked = Vec::new();
        for _ in 0..20 {
            for point in optimiser.ask(3) {
                optimiser.tell(&point, None);
                asked.push(key_of(&point));
            }
        }
        assert_eq!([asked.len(), HashSet::<_>::from_iter(asked).len()], [16, 16]);
    }
}
