//! What a command has judged, and what it has left out.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use apolom_diag::Result;
use apolom_report::HashedFile;
use apolom_report::scope::{LeftOut, Origin};
use apolom_report::trace::Trace;
use apolom_sim::Variables;
use apolom_spec::Spec;

use super::build::Build;
use super::case_plan::CasePlan;
use super::tracing::RequirementList;
use crate::project::{Case, Project, selection};
use crate::run_logs::RunLogs;
use crate::store::digests::{FileVersion, digest_of};
use crate::store::paths::relative_to;

fn hashed(path: &Path, sha256: &str) -> HashedFile {
    HashedFile { path: path.display().to_string(), sha256: sha256.into() }
}

fn assignments(variables: &Variables) -> impl Iterator<Item = String> {
    let spelt = |value: &apolom_sim::VariableValue| {
        value.spelt(|number| number.to_string(), |truth| truth.to_string(), |text| format!("{text:?}"))
    };
    variables.iter().map(move |(name, value)| format!("{name} = {}", spelt(value)))
}

/// The variables that a case sets itself. Of a sweep, the names stand for the values.
fn variables_of(case: &Case) -> Vec<String> {
    let swept: Vec<_> = case.sweep_point.iter().flat_map(|point| &point.values).map(|(name, _)| name).collect();
    let mut fixed = case.variables.0.clone();
    fixed.retain(|name, _| !swept.contains(&name));
    assignments(&fixed).chain(swept.iter().map(|name| format!("{name} is swept"))).collect()
}

/// `build` is `None` if nothing is simulated.
pub fn origin(project: &Project, plans: &[CasePlan], build: Option<&Build>) -> Origin {
    let text_hash = |source: &apolom_diag::Source| {
        hashed(source.name().as_ref(), &apolom_formats::digest(source.text().as_bytes()))
    };
    let mut origin = Origin {
        project: Some(text_hash(&project.source)),
        variables: assignments(&project.file.variables.0).collect(),
        ..Origin::default()
    };
    let declared = plans.chunk_by(|left, right| left.case.declared_name() == right.case.declared_name());
    for plan in declared.map(|sweep| &sweep[0]) {
        for spec in plan.judge.iter().flat_map(|judge| &judge.spec.sources).map(text_hash) {
            if !origin.specs.contains(&spec) {
                origin.specs.push(spec);
            }
        }
        let own = variables_of(plan.case);
        if !own.is_empty() {
            origin.variables.push(format!("in {}: {}", plan.case.declared_name(), own.join(", ")));
        }
    }
    let Some(plant) = build.map(|build| &build.plant) else { return origin };
    origin.simulator = Some(match &project.file.simulator.command {
        Some(words) => words.join(" "),
        None => plant.backend().name().into(),
    });
    if let Some(model) = plant.as_model() {
        let listed = |file: &FileVersion| hashed(&project.path(&relative_to(project.home(), &file.path)), &file.sha256);
        origin.model_files = model.sources.iter().chain(&model.referenced).map(listed).collect();
    } else if let Ok(Some(command)) = project.command() {
        let files = command.files_named().into_iter();
        origin.model_files = files.filter_map(|file| Some(hashed(&file, &digest_of(&file).ok()?))).collect();
    }
    origin
}

/// What the records beside some logs say of the simulations that made them.
pub fn origin_of_logs(logs: &RunLogs) -> Origin {
    let mut origin = Origin::default();
    for record in &logs.records {
        origin.simulator = Some(record.simulator.clone());
        origin.model_files.extend(record.inputs.iter().cloned());
        origin.variables.extend(record.variables.iter().map(|(name, value)| format!("{name} = {value}")));
    }
    origin
}

/// Every spec of a project, with the cases that each rule applies to.
pub struct Coverage {
    specs: Vec<Spec>,
    cases_by_rule: BTreeMap<String, Vec<String>>,
}

impl Coverage {
    /// A spec that cannot be read is an error only if this is `for_matrix`, since it may belong to a case that is left
    /// out. Only then are the cases noted.
    pub fn of(project: &Project, for_matrix: bool) -> Result<Self> {
        let mut specs = HashMap::new();
        let mut order = Vec::new();
        let mut cases_by_rule = BTreeMap::<_, Vec<_>>::new();
        for sweep in project.cases.chunk_by(|left, right| left.declared_name() == right.declared_name()) {
            let paths = project.specs(&sweep[0]);
            if !specs.contains_key(&paths) {
                let spec =
                    Spec::read(&paths).or_else(|error| if for_matrix { Err(error) } else { Ok(Spec::default()) })?;
                order.push(paths.clone());
                specs.insert(paths.clone(), spec);
            }
            let ids: Vec<_> = specs[&paths].inventory().rules.into_iter().map(|rule| rule.id).collect();
            let for_others = selection::for_others(project, &sweep[0], &ids);
            for id in ids {
                let applying = sweep.iter().filter(|_| !for_others.contains(&id)).map(|case| case.name.clone());
                let applying: Vec<_> = applying.take(if for_matrix { usize::MAX } else { 0 }).collect();
                cases_by_rule.entry(id).or_default().extend(applying);
            }
        }
        Ok(Self { specs: order.iter().filter_map(|paths| specs.remove(paths)).collect(), cases_by_rule })
    }

    pub fn matrix(&self, list: &RequirementList) -> Result<Vec<Trace>> {
        let specs: Vec<_> = self.specs.iter().collect();
        list.matrix(&specs, |id| self.cases_by_rule.get(id).cloned().unwrap_or_default())
    }

    /// The cases that have no plan, and the rules that no plan judges.
    pub fn left_out(&self, project: &Project, plans: &[CasePlan]) -> LeftOut {
        let planned: HashSet<_> = plans.iter().map(|plan| &plan.case.name).collect();
        let mut judged = HashSet::new();
        for sweep in plans.chunk_by(|left, right| left.case.declared_name() == right.case.declared_name()) {
            let Some(judge) = &sweep[0].judge else { continue };
            judged.extend(
                sweep[0].outline.requirements.iter().map(|rule| &rule.id).filter(|id| judge.judging.spec.selects(id)),
            );
        }
        LeftOut {
            cases: project
                .cases
                .iter()
                .map(|case| &case.name)
                .filter(|name| !planned.contains(name))
                .cloned()
                .collect(),
            requirements: self.cases_by_rule.keys().filter(|id| !judged.contains(id)).cloned().collect(),
            ..LeftOut::default()
        }
    }
}
