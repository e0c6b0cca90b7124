//! Telling the caller how a run is going.

use crate::outcome::Outcome;

/// The watcher hears of progress after this many batches.
pub const BATCHES_PER_REPORT: u64 = 64;

/// Is told how a run is going.
pub trait Watcher: Send {
    /// Rows so far, and in all where that is known.
    fn progress(&mut self, _done: u64, _total: Option<u64>) {}

    /// While following: whether to work out now what is certain. `is_idle` says that no new rows came.
    fn wants_interim_outcomes(&mut self, _is_idle: bool) -> bool {
        false
    }

    /// Each requirement's outcome if the run stopped here, and whether to go on.
    fn take_interim_outcomes(&mut self, _outcomes: &[Outcome]) -> bool {
        true
    }
}

impl Watcher for () {}
