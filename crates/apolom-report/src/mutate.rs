//! How well the requirements catch broken models.

use apolom_diag::plural;
use quick_junit::{TestCaseStatus, TestSuite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::Verdict;
use crate::scope::{LeftOut, Origin};
use crate::text::{DOUBTFUL, first_few, paint, plain, row, significant, table};
use crate::{Junit, Report, SchemaVersion, Shard, junit};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MutantSummary {
    pub id: String,
    pub operator: String,
    pub block: String,
    pub description: String,
    /// Whether the mutated block can reach a mapped signal.
    pub observed: bool,
    /// The file that the mutant was written to. Present only with `--write`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// The output of `apolom mutate --list` and `--write`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MutantList {
    pub schema: SchemaVersion,
    pub mutants: Vec<MutantSummary>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Killed,
    Survived,
    /// The mutant did not load or run in any case, which says nothing about the requirements.
    Invalid,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MutantResult {
    #[serde(flatten)]
    pub mutant: MutantSummary,
    pub outcome: Fate,
    /// The requirements that killed the mutant, and `baseline` if a comparison with a case's baseline did.
    pub killed_by: Vec<String>,
    /// Whether any log differs from the unmutated model's.
    pub has_effect: bool,
    /// The mapped signals whose logs differ.
    #[serde(default)]
    pub changed_signals: Vec<String>,
    /// Why the mutant is invalid, if it is.
    pub reason: Option<String>,
}

/// The output of `apolom mutate`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct MutationReport {
    pub schema: SchemaVersion,
    /// `fail` if the score is below `min_score`, and inconclusive if there is no score. An unmerged shard passes.
    pub verdict: Verdict,
    /// The share of mutants that were killed. Invalid mutants are left out, and unobserved ones count as not killed.
    pub score: Option<f64>,
    pub min_score: Option<f64>,
    pub mutants: Vec<MutantResult>,
    /// The mutants that were not simulated, since their blocks reach no mapped signal.
    pub unobserved: Vec<MutantSummary>,
    pub requirements: Vec<String>,
    pub killed_nothing: Vec<String>,
    /// Set if this is one shard of a campaign, for `apolom merge`.
    pub shard: Option<Shard>,
    /// The cases in which each mutant ran.
    #[serde(default)]
    pub cases: Vec<String>,
    #[serde(default)]
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "LeftOut::is_empty")]
    pub left_out: LeftOut,
}

/// A [`Fate`], or that the mutant was not run. In the order of the tables, where those that need a look come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RowOutcome {
    Survived,
    Unobserved,
    Invalid,
    Killed,
}

impl RowOutcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Survived => "survived",
            Self::Unobserved => "unobserved",
            Self::Invalid => "invalid",
            Self::Killed => "killed",
        }
    }
}

/// One mutant, as the tables show it.
pub(crate) struct MutantRow<'a> {
    pub outcome: RowOutcome,
    pub mutant: &'a MutantSummary,
    pub remark: String,
    /// What would get it killed, for one that was not.
    pub advice: Option<String>,
}

impl MutantResult {
    fn to_row(&self) -> MutantRow<'_> {
        let (outcome, remark) = match self.outcome {
            Fate::Killed => (RowOutcome::Killed, format!("by {}", self.killed_by.join(", "))),
            Fate::Survived if self.has_effect => (RowOutcome::Survived, "though it changes the logs".into()),
            Fate::Survived => (RowOutcome::Survived, "with no effect on any log".into()),
            Fate::Invalid => (RowOutcome::Invalid, self.reason.clone().unwrap_or_default()),
        };
        let advice = (self.outcome == Fate::Survived).then(|| match &self.changed_signals[..] {
            _ if !self.has_effect => "Add a case: in none does it change a mapped signal.".into(),
            [] => "Add a requirement: it changes the logs, and none objects.".into(),
            signals => format!("Add a requirement: it changes {}, and none objects.", first_few(signals)),
        });
        MutantRow { outcome, mutant: &self.mutant, remark, advice }
    }
}

/// A share as a percentage. It is rounded down, so that a score just short of its minimum does not seem to reach it.
pub(crate) fn percent(share: f64) -> String {
    format!("{} %", (share * 1000.0).floor() / 10.0)
}

impl MutationReport {
    pub fn count(&self, fate: Fate) -> usize {
        self.mutants.iter().filter(|mutant| mutant.outcome == fate).count()
    }

    pub(crate) fn tally(&self) -> String {
        let mut score = match self.score {
            Some(score) => format!("score {}", percent(score)),
            None if self.shard.is_some() => "no score until the shards are merged".into(),
            None => "no score".into(),
        };
        if let Some(min_score) = self.min_score {
            score += &format!(", of at least {} %", significant(min_score * 100.0, 12));
        }
        let killed = self.count(Fate::Killed);
        let survived = self.count(Fate::Survived);
        let invalid = self.count(Fate::Invalid);
        let unobserved = self.unobserved.len();
        format!("{score}: {killed} killed, {survived} survived, {invalid} invalid, {unobserved} unobserved")
    }

    pub(crate) fn rows(&self) -> Vec<MutantRow<'_>> {
        let mut rows: Vec<_> = self.mutants.iter().map(MutantResult::to_row).collect();
        for mutant in &self.unobserved {
            let remark = "its block reaches no mapped signal".into();
            let advice = Some("Map a signal that its block feeds, and add a requirement on that.".into());
            rows.push(MutantRow { outcome: RowOutcome::Unobserved, mutant, remark, advice });
        }
        rows.sort_by_key(|row| row.outcome);
        rows
    }
}

impl Report for MutantList {
    fn to_text(&self) -> String {
        let mut rows = vec![row!["mutant", "block", "change"]];
        for mutant in &self.mutants {
            let remark = match &mutant.file {
                Some(file) => file,
                None if mutant.observed => "",
                None => "unobserved",
            };
            rows.push(row![mutant.id, mutant.block, mutant.description, remark]);
        }
        format!("{}{}\n", table(0, &rows), plural(self.mutants.len(), "mutant"))
    }
}

impl Report for MutationReport {
    fn to_text(&self) -> String {
        let mut rows = vec![row!["outcome", "mutant", "block", "change"]];
        for MutantRow { outcome, mutant, remark, .. } in self.rows() {
            rows.push(row![outcome.name(), mutant.id, mutant.block, mutant.description, remark]);
        }
        let mut out = table(0, &rows);
        for id in &self.killed_nothing {
            out += &format!("{} `{}`\n", paint(DOUBTFUL, "killed nothing:"), plain(id));
        }
        out + &format!("{}: {}\n", self.verdict.painted(), self.tally())
    }
}

impl Junit for MutationReport {
    fn to_junit(&self) -> String {
        let mut suite = TestSuite::new("mutate");
        let status = if self.verdict == Verdict::Pass { TestCaseStatus::success() } else { junit::failure() };
        suite.add_test_case(junit::case_with_message("mutate", "score", status, &self.tally()));
        for MutantRow { outcome, mutant, remark, .. } in self.rows() {
            let status =
                if outcome == RowOutcome::Killed { TestCaseStatus::success() } else { TestCaseStatus::skipped() };
            let message = format!("{}: {}: {}, {remark}", mutant.block, mutant.description, outcome.name());
            suite.add_test_case(junit::case_with_message("mutate", &mutant.id, status, &message));
        }
        junit::to_xml([suite])
    }
}
