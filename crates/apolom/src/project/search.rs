//! A search as the project declares it: the ranges of the inputs that it may vary.

use std::collections::{BTreeMap, HashSet};
use std::num::{NonZeroU32, NonZeroUsize};

use apolom_diag::{Diagnostic, Result};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::variables::by_dotted_name;
use super::{Between, Case, DeclaredStimulus, Project, validation};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeclaredSearch {
    pub name: String,
    /// The case to start from. Its other stimuli, its variables, faults and requirements all apply.
    pub case: Option<String>,
    /// When each run ends, in place of the case's or the project's stop time.
    pub stop_time: Option<f64>,
    /// The stimuli to vary. Each key is a root input, or a mapped signal to replace.
    #[serde(default, deserialize_with = "stimulus_ranges")]
    #[schemars(with = "BTreeMap<String, PairOr<StimulusRange>>")]
    pub stimuli: Vec<(String, StimulusRange)>,
    /// The variables to vary.
    #[serde(default, deserialize_with = "variable_ranges")]
    #[schemars(with = "BTreeMap<String, PairOr<VariableRange>>")]
    pub variables: Vec<(String, VariableRange)>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StimulusRange {
    /// The least value and the greatest.
    #[schemars(with = "[f64; 2]")]
    pub range: Vec<f64>,
    /// Into how many equal pieces the run is cut. By default, one.
    pub pieces: Option<NonZeroUsize>,
    /// How many seconds each piece lasts, in place of `pieces`.
    pub every: Option<f64>,
    /// Whether each piece is level, or a straight line to the next. By default, it is level.
    #[serde(default)]
    pub interpolation: Between,
    /// The distance between the values that are allowed, such as 1 for a switch.
    pub resolution: Option<f64>,
    /// The block whose input alone gets the stimulus.
    pub input: Option<String>,
    /// Which input of that block, if several have the signal.
    pub port: Option<NonZeroU32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VariableRange {
    /// The least value and the greatest.
    #[schemars(with = "[f64; 2]")]
    pub range: Vec<f64>,
    /// The distance between the values that are allowed, such as 1 for whole numbers.
    pub resolution: Option<f64>,
}

/// The schema of one entry.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum PairOr<T> {
    Pair([f64; 2]),
    Keys(T),
    Fields(BTreeMap<String, PairOr<T>>),
}

/// A bare list stands for `{ range = LIST }`.
fn ranges<'de, D: Deserializer<'de>, T: serde::de::DeserializeOwned>(
    deserializer: D,
    is_range: fn(&toml::Table) -> bool,
) -> std::result::Result<Vec<(String, T)>, D::Error> {
    let entries = by_dotted_name(toml::Table::deserialize(deserializer)?, is_range).map_err(D::Error::custom)?;
    let mut ranges = Vec::new();
    for (name, value) in entries {
        let keys = match value {
            toml::Value::Table(keys) => keys,
            list @ toml::Value::Array(_) => toml::Table::from_iter([("range".to_owned(), list)]),
            _ => {
                return Err(D::Error::custom(format!(
                    "`{name}` needs a range, as in [0, 100] or {{ range = [0, 100] }}"
                )));
            }
        };
        let range =
            keys.try_into().map_err(|error| D::Error::custom(format!("`{name}`: {}", error.message().trim())))?;
        ranges.push((name, range));
    }
    Ok(ranges)
}

fn stimulus_ranges<'de, D: Deserializer<'de>>(keys: D) -> std::result::Result<Vec<(String, StimulusRange)>, D::Error> {
    ranges(keys, |_| true)
}

fn variable_ranges<'de, D: Deserializer<'de>>(keys: D) -> std::result::Result<Vec<(String, VariableRange)>, D::Error> {
    ranges(keys, |table| table.contains_key("range"))
}

impl DeclaredSearch {
    /// The case that it varies, under a name that no other has, and with every stimulus at its least.
    pub fn template(&self, project: &Project) -> Result<Case> {
        let mut case = match &self.case {
            Some(name) => project.chosen(std::slice::from_ref(name))?[0].clone(),
            None => Case::default(),
        };
        if case.sweep_point.is_some() || !case.is_simulated() {
            let problem = Diagnostic::error("a search cannot start from a sweep, or from a case that names its logs");
            return problem.help("name another case, or none").into();
        }
        case.name = format!("search {}", self.name);
        while project.cases.iter().any(|other| other.is_called(&case.name)) {
            case.name += " again";
        }
        case.baseline = None;
        case.stop_time = self.stop_time.or(case.stop_time);
        for (signal, range) in &self.stimuli {
            case.stimuli.insert(signal.clone(), range.through(&[[0.0, range.range[0]]]));
        }
        Ok(case)
    }

    fn check(&self, project: &Project) -> Result<()> {
        if self.stimuli.is_empty() && self.variables.is_empty() {
            return Diagnostic::error("the search varies nothing")
                .help("give a range, as in stimuli.throttle = { range = [0, 100], pieces = 6 }")
                .into();
        }
        for (name, StimulusRange { range, resolution, pieces, every, .. }) in &self.stimuli {
            check_range(name, range, *resolution)?;
            if every.is_some_and(|every| pieces.is_some() || !(every.is_finite() && every > 0.0)) {
                let problem = Diagnostic::error(format!("`every` is wrong for `{name}`"));
                return problem
                    .help("give either a number of `pieces`, or their length in seconds under `every`")
                    .into();
            }
        }
        for (name, VariableRange { range, resolution }) in &self.variables {
            check_range(name, range, *resolution)?;
        }
        validation::problem_with(project, &self.template(project)?).map_or(Ok(()), Into::into)
    }
}

impl StimulusRange {
    pub fn through(&self, points: &[[f64; 2]]) -> DeclaredStimulus {
        DeclaredStimulus::through(points, self.interpolation, self.input.clone(), self.port)
    }
}

fn check_range(name: &str, range: &[f64], resolution: Option<f64>) -> Result<()> {
    let width = match range {
        [low, high] if low < high && (high - low).is_finite() => high - low,
        _ => {
            let problem = Diagnostic::error(format!("the range of `{name}` is not two finite numbers that rise"));
            return problem.help("write it as in [0, 100]; a value that stays fixed belongs in the case").into();
        }
    };
    if resolution.is_some_and(|resolution| !(resolution > 0.0 && resolution <= width)) {
        let problem = Diagnostic::error(format!("the resolution of `{name}` does not fit its range"));
        return problem.help("give the distance between two allowed values").into();
    }
    Ok(())
}

pub fn check_all(project: &Project) -> Result<()> {
    let mut names = HashSet::new();
    for declared in &project.file.searches {
        let search = declared.get_ref();
        let checked = if names.insert(&search.name) {
            search.check(project)
        } else {
            Diagnostic::error(format!("another search has the name `{}`", search.name)).help("rename one").into()
        };
        checked.map_err(|error| error.map(|problem| problem.at(&project.source, declared.span())))?;
    }
    Ok(())
}
