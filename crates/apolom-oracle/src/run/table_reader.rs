//! Reading each table once, a few blocks at a time, for all the requirements that need it.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_spec::LabelTable;
use apolom_trace::{Block, Labels, Progress, Reading, Stream, Table, open};
use rayon::prelude::*;

/// A batch stops at this many values, so that it is still in the cache when it is judged.
const BATCH_VALUES: usize = 1 << 17;
/// A followed log is read beside the judging. Text is parsed in large chunks, and only a larger batch hides that.
const LIVE_BATCH_VALUES: usize = 1 << 19;
const SPARE_BLOCKS: usize = 128;

/// Opens a new reader for each table that the run reads.
pub type OpenReaders<'a> = &'a (dyn Fn() -> Result<Vec<TableReader>> + Sync);

#[derive(Default)]
pub struct Batch {
    pub blocks: Vec<Arc<Block>>,
    pub has_ended: bool,
}

impl Batch {
    pub fn rows(&self) -> u64 {
        self.blocks.iter().map(|block| block.len() as u64).sum()
    }
}

/// A column that may hold only the text of an enumeration.
pub struct EnumeratedColumn {
    /// The column's index in the reader's blocks.
    pub column: usize,
    pub name: String,
}

pub struct TableReader {
    stream: Box<dyn Stream>,
    file: String,
    labels: Labels,
    enumerated: Vec<EnumeratedColumn>,
    enumerations: LabelTable,
    /// Blocks that were handed out, to use again once nothing holds them.
    lent: VecDeque<Arc<Block>>,
    /// The first stamp of the latest batch that `read_next` read.
    batch_start_time: f64,
    /// The last stamp of that batch.
    batch_end_time: f64,
    /// How many rows the table has, if that is known.
    pub rows: Option<u64>,
    /// How many columns are read, including the time.
    width: usize,
    has_ended: bool,
}

impl TableReader {
    pub fn new(
        table: &dyn Table,
        reading: &Reading,
        enumerated: Vec<EnumeratedColumn>,
        enumerations: LabelTable,
    ) -> Result<Self> {
        Ok(Self {
            stream: open(table, reading)?,
            file: table.info().file.clone(),
            labels: reading.labels.clone(),
            enumerated,
            enumerations,
            lent: VecDeque::new(),
            batch_start_time: f64::NEG_INFINITY,
            batch_end_time: f64::NEG_INFINITY,
            rows: table.info().rows,
            width: reading.columns.len() + 1,
            has_ended: false,
        })
    }

    fn spare_block(&mut self) -> Block {
        let is_full = self.lent.len() > SPARE_BLOCKS;
        let spare = self.lent.pop_front_if(|block| is_full || Arc::strong_count(block) == 1);
        spare.and_then(Arc::into_inner).unwrap_or_default()
    }

    /// Reads a range of rows from a table that can seek. The batch is marked as the last if it gets to the row `end`.
    pub fn read_rows(&mut self, rows: Range<u64>, end: u64) -> Result<Batch> {
        let mut block = self.spare_block();
        let mut batch = Batch { blocks: Vec::new(), has_ended: rows.end >= end };
        if self.stream.read_rows(rows, &mut block)? == Progress::Rows {
            self.check_text(&block)?;
            batch.blocks.push(Arc::new(block));
        }
        self.lent.extend(batch.blocks.iter().cloned());
        Ok(batch)
    }

    fn read_next(&mut self, most_values: usize) -> Result<Batch> {
        let mut blocks = Vec::new();
        let mut values = 0;
        while !self.has_ended && values < most_values {
            let mut block = self.spare_block();
            match self.stream.read(&mut block)? {
                Progress::Rows => self.check_text(&block)?,
                Progress::Waiting => break,
                Progress::Ended => {
                    self.has_ended = true;
                    break;
                }
            }
            if values == 0 {
                self.batch_start_time = block.time[0];
            }
            self.batch_end_time = block.time[block.len() - 1];
            values += block.len() * self.width;
            blocks.push(Arc::new(block));
        }
        self.lent.extend(blocks.iter().cloned());
        Ok(Batch { blocks, has_ended: self.has_ended })
    }

    fn check_text(&self, block: &Block) -> Result<()> {
        for EnumeratedColumn { column, name } in &self.enumerated {
            let stray = block.columns[*column].iter().find(|&&code| !code.is_nan() && !self.enumerations.has(code));
            if let Some(&code) = stray {
                let text = self.labels.text(code).unwrap_or_default();
                return Diagnostic::error(format!(
                    "`{name}` holds the text `{text}`, which no enumeration in the spec has"
                ))
                .in_file(&self.file)
                .help(format!("add it to an `enum`, or only compare with text in quotes, as in {name} == \"{text}\""))
                .into();
            }
        }
        Ok(())
    }
}

/// The row count that all the tables share. `None` if their counts differ or are not known, or a table cannot seek.
pub fn common_rows(readers: &[TableReader]) -> Option<u64> {
    let rows = readers.first()?.rows;
    let are_alike = readers.iter().all(|reader| reader.stream.can_seek() && reader.rows == rows);
    if are_alike { rows } else { None }
}

/// How many rows to read at once from tables that can be read anywhere.
pub fn batch_rows(readers: &[TableReader]) -> u64 {
    // Each group moves to another core with each batch, which costs more than a batch that outgrows the nearest cache.
    const VALUES: usize = 1 << 19;
    let columns: usize = readers.iter().map(|reader| reader.width).sum();
    ((VALUES / columns).clamp(64, 16384) / 64 * 64) as u64
}

/// [`TableReader::read_rows`] for each table.
pub fn read_rows_of_all(readers: &mut [TableReader], rows: Range<u64>, end: u64) -> Result<Vec<Batch>> {
    readers.iter_mut().map(|reader| reader.read_rows(rows.clone(), end)).collect()
}

/// The next batch of each table of a finished log. A table that is a whole batch ahead of the slowest gives an empty
/// batch, so that its rows do not pile up in memory.
pub fn read_next_batches(readers: &mut [TableReader]) -> Result<Vec<Batch>> {
    let unfinished = readers.iter().filter(|reader| !reader.has_ended);
    let slowest_time = unfinished.map(|reader| reader.batch_end_time).fold(f64::INFINITY, f64::min);
    read_in_parallel(readers, |reader| {
        if reader.batch_start_time <= slowest_time {
            reader.read_next(BATCH_VALUES)
        } else {
            Ok(Batch { blocks: Vec::new(), has_ended: reader.has_ended })
        }
    })
}

/// The next batch of each table that is still being written. No table waits for a slower one, which may never grow
/// again.
pub fn read_live_batches(readers: &mut [TableReader]) -> Result<Vec<Batch>> {
    read_in_parallel(readers, |reader| reader.read_next(LIVE_BATCH_VALUES))
}

fn read_in_parallel(
    readers: &mut [TableReader],
    read: impl Fn(&mut TableReader) -> Result<Batch> + Send + Sync,
) -> Result<Vec<Batch>> {
    // All are read first, so that the error is that of the first table and not of the fastest thread.
    let results: Vec<_> = readers.par_iter_mut().map(read).collect();
    results.into_iter().collect()
}
