//! A scenario as a deterministic automaton over its events.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use apolom_diag::Diagnostic;

use super::{Lowered, Lowerer};
use crate::automaton::{Edge, Priority, State};
use crate::checked::{Scenario, Step, Terms};
use crate::{Automaton, Bound, Comparison, Graph, Id, Move, Requirement, Rule};

/// With loops and calls written out.
const MAX_PLACES: usize = 200_000;
const MAX_STATES: usize = 20_000;
const MAX_WORK: usize = 5_000_000;

/// A written event. Those with the same condition are one event of the automaton.
#[derive(Clone, Copy)]
struct Arrival {
    event: usize,
    deadline: Option<Bound>,
}

/// The scenario written out, as places that events and free moves lead between.
struct Paths {
    /// One for each of the scenario's written events.
    arrivals: Vec<Arrival>,
    free: Vec<Vec<usize>>,
    /// Each event that leaves a place, and where it leads.
    taken: Vec<Vec<(Arrival, usize)>>,
}

impl Paths {
    fn after(&mut self, earlier: &[usize]) -> usize {
        let new = self.free.len();
        for &place in earlier {
            self.free[place].push(new);
        }
        self.free.push(Vec::new());
        self.taken.push(Vec::new());
        new
    }

    /// Adds the steps after a place, and returns the place that they end at.
    fn follow(&mut self, steps: &[Step], start: usize) -> Lowered<usize> {
        let mut at = self.after(&[start]);
        if at > MAX_PLACES {
            return Err(too_large());
        }
        for step in steps {
            at = match step {
                Step::Event(event) => {
                    let next = self.after(&[]);
                    self.taken[at].push((self.arrivals[*event], next));
                    next
                }
                Step::Choice(choices) => {
                    let ends = choices.iter().map(|choice| self.follow(choice, at)).collect::<Lowered<Vec<_>>>()?;
                    self.after(&ends)
                }
                Step::Loop { least, most, body } => self.repeat(body, *least, *most, at)?,
            };
        }
        Ok(at)
    }

    fn repeat(&mut self, body: &[Step], least: u32, most: Option<u32>, start: usize) -> Lowered<usize> {
        let mut exits = vec![(0..least).try_fold(start, |at, _| self.follow(body, at))?];
        for _ in least..most.unwrap_or(least) {
            exits.push(self.follow(body, exits[exits.len() - 1])?);
        }
        let exit = self.after(&exits);
        if most.is_none() {
            let again = self.follow(body, exit)?;
            self.free[again].push(exit);
        }
        Ok(self.after(&[exit]))
    }

    fn closure(&self, mut waiting: Vec<usize>) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        while let Some(place) = waiting.pop() {
            if found.insert(place) {
                waiting.extend(&self.free[place]);
            }
        }
        found
    }

    /// `events` has the name of each.
    fn determinise(&self, events: Vec<String>, end: usize) -> Lowered<Automaton> {
        let mut automaton = Automaton { events, ..Automaton::default() };
        let mut sets = vec![self.closure(vec![0])];
        let mut numbers = HashMap::from([(sets[0].clone(), 0)]);
        let mut work = 0;
        while let Some(set) = sets.get(automaton.states.len()).cloned() {
            let mut state = State { is_final: set.contains(&end), ..State::default() };
            let mut by_event = BTreeMap::new();
            for &(Arrival { event, deadline }, to) in set.iter().flat_map(|&place| &self.taken[place]) {
                let (usual, targets) = by_event.entry(event).or_insert((deadline, Vec::new()));
                targets.push(to);
                if *usual != deadline {
                    let name = &automaton.events[event];
                    let problem =
                        Diagnostic::error(format!("`{name}` can come next in two ways, with different deadlines"));
                    return Err(problem.help("give both the same, or move the event before the alternatives"));
                }
            }
            for (event, (deadline, targets)) in by_event {
                let next = self.closure(targets);
                work += next.len();
                if work > MAX_WORK || sets.len() > MAX_STATES {
                    return Err(too_large());
                }
                let to = *numbers.entry(next.clone()).or_insert(sets.len());
                if to == sets.len() {
                    sets.push(next);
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
        _ => format!("`{event}`"),
    }
}

/// An edge with a deadline that can be taken as the very first, and never later.
fn deadline_that_only_opens(automaton: &Automaton) -> Option<&Edge> {
    let (opening, later) = automaton.edges.split_at(automaton.states[0].edges.len());
    let comes_again =
        |edge: &Edge| later.iter().any(|other| other.condition == edge.condition && other.deadline == edge.deadline);
    let is_reopened = automaton.edges.iter().any(|edge| edge.to == 0);
    opening.iter().find(|edge| edge.deadline.is_some() && !is_reopened && !comes_again(edge))
}

fn too_large() -> Diagnostic {
    Diagnostic::error(format!("written out, the scenario is over the limit of {MAX_STATES} states"))
        .help("lower the bounds of its loops, or leave them open")
}

impl Lowerer {
    pub(super) fn scenario(&mut self, terms: &Terms, scenario: &Scenario) -> Lowered<Requirement> {
        let mut names = Vec::new();
        let mut conditions = Vec::new();
        let mut arrivals = Vec::new();
        for written in &scenario.events {
            let node = self.everywhere(terms, written.condition)?;
            let event = conditions.iter().position(|&known| known == node).unwrap_or(conditions.len());
            if event == conditions.len() {
                names.push(written.name.clone());
                conditions.push(node);
            }
            arrivals.push(Arrival { event, deadline: written.deadline });
        }
        let mut paths = Paths { arrivals, free: vec![Vec::new()], taken: vec![Vec::new()] };
        let end = paths.follow(&scenario.steps, 0)?;
        if paths.taken.iter().all(Vec::is_empty) {
            return Err(Diagnostic::error("the scenario has no event").help("list the events in their order"));
        }
        let quoted: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
        let column = scenario.column.map(|column| self.node(terms, column)).transpose()?;
        if let Some(is_other) =
            column.filter(|_| !scenario.ignores_others).and_then(|column| self.other_text(column, &conditions))
        {
            // The last event, which no edge takes and which has no name.
            names.push(String::new());
            conditions.push(is_other);
        }
        let automaton = paths.determinise(names, end)?;
        if let Some(edge) = deadline_that_only_opens(&automaton).filter(|_| column.is_some()) {
            let problem =
                Diagnostic::error(format!("no event comes before {}, so that deadline counts from nothing", edge.text));
            return Err(problem.help("begin with the event that starts the clock, or make this a `fragment`"));
        }
        let moves = self.graph.automaton(automaton.clone(), &conditions);
        let node = self.graph.against(Comparison::Less, moves, automaton.encode(Move::Overdue, 0));
        let text = format!("a scenario over {}", quoted.join(", "));
        Ok(Requirement {
            trigger: Some(self.graph.moves(moves, &automaton)),
            automaton: Some(moves),
            events: column.and_then(|column| self.graph.input(column)),
            ..Requirement::of(Rule {
                name: "main".into(),
                description: String::new(),
                text,
                node,
                parts: Vec::new(),
                any_trigger: None,
            })
        })
    }

    /// Where the column holds text that no event names.
    fn other_text(&mut self, column: Id, conditions: &[Id]) -> Option<Id> {
        let reads_column = |&node: &Id| self.graph.needed_by([node]).contains(&column);
        let named: Vec<_> = conditions.iter().copied().filter(reads_column).collect();
        let is_named = (!named.is_empty()).then(|| self.graph.reduce(&named, &Graph::or))?;
        Some(self.graph.not(is_named))
    }
}
