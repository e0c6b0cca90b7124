//! Instants, and searching a range of them.

use std::ops::Range;

/// The number of an instant, from 0. -1 stands for anything before the run, and the run's length for anything after.
pub type Instant = i64;

/// The first instant in the range at which `holds` is true, or else the range's end. Once true, `holds` must stay true.
/// The cost grows with the logarithm of the distance from `hint`.
#[inline]
pub fn gallop(range: Range<Instant>, hint: Instant, holds: impl Fn(Instant) -> bool) -> Instant {
    let mut low = range.start;
    let mut high = range.end;
    if low >= high {
        return high;
    }
    // Doubling steps away from the hint enclose the answer, and bisection then finds it.
    let mut probe = hint.clamp(low, high - 1);
    let mut step = 1;
    while (low..high).contains(&probe) {
        if holds(probe) {
            high = probe;
            probe -= step;
        } else {
            low = probe + 1;
            probe += step;
        }
        step *= 2;
    }
    while low < high {
        let middle = low.midpoint(high - 1).max(low);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    high
}
