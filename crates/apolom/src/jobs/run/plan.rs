//! What each case is judged by. All of it is checked before anything is simulated.

use std::collections::HashSet;

use apolom_diag::{Diagnostic, Result};
use apolom_report::check::CheckReport;
use apolom_spec::{Options, Spec, is_chosen};

use crate::jobs::check::{self, Judging};
use crate::jobs::project::{Case, Project};
use crate::jobs::run_logs::Sources;
use crate::jobs::simulate::record::Trust;
use crate::verdict::Waiver;

pub(crate) struct CasePlan<'a> {
    pub project: &'a Project,
    pub case: &'a Case,
    /// None where only a baseline judges the case.
    pub spec: Option<Spec>,
    pub judging: Judging,
}

impl<'a> CasePlan<'a> {
    /// The plans of the chosen cases, and the warnings on their specs.
    pub fn all(project: &'a Project, chosen: &[String], judging: &Judging) -> Result<(Vec<Self>, Vec<Diagnostic>)> {
        let chosen = project.chosen(chosen)?;
        let is_every_case = chosen.len() == project.cases.len();
        let baselines = chosen.iter().filter(|case| case.baseline.is_some()).count();
        let plot_bytes = judging.plot_bytes / (chosen.len() + baselines);
        let mut plans = Vec::new();
        let mut warnings = Vec::<Diagnostic>::new();
        let mut known = Vec::new();
        for case in chosen {
            let mut plan = Self::unselected(project, case, Judging { plot_bytes, ..judging.clone() });
            let (ids, on_specs) = plan.lint()?;
            for warning in on_specs {
                if !warnings.iter().any(|old| old.location() == warning.location()) {
                    warnings.push(warning);
                }
            }
            plan.select(&ids).map_err(|error| error.in_file(project.source.name()))?;
            if ids.iter().any(|id| plan.judging.spec.selects(id)) {
                plan.spec = Some(Spec::read(&project.specs(case))?);
                // A name may fit only the specs of another case.
                plan.judging.spec.only.retain(|wanted| ids.iter().any(|id| is_chosen(id, wanted)));
            }
            if plan.spec.is_some() || case.baseline.is_some() && !project.is_own_baseline(case) {
                plans.push(plan);
            }
            known.extend(ids);
        }
        refuse_unknown(&judging.spec.only, &known)?;
        if plans.is_empty() {
            return Diagnostic::error("none of the chosen requirements applies to a chosen case")
                .in_file(project.source.name())
                .help("a requirement that some case lists under `requirements` applies to those cases only")
                .into();
        }
        if is_every_case
            && let Some(waiver) = project.file.waivers.iter().find(|waiver| !known.contains(&waiver.requirement))
        {
            return Diagnostic::error(format!("a waiver names `{}`, which is no requirement", waiver.requirement))
                .suggest(&waiver.requirement, known.iter().map(String::as_str))
                .help("give the whole id of one requirement, with its modules")
                .in_file(project.source.name())
                .into();
        }
        Ok((plans, warnings))
    }

    /// With the case's constants and waivers, but no spec yet.
    fn unselected(project: &'a Project, case: &'a Case, mut judging: Judging) -> Self {
        let mut constants = project.constants(case);
        constants.extend(judging.spec.settings);
        judging.spec.settings = constants.into_iter().collect();
        // What one case does not test, another may.
        judging.policy.is_strict = false;
        for waiver in &project.file.waivers {
            if waiver.case.as_ref().is_none_or(|name| *name == case.name) {
                judging.policy.waivers.push(Waiver { is_shared: waiver.case.is_none(), ..waiver.clone() });
            }
        }
        if !case.logs.is_empty() {
            judging.end_time = case.stop_time;
        }
        Self { project, case, spec: None, judging }
    }

    /// The ids in the case's specs, and the warnings on them.
    fn lint(&self) -> Result<(Vec<String>, Vec<Diagnostic>)> {
        let specs = self.project.specs(self.case);
        if specs.is_empty() {
            return Ok(Default::default());
        }
        let mapping = self.is_simulated().then(|| self.project.mapping());
        let linted = check::lint(&specs, mapping.as_ref(), &Options { only: Vec::new(), ..self.judging.spec.clone() })?;
        Ok((linted.report.requirements, linted.warnings))
    }

