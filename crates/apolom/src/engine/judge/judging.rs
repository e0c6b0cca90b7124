//! How to judge, whichever logs are judged.

use std::sync::Arc;

use apolom_diag::Diagnostic;
use apolom_spec::Options;

use crate::engine::RequirementList;
use crate::verdict::Policy;

/// The usual budget for the SVG of a report, which keeps its page under 2 MB.
pub const PLOT_BYTES: usize = 1_400_000;

#[derive(Debug, Clone)]
pub struct Judging {
    pub spec: Options,
    /// The run is only the beginning of a longer one.
    pub is_prefix: bool,
    pub end_time: Option<f64>,
    pub most_instants: Option<u64>,
    pub most_violations: usize,
    pub policy: Policy,
    pub hashes_every_log: bool,
    /// How many cores to judge on. By default, all that are free.
    pub cores: Option<usize>,
    /// About how much SVG the plots of the report may take. With 0 there are none.
    pub plot_bytes: usize,
    /// The system requirements to trace the rules to. `check` and `run` do that once, for all their logs.
    pub list: Arc<RequirementList>,
}

impl Default for Judging {
    fn default() -> Self {
        Self {
            spec: Options::default(),
            is_prefix: false,
            end_time: None,
            most_instants: None,
            most_violations: 1000,
            policy: Policy::default(),
            hashes_every_log: false,
            cores: None,
            plot_bytes: 0,
            list: Arc::default(),
        }
    }
}

/// A report, and what the user should be warned about on the way to it.
pub struct Checked<R> {
    pub report: R,
    pub warnings: Vec<Diagnostic>,
}
