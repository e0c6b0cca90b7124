//! The time stamps of the instants, and which instant an offset leads to.

use std::ops::Range;

use apolom_spec::{Bound, Graph, Id, Node, Side};
use apolom_trace::{Precision, RoundingSigns, SHARE_OF_STEP, rounding_between_singles, tolerance};

use crate::buffer::{Instant, Numbers};

/// Summed steps drift, but by no more than this share of a window.
const DRIFT_PER_WINDOW: f64 = 1e-8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// The run is the whole story. If its end time is known, values hold until then.
    Closed(Option<f64>),
    /// The run is the beginning of a longer one.
    Prefix,
    /// As a prefix, but more rows may come even at the last stamp.
    Paused,
}

#[derive(Debug, Clone, Default)]
pub struct Timeline {
    pub time: Numbers,
    pub ending: Option<Ending>,
    /// No offset is in seconds and no stamp is compared, so rounding does not matter.
    ignores_rounding: bool,
    /// Reports get their times and values later, from the log.
    pub is_revisited: bool,
    /// Nothing reads the stamps, so they are only counted.
    is_blind: bool,
    /// Where stamps are compared: the step that led to each.
    steps: Option<Steps>,
    precision: Precision,
    signs: RoundingSigns,
    /// The instants whose stamps may have been rounded to single precision.
    single: Range<Instant>,
}

#[derive(Debug, Clone, Default)]
struct Steps {
    /// Across the instants of one stamp, the step before them. At the first stamp it is infinite.
    lengths: Numbers,
    first_stamp: f64,
    /// The last stamp, and its step.
    last: Option<(f64, f64)>,
}

impl Steps {
    fn push(&mut self, stamps: &[f64]) {
        for &stamp in stamps {
            let step = match self.last {
                Some((last, _)) if stamp > last => stamp - last,
                Some((_, step)) => step,
                None => {
                    self.first_stamp = stamp;
                    f64::INFINITY
                }
            };
            self.lengths.values.push(step);
            self.last = Some((stamp, step));
        }
    }
}

