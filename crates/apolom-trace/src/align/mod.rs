//! From the rows of several tables to the instants of one requirement.
//!
//! While all tables have the same stamps, each row is an instant. Otherwise stamps are merged, each signal holds its
//! last value, and the last value at a stamp is the settled one.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::extent::Extent;
use crate::{Block, MISSING, Precision, SHARE_OF_STEP, is_missing, tolerance};

const MERGED_ROWS: usize = 1024;
/// Summed steps drift apart, but by no more than this share of a step.
const DRIFT_PER_STEP: f64 = 1e-4;

/// Consecutive instants. The columns are those of each source in turn.
pub struct Rows<'a> {
    pub time: &'a [f64],
    pub columns: Vec<&'a [f64]>,
    /// Some stamp that went into these was of single precision.
    pub has_single_stamps: bool,
}

#[derive(Clone, Default)]
struct Source {
    /// Which columns of its blocks are wanted.
    columns: Vec<usize>,
    blocks: VecDeque<Arc<Block>>,
    at: usize,
    has_ended: bool,
    precision: Precision,
    /// The stamp of the last row that had no sample of any wanted column.
    last_gap: Option<f64>,
}

impl Source {
    fn head(&self) -> Option<f64> {
        self.blocks.front().map(|block| block.time[self.at])
    }

    fn advance(&mut self, rows: usize) {
        self.at += rows;
        if self.blocks.front().is_some_and(|block| self.at == block.len()) {
            self.blocks.pop_front();
            self.at = 0;
        }
    }

    fn values(&self) -> impl Iterator<Item = f64> + Clone {
        self.columns.iter().map(|&column| self.blocks[0].columns[column][self.at])
    }

    /// Moves on to a row that has a sample of some wanted column.
    fn skip_gaps(&mut self) {
        while self.blocks.front().is_some_and(|block| block.has_gaps)
            && !self.columns.is_empty()
            && self.values().all(is_missing)
        {
            self.last_gap = self.head();
            self.advance(1);
        }
    }
}

/// Rows with one stamp were taken as instants, and then the stamps turned out to differ. Start again, merging.
#[derive(Debug)]
pub struct MustMerge;

#[derive(Clone, Default)]
pub struct Aligner {
    sources: Vec<Source>,
    is_merging: bool,
    /// The rows are events, so even an exact repeat is an instant.
    keeps_repeats: bool,
    has_repeats: bool,
    first: Option<f64>,
    /// The last instant's stamp and values.
    last: Option<f64>,
    held: Vec<f64>,
    extents: Vec<Extent>,
    /// While merging: for each source that is part of the instant being put together, its own stamp.
    open: Option<(f64, Vec<Option<f64>>)>,
    out: Block,
    instants: u64,
    step: f64,
    passed_over: u64,
}

