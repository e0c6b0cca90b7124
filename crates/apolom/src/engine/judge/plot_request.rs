//! Which plots a report should have, and in which order they get the room that there is.

use std::ops::RangeInclusive;

use apolom_report::check::{RequirementResult, Timing, Violation};
use apolom_trace::Envelope;

/// A violation is shown with half its length on each side, and at least this many instants.
const LEAST_CONTEXT: u64 = 25;
/// This many violations of each failed requirement come before the overviews of the other requirements.
const EARLY_VIOLATIONS: usize = 3;
/// No requirement gets more close-ups, since nobody would read them.
const MOST_CLOSE_UPS: usize = 12;
/// A close-up reaches to an answer that is late by up to this many times its window.
const MOST_LATENESS: f64 = 10.0;
const BYTES_PER_BUCKET: usize = 24;
const BYTES_PER_NODE: usize = 1300;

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
        let mut request = Self { violation: Some(violation_index), ..Self::overview(result) };
        match violation.timing {
            Some(Timing { due, answered }) => {
                let allowed = due - range.start_time;
                let answered = answered.filter(|&time| time <= due + MOST_LATENESS * allowed);
                let end = answered.unwrap_or(due + allowed / 2.0).max(range.end_time);
                let context = (end - range.start_time) / 6.0;
                request.times = range.start_time - context..=end + context;
            }
            None => request.instants = first.saturating_sub(context)..=last + context,
        }
        request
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
    let (mut failed, others): (Vec<_>, Vec<_>) =
        (0..results.len()).partition(|&result| !results[result].violations.is_empty());
    failed.sort_by_key(|&result| !results[result].fails_run);
    let urgent_first: Vec<_> = results.iter().map(RequirementResult::violations_by_urgency).collect();
    let urgent_first = &urgent_first;
    let close_ups = |rank: usize| {
        failed.iter().filter_map(move |&result| {
            let &(index, violation) = urgent_first[result].get(rank)?;
            Some(PlotRequest::close_up(result, index, violation))
        })
    };
    let most_violations = results.iter().map(|result| result.violations.len()).max().unwrap_or(0);

    let mut requests: Vec<_> = close_ups(0).collect();
    requests.extend(failed.iter().copied().map(PlotRequest::overview));
    requests.extend((1..EARLY_VIOLATIONS).flat_map(close_ups));
    requests.extend(others.into_iter().map(PlotRequest::overview));
    requests.extend((EARLY_VIOLATIONS..most_violations.min(MOST_CLOSE_UPS)).flat_map(close_ups));
    requests
}
