//! From a point of a search's space to the inputs of a case.

use apolom_diag::{Diagnostic, Result, plural};
use apolom_report::search::{ChosenStimulus, Inputs};
use apolom_report::{number, significant};
use apolom_search::{Input, Space};
use apolom_sim::VariableValue;

use crate::project::search::{DeclaredSearch, StimulusRange};
use crate::project::{Between, Case};

const MOST_VALUES: usize = 1000;

pub struct Ranges<'a> {
    pub search: &'a DeclaredSearch,
    /// The stimuli, and then the variables.
    pub space: Space,
    /// For each stimulus, the times of its values.
    times: Vec<Vec<f64>>,
    stop_time: Option<f64>,
}

/// When each piece begins, and for straight lines also when the last one ends.
fn times_of(name: &str, range: &StimulusRange, stop_time: Option<f64>) -> Result<Vec<f64>> {
    let pieces = range.pieces.map_or(1, usize::from);
    let is_linear = range.interpolation == Between::Linear;
    if pieces == 1 && range.every.is_none() && !is_linear {
        return Ok(vec![0.0]);
    }
    let Some(stop) = stop_time else {
        return Diagnostic::error(format!("`{name}` cannot be cut into pieces, since the end of the run is not known"))
            .help("set `stop_time` in the search, in its case or at the top")
            .into();
    };
    let length = range.every.unwrap_or(stop / pieces as f64);
    let starts = (0..=MOST_VALUES).map(|index| index as f64 * length).take_while(|&start| start < stop * (1.0 - 1e-9));
    let mut times: Vec<_> = starts.map(|start| significant(start, 9).parse().unwrap_or(start)).collect();
    times.extend(is_linear.then_some(stop));
    Ok(times)
}

/// Leaves out the points that change nothing.
fn needed_points(points: Vec<[f64; 2]>, is_linear: bool) -> Vec<[f64; 2]> {
    let is_needed = |index: usize| {
        let value = points[index][1];
        let leads_on = is_linear && points.get(index + 1).is_some_and(|next| next[1] != value);
        index == 0 || points[index - 1][1] != value || leads_on
    };
    (0..points.len()).filter(|&index| is_needed(index)).map(|index| points[index]).collect()
}

impl<'a> Ranges<'a> {
    pub fn new(search: &'a DeclaredSearch, stop_time: Option<f64>) -> Result<Self> {
        let input = |range: &[f64], resolution, pieces| Input { low: range[0], high: range[1], resolution, pieces };
        let mut inputs = Vec::new();
        let mut times = Vec::new();
        for (name, stimulus) in &search.stimuli {
            let own_times = times_of(name, stimulus, stop_time)?;
            inputs.push(input(&stimulus.range, stimulus.resolution, own_times.len()));
            times.push(own_times);
        }
        inputs.extend(search.variables.iter().map(|(_, variable)| input(&variable.range, variable.resolution, 1)));
        let space = Space::new(inputs);
        if space.size() > MOST_VALUES {
            let message =
                format!("the search `{}` has more values to choose than the limit of {MOST_VALUES}", search.name);
            return Diagnostic::error(message).help("use fewer pieces; a few tens in all work best").into();
        }
        Ok(Self { search, space, times, stop_time })
    }

    pub fn describe(&self) -> Vec<String> {
        let describe = |name: &str, range: &[f64]| format!("{name} from {} to {}", number(range[0]), number(range[1]));
        let mut lines = Vec::new();
        for ((name, stimulus), times) in self.search.stimuli.iter().zip(&self.times) {
            let pieces = match stimulus.interpolation {
                Between::Hold => plural(times.len(), "level piece"),
                Between::Linear => plural(times.len() - 1, "straight line"),
            };
            lines.push(format!("{}, in {pieces}", describe(name, &stimulus.range)));
        }
        lines.extend(self.search.variables.iter().map(|(name, variable)| describe(name, &variable.range)));
        lines
    }

    pub fn inputs_at(&self, point: &[f64]) -> Inputs {
        let mut values = self.space.values(point).into_iter();
        let mut inputs = Inputs { stop_time: self.stop_time, ..Inputs::default() };
        for (((name, range), times), values) in self.search.stimuli.iter().zip(&self.times).zip(&mut values) {
            let linear = range.interpolation == Between::Linear;
            let points = times.iter().zip(values).map(|(&time, value)| [time, value]).collect();
            inputs.stimuli.insert(name.clone(), ChosenStimulus { points: needed_points(points, linear), linear });
        }
        for ((name, _), values) in self.search.variables.iter().zip(values) {
            inputs.variables.insert(name.clone(), values[0]);
        }
        inputs
    }

    pub fn case_with(&self, template: &Case, inputs: &Inputs) -> Case {
        let mut case = template.clone();
        for (name, range) in &self.search.stimuli {
            case.stimuli.insert(name.clone(), range.through(&inputs.stimuli[name].points));
        }
        for (name, &value) in &inputs.variables {
            case.variables.0.insert(name.clone(), VariableValue::Number(value));
        }
        case
    }
}
