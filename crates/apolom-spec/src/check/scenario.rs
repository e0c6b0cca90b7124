//! A scenario: its events, their deadlines, and the scenarios that it calls.

use std::collections::HashMap;
use std::rc::Rc;

use apolom_diag::Diagnostic;

use super::declarations::{Definition, Namespace, module_of};
use super::{Checked, Checker};
use crate::checked::{Event, Op, Operand, Scenario, Step, Unit};
use crate::syntax::{self, Expr, ExprKind, Item, ItemKind, Name, Place};
use crate::{Bound, Real};

const MAX_CALLS: usize = 50;

/// What the steps of one scenario share.
struct Outline<'a> {
    column: Option<Operand<'a>>,
    events: Vec<Event>,
    /// The steps of each scenario that has been called, by its path and the depth of the call.
    called: HashMap<(String, usize), Rc<[Step]>>,
    depth: usize,
}

impl<'a> Checker<'a> {
    pub(super) fn scenario(&mut self, place: &Place, scenario: &'a syntax::Scenario) -> Checked<Scenario> {
        let column = scenario.events.as_ref().map(|column| self.scoped(column)).transpose()?;
        if column.is_some_and(|column| !self.is_column(column)) {
            return self.fail(place, Diagnostic::error("`events` must name a text column of the log"));
        }
        let mut outline = Outline { column, events: Vec::new(), called: HashMap::new(), depth: 0 };
        let steps = self.steps(&scenario.steps, &mut outline)?;
        Ok(Scenario {
            column: column.map(|column| column.term),
            ignores_others: scenario.ignores_others,
            events: outline.events,
            steps,
        })
    }

    fn is_column(&self, operand: Operand) -> bool {
        match self.op_of(operand) {
            Op::Element(_) => self.is_column(self.terms[operand.term].operands[0]),
            op => matches!(op, Op::Signal(_)),
        }
    }

    fn steps(&mut self, steps: &'a [syntax::Step], outline: &mut Outline<'a>) -> Checked<Rc<[Step]>> {
        steps.iter().map(|step| self.step(step, outline)).collect()
    }

    fn step(&mut self, step: &'a syntax::Step, outline: &mut Outline<'a>) -> Checked<Step> {
        Ok(match step {
            syntax::Step::Event(event, deadline) => {
                let event = self.event(event, deadline.as_ref(), outline.column)?;
                outline.events.push(event);
                Step::Event(outline.events.len() - 1)
            }
            syntax::Step::Choice(choices) => {
                Step::Choice(choices.iter().map(|choice| self.steps(choice, outline)).collect::<Checked<_>>()?)
            }
            &syntax::Step::Loop(least, most, ref body) => Step::Loop { least, most, body: self.steps(body, outline)? },
            syntax::Step::Call(name) => Step::Choice(vec![self.called(name, outline)?]),
        })
    }

    fn called(&mut self, name: &Name, outline: &mut Outline<'a>) -> Checked<Rc<[Step]>> {
        let found = self.definition(Namespace::Requirement, &name.text);
        let Some((path, Definition::Item(Item { kind: ItemKind::Scenario(called), .. }))) = found else {
            let problem = Diagnostic::error(format!("there is no scenario or fragment `{}`", name.text));
            return self.fail(&name.place, problem.help("define it, or import its file"));
        };
        if outline.depth == MAX_CALLS {
            let problem =
                Diagnostic::error(format!("`{}` calls itself, or calls nest over {MAX_CALLS} deep", name.text));
            return self.fail(&name.place, problem.help("use `loop` to repeat"));
        }
        let key = (path, outline.depth);
        if let Some(steps) = outline.called.get(&key) {
            return Ok(steps.clone());
        }
        let outer = std::mem::replace(&mut self.frame.module, module_of(&key.0).into());
        outline.depth += 1;
        let steps = self.steps(&called.steps, outline)?;
        outline.depth -= 1;
        self.frame.module = outer;
        outline.called.insert(key, steps.clone());
        Ok(steps)
    }

    fn event(&mut self, event: &'a Expr, deadline: Option<&'a Expr>, column: Option<Operand<'a>>) -> Checked<Event> {
        let (name, condition) = match (&event.kind, column) {
            (ExprKind::Text(text), Some(column)) => {
                let label = self.text(text, &event.place)?;
                (text.clone(), self.equals([column, label], None)?)
            }
            (ExprKind::Text(_), None) => {
                let problem = Diagnostic::error("this event is text, and the scenario names no column");
                return self.fail(&event.place, problem.help("add `events: COLUMN`"));
            }
            _ => {
                let written = self.scoped(event)?;
                (event.place.text(), self.as_rule(written)?.term)
            }
        };
        let deadline = deadline.map(|deadline| self.deadline(deadline)).transpose()?;
        Ok(Event { name, condition, deadline })
    }

    fn deadline(&mut self, expr: &'a Expr) -> Checked<Bound> {
        let written = self.scoped(expr)?;
        let (number, constant) = self.scalar(written)?;
        let in_seconds = self.is_in_seconds(number)? || self.type_of(number).unit == Unit::Unknown;
        let bound = match constant.filter(|&limit| limit >= 0.0 && limit.is_finite()) {
            Some(limit) if in_seconds => Bound::Seconds(Real(limit)),
            Some(limit) if limit.fract() == 0.0 => Bound::Steps(limit as i64),
            _ => {
                let problem = Diagnostic::error("a deadline is a constant time, or a whole number of instants");
                return self.fail(&expr.place, problem.help("write `within 2s`"));
            }
        };
        self.note_counted(bound);
        Ok(bound)
    }
}
