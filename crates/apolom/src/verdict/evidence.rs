//! What the logs show of a requirement.

use apolom_oracle::Outcome;
use apolom_report::check::ViolationKind;

pub struct Evidence<'a> {
    pub outcome: &'a Outcome,
    /// The kinds of violation that the requirement has, including violations that were only counted and not kept.
    pub kinds: Vec<ViolationKind>,
    /// The names of its signals that have no sample.
    pub unsampled: Vec<&'a str>,
    /// For a machine or a scenario: why the run does not show how it ends.
    pub open_end: Option<String>,
    /// A machine or a scenario did not judge all of the run.
    pub is_partial: bool,
}
