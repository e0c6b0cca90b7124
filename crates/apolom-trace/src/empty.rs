//! A table that stands in for signals that have no sample.

use apolom_diag::Result;

use crate::{Block, Progress, Reading, Stream, Table, TableInfo, Timing};

pub struct EmptyTable(TableInfo);

impl EmptyTable {
    pub fn new(file: &str) -> Self {
        Self(TableInfo {
            file: file.into(),
            name: String::new(),
            rows: Some(0),
            timing: Timing::Seconds,
            can_grow: false,
            is_read_once: false,
        })
    }
}

impl Table for EmptyTable {
    fn info(&self) -> &TableInfo {
        &self.0
    }

    fn stream(&self, _: &Reading) -> Result<Box<dyn Stream>> {
        Ok(Box::new(NoRows))
    }
}

struct NoRows;

impl Stream for NoRows {
    fn read(&mut self, _: &mut Block) -> Result<Progress> {
        Ok(Progress::Ended)
    }
}
