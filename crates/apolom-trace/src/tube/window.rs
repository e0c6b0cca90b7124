//! One of two signals that are compared, seen through a window that slides along time.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use apolom_diag::Result;

use crate::{Block, Progress, Stream, drift, is_missing};

/// How far apart two stamps near `time` may be and still count as one.
pub fn rounding(time: f64) -> f64 {
    drift(time, 1e-12)
}

/// What a signal does between two samples.
#[derive(Clone, Copy, PartialEq)]
pub enum Interpolation {
    Hold,
    Linear,
}

#[derive(Clone, Copy)]
struct Sample {
    row: u64,
    value: f64,
}

/// The values of one element within the window.
#[derive(Clone, Default)]
struct Extremes {
    /// The least value first, and then those that will be the least as the window moves on.
    least: VecDeque<Sample>,
    greatest: VecDeque<Sample>,
    last_nan_row: Option<u64>,
    /// For text: the last row of each label so far, by the bits of its code.
    last_row_of_label: HashMap<u64, u64>,
}

impl Extremes {
    #[inline]
    fn add(&mut self, sample: Sample, is_text: bool) {
        if sample.value.is_nan() {
            self.last_nan_row = Some(sample.row);
            return;
        }
        if is_text {
            self.last_row_of_label.insert(sample.value.to_bits(), sample.row);
        }
        while self.least.pop_back_if(|earlier| earlier.value >= sample.value).is_some() {}
        while self.greatest.pop_back_if(|earlier| earlier.value <= sample.value).is_some() {}
        self.least.push_back(sample);
        self.greatest.push_back(sample);
    }

    #[inline]
    fn forget_before(&mut self, row: u64) {
        while self.least.pop_front_if(|sample| sample.row < row).is_some() {}
        while self.greatest.pop_front_if(|sample| sample.row < row).is_some() {}
    }
}

/// One signal, with the rows that are still needed. Rows are counted from the start of the log.
pub struct Side {
    stream: Box<dyn Stream>,
    block: Block,
    has_ended: bool,
    times: VecDeque<f64>,
    /// The values of the rows in `times`, row by row, with `width` in each.
    values: VecDeque<f64>,
    width: usize,
    /// How many rows have left `times` and `values`.
    dropped: u64,
    /// The next row to test.
    next_row: u64,
    /// The rows inside the window.
    window: Range<u64>,
    /// The extremes of each element within the window.
    extremes: Vec<Extremes>,
    /// The first stamp, and the last that has been read.
    pub extent: Option<(f64, f64)>,
    /// How many rows have been tested at the current stamp.
    pub rows_at_stamp: u64,
}

impl Side {
    pub fn new(stream: Box<dyn Stream>, width: usize) -> Self {
        Self {
            stream,
            block: Block::default(),
            has_ended: false,
            times: VecDeque::new(),
            values: VecDeque::new(),
            width,
            dropped: 0,
            next_row: 0,
            window: 0..0,
            extremes: vec![Extremes::default(); width],
            extent: None,
            rows_at_stamp: 0,
        }
    }

    pub fn next_stamp(&mut self) -> Result<Option<f64>> {
        self.read_stamp(self.next_row)
    }

    pub fn next_value(&self, element: usize) -> f64 {
        self.value(self.next_row, element)
    }

    pub fn last_tested_value(&self, element: usize) -> f64 {
        self.value(self.next_row - 1, element)
    }

    pub fn advance(&mut self) {
        self.next_row += 1;
        self.rows_at_stamp += 1;
    }

    /// The stamp of a row, which is read first if need be. `None` if the signal has fewer rows.
    fn read_stamp(&mut self, row: u64) -> Result<Option<f64>> {
        while row - self.dropped >= self.times.len() as u64 && !self.has_ended {
            self.read_block()?;
        }
        Ok(self.stamp(row))
    }

    fn read_block(&mut self) -> Result<()> {
        if self.stream.read(&mut self.block)? != Progress::Rows {
            self.has_ended = true;
            return Ok(());
        }
        let columns = &self.block.columns;
        for (row, &time) in self.block.time.iter().enumerate() {
            if columns.iter().all(|column| is_missing(column[row])) {
                continue;
            }
            self.times.push_back(time);
            self.values.extend(columns.iter().map(|column| column[row]));
            let first_time = self.extent.map_or(time, |(first, _)| first);
            self.extent = Some((first_time, time));
        }
        Ok(())
    }

