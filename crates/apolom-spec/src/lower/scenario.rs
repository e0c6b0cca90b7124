//! A scenario as a deterministic automaton over its events.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use apolom_diag::Diagnostic;

use super::machine::Design;
use super::value::Value;
use super::{Definition, Lowered, Lowerer};
use crate::automaton::{Edge, Priority, State};
use crate::syntax::{Expr, ExprKind, Item, ItemKind, Place, Scenario, Step};
use crate::{Automaton, Bound, Comparison, Graph, Id, Move, Node, Rule};

/// With loops and calls written out.
const MAX_PLACES: usize = 200_000;
const MAX_STATES: usize = 20_000;
const MAX_WORK: usize = 5_000_000;
const MAX_CALLS: usize = 50;

/// The scenario written out, as places that events and free moves lead between.
struct Paths<'a> {
    column: Option<Value>,
    place: &'a Place,
    free: Vec<Vec<usize>>,
    /// Each event that leaves a place, with its deadline and where it leads.
    taken: Vec<Vec<(usize, Option<Bound>, usize)>>,
    events: Vec<(String, Id)>,
    known: HashMap<*const Expr, (usize, Option<Bound>)>,
    calls: usize,
}

impl Paths<'_> {
    fn after(&mut self, earlier: &[usize]) -> usize {
        let new = self.free.len();
        earlier.iter().for_each(|&place| self.free[place].push(new));
        self.free.push(Vec::new());
        self.taken.push(Vec::new());
        new
    }

    fn closure(&self, mut waiting: Vec<usize>) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        while let Some(place) = waiting.pop() {
            waiting.extend(self.free[place].iter().filter(|_| !found.contains(&place)));
            found.insert(place);
        }
        found
    }

    fn determinise(&self, end: usize) -> Result<Automaton, Diagnostic> {
        let mut automaton =
            Automaton { events: self.events.iter().map(|event| event.0.clone()).collect(), ..Automaton::default() };
        let (mut sets, mut numbers, mut work) = (vec![self.closure(vec![0])], HashMap::new(), 0);
        numbers.insert(sets[0].clone(), 0);
        while let Some(set) = sets.get(automaton.states.len()).cloned() {
            let (mut state, mut by_event) =
                (State { is_final: set.contains(&end), ..State::default() }, BTreeMap::new());
            for &(event, deadline, to) in set.iter().flat_map(|&place| &self.taken[place]) {
                let (usual, targets) = by_event.entry(event).or_insert((deadline, Vec::new()));
                targets.push(to);
                if *usual != deadline {
                    let problem = Diagnostic::error(format!(
                        "`{}` can come next in two ways, with different deadlines",
                        self.events[event].0
                    ));
                    return Err(problem.help("give both the same, or move the event before the alternatives"));
                }
            }
            for (event, (deadline, targets)) in by_event {
                let next = self.closure(targets);
                work += next.len();
                if work > MAX_WORK || sets.len() > MAX_STATES {
                    return Err(too_large());
                }
                let to = *numbers.entry(next.clone()).or_insert_with(|| (sets.push(next), sets.len() - 1).1);
                let limit = deadline.map(|own| {
                    format!(
                        "{} {}",
                        own.value().unwrap_or_default(),
                        if matches!(own, Bound::Seconds(_)) { "s" } else { "instants" }
                    )
                });
                state.edges.push(automaton.edges.len());
                let text = format!(
                    "`{}`{}",
                    self.events[event].0,
                    limit.map(|own| format!(" within {own}")).unwrap_or_default()
                );
                automaton.edges.push(Edge { text, condition: event, to, priority: Priority::Usual, deadline });
            }
            automaton.states.push(state);
        }
        Ok(automaton)
    }
}

/// An edge with a deadline that can be taken as the very first, and never later.
fn deadline_that_only_opens(automaton: &Automaton) -> Option<&Edge> {
    let (opening, later) = automaton.edges.split_at(automaton.states[0].edges.len());
    let comes_again =
        |edge: &Edge| later.iter().any(|own| (own.condition, own.deadline) == (edge.condition, edge.deadline));
    let is_reopened = automaton.edges.iter().any(|edge| edge.to == 0);
    opening.iter().find(|edge| edge.deadline.is_some() && !is_reopened && !comes_again(edge))
}

fn too_large() -> Diagnostic {
    Diagnostic::error(format!("written out, the scenario is over the limit of {MAX_STATES} states"))
        .help("lower the bounds of its loops, or leave them open")
}

impl<'a> Lowerer<'a> {
    fn event(
        &mut self,
        event: &'a Expr,
        deadline: Option<&'a Expr>,
        paths: &mut Paths<'a>,
    ) -> Lowered<(usize, Option<Bound>)> {
        let (name, node) = match (&event.kind, &paths.column) {
            (ExprKind::Text(text), Some(column)) => {
                let label = self.label(text);
                (text.clone(), self.equals(column, &label, None, &event.place)?)
            }
            (ExprKind::Text(_), None) => {
                return self.fail(
                    &event.place,
                    Diagnostic::error("this event is text, and the scenario names no column")
                        .help("add `events: COLUMN`"),
                );
            }
            _ => (event.place.text(), self.holds(event)?),
        };
        let number = paths
            .events
            .iter()
            .position(|known| known.1 == node)
            .unwrap_or_else(|| (paths.events.push((name, node)), paths.events.len() - 1).1);
        let Some(deadline) = deadline else { return Ok((number, None)) };
        let argument = self.scoped(deadline)?;
        let (node, in_seconds) = (self.scalar(&argument)?, argument.value.is_seconds());
        match self
            .graph
            .constant(node)
            .filter(|&own| own >= 0.0 && own.is_finite() && (in_seconds || own.fract() == 0.0))
        {
            Some(limit) => Ok((
                number,
                Some(if in_seconds { Bound::Seconds(crate::Real(limit)) } else { Bound::Steps(limit as i64) }),
            )),
            None => self.fail(
                &deadline.place,
                Diagnostic::error("a deadline is a constant time, or a whole number of instants")
                    .help("write `within 2s`"),
            ),
        }
    }

