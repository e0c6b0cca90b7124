//! The quick way to parse a row: straight from the bytes, where each wanted cell is a plain number or a known label.

use apolom_trace::MISSING;

use super::header::{Column, Header};
use super::label_cache::LabelCache;
use crate::stamps::in_seconds;

/// What the quick way expects in the cells of a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    /// The column is not wanted.
    Unread,
    Label,
    Number,
    Duration {
        seconds_per_unit: f64,
    },
    CommaNumber {
        seconds_per_unit: f64,
    },
    /// The cells hold arrays or dates in the user's format, so every row needs the full parser.
    NotPlain,
}

impl Expected {
    /// What to expect in each column of the file. `is_wanted` also covers the columns that the elements of arrays get.
    pub fn for_columns(header: &Header, is_wanted: &[bool]) -> Vec<Self> {
        let expected = |(index, column): (usize, &Column)| {
            let seconds_per_unit = column.seconds_per_unit;
            let is_wanted_array = column.elements.clone().is_some_and(|elements| is_wanted[elements].contains(&true));
            if is_wanted_array {
                Self::NotPlain
            } else if !is_wanted[index] {
                Self::Unread
            } else if column.is_time() && header.time_format.is_some() {
                Self::NotPlain
            } else if column.is_text {
                Self::Label
            } else if header.has_decimal_comma {
                Self::CommaNumber { seconds_per_unit }
            } else if seconds_per_unit == 1.0 {
                Self::Number
            } else {
                Self::Duration { seconds_per_unit }
            }
        };
        header.columns.iter().enumerate().map(expected).collect()
    }

    /// The value and the length of the cell that `text` starts with. `None` if the cell needs the full parser.
    #[inline(always)]
    fn parse_cell(self, text: &[u8], separator: u8, cache: &mut LabelCache) -> Option<(f64, usize)> {
        match self {
            Self::Number => fast_float2::parse_partial(text).ok(),
            Self::Duration { seconds_per_unit } => {
                let (value, length) = fast_float2::parse_partial(text).ok()?;
                Some((in_seconds(value, seconds_per_unit), length))
            }
            Self::NotPlain => None,
            Self::Label => cache.find(text, separator),
            Self::Unread => Some((MISSING, unquoted_cell(text, separator)?.len())),
            Self::CommaNumber { seconds_per_unit } => {
                let cell = unquoted_cell(text, separator)?;
                Some((in_seconds(with_decimal_comma(cell)?, seconds_per_unit), cell.len()))
            }
        }
    }
}

/// Fills `row` from the row that `text` starts with, and returns its length in bytes. `None` if it is not plain.
#[inline(always)]
pub fn parse(
    text: &[u8],
    separator: u8,
    columns: &[Expected],
    row: &mut [f64],
    cache: &mut LabelCache,
) -> Option<usize> {
    let mut rest = text;
    for (index, (expected, slot)) in columns.iter().zip(row).enumerate() {
        if index > 0 {
            rest = rest.strip_prefix(&[separator])?;
        }
        let (value, length) = expected.parse_cell(rest, separator, cache)?;
        *slot = value;
        rest = &rest[length..];
    }
    match rest {
        [b'\r', b'\n', later @ ..] | [b'\n', later @ ..] => Some(text.len() - later.len()),
        _ => None,
    }
}

/// The cell that `text` starts with. `None` if it may start a quote or a remark, or is part of a run of blanks.
fn unquoted_cell(text: &[u8], separator: u8) -> Option<&[u8]> {
    let cell = &text[..memchr::memchr3(separator, b'\n', b'\r', text)?];
    match cell.first() {
        Some(b'"' | b'#' | b';') => None,
        None if separator == b' ' => None,
        _ => Some(cell),
    }
}

fn with_decimal_comma(cell: &[u8]) -> Option<f64> {
    if cell.contains(&b'.') {
        return None;
    }
    let mut buffer = [0; 40];
    let with_point = buffer.get_mut(..cell.len())?;
    for (copy, &byte) in with_point.iter_mut().zip(cell) {
        *copy = if byte == b',' { b'.' } else { byte };
    }
    fast_float2::parse(with_point).ok()
}
