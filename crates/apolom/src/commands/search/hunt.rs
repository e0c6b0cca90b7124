//! One search, in rounds. Each open target proposes a batch of points, and learns from all that were run.
//!
//! The results of a round are taken in the order of its points, so nothing depends on how many run at once.

use std::collections::BTreeSet;

use apolom_diag::{Diagnostic, Result};
use apolom_report::search::{Goal, Incident, TargetKind};
use apolom_search::{Optimiser, Point, opening};
use apolom_spec::guide::Aim;

use super::Request;
use super::observer::{Observation, Observer, Question, Sighting, UNJUDGED};
use super::scales::ScaleLearner;
use super::targets::{Quarry, Target, targets_in};

const FAILURES_KEPT: usize = 5;

/// How the search for one target stands.
pub struct Pursuit<'a> {
    pub target: &'a Target,
    pub simulations: usize,
    pub margins: Vec<(usize, f64)>,
    pub find: Option<Point>,
    /// Why no run so far has tested the target, if none has.
    pub untested: Option<String>,
}

/// What the runs show besides the targets.
#[derive(Default)]
pub struct Incidents {
    pub failed_count: usize,
    pub failures: Vec<Incident>,
    pub violations: Vec<Incident>,
    pub warnings: BTreeSet<String>,
}

struct Hunter<'p, 'a> {
    pursuit: &'p mut Pursuit<'a>,
    optimiser: Optimiser,
    simulations_left: usize,
}

/// A point, and the hunters that pay for its run.
struct Probe {
    point: Point,
    owners: Vec<usize>,
}

pub struct Hunt<'p, 'a> {
    observer: &'p Observer<'p>,
    request: &'p Request,
    hunters: Vec<Hunter<'p, 'a>>,
    incidents: &'p mut Incidents,
    scales: ScaleLearner,
}

impl<'a> Pursuit<'a> {
    pub fn new(target: &'a Target) -> Self {
        let untested = Some("no simulation for it finished".into());
        Self { target, simulations: 0, margins: Vec::new(), find: None, untested }
    }

    fn note(&mut self, sighting: &Sighting) {
        if self.target.kind != TargetKind::Violation {
            self.untested = None;
            return;
        }
        let id = &self.target.id;
        if self.untested.is_some() {
            self.untested = sighting.untested.get(id).map(|reason| format!("no run has tested it: {reason}"));
        }
        if let Some(&margin) = sighting.margins.get(id)
            && self.margins.last().is_none_or(|&(_, least)| margin < least)
        {
            self.margins.push((self.simulations, margin));
        }
    }
}

impl Target {
    /// `mutant` is the run of this target's mutant at the same point, if it is one.
    pub fn is_found_in(&self, model: &Sighting, mutant: Option<&Sighting>) -> bool {
        match self.kind {
            TargetKind::Violation => model.broken.contains(&self.id),
            TargetKind::Cover | TargetKind::Trigger | TargetKind::Transition => model.reached.contains(&self.id),
            TargetKind::Mutant => model.passes && mutant.is_some_and(|mutant| !mutant.broken.is_empty()),
        }
    }
}

/// The mutant should be near to breaking some requirement, and nearer than the model, which must pass.
fn distance_to_kill(model: &Sighting, mutant: &Sighting) -> Option<f64> {
    let pairs = mutant.bearings.distances.iter().zip(&model.bearings.distances);
    let nearest = pairs.filter_map(|(&of_mutant, &of_model)| Some(2.0 * of_mutant? - of_model?)).reduce(f64::min)?;
    let is_hopeless = !model.passes || model.logs == mutant.logs;
    Some(1.0 + nearest + if is_hopeless { 3.0 } else { 0.0 })
}

