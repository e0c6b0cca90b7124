//! Parsing one piece of text that holds whole rows.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use apolom_diag::Diagnostic;
use apolom_trace::{Block, Labels, MISSING, Reading, is_missing};

use super::cell::{self, Cell, NOT_AVAILABLE};
use super::header::{Column, Header};
use super::known::KnownLabels;
use super::quotes;
use super::records::{cells, is_remark, records};
use crate::stamps::in_seconds;

/// A problem, and how many lines into its piece it is.
pub type Fault = (u64, Diagnostic);

/// What a column mostly holds. Some numbers have seconds for each of their units.
#[derive(Clone, Copy, PartialEq)]
enum Plain {
    Unread,
    Label,
    Number,
    Duration(f64),
    CommaNumber(f64),
    /// Nothing that the quick way could read.
    Other,
}

pub struct Parser {
    pub header: Arc<Header>,
    pub time: Option<usize>,
    /// For each column of the file.
    plain: Vec<Plain>,
    columns: Vec<usize>,
    labels: Labels,
    has_several_clocks: bool,
}

pub struct Piece {
    pub block: Block,
    pub lines: u64,
}

impl Parser {
    pub fn new(header: Arc<Header>, time: Option<usize>, reading: &Reading) -> Self {
        let mut is_wanted = vec![false; header.width()];
        reading.columns.iter().chain(&time).for_each(|&column| is_wanted[column] = true);
        let has_several_clocks = header.columns.iter().filter(|column| column.is_time()).count() > 1;
        let plain = |(index, column): (usize, &Column)| match column.seconds_per_unit {
            _ if column.elements.clone().is_some_and(|mut elements| elements.any(|element| is_wanted[element])) => {
                Plain::Other
            }
            _ if !is_wanted[index] => Plain::Unread,
            _ if column.is_time() && header.time_format.is_some() => Plain::Other,
            _ if column.is_text => Plain::Label,
            unit if header.has_decimal_comma => Plain::CommaNumber(unit),
            1.0 => Plain::Number,
            unit => Plain::Duration(unit),
        };
        let plain = header.columns.iter().enumerate().map(plain).collect();
        let (columns, labels) = (reading.columns.clone(), reading.labels.clone());
        Self { header, time, plain, columns, labels, has_several_clocks }
    }

    /// `last_line` ends the file, and has no line end. That matters if its last cell is read.
    pub fn note_open_end(&self, last_line: &[u8]) {
        let is_closed = last_line.trim_ascii().is_empty() || last_line.ends_with(b"\"") || last_line.ends_with(b"\r");
        let Some(Ok(record)) = records(last_line, self.header.separator).into_byte_records().next() else { return };
        let last_cell = cells(&record, self.header.separator).count().saturating_sub(1);
        if !is_closed && self.plain.get(last_cell).is_some_and(|&plain| plain != Plain::Unread) {
            self.header.may_be_cut.store(true, Relaxed);
        }
    }

    pub fn piece(&self, text: &[u8], known: &mut KnownLabels) -> Result<Piece, Fault> {
        // Blank lines must not make room for every column.
        let rows = (lines_in(text) as usize).min(text.len() / self.plain.len()) + 1;
        let columns = self.columns.iter().map(|_| Vec::with_capacity(rows)).collect();
        let mut piece =
            Piece { block: Block { time: Vec::with_capacity(rows), columns, ..Block::default() }, lines: 0 };
        let (mut row, mut at) = (vec![MISSING; self.header.width()], 0);
        let mut record = csv::ByteRecord::new();
        while at < text.len() {
            if let Some(length) = self.plain_row(&text[at..], &mut row, known) {
                self.push(&row, &mut piece.block);
                (at, piece.lines) = (at + length, piece.lines + 1);
                continue;
            }
            // A file with one row that is not plain mostly has more, so the rest of the piece goes the careful way.
            let mut reader = records(&text[at..], self.header.separator);
            while reader.read_byte_record(&mut record).unwrap_or(false) {
                let start = at + record.position().map_or(0, |position| position.byte() as usize);
                let line = || lines_in(&text[..text.len() - text[start..].trim_ascii_start().len()]);
                let end = at + reader.position().byte() as usize;
                let checked = quotes::check(&self.header, &text[start..end], end == text.len());
                let is_quoted = text[start..end].trim_ascii_start().starts_with(b"\"");
                let is_sample = checked.and_then(|()| self.any_row(&record, is_quoted, &mut row, known));
                if is_sample.map_err(|problem| (line(), problem))? {
                    piece.block.has_gaps |= self.columns.iter().any(|&column| is_missing(row[column]));
                    self.push(&row, &mut piece.block);
                }
                let next = text.len() - text[end..].trim_ascii_start().len();
                if text[..next].ends_with(b"\n") && self.plain_row(&text[next..], &mut row, known).is_some() {
                    (piece.lines, at) = (piece.lines + lines_in(&text[at..next]), next);
                    break;
                }
            }
            if reader.is_done() {
                (piece.lines, at) = (piece.lines + lines_in(&text[at..]), text.len());
            }
        }
        Ok(piece)
    }

