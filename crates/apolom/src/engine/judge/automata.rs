//! What a machine or a scenario did, in words.

use std::collections::HashSet;

use apolom_diag::{Diagnostic, Result, plural};
use apolom_oracle::{Interval, Kind, Outcome};
use apolom_spec::{Automaton, Move, Node, Program, Requirement};
use apolom_trace::Labels;

const UNCHECKED_END: &str = "the logged state is not checked where the machine ends, since `[*]` has no name; \
    to check it, lead to a state with a name";

/// What the report says of a machine or a scenario. It is empty for any other requirement.
#[derive(Default)]
pub(super) struct AutomatonSummary {
    pub finding: Option<String>,
    pub never_taken: Vec<String>,
    /// Why the run does not show how the machine or scenario ends, if it does not.
    pub open_end: Option<String>,
    /// Some of the run was not judged.
    pub is_partial: bool,
    pub warning: Option<String>,
}

fn automaton_of<'a>(program: &'a Program, requirement: &Requirement) -> Option<&'a Automaton> {
    let Node::Automaton(index, _) = program.graph.node(requirement.automaton?) else { return None };
    program.graph.automata.get(index as usize)
}

/// Refuses a run of an automaton that can have no verdict: its events were merged with other rows, or two guards held
/// at once.
pub(super) fn check(program: &Program, requirement: &Requirement, outcome: &Outcome) -> Result<()> {
    let Some(automaton) = automaton_of(program, requirement) else { return Ok(()) };
    let id = &requirement.id;
    let place = format!("{}:{}", requirement.file, requirement.line);
    if outcome.was_merged && requirement.events.is_some() {
        let message = format!("`{id}` reads its column of events with signals that are not in the same rows");
        return Diagnostic::error(message)
            .in_file(place)
            .help("give every row a value in each of those columns, so that no event is lost or repeated")
            .into();
    }
    for (&code, instant) in &outcome.moves {
        if let (Move::Conflict(first, second), state) = automaton.decode(code) {
            let state_name = &automaton.states[state].name;
            let first_guard = &automaton.edges[first].text;
            let second_guard = &automaton.edges[second].text;
            let cause = format!("two guards of `{id}` are true in `{state_name}` at instant {instant}");
            return Diagnostic::error(format!("{cause}: `{first_guard}` and `{second_guard}`"))
                .in_file(place)
                .help("this is a fault in the oracle; make the guards exclude each other, or give one a priority")
                .into();
        }
    }
    Ok(())
}

impl AutomatonSummary {
    pub fn of(program: &Program, requirement: &Requirement, outcome: &Outcome, labels: &Labels) -> Self {
        let Some(automaton) = automaton_of(program, requirement) else { return Self::default() };
        let moves = outcome.moves.keys().map(|&code| automaton.decode(code)).collect();
        let run = AutomatonRun { automaton, outcome, moves };
        let event_failure = run.event_failure(labels);
        let why_open = run.why_open();
        let has_unchecked_end = requirement.compares_state && run.has_machine_ended();
        Self {
            // A scenario stops at a failure, so its end is not open.
            open_end: if event_failure.is_some() { None } else { why_open.clone() },
            warning: has_unchecked_end.then(|| UNCHECKED_END.into()),
            is_partial: why_open.is_some() || event_failure.is_some(),
            finding: event_failure.or_else(|| run.first_divergence(requirement)).or(why_open),
            never_taken: run.transitions_never_taken(),
        }
    }
}

/// An automaton, with what it did on the logs.
struct AutomatonRun<'a> {
    automaton: &'a Automaton,
    outcome: &'a Outcome,
    /// Each move that it made at least once, with the state that it was in afterwards.
    moves: Vec<(Move, usize)>,
}

impl AutomatonRun<'_> {
    /// Whether the automaton is a machine, and not a scenario.
    fn is_machine(&self) -> bool {
        self.automaton.events.is_empty()
    }

    fn is_final(&self, state: usize) -> bool {
        self.automaton.states[state].is_final
    }

    fn has_machine_ended(&self) -> bool {
        self.is_machine() && self.moves.iter().any(|&(_, state)| self.is_final(state))
    }

    fn first_violation(&self) -> Option<&Interval> {
        self.outcome.tally(Kind::NonCritical).kept.first()
    }

    /// The place of the first violation, such as ` at instant 7`. Empty if no violation was kept.
    fn at_first_violation(&self) -> String {
        self.first_violation().map(|violation| format!(" at instant {}", violation.first)).unwrap_or_default()
    }

    fn allowed_in(&self, state: usize) -> String {
        let edges = &self.automaton.states[state].edges;
        let texts: Vec<_> = edges.iter().map(|&edge| self.automaton.edges[edge].text.as_str()).collect();
        if texts.is_empty() { "nothing more".into() } else { texts.join(", ") }
    }

    /// For a scenario: the event that came too late, or did not fit.
    fn event_failure(&self, labels: &Labels) -> Option<String> {
        let when = self.at_first_violation();
        for &(action, state) in &self.moves {
            let failure = match action {
                Move::Overdue => format!("no event had come in time{when}"),
                Move::Misfit(event) => {
                    let name = self.event_name(event, labels).unwrap_or_default();
                    format!("event {}, `{name}`{when}, does not fit", self.outcome.triggered)
                }
                Move::Stayed | Move::Halted | Move::Took(_) | Move::Conflict(..) => continue,
            };
            return Some(format!("{failure}; allowed there: {}", self.allowed_in(state)));
        }
        None
    }

    /// The name of an event. If the scenario has none for it, the text that was logged at the first violation.
    fn event_name(&self, event: usize, labels: &Labels) -> Option<String> {
        let name = &self.automaton.events[event];
        if !name.is_empty() {
            return Some(name.clone());
        }
        let violation = self.first_violation()?;
        let sample = violation.nearby.iter().find(|sample| sample.instant == violation.first)?;
        labels.text(*sample.values.first()?)
    }

    fn first_divergence(&self, requirement: &Requirement) -> Option<String> {
        let &(_, failed_part) = self.first_violation()?.failed.first()?;
        let (expected, _) = &requirement.main.parts[failed_part?];
        Some(format!("the first divergence is{}, where it expects {expected}", self.at_first_violation()))
    }

    /// Why the run does not show how the machine or scenario ends, if it does not.
    fn why_open(&self) -> Option<String> {
        let Some(last_move) = self.outcome.last_move else {
            return Some("a condition was unknown, so the state is unknown from there on".into());
        };
        let (_, last_state) = self.automaton.decode(last_move);
        if self.is_machine() {
            self.why_machine_is_open(last_state)
        } else if self.is_final(last_state) {
            None
        } else {
            Some(format!("still open at the end; allowed next: {}", self.allowed_in(last_state)))
        }
    }

    fn why_machine_is_open(&self, last_state: usize) -> Option<String> {
        if self.is_final(last_state) && self.moves.contains(&(Move::Stayed, last_state)) {
            return Some("the machine has ended and the log goes on, so the rest is not judged".into());
        }
        let undecided = self.outcome.undecided;
        (undecided > 0).then(|| format!("an expected or logged value is unknown at {}", plural(undecided, "instant")))
    }

    fn transitions_never_taken(&self) -> Vec<String> {
        if !self.is_machine() {
            return Vec::new();
        }
        let mut taken = HashSet::new();
        for &(action, _) in &self.moves {
            if let Move::Took(edge) = action {
                taken.insert(edge);
            }
        }
        let edges = self.automaton.edges.iter().enumerate();
        edges.filter(|(index, _)| !taken.contains(index)).map(|(_, edge)| edge.text.clone()).collect()
    }
}
