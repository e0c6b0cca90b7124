//! The time stamps of the instants, and which instant an offset leads to.

use std::ops::Range;

use apolom_spec::{Bound, Side};
use apolom_trace::{Precision, tolerance};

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
    /// No offset is in seconds, so rounding does not matter.
    pub ignores_seconds: bool,
    /// Reports get their times and values later, from the log.
    pub is_revisited: bool,
    /// Nothing reads the stamps, so they are only counted.
    pub is_blind: bool,
    precision: Precision,
    /// The instants whose stamps may have been rounded to single precision.
    single: Range<Instant>,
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
        let is_alike = self.ignores_seconds || self.precision.explains(stamps);
        let mut start = self.count();
        for alike in stamps.chunks(if is_alike { stamps.len().max(1) } else { 1 }) {
            self.precision.observe(alike[0]);
            if has_single_stamps || self.precision == Precision::Single {
                self.single =
                    if self.single.is_empty() { start } else { self.single.start }..start + alike.len() as Instant;
            }
            start += alike.len() as Instant;
        }
        self.time.append(stamps);
    }

    /// How far `other` lies beyond `seconds` after `now`, and how much of that rounding could explain.
    #[inline]
    fn excess(&self, now: Instant, seconds: f64, other: Instant) -> (f64, f64) {
        let (from, to) = (self.time.get(now), self.time.get(other));
        let (size, steps) = (from.abs().max(to.abs()), (other - now).abs() as f64);
        (
            to - from - seconds,
            tolerance(size, self.single.contains(&now.max(other)), steps, seconds.abs() * DRIFT_PER_WINDOW),
        )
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
        let is_after = |other| matches!(self.excess(now, seconds, other), (excess, slack) if excess > slack);
        let is_reached = |other| matches!(self.excess(now, seconds, other), (excess, slack) if excess >= -slack);
        let last = gallop(range.clone(), hint + 1, is_after) - 1;
        let is_exact = last >= range.start && is_reached(last);
        if last == count - 1 {
            let is_covered = match self.ending? {
                Ending::Closed(Some(end)) => {
                    is_exact
                        || self.time.get(now) + seconds
                            <= end + tolerance(end.abs(), self.single.contains(&last), 0.0, 0.0)
                }
                Ending::Closed(None) | Ending::Prefix => is_exact,
                Ending::Paused => is_exact && side == Side::First,
            };
            if !is_covered {
                return Some(count);
            }
        }
        Some(if is_exact && side == Side::First { gallop(range.start..last, last - 1, is_reached) } else { last })
    }
}

/// The fixed offset that a computed distance stands for at one instant. Part of a step rounds into the window.
pub fn computed_bound(distance: f64, in_seconds: bool, side: Side) -> Option<Bound> {
    const ROUNDING: f64 = 1e-9;
    let whole = if side == Side::First { (distance - ROUNDING).ceil() } else { (distance + ROUNDING).floor() };
    (!distance.is_nan()).then(|| Bound::fixed(if in_seconds { distance } else { whole }, in_seconds))
}
