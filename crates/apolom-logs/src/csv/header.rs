//! What the top of a table says of its columns: their names, units and kinds.

use apolom_diag::{Diagnostic, Result};

use super::cell::{self, Cell, may_group_thousands, seconds_per};
use super::layout::{Row, choose_separator, find_heading, rows};
use super::names::{is_date_name, is_time_name, split_unit};
use crate::Options;

const MAX_COLUMNS: usize = 100_000;

#[derive(Debug, Clone, Default)]
pub struct Column {
    /// As written, and without its unit.
    pub heading: String,
    pub name: String,
    pub unit: Option<String>,
    pub is_time: bool,
    pub is_text: bool,
    /// Durations among its values are in seconds already. Plain numbers are in this unit.
    pub seconds_per_unit: f64,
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
}

impl Header {
    /// `is_whole` says that the text is the entire file, so its last line is complete.
    pub fn parse(text: &[u8], is_whole: bool, options: &Options) -> Result<Self> {
        let lines = &text[..memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)];
        if lines.is_empty() && text.len() >= super::HEAD_BYTES {
            return Diagnostic::error("the first line is over the limit of 1 MB for a row of names")
                .help("put each sample in a row, or log fewer signals to one file")
                .into();
        }
        let text = if is_whole { text } else { lines };
        let separator = choose_separator(text);
        let mut rows = rows(text, separator);
        rows.retain(|row| !row.cells[0].starts_with("sep="));
        let (heading, first_row) = find_heading(&rows, options).ok_or_else(|| {
            Diagnostic::error("the log holds no table").help("a log has a row of names, and then a row for each sample")
        })?;
        let data_offset = rows.get(first_row).map_or(text.len(), |row| row.offset);
        let (above, data) = rows.split_at(first_row);
        let unnamed = || (1..=data[0].cells.len()).map(|number| format!("column{number}")).collect();
        let mut heading_cells: Vec<String> = heading.map_or_else(unnamed, |heading| above[heading].cells.clone());
        if heading_cells[0].starts_with(['#', '%']) {
            heading_cells[0] = heading_cells[0][1..].trim().to_owned();
            heading_cells.retain(|cell| separator != b' ' || !cell.is_empty());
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
            ..Self::default()
        };
        header.find_time(data, options)?;
        header.day = data.first().and_then(|row| header.day_in(row));
        header.has_decimal_comma = header.decide_decimal_mark(data)?;
        Ok(header)
    }

    fn find_time(&mut self, data: &[Row], options: &Options) -> Result<()> {
        let first = |index: usize| {
            data.iter()
                .filter_map(|row| row.cells.get(index))
                .map(|text| cell::parse(text))
                .find(|cell| *cell != Cell::Empty)
        };
        let named = |is_wanted: &dyn Fn(&Column) -> bool| {
            (0..self.columns.len()).filter(|&index| is_wanted(&self.columns[index])).collect::<Vec<_>>()
        };
        let mut clocks = match &options.time {
            Some(name) if name == "none" => Vec::new(),
            Some(name) => {
                let found = named(&|column| column.name == *name || column.heading == *name);
                if found.is_empty() {
                    let names = self.columns.iter().map(|column| column.name.as_str());
                    return Diagnostic::error(format!("--time names `{name}`, which is no column"))
                        .suggest(name, names)
                        .into();
                }
                found
            }
            // A capital T is more often a temperature or a period, unless it comes first.
            None => named(&|column| is_time_name(&column.name) && (column.name != "T" || self.columns[0].name == "T")),
        };
        if let Some(&best) = clocks.iter().min_by_key(|&&index| self.columns[index].name.len() == 1) {
            // Only columns of one name are several clocks.
            clocks.retain(|&index| self.columns[index].name.eq_ignore_ascii_case(&self.columns[best].name));
        } else if options.time.is_none() && matches!(first(0), Some(Cell::Seconds(_) | Cell::Date(..))) {
            clocks.push(0);
        } else if options.time.is_none() {
            self.notes
                .push("no column is named like time, so rows are numbered; name the time column with --time".into());
        }
        for index in clocks {
            let column = &mut self.columns[index];
            (column.is_time, column.is_text) = (true, false);
            column.seconds_per_unit = column.unit.as_deref().map_or(Some(1.0), seconds_per).ok_or_else(|| {
                Diagnostic::error(format!(
                    "the time column has the unknown unit `{}`",
                    column.unit.as_deref().unwrap_or_default()
                ))
                .help("use s, ms, us, ns, min, h or d")
            })?;
            if let Some(Cell::Date(day, seconds)) = first(index) {
                self.first_date.get_or_insert((day, seconds));
            }
        }
        Ok(())
    }

    fn day_in(&self, row: &Row) -> Option<(usize, String)> {
        let mut cells = self.columns.iter().zip(&row.cells);
        cells.find(|(column, text)| {
            column.is_time && text.contains(':') && matches!(cell::parse(text), Cell::Seconds(_))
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
        let has_points = cells().any(|text| text.contains('.') && matches!(cell::parse(text), Cell::Number(_)));
        match commas().next() {
            None => Ok(self.separator == b';' && !has_points),
            Some(_)
                if commas().any(|text| !may_group_thousands(text, ',')) || self.separator == b';' && !has_points =>
            {
                Ok(true)
            }
            Some(text) => {
                Diagnostic::error(format!("the comma in `{text}` could be a decimal mark or group thousands"))
                    .help("save the log with no thousands separators")
                    .into()
            }
        }
    }
}

fn column(index: usize, heading: &str, below: &[Row], data: &[Row]) -> Column {
    let (name, unit) = split_unit(heading);
    let unit_in = |row: &Row| {
        let cell = row.cells.get(index)?;
        let unit = if row.is_metadata() { cell.strip_prefix("Unit:")? } else { cell };
        Some(unit.trim().trim_matches(['[', ']', '(', ')']).to_owned()).filter(|unit| !unit.is_empty() && unit != "-")
    };
    let cells = || data.iter().filter_map(|row| row.cells.get(index)).filter(|text| !text.is_empty());
    // `true` and `NaN` are numbers, unless they are few among other words.
    let is_word = |text: &&String| text.starts_with(char::is_alphabetic);
    let looks_numeric = |text: &String| {
        let is_mistyped = text.trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit());
        cell::parse(text).is_value() || is_mistyped && !is_date_name(name)
    };
    let (numeric, others): (Vec<_>, Vec<_>) = cells().partition(|text| looks_numeric(text));
    Column {
        heading: heading.into(),
        name: name.split_whitespace().collect::<Vec<_>>().join(" "),
        unit: unit.map(String::from).or_else(|| below.iter().find_map(unit_in)),
        is_time: false,
        is_text: numeric.len() < others.len() && numeric.iter().all(is_word),
        seconds_per_unit: 1.0,
    }
}
