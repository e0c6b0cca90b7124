//! Time stamps that have no unit, and may count something other than seconds.

use apolom_trace::{TableInfo, Timing};

/// Whole stamps this far apart may well count milliseconds.
const LARGE_STEP: f64 = 10.0;

/// Why the stamps may not be seconds, if there is a reason.
pub fn why_not_seconds(timing: Timing) -> Option<String> {
    match timing {
        Timing::Ticks { usual_step: Some(step @ LARGE_STEP..) } => Some(format!("are whole numbers {step} apart")),
        Timing::MaybeDays { .. } => Some("look like dates that count days".into()),
        Timing::Ticks { .. } | Timing::Rows | Timing::Seconds => None,
    }
}

pub fn guess_warning(table: &TableInfo, reason: &str) -> String {
    let TableInfo { file, name, .. } = table;
    format!(
        "{file}: the stamps in `{name}` {reason}, and are taken for seconds; say so, or otherwise, with --time-unit"
    )
}
