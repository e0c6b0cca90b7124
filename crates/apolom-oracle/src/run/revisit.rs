//! Looking up afterwards what a report shows of the log.
//!
//! Keeping every stamp and value for as long as a window is open, in case a violation should want it, is what would
//! make a wide window cost more than a narrow one. So where each instant is a row of a file that can be read anywhere,
//! outcomes first have instants in place of times, and no values.

use std::ops::Range;

use apolom_diag::Result;

use super::columns::Source;
use super::table_reader::{Batch, TableReader};
use crate::judge::{INPUTS_SHOWN, NEARBY};
use crate::outcome::{Outcome, Sample};

/// Which readers and columns hold the times and values that a group's violations show.
#[derive(Clone)]
pub struct ShownColumns {
    pub time_reader: usize,
    values: Vec<ReaderColumn>,
}

#[derive(Clone, Copy)]
struct ReaderColumn {
    reader: usize,
    column: usize,
}

impl ShownColumns {
    pub fn new(inputs: &[usize], sources: &[Source]) -> Self {
        Self {
            time_reader: sources.first().map_or(0, |source| source.reader),
            values: inputs.iter().take(INPUTS_SHOWN).filter_map(|&input| column_of(input, sources)).collect(),
        }
    }
}

fn column_of(input: usize, sources: &[Source]) -> Option<ReaderColumn> {
    sources.iter().find_map(|source| {
        let served = source.inputs.iter().find(|served| served.input == input)?;
        Some(ReaderColumn { reader: source.reader, column: served.column })
    })
}

pub struct Revisit<'a> {
    pub readers: &'a mut [TableReader],
    pub shown: &'a ShownColumns,
    /// How many rows each table has.
    pub rows: u64,
}

impl Revisit<'_> {
    /// Reads an outcome's samples from the log, and replaces the instants that stand in for its times.
    pub fn complete(&mut self, outcome: &mut Outcome) -> Result<()> {
        let nearby = NEARBY as u64;
        for interval in outcome.kept_intervals_mut() {
            let around = interval.first.saturating_sub(nearby)..self.rows.min(interval.first + nearby + 1);
            interval.nearby = self.samples(around)?;
            if let Some(cause) = &interval.cause {
                interval.cause = self.samples(cause.instant..cause.instant + 1)?.pop();
            }
        }
        for interval in outcome.kept_intervals_mut() {
            self.look_up_time(&mut interval.start_time)?;
            self.look_up_time(&mut interval.end_time)?;
            if let Some(time) = &mut interval.next_time {
                self.look_up_time(time)?;
            }
        }
        if let Some((_, time)) = &mut outcome.margin {
            self.look_up_time(time)?;
        }
        if let Some((_, time)) = &mut outcome.first_confirmed {
            self.look_up_time(time)?;
        }
        if let Some((_, time)) = &mut outcome.first_open_trigger {
            self.look_up_time(time)?;
        }
        Ok(())
    }

    /// Replaces the instant that stands in for a time with that time.
    fn look_up_time(&mut self, time: &mut f64) -> Result<()> {
        let row = *time as u64;
        let batch = self.readers[self.shown.time_reader].read_rows(row..row + 1, self.rows)?;
        *time = batch.blocks[0].time[0];
        Ok(())
    }

    fn samples(&mut self, instants: Range<u64>) -> Result<Vec<Sample>> {
        let shown = self.shown;
        let mut batches: Vec<_> = self.readers.iter().map(|_| Batch::default()).collect();
        for reader in shown.values.iter().map(|value| value.reader).chain([shown.time_reader]) {
            if batches[reader].blocks.is_empty() {
                batches[reader] = self.readers[reader].read_rows(instants.clone(), self.rows)?;
            }
        }
        let block_of = |reader: usize| &batches[reader].blocks[0];
        let sample = |(row, instant)| Sample {
            instant,
            time: block_of(shown.time_reader).time[row],
            values: shown.values.iter().map(|value| block_of(value.reader).columns[value.column][row]).collect(),
        };
        Ok(instants.enumerate().map(sample).collect())
    }
}
