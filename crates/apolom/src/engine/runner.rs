//! Trials in, logs out: on simulators that stay alive, several at once, and not again if nothing has changed.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use apolom_diag::{Diagnostic, Result};
use apolom_report::HashedFile;
use apolom_report::simulation::{RunRecord, RunStatus};
use apolom_sim::{Worker, WorkerOptions};

use super::launch::Launch;
use super::runnable::ModelFiles;
use super::trial::Trial;
use super::worker_pool::WorkerPool;
use crate::context::Context;
use crate::run_logs::RunLogs;
use crate::store::paths::{create_folder, resolved};
use crate::store::record;

/// A record has this for an input that changed during its run. It matches no file, so undoing the change does not make
/// the logs current.
const UNKNOWN_DIGEST: &str = "0000000000000000000000000000000000000000000000000000000000000000";

/// When the logs that lie in a trial's folder stand for a simulation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reuse {
    #[default]
    IfUpToDate,
    Never,
    /// A script has played the trials elsewhere, so none is simulated here.
    Always,
}

/// How long the logs of a run will stay.
#[derive(Clone, Copy, PartialEq)]
enum Keeping {
    Kept,
    /// The caller judges and deletes them at once, in a folder that was empty. So no record goes to disk.
    Discarded,
}

pub struct Played {
    pub record: RunRecord,
    /// The logs, if they had to be opened to tell how the run ended.
    pub logs: Option<RunLogs>,
}

/// Runs trials for any thread at any time, so a caller can choose the next from the last result. All the trials of one
/// runner must be for one backend.
pub struct Runner<'a> {
    pub reuse: Reuse,
    launch: Launch,
    /// Where workers keep their own files.
    workspace: PathBuf,
    context: &'a Context,
    workers: WorkerPool,
}

impl<'a> Runner<'a> {
    /// Starts no simulator yet.
    pub fn new(launch: Launch, workspace: &Path, context: &'a Context) -> Self {
        let workers = WorkerPool::new(launch.processes());
        Self { reuse: Reuse::default(), launch, workspace: workspace.into(), context, workers }
    }

    /// Returns the record of the trial's run, or of an earlier one that is up to date. A simulation that fails gives a
    /// record too. An input that has changed since the trial was made is an error.
    pub fn run(&self, trial: &Trial) -> Result<RunRecord> {
        self.run_until(trial, &|| false)
    }

    /// Like [`Self::run`], but stops the simulator once `should_stop`, which is polled, says so.
    pub fn run_until(&self, trial: &Trial, should_stop: &dyn Fn() -> bool) -> Result<RunRecord> {
        let model_files = self.prepare(trial)?;
        if self.reuse == Reuse::Always {
            return returned_run(trial, &model_files);
        }
        if let Some(earlier) = self.earlier_run(trial, &model_files) {
            return Ok(earlier);
        }
        let record = self.simulate_file(trial, &model_files, should_stop, Keeping::Kept)?.record;
        refuse_stale(trial, &record).map(|()| record)
    }

    /// Like [`Self::run`], for a trial in an empty folder whose logs are judged and deleted at once.
    pub fn run_to_discard(&self, trial: &Trial) -> Result<Played> {
        let played = self.simulate_file(trial, &self.prepare(trial)?, &|| false, Keeping::Discarded)?;
        refuse_stale(trial, &played.record).map(|()| played)
    }

    /// Always simulates, and leaves it to the reader of the logs to refuse them if they are stale.
    pub fn simulate(&self, trial: &Trial) -> Result<RunRecord> {
        Ok(self.simulate_file(trial, &trial.store_model()?, &|| false, Keeping::Kept)?.record)
    }

    fn prepare(&self, trial: &Trial) -> Result<ModelFiles> {
        self.context.cancellation.check()?;
        let model_files = trial.store_model()?;
        match trial.changed_input(&model_files) {
            Some(input) => changed_meanwhile(trial, &input.path).into(),
            None => Ok(model_files),
        }
    }

