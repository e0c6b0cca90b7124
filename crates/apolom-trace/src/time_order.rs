//! Checking, as a table is read, that its time never runs backwards.

use std::ops::Range;

use apolom_diag::{Diagnostic, Result};
use multiversion::multiversion;

use crate::{Block, Progress, Reading, Stream, Table, TableInfo};

/// A stream whose time stamps are finite and never decrease.
pub fn open(table: &dyn Table, reading: &Reading) -> Result<Box<dyn Stream>> {
    let inner = table.stream(reading)?;
    Ok(Box::new(OrderedStream { inner, info: table.info().clone(), last_stamp: f64::MIN, next_row: 0 }))
}

struct OrderedStream {
    inner: Box<dyn Stream>,
    info: TableInfo,
    last_stamp: f64,
    next_row: u64,
}

/// Whether the stamps strictly rise. It does not stop at the first fall, so that it is compiled to vector instructions.
#[multiversion(targets("x86_64+avx2"))]
fn is_rising(time: &[f64]) -> bool {
    time.iter().zip(&time[1..]).fold(true, |rising, (earlier, later)| rising & (earlier < later))
}

impl Stream for OrderedStream {
    fn read(&mut self, block: &mut Block) -> Result<Progress> {
        let progress = self.inner.read(block)?;
        self.check(progress, block)
    }

    fn can_seek(&self) -> bool {
        self.inner.can_seek()
    }

    fn read_rows(&mut self, rows: Range<u64>, block: &mut Block) -> Result<Progress> {
        if rows.start != self.next_row {
            let mut row_before = Block::default();
            self.inner.read_rows(rows.start.saturating_sub(1)..rows.start, &mut row_before)?;
            self.last_stamp = row_before.time.first().copied().unwrap_or(f64::MIN);
            self.next_row = rows.start;
        }
        let progress = self.inner.read_rows(rows, block)?;
        self.check(progress, block)
    }
}

impl OrderedStream {
    fn check(&mut self, progress: Progress, block: &mut Block) -> Result<Progress> {
        if progress != Progress::Rows || block.is_empty() {
            return Ok(progress);
        }
        let first = block.time[0];
        let last = block.time[block.len() - 1];
        block.has_repeats = !is_rising(&block.time);
        let is_in_order =
            self.last_stamp <= first && last.is_finite() && (!block.has_repeats || block.time.is_sorted());
        if !is_in_order {
            return Err(self.first_bad_stamp(&block.time).in_file(&self.info.file).into());
        }
        self.last_stamp = last;
        self.next_row += block.len() as u64;
        Ok(progress)
    }

    fn first_bad_stamp(&self, time: &[f64]) -> Diagnostic {
        let stamp_before = |row: usize| if row == 0 { self.last_stamp } else { time[row - 1] };
        let row = (0..time.len()).find(|&row| !time[row].is_finite() || time[row] < stamp_before(row)).unwrap_or(0);
        let sample = self.next_row + row as u64 + 1;
        let name = &self.info.name;
        let stamp = time[row];
        if !stamp.is_finite() {
            return Diagnostic::error(format!("the time of sample {sample} in `{name}` is {stamp}"))
                .help("every sample needs a finite time");
        }
        let previous = stamp_before(row);
        let message = format!("time runs backwards in `{name}`: sample {sample} is at {stamp} s, after {previous} s");
        Diagnostic::error(message).help(
            "keep one run to a log, in the order of time; if this is not the time, name the right one with --time",
        )
    }
}
