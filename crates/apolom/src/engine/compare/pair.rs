//! The two sides of a comparison.

use apolom_diag::Result;
use apolom_trace::{Labels, Reading, Signal, Stream, Table, open};

use crate::run_logs::RunLogs;

pub struct LogPair {
    pub baseline: RunLogs,
    pub run: RunLogs,
}

/// One signal, as each side has logged it.
pub struct SignalPair<'a> {
    pub baseline: LoggedSignal<'a>,
    pub run: LoggedSignal<'a>,
}

pub struct LoggedSignal<'a> {
    pub signal: &'a Signal,
    pub logs: &'a RunLogs,
}

impl LogPair {
    pub fn signal_pair<'a>(&'a self, in_baseline: &'a Signal, in_run: &'a Signal) -> SignalPair<'a> {
        SignalPair {
            baseline: LoggedSignal { signal: in_baseline, logs: &self.baseline },
            run: LoggedSignal { signal: in_run, logs: &self.run },
        }
    }
}

impl LoggedSignal<'_> {
    /// The columns of the real parts, and then those of any imaginary parts.
    pub fn columns(&self) -> Vec<usize> {
        self.signal.columns.iter().chain(self.signal.imaginary.iter().flatten()).copied().collect()
    }

    pub fn is_timed(&self) -> bool {
        self.table().info().is_timed()
    }

    /// Both sides must share `labels`, so that the same text gets the same code.
    pub fn read(&self, columns: Vec<usize>, labels: &Labels) -> Result<Box<dyn Stream>> {
        open(self.table(), &Reading { columns, labels: labels.clone(), growth: None })
    }

    fn table(&self) -> &dyn Table {
        &*self.logs.catalog.tables[self.signal.table]
    }
}