impl<'p, 'a> Hunt<'p, 'a> {
    /// `budget` is what each of the pursuits may spend here.
    pub fn new(
        observer: &'p Observer<'p>,
        request: &'p Request,
        pursuits: Vec<(&'p mut Pursuit<'a>, usize)>,
        incidents: &'p mut Incidents,
    ) -> Self {
        let hunter = |((pursuit, budget), number): ((&'p mut Pursuit<'a>, usize), u64)| {
            let seed = request.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(number);
            Hunter { pursuit, optimiser: Optimiser::new(&observer.ranges.space, seed), simulations_left: budget }
        };
        let hunters = pursuits.into_iter().zip(1..).map(hunter).collect();
        Self { observer, request, hunters, incidents, scales: ScaleLearner::default() }
    }

    pub fn run(mut self) -> Result<()> {
        let budget = self.simulations_left();
        let mut opening = opening(&self.observer.ranges.space, self.request.seed).into_iter();
        while self.simulations_left() > 0 {
            // Until a run has given the scales, distances could not be compared.
            let count = if self.scales.in_force.is_some() { self.request.batch } else { 1 };
            let round = if opening.len() > 0 {
                self.shared(opening.by_ref().take(count))
            } else if self.scales.in_force.is_none() {
                return self.give_up();
            } else {
                self.proposals()
            };
            let finds = self.play(&round)?;
            if self.request.goal == Goal::Kill {
                let round = self.shared(finds.into_iter());
                self.play(&round)?;
            }
            let share = 1.0 - self.simulations_left() as f64 / budget as f64;
            self.observer.rig.context.progress.working(&self.observer.plan.case.name, Some(share));
        }
        self.observer.rig.context.progress.done(&self.observer.plan.case.name, None);
        Ok(())
    }

    /// No run of the opening could be judged. A failing simulator is reported like any failure, but not so a spec that
    /// does not fit the logs.
    fn give_up(&self) -> Result<()> {
        let mut causes = self.incidents.failures.iter().filter_map(|failure| failure.what.strip_prefix(UNJUDGED));
        causes
            .next()
            .map_or(Ok(()), |cause| Diagnostic::error(cause).in_file(self.observer.plan.project.source.name()).into())
    }

    /// How many simulations a point takes: a mutant's run must be held against the model's.
    fn cost(&self) -> usize {
        if self.request.goal == Goal::Kill { 2 } else { 1 }
    }

    fn points_left(&self, hunter: &Hunter) -> usize {
        if hunter.pursuit.find.is_some() { 0 } else { hunter.simulations_left / self.cost() }
    }

    fn simulations_left(&self) -> usize {
        self.hunters.iter().map(|hunter| self.points_left(hunter) * self.cost()).sum()
    }

    /// The points for every hunter that can afford them.
    fn shared(&self, points: impl Iterator<Item = Point>) -> Vec<Probe> {
        let can_pay = |hunter: usize, earlier: usize| self.points_left(&self.hunters[hunter]) > earlier;
        let owners = |earlier| (0..self.hunters.len()).filter(|&hunter| can_pay(hunter, earlier)).collect();
        let probes = points.enumerate().map(|(earlier, point)| Probe { point, owners: owners(earlier) });
        probes.filter(|probe| !probe.owners.is_empty()).collect()
    }

    fn proposals(&mut self) -> Vec<Probe> {
        let are_scales_new = self.scales.review();
        let mut round = Vec::new();
        for index in 0..self.hunters.len() {
            let count = self.points_left(&self.hunters[index]).min(self.request.batch);
            let hunter = &mut self.hunters[index];
            if are_scales_new {
                hunter.optimiser.reconsider();
            }
            let points = hunter.optimiser.ask(count);
            // Every point of a small space has been tried.
            if points.is_empty() {
                hunter.simulations_left = 0;
            }
            round.extend(points.into_iter().map(|point| Probe { point, owners: vec![index] }));
        }
        round
    }

    /// The aims that the runs are measured against, and for each hunter the place of its own among them.
    fn aims(&self) -> (Vec<Aim>, Vec<Option<usize>>) {
        let mut aims = Vec::new();
        if self.request.goal == Goal::Kill {
            aims.extend(targets_in(self.observer.plan, Goal::Kill).iter().filter_map(Target::aim).cloned());
        }
        let mut places = Vec::new();
        for hunter in &self.hunters {
            let aim = hunter.pursuit.target.aim().filter(|_| self.points_left(hunter) > 0);
            places.push(aim.map(|_| aims.len()));
            aims.extend(aim.cloned());
        }
        (aims, places)
    }

