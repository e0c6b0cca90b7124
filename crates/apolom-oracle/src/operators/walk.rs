//! How an automaton steps from one instant to the next.

use apolom_spec::{Automaton, Bound, Move, UNKNOWN};

use crate::buffer::Instant;
use crate::timeline::Timeline;

/// Which conditions may hold at an instant.
#[derive(Clone, Copy, Debug)]
pub enum News {
    Nothing,
    /// This one is true, and the others are false.
    Only(usize),
    /// Several, or one that is unknown.
    Other,
}

/// The instant that a walk has got to.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub instant: Instant,
    /// Zero unless some deadline is in seconds.
    pub time: f64,
    pub timeline: &'a Timeline,
}

/// An automaton on its way along a run.
#[derive(Clone, Debug, Default)]
pub struct Walk {
    state: usize,
    is_halted: bool,
    /// A condition that mattered was unknown, so the state is too.
    is_lost: bool,
    /// The instant and time of the last event, or of the start.
    last: Option<(Instant, f64)>,
    pending: Vec<usize>,
}

impl Walk {
    /// `level` gives each condition as 0 for false, 1 for unknown or 2 for true.
    #[inline]
    pub fn step(&mut self, automaton: &Automaton, now: Moment, news: News, level: impl Fn(usize) -> usize) -> f64 {
        let action = match (automaton.events.is_empty(), news) {
            _ if self.is_lost => None,
            _ if self.is_halted => Some(Move::Halted),
            (true, News::Nothing) => Some(Move::Stayed),
            (true, _) => self.fire(automaton, level),
            (false, News::Nothing) => Some(self.wait(automaton, now)),
            // Deadlines are never negative, so none can have passed at the instant of an event.
            (false, News::Only(event)) => {
                Some(self.take(automaton, now, |own| own == event).map_or(Move::Misfit(event), Move::Took))
            }
            (false, News::Other) => self.take_all(automaton, now, level),
        };
        self.is_lost = action.is_none();
        self.is_halted = !matches!(action, Some(Move::Stayed | Move::Took(_)));
        action.map_or(UNKNOWN, |action| automaton.encode(action, self.state))
    }

    /// The code of the trouble, if every event that could come next is overdue when the run ends at the time `end`.
    pub fn overdue_by(&self, automaton: &Automaton, timeline: &Timeline, end: f64) -> Option<f64> {
        let (_, last_time) = self.last.filter(|_| !self.is_halted)?;
        let has_run_out = |&edge: &usize| match automaton.edges[edge].deadline {
            Some(Bound::Seconds(limit)) => timeline.has_passed(last_time, limit.0, end),
            _ => false,
        };
        let state = &automaton.states[self.state];
        (!state.is_final && state.edges.iter().all(has_run_out)).then(|| automaton.encode(Move::Overdue, self.state))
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

    #[inline]
    fn is_in_time(&mut self, deadline: Option<Bound>, now: Moment) -> bool {
        let (last_instant, last_time) = *self.last.get_or_insert((now.instant, now.time));
        match deadline {
            Some(Bound::Steps(steps)) => now.instant - last_instant <= steps,
            Some(Bound::Seconds(limit)) => {
                let waited = now.time - last_time;
                waited <= limit.0 || now.timeline.is_same_time(now.instant, waited, limit.0)
            }
            _ => true,
        }
    }

    #[inline]
    fn wait(&mut self, automaton: &Automaton, now: Moment) -> Move {
        let state = &automaton.states[self.state];
        let may_go_on = state.edges.iter().any(|&edge| self.is_in_time(automaton.edges[edge].deadline, now));
        if may_go_on || state.is_final { Move::Stayed } else { Move::Overdue }
    }

    /// Takes the first edge whose event has come in time.
    #[inline]
    fn take(&mut self, automaton: &Automaton, now: Moment, has_come: impl Fn(usize) -> bool) -> Option<usize> {
        let edge = automaton.states[self.state].edges.iter().copied().find(|&edge| {
            has_come(automaton.edges[edge].condition) && self.is_in_time(automaton.edges[edge].deadline, now)
        })?;
        self.state = automaton.edges[edge].to;
        self.last = Some((now.instant, now.time));
        Some(edge)
    }

    /// Events of one instant are taken in an order that fits, the scenario's own first.
    fn take_all(&mut self, automaton: &Automaton, now: Moment, level: impl Fn(usize) -> usize) -> Option<Move> {
        let (events, mut pending) = (0..automaton.events.len(), std::mem::take(&mut self.pending));
        if events.clone().any(|event| level(event) == 1) {
            return None;
        }
        pending.extend(events.filter(|&event| level(event) == 2));
        let mut action = Move::Stayed;
        while let Some(&first) = pending.first() {
            let Some(edge) = self.take(automaton, now, |event| pending.contains(&event)) else {
                return Some(Move::Misfit(first));
            };
            pending.retain(|&event| event != automaton.edges[edge].condition);
            action = Move::Took(edge);
        }
        self.pending = pending;
        Some(action)
    }
}
