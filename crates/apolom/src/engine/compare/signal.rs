//! Comparing one signal.

use apolom_diag::{Diagnostic, Result};
use apolom_report::compare::{Agreement, ComparedSignal, Divergence};
use apolom_trace::{Departure, Findings, Labels, Signal, Tube};

use super::pair::{LogPair, SignalPair};

/// Compares a `signal` of the baseline with the run's signal of the same name.
pub fn compare(signal: &Signal, logs: &LogPair, tube: Tube) -> Result<ComparedSignal> {
    let in_run = match logs.run.catalog.find(&signal.name) {
        Ok(in_run) => in_run,
        Err(problem) => return Ok(incomparable(signal, tube, Agreement::Missing, problem.message)),
    };
    let pair = logs.signal_pair(signal, &in_run);
    if let Some(reason) = shape_mismatch(&pair) {
        return Ok(incomparable(signal, tube, Agreement::Reshaped, reason));
    }
    if let Some(reason) = unit_mismatch(&pair) {
        return Ok(incomparable(signal, tube, Agreement::Differs, reason));
    }
    if pair.baseline.is_timed() != pair.run.is_timed() {
        return Diagnostic::error(format!("only one of the logs gives the time of `{}`", signal.name))
            .help("name the column with --time")
            .into();
    }
    compare_samples(&pair, tube)
}

/// The result for a signal whose samples cannot be compared.
pub fn incomparable(signal: &Signal, tube: Tube, status: Agreement, reason: String) -> ComparedSignal {
    ComparedSignal { status, reason: Some(reason), ..empty_result(signal, tube) }
}

fn empty_result(signal: &Signal, tube: Tube) -> ComparedSignal {
    ComparedSignal {
        name: signal.name.clone(),
        absolute: tube.absolute,
        relative: tube.relative,
        time: tube.seconds,
        ..ComparedSignal::default()
    }
}

fn shape_mismatch(SignalPair { baseline, run }: &SignalPair) -> Option<String> {
    let baseline_width = baseline.columns().len();
    let run_width = run.columns().len();
    let baseline_shape = &baseline.signal.shape;
    let run_shape = &run.signal.shape;
    let are_matrices = baseline_shape.len() > 1 && run_shape.len() > 1;
    let differs = baseline_width != run_width || (are_matrices && baseline_shape != run_shape);
    differs.then(|| format!("it has {run_width} elements {run_shape:?}, against {baseline_width} {baseline_shape:?}"))
}

fn unit_mismatch(SignalPair { baseline, run }: &SignalPair) -> Option<String> {
    let baseline_unit = baseline.signal.unit.as_ref()?;
    let run_unit = run.signal.unit.as_ref()?;
    (baseline_unit != run_unit).then(|| format!("its unit is {run_unit}, against {baseline_unit}"))
}

fn compare_samples(pair: &SignalPair, tube: Tube) -> Result<ComparedSignal> {
    let SignalPair { baseline, run } = pair;
    let labels = baseline.labels;
    let streams = [baseline.read(baseline.columns())?, run.read(run.columns())?];
    let end_times = [baseline.logs.end_time(), run.logs.end_time()];
    let findings = tube.compare(streams, baseline.columns().len(), end_times)?;

    let spans = Spans::of(&findings, pair);
    let reason = spans.mismatch(tube);
    let is_only_in_run = spans.baseline.is_none() && spans.run.is_some();
    let status = if findings.has_new_nan {
        Agreement::NewNan
    } else if findings.outside > 0 || is_only_in_run {
        Agreement::Differs
    } else if reason.is_some() {
        Agreement::Shorter
    } else {
        Agreement::Same
    };
    Ok(ComparedSignal {
        status,
        reason,
        compared: findings.compared,
        outside: findings.outside,
        intervals: findings.intervals.clone(),
        interval_count: findings.interval_count,
        first: findings.first.map(|departure| divergence(departure, pair, labels)),
        worst: findings.worst.map(|departure| divergence(departure, pair, labels)),
        ..empty_result(baseline.signal, tube)
    })
}

/// From when to when each side shows a signal. None for a side without samples.
struct Spans {
    baseline: Option<(f64, f64)>,
    run: Option<(f64, f64)>,
    is_timed: bool,
}

impl Spans {
    /// If both runs have a recorded end time, each span reaches to it, since the last value holds until then.
    fn of(findings: &Findings, pair: &SignalPair) -> Self {
        let [mut baseline, mut run] = findings.extents;
        if let Some(baseline_end) = pair.baseline.logs.end_time()
            && let Some(run_end) = pair.run.logs.end_time()
        {
            baseline = baseline.map(|(start, _)| (start, baseline_end));
            run = run.map(|(start, _)| (start, run_end));
        }
        Self { baseline, run, is_timed: pair.baseline.is_timed() }
    }

    fn mismatch(&self, tube: Tube) -> Option<String> {
        match (self.baseline, self.run) {
            (None, None) => None,
            (Some(_), None) => Some("the run has no samples of it".into()),
            (None, Some(_)) => Some("the baseline has no samples of it".into()),
            (Some(baseline), Some(run)) => tube.falls_short(baseline, run).then(|| {
                format!("the run covers {}, and the baseline {}", self.describe(run), self.describe(baseline))
            }),
        }
    }

    fn describe(&self, (from, to): (f64, f64)) -> String {
        if self.is_timed { format!("{from} s to {to} s") } else { format!("instants {from} to {to}") }
    }
}

fn divergence(departure: Departure, pair: &SignalPair, labels: &Labels) -> Divergence {
    let has_excess = departure.excess.is_finite() && !pair.baseline.signal.is_text;
    Divergence {
        time: departure.time,
        untimed: !pair.baseline.is_timed(),
        element: departure.element + 1,
        baseline: json_value(departure.baseline, labels),
        run: json_value(departure.run, labels),
        excess: has_excess.then_some(departure.excess),
    }
}

fn json_value(value: f64, labels: &Labels) -> serde_json::Value {
    match labels.text(value) {
        Some(text) => text.into(),
        None if value.is_finite() => value.into(),
        None => value.to_string().into(),
    }
}
