//! What the top of a table says of its columns: their names, units and kinds.

use std::sync::atomic::AtomicBool;

use apolom_trace::Timing;

use super::cell::{self, Cell};
use super::dates::{self, Moment};

#[derive(Debug, Clone, Default)]
pub struct Column {
    /// As written.
    pub heading: String,
    /// The heading without its unit.
    pub name: String,
    pub unit: Option<String>,
    /// Set for a column of time.
    pub timing: Option<Timing>,
    pub is_text: bool,
    /// It is empty in the top of the table, so its kind must be found further down.
    pub is_blank: bool,
    /// Durations among its values are in seconds already. Plain numbers are in this unit.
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
    /// The one date that it may hold.
    pub date: String,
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
    pub first_date: Option<Moment>,
    pub date_column: Option<DateColumn>,
    pub notes: Vec<String>,
    /// How the time was chosen, if that was a guess.
    pub time_guess: Option<String>,
    pub time_format: Option<String>,
    /// Set while the rows are read, if a cell holds `NA`.
    pub has_not_available: AtomicBool,
    /// Set while the rows are read, if the file ends inside a cell that is wanted.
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
