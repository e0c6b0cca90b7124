//! The record of a run on disk, and whether it still vouches for the logs beside it.

use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_report::instrument::TappedSignal;
use apolom_report::simulation::{RecordedLog, RunRecord, RunStatus};
use apolom_report::to_json;
use apolom_sim::Outcome;

use crate::jobs::files::{Outputs, digest_of};
use crate::jobs::manifest::read_stored;

pub const FILE: &str = "apolom_run.json";

/// How far a folder's record must hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    /// The run finished, its logs are intact, and the model is as it was then.
    #[default]
    Current,
    /// The model may have changed since, as it does after a baseline is made.
    Finished,
    /// The run need not have finished.
    Begun,
    Any,
}

/// For a run that was left to a script, this includes what the script has said since.
pub fn read(folder: &Path) -> Result<Option<RunRecord>> {
    let path = folder.join(FILE);
    let stored =
        path.exists().then(|| read_stored::<RunRecord>(&path, "the record of a run", "delete it, and simulate again"));
    match (stored.transpose()?, Outcome::read(folder)) {
        (Some(record), Some(outcome)) if record.status == RunStatus::Scripted => {
            concluded(folder, record, outcome).map(Some)
        }
        (record, _) => Ok(record),
    }
}

pub(crate) fn write(folder: &Path, record: &RunRecord) -> Result<()> {
    let mut outputs = Outputs::sparing::<&Path>([]);
    outputs.add(&folder.join(FILE), to_json(record).as_bytes())?;
    outputs.commit()
}

fn describe_log(folder: &Path, name: &str) -> Result<RecordedLog> {
    let path = folder.join(name);
    Ok(RecordedLog {
        path: name.into(),
        sha256: digest_of(&path)?,
        bytes: path.metadata().map_or(0, |file| file.len()),
    })
}

/// A simulator may not notice that it could not write all of a log.
fn damage_of(log: &Path) -> Option<String> {
    match apolom_logs::Log::open(log, &apolom_logs::Options { is_dumped: true, ..<_>::default() }) {
        Ok(log) => log.unfinished,
        Err(error) => error.diagnostics().first().map(|first| first.message.clone()),
    }
}

pub(super) fn concluded(folder: &Path, mut record: RunRecord, outcome: Outcome) -> Result<RunRecord> {
    (record.status, record.end_time, record.error) = match outcome {
        Outcome::Finished(end_time, warnings) => {
            record.warnings.extend(warnings);
            (RunStatus::Finished, end_time, None)
        }
        Outcome::Failed(words) => (RunStatus::Failed, None, Some(words)),
        Outcome::TimedOut => (RunStatus::TimedOut, None, Some("raise --timeout, or lower the stop time".into())),
        Outcome::Stopped => (RunStatus::Stopped, None, None),
        Outcome::Interrupted => (RunStatus::Interrupted, None, None),
    };
    let (written, absent): (Vec<_>, Vec<_>) =
        record.signals.iter().partition(|signal| folder.join(&signal.log).exists());
    record.logs = written.iter().map(|signal| describe_log(folder, &signal.log)).collect::<Result<_>>()?;
    let damage = |signal: &&TappedSignal| {
        damage_of(&folder.join(&signal.log)).map(|why| format!("{} is not whole: {why}", signal.log))
    };
    if let Some(cause) = written.iter().filter(|_| record.status == RunStatus::Finished).find_map(damage) {
        record.status = RunStatus::Failed;
        record.end_time = None;
        record.error = Some(format!("{cause}; the disk may be full"));
    }
    if record.status == RunStatus::Finished {
        record.warnings.extend(
            absent.iter().map(|signal| format!("`{}` left no log, so its part of the model never ran", signal.name)),
        );
    }
    if let Some((end, stop)) = record.end_time.zip(record.stop_time).filter(|(end, stop)| *end < stop * (1.0 - 1e-9)) {
        record.warnings.push(format!("the model ended its own run at {end} s, before the stop time of {stop} s"));
    } else if let (RunStatus::Finished, None, Some(stop)) = (record.status, record.end_time, record.stop_time) {
        record
            .warnings
            .push(format!("the model can end its own run, so it may not have reached the stop time of {stop} s"));
    }
    Ok(record)
}

pub(super) fn changed_log<'a>(folder: &Path, record: &'a RunRecord) -> Option<&'a RecordedLog> {
    record.logs.iter().find(|log| describe_log(folder, &log.path).ok().as_ref() != Some(log))
}

pub(crate) fn vouch(folder: &Path, record: &RunRecord, trust: Trust) -> Result<()> {
    let refuse = |cause: String| Diagnostic::error(cause).in_file(folder.join(FILE).display()).help("simulate again");
    if matches!(trust, Trust::Current | Trust::Finished) {
        if record.status == RunStatus::Scripted {
            let problem = Diagnostic::error("the script in this folder has not run to its end");
            return problem.in_file(folder.display()).help("its first lines say how to run it").into();
        } else if record.status != RunStatus::Finished {
            return refuse(format!("the logs are partial: their simulation {}", record.status.phrase()))
                .help("`check --prefix` judges them as far as they go")
                .into();
        }
        if let Some(log) = changed_log(folder, record) {
            return refuse(format!("{} is missing, or is not the log that the simulation left", log.path)).into();
        }
    }
    // Logs are often archived without their model, so only a file that is there can show them to be stale.
    let has_changed =
        |input: &&apolom_report::HashedFile| digest_of(&folder.join(&input.path)).is_ok_and(|now| now != input.sha256);
    match record.inputs.iter().filter(|_| matches!(trust, Trust::Current | Trust::Begun)).find(has_changed) {
        Some(input) => refuse(format!("the logs are stale: {} has changed since they were made", input.path))
            .help("--allow-stale judges them all the same")
            .into(),
        None => Ok(()),
    }
}
