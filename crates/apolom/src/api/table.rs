//! Signals in memory, for the public interface.

use std::sync::Arc;

use crate::run_logs::{Column, MemoryLog, MemoryTime};

/// Signals over one time vector. Numbers are kept as they are given, in a `Vec`, an `Arc<[f64]>` or the like.
///
/// ```
/// use apolom::{Check, Table, Verdict};
///
/// let table = Table::new(vec![0.0, 0.5, 1.0])
///     .numbers("speed", vec![10.0, 31.0, 12.0])
///     .text("gear", ["low", "high", "high"]);
/// let spec = r#"requirement limit: gear == "high" -> speed <= 30
///               measure peak: MaxOver(speed, -inf, 0)"#;
/// let report = Check::from_text(spec).table(table).with_margins().run()?;
///
/// let limit = report.requirement("limit").unwrap();
/// assert_eq!(limit.verdict(), Verdict::Fail);
/// assert_eq!(limit.violation_count(), 1);
/// assert_eq!(limit.violations().next().unwrap().start_time, 0.5);
/// assert_eq!(report.measures().collect::<Vec<_>>(), [("peak", Some(31.0))]);
/// # Ok::<(), apolom::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Table(MemoryLog);

impl Table {
    /// `time` is in seconds, and never falls.
    pub fn new(time: impl AsRef<[f64]> + Send + Sync + 'static) -> Self {
        Self(MemoryLog { name: String::new(), time: MemoryTime::Seconds(Arc::new(time)), columns: Vec::new() })
    }

    /// Adds a signal with a value for each stamp. As in a CSV file, `v_1` and `v_2` also make the vector `v`.
    pub fn numbers(mut self, name: &str, values: impl AsRef<[f64]> + Send + Sync + 'static) -> Self {
        self.0.columns.push((name.into(), Column::Numbers(Arc::new(values))));
        self
    }

    /// Adds a signal with a label for each stamp.
    pub fn text(mut self, name: &str, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.0.columns.push((name.into(), Column::of_texts(labels)));
        self
    }

    pub(super) fn into_log(self, name: String) -> MemoryLog {
        MemoryLog { name, ..self.0 }
    }
}
