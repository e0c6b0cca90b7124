//! What the top of a table says of its columns: their names, units and kinds.

use apolom_diag::{Diagnostic, Result};

use super::cell::{self, Cell, may_group_thousands, seconds_per};
use super::layout::{Row, choose_separator, find_heading, rows};
use super::names::{is_date_name, is_time_name, rank_as_time, split_unit};
use super::records::is_remark;
use crate::Options;

const MAX_COLUMNS: usize = 100_000;
/// Some 3,000 years in seconds, but 1973 in the milliseconds that loggers count.
const IMPLAUSIBLE_START: f64 = 1e11;

#[derive(Debug, Clone, Default)]
pub struct Column {
    /// As written, and without its unit.
    pub heading: String,
    pub name: String,
    pub unit: Option<String>,
    pub is_time: bool,
    pub is_text: bool,
    /// It is empty in the top of the table, which so does not show its kind.
    pub is_blank: bool,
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
    pub doubts: Vec<String>,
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
        if let Some(best) =
            clocks.iter().map(|&index| &self.columns[index].name).min_by_key(|name| (rank_as_time(name), *name == "T"))
        {
            // Only columns of one name are several clocks.
            let is_rival = |name: &String| !name.eq_ignore_ascii_case(best) || name == "T" && best != "T";
            let rivals: Vec<_> = clocks.extract_if(.., |index| is_rival(&self.columns[*index].name)).collect();
            self.doubts.extend(rivals.first().map(|&rival| {
                format!("`{best}` is taken for the time, and not `{}`; choose with --time", self.columns[rival].name)
            }));
        } else if options.time.is_none() && matches!(first(0), Some(Cell::Seconds(_) | Cell::Date(..))) {
            clocks.push(0);
        } else if options.time.is_none() {
            self.notes
                .push("no column is named like time, so rows are numbered; name the time column with --time".into());
        }
        for index in clocks {
            let column = &mut self.columns[index];
            (column.is_time, column.is_text) = (true, false);
            column.seconds_per_unit = seconds_per_unit(column, first(index))?;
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
                    .help("save the log with no thousands separators, or with commas between its cells")
                    .into()
            }
            None => Ok(self.separator == b';' && !has_points),
            Some(_) if commas().any(|text| !may_group_thousands(text, ',')) || has_semicolons && !has_points => {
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

fn seconds_per_unit(clock: &Column, first: Option<Cell>) -> Result<f64> {
    match (clock.unit.as_deref(), first) {
        (Some(unit), _) if let Some(seconds) = seconds_per(unit) => Ok(seconds),
        (Some(unit), _) if unit.starts_with(['h', 'H']) && unit.matches(':').count() == 1 => {
            Diagnostic::error(format!("the time column is in `{unit}`, which has no seconds"))
                .help("write the times as hh:mm:ss")
                .into()
        }
        // Such cells need no unit, so it is a zone or a format.
        (_, Some(Cell::Seconds(_) | Cell::Date(..))) => Ok(1.0),
        (Some(unit), _) => Diagnostic::error(format!("the time column has the unknown unit `{unit}`"))
            .help("use s, ms, us, ns, min, h or d")
            .into(),
        (None, Some(Cell::Number(start))) if start > IMPLAUSIBLE_START => {
            Diagnostic::error(format!("the time starts at {start}, which can hardly be seconds"))
                .help(format!("put the unit in the heading, as `{} [ms]`", clock.name))
                .into()
        }
        (None, _) => Ok(1.0),
    }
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
    let cells = || data.iter().filter_map(|row| row.cells.get(index)).filter(|text| !text.is_empty());
    // `true` and `NaN` are numbers, unless they are few among other words.
    let is_word = |text: &&String| text.starts_with(char::is_alphabetic);
    let (numeric, others): (Vec<_>, Vec<_>) = cells().partition(|text| cell::looks_numeric(text));
    Column {
        heading: heading.into(),
        name: name.split_whitespace().collect::<Vec<_>>().join(" "),
        unit: unit.map(String::from).or_else(|| below.iter().find_map(unit_in)),
        is_time: false,
        is_text: numeric.len() < others.len() && numeric.iter().all(is_word),
        is_blank: cells().next().is_none(),
        seconds_per_unit: 1.0,
    }
}
