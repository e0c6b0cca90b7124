//! The rows of one table that have arrived and are not aligned yet.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::{Block, Precision, is_missing};

#[derive(Clone, Default)]
pub struct Source {
    /// Which columns of its blocks are wanted.
    pub columns: Vec<usize>,
    pub blocks: VecDeque<Arc<Block>>,
    /// The index of the next row in the first of the blocks.
    next_row: usize,
    pub has_ended: bool,
    pub precision: Precision,
    /// The stamp of the last row that had no sample of any wanted column.
    pub last_gap: Option<f64>,
}

impl Source {
    pub fn new(columns: Vec<usize>) -> Self {
        Self { columns, ..Self::default() }
    }

    /// Whether the source has no row at hand, but more may come.
    pub fn is_waiting(&self) -> bool {
        self.blocks.is_empty() && !self.has_ended
    }

    pub fn next_stamp(&self) -> Option<f64> {
        self.blocks.front().map(|block| block.time[self.next_row])
    }

    /// The wanted values of the next row, which must have arrived.
    pub fn next_values(&self) -> impl Iterator<Item = f64> {
        self.columns.iter().map(|&column| self.blocks[0].columns[column][self.next_row])
    }

    /// The stamps of the next `rows` rows, which must lie in one block.
    pub fn stamps(&self, rows: usize) -> &[f64] {
        &self.blocks[0].time[self.next_row..][..rows]
    }

    /// The wanted columns of the next `rows` rows, which must lie in one block.
    pub fn wanted_columns(&self, rows: usize) -> impl Iterator<Item = &[f64]> {
        self.columns.iter().map(move |&column| &self.blocks[0].columns[column][self.next_row..][..rows])
    }

    /// How many of the next rows in one block have a sample of every wanted column.
    pub fn complete_rows(&self) -> usize {
        let Some(block) = self.blocks.front() else { return 0 };
        let rows_left = block.len() - self.next_row;
        if !block.has_gaps {
            return rows_left;
        }
        let has_gap = |row: usize| self.columns.iter().any(|&column| is_missing(block.columns[column][row]));
        (self.next_row..block.len()).position(has_gap).unwrap_or(rows_left)
    }

    pub fn advance(&mut self, rows: usize) {
        self.next_row += rows;
        if self.blocks.front().is_some_and(|block| self.next_row == block.len()) {
            self.blocks.pop_front();
            self.next_row = 0;
        }
    }

    /// Moves on to a row that has a sample of some wanted column.
    pub fn skip_gaps(&mut self) {
        while self.blocks.front().is_some_and(|block| block.has_gaps)
            && !self.columns.is_empty()
            && self.next_values().all(is_missing)
        {
            self.last_gap = self.next_stamp();
            self.advance(1);
        }
    }
}
