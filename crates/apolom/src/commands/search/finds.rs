//! What is done with a find: it is simplified, written as a case, and confirmed by a fresh run of that very text.

use std::sync::atomic::Ordering::SeqCst;

use apolom_diag::{Result, Source};
use apolom_report::check::Verdict;
use apolom_report::mutate::Fate;
use apolom_report::search::{Find, TargetKind};
use apolom_search::{Point, simplify};

use super::observer::{Observer, Question};
use super::saved_case::CaseWriter;
use super::targets::{Quarry, Target, reached_in};
use crate::commands::mutate::run_mutants;
use crate::engine::{Build, CaseOptions, Judging, Plans, ReadyCase, Runner, run_cases};
use crate::project::Project;

/// Simplifying a find tries this many points for each of its values, up to the most.
const TRIES_PER_VALUE: usize = 6;
const MOST_TRIES: usize = 80;

pub fn simplified(observer: &Observer, target: &Target, find: Point) -> Result<Point> {
    let space = &observer.ranges.space;
    let still_finds = |point: &Point| {
        let of_model = Question { point, mutant: None, aims: &[], scales: None };
        let model = observer.observe(&of_model)?;
        let Some(model) = model.sighting() else { return Ok(false) };
        let mutant = match &target.quarry {
            Quarry::Mutant(mutant) if model.passes => {
                Some(observer.observe(&Question { mutant: Some(mutant), ..of_model })?)
            }
            Quarry::Mutant(_) | Quarry::Aim(_) => None,
        };
        Ok(target.is_found_in(model, mutant.as_ref().and_then(|mutant| mutant.sighting())))
    };
    simplify(space, find, MOST_TRIES.min(TRIES_PER_VALUE * space.size()), still_finds)
}

pub struct Confirmer<'a> {
    /// The project as the user has it.
    pub project: &'a Project,
    pub judging: Judging,
    pub build: &'a Build,
    /// Has run none of the search's trials, and reuses no logs.
    pub runner: Runner<'a>,
    pub writer: CaseWriter,
}

impl Confirmer<'_> {
    /// `None` if the run does not show the target.
    pub fn confirm(&self, observer: &Observer, target: &Target, name: &str, point: &Point) -> Result<Option<Find>> {
        let context = &observer.rig.context.silenced();
        let inputs = observer.ranges.inputs_at(point);
        let case = self.writer.text(name, observer.ranges.search, &inputs);
        let source = Source::new(self.project.source.name(), &format!("{}{case}", self.project.source.text()));
        let project = Project { build: self.project.build.clone(), ..Project::parse(source)? };
        let plans = Plans::new(&project, &[name.into()], &self.judging)?.cases;
        let cases = ReadyCase::all(plans, Some(self.build))?;
        let results = run_cases(&cases, &self.runner, CaseOptions::default(), context)?;
        observer.rig.simulations.fetch_add(cases[0].trials().count(), SeqCst);
        let Some(check) = &results[0].check else { return Ok(None) };

        let mut killed_by = Vec::new();
        let is_confirmed = match (&target.quarry, observer.rig.design) {
            (Quarry::Mutant(mutant), Some(design)) => {
                let mutant =
                    run_mutants(design, std::slice::from_ref(&**mutant), &cases, &results, &self.runner, context)?
                        .remove(0);
                observer.rig.simulations.fetch_add(1, SeqCst);
                killed_by = mutant.killed_by;
                results[0].verdict == Verdict::Pass && mutant.outcome == Fate::Killed
            }
            _ if target.kind == TargetKind::Violation => {
                check.requirements.iter().any(|result| result.id == target.id && result.fails_run)
            }
            _ => reached_in(check, &observer.plan.outline).contains(&target.id),
        };
        Ok(is_confirmed.then(|| Find {
            search: observer.ranges.search.name.clone(),
            name: name.into(),
            logs: project.log_folder(cases[0].plan.case).display().to_string(),
            check: check.clone(),
            case,
            inputs,
            killed_by,
        }))
    }
}
