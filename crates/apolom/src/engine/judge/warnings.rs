//! Warnings that the logs may show less, or more, than the verdicts are taken to cover.

use std::collections::BTreeMap;

use apolom_diag::plural;
use apolom_oracle::Outcome;
use apolom_report::simulation::RunStatus;
use apolom_spec::{Node, Requirement};
use apolom_trace::{TableInfo, drift};

use super::session::Session;

/// A continuous signal with fewer samples than this gets a warning.
const SPARSE_SAMPLES: u64 = 50;

impl Session<'_> {
    pub(super) fn warnings(&self, outcomes: &[Outcome]) -> Vec<String> {
        let tables_read = self.program.requirements.iter().flat_map(|requirement| self.bindings.tables_of(requirement));
        let mut warnings: Vec<_> = self.logs.records.iter().flat_map(|record| record.warnings.clone()).collect();
        warnings.extend(self.logs.warnings(tables_read));
        warnings.extend(self.sparse_signals());
        warnings.extend(self.seldom_judged(outcomes));
        warnings.extend(self.stopped_signals(outcomes));
        warnings.extend(self.early_end(outcomes));
        warnings.extend(self.confusable_labels());
        warnings.extend(self.bypassed_scales());
        warnings
    }

    fn table_of_signal(&self, name: &str) -> Option<&TableInfo> {
        let catalog = &self.logs.catalog;
        let signal = catalog.find(name).ok()?;
        Some(catalog.tables[signal.table].info())
    }

    fn is_read(&self, name: &str) -> bool {
        self.program.inputs.iter().any(|(input, _)| input.signal == name)
    }

    fn bypassed_scales(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (name, renaming) in self.logs.renamings.iter().filter(|(name, _)| !self.is_read(name)) {
            if let Some(source) = renaming.scaled_source().filter(|source| self.is_read(source)) {
                warnings.push(format!(
                    "`{source}` is judged as it is logged: `signals` scales it as `{name}`, which nothing reads"
                ));
            }
        }
        warnings
    }

    fn sparse_signals(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        // A log that was opened while it was being written had only its first rows then.
        let ended_runs = self.logs.records.iter().filter(|record| record.status != RunStatus::Started);
        for signal in ended_runs.flat_map(|record| &record.signals) {
            if signal.continuous
                && self.is_read(&signal.name)
                && let Some(table) = self.table_of_signal(&signal.name)
                && let Some(rows) = table.rows
                && rows < SPARSE_SAMPLES
            {
                warnings.push(format!(
                    "`{}` is continuous but has only {}, so what it did between them is not judged; \
                     set `sample_period` in the mapping",
                    signal.name,
                    plural(rows, "sample")
                ));
            }
        }
        warnings
    }

    /// Warns of requirements that read the time but have few instants. A simulator may log a signal only when it
    /// changes.
    fn seldom_judged(&self, outcomes: &[Outcome]) -> Vec<String> {
        let is_simulated = !self.logs.records.is_empty();
        let mut warnings = Vec::new();
        for (requirement, outcome) in self.program.requirements.iter().zip(outcomes) {
            if is_simulated && outcome.instants < SPARSE_SAMPLES && self.reads_clock(requirement) {
                warnings.push(format!(
                    "`{}` reads the time, but is judged at only {}, where its signals have samples; \
                     let it also read a signal that is logged more often",
                    requirement.id,
                    plural(outcome.instants, "instant")
                ));
            }
        }
        warnings
    }

    fn reads_clock(&self, requirement: &Requirement) -> bool {
        let graph = &self.program.graph;
        graph.needed_by(requirement.roots()).into_iter().any(|id| graph.node(id) == Node::Clock)
    }

    fn stopped_signals(&self, outcomes: &[Outcome]) -> Vec<String> {
        let mut stop_times = BTreeMap::new();
        for &(input, time) in outcomes.iter().flat_map(|outcome| &outcome.stopped_early) {
            stop_times.insert(&self.input(input).signal, time);
        }
        let mut warnings = Vec::new();
        for (name, time) in stop_times {
            if self.table_of_signal(name).is_some_and(TableInfo::is_timed) {
                warnings.push(format!(
                    "`{name}` stops at {time} s while other signals go on, so nothing is known of it from there; \
                     check that its log is whole"
                ));
            }
        }
        warnings
    }

    fn early_end(&self, outcomes: &[Outcome]) -> Option<String> {
        let end = self.judging.end_time?;
        let last = outcomes.iter().filter_map(|outcome| outcome.span).map(|(_, last)| last).reduce(f64::max)?;
        (last > end + drift(end, 1e-6)).then(|| {
            format!("the run is said to end at {end} s, but its logs go on to {last} s, and all of that is judged")
        })
    }

    fn confusable_labels(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some([first, second]) = self.labels.look_alikes() {
            warnings.push(format!("`{first}` and `{second}` differ only in letter case, and are not equal"));
        }
        if let Some([bare, qualified]) = self.labels.qualified_twin() {
            warnings.push(format!(
                "the log has `{qualified}`, which is not equal to `{bare}`; write it in full, or declare that `enum`"
            ));
        }
        warnings
    }
}
