//! Sources whose stamps differ. Each stamp of any source is an instant, at which every column has its latest value.

use super::source::Source;
use super::{Aligner, OpenInstant, Rows};
use crate::extent::Extent;
use crate::{Precision, is_missing};

/// Merged instants are handed on in blocks of at most this many.
const MERGED_ROWS: usize = 1024;

impl Aligner {
    pub(super) fn merge(&mut self, take: &mut dyn FnMut(&Rows)) {
        // This buffer is reused for every instant.
        let mut source_stamps = Vec::new();
        loop {
            if self.open_instant.is_none() {
                let was_single = self.has_single_stamps();
                let Some(stamp) = self.find_next_instant(&mut source_stamps) else { break };
                self.take_first_rows(stamp, &source_stamps);
                if was_single != self.has_single_stamps() {
                    self.flush(was_single, take);
                }
                self.open_instant = Some(OpenInstant { stamp, source_stamps: std::mem::take(&mut source_stamps) });
            }
            let is_settled = self.take_repeated_rows();
            if !is_settled {
                break;
            }
            let Some(instant) = self.open_instant.take() else { break };
            self.record_instant(instant.stamp);
            source_stamps = instant.source_stamps;
            if self.merged.len() == MERGED_ROWS {
                self.flush(self.has_single_stamps(), take);
            }
        }
        self.flush(self.has_single_stamps(), take);
    }

    /// The earliest stamp to come. `None` if a source is waiting for rows, or all have ended. Fills `source_stamps`
    /// with each source's own stamp for that instant, if it has one.
    fn find_next_instant(&mut self, source_stamps: &mut Vec<Option<f64>>) -> Option<f64> {
        self.skip_gaps();
        if self.is_waiting() {
            return None;
        }
        for source in &mut self.sources {
            if source.precision != Precision::Double
                && let Some(stamp) = source.next_stamp()
            {
                source.precision.observe(stamp);
            }
        }
        let earliest = self.sources.iter().filter_map(Source::next_stamp).reduce(f64::min)?;
        let is_single = self.has_single_stamps();
        let is_earliest = |&stamp: &f64| self.is_same_stamp([stamp, earliest], self.last_stamp, is_single);
        source_stamps.clear();
        source_stamps.extend(self.sources.iter().map(|source| source.next_stamp().filter(is_earliest)));
        Some(earliest)
    }

    /// Takes one row from each source that has a row at the instant.
    fn take_first_rows(&mut self, stamp: f64, source_stamps: &[Option<f64>]) {
        let mut columns = self.held.iter_mut().zip(&mut self.extents);
        for (source, source_stamp) in self.sources.iter_mut().zip(source_stamps) {
            let source_columns = columns.by_ref().take(source.columns.len());
            if source_stamp.is_none() {
                // Steps over its columns, which keep their values.
                for _skipped in source_columns {}
                continue;
            }
            for ((held, extent), value) in source_columns.zip(source.next_values()) {
                if !is_missing(value) {
                    *held = value;
                    extent.append(Extent::of_stamps(&[stamp]));
                }
            }
            source.advance(1);
        }
    }

    /// Takes the rows that repeat the open instant's stamps, and says whether no more can come.
    fn take_repeated_rows(&mut self) -> bool {
        let Some(instant) = &self.open_instant else { return true };
        let mut first_column = 0;
        let mut is_settled = true;
        for (source, &stamp) in self.sources.iter_mut().zip(&instant.source_stamps) {
            if stamp.is_some() {
                while source.next_stamp() == stamp {
                    let held = &mut self.held[first_column..];
                    let extents = &mut self.extents[first_column..];
                    self.passed_over += overwrite(held, extents, source.next_values(), instant.stamp);
                    source.advance(1);
                }
                is_settled &= !source.is_waiting();
            }
            first_column += source.columns.len();
        }
        is_settled
    }

    fn record_instant(&mut self, stamp: f64) {
        self.merged.time.push(stamp);
        for (column, &value) in self.merged.columns.iter_mut().zip(&self.held) {
            column.push(value);
        }
        self.first_stamp.get_or_insert(stamp);
        self.last_step = stamp - self.last_stamp.unwrap_or(stamp);
        self.last_stamp = Some(stamp);
        self.instants += 1;
    }

    fn flush(&mut self, has_single_stamps: bool, take: &mut dyn FnMut(&Rows)) {
        if self.merged.is_empty() {
            return;
        }
        let columns = self.merged.columns.iter().map(Vec::as_slice).collect();
        take(&Rows { time: &self.merged.time, columns, has_single_stamps });
        self.merged.time.clear();
        for column in &mut self.merged.columns {
            column.clear();
        }
    }
}

/// Replaces held values by later ones at the same stamp. Returns how many gave way to a different value.
fn overwrite(
    held_values: &mut [f64],
    extents: &mut [Extent],
    later_values: impl Iterator<Item = f64>,
    stamp: f64,
) -> u64 {
    let mut passed_over = 0;
    for ((held, extent), value) in held_values.iter_mut().zip(extents).zip(later_values) {
        if is_missing(value) {
            continue;
        }
        let has_sample_at_stamp = extent.times.is_some_and(|(_, last)| last == stamp);
        if !has_sample_at_stamp {
            *held = value;
            extent.append(Extent::of_stamps(&[stamp]));
        } else if !held.is_nan() {
            // A NaN is never passed over, since it must fail the requirement.
            passed_over += u64::from(*held != value);
            *held = value;
        }
    }
    passed_over
}