    fn stamp(&self, row: u64) -> Option<f64> {
        self.times.get((row - self.dropped) as usize).copied()
    }

    fn value(&self, row: u64, element: usize) -> f64 {
        self.values[(row - self.dropped) as usize * self.width + element]
    }

    /// Makes the window hold the rows within `reach` seconds of `time`.
    pub fn slide_window(&mut self, time: f64, reach: f64, is_text: bool) -> Result<()> {
        let from = time - reach;
        let to = time + reach;
        while self.read_stamp(self.window.end)?.is_some_and(|stamp| stamp <= to + rounding(to)) {
            let row = self.window.end;
            for element in 0..self.width {
                let value = self.value(row, element);
                self.extremes[element].add(Sample { row, value }, is_text);
            }
            self.window.end += 1;
        }
        while !self.window.is_empty()
            && self.read_stamp(self.window.start)?.is_some_and(|stamp| stamp < from - rounding(from))
        {
            self.window.start += 1;
        }
        for extremes in &mut self.extremes {
            extremes.forget_before(self.window.start);
        }
        self.drop_unneeded_rows();
        Ok(())
    }

    fn drop_unneeded_rows(&mut self) {
        // The row before the window gives the value at its edge.
        let first_needed = self.window.start.saturating_sub(1).min(self.next_row);
        let unneeded = first_needed.saturating_sub(self.dropped) as usize;
        self.times.drain(..unneeded);
        self.values.drain(..unneeded * self.width);
        self.dropped += unneeded as u64;
    }

    /// The values at the two ends of the window around `time`, where these fall between samples.
    pub fn values_at_edges(
        &self,
        time: f64,
        reach: f64,
        element: usize,
        interpolation: Interpolation,
    ) -> [Option<f64>; 2] {
        [
            self.value_before_row(self.window.start, time - reach, element, interpolation),
            self.value_before_row(self.window.end, time + reach, element, interpolation),
        ]
    }

    /// The value at a time that lies before `row` and after the row before it.
    fn value_before_row(&self, row: u64, time: f64, element: usize, interpolation: Interpolation) -> Option<f64> {
        let previous_row = row.checked_sub(1)?;
        let start = self.stamp(previous_row)?;
        let held = self.value(previous_row, element);
        let Some(end) = self.stamp(row) else { return Some(held) };
        if end <= time + rounding(time) {
            return None;
        }
        if interpolation == Interpolation::Hold {
            return Some(held);
        }
        let next = self.value(row, element);
        if next == held {
            return Some(held);
        }
        let share = ((time - start) / (end - start)).clamp(0.0, 1.0);
        Some(held + (next - held) * share)
    }

    /// Of the values in the window and at its edges, the one nearest to `value`.
    pub fn nearest_in_window(&self, value: f64, element: usize, edges: [Option<f64>; 2], is_text: bool) -> Option<f64> {
        let extremes = &self.extremes[element];
        let is_inside = |row: u64| row >= self.window.start;
        let least_inside = extremes.least.front().map(|sample| sample.value);
        let greatest_inside = extremes.greatest.front().map(|sample| sample.value);
        let nan_inside = extremes.last_nan_row.is_some_and(is_inside).then_some(f64::NAN);
        let mut candidates = [edges[0], edges[1], least_inside, greatest_inside, nan_inside].into_iter().flatten();
        let least = candidates.clone().reduce(f64::min)?;
        let greatest = candidates.clone().reduce(f64::max)?;
        if value.is_nan() {
            return Some(candidates.find(|candidate| candidate.is_nan()).unwrap_or(least));
        }
        if least.is_nan() {
            return Some(least);
        }
        if is_text {
            let has_label = extremes.last_row_of_label.get(&value.to_bits()).is_some_and(|&row| is_inside(row));
            return Some(if has_label || edges.contains(&Some(value)) { value } else { least });
        }
        Some(value.clamp(least, greatest))
    }
}
