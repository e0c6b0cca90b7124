//! A state machine: its states, its guards, and what it expects of the logs.

use std::collections::HashMap;

use apolom_diag::Diagnostic;

use super::declarations::Namespace;
use super::{Checked, Checker};
use crate::automaton::{Edge, State};
use crate::checked::{Expectation, Machine, Occasion, Op, Operand, TermId, ValueKind};
use crate::syntax::{self, Effect, Expr, Invariant, Name, Place, Relation};
use crate::{Automaton, Binary, Unary};

const MAX_TRANSITIONS: usize = 5000;

impl<'a> Checker<'a> {
    pub(super) fn machine(&mut self, place: &Place, machine: &'a syntax::Machine) -> Checked<Machine> {
        let initial = initial_state(machine).or_else(|problem| self.fail(place, problem))?;
        let (automaton, states) = self.automaton(initial, machine)?;
        let step = match &machine.step {
            Some(step) => Some(self.guard(step)?),
            None => None,
        };
        let mut guards = Vec::new();
        for transition in &machine.transitions {
            let mut conditions = self.check_each(&transition.guards, Self::guard)?;
            conditions.extend(step);
            guards.push(conditions);
        }
        let mut expectations = self.expected_in_states(machine, &automaton, &states)?;
        expectations.extend(self.expected_on_edges(machine)?);
        Ok(Machine { automaton, guards, expectations, compares_state: machine.state.is_some() })
    }

    fn guard(&mut self, expr: &'a Expr) -> Checked<TermId> {
        let written = self.scoped(expr)?;
        Ok(self.as_trigger(written)?.term)
    }

    /// Builds the automaton, and also returns the name of each state, in the order of its states.
    fn automaton(&mut self, initial: &'a Name, machine: &'a syntax::Machine) -> Checked<(Automaton, Vec<&'a Name>)> {
        let transitions = &machine.transitions;
        let mut names = Vec::new();
        let mut numbers = HashMap::new();
        for name in [initial].into_iter().chain(transitions.iter().map(|transition| &transition.to)) {
            if !numbers.contains_key(name.text.as_str()) {
                numbers.insert(name.text.as_str(), names.len());
                names.push(name);
            }
        }
        let sources = transitions.iter().map(|transition| &transition.from);
        let mut mentioned = sources.chain(machine.invariants.iter().map(|invariant| &invariant.state));
        if let Some(name) = mentioned.find(|name| !numbers.contains_key(name.text.as_str())) {
            let problem = Diagnostic::error(format!("no transition leads to the state `{}`", name.text));
            return self.fail(&name.place, problem.suggest(&name.text, numbers.keys().copied()));
        }
        let states = names.iter().map(|name| State { name: name.text.clone(), ..State::default() }).collect();
        let mut automaton = Automaton { states, ..Automaton::default() };
        for (edge, transition) in transitions.iter().enumerate() {
            let to = numbers[transition.to.text.as_str()];
            let from = numbers[transition.from.text.as_str()];
            automaton.states[to].is_final |= transition.is_final;
            automaton.states[from].edges.push(edge);
            let text = transition.place.text();
            automaton.edges.push(Edge { text, condition: edge, to, priority: transition.priority, deadline: None });
        }
        for state in &mut automaton.states {
            state.edges.sort_by_key(|&edge| transitions[edge].priority);
        }
        Ok((automaton, names))
    }

