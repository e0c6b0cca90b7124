//! `check` and `lint`: a spec against the logs of a run, or against nothing but a mapping.

mod automata;
mod bindings;
mod describe;
mod follow;
mod plots;
mod session;
mod signals;
mod warnings;

use std::path::PathBuf;

use apolom_diag::{Diagnostic, Result, Source};
use apolom_instrument::Mapping;
use apolom_oracle::Watcher;
use apolom_report::SchemaVersion;
use apolom_report::check::{CheckReport, LintReport};
use apolom_spec::{Options, Spec, compile};

use super::progress::Progress;
use super::run_logs::{RunLogs, Sources};
use super::simulate::record::Trust;
use crate::verdict::Policy;
pub use follow::Follower;
pub(crate) use session::Session;
use signals::Mapped;

/// Leaves a page under 2 MB.
pub const PLOT_BYTES: usize = 1_400_000;

/// How to judge, whichever logs are judged.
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
    /// By default, all that are free.
    pub cores: Option<usize>,
    /// About how much SVG the plots of the report may take. With 0 there are none.
    pub plot_bytes: usize,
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
    let program = compile(&Spec::read(specs)?, &Mapped(mapping.as_ref()), options)?;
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

/// The errors or the warnings of a spec that is being edited.
pub fn problems(spec: &Spec, mapping: Option<&Mapping>, options: &Options) -> Vec<Diagnostic> {
    compile(spec, &Mapped(mapping), options)
        .map_or_else(|error| error.diagnostics().to_vec(), |program| program.warnings)
}

/// Each requirement's id, and the signals that it reads.
pub(crate) fn signals_read(specs: &[PathBuf], mapping: &Mapping) -> Result<Vec<(String, Vec<String>)>> {
    let program =
        compile(&Spec::read(specs)?, &Mapped(Some(mapping)), &Options { allows_unset: true, ..Options::default() })?;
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

pub fn run(request: &Request, progress: &dyn Progress) -> Result<Checked<CheckReport>> {
    let spec = Spec::read(&request.specs)?;
    // Mistakes in the text come first, whatever is wrong with the logs.
    let logs =
        request.sources.open().or_else(|error| compile(&spec, &Mapped(None), &request.judging.spec).and(Err(error)))?;
    let hidden_read = logs.records.iter().find_map(|record| record.hidden_read.clone());
    let mut checked = judge(&spec, logs, &request.judging, progress)?;
    if let Some(cause) = hidden_read.filter(|_| request.sources.trust == Trust::Current) {
        let warning = format!("there is no telling whether the logs are stale, since in their model {cause}");
        checked.warnings.push(Diagnostic::warning(&warning).help("simulate again after any change to its files"));
        checked.report.warnings.push(warning);
    }
    Ok(checked)
}

pub fn follow(request: &Request, follower: &Follower) -> Result<Checked<CheckReport>> {
    let followed = follower.follow(&Spec::read(&request.specs)?, &request.sources, &request.judging)?;
    followed.ok_or_else(|| Diagnostic::error("stopped before the logs began").into())
}

struct Bar<'a>(&'a dyn Progress);

const TASK: &str = "checking";

impl Watcher for Bar<'_> {
    fn progress(&mut self, done: u64, total: Option<u64>) {
        self.0.working(TASK, total.map(|total| done as f64 / total as f64));
    }
}

pub(crate) fn judge(
    spec: &Spec,
    logs: RunLogs,
    judging: &Judging,
    progress: &dyn Progress,
) -> Result<Checked<CheckReport>> {
    let unfinished = logs.logs.iter().find_map(|log| Some((log, log.unfinished.as_ref()?)));
    if let Some((log, why)) = unfinished.filter(|_| !judging.is_prefix && !logs.catalog.signals().is_empty()) {
        return Diagnostic::error(format!("the log is unfinished: {why}"))
            .in_file(&log.file)
            .help("run the simulation to its end, or pass --prefix to judge it as far as it goes")
            .into();
    }
    let checked = Session::new(spec, logs, judging)?.judge(None, &mut Bar(progress));
    progress.done(TASK, None);
    checked
}
