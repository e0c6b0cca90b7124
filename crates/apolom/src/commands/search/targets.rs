//! What a search looks for.

use std::collections::HashSet;

use apolom_diag::{Diagnostic, Result};
use apolom_model::ApolomTree;
use apolom_report::check::{CheckReport, Verdict};
use apolom_report::mutate::Fate;
use apolom_report::search::{Goal, TargetKind};
use apolom_spec::guide::Aim;
use apolom_spec::{Node, Program, Purpose};

use super::Request;
use crate::commands::mutate::{self, ChosenMutant, Outcome, Selection};
use crate::commands::run;
use crate::context::Context;
use crate::engine::{CasePlan, Judging};
use crate::project::Project;

pub struct Target {
    pub id: String,
    pub kind: TargetKind,
    pub description: String,
    pub quarry: Quarry,
}

pub enum Quarry {
    Aim(Aim),
    Mutant(Box<ChosenMutant>),
}

/// What the project's own cases leave to be done.
#[derive(Default)]
pub struct Shortfall {
    /// The ids of the covers, triggers and transitions that they reach.
    reached: HashSet<String>,
    survivors: Vec<ChosenMutant>,
    /// The model in which the survivors were found.
    pub design: Option<ApolomTree>,
}

fn transition_id(machine: &str, text: &str) -> String {
    format!("{machine}: {text}")
}

/// Each transition of a machine, with its index.
fn transitions<'a>(outline: &'a Program, id: &str) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
    let machine = outline.requirements.iter().find(|requirement| requirement.id == id);
    let automaton = machine.and_then(|machine| match outline.graph.node(machine.automaton?) {
        Node::Automaton(index, _) => outline.graph.automata.get(index as usize).filter(|found| found.events.is_empty()),
        _ => None,
    });
    automaton.into_iter().flat_map(|automaton| automaton.edges.iter().map(|edge| edge.text.as_str()).enumerate())
}

/// The ids of the covers, triggers and transitions that a run reaches.
pub fn reached_in(report: &CheckReport, outline: &Program) -> Vec<String> {
    let mut reached: Vec<_> = report.covers.iter().filter(|cover| cover.hit).map(|cover| cover.id.clone()).collect();
    for result in &report.requirements {
        if result.triggered > 0 && matches!(result.verdict, Verdict::Pass | Verdict::Fail) {
            reached.push(result.id.clone());
        }
        let taken =
            transitions(outline, &result.id).filter(|(_, text)| !result.never_taken.iter().any(|never| never == text));
        reached.extend(taken.map(|(_, text)| transition_id(&result.id, text)));
    }
    reached
}

impl Shortfall {
    /// Runs the project's cases, and for `kill` its mutants. What is up to date is not simulated again.
    pub fn of(project: &Project, request: &Request, plans: &[CasePlan], context: &Context) -> Result<Self> {
        let mut judging = Judging { plot_bytes: 0, ..request.run.judging.clone() };
        judging.spec.only.clear();
        let of_cases = run::Request { judging, shard: None, ..request.run.clone() };
        match request.goal {
            Goal::Cover if project.has_cases() => {
                let report = run::run(project, &of_cases, context)?.report;
                let checks = report.cases.iter().filter_map(|case| case.check.as_ref());
                let reached = checks.flat_map(|check| plans.iter().flat_map(|plan| reached_in(check, &plan.outline)));
                Ok(Self { reached: reached.collect(), ..Self::default() })
            }
            Goal::Violate | Goal::Cover => Ok(Self::default()),
            Goal::Kill => Self::of_mutants(project, of_cases, &request.run.judging.spec.only, context),
        }
    }

    fn of_mutants(project: &Project, run: run::Request, ids: &[String], context: &Context) -> Result<Self> {
        let selection = Selection { ids: ids.to_vec(), ..Selection::default() };
        let request = mutate::Request { run, selection, min_score: None };
        let Outcome::Done(report) = mutate::run(project, &request, context)?.report else {
            return Diagnostic::error("the unmutated model does not pass, so no mutant can be killed")
                .in_file(project.source.name())
                .help("make `apolom run` pass first")
                .into();
        };
        let design = project.original()?.in_full()?;
        let mut survivors = mutate::choose(project, &design, &request.selection)?;
        let survived = report.mutants.iter().filter(|result| result.outcome == Fate::Survived);
        let ids: HashSet<_> = survived.map(|result| &result.mutant.id).collect();
        survivors.retain(|chosen| ids.contains(&chosen.summary.id));
        Ok(Self { survivors, design: Some(design.tree().clone()), ..Self::default() })
    }

    /// `plans` are those of the searches' cases.
    pub fn targets(&mut self, goal: Goal, plans: &[CasePlan]) -> Vec<Target> {
        let mut targets: Vec<_> = match goal {
            Goal::Violate | Goal::Cover => plans.iter().flat_map(|plan| targets_in(plan, goal)).collect(),
            Goal::Kill => self.survivors.drain(..).map(Target::of_mutant).collect(),
        };
        let mut listed = HashSet::new();
        targets.retain(|target| !self.reached.contains(&target.id) && listed.insert(target.id.clone()));
        targets
    }
}

impl Target {
    fn of_mutant(chosen: ChosenMutant) -> Self {
        let description = format!("{}: {}", chosen.summary.block, chosen.summary.description);
        Self {
            id: chosen.summary.id.clone(),
            kind: TargetKind::Mutant,
            description,
            quarry: Quarry::Mutant(Box::new(chosen)),
        }
    }

    pub fn aim(&self) -> Option<&Aim> {
        match &self.quarry {
            Quarry::Aim(aim) => Some(aim),
            Quarry::Mutant(_) => None,
        }
    }
}

/// The goal's targets among the requirements that apply to a case.
pub fn targets_in(plan: &CasePlan, goal: Goal) -> Vec<Target> {
    let Some(judge) = &plan.judge else { return Vec::new() };
    let mut targets = Vec::new();
    for item in plan.outline.requirements.iter().filter(|item| judge.judging.spec.selects(&item.id)) {
        let id = &item.id;
        let mut add = |id: String, kind, aim| {
            targets.push(Target { id, kind, description: item.description.clone(), quarry: Quarry::Aim(aim) });
        };
        match (goal, item.purpose) {
            (Goal::Violate | Goal::Kill, Purpose::Verdict) => {
                add(id.clone(), TargetKind::Violation, Aim::Break(id.clone()))
            }
            (Goal::Cover, Purpose::Cover) => add(id.clone(), TargetKind::Cover, Aim::Reach(id.clone())),
            (Goal::Cover, Purpose::Verdict) => {
                if item.trigger.is_some() {
                    add(id.clone(), TargetKind::Trigger, Aim::Reach(id.clone()));
                }
                for (edge, text) in transitions(&plan.outline, id) {
                    add(transition_id(id, text), TargetKind::Transition, Aim::Take(id.clone(), edge));
                }
            }
            (_, Purpose::Cover | Purpose::Measure { .. }) => {}
        }
    }
    targets
}
