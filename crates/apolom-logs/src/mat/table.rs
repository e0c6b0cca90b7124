//! Arrays that share a time vector, streamed as one table.

use std::collections::BTreeMap;

use apolom_diag::Result;
use apolom_trace::{Block, Growth, Progress, Reading, Stream, Table, TableInfo};
use rayon::prelude::*;

use super::damage::damaged;
use super::element::TimeAxis;
use super::growing::{GrowingMatrix, SamplesSoFar};
use super::numbers::{ArrayReader, Numbers, Storage};
use crate::stamps::in_seconds;

/// One array's share of a table's columns.
#[derive(Clone)]
pub struct TableArray {
    pub numbers: Numbers,
    pub time_axis: TimeAxis,
    pub width: usize,
    pub is_negated: bool,
}

/// Where the stamps of a table come from.
#[derive(Clone, Copy)]
pub enum TimeSource {
    /// The stamps are in this column of the table.
    Stored(usize),
    Uniform {
        start: f64,
        step: f64,
    },
}

#[derive(Clone)]
pub struct MatTable {
    pub info: TableInfo,
    pub time: TimeSource,
    pub seconds_per_unit: f64,
    /// The stamp that stands for time 0.
    origin: f64,
    pub first_date: Option<f64>,
    /// Neither the file nor its layout gives the unit of the stamps.
    pub lacks_unit: bool,
    /// The warning to give if the time was guessed.
    pub time_guess: Option<String>,
    pub growing: Option<GrowingMatrix>,
    /// Each array, with the first of its columns in the table.
    arrays: Vec<(usize, TableArray)>,
}

impl MatTable {
    pub fn new(info: TableInfo, time: TimeSource) -> Self {
        Self {
            info,
            time,
            seconds_per_unit: 1.0,
            origin: 0.0,
            first_date: None,
            lacks_unit: false,
            time_guess: None,
            growing: None,
            arrays: Vec::new(),
        }
    }

    pub fn rows(&self) -> u64 {
        self.info.rows.unwrap_or(0)
    }

    /// For stamps that are dates.
    pub fn count_from_first_row(&mut self) -> Result<()> {
        let mut first_row = Block::default();
        Self { seconds_per_unit: 1.0, ..self.clone() }.stream(&Reading::default())?.read_rows(0..1, &mut first_row)?;
        self.origin = first_row.time.first().copied().unwrap_or(0.0);
        self.first_date = Some(in_seconds(self.origin, self.seconds_per_unit));
        Ok(())
    }

    /// Returns the columns that the array's elements get.
    pub fn add(&mut self, array: TableArray) -> std::ops::Range<usize> {
        let first = self.arrays.last().map_or(0, |(first, last)| first + last.width);
        let columns = first..first + array.width;
        self.arrays.push((first, array));
        columns
    }

    /// Groups columns by the arrays that hold them, in the order of the file.
    fn wanted_arrays(&self, columns: &[usize]) -> Vec<WantedArray> {
        let mut elements_by_array: BTreeMap<usize, Vec<WantedElement>> = BTreeMap::new();
        for (slot, &column) in columns.iter().enumerate() {
            let index = self.arrays.partition_point(|&(first_column, _)| first_column <= column) - 1;
            let (first_column, _) = self.arrays[index];
            elements_by_array.entry(index).or_default().push(WantedElement { element: column - first_column, slot });
        }
        let mut wanted = Vec::new();
        for (index, mut elements) in elements_by_array {
            elements.sort_by_key(|wanted| wanted.element);
            let (_, array) = self.arrays[index].clone();
            let reader =
                ArrayReader::new(&array.numbers, array.width as u64, self.rows(), array.time_axis, elements.len());
            wanted.push(WantedArray { array, reader, elements });
        }
        wanted
    }
}

impl Table for MatTable {
    fn info(&self) -> &TableInfo {
        &self.info
    }

    fn first_date(&self) -> Option<f64> {
        self.first_date
    }

    fn warnings(&self) -> Vec<String> {
        self.time_guess.iter().cloned().collect()
    }

    fn stream(&self, reading: &Reading) -> Result<Box<dyn Stream>> {
        let mut columns = reading.columns.clone();
        if let TimeSource::Stored(column) = self.time {
            columns.push(column);
        }
        let following = match (&self.growing, &reading.growth) {
            (Some(matrix), Some(growth)) => Some((matrix.clone(), growth.clone())),
            _ => None,
        };
        Ok(Box::new(MatStream {
            rows: if following.is_some() { 0 } else { self.rows() },
            sources: self.wanted_arrays(&columns),
            columns: reading.columns.len(),
            following,
            time: self.time,
            seconds_per_unit: self.seconds_per_unit,
            origin: self.origin,
            file: self.info.file.clone(),
            next_row: 0,
        }))
    }
}

