//! A run against a baseline, within tolerances.

mod by_column;
mod pair;
mod plots;
mod signal;
mod vectors;

use apolom_diag::{Diagnostic, Result};
use apolom_report::SchemaVersion;
use apolom_report::compare::{Agreement, ComparedSide, ComparedSignal, Comparison};
use apolom_report::run::FaultWindow;
use apolom_trace::Signal;
use rayon::prelude::*;

use super::judge::describe_log;
use super::scope::origin_of_logs;
use crate::context::Cancellation;
use crate::project::Tolerances;
use crate::run_logs::{RunLogs, Sources};
use crate::store::paths::resolved;
use crate::verdict;
use pair::LogPair;

pub struct Request {
    pub baseline: Sources,
    pub run: Sources,
    pub tolerances: Tolerances,
    /// The signals to compare. An empty list means all of the baseline's.
    pub signals: Vec<String>,
    /// About how much SVG the plots may take.
    pub plot_bytes: usize,
    /// Set if the run has these faults and the baseline has none, so that a difference is what was wanted.
    pub faults: Vec<FaultWindow>,
}

impl Request {
    /// A request to compare all signals, with no tolerance and no plots.
    pub fn exact(baseline: Sources, run: Sources) -> Self {
        Self {
            baseline,
            run,
            tolerances: Tolerances::default(),
            signals: Vec::new(),
            plot_bytes: 0,
            faults: Vec::new(),
        }
    }
}

pub fn run(request: &Request, cancellation: &Cancellation) -> Result<Comparison> {
    let (baseline, run) = open_logs(request, cancellation)?;
    let catalog = &baseline.catalog;
    let tolerances = vectors::tolerances_by_catalog_name(&request.tolerances, catalog)?;
    let chosen = request.signals.iter().map(|name| Ok(catalog.find(name)?)).collect::<Result<Vec<_>>>()?;
    let chosen_all = chosen.is_empty();
    let signals = &if chosen_all { catalog.signals().to_vec() } else { chosen };
    let logs = LogPair::new(baseline, run, signals)?;

    let mut compared = compare_signals(signals, &logs, &tolerances)?;
    if compared.iter().all(|result| result.compared == 0 && result.status == Agreement::Same) {
        return Diagnostic::error("no signal has a sample to compare")
            .in_file(&logs.baseline.logs[0].file)
            .help("an empty log proves nothing; check that the simulation ran")
            .into();
    }
    plots::add_plots(&mut compared, signals, &logs, &tolerances, request)?;
    Ok(Comparison {
        schema: SchemaVersion::default(),
        verdict: verdict::of_comparison(&compared),
        warnings: warnings(signals, &logs),
        baseline: files_of(&logs.baseline),
        run: files_of(&logs.run),
        signals: compared,
        sides: if request.plot_bytes > 0 { [&logs.baseline, &logs.run].map(side_of) } else { Default::default() },
        left_out: if chosen_all { Vec::new() } else { signals_left_out(&logs.baseline, signals) },
        extra: if request.signals.is_empty() { signals_only_in_run(&logs) } else { Vec::new() },
    })
}

fn open_logs(request: &Request, cancellation: &Cancellation) -> Result<(RunLogs, RunLogs)> {
    let baseline = request.baseline.open(cancellation)?;
    let run = request.run.open(cancellation)?;
    if baseline.catalog.signals().is_empty() {
        return baseline.why_empty().into();
    }
    if let Some(problem) = baseline.unfinished().or_else(|| run.unfinished()) {
        return problem.help("simulate again").into();
    }
    Ok((baseline, run))
}

fn compare_signals(signals: &[Signal], logs: &LogPair, tolerances: &Tolerances) -> Result<Vec<ComparedSignal>> {
    let grown_vectors = vectors::grown_vectors(signals, logs);
    let compare = |signal: &Signal| {
        let tube = tolerances.tube(signal);
        match signal.name_of_whole().and_then(|vector| grown_vectors.get(vector)) {
            Some(reason) => Ok(signal::incomparable(signal, tube, Agreement::Reshaped, reason.clone())),
            None => signal::compare(signal, logs, tube),
        }
    };
    // Collected in two steps, so that the error is that of the first signal, whichever thread is faster.
    let results: Vec<_> = signals.par_iter().map(compare).collect();
    results.into_iter().collect()
}

fn warnings(signals: &[Signal], LogPair { baseline, run, .. }: &LogPair) -> Vec<String> {
    let mut warnings = baseline.warnings(signals.iter().map(|signal| signal.table));
    let signals_of_run = signals.iter().filter_map(|signal| run.catalog.find(&signal.name).ok());
    warnings.extend(run.warnings(signals_of_run.map(|signal| signal.table)));
    let files_of_run: Vec<_> = run.logs.iter().map(|log| resolved(log.file.as_ref())).collect();
    if let Some(log) = baseline.logs.iter().find(|log| files_of_run.contains(&resolved(log.file.as_ref()))) {
        warnings.push(format!("{} is in both the baseline and the run, so it cannot differ", log.file));
    }
    warnings.dedup();
    warnings
}

fn signals_left_out(baseline: &RunLogs, compared: &[Signal]) -> Vec<String> {
    let names = baseline.catalog.signals().iter().map(|signal| &signal.name);
    names.filter(|&name| compared.iter().all(|signal| signal.name != *name)).cloned().collect()
}

fn side_of(logs: &RunLogs) -> ComparedSide {
    ComparedSide { logs: logs.logs.iter().map(|log| describe_log(log, false)).collect(), origin: origin_of_logs(logs) }
}

fn files_of(logs: &RunLogs) -> Vec<String> {
    logs.logs.iter().map(|log| log.file.clone()).collect()
}

fn signals_only_in_run(LogPair { baseline, run, .. }: &LogPair) -> Vec<String> {
    let names = run.catalog.signals().iter().map(|signal| &signal.name);
    names.filter(|name| baseline.catalog.find(name).is_err()).cloned().collect()
}
