//! How an automaton steps from one instant to the next.

use apolom_spec::{Automaton, Bound, Move, UNKNOWN};

use crate::instant::Instant;
use crate::level::{self, Level};
use crate::timeline::Timeline;

/// Which conditions may hold at an instant.
#[derive(Clone, Copy, Debug)]
pub enum Holding {
    Nothing,
    /// This one is true, and the others are false.
    Only(usize),
    /// Several, or one that is unknown.
    Unclear,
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
    /// The last event, or else the start. Deadlines count from it.
    last_event: Option<EventTime>,
    /// The events of this instant that are still to be taken. It is a field only to keep its allocation.
    pending: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
struct EventTime {
    instant: Instant,
    time: f64,
}

impl Walk {
    /// Advances by one instant, and returns the encoded move, or [`UNKNOWN`] once the state is lost. `level_of` gives
    /// each condition at this instant.
    #[inline]
    pub fn step(
        &mut self,
        automaton: &Automaton,
        now: Moment,
        holding: Holding,
        level_of: impl Fn(usize) -> Level,
    ) -> f64 {
        let is_machine = automaton.events.is_empty();
        let action = if self.is_lost {
            None
        } else if self.is_halted {
            Some(Move::Halted)
        } else if is_machine {
            match holding {
                Holding::Nothing => Some(Move::Stayed),
                Holding::Only(_) | Holding::Unclear => self.take_by_priority(automaton, level_of),
            }
        } else {
            match holding {
                Holding::Nothing => Some(self.wait(automaton, now)),
                // Deadlines are never negative, so none can have passed at the instant of an event.
                Holding::Only(event) => {
                    let edge = self.take_event(automaton, now, |awaited| awaited == event);
                    Some(edge.map_or(Move::Misfit(event), Move::Took))
                }
                Holding::Unclear => self.take_all_events(automaton, now, level_of),
            }
        };
        self.is_lost = action.is_none();
        self.is_halted = !matches!(action, Some(Move::Stayed | Move::Took(_)));
        action.map_or(UNKNOWN, |action| automaton.encode(action, self.state))
    }

    /// The encoded [`Move::Overdue`], if every event that could come next is overdue when the run ends at the time
    /// `end`.
    pub fn overdue_by(&self, automaton: &Automaton, timeline: &Timeline, end: f64) -> Option<f64> {
        if self.is_halted {
            return None;
        }
        let last_event = self.last_event?;
        let has_run_out = |&edge: &usize| {
            let Some(Bound::Seconds(limit)) = automaton.edges[edge].deadline else { return false };
            timeline.has_passed(last_event.time, limit.0, end)
        };
        let state = &automaton.states[self.state];
        let is_overdue = !state.is_final && state.edges.iter().all(has_run_out);
        is_overdue.then(|| automaton.encode(Move::Overdue, self.state))
    }

    /// The move of a machine. `None` if a condition that matters is unknown.
    #[inline]
    fn take_by_priority(&mut self, automaton: &Automaton, level_of: impl Fn(usize) -> Level) -> Option<Move> {
        let mut chosen: Option<usize> = None;
        for &edge in &automaton.states[self.state].edges {
            let candidate = &automaton.edges[edge];
            if chosen.is_some_and(|first| automaton.edges[first].priority != candidate.priority) {
                break;
            }
            match (level_of(candidate.condition), chosen) {
                (level::FALSE, _) => {}
                (level::UNKNOWN, _) => return None,
                (_, Some(first)) => return Some(Move::Conflict(first, edge)),
                (_, None) => chosen = Some(edge),
            }
        }
        let Some(edge) = chosen else { return Some(Move::Stayed) };
        self.state = automaton.edges[edge].to;
        Some(Move::Took(edge))
    }

    #[inline]
    fn is_in_time(&mut self, deadline: Option<Bound>, now: Moment) -> bool {
        let last_event = *self.last_event.get_or_insert(EventTime { instant: now.instant, time: now.time });
        match deadline {
            Some(Bound::Steps(steps)) => now.instant - last_event.instant <= steps,
            Some(Bound::Seconds(limit)) => {
                let waited = now.time - last_event.time;
                waited <= limit.0 || now.timeline.is_same_time(now.instant, waited, limit.0)
            }
            None | Some(Bound::Computed { .. } | Bound::RunStart | Bound::RunEnd) => true,
        }
    }

    #[inline]
    fn wait(&mut self, automaton: &Automaton, now: Moment) -> Move {
        let state = &automaton.states[self.state];
        let may_go_on = state.edges.iter().any(|&edge| self.is_in_time(automaton.edges[edge].deadline, now));
        if may_go_on || state.is_final { Move::Stayed } else { Move::Overdue }
    }

    /// Takes the first edge whose event has come in time, and returns that edge's index. `None` if there is no such
    /// edge.
    #[inline]
    fn take_event(&mut self, automaton: &Automaton, now: Moment, has_come: impl Fn(usize) -> bool) -> Option<usize> {
        let edge = automaton.states[self.state].edges.iter().copied().find(|&edge| {
            has_come(automaton.edges[edge].condition) && self.is_in_time(automaton.edges[edge].deadline, now)
        })?;
        self.state = automaton.edges[edge].to;
        self.last_event = Some(EventTime { instant: now.instant, time: now.time });
        Some(edge)
    }

    /// Takes all the events of one instant, each time by the first of the state's edges that fits one of them. `None`
    /// if any event is unknown.
    fn take_all_events(
        &mut self,
        automaton: &Automaton,
        now: Moment,
        level_of: impl Fn(usize) -> Level,
    ) -> Option<Move> {
        let events = 0..automaton.events.len();
        let mut pending = std::mem::take(&mut self.pending);
        if events.clone().any(|event| level_of(event) == level::UNKNOWN) {
            return None;
        }
        pending.extend(events.filter(|&event| level_of(event) == level::TRUE));
        let mut action = Move::Stayed;
        while let Some(&first) = pending.first() {
            let Some(edge) = self.take_event(automaton, now, |event| pending.contains(&event)) else {
                return Some(Move::Misfit(first));
            };
            pending.retain(|&event| event != automaton.edges[edge].condition);
            action = Move::Took(edge);
        }
        self.pending = pending;
        Some(action)
    }
}
