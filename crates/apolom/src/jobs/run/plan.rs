//! What each case is judged by. All of it is checked before anything is simulated.

use apolom_diag::{Diagnostic, Result};
use apolom_report::check::CheckReport;
use apolom_spec::Spec;

use crate::jobs::check::{self, Judging, Waiver};
use crate::jobs::project::{Case, Project};
use crate::jobs::run_logs::Sources;
use crate::jobs::simulate::record::Trust;

pub(crate) struct CasePlan<'a> {
    pub project: &'a Project,
    pub case: &'a Case,
    /// None where only a baseline judges the case.
    pub spec: Option<Spec>,
    pub judging: Judging,
}

fn is_among(id: &str, names: &[String]) -> bool {
    names.iter().any(|name| check::is_within(id, name))
}

impl<'a> CasePlan<'a> {
    /// The plans of the chosen cases, and the warnings on their specs.
    pub fn all(project: &'a Project, chosen: &[String], judging: &Judging) -> Result<(Vec<Self>, Vec<Diagnostic>)> {
        let reserved: Vec<_> = project.cases.iter().flat_map(|case| case.requirements.to_vec()).collect();
        let (mut plans, mut warnings, mut known) = (Vec::new(), Vec::<Diagnostic>::new(), Vec::new());
        let chosen = project.chosen(chosen)?;
        let is_every_case = chosen.len() == project.cases.len();
        let plot_bytes =
            judging.plot_bytes / (chosen.len() + chosen.iter().filter(|case| case.baseline.is_some()).count());
        for case in chosen {
            let (specs, mut own) = (project.specs(case), Judging { is_strict: false, plot_bytes, ..judging.clone() });
            let mut constants = project.constants(case);
            constants.extend(judging.spec.settings.iter().cloned());
            (own.spec.settings, own.spec.only) = (constants.into_iter().collect(), Vec::new());
            let applies = |waiver: &&Waiver| waiver.case.as_ref().is_none_or(|name| *name == case.name);
            own.waivers.extend(
                project
                    .file
                    .waivers
                    .iter()
                    .filter(applies)
                    .map(|waiver| Waiver { is_shared: waiver.case.is_none(), ..waiver.clone() }),
            );
            warnings.extend(project.is_own_baseline(case).then(|| {
                Diagnostic::warning(format!("case {}: its logs are its baseline, so that cannot differ", case.name))
            }));
            if !case.logs.is_empty() {
                own.end_time = case.stop_time;
            }
            if !specs.is_empty() {
                let linted = check::lint(&specs, case.logs.is_empty().then(|| project.mapping()).as_ref(), &own.spec)?;
                let is_new = |warning: &Diagnostic| !warnings.iter().any(|old| old.location() == warning.location());
                warnings.extend(linted.warnings.into_iter().filter(is_new).collect::<Vec<_>>());
                own.spec.only = linted.report.requirements;
            }
            refuse_unknown(&case.requirements, &own.spec.only).map_err(|error| error.in_file(project.source.name()))?;
            known.extend(own.spec.only.clone());
            own.waivers.retain(|waiver| {
                waiver.is_shared || judging.spec.only.is_empty() || is_among(&waiver.requirement, &judging.spec.only)
            });
            own.spec.only.retain(|id| !is_among(id, &reserved) || is_among(id, &case.requirements));
            if let Some(waiver) =
                own.waivers.iter().find(|waiver| !waiver.is_shared && !own.spec.only.contains(&waiver.requirement))
            {
                let message = format!(
                    "a waiver names `{}`, which is no requirement of the case `{}`",
                    waiver.requirement, case.name
                );
                return Diagnostic::error(message)
                    .suggest(&waiver.requirement, own.spec.only.iter().map(String::as_str))
                    .help("give the whole id of one requirement, with its modules, or remove the waiver")
                    .in_file(project.source.name())
                    .into();
            } else if own.spec.only.is_empty() && case.baseline.is_none() {
                return Diagnostic::error(format!("no requirement applies to the case `{}`", case.name))
                    .in_file(project.source.name())
                    .help("list some under its `requirements`")
                    .into();
            }
            own.spec.only.retain(|id| judging.spec.only.is_empty() || is_among(id, &judging.spec.only));
            let spec = (!own.spec.only.is_empty()).then(|| Spec::read(&specs)).transpose()?;
            plans.extend((spec.is_some() || case.baseline.is_some()).then_some(Self {
                project,
                case,
                spec,
                judging: own,
            }));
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

    pub fn is_simulated(&self) -> bool {
        self.case.logs.is_empty()
    }

    pub fn compare(&self, run: &Sources) -> Result<Option<apolom_report::compare::Comparison>> {
        let compare = |folder: std::path::PathBuf| {
            super::baseline::compare(&folder, run, self.project.tolerances(self.case), self.judging.plot_bytes)
        };
        self.project.baseline(self.case).map(compare).transpose()
    }

    pub fn sources(&self) -> Sources {
        match self.is_simulated() {
            true => Sources::folder(&self.project.out(self.case), Trust::Current),
            false => Sources { paths: self.project.paths(&self.case.logs), ..Sources::default() },
        }
    }

    pub fn judge(&self, sources: &Sources) -> Result<Option<CheckReport>> {
        let judge = |spec| Ok(check::judge(spec, sources.open()?, &self.judging, &())?.report);
        let in_case = |problem: Diagnostic| problem.help(format!("this is in the case `{}`", self.case.name));
        self.spec.as_ref().map(judge).transpose().map_err(|error: apolom_diag::Error| error.map(in_case))
    }
}

fn refuse_unknown(names: &[String], ids: &[String]) -> Result<()> {
    match names.iter().find(|&name| !ids.iter().any(|id| is_among(id, std::slice::from_ref(name)))) {
        Some(name) => Diagnostic::error(format!("there is no requirement or module `{name}`"))
            .suggest(name, ids.iter().map(String::as_str))
            .into(),
        None => Ok(()),
    }
}
