//! `apolom.toml`: a model, its mapping and specs, and the test cases to judge it by.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use apolom_diag::{Diagnostic, Error, Result, Source};
use apolom_formats::Format;
use apolom_logs::{DecimalMark, Hints, Separator, TimeUnit};
use apolom_sim::Value;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::compare::{Tolerance, Tolerances};
use super::files::resolved;
use super::run::faults::DeclaredFault;
use super::simulate::Setup;
use crate::verdict::Waiver;

pub const FILE: &str = "apolom.toml";

/// Paths are relative to this file.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "apolom.toml")]
pub struct ProjectFile {
    /// Not needed if every case names its logs.
    pub model: Option<String>,
    /// By default, mapping.toml.
    pub mapping: Option<String>,
    /// The specs that apply to every case.
    #[serde(default, alias = "spec")]
    pub specs: Names,
    /// Files that the model reads, so that a change to one makes the cases run again.
    #[serde(default)]
    pub inputs: Names,
    /// The model reads no file but `inputs` and those that it names outright, so a run can be reused whatever its code calls.
    #[serde(default)]
    pub inputs_complete: bool,
    /// The folder for copies and logs. By default, build.
    pub build: Option<String>,
    /// For cases that give none.
    pub stop_time: Option<f64>,
    /// Seconds that one simulation may take. By default, 3600.
    pub timeout: Option<f64>,
    /// For every case, unless it sets the same name.
    #[serde(default)]
    pub variables: BTreeMap<String, Value>,
    #[serde(default)]
    pub constants: BTreeMap<String, Value>,
    /// For comparing cases with their baselines.
    #[serde(default)]
    pub tolerance: Tolerances,
    /// Known violations that do not fail the run.
    #[serde(default, rename = "waiver", alias = "waivers")]
    pub waivers: Vec<Waiver>,
    /// With none, the model is simulated once as it is.
    #[serde(default, rename = "case", alias = "cases")]
    #[schemars(with = "Vec<Case>")]
    cases: Vec<Spanned<Case>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// In simulated seconds.
    pub stop_time: Option<f64>,
    /// Values for the model's variables.
    #[serde(default)]
    pub variables: BTreeMap<String, Value>,
    /// Values for the specs' constants. Text is read as the spec would read it, as in "5s".
    #[serde(default)]
    pub constants: BTreeMap<String, Value>,
    /// More specs, for this case only.
    #[serde(default, alias = "spec")]
    pub specs: Names,
    /// Requirements or modules that apply only to the cases that list them.
    #[serde(default)]
    pub requirements: Names,
    /// Existing logs to judge, in place of a simulation.
    #[serde(default)]
    pub logs: Names,
    /// For `logs`: the column or variable that holds time, or "none" to number the rows.
    pub time: Option<String>,
    /// For `logs`: what the stamps count, where a log does not say.
    pub time_unit: Option<TimeUnit>,
    /// For `logs`: how a table writes dates, as in "%d/%m/%Y %H:%M:%S".
    pub time_format: Option<String>,
    /// For `logs`: the line of a table that has the names, from 1.
    pub header_line: Option<std::num::NonZeroUsize>,
    /// For `logs`: what stands between the cells of a table.
    pub separator: Option<Separator>,
    /// For `logs`: a table's decimal mark.
    pub decimal_mark: Option<DecimalMark>,
    /// The case is judged with these in the model, and compared with a run without them.
    #[serde(default, rename = "fault", alias = "faults")]
    pub faults: Vec<DeclaredFault>,
    /// A folder with the logs that the run must agree with.
    pub baseline: Option<String>,
    /// In place of the project's.
    pub tolerance: Option<Tolerances>,
}

