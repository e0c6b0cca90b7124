//! The block that Apolom adds to log a signal.

use crate::Text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogFormat {
    /// One matrix of doubles, with time in its first row.
    Array,
    /// An object that keeps the signal's type and shape.
    Timeseries,
}

/// A sink that writes one signal to a log file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dumper {
    pub variable: Text,
    pub file: Text,
    pub format: LogFormat,
}
