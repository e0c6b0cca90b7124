//! One spec, bound to the logs of one run.

use std::path::Path;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result, Source};
use apolom_formats::digest;
use apolom_logs::Log;
use apolom_oracle::{Ending, Outcome, Run, Settings, Watcher};
use apolom_report::HashedFile;
use apolom_report::check::{CheckReport, LogFile};
use apolom_spec::{Input, Program, Spec};
use apolom_trace::{Growth, Labels};
use rayon::prelude::*;

use super::automata;
use super::bindings::Bindings;
use super::judging::{Checked, Judging};
use super::time_checks::check_time;
use crate::run_logs::RunLogs;
use crate::store::digests::digest_of;

/// Larger logs are hashed only on request, since that takes longer than judging them.
const HASHED_BY_DEFAULT: u64 = 32 << 20;

pub struct Session<'a> {
    spec: &'a Spec,
    pub logs: RunLogs,
    pub judging: &'a Judging,
    pub labels: Labels,
    pub program: Arc<Program>,
    pub bindings: Bindings,
    /// Whether the report names the specs and logs with their hashes.
    pub lists_files: bool,
}

impl<'a> Session<'a> {
    pub fn new(
        spec: &'a Spec,
        judging: &'a Judging,
        program: Arc<Program>,
        labels: Labels,
        logs: RunLogs,
    ) -> Result<Self> {
        let bindings = Bindings::new(&program, &logs)?;
        check_time(&program, &bindings, &judging.policy.waivers, &[])?;
        Ok(Self { spec, logs, judging, labels, program, bindings, lists_files: true })
    }

    pub fn end_time(&self) -> Option<f64> {
        self.judging.end_time.or(self.logs.end_time())
    }

    pub fn input(&self, index: usize) -> &Input {
        let (input, _) = &self.program.inputs[index];
        input
    }

    pub fn is_text(&self, signal_name: &str) -> bool {
        self.logs.catalog.find(signal_name).is_ok_and(|signal| signal.is_text)
    }

    pub fn run(&self, growth: Option<Growth>) -> Run<'_> {
        let judging = self.judging;
        let ending = if judging.is_prefix { Ending::Prefix } else { Ending::Closed(self.end_time()) };
        let settings = Settings {
            ending,
            most_instants: judging.most_instants,
            most_violations: judging.most_violations,
            cores: judging.cores.unwrap_or_else(apolom_oracle::free_cores),
            views: Vec::new(),
            growth,
        };
        Run {
            program: &self.program,
            tables: &self.bindings.tables,
            bindings: &self.bindings.places,
            labels: self.labels.clone(),
            settings,
        }
    }

    pub fn judge(&self, growth: Option<Growth>, watcher: &mut dyn Watcher) -> Result<Checked<CheckReport>> {
        let is_live = growth.is_some();
        let outcomes = self.run(growth).judge(watcher)?;
        self.refuse_empty_logs(&outcomes)?;
        for (requirement, outcome) in self.program.requirements.iter().zip(&outcomes) {
            automata::check(&self.program, requirement, outcome)?;
        }
        let unit_guesses = check_time(&self.program, &self.bindings, &self.judging.policy.waivers, &outcomes)?;
        let mut report =
            CheckReport { warnings: [unit_guesses, self.warnings(&outcomes)].concat(), ..self.verdicts(&outcomes) };
        if self.lists_files {
            report.specs = self.spec.sources.iter().map(describe_spec).collect();
            report.logs =
                self.logs.logs.par_iter().map(|log| describe_log(log, self.judging.hashes_every_log)).collect();
        }
        // A pipe cannot be read again, and a log that is still growing would not be the same.
        let is_rereadable = |log: &Log| log.is_in_memory || Path::new(&log.file).is_file();
        if self.judging.plot_bytes > 0 && !is_live && self.logs.logs.iter().all(is_rereadable) {
            self.add_plots(&mut report)?;
        }
        let mut warnings = self.program.warnings.clone();
        warnings.extend(report.warnings.iter().map(Diagnostic::warning));
        Ok(Checked { report, warnings })
    }

    /// Fails if every requirement reads a signal with no samples, and none has a violation. Otherwise such a signal
    /// affects only the requirements that read it.
    fn refuse_empty_logs(&self, outcomes: &[Outcome]) -> Result<()> {
        let all_lack_samples = outcomes.iter().all(|outcome| !outcome.unsampled.is_empty());
        let has_violation = outcomes.iter().any(|outcome| outcome.violating().next().is_some());
        if outcomes.is_empty() || !all_lack_samples || has_violation {
            return Ok(());
        }
        let input = outcomes[0].unsampled[0];
        Diagnostic::error(format!("`{}` has no samples", self.input(input).label))
            .in_file(&self.bindings.table_of(input).file)
            .help("an empty log proves nothing; check that the part of the model with this signal ran")
            .into()
    }
}

fn describe_spec(source: &Source) -> HashedFile {
    HashedFile { path: source.name().into(), sha256: digest(source.text().as_bytes()) }
}

pub fn describe_log(log: &Log, hashes_any_size: bool) -> LogFile {
    let path = log.file.as_str();
    if log.is_in_memory {
        return LogFile { path: path.into(), bytes: None, sha256: None };
    }
    let bytes = std::fs::metadata(path).ok().filter(|file| file.is_file()).map(|file| file.len());
    let is_hashed = bytes.is_some_and(|bytes| bytes <= HASHED_BY_DEFAULT || hashes_any_size);
    let sha256 = if is_hashed { digest_of(path.as_ref()).ok() } else { None };
    LogFile { path: path.into(), bytes, sha256 }
}
