//! What the top of a table says of its columns: their names, units and kinds.

use std::sync::atomic::AtomicBool;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::Timing;

use super::cell::{self, Cell, NOT_AVAILABLE, may_group_thousands, seconds_per};
use super::clocks::find_clocks;
use super::layout::{Row, choose_separator, find_heading, has_row_names, rows};
use super::names::{is_date_name, split_unit};
use super::records::is_remark;
use crate::{DecimalMark, Hints};

const MAX_COLUMNS: usize = 100_000;

#[derive(Debug, Clone, Default)]
pub struct Column {
    /// As written, and without its unit.
    pub heading: String,
    pub name: String,
    pub unit: Option<String>,
    /// Set for a column of time.
    pub timing: Option<Timing>,
    pub is_text: bool,
    /// It is empty in the top of the table, which so does not show its kind.
    pub is_blank: bool,
    /// Durations among its values are in seconds already. Plain numbers are in this unit.
    pub seconds_per_unit: f64,
    /// Where each cell holds an array: the columns that its elements get, which follow those of the file.
    pub elements: Option<std::ops::Range<usize>>,
}

impl Column {
    pub fn is_time(&self) -> bool {
        self.timing.is_some()
    }
}

#[derive(Debug, Default)]
pub struct Header {
    pub separator: u8,
    pub has_decimal_comma: bool,
    pub columns: Vec<Column>,
    /// The heading's cells, to know it again where two logs were joined.
    pub heading: Vec<String>,
    /// Where the rows start, in bytes and in lines.
    pub data_offset: usize,
    pub data_line: u64,
    pub has_rows: bool,
    /// Dates count from this one.
    pub first_date: Option<(i64, f64)>,
    /// Where the time is one of day: the column with the date, and the one date that it may hold.
    pub day: Option<(usize, String)>,
    pub notes: Vec<String>,
    /// How the time was chosen, if that was a guess.
    pub time_guess: Option<String>,
    pub time_format: Option<String>,
    /// What reading the rows has shown.
    pub has_not_available: AtomicBool,
    pub may_be_cut: AtomicBool,
}

