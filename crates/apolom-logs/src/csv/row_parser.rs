//! Parsing a piece of text that holds whole rows: the quick way where it can, and otherwise with all checks.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use apolom_diag::{Diagnostic, plural};
use apolom_trace::{Block, Labels, MISSING, Reading, is_missing};

use super::cell::{self, Cell, NOT_AVAILABLE};
use super::header::{Column, DateColumn, Header};
use super::label_cache::LabelCache;
use super::plain_row::{self, Expected};
use super::quotes;
use super::records::{cells, count_lines, is_remark, records};
use crate::stamps::in_seconds;

pub struct RowParser {
    pub header: Arc<Header>,
    pub time_column: Option<usize>,
    /// What the quick parser expects in each column of the file.
    expected: Vec<Expected>,
    wanted_columns: Vec<usize>,
    labels: Labels,
    has_several_time_columns: bool,
}

pub struct ParsedPiece {
    pub block: Block,
    pub lines: u64,
}

pub struct RowError {
    /// How many lines of the piece come before the row.
    pub lines_before: u64,
    pub problem: Diagnostic,
}

impl RowParser {
    pub fn new(header: Arc<Header>, time_column: Option<usize>, reading: &Reading) -> Self {
        let mut is_wanted = vec![false; header.width()];
        for &column in reading.columns.iter().chain(&time_column) {
            is_wanted[column] = true;
        }
        Self {
            expected: Expected::for_columns(&header, &is_wanted),
            has_several_time_columns: header.columns_where(Column::is_time).len() > 1,
            header,
            time_column,
            wanted_columns: reading.columns.clone(),
            labels: reading.labels.clone(),
        }
    }

    /// Sets `may_be_cut` if the file may end inside a wanted cell. `last_line` is the text after the last whole row.
    pub fn note_open_end(&self, last_line: &[u8]) {
        let is_closed = last_line.trim_ascii().is_empty() || last_line.ends_with(b"\"") || last_line.ends_with(b"\r");
        let Some(Ok(record)) = records(last_line, self.header.separator).into_byte_records().next() else { return };
        let last_cell = cells(&record, self.header.separator).count().saturating_sub(1);
        if !is_closed && self.expected.get(last_cell).is_some_and(|&expected| expected != Expected::Unread) {
            self.header.may_be_cut.store(true, Relaxed);
        }
    }

    pub fn parse_piece(&self, text: &[u8], cache: &mut LabelCache) -> Result<ParsedPiece, RowError> {
        // The length of the text bounds the rows too, so that many blank lines do not reserve memory in every column.
        let most_rows = (count_lines(text) as usize).min(text.len() / self.expected.len()) + 1;
        let columns = self.wanted_columns.iter().map(|_| Vec::with_capacity(most_rows)).collect();
        let mut block = Block { time: Vec::with_capacity(most_rows), columns, ..Block::default() };
        let mut row = vec![MISSING; self.header.width()];
        let mut record = csv::ByteRecord::new();
        let mut lines = 0;
        let mut offset = 0;
        while offset < text.len() {
            if let Some(length) = self.parse_plain_row(&text[offset..], &mut row, cache) {
                self.push(&row, &mut block);
                lines += 1;
                offset += length;
            } else {
                let end = self.parse_until_plain_row(text, offset, &mut record, &mut row, &mut block, cache)?;
                lines += count_lines(&text[offset..end]);
                offset = end;
            }
        }
        Ok(ParsedPiece { block, lines })
    }

    #[inline(always)]
    fn parse_plain_row(&self, text: &[u8], row: &mut [f64], cache: &mut LabelCache) -> Option<usize> {
        plain_row::parse(text, self.header.separator, &self.expected, row, cache)
    }

