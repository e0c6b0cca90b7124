//! A table that is in memory already.

use std::sync::Arc;

use apolom_diag::Result;

use crate::{Block, Progress, Reading, Stream, Table, TableInfo, is_missing};

pub struct MemoryTable {
    info: TableInfo,
    data: Arc<Block>,
    block_rows: usize,
}

impl MemoryTable {
    pub fn new(time: Vec<f64>, columns: Vec<Vec<f64>>, block_rows: usize) -> Self {
        let rows = Some(time.len() as u64);
        let info = TableInfo { file: "memory".into(), name: "time".into(), rows, is_timed: true, can_grow: false };
        let has_gaps = columns.iter().flatten().any(|&value| is_missing(value));
        Self { info, data: Arc::new(Block { time, columns, has_gaps }), block_rows }
    }
}

impl Table for MemoryTable {
    fn info(&self) -> &TableInfo {
        &self.info
    }

    fn stream(&self, reading: &Reading) -> Result<Box<dyn Stream>> {
        Ok(Box::new(Cursor {
            data: self.data.clone(),
            columns: reading.columns.clone(),
            block_rows: self.block_rows,
            at: 0,
        }))
    }
}

struct Cursor {
    data: Arc<Block>,
    columns: Vec<usize>,
    block_rows: usize,
    at: usize,
}

impl Stream for Cursor {
    fn read(&mut self, block: &mut Block) -> Result<Progress> {
        let rows = self.at..self.data.len().min(self.at + self.block_rows);
        self.at = rows.end;
        let columns = self.columns.iter().map(|&column| self.data.columns[column][rows.clone()].to_vec()).collect();
        *block = Block { time: self.data.time[rows].to_vec(), columns, has_gaps: self.data.has_gaps };
        Ok(if block.is_empty() { Progress::Ended } else { Progress::Rows })
    }
}