impl Header {
    /// `is_whole` says that the text is the entire file, so its last line is complete.
    pub fn parse(text: &[u8], is_whole: bool, hints: &Hints) -> Result<Self> {
        let lines = &text[..memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)];
        if lines.is_empty() && text.len() >= super::HEAD_BYTES {
            return Diagnostic::error("the first line is over the limit of 1 MB for a row of names")
                .help("put each sample in a row, or log fewer signals to one file")
                .into();
        }
        let text = if is_whole { text } else { lines };
        let lines_above = hints.header_line.map_or(0, |line| line.get() - 1);
        let start = text.split_inclusive(|&byte| byte == b'\n').take(lines_above).map(<[u8]>::len).sum();
        let separator = hints.separator.map_or_else(|| choose_separator(&text[start..]), crate::Separator::byte);
        let mut rows = rows(&text[start..], separator);
        rows.retain(|row| !row.cells[0].starts_with("sep="));
        let (heading, first_row) = find_heading(&rows, hints).ok_or_else(|| {
            Diagnostic::error("the log holds no table").help("a log has a row of names, and then a row for each sample")
        })?;
        let data_offset = rows.get(first_row).map_or(text.len(), |row| start + row.offset);
        let mut data = rows.split_off(first_row);
        data.retain(|row| !row.cells[0].starts_with(';'));
        let (above, data) = (&rows[..], &data[..]);
        let unnamed =
            || (1..=data.first().map_or(1, |row| row.cells.len())).map(|number| format!("column{number}")).collect();
        let mut heading_cells: Vec<String> = heading.map_or_else(unnamed, |heading| above[heading].cells.clone());
        if heading_cells[0].starts_with(['#', '%', ';']) {
            heading_cells[0] = heading_cells[0][1..].trim().to_owned();
            heading_cells.retain(|cell| separator != b' ' || !cell.is_empty());
        }
        if heading.is_some_and(|heading| has_row_names(&above[heading], data, separator)) {
            heading_cells.insert(0, String::new());
        }
        if heading_cells.len() > MAX_COLUMNS {
            return Diagnostic::error(format!("the log is over the limit of {MAX_COLUMNS} columns"))
                .help("put each sample in a row")
                .into();
        }
        let below = heading.map_or(&[][..], |heading| &above[heading + 1..]);
        let columns =
            heading_cells.iter().enumerate().map(|(index, heading)| column(index, heading, below, data)).collect();
        let data_line = text[..data_offset].iter().filter(|&&byte| byte == b'\n').count() as u64 + 1;
        let mut header = Self {
            separator,
            columns,
            heading: heading_cells,
            data_offset,
            data_line,
            has_rows: !data.is_empty(),
            time_format: hints.time_format.clone(),
            ..Self::default()
        };
        find_clocks(&mut header, data, hints)?;
        header.find_arrays(data);
        header.day = data.first().and_then(|row| header.day_in(row));
        header.has_decimal_comma = match hints.decimal_mark {
            Some(mark) => mark == DecimalMark::Comma,
            None => header.decide_decimal_mark(data)?,
        };
        Ok(header)
    }

    /// What a cell of a column of time means.
    pub fn stamp(&self, text: &str) -> Cell {
        match &self.time_format {
            Some(format) if !text.is_empty() => super::dates::parse_as(text, format).unwrap_or(Cell::Text),
            _ => cell::parse(text),
        }
    }

    /// With those of the elements of arrays.
    pub fn width(&self) -> usize {
        let last_array = self.columns.iter().rev().find_map(|column| column.elements.as_ref());
        last_array.map_or(self.columns.len(), |elements| elements.end)
    }

    fn find_arrays(&mut self, data: &[Row]) {
        let mut next = self.columns.len();
        for (index, column) in self.columns.iter_mut().enumerate().filter(|(_, column)| !column.is_time()) {
            let cells = || filled_cells(index, data);
            let length = |text: &str| cell::elements(text).map(|elements| elements.len());
            let Some(count @ 2..) = cells().next().filter(|text| text.contains(' ')).and_then(length) else { continue };
            if cells().all(|text| length(text) == Some(count)) && !cells().all(cell::may_group_by_blanks) {
                column.is_text = false;
                column.elements = Some(next..next + count);
                next += count;
            }
        }
    }

    fn day_in(&self, row: &Row) -> Option<(usize, String)> {
        let mut cells = self.columns.iter().zip(&row.cells);
        cells.find(|(column, text)| {
            column.is_time() && text.contains(':') && matches!(cell::parse(text), Cell::Seconds(_))
        })?;
        let index = self.columns.iter().position(|column| is_date_name(&column.name))?;
        Some((index, row.cells.get(index)?.clone()))
    }

    fn decide_decimal_mark(&self, data: &[Row]) -> Result<bool> {
        let cells = || {
            data.iter()
                .flat_map(|row| row.cells.iter().zip(&self.columns))
                .filter(|(_, column)| !column.is_text)
                .map(|(text, _)| text)
        };
        let commas = || cells().filter(|text| matches!(cell::parse(text), Cell::CommaNumber(_)));
        let points = || cells().filter(|text| text.contains('.') && matches!(cell::parse(text), Cell::Number(_)));
        let has_points = points().next().is_some();
        let has_semicolons = self.separator == b';' && self.columns.len() > 1;
        match commas().next() {
            // Semicolons mostly come with decimal commas, and so with points between thousands.
            None if let Some(text) = points().next()
                && self.separator == b';'
                && points().all(|text| may_group_thousands(text, '.')) =>
            {
                Diagnostic::error(format!("the point in `{text}` could be a decimal mark or group thousands"))
                    .help(
                        "save the log with no thousands separators, or say that it has none with --decimal-mark point",
                    )
                    .into()
            }
            None => Ok(self.separator == b';' && !has_points),
            Some(_) if commas().any(|text| !may_group_thousands(text, ',')) || has_semicolons && !has_points => {
                Ok(true)
            }
            Some(text) => {
                Diagnostic::error(format!("the comma in `{text}` could be a decimal mark or group thousands"))
                    .help(
                        "save the log with no thousands separators, or say that it has none with --decimal-mark comma",
                    )
                    .into()
            }
        }
    }
}

pub fn filled_cells(column: usize, data: &[Row]) -> impl Iterator<Item = &str> {
    let cells = data.iter().filter_map(move |row| row.cells.get(column)).map(String::as_str);
    cells.filter(|&text| !text.is_empty() && text != NOT_AVAILABLE)
}

fn column(index: usize, heading: &str, below: &[Row], data: &[Row]) -> Column {
    let (name, unit) = split_unit(heading);
    let unit_in = |row: &Row| {
        let is_time_unit = |cell: &String| seconds_per(cell.trim_matches(['#', ' ', '[', ']', '(', ')'])).is_some();
        let cell = row.cells.get(index).filter(|_| !is_remark(&row.cells[0]) || row.cells.iter().any(is_time_unit))?;
        let unit = if row.is_metadata() { cell.strip_prefix("Unit:")? } else { cell };
        Some(unit.trim_start_matches("# ").trim().trim_matches(['[', ']', '(', ')']).to_owned())
            .filter(|unit| !unit.is_empty() && unit != "-")
    };
    let cells = || filled_cells(index, data);
    // `true` and `NaN` are numbers, unless they are few among other words.
    let is_word = |text: &&str| text.starts_with(char::is_alphabetic);
    let (numeric, others): (Vec<_>, Vec<_>) = cells().partition(|text| cell::looks_numeric(text));
    Column {
        heading: heading.into(),
        name: name.split_whitespace().collect::<Vec<_>>().join(" "),
        unit: unit.map(String::from).or_else(|| below.iter().find_map(unit_in)),
        timing: None,
        elements: None,
        is_text: numeric.len() < others.len() && numeric.iter().all(is_word),
        is_blank: cells().next().is_none(),
        seconds_per_unit: 1.0,
    }
}
