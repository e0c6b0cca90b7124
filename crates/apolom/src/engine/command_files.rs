//! The stimuli that a command is given, and the logs that it leaves.

use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_logs::{Hints, files_in};
use apolom_model::Waveform;
use apolom_report::number;
use apolom_sim::Outcome;
use apolom_trace::Summary;

use crate::context::Cancellation;
use crate::run_logs::{RunLogs, Sources};

const TIME_COLUMN: &str = "time";
/// A log may end this many of its mean steps before the stop time, as when that is no multiple of the step.
const STEPS_SHORT: f64 = 1.5;

/// A table from 0 to the stop time, in which straight lines join the rows. A jump is two rows at one time.
pub fn stimuli_as_csv(stimuli: &[(&str, Waveform)], stop_time: f64) -> Result<String> {
    if stimuli.iter().any(|&(name, _)| name == TIME_COLUMN) {
        return Diagnostic::error("a stimulus is called `time`, like the first column").help("rename it").into();
    }
    let corners = stimuli.iter().flat_map(|(_, waveform)| waveform.corners());
    let mut times: Vec<_> = corners.map(|corner| corner.time).filter(|&time| time < stop_time).collect();
    times.extend([0.0, stop_time]);
    times.sort_by(f64::total_cmp);
    times.dedup();

    let mut rows =
        vec![[TIME_COLUMN].into_iter().chain(stimuli.iter().map(|&(name, _)| name)).map(String::from).collect()];
    for time in times {
        let values: Vec<_> = stimuli.iter().map(|(_, waveform)| waveform.around(time)).collect();
        let has_jump = time < stop_time && values.iter().any(|[before, after]| before != after);
        for side in 0..=usize::from(has_jump) {
            let numbers = [time].into_iter().chain(values.iter().map(|around| around[side]));
            rows.push(numbers.map(|number| number.to_string()).collect::<Vec<_>>());
        }
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("all rows are of one length");
    }
    Ok(String::from_utf8_lossy(&writer.into_inner().expect("writing to memory cannot fail")).into_owned())
}

/// How a run has ended whose command says that all went well. Only its logs can tell how far it got.
pub fn outcome_by_logs(folder: &Path, hints: &Hints, stop_time: Option<f64>) -> (Outcome, Option<RunLogs>) {
    match open_whole(folder, hints).and_then(|logs| Ok((end_of(&logs, stop_time)?, logs))) {
        Ok((end_time, logs)) => {
            (Outcome::Finished { end_time, unevaluated: Vec::new(), notes: Vec::new() }, Some(logs))
        }
        Err(error) => (Outcome::Failed(error.in_words()), None),
    }
}

fn open_whole(folder: &Path, hints: &Hints) -> Result<RunLogs> {
    let paths = files_in(folder)?;
    if paths.is_empty() {
        return Diagnostic::error("it left no log").help("have it write a file such as {logs}/out.csv").into();
    }
    let logs = Sources { paths, hints: hints.clone(), ..Sources::default() }.open(&Cancellation::default())?;
    if let Some(problem) = logs.unfinished() {
        return problem.into();
    }
    Ok(logs)
}

fn end_of(logs: &RunLogs, stop_time: Option<f64>) -> Result<Option<f64>> {
    let Some(stop) = stop_time else { return Ok(None) };
    let mut latest = None;
    for table in logs.catalog.tables.iter().filter(|table| table.info().is_timed()) {
        let rows = Summary::of(&**table, &[])?.rows;
        let Some((first, last)) = rows.times else { continue };
        let mean_step = (last - first) / (rows.samples - 1).max(1) as f64;
        if last + (STEPS_SHORT * mean_step).min(stop / 10.0) >= stop {
            return Ok(Some(stop.max(last)));
        }
        latest = Some(latest.map_or(last, |latest: f64| latest.max(last)));
    }
    let cause = match latest {
        Some(last) => format!("its logs end at {} s, before the stop time of {} s", number(last), number(stop)),
        None => "its logs have no time stamps, so they cannot show that it reached the stop time".into(),
    };
    Diagnostic::error(cause).help("have it log a column `time`, with a last row at the stop time").into()
}

#[cfg(test)]
mod tests {
    use apolom_model::Corner;

    use super::*;

    #[test]
    fn a_jump_is_two_rows_and_the_table_ends_at_the_stop_time() {
        let corners = |pairs: [(f64, f64); 2]| pairs.map(|(time, value)| Corner { time, value });
        let step = Waveform::held(&corners([(0.0, 1.0), (2.0, 5.0)]));
        let ramp = Waveform::linear(&corners([(0.0, 0.0), (8.0, 4.0)]));
        let table = stimuli_as_csv(&[("a,b", step), ("ramp", ramp)], 4.0).unwrap();
        assert_eq!(table, "time,\"a,b\",ramp\n0,1,0\n2,1,1\n2,5,1\n4,5,2\n");
    }
}
