//! Tables whose streams fail at the next block once a command is cancelled, so that their readers need no check of
//! their own.

use std::ops::Range;
use std::sync::Arc;

use apolom_diag::Result;
use apolom_trace::{Block, Progress, Reading, Stream, Table, TableInfo};

use crate::context::Cancellation;

pub struct CancellableTable {
    pub table: Arc<dyn Table>,
    pub cancellation: Cancellation,
}

impl Table for CancellableTable {
    fn info(&self) -> &TableInfo {
        self.table.info()
    }

    fn stream(&self, reading: &Reading) -> Result<Box<dyn Stream>> {
        let stream = self.table.stream(reading)?;
        Ok(Box::new(CancellableStream { stream, cancellation: self.cancellation.clone() }))
    }

    fn first_date(&self) -> Option<f64> {
        self.table.first_date()
    }

    fn warnings(&self) -> Vec<String> {
        self.table.warnings()
    }
}

struct CancellableStream {
    stream: Box<dyn Stream>,
    cancellation: Cancellation,
}

impl Stream for CancellableStream {
    fn read(&mut self, block: &mut Block) -> Result<Progress> {
        self.cancellation.check()?;
        self.stream.read(block)
    }

    fn can_seek(&self) -> bool {
        self.stream.can_seek()
    }

    fn read_rows(&mut self, rows: Range<u64>, block: &mut Block) -> Result<Progress> {
        self.cancellation.check()?;
        self.stream.read_rows(rows, block)
    }
}
