//! The rows of a table, parsed a piece at a time and on every core.

use std::collections::VecDeque;
use std::io::Read;

use apolom_diag::{Diagnostic, Result};
use apolom_trace::{Block, Progress, Stream};
use rayon::prelude::*;

use super::known::KnownLabels;
use super::piece::{Fault, Parser};
use super::{Input, unreadable};

const READ_BYTES: usize = 1 << 20;
const PIECE_BYTES: usize = 128 << 10;
const MAX_ROW_BYTES: usize = 16 << 20;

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
    /// One for each of the pieces that are parsed at once.
    known: Vec<KnownLabels>,
    buffer: Vec<u8>,
    filled: usize,
    to_skip: usize,
    line: u64,
    rows: u64,
    ready: VecDeque<Result<Block>>,
}

impl Rows {
    pub fn new(file: &str, input: Input, parser: Parser) -> Self {
        let (to_skip, line) = (parser.header.data_offset, parser.header.data_line);
        Self {
            file: file.into(),
            input,
            parser,
            known: Vec::new(),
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
        if count == 0 {
            self.parser.note_open_end(&text[end_of_rows(text).unwrap_or(0)..]);
        }
        let (mut pieces, mut rest) = (Vec::new(), &text[..end]);
        while !rest.is_empty() {
            let (piece, later) = rest.split_at(rest.get(..PIECE_BYTES).and_then(end_of_rows).unwrap_or(rest.len()));
            pieces.push(piece);
            rest = later;
        }
        self.known.resize_with(self.known.len().max(pieces.len()), KnownLabels::default);
        let parsed = pieces.par_iter().zip(&mut self.known).map(|(piece, known)| self.parser.piece(piece, known));
        for parsed in parsed.collect::<Vec<_>>() {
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