    fn expected_in_states(
        &mut self,
        machine: &'a syntax::Machine,
        automaton: &Automaton,
        states: &[&'a Name],
    ) -> Checked<Vec<Expectation>> {
        let logged = self.scoped_if_given(machine.state.as_ref())?;
        let mut expectations = Vec::new();
        for (number, name) in states.iter().enumerate() {
            let occasion = Occasion::InState(number);
            if let Some(logged) = logged
                && !automaton.states[number].is_final
            {
                let value = self.value_of_state(name, logged)?;
                let condition = self.equals([logged, value], None)?;
                expectations.push(Expectation { occasion, condition, text: format!("the state `{}`", name.text) });
            }
            for Invariant { condition, .. } in
                machine.invariants.iter().filter(|invariant| invariant.state.text == name.text)
            {
                let written = self.scoped(condition)?;
                let text = format!("{} in `{}`", condition.place.text(), name.text);
                expectations.push(Expectation { occasion, condition: self.as_rule(written)?.term, text });
            }
        }
        Ok(expectations)
    }

    fn expected_on_edges(&mut self, machine: &'a syntax::Machine) -> Checked<Vec<Expectation>> {
        let mut tolerance = None;
        if let Some(written) = self.scoped_if_given(machine.tolerance.as_ref())? {
            let (number, _) = self.scalar(written)?;
            tolerance = Some(number);
        }
        let mut expectations = Vec::new();
        for (edge, transition) in machine.transitions.iter().enumerate() {
            for Effect { output, value } in &transition.effects {
                let operands = [self.scoped(output)?, self.scoped(value)?];
                let effect = format!("{} = {}", output.place.text(), value.place.text());
                expectations.push(Expectation {
                    occasion: Occasion::OnEdge(edge),
                    condition: self.equals(operands, tolerance)?,
                    text: format!("{effect} on `{} -> {}`", transition.from.text, transition.to.text),
                });
            }
        }
        Ok(expectations)
    }

    /// The value that the logs have for a state: the enumeration value or constant of that name, or else the name as
    /// text.
    fn value_of_state(&mut self, state: &'a Name, logged: Operand) -> Checked<Operand<'a>> {
        if self.definition(Namespace::Value, &state.text).is_some() {
            return self.named(&state.text, &state.place);
        }
        if !matches!(self.type_of(logged).kind, ValueKind::Text | ValueKind::Unknown) {
            let problem = Diagnostic::error(format!("the logged state is a number, and `{}` has none", state.text));
            return self.fail(&state.place, problem.help(format!("add `enum State {{ {} = 0, ... }}`", state.text)));
        }
        self.text(&state.text, &state.place)
    }

    /// The condition that two operands are equal, to within `tolerance` if that is given and neither is text.
    pub(super) fn equals(&mut self, operands: [Operand<'a>; 2], tolerance: Option<Operand<'a>>) -> Checked<TermId> {
        let place = operands[0].place;
        let has_text = operands.iter().any(|&operand| self.type_of(operand).kind == ValueKind::Text);
        let comparison = match tolerance {
            Some(tolerance) if !has_text => {
                let difference = self.arithmetic(Op::Binary(Binary::Subtract), operands, place)?;
                let distance = self.add(Op::Unary(Unary::Abs), [difference], place)?;
                self.compare(Relation::AtMost, [distance, tolerance], place)?
            }
            Some(_) | None => self.compare(Relation::Equal, operands, place)?,
        };
        Ok(self.as_rule(comparison)?.term)
    }
}

/// The name of the initial state. Also refuses a machine that has too many transitions, or could not judge anything.
fn initial_state(machine: &syntax::Machine) -> Result<&Name, Diagnostic> {
    let refuse = |cause: &str, cure: &str| Err(Diagnostic::error(format!("the machine {cause}")).help(cure));
    let Some(initial) = &machine.initial else {
        return refuse("has no initial state", "add `initial NAME`, or `[*] --> NAME` to its diagram");
    };
    if !(1..=MAX_TRANSITIONS).contains(&machine.transitions.len()) {
        return refuse(
            &format!("must have from 1 to {MAX_TRANSITIONS} transitions"),
            "write them as `a -> b when GUARD`",
        );
    }
    let has_effects = machine.transitions.iter().any(|transition| !transition.effects.is_empty());
    if machine.state.is_none() && machine.invariants.is_empty() && !has_effects {
        return refuse("expects nothing of the logs", "add `state: SIGNAL`, or effects with `do`");
    }
    Ok(initial)
}
