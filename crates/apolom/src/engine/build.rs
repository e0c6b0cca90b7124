//! A project's model, instrumented once for all its trials.

use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};

use super::launch::Launch;
use super::plant::{CommandPlant, Plant};
use super::runnable::RunnableModel;
use crate::context::Context;
use crate::project::{Project, ShardChoice};
use crate::store::build_lock::BuildLock;
use crate::store::outputs::Outputs;
use crate::store::paths::create_folder;
use apolom_copy::Instrumented;
use apolom_copy::Original;

/// A build folder with a copy that is up to date. No other run uses the folder while this lives.
pub struct Build {
    pub plant: Plant,
    pub warnings: Vec<Diagnostic>,
    _lock: BuildLock,
}

impl Build {
    /// `original` is the project's model, if that has been read. A `shard` shares the folder with the others of its run.
    pub fn new(
        project: &Project,
        original: Option<&mut Original>,
        launch: &Launch,
        shard: Option<ShardChoice>,
        context: &Context,
    ) -> Result<Self> {
        let Some(command) = project.command()? else {
            return match original {
                Some(original) => Self::of_model(project, original, launch, shard, context),
                None => Self::of_model(project, &mut project.original()?, launch, shard, context),
            };
        };
        let mut words = project.file.simulator.command.clone().unwrap_or_default();
        if let Some(program) = &launch.program {
            words[0] = program.display().to_string();
        }
        let folder = project.home().into();
        let plant = CommandPlant { command, words, folder, stimuli: String::new(), warnings: Vec::new() };
        create_folder(&project.build)?;
        let lock = BuildLock::wait(&project.build, shard.map(|shard| shard.index), context)?;
        Ok(Self { plant: Plant::Command(Arc::new(plant)), warnings: Vec::new(), _lock: lock })
    }

    fn of_model(
        project: &Project,
        original: &mut Original,
        launch: &Launch,
        shard: Option<ShardChoice>,
        context: &Context,
    ) -> Result<Self> {
        let path = project.build.join(original.copy_name());
        let copy = Instrumented::new(original, &project.mapping(), path)?;
        let mut warnings = copy.plan.warnings.clone();

        create_folder(&project.build)?;
        let lock = BuildLock::wait(&project.build, shard.map(|shard| shard.index), context)?;
        if !copy.is_stored() {
            let mut outputs = Outputs::sparing(&copy.inputs);
            warnings.extend(copy.add_to(&mut outputs)?);
            outputs.commit()?;
        }
        Ok(Self {
            plant: Plant::Model(Arc::new(RunnableModel::from_copy(copy, original, launch)?)),
            warnings: warnings.into_iter().map(Diagnostic::warning).collect(),
            _lock: lock,
        })
    }
}
