//! Sources that have the same stamps, whose rows are handed on without being copied.

use std::ops::Range;

use super::source::Source;
use super::{Aligner, Rows};
use crate::extent::Extent;

impl Aligner {
    /// How many of the next rows have the same stamp, and a sample of every column, in all sources.
    pub(super) fn rows_in_step(&mut self) -> usize {
        let rows = self.sources.iter().map(Source::complete_rows).min().unwrap_or(0);
        if rows == 0 || self.sources.len() == 1 {
            return rows;
        }
        let keeps_precision = |source: &Source| source.precision.explains(source.stamps(rows));
        let has_identical_stamps = |source: &Source| source.stamps(rows) == self.sources[0].stamps(rows);
        if self.sources.iter().all(keeps_precision) && self.sources[1..].iter().all(has_identical_stamps) {
            return rows;
        }
        self.rows_in_step_but_for_rounding(rows)
    }

    /// How many of the next `rows` rows are in step if stamps may differ by rounding. It stops at a change of
    /// precision, so that one value of `has_single_stamps` holds for all those rows.
    fn rows_in_step_but_for_rounding(&mut self, rows: usize) -> usize {
        let stamps_by_source: Vec<_> = self.sources.iter().map(|source| source.stamps(rows).to_vec()).collect();
        let was_single = self.has_single_stamps();
        for row in 0..rows {
            let old_precisions: Vec<_> = self.sources.iter().map(|source| source.precision).collect();
            for (source, stamps) in self.sources.iter_mut().zip(&stamps_by_source) {
                source.precision.observe(stamps[row]);
            }
            let changes_precision = self.has_single_stamps() != was_single;
            if !self.is_row_in_step(&stamps_by_source, row) || (row > 0 && changes_precision) {
                for (source, precision) in self.sources.iter_mut().zip(old_precisions) {
                    source.precision = precision;
                }
                return row;
            }
            if changes_precision {
                return 1;
            }
        }
        rows
    }

    /// Whether all sources have the first one's stamp in this row, and repeat a stamp here only if it does.
    fn is_row_in_step(&self, stamps_by_source: &[Vec<f64>], row: usize) -> bool {
        let first_source = &stamps_by_source[0];
        let previous = self.stamp_before(first_source, row);
        let is_single = self.has_single_stamps();
        let is_repeat = |stamps: &[f64]| row > 0 && stamps[row] == stamps[row - 1];
        stamps_by_source.iter().all(|stamps| {
            self.is_same_stamp([stamps[row], first_source[row]], previous, is_single)
                && is_repeat(stamps) == is_repeat(first_source)
        })
    }

    /// The stamp of the row before `row`. `stamps` start after the last instant, so row 0 gets that instant's stamp.
    fn stamp_before(&self, stamps: &[f64], row: usize) -> Option<f64> {
        if row == 0 { self.last_stamp } else { Some(stamps[row - 1]) }
    }

    /// Whether a row has the values of the row before it. `columns` are those that follow the last instant.
    fn repeats_values(&self, columns: &[&[f64]], row: usize) -> bool {
        columns.iter().zip(&self.held).all(|(column, &held)| {
            let previous = if row == 0 { held } else { column[row - 1] };
            column[row] == previous || (column[row].is_nan() && previous.is_nan())
        })
    }

    /// Passes rows on as they are, except that an exact repeat counts once.
    pub(super) fn pass_on(&mut self, rows: usize, take: &mut dyn FnMut(&Rows)) {
        let has_single_stamps = self.has_single_stamps();
        let first_source = &self.sources[0];
        let time = first_source.stamps(rows);
        let columns: Vec<_> = self.sources.iter().flat_map(|source| source.wanted_columns(rows)).collect();
        let mut hand_on = |range: Range<usize>| {
            if !range.is_empty() {
                let columns = columns.iter().map(|column| &column[range.clone()]).collect();
                take(&Rows { time: &time[range], columns, has_single_stamps });
            }
        };

        let mut start = 0;
        let may_repeat = self.last_stamp == Some(time[0]) || first_source.blocks[0].has_repeats;
        if may_repeat && !self.keeps_repeats {
            for row in 0..rows {
                if Some(time[row]) != self.stamp_before(time, row) {
                    continue;
                }
                if self.repeats_values(&columns, row) {
                    hand_on(start..row);
                    start = row + 1;
                } else {
                    self.has_repeats = true;
                }
            }
        }
        hand_on(start..rows);

        let last_row = rows - 1;
        for (held, column) in self.held.iter_mut().zip(&columns) {
            *held = column[last_row];
        }
        for extent in &mut self.extents {
            extent.append(Extent::of_stamps(time));
        }
        self.first_stamp.get_or_insert(time[0]);
        self.last_step = time[last_row] - self.stamp_before(time, last_row).unwrap_or(time[0]);
        self.last_stamp = Some(time[last_row]);
        self.instants += rows as u64;
        for source in &mut self.sources {
            source.advance(rows);
        }
    }
}
