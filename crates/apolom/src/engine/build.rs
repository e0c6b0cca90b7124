//! A project's model, instrumented once for all its trials.

use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};

use super::launch::Launch;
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
    pub copy: Arc<RunnableModel>,
    pub warnings: Vec<Diagnostic>,
    _lock: BuildLock,
}

impl Build {
    /// A `shard` shares the folder with the other shards of its run.
    pub fn new(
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
            copy: Arc::new(RunnableModel::from_copy(copy, original, launch)?),
            warnings: warnings.into_iter().map(Diagnostic::warning).collect(),
            _lock: lock,
        })
    }
}
