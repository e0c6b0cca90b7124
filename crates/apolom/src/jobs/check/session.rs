//! One spec, bound to the logs of one run.

use std::collections::HashMap;

use apolom_diag::{Diagnostic, Error, Result, Source};
use apolom_formats::digest;
use apolom_oracle::{Binding, Ending, Outcome, Run, Settings, Watcher};
use apolom_report::HashedFile;
use apolom_report::check::{CheckReport, LogFile};
use apolom_spec::{Program, Spec, lower};
use apolom_trace::{Growth, Labels};
use rayon::prelude::*;

use super::signals::Logged;
use super::{Checked, Judging, describe};
use crate::jobs::files::digest_of;
use crate::jobs::logs::nothing_in;
use crate::jobs::run_logs::RunLogs;

/// Larger logs are hashed only on request, since that takes longer than judging them.
const HASHED_BY_DEFAULT: u64 = 32 << 20;

pub(crate) struct Session<'a> {
    spec: &'a Spec,
    pub logs: RunLogs,
    pub judging: &'a Judging,
    pub labels: Labels,
    pub program: Program,
    bindings: Vec<Binding>,
}

impl<'a> Session<'a> {
    pub fn new(spec: &'a Spec, logs: RunLogs, judging: &'a Judging) -> Result<Self> {
        if logs.catalog.signals().is_empty() {
            return nothing_in(&logs).into();
        }
        let labels = Labels::default();
        let program = lower(spec, &Logged { logs: &logs, labels: labels.clone() }, &judging.spec)?;
        let bindings = bind(&program, &logs)?;
        Ok(Self { spec, logs, judging, labels, program, bindings })
    }

    pub fn run(&self, growth: Option<Growth>) -> Run<'_> {
        let (judging, program, labels) = (self.judging, &self.program, self.labels.clone());
        let ending =
            if judging.is_prefix { Ending::Prefix } else { Ending::Closed(judging.end_time.or(self.logs.end_time())) };
        let settings = Settings {
            ending,
            most_instants: judging.most_instants,
            most_violations: judging.most_violations,
            cores: judging.cores.unwrap_or_else(apolom_oracle::free_cores),
            views: Vec::new(),
            growth,
        };
        Run { program, tables: &self.logs.catalog.tables, bindings: &self.bindings, labels, settings }
    }

    pub fn judge(&self, growth: Option<Growth>, watcher: &mut dyn Watcher) -> Result<Checked<CheckReport>> {
        let is_live = growth.is_some();
        let outcomes = self.run(growth).judge(watcher)?;
        self.program
            .requirements
            .iter()
            .zip(&outcomes)
            .try_for_each(|(own, outcome)| super::story::check(&self.program, own, outcome))?;
        let hashed =
            |source: &Source| HashedFile { path: source.name().into(), sha256: digest(source.text().as_bytes()) };
        let mut report = CheckReport {
            specs: self.spec.sources.iter().map(hashed).collect(),
            logs: self.logs.logs.par_iter().map(|log| self.describe_log(&log.file)).collect(),
            warnings: self.doubts(&outcomes),
            ..self.verdicts(&outcomes)
        };
        // A pipe cannot be read again, and a log that is still growing would not be the same.
        if self.judging.plot_bytes > 0 && !is_live && report.logs.iter().all(|log| log.bytes.is_some()) {
            self.add_plots(&mut report)?;
        }
        let warnings =
            self.program.warnings.iter().cloned().chain(report.warnings.iter().map(Diagnostic::warning)).collect();
        Ok(Checked { report, warnings })
    }

    pub fn verdicts(&self, outcomes: &[Outcome]) -> CheckReport {
        describe::report(&self.program, outcomes, &self.labels, &self.logs, self.judging)
    }

    fn describe_log(&self, path: &str) -> LogFile {
        let bytes = std::fs::metadata(path).ok().filter(|file| file.is_file()).map(|file| file.len());
        let is_hashed = bytes.is_some_and(|bytes| bytes <= HASHED_BY_DEFAULT || self.judging.hashes_every_log);
        LogFile { path: path.into(), bytes, sha256: is_hashed.then(|| digest_of(path.as_ref()).ok()).flatten() }
    }
}

fn bind(program: &Program, logs: &RunLogs) -> Result<Vec<Binding>> {
    let (mut found, mut bindings) = (HashMap::new(), Vec::new());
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
