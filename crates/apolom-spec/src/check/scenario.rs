//! A scenario: its events, their deadlines, and the scenarios that it calls.

use std::collections::HashMap;
use std::rc::Rc;

use apolom_diag::Diagnostic;

use super::declarations::{Definition, Namespace, module_of};
use super::{Checked, Checker};
use crate::checked::{Event, Op, Operand, Scenario, Step, TermId, Unit};
use crate::syntax::{self, Expr, ExprKind, Item, ItemKind, Name, Place};
use crate::{Bound, Real};

const MAX_CALLS: usize = 50;

/// What the steps of one scenario share.
struct ScenarioContext<'a> {
    column: Option<Operand<'a>>,
    events: Vec<Event>,
    /// The steps of each scenario that has been called, by its path and the depth of the call.
    called: HashMap<(String, usize), Rc<[Step]>>,
    call_depth: usize,
}

impl<'a> Checker<'a> {
    pub(super) fn scenario(&mut self, place: &Place, scenario: &'a syntax::Scenario) -> Checked<Scenario> {
        let column = self.scoped_if_given(scenario.events.as_ref())?;
        if column.is_some_and(|column| !self.is_column(column)) {
            return self.fail(place, Diagnostic::error("`events` must name a text column of the log"));
        }
        let mut context = ScenarioContext { column, events: Vec::new(), called: HashMap::new(), call_depth: 0 };
        let steps = self.steps(&scenario.steps, &mut context)?;
        Ok(Scenario {
            column: column.map(|column| column.term),
            ignores_others: scenario.ignores_others,
            events: context.events,
            steps,
        })
    }

    fn is_column(&self, operand: Operand) -> bool {
        let term = &self.terms[operand.term];
        if let Op::Element(_) = term.op { self.is_column(term.operands[0]) } else { matches!(term.op, Op::Signal(_)) }
    }

    fn steps(&mut self, steps: &'a [syntax::Step], context: &mut ScenarioContext<'a>) -> Checked<Rc<[Step]>> {
        let mut checked = Vec::new();
        for step in steps {
            checked.push(self.step(step, context)?);
        }
        Ok(checked.into())
    }

    fn step(&mut self, step: &'a syntax::Step, context: &mut ScenarioContext<'a>) -> Checked<Step> {
        Ok(match step {
            syntax::Step::Event { event, deadline } => {
                let event = self.event(event, deadline.as_ref(), context.column)?;
                context.events.push(event);
                Step::Event(context.events.len() - 1)
            }
            syntax::Step::Choice(choices) => {
                let mut checked = Vec::new();
                for choice in choices {
                    checked.push(self.steps(choice, context)?);
                }
                Step::Choice(checked)
            }
            syntax::Step::Loop(repetitions, body) => Step::Loop(*repetitions, self.steps(body, context)?),
            syntax::Step::Call(name) => Step::Choice(vec![self.called_steps(name, context)?]),
        })
    }

    fn called_steps(&mut self, name: &Name, context: &mut ScenarioContext<'a>) -> Checked<Rc<[Step]>> {
        let found = self.definition(Namespace::Requirement, &name.text);
        let Some((path, Definition::Item(Item { kind: ItemKind::Scenario(called), .. }))) = found else {
            let problem = Diagnostic::error(format!("there is no scenario or fragment `{}`", name.text));
            return self.fail(&name.place, problem.help("define it, or import its file"));
        };
        if context.call_depth == MAX_CALLS {
            let problem =
                Diagnostic::error(format!("`{}` calls itself, or calls nest over {MAX_CALLS} deep", name.text));
            return self.fail(&name.place, problem.help("use `loop` to repeat"));
        }
        let key = (path.clone(), context.call_depth);
        if let Some(steps) = context.called.get(&key) {
            return Ok(steps.clone());
        }
        let outer = std::mem::replace(&mut self.frame.module, module_of(&path).into());
        context.call_depth += 1;
        let steps = self.steps(&called.steps, context)?;
        context.call_depth -= 1;
        self.frame.module = outer;
        context.called.insert(key, steps.clone());
        Ok(steps)
    }

    fn event(&mut self, event: &'a Expr, deadline: Option<&'a Expr>, column: Option<Operand<'a>>) -> Checked<Event> {
        let name;
        let condition;
        if let ExprKind::Text(text) = &event.kind {
            name = text.clone();
            condition = self.column_holds(column, text, &event.place)?;
        } else {
            let written = self.scoped(event)?;
            name = event.place.text();
            condition = self.as_rule(written)?.term;
        }
        let deadline = match deadline {
            Some(deadline) => Some(self.deadline(deadline)?),
            None => None,
        };
        Ok(Event { name, condition, deadline })
    }

    fn column_holds(&mut self, column: Option<Operand<'a>>, text: &str, place: &'a Place) -> Checked<TermId> {
        let Some(column) = column else {
            let problem = Diagnostic::error("this event is text, and the scenario names no column");
            return self.fail(place, problem.help("add `events: COLUMN`"));
        };
        let label = self.text(text, place)?;
        self.equals([column, label], None)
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
