//! What `check --follow` prints while it runs.

use schemars::JsonSchema;
use serde::Serialize;

use super::{CheckReport, Violation};
use crate::text::{BAD, paint, plain, significant};
use crate::{Report, SchemaVersion};

/// One line of `apolom check --follow --format json`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// That these instants violate the requirement is certain. The interval may still grow, and its kind get worse.
    Violation {
        schema: SchemaVersion,
        id: String,
        #[serde(flatten)]
        violation: Violation,
    },
    /// The last line.
    Report(CheckReport),
}

impl Event {
    pub fn to_line(&self, as_json: bool) -> String {
        match self {
            _ if as_json => serde_json::json!(self).to_string() + "\n",
            Self::Violation { id, violation: Violation { kind, range, .. }, .. } => {
                format!(
                    "{} {}: {} from instant {} ({} s)\n",
                    paint(BAD, "violated"),
                    plain(id),
                    kind.name(),
                    range.first,
                    significant(range.start_time, 12)
                )
            }
            Self::Report(report) => report.to_text(),
        }
    }
}
