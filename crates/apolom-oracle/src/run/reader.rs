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
/// A followed log is read beside the judging. Text is parsed in gulps, and only a batch larger than a gulp hides that.
const LIVE_BATCH_VALUES: usize = 1 << 19;
const SPARE_BLOCKS: usize = 128;

#[derive(Default)]
pub struct Batch {
    pub blocks: Vec<Arc<Block>>,
    pub has_ended: bool,
}

pub struct Reader {
    stream: Box<dyn Stream>,
    file: String,
    labels: Labels,
    /// Columns that may hold only the text of an enumeration, with their names.
    enumerated: Vec<(usize, String)>,
    enumerations: LabelTable,
    /// Blocks that were handed out, to use again once nothing holds them.
    lent: VecDeque<Arc<Block>>,
    /// When the last batch started and ended.
    pub span: (f64, f64),
    /// How many rows the table has, if that is known, and how many columns are read with the time.
    pub rows: Option<u64>,
    width: usize,
    pub has_ended: bool,
}

impl Reader {
    pub fn new(
        table: &dyn Table,
        reading: &Reading,
        enumerated: Vec<(usize, String)>,
        enumerations: LabelTable,
    ) -> Result<Self> {
        let (file, labels) = (table.info().file.clone(), reading.labels.clone());
        let span = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        Ok(Self {
            stream: open(table, reading)?,
            file,
            labels,
            enumerated,
            enumerations,
            lent: VecDeque::new(),
            span,
            rows: table.info().rows,
            width: reading.columns.len() + 1,
            has_ended: false,
        })
    }

    fn spare(&mut self) -> Block {
        let is_full = self.lent.len() > SPARE_BLOCKS;
        let spare = self.lent.pop_front_if(|block| is_full || Arc::strong_count(block) == 1);
        spare.and_then(Arc::into_inner).unwrap_or_default()
    }

    pub fn rows_from(&mut self, rows: Range<u64>, total: u64) -> Result<Batch> {
        let (mut block, mut batch) = (self.spare(), Batch { blocks: Vec::new(), has_ended: rows.end >= total });
        if self.stream.read_rows(rows, &mut block)? == Progress::Rows {
            self.check_text(&block)?;
            batch.blocks.push(Arc::new(block));
        }
        self.lent.extend(batch.blocks.iter().cloned());
        Ok(batch)
    }

    fn batch(&mut self, most_values: usize) -> Result<Batch> {
        let (mut batch, mut values) = (Batch::default(), 0);
        while !self.has_ended && values < most_values {
            let mut block = self.spare();
            match self.stream.read(&mut block)? {
                Progress::Rows => self.check_text(&block)?,
                Progress::Waiting => break,
                Progress::Ended => {
                    self.has_ended = true;
                    break;
                }
            }
            self.span = (if values == 0 { block.time[0] } else { self.span.0 }, block.time[block.len() - 1]);
            values += block.len() * self.width;
            batch.blocks.push(Arc::new(block));
        }
        self.lent.extend(batch.blocks.iter().cloned());
        Ok(Batch { has_ended: self.has_ended, ..batch })
    }

    fn check_text(&self, block: &Block) -> Result<()> {
        for (column, name) in &self.enumerated {
            if let Some(&code) =
                block.columns[*column].iter().find(|&&code| !code.is_nan() && !self.enumerations.has(code))
            {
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

/// How many rows there are, if all the tables have as many and can be read anywhere.
pub fn common_rows(readers: &[Reader]) -> Option<u64> {
    let rows = readers.first()?.rows;
    rows.filter(|_| readers.iter().all(|reader| reader.stream.can_seek() && reader.rows == rows))
}

pub fn batch_rows(readers: &[Reader]) -> u64 {
    Block::rows_for(readers.iter().map(|reader| reader.width).sum::<usize>() - 1) as u64
}

/// A table that is a whole batch ahead of the slowest waits, so that none piles up in memory. One that is still being
/// written may stand still for good, so then none waits.
pub fn read_abreast(readers: &mut [Reader], is_live: bool) -> Result<Vec<Batch>> {
    let slowest =
        readers.iter().filter(|reader| !reader.has_ended).map(|reader| reader.span.1).fold(f64::INFINITY, f64::min);
    let read = |reader: &mut Reader| match reader.span.0 <= slowest || is_live {
        true => reader.batch(if is_live { LIVE_BATCH_VALUES } else { BATCH_VALUES }),
        false => Ok(Batch { blocks: Vec::new(), has_ended: reader.has_ended }),
    };
    readers.par_iter_mut().map(read).collect::<Vec<_>>().into_iter().collect()
}
