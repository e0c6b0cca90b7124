//! What became of a waiver.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::plain;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WaiverStatus {
    Used,
    /// Another case, or the rest of the run, may still use it.
    UnusedHere,
    Unused,
    Expired,
}

/// A waiver, and what became of it. A waiver that is unused or expired fails the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WaiverUse {
    pub requirement: String,
    pub case: Option<String>,
    pub from: Option<f64>,
    pub to: Option<f64>,
    pub reason: String,
    pub expires: String,
    pub status: WaiverStatus,
    /// How many violations it waives.
    pub violations: usize,
}

impl WaiverUse {
    pub fn fails_run(&self) -> bool {
        matches!(self.status, WaiverStatus::Unused | WaiverStatus::Expired)
    }
}

impl std::fmt::Display for WaiverUse {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let status = match self.status {
            WaiverStatus::Used => format!("waives {}", apolom_diag::plural(self.violations, "violation")),
            WaiverStatus::UnusedHere => "waives nothing here".into(),
            WaiverStatus::Unused => "waives nothing, which fails the run".into(),
            WaiverStatus::Expired => "has expired, which fails the run".into(),
        };
        write!(out, "the waiver for `{}`", plain(&self.requirement))?;
        if let Some(from) = self.from {
            write!(out, " from {from} s")?;
        }
        if let Some(to) = self.to {
            write!(out, " to {to} s")?;
        }
        write!(out, ", until {}, {status}: {}", self.expires, plain(&self.reason))
    }
}