    /// Parses rows from `offset` on with all checks. Returns where the next plain row starts, or else the end.
    // Kept out of the quick loop, which is the hot one.
    #[inline(never)]
    fn parse_until_plain_row(
        &self,
        text: &[u8],
        offset: usize,
        record: &mut csv::ByteRecord,
        row: &mut [f64],
        block: &mut Block,
        cache: &mut LabelCache,
    ) -> Result<usize, RowError> {
        let skip_whitespace = |from: usize| text.len() - text[from..].trim_ascii_start().len();
        let mut reader = records(&text[offset..], self.header.separator);
        while reader.read_byte_record(record).unwrap_or(false) {
            let start = offset + record.position().map_or(0, |position| position.byte() as usize);
            let end = offset + reader.position().byte() as usize;
            let raw = &text[start..end];
            let in_this_row =
                |problem| RowError { lines_before: count_lines(&text[..skip_whitespace(start)]), problem };
            let is_last = end == text.len();
            quotes::check(&self.header, raw, is_last).map_err(in_this_row)?;
            let is_sample = self.parse_record(record, raw, row, cache).map_err(in_this_row)?;
            if is_sample {
                block.has_gaps |= self.wanted_columns.iter().any(|&column| is_missing(row[column]));
                self.push(row, block);
            }
            let next = skip_whitespace(end);
            if text[..next].ends_with(b"\n") && self.parse_plain_row(&text[next..], row, cache).is_some() {
                return Ok(next);
            }
        }
        Ok(text.len())
    }

    #[inline]
    fn push(&self, row: &[f64], block: &mut Block) {
        block.time.push(self.time_column.map_or(0.0, |column| row[column]));
        for (values, &column) in block.columns.iter_mut().zip(&self.wanted_columns) {
            values.push(row[column]);
        }
    }

    /// Fills `row`, and says whether the record is a sample of this table. `raw` is the record as it is written.
    fn parse_record(
        &self,
        record: &csv::ByteRecord,
        raw: &[u8],
        row: &mut [f64],
        cache: &mut LabelCache,
    ) -> Result<bool, Diagnostic> {
        let cells: Vec<_> = cells(record, self.header.separator).collect();
        if self.is_blank_or_remark(&cells) {
            return Ok(false);
        }
        if is_remark(&cells[0]) && !raw.trim_ascii_start().starts_with(b"\"") {
            let message = format!("the row that starts `{:.60}` could be a sample or a remark", cells[0]);
            return Err(Diagnostic::error(message).help("put that cell in quotes, or delete the row"));
        }
        if cells.iter().eq(&self.header.heading) {
            return Err(Diagnostic::error("the heading comes again").help("keep one run to a log"));
        }
        self.check_width(&cells)?;
        self.check_date(&cells)?;
        for (index, (column, &expected)) in self.header.columns.iter().zip(&self.expected).enumerate() {
            if expected == Expected::Unread {
                continue;
            }
            let text = cells.get(index).map_or("", |cell| cell);
            match column.elements.clone() {
                Some(elements) => parse_array(column, text, &mut row[elements])?,
                None => row[index] = self.parse_cell(column, text, cache)?,
            }
        }
        let lacks_time = self.time_column.is_some_and(|column| is_missing(row[column]));
        if lacks_time && self.wanted_columns.iter().any(|&column| !is_missing(row[column])) {
            return Err(Diagnostic::error("a row has samples but no time").help("fill in the time, or delete the row"));
        }
        Ok(!lacks_time)
    }

    fn is_blank_or_remark(&self, cells: &[Cow<str>]) -> bool {
        if cells.iter().all(|cell| cell.is_empty()) {
            return true;
        }
        let columns = &self.header.columns;
        let has_value = |cells: &[Cow<str>]| cells.iter().any(|text| cell::parse(text).is_value());
        if is_remark(&cells[0]) {
            // In a column of text, a label may begin as a remark does.
            let may_be_sample = columns[0].is_text && cells.len() == columns.len() && has_value(&cells[1..]);
            return !may_be_sample;
        }
        // Between semicolons, a remark that starts with one looks like a short row of text without a time.
        self.header.separator == b';'
            && cells[0].is_empty()
            && cells.len() < columns.len()
            && !self.has_several_time_columns
            && !has_value(cells)
    }

    fn check_width(&self, cells: &[Cow<str>]) -> Result<(), Diagnostic> {
        let columns = &self.header.columns;
        let named = columns.iter().rposition(|column| !column.name.is_empty()).map_or(0, |last| last + 1);
        let is_too_long = cells.iter().skip(columns.len()).any(|cell| !cell.is_empty());
        let is_too_short = cells.len() < named && !self.has_several_time_columns;
        if is_too_long || is_too_short {
            let message = format!("a row has {}, but the heading has {named}", plural(cells.len(), "cell"));
            return Err(Diagnostic::error(message)
                .help("the log may be cut short, or hold totals, remarks or unquoted decimal commas")
                .help("if the heading is not that, pass --header-line or --separator"));
        }
        Ok(())
    }

