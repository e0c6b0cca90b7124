//! What the top of a table says of its columns: their names, units and kinds.

use std::sync::atomic::AtomicBool;

use apolom_trace::Timing;

use super::cell::{self, Cell};
use super::dates::{self, Moment};

#[derive(Debug, Clone, Default)]
pub struct Column {
    /// The heading as the file has it.
    pub heading: String,
    /// The heading without its unit.
    pub name: String,
    pub unit: Option<String>,
    /// What is known of a time column's stamps. `None` for any other column.
    pub timing: Option<Timing>,
    pub is_text: bool,
    /// The column is empty in the top rows, so `is_text` must be found further down.
    pub is_blank: bool,
    /// The unit of the column's plain numbers. It does not apply to cells such as `300ms`, which have their own.
    pub seconds_per_unit: f64,
    /// Where each cell holds an array: the columns that its elements get, which follow those of the file.
    pub elements: Option<std::ops::Range<usize>>,
}

impl Column {
    pub fn is_time(&self) -> bool {
        self.timing.is_some()
    }

    pub fn is_signal(&self) -> bool {
        !self.is_time() && !self.name.is_empty()
    }
}

/// A column of dates beside a time column that holds only the time of day.
#[derive(Debug)]
pub struct DateColumn {
    pub index: usize,
    /// The date in the first row. A row with another date is an error.
    pub date: String,
}

#[derive(Debug, Default)]
pub struct Header {
    pub separator: u8,
    pub has_decimal_comma: bool,
    pub columns: Vec<Column>,
    /// The heading's cells. A row that repeats them shows that two logs were joined.
    pub heading: Vec<String>,
    /// The offset in bytes of the first sample.
    pub data_offset: usize,
    /// The line of the first sample, counted from 1.
    pub data_line: u64,
    pub has_rows: bool,
    /// The date of the first sample, which is time 0.
    pub first_date: Option<Moment>,
    pub date_column: Option<DateColumn>,
    pub notes: Vec<String>,
    /// The warning to give if the time column was guessed.
    pub time_guess: Option<String>,
    pub time_format: Option<String>,
    /// A cell of numbers holds `NA`. The row parser sets this, so it is final only once the rows have been read.
    pub has_not_available: AtomicBool,
    /// The file ends without a line end, in a cell that is wanted. This too is final only once the rows have been read.
    pub may_be_cut: AtomicBool,
}

impl Header {
    pub fn columns_where(&self, is_wanted: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&index| is_wanted(&self.columns[index])).collect()
    }

    /// What a cell of a column of time means.
    pub fn parse_stamp(&self, text: &str) -> Cell {
        match &self.time_format {
            Some(format) if !text.is_empty() => dates::parse_as(text, format).map_or(Cell::Text, Cell::Date),
            _ => cell::parse(text),
        }
    }

    /// The count of columns, including those that the elements of arrays get.
    pub fn width(&self) -> usize {
        let last_array = self.columns.iter().rev().find_map(|column| column.elements.as_ref());
        last_array.map_or(self.columns.len(), |elements| elements.end)
    }
}
