//! A state machine as an automaton, and a rule that holds the logs to it.

use std::collections::HashMap;

use apolom_diag::Diagnostic;

use super::value::Value;
use super::{Lowered, Lowerer};
use crate::automaton::{Edge, State};
use crate::syntax::{Expr, Item, Machine, Name, Place};
use crate::{Automaton, Binary, Comparison, Graph, Id, Move, Node, Rule, Unary};

const MAX_TRANSITIONS: usize = 5000;

/// The parts of a requirement that a machine or a scenario gives.
pub(super) struct Design {
    pub main: Rule,
    pub trigger: Option<Id>,
    pub automaton: Id,
    pub events: Option<usize>,
}

impl Graph {
    pub(super) fn automaton(&mut self, automaton: Automaton, conditions: &[Id]) -> Id {
        self.automata.push(automaton);
        let list = self.reduce(conditions, &|graph, a, b| graph.add(Node::List(a, b)));
        self.add(Node::Automaton(self.automata.len() as u32 - 1, list))
    }

    pub(super) fn against(&mut self, comparison: Comparison, id: Id, number: f64) -> Id {
        let number = self.number(number);
        self.add(Node::Compare(comparison, id, number))
    }

    /// Where an automaton takes an edge or meets trouble.
    pub(super) fn moves(&mut self, moves: Id, automaton: &Automaton) -> Id {
        let rests = self.against(Comparison::Less, moves, automaton.encode(Move::Took(0), 0));
        self.not(rests)
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn holds(&mut self, expr: &'a Expr) -> Lowered<Id> {
        let (argument, always) = (self.scoped(expr)?, self.graph.add(Node::Truth(true)));
        self.condition(&argument).map(|node| self.graph.guard(node, always, &mut HashMap::new()))
    }

    pub(super) fn equals(&mut self, a: &Value, b: &Value, tolerance: Option<Id>, place: &'a Place) -> Lowered<Id> {
        let mut value = self.compare("==", a, b, place)?;
        if let Some(tolerance) = tolerance.filter(|_| ![a, b].iter().any(|own| own.is_text())) {
            let (a, b) = (self.numbers(a), self.numbers(b));
            value = self.zip(place, &a, &b, |graph, a, b| {
                let difference = graph.binary(Binary::Subtract, a, b);
                let distance = graph.add(Node::Unary(Unary::Abs, difference));
                graph.add(Node::Compare(Comparison::LessOrEqual, distance, tolerance))
            })?;
        }
        let (node, always) =
            (self.condition(&super::value::Argument { value, place })?, self.graph.add(Node::Truth(true)));
        Ok(self.graph.guard(node, always, &mut HashMap::new()))
    }

    /// A state is the enumeration's value or the constant of its name, or else that name as text.
    fn state_value(&mut self, state: &Name, actual: &Value) -> Lowered<Value> {
        if self.definition(&state.text).is_some() {
            return self.named(&state.text, &state.place);
        } else if !actual.is_text() && !self.has_any_size {
            let problem = Diagnostic::error(format!("the logged state is a number, and `{}` has none", state.text));
            return self.fail(&state.place, problem.help(format!("add `enum State {{ {} = 0, ... }}`", state.text)));
        }
        Ok(self.label(&state.text))
    }

    pub(super) fn machine(&mut self, item: &'a Item, machine: &'a Machine) -> Lowered<Design> {
        let refuse = |cause: &str, cure: &str| Diagnostic::error(format!("the machine {cause}")).help(cure);
        let Some(initial) = &machine.initial else {
            return self.fail(
                &item.name.place,
                refuse("has no initial state", "add `initial NAME`, or `[*] --> NAME` to its diagram"),
            );
        };
        let transitions = &machine.transitions;
        if !(1..=MAX_TRANSITIONS).contains(&transitions.len()) {
            return self.fail(
                &item.name.place,
                refuse(
                    &format!("must have from 1 to {MAX_TRANSITIONS} transitions"),
                    "write them as `a -> b when GUARD`",
                ),
            );
        } else if machine.state.is_none()
            && machine.invariants.is_empty()
            && transitions.iter().all(|own| own.effects.is_empty())
        {
            return self.fail(
                &item.name.place,
                refuse("expects nothing of the logs", "add `state: SIGNAL`, or effects with `do`"),
            );
        }
        let (mut names, mut numbers) = (Vec::new(), HashMap::new());
        for name in [initial].into_iter().chain(transitions.iter().map(|own| &own.to)) {
            numbers.entry(name.text.as_str()).or_insert_with(|| (names.push(name), names.len() - 1).1);
        }
        let sources = transitions.iter().map(|own| &own.from).chain(machine.invariants.iter().map(|own| &own.0));
        if let Some(name) = sources.into_iter().find(|name| !numbers.contains_key(name.text.as_str())) {
            let problem = Diagnostic::error(format!("no transition leads to the state `{}`", name.text));
            return self.fail(&name.place, problem.suggest(&name.text, numbers.keys().copied()));
        }
        let mut automaton = Automaton {
            states: names.iter().map(|name| State { name: name.text.clone(), ..State::default() }).collect(),
            ..Automaton::default()
        };
        for last in transitions.iter().filter(|own| own.is_final) {
            automaton.states[numbers[last.to.text.as_str()]].is_final = true;
        }
        let (step, mut conditions) = (machine.step.as_ref().map(|own| self.holds(own)).transpose()?, Vec::new());
        for (index, transition) in transitions.iter().enumerate() {
            let mut all = transition.guards.iter().map(|guard| self.holds(guard)).collect::<Lowered<Vec<_>>>()?;
            all.extend(step.into_iter().chain([self.graph.add(Node::Truth(true))]));
            conditions.push(self.graph.reduce(&all, &Graph::and));
            automaton.states[numbers[transition.from.text.as_str()]].edges.push(index);
            let (to, priority) = (numbers[transition.to.text.as_str()], transition.priority);
            automaton.edges.push(Edge {
                text: transition.place.text(),
                condition: index,
                to,
                priority,
                deadline: None,
            });
        }
        automaton.states.iter_mut().for_each(|state| state.edges.sort_by_key(|&edge| transitions[edge].priority));
        let (moves, count) =
            (self.graph.automaton(automaton.clone(), &conditions), self.graph.number(names.len() as f64));
        // Each expectation: where it applies, what must hold, and its words.
        let (state, mut expected) = (self.graph.binary(Binary::Modulo, moves, count), Vec::new());
        let actual = machine.state.as_ref().map(|own| self.scoped(own)).transpose()?;
        for (number, name) in names.iter().enumerate() {
            let is_in = self.graph.against(Comparison::Equal, state, number as f64);
            if let Some(actual) = actual.as_ref().filter(|_| !automaton.states[number].is_final) {
                let value = self.state_value(name, &actual.value)?;
                expected.push((
                    is_in,
                    self.equals(&actual.value, &value, None, actual.place)?,
                    format!("the state `{}`", name.text),
                ));
            }
            for (_, invariant) in machine.invariants.iter().filter(|own| own.0.text == name.text) {
                expected.push((
                    is_in,
                    self.holds(invariant)?,
                    format!("{} in `{}`", invariant.place.text(), name.text),
                ));
            }
        }
        let trigger = expected.is_empty().then(|| self.graph.moves(moves, &automaton));
        let tolerance =
            machine.tolerance.as_ref().map(|own| self.scoped(own).and_then(|own| self.scalar(&own))).transpose()?;
        for (index, transition) in transitions.iter().enumerate() {
            let is_taken = self.graph.against(
                Comparison::Equal,
                moves,
                automaton.encode(Move::Took(index), automaton.edges[index].to),
            );
            for (output, value) in &transition.effects {
                let words = format!(
                    "{} = {} on `{} -> {}`",
                    output.place.text(),
                    value.place.text(),
                    transition.from.text,
                    transition.to.text
                );
                let (logged, value) = (self.scoped(output)?.value, self.scoped(value)?.value);
                expected.push((is_taken, self.equals(&logged, &value, tolerance, &output.place)?, words));
            }
        }
        let part = |(applies, holds, words): (Id, Id, String)| {
            let idle = self.graph.not(applies);
            (words, self.graph.or(idle, holds))
        };
        let parts: Vec<_> = expected.into_iter().map(part).collect();
        let node = self.graph.reduce(&parts.iter().map(|part| part.1).collect::<Vec<_>>(), &Graph::and);
        let text = format!(
            "from {}: {}",
            initial.text,
            automaton.edges.iter().map(|edge| edge.text.as_str()).collect::<Vec<_>>().join("; ")
        );
        Ok(Design {
            main: Rule { name: "main".into(), description: String::new(), text, node, parts },
            trigger,
            automaton: moves,
            events: None,
        })
    }
}
