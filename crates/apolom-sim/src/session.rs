//! One start of a simulator that is driven by scripts.
//!
//! The simulator runs a loop that waits for the files `job_1`, `job_2` and so on in a folder, the mailbox, and runs the
//! code in each. That code leaves a status file among the job's logs. The file `quit` ends the loop. Files are used
//! because neither Scilab nor MATLAB reads commands from a pipe on every system.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use apolom_diag::{Diagnostic, Result};
use tempfile::TempDir;

use crate::backend::Script;
use crate::job::{Job, Outcome};
use crate::process::{Process, last_lines, pause_since};
use crate::status_file;

/// A simulator that is told to quit gets this long to clear its temporary files away.
const GRACE: Duration = Duration::from_secs(5);
const OUTPUT_FILE: &str = "output.txt";

pub struct Session {
    simulator: &'static str,
    /// The process is declared before the mailbox, so that it is killed before that folder is removed.
    process: Process,
    mailbox: TempDir,
    jobs_posted: usize,
    /// The simulator is waiting for a job, and so can be asked to quit.
    is_idle: bool,
}

/// What became of a job that was given to a session.
pub enum Attempt {
    Ended(Outcome),
    /// The simulator quit before it began the job. Holds the failure to report if the job is not tried again.
    QuitEarly(Outcome),
    /// The simulator did not begin the job in the time that it was given for that.
    Hung,
}

impl Session {
    /// `script_for` gives the script that serves the mailbox at a path, and `command` runs it from its folder.
    pub fn start(
        simulator: &'static str,
        mut command: Command,
        workspace: &Path,
        script_for: fn(&Path) -> Script,
    ) -> Result<Self> {
        let unwritable = |error| Diagnostic::io("write", workspace, &error);
        let workspace = std::path::absolute(workspace).map_err(unwritable)?;
        let mailbox = TempDir::with_prefix_in(".apolom_worker", workspace).map_err(unwritable)?;
        let script = script_for(mailbox.path());
        std::fs::write(mailbox.path().join(script.file_name), script.text).map_err(unwritable)?;
        let output = File::create(mailbox.path().join(OUTPUT_FILE)).map_err(unwritable)?;

        let program = PathBuf::from(command.get_program());
        command.current_dir(mailbox.path());
        let process = Process::start(command, output).map_err(|error| Diagnostic::io("start", &program, &error))?;
        Ok(Self { simulator, process, mailbox, jobs_posted: 0, is_idle: false })
    }

    /// Whether the session can take another job.
    pub fn is_idle(&self) -> bool {
        self.is_idle
    }

    /// Has the simulator run `code`, which plays `job`. It must begin within `patience`.
    pub fn play(
        &mut self,
        job: &Job,
        code: &str,
        patience: Duration,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Attempt> {
        status_file::remove(&job.logs);
        // What the start-up printed may explain the first job's failure, but an earlier job's output explains none.
        let output_start = match self.jobs_posted {
            0 => 0,
            _ => self.output_file().metadata().map_or(0, |output| output.len()),
        };
        self.post(code)?;
        let posted = Instant::now();
        loop {
            // Asked before the status is read, so that a job that ended just before the exit still counts.
            let exit_status = self.process.exit_status();
            if let Some(outcome) = status_file::read(&job.logs) {
                status_file::remove(&job.logs);
                self.is_idle = true;
                return Ok(Attempt::Ended(outcome));
            }
            let has_begun = status_file::has_begun(&job.logs);
            if let Some(exit_status) = exit_status {
                let cause = format!("{} quit before the run was over ({exit_status})", self.simulator);
                let failure = Outcome::Failed(format!("{cause}\n{}", last_lines(&self.output_file(), output_start)));
                return Ok(if has_begun { Attempt::Ended(failure) } else { Attempt::QuitEarly(failure) });
            }
            if !has_begun && posted.elapsed() > patience {
                return Ok(Attempt::Hung);
            }
            if posted.elapsed() > job.time_limit {
                return Ok(Attempt::Ended(Outcome::TimedOut));
            }
            if should_stop() {
                return Ok(Attempt::Ended(Outcome::Stopped));
            }
            pause_since(posted);
        }
    }

    /// Puts the next job in the mailbox. It is written as a draft and renamed, so the simulator never reads half of it.
    fn post(&mut self, code: &str) -> Result<()> {
        self.is_idle = false;
        self.jobs_posted += 1;
        let draft = self.mailbox.path().join("draft");
        let path = self.mailbox.path().join(format!("job_{}", self.jobs_posted));
        let posted = std::fs::write(&draft, code).and_then(|()| std::fs::rename(&draft, &path));
        Ok(posted.map_err(|error| Diagnostic::io("write", &path, &error))?)
    }

    fn output_file(&self) -> PathBuf {
        self.mailbox.path().join(OUTPUT_FILE)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.is_idle && std::fs::write(self.mailbox.path().join("quit"), "").is_ok() {
            let asked = Instant::now();
            while self.process.exit_status().is_none() && asked.elapsed() < GRACE {
                pause_since(asked);
            }
        }
    }
}

/// Keeps a session between jobs for as long as it can take more.
#[derive(Default)]
pub struct KeptSession(Option<Session>);

impl KeptSession {
    /// Plays the job in the kept session. `None` means that the job has not begun, and needs a new session.
    pub fn play(&mut self, job: &Job, code: &str, should_stop: &dyn Fn() -> bool) -> Result<Option<Outcome>> {
        let Some(mut session) = self.0.take() else { return Ok(None) };
        match session.play(job, code, Duration::MAX, should_stop)? {
            Attempt::Ended(outcome) => {
                self.keep(session);
                Ok(Some(outcome))
            }
            // The simulator crashed after its last job, or quit after idling too long. This job is not to blame.
            Attempt::QuitEarly(_) | Attempt::Hung => Ok(None),
        }
    }

    /// Keeps the session if it is idle. Otherwise drops it, which kills the simulator.
    pub fn keep(&mut self, session: Session) {
        if session.is_idle() {
            self.0 = Some(session);
        }
    }
}
