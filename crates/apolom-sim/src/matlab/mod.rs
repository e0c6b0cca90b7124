//! MATLAB, for Simulink models. MATLAB itself has not run this: see `docs/running.md`.

mod script;

use std::path::PathBuf;
use std::time::Duration;

use apolom_diag::Result;
use apolom_model::ApolomTree;

use crate::backend::{Backend, Script, Subject, Worker, WorkerOptions};
use crate::inputs::{self, FileSearch};
use crate::job::{Job, Outcome};
use crate::process::{Process, ProgramSearch};
use crate::session::{Attempt, KeptSession, Session};

const PROGRAM: ProgramSearch =
    ProgramSearch { simulator: "MATLAB", environment_variable: "APOLOM_MATLAB", usual_names: &["matlab"] };

/// In MATLAB a bare word can name a file with one of these extensions. The list is not that of the formats that Apolom
/// reads.
const FILE_SEARCH: FileSearch =
    FileSearch { implied_extensions: &["slx", "mdl", "m", "mat", "sldd"], reading_part: str::to_owned };

/// Settings that bring in other files. So do the callbacks, whose names end in `Fcn`.
const FOREIGN_SETTINGS: [&str; 3] = ["DataDictionary", "WSSourceFileName", "MaskInitialization"];

pub struct Matlab;

impl Backend for Matlab {
    fn name(&self) -> &'static str {
        PROGRAM.simulator
    }

    fn start(&self, options: &WorkerOptions) -> Result<Box<dyn Worker>> {
        let program = PROGRAM.find(options.program)?;
        Ok(Box::new(MatlabWorker { program, workspace: options.workspace.into(), session: KeptSession::default() }))
    }

    fn files_read(&self, subject: &Subject) -> Vec<PathBuf> {
        FILE_SEARCH.files_read(subject)
    }

    fn hidden_read(&self, subject: &Subject, files: &[PathBuf]) -> Option<String> {
        inputs::foreign_block(subject.tree)
            .or_else(|| foreign_setting(subject.tree))
            .or_else(|| inputs::doubtful_call(subject, files))
    }

    /// Scripts are not searched for assignments, since the driver checks after the run that no variable was
    /// overwritten.
    fn check_variables(&self, subject: &Subject, _files: &[PathBuf]) -> Result<Vec<String>> {
        inputs::check_variables(subject, &[])
    }

    fn why_unfollowable(&self) -> Option<&'static str> {
        Some("Simulink writes MAT v7.3, which cannot be followed")
    }

    fn script(&self, job: &Job) -> Option<Script> {
        Some(script::for_one_job(job))
    }
}

/// Names a callback or a setting that may read other files, if there is one. MATLAB finds scripts and functions
/// anywhere on its path, so those files cannot be listed.
fn foreign_setting(tree: &ApolomTree) -> Option<String> {
    let brings_in_files = |name: &str| name.ends_with("Fcn") || FOREIGN_SETTINGS.contains(&name);
    let mut settings = inputs::expressions(tree, |_| true);
    let setting = settings.find(|setting| brings_in_files(setting.name) && !setting.text.trim().is_empty())?;
    Some(format!("its {} may read a file that Apolom cannot see", setting.name))
}

struct MatlabWorker {
    program: PathBuf,
    workspace: PathBuf,
    session: KeptSession,
}

impl Worker for MatlabWorker {
    fn run(&mut self, job: &Job, should_stop: &dyn Fn() -> bool) -> Result<Outcome> {
        let call = script::call(job);
        if let Some(outcome) = self.session.play(job, &call, should_stop)? {
            return Ok(outcome);
        }
        let mut command = Process::command(&self.program);
        command.args(["-batch", script::FUNCTION]);
        let mut session = Session::start(PROGRAM.simulator, command, &self.workspace, script::for_mailbox)?;
        // Waiting for a licence can take any time, so only the job's own limit applies.
        let attempt = session.play(job, &call, Duration::MAX, should_stop)?;
        self.session.keep(session);
        Ok(match attempt {
            Attempt::Ended(outcome) | Attempt::QuitEarly(outcome) => outcome,
            Attempt::Hung => Outcome::TimedOut,
        })
    }
}
