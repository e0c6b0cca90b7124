//! Warnings that the logs may show less, or more, than the verdicts are taken to cover.

use std::collections::BTreeMap;

use apolom_diag::plural;
use apolom_oracle::Outcome;
use apolom_spec::Node;
use apolom_trace::drift;

use super::session::Session;

/// A continuous signal with fewer samples than this gets a warning.
const SPARSE_SAMPLES: u64 = 50;

impl Session<'_> {
    pub(super) fn warnings(&self, outcomes: &[Outcome]) -> Vec<String> {
        let alike = |[a, b]: [_; 2]| format!("`{a}` and `{b}` differ only in letter case, and are not equal");
        let qualified = |[bare, whole]: [_; 2]| {
            format!("the log has `{whole}`, which is not equal to `{bare}`; write it in full, or declare that `enum`")
        };
        let read = self.program.requirements.iter().flat_map(|requirement| self.bindings.tables_of(requirement));
        (self.logs.records.iter().flat_map(|record| record.warnings.clone()))
            .chain(self.logs.warnings(read))
            .chain(self.sparse_signals())
            .chain(self.seldom_judged(outcomes))
            .chain(self.stopped_signals(outcomes))
            .chain(self.early_end(outcomes))
            .chain(self.labels.look_alikes().map(alike))
            .chain(self.labels.qualified_twin().map(qualified))
            .collect()
    }

    fn sparse_signals(&self) -> impl Iterator<Item = String> {
        let catalog = &self.logs.catalog;
        let is_read = |name: &String| self.program.inputs.iter().any(|(input, _)| input.signal == *name);
        let signals = self.logs.records.iter().flat_map(|record| &record.signals);
        signals.filter(move |own| own.continuous && is_read(&own.name)).filter_map(|signal| {
            let rows = catalog.tables[catalog.find(&signal.name).ok()?.table].info().rows;
            Some(format!(
                "`{}` is continuous but has only {}, so what it did between them is not judged; set `sample_period` in the mapping",
                signal.name,
                plural(rows.filter(|&rows| rows < SPARSE_SAMPLES)?, "sample")
            ))
        })
    }

    /// A simulator logs a signal that seldom changes only when it does.
    fn seldom_judged(&self, outcomes: &[Outcome]) -> impl Iterator<Item = String> {
        let seldom = self.program.requirements.iter().zip(outcomes).filter(|(requirement, outcome)| {
            let graph = &self.program.graph;
            !self.logs.records.is_empty()
                && outcome.instants < SPARSE_SAMPLES
                && graph.needed_by(requirement.roots()).into_iter().any(|id| graph.node(id) == Node::Clock)
        });
        seldom.map(|(requirement, outcome)| {
            format!(
                "`{}` reads the time, but is judged at only {}, where its signals have samples; let it also read a signal that is logged more often",
                requirement.id,
                plural(outcome.instants, "instant")
            )
        })
    }

    fn stopped_signals(&self, outcomes: &[Outcome]) -> impl Iterator<Item = String> {
        let stopped = outcomes.iter().flat_map(|outcome| &outcome.stopped_early);
        let by_name: BTreeMap<_, _> =
            stopped.map(|&(input, time)| (&self.program.inputs[input].0.signal, time)).collect();
        let catalog = &self.logs.catalog;
        let is_timed =
            |name: &str| catalog.find(name).is_ok_and(|signal| catalog.tables[signal.table].info().is_timed());
        by_name.into_iter().filter(move |(name, _)| is_timed(name)).map(|(name, time)| {
            format!("`{name}` stops at {time} s while other signals go on, so nothing is known of it from there; check that its log is whole")
        })
    }

    fn early_end(&self, outcomes: &[Outcome]) -> Option<String> {
        let (end, last) =
            (self.judging.end_time?, outcomes.iter().filter_map(|outcome| Some(outcome.span?.1)).reduce(f64::max)?);
        (last > end + drift(end, 1e-6)).then(|| {
            format!("the run is said to end at {end} s, but its logs go on to {last} s, and all of that is judged")
        })
    }
}
