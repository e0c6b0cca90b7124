//! A state machine as an automaton, and a rule that holds the logs to it.

use super::{Lowered, Lowerer};
use crate::checked::{Machine, Occasion, Terms};
use crate::{Automaton, Binary, Comparison, Graph, Id, Move, Node, Requirement, Rule};

impl Graph {
    pub(super) fn automaton(&mut self, automaton: Automaton, conditions: &[Id]) -> Id {
        self.automata.push(automaton);
        let list = self.reduce(conditions, &|graph, front, back| graph.add(Node::List(front, back)));
        self.add(Node::Automaton(self.automata.len() as u32 - 1, list))
    }

    /// True where an automaton takes an edge or fails.
    pub(super) fn is_moving(&mut self, moves: Id, automaton: &Automaton) -> Id {
        let is_at_rest = self.against(Comparison::Less, moves, automaton.encode(Move::Took(0), 0));
        self.not(is_at_rest)
    }
}

impl Lowerer {
    pub(super) fn machine(&mut self, terms: &Terms, machine: &Machine) -> Lowered<Requirement> {
        let automaton = &machine.automaton;
        let mut conditions = Vec::new();
        for guards in &machine.guards {
            let mut nodes = Vec::new();
            for &guard in guards {
                nodes.push(self.guarded_condition(terms, guard)?);
            }
            nodes.push(self.graph.add(Node::Truth(true)));
            conditions.push(self.graph.reduce(&nodes, &Graph::and));
        }
        let moves = self.graph.automaton(automaton.clone(), &conditions);
        let state_count = self.graph.number(automaton.states.len() as f64);
        let state = self.graph.binary(Binary::Modulo, moves, state_count);

        let mut parts = Vec::new();
        for expectation in &machine.expectations {
            let applies = match expectation.occasion {
                Occasion::InState(number) => self.graph.against(Comparison::Equal, state, number as f64),
                Occasion::OnEdge(edge) => {
                    let taken = automaton.encode(Move::Took(edge), automaton.edges[edge].to);
                    self.graph.against(Comparison::Equal, moves, taken)
                }
            };
            let holds = self.guarded_condition(terms, expectation.condition)?;
            parts.push((expectation.text.clone(), self.graph.implies(applies, holds)));
        }
        let nodes: Vec<_> = parts.iter().map(|&(_, node)| node).collect();
        let node = self.graph.reduce(&nodes, &Graph::and);
        let transitions: Vec<_> = automaton.edges.iter().map(|edge| edge.text.as_str()).collect();
        let text = format!("from {}: {}", automaton.states[0].name, transitions.join("; "));
        let has_only_effects =
            machine.expectations.iter().all(|expected| matches!(expected.occasion, Occasion::OnEdge(_)));
        let trigger = if has_only_effects { Some(self.graph.is_moving(moves, automaton)) } else { None };
        Ok(Requirement {
            trigger,
            automaton: Some(moves),
            compares_state: machine.compares_state,
            ..Requirement::with_main(Rule::main(text, node, parts))
        })
    }
}
