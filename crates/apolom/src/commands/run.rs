//! `run`: instruments, simulates and judges the cases of a project.

use apolom_diag::{Diagnostic, Result};
use apolom_report::Shard;
use apolom_report::run::{CaseResult, RunReport};

use crate::context::Context;
use crate::engine::shard_identity::Campaign;
use crate::engine::{
    Build, CaseOptions, Checked, Judging, Launch, Original, Plans, ReadyCase, Runner, check_baseline_updates, run_cases,
};
use crate::project::{Project, ShardChoice};
use crate::verdict;

#[derive(Clone, Default)]
pub struct Request {
    /// The names of the cases to run. An empty list means all.
    pub cases: Vec<String>,
    pub judging: Judging,
    pub launch: Launch,
    /// Simulate also what is up to date.
    pub is_forced: bool,
    pub updates_baselines: bool,
    /// Stop each simulation at its first failure.
    pub fails_fast: bool,
    pub shard: Option<ShardChoice>,
}

impl Request {
    pub(super) fn runner<'a>(&self, project: &Project, context: &'a Context) -> Runner<'a> {
        let mut runner = Runner::new(self.launch.for_project(project), &project.build, context);
        runner.is_forced = self.is_forced;
        runner
    }
}

pub fn run(project: &Project, request: &Request, context: &Context) -> Result<Checked<RunReport>> {
    let Plans { cases: mut plans, mut warnings } = Plans::new(project, &request.cases, &request.judging)?;
    let planned_cases: Vec<_> = plans.iter().map(|plan| plan.case).collect();
    if request.updates_baselines {
        check_baseline_updates(project, &planned_cases)?;
    }
    if let Some(shard) = request.shard {
        plans = shard.keep_share(plans);
    }

    let is_simulated = plans.iter().any(|plan| plan.case.is_simulated());
    let original = read_model_if_needed(project, request, is_simulated)?;
    let case_names = planned_cases.iter().map(|case| case.name.clone()).collect();
    let shard = identify_shard(project, request, original.as_ref(), case_names)?;
    let build = match &original {
        Some(original) if is_simulated => Some(Build::new(project, original, &request.launch, request.shard, context)?),
        _ => None,
    };
    if let Some(build) = &build {
        warnings.extend(build.warnings.iter().cloned());
        if request.fails_fast
            && let Some(cause) = build.copy.backend.why_unfollowable()
        {
            warnings.push(Diagnostic::warning(format!("{cause}, so each simulation runs to its end")));
        }
    }

    let cases = plans.into_iter().map(|plan| ReadyCase::new(plan, build.as_ref())).collect::<Result<Vec<_>>>()?;
    let options = CaseOptions { fails_fast: request.fails_fast, updates_baselines: request.updates_baselines };
    let results = run_cases(&cases, &request.runner(project, context), options, context)?;
    warnings.extend(warnings_of(&results));
    let mut report = RunReport {
        cases: results,
        strict: request.judging.policy.is_strict,
        all_cases: planned_cases.len() == project.cases.len(),
        shard,
        ..RunReport::default()
    };
    verdict::conclude_run(&mut report);
    Ok(Checked { report, warnings })
}

/// Reads the model if a case is simulated. A shard that simulates nothing reads it too, since the model is part of what
/// all shards must agree on.
fn read_model_if_needed(project: &Project, request: &Request, is_simulated: bool) -> Result<Option<Original>> {
    let has_model = project.model().is_ok_and(|model| model.is_file());
    let is_needed = is_simulated || request.shard.is_some() && has_model;
    if is_needed { Original::read(&project.model()?).map(Some) } else { Ok(None) }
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

pub(super) fn warnings_of(cases: &[CaseResult]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for case in cases {
        for warning in case.all_warnings() {
            warnings.push(Diagnostic::warning(format!("case {}: {warning}", case.name)));
        }
    }
    warnings
}