    /// Does `work` on each item, on as many threads as there may be simulators, and keeps the order. After an error no
    /// more items are begun, and that of the earliest item is returned.
    pub fn in_parallel<'i, T: Sync, R: Send + Sync>(
        &self,
        items: &'i [T],
        work: impl Fn(&'i T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
        let next_index = AtomicUsize::new(0);
        let has_failed = AtomicBool::new(false);
        let take_items = || {
            while !has_failed.load(SeqCst) {
                let index = next_index.fetch_add(1, SeqCst);
                let Some(item) = items.get(index) else { break };
                if results[index].get_or_init(|| work(item)).is_err() {
                    has_failed.store(true, SeqCst);
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..self.launch.processes().min(items.len()) {
                scope.spawn(take_items);
            }
        });
        // Items are begun in order, so one that has no result comes after an error.
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// The record of this very simulation, if it has run already, its logs are intact, and it may be trusted.
    fn earlier_run(&self, trial: &Trial, model_files: &ModelFiles) -> Option<RunRecord> {
        if self.reuse == Reuse::Never {
            return None;
        }
        let earlier = record::read(&trial.logs).ok()??;
        let planned = trial.record(model_files, RunStatus::Started);
        let is_same = earlier.inputs == planned.inputs && has_same_settings(&earlier, &planned);
        // A record without this key does not say which of its warnings would make a mutant invalid.
        let is_fully_told = earlier.unevaluated.is_some() || earlier.warnings.is_empty();
        let is_finished = earlier.status == RunStatus::Finished;
        if !is_same || !is_finished || !is_fully_told || record::changed_log(&trial.logs, &earlier).is_some() {
            return None;
        }
        if let Some(cause) = &planned.hidden_read {
            let cure = "if `inputs` lists all that the model reads, set `inputs_complete = true`";
            self.context.progress.done(&trial.name, Some(&format!("is not reused, since {cause}; {cure}")));
            return None;
        }
        self.context.progress.done(&trial.name, Some("is up to date"));
        Some(earlier)
    }

    fn simulate_file(
        &self,
        trial: &Trial,
        model_files: &ModelFiles,
        should_stop: &dyn Fn() -> bool,
        keeping: Keeping,
    ) -> Result<Played> {
        let options = WorkerOptions { program: self.launch.program.as_deref(), workspace: &self.workspace };
        let start = || trial.plant().backend().start(&options);
        let played =
            self.workers.with_worker(start, |worker| self.play(worker, trial, model_files, should_stop, keeping))?;
        self.context.progress.done(&trial.name, Some(played.record.status.phrase()));
        self.context.cancellation.check()?;
        Ok(played)
    }

    /// The record is on disk from before the run, so that logs which a kill leaves behind are not taken for whole.
    fn play(
        &self,
        worker: &mut dyn Worker,
        trial: &Trial,
        model_files: &ModelFiles,
        should_stop: &dyn Fn() -> bool,
        keeping: Keeping,
    ) -> Result<Played> {
        let Context { progress, cancellation } = self.context;
        cancellation.check()?;
        let job = trial.job(model_files, self.launch.time_limit())?;
        let mut record = trial.record(model_files, RunStatus::Started);
        create_folder(&self.workspace)?;
        create_folder(&trial.logs)?;
        if keeping == Keeping::Kept {
            record::begin(&trial.logs, &record)?;
        }

        let outcome = worker.run(&job, &|| {
            progress.working(&trial.name, trial.share_done());
            cancellation.is_cancelled() || should_stop()
        })?;
        let (outcome, logs) = trial.checked(outcome);
        record::conclude(&mut record, &trial.logs, outcome)?;
        if record.status == RunStatus::Stopped && cancellation.is_cancelled() {
            record.status = RunStatus::Interrupted;
        }
        if let Some(changed) = trial.changed_input(model_files) {
            for input in record.inputs.iter_mut().filter(|input| input.path == changed.path) {
                input.sha256 = UNKNOWN_DIGEST.into();
            }
        }
        if keeping == Keeping::Kept {
            record::write(&trial.logs, &record)?;
        }
        let logs = logs.map(|logs| RunLogs { records: vec![record.clone()], ..logs });
        Ok(Played { record, logs })
    }
}

fn refuse_stale(trial: &Trial, record: &RunRecord) -> Result<()> {
    match record.inputs.iter().find(|input| input.sha256 == UNKNOWN_DIGEST) {
        Some(input) if record.status == RunStatus::Finished => changed_meanwhile(trial, &input.path).into(),
        _ => Ok(()),
    }
}

fn has_same_settings(earlier: &RunRecord, planned: &RunRecord) -> bool {
    earlier.simulator == planned.simulator
        && earlier.setup == planned.setup
        && earlier.stop_time == planned.stop_time
        && earlier.variables == planned.variables
}

/// The input that has other contents in the trial's `planned` record than in an `earlier` one. Paths are not compared,
/// since that may have been made in another folder.
pub(super) fn differing_input(trial: &Trial, planned: &RunRecord, earlier: &RunRecord) -> Option<PathBuf> {
    let differs = |(now, then): &(&HashedFile, &HashedFile)| now.sha256 != then.sha256;
    // The copy comes first, and changes with the others, which say more.
    let (input, _) = planned.inputs.iter().zip(&earlier.inputs).rfind(differs)?;
    Some(resolved(&trial.logs.join(&input.path)))
}

/// The record of the run that a script was to make of this trial. It is an error if that was of anything else.
fn returned_run(trial: &Trial, model_files: &ModelFiles) -> Result<RunRecord> {
    let refusal = |cause: String| {
        let cure = "write the script again with `apolom run --script-only`, and run that";
        Diagnostic::error(cause).in_file(trial.logs.display()).help(cure)
    };
    let Some(returned) = record::read(&trial.logs)? else {
        return refusal(format!("the script's folder has no {}", trial.name)).into();
    };
    let planned = trial.record(model_files, RunStatus::Started);
    if let Some(file) = differing_input(trial, &planned, &returned) {
        return refusal(format!("the logs are stale: {} is not as it was for the script", file.display())).into();
    }
    if returned.inputs.len() != planned.inputs.len() || !has_same_settings(&returned, &planned) {
        return refusal("the logs are stale: the case has changed since the script was written".into()).into();
    }
    if let Some(copy) = record::changed_input(&trial.logs, &returned.packed) {
        return refusal(format!("{} is not the file that Apolom put there", copy.path)).into();
    }
    if let Some(log) = record::changed_log(&trial.logs, &returned) {
        return refusal(format!("{} is missing, or is not the log that the simulation left", log.path)).into();
    }
    Ok(returned)
}

/// `input` is relative to the trial's logs.
fn changed_meanwhile(trial: &Trial, input: &str) -> Diagnostic {
    let file = resolved(&trial.logs.join(input));
    Diagnostic::error(format!("{} has changed during the run, so its results would be stale", file.display()))
        .help("run again; if the model itself writes that file, let it read another")
}
