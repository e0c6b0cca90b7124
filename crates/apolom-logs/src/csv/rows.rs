//! The rows of a table, parsed a piece at a time and on every core.

use std::collections::VecDeque;
use std::io::Read;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Block, Labels, MISSING, Progress, Reading, Stream, is_missing};
use foldhash::HashMap;
use rayon::prelude::*;

use super::cell::{self, Cell, in_seconds};
use super::header::{Header, cells, records};
use super::{Input, unreadable};

const READ_BYTES: usize = 1 << 20;
const PIECE_BYTES: usize = 128 << 10;
const MAX_ROW_BYTES: usize = 16 << 20;

/// A problem, and how many lines into its piece it is.
type Fault = (u64, Diagnostic);

struct Parser {
    header: Arc<Header>,
    time: Option<usize>,
    /// For each column of the file, whether to decode it.
    is_wanted: Vec<bool>,
    columns: Vec<usize>,
    labels: Labels,
    has_several_clocks: bool,
}

struct Piece {
    block: Block,
    lines: u64,
}

impl Parser {
    fn piece(&self, text: &[u8]) -> std::result::Result<Piece, Fault> {
        let mut piece =
            Piece { block: Block { columns: vec![Vec::new(); self.columns.len()], ..Block::default() }, lines: 0 };
        let (mut row, mut known, mut at) = (vec![MISSING; self.is_wanted.len()], HashMap::default(), 0);
        let mut record = csv::ByteRecord::new();
        while at < text.len() {
            if let Some(length) = self.plain_row(&text[at..], &mut row, &known) {
                self.push(&row, &mut piece.block);
                (at, piece.lines) = (at + length, piece.lines + 1);
                continue;
            }
            // A file with one row that is not plain mostly has more, so the rest of the piece goes the careful way.
            let mut reader = records(&text[at..], self.header.separator);
            while reader.read_byte_record(&mut record).unwrap_or(false) {
                let start = at + record.position().map_or(0, |position| position.byte() as usize);
                let line = || lines_in(&text[..text.len() - text[start..].trim_ascii_start().len()]);
                if self.any_row(&record, &mut row, &mut known).map_err(|problem| (line(), problem))? {
                    piece.block.has_gaps |= self.columns.iter().any(|&column| is_missing(row[column]));
                    self.push(&row, &mut piece.block);
                }
                let end = at + reader.position().byte() as usize;
                let next = text.len() - text[end..].trim_ascii_start().len();
                if text[..next].ends_with(b"\n") && self.plain_row(&text[next..], &mut row, &known).is_some() {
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
    fn plain_row(&self, text: &[u8], row: &mut [f64], known: &HashMap<Vec<u8>, f64>) -> Option<usize> {
        let (header, mut at) = (&*self.header, 0);
        for (index, column) in header.columns.iter().enumerate() {
            if index > 0 {
                text.get(at).filter(|&&byte| byte == header.separator)?;
                at += 1;
            }
            let rest = &text[at..];
            if self.is_wanted[index] && !column.is_text && !header.has_decimal_comma {
                let (value, length) = fast_float2::parse_partial::<f64, _>(rest).ok()?;
                row[index] =
                    if column.seconds_per_unit == 1.0 { value } else { in_seconds(value, column.seconds_per_unit) };
                at += length;
                continue;
            }
            let length = memchr::memchr3(header.separator, b'\n', b'\r', rest).unwrap_or(rest.len());
            let cell = &rest[..length];
            if cell.first() == Some(&b'"') || length == 0 && header.separator == b' ' {
                return None;
            } else if self.is_wanted[index] {
                row[index] = if column.is_text {
                    *known.get(cell)?
                } else {
                    in_seconds(with_decimal_comma(cell)?, column.seconds_per_unit)
                };
            }
            at += length;
        }
        match &text[at..] {
            [b'\r', b'\n', ..] => Some(at + 2),
            [b'\n', ..] => Some(at + 1),
            _ => None,
        }
    }

    /// Says whether the record is a sample of this table.
    fn any_row(
        &self,
        record: &csv::ByteRecord,
        row: &mut [f64],
        known: &mut HashMap<Vec<u8>, f64>,
    ) -> std::result::Result<bool, Diagnostic> {
        let header = &*self.header;
        let cells: Vec<_> = cells(record, header.separator).collect();
        let is_remark = cells.first().is_some_and(|cell| cell.starts_with("# ") || cell == "#");
        if is_remark || cells.iter().all(|cell| cell.is_empty()) {
            return Ok(false);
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
            .help("the log may be cut short, or hold totals, remarks or unquoted decimal commas"));
        }
        for index in (0..row.len()).filter(|&index| self.is_wanted[index]) {
            row[index] = self.value(index, cells.get(index).map_or("", |cell| cell), known)?;
        }
        let has_samples = self.columns.iter().any(|&column| !is_missing(row[column]));
        match self.time.filter(|&time| is_missing(row[time])) {
            Some(_) if has_samples => {
                Err(Diagnostic::error("a row has samples but no time").help("fill in the time, or delete the row"))
            }
            untimed => Ok(untimed.is_none()),
        }
    }

    fn value(
        &self,
        index: usize,
        text: &str,
        known: &mut HashMap<Vec<u8>, f64>,
    ) -> std::result::Result<f64, Diagnostic> {
        let (header, column) = (&*self.header, &self.header.columns[index]);
        let problem = |what: &str| Diagnostic::error(format!("`{text}` in the column `{}` {what}", column.name));
        let two_marks = || {
            problem("has another decimal mark than the rest of the log")
                .help("use one mark, and no thousands separators")
        };
        Ok(match cell::parse(text) {
            Cell::Empty => MISSING,
            _ if column.is_text => {
                let code = self.labels.code(text).ok_or_else(|| problem("is one of over a million labels"))?;
                known.insert(text.into(), code);
                code
            }
            Cell::Number(_) if header.has_decimal_comma && cell::may_group_thousands(text, '.') => {
                return Err(two_marks());
            }
            Cell::CommaNumber(_) if !header.has_decimal_comma && cell::may_group_thousands(text, ',') => {
                return Err(two_marks());
            }
            Cell::Number(value) | Cell::CommaNumber(value) => in_seconds(value, column.seconds_per_unit),
            Cell::Seconds(seconds) => seconds,
            Cell::Date(day, seconds) if column.is_time => {
                let (first_day, first_seconds) = header.first_date.unwrap_or_default();
                (day - first_day) as f64 * 86_400.0 + (seconds - first_seconds)
            }
            _ if column.is_time => {
                return Err(problem("is not a time")
                    .help("write seconds, `0.1 sec`, hh:mm:ss, or a date as 2024-05-31 12:00:00"));
            }
            _ => {
                return Err(problem("is not a number")
                    .help("write NaN for an invalid sample, or leave the cell empty for none"));
            }
        })
    }
}

fn lines_in(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

fn with_decimal_comma(cell: &[u8]) -> Option<f64> {
    let mut buffer = [0; 40];
    let digits = buffer.get_mut(..cell.len()).filter(|_| !cell.contains(&b'.'))?;
    digits.iter_mut().zip(cell).for_each(|(digit, &byte)| *digit = if byte == b',' { b'.' } else { byte });
    fast_float2::parse(digits).ok()
}

/// Where the last whole row of `text` ends. A line break inside quotes ends none.
fn end_of_rows(text: &[u8]) -> Option<usize> {
    let (mut quotes, mut end) = (memchr::memchr_iter(b'"', text).count(), text.len());
    loop {
        let line_end =
            memchr::memrchr(b'\n', &text[..end]).or_else(|| memchr::memrchr(b'\r', &text[..end.saturating_sub(1)]))?;
        quotes -= memchr::memchr_iter(b'"', &text[line_end..end]).count();
        if quotes % 2 == 0 {
            return Some(line_end + 1);
        }
        end = line_end;
    }
}

pub struct Rows {
    file: String,
    input: Input,
    parser: Parser,
    buffer: Vec<u8>,
    filled: usize,
    to_skip: usize,
    line: u64,
    rows: u64,
    ready: VecDeque<Result<Block>>,
}

impl Rows {
    pub fn new(file: &str, input: Input, header: Arc<Header>, time: Option<usize>, reading: &Reading) -> Self {
        let mut is_wanted = vec![false; header.columns.len()];
        reading.columns.iter().chain(&time).for_each(|&column| is_wanted[column] = true);
        let has_several_clocks = header.columns.iter().filter(|column| column.is_time).count() > 1;
        let (to_skip, line) = (header.data_offset, header.data_line);
        let parser = Parser {
            header,
            time,
            is_wanted,
            columns: reading.columns.clone(),
            labels: reading.labels.clone(),
            has_several_clocks,
        };
        Self {
            file: file.into(),
            input,
            parser,
            buffer: Vec::new(),
            filled: 0,
            to_skip,
            line,
            rows: 0,
            ready: VecDeque::new(),
        }
    }

    /// Reads more text and parses its whole rows. At the end of the text, says why there is no more.
    fn advance(&mut self) -> Result<Option<Progress>> {
        self.buffer.resize(self.buffer.len().max(self.filled + READ_BYTES), 0);
        let count = match self.input.read(&mut self.buffer[self.filled..]) {
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => return Ok(Some(Progress::Waiting)),
            read => read.map_err(unreadable)?,
        };
        self.filled += count;
        let start = self.to_skip.min(self.filled);
        self.to_skip -= start;
        let text = &self.buffer[start..self.filled];
        let end = if count == 0 { text.len() } else { end_of_rows(text).unwrap_or(0) };
        if end == 0 && text.len() > MAX_ROW_BYTES {
            let message = format!("line {} is over the limit of {} MB", self.line, MAX_ROW_BYTES >> 20);
            return Diagnostic::error(message).help("look for a quote that is never closed").into();
        }
        let (mut pieces, mut rest) = (Vec::new(), &text[..end]);
        while !rest.is_empty() {
            let (piece, later) = rest.split_at(rest.get(..PIECE_BYTES).and_then(end_of_rows).unwrap_or(rest.len()));
            pieces.push(piece);
            rest = later;
        }
        for parsed in pieces.par_iter().map(|piece| self.parser.piece(piece)).collect::<Vec<_>>() {
            let place =
                |(lines, problem): Fault| problem.in_file(format!("{}:{}", self.file, self.line + lines)).into();
            let piece = parsed.map_err(place);
            self.line += piece.as_ref().map_or(0, |piece| piece.lines);
            self.ready.push_back(piece.map(|piece| piece.block));
        }
        self.buffer.copy_within(start + end..self.filled, 0);
        self.filled -= start + end;
        Ok((count == 0 && end == 0).then_some(Progress::Ended))
    }
}

impl Stream for Rows {
    fn read(&mut self, block: &mut Block) -> Result<Progress> {
        loop {
            match self.ready.pop_front().transpose()? {
                Some(ready) if ready.is_empty() => {}
                Some(ready) => {
                    *block = ready;
                    if self.parser.time.is_none() {
                        block.time.iter_mut().zip(self.rows..).for_each(|(time, row)| *time = row as f64);
                    }
                    self.rows += block.len() as u64;
                    return Ok(Progress::Rows);
                }
                None => {
                    if let Some(stop) = self.advance().map_err(|error| error.in_file(&self.file))? {
                        return Ok(stop);
                    }
                }
            }
        }
    }
}
