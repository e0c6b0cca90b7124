//! One simulation that has been checked, and for which nothing is written yet.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use apolom_diag::{Diagnostic, Result};
use apolom_formats::{Assembly, Written};
use apolom_instrument::unfed_root_inputs;
use apolom_model::Edits;
use apolom_report::simulation::{RunRecord, RunStatus};
use apolom_report::{HashedFile, SchemaVersion};
use apolom_sim::{Job, Outcome, PACKED_FOLDER, Preparation, Subject};

use super::command_files::outcome_by_logs;
use super::plant::Plant;
use super::runnable::ModelFiles;
use crate::project::Setup;
use crate::run_logs::{RunLogs, Sources};
use crate::store::digests::FileVersion;
use crate::store::paths::{absolute, relative_to, resolved};
use crate::store::record::Trust;

/// Progress is read from this many of a trial's logs.
const LOGS_WATCHED: usize = 4;

pub struct Trial {
    /// The name that progress shows, such as "simulation of climb".
    pub name: String,
    /// The folder that gets its logs and its record. No other trial has it.
    pub logs: PathBuf,
    conditions: Arc<Conditions>,
    /// A change to the model. It is written only when the trial runs.
    edits: Option<Edits>,
}

/// A model with a set-up, examined once for all the trials that share them.
struct Conditions {
    plant: Plant,
    setup: Setup,
    /// All that the results are known to depend on, besides the files of the copy.
    inputs: Vec<FileVersion>,
    hidden_read: Option<String>,
    warnings: Vec<String>,
}

impl Conditions {
    fn examine(plant: Plant, setup: Setup) -> Result<Self> {
        if setup.stop_time.is_some_and(|time| !(time.is_finite() && time > 0.0)) {
            return Diagnostic::error("the stop time must be a number of seconds above 0").into();
        }
        let backend = plant.backend();
        backend.check_preparation(&setup.preparation)?;
        let model = plant.as_model();
        let subject = Subject {
            tree: plant.tree(),
            home: plant.home(),
            preparation: &setup.preparation,
            variables: &setup.variables,
        };
        let mut inputs = model.map_or(Vec::new(), |model| [&*model.sources, &model.referenced].concat());
        let own_files = model.into_iter().flat_map(|model| model.files.iter()).chain(&inputs);
        let mut files: Vec<_> = own_files.map(|file| file.path.clone()).collect();
        let own_file_count = files.len();
        files.extend(setup.inputs.iter().cloned());
        let mut listed: HashSet<_> = files.iter().map(|file| resolved(file)).collect();
        files.extend(backend.files_read(&subject).into_iter().filter(|file| listed.insert(resolved(file))));

        let mut warnings = backend.check_variables(&subject, &files).map_err(|error| match model {
            Some(model) => error.in_file(model.model.file_name()),
            None => error,
        })?;
        warnings.extend(plant.warnings().iter().cloned());
        warnings.extend(model.and_then(|model| unfed_warning(&model.model)));
        let unopened = || model?.model.problems().into_iter().next();
        let unseen = || unopened().or_else(|| backend.hidden_read(&subject, &files));
        let hidden_read = if setup.has_all_inputs { None } else { unseen() };
        for file in &files[own_file_count..] {
            inputs.push(FileVersion::read(file)?);
        }
        Ok(Self { plant, setup, inputs, hidden_read, warnings })
    }
}

fn unfed_warning(model: &Assembly) -> Option<String> {
    let tree = model.tree();
    let unfed = unfed_root_inputs(tree, model.dialect());
    let names: Vec<_> = unfed.iter().map(|&block| format!("`{}`", tree.path(block))).collect();
    let noun = if names.len() == 1 { "Inport" } else { "Inports" };
    (!names.is_empty()).then(|| {
        format!(
            "nothing feeds the root {noun} {}, so the model runs on zeros there; give values under [case.stimuli]",
            names.join(", ")
        )
    })
}

impl Trial {
    /// Refuses a set-up that would not have its effect on the model.
    pub fn new(name: String, plant: Plant, setup: Setup, logs: PathBuf) -> Result<Self> {
        Ok(Self { name, logs, conditions: Arc::new(Conditions::examine(plant, setup)?), edits: None })
    }

    /// The same simulation of a changed model. The edits must not make it read another file or variable.
    pub fn with_edits(&self, name: String, edits: Edits, logs: PathBuf) -> Self {
        Self { name, logs, conditions: self.conditions.clone(), edits: Some(edits) }
    }

    /// What is simulated, before the trial's edits.
    pub fn plant(&self) -> &Plant {
        &self.conditions.plant
    }

    /// The trial's logs, to be judged. `record` must be the one that the runner has just given for this trial.
    pub fn sources(&self, record: &RunRecord) -> Sources {
        let hints = self.conditions.setup.hints.clone();
        Sources { known_record: Some(record.clone()), hints, ..Sources::folder(&self.logs, Trust::Current) }
    }