/// The first in a range for which `holds`, which once true stays so, or else its end. The cost grows with the logarithm
/// of the distance from `hint`.
#[inline]
pub fn gallop(
    Range { start: mut low, end: mut high }: Range<Instant>,
    hint: Instant,
    holds: impl Fn(Instant) -> bool,
) -> Instant {
    if low >= high {
        return high;
    }
    let (mut probe, mut step) = (hint.clamp(low, high - 1), 1);
    while (low..high).contains(&probe) {
        if holds(probe) {
            (high, probe) = (probe, probe - step);
        } else {
            (low, probe) = (probe + 1, probe + step);
        }
        step *= 2;
    }
    while low < high {
        let middle = low.midpoint(high - 1).max(low);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    high
}

impl Timeline {
    /// One that keeps what these nodes need.
    pub fn for_nodes(graph: &Graph, nodes: &[Id], is_revisited: bool) -> Self {
        let compares_stamps =
            |id: Id| matches!(graph.node(id), Node::Snap(..) | Node::Automaton(..)) && graph.needs_time(id);
        let steps = nodes.iter().any(|&id| compares_stamps(id)).then(Steps::default);
        Self {
            ignores_rounding: steps.is_none() && !nodes.iter().any(|&id| graph.node(id).measures_seconds()),
            is_blind: is_revisited && !nodes.iter().any(|&id| graph.needs_time(id)),
            is_revisited,
            steps,
            ..Self::default()
        }
    }

    pub fn keep_from(&mut self, at: Instant) {
        self.time.keep_from(at);
        if let Some(steps) = &mut self.steps {
            steps.lengths.keep_from(at);
        }
    }

    /// How many instants there have been.
    #[inline]
    pub fn count(&self) -> Instant {
        self.time.end()
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.ending, Some(Ending::Closed(_)))
    }

    /// What stands in an outcome for the time of an instant.
    pub fn stamp(&self, at: Instant) -> f64 {
        if self.is_revisited { at as f64 } else { self.time.get(at) }
    }

    pub fn push(&mut self, stamps: &[f64], has_single_stamps: bool) {
        if self.is_blind {
            return self.time.skip(stamps.len());
        }
        let is_alike = self.ignores_rounding || self.precision.explains(stamps);
        let mut start = self.count();
        for alike in stamps.chunks(if is_alike { stamps.len().max(1) } else { 1 }) {
            self.precision.observe(alike[0]);
            if has_single_stamps || self.precision == Precision::Single {
                let first_rounded = start + self.signs.count_unrounded(alike) as Instant;
                self.single = if self.single.is_empty() { first_rounded } else { self.single.start }
                    ..start + alike.len() as Instant;
            }
            start += alike.len() as Instant;
        }
        self.time.append(stamps);
        if let Some(steps) = &mut self.steps {
            steps.push(stamps);
        }
    }

    /// Whether two times that are worked out from the stamps up to `now` differ by rounding alone.
    #[inline]
    pub fn is_same_time(&self, now: Instant, a: f64, b: f64) -> bool {
        let Some(steps) = &self.steps else { return a == b };
        let apart = (a - b).abs();
        let slack = || {
            let stamp = self.time.get(now);
            let size = stamp.abs().max(steps.first_stamp.abs());
            tolerance(size, self.single.contains(&now), now as f64, (stamp - steps.first_stamp) * DRIFT_PER_WINDOW)
        };
        apart <= steps.lengths.get(now) * SHARE_OF_STEP && apart <= slack()
    }

    /// How far `other` lies beyond `seconds` after `now`.
    #[inline]
    pub fn excess(&self, now: Instant, seconds: f64, other: Instant) -> f64 {
        self.time.get(other) - self.time.get(now) - seconds
    }

    /// How much of that rounding could explain, if there were no other stamp near.
    #[inline]
    fn slack(&self, now: Instant, seconds: f64, other: Instant) -> f64 {
        let size = self.time.get(now).abs().max(self.time.get(other).abs());
        let of_doubles = tolerance(size, false, (other - now).abs() as f64, seconds.abs() * DRIFT_PER_WINDOW);
        if self.single.contains(&now.max(other)) {
            of_doubles + rounding_between_singles(size, seconds.abs())
        } else {
            of_doubles
        }
    }

    /// Whether `other` is `seconds` after `now`, apart from rounding. That is held below the mean step between them.
    #[inline]
    pub fn is_at(&self, now: Instant, seconds: f64, other: Instant) -> bool {
        let apart = self.excess(now, seconds, other).abs();
        let step = seconds.abs() / (other - now).abs().max(1) as f64;
        apart <= step * SHARE_OF_STEP && apart <= self.slack(now, seconds, other)
    }

    /// The instant that an offset leads to, or `None` until more of the run is known. In seconds, that is the sample
    /// with that stamp, or else the one in force then. `hint` should be near the answer.
    #[inline]
    pub fn locate(&self, now: Instant, bound: Bound, side: Side, hint: Instant) -> Option<Instant> {
        let count = self.count();
        match bound {
            Bound::Steps(steps) if now + steps < count => Some((now + steps).max(-1)),
            Bound::RunStart => Some(0),
            Bound::RunEnd if self.is_closed() => Some(count - 1),
            Bound::Seconds(seconds) => self.locate_in_time(now, seconds.0, side, hint),
            _ => self.ending.map(|_| count),
        }
    }

    #[inline]
    fn locate_in_time(&self, now: Instant, seconds: f64, side: Side, hint: Instant) -> Option<Instant> {
        let count = self.count();
        let range = if seconds > 0.0 { now + 1..count } else { self.time.start()..now };
        let excess = |other| self.excess(now, seconds, other);
        let after = gallop(range.clone(), hint + 1, |other| excess(other) > 0.0);
        let before = after - 1;
        // Of the two samples round that time, rounding can only have moved the nearer.
        let is_next_nearer = after < range.end && (before < self.time.start() || excess(after) < -excess(before));
        let exact = if is_next_nearer { after } else { before };
        let is_exact = range.contains(&exact) && self.is_at(now, seconds, exact);
        let last = match is_exact && is_next_nearer {
            true => gallop(after..range.end, after + 1, |other| excess(other) > excess(after)) - 1,
            false => before,
        };
        if last == count - 1 {
            let is_covered = match self.ending? {
                Ending::Closed(Some(end)) => is_exact || self.has_passed(self.time.get(now), seconds, end),
                Ending::Closed(None) | Ending::Prefix => is_exact,
                // A row that is still to come could be nearer.
                Ending::Paused => is_exact && side == Side::First && excess(last) >= 0.0,
            };
            if !is_covered {
                return Some(count);
            }
        }
        if is_exact && side == Side::First {
            return Some(gallop(range.start..last, last - 1, |other| excess(other) >= excess(last)));
        }
        Some(last)
    }

    /// Whether `seconds` from the stamp `start` are over by the time `end`.
    pub fn has_passed(&self, start: f64, seconds: f64, end: f64) -> bool {
        let slack = tolerance(end.abs(), self.single.contains(&(self.count() - 1)), 0.0, 0.0);
        let last_step = end - self.time.get(self.count() - 1);
        start + seconds <= end + slack.min(last_step.abs() * SHARE_OF_STEP)
    }
}

/// The fixed offset that a computed distance stands for at one instant. Part of a step rounds into the window.
pub fn computed_bound(distance: f64, in_seconds: bool, side: Side) -> Option<Bound> {
    const ROUNDING: f64 = 1e-9;
    let whole = if side == Side::First { (distance - ROUNDING).ceil() } else { (distance + ROUNDING).floor() };
    (!distance.is_nan()).then(|| Bound::fixed(if in_seconds { distance } else { whole }, in_seconds))
}
