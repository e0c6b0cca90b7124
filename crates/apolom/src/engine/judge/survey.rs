//! Judging a run of a search, and measuring how near it came.

use apolom_diag::{Diagnostic, Result};
use apolom_oracle::Run;
use apolom_report::check::CheckReport;
use apolom_spec::guide::{Aim, Scale, Scales};
use serde::{Deserialize, Serialize};

use super::Judge;
use super::session::Session;
use crate::run_logs::RunLogs;

/// A gap is discrete if it takes fewer jumps than this to cross it.
const MOST_DISCRETE_JUMPS: f64 = 16.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bearings {
    /// For each aim, from 0 to 1. `None` where the run does not tell.
    pub distances: Vec<Option<f64>>,
    pub gaps: Vec<Gap>,
}

/// What one run shows of one comparison.
#[derive(Clone, Serialize, Deserialize)]
pub struct Gap {
    pub comparison: u32,
    pub size: f64,
    pub is_discrete: bool,
}

impl Gap {
    pub fn scale(&self) -> (u32, Scale) {
        (self.comparison, Scale { size: self.size, is_discrete: self.is_discrete })
    }
}

impl Judge {
    /// Without `scales`, those of this run are used.
    pub fn survey(&self, logs: RunLogs, aims: &[Aim], scales: Option<&Scales>) -> Result<(CheckReport, Bearings)> {
        let mut session = self.session(logs)?;
        session.lists_files = false;
        let report = session.judge(None, &mut ())?.report;
        let bearings = match scales {
            _ if aims.is_empty() => Bearings::default(),
            Some(scales) => session.bearings(aims, scales)?,
            None => {
                let unscaled = session.bearings(aims, &Scales::new())?;
                session.bearings(aims, &unscaled.gaps.iter().map(Gap::scale).collect())?
            }
        };
        Ok((report, bearings))
    }
}

impl Session<'_> {
    fn bearings(&self, aims: &[Aim], scales: &Scales) -> Result<Bearings> {
        let Some(guide) = self.program.guiding(aims, scales) else {
            return Diagnostic::error("a target of the search is not among the requirements that are judged").into();
        };
        let outcomes = Run { program: &guide.program, ..self.run(None) }.judge(&mut ())?;
        let mut margins = outcomes.iter().map(|outcome| Some(outcome.margin?.0).filter(|margin| margin.is_finite()));
        let distances = margins.by_ref().take(aims.len()).collect();
        let mut gaps = Vec::new();
        for comparison in guide.comparisons {
            let size = margins.next().flatten().map_or(0.0, f64::abs);
            let smallest_jump = margins.next().flatten();
            if size.is_normal() {
                let is_discrete = smallest_jump.is_none_or(|jump| jump * MOST_DISCRETE_JUMPS >= size);
                gaps.push(Gap { comparison, size, is_discrete });
            }
        }
        Ok(Bearings { distances, gaps })
    }
}
