//! Looking up afterwards what a report shows of the log.
//!
//! Keeping every stamp and value for as long as a window is open, in case a violation should want it, is what would
//! make a wide window cost more than a narrow one. So where each instant is a row of a file that can be read anywhere,
//! outcomes first have instants in place of times, and no values.

use apolom_diag::Result;

use super::reader::{Batch, Reader};
use crate::Outcome;
use crate::judge::NEARBY;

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
        let mut batches: Vec<_> = readers.iter().map(|_| Batch::default()).collect();
        for reader in shown.iter().map(|&(reader, _)| reader).chain([clock]) {
            if batches[reader].blocks.is_empty() {
                batches[reader] = readers[reader].rows_from(around.clone(), rows)?;
            }
        }
        let row = |(row, instant)| {
            let values = shown.iter().map(|&(reader, column)| batches[reader].blocks[0].columns[column][row]);
            (instant, batches[clock].blocks[0].time[row], values.collect())
        };
        interval.nearby = around.enumerate().map(row).collect();
    }
    let intervals = outcome.tallies.iter_mut().flat_map(|tally| &mut tally.kept);
    let times = intervals.flat_map(|interval| [&mut interval.start_time, &mut interval.end_time]);
    for time in times
        .chain(outcome.margin.iter_mut().map(|own| &mut own.1))
        .chain(outcome.first_confirmed.iter_mut().map(|own| &mut own.1))
    {
        *time = readers[clock].rows_from(*time as u64..*time as u64 + 1, rows)?.blocks[0].time[0];
    }
    Ok(())
}
