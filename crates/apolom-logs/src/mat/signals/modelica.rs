//! Results of Dymola and OpenModelica: a list of names, and where each is in two matrices.

use apolom_diag::Result;

use super::finder::SignalFinder;
use super::location::Location;
use crate::mat::array::Array;
use crate::mat::damage::damaged;
use crate::mat::element::TimeAxis;
use crate::mat::table::{TableArray, TimeSource};
use crate::mat::value::{Fields, MatValue, field};

/// The numbers by which `dataInfo` refers to the two matrices.
const PARAMETERS: usize = 1;
const TRAJECTORIES: usize = 2;

/// A variable of the model, and where its values are.
struct ModelVariable {
    name: String,
    matrix: usize,
    /// The variable's column, counted from 1. It is negative if the variable is that column negated.
    column: i64,
}

fn class_lines(variables: &Fields) -> Vec<String> {
    field(variables, "Aclass").map(MatValue::text_rows).unwrap_or_default()
}

pub fn is_result(variables: &Fields) -> bool {
    class_lines(variables).first().is_some_and(|line| line == "Atrajectory")
}

/// Every variable but the time. A file with time last has its names and `dataInfo` transposed too.
fn model_variables(variables: &Fields, time_axis: TimeAxis) -> Result<Vec<ModelVariable>> {
    let names = match field(variables, "name").or(field(variables, "names")) {
        Some(names) if time_axis == TimeAxis::Last => names.text_columns(),
        Some(names) => names.text_rows(),
        None => Vec::new(),
    };
    let info = field(variables, "dataInfo").and_then(MatValue::array).map(Array::to_vec).transpose()?;
    let matrix_and_column = |index: usize| {
        let Some(info) = &info else { return Some((TRAJECTORIES, index as i64 + 1)) };
        let (matrix, column) = match time_axis {
            TimeAxis::Last => (info.get(index * 4)?, info.get(index * 4 + 1)?),
            TimeAxis::First => (info.get(index)?, info.get(names.len() + index)?),
        };
        Some((*matrix as usize, *column as i64))
    };
    let mut found = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let Some((matrix, column)) = matrix_and_column(index) else { continue };
        let is_time = index == 0 && column == 1;
        if !is_time {
            found.push(ModelVariable { name: name.clone(), matrix, column });
        }
    }
    Ok(found)
}

impl SignalFinder<'_> {
    pub fn add_modelica_result(&mut self) -> Result<()> {
        let variables = &self.contents.variables;
        let is_transposed = class_lines(variables).get(3).is_some_and(|line| line == "binTrans");
        let time_axis = if is_transposed { TimeAxis::Last } else { TimeAxis::First };
        let model_variables = model_variables(variables, time_axis)?;
        for (matrix, names) in [(TRAJECTORIES, &["data_2", "data"][..]), (PARAMETERS, &["data_1"])] {
            if let Some((name, array)) = names.iter().find_map(|name| Some((name, field(variables, name)?.array()?))) {
                let in_matrix = model_variables.iter().filter(|variable| variable.matrix == matrix);
                self.add_modelica_matrix(name, array, time_axis, in_matrix)?;
            }
        }
        Ok(())
    }

    fn add_modelica_matrix<'v>(
        &mut self,
        name: &str,
        array: &Array,
        time_axis: TimeAxis,
        variables: impl Iterator<Item = &'v ModelVariable>,
    ) -> Result<()> {
        let (samples, width) = array.samples_and_width(time_axis);
        let table = self.add_table(name, samples, TimeSource::Stored(0));
        let as_stored = TableArray { numbers: array.real.clone(), time_axis, width: width as usize, is_negated: false };
        let plain_columns = self.tables[table].add(as_stored.clone());
        let negated_columns = self.tables[table].add(TableArray { is_negated: true, ..as_stored });
        for ModelVariable { name, column, .. } in variables {
            let columns = if *column < 0 { &negated_columns } else { &plain_columns };
            let number = column.unsigned_abs() as usize;
            if !(1..=columns.len()).contains(&number) {
                return damaged(format!("`{name}` has no column in the results")).into();
            }
            self.log.signals.push(Location::default().field(name).signal(table, vec![columns.start + number - 1]));
        }
        Ok(())
    }
}
