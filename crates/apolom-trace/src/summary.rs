//! What each column of a table holds, in one pass over it.

use std::ops::Range;

use apolom_diag::Result;
use rayon::prelude::*;

use crate::extent::Extent;
use crate::{Block, Progress, Reading, Statistics, Table, is_missing, open};

/// A table that can be read anywhere is summed up in parts of this many blocks. They do not depend on the count of
/// cores, so neither does the rounding of a mean.
const BLOCKS_PER_PART: u64 = 64;

#[derive(Debug, Clone)]
pub struct Summary {
    pub rows: Extent,
    /// In the order in which they were asked for.
    pub columns: Vec<(Extent, Statistics)>,
}

impl Summary {
    pub fn of(table: &dyn Table, columns: &[usize]) -> Result<Self> {
        let reading = Reading { columns: columns.to_vec(), ..Reading::default() };
        let (mut stream, mut whole) = (open(table, &reading)?, Self::empty(columns.len()));
        let Some(rows) = table.info().rows.filter(|_| stream.can_seek()) else {
            let mut block = Block::default();
            while stream.read(&mut block)? == Progress::Rows {
                whole.add(&block);
            }
            return Ok(whole);
        };
        let length = Block::rows_for(columns.len()) as u64 * BLOCKS_PER_PART;
        let (starts, wave): (Vec<_>, _) =
            ((0..rows).step_by(length as usize).collect(), 4 * rayon::current_num_threads());
        // In waves, so that the parts of a wide table do not pile up.
        for starts in starts.chunks(wave) {
            let parts = starts.par_iter().map(|&start| Self::of_part(table, &reading, start..rows.min(start + length)));
            for part in parts.collect::<Vec<_>>() {
                whole.append(&part?);
            }
        }
        Ok(whole)
    }

    fn empty(columns: usize) -> Self {
        Self { rows: Extent::default(), columns: vec![Default::default(); columns] }
    }

    fn of_part(table: &dyn Table, reading: &Reading, rows: Range<u64>) -> Result<Self> {
        let (mut stream, mut block) = (open(table, reading)?, Block::default());
        let (mut part, length) = (Self::empty(reading.columns.len()), Block::rows_for(reading.columns.len()));
        for start in rows.clone().step_by(length) {
            stream.read_rows(start..rows.end.min(start + length as u64), &mut block)?;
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
        for (own, next) in self.columns.iter_mut().zip(&next.columns) {
            own.0.append(next.0);
            own.1.merge(next.1);
        }
    }
}
