//! The rows of a table, parsed a piece at a time and on every core.

use std::collections::VecDeque;
use std::io::Read;
use std::ops::Range;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Block, Progress, Stream};
use rayon::prelude::*;

use super::input::Input;
use super::label_cache::LabelCache;
use super::row_parser::{RowError, RowParser};
use crate::unreadable;

/// Reads start small, so that a short log does not pay for a large buffer, and double while they fill it.
const FIRST_READ_BYTES: usize = 64 << 10;
const READ_BYTES: usize = 1 << 20;
const PIECE_BYTES: usize = 128 << 10;
/// A piece of a wide table is larger, so that its block still has enough rows to be worth handing on.
const PIECE_BYTES_PER_COLUMN: usize = 192;
const MOST_PIECE_BYTES: usize = 8 << 20;
const MAX_ROW_BYTES: usize = 16 << 20;

/// The offset just past the last whole row of `text`, or `None` if it has none. A line break inside quotes does not end
/// a row.
fn end_of_rows(text: &[u8]) -> Option<usize> {
    let count_quotes = |text: &[u8]| memchr::memchr_iter(b'"', text).count();
    let mut quotes_before = count_quotes(text);
    let mut end = text.len();
    loop {
        let line_end =
            memchr::memrchr(b'\n', &text[..end]).or_else(|| memchr::memrchr(b'\r', &text[..end.saturating_sub(1)]))?;
        quotes_before -= count_quotes(&text[line_end..end]);
        if quotes_before % 2 == 0 {
            return Some(line_end + 1);
        }
        end = line_end;
    }
}

fn cut_into_pieces(mut rows: &[u8], piece_bytes: usize) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while !rows.is_empty() {
        let end = rows.get(..piece_bytes).and_then(end_of_rows).unwrap_or(rows.len());
        pieces.push(&rows[..end]);
        rows = &rows[end..];
    }
    pieces
}

pub struct CsvStream {
    file: String,
    input: Input,
    parser: RowParser,
    /// A cache for each of the pieces that are parsed at once.
    caches: Vec<LabelCache>,
    piece_bytes: usize,
    read_bytes: usize,
    buffer: Vec<u8>,
    /// How much of the buffer is text.
    filled: usize,
    header_bytes_left: usize,
    /// The first line that is not parsed yet.
    next_line: u64,
    rows_read: u64,
    parsed: VecDeque<Result<Block>>,
}

impl CsvStream {
    pub fn new(file: &str, input: Input, parser: RowParser) -> Self {
        Self {
            file: file.into(),
            input,
            header_bytes_left: parser.header.data_offset,
            next_line: parser.header.data_line,
            piece_bytes: (parser.header.columns.len() * PIECE_BYTES_PER_COLUMN).clamp(PIECE_BYTES, MOST_PIECE_BYTES),
            parser,
            caches: Vec::new(),
            read_bytes: FIRST_READ_BYTES,
            buffer: Vec::new(),
            filled: 0,
            rows_read: 0,
            parsed: VecDeque::new(),
        }
    }

    /// Reads more text and parses its whole rows. Returns `Waiting` or `Ended` if there is no more text, and `None` if
    /// the caller should go on.
    fn read_more(&mut self) -> Result<Option<Progress>> {
        self.buffer.resize(self.buffer.len().max(self.filled + self.read_bytes), 0);
        let count = match self.input.read(&mut self.buffer[self.filled..]) {
            Ok(count) => count,
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => return Ok(Some(Progress::Waiting)),
            Err(error) => return unreadable(error).into(),
        };
        if count >= self.read_bytes / 2 {
            self.read_bytes = (2 * self.read_bytes).min(READ_BYTES.max(2 * self.piece_bytes));
        }
        let has_ended = count == 0;
        self.filled += count;
        let start = self.header_bytes_left.min(self.filled);
        self.header_bytes_left -= start;

        let text = &self.buffer[start..self.filled];
        let whole_rows_length = end_of_rows(text).unwrap_or(0);
        let length = if has_ended { text.len() } else { whole_rows_length };
        if length == 0 && text.len() > MAX_ROW_BYTES {
            let message = format!("line {} is over the limit of {} MB", self.next_line, MAX_ROW_BYTES >> 20);
            return Diagnostic::error(message).help("look for a quote that is never closed").into();
        }
        if has_ended {
            self.parser.note_open_end(&text[whole_rows_length..]);
        }
        let end = start + length;
        self.parse_rows(start..end);
        self.buffer.copy_within(end..self.filled, 0);
        self.filled -= end;
        Ok((has_ended && length == 0).then_some(Progress::Ended))
    }

    fn parse_rows(&mut self, bytes: Range<usize>) {
        let pieces = cut_into_pieces(&self.buffer[bytes], self.piece_bytes);
        self.caches.resize_with(self.caches.len().max(pieces.len()), LabelCache::default);
        let results: Vec<_> = pieces
            .par_iter()
            .zip(&mut self.caches)
            .map(|(piece, cache)| self.parser.parse_piece(piece, cache))
            .collect();
        for result in results {
            match result {
                Ok(piece) => {
                    self.next_line += piece.lines;
                    self.parsed.push_back(Ok(piece.block));
                }
                Err(RowError { lines_before, problem }) => {
                    let place = format!("{}:{}", self.file, self.next_line + lines_before);
                    self.parsed.push_back(problem.in_file(place).into());
                }
            }
        }
    }
}

impl Stream for CsvStream {
    fn read(&mut self, block: &mut Block) -> Result<Progress> {
        loop {
            while let Some(parsed) = self.parsed.pop_front() {
                let parsed = parsed?;
                if parsed.is_empty() {
                    continue;
                }
                *block = parsed;
                if self.parser.time_column.is_none() {
                    for (time, row) in block.time.iter_mut().zip(self.rows_read..) {
                        *time = row as f64;
                    }
                }
                self.rows_read += block.len() as u64;
                return Ok(Progress::Rows);
            }
            if let Some(stop) = self.read_more().map_err(|error| error.in_file(&self.file))? {
                return Ok(stop);
            }
        }
    }
}
