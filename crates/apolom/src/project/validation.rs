//! Mistakes in a project file that show without reading any other file.

use std::collections::HashSet;

use apolom_diag::{Diagnostic, Error, Result};
use apolom_logs::Hints;
use toml::Spanned;

use super::{Case, Project, Tolerance};

pub fn check(project: &Project) -> Result<()> {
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
            // The default case is not in the file, so its errors point at the start.
            let span = project.file.cases.get(index).map_or(0..0, Spanned::span);
            problems.push(problem.at(&project.source, span));
        }
    }
    Error::check(problems)?;

    let waived_cases: Vec<_> = project.file.waivers.iter().filter_map(|waiver| waiver.case.clone()).collect();
    project.chosen(&waived_cases)?;
    for waiver in &project.file.waivers {
        waiver.check().map_err(|error| error.in_file(project.source.name()))?;
    }
    Ok(())
}

fn problem_with(project: &Project, case: &Case) -> Option<Diagnostic> {
    let problem = |cause: &str, cure: &str| Some(Diagnostic::error(cause).help(cure));
    if case.name.trim().is_empty() {
        return problem("the case has no name", "give it one");
    }
    if case.is_simulated() && project.file.model.is_none() {
        return problem("there is nothing to simulate", "set `model` at the top, or `logs` in the case");
    }
    let changes_the_model = !case.variables.is_empty() || !case.faults.is_empty();
    if !case.is_simulated() && changes_the_model {
        let cause = "a case that names its logs is not simulated, so its variables and faults would change nothing";
        return problem(cause, "remove one of the two");
    }
    if case.is_simulated() && case.hints() != Hints::default() {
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
    let durations = [case.stop_time.or(project.file.stop_time), project.file.timeout];
    if !durations.into_iter().flatten().all(|seconds| seconds.is_finite() && seconds > 0.0) {
        return problem("`stop_time` and `timeout` must be above 0", "give them in seconds");
    }
    if !project.tolerances(case).all().all(Tolerance::is_valid) {
        return problem("a tolerance is negative or not finite", "use 0 for none");
    }
    let cause = case.faults.iter().find_map(|fault| fault.to_fault().err())?;
    problem(cause, "mend that fault")
}