impl Aligner {
    /// For each source, the columns that are wanted.
    pub fn new(columns: Vec<Vec<usize>>, is_merging: bool, keeps_repeats: bool) -> Self {
        let width = columns.iter().map(Vec::len).sum();
        let sources = columns.into_iter().map(|columns| Source { columns, ..Source::default() }).collect();
        let out = Block { columns: vec![Vec::new(); width], ..Block::default() };
        let (held, extents) = (vec![MISSING; width], vec![Extent::default(); width]);
        Self { sources, is_merging, keeps_repeats, held, extents, out, ..Self::default() }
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

    /// How many values gave way to a different one at the same stamp.
    pub fn passed_over(&self) -> u64 {
        self.passed_over
    }

    /// The columns that have had no sample.
    pub fn unsampled(&self) -> impl Iterator<Item = usize> {
        (0..self.held.len()).filter(|&column| is_missing(self.held[column]))
    }

    /// Of the first instant and the last.
    pub fn span(&self) -> Option<(f64, f64)> {
        self.first.zip(self.last)
    }

    /// The columns whose steady samples stopped long before the last row, and when.
    pub fn stopped_early(&self) -> impl Iterator<Item = (usize, f64)> {
        let end = self.sources.iter().filter_map(|source| source.last_gap).chain(self.last).reduce(f64::max);
        self.extents.iter().enumerate().filter_map(move |(column, extent)| Some((column, extent.stop_before(end?)?)))
    }

    /// Hands on every instant that is settled.
    pub fn drain(&mut self, take: &mut dyn FnMut(&Rows)) -> Result<(), MustMerge> {
        while !self.is_merging {
            self.sources.iter_mut().for_each(Source::skip_gaps);
            let waiting = self.sources.iter().filter(|source| source.blocks.is_empty());
            if waiting.clone().any(|source| !source.has_ended) || waiting.count() == self.sources.len() {
                return Ok(());
            }
            let rows = self.rows_in_step();
            if rows > 0 {
                self.pass_on(rows, take);
            } else if self.has_repeats
                || self.sources.iter().any(|source| source.head().is_some() && source.head() == self.last)
            {
                return Err(MustMerge);
            } else {
                self.is_merging = true;
            }
        }
        self.merge(take);
        Ok(())
    }

    /// `before` is the stamp of the instant before them.
    fn is_same_stamp(&self, [a, b]: [f64; 2], before: Option<f64>, is_single: bool) -> bool {
        if a == b {
            return true;
        }
        let step = before.map(|before| a.min(b) - before).filter(|&step| step > 0.0);
        let slack = tolerance(a.abs().max(b.abs()), is_single, self.instants as f64, self.step * DRIFT_PER_STEP);
        (a - b).abs() <= step.map_or(slack, |step| slack.min(step * SHARE_OF_STEP))
    }

    fn is_single(&self) -> bool {
        self.sources.len() > 1 && self.sources.iter().any(|source| source.precision == Precision::Single)
    }

    /// How many of the next rows have the same stamp, and a sample of every column, in all sources.
    fn rows_in_step(&mut self) -> usize {
        let complete = |source: &Source| {
            let Some(block) = source.blocks.front() else { return 0 };
            let is_gap = |row: &usize| source.columns.iter().any(|&column| is_missing(block.columns[column][*row]));
            (source.at..block.len()).take_while(|_| block.has_gaps).find(is_gap).unwrap_or(block.len()) - source.at
        };
        let rows = self.sources.iter().map(complete).min().unwrap_or(0);
        if rows == 0 || self.sources.len() == 1 {
            return rows;
        }
        let stamps = |source: &Source| source.blocks[0].time[source.at..][..rows].to_vec();
        let is_settled = |source: &Source| source.precision.explains(&source.blocks[0].time[source.at..][..rows]);
        let first = &self.sources[0];
        let is_identical =
            |source: &Source| source.blocks[0].time[source.at..][..rows] == first.blocks[0].time[first.at..][..rows];
        if self.sources.iter().all(is_settled) && self.sources[1..].iter().all(is_identical) {
            return rows;
        }
        // Row by row, but no further than the first change of precision, so that one flag holds for all the rows.
        let (all, was_single) = (self.sources.iter().map(stamps).collect::<Vec<_>>(), self.is_single());
        for row in 0..rows {
            let before: Vec<_> = self.sources.iter().map(|source| source.precision).collect();
            self.sources.iter_mut().zip(&all).for_each(|(source, own)| source.precision.observe(own[row]));
            let earlier = row.checked_sub(1).map(|earlier| all[0][earlier]).or(self.last);
            let is_alike = all.iter().all(|own| self.is_same_stamp([own[row], all[0][row]], earlier, self.is_single()));
            let repeats_alike =
                row == 0 || all.iter().all(|own| (own[row] == own[row - 1]) == (all[0][row] == all[0][row - 1]));
            if !is_alike || !repeats_alike || row > 0 && self.is_single() != was_single {
                self.sources.iter_mut().zip(before).for_each(|(source, precision)| source.precision = precision);
                return row;
            }
            if self.is_single() != was_single {
                return 1;
            }
        }
        rows
    }

    /// Passes rows on as they are, except that an exact repeat counts once.
    fn pass_on(&mut self, rows: usize, take: &mut dyn FnMut(&Rows)) {
        let (first, has_single_stamps) = (&self.sources[0], self.is_single());
        let time = &first.blocks[0].time[first.at..][..rows];
        let columns = self.sources.iter().flat_map(|source| {
            source.columns.iter().map(|&column| &source.blocks[0].columns[column][source.at..][..rows])
        });
        let columns: Vec<_> = columns.collect();
        let mut emit = |from: usize, to: usize| {
            if from < to {
                take(&Rows {
                    time: &time[from..to],
                    columns: columns.iter().map(|column| &column[from..to]).collect(),
                    has_single_stamps,
                });
            }
        };
        let mut start = 0;
        if !self.keeps_repeats && (self.last == Some(time[0]) || first.blocks[0].has_repeats) {
            for row in
                (0..rows).filter(|&row| Some(time[row]) == row.checked_sub(1).map(|before| time[before]).or(self.last))
            {
                let before =
                    |column: usize| row.checked_sub(1).map_or(self.held[column], |before| columns[column][before]);
                let is_exact = (0..columns.len()).all(|column| {
                    columns[column][row] == before(column) || columns[column][row].is_nan() && before(column).is_nan()
                });
                if is_exact {
                    emit(start, row);
                    start = row + 1;
                }
                self.has_repeats |= !is_exact;
            }
        }
        emit(start, rows);
        self.first.get_or_insert(time[0]);
        self.held.iter_mut().zip(&columns).for_each(|(held, column)| *held = column[rows - 1]);
        self.extents.iter_mut().for_each(|extent| extent.append(Extent::of_stamps(time)));
        self.step = time[rows - 1] - rows.checked_sub(2).map(|before| time[before]).or(self.last).unwrap_or(time[0]);
        (self.last, self.instants) = (Some(time[rows - 1]), self.instants + rows as u64);
        self.sources.iter_mut().for_each(|source| source.advance(rows));
    }

    fn merge(&mut self, take: &mut dyn FnMut(&Rows)) {
        let mut stamps = Vec::new();
        loop {
            if self.open.is_none() {
                let was_single = self.is_single();
                let Some(stamp) = self.next_stamp(&mut stamps) else { break };
                if was_single != self.is_single() {
                    self.flush(was_single, take);
                }
                self.open = Some((stamp, std::mem::take(&mut stamps)));
            }
            if !self.settle() {
                break;
            }
            let Some((stamp, own)) = self.open.take() else { break };
            self.first.get_or_insert(stamp);
            self.out.time.push(stamp);
            self.out.columns.iter_mut().zip(&self.held).for_each(|(column, &value)| column.push(value));
            (self.step, self.last, self.instants, stamps) =
                (stamp - self.last.unwrap_or(stamp), Some(stamp), self.instants + 1, own);
            if self.out.len() == MERGED_ROWS {
                self.flush(self.is_single(), take);
            }
        }
        self.flush(self.is_single(), take);
    }

    /// Opens the next instant, taking the first row of each source that has its stamp.
    fn next_stamp(&mut self, stamps: &mut Vec<Option<f64>>) -> Option<f64> {
        self.sources.iter_mut().for_each(Source::skip_gaps);
        if self.sources.iter().any(|source| source.blocks.is_empty() && !source.has_ended) {
            return None;
        }
        for source in self.sources.iter_mut().filter(|source| source.precision != Precision::Double) {
            source.head().into_iter().for_each(|head| source.precision.observe(head));
        }
        let (earliest, is_single) = (self.sources.iter().filter_map(Source::head).reduce(f64::min)?, self.is_single());
        stamps.clear();
        stamps.extend(
            self.sources
                .iter()
                .map(|source| source.head().filter(|&head| self.is_same_stamp([head, earliest], self.last, is_single))),
        );
        let mut held = self.held.iter_mut().zip(&mut self.extents);
        for (source, stamp) in self.sources.iter_mut().zip(stamps.iter()) {
            let own = held.by_ref().take(source.columns.len());
            if stamp.is_none() {
                own.for_each(drop);
                continue;
            }
            for ((held, extent), value) in own.zip(source.values()).filter(|(_, value)| !is_missing(*value)) {
                *held = value;
                extent.append(Extent::of_stamps(&[earliest]));
            }
            source.advance(1);
        }
        Some(earliest)
    }

    /// Takes the rows that repeat the open instant's stamps, and says whether no more can come.
    fn settle(&mut self) -> bool {
        let (mut first_column, mut is_settled) = (0, true);
        for (source, &stamp) in self.sources.iter_mut().zip(self.open.iter().flat_map(|(_, stamps)| stamps)) {
            while stamp.is_some() && source.head() == stamp {
                // A NaN is never passed over, since it must fail the requirement.
                for (held, value) in
                    self.held[first_column..].iter_mut().zip(source.values()).filter(|(_, value)| !is_missing(*value))
                {
                    self.passed_over += u64::from(*held != value && !held.is_nan());
                    *held = if held.is_nan() && !is_missing(*held) { *held } else { value };
                }
                source.advance(1);
            }
            is_settled &= stamp.is_none() || source.has_ended || !source.blocks.is_empty();
            first_column += source.columns.len();
        }
        is_settled
    }

    fn flush(&mut self, has_single_stamps: bool, take: &mut dyn FnMut(&Rows)) {
        if !self.out.is_empty() {
            take(&Rows {
                time: &self.out.time,
                columns: self.out.columns.iter().map(Vec::as_slice).collect(),
                has_single_stamps,
            });
            self.out.columns.iter_mut().chain([&mut self.out.time]).for_each(Vec::clear);
        }
    }
}
