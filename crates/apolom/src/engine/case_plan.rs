//! What each case is judged by. All of it is checked before anything is simulated.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Error, Result};
use apolom_instrument::Mapping;
use apolom_report::check::CheckReport;
use apolom_report::compare::Comparison;
use apolom_spec::{Options, Program, Spec, is_chosen};

use super::baseline;
use super::judge::TappedModel;
use super::judge::{self, Judge, Judging};
use crate::context::Context;
use crate::project::{Case, Project, selection};
use crate::run_logs::Sources;
use crate::verdict::Waiver;
use apolom_copy::open_for_mapping;

#[derive(Clone)]
pub struct CasePlan<'a> {
    pub project: &'a Project,
    pub case: &'a Case,
    /// `None` if only a baseline judges the case.
    pub judge: Option<Arc<Judge>>,
    /// The case's specs as they compile without logs, with all their requirements.
    pub outline: Arc<Program>,
    /// About how much SVG the plots of one of its reports may take.
    pub plot_bytes: usize,
}

pub struct Plans<'a> {
    /// A plan for each chosen case, except those with neither a chosen requirement nor a baseline to compare with.
    pub cases: Vec<CasePlan<'a>>,
    /// Warnings about the text of the specs.
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Plans<'a> {
    /// Plans the cases with these names, or all cases if `names` is empty.
    pub fn new(project: &'a Project, names: &[String], judging: &Judging) -> Result<Self> {
        let chosen = project.chosen(names)?;
        let report_count = chosen.len() + chosen.iter().filter(|case| case.baseline.is_some()).count();
        let judging = Judging { plot_bytes: judging.plot_bytes / report_count, ..judging.clone() };
        let mut planner =
            Planner { project, specs: HashMap::new(), mapping: None, known_ids: Vec::new(), warnings: Vec::new() };
        let mut cases: Vec<CasePlan> = Vec::new();
        for case in &chosen {
            let plan = match cases.last() {
                Some(earlier) if is_judged_alike(project, earlier.case, case) => CasePlan { case, ..earlier.clone() },
                _ => planner.plan(case, &judging)?,
            };
            if plan.judge.is_some() || project.separate_baseline(case).is_some() {
                cases.push(plan);
            }
        }

        selection::refuse_unknown(&judging.spec.only, &planner.known_ids)?;
        if cases.is_empty() {
            return Diagnostic::error("none of the chosen requirements applies to a chosen case")
                .in_file(project.source.name())
                .help("a requirement that some case lists under `requirements` applies to those cases only")
                .into();
        }
        if chosen.len() == project.cases.len() {
            planner.refuse_unknown_waivers()?;
        }
        Ok(Self { cases, warnings: planner.warnings })
    }
}

/// Reads each spec and the mapping once, however many cases share them.
struct Planner<'a> {
    project: &'a Project,
    specs: HashMap<Vec<PathBuf>, Arc<Spec>>,
    mapping: Option<Mapping>,
    /// The requirements of all the cases so far.
    known_ids: Vec<String>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Planner<'a> {
    fn plan(&mut self, case: &'a Case, general: &Judging) -> Result<CasePlan<'a>> {
        let mut judging = judging_for(self.project, case, general);
        let spec = self.spec_of(case)?;
        let outline = match &spec {
            Some(spec) => self.lint(case, spec, &judging.spec)?,
            None => Program::default(),
        };
        let ids: Vec<_> = outline.requirements.iter().map(|requirement| requirement.id.clone()).collect();
        let measures = outline.requirements.iter().filter(|requirement| requirement.measured().is_some());
        let measures: Vec<_> = measures.map(|measure| measure.id.clone()).collect();
        let selected = select(self.project, case, &ids, &measures, &mut judging);
        selected.map_err(|error| error.in_file(self.project.source.name()))?;
        let has_requirements = ids.iter().any(|id| judging.spec.selects(id));
        // A name from `--only` may match only in another case's specs, so names that match nothing here are dropped.
        judging.spec.only.retain(|wanted| ids.iter().any(|id| is_chosen(id, wanted)));
        self.known_ids.extend(ids);
        let judge = spec.filter(|_| has_requirements).map(|spec| Arc::new(Judge::new(spec, judging)));
        Ok(CasePlan { project: self.project, case, judge, outline: Arc::new(outline), plot_bytes: general.plot_bytes })
    }

    fn spec_of(&mut self, case: &Case) -> Result<Option<Arc<Spec>>> {
        let paths = self.project.specs(case);
        if !paths.is_empty() && !self.specs.contains_key(&paths) {
            self.specs.insert(paths.clone(), Arc::new(Spec::read(&paths)?));
        }
        Ok(self.specs.get(&paths).cloned())
    }

    /// A name that the mapping lacks may be a value of one of the model's enumerations. `None` if the model cannot tell.
    fn lint_with_model(&self, spec: &Spec, mapping: &Mapping, options: &Options) -> Option<Result<Program>> {
        let mut original = self.project.original().ok()?;
        open_for_mapping(&mut original.model, mapping).ok()?;
        Some(TappedModel::new(&original.model, mapping).ok()?.compile(spec, options))
    }

    /// Compiles the spec without logs, and keeps its warnings.
    fn lint(&mut self, case: &Case, spec: &Spec, options: &Options) -> Result<Program> {
        let is_mapped = case.is_simulated() && self.project.command()?.is_none();
        if is_mapped && self.mapping.is_none() {
            self.mapping = Some(Mapping::read(&self.project.mapping())?);
        }
        // Recorded logs can hold signals that the mapping does not.
        let mapping = if is_mapped { self.mapping.as_ref() } else { None };
        let options = Options { only: Vec::new(), ..options.clone() };
        let program = match (judge::compile_without_logs(spec, mapping, &options), mapping) {
            (Err(error), Some(mapping)) => self.lint_with_model(spec, mapping, &options).unwrap_or(Err(error))?,
            (compiled, _) => compiled?,
        };
        for warning in &program.warnings {
            if !self.warnings.iter().any(|earlier| earlier.location() == warning.location()) {
                self.warnings.push(warning.clone());
            }
        }
        Ok(program)
    }

    fn refuse_unknown_waivers(&self) -> Result<()> {
        let waivers = &self.project.file.waivers;
        let Some(waiver) = waivers.iter().find(|waiver| !self.known_ids.contains(&waiver.requirement)) else {
            return Ok(());
        };
        Diagnostic::error(format!("a waiver names `{}`, which is no requirement", waiver.requirement))
            .suggest(&waiver.requirement, self.known_ids.iter().map(String::as_str))
            .help("give the whole id of one requirement, with its modules")
            .in_file(self.project.source.name())
            .into()
    }
}

