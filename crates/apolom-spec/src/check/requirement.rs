//! Requirements and test purposes.

use std::collections::BTreeSet;

use apolom_diag::Diagnostic;

use super::declarations::ALL_LABELS;
use super::{Checked, Checker, Reported, Uses, all_of};
use crate::Spurious;
use crate::checked::{Body, Kind, Op, Pairing, Requirement, Rule, Rules, TermId};
use crate::syntax::{self, Expr, ExprKind, Infix, Item, ItemKind};

impl<'a> Checker<'a> {
    pub(super) fn requirement(&mut self, id: &str, item: &'a Item) -> Checked<Requirement<'a>> {
        self.uses = Uses::default();
        let body = match &item.kind {
            ItemKind::Requirement(clauses) => Body::Rules(self.rules(clauses)?),
            ItemKind::Cover(expr) => Body::Cover(self.rule("main".into(), "", expr)?),
            ItemKind::Machine(machine) => Body::Machine(self.machine(&item.name.place, machine)?),
            ItemKind::Scenario(scenario) => Body::Scenario(self.scenario(&item.name.place, scenario)?),
            _ => return Err(Reported),
        };
        let Uses { signals, counted } = std::mem::take(&mut self.uses);
        let enumerated = self.enumerated_signals(body.conditions());
        Ok(Requirement { id: id.into(), item, body, signals, enumerated, counted })
    }

    fn rule(&mut self, name: String, description: &'a str, expr: &'a Expr) -> Checked<Rule<'a>> {
        let written = self.scoped(expr)?;
        Ok(Rule { name, description, condition: self.as_rule(written)? })
    }

    fn named_rules(&mut self, role: &str, rules: &'a [syntax::Rule]) -> Checked<Vec<Rule<'a>>> {
        all_of(rules.iter().zip(1..).map(|(rule, number)| {
            let name = rule.name.as_ref().map_or(number.to_string(), |name| name.text.clone());
            self.rule(format!("{role} {name}"), &rule.description, &rule.expr)
        }))
    }

    fn rules(&mut self, clauses: &'a syntax::Clauses) -> Checked<Rules<'a>> {
        let asks_for_pairs = clauses.is_successive || clauses.spurious != Spurious::Ignore;
        let pairing = clauses.matching.as_ref().filter(|_| asks_for_pairs).map(|place| Pairing {
            is_successive: clauses.is_successive,
            spurious: clauses.spurious,
            place,
        });
        let main = clauses.main.as_ref().ok_or(Reported).and_then(|main| self.main_rule(main, pairing.is_some()));
        let constraints = self.named_rules("constraint", &clauses.constraints);
        let safeguards = self.named_rules("safeguard", &clauses.safeguards);
        Ok(Rules { main: main?, constraints: constraints?, safeguards: safeguards?, pairing })
    }

    fn main_rule(&mut self, main: &'a syntax::Rule, is_paired: bool) -> Checked<Rule<'a>> {
        let written = self.scoped(&main.expr)?;
        let conditions = self.elements_of_rule(written)?;
        if is_paired && self.type_of(conditions).shape.has_several() {
            let problem =
                Diagnostic::error("`assume` and `spurious` pair one response, and this has one for each element");
            return self.fail(written.place, problem.help("put any(...) or all(...) round the condition under NOT"));
        }
        if let ExprKind::Call(name, arguments) = &main.expr.kind
            && name.text.eq_ignore_ascii_case("Always")
            && let [Expr { kind: ExprKind::Infix(Infix::Implies, _), .. }] = arguments[..]
        {
            let message = "inside Always, a trigger that never comes is not reported as vacuous";
            self.warn(&name.place, message, "leave it out: a requirement is judged at every instant");
        }
        Ok(Rule { name: "main".into(), description: &main.description, condition: self.all_elements(conditions)? })
    }

    /// The text signals that may hold only the labels of enumerations. One that is merely compared with their values
    /// may hold any, if the same requirement also compares it with text in quotes.
    fn enumerated_signals(&self, conditions: Vec<TermId>) -> BTreeSet<usize> {
        let mut as_numbers = Vec::new();
        let mut as_values = Vec::new();
        let mut as_free_text = Vec::new();
        for id in self.terms.below(conditions, |_| true) {
            let term = &self.terms[id];
            let operands = term.operands.iter().map(|operand| operand.term);
            let has_quotes = operands.clone().any(|operand| matches!(self.terms[operand].op, Op::Text { .. }));
            match term.op {
                Op::Decode { table: ALL_LABELS } => as_numbers.extend(operands),
                Op::Decode { .. } => as_values.extend(operands),
                Op::Compare(_) if has_quotes => as_free_text.extend(operands),
                _ => {}
            }
        }
        let [as_numbers, as_values, as_free_text] =
            [as_numbers, as_values, as_free_text].map(|texts| self.text_signals_in(texts));
        &as_numbers | &(&as_values - &as_free_text)
    }

    fn text_signals_in(&self, texts: Vec<TermId>) -> BTreeSet<usize> {
        let terms = self.terms.below(texts, |term| term.ty.kind == Kind::Text);
        let signal = |id: TermId| match self.terms[id].op {
            Op::Signal(signal) if self.terms[id].ty.kind == Kind::Text => Some(signal),
            _ => None,
        };
        terms.into_iter().filter_map(signal).collect()
    }
}
