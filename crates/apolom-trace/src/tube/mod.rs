//! Whether one signal stays within a tolerance of another, on any two time grids.
//!
//! A sample must lie within the values that the other signal takes around its time, widened by the tolerances. That
//! is asked both ways, so that neither a new spike nor a lost one goes unseen.

mod window;

use apolom_diag::Result;

use crate::Stream;
use window::{Interpolation, Side, rounding};

/// Indices into the pairs that hold something for each of the two signals.
const BASELINE: usize = 0;
const RUN: usize = 1;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tube {
    pub absolute: f64,
    /// The tolerance as a share of the baseline's value.
    pub relative: f64,
    pub seconds: f64,
    /// Whether a signal is a straight line between samples, or holds its last value. With `None`, a match with either
    /// counts.
    pub is_linear: Option<bool>,
    /// The values are labels, and nothing lies between two of them.
    pub is_text: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Departure {
    pub time: f64,
    pub element: usize,
    pub baseline: f64,
    pub run: f64,
    /// How far the difference exceeds the tolerance. It is infinite for a NaN.
    pub excess: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub compared: u64,
    pub outside: u64,
    pub first: Option<Departure>,
    pub worst: Option<Departure>,
    pub has_new_nan: bool,
    /// The first and the last time of each run of stamps with a value outside, up to [`Self::MOST_INTERVALS`].
    pub intervals: Vec<[f64; 2]>,
    pub interval_count: u64,
    /// The counts of values, compared and outside, before the stamp at hand, and whether the last stamp had one outside.
    at_last_stamp: (u64, u64, bool),
    /// The first and last stamps of the baseline, and of the run.
    pub extents: [Option<(f64, f64)>; 2],
}

impl Findings {
    pub const MOST_INTERVALS: usize = 1000;

    fn end_stamp(&mut self, time: f64) {
        let (compared, outside, was_outside) = self.at_last_stamp;
        if self.compared == compared {
            return;
        }
        let is_outside = self.outside > outside;
        self.at_last_stamp = (self.compared, self.outside, is_outside);
        if is_outside && !was_outside {
            self.interval_count += 1;
            self.intervals.extend((self.intervals.len() < Self::MOST_INTERVALS).then_some([time; 2]));
        } else if is_outside && let Some([_, end]) = self.intervals.get_mut(self.interval_count as usize - 1) {
            *end = time;
        }
    }

    fn note(&mut self, time: f64, element: usize, [baseline, run]: [f64; 2], tube: &Tube) {
        self.compared += 1;
        let allowed = if baseline.is_finite() { tube.absolute.max(tube.relative * baseline.abs()) } else { 0.0 };
        // As decimals, 1.01 is within 0.01 of 1. As doubles it is a little further.
        let rounding = if allowed > 0.0 { f64::EPSILON * (baseline.abs() + 2.0 * allowed) } else { 0.0 };
        let difference = (run - baseline).abs();
        if baseline == run || (baseline.is_nan() && run.is_nan()) || difference <= allowed + rounding {
            return;
        }
        let excess = difference - allowed;
        let excess = if excess.is_nan() { f64::INFINITY } else { excess };
        let departure = Departure { time, element, baseline, run, excess };
        self.outside += 1;
        self.has_new_nan |= run.is_nan();
        self.first.get_or_insert(departure);
        if self.worst.is_none_or(|worst| excess > worst.excess) {
            self.worst = Some(departure);
        }
    }
}

impl Tube {
    /// Whether a run that covers the times `run` leaves out some of those of the baseline.
    pub fn falls_short(&self, baseline: (f64, f64), run: (f64, f64)) -> bool {
        let (baseline_start, baseline_end) = baseline;
        let (run_start, run_end) = run;
        (run_start - baseline_start).max(baseline_end - run_end) > self.seconds + rounding(baseline_end)
    }

    /// Compares two streams of `width` columns, over the time that both cover. A signal lasts until its last sample,
    /// or until its entry in `ends`.
    pub fn compare(&self, streams: [Box<dyn Stream>; 2], width: usize, ends: [Option<f64>; 2]) -> Result<Findings> {
        let mut sides = streams.map(|stream| Side::new(stream, width));
        let mut findings = Findings::default();
        loop {
            let next_stamps = [sides[BASELINE].next_stamp()?, sides[RUN].next_stamp()?];
            let Some(time) = next_stamps.into_iter().flatten().reduce(f64::min) else { break };
            let is_due = next_stamps.map(|stamp| stamp.is_some_and(|stamp| stamp <= time + rounding(time)));
            for side in &mut sides {
                side.slide_window(time, self.seconds, self.is_text)?;
            }
            let lasts_to = |side: usize, time: f64| {
                let end = ends[side].or(sides[side].extent.map(|(_, last)| last));
                next_stamps[side].is_some() || end.is_some_and(|end| end >= time - rounding(time))
            };
            // A run may end early by the tolerance in time, but must still show the baseline's last values.
            if lasts_to(BASELINE, time) && lasts_to(RUN, time - self.seconds) {
                for element in 0..width {
                    if let Some(pair) = self.furthest_pair(&sides, is_due, time, element) {
                        findings.note(time, element, pair, self);
                    }
                }
            }
            let mut is_stamp_done = true;
            for (side, is_due) in sides.iter_mut().zip(is_due) {
                if is_due {
                    side.advance();
                    is_stamp_done &= side.next_stamp()?.is_none_or(|next| next > time + rounding(time));
                }
            }
            if !is_stamp_done {
                continue;
            }
            // Where both change at one stamp, they must also settle on the same value.
            if self.seconds == 0.0 && sides.iter().all(|side| side.rows_at_stamp > 1) {
                for element in 0..width {
                    let settled = sides.each_ref().map(|side| side.last_tested_value(element));
                    findings.note(time, element, settled, self);
                }
            }
            findings.end_stamp(time);
            for side in &mut sides {
                side.rows_at_stamp = 0;
            }
        }
        Ok(Findings { extents: sides.map(|side| side.extent), ..findings })
    }

    /// Pairs each sample that is due with the nearest value of the other signal, as `[baseline, run]`. If both signals
    /// have a sample due, returns the pair that is further apart.
    fn furthest_pair(&self, sides: &[Side; 2], is_due: [bool; 2], time: f64, element: usize) -> Option<[f64; 2]> {
        let sample_and_nearest = |side: usize, other_side: usize| {
            if !is_due[side] {
                return None;
            }
            let sample = sides[side].next_value(element);
            Some((sample, self.nearest(&sides[other_side], sample, time, element)?))
        };
        let from_baseline = sample_and_nearest(BASELINE, RUN).map(|(baseline, run)| [baseline, run]);
        let from_run = sample_and_nearest(RUN, BASELINE).map(|(run, baseline)| [baseline, run]);
        from_baseline.into_iter().chain(from_run).max_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }

    /// Of the values in a side's window, the one nearest to `value`. The window must have been slid to `time`.
    fn nearest(&self, side: &Side, value: f64, time: f64, element: usize) -> Option<f64> {
        let interpolations: &[Interpolation] = match self.is_linear {
            Some(false) => &[Interpolation::Hold],
            Some(true) => &[Interpolation::Linear],
            None => &[Interpolation::Hold, Interpolation::Linear],
        };
        let candidates = interpolations.iter().filter_map(|&interpolation| {
            let edges = side.values_at_edges(time, self.seconds, element, interpolation);
            side.nearest_in_window(value, element, edges, self.is_text)
        });
        candidates.min_by(|&a, &b| distance([a, value]).total_cmp(&distance([b, value])))
    }
}

/// Two NaNs are alike. A NaN against a number is further than any number.
fn distance([a, b]: [f64; 2]) -> f64 {
    if a == b || (a.is_nan() && b.is_nan()) { 0.0 } else { (a - b).abs() }
}
