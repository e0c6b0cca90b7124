//! The record of a run on disk, and whether it still vouches for the logs beside it.

use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_logs::{Log, files_in};
use apolom_report::simulation::{RecordedLog, RunRecord, RunStatus};
use apolom_report::{HashedFile, to_json};
use apolom_sim::{Command, Outcome, WORK_FOLDER, status_file};

use super::digests::{FileVersion, digest_of};
use super::json;
use super::outputs::write_whole;
use super::paths::relative_to;

pub(crate) const FILE: &str = "apolom_run.json";

/// What a folder's record must show before its logs are accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    /// The run finished, its logs are intact, and the model is as it was then.
    #[default]
    Current,
    /// The run finished and its logs are intact. The model may have changed since, as it does after a baseline is made.
    Finished,
    /// The model is as it was, but the run need not have finished.
    Begun,
    /// Nothing is checked.
    Any,
}

/// The folder's record, or `None` if it has none. For a run that was left to a script, it includes the status that the
/// script has written since.
pub(crate) fn read(folder: &Path) -> Result<Option<RunRecord>> {
    let path = folder.join(FILE);
    if !path.exists() {
        return Ok(None);
    }
    let mut record: RunRecord = json::read(&path, "the record of a run", "delete it, and simulate again")?;
    if record.status == RunStatus::Scripted
        // Scripts of the first release leave no ticket.
        && (record.ticket.is_none() || record.ticket == status_file::ticket(folder))
        && let Some(outcome) = status_file::read(folder)
    {
        conclude(&mut record, folder, outcome)?;
    }
    Ok(Some(record))
}

pub(crate) fn write(folder: &Path, record: &RunRecord) -> Result<()> {
    write_whole(&folder.join(FILE), to_json(record).as_bytes())
}

/// Clears the folder of the last run's logs. From here on, `check` refuses it until the run has finished.
pub(crate) fn begin(folder: &Path, record: &RunRecord) -> Result<()> {
    let earlier = read(folder)?;
    let earlier_logs = earlier.iter().flat_map(|earlier| &earlier.logs).map(|log| &log.path);
    let signals = earlier.iter().chain([record]).flat_map(|record| &record.signals);
    for log in signals.map(|signal| &signal.log).chain(earlier_logs) {
        // A record must not be able to name a file outside its folder.
        let Some(name) = Path::new(log).file_name() else { continue };
        let log = folder.join(name);
        if log.exists() {
            std::fs::remove_file(&log).map_err(|error| Diagnostic::io("remove", &log, &error))?;
        }
    }
    if record.simulator == Command::NAME {
        for log in files_in(folder)? {
            std::fs::remove_file(&log).map_err(|error| Diagnostic::io("remove", &log, &error))?;
        }
    }
    let work = folder.join(WORK_FOLDER);
    if work.exists() {
        std::fs::remove_dir_all(&work).map_err(|error| Diagnostic::io("remove", &work, &error))?;
    }
    status_file::remove(folder);
    write(folder, record)
}

/// Adds how the run ended, and the logs that it left in `folder`.
pub(crate) fn conclude(record: &mut RunRecord, folder: &Path, outcome: Outcome) -> Result<()> {
    let is_command = record.simulator == Command::NAME;
    let names: Vec<_> = if is_command {
        files_in(folder)?.iter().map(|log| relative_to(folder, log)).collect()
    } else {
        record.signals.iter().map(|signal| signal.log.clone()).filter(|log| folder.join(log).exists()).collect()
    };
    record.logs = names.iter().map(|name| describe_log(folder, name)).collect::<Result<_>>()?;
    match outcome {
        Outcome::Finished { end_time, unevaluated, notes } => {
            record.warnings.extend(unevaluated.iter().cloned().chain(notes));
            record.unevaluated = Some(unevaluated);
            match record.logs.iter().filter(|_| !is_command).find_map(|log| damage_of(folder, log)) {
                Some(damage) => fail(record, RunStatus::Failed, format!("{damage}; the disk may be full")),
                None => finish(record, end_time),
            }
        }
        Outcome::Failed(words) => fail(record, RunStatus::Failed, words),
        Outcome::Unloadable(words) => fail(record, RunStatus::Failed, format!("the model did not load: {words}")),
        Outcome::TimedOut => fail(record, RunStatus::TimedOut, "raise --timeout, or lower the stop time".into()),
        Outcome::Stopped => record.status = RunStatus::Stopped,
    }
    Ok(())
}

