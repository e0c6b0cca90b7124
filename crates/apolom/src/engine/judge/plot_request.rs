//! Which plots a report should have, and in which order they get the room that there is.

use std::ops::RangeInclusive;

use apolom_report::check::{RequirementResult, Violation};
use apolom_trace::Envelope;

/// A violation is shown with half its length on each side, and at least this many instants.
const LEAST_CONTEXT: u64 = 25;
/// This many violations of each failed requirement come before the overviews of the other requirements.
const EARLY_VIOLATIONS: usize = 3;
const BYTES_PER_BUCKET: usize = 24;
const BYTES_PER_NODE: usize = 900;

pub struct PlotRequest {
    /// The place of the requirement in the report.
    pub result: usize,
    /// The index of the violation that is shown. `None` for an overview.
    pub violation: Option<usize>,
    pub instants: RangeInclusive<u64>,
    pub times: RangeInclusive<f64>,
}

impl PlotRequest {
    pub fn overview(result: usize) -> Self {
        Self { result, violation: None, instants: 0..=u64::MAX, times: f64::NEG_INFINITY..=f64::INFINITY }
    }

    /// A plot of a violation and its cause.
    fn close_up(result: usize, violation_index: usize, violation: &Violation) -> Self {
        let range = &violation.range;
        let cause = violation.cause.as_ref().map_or(range.first, |cause| cause.instant);
        let first = range.first.min(cause);
        let last = range.last.max(cause);
        let context = LEAST_CONTEXT.max((last - first) / 2);
        let instants = first.saturating_sub(context)..=last + context;
        Self { violation: Some(violation_index), instants, ..Self::overview(result) }
    }

    /// About how much SVG the plot takes, with so many nodes, in a run of so many instants.
    pub fn bytes(&self, node_count: usize, instants_of_run: u64) -> usize {
        let instants = (self.instants.end() - self.instants.start()).min(instants_of_run) as usize;
        let buckets = instants.min(Envelope::MOST_BUCKETS);
        (node_count + 1) * (BYTES_PER_NODE + BYTES_PER_BUCKET * buckets)
    }
}

/// Every plot that the results could have, the most useful first. Failed requirements take turns.
pub fn by_priority(results: &[RequirementResult]) -> Vec<PlotRequest> {
    let (failed, others): (Vec<_>, Vec<_>) =
        (0..results.len()).partition(|&result| !results[result].violations.is_empty());
    let close_ups = |violation_index: usize| {
        failed.iter().filter_map(move |&result| {
            let violation = results[result].violations.get(violation_index)?;
            Some(PlotRequest::close_up(result, violation_index, violation))
        })
    };
    let most_violations = results.iter().map(|result| result.violations.len()).max().unwrap_or(0);

    let mut requests: Vec<_> = close_ups(0).collect();
    requests.extend(failed.iter().copied().map(PlotRequest::overview));
    requests.extend((1..EARLY_VIOLATIONS).flat_map(close_ups));
    requests.extend(others.into_iter().map(PlotRequest::overview));
    requests.extend((EARLY_VIOLATIONS..most_violations).flat_map(close_ups));
    requests
}
