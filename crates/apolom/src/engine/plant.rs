//! What is simulated: a model, or whatever a command of the user's runs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use apolom_diag::{Diagnostic, Result};
use apolom_model::ApolomTree;
use apolom_report::instrument::TappedSignal;
use apolom_sim::{Backend, Command};

use super::runnable::RunnableModel;

static NO_BLOCKS: LazyLock<ApolomTree> = LazyLock::new(|| ApolomTree::new(""));

#[derive(Clone)]
pub enum Plant {
    Model(Arc<RunnableModel>),
    Command(Arc<CommandPlant>),
}

#[derive(Clone)]
pub struct CommandPlant {
    pub command: Command,
    /// The command as the project has it.
    pub words: Vec<String>,
    pub folder: PathBuf,
    /// The text of the file `{stimuli}`.
    pub stimuli: String,
    pub warnings: Vec<String>,
}

impl Plant {
    pub fn backend(&self) -> &dyn Backend {
        match self {
            Self::Model(model) => &*model.backend,
            Self::Command(plant) => &plant.command,
        }
    }

    pub fn as_model(&self) -> Option<&RunnableModel> {
        match self {
            Self::Model(model) => Some(model),
            Self::Command(_) => None,
        }
    }

    /// For what cannot be done to a command. `purpose` follows "so", as in "nothing can be mutated".
    pub fn model_for(&self, purpose: &str) -> Result<&Arc<RunnableModel>> {
        match self {
            Self::Model(model) => Ok(model),
            Self::Command(_) => {
                Diagnostic::error(format!("Apolom does not see the model that the command runs, so {purpose}"))
                    .help("use a project with `model` in place of `simulator.command`")
                    .into()
            }
        }
    }

    pub fn tree(&self) -> &ApolomTree {
        match self {
            Self::Model(model) => model.model.tree(),
            Self::Command(_) => &NO_BLOCKS,
        }
    }

    /// The folder with the files that it reads.
    pub fn home(&self) -> &Path {
        match self {
            Self::Model(model) => &model.home,
            Self::Command(plant) => &plant.folder,
        }
    }

    /// The signals that are known to be logged.
    pub fn signals(&self) -> &[TappedSignal] {
        match self {
            Self::Model(model) => &model.signals,
            Self::Command(_) => &[],
        }
    }

    pub fn warnings(&self) -> &[String] {
        match self {
            Self::Model(model) => &model.warnings,
            Self::Command(plant) => &plant.warnings,
        }
    }

    /// When a run ends that is given no stop time, if that is known.
    pub fn own_stop_time(&self) -> Option<f64> {
        self.backend().stop_time_of(self.tree())
    }
}
