//! The tables, signals and notes that have been found in a file so far.

use std::sync::Arc;

use apolom_trace::{Signal, TableInfo, Timing};

use super::location::Location;
use crate::mat::array::{Array, count_of};
use crate::mat::budget::Budget;
use crate::mat::contents::Contents;
use crate::mat::element::TimeAxis;
use crate::mat::numbers::Numbers;
use crate::mat::objects::{Objects, Record};
use crate::mat::table::{MatTable, TableArray, TimeSource};
use crate::mat::value::MatValue;
use crate::mat::version::Version;
use crate::{Log, Note, Options};

/// A sample has at most this many elements.
pub const MAX_WIDTH: u64 = 1 << 20;

pub struct SignalFinder<'a> {
    pub contents: &'a Contents,
    pub objects: &'a Objects<'a>,
    pub options: &'a Options,
    pub version: Version,
    pub tables: Vec<MatTable>,
    pub log: Log,
    pub budget: Budget,
    /// The tables over the time that the user named.
    pub tables_over_named_time: Vec<usize>,
    /// The variables that the user could have named for the time.
    pub time_candidates: Vec<String>,
    /// The arrays that have no time beside them.
    pub untimed: Vec<(Location, &'a Array)>,
}

impl<'a> SignalFinder<'a> {
    pub fn new(
        file: &str,
        contents: &'a Contents,
        objects: &'a Objects<'a>,
        version: Version,
        options: &'a Options,
    ) -> Self {
        Self {
            contents,
            objects,
            options,
            version,
            tables: Vec::new(),
            log: Log { file: file.into(), unfinished: contents.unfinished.clone(), ..Log::default() },
            budget: Budget::default(),
            tables_over_named_time: Vec::new(),
            time_candidates: Vec::new(),
            untimed: Vec::new(),
        }
    }

    pub fn into_log(self) -> Log {
        Log { tables: self.tables.into_iter().map(|table| Arc::new(table) as _).collect(), ..self.log }
    }

    /// A field or property that is there and not empty.
    pub fn get(&self, record: Record<'a>, path: &str) -> Option<&'a MatValue> {
        self.objects.lookup(record, path).filter(|value| !value.is_empty())
    }

    pub fn has(&self, record: Record<'a>, path: &str) -> bool {
        self.get(record, path).is_some()
    }

    pub fn text(&self, record: Record<'a>, path: &str) -> Option<String> {
        self.get(record, path)?.text().filter(|text| !text.is_empty())
    }

    pub fn number(&self, record: Record<'a>, path: &str) -> Option<f64> {
        self.get(record, path)?.number()
    }

    /// The array of a value, unless it stands for objects.
    pub fn plain_array(&self, value: &'a MatValue) -> Option<&'a Array> {
        if self.objects.records(value).is_empty() { value.array() } else { None }
    }

    /// The length in seconds of the unit that the property at `path` names. A missing or unknown unit counts as
    /// seconds.
    pub fn seconds_per_unit(&self, record: Record<'a>, path: &str) -> f64 {
        const UNITS: [(&str, f64); 8] = [
            ("nano", 1e-9),
            ("micro", 1e-6),
            ("milli", 1e-3),
            ("sec", 1.0),
            ("min", 60.0),
            ("hour", 3600.0),
            ("day", 86_400.0),
            ("week", 604_800.0),
        ];
        let unit = self.text(record, path).unwrap_or_default();
        UNITS.into_iter().find(|(start, _)| unit.starts_with(start)).map_or(1.0, |(_, seconds)| seconds)
    }

    pub fn skip(&mut self, location: &Location, what: impl std::fmt::Display) {
        let text = format!("skipped `{}`: {what}", location.variable);
        self.log.notes.push(Note { text, skipped: Some(location.variable.clone()) });
    }

    /// Returns the index of the table.
    pub fn add_table(&mut self, name: &str, rows: u64, time: TimeSource) -> usize {
        let info = TableInfo {
            file: self.log.file.clone(),
            name: name.into(),
            rows: Some(rows),
            timing: Timing::Seconds,
            can_grow: false,
            is_read_once: false,
        };
        self.tables.push(MatTable::new(info, time));
        self.tables.len() - 1
    }

    pub fn add_empty_table(&mut self, name: &str) -> usize {
        self.add_table(name, 0, TimeSource::Uniform { start: 0.0, step: 0.0 })
    }

    /// A table over the stamps in a vector.
    pub fn add_table_over(&mut self, name: &str, stamps: &Array) -> usize {
        let table = self.add_table(name, stamps.count(), TimeSource::Stored(0));
        self.add_columns(table, &stamps.real, TimeAxis::Last, 1);
        table
    }

    pub fn add_columns(&mut self, table: usize, numbers: &Numbers, time_axis: TimeAxis, width: u64) -> Vec<usize> {
        let array = TableArray { numbers: numbers.clone(), time_axis, width: width as usize, is_negated: false };
        self.tables[table].add(array).collect()
    }

    /// Adds an array as a signal of a table. Returns false if no dimension has the table's length; an array that is
    /// skipped for its width gives true. `likeliest` is the time axis if both the first and the last dimension fit.
    pub fn try_add_signal(&mut self, location: &Location, table: usize, array: &Array, likeliest: TimeAxis) -> bool {
        let rows = self.tables[table].rows();
        let Some((time_axis, sample_dims)) = split_off_time(&array.dims, rows, likeliest) else { return false };
        let width = count_of(sample_dims);
        if width > MAX_WIDTH || (width == 0 && rows > 0) {
            self.skip(location, format!("a sample has {width} elements, and the limit is {MAX_WIDTH}"));
            return true;
        }
        let columns = self.add_columns(table, &array.real, time_axis, width);
        let mut signal = location.signal(table, columns);
        if let Some(imaginary) = &array.imaginary {
            signal.imaginary = Some(self.add_columns(table, imaginary, time_axis, width));
        }
        let shape = sample_dims.iter().filter(|&&length| length != 1).map(|&length| length as usize).collect();
        self.log.signals.push(Signal { shape, ..signal });
        true
    }

    /// Adds an array to the first of the tables whose length it has, and says whether there is one.
    pub fn try_add_to_any(
        &mut self,
        location: &Location,
        tables: &[usize],
        array: &Array,
        likeliest: TimeAxis,
    ) -> bool {
        for &table in tables {
            if self.try_add_signal(location, table, array, likeliest) {
                return true;
            }
        }
        false
    }
}

/// Which dimension has the length `rows`, and the dimensions of one sample.
fn split_off_time(dims: &[u64], rows: u64, likeliest: TimeAxis) -> Option<(TimeAxis, &[u64])> {
    let last = dims.len() - 1;
    let may_be_first = dims[0] == rows;
    let may_be_last = dims[last] == rows;
    if may_be_first && (likeliest == TimeAxis::First || !may_be_last) {
        Some((TimeAxis::First, &dims[1..]))
    } else if may_be_last {
        Some((TimeAxis::Last, &dims[..last]))
    } else if rows == 1 {
        Some((TimeAxis::Last, dims))
    } else {
        None
    }
}