    #[inline]
    fn push(&self, row: &[f64], block: &mut Block) {
        block.time.push(self.time.map_or(0.0, |time| row[time]));
        block.columns.iter_mut().zip(&self.columns).for_each(|(values, &column)| values.push(row[column]));
    }

    /// The length of a row that has a plain number, or a label seen before, in every cell that is wanted.
    #[inline(always)]
    fn plain_row(&self, text: &[u8], row: &mut [f64], known: &mut KnownLabels) -> Option<usize> {
        let (separator, mut rest) = (self.header.separator, text);
        for (index, (&plain, value)) in self.plain.iter().zip(row).enumerate() {
            if index > 0 {
                rest = rest.strip_prefix(&[separator])?;
            }
            let length;
            (*value, length) = match plain {
                Plain::Number => fast_float2::parse_partial(rest).ok()?,
                Plain::Duration(unit) => {
                    fast_float2::parse_partial(rest).ok().map(|(value, length)| (in_seconds(value, unit), length))?
                }
                Plain::Other => return None,
                Plain::Label => known.find(rest, separator)?,
                Plain::Unread => (MISSING, unquoted_cell(rest, separator)?.len()),
                Plain::CommaNumber(unit) => {
                    let cell = unquoted_cell(rest, separator)?;
                    (in_seconds(with_decimal_comma(cell)?, unit), cell.len())
                }
            };
            rest = &rest[length..];
        }
        match rest {
            [b'\r', b'\n', later @ ..] | [b'\n', later @ ..] => Some(text.len() - later.len()),
            _ => None,
        }
    }

    /// Says whether the record is a sample of this table. `is_quoted` speaks of its first cell.
    fn any_row(
        &self,
        record: &csv::ByteRecord,
        is_quoted: bool,
        row: &mut [f64],
        known: &mut KnownLabels,
    ) -> Result<bool, Diagnostic> {
        let header = &*self.header;
        let cells: Vec<_> = cells(record, header.separator).collect();
        // In a column of text, a label may begin as a remark does.
        let is_sample = || {
            header.columns[0].is_text
                && cells.len() == header.columns.len()
                && cells[1..].iter().any(|text| cell::parse(text).is_value())
        };
        if cells.first().is_some_and(|cell| is_remark(cell) && !is_sample()) || cells.iter().all(|cell| cell.is_empty())
        {
            return Ok(false);
        }
        // Between semicolons, a remark that starts with one looks like a short row of text without a time.
        let has_no_value = || !cells.iter().any(|text| cell::parse(text).is_value());
        if header.separator == b';'
            && cells[0].is_empty()
            && cells.len() < header.columns.len()
            && !self.has_several_clocks
            && has_no_value()
        {
            return Ok(false);
        }
        if is_remark(&cells[0]) && !is_quoted {
            return Err(Diagnostic::error(format!(
                "the row that starts `{:.60}` could be a sample or a remark",
                cells[0]
            ))
            .help("put that cell in quotes, or delete the row"));
        }
        if cells.iter().eq(&header.heading) {
            return Err(Diagnostic::error("the heading comes again").help("keep one run to a log"));
        }
        let named = header.columns.iter().rposition(|column| !column.name.is_empty()).map_or(0, |last| last + 1);
        if cells.iter().skip(header.columns.len()).any(|cell| !cell.is_empty())
            || cells.len() < named && !self.has_several_clocks
        {
            return Err(Diagnostic::error(format!(
                "a row has {}, but the heading has {named}",
                apolom_diag::plural(cells.len(), "cell")
            ))
            .help("the log may be cut short, or hold totals, remarks or unquoted decimal commas")
            .help("if the heading is not that, pass --header-line or --separator"));
        }
        if let Some((index, day)) = &header.day
            && let Some(other) = cells.get(*index).filter(|cell| !cell.is_empty() && *cell != day)
        {
            return Err(Diagnostic::error(format!(
                "the date changes from `{day}` to `{other}`, and the time column has none"
            ))
            .help("put both in one column, as 2024-05-31 12:00:00"));
        }
        for index in (0..self.plain.len()).filter(|&index| self.plain[index] != Plain::Unread) {
            let text = cells.get(index).map_or("", |cell| cell);
            match header.columns[index].elements.clone() {
                Some(elements) => read_array(&header.columns[index], text, &mut row[elements])?,
                None => row[index] = self.value(index, text, known)?,
            }
        }
        let has_samples = self.columns.iter().any(|&column| !is_missing(row[column]));
        match self.time.filter(|&time| is_missing(row[time])) {
            Some(_) if has_samples => {
                Err(Diagnostic::error("a row has samples but no time").help("fill in the time, or delete the row"))
            }
            untimed => Ok(untimed.is_none()),
        }
    }

