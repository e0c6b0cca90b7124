//! What machines and scenarios lower to: states, and edges that conditions take.

use crate::Bound;

#[derive(Clone, Debug, Default)]
pub struct Automaton {
    /// The first is the initial one.
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
    /// The name of each of a scenario's conditions. Every condition that holds is an event, and must take an edge.
    /// Empty for a machine, which takes at most one edge at an instant.
    pub events: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct State {
    pub name: String,
    /// The edges that leave this state, as indices into [`Automaton::edges`], in the order of their priority.
    pub edges: Vec<usize>,
    /// A scenario may end here, and a machine has ended here.
    pub is_final: bool,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub text: String,
    /// An index into the list of conditions of the automaton's node.
    pub condition: usize,
    pub to: usize,
    /// Among edges of a machine whose conditions hold, the lowest wins.
    pub priority: Priority,
    /// How long after the last event this edge may still be taken. `None` if there is no limit.
    pub deadline: Option<Bound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Given(u32),
    Usual,
    /// The guard is `else`.
    Last,
}

/// What an automaton did at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Stayed,
    /// The automaton has stopped, after an earlier `Overdue`, `Misfit` or `Conflict`.
    Halted,
    Took(usize),
    /// No event came in time.
    Overdue,
    /// No edge takes this event now.
    Misfit(usize),
    /// Both edges could be taken.
    Conflict(usize, usize),
}

impl Automaton {
    /// One number for a move and the state that it leaves the automaton in. The remainder by the count of states is
    /// that state, and the failures, from `Overdue` on, have the highest numbers.
    #[inline]
    pub fn encode(&self, action: Move, state: usize) -> f64 {
        let edges = self.edges.len();
        let events = self.events.len();
        let move_number = match action {
            Move::Stayed => 0,
            Move::Halted => 1,
            Move::Took(edge) => 2 + edge,
            Move::Overdue => 2 + edges,
            Move::Misfit(event) => 3 + edges + event,
            Move::Conflict(first, second) => 3 + edges + events + first * edges + second,
        };
        (move_number * self.states.len() + state) as i64 as f64
    }

    /// The move and the state that [`Self::encode`] made this code from.
    pub fn decode(&self, code: u64) -> (Move, usize) {
        let edges = self.edges.len();
        let overdue = 2 + edges;
        let first_misfit = overdue + 1;
        let first_conflict = first_misfit + self.events.len();
        let move_number = code as usize / self.states.len();
        let action = match move_number {
            0 => Move::Stayed,
            1 => Move::Halted,
            _ if move_number < overdue => Move::Took(move_number - 2),
            _ if move_number == overdue => Move::Overdue,
            _ if move_number < first_conflict => Move::Misfit(move_number - first_misfit),
            _ => {
                let pair = move_number - first_conflict;
                Move::Conflict(pair / edges, pair % edges)
            }
        };
        (action, code as usize % self.states.len())
    }
}
