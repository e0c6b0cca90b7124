//! Results of Dymola and OpenModelica: a list of names, and where each is in two matrices.

use apolom_diag::Result;

use super::array::Along;
use super::damaged;
use super::layouts::{Finder, Spot, signal_at};
use super::table::{Part, Time};
use super::value::{Value, field};

/// Says whether the file is such a result.
pub(super) fn read(finder: &mut Finder) -> Result<bool> {
    let variables = &finder.contents.variables;
    let class = field(variables, "Aclass").map(|value| value.lines(false)).unwrap_or_default();
    if class.first().is_none_or(|line| line != "Atrajectory") {
        return Ok(false);
    }
    let is_transposed = class.get(3).is_some_and(|line| line == "binTrans");
    let names = field(variables, "name")
        .or(field(variables, "names"))
        .map(|value| value.lines(is_transposed))
        .unwrap_or_default();
    let info = field(variables, "dataInfo").and_then(Value::array).map(|info| info.to_vec()).transpose()?;
    // For each name, its matrix and its column there, negative for a negated alias.
    let place = |index: usize| match &info {
        Some(info) if is_transposed => Some((*info.get(index * 4)? as usize, *info.get(index * 4 + 1)? as i64)),
        Some(info) => Some((*info.get(index)? as usize, *info.get(names.len() + index)? as i64)),
        None => Some((2, index as i64 + 1)),
    };
    for (number, candidates) in [(2, &["data_2", "data"][..]), (1, &["data_1"])] {
        let Some((name, array)) = candidates.iter().find_map(|name| Some((name, field(variables, name)?.array()?)))
        else {
            continue;
        };
        let (along, samples, width) = match is_transposed {
            true => (Along::Last, array.dims[1], array.dims[0] as usize),
            false => (Along::First, array.dims[0], array.dims[1] as usize),
        };
        let table = finder.table(name, samples, Time::Stored(0));
        let [plain, negated] = [false, true]
            .map(|is_negated| finder.tables[table].add(Part { numbers: array.real.clone(), along, width, is_negated }));
        for (index, name) in names.iter().enumerate() {
            let Some((_, column)) =
                place(index).filter(|&(matrix, column)| matrix == number && (index, column) != (0, 1))
            else {
                continue;
            };
            let columns = if column < 0 { negated.clone() } else { plain.clone() };
            let column = (column.unsigned_abs() as usize).checked_sub(1).and_then(|column| columns.clone().nth(column));
            let column = column.ok_or_else(|| damaged(format!("`{name}` has no column in the results")))?;
            finder.log.signals.push(signal_at(&Spot::default().field(name), table, vec![column]));
        }
    }
    Ok(true)
}
