//! Making sense of the top of a table: its separator, its heading among titles and units, and its kinds of column.

use std::borrow::Cow;

use apolom_diag::{Diagnostic, Result};

use super::cell::{self, Cell, may_group_thousands, seconds_per};
use crate::Options;

const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];
const TIME_NAMES: [&str; 14] = [
    "time",
    "t",
    "tout",
    "times",
    "timestamp",
    "simtime",
    "simulationtime",
    "seconds",
    "rttout",
    "zeit",
    "temps",
    "tiempo",
    "tempo",
    "tijd",
];
/// Starts of the cells in the rows that the Simulation Data Inspector puts under the names.
const METADATA: [&str; 7] = ["Type:", "Unit:", "Interp:", "BlockPath:", "PortIndex:", "Enum:", "Fixdt:"];
const DATE_NAMES: [&str; 4] = ["date", "day", "datum", "fecha"];
/// What tools write in place of a number. A spreadsheet's errors, such as `#N/A`, are told by their first sign.
const NO_NUMBER: [&str; 6] = ["n/a", "na", "null", "none", "err", "error"];
const ROWS_SAMPLED: usize = 400;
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

struct Row {
    offset: usize,
    cells: Vec<String>,
}

impl Row {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn values(&self) -> usize {
        self.cells.iter().filter(|text| cell::parse(text).is_value()).count()
    }

    fn is_metadata(&self) -> bool {
        self.values() == 0 && self.cells.iter().any(|cell| METADATA.iter().any(|start| cell.starts_with(start)))
    }

    /// Whether a row of text between the heading and these rows cannot be a sample.
    fn describes(&self, data: &[Row]) -> bool {
        let mut filled = self.cells.iter().enumerate().filter(|(_, text)| !text.is_empty());
        let is_above_numbers =
            |index: usize| data.iter().filter_map(|row| row.cells.get(index)).any(|text| cell::parse(text).is_value());
        let is_word = |text: &str| !text.starts_with('#') && !NO_NUMBER.contains(&text.to_lowercase().as_str());
        self.is_metadata()
            || is_remark(&self.cells[0])
            || filled.clone().all(|(_, text)| text == "-" || text.starts_with(['[', '(']))
            || filled.any(|(index, text)| is_word(text) && is_above_numbers(index))
    }
}

pub fn records(text: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

pub fn is_remark(first_cell: &str) -> bool {
    first_cell.starts_with("# ") || first_cell == "#"
}

/// Without the blanks around it. Quotes that follow a blank were not taken for quotes yet.
fn bare(cell: &str) -> &str {
    let text = cell.trim();
    let quoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    quoted.filter(|_| !cell.starts_with('"')).map_or(text, str::trim)
}

/// Blanks only align columns, so a run of them is one separator.
pub fn cells(record: &csv::ByteRecord, separator: u8) -> impl Iterator<Item = Cow<'_, str>> {
    record.iter().filter(move |cell| separator != b' ' || !cell.is_empty()).map(|cell| {
        match String::from_utf8_lossy(cell) {
            Cow::Borrowed(text) => Cow::Borrowed(bare(text)),
            Cow::Owned(text) => Cow::Owned(bare(&text).into()),
        }
    })
}

fn rows(text: &[u8], separator: u8) -> Vec<Row> {
    let row = |record: csv::ByteRecord| Row {
        offset: record.position().map_or(0, |position| position.byte() as usize),
        cells: cells(&record, separator).map(Cow::into_owned).collect(),
    };
    records(text, separator)
        .byte_records()
        .map_while(|record| record.ok())
        .map(row)
        .filter(|row| row.filled() > 0)
        .take(ROWS_SAMPLED)
        .collect()
}

/// The commonest number of cells, and how many rows have it.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut widths: Vec<_> = rows.iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    widths.chunk_by(usize::eq).map(|same| (same.len(), same[0])).max().map_or((0, 0), |(count, width)| (width, count))
}

