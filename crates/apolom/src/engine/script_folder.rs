//! A folder that plays trials without Apolom, on any machine: a script, copies of all that it reads, and the records
//! by which its logs are judged when they come back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use apolom_diag::{Diagnostic, Result};
use apolom_report::simulation::{RunRecord, RunStatus};
use apolom_report::to_json;
use apolom_sim::{Job, PACKED_FOLDER};

use super::runnable::ModelFiles;
use super::trial::Trial;
use crate::store::digests::FileVersion;
use crate::store::outputs::Outputs;
use crate::store::paths::{absolute, create_folder, folder_of, resolved};
use crate::store::record;

pub struct WrittenScript {
    pub path: PathBuf,
    /// The record of each trial.
    pub records: Vec<RunRecord>,
}

/// There must be a trial, and the logs of all must lie in `folder`.
pub fn write(trials: &[&Trial], folder: &Path) -> Result<WrittenScript> {
    trials[0].plant().model_for("no script can play it")?;
    let model_files = trials.iter().map(|trial| trial.store_model()).collect::<Result<Vec<_>>>()?;
    let packing = Packing::of(trials, &model_files, folder)?;
    let mut jobs = Vec::new();
    let mut records = Vec::new();
    for (trial, files) in trials.iter().zip(&model_files) {
        let record = packing.record_for(trial, files);
        let job = trial.job_with_inputs_at(&|path| Ok(packing.place_of(path)), files, Duration::MAX)?;
        jobs.push(Job { ticket: record.ticket.clone(), ..job });
        records.push(record);
    }
    let backend = trials[0].plant().backend();
    // The copies are written first, since the backend reads the scripts among them.
    packing.copy_all()?;
    let Some(script) = backend.script(&jobs, &absolute(folder)?) else {
        let message = format!("{} is not run by a script", backend.name());
        return Diagnostic::error(message).help("leave out --script-only").into();
    };

    for (trial, record) in trials.iter().zip(&records) {
        create_folder(&trial.logs)?;
        record::begin(&trial.logs, record)?;
    }
    let path = folder.join(script.file_name);
    let mut outputs = Outputs::sparing(&packing.files);
    outputs.add(&path, script.text.as_bytes())?;
    outputs.commit()?;
    Ok(WrittenScript { path, records })
}

/// The files and folders to copy. Only files whose hashes the records have are among them, so that no other can change
/// unnoticed. The copies lie to each other as they do, so that relative names still find them.
struct Packing {
    files: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    /// The deepest folder that holds them all.
    root: PathBuf,
    target: PathBuf,
}

impl Packing {
    fn of(trials: &[&Trial], model_files: &[ModelFiles], folder: &Path) -> Result<Self> {
        let mut files: BTreeSet<_> = model_files.iter().flat_map(ModelFiles::iter).map(|file| &file.path).collect();
        let mut folders = BTreeSet::new();
        for trial in trials {
            let preparation = trial.preparation();
            files.extend(trial.files_needed().iter().map(|file| &file.path));
            folders.insert(trial.plant().home());
            folders.extend(preparation.folder.iter().chain(&preparation.search_path).map(PathBuf::as_path));
        }
        let files: BTreeSet<_> = files.into_iter().map(|file| located(file)).collect();
        let mut folders: BTreeSet<_> = folders.into_iter().map(located).collect();
        folders.extend(files.iter().map(|file| folder_of(file).to_owned()));

        let target = absolute(folder)?.join(PACKED_FOLDER);
        let earlier_copies = resolved(&target);
        if let Some(file) = files.iter().find(|file| file.starts_with(&earlier_copies)) {
            let message = format!("{} lies in a folder that would be written anew", file.display());
            return Diagnostic::error(message).help("name another folder with --out").into();
        }
        let holds_all = |root: &&Path| folders.iter().all(|folder| folder.starts_with(root));
        let Some(root) = folders.first().and_then(|first| first.ancestors().find(holds_all)) else {
            return Diagnostic::error("the model's files lie on several drives").help("move them to one").into();
        };
        Ok(Self { root: root.into(), files, folders, target })
    }

    fn record_for(&self, trial: &Trial, model_files: &ModelFiles) -> RunRecord {
        let mut record = trial.record(model_files, RunStatus::Scripted);
        for file in model_files.iter().chain(trial.files_needed()) {
            let copy = FileVersion { path: self.place_of(&file.path), ..file.clone() };
            record.packed.push(copy.listed_in(&trial.logs));
        }
        if let Some(cause) = &record.hidden_read {
            let cure = "if the script misses a file, list it under `inputs`";
            record
                .warnings
                .push(format!("the script's folder has only the files that Apolom sees, and {cause}; {cure}"));
        }
        record.ticket = Some(apolom_formats::digest(to_json(&record).as_bytes()));
        record
    }

    fn place_of(&self, path: &Path) -> PathBuf {
        let located = located(path);
        self.target.join(located.strip_prefix(&self.root).unwrap_or(&located))
    }

    /// Replaces the copies of an earlier script, among which the simulator could find a file that is gone.
    fn copy_all(&self) -> Result<()> {
        if self.target.exists() {
            std::fs::remove_dir_all(&self.target).map_err(|error| Diagnostic::io("remove", &self.target, &error))?;
        }
        for folder in &self.folders {
            create_folder(&self.place_of(folder))?;
        }
        for file in &self.files {
            std::fs::copy(file, self.place_of(file)).map_err(|error| Diagnostic::io("copy", file, &error))?;
        }
        Ok(())
    }
}

/// The path with its folders resolved. A file that is a link keeps its own name, by which the model knows it.
fn located(path: &Path) -> PathBuf {
    match path.file_name() {
        Some(name) if !path.is_dir() => resolved(folder_of(path)).join(name),
        _ => resolved(path),
    }
}