    fn value(&self, index: usize, text: &str, known: &mut KnownLabels) -> Result<f64, Diagnostic> {
        let (header, column) = (&*self.header, &self.header.columns[index]);
        let problem = |what: &str| Diagnostic::error(format!("`{text:.60}` in the column `{}` {what}", column.name));
        let two_marks = || {
            problem("has another decimal mark than the rest of the log")
                .help("use one mark, and no thousands separators")
        };
        Ok(match if column.is_time() { header.stamp(text) } else { cell::parse(text) } {
            Cell::Empty => MISSING,
            _ if text == NOT_AVAILABLE && !column.is_text => {
                header.has_not_available.store(true, Relaxed);
                MISSING
            }
            Cell::Number(value) if value.is_nan() => value,
            _ if column.is_text && text.contains(char::REPLACEMENT_CHARACTER) => {
                return Err(
                    problem("is not UTF-8 text").help("save the log with the encoding UTF-8; in Excel, as CSV UTF-8")
                );
            }
            _ if column.is_text => {
                let code = self.labels.code(text).ok_or_else(|| problem("is one of over a million labels"))?;
                if !is_remark(text) {
                    known.insert(text, code);
                }
                code
            }
            Cell::Number(_) if header.has_decimal_comma && cell::may_group_thousands(text, '.') => {
                return Err(two_marks());
            }
            Cell::CommaNumber(_) if !header.has_decimal_comma && cell::may_group_thousands(text, ',') => {
                return Err(two_marks());
            }
            Cell::Number(value) | Cell::CommaNumber(value) => in_seconds(value, column.seconds_per_unit),
            Cell::Seconds(seconds) if column.is_time() || !cell::may_be_ratio(text) => seconds,
            Cell::Date(day, seconds) if column.is_time() => {
                let (first_day, first_seconds) = header.first_date.unwrap_or_default();
                (day - first_day) as f64 * 86_400.0 + (seconds - first_seconds)
            }
            _ if column.is_time() => {
                return Err(problem("is not a time")
                    .help("write seconds, `0.1 sec`, hh:mm:ss, or a date as 2024-05-31 12:00:00")
                    .help("for other dates, pass their format, as in --time-format '%d/%m/%Y %H:%M:%S'")
                    .help("a format must match the whole cell; `%.f` after `%S` takes fractions of a second"));
            }
            _ => {
                return Err(problem("is not a number")
                    .help("write NaN for an invalid sample, or leave the cell empty for none"));
            }
        })
    }
}

fn read_array(column: &Column, text: &str, elements: &mut [f64]) -> Result<(), Diagnostic> {
    match cell::elements(text) {
        Some(values) if values.is_empty() => elements.fill(MISSING),
        Some(values) if values.len() == elements.len() => elements.copy_from_slice(&values),
        _ => {
            let message = format!("`{text:.60}` in the column `{}` is not {} numbers", column.name, elements.len());
            return Err(Diagnostic::error(message).help("give every sample of an array the same length"));
        }
    }
    Ok(())
}

fn lines_in(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

fn unquoted_cell(text: &[u8], separator: u8) -> Option<&[u8]> {
    let cell = &text[..memchr::memchr3(separator, b'\n', b'\r', text)?];
    cell.first().map_or(separator != b' ', |first| !matches!(first, b'"' | b'#' | b';')).then_some(cell)
}

fn with_decimal_comma(cell: &[u8]) -> Option<f64> {
    let mut buffer = [0; 40];
    let digits = buffer.get_mut(..cell.len()).filter(|_| !cell.contains(&b'.'))?;
    digits.iter_mut().zip(cell).for_each(|(digit, &byte)| *digit = if byte == b',' { b'.' } else { byte });
    fast_float2::parse(digits).ok()
}