/// The separator that cuts the most rows alike. A decimal comma cuts them too, but seldom the heading.
fn choose_separator(text: &[u8]) -> u8 {
    if let Some(&[separator, ..]) = text.strip_prefix(b"sep=") {
        return separator;
    }
    let score = |&separator: &u8| {
        let rows = rows(text, separator);
        let (width, alike) = usual_width(&rows);
        let is_number = |row: &&Row| row.cells.len() == width && row.values() > 0;
        let has_heading = rows.iter().any(|row| row.cells.len() >= width && row.values() == 0);
        // Blanks also stand between the words of one text, so they separate only numbers.
        let mut numbers = rows.iter().filter(is_number).peekable();
        (
            width > 1 && (separator != b' ' || numbers.peek().is_some() && numbers.all(|row| row.values() == width)),
            has_heading,
            alike,
        )
    };
    SEPARATORS.into_iter().rev().max_by_key(score).filter(|separator| score(separator).0).unwrap_or(b',')
}

/// `speed [m/s]` is `speed` in `m/s`, but `v(1)` is an element.
fn split_unit(heading: &str) -> (&str, Option<&str>) {
    let bracketed = heading
        .strip_suffix([']', ')'])
        .and_then(|rest| rest.rfind(['[', '(']).map(|open| (&rest[..open], &rest[open + 1..])));
    match bracketed {
        Some((name, unit)) if !name.is_empty() && !unit.bytes().all(|byte| b"0123456789, ".contains(&byte)) => {
            let is_call = !name.ends_with([' ', '_']) && heading.ends_with(')') && !is_time_name(name);
            if is_call { (heading, None) } else { (name.trim_end_matches([' ', '_']), Some(unit)) }
        }
        _ => match heading.rsplit_once(['_', ' ', '/']) {
            Some((name, unit)) if is_time_name(name) && seconds_per(unit).is_some() => (name.trim_end(), Some(unit)),
            _ => (heading, None),
        },
    }
}

fn is_time_name(name: &str) -> bool {
    TIME_NAMES.contains(&name.to_lowercase().replace([' ', '_'], "").as_str())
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
        let index = self.columns.iter().position(|column| DATE_NAMES.contains(&column.name.to_lowercase().as_str()))?;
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

/// The row of names, if there is one, and the first row of samples.
fn find_heading(rows: &[Row], options: &Options) -> Option<(Option<usize>, usize)> {
    let width = usual_width(rows).0;
    let names_time = |cell: &String| {
        options.time.as_ref() == Some(cell) || is_time_name(split_unit(cell.trim_start_matches(['#', '%', ' '])).0)
    };
    let is_wide = |row: &Row| row.cells.len() >= width || row.cells.len() + 1 == width && row.filled() > 1;
    let could_head =
        |row: &Row| is_wide(row) && row.values() * 2 <= row.filled().saturating_sub(1) && !row.is_metadata();
    let fullest = rows.iter().map(Row::filled).max()?;
    let first_numbers =
        rows.iter().position(|row| row.values() * 2 > fullest && !row.cells[0].starts_with('#')).unwrap_or(rows.len());
    let above = || rows[..first_numbers].iter().enumerate().filter(|(_, row)| could_head(row));
    let by_time = above().find(|(_, row)| row.cells.iter().any(names_time) && (row.filled() > 1 || width == 1));
    let Some((heading, _)) = by_time.or_else(|| above().rev().max_by_key(|(_, row)| row.filled())) else {
        return (first_numbers < rows.len()).then_some((None, first_numbers));
    };
    // Units and other remarks come before the first number. A table of text alone has none.
    let below = &rows[heading + 1..];
    let numbers = below.iter().take(8).position(|row| row.values() > 0);
    let skipped = match numbers.filter(|_| by_time.is_some() || first_numbers < rows.len()) {
        Some(numbers) => below[..numbers].iter().take_while(|row| row.describes(&below[numbers..])).count(),
        None => below.iter().take_while(|row| row.is_metadata()).count(),
    };
    Some((Some(heading), heading + 1 + skipped))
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
        cell::parse(text).is_value() || text.trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit())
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
