//! The integral over a window, with each value held until the next sample. Nothing is subtracted, so a huge or
//! infinite value counts only while it is in the window.

use std::ops::Range;

use apolom_spec::{Bound, Window};

use crate::buffer::Instant;
use crate::timeline::Timeline;

/// A window as whole steps, and the parts of a step that its two ends cut off.
pub struct Pieces {
    /// Each is the step from that instant to the next.
    pub whole: Range<Instant>,
    /// An instant, and for how long its value counts.
    pub partial: [(Instant, f64); 2],
}

/// Even an infinite value adds nothing in no time.
#[inline]
pub fn area(value: f64, seconds: f64) -> f64 {
    if seconds > 0.0 { value * seconds } else { 0.0 }
}

#[inline]
pub fn step_after(timeline: &Timeline, at: Instant) -> f64 {
    timeline.time.get(at + 1) - timeline.time.get(at)
}

/// The window's bounds are fixed, and lead from `now` to the instants `from` and `to` of the run.
#[inline]
pub fn pieces(timeline: &Timeline, now: Instant, window: Window, from: Instant, to: Instant) -> Pieces {
    let since_sample = |bound: Bound, sample: Instant| match bound {
        Bound::Seconds(seconds) if !timeline.is_at(now, seconds.0, sample) => -timeline.excess(now, seconds.0, sample),
        _ => 0.0,
    };
    let opens_after = since_sample(window.from, from);
    let closes_after = since_sample(window.to, to);
    if from == to {
        const ROUNDING: f64 = 1e-9;
        let width = if closes_after > opens_after * (1.0 + ROUNDING) { closes_after - opens_after } else { 0.0 };
        Pieces { whole: to..to, partial: [(from, 0.0), (to, width)] }
    } else if opens_after > 0.0 {
        Pieces { whole: from + 1..to, partial: [(from, step_after(timeline, from) - opens_after), (to, closes_after)] }
    } else {
        Pieces { whole: from..to, partial: [(to, 0.0), (to, closes_after)] }
    }
}
