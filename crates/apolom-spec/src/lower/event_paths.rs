//! The orders of events that a scenario allows: first as a nondeterministic automaton, then as a deterministic one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use apolom_diag::Diagnostic;

use super::Lowered;
use crate::automaton::{Edge, Priority, State};
use crate::checked::Step;
use crate::syntax::Repetitions;
use crate::{Automaton, Bound};

/// The most points that a scenario may have, with its loops and calls written out.
const MAX_POINTS: usize = 200_000;
const MAX_STATES: usize = 20_000;
const MAX_WORK: usize = 5_000_000;

/// An event as one step writes it. Steps with the same condition share one `event` of the automaton.
#[derive(Clone, Copy)]
pub(super) struct WrittenEvent {
    pub event: usize,
    pub deadline: Option<Bound>,
}

/// A point between two steps of the scenario.
#[derive(Default)]
struct Point {
    /// The points that this one leads to without an event.
    free_moves: Vec<usize>,
    /// Each event that leaves this point, and the point that it leads to.
    event_moves: Vec<(WrittenEvent, usize)>,
}

/// The scenario with its loops and calls written out.
pub(super) struct EventPaths {
    written_events: Vec<WrittenEvent>,
    points: Vec<Point>,
    /// The point after the last step.
    end: usize,
}

/// Where one event leads from a set of points.
struct Successors {
    deadline: Option<Bound>,
    points: Vec<usize>,
}

impl EventPaths {
    const START: usize = 0;

    /// `written_events` has one entry for each of the scenario's events.
    pub fn of(steps: &[Step], written_events: Vec<WrittenEvent>) -> Lowered<Self> {
        let mut paths = Self { written_events, points: vec![Point::default()], end: Self::START };
        paths.end = paths.add_steps(steps, Self::START)?;
        Ok(paths)
    }

    pub fn has_events(&self) -> bool {
        self.points.iter().any(|point| !point.event_moves.is_empty())
    }

    /// A new point, with a free move to it from each of `earlier`.
    fn add_point_after(&mut self, earlier: &[usize]) -> usize {
        let new = self.points.len();
        for &point in earlier {
            self.points[point].free_moves.push(new);
        }
        self.points.push(Point::default());
        new
    }

    /// Adds the steps after a point, and returns the point that they end at.
    fn add_steps(&mut self, steps: &[Step], start: usize) -> Lowered<usize> {
        let mut point = self.add_point_after(&[start]);
        if point > MAX_POINTS {
            return Err(too_large());
        }
        for step in steps {
            point = self.add_step(step, point)?;
        }
        Ok(point)
    }

    /// Adds one step after the point `start`, and returns the point that it ends at.
    fn add_step(&mut self, step: &Step, start: usize) -> Lowered<usize> {
        match step {
            Step::Event(event) => {
                let end = self.add_point_after(&[]);
                self.points[start].event_moves.push((self.written_events[*event], end));
                Ok(end)
            }
            Step::Choice(choices) => {
                let mut ends = Vec::new();
                for choice in choices {
                    ends.push(self.add_steps(choice, start)?);
                }
                Ok(self.add_point_after(&ends))
            }
            Step::Loop(repetitions, body) => self.add_loop(*repetitions, body, start),
        }
    }

    fn add_loop(&mut self, Repetitions { least, most }: Repetitions, body: &[Step], start: usize) -> Lowered<usize> {
        let mut point = start;
        for _ in 0..least {
            point = self.add_steps(body, point)?;
        }
        let mut exits = vec![point];
        for _ in least..most.unwrap_or(least) {
            point = self.add_steps(body, point)?;
            exits.push(point);
        }
        let exit = self.add_point_after(&exits);
        if most.is_none() {
            let after_another_round = self.add_steps(body, exit)?;
            self.points[after_another_round].free_moves.push(exit);
        }
        Ok(self.add_point_after(&[exit]))
    }

    /// These points, and all that free moves lead to from them.
    fn closure(&self, mut waiting: Vec<usize>) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        while let Some(point) = waiting.pop() {
            if found.insert(point) {
                waiting.extend(&self.points[point].free_moves);
            }
        }
        found
    }

    /// Where each event that can leave the set leads, by the event's number.
    fn successors(&self, set: &BTreeSet<usize>, event_names: &[String]) -> Lowered<BTreeMap<usize, Successors>> {
        let mut by_event = BTreeMap::new();
        for &(WrittenEvent { event, deadline }, to) in set.iter().flat_map(|&point| &self.points[point].event_moves) {
            let successors = by_event.entry(event).or_insert(Successors { deadline, points: Vec::new() });
            if successors.deadline != deadline {
                let message = format!("`{}` can come next in two ways, with different deadlines", event_names[event]);
                let help = "give both the same, or move the event before the alternatives";
                return Err(Diagnostic::error(message).help(help));
            }
            successors.points.push(to);
        }
        Ok(by_event)
    }

    /// The subset construction: each state is the set of points that the events so far may have led to.
    pub fn determinise(&self, event_names: Vec<String>) -> Lowered<Automaton> {
        let mut automaton = Automaton { events: event_names, ..Automaton::default() };
        let mut sets = vec![self.closure(vec![Self::START])];
        let mut state_of_set = HashMap::from([(sets[0].clone(), 0)]);
        let mut work = 0;
        while let Some(set) = sets.get(automaton.states.len()) {
            let mut state = State { is_final: set.contains(&self.end), ..State::default() };
            for (event, Successors { deadline, points }) in self.successors(set, &automaton.events)? {
                let next_set = self.closure(points);
                work += next_set.len();
                if work > MAX_WORK || sets.len() > MAX_STATES {
                    return Err(too_large());
                }
                let to = *state_of_set.entry(next_set.clone()).or_insert(sets.len());
                if to == sets.len() {
                    sets.push(next_set);
                }
                state.edges.push(automaton.edges.len());
                let text = describe(&automaton.events[event], deadline);
                automaton.edges.push(Edge { text, condition: event, to, priority: Priority::Usual, deadline });
            }
            automaton.states.push(state);
        }
        Ok(automaton)
    }
}

fn describe(event: &str, deadline: Option<Bound>) -> String {
    match deadline {
        Some(Bound::Seconds(seconds)) => format!("`{event}` within {} s", seconds.0),
        Some(Bound::Steps(steps)) => format!("`{event}` within {steps} instants"),
        Some(Bound::Computed { .. } | Bound::RunStart | Bound::RunEnd) | None => format!("`{event}`"),
    }
}

fn too_large() -> Diagnostic {
    Diagnostic::error(format!("written out, the scenario is over the limit of {MAX_STATES} states"))
        .help("lower the bounds of its loops, or leave them open")
}
