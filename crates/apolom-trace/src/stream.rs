//! A table of columns over one time vector, read front to back.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use apolom_diag::{Diagnostic, Result};

use crate::Labels;

/// Stands where a column has no sample in a row. It is a NaN that no arithmetic produces.
pub const MISSING: f64 = f64::from_bits(0x7ff8_0000_a901_0e11);

pub fn is_missing(value: f64) -> bool {
    value.to_bits() == MISSING.to_bits()
}

/// Consecutive rows. The buffers are reused from one block to the next.
#[derive(Debug, Clone, Default)]
pub struct Block {
    /// The stamp of each row, in seconds.
    pub time: Vec<f64>,
    pub columns: Vec<Vec<f64>>,
    /// Whether some value is [`MISSING`].
    pub has_gaps: bool,
    /// Whether two rows have the same stamp. Only a stream from [`open`](crate::open) sets this.
    pub has_repeats: bool,
}

impl Block {
    pub fn len(&self) -> usize {
        self.time.len()
    }

    pub fn is_empty(&self) -> bool {
        self.time.is_empty()
    }

    /// Sets the size. The values are whatever the buffers held.
    pub fn resize(&mut self, columns: usize, rows: usize) {
        self.columns.resize_with(columns, Vec::new);
        for column in &mut self.columns {
            column.resize(rows, 0.0);
        }
        self.time.resize(rows, 0.0);
        self.has_gaps = false;
    }

    /// How many rows of this many columns stay in the processor's cache together.
    pub fn rows_for(columns: usize) -> usize {
        const VALUES: usize = 1 << 15;
        (VALUES / (columns + 1)).clamp(64, 16384) / 64 * 64
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// The block holds at least one new row.
    Rows,
    /// The writer has not got further yet.
    Waiting,
    Ended,
}

pub trait Stream: Send {
    fn read(&mut self, block: &mut Block) -> Result<Progress>;

    /// Whether [`Self::read_rows`] works, at little more cost than reading in order.
    fn can_seek(&self) -> bool {
        false
    }

    fn read_rows(&mut self, _rows: Range<u64>, _block: &mut Block) -> Result<Progress> {
        Diagnostic::error("this log can only be read in order").into()
    }
}

/// Tells the readers of growing logs when the writer has stopped.
#[derive(Debug, Clone, Default)]
pub struct Growth(Arc<AtomicBool>);

impl Growth {
    pub fn stop(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub fn has_stopped(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

/// What to read from a table.
#[derive(Clone, Default)]
pub struct Reading {
    pub columns: Vec<usize>,
    pub labels: Labels,
    /// If set, the stream gives `Waiting` at the end of the file, until the growth has stopped.
    pub growth: Option<Growth>,
}

#[derive(Debug, Clone)]
pub struct TableInfo {
    /// The file, for messages.
    pub file: String,
    /// What holds the time stamps, for messages.
    pub name: String,
    /// The count of rows, if it is known without reading them.
    pub rows: Option<u64>,
    pub timing: Timing,
    pub can_grow: bool,
    /// The table comes through a pipe, so it can be streamed only once.
    pub is_read_once: bool,
}

/// What is known of a table's time stamps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Timing {
    /// The table has no stamps, so its rows are numbered from 0 instead.
    Rows,
    Seconds,
    /// Whole numbers with no unit, which are taken for seconds but may count something finer.
    /// The step is that of the first rows, if there are two.
    Ticks {
        usual_step: Option<f64>,
    },
    /// Fractions with no unit, which are taken for seconds but start where a spreadsheet's dates would.
    MaybeDays {
        usual_step: f64,
    },
}

impl TableInfo {
    pub fn is_timed(&self) -> bool {
        self.timing != Timing::Rows
    }
}

pub trait Table: Send + Sync {
    fn info(&self) -> &TableInfo;

    /// The rows, unchecked. Callers should use [`open`](crate::open), which also checks the time stamps.
    fn stream(&self, reading: &Reading) -> Result<Box<dyn Stream>>;

    /// If the stamps are dates, the one that counts as time 0, in seconds since 1970.
    fn first_date(&self) -> Option<f64> {
        None
    }

    /// Guesses that could change a verdict. Some are known only once the table has been read.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}
