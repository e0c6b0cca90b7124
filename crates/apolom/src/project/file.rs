//! The keys of `apolom.toml`. Their comments are also the text of its JSON Schema.

use std::collections::BTreeMap;

use apolom_copy::project_places::Names;
use apolom_logs::{DecimalMark, Hints, Renamings, Separator, TimeUnit};
use apolom_sim::VariableValue;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::fault::DeclaredFault;
use super::search::DeclaredSearch;
use super::stimulus::DeclaredStimulus;
use super::sweep::{Sweep, SweepPoint};
use super::tolerance::Tolerances;
use super::variables::VariableTable;
use crate::verdict::Waiver;

const LONGEST_SWEPT_FOLDER: usize = 60;

/// A project: a model, its mapping and specs, and its test cases. Paths are relative to this file.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "apolom.toml")]
pub struct ProjectFile {
    /// The model file. It is not needed with `simulator.command`, or if every case names its logs.
    pub model: Option<String>,
    /// A program that simulates in place of Scilab or MATLAB.
    #[serde(default)]
    pub simulator: Simulator,
    /// The mapping file. By default, mapping.toml.
    pub mapping: Option<String>,
    /// The specs that apply to every case.
    #[serde(default, alias = "spec")]
    pub specs: Names,
    /// Scripts to run and data files to load before the model, in order and in this file's folder.
    #[serde(default)]
    pub setup: Names,
    /// Folders with code and libraries that the model or its set-up needs, with all folders below them.
    #[serde(default)]
    pub path: Names,
    /// A MATLAB Project to open before the set-up.
    pub matlab_project: Option<String>,
    /// Files that the model reads, so that a change to one makes the cases run again.
    #[serde(default)]
    pub inputs: Names,
    /// Declares that the model reads no file but `inputs` and those that it names outright. A run can then be reused
    /// whatever its code calls.
    #[serde(default)]
    pub inputs_complete: bool,
    /// The folder for copies and logs. By default, build.
    pub build: Option<String>,
    /// The stop time in simulated seconds, for cases that give none.
    pub stop_time: Option<f64>,
    /// Seconds that one simulation may take. By default, 3600.
    pub timeout: Option<f64>,
    /// Values for the model's variables in every case. A case's own value for a name takes precedence.
    #[serde(default)]
    pub variables: VariableTable,
    /// Values for the specs' constants in every case. A case's own value for a name takes precedence.
    #[serde(default)]
    pub constants: BTreeMap<String, VariableValue>,
    /// For every case that names its `logs`: the signal of the logs that stands for each name of the specs.
    #[serde(default)]
    pub signals: Renamings,
    /// How far a case may differ from its baseline.
    #[serde(default)]
    pub tolerance: Tolerances,
    /// Known violations that do not fail the run.
    #[serde(default, rename = "waiver", alias = "waivers")]
    pub waivers: Vec<Waiver>,
    /// The test cases. With none, the model is simulated once as it is.
    #[serde(default, rename = "case", alias = "cases")]
    #[schemars(with = "Vec<Case>")]
    pub(super) cases: Vec<Spanned<Case>>,
    /// The ranges in which `apolom search` looks for test cases.
    #[serde(default, rename = "search", alias = "searches")]
    #[schemars(with = "Vec<DeclaredSearch>")]
    pub searches: Vec<Spanned<DeclaredSearch>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Simulator {
    /// The program and its arguments, which may have {stimuli}, {variables}, {variables.NAME}, {logs} and {stop_time}.
    pub command: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// When the run ends, in simulated seconds.
    pub stop_time: Option<f64>,
    /// Values for the model's variables.
    #[serde(default)]
    pub variables: VariableTable,
    /// More scripts and data files, which come after the project's.
    #[serde(default)]
    pub setup: Names,
    /// What drives the model. Each key is a root input, or a mapped signal to replace.
    #[serde(default)]
    pub stimuli: BTreeMap<String, DeclaredStimulus>,
    /// Variables to vary. Each combination of their values becomes a case.
    #[serde(default)]
    pub sweep: Sweep,
    /// Set for a case that a sweep has made.
    #[serde(skip)]
    pub sweep_point: Option<SweepPoint>,
    /// Values for the specs' constants. Text is read as the spec would read it, as in "5s".
    #[serde(default)]
    pub constants: BTreeMap<String, VariableValue>,
    /// More specs, for this case only.
    #[serde(default, alias = "spec")]
    pub specs: Names,
    /// Requirements or modules that apply only to the cases that list them.
    #[serde(default)]
    pub requirements: Names,
    /// Existing logs to judge, in place of a simulation.
    #[serde(default)]
    pub logs: Names,
    /// For `logs` or a command: the column or variable that holds time, or "none" to number the rows.
    pub time: Option<String>,
    /// For `logs` or a command: what the stamps count, where a log does not say.
    pub time_unit: Option<TimeUnit>,
    /// For `logs` or a command: how a table writes dates, as in "%d/%m/%Y %H:%M:%S".
    pub time_format: Option<String>,
    /// For `logs` or a command: the line of a table that has the names, from 1.
    pub header_line: Option<std::num::NonZeroUsize>,
    /// For `logs` or a command: what stands between the cells of a table.
    pub separator: Option<Separator>,
    /// For `logs` or a command: a table's decimal mark.
    pub decimal_mark: Option<DecimalMark>,
    /// For `logs` or a command: the signal of the logs that stands for each name of the specs. These add to the project's.
    #[serde(default)]
    pub signals: Renamings,
    /// Faults to put into the model. The case is judged with them, and compared with a run without them.
    #[serde(default, rename = "fault", alias = "faults")]
    pub faults: Vec<DeclaredFault>,
    /// A folder with the logs that the run must agree with.
    pub baseline: Option<String>,
    /// How far this case may differ from its baseline. It replaces the project's whole `tolerance`.
    pub tolerance: Option<Tolerances>,
}

impl Case {
    pub fn is_simulated(&self) -> bool {
        self.logs.is_empty()
    }

    /// The name of the case in the file, which all the cases of a sweep share.
    pub fn declared_name(&self) -> &str {
        self.sweep_point.as_ref().map_or(&self.name, |point| &point.case)
    }

    /// Whether `name` is that of this case, or of the sweep that it is from.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.declared_name() == name
    }

    pub(crate) fn folder_name(&self) -> String {
        let plain = folder_name_for(&self.name);
        if self.sweep_point.is_none() {
            return plain;
        }
        // The hash keeps apart the names that differ only in signs, or after the cut.
        let hash = apolom_formats::digest(self.name.as_bytes());
        format!("{}{}", &plain[..plain.floor_char_boundary(LONGEST_SWEPT_FOLDER)], &hash[..10])
    }

    pub fn hints(&self) -> Hints {
        Hints {
            time: self.time.clone(),
            time_unit: self.time_unit,
            time_format: self.time_format.clone(),
            header_line: self.header_line,
            separator: self.separator,
            decimal_mark: self.decimal_mark,
            signals: self.signals.clone(),
        }
    }
}

pub(crate) fn folder_name_for(case_name: &str) -> String {
    case_name.trim().replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}