struct WantedArray {
    array: TableArray,
    reader: ArrayReader,
    elements: Vec<WantedElement>,
}

struct WantedElement {
    element: usize,
    /// The element's column in the block. One past the last column stands for the block's time.
    slot: usize,
}

impl WantedArray {
    fn read(&mut self, first_row: u64, outputs: &mut [(usize, &mut [f64])]) -> Result<()> {
        self.reader.read(first_row, outputs)?;
        if self.array.is_negated {
            for (_, values) in outputs {
                for value in values.iter_mut() {
                    *value = -*value;
                }
            }
        }
        Ok(())
    }

    fn is_packed(&self) -> bool {
        matches!(&self.array.numbers.storage, Storage::Flat(bytes) if bytes.is_packed())
    }
}

struct MatStream {
    sources: Vec<WantedArray>,
    columns: usize,
    following: Option<(GrowingMatrix, Growth)>,
    time: TimeSource,
    seconds_per_unit: f64,
    origin: f64,
    file: String,
    rows: u64,
    next_row: u64,
}

impl MatStream {
    /// Looks for new samples, and says whether more may come.
    fn poll(&mut self) -> Result<bool> {
        let Some((growing, growth)) = &self.following else { return Ok(false) };
        let has_stopped = growth.has_stopped();
        let SamplesSoFar { bytes, count: rows, is_closed } = growing.poll()?;
        if rows < self.next_row {
            return damaged("it got shorter while it was being read").into();
        }
        for WantedArray { array, reader, .. } in &mut self.sources {
            array.numbers.storage = Storage::Flat(bytes.clone());
            *reader = ArrayReader::new(&array.numbers, array.width as u64, rows, array.time_axis, 0);
        }
        // The Xcos dumper rewrites its first sample until the model has settled, so that sample is held back until a
        // second one follows or the file ends.
        let may_grow = !is_closed && !has_stopped;
        self.rows = if may_grow && rows == 1 { 0 } else { rows };
        Ok(may_grow)
    }

    fn read_arrays(&mut self, block: &mut Block) -> Result<()> {
        let first_row = self.next_row;
        let packed_arrays = self.sources.iter().filter(|source| source.is_packed()).count();
        let mut slots: Vec<_> = block.columns.iter_mut().chain([&mut block.time]).map(Vec::as_mut_slice).collect();
        let mut reads = Vec::with_capacity(self.sources.len());
        for source in &mut self.sources {
            let mut outputs = Vec::with_capacity(source.elements.len());
            for wanted in &source.elements {
                outputs.push((wanted.element, std::mem::take(&mut slots[wanted.slot])));
            }
            reads.push((source, outputs));
        }
        // Only unpacking is slow enough to be worth several threads.
        if packed_arrays > 1 {
            let results: Vec<_> =
                reads.into_par_iter().map(|(source, mut outputs)| source.read(first_row, &mut outputs)).collect();
            return results.into_iter().collect();
        }
        for (source, mut outputs) in reads {
            source.read(first_row, &mut outputs)?;
        }
        Ok(())
    }

    fn fill(&mut self, most_rows: u64, block: &mut Block) -> Result<Progress> {
        let may_grow = self.next_row == self.rows && self.poll()?;
        let count = self.rows.saturating_sub(self.next_row).min(most_rows) as usize;
        if count == 0 {
            return Ok(if may_grow { Progress::Waiting } else { Progress::Ended });
        }
        block.resize(self.columns, count);
        self.read_arrays(block)?;
        if let TimeSource::Uniform { start, step } = self.time {
            let first_row = self.next_row as f64;
            for (time, row) in block.time.iter_mut().zip(0u32..) {
                *time = start + (first_row + f64::from(row)) * step;
            }
        }
        if self.seconds_per_unit != 1.0 {
            for time in &mut block.time {
                *time = in_seconds(*time - self.origin, self.seconds_per_unit);
            }
        }
        self.next_row += count as u64;
        Ok(Progress::Rows)
    }
}

impl Stream for MatStream {
    fn read(&mut self, block: &mut Block) -> Result<Progress> {
        self.fill(Block::rows_for(self.columns) as u64, block).map_err(|error| error.in_file(&self.file))
    }

    fn can_seek(&self) -> bool {
        let rows = Block::rows_for(self.columns);
        self.following.is_none() && self.sources.iter().all(|source| source.reader.can_seek(rows))
    }

    fn read_rows(&mut self, rows: std::ops::Range<u64>, block: &mut Block) -> Result<Progress> {
        self.next_row = rows.start;
        self.fill(rows.end - rows.start, block).map_err(|error| error.in_file(&self.file))
    }
}
