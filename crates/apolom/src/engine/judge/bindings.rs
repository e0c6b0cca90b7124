//! Where each input of a program is in the logs, and whether their time will do for its rules.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use apolom_diag::{Diagnostic, Error, Result};
use apolom_oracle::{Binding, Outcome};
use apolom_spec::{Program, Requirement};
use apolom_trace::{EmptyTable, Table, TableInfo, Timing};

use super::judging::Judging;
use crate::run_logs::{RunLogs, time_units};

/// Whole stamps this far apart are more likely to count microseconds than seconds.
const HUGE_STEP: f64 = 1000.0;
/// Stamps this close that look like dates are more likely to count days than to come from a log of over 1 kHz.
const TINY_STEP: f64 = 0.00099;

pub struct Bindings {
    /// Those of the logs, and an empty one for each signal that has no columns.
    pub tables: Vec<Arc<dyn Table>>,
    /// One for each input.
    pub places: Vec<Binding>,
}

impl Bindings {
    pub fn new(program: &Program, logs: &RunLogs) -> Result<Self> {
        let mut tables = logs.catalog.tables.clone();
        let mut found = HashMap::new();
        let mut places = Vec::new();
        for (input, _) in &program.inputs {
            let name = input.signal.as_str();
            if !found.contains_key(name) {
                let signal = (!logs.never_ran(name)).then(|| logs.catalog.find(name)).transpose()?;
                let place = match signal {
                    Some(signal) if !signal.columns.is_empty() => (signal.table, signal.columns),
                    _ => {
                        let file =
                            signal.as_ref().map_or(logs.logs[0].file.as_str(), |signal| logs.catalog.file_of(signal));
                        tables.push(Arc::new(EmptyTable::new(file)));
                        (tables.len() - 1, vec![0])
                    }
                };
                found.insert(name, place);
            }
            let (table, columns) = &found[name];
            places.push(Binding { table: *table, column: columns[input.element] });
        }
        Ok(Self { tables, places })
    }

    pub fn table_of(&self, input: usize) -> &TableInfo {
        self.tables[self.places[input].table].info()
    }

    /// The tables whose stamps are a requirement's instants.
    pub fn tables_of(&self, requirement: &Requirement) -> BTreeSet<usize> {
        if requirement.inputs.is_empty() {
            return (0..self.tables.len()).collect();
        }
        requirement.inputs.iter().map(|&input| self.places[input].table).collect()
    }

    pub fn is_untimed(&self, requirement: &Requirement) -> bool {
        self.tables_of(requirement).into_iter().any(|table| !self.tables[table].info().is_timed())
    }

    /// Refuses a rule in seconds on a log that does not give them, and returns warnings where that is a guess.
    /// A pipe may have shown no step before it was read, so this is asked again with the outcomes.
    pub fn check_time(&self, program: &Program, judging: &Judging, outcomes: &[Outcome]) -> Result<Vec<String>> {
        let mut problems = Vec::new();
        let mut warnings = BTreeSet::new();
        for (index, requirement) in program.requirements.iter().enumerate() {
            let tables = self.tables_of(requirement);
            let infos: Vec<_> = tables.iter().map(|&table| self.tables[table].info()).collect();
            let has_window =
                judging.policy.waivers.iter().any(|waiver| waiver.requirement == requirement.id && waiver.has_window());
            let has_seconds = infos.iter().any(|info| info.timing == Timing::Seconds && info.rows != Some(0));
            let is_merged =
                !requirement.inputs.is_empty() && infos.iter().filter(|info| info.rows != Some(0)).count() > 1;
            for (table, info) in tables.iter().zip(infos) {
                if info.timing == Timing::Rows && (requirement.uses_time || is_merged) {
                    let input = requirement.inputs.iter().find(|&&input| self.places[input].table == *table);
                    let signal = input.map(|&input| program.inputs[input].0.signal.as_str());
                    problems.push(needs_time(requirement, signal, info));
                }
                let timing = match info.timing {
                    Timing::Ticks { usual_step: None } => {
                        Timing::Ticks { usual_step: outcomes.get(index).and_then(mean_step) }
                    }
                    known => known,
                };
                let needs_seconds = requirement.uses_time || has_window || is_merged && has_seconds;
                let Some(doubt) = time_units::why_not_seconds(timing).filter(|_| needs_seconds) else { continue };
                match timing {
                    Timing::Ticks { usual_step: Some(HUGE_STEP..) } | Timing::MaybeDays { usual_step: ..TINY_STEP } => {
                        problems.push(needs_unit(requirement, &doubt, info));
                    }
                    _ => _ = warnings.insert(time_units::guess_warning(info, &doubt)),
                }
            }
        }
        Error::check(problems)?;
        Ok(warnings.into_iter().collect())
    }
}

pub fn mean_step(outcome: &Outcome) -> Option<f64> {
    let (first, last) = outcome.span.filter(|_| outcome.instants > 1)?;
    Some((last - first) / (outcome.instants - 1) as f64)
}

fn needs_time(requirement: &Requirement, signal: Option<&str>, table: &TableInfo) -> Diagnostic {
    let whose = signal.map(|signal| format!(" of `{signal}`")).unwrap_or_default();
    Diagnostic::error(format!("`{}` needs the time{whose}, which its log does not give", requirement.id))
        .in_file(&table.file)
        .help("name the column or variable that holds time with --time")
}

fn needs_unit(requirement: &Requirement, doubt: &str, table: &TableInfo) -> Diagnostic {
    let cause = format!("the stamps in `{}` have no unit, and {doubt}", table.name);
    Diagnostic::error(format!("`{}` needs seconds, but {cause}", requirement.id))
        .in_file(&table.file)
        .help("say what they count with --time-unit s, ms, us, ns or d, or with `time_unit` in a case")
}
