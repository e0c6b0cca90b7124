//! From the rows of several tables to the instants of one requirement.
//!
//! While all tables have the same stamps, each row is an instant (`in_step`). Otherwise stamps are merged, each signal
//! holds its last value, and the last value at a stamp is the settled one (`merge`).

mod in_step;
mod merge;
mod source;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::extent::Extent;
use crate::{Block, MISSING, Precision, SHARE_OF_STEP, is_missing, tolerance};
use source::Source;

/// Summed steps drift apart, but by no more than this share of a step.
const DRIFT_PER_STEP: f64 = 1e-4;

/// Consecutive instants. The columns are those of each source in turn.
pub struct Rows<'a> {
    pub time: &'a [f64],
    pub columns: Vec<&'a [f64]>,
    /// Some stamp that went into these was of single precision.
    pub has_single_stamps: bool,
}

/// The caller must start again with `is_merging` set: rows that share a stamp were handed on as instants of their own,
/// and then the stamps of the sources turned out to differ.
#[derive(Debug)]
pub struct MustMerge;

/// The merged instant that is being put together. More rows with its stamp may still arrive.
#[derive(Clone)]
struct OpenInstant {
    stamp: f64,
    /// For each source that has a row at the instant, that row's stamp, which may differ by rounding.
    source_stamps: Vec<Option<f64>>,
}

#[derive(Clone, Default)]
pub struct Aligner {
    sources: Vec<Source>,
    is_merging: bool,
    /// The rows are events, so even an exact repeat is an instant.
    keeps_repeats: bool,
    /// Two rows with one stamp and different values have been handed on as two instants.
    has_repeats: bool,
    first_stamp: Option<f64>,
    last_stamp: Option<f64>,
    /// The time between the last two instants.
    last_step: f64,
    /// The latest value of each column.
    held: Vec<f64>,
    /// When each column has had samples.
    extents: Vec<Extent>,
    open_instant: Option<OpenInstant>,
    /// Merged instants that are not handed on yet.
    merged: Block,
    instants: u64,
    passed_over: u64,
}

impl Aligner {
    /// `columns` lists the wanted columns of each source.
    pub fn new(columns: Vec<Vec<usize>>, is_merging: bool, keeps_repeats: bool) -> Self {
        let width = columns.iter().map(Vec::len).sum();
        Self {
            sources: columns.into_iter().map(Source::new).collect(),
            is_merging,
            keeps_repeats,
            held: vec![MISSING; width],
            extents: vec![Extent::default(); width],
            merged: Block { columns: vec![Vec::new(); width], ..Block::default() },
            ..Self::default()
        }
    }

    pub fn push(&mut self, source: usize, block: &Arc<Block>) {
        self.sources[source].blocks.push_back(block.clone());
    }

    pub fn end(&mut self, source: usize) {
        self.sources[source].has_ended = true;
    }

    /// Whether all the sources have had the same stamps so far.
    pub fn is_in_step(&self) -> bool {
        !self.is_merging
    }

    /// How many values were overwritten by a different one at the same stamp.
    pub fn passed_over(&self) -> u64 {
        self.passed_over
    }

    /// The columns that have had no sample.
    pub fn unsampled(&self) -> impl Iterator<Item = usize> {
        (0..self.held.len()).filter(|&column| is_missing(self.held[column]))
    }

    /// The stamps of the first instant and the last.
    pub fn span(&self) -> Option<(f64, f64)> {
        Some((self.first_stamp?, self.last_stamp?))
    }

    /// The columns whose steady samples stopped long before the last row, and when.
    pub fn stopped_early(&self) -> impl Iterator<Item = (usize, f64)> {
        let last_gaps = self.sources.iter().filter_map(|source| source.last_gap);
        let end = last_gaps.chain(self.last_stamp).reduce(f64::max);
        self.extents.iter().enumerate().filter_map(move |(column, extent)| {
            let stop = extent.stop_before(end?)?;
            Some((column, stop))
        })
    }

    /// Hands on every instant that is settled.
    pub fn drain(&mut self, take: &mut dyn FnMut(&Rows)) -> Result<(), MustMerge> {
        while !self.is_merging {
            self.skip_gaps();
            if self.is_waiting() || self.sources.iter().all(|source| source.blocks.is_empty()) {
                return Ok(());
            }
            let rows = self.rows_in_step();
            if rows > 0 {
                self.pass_on(rows, take);
            } else if self.has_repeats || self.is_last_stamp_repeated() {
                return Err(MustMerge);
            } else {
                self.is_merging = true;
            }
        }
        self.merge(take);
        Ok(())
    }

    fn skip_gaps(&mut self) {
        for source in &mut self.sources {
            source.skip_gaps();
        }
    }

    fn is_waiting(&self) -> bool {
        self.sources.iter().any(Source::is_waiting)
    }

    /// Whether the next row of some source has the stamp of the last instant.
    fn is_last_stamp_repeated(&self) -> bool {
        self.last_stamp.is_some() && self.sources.iter().any(|source| source.next_stamp() == self.last_stamp)
    }

    /// Whether two stamps differ by rounding alone. `previous` is the stamp of the instant before them.
    fn is_same_stamp(&self, [a, b]: [f64; 2], previous: Option<f64>, is_single: bool) -> bool {
        if a == b {
            return true;
        }
        let size = a.abs().max(b.abs());
        let mut slack = tolerance(size, is_single, self.instants as f64, self.last_step * DRIFT_PER_STEP);
        if let Some(previous) = previous {
            let step = a.min(b) - previous;
            if step > 0.0 {
                slack = slack.min(step * SHARE_OF_STEP);
            }
        }
        (a - b).abs() <= slack
    }

    fn has_single_stamps(&self) -> bool {
        self.sources.len() > 1 && self.sources.iter().any(|source| source.precision == Precision::Single)
    }
}