    fn check_date(&self, cells: &[Cow<str>]) -> Result<(), Diagnostic> {
        if let Some(DateColumn { index, date }) = &self.header.date_column
            && let Some(other) = cells.get(*index)
            && !other.is_empty()
            && other != date
        {
            let message = format!("the date changes from `{date}` to `{other}`, and the time column has none");
            return Err(Diagnostic::error(message).help("put both in one column, as 2024-05-31 12:00:00"));
        }
        Ok(())
    }

    fn parse_cell(&self, column: &Column, text: &str, cache: &mut LabelCache) -> Result<f64, Diagnostic> {
        let cell = if column.is_time() { self.header.parse_stamp(text) } else { cell::parse(text) };
        if cell == Cell::Empty {
            Ok(MISSING)
        } else if text == NOT_AVAILABLE && !column.is_text {
            self.header.has_not_available.store(true, Relaxed);
            Ok(MISSING)
        } else if let Cell::Number(value) = cell
            && value.is_nan()
        {
            Ok(value)
        } else if column.is_text {
            self.code_of_label(column, text, cache)
        } else {
            self.number_in(cell, column, text)
        }
    }

    fn code_of_label(&self, column: &Column, text: &str, cache: &mut LabelCache) -> Result<f64, Diagnostic> {
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(bad_cell(column, text, "is not UTF-8 text")
                .help("save the log with the encoding UTF-8; in Excel, as CSV UTF-8"));
        }
        let code = self.labels.code(text).ok_or_else(|| bad_cell(column, text, "is one of over a million labels"))?;
        if !is_remark(text) {
            cache.insert(text, code);
        }
        Ok(code)
    }

    fn number_in(&self, cell: Cell, column: &Column, text: &str) -> Result<f64, Diagnostic> {
        let header = &*self.header;
        let two_marks = || {
            bad_cell(column, text, "has another decimal mark than the rest of the log")
                .help("use one mark, and no thousands separators")
        };
        match cell {
            Cell::Number(_) if header.has_decimal_comma && cell::may_group_thousands(text, '.') => Err(two_marks()),
            Cell::CommaNumber(_) if !header.has_decimal_comma && cell::may_group_thousands(text, ',') => {
                Err(two_marks())
            }
            Cell::Number(value) | Cell::CommaNumber(value) => Ok(in_seconds(value, column.seconds_per_unit)),
            Cell::Seconds(seconds) if column.is_time() || !cell::may_be_ratio(text) => Ok(seconds),
            Cell::Date(moment) if column.is_time() => Ok(moment.seconds_since(header.first_date.unwrap_or_default())),
            Cell::Empty | Cell::Text if column.is_time() => Err(bad_cell(column, text, "is not a time")
                .help("write seconds, `0.1 sec`, hh:mm:ss, or a date as 2024-05-31 12:00:00")
                .help("for other dates, pass their format, as in --time-format '%d/%m/%Y %H:%M:%S'")
                .help("a format must match the whole cell; `%.f` after `%S` takes fractions of a second")),
            Cell::Empty | Cell::Text | Cell::Seconds(_) | Cell::Date(_) => {
                Err(bad_cell(column, text, "is not a number")
                    .help("write NaN for an invalid sample, or leave the cell empty for none"))
            }
        }
    }
}

fn parse_array(column: &Column, text: &str, elements: &mut [f64]) -> Result<(), Diagnostic> {
    match cell::elements(text) {
        Some(values) if values.is_empty() => elements.fill(MISSING),
        Some(values) if values.len() == elements.len() => elements.copy_from_slice(&values),
        _ => {
            let problem = bad_cell(column, text, &format!("is not {} numbers", elements.len()));
            return Err(problem.help("give every sample of an array the same length"));
        }
    }
    Ok(())
}

fn bad_cell(column: &Column, text: &str, complaint: &str) -> Diagnostic {
    Diagnostic::error(format!("`{text:.60}` in the column `{}` {complaint}", column.name))
}
