//! `run`: instruments, simulates and judges the cases of a project.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use apolom_diag::{Diagnostic, Result};
use apolom_report::run::{CaseResult, RunReport};
use apolom_report::simulation::ScriptFolder;
use apolom_report::{SchemaVersion, Shard};

use crate::context::Context;
pub use crate::engine::Reuse;
use crate::engine::scope::{self, Coverage};
use crate::engine::shard_identity::Campaign;
use crate::engine::{
    Build, CaseOptions, Checked, Judging, Launch, Original, Plans, ReadyCase, Runner, check_baseline_updates,
    run_cases, script_folder,
};
use crate::project::{Project, ShardChoice};
use crate::verdict;

#[derive(Clone, Default)]
pub struct Request {
    /// The names of the cases to run. An empty list means all.
    pub cases: Vec<String>,
    pub judging: Judging,
    pub launch: Launch,
    pub reuse: Reuse,
    pub updates_baselines: bool,
    /// Stop each simulation at its first failure.
    pub fails_fast: bool,
    pub shard: Option<ShardChoice>,
}

impl Request {
    pub(super) fn runner<'a>(&self, project: &Project, build: Option<&Build>, context: &'a Context) -> Runner<'a> {
        let mut launch = self.launch.for_project(project);
        if let Some(build) = build {
            launch = launch.for_backend(build.plant.backend());
        }
        let mut runner = Runner::new(launch, &project.build, context);
        runner.reuse = self.reuse;
        runner
    }
}

pub fn run(project: &Project, request: &Request, context: &Context) -> Result<Checked<RunReport>> {
    let Plans { cases: mut plans, mut warnings } = Plans::new(project, &request.cases, &request.judging)?;
    let planned_cases: Vec<_> = plans.iter().map(|plan| plan.case).collect();
    if request.updates_baselines {
        check_baseline_updates(project, &planned_cases)?;
    }
    let list = &request.judging.list;
    let coverage = Coverage::of(project, !list.files.is_empty())?;
    let traceability = coverage.matrix(list)?;
    let mut left_out = coverage.left_out(project, &plans);
    let all_plans = plans.clone();
    if let Some(shard) = request.shard {
        left_out.other_shards = shard.others(planned_cases.iter().map(|case| case.name.clone()));
        plans = shard.keep_share(plans);
    }

    let is_simulated = plans.iter().any(|plan| plan.case.is_simulated());
    let mut original = read_model_if_needed(project, request, is_simulated)?;
    let case_names = planned_cases.iter().map(|case| case.name.clone()).collect();
    let shard = identify_shard(project, request, original.as_ref(), case_names)?;
    let new_build = || Build::new(project, original.as_mut(), &request.launch, request.shard, context);
    let build = is_simulated.then(new_build).transpose()?;
    if let Some(build) = &build {
        warnings.extend(build.warnings.iter().cloned());
        if request.fails_fast
            && let Some(cause) = build.plant.backend().why_unfollowable()
        {
            warnings.push(Diagnostic::warning(format!("{cause}, so each simulation runs to its end")));
        }
    }

    let cases = ReadyCase::all(plans, build.as_ref())?;
    let options = CaseOptions { fails_fast: request.fails_fast, updates_baselines: request.updates_baselines };
    let results = run_cases(&cases, &request.runner(project, build.as_ref(), context), options, context)?;
    warnings.extend(list.warnings.iter().map(Diagnostic::warning));
    let mut of_whole: Vec<_> = list.warnings.clone();
    warnings.extend(warnings_of(&results));
    let idle = idle_sweeps(&results);
    of_whole.extend(idle.iter().filter(|_| shard.is_none()).map(|warning| warning.message.clone()));
    warnings.extend(idle);
    let mut report = RunReport {
        cases: results,
        strict: request.judging.policy.is_strict,
        all_cases: planned_cases.len() == project.cases.len(),
        shard,
        origin: scope::origin(project, &all_plans, build.as_ref()),
        left_out,
        lists: list.files.clone(),
        traceability,
        warnings: of_whole,
        ..RunReport::default()
    };
    verdict::conclude_run(&mut report);
    Ok(Checked { report, warnings })
}

