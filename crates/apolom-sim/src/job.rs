//! One simulation, and how it can end.

use std::path::{Path, PathBuf};
use std::time::Duration;

use apolom_model::{ApolomTree, Edits};

use crate::backend::Subject;
use crate::preparation::Preparation;
use crate::value::Variables;

/// One simulation for a worker to run. Its paths are absolute.
pub struct Job<'a> {
    /// The model's file, or the stimuli for a command, whose `tree` is empty.
    pub model: PathBuf,
    /// The model before the `edits`.
    pub tree: &'a ApolomTree,
    /// A change to some parameters or wires, which the model's file has already.
    pub edits: Option<&'a Edits>,
    /// Models with the same lineage were made from one copy, and differ only in what their trees show.
    pub lineage: &'a str,
    /// The folder with the files that the model reads.
    pub home: PathBuf,
    /// The libraries, subsystems, models and dictionaries that the model's references were found to mean.
    pub referenced: Vec<PathBuf>,
    /// Those that Apolom wrote for this model. They lie beside it.
    pub inner_copies: Vec<PathBuf>,
    pub preparation: Preparation,
    /// The folder that gets the logs. It exists.
    pub logs: PathBuf,
    pub stop_time: Option<f64>,
    pub variables: &'a Variables,
    /// Also log what the model itself shows: its scopes or root outputs, and its states.
    pub records_outputs: bool,
    /// For a script that runs later: a hash of all that the job depends on, which it leaves beside its status.
    pub ticket: Option<String>,
    /// The limit includes the simulator's start-up, if the job has to wait for one.
    pub time_limit: Duration,
}

impl Job<'_> {
    pub(crate) fn subject(&self) -> Subject<'_> {
        Subject { tree: self.tree, home: &self.home, preparation: &self.preparation, variables: self.variables }
    }

    /// The folder in which the set-up runs.
    pub(crate) fn setup_folder(&self) -> &Path {
        self.preparation.folder.as_ref().unwrap_or(&self.home)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Finished {
        /// When the run ended, in simulated seconds. `None` if the simulator cannot tell.
        end_time: Option<f64>,
        /// A message for each parameter that the simulator could not evaluate, and ran without.
        unevaluated: Vec<String>,
        /// What else the user should know, and has no bearing on the results.
        notes: Vec<String>,
    },
    /// The simulation failed. Holds the simulator's message.
    Failed(String),
    /// The simulator could not open the model. Holds its message.
    Unloadable(String),
    TimedOut,
    /// The caller's `should_stop` ended the job early.
    Stopped,
}
