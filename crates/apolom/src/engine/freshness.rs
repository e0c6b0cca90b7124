//! Whether the logs of a case are those that a run would leave now.
//!
//! Stimuli and faults show only in the copy that was simulated. So the copies are made again, in a folder of their own,
//! and compared with what the run's record lists.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_report::simulation::{RunRecord, RunStatus};
use apolom_sim::Preparation;
use tempfile::TempDir;

use super::runner::differing_input;
use super::{Build, Launch, Plant, Trial, Variants};
use crate::context::Context;
use crate::project::{Case, Project};
use crate::store::paths::{create_folder, resolved};

pub struct Freshness<'a> {
    project: &'a Project,
    rebuilt: OnceCell<Result<Rebuilt>>,
    /// By the name of a declared case, since those of a sweep differ only in their variables.
    plants: HashMap<String, (Plant, Arc<Preparation>)>,
}

struct Rebuilt {
    build: Build,
    /// The project, with `folder` as its build folder.
    project: Project,
    _folder: TempDir,
}

impl Rebuilt {
    fn new(project: &Project) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(|error| Diagnostic::io("write", &std::env::temp_dir(), &error))?;
        let mut original = if project.command()?.is_some() { None } else { Some(project.original()?) };
        let project = Project { build: folder.path().into(), ..project.clone() };
        let build = Build::new(&project, original.as_mut(), &Launch::default(), None, &Context::default())?;
        Ok(Self { build, project, _folder: folder })
    }
}

impl<'a> Freshness<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, rebuilt: OnceCell::new(), plants: HashMap::new() }
    }

    /// What has changed since the simulation that has this record, as a clause. `None` if nothing has.
    pub fn change_since(&mut self, case: &Case, record: &RunRecord) -> Option<String> {
        self.compare(case, record)
            .unwrap_or_else(|error| Some(format!("it can no longer be run: {}", error.in_words())))
    }

    fn compare(&mut self, case: &Case, earlier: &RunRecord) -> Result<Option<String>> {
        let project = self.project;
        let rebuilt = self.rebuilt.get_or_init(|| Rebuilt::new(project)).as_ref().map_err(Clone::clone)?;
        if !self.plants.contains_key(case.declared_name()) {
            let variants = Variants::of(project, case, &rebuilt.build.plant, &rebuilt.project.variant_stem(case))?;
            let plant = variants.faulty.unwrap_or(variants.driven);
            self.plants.insert(case.declared_name().into(), (plant, Arc::new(project.preparation(case)?)));
        }
        let (plant, preparation) = self.plants[case.declared_name()].clone();
        let trial =
            Trial::new(String::new(), plant, project.setup(case, preparation), rebuilt.project.log_folder(case))?;
        create_folder(&trial.logs)?;
        let planned = trial.record(&trial.store_model()?, RunStatus::Started);

        let change = if planned.variables != earlier.variables {
            "its variables have changed".into()
        } else if planned.stop_time != earlier.stop_time {
            "its stop time has changed".into()
        } else if planned.setup != earlier.setup || planned.simulator != earlier.simulator {
            "its set-up has changed".into()
        } else if planned.inputs.len() != earlier.inputs.len() {
            "it reads other files now".into()
        } else {
            let Some(file) = differing_input(&trial, &planned, earlier) else { return Ok(None) };
            let is_copy = file.starts_with(resolved(&rebuilt.project.build));
            let name = file.file_name().unwrap_or_default().display();
            if is_copy { "its stimuli or faults have changed".into() } else { format!("{name} has changed") }
        };
        Ok(Some(change))
    }
}