fn fail(record: &mut RunRecord, status: RunStatus, error: String) {
    record.status = status;
    record.error = Some(error);
}

fn finish(record: &mut RunRecord, end_time: Option<f64>) {
    record.status = RunStatus::Finished;
    record.end_time = end_time;
    for signal in &record.signals {
        if !record.logs.iter().any(|log| log.path == signal.log) {
            record.warnings.push(format!("`{}` left no log, so its part of the model never ran", signal.name));
        }
    }
    let Some(stop) = record.stop_time else { return };
    let warning = match end_time {
        Some(end) if record.ended_early() => {
            format!("the model ended its own run at {end} s, before the stop time of {stop} s")
        }
        Some(_) => return,
        None => format!("the model can end its own run, so it may not have reached the stop time of {stop} s"),
    };
    record.warnings.push(warning);
}

fn describe_log(folder: &Path, name: &str) -> Result<RecordedLog> {
    let path = folder.join(name);
    let bytes = path.metadata().map_or(0, |file| file.len());
    Ok(RecordedLog { path: name.into(), sha256: digest_of(&path)?, bytes })
}

/// Why a log is damaged or cut short, if it is. A simulator may not notice that it could not write all of a log.
fn damage_of(folder: &Path, log: &RecordedLog) -> Option<String> {
    let options = apolom_logs::Options { is_dumped: true, ..Default::default() };
    let cause = match Log::open(&folder.join(&log.path), &options) {
        Ok(opened) => opened.unfinished?,
        Err(error) => error.diagnostics().first()?.message.clone(),
    };
    Some(format!("{} is not whole: {cause}", log.path))
}

/// The first log that is missing, or differs from what the record lists.
pub(crate) fn changed_log<'a>(folder: &Path, record: &'a RunRecord) -> Option<&'a RecordedLog> {
    let is_intact = |log: &RecordedLog| describe_log(folder, &log.path).is_ok_and(|now| now == *log);
    record.logs.iter().find(|log| !is_intact(log))
}

/// Refuses the logs in `folder` unless their record meets `trust`.
pub(crate) fn vouch(folder: &Path, record: &RunRecord, trust: Trust) -> Result<()> {
    if matches!(trust, Trust::Current | Trust::Finished) {
        refuse_unfinished(folder, record)?;
    }
    if matches!(trust, Trust::Current | Trust::Begun)
        && let Some(input) = changed_input(folder, &record.inputs).or_else(|| changed_input(folder, &record.packed))
    {
        let cause = format!("the logs are stale: {} has changed since they were made", input.path);
        return refusal(folder, cause).help("--allow-stale judges them all the same").into();
    }
    Ok(())
}

/// The first of the files that a record in `folder` lists which is there with other contents.
pub(crate) fn changed_input<'a>(folder: &Path, listed: &'a [HashedFile]) -> Option<&'a HashedFile> {
    listed.iter().find(|input| FileVersion::from_listing(folder, input).has_changed())
}

fn refuse_unfinished(folder: &Path, record: &RunRecord) -> Result<()> {
    if record.status == RunStatus::Scripted {
        return Diagnostic::error("the script in this folder has not run to its end")
            .in_file(folder.display())
            .help("its first lines say how to run it")
            .into();
    }
    if record.status != RunStatus::Finished {
        return refusal(folder, format!("the logs are partial: their simulation {}", record.status.phrase()))
            .help("`check --prefix` judges them as far as they go")
            .into();
    }
    if let Some(log) = changed_log(folder, record) {
        return refusal(folder, format!("{} is missing, or is not the log that the simulation left", log.path)).into();
    }
    Ok(())
}

fn refusal(folder: &Path, cause: String) -> Diagnostic {
    Diagnostic::error(cause).in_file(folder.join(FILE).display()).help("simulate again")
}
