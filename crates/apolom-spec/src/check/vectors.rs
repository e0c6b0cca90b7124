//! What a condition on a vector means where one condition is needed.
//!
//! As it stands, it must hold of every element. Under a NOT that would let one good element excuse the others, so
//! there the rule is asked of each element in turn. Only the count of NOTs above a comparison matters, and so De
//! Morgan's laws hold. This can be settled only for a whole rule, since a definition may be used on either side of a NOT.

use std::collections::HashMap;

use apolom_diag::Diagnostic;

use super::{Checked, Checker, all_of};
use crate::checked::{Op, Operand, Quantifier, TermId};

pub type Memo = HashMap<(TermId, Reading), Checked<TermId>>;

/// How an [`Op::Implied`] is read at some place in a rule.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    /// Under an even count of NOTs it stays, and under an odd count it gives way to its elements.
    /// `is_test` says that a condition may help the rule by being false, as in a count.
    Rule { is_denied: bool, is_test: bool },
    /// It gives way to its elements. The quantifier applies to them in the end, if that can be said.
    Elements(Option<Quantifier>),
    /// On the left of `->`, or in a guard: it stays, whatever the NOTs.
    Trigger,
    /// In a frozen value or a distance, whose size must not change.
    Fixed { is_denied: bool },
}

/// How an operand bears on its term.
#[derive(Clone, Copy)]
enum Role {
    /// The truer it is, the truer the term.
    Supports,
    Opposes,
    Trigger,
    /// It may work either way.
    Test,
    Fixed,
}

impl Reading {
    const RULE: Self = Self::Rule { is_denied: false, is_test: false };

    fn of_operand(self, role: Role) -> Self {
        match (self, role) {
            (Self::Trigger, _) | (_, Role::Supports) => self,
            (Self::Rule { is_denied, is_test }, Role::Opposes) => Self::Rule { is_denied: !is_denied, is_test },
            (Self::Rule { .. } | Self::Fixed { .. }, Role::Trigger) => Self::Trigger,
            (Self::Rule { is_denied: false, .. }, Role::Test) => Self::Rule { is_denied: false, is_test: true },
            (Self::Rule { is_denied: true, .. } | Self::Elements(_), Role::Test) => Self::Elements(None),
            (Self::Rule { is_denied, .. }, Role::Fixed) => Self::Fixed { is_denied },
            (Self::Elements(quantifier), Role::Opposes | Role::Trigger) => {
                Self::Elements(quantifier.map(Quantifier::dual))
            }
            (Self::Elements(_), Role::Fixed) => Self::Fixed { is_denied: true },
            (Self::Fixed { is_denied }, Role::Opposes) => Self::Fixed { is_denied: !is_denied },
            (Self::Fixed { .. }, Role::Test | Role::Fixed) => self,
        }
    }

    /// What stands for the elements of a vector that cannot be paired with those of another.
    fn quantifier(self) -> Option<Quantifier> {
        match self {
            Self::Rule { is_denied: false, is_test: false } => Some(Quantifier::All),
            Self::Rule { is_denied: true, is_test: false } => Some(Quantifier::Any),
            Self::Elements(quantifier) => quantifier,
            Self::Rule { is_test: true, .. } | Self::Trigger | Self::Fixed { .. } => None,
        }
    }
}

fn role(op: &Op, position: usize, is_condition: bool) -> Role {
    match (op, position) {
        (Op::Not, _) => Role::Opposes,
        (Op::Implies, 0) => Role::Trigger,
        (Op::Bind | Op::Frozen(_), _)
        | (Op::Shift(_) | Op::Over(..) | Op::Exists(_) | Op::Lasting(_) | Op::NowOnTimes | Op::Count(_), 1..)
        | (Op::ShiftOr(_) | Op::Until(_) | Op::Since(_) | Op::UntilAfter(_), 2..) => Role::Fixed,
        (Op::Select, 0) | (Op::Starts | Op::Ends, _) => Role::Test,
        (Op::Compare(_) | Op::IsNan | Op::AsCondition, _) => Role::Test,
        _ if is_condition => Role::Supports,
        _ => Role::Test,
    }
}

