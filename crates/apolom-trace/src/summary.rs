//! What each column of a table holds, in one pass over it.

use std::ops::Range;

use apolom_diag::Result;
use rayon::prelude::*;

use crate::extent::Extent;
use crate::{Block, Progress, Reading, Statistics, Stream, Table, is_missing, open};

/// A table that can seek is summed up in parts of this many blocks. The size does not depend on the count of cores, so
/// neither does the rounding of a mean.
const BLOCKS_PER_PART: u64 = 64;

#[derive(Debug, Clone)]
pub struct Summary {
    pub rows: Extent,
    /// The summary of each column, in the order in which the columns were asked for.
    pub columns: Vec<(Extent, Statistics)>,
}

impl Summary {
    pub fn of(table: &dyn Table, columns: &[usize]) -> Result<Self> {
        let reading = Reading { columns: columns.to_vec(), ..Reading::default() };
        let stream = open(table, &reading)?;
        match table.info().rows {
            Some(rows) if stream.can_seek() => Self::in_parallel(table, &reading, rows),
            _ => Self::in_order(stream, columns.len()),
        }
    }

    fn in_order(mut stream: Box<dyn Stream>, columns: usize) -> Result<Self> {
        let mut summary = Self::empty(columns);
        let mut block = Block::default();
        while stream.read(&mut block)? == Progress::Rows {
            summary.add(&block);
        }
        Ok(summary)
    }

    fn in_parallel(table: &dyn Table, reading: &Reading, rows: u64) -> Result<Self> {
        let mut summary = Self::empty(reading.columns.len());
        let rows_per_part = Block::rows_for(reading.columns.len()) as u64 * BLOCKS_PER_PART;
        let starts: Vec<_> = (0..rows).step_by(rows_per_part as usize).collect();
        let part_from = |&start: &u64| Self::of_part(table, reading, start..rows.min(start + rows_per_part));
        // A few at a time, so that the parts of a wide table do not pile up.
        let parts_at_once = 4 * rayon::current_num_threads();
        for batch in starts.chunks(parts_at_once) {
            let parts: Vec<_> = batch.par_iter().map(part_from).collect();
            for part in parts {
                summary.append(&part?);
            }
        }
        Ok(summary)
    }

    fn empty(columns: usize) -> Self {
        Self { rows: Extent::default(), columns: vec![Default::default(); columns] }
    }

    fn of_part(table: &dyn Table, reading: &Reading, rows: Range<u64>) -> Result<Self> {
        let mut stream = open(table, reading)?;
        let mut block = Block::default();
        let mut part = Self::empty(reading.columns.len());
        let rows_per_block = Block::rows_for(reading.columns.len());
        for start in rows.clone().step_by(rows_per_block) {
            let end = rows.end.min(start + rows_per_block as u64);
            stream.read_rows(start..end, &mut block)?;
            part.add(&block);
        }
        Ok(part)
    }

    fn add(&mut self, block: &Block) {
        self.rows.append(Extent::of(block, |_| true));
        for ((extent, statistics), values) in self.columns.iter_mut().zip(&block.columns) {
            extent.append(Extent::of(block, |&row| !is_missing(values[row])));
            statistics.add(values);
        }
    }

    fn append(&mut self, next: &Self) {
        self.rows.append(next.rows);
        for ((extent, statistics), &(next_extent, next_statistics)) in self.columns.iter_mut().zip(&next.columns) {
            extent.append(next_extent);
            statistics.merge(next_statistics);
        }
    }
}
