//! A scenario as a deterministic automaton over its events.

use apolom_diag::Diagnostic;

use super::event_paths::{EventPaths, WrittenEvent};
use super::{Lowered, Lowerer};
use crate::automaton::Edge;
use crate::checked::{Scenario, Terms};
use crate::{Automaton, Comparison, Graph, Id, Move, Requirement, Rule};

/// The events of a scenario's automaton.
#[derive(Default)]
struct Events {
    names: Vec<String>,
    conditions: Vec<Id>,
}

impl Events {
    /// The number of the event with this condition, which is added if it is new.
    fn number_of(&mut self, name: &str, condition: Id) -> usize {
        if let Some(known) = self.conditions.iter().position(|&known| known == condition) {
            return known;
        }
        self.push(name, condition);
        self.conditions.len() - 1
    }

    fn push(&mut self, name: &str, condition: Id) {
        self.names.push(name.into());
        self.conditions.push(condition);
    }
}

/// Finds an edge with a deadline that can only be the scenario's first event, so that no event starts its clock.
fn deadline_that_only_opens(automaton: &Automaton) -> Option<&Edge> {
    let (opening, later) = automaton.edges.split_at(automaton.states[0].edges.len());
    let comes_again =
        |edge: &Edge| later.iter().any(|other| other.condition == edge.condition && other.deadline == edge.deadline);
    let is_reopened = automaton.edges.iter().any(|edge| edge.to == 0);
    if is_reopened {
        return None;
    }
    opening.iter().find(|edge| edge.deadline.is_some() && !comes_again(edge))
}

impl Lowerer {
    pub(super) fn scenario(&mut self, terms: &Terms, scenario: &Scenario) -> Lowered<Requirement> {
        let mut events = Events::default();
        let mut written_events = Vec::new();
        for written in &scenario.events {
            let condition = self.guarded_condition(terms, written.condition)?;
            let event = events.number_of(&written.name, condition);
            written_events.push(WrittenEvent { event, deadline: written.deadline });
        }
        let paths = EventPaths::of(&scenario.steps, written_events)?;
        if !paths.has_events() {
            return Err(Diagnostic::error("the scenario has no event").help("list the events in their order"));
        }
        let quoted: Vec<_> = events.names.iter().map(|name| format!("`{name}`")).collect();
        let column = match scenario.column {
            Some(column) => Some(self.node(terms, column)?),
            None => None,
        };
        if !scenario.ignores_others
            && let Some(column) = column
            && let Some(is_other) = self.other_text(column, &events.conditions)
        {
            // All other text is one more event, with no name. No edge takes it, so it fails the scenario.
            events.push("", is_other);
        }
        let automaton = paths.determinise(events.names)?;
        if column.is_some()
            && let Some(edge) = deadline_that_only_opens(&automaton)
        {
            let message = format!("no event comes before {}, so that deadline counts from nothing", edge.text);
            let help = "begin with the event that starts the clock, or make this a `fragment`";
            return Err(Diagnostic::error(message).help(help));
        }
        let moves = self.graph.automaton(automaton.clone(), &events.conditions);
        let has_not_failed = self.graph.against(Comparison::Less, moves, automaton.encode(Move::Overdue, 0));
        let text = format!("a scenario over {}", quoted.join(", "));
        Ok(Requirement {
            trigger: Some(self.graph.is_moving(moves, &automaton)),
            automaton: Some(moves),
            events: column.and_then(|column| self.graph.input(column)),
            ..Requirement::with_main(Rule::main(text, has_not_failed, Vec::new()))
        })
    }

    /// A node that is true where the column holds text that no event names. `None` if no event reads the column.
    fn other_text(&mut self, column: Id, conditions: &[Id]) -> Option<Id> {
        let reads_column = |&node: &Id| self.graph.needed_by([node]).contains(&column);
        let named: Vec<_> = conditions.iter().copied().filter(reads_column).collect();
        if named.is_empty() {
            return None;
        }
        let is_named = self.graph.reduce(&named, &Graph::or);
        Some(self.graph.not(is_named))
    }
}