/// Whether two cases are of one sweep, and no waiver is for one of them alone.
fn is_judged_alike(project: &Project, first: &Case, second: &Case) -> bool {
    let has_waiver = |case: &Case| project.file.waivers.iter().any(|waiver| waiver.case.as_ref() == Some(&case.name));
    first.declared_name() == second.declared_name() && !has_waiver(first) && !has_waiver(second)
}

/// The general options, with the case's constants and waivers added.
pub fn judging_for(project: &Project, case: &Case, general: &Judging) -> Judging {
    let mut judging = general.clone();
    let mut constants = project.constants(case);
    constants.extend(judging.spec.settings);
    judging.spec.settings = constants.into_iter().collect();
    // `--strict` applies to the run as a whole, since a requirement that is vacuous in one case may be tested in
    // another.
    judging.policy.is_strict = false;
    for waiver in &project.file.waivers {
        if waiver.case.as_ref().is_none_or(|name| case.is_called(name)) {
            let is_shared = waiver.case.as_ref() != Some(&case.name);
            judging.policy.waivers.push(Waiver { is_shared, ..waiver.clone() });
        }
    }
    if !case.is_simulated() {
        judging.end_time = case.stop_time;
    }
    judging
}

/// Leaves out the requirements that only other cases list, and refuses a case that is then left with nothing.
fn select(project: &Project, case: &Case, ids: &[String], measures: &[String], judging: &mut Judging) -> Result<()> {
    let Judging { spec: options, policy, .. } = judging;
    let left_out = selection::left_out(project, case, ids)?;
    let applying: Vec<_> = ids.iter().filter(|&id| !left_out.contains(id)).map(String::as_str).collect();
    policy.waivers.retain(|waiver| waiver.is_shared || options.selects(&waiver.requirement));
    for waiver in policy.waivers.iter().filter(|waiver| !waiver.is_shared) {
        let id = waiver.requirement.as_str();
        if !applying.contains(&id) {
            let message = format!("a waiver names `{id}`, which is no requirement of the case `{}`", case.name);
            return Diagnostic::error(message)
                .suggest(id, applying)
                .help("give the whole id of one requirement, with its modules, or remove the waiver")
                .into();
        }
    }
    // Specs of nothing but measures are not meant to judge, while others would pass a case by mistake.
    let has_only_measures = !ids.is_empty() && ids.len() == measures.len();
    let is_judged = applying.iter().any(|&id| has_only_measures || !measures.iter().any(|measure| measure == id));
    if !is_judged && project.separate_baseline(case).is_none() {
        return Diagnostic::error(format!("no requirement applies to the case `{}`", case.name))
            .help("list some under its `requirements`")
            .into();
    }
    options.left_out = left_out;
    // A waiver for every case may name what only another case's specs have.
    let waived_elsewhere = policy.waivers.iter().map(|waiver| &waiver.requirement).filter(|id| !ids.contains(id));
    options.left_out.extend(waived_elsewhere.cloned());
    Ok(())
}

impl CasePlan<'_> {
    pub fn name_case_in(&self, error: Error) -> Error {
        error.map(|problem| problem.help(format!("this is in the case `{}`", self.case.name)))
    }

    /// The verdicts on these logs, unless no requirement applies to the case.
    pub fn check(&self, logs: &Sources, context: &Context) -> Result<Option<CheckReport>> {
        let Some(judge) = &self.judge else { return Ok(None) };
        let checked = judge.check(logs, &context.silenced()).map_err(|error| self.name_case_in(error))?;
        Ok(Some(checked.report))
    }

    /// How these logs differ from the case's baseline, if it has one.
    pub fn compare(&self, logs: &Sources, context: &Context) -> Result<Option<Comparison>> {
        let Some(folder) = self.project.separate_baseline(self.case) else { return Ok(None) };
        let tolerances = self.project.tolerances(self.case);
        baseline::compare(&folder, logs, tolerances, self.plot_bytes, &context.cancellation).map(Some)
    }
}

/// A case's logs as they are on disk: those that it names, or those that its last simulation left.
pub fn sources_of(project: &Project, case: &Case) -> Sources {
    Sources { paths: project.logs(case), hints: case.hints(), ..Sources::default() }
}