    /// Returns the points that have found something.
    fn play(&mut self, round: &[Probe]) -> Result<Vec<Point>> {
        let (aims, places) = self.aims();
        let mut questions = Vec::new();
        for Probe { point, owners } in round {
            let of_model = Question { point, mutant: None, aims: &aims, scales: self.scales.in_force.as_ref() };
            questions.push(of_model);
            for &owner in owners {
                if let Quarry::Mutant(mutant) = &self.hunters[owner].pursuit.target.quarry {
                    questions.push(Question { mutant: Some(mutant), ..of_model });
                }
            }
        }
        let observer = self.observer;
        let mut observations =
            observer.rig.runner.in_parallel(&questions, |question| observer.observe(question))?.into_iter();

        let was_open: Vec<_> = self.hunters.iter().map(|hunter| hunter.pursuit.find.is_none()).collect();
        let cost = self.cost();
        let mut finds = Vec::new();
        for Probe { point, owners } in round {
            let Some(of_model) = observations.next() else { break };
            self.note_incidents(point, &of_model);
            for (index, hunter) in self.hunters.iter_mut().enumerate().filter(|&(index, _)| was_open[index]) {
                let is_owner = owners.contains(&index);
                if is_owner {
                    hunter.simulations_left -= cost;
                    hunter.pursuit.simulations += cost;
                }
                let of_mutant = match hunter.pursuit.target.quarry {
                    Quarry::Mutant(_) if is_owner => observations.next(),
                    Quarry::Mutant(_) => continue,
                    Quarry::Aim(_) => None,
                };
                if hunter.learn(point, &of_model, of_mutant.as_ref(), places[index], is_owner) {
                    let id = &hunter.pursuit.target.id;
                    observer.rig.context.progress.done(&format!("the search for `{id}`"), Some("has a find"));
                    finds.push(point.clone());
                }
            }
        }
        finds.dedup();
        Ok(finds)
    }

    fn note_incidents(&mut self, point: &Point, of_model: &Observation) {
        let incident = |what: &str| Incident { what: what.into(), inputs: self.observer.ranges.inputs_at(point) };
        let Incidents { failed_count, failures, violations, warnings } = self.incidents;
        match of_model {
            Observation::Failed(cause) => {
                *failed_count += 1;
                if failures.len() < FAILURES_KEPT && failures.iter().all(|earlier| earlier.what != *cause) {
                    failures.push(incident(cause));
                }
            }
            Observation::Judged(sighting) => {
                self.scales.note(&sighting.bearings.gaps);
                if warnings.len() < FAILURES_KEPT {
                    warnings.extend(sighting.warnings.iter().cloned());
                }
                for id in sighting.broken.iter().filter(|_| self.request.goal != Goal::Violate) {
                    if violations.iter().all(|earlier| earlier.what != *id) {
                        violations.push(incident(id));
                    }
                }
            }
        }
    }
}

impl Hunter<'_, '_> {
    /// Returns whether the point is the target's first find. `place` is that of its aim among the distances.
    fn learn(
        &mut self,
        point: &Point,
        of_model: &Observation,
        of_mutant: Option<&Observation>,
        place: Option<usize>,
        is_owner: bool,
    ) -> bool {
        let target = self.pursuit.target;
        let mutant = of_mutant.and_then(Observation::sighting);
        let mut distance = None;
        if let Some(model) = of_model.sighting() {
            self.pursuit.note(model);
            if self.pursuit.find.is_none() && target.is_found_in(model, mutant) {
                self.pursuit.find = Some(point.clone());
                return true;
            }
            distance = match mutant {
                Some(mutant) => distance_to_kill(model, mutant),
                None => place.and_then(|place| model.bearings.distances[place]),
            };
        }
        if is_owner {
            self.optimiser.tell(point, distance);
        } else {
            self.optimiser.overhear(point, distance);
        }
        false
    }
}
