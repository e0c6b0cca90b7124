//! Whether a copy is its original plus dumpers, and taking those out.

use apolom_diag::plural;
use schemars::JsonSchema;
use serde::Serialize;

use crate::check::Verdict;
use crate::compare::Comparison;
use crate::diff::ModelChange;
use crate::simulation::{RunRecord, RunStatus};
use crate::text::{GOOD, paint, plain};
use crate::{Report, SchemaVersion};

/// The output of `apolom verify`.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Verification {
    pub schema: SchemaVersion,
    /// Inconclusive if a simulation failed, or the model has no outputs to compare.
    pub verdict: Verdict,
    pub dumpers: usize,
    /// What the copy has besides dumpers as Apolom writes them.
    pub changes: Vec<ModelChange>,
    /// Dumpers that are unsafe, or that could not log.
    pub problems: Vec<String>,
    /// How many changes of layout and save stamps were ignored.
    pub ignored: usize,
    /// The records of the original's run and the copy's. Empty without `--simulate`.
    pub simulations: Vec<RunRecord>,
    /// How the model's own outputs compare between those two runs.
    pub comparison: Option<Comparison>,
    pub warnings: Vec<String>,
}

impl Verification {
    pub fn has_failed_simulation(&self) -> bool {
        self.simulations.iter().any(|record| record.status != RunStatus::Finished)
    }

    fn conclusion(&self) -> String {
        let mut conclusion = if self.changes.is_empty() && self.problems.is_empty() {
            format!("the copy is the original plus {}", plural(self.dumpers, "dumper"))
        } else {
            "the copy is not just the original plus sound dumpers".into()
        };
        if self.ignored > 0 {
            conclusion += &format!(", apart from {} of layout or save stamps", plural(self.ignored, "change"));
        }
        if self.verdict == Verdict::Inconclusive && !self.has_failed_simulation() {
            conclusion += ", but the model has no scope, output or state to compare the runs by";
        }
        conclusion
    }
}

impl Report for Verification {
    fn to_text(&self) -> String {
        let mut out: String = self.changes.iter().map(ModelChange::to_text).collect();
        out.extend(self.problems.iter().map(|problem| plain(problem) + "\n"));
        for (model, record) in ["original", "copy"].iter().zip(&self.simulations) {
            if record.status != RunStatus::Finished {
                out += &format!("{model}: {}", record.describe_failure());
            }
        }
        if let Some(comparison) = &self.comparison {
            out += &format!("the model's own outputs: {}", comparison.to_text());
        }
        out + &format!("{}: {}\n", self.verdict.painted(), self.conclusion())
    }
}

/// The output of `apolom strip`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Stripping {
    pub schema: SchemaVersion,
    /// The file that was written.
    pub model: String,
    /// The paths of the blocks that were taken out.
    pub removed: Vec<String>,
}

impl Report for Stripping {
    fn to_text(&self) -> String {
        format!("{} {} without {}\n", paint(GOOD, "wrote"), self.model, plural(self.removed.len(), "dumper"))
    }
}
