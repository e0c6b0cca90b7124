//! Looking up afterwards what a report shows of the log.
//!
//! Keeping every stamp and value for as long as a window is open, in case a violation should want it, is what would
//! make a wide window cost more than a narrow one. So where each instant is a row of a file that can be read anywhere,
//! outcomes first have instants in place of times, and no values.

use std::ops::Range;

use apolom_diag::Result;

use super::reader::{Batch, Reader};
use crate::judge::NEARBY;
use crate::{Outcome, Sample};

/// `clock` is a reader of the requirement's, and `shown` has the reader and column of each value to show.
pub fn revisit(
    outcome: &mut Outcome,
    readers: &mut [Reader],
    clock: usize,
    shown: &[(usize, usize)],
    rows: u64,
) -> Result<()> {
    for interval in outcome.tallies.iter_mut().flat_map(|tally| &mut tally.kept) {
        let around = interval.first.saturating_sub(NEARBY as u64)..rows.min(interval.first + NEARBY as u64 + 1);
        interval.nearby = samples(around, readers, clock, shown, rows)?;
        if let Some(instant) = interval.cause.as_ref().map(|cause| cause.instant) {
            interval.cause = samples(instant..instant + 1, readers, clock, shown, rows)?.pop();
        }
    }
    let intervals = outcome.tallies.iter_mut().flat_map(|tally| &mut tally.kept);
    let times = intervals
        .flat_map(|interval| {
            [&mut interval.start_time, &mut interval.end_time].into_iter().chain(&mut interval.next_time)
        })
        .chain(outcome.margin.iter_mut().map(|(_, time)| time))
        .chain(outcome.first_confirmed.iter_mut().chain(&mut outcome.first_open_trigger).map(|(_, time)| time));
    for time in times {
        *time = readers[clock].rows_from(*time as u64..*time as u64 + 1, rows)?.blocks[0].time[0];
    }
    Ok(())
}

fn samples(
    instants: Range<u64>,
    readers: &mut [Reader],
    clock: usize,
    shown: &[(usize, usize)],
    rows: u64,
) -> Result<Vec<Sample>> {
    let mut batches: Vec<_> = readers.iter().map(|_| Batch::default()).collect();
    for reader in shown.iter().map(|&(reader, _)| reader).chain([clock]) {
        if batches[reader].blocks.is_empty() {
            batches[reader] = readers[reader].rows_from(instants.clone(), rows)?;
        }
    }
    let sample = |(row, instant)| Sample {
        instant,
        time: batches[clock].blocks[0].time[row],
        values: shown.iter().map(|&(reader, column)| batches[reader].blocks[0].columns[column][row]).collect(),
    };
    Ok(instants.enumerate().map(sample).collect())
}