    /// Leaves out the requirements that only other cases list.
    fn select(&mut self, ids: &[String]) -> Result<()> {
        let case = self.case;
        refuse_unknown(&case.requirements, ids)?;
        let mut left_out = HashSet::new();
        for other in &self.project.cases {
            // The last names of an id are read among the requirements of the case that lists them.
            let has_same_specs = self.project.specs(other) == self.project.specs(case);
            left_out.extend(listed(&other.requirements, ids, has_same_specs));
        }
        for id in listed(&case.requirements, ids, true) {
            left_out.remove(id);
        }
        let applying: Vec<_> = ids.iter().filter(|id| !left_out.contains(id)).map(String::as_str).collect();
        let Judging { spec: options, policy, .. } = &mut self.judging;
        policy.waivers.retain(|waiver| waiver.is_shared || options.selects(&waiver.requirement));
        if let Some(waiver) =
            policy.waivers.iter().find(|waiver| !waiver.is_shared && !applying.contains(&&*waiver.requirement))
        {
            let message =
                format!("a waiver names `{}`, which is no requirement of the case `{}`", waiver.requirement, case.name);
            return Diagnostic::error(message)
                .suggest(&waiver.requirement, applying)
                .help("give the whole id of one requirement, with its modules, or remove the waiver")
                .into();
        }
        if applying.is_empty() && (case.baseline.is_none() || self.project.is_own_baseline(case)) {
            return Diagnostic::error(format!("no requirement applies to the case `{}`", case.name))
                .help("list some under its `requirements`")
                .into();
        }
        options.left_out = left_out.into_iter().cloned().collect();
        // A waiver for every case may name what only another case's specs have.
        let elsewhere = policy.waivers.iter().map(|waiver| &waiver.requirement).filter(|id| !ids.contains(id));
        options.left_out.extend(elsewhere.cloned());
        Ok(())
    }

    pub fn is_simulated(&self) -> bool {
        self.case.logs.is_empty()
    }

    pub fn compare(&self, run: &Sources) -> Result<Option<apolom_report::compare::Comparison>> {
        let compare = |folder: std::path::PathBuf| {
            super::baseline::compare(&folder, run, self.project.tolerances(self.case), self.judging.plot_bytes)
        };
        self.project.baseline(self.case).filter(|_| !self.project.is_own_baseline(self.case)).map(compare).transpose()
    }

    pub fn sources(&self) -> Sources {
        match self.is_simulated() {
            true => Sources::folder(&self.project.out(self.case), Trust::Current),
            false => {
                Sources { paths: self.project.paths(&self.case.logs), hints: self.case.hints(), ..Sources::default() }
            }
        }
    }

    pub fn judge(&self, sources: &Sources) -> Result<Option<CheckReport>> {
        let judge = |spec| Ok(check::judge(spec, sources.open()?, &self.judging, &())?.report);
        let in_case = |problem: Diagnostic| problem.help(format!("this is in the case `{}`", self.case.name));
        self.spec.as_ref().map(judge).transpose().map_err(|error: apolom_diag::Error| error.map(in_case))
    }
}

/// The ids that a case's `requirements` mean. A name that starts some id means only those that it starts, and otherwise
/// it may be read as `--only` reads it.
fn listed<'a>(names: &[String], ids: &'a [String], may_be_last_names: bool) -> Vec<&'a String> {
    let meant_by = |name: &String| {
        let starts_an_id = ids.iter().any(|id| check::is_within(id, name));
        let fits = if starts_an_id || !may_be_last_names { check::is_within } else { is_chosen };
        ids.iter().filter(|id| fits(id, name)).collect::<Vec<_>>()
    };
    names.iter().flat_map(meant_by).collect()
}

fn refuse_unknown(names: &[String], ids: &[String]) -> Result<()> {
    match names.iter().find(|name| !ids.iter().any(|id| is_chosen(id, name))) {
        Some(name) => Diagnostic::error(format!("there is no requirement or module `{name}`"))
            .suggest(name, ids.iter().flat_map(|id| id.split('.').chain([id.as_str()])))
            .into(),
        None => Ok(()),
    }
}