    /// Adds the steps after a place, and returns the place that they end at.
    fn follow(&mut self, steps: &'a [Step], mut at: usize, paths: &mut Paths<'a>) -> Lowered<usize> {
        at = paths.after(&[at]);
        if at > MAX_PLACES {
            return self.fail(paths.place, too_large());
        }
        for step in steps {
            at = match step {
                Step::Event(event, deadline) => {
                    let (number, deadline) = paths
                        .known
                        .get(&std::ptr::from_ref(event))
                        .copied()
                        .map_or_else(|| self.event(event, deadline.as_ref(), paths), Ok)?;
                    paths.known.insert(event, (number, deadline));
                    let next = paths.after(&[]);
                    paths.taken[at].push((number, deadline, next));
                    next
                }
                Step::Choice(choices) => {
                    let ends =
                        choices.iter().map(|choice| self.follow(choice, at, paths)).collect::<Lowered<Vec<_>>>()?;
                    paths.after(&ends)
                }
                Step::Loop(least, most, body) => {
                    let mut exits = vec![(0..*least).try_fold(at, |at, _| self.follow(body, at, paths))?];
                    for _ in *least..most.unwrap_or(*least) {
                        exits.push(self.follow(body, exits[exits.len() - 1], paths)?);
                    }
                    let exit = paths.after(&exits);
                    if most.is_none() {
                        let again = self.follow(body, exit, paths)?;
                        paths.free[again].push(exit);
                    }
                    paths.after(&[exit])
                }
                Step::Call(name) => {
                    let found = self.visible(|module| format!("requirement {}", super::qualified(module, &name.text)));
                    let Some((path, Definition::Item(Item { kind: ItemKind::Scenario(called), .. }))) = found else {
                        return self.fail(
                            &name.place,
                            Diagnostic::error(format!("there is no scenario or fragment `{}`", name.text))
                                .help("define it, or import its file"),
                        );
                    };
                    if paths.calls == MAX_CALLS {
                        return self.fail(
                            &name.place,
                            Diagnostic::error(format!(
                                "`{}` calls itself, or calls nest over {MAX_CALLS} deep",
                                name.text
                            ))
                            .help("use `loop` to repeat"),
                        );
                    }
                    let module =
                        path.trim_start_matches("requirement ").rsplit_once('.').map_or("", |(module, _)| module);
                    let outer = std::mem::replace(&mut self.frame.module, module.into());
                    paths.calls += 1;
                    let end = self.follow(&called.steps, at, paths)?;
                    (paths.calls, self.frame.module) = (paths.calls - 1, outer);
                    end
                }
            };
        }
        Ok(at)
    }

    pub(super) fn scenario(&mut self, item: &'a Item, scenario: &'a Scenario) -> Lowered<Design> {
        let column = scenario.events.as_ref().map(|own| self.scoped(own)).transpose()?.map(|own| own.value);
        let input = column
            .as_ref()
            .and_then(|own| if let Node::Input(index) = self.graph.node(own.nodes[0]) { Some(index) } else { None });
        let place = &item.name.place;
        if column.is_some() != input.is_some() {
            return self.fail(place, Diagnostic::error("`events` must name a text column of the log"));
        }
        let mut paths = Paths {
            column,
            place,
            free: vec![Vec::new()],
            taken: vec![Vec::new()],
            events: Vec::new(),
            known: HashMap::new(),
            calls: 0,
        };
        let end = self.follow(&scenario.steps, 0, &mut paths)?;
        if paths.events.is_empty() {
            return self
                .fail(place, Diagnostic::error("the scenario has no event").help("list the events in their order"));
        }
        let texts = paths.events.iter().map(|event| event.1).filter(|&node| {
            self.graph.needed_by([node]).iter().any(|&id| Some(self.graph.node(id)) == input.map(Node::Input))
        });
        let texts: Vec<_> = texts.collect();
        if input.is_some() && !scenario.ignores_others && !texts.is_empty() {
            // The last event, which no edge takes and which has no name, is any other text.
            let is_known = self.graph.reduce(&texts, &Graph::or);
            paths.events.push((String::new(), self.graph.not(is_known)));
        }
        let automaton = paths.determinise(end).or_else(|problem| self.fail(place, problem))?;
        if let Some(edge) = deadline_that_only_opens(&automaton).filter(|_| input.is_some()) {
            let problem =
                Diagnostic::error(format!("no event comes before {}, so that deadline counts from nothing", edge.text));
            return self
                .fail(place, problem.help("begin with the event that starts the clock, or make this a `fragment`"));
        }
        let moves =
            self.graph.automaton(automaton.clone(), &paths.events.iter().map(|event| event.1).collect::<Vec<_>>());
        let node = self.graph.against(Comparison::Less, moves, automaton.encode(Move::Overdue, 0));
        let names: Vec<_> =
            automaton.events.iter().filter(|name| !name.is_empty()).map(|name| format!("`{name}`")).collect();
        let main = Rule {
            name: "main".into(),
            description: String::new(),
            text: format!("a scenario over {}", names.join(", ")),
            node,
            parts: Vec::new(),
        };
        Ok(Design { main, trigger: Some(self.graph.moves(moves, &automaton)), automaton: moves, events: input })
    }
}
