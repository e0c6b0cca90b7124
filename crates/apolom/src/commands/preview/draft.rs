//! A spec file with edits that are not saved: which cases use it, and how a new rule in it fares.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result, Source};
use apolom_report::check::RequirementResult;
use apolom_spec::Spec;

use super::latest_logs::LatestLogs;
use crate::context::Context;
use crate::engine::judge::PLOT_BYTES;
use crate::engine::{Freshness, Judge, Judging, judging_for};
use crate::project::{Case, Project, selection};

/// The cases that have the same list of specs.
pub struct SpecUse<'a> {
    pub cases: Vec<&'a Case>,
    pub spec: Arc<Spec>,
}

/// Each list of specs that has the edited file, or imports it. Without an edit, every list.
pub fn spec_uses<'a>(project: &'a Project, edited: Option<&Source>) -> Vec<SpecUse<'a>> {
    let mut lists: Vec<(Vec<PathBuf>, Vec<&Case>)> = Vec::new();
    for case in &project.cases {
        let paths = project.specs(case);
        match lists.iter_mut().find(|(listed, _)| *listed == paths) {
            Some((_, cases)) => cases.push(case),
            None => lists.push((paths, vec![case])),
        }
    }
    let read =
        |(paths, cases): (Vec<_>, _)| SpecUse { cases, spec: Arc::new(Spec::read_with_edit(&paths, edited.cloned())) };
    let has_edit = |used: &SpecUse| edited.is_none_or(|edited| used.spec.has_file(Path::new(edited.name())));
    lists.into_iter().map(read).filter(has_edit).collect()
}

/// A requirement that is being written.
pub struct RuleDraft<'a> {
    pub project: &'a Project,
    pub name: &'a str,
    pub formula: &'a str,
    /// Its file, with the requirement at the end.
    pub file: &'a Source,
}

pub struct Preview {
    pub result: RequirementResult,
    /// What has changed since the logs were made, as a clause.
    pub change: Option<String>,
}

impl<'a> RuleDraft<'a> {
    /// The requirement's id, which has modules if its file is imported into one.
    fn id_in(&self, spec: &Spec) -> String {
        let is_rule = |name: &str| name == self.name || name.ends_with(&format!(".{}", self.name));
        let entry = spec.outline().into_iter().rfind(|entry| entry.file == self.file.name() && is_rule(&entry.name));
        entry.map_or_else(|| self.name.into(), |entry| entry.name)
    }

    /// The cases that a run would judge by it, each with its specs.
    pub fn cases(&self) -> Vec<(&'a Case, Arc<Spec>)> {
        let mut applying = Vec::new();
        for SpecUse { cases, spec } in spec_uses(self.project, Some(self.file)) {
            let id = self.id_in(&spec);
            let ids: Vec<_> = spec.outline().into_iter().map(|entry| entry.name).collect();
            for sweep in cases.chunk_by(|left, right| left.declared_name() == right.declared_name()) {
                if !selection::for_others(self.project, sweep[0], &ids).contains(&id) {
                    applying.extend(sweep.iter().map(|&case| (case, spec.clone())));
                }
            }
        }
        applying
    }

    /// How it fares on the latest logs of each of these cases.
    pub fn try_in(&self, cases: &[(&Case, Arc<Spec>)]) -> Vec<Result<Preview>> {
        let mut freshness = Freshness::new(self.project);
        cases.iter().map(|(case, spec)| self.try_in_case(case, spec, &mut freshness)).collect()
    }

    fn try_in_case(&self, case: &Case, spec: &Arc<Spec>, freshness: &mut Freshness) -> Result<Preview> {
        let LatestLogs { logs, change } = LatestLogs::open(self.project, case, freshness)?;
        let id = self.id_in(spec);
        let mut judging =
            judging_for(self.project, case, &Judging { plot_bytes: PLOT_BYTES / 10, ..Judging::default() });
        judging.policy.waivers.clear();
        judging.spec.only = vec![id.clone()];
        // A constant with no value counts as 1 where that is allowed, so the rule must not be able to see it.
        judging.spec.allows_unset = !spec.may_be_used_by(self.formula);
        let report = Judge::new(spec.clone(), judging).check_opened(logs, &Context::default())?.report;
        match report.requirements.into_iter().find(|result| result.id == id) {
            Some(result) => Ok(Preview { result, change }),
            None => Diagnostic::error(format!("there is no requirement `{id}`")).into(),
        }
    }
}
