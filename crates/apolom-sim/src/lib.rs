//! Runs Scilab and MATLAB on model files, and says how each run ended. Knows nothing of formulas or logs.
//!
//! A driver script plays a list of jobs in one start of the simulator, and leaves a status file in each job's folder.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod batch;
mod context;
mod matlab;
mod mentions;
mod process;
mod scilab;
mod scilab_code;
mod status;
mod value;

use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Result};

pub use batch::{Launcher, Observer};
pub use mentions::{Mention, is_harmless, mentions, names_given};
pub use process::{interrupt, is_interrupted};
pub use scilab_code::{assigns, read_parts, without_outputs};
pub use status::Outcome;
pub use value::Value;

/// What the simulator printed during a job, in that job's folder.
pub const CONSOLE_FILE: &str = "apolom_console.txt";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simulator {
    Scilab,
    Matlab,
}

/// One simulation. Its paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Job {
    pub model: PathBuf,
    /// The folder with the files that the model reads.
    pub home: PathBuf,
    /// The folder that gets the logs.
    pub logs: PathBuf,
    pub stop_time: Option<f64>,
    pub variables: Vec<(String, Value)>,
    /// Scilab: the code that defines the dumpers' function.
    pub support_code: String,
    /// Scilab: the model's own context.
    pub context: String,
    /// Also log what the model itself shows: its scopes or root outputs, and its states.
    pub records_outputs: bool,
}

impl Simulator {
    pub fn name(self) -> &'static str {
        ["Scilab", "MATLAB"][self as usize]
    }

    pub fn script_name(self) -> &'static str {
        ["apolom_simulate.sce", "apolom_simulate.m"][self as usize]
    }

    /// A script that plays the jobs in turn.
    pub fn script(self, jobs: &[&Job]) -> String {
        match self {
            Self::Scilab => scilab::script(jobs),
            Self::Matlab => matlab::script(jobs),
        }
    }

    /// The program that the user named, or else the one in the environment, or on the search path.
    pub fn find(self, named: Option<&Path>) -> Result<PathBuf> {
        let (variable, usual): (_, &[_]) = match self {
            Self::Scilab => ("APOLOM_SCILAB", &["scilab-adv-cli", "Scilex"]),
            Self::Matlab => ("APOLOM_MATLAB", &["matlab"]),
        };
        let named = named.map(PathBuf::from).or_else(|| std::env::var_os(variable).map(PathBuf::from));
        let candidates = named.map_or_else(|| usual.iter().map(PathBuf::from).collect(), |named| vec![named]);
        let found = candidates.iter().find_map(|name| std::path::absolute(which::which(name).ok()?).ok());
        found.ok_or_else(|| {
            Diagnostic::error(format!("cannot find {}: there is no program `{}`", self.name(), candidates[0].display()))
                .help(format!("put it on the PATH, or name it with --simulator or {variable}"))
                .help("`apolom simulate --script-only` writes a script that you can run yourself")
                .into()
        })
    }
}
