//! `apolom.toml` as checked values: a model, its mapping and specs, and the test cases to judge it by.

mod fault;
mod file;
pub(crate) mod search;
pub(crate) mod selection;
mod shard;
mod stimulus;
mod sweep;
mod tolerance;
mod validation;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use apolom_copy::project_places::PROJECT_FILE as FILE;
use apolom_copy::project_places::{USUAL_BUILD, USUAL_MAPPING, path_in};
use apolom_copy::{Lookup, Original};
use apolom_diag::{Diagnostic, Result, Source};
use apolom_formats::Format;
use apolom_logs::Hints;
use apolom_sim::{Command, Preparation, Variables};

use crate::store::paths::{folder_of, overlap};
pub use fault::DeclaredFault;
pub(crate) use file::folder_name_for;
pub use file::{Case, ProjectFile};
pub use search::DeclaredSearch;
pub use shard::ShardChoice;
pub use stimulus::{Between, Course, DeclaredStimulus, OneInput};
pub use tolerance::{Interpolation, Tolerance, Tolerances};

#[derive(Clone)]
pub struct Project {
    pub source: Source,
    pub file: ProjectFile,
    /// The test cases. Sweeps are written out, and a file that lists no case gets one named `default`.
    pub cases: Vec<Case>,
    /// The folder for copies and logs.
    pub build: PathBuf,
    /// The folder of a script that plays the cases, if their logs lie there and not in `build`.
    pub script_folder: Option<PathBuf>,
    pub(crate) folder: PathBuf,
}

/// What makes one simulation of a model differ from another.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub stop_time: Option<f64>,
    pub preparation: Arc<Preparation>,
    pub variables: Variables,
    /// Files that the results depend on, besides those that Apolom finds.
    pub inputs: Vec<PathBuf>,
    /// The user vouches that the model reads no files but `inputs` and those that Apolom finds.
    pub has_all_inputs: bool,
    /// Also log what the model itself shows: its scopes or root outputs, and its states.
    pub records_outputs: bool,
    /// How to read the logs of a command.
    pub hints: Hints,
}

