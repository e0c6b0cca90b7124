//! The record of one simulation, which lies beside its logs.

use std::collections::BTreeMap;

use apolom_diag::plural;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::instrument::TappedSignal;
use crate::text::{BAD, DOUBTFUL, GOOD, paint, plain, stamp};
use crate::{HashedFile, Report, SchemaVersion};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// A script was written, for someone else to run.
    Scripted,
    /// The simulation is running, or Apolom was killed while it was.
    Started,
    Finished,
    Failed,
    TimedOut,
    /// `--fail-fast` stopped the simulation at a violation.
    Stopped,
    Interrupted,
}

impl RunStatus {
    /// The status as words that follow "the simulation", such as "ran past its time limit".
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Scripted => "has a script that has not run to its end",
            Self::Started => "is still running, or was killed",
            Self::Finished => "finished",
            Self::Failed => "failed",
            Self::TimedOut => "ran past its time limit",
            Self::Stopped => "was stopped at its first violation",
            Self::Interrupted => "was interrupted",
        }
    }
}

/// `apolom_run.json`, and the output of `apolom simulate`. Paths are relative to the folder of the logs.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunRecord {
    pub schema: SchemaVersion,
    pub status: RunStatus,
    /// `Scilab`, `MATLAB` or `the command`.
    pub simulator: String,
    /// The file that was simulated, then its model and mapping, and the other files that it is known to read.
    pub inputs: Vec<HashedFile>,
    /// For a run that was left to a script: the copies of those files that the script reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub packed: Vec<HashedFile>,
    /// For a run that was left to a script: the hash that the script leaves, to show that it played this very run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    /// What was loaded before the model, in order: `project`, `path` or `setup`, and a path from the project's folder.
    /// For a command: `command`, and its words as JSON.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setup: Vec<String>,
    /// Why the model may read more than `inputs`, if it may.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden_read: Option<String>,
    /// The stop time that was asked for. Null if the model's own was used.
    pub stop_time: Option<f64>,
    pub variables: BTreeMap<String, serde_json::Value>,
    /// When the run ended, in simulated seconds. Null where the simulator cannot tell.
    pub end_time: Option<f64>,
    /// The simulator's error message, if it gave one.
    pub error: Option<String>,
    pub signals: Vec<TappedSignal>,
    pub logs: Vec<RecordedLog>,
    pub warnings: Vec<String>,
    /// The warnings that name a parameter which the simulator could not evaluate. Absent until the run is over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unevaluated: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RecordedLog {
    pub path: String,
    pub bytes: u64,
    pub sha256: String,
}

/// The output of `apolom run --script-only`.
#[derive(Serialize, JsonSchema)]
pub struct ScriptFolder {
    pub schema: SchemaVersion,
    /// The script's path. Its folder holds all that it needs.
    pub script: String,
    pub simulator: String,
    /// The cases that the script plays.
    pub cases: Vec<String>,
}

impl Report for ScriptFolder {
    fn to_text(&self) -> String {
        let cases = plural(self.cases.len(), "case");
        let Self { script, simulator, .. } = self;
        format!("{} {}, which plays {cases} in {simulator}, and ran nothing\n", paint(DOUBTFUL, "wrote"), plain(script))
    }
}

impl RunRecord {
    /// Whether the model ended its run before the stop time that was asked for.
    pub fn ended_early(&self) -> bool {
        self.end_time.zip(self.stop_time).is_some_and(|(end, stop)| end < stop * (1.0 - 1e-9))
    }

    /// Whether the simulator used a value that was saved with the model, since it could not work out the present one.
    pub fn ran_on_saved_values(&self) -> bool {
        self.unevaluated.as_ref().is_some_and(|parameters| !parameters.is_empty())
    }

    /// How the simulation ended, and then the simulator's own words.
    pub(crate) fn describe_failure(&self) -> String {
        let mut out = paint(BAD, format!("the simulation in {} {}", self.simulator, self.status.phrase())) + "\n";
        for line in self.error.as_deref().unwrap_or_default().lines() {
            out += &format!("  {}\n", plain(line));
        }
        out
    }
}

impl Report for RunRecord {
    fn to_text(&self) -> String {
        match self.status {
            RunStatus::Finished => {
                let end = self.end_time.map(|time| format!(" to {} s", stamp(time))).unwrap_or_default();
                let logs = plural(self.logs.len(), "log");
                format!("{}{end} in {}, with {logs}\n", paint(GOOD, "simulated"), self.simulator)
            }
            RunStatus::Scripted => {
                format!("{} a script for {}, and ran nothing\n", paint(DOUBTFUL, "wrote"), self.simulator)
            }
            RunStatus::Started
            | RunStatus::Failed
            | RunStatus::TimedOut
            | RunStatus::Stopped
            | RunStatus::Interrupted => self.describe_failure(),
        }
    }
}
