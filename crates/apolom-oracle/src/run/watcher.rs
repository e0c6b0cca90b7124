//! Telling the caller how a run is going.

use crate::outcome::Outcome;

/// The watcher hears of progress after this many batches.
pub const BATCHES_PER_REPORT: u64 = 64;

/// Receives a run's progress, and interim outcomes while a growing log is followed.
pub trait Watcher: Send {
    /// Receives the count of rows read so far, and the total if that is known.
    fn progress(&mut self, _done: u64, _total: Option<u64>) {}

    /// Asked after each batch of a followed log: whether to work out interim outcomes. `is_idle` says that no new rows
    /// came.
    fn wants_interim_outcomes(&mut self, _is_idle: bool) -> bool {
        false
    }

    /// Receives each requirement's outcome as if the run stopped here. Returns whether to go on following.
    fn take_interim_outcomes(&mut self, _outcomes: &[Outcome]) -> bool {
        true
    }
}

impl Watcher for () {}
