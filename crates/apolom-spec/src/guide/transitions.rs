//! How far a machine is from taking one of its edges.

use super::distance::Distances;
use crate::{Automaton, Binary, Bound, Comparison, Id, Node, Side};

/// For each state, how many edges lead from it to `goal` at the least. `None` if there is no way.
fn hops_to(automaton: &Automaton, goal: usize) -> Vec<Option<usize>> {
    let mut hops = vec![None; automaton.states.len()];
    hops[goal] = Some(0);
    for distance in 0.. {
        let leads_there = |&edge: &usize| hops[automaton.edges[edge].to] == Some(distance);
        let is_next = |&state: &usize| hops[state].is_none() && automaton.states[state].edges.iter().any(leads_there);
        let next: Vec<_> = (0..hops.len()).filter(is_next).collect();
        if next.is_empty() {
            break;
        }
        for state in next {
            hops[state] = Some(distance + 1);
        }
    }
    hops
}

impl Distances<'_> {
    /// The edges still to go count first, and then the guard of the next. `moves` is the machine's node.
    pub(super) fn toward_edge(&mut self, moves: Id, wanted: usize) -> Option<Id> {
        let Node::Automaton(index, list) = self.graph.node(moves) else { return None };
        let automaton = self.graph.automata[index as usize].clone();
        let guards = self.graph.listed(list);
        let hops = hops_to(&automaton, automaton.states.iter().position(|state| state.edges.contains(&wanted))?);
        let levels = (hops.iter().flatten().max()? + 2) as f64;

        let state_count = self.graph.number(automaton.states.len() as f64);
        let state_after = self.graph.binary(Binary::Modulo, moves, state_count);
        let state_before = self.graph.add(Node::Shift(state_after, Bound::Steps(-1), Side::Last));
        let far = self.graph.number(1.0);
        let mut distances = vec![far];
        for (state, &to_go) in hops.iter().enumerate() {
            let Some(to_go) = to_go else { continue };
            let is_there = self.graph.against(Comparison::Equal, state_before, state as f64);
            for &edge in &automaton.states[state].edges {
                let leads_on = to_go > 0 && hops[automaton.edges[edge].to] == Some(to_go - 1);
                if edge == wanted || leads_on {
                    let to_guard = self.toward_truth(guards[automaton.edges[edge].condition], true);
                    let distance = self.linear(to_go as f64 / levels, 1.0 / levels, to_guard);
                    distances.push(self.graph.add(Node::Select(is_there, distance, far)));
                }
            }
        }
        Some(self.graph.reduce(&distances, &|graph, left, right| graph.binary(Binary::Least, left, right)))
    }
}