/// Writes a folder that plays the chosen cases on another machine. [`run`] judges the logs that it then holds, given
/// that folder as the project's `script_folder` and [`Reuse::Always`].
pub fn write_script(
    project: &Project,
    request: &Request,
    folder: &Path,
    context: &Context,
) -> Result<Checked<ScriptFolder>> {
    let project = &Project { script_folder: Some(folder.into()), ..project.clone() };
    let Plans { cases: mut plans, mut warnings } = Plans::new(project, &request.cases, &request.judging)?;
    if let Some(shard) = request.shard {
        plans = shard.keep_share(plans);
    }
    plans.retain(|plan| plan.case.is_simulated());
    if plans.is_empty() {
        let problem = Diagnostic::error("no chosen case is simulated, so there is nothing for a script to do");
        return problem.in_file(project.source.name()).help("leave out --script-only").into();
    }
    let build = Build::new(project, None, &request.launch, request.shard, context)?;
    warnings.extend(build.warnings.iter().cloned());
    let cases = ReadyCase::all(plans, Some(&build))?;
    let trials: Vec<_> = cases.iter().flat_map(ReadyCase::trials).collect();
    let written = script_folder::write(&trials, folder)?;
    let of_records: BTreeSet<_> = written.records.iter().flat_map(|record| &record.warnings).collect();
    warnings.extend(of_records.into_iter().map(Diagnostic::warning));
    let report = ScriptFolder {
        schema: SchemaVersion::default(),
        script: written.path.display().to_string(),
        simulator: build.plant.backend().name().into(),
        cases: cases.iter().map(|case| case.plan.case.name.clone()).collect(),
    };
    Ok(Checked { report, warnings })
}

/// Reads the model if a case is simulated. A shard that simulates nothing reads it too, since the model is part of what
/// all shards must agree on.
fn read_model_if_needed(project: &Project, request: &Request, is_simulated: bool) -> Result<Option<Original>> {
    let has_model = project.model().is_ok_and(|model| model.is_file());
    let is_needed = project.command()?.is_none() && (is_simulated || request.shard.is_some() && has_model);
    if is_needed { project.original().map(Some) } else { Ok(None) }
}

fn identify_shard(
    project: &Project,
    request: &Request,
    original: Option<&Original>,
    case_names: Vec<String>,
) -> Result<Option<Shard>> {
    let Some(choice) = request.shard else { return Ok(None) };
    let campaign = Campaign {
        project,
        original,
        launch: &request.launch,
        judging: &request.judging,
        updates_baselines: request.updates_baselines,
        items: case_names,
        options: serde_json::Value::Null,
    };
    campaign.shard(choice).map(Some)
}

/// A warning for each sweep whose cases all left the same logs, as when a stimulus cuts off all that its variables do.
fn idle_sweeps(cases: &[CaseResult]) -> Vec<Diagnostic> {
    let sweep_of = |case: &CaseResult| case.sweep.as_ref().map(|place| place.case.clone());
    let logs_of = |case: &CaseResult| case.simulation.as_ref().map(|record| record.logs.clone());
    let mut warnings = Vec::new();
    for sweep in cases.chunk_by(|left, right| sweep_of(left) == sweep_of(right)) {
        let is_idle = |case: &CaseResult| case.check.is_some() && logs_of(case) == logs_of(&sweep[0]);
        if let Some(name) = sweep_of(&sweep[0])
            && sweep.len() > 1
            && sweep.iter().all(is_idle)
        {
            let message =
                format!("case {name}: every case of its sweep left the same logs, so the sweep tested nothing");
            warnings.push(Diagnostic::warning(message));
        }
    }
    warnings
}

/// Each warning once, with the first case that has it.
pub(super) fn warnings_of(cases: &[CaseResult]) -> Vec<Diagnostic> {
    let mut firsts = Vec::new();
    let mut counts = HashMap::new();
    for case in cases {
        for warning in case.all_warnings() {
            let count = counts.entry(warning.clone()).or_insert(0usize);
            *count += 1;
            if *count == 1 {
                firsts.push((&case.name, warning));
            }
        }
    }
    let describe = |(name, warning): (&String, String)| match counts[&warning] {
        1 => format!("case {name}: {warning}"),
        count => format!("case {name}, and {} more: {warning}", count - 1),
    };
    firsts.into_iter().map(describe).map(Diagnostic::warning).collect()
}
