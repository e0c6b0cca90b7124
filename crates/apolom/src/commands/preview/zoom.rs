//! Plotting part of a run again.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_report::html::Plot;

use crate::context::Cancellation;
use crate::engine::{Judge, Judging, Plans, sources_of};
use crate::project::Project;
use crate::run_logs::Sources;
use crate::store::record::Trust;

/// The specs of some cases as they were at one moment, so that a plot shows the rule that was judged.
pub struct Zoom(HashMap<String, (Arc<Judge>, Sources)>);

impl Zoom {
    /// An empty list means all cases.
    pub fn new(project: &Project, cases: &[String]) -> Result<Self> {
        let mut judges = HashMap::new();
        for plan in Plans::new(project, cases, &Judging::default())?.cases {
            let logs = sources_of(project, plan.case).with_trust(Trust::Finished);
            judges.extend(plan.judge.map(|judge| (plan.case.name.clone(), (judge, logs))));
        }
        Ok(Self(judges))
    }

    /// One requirement of one case, between two times.
    pub fn plot(&self, case: &str, id: &str, times: RangeInclusive<f64>) -> Result<Plot> {
        let Some((judge, logs)) = self.0.get(case) else {
            return Diagnostic::error(format!("no spec has judged a case `{case}`")).into();
        };
        let mut judging = judge.judging.clone();
        judging.spec.only = vec![id.into()];
        Judge::new(judge.spec.clone(), judging).plot(logs.open(&Cancellation::default())?, id, times)
    }
}
