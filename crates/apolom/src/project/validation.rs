//! Mistakes in a project file that show without reading any other file.

use std::collections::HashSet;

use apolom_diag::{Diagnostic, Error, Result};
use apolom_logs::Hints;
use apolom_sim::{Command, Placeholder};
use toml::Spanned;

use super::sweep::{self, MOST_CASES};
use super::{Case, Project, Tolerance};

/// Checks the cases as the file has them.
pub fn check_cases(project: &Project) -> Result<()> {
    let mut problems = Vec::new();
    let mut folders = HashSet::new();
    for (index, case) in project.cases.iter().enumerate() {
        // Some file systems take no notice of letter case.
        let has_folder_of_its_own = folders.insert(case.folder_name().to_lowercase());
        let problem = if has_folder_of_its_own {
            problem_with(project, case)
        } else {
            Some(Diagnostic::error(format!("another case has a name like `{}`", case.name)).help("rename one"))
        };
        if let Some(problem) = problem {
            problems.push(at_case(project, index, problem));
        }
    }
    Error::check(problems)
}

fn at_case(project: &Project, index: usize, problem: Diagnostic) -> Diagnostic {
    // The default case is not in the file, so its errors point at the start.
    problem.at(&project.source, project.file.cases.get(index).map_or(0..0, Spanned::span))
}

pub fn with_sweeps_expanded(project: &Project) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    let mut swept_count = 0usize;
    let mut names = HashSet::new();
    for (index, case) in project.cases.iter().enumerate() {
        let refusal = |problem| at_case(project, index, problem);
        if !case.sweep.is_empty() {
            swept_count = swept_count.saturating_add(case.sweep.case_count());
        }
        if swept_count > MOST_CASES {
            let message = format!("the sweeps make {swept_count} cases, over the limit of {MOST_CASES}");
            return refusal(Diagnostic::error(message).help("use fewer values, or several project files")).into();
        }
        for expanded in sweep::expand(case).map_err(refusal)? {
            if !names.insert(expanded.name.clone()) {
                let message = format!("another case has the name `{}`", expanded.name);
                return refusal(Diagnostic::error(message).help("rename one")).into();
            }
            cases.push(expanded);
        }
    }
    Ok(cases)
}

pub fn check_waivers(project: &Project) -> Result<()> {
    let waived_cases: Vec<_> = project.file.waivers.iter().filter_map(|waiver| waiver.case.clone()).collect();
    project.chosen(&waived_cases)?;
    for waiver in &project.file.waivers {
        waiver.check().map_err(|error| error.in_file(project.source.name()))?;
    }
    Ok(())
}

fn problem_for_command(project: &Project, case: &Case, command: &Command) -> Option<Diagnostic> {
    let problem = |cause: &str, cure: &str| Some(Diagnostic::error(cause).help(cure));
    if !case.faults.is_empty() || case.stimuli.values().any(|stimulus| stimulus.one_input().is_some()) {
        let cause = "Apolom does not see the blocks that the command runs, so it takes no fault and no `input`";
        return problem(cause, "let a stimulus or a variable switch the fault on");
    }
    if !case.stimuli.is_empty() && !command.takes(&Placeholder::Stimuli) {
        return problem(
            "the command is not given the stimuli, which would have no effect",
            "put {stimuli} among its arguments",
        );
    }
    let needs_stop_time = command.takes(&Placeholder::Stimuli) || command.takes(&Placeholder::StopTime);
    if needs_stop_time && project.stop_time(case).is_none() {
        return problem("the command needs a stop time", "set `stop_time` at the top, or in the case");
    }
    None
}

pub(super) fn problem_with(project: &Project, case: &Case) -> Option<Diagnostic> {
    let problem = |cause: &str, cure: &str| Some(Diagnostic::error(cause).help(cure));
    if case.name.trim().is_empty() {
        return problem("the case has no name", "give it one");
    }
    let command = project.command().ok().flatten();
    if case.is_simulated() && project.file.model.is_none() && command.is_none() {
        return problem("there is nothing to simulate", "set `model` at the top, or `logs` in the case");
    }
    if let Some(command) = command.as_ref().filter(|_| case.is_simulated())
        && let Some(problem) = problem_for_command(project, case, command)
    {
        return Some(problem);
    }
    let changes_the_model = !case.variables.0.is_empty()
        || !case.faults.is_empty()
        || !case.stimuli.is_empty()
        || !case.sweep.is_empty()
        || !case.setup.is_empty();
    if !case.is_simulated() && changes_the_model {
        let cause = "a case that names its logs is not simulated, so its variables and faults would change nothing, nor would a stimulus, sweep or set-up";
        return problem(cause, "remove one of the two");
    }
    if case.is_simulated() && command.is_none() && case.hints() != Hints::default() {
        let cure = "a simulation's own logs need no such key, so remove it";
        return problem("the case says how to read logs, and names none", cure);
    }
    let has_no_spec = project.specs(case).is_empty();
    if has_no_spec && case.baseline.is_none() {
        return problem("there is nothing to judge the case by", "set `specs`, or `baseline`");
    }
    if has_no_spec && project.is_own_baseline(case) {
        let cure = "keep the baseline in a folder of its own";
        return problem("the case's logs would be compared with themselves", cure);
    }
    let durations = [project.stop_time(case), project.file.timeout];
    if !durations.into_iter().flatten().all(|seconds| seconds.is_finite() && seconds > 0.0) {
        return problem("`stop_time` and `timeout` must be above 0", "give them in seconds");
    }
    if !project.tolerances(case).all().all(Tolerance::is_valid) {
        return problem("a tolerance is negative or not finite", "use 0 for none");
    }
    for (signal, stimulus) in &case.stimuli {
        if let Err(cause) = stimulus.course() {
            let cure = "write a number, { from = 0, step = 1, at = 2 }, { points = [[0, 1], [2, 3]] } or { table = \"a.csv\" }";
            return problem(&format!("the stimulus for `{signal}` is wrong: {cause}"), cure);
        }
    }
    let cause = case.faults.iter().find_map(|fault| fault.to_fault(None).err())?;
    problem(cause, "mend that fault")
}