impl<'a> Checker<'a> {
    /// The conditions of a rule, which must all hold.
    pub(super) fn elements_of_rule(&mut self, written: Operand<'a>) -> Checked<Operand<'a>> {
        let condition = self.condition(written)?;
        self.read(condition, Reading::RULE)
    }

    /// A rule as one condition.
    pub(super) fn as_rule(&mut self, written: Operand<'a>) -> Checked<Operand<'a>> {
        let conditions = self.elements_of_rule(written)?;
        self.all_elements(conditions)
    }

    pub(super) fn as_trigger(&mut self, written: Operand<'a>) -> Checked<Operand<'a>> {
        let condition = self.condition(written)?;
        self.read(condition, Reading::Trigger)
    }

    /// The argument of `all` or `any`.
    pub(super) fn for_each_element(&mut self, conditions: Operand<'a>, quantifier: Quantifier) -> Checked<Operand<'a>> {
        self.read(conditions, Reading::Elements(Some(quantifier)))
    }

    /// As far inside as it can go, so that a report still has the trigger and the conjuncts of the rule.
    pub(super) fn all_elements(&mut self, conditions: Operand<'a>) -> Checked<Operand<'a>> {
        let term = self.terms[conditions.term].clone();
        if !term.ty.shape.has_several() {
            return Ok(conditions);
        }
        let distributes = match term.op {
            Op::Implies => !self.type_of(term.operands[0]).shape.has_several(),
            Op::And | Op::Scope(_) | Op::Whole => true,
            _ => false,
        };
        if !distributes {
            return self.add(Op::Quantify(Quantifier::All), [conditions], conditions.place);
        }
        self.count_step(conditions.place)?;
        let operands = all_of(term.operands.into_iter().map(|operand| self.all_elements(operand)))?;
        self.add(term.op, operands, conditions.place)
    }

    fn read(&mut self, operand: Operand<'a>, reading: Reading) -> Checked<Operand<'a>> {
        if !self.terms[operand.term].has_implied {
            return Ok(operand);
        }
        let key = (operand.term, reading);
        if !self.readings.contains_key(&key) {
            let result = self.read_anew(operand, reading).map(|result| result.term);
            self.readings.insert(key, result);
        }
        self.readings[&key].map(|term| Operand { term, ..operand })
    }

    fn read_anew(&mut self, whole: Operand<'a>, reading: Reading) -> Checked<Operand<'a>> {
        let term = self.terms[whole.term].clone();
        if let Op::Implied(quantifier) = term.op {
            return self.read_implied(quantifier, term.operands[0], reading);
        }
        let readings: Vec<_> = (0..term.operands.len())
            .map(|position| reading.of_operand(role(&term.op, position, term.ty.is_condition())))
            .collect();
        let mut operands =
            all_of(term.operands.iter().zip(&readings).map(|(&operand, &reading)| self.read(operand, reading)))?;
        if term.ty.is_condition() && !self.can_be_paired(&operands) {
            for (operand, reading) in operands.iter_mut().zip(readings) {
                if let Some(quantifier) = reading.quantifier().filter(|_| self.type_of(*operand).is_condition()) {
                    *operand = self.add(Op::Quantify(quantifier), [*operand], operand.place)?;
                }
            }
        }
        self.add(term.op, operands, whole.place)
    }

    fn can_be_paired(&self, operands: &[Operand]) -> bool {
        let shapes = || operands.iter().map(|&operand| &self.type_of(operand).shape);
        shapes().all(|first| shapes().all(|second| first.shared_with(second).is_some()))
    }

    fn read_implied(
        &mut self,
        quantifier: Quantifier,
        conditions: Operand<'a>,
        reading: Reading,
    ) -> Checked<Operand<'a>> {
        const SAY_WHICH: &str = "write any(...) or all(...) to say which is meant";
        let place = conditions.place;
        let conditions = self.read(conditions, reading)?;
        match (reading, quantifier) {
            (Reading::Elements(_), _) | (Reading::Rule { is_denied: true, .. }, Quantifier::All) => {
                return Ok(conditions);
            }
            // `!=` speaks of the vectors as wholes.
            (_, Quantifier::Any) | (Reading::Rule { is_test: false, .. }, _) => {}
            (Reading::Fixed { is_denied: true }, Quantifier::All) => {
                let problem =
                    Diagnostic::error("this condition on a vector could be meant of every element, or of any");
                return self.fail(place, problem.help(SAY_WHICH));
            }
            (Reading::Rule { .. } | Reading::Trigger | Reading::Fixed { .. }, Quantifier::All) => {
                self.warn(place, "this condition on a vector is true only where it holds of every element", SAY_WHICH);
            }
        }
        self.add(Op::Quantify(quantifier), [conditions], place)
    }
}
