//! Which columns of a table hold time, and in what unit.

use apolom_diag::{Diagnostic, Result};
use apolom_trace::Timing;

use super::cell::{Cell, seconds_per};
use super::header::{Column, Header, filled_cells};
use super::layout::Row;
use super::names::{is_time_name, rank_as_time, unit_at_end};
use crate::Hints;
use crate::stamps::timing_without_unit;

/// Some 3,000 years in seconds, but 1973 in the milliseconds that loggers count.
const IMPLAUSIBLE_START: f64 = 1e11;

pub fn find_clocks(header: &mut Header, data: &[Row], hints: &Hints) -> Result<()> {
    let clocks = match hints.time_name() {
        _ if hints.numbers_rows() => Vec::new(),
        Some(name) => named(header, name)?,
        None => likeliest(header, data),
    };
    for index in clocks {
        let cells: Vec<_> = filled_cells(index, data).map(|text| header.stamp(text)).collect();
        if let Some(&Cell::Date(day, seconds)) = cells.first() {
            header.first_date.get_or_insert((day, seconds));
        }
        let column = &mut header.columns[index];
        let unit = unit_in_file(column, cells.first())?.or(hints.time_unit.map(crate::TimeUnit::seconds));
        column.timing = Some(if unit.is_some() { Timing::Seconds } else { without_unit(column, &cells)? });
        column.seconds_per_unit = unit.unwrap_or(1.0);
        column.is_text = false;
    }
    Ok(())
}

fn columns_where(header: &Header, is_wanted: impl Fn(&Column) -> bool) -> Vec<usize> {
    (0..header.columns.len()).filter(|&index| is_wanted(&header.columns[index])).collect()
}

fn named(header: &Header, name: &str) -> Result<Vec<usize>> {
    let as_written = columns_where(header, |column| column.heading == name);
    let found = if as_written.is_empty() { columns_where(header, |column| column.name == name) } else { as_written };
    if found.is_empty() {
        let names = header.columns.iter().map(|column| column.name.as_str());
        return Diagnostic::error(format!("--time names `{name}`, which is no column")).suggest(name, names).into();
    }
    Ok(found)
}

fn likeliest(header: &mut Header, data: &[Row]) -> Vec<usize> {
    // A capital T is more often a temperature or a period, unless it comes first.
    let is_t_first = header.columns[0].name == "T";
    let mut clocks = columns_where(header, |column| is_time_name(&column.name) && (column.name != "T" || is_t_first));
    let names = clocks.iter().map(|&index| &header.columns[index].name);
    let Some(best) = names.min_by_key(|name| (rank_as_time(name), *name == "T")) else {
        return first_column(header, data);
    };
    // Only columns of one name are several clocks.
    let is_rival = |name: &String| !name.eq_ignore_ascii_case(best) || name == "T" && best != "T";
    let rivals: Vec<_> = clocks.extract_if(.., |index| is_rival(&header.columns[*index].name)).collect();
    if let Some(&rival) = rivals.first() {
        let rival = &header.columns[rival].name;
        header.time_guess = Some(format!("`{best}` is taken for the time, and not `{rival}`; choose with --time"));
    } else if best == "T" {
        header.time_guess = Some(guess("T"));
    }
    clocks
}

fn guess(name: &str) -> String {
    format!("`{name}` is taken for the time; say so or name another column with --time, or undo it with --time none")
}

/// It is the time if its cells or its unit say so.
fn first_column(header: &mut Header, data: &[Row]) -> Vec<usize> {
    let column = &header.columns[0];
    let first = filled_cells(0, data).next().map(|text| header.stamp(text));
    let is_axis = ["", "x", "x-axis"].iter().any(|name| column.name.eq_ignore_ascii_case(name));
    let has_unit_of_time = column.unit.as_deref().and_then(seconds_per).is_some();
    match first {
        Some(Cell::Date(..)) => {}
        Some(Cell::Seconds(_)) => header.time_guess = Some(guess(&column.name)),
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
fn unit_in_file(clock: &Column, first: Option<&Cell>) -> Result<Option<f64>> {
    match (clock.unit.as_deref(), first) {
        (Some(unit), _) if let Some(seconds) = seconds_per(unit) => Ok(Some(seconds)),
        (_, Some(Cell::Date(..))) => Ok(Some(1.0)),
        (Some(unit), _) if unit.starts_with(['h', 'H']) && unit.matches(':').count() == 1 => {
            Diagnostic::error(format!("the time column is in `{unit}`, which has no seconds"))
                .help("write the times as hh:mm:ss, or pass --time-format %H:%M")
                .into()
        }
        // Such cells need no unit, so it is a zone or a format.
        (_, Some(Cell::Seconds(_))) => Ok(Some(1.0)),
        (Some(unit), _) => Diagnostic::error(format!("the time column has the unknown unit `{unit}`"))
            .help("use s, ms, us, ns, min, h or d")
            .into(),
        // A single letter may as well be a part of the name.
        (None, _) => {
            Ok(unit_at_end(&clock.name).filter(|(_, unit)| unit.len() > 1).and_then(|(_, unit)| seconds_per(unit)))
        }
    }
}

fn without_unit(clock: &Column, cells: &[Cell]) -> Result<Timing> {
    let number = |cell: &Cell| match *cell {
        Cell::Number(stamp) | Cell::CommaNumber(stamp) => Some(stamp),
        _ => None,
    };
    let stamps: Vec<_> = cells.iter().filter_map(number).collect();
    match stamps.first() {
        Some(&start) if start > IMPLAUSIBLE_START => {
            Diagnostic::error(format!("the time starts at {start}, which can hardly be seconds"))
                .help(format!(
                    "pass --time-unit ms, us or ns, or put the unit in the heading, as `{} [ms]`",
                    clock.name
                ))
                .into()
        }
        _ => Ok(timing_without_unit(&stamps)),
    }
}
