//! Playing many jobs in few starts of the simulator.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use apolom_diag::{Diagnostic, Result};

use crate::process::{Process, is_interrupted};
use crate::{Job, Outcome, Simulator};

const POLL: Duration = Duration::from_millis(25);
/// A simulator that is done gets this long to clear its temporary files away.
const GRACE: Duration = Duration::from_secs(5);
/// Scilab 6.1 can hang as it starts, when its main thread misses the signal from its Tcl thread. A start that takes
/// longer than this is tried again, with twice the patience each time.
const START_PATIENCE: Duration = Duration::from_secs(10);
/// Each Scilab rewrites the user's settings in place, and one that reads them half-written cannot start Xcos. After so
/// many such starts, one with fresh settings is tried. That is the last resort, since toolboxes are installed there too.
const TRIES_WITH_USER_SETTINGS: usize = 2;
const LAST_WORDS: usize = 15;

/// How one start of the simulator went.
enum Start {
    /// So many jobs ended.
    Played(usize),
    Hung,
    Broke,
}

pub struct Launcher {
    pub simulator: Simulator,
    pub program: PathBuf,
    /// For each job, with the simulator's start-up if it is the first.
    pub time_limit: Duration,
    pub processes: usize,
}

/// Jobs go by their place in the list.
pub trait Observer: Sync {
    /// Called again and again while the job runs. Says whether it should go on.
    fn is_wanted(&self, job: usize) -> bool;
    fn ended(&self, job: usize, outcome: Outcome) -> Result<()>;
}

impl Launcher {
    pub fn run(&self, jobs: &[&Job], observer: &dyn Observer) -> Result<()> {
        let workers = self.processes.clamp(1, jobs.len().max(1));
        let work = |worker: usize| {
            let share: Vec<_> = jobs.iter().copied().enumerate().skip(worker).step_by(workers).collect();
            let (mut done, mut patience, mut breaks) = (0, START_PATIENCE, 0);
            while done < share.len() && !is_interrupted() {
                let settings = (breaks == TRIES_WITH_USER_SETTINGS).then(tempfile::tempdir).transpose();
                let settings = settings.map_err(|error| Diagnostic::io("write", &std::env::temp_dir(), &error))?;
                match self.start_once(&share[done..], observer, patience, settings.as_ref().map(|own| own.path()))? {
                    Start::Played(ended) => (done, breaks) = (done + ended, 0),
                    Start::Hung => patience *= 2,
                    Start::Broke => breaks += 1,
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..workers).map(|worker| scope.spawn(move || work(worker))).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// Goes on until a job takes the simulator down with it.
    fn start_once(
        &self,
        share: &[(usize, &Job)],
        observer: &dyn Observer,
        patience: Duration,
        fresh_settings: Option<&Path>,
    ) -> Result<Start> {
        let jobs: Vec<_> = share.iter().map(|&(_, job)| job).collect();
        jobs.iter().for_each(|job| Outcome::forget(&job.logs));
        let (script, output) =
            (jobs[0].logs.join(self.simulator.script_name()), jobs[0].logs.join("apolom_startup.txt"));
        let console = std::fs::write(&script, self.simulator.script(&jobs)).and_then(|()| File::create(&output));
        let console = console.map_err(|error| Diagnostic::io("write", &script, &error))?;
        let mut process = Process::start(self.simulator, &self.program, &jobs[0].logs, fresh_settings, console)
            .map_err(|error| Diagnostic::io("start", &self.program, &error))?;
        for (done, &(index, job)) in share.iter().enumerate() {
            let (started, is_scilab_starting) = (Instant::now(), done == 0 && self.simulator == Simulator::Scilab);
            let may_blame_settings = is_scilab_starting && fresh_settings.is_none();
            let outcome = loop {
                let exit = process.exit();
                let cut_short = match (Outcome::read(&job.logs), exit) {
                    (Some(outcome), _) if may_blame_settings && outcome.is_unloaded() => return Ok(Start::Broke),
                    // The settings were not to blame, so the other jobs get them back.
                    (Some(outcome), _) if is_scilab_starting && outcome.is_unloaded() => outcome,
                    (Some(outcome), _) => break outcome,
                    _ if is_interrupted() => Outcome::Interrupted,
                    (None, Some(_)) if may_blame_settings && !Outcome::has_begun(&job.logs) => return Ok(Start::Broke),
                    (None, Some(exit)) => Outcome::Failed(format!(
                        "{} quit before the run was over ({exit})\n{}",
                        self.simulator.name(),
                        last_words(&output)
                    )),
                    _ if is_scilab_starting && started.elapsed() > patience && !Outcome::has_begun(&job.logs) => {
                        return Ok(Start::Hung);
                    }
                    _ if started.elapsed() > self.time_limit => Outcome::TimedOut,
                    _ if !observer.is_wanted(index) => Outcome::Stopped,
                    _ => {
                        std::thread::sleep(POLL);
                        continue;
                    }
                };
                drop(process);
                return observer.ended(index, cut_short).map(|()| Start::Played(done + 1));
            };
            Outcome::forget(&job.logs);
            observer.ended(index, outcome)?;
        }
        let deadline = Instant::now() + GRACE;
        while process.exit().is_none() && Instant::now() < deadline && !is_interrupted() {
            std::thread::sleep(POLL);
        }
        [script, output].into_iter().for_each(|file| _ = std::fs::remove_file(file));
        Ok(Start::Played(share.len()))
    }
}

fn last_words(console: &Path) -> String {
    let bytes = std::fs::read(console).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(LAST_WORDS)..].join("\n")
}
