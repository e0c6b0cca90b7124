//! MATLAB, for Simulink models. MATLAB itself has not run this: see `docs/simulink.md`.

mod marks;
mod programs;
mod script;

use std::path::{Path, PathBuf};
use std::time::Duration;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::has_extension;
use apolom_instrument::identifier_problem;
use apolom_model::ApolomTree;

use crate::backend::{Backend, Script, Subject, Worker, WorkerOptions};
use crate::inputs::{self, FileSearch};
use crate::job::{Job, Outcome};
use crate::preparation::{Preparation, folder_of};
use crate::process::ProgramSearch;
use crate::session::{Attempt, KeptSession, Session};

const PROGRAM: ProgramSearch =
    ProgramSearch { simulator: "MATLAB", environment_variable: "APOLOM_MATLAB", usual_names: &["matlab"] };

/// In MATLAB a bare word can name a file with one of these extensions. The list is not that of the formats that Apolom
/// reads.
const FILE_SEARCH: FileSearch =
    FileSearch { implied_extensions: &["slx", "mdl", "m", "mat", "sldd"], reading_part: str::to_owned };

/// The files that MATLAB may use from its path without their being named in the model.
const PATH_EXTENSIONS: [&str; 11] = ["slx", "slxp", "mdl", "m", "mlx", "p", "mat", "sldd", "fmu", "ssc", "prj"];

/// The files that a bare name runs or opens.
const RUNNABLE: [&str; 5] = ["slx", "mdl", "mlx", "p", "m"];

/// Settings that bring in other files. So do the callbacks, whose names end in `Fcn`.
const FOREIGN_SETTINGS: [&str; 2] = ["WSSourceFileName", "MaskInitialization"];

pub struct Matlab;

impl Backend for Matlab {
    fn name(&self) -> &'static str {
        PROGRAM.simulator
    }

    fn start(&self, options: &WorkerOptions) -> Result<Box<dyn Worker>> {
        let program = PROGRAM.find(options.program)?;
        Ok(Box::new(MatlabWorker { program, workspace: options.workspace.into(), session: KeptSession::default() }))
    }

    /// Each MATLAB takes a licence and gigabytes of memory, and two may write the same cache files.
    fn usual_worker_count(&self) -> Option<usize> {
        Some(1)
    }

    fn check_preparation(&self, preparation: &Preparation) -> Result<()> {
        for step in preparation.steps.iter().filter(|step| !has_extension(step, &["mat"])) {
            check_script(step, preparation)?;
        }
        Ok(())
    }

    fn files_read(&self, subject: &Subject) -> Vec<PathBuf> {
        let preparation = subject.preparation;
        let mut files = FILE_SEARCH.files_read(subject, programs::files_loaded(preparation));
        files.extend(preparation.files_in_reach.iter().filter(|file| is_found_on_path(file)).cloned());
        files
    }

    fn hidden_read(&self, subject: &Subject, files: &[PathBuf]) -> Option<String> {
        if subject.preparation.matlab_project.is_some() {
            return Some("its MATLAB project may bring in files that Apolom cannot see".into());
        }
        inputs::foreign_block(subject.tree)
            .or_else(|| foreign_setting(subject.tree))
            .or_else(|| inputs::doubtful_call(subject, files))
    }

    /// The driver also checks, as the run starts, that no variable was overwritten in a way that no text shows.
    fn check_variables(&self, subject: &Subject, _files: &[PathBuf]) -> Result<Vec<String>> {
        inputs::check_variables(subject, &programs::of(subject))
    }

    fn stop_time_of(&self, tree: &ApolomTree) -> Option<f64> {
        tree.solver.get("StopTime")?.trim().parse().ok()
    }

    fn why_unfollowable(&self) -> Option<&'static str> {
        Some("Simulink writes MAT v7.3, which cannot be followed")
    }

    fn script(&self, jobs: &[Job], folder: &Path) -> Option<Script> {
        Some(script::for_jobs(jobs, folder))
    }
}

/// The files on the search path or beside a Simulink model that it names, and those that the scripts among them name.
pub fn files_named_by(subject: &Subject) -> Vec<PathBuf> {
    FILE_SEARCH.files_read(subject, Vec::new())
}

fn is_found_on_path(file: &Path) -> bool {
    let is_compiled = file.extension().is_some_and(|extension| extension.to_string_lossy().starts_with("mex"));
    let is_project_setting =
        has_extension(file, &["xml"]) && file.iter().any(|name| name == "resources" || name == ".SimulinkProject");
    is_compiled || is_project_setting || has_extension(file, &PATH_EXTENSIONS)
}

/// Refuses a script that the driver could not call by its name from the project's folder.
fn check_script(script: &Path, preparation: &Preparation) -> Result<()> {
    let refusal = |cause: &str| Diagnostic::error(format!("MATLAB cannot be set up with {}{cause}", script.display()));
    if !has_extension(script, &["m"]) {
        return refusal("")
            .help("`setup` takes .m scripts, which Apolom can read, and .mat files; save a live script as .m")
            .into();
    }
    if let Some(problem) = identifier_problem(&script.file_stem().unwrap_or_default().to_string_lossy()) {
        return refusal(&format!(", since its name is no identifier: {problem}")).help("rename it").into();
    }
    let name = Path::new(script.file_name().unwrap_or_default());
    let folders = [folder_of(script)].into_iter().chain(preparation.folder.as_deref());
    // Any of these in either folder outranks the script, if it has the same name.
    let mut namesakes =
        folders.flat_map(|folder| RUNNABLE.map(|extension| folder.join(name.with_extension(extension))));
    match namesakes.find(|file| file.is_file() && file.canonicalize().ok() != script.canonicalize().ok()) {
        Some(file) => refusal(&format!(", since it would take {} instead", file.display())).help("rename one").into(),
        None => Ok(()),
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
        let call = script::call(job, None);
        if let Some(outcome) = self.session.play(job, &call, should_stop)? {
            return Ok(outcome);
        }
        let mut command = std::process::Command::new(&self.program);
        command.args(["-batch", script::FUNCTION]);
        let mut session = Session::start(PROGRAM.simulator, command, &self.workspace, script::for_mailbox)?;
        // Waiting for a licence can take any time, so only the job's own limit applies.
        let attempt = session.play(job, &call, Duration::MAX, should_stop)?;
        self.session.keep(session);
        Ok(match attempt {
            Attempt::QuitEarly(Outcome::Failed(words)) => {
                Outcome::Failed(format!("{words}\nApolom starts it with `-batch`, which needs R2019a or later"))
            }
            Attempt::Ended(outcome) | Attempt::QuitEarly(outcome) => outcome,
            Attempt::Hung => Outcome::TimedOut,
        })
    }
}
