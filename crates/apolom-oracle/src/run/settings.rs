//! How a run is to be judged.

use std::sync::LazyLock;

use apolom_trace::Growth;

use crate::timeline::Ending;
use crate::view::View;

/// More cores than this would only wait for memory.
const MOST_CORES: usize = 8;

#[derive(Debug, Clone)]
pub struct Settings {
    pub ending: Ending,
    /// Judging stops after this many instants, if set.
    pub most_instants: Option<u64>,
    /// How many intervals of each kind are kept for a requirement.
    pub most_violations: usize,
    pub cores: usize,
    pub views: Vec<View>,
    /// Set to follow logs that are still being written.
    pub growth: Option<Growth>,
}

/// How many cores a run may use. On a thread of rayon's pool that is one: other runs have the other cores, and readers
/// that use the pool must not wait for this run.
pub fn free_cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    if rayon::current_thread_index().is_some() { 1 } else { MOST_CORES.min(*CORES) }
}
