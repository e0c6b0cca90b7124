//! Whether the time stamps of the logs will do for the rules of a program.

use std::collections::BTreeSet;

use apolom_diag::{Diagnostic, Error, Result};
use apolom_oracle::Outcome;
use apolom_spec::{Program, Requirement};
use apolom_trace::{TableInfo, Timing};

use super::bindings::Bindings;
use crate::run_logs::time_units;
use crate::verdict::Waiver;

/// Whole stamps this far apart are more likely to count microseconds than seconds.
const HUGE_STEP: f64 = 1000.0;
/// Stamps this close that look like dates are more likely to count days than to come from a log of over 1 kHz.
const TINY_STEP: f64 = 0.00099;

/// Refuses a rule in seconds on a log that does not give them, and returns warnings where that is a guess.
/// It is called before judging with no `outcomes`, and again afterwards, since a pipe may show its step only once it is
/// read.
pub fn check_time(
    program: &Program,
    bindings: &Bindings,
    waivers: &[Waiver],
    outcomes: &[Outcome],
) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    let mut warnings = BTreeSet::new();
    for (index, requirement) in program.requirements.iter().enumerate() {
        let needs = TimeNeeds::of(requirement, bindings, waivers);
        problems.extend(unlike_first_dates(requirement, bindings));
        for table in bindings.tables_of(requirement) {
            let info = bindings.tables[table].info();
            if needs.stamps && info.timing == Timing::Rows {
                let signal = first_signal_in(table, requirement, program, bindings);
                problems.push(missing_time(requirement, signal, info));
            }
            if !needs.seconds {
                continue;
            }
            let timing = with_observed_step(info.timing, outcomes.get(index));
            let Some(reason) = time_units::why_not_seconds(timing) else { continue };
            if is_unlikely_to_be_seconds(timing) {
                problems.push(missing_unit(requirement, &reason, info));
            } else {
                warnings.insert(time_units::guess_warning(info, &reason));
            }
        }
    }
    Error::check(problems)?;
    Ok(warnings.into_iter().collect())
}

/// What a requirement needs of each table that it reads.
struct TimeNeeds {
    /// Time stamps, and not only the order of the rows.
    stamps: bool,
    /// Stamps that count seconds.
    seconds: bool,
}

impl TimeNeeds {
    fn of(requirement: &Requirement, bindings: &Bindings, waivers: &[Waiver]) -> Self {
        let infos = bindings.tables_of(requirement).into_iter().map(|table| bindings.tables[table].info());
        let with_rows: Vec<_> = infos.filter(|info| info.rows != Some(0)).collect();
        let is_merged = !requirement.inputs.is_empty() && with_rows.len() > 1;
        let is_merged_with_seconds = is_merged && with_rows.iter().any(|info| info.timing == Timing::Seconds);
        let has_waiver_window =
            waivers.iter().any(|waiver| waiver.requirement == requirement.id && waiver.has_window());
        Self {
            stamps: requirement.uses_time || is_merged,
            seconds: requirement.uses_time || has_waiver_window || is_merged_with_seconds,
        }
    }
}

/// Tables with dates each count from their own first row, so merging two would put unrelated samples side by side.
fn unlike_first_dates(requirement: &Requirement, bindings: &Bindings) -> Option<Diagnostic> {
    let tables = bindings.tables_of(requirement).into_iter().map(|table| &bindings.tables[table]);
    let mut dated = tables.filter_map(|table| Some((table.first_date()?, table.info())));
    let (first_date, first) = dated.next()?;
    let (other_date, other) = dated.find(|&(date, _)| date != first_date)?;
    let apart = apolom_report::number((other_date - first_date).abs());
    let places = format!("`{}` in {} and `{}` in {}", first.name, first.file, other.name, other.file);
    let cause = format!("`{}` reads {places}, whose dates begin {apart} s apart", requirement.id);
    Some(Diagnostic::error(cause).help("each counts from its own first row, so put the signals in one table"))
}

fn first_signal_in<'a>(
    table: usize,
    requirement: &Requirement,
    program: &'a Program,
    bindings: &Bindings,
) -> Option<&'a str> {
    let &index = requirement.inputs.iter().find(|&&input| bindings.places[input].table == table)?;
    let (input, _) = &program.inputs[index];
    Some(&input.signal)
}

/// Where the log did not tell its step, takes the mean step of the instants that were judged.
fn with_observed_step(timing: Timing, outcome: Option<&Outcome>) -> Timing {
    if let Timing::Ticks { usual_step: None } = timing {
        Timing::Ticks { usual_step: outcome.and_then(mean_step) }
    } else {
        timing
    }
}

fn is_unlikely_to_be_seconds(timing: Timing) -> bool {
    match timing {
        Timing::Ticks { usual_step } => usual_step.is_some_and(|step| step >= HUGE_STEP),
        Timing::MaybeDays { usual_step } => usual_step < TINY_STEP,
        Timing::Rows | Timing::Seconds => false,
    }
}

pub fn mean_step(outcome: &Outcome) -> Option<f64> {
    if outcome.instants < 2 {
        return None;
    }
    let (first, last) = outcome.span?;
    Some((last - first) / (outcome.instants - 1) as f64)
}

fn missing_time(requirement: &Requirement, signal: Option<&str>, table: &TableInfo) -> Diagnostic {
    let whose = signal.map(|signal| format!(" of `{signal}`")).unwrap_or_default();
    Diagnostic::error(format!("`{}` needs the time{whose}, which its log does not give", requirement.id))
        .in_file(&table.file)
        .help("name the column or variable that holds time with --time")
}

fn missing_unit(requirement: &Requirement, why_not_seconds: &str, table: &TableInfo) -> Diagnostic {
    let cause = format!("the stamps in `{}` have no unit, and {why_not_seconds}", table.name);
    Diagnostic::error(format!("`{}` needs seconds, but {cause}", requirement.id))
        .in_file(&table.file)
        .help("say what they count with --time-unit s, ms, us, ns or d, or with `time_unit` in a case")
}
