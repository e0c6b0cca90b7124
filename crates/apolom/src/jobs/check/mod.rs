//! `check` and `lint`: a spec against the logs of a run, or against nothing but a mapping.

mod describe;
mod signals;

use std::path::PathBuf;

use apolom_diag::{Diagnostic, Error, Result, Source};
use apolom_formats::digest;
use apolom_instrument::Mapping;
use apolom_oracle::{Binding, Ending, Run, Settings, Watcher};
use apolom_report::check::{CheckReport, LintReport, LogFile, ViolationKind};
use apolom_report::{HashedFile, SchemaVersion};
use apolom_spec::{Options, Program, Spec, lower};
use apolom_trace::Labels;
use rayon::prelude::*;

use super::logs::nothing_in;
use super::run_logs::{RunLogs, Sources};
use signals::{Logged, Mapped};

/// Larger logs are hashed only on request, since that takes longer than judging them.
const HASHED_BY_DEFAULT: u64 = 32 << 20;

/// A continuous signal with fewer samples than this gets a warning.
const SPARSE_SAMPLES: u64 = 50;

/// How to judge, whichever logs are judged.
#[derive(Debug, Clone)]
pub struct Judging {
    pub spec: Options,
    /// The run is only the beginning of a longer one.
    pub is_prefix: bool,
    pub end_time: Option<f64>,
    pub most_instants: Option<u64>,
    pub most_violations: usize,
    /// The kinds of violation that fail the run. None means all.
    pub fail_on: Vec<ViolationKind>,
    pub is_strict: bool,
    pub hashes_every_log: bool,
}

