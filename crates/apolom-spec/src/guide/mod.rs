//! What a search steers by: a second program, whose margins say how far a run is from each aim.
//!
//! Robustness would be a poor guide. It is flat under `==` and `Changes`, and a comparison of large numbers hides one of
//! small numbers. No verdict ever depends on this.

mod distance;
mod transitions;

use std::collections::BTreeMap;

use crate::{Binary, Bound, Graph, Id, Node, Program, Purpose, Requirement, Rule, Side, UNKNOWN, Unary};
use distance::Distances;

/// What a search wants of the requirement or cover with this id.
#[derive(Clone, Debug, PartialEq)]
pub enum Aim {
    Break(String),
    /// Hit the cover, or make the requirement's trigger true.
    Reach(String),
    /// Have the machine take the edge with this index.
    Take(String, usize),
}

/// What the runs have shown of the gap between the two sides of a comparison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub size: f64,
    /// The gap only moves in large jumps, so being near says little.
    pub is_discrete: bool,
}

/// By the number of the comparison's node.
pub type Scales = BTreeMap<u32, Scale>;

pub struct Guide {
    /// Its requirements only carry margins. Each aim has one, which is its distance from 0 to 1. Then each of the
    /// `comparisons` has two: minus its largest gap, and the smallest jump of its gap.
    pub program: Program,
    pub comparisons: Vec<u32>,
}

impl Aim {
    pub fn requirement(&self) -> &str {
        match self {
            Self::Break(id) | Self::Reach(id) | Self::Take(id, _) => id,
        }
    }
}

impl Program {
    /// `None` if an aim is for a requirement that the program lacks.
    pub fn guiding(&self, aims: &[Aim], scales: &Scales) -> Option<Guide> {
        let mut graph = self.graph.clone();
        let mut carriers = Vec::new();
        let mut comparisons = BTreeMap::new();
        for aim in aims {
            let requirement = self.requirements.iter().find(|requirement| requirement.id == aim.requirement())?;
            let mut distances = Distances::new(&mut graph, scales);
            let distance = distances.toward_aim(aim, requirement)?;
            for &comparison in &distances.comparisons {
                comparisons.entry(comparison).or_insert(requirement);
            }
            carriers.push(carrier(&mut graph, distance, requirement));
        }
        comparisons.retain(|&comparison, _| graph.free_scopes(comparison).is_empty());
        for (&comparison, requirement) in &comparisons {
            for probe in probes(&mut graph, comparison) {
                carriers.push(carrier(&mut graph, probe, requirement));
            }
        }
        let program = Self { graph, inputs: self.inputs.clone(), requirements: carriers, ..Self::default() };
        Some(Guide { program, comparisons: comparisons.keys().map(|id| id.0).collect() })
    }
}

impl Distances<'_> {
    fn toward_aim(&mut self, aim: &Aim, requirement: &Requirement) -> Option<Id> {
        Some(match aim {
            Aim::Break(_) => {
                let whole = requirement.main_and_constraints(self.graph);
                self.toward_truth(whole, false)
            }
            Aim::Reach(_) => {
                let mut wanted = requirement.trigger.unwrap_or(requirement.main.node);
                if requirement.purpose == Purpose::Cover {
                    wanted = self.graph.and(wanted, requirement.main.node);
                }
                self.toward_truth(wanted, true)
            }
            Aim::Take(_, edge) => self.toward_edge(requirement.automaton?, *edge)?,
        })
    }
}

/// A requirement that always holds and has this margin, at the instants of another.
fn carrier(graph: &mut Graph, margin: Id, like: &Requirement) -> Requirement {
    let always = graph.add(Node::Truth(true));
    Requirement {
        margin: Some((always, margin)),
        has_nan: graph.add(Node::Truth(false)),
        inputs: like.inputs.clone(),
        events: like.events,
        ..Requirement::with_main(Rule::main(String::new(), always, Vec::new()))
    }
}

fn probes(graph: &mut Graph, comparison: Id) -> [Id; 2] {
    let Node::Compare(_, left, right) = graph.node(comparison) else { unreachable!("only comparisons have gaps") };
    let gap = graph.binary(Binary::Subtract, right, left);
    let size = graph.add(Node::Unary(Unary::Abs, gap));
    let earlier = graph.add(Node::Shift(gap, Bound::Steps(-1), Side::Last));
    let change = graph.binary(Binary::Subtract, gap, earlier);
    let jump = graph.add(Node::Unary(Unary::Abs, change));
    let has_moved = graph.is_not_zero(change);
    let unknown = graph.number(UNKNOWN);
    [graph.add(Node::Unary(Unary::Negate, size)), graph.add(Node::Select(has_moved, jump, unknown))]
}