impl Case {
    pub fn hints(&self) -> Hints {
        Hints {
            time: self.time.clone(),
            time_unit: self.time_unit,
            time_format: self.time_format.clone(),
            header_line: self.header_line,
            separator: self.separator,
            decimal_mark: self.decimal_mark,
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text in quotes, or a list of such")]
pub enum Names {
    One(String),
    Many(Vec<String>),
}

impl Default for Names {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl std::ops::Deref for Names {
    type Target = [String];

    fn deref(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}

pub struct Project {
    pub source: Source,
    pub file: ProjectFile,
    pub cases: Vec<Case>,
    folder: PathBuf,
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
        let path = PathBuf::from(source.name());
        let file: ProjectFile = source.parse_toml()?;
        let mut cases: Vec<_> = file.cases.iter().map(|case| case.get_ref().clone()).collect();
        cases.extend(cases.is_empty().then(|| Case { name: "default".into(), ..Case::default() }));
        let project = Self { source, file, cases, folder: path.parent().unwrap_or(&path).into() };
        let mut folders = HashSet::new();
        let problem = |(place, case): (usize, &Case)| {
            let problem = match folders.insert(folder_name(&case.name).to_lowercase()) {
                true => project.problem_with(case)?,
                false => Diagnostic::error(format!("another case has a name like `{}`", case.name)).help("rename one"),
            };
            Some(problem.at(&project.source, project.file.cases.get(place).map_or(0..0, Spanned::span)))
        };
        Error::check(project.cases.iter().enumerate().filter_map(problem).collect())?;
        project.chosen(&project.file.waivers.iter().filter_map(|waiver| waiver.case.clone()).collect::<Vec<_>>())?;
        project
            .file
            .waivers
            .iter()
            .try_for_each(Waiver::check)
            .map_err(|error| error.in_file(project.source.name()))?;
        Ok(project)
    }

    fn problem_with(&self, case: &Case) -> Option<Diagnostic> {
        let is_no_duration = |time: Option<f64>| time.is_some_and(|time| !(time.is_finite() && time > 0.0));
        let (cause, cure) = match case {
            _ if case.name.trim().is_empty() => ("the case has no name", "give it one"),
            _ if case.logs.is_empty() && self.file.model.is_none() => {
                ("there is nothing to simulate", "set `model` at the top, or `logs` in the case")
            }
            _ if !(case.logs.is_empty() || case.variables.is_empty() && case.faults.is_empty()) => (
                "a case that names its logs is not simulated, so its variables and faults would change nothing",
                "remove one of the two",
            ),
            _ if case.logs.is_empty() && case.hints() != Hints::default() => (
                "the case says how to read logs, and names none",
                "a simulation's own logs need no such key, so remove it",
            ),
            _ if self.specs(case).is_empty() && case.baseline.is_none() => {
                ("there is nothing to judge the case by", "set `specs`, or `baseline`")
            }
            _ if self.specs(case).is_empty() && self.is_own_baseline(case) => {
                ("the case's logs would be compared with themselves", "keep the baseline in a folder of its own")
            }
            _ if is_no_duration(case.stop_time.or(self.file.stop_time)) || is_no_duration(self.file.timeout) => {
                ("`stop_time` and `timeout` must be above 0", "give them in seconds")
            }
            _ if !self.tolerances(case).all().all(Tolerance::is_valid) => {
                ("a tolerance is negative or not finite", "use 0 for none")
            }
            _ => (case.faults.iter().find_map(|fault| fault.to_fault().err())?, "mend that fault"),
        };
        Some(Diagnostic::error(cause).help(cure))
    }

    /// A file written on Windows works everywhere.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name.replace('\\', "/"))
    }

    pub fn paths(&self, names: &[String]) -> Vec<PathBuf> {
        names.iter().map(|name| self.path(name)).collect()
    }

    pub fn model(&self) -> Result<PathBuf> {
        let none =
            || Diagnostic::error("the project has no model").in_file(self.source.name()).help("set `model` at the top");
        Ok(self.path(self.file.model.as_ref().ok_or_else(none)?))
    }

    pub fn mapping(&self) -> PathBuf {
        self.path(self.file.mapping.as_deref().unwrap_or("mapping.toml"))
    }

    pub fn build(&self) -> PathBuf {
        self.path(self.file.build.as_deref().unwrap_or("build"))
    }

    /// Where a case's simulation leaves its logs.
    pub fn out(&self, case: &Case) -> PathBuf {
        self.build().join("cases").join(folder_name(&case.name))
    }

    pub fn baseline(&self, case: &Case) -> Option<PathBuf> {
        case.baseline.as_ref().map(|name| self.path(name))
    }

    pub fn is_own_baseline(&self, case: &Case) -> bool {
        let logs = if case.logs.is_empty() { vec![self.out(case)] } else { self.paths(&case.logs) };
        self.baseline(case).is_some_and(|baseline| logs.iter().any(|own| overlap(own, &baseline)))
    }

    pub fn specs(&self, case: &Case) -> Vec<PathBuf> {
        self.paths(&[&*self.file.specs, &case.specs].concat())
    }

    /// Every file that the user wrote or named.
    pub fn sources(&self) -> Vec<PathBuf> {
        let of_cases = self.cases.iter().flat_map(|case| [self.specs(case), self.paths(&case.logs)]).flatten();
        [self.source.name().into(), self.mapping()]
            .into_iter()
            .chain(self.model())
            .chain(self.paths(&self.file.inputs))
            .chain(of_cases)
            .collect()
    }

    pub fn tolerances<'a>(&'a self, case: &'a Case) -> &'a Tolerances {
        case.tolerance.as_ref().unwrap_or(&self.file.tolerance)
    }

    pub fn setup(&self, case: &Case) -> Setup {
        Setup {
            stop_time: case.stop_time.or(self.file.stop_time),
            variables: self.file.variables.clone().into_iter().chain(case.variables.clone()).collect(),
            inputs: self.paths(&self.file.inputs),
            has_all_inputs: self.file.inputs_complete,
            records_outputs: false,
        }
    }

    /// As `--set` would give them.
    pub fn constants(&self, case: &Case) -> BTreeMap<String, String> {
        let row = |row: &Vec<f64>| row.iter().map(f64::to_string).collect::<Vec<_>>().join(", ");
        let text = |value: &Value| match value {
            Value::Number(number) => number.to_string(),
            Value::Boolean(truth) => truth.to_string(),
            Value::Text(text) => text.clone(),
            Value::Row(own) => format!("[{}]", row(own)),
            Value::Matrix(rows) => format!("[{}]", rows.iter().map(row).collect::<Vec<_>>().join("; ")),
        };
        self.file.constants.iter().chain(&case.constants).map(|(name, value)| (name.clone(), text(value))).collect()
    }

    /// The cases of these names, or all.
    pub fn chosen(&self, names: &[String]) -> Result<Vec<&Case>> {
        let known = || self.cases.iter().map(|case| case.name.as_str());
        if let Some(unknown) = names.iter().find(|name| !known().any(|own| own == *name)) {
            return Diagnostic::error(format!("there is no case `{unknown}`"))
                .in_file(self.source.name())
                .suggest(unknown, known())
                .into();
        }
        Ok(self.cases.iter().filter(|case| names.is_empty() || names.contains(&case.name)).collect())
    }
}

/// Whether one is the other, or lies in it.
pub(crate) fn overlap(a: &Path, b: &Path) -> bool {
    let [a, b] = [a, b].map(resolved);
    a.starts_with(&b) || b.starts_with(&a)
}

pub(crate) fn folder_name(name: &str) -> String {
    name.trim().replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}
