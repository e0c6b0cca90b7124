//! Making a [`Header`] from the top of a file.

use apolom_diag::{Diagnostic, Result};

use super::cell::{self, Cell, seconds_per};
use super::column_names::{is_date_name, split_unit};
use super::decimal_mark::guess_decimal_mark;
use super::header::{Column, DateColumn, Header};
use super::heading::{COMMENT_MARKS, find_layout, has_row_names};
use super::records::{count_lines, is_remark};
use super::separator::choose_separator;
use super::time_columns::mark_time_columns;
use super::top_rows::{Row, filled_cells, top_rows};
use crate::{DecimalMark, Hints};

/// How much text is read to find the heading and the kind of each column.
pub const HEAD_BYTES: usize = 1 << 20;
const MAX_COLUMNS: usize = 100_000;

/// `is_whole` says that the text is the entire file, so its last line is complete.
pub fn read_header(head: &[u8], is_whole: bool, hints: &Hints) -> Result<Header> {
    let whole_lines = whole_lines(head)?;
    let text = if is_whole { head } else { whole_lines };
    let lines_above = hints.header_line.map_or(0, |line| line.get() - 1);
    let start: usize = text.split_inclusive(|&byte| byte == b'\n').take(lines_above).map(<[u8]>::len).sum();
    let separator = match hints.separator {
        Some(separator) => separator.byte(),
        None => choose_separator(&text[start..]),
    };

    let mut rows = top_rows(&text[start..], separator);
    rows.retain(|row| !row.cells[0].starts_with("sep="));
    let layout = find_layout(&rows, hints).ok_or_else(no_table)?;
    let data_offset = rows.get(layout.first_sample).map_or(text.len(), |row| start + row.offset);
    let mut samples = rows.split_off(layout.first_sample);
    samples.retain(|row| !row.cells[0].starts_with(';'));
    let (heading, descriptions) = match layout.heading {
        Some(index) => (heading_cells(&rows[index], &samples, separator), &rows[index + 1..]),
        None => (numbered_heading(&samples), &[][..]),
    };
    if heading.is_empty() {
        return no_table().into();
    }
    if heading.len() > MAX_COLUMNS {
        return Diagnostic::error(format!("the log is over the limit of {MAX_COLUMNS} columns"))
            .help("put each sample in a row")
            .into();
    }

    let columns = heading.iter().enumerate().map(|(index, cell)| column(index, cell, descriptions, &samples)).collect();
    let mut header = Header {
        separator,
        columns,
        heading,
        data_offset,
        data_line: count_lines(&text[..data_offset]) + 1,
        has_rows: !samples.is_empty(),
        time_format: hints.time_format.clone(),
        ..Header::default()
    };
    mark_time_columns(&mut header, &samples, hints)?;
    mark_array_columns(&mut header.columns, &samples);
    header.date_column = samples.first().and_then(|first| date_column(&header.columns, first));
    let decimal_mark = match hints.decimal_mark {
        Some(mark) => mark,
        None => guess_decimal_mark(&header, &samples)?,
    };
    header.has_decimal_comma = decimal_mark == DecimalMark::Comma;
    Ok(header)
}

fn no_table() -> Diagnostic {
    Diagnostic::error("the log holds no table").help("a log has a row of names, and then a row for each sample")
}

fn whole_lines(head: &[u8]) -> Result<&[u8]> {
    let end = memchr::memrchr2(b'\n', b'\r', head).map_or(0, |line_end| line_end + 1);
    if end == 0 && head.len() >= HEAD_BYTES {
        return Diagnostic::error("the first line is over the limit of 1 MB for a row of names")
            .help("put each sample in a row, or log fewer signals to one file")
            .into();
    }
    Ok(&head[..end])
}

/// One cell for each column, without a comment mark before the first.
fn heading_cells(heading: &Row, samples: &[Row], separator: u8) -> Vec<String> {
    let mut cells = heading.cells.clone();
    if let Some(first_name) = cells[0].strip_prefix(COMMENT_MARKS) {
        cells[0] = first_name.trim().to_owned();
        if separator == b' ' {
            cells.retain(|cell| !cell.is_empty());
        }
    }
    if has_row_names(heading, samples, separator) {
        cells.insert(0, String::new());
    }
    cells
}

fn numbered_heading(samples: &[Row]) -> Vec<String> {
    let width = samples.first().map_or(1, |row| row.cells.len());
    (1..=width).map(|number| format!("column{number}")).collect()
}

/// `descriptions` are the rows between the heading and the samples.
fn column(index: usize, heading: &str, descriptions: &[Row], samples: &[Row]) -> Column {
    let (name, unit) = split_unit(heading);
    let unit = unit.or_else(|| descriptions.iter().find_map(|row| unit_in_row(row, index)));
    let (numeric, others): (Vec<_>, Vec<_>) = filled_cells(index, samples).partition(|text| cell::looks_numeric(text));
    // `true` and `NaN` are numbers, unless they are few among other words.
    let is_text = numeric.len() < others.len() && numeric.iter().all(|text| text.starts_with(char::is_alphabetic));
    Column {
        heading: heading.into(),
        name: name.split_whitespace().collect::<Vec<_>>().join(" "),
        unit: unit.map(String::from),
        timing: None,
        elements: None,
        is_text,
        is_blank: numeric.is_empty() && others.is_empty(),
        seconds_per_unit: 1.0,
    }
}

fn unit_in_row(row: &Row, column: usize) -> Option<&str> {
    let cell = row.cells.get(column)?;
    let is_time_unit = |cell: &String| seconds_per(cell.trim_matches(['#', ' ', '[', ']', '(', ')'])).is_some();
    if is_remark(&row.cells[0]) && !row.cells.iter().any(is_time_unit) {
        return None;
    }
    let unit = if row.is_metadata() { cell.strip_prefix("Unit:")? } else { cell };
    let unit = unit.trim_start_matches("# ").trim().trim_matches(['[', ']', '(', ')']);
    if unit.is_empty() || unit == "-" { None } else { Some(unit) }
}

fn mark_array_columns(columns: &mut [Column], samples: &[Row]) {
    let mut next_free = columns.len();
    for (index, column) in columns.iter_mut().enumerate() {
        if !column.is_time()
            && let Some(length) = array_length(index, samples)
        {
            column.is_text = false;
            column.elements = Some(next_free..next_free + length);
            next_free += length;
        }
    }
}

/// How many numbers each cell of a column holds, if that is several and always the same.
fn array_length(column: usize, samples: &[Row]) -> Option<usize> {
    let cells = || filled_cells(column, samples);
    let length_of = |text: &str| cell::elements(text).map(|elements| elements.len());
    let first = cells().next().filter(|text| text.contains(' '))?;
    let length = length_of(first)?;
    let is_array =
        length >= 2 && cells().all(|text| length_of(text) == Some(length)) && !cells().all(cell::may_group_by_blanks);
    is_array.then_some(length)
}

fn date_column(columns: &[Column], first_sample: &Row) -> Option<DateColumn> {
    let is_time_of_day = |text: &str| text.contains(':') && matches!(cell::parse(text), Cell::Seconds(_));
    if !columns.iter().zip(&first_sample.cells).any(|(column, text)| column.is_time() && is_time_of_day(text)) {
        return None;
    }
    let index = columns.iter().position(|column| is_date_name(&column.name))?;
    Some(DateColumn { index, date: first_sample.cells.get(index)?.clone() })
}
