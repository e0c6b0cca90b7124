//! What a machine or a scenario did, in words.

use apolom_diag::{Diagnostic, Result, plural};
use apolom_oracle::{Kind, Outcome};
use apolom_spec::{Automaton, Move, Node, Program, Requirement};
use apolom_trace::Labels;

const UNCHECKED_END: &str = "the logged state is not checked where the machine ends, since `[*]` has no name; \
    to check it, lead to a state with a name";

/// The course that a machine or a scenario took.
#[derive(Default)]
pub(super) struct Course {
    pub finding: Option<String>,
    pub never_taken: Vec<String>,
    /// Why the run does not show how it ends.
    pub open_end: Option<String>,
    /// Some of the run was not judged.
    pub is_partial: bool,
    pub warning: Option<String>,
}

fn automaton_of<'a>(program: &'a Program, requirement: &Requirement) -> Option<&'a Automaton> {
    if let Node::Automaton(index, _) = program.graph.node(requirement.automaton?) {
        program.graph.automata.get(index as usize)
    } else {
        None
    }
}

/// Refuses what no verdict can be given on.
pub(super) fn check(program: &Program, requirement: &Requirement, outcome: &Outcome) -> Result<()> {
    let Some(automaton) = automaton_of(program, requirement) else { return Ok(()) };
    let place = format!("{}:{}", requirement.file, requirement.line);
    if outcome.was_merged && requirement.events.is_some() {
        return Diagnostic::error(format!(
            "`{}` reads its column of events with signals that are not in the same rows",
            requirement.id
        ))
        .in_file(place)
        .help("give every row a value in each of those columns, so that no event is lost or repeated")
        .into();
    }
    for (&code, instant) in &outcome.moves {
        if let (Move::Conflict(first, second), state) = automaton.decode(code) {
            let [first, second] = [first, second].map(|edge| &automaton.edges[edge].text);
            let cause = format!(
                "two guards of `{}` are true in `{}` at instant {instant}",
                requirement.id, automaton.states[state].name
            );
            return Diagnostic::error(format!("{cause}: `{first}` and `{second}`"))
                .in_file(place)
                .help("this is a fault in the oracle; make the guards exclude each other, or give one a priority")
                .into();
        }
    }
    Ok(())
}

impl Course {
    pub fn of(program: &Program, requirement: &Requirement, outcome: &Outcome, labels: &Labels) -> Self {
        let Some(automaton) = automaton_of(program, requirement) else { return Self::default() };
        let moves: Vec<_> = outcome.moves.keys().map(|&code| automaton.decode(code)).collect();
        let allowed = |state: usize| {
            let edges: Vec<_> =
                automaton.states[state].edges.iter().map(|&edge| automaton.edges[edge].text.as_str()).collect();
            if edges.is_empty() { "nothing more".into() } else { edges.join(", ") }
        };
        let first = outcome.tally(Kind::NonCritical).kept.first();
        let at = first.map(|own| format!(" at instant {}", own.first)).unwrap_or_default();
        let trouble = moves.iter().find_map(|&(action, state)| match action {
            Move::Overdue => Some(format!("no event had come in time{at}; allowed there: {}", allowed(state))),
            Move::Misfit(event) => {
                let logged = || {
                    let first = first?;
                    labels.text(*first.nearby.iter().find(|row| row.instant == first.first)?.values.first()?)
                };
                let name = Some(automaton.events[event].clone())
                    .filter(|name| !name.is_empty())
                    .or_else(logged)
                    .unwrap_or_default();
                Some(format!(
                    "event {}, `{name}`{at}, does not fit; allowed there: {}",
                    outcome.triggered,
                    allowed(state)
                ))
            }
            _ => None,
        });
        let divergence = || {
            Some(format!(
                "the first divergence is{at}, where it expects {}",
                requirement.main.parts[first?.failed.first()?.1?].0
            ))
        };
        let is_machine = automaton.events.is_empty();
        let open = match outcome.last_move.map(|code| automaton.decode(code).1) {
            None => Some("a condition was unknown, so the state is unknown from there on".into()),
            Some(state) if is_machine && automaton.states[state].is_final && moves.contains(&(Move::Stayed, state)) => {
                Some("the machine has ended and the log goes on, so the rest is not judged".into())
            }
            Some(_) if is_machine && outcome.undecided > 0 => {
                Some(format!("an expected or logged value is unknown at {}", plural(outcome.undecided, "instant")))
            }
            Some(state) => (!is_machine && !automaton.states[state].is_final)
                .then(|| format!("still open at the end; allowed next: {}", allowed(state))),
        };
        let taken: std::collections::HashSet<_> =
            moves.iter().filter_map(|own| if let Move::Took(edge) = own.0 { Some(edge) } else { None }).collect();
        let idle = automaton.edges.iter().enumerate().filter(|(edge, _)| is_machine && !taken.contains(edge));
        let has_ended = is_machine && moves.iter().any(|&(_, state)| automaton.states[state].is_final);
        Self {
            // After trouble, a scenario has no end to be open.
            open_end: open.clone().filter(|_| trouble.is_none()),
            warning: (has_ended && requirement.compares_state).then(|| UNCHECKED_END.into()),
            is_partial: open.is_some() || trouble.is_some(),
            finding: trouble.or_else(divergence).or(open),
            never_taken: idle.map(|(_, edge)| edge.text.clone()).collect(),
        }
    }
}