impl Project {
    /// `path` is the file, or its folder.
    pub fn open(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(FILE) } else { path.to_owned() };
        if Format::is_model_name(&path) {
            return Diagnostic::error(format!("{} is a model, not a project file", path.display()))
                .help("`apolom init MODEL` starts a project for it")
                .into();
        }
        Self::parse(Source::read(&path)?)
    }

    /// The source's name is the file's path.
    pub fn parse(source: Source) -> Result<Self> {
        let file: ProjectFile = source.parse_toml()?;
        let mut cases: Vec<_> = file.cases.iter().map(|case| case.get_ref().clone()).collect();
        if cases.is_empty() {
            cases.push(Case { name: "default".into(), ..Case::default() });
        }
        for case in cases.iter_mut().filter(|case| !case.is_simulated()) {
            case.signals = file.signals.clone().into_iter().chain(std::mem::take(&mut case.signals)).collect();
        }
        let path = Path::new(source.name());
        let folder = path.parent().unwrap_or(path).to_owned();
        let build = path_in(&folder, file.build.as_deref().unwrap_or(USUAL_BUILD));
        let mut project = Self { source, file, cases, build, script_folder: None, folder };
        project.command().map_err(|error| error.in_file(project.source.name()))?;
        validation::check_cases(&project)?;
        project.cases = validation::with_sweeps_expanded(&project)?;
        validation::check_waivers(&project)?;
        search::check_all(&project)?;
        Ok(project)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        path_in(&self.folder, name)
    }

    pub fn paths(&self, names: &[String]) -> Vec<PathBuf> {
        names.iter().map(|name| self.path(name)).collect()
    }

    pub fn model(&self) -> Result<PathBuf> {
        match &self.file.model {
            Some(name) => Ok(self.path(name)),
            None => Diagnostic::error("the project has no model")
                .in_file(self.source.name())
                .help("set `model` at the top")
                .into(),
        }
    }

    /// The folder of the project file.
    pub fn home(&self) -> &Path {
        folder_of(Path::new(self.source.name()))
    }

    pub fn command(&self) -> Result<Option<Command>> {
        self.file.simulator.command.as_ref().map(|words| Command::new(words, self.home())).transpose()
    }

    /// Whether the file has a `[[case]]`.
    pub fn has_cases(&self) -> bool {
        !self.file.cases.is_empty()
    }

    /// Where the files that the model refers to are looked for.
    pub fn lookup(&self) -> Lookup {
        Lookup {
            path: self.paths(&self.file.path),
            matlab_project: self.file.matlab_project.as_ref().map(|name| self.path(name)),
            build: Some(self.build.clone()),
        }
    }

    pub fn original(&self) -> Result<Original> {
        Original::read(&self.model()?, &self.lookup())
    }

    pub fn mapping(&self) -> PathBuf {
        self.path(self.file.mapping.as_deref().unwrap_or(USUAL_MAPPING))
    }

    /// Where a case's simulation leaves its logs.
    pub fn log_folder(&self, case: &Case) -> PathBuf {
        self.script_folder.as_ref().unwrap_or(&self.build).join("cases").join(case.folder_name())
    }

    /// How the folders of the copies with a case's stimuli or faults begin. The cases of a sweep share them.
    pub fn variant_stem(&self, case: &Case) -> PathBuf {
        self.build.join("cases").join(file::folder_name_for(case.declared_name()))
    }

    /// The files or folders with a case's logs, whether they are recorded or simulated.
    pub fn logs(&self, case: &Case) -> Vec<PathBuf> {
        if case.is_simulated() { vec![self.log_folder(case)] } else { self.paths(&case.logs) }
    }

    /// Each case of a sweep has a folder in the one that the sweep names.
    pub fn baseline(&self, case: &Case) -> Option<PathBuf> {
        let folder = self.path(case.baseline.as_ref()?);
        Some(if case.sweep_point.is_some() { folder.join(case.folder_name()) } else { folder })
    }

    pub fn is_own_baseline(&self, case: &Case) -> bool {
        let Some(baseline) = self.baseline(case) else { return false };
        self.logs(case).iter().any(|logs| overlap(logs, &baseline))
    }

    /// The case's baseline, unless that is its own logs, which cannot differ from it.
    pub fn separate_baseline(&self, case: &Case) -> Option<PathBuf> {
        if self.is_own_baseline(case) { None } else { self.baseline(case) }
    }

    pub fn specs(&self, case: &Case) -> Vec<PathBuf> {
        self.paths(&[&*self.file.specs, &case.specs].concat())
    }

    /// Every file that the user wrote or named.
    pub fn sources(&self) -> Vec<PathBuf> {
        let mut sources = vec![self.source.name().into(), self.mapping()];
        sources.extend(self.model().ok());
        sources.extend(self.paths(&self.file.inputs));
        sources.extend(self.paths(&self.file.setup));
        for case in self.declared_cases() {
            sources.extend(self.specs(case));
            sources.extend(self.paths(&case.logs));
            sources.extend(self.paths(&case.setup));
            sources.extend(self.stimulus_tables(case));
        }
        sources
    }

    /// One case for each in the file. That of a sweep is its first.
    pub fn declared_cases(&self) -> impl Iterator<Item = &Case> {
        self.cases.chunk_by(|left, right| left.declared_name() == right.declared_name()).map(|sweep| &sweep[0])
    }

    fn stimulus_tables(&self, case: &Case) -> impl Iterator<Item = PathBuf> {
        case.stimuli.values().filter_map(DeclaredStimulus::table).map(|name| self.path(name))
    }

    pub fn tolerances<'a>(&'a self, case: &'a Case) -> &'a Tolerances {
        case.tolerance.as_ref().unwrap_or(&self.file.tolerance)
    }

    /// What is loaded before a case's model. This looks through the folders on the path.
    pub fn preparation(&self, case: &Case) -> Result<Preparation> {
        let preparation = Preparation {
            folder: Some(self.home().into()),
            steps: self.paths(&[&*self.file.setup, &case.setup].concat()),
            matlab_project: self.file.matlab_project.as_ref().map(|name| self.path(name)),
            ..Preparation::default()
        };
        let found = preparation.with_path(&self.paths(&self.file.path), Some(&self.build));
        found.map_err(|error| error.in_file(self.source.name()))
    }

    /// The project's variables and the case's, which take precedence.
    pub fn variables(&self, case: &Case) -> Variables {
        let mut variables = self.file.variables.0.clone();
        variables.extend(case.variables.0.clone());
        variables
    }

    pub fn stop_time(&self, case: &Case) -> Option<f64> {
        case.stop_time.or(self.file.stop_time)
    }

    pub fn setup(&self, case: &Case, preparation: Arc<Preparation>) -> Setup {
        let mut inputs = self.paths(&self.file.inputs);
        inputs.extend(self.stimulus_tables(case));
        Setup {
            stop_time: self.stop_time(case),
            preparation,
            variables: self.variables(case),
            inputs,
            has_all_inputs: self.file.inputs_complete,
            records_outputs: false,
            hints: case.hints(),
        }
    }

    /// The project's constants and the case's, which take precedence, with values as text as `--set` would give them.
    pub fn constants(&self, case: &Case) -> BTreeMap<String, String> {
        let mut constants = BTreeMap::new();
        for (name, value) in self.file.constants.iter().chain(&case.constants) {
            let text = value.spelt(|number| number.to_string(), |truth| truth.to_string(), str::to_owned);
            constants.insert(name.clone(), text);
        }
        constants
    }

    /// The cases and sweeps with these names, or all cases if `names` is empty.
    pub fn chosen(&self, names: &[String]) -> Result<Vec<&Case>> {
        let known: BTreeSet<_> = self.cases.iter().flat_map(|case| [&case.name, case.declared_name()]).collect();
        if let Some(unknown) = names.iter().find(|name| !known.contains(name.as_str())) {
            return Diagnostic::error(format!("there is no case `{unknown}`"))
                .in_file(self.source.name())
                .suggest(unknown, known)
                .into();
        }
        Ok(self.cases.iter().filter(|case| names.is_empty() || names.iter().any(|name| case.is_called(name))).collect())
    }
}
