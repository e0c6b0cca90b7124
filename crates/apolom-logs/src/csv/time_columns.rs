//! Which columns of a table hold time, and in what unit.

use apolom_diag::{Diagnostic, Result};
use apolom_trace::Timing;

use super::cell::{Cell, seconds_per};
use super::column_names::{is_time_name, rank_as_time, unit_at_end};
use super::header::{Column, Header};
use super::top_rows::{Row, filled_cells};
use crate::Hints;
use crate::stamps::plausible_timing;

pub fn mark_time_columns(header: &mut Header, samples: &[Row], hints: &Hints) -> Result<()> {
    let time_columns = if hints.numbers_rows() {
        Vec::new()
    } else if let Some(name) = hints.time_name() {
        columns_named(header, name)?
    } else {
        likeliest_columns(header, samples)
    };
    for index in time_columns {
        let cells: Vec<_> = filled_cells(index, samples).map(|text| header.parse_stamp(text)).collect();
        if let Some(&Cell::Date(moment)) = cells.first() {
            header.first_date.get_or_insert(moment);
        }
        let column = &mut header.columns[index];
        let unit = unit_in_file(column, cells.first())?.or(hints.time_unit.map(crate::TimeUnit::seconds));
        column.timing = Some(if unit.is_some() { Timing::Seconds } else { timing_of(column, &cells)? });
        column.seconds_per_unit = unit.unwrap_or(1.0);
        column.is_text = false;
    }
    Ok(())
}

fn columns_named(header: &Header, name: &str) -> Result<Vec<usize>> {
    let as_written = header.columns_where(|column| column.heading == name);
    let found = if as_written.is_empty() { header.columns_where(|column| column.name == name) } else { as_written };
    if found.is_empty() {
        let names = header.columns.iter().map(|column| column.name.as_str());
        return Diagnostic::error(format!("--time names `{name}`, which is no column")).suggest(name, names).into();
    }
    Ok(found)
}

fn likeliest_columns(header: &mut Header, samples: &[Row]) -> Vec<usize> {
    // A capital T is more often a temperature or a period, unless it comes first.
    let is_t_first = header.columns[0].name == "T";
    let mut time_columns =
        header.columns_where(|column| is_time_name(&column.name) && (column.name != "T" || is_t_first));
    let names = time_columns.iter().map(|&index| &header.columns[index].name);
    let Some(best) = names.min_by_key(|name| (rank_as_time(name), *name == "T")) else {
        return first_column_if_time(header, samples);
    };
    // Several time columns must all have the same name. Columns with a less likely name stay signals.
    let is_rival = |name: &String| !name.eq_ignore_ascii_case(best) || name == "T" && best != "T";
    let rivals: Vec<_> = time_columns.extract_if(.., |index| is_rival(&header.columns[*index].name)).collect();
    if let Some(&rival) = rivals.first() {
        let rival = &header.columns[rival].name;
        header.time_guess = Some(format!("`{best}` is taken for the time, and not `{rival}`; choose with --time"));
    } else if best == "T" {
        header.time_guess = Some(guess_warning("T"));
    }
    time_columns
}

fn guess_warning(name: &str) -> String {
    format!("`{name}` is taken for the time; say so or name another column with --time, or undo it with --time none")
}

/// The first column is the time if its cells or its unit say so.
fn first_column_if_time(header: &mut Header, samples: &[Row]) -> Vec<usize> {
    let column = &header.columns[0];
    let first = filled_cells(0, samples).next().map(|text| header.parse_stamp(text));
    let is_axis = ["", "x", "x-axis"].iter().any(|name| column.name.eq_ignore_ascii_case(name));
    let has_unit_of_time = column.unit.as_deref().and_then(seconds_per).is_some();
    match first {
        Some(Cell::Date(..)) => {}
        Some(Cell::Seconds(_)) => header.time_guess = Some(guess_warning(&column.name)),
        _ if is_axis && has_unit_of_time => {}
        _ => {
            header
                .notes
                .push("no column is named like time, so rows are numbered; name the time column with --time".into());
            return Vec::new();
        }
    }
    vec![0]
}

/// How many seconds a plain number in the column is, if the file says.
fn unit_in_file(column: &Column, first: Option<&Cell>) -> Result<Option<f64>> {
    match (column.unit.as_deref(), first) {
        (Some(unit), _) if let Some(seconds) = seconds_per(unit) => Ok(Some(seconds)),
        (_, Some(Cell::Date(..))) => Ok(Some(1.0)),
        (Some(unit), _) if unit.starts_with(['h', 'H']) && unit.matches(':').count() == 1 => {
            Diagnostic::error(format!("the time column is in `{unit}`, which has no seconds"))
                .help("write the times as hh:mm:ss, or pass --time-format %H:%M")
                .into()
        }
        // A cell such as `12:00:01` needs no unit, so whatever the heading has in brackets is a zone or a format.
        (_, Some(Cell::Seconds(_))) => Ok(Some(1.0)),
        (Some(unit), _) => Diagnostic::error(format!("the time column has the unknown unit `{unit}`"))
            .help("use s, ms, us, ns, min, h or d")
            .into(),
        // In `time_s` or `time_h` the letter may as well be part of the name, so a unit needs two letters or more.
        (None, _) => {
            Ok(unit_at_end(&column.name).filter(|(_, unit)| unit.len() > 1).and_then(|(_, unit)| seconds_per(unit)))
        }
    }
}

/// The timing of a column that has no unit from the file or the user.
fn timing_of(column: &Column, cells: &[Cell]) -> Result<Timing> {
    let number = |cell: &Cell| match *cell {
        Cell::Number(stamp) | Cell::CommaNumber(stamp) => Some(stamp),
        _ => None,
    };
    let stamps: Vec<_> = cells.iter().filter_map(number).collect();
    plausible_timing(&column.name, &stamps)
}
