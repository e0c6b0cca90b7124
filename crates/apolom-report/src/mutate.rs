//! How well the requirements catch broken models.

use apolom_diag::plural;
use maud::{Markup, html};
use quick_junit::{NonSuccessKind, TestCaseStatus, TestSuite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::{Verdict, junit};
use crate::html::{Html, badge};
use crate::text::{DOUBTFUL, paint, plain, row, table};
use crate::{Junit, Report, SchemaVersion, Shard};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MutantSummary {
    pub id: String,
    pub operator: String,
    pub block: String,
    pub description: String,
    /// Whether its block can reach a mapped signal.
    pub observed: bool,
    /// With `--write`.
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
    /// It did not load or run in any case, which says nothing of the requirements.
    Invalid,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MutantResult {
    #[serde(flatten)]
    pub mutant: MutantSummary,
    pub outcome: Fate,
    /// Requirements, and `baseline` for a case's baseline.
    pub killed_by: Vec<String>,
    /// Whether any log differs from the unmutated model's.
    pub has_effect: bool,
    /// Why it is invalid.
    pub reason: Option<String>,
}

/// The output of `apolom mutate`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct MutationReport {
    pub schema: SchemaVersion,
    /// `fail` if the score is below `min_score`, and inconclusive if there is none.
    pub verdict: Verdict,
    /// The share that was killed, of all but the invalid. The unobserved count as not killed.
    pub score: Option<f64>,
    pub min_score: Option<f64>,
    pub mutants: Vec<MutantResult>,
    /// Their blocks reach no mapped signal, so they were not simulated.
    pub unobserved: Vec<MutantSummary>,
    pub requirements: Vec<String>,
    pub killed_nothing: Vec<String>,
    /// Set if this is one shard of a campaign, for `apolom merge`.
    pub shard: Option<Shard>,
}

impl MutantResult {
    fn word(&self) -> &'static str {
        ["killed", "survived", "invalid"][self.outcome as usize]
    }

    fn remark(&self) -> String {
        match self.outcome {
            Fate::Killed => format!("by {}", self.killed_by.join(", ")),
            Fate::Survived => {
                if self.has_effect { "though it changes the logs" } else { "with no effect on any log" }.into()
            }
            Fate::Invalid => self.reason.clone().unwrap_or_default(),
        }
    }
}

impl MutationReport {
    pub fn count(&self, fate: Fate) -> usize {
        self.mutants.iter().filter(|mutant| mutant.outcome == fate).count()
    }

    fn summary(&self) -> String {
        let percent = |share: f64| format!("{} %", (share * 1000.0).floor() / 10.0);
        let none = if self.shard.is_some() { "no score until the shards are merged" } else { "no score" };
        let score = self.score.map_or(none.into(), |score| format!("score {}", percent(score)));
        let least = self.min_score.map(|least| format!(", of at least {}", percent(least))).unwrap_or_default();
        let [killed, survived, invalid] = [Fate::Killed, Fate::Survived, Fate::Invalid].map(|fate| self.count(fate));
        format!(
            "{score}{least}: {killed} killed, {survived} survived, {invalid} invalid, {} unobserved",
            self.unobserved.len()
        )
    }

    /// Those that need a look come first.
    fn rows(&self) -> Vec<(&'static str, &MutantSummary, String)> {
        let unobserved =
            self.unobserved.iter().map(|own| ("unobserved", own, "its block reaches no mapped signal".into()));
        let mut rows: Vec<_> =
            self.mutants.iter().map(|own| (own.word(), &own.mutant, own.remark())).chain(unobserved).collect();
        rows.sort_by_key(|row| ["survived", "unobserved", "invalid", "killed"].iter().position(|&word| word == row.0));
        rows
    }
}

impl Report for MutantList {
    fn to_text(&self) -> String {
        let remark =
            |own: &MutantSummary| own.file.clone().unwrap_or(if own.observed { "" } else { "unobserved" }.into());
        let rows = self.mutants.iter().map(|own| row![own.id, own.block, own.description, remark(own)]);
        table(0, &[row!["mutant", "block", "change"]].into_iter().chain(rows).collect::<Vec<_>>())
            + &plural(self.mutants.len(), "mutant")
            + "\n"
    }
}

impl Report for MutationReport {
    fn to_text(&self) -> String {
        let rows =
            self.rows().into_iter().map(|(word, own, remark)| row![word, own.id, own.block, own.description, remark]);
        let mut out =
            table(0, &[row!["outcome", "mutant", "block", "change"]].into_iter().chain(rows).collect::<Vec<_>>());
        out.extend(
            self.killed_nothing.iter().map(|id| format!("{} `{}`\n", paint(DOUBTFUL, "killed nothing:"), plain(id))),
        );
        out + &format!("{}: {}\n", self.verdict.painted(0), self.summary())
    }
}

impl Junit for MutationReport {
    fn to_junit(&self) -> String {
        let case = |name: &str, mut status: TestCaseStatus, message: String| {
            status.set_message(message);
            junit::case("mutate", name, status)
        };
        let mut suite = TestSuite::new("mutate");
        let status = if self.verdict == Verdict::Pass {
            TestCaseStatus::success()
        } else {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        };
        suite.add_test_case(case("score", status, self.summary()));
        for (word, own, remark) in self.rows() {
            let status = if word == "killed" { TestCaseStatus::success() } else { TestCaseStatus::skipped() };
            suite.add_test_case(case(&own.id, status, format!("{}: {}: {word}, {remark}", own.block, own.description)));
        }
        junit::to_xml([suite])
    }
}

impl Html for MutationReport {
    fn title(&self) -> &'static str {
        "Mutation"
    }

    fn body(&self) -> Markup {
        html! {
            p { (badge(self.verdict)) " " (self.summary()) }
            table {
                tr { th { "Requirement" } th { "Killed" } }
                @for id in &self.requirements {
                    @let killed = self.mutants.iter().filter(|mutant| mutant.killed_by.contains(id)).count();
                    tr { td { (id) } td { @if killed > 0 { (killed) } @else { span.badge { "nothing" } } } }
                }
            }
            table.wide {
                tr { th { "Outcome" } th { "Block" } th { "Change" } th {} th { "Mutant" } }
                @for (word, own, remark) in self.rows() {
                    tr { td { span.badge.pass[word == "killed"].fail[word == "survived"] { (word) } } td { (own.block) } td { code { (own.description) } } td { (remark) } td.soft { (own.id) } }
                }
            }
        }
    }
}
