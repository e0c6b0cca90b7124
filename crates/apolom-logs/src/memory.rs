//! Signals that a caller holds in memory, as a log.

use std::ops::Range;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result, plural};
use apolom_trace::{Block, Progress, Reading, Signal, Stream, Table, TableInfo, Timing};

use crate::Log;

/// Whatever holds numbers side by side, so that they need not be copied.
pub type Numbers = Arc<dyn AsRef<[f64]> + Send + Sync>;

#[derive(Clone)]
pub enum Column {
    Numbers(Numbers),
    Text(Arc<[String]>),
}

/// Columns over one time vector. As in a CSV file, `v_1` and `v_2` make the vector `v`.
#[derive(Clone)]
pub struct MemoryLog {
    /// What messages call the log.
    pub name: String,
    /// The stamps, in seconds. With `None`, the rows are numbered.
    pub time: Option<Numbers>,
    pub columns: Vec<(String, Column)>,
}

impl std::fmt::Debug for MemoryLog {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("MemoryLog").field("name", &self.name).finish_non_exhaustive()
    }
}

fn slice(numbers: &Numbers) -> &[f64] {
    (**numbers).as_ref()
}

impl Column {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => slice(numbers).len(),
            Self::Text(texts) => texts.len(),
        }
    }
}

impl MemoryLog {
    pub fn open(&self) -> Result<Log> {
        let first_length = self.columns.first().map_or(0, |(_, column)| column.len());
        let rows = self.time.as_ref().map_or(first_length, |time| slice(time).len());
        let mut signals = Vec::new();
        for (index, (name, column)) in self.columns.iter().enumerate() {
            if column.len() != rows {
                return Diagnostic::error(format!(
                    "`{name}` has {}, and the log {rows}",
                    plural(column.len(), "sample")
                ))
                .in_file(&self.name)
                .help("put a signal that has other time stamps in a log of its own")
                .into();
            }
            let is_text = matches!(column, Column::Text(_));
            signals.push(Signal { variable: name.clone(), columns: vec![index], is_text, ..Signal::default() });
        }
        let info = TableInfo {
            file: self.name.clone(),
            name: "time".into(),
            rows: Some(rows as u64),
            timing: if self.time.is_some() { Timing::Seconds } else { Timing::Rows },
            can_grow: false,
            is_read_once: false,
        };
        Ok(Log {
            file: self.name.clone(),
            tables: vec![Arc::new(MemoryTable { info, log: self.clone(), rows })],
            signals,
            is_in_memory: true,
            ..Log::default()
        })
    }
}

struct MemoryTable {
    info: TableInfo,
    log: MemoryLog,
    rows: usize,
}

impl Table for MemoryTable {
    fn info(&self) -> &TableInfo {
        &self.info
    }

    fn stream(&self, reading: &Reading) -> Result<Box<dyn Stream>> {
        Ok(Box::new(MemoryStream { log: self.log.clone(), reading: reading.clone(), unread: 0..self.rows }))
    }
}

struct MemoryStream {
    log: MemoryLog,
    reading: Reading,
    unread: Range<usize>,
}

impl Stream for MemoryStream {
    fn read(&mut self, block: &mut Block) -> Result<Progress> {
        let most = Block::rows_for(self.reading.columns.len());
        let start = self.unread.start as u64;
        self.read_rows(start..start + most as u64, block)
    }

    fn can_seek(&self) -> bool {
        true
    }

    fn read_rows(&mut self, rows: Range<u64>, block: &mut Block) -> Result<Progress> {
        let rows = rows.start as usize..self.unread.end.min(rows.end as usize);
        block.resize(self.reading.columns.len(), rows.len());
        if rows.is_empty() {
            return Ok(Progress::Ended);
        }
        match &self.log.time {
            Some(time) => block.time.copy_from_slice(&slice(time)[rows.clone()]),
            None => block.time = rows.clone().map(|row| row as f64).collect(),
        }
        for (&index, values) in self.reading.columns.iter().zip(&mut block.columns) {
            match &self.log.columns[index].1 {
                Column::Numbers(numbers) => values.copy_from_slice(&slice(numbers)[rows.clone()]),
                Column::Text(texts) => {
                    for (value, text) in values.iter_mut().zip(&texts[rows.clone()]) {
                        let too_many = || Diagnostic::error("the log has over a million different labels");
                        *value = self.reading.labels.code(text).ok_or_else(too_many)?;
                    }
                }
            }
        }
        self.unread.start = rows.end;
        Ok(Progress::Rows)
    }
}
