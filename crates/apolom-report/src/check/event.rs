//! What `check --follow` prints while it runs.

use schemars::JsonSchema;
use serde::Serialize;

use super::{CheckReport, Moment, Violation};
use crate::text::{BAD, paint, plain};
use crate::{Report, SchemaVersion};

/// One line of `apolom check --follow --format json`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// These instants are certain to violate the requirement. The interval may still grow, and its kind get worse.
    Violation {
        schema: SchemaVersion,
        id: String,
        /// The requirement's log has no time, so the times here are row numbers.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        untimed: bool,
        #[serde(flatten)]
        violation: Violation,
    },
    /// The last line.
    Report(CheckReport),
}

impl Event {
    pub fn to_json_line(&self) -> String {
        serde_json::json!(self).to_string() + "\n"
    }

    pub fn to_text(&self) -> String {
        match self {
            Self::Violation { id, untimed, violation: Violation { kind, range, .. }, .. } => {
                let start = Moment { instant: range.first, time: range.start_time }.describe(*untimed);
                format!("{} {}: {} from {start}\n", paint(BAD, "violated"), plain(id), kind.name())
            }
            Self::Report(report) => report.to_text(),
        }
    }
}