    /// Makes sure that the model is on disk, and returns its files.
    pub(super) fn store_model(&self) -> Result<ModelFiles> {
        let copy = match self.plant() {
            Plant::Model(copy) => copy,
            Plant::Command(plant) => {
                let table =
                    Written { top: plant.stimuli.clone().into_bytes(), inner: Vec::new(), warnings: Vec::new() };
                return ModelFiles::store(&self.logs.join(PACKED_FOLDER).join("stimuli.csv"), &table);
            }
        };
        let Some(edits) = &self.edits else { return Ok(copy.files.clone()) };
        ModelFiles::store(&copy.path_in(&self.logs), &copy.model.write(edits, copy.model.tree().name())?)
    }

    /// What the simulator's word on how the run ended comes to, and the logs if that took opening them.
    pub(super) fn checked(&self, outcome: Outcome) -> (Outcome, Option<RunLogs>) {
        let setup = &self.conditions.setup;
        match (self.plant(), outcome) {
            (Plant::Command(_), Outcome::Finished { .. }) => outcome_by_logs(&self.logs, &setup.hints, setup.stop_time),
            (_, outcome) => (outcome, None),
        }
    }

    /// What is known of a run of these files before it starts.
    pub(super) fn record(&self, model_files: &ModelFiles, status: RunStatus) -> RunRecord {
        let Conditions { plant, setup, inputs, hidden_read, warnings } = &*self.conditions;
        let variables = setup.variables.iter().map(|(name, value)| (name.clone(), serde_json::json!(value)));
        RunRecord {
            schema: SchemaVersion::default(),
            status,
            simulator: plant.backend().name().into(),
            inputs: model_files.iter().chain(inputs).map(|file| file.listed_in(&self.logs)).collect(),
            packed: Vec::new(),
            ticket: None,
            hidden_read: hidden_read.clone(),
            setup: self.describe_preparation(),
            stop_time: setup.stop_time,
            variables: variables.collect(),
            end_time: None,
            error: None,
            signals: plant.signals().to_vec(),
            logs: Vec::new(),
            warnings: warnings.clone(),
            unevaluated: None,
        }
    }

    /// What is loaded before the model, in order, as seen from the folder in which that happens.
    fn describe_preparation(&self) -> Vec<String> {
        let Conditions { plant, setup, .. } = &*self.conditions;
        if let Plant::Command(plant) = plant {
            return vec![format!("command {}", serde_json::json!(plant.words))];
        }
        let preparation = &setup.preparation;
        let folder = preparation.folder.as_deref().unwrap_or(plant.home());
        let project = preparation.matlab_project.iter().map(|file| ("project", file));
        let path = preparation.search_path.iter().map(|folder| ("path", folder));
        let steps = preparation.steps.iter().map(|file| ("setup", file));
        project.chain(path).chain(steps).map(|(kind, path)| format!("{kind} {}", relative_to(folder, path))).collect()
    }

    /// The files that the simulator needs besides the model, as far as they are known.
    pub(super) fn files_needed(&self) -> &[FileVersion] {
        &self.conditions.inputs[self.plant().as_model().map_or(0, |model| model.sources.len())..]
    }

    pub(super) fn preparation(&self) -> &Preparation {
        &self.conditions.setup.preparation
    }

    pub(super) fn job(&self, model_files: &ModelFiles, time_limit: Duration) -> Result<Job<'_>> {
        self.job_with_inputs_at(&absolute, model_files, time_limit)
    }

    /// `locate` gives the absolute path at which the simulator will find an input, or a folder of inputs.
    pub(super) fn job_with_inputs_at(
        &self,
        locate: &dyn Fn(&Path) -> Result<PathBuf>,
        model_files: &ModelFiles,
        time_limit: Duration,
    ) -> Result<Job<'_>> {
        let Conditions { plant, setup, .. } = &*self.conditions;
        let model = plant.as_model();
        let locate_all = |files: &[FileVersion]| files.iter().map(|file| locate(&file.path)).collect::<Result<_>>();
        Ok(Job {
            model: locate(&model_files.top.path)?,
            referenced: locate_all(model.map_or(&[], |model| &model.referenced))?,
            inner_copies: locate_all(&model_files.inner_copies)?,
            tree: plant.tree(),
            edits: self.edits.as_ref(),
            lineage: model.map_or("", |model| &model.lineage),
            home: locate(plant.home())?,
            preparation: setup.preparation.with_paths(locate)?,
            logs: absolute(&self.logs)?,
            stop_time: setup.stop_time,
            variables: &setup.variables,
            records_outputs: setup.records_outputs,
            ticket: None,
            time_limit,
        })
    }

    /// The first input that is no longer as it was when the trial was made, as the trial's record lists it.
    pub(super) fn changed_input(&self, model_files: &ModelFiles) -> Option<HashedFile> {
        let mut inputs = model_files.iter().chain(&self.conditions.inputs);
        inputs.find(|input| !input.is_intact()).map(|input| input.listed_in(&self.logs))
    }

    /// How far the running simulation has got, from 0 to 1, where its logs can tell.
    pub(super) fn share_done(&self) -> Option<f64> {
        let Conditions { plant, setup, .. } = &*self.conditions;
        if plant.backend().why_unfollowable().is_some() {
            return None;
        }
        let end = setup.stop_time.or_else(|| plant.own_stop_time())?;
        let watched = plant.signals().iter().take(LOGS_WATCHED);
        let times = watched.filter_map(|signal| apolom_logs::time_reached(&self.logs.join(&signal.log)));
        Some(times.reduce(f64::max)? / end)
    }
}
