//! What aggregates and counts give where a window is empty or leaves the run. Both evaluators use these.

use apolom_spec::{Binary, Edge, UNKNOWN};

use crate::instant::Instant;
use crate::timeline::Timeline;

/// The aggregate of no values.
#[inline]
pub fn identity(function: Binary) -> f64 {
    match function {
        Binary::Min => f64::INFINITY,
        Binary::Max => f64::NEG_INFINITY,
        Binary::Least | Binary::Greatest => UNKNOWN,
        Binary::Add
        | Binary::Subtract
        | Binary::Multiply
        | Binary::Divide
        | Binary::Power
        | Binary::Modulo
        | Binary::Atan2
        | Binary::Same => 0.0,
    }
}

/// The value that replaces an aggregate whose window `from..=to` is empty or leaves the run. `None` means that the
/// caller aggregates the part of the window that is inside the run.
#[inline]
pub fn outside_the_run(edge: Edge, from: Instant, to: Instant, timeline: &Timeline) -> Option<f64> {
    match edge {
        Edge::Unknown if from < 0 || to >= timeline.count() || from > to => Some(UNKNOWN),
        Edge::UpperBound if to >= timeline.count() && !timeline.is_closed() => Some(f64::INFINITY),
        Edge::Unknown | Edge::UpperBound | Edge::Recorded => None,
    }
}

/// What [`apolom_spec::Nth`] gives where the run holds too few instants.
pub fn none_found(edge: Edge, timeline: &Timeline) -> f64 {
    match edge {
        Edge::Unknown => UNKNOWN,
        Edge::UpperBound if !timeline.is_closed() => f64::INFINITY,
        Edge::UpperBound | Edge::Recorded => timeline.count() as f64,
    }
}
