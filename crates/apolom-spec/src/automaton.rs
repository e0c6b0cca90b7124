//! What machines and scenarios lower to: states, and edges that conditions take.

use crate::Bound;

#[derive(Clone, Debug, Default)]
pub struct Automaton {
    /// The first is the initial one.
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
    /// For a scenario: what each condition is called. Every one that holds is an event, and must take an edge.
    /// A machine has none, and takes at most one edge at an instant.
    pub events: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct State {
    pub name: String,
    /// The edges that leave it, in the order of their priority.
    pub edges: Vec<usize>,
    /// A scenario may end here.
    pub is_final: bool,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub text: String,
    pub condition: usize,
    pub to: usize,
    /// Among edges of a machine whose conditions hold, the lowest wins.
    pub priority: Option<u32>,
    /// How long after the last event it may still be taken.
    pub deadline: Option<Bound>,
}

/// What an automaton did at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Stayed,
    /// It has met one of the three troubles below, and does nothing more.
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
    /// that state, and troubles have the highest numbers.
    #[inline]
    pub fn encode(&self, action: Move, state: usize) -> f64 {
        let (edges, events) = (self.edges.len(), self.events.len());
        let kind = match action {
            Move::Stayed => 0,
            Move::Halted => 1,
            Move::Took(edge) => 2 + edge,
            Move::Overdue => 2 + edges,
            Move::Misfit(event) => 3 + edges + event,
            Move::Conflict(first, second) => 3 + edges + events + first * edges + second,
        };
        (kind * self.states.len() + state) as f64
    }

    pub fn decode(&self, code: u64) -> (Move, usize) {
        let (edges, events, kind) = (self.edges.len(), self.events.len(), code as usize / self.states.len());
        let action = match kind {
            0 => Move::Stayed,
            1 => Move::Halted,
            _ if kind < 2 + edges => Move::Took(kind - 2),
            _ if kind == 2 + edges => Move::Overdue,
            _ if kind < 3 + edges + events => Move::Misfit(kind - 3 - edges),
            _ => Move::Conflict((kind - 3 - edges - events) / edges, (kind - 3 - edges - events) % edges),
        };
        (action, code as usize % self.states.len())
    }
}

/// An automaton on its way along a run.
#[derive(Clone, Debug, Default)]
pub struct Walk {
    state: usize,
    is_halted: bool,
    /// A condition that mattered was unknown, so the state is too.
    is_lost: bool,
    /// The instant and time of the last event, or of the start.
    last: Option<(i64, f64)>,
    pending: Vec<usize>,
}

impl Walk {
    /// `level` gives each condition as 0 for false, 1 for unknown or 2 for true. Without `has_news`, all are false.
    #[inline]
    pub fn step(
        &mut self,
        automaton: &Automaton,
        now: (i64, f64),
        has_news: bool,
        level: impl Fn(usize) -> usize,
    ) -> f64 {
        let action = match automaton.events.len() {
            _ if self.is_lost => None,
            _ if self.is_halted => Some(Move::Halted),
            0 if !has_news => Some(Move::Stayed),
            0 => self.fire(automaton, level),
            events => self.consume(automaton, now, if has_news { events } else { 0 }, level),
        };
        self.is_lost = action.is_none();
        self.is_halted = !matches!(action, Some(Move::Stayed | Move::Took(_)));
        action.map_or(crate::UNKNOWN, |action| automaton.encode(action, self.state))
    }

    #[inline]
    fn fire(&mut self, automaton: &Automaton, level: impl Fn(usize) -> usize) -> Option<Move> {
        let mut chosen: Option<usize> = None;
        for &edge in &automaton.states[self.state].edges {
            let own = &automaton.edges[edge];
            if chosen.is_some_and(|first| automaton.edges[first].priority != own.priority) {
                break;
            }
            match (level(own.condition), chosen) {
                (0, _) => {}
                (1, _) => return None,
                (_, Some(first)) => return Some(Move::Conflict(first, edge)),
                (_, None) => chosen = Some(edge),
            }
        }
        self.state = chosen.map_or(self.state, |edge| automaton.edges[edge].to);
        Some(chosen.map_or(Move::Stayed, Move::Took))
    }

    /// Events of one instant are taken in an order that fits, the scenario's own first.
    #[inline]
    fn consume(
        &mut self,
        automaton: &Automaton,
        now: (i64, f64),
        events: usize,
        level: impl Fn(usize) -> usize,
    ) -> Option<Move> {
        self.pending.clear();
        for event in 0..events {
            match level(event) {
                0 => {}
                1 => return None,
                _ => self.pending.push(event),
            }
        }
        let mut action = Move::Stayed;
        loop {
            let (last, state) = (*self.last.get_or_insert(now), &automaton.states[self.state]);
            let is_in_time = |edge: &usize| match automaton.edges[*edge].deadline {
                Some(Bound::Steps(steps)) => now.0 - last.0 <= steps,
                Some(Bound::Seconds(seconds)) => now.1 - last.1 <= seconds.0 * (1.0 + 1e-9) + now.1.abs() * 1e-14,
                _ => true,
            };
            let Some(&first) = self.pending.first() else {
                return Some(if state.is_final || state.edges.iter().any(is_in_time) { action } else { Move::Overdue });
            };
            let Some(edge) = state
                .edges
                .iter()
                .copied()
                .filter(is_in_time)
                .find(|&edge| self.pending.contains(&automaton.edges[edge].condition))
            else {
                return Some(Move::Misfit(first));
            };
            self.pending.retain(|&event| event != automaton.edges[edge].condition);
            (self.state, self.last, action) = (automaton.edges[edge].to, Some(now), Move::Took(edge));
        }
    }
}