impl Default for Judging {
    fn default() -> Self {
        Self {
            spec: Options::default(),
            is_prefix: false,
            end_time: None,
            most_instants: None,
            most_violations: 1000,
            fail_on: Vec::new(),
            is_strict: false,
            hashes_every_log: false,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub specs: Vec<PathBuf>,
    pub sources: Sources,
    pub judging: Judging,
}

/// A report, and what the spec's text should be warned about.
pub struct Checked<R> {
    pub report: R,
    pub warnings: Vec<Diagnostic>,
}

pub fn lint(specs: &[PathBuf], mapping: Option<&PathBuf>, options: &Options) -> Result<Checked<LintReport>> {
    let mapping = mapping.map(|path| Mapping::parse(Source::read(path)?)).transpose()?;
    let program = lower(&Spec::read(specs)?, &Mapped(mapping.as_ref()), options)?;
    let mut signals: Vec<_> = program.inputs.iter().map(|(input, _)| input.signal.clone()).collect();
    signals.sort();
    signals.dedup();
    let requirements = program.requirements.iter().map(|requirement| requirement.id.clone()).collect();
    let warnings = program.warnings.iter().map(|warning| warning.message.clone()).collect();
    Ok(Checked {
        report: LintReport { schema: SchemaVersion::default(), requirements, signals, warnings },
        warnings: program.warnings,
    })
}

/// Each requirement's id, and the signals that it reads.
pub(crate) fn signals_read(specs: &[PathBuf], mapping: &Mapping) -> Result<Vec<(String, Vec<String>)>> {
    let program = lower(&Spec::read(specs)?, &Mapped(Some(mapping)), &Options::default())?;
    let names = |inputs: &[usize]| inputs.iter().map(|&input| program.inputs[input].0.signal.clone()).collect();
    Ok(program
        .requirements
        .iter()
        .filter(|own| !own.is_cover)
        .map(|own| (own.id.clone(), names(&own.inputs)))
        .collect())
}

/// Whether a dotted name is `outer`, or lies inside that bus or module.
pub(crate) fn is_within(name: &str, outer: &str) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub fn run(request: &Request, watcher: &mut dyn Watcher) -> Result<Checked<CheckReport>> {
    let spec = Spec::read(&request.specs)?;
    // Mistakes in the text come first, whatever is wrong with the logs.
    let logs =
        request.sources.open().or_else(|error| lower(&spec, &Mapped(None), &request.judging.spec).and(Err(error)))?;
    judge(&spec, &logs, &request.judging, watcher)
}

pub(crate) fn judge(
    spec: &Spec,
    logs: &RunLogs,
    judging: &Judging,
    watcher: &mut dyn Watcher,
) -> Result<Checked<CheckReport>> {
    if logs.catalog.signals().is_empty() {
        return nothing_in(logs).into();
    }
    if let Some((log, why)) =
        logs.logs.iter().find_map(|log| Some((log, log.unfinished.as_ref()?))).filter(|_| !judging.is_prefix)
    {
        return Diagnostic::error(format!("the log is unfinished: {why}"))
            .in_file(&log.file)
            .help("run the simulation to its end, or pass --prefix to judge it as far as it goes")
            .into();
    }
    let labels = Labels::default();
    let program = lower(spec, &Logged { logs, labels: labels.clone() }, &judging.spec)?;
    let bindings = bind(&program, logs)?;
    let ending = if judging.is_prefix { Ending::Prefix } else { Ending::Closed(judging.end_time.or(logs.end_time())) };
    let settings = Settings {
        ending,
        most_instants: judging.most_instants,
        most_violations: judging.most_violations,
        growth: None,
    };
    let outcomes =
        Run { program: &program, tables: &logs.catalog.tables, bindings: &bindings, labels: labels.clone(), settings }
            .judge(watcher)?;
    let hashed = |source: &Source| HashedFile { path: source.name().into(), sha256: digest(source.text().as_bytes()) };
    let report = CheckReport {
        specs: spec.sources.iter().map(hashed).collect(),
        logs: logs.logs.par_iter().map(|log| describe_log(&log.file, judging)).collect(),
        warnings: doubts(&program, logs),
        ..describe::report(&program, &outcomes, &labels, logs, judging)
    };
    let warnings = program.warnings.into_iter().chain(report.warnings.iter().map(Diagnostic::warning)).collect();
    Ok(Checked { report, warnings })
}

fn doubts(program: &Program, logs: &RunLogs) -> Vec<String> {
    let is_read = |name: &String| program.inputs.iter().any(|(input, _)| input.signal == *name);
    let continuous = logs
        .records
        .iter()
        .flat_map(|record| &record.signals)
        .filter(|signal| signal.continuous && is_read(&signal.name));
    let sparse = continuous.filter_map(|signal| {
        let samples = logs.catalog.tables[logs.catalog.find(&signal.name).ok()?.table].info().rows.filter(|&rows| rows < SPARSE_SAMPLES)?;
        Some(format!(
            "`{}` is continuous but has only {}, so what it did between them is not judged; set `sample_period` in the mapping",
            signal.name,
            apolom_diag::plural(samples, "sample")
        ))
    });
    logs.records.iter().flat_map(|record| record.warnings.clone()).chain(sparse).collect()
}

fn describe_log(path: &str, judging: &Judging) -> LogFile {
    let bytes = std::fs::metadata(path).ok().filter(|file| file.is_file()).map(|file| file.len());
    let is_hashed = bytes.is_some_and(|bytes| bytes <= HASHED_BY_DEFAULT || judging.hashes_every_log);
    LogFile {
        path: path.into(),
        bytes,
        sha256: is_hashed.then(|| super::files::digest_of(path.as_ref()).ok()).flatten(),
    }
}

fn bind(program: &Program, logs: &RunLogs) -> Result<Vec<Binding>> {
    let (mut found, mut bindings) = (std::collections::HashMap::new(), Vec::new());
    for (input, _) in &program.inputs {
        if !found.contains_key(&input.signal) {
            found.insert(&input.signal, logs.catalog.find(&input.signal)?);
        }
        let signal = &found[&input.signal];
        let is_enumerated = signal.is_text && !program.free_text.contains(&input.signal);
        bindings.push(Binding { table: signal.table, column: signal.columns[input.element], is_enumerated });
    }
    let mut problems = Vec::new();
    for requirement in &program.requirements {
        let table = |&input: &usize| logs.catalog.tables[bindings[input].table].info();
        let untimed = requirement.inputs.iter().find(|input| !table(input).is_timed);
        let is_mixed = requirement
            .inputs
            .iter()
            .any(|input| Some(bindings[*input].table) != untimed.map(|&untimed| bindings[untimed].table));
        if let Some(input) = untimed.filter(|_| requirement.uses_time || is_mixed) {
            let message = format!(
                "`{}` needs the time of `{}`, which its log does not give",
                requirement.id, program.inputs[*input].0.signal
            );
            problems.push(
                Diagnostic::error(message)
                    .in_file(&table(input).file)
                    .help("name the column or variable that holds time with --time"),
            );
        }
    }
    Error::check(problems).map(|()| bindings)
}
