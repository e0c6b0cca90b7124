//! Making an operand the kind that is needed, or saying why it cannot be.

use apolom_diag::Diagnostic;

use super::declarations::ALL_LABELS;
use super::{Checked, Checker};
use crate::checked::{Op, Operand, Type, ValueKind};
use crate::{Binary, Unary};

impl<'a> Checker<'a> {
    pub(super) fn type_of(&self, operand: Operand) -> &Type {
        &self.terms[operand.term].ty
    }

    pub(super) fn op_of(&self, operand: Operand) -> &Op {
        &self.terms[operand.term].op
    }

    /// Converts an operand to a number. Conditions count as 0 and 1, and labels as the numbers that enumerations give
    /// them.
    pub(super) fn number(&mut self, operand: Operand<'a>) -> Checked<Operand<'a>> {
        match self.type_of(operand).kind {
            ValueKind::Number | ValueKind::Unknown => Ok(operand),
            ValueKind::Condition(_) => self.add(Op::AsNumber, [operand], operand.place),
            ValueKind::Text => self.decoded(operand, ALL_LABELS),
        }
    }

    /// Converts both operands to numbers, and reports the errors of both.
    pub(super) fn two_numbers(&mut self, [left, right]: [Operand<'a>; 2]) -> Checked<[Operand<'a>; 2]> {
        let left = self.number(left);
        let right = self.number(right);
        Ok([left?, right?])
    }

    /// Converts an operand to what a log could hold: text stays text, and anything else becomes a number.
    pub(super) fn sample(&mut self, operand: Operand<'a>) -> Checked<Operand<'a>> {
        if self.type_of(operand).kind == ValueKind::Text { Ok(operand) } else { self.number(operand) }
    }

    /// Leaves both operands as they are if both may be text, and otherwise converts both to numbers.
    pub(super) fn of_same_kind(&mut self, operands: [Operand<'a>; 2]) -> Checked<[Operand<'a>; 2]> {
        if operands.iter().all(|&operand| matches!(self.type_of(operand).kind, ValueKind::Text | ValueKind::Unknown)) {
            return Ok(operands);
        }
        self.two_numbers(operands)
    }

    /// Text as the number that this table of labels gives it.
    pub(super) fn decoded(&mut self, text: Operand<'a>, table: usize) -> Checked<Operand<'a>> {
        let labels = &self.terms.tables[ALL_LABELS];
        if let Op::Text { code, .. } = *self.op_of(text)
            && !labels.has(code)
        {
            let problem = Diagnostic::error("text can only be compared, by `==` or `!=`, with a column of text");
            return self.fail(text.place, problem.help("a signal whose name has blanks goes in `backticks`"));
        }
        if labels.is_empty() {
            let problem = Diagnostic::error(format!("`{}` is text, and is used as a number", text.place.text()))
                .help("compare it with text in quotes, or give its labels numbers in an `enum`")
                .help("if its column should hold numbers, write NaN or nothing in place of text such as n/a");
            return self.fail(text.place, problem);
        }
        self.add(Op::Decode { table }, [text], text.place)
    }

    /// Converts an operand to one condition for each element. [`Self::condition`] gives a single one instead.
    pub(super) fn conditions(&mut self, operand: Operand<'a>) -> Checked<Operand<'a>> {
        let place = operand.place;
        if self.is_binding(operand) {
            return self.add(Op::Truth(true), [], place);
        }
        match self.type_of(operand).kind {
            ValueKind::Condition(_) => Ok(operand),
            ValueKind::Text => {
                let problem = Diagnostic::error("text is no condition");
                self.fail(place, problem.help("compare it with `==`; names with blanks go in `backticks`"))
            }
            ValueKind::Number | ValueKind::Unknown => {
                if matches!(self.op_of(operand), Op::Binary(Binary::Subtract | Binary::Divide) | Op::Unary(Unary::Abs))
                {
                    let message = "this is a number, so as a condition it means that it is not zero";
                    self.warn(place, message, "compare it, or look for a misplaced bracket");
                }
                self.add(Op::AsCondition, [operand], place)
            }
        }
    }

    fn is_binding(&self, operand: Operand) -> bool {
        let term = &self.terms[operand.term];
        if let Op::Scope(_) = term.op { self.is_binding(term.operands[0]) } else { term.op == Op::Bind }
    }

    /// Converts an operand to a single condition. A vector is wrapped in [`Op::Implied`], whose meaning depends on
    /// where it stands and is settled in `vectors`.
    pub(super) fn condition(&mut self, operand: Operand<'a>) -> Checked<Operand<'a>> {
        let conditions = self.conditions(operand)?;
        let ty = self.type_of(conditions);
        if let ValueKind::Condition(quantifier) = ty.kind
            && ty.shape.has_several()
        {
            return self.add(Op::Implied(quantifier), [conditions], operand.place);
        }
        Ok(conditions)
    }

    /// One number, and its value if that is constant.
    pub(super) fn scalar(&mut self, operand: Operand<'a>) -> Checked<(Operand<'a>, Option<f64>)> {
        let number = self.number(operand)?;
        let shape = &self.type_of(number).shape;
        if shape.has_several() {
            let problem = Diagnostic::error(format!("expected one number, but this has size {shape}"));
            return self.fail(operand.place, problem);
        }
        Ok((number, self.constant(number)?.map(|elements| elements[0])))
    }

    pub(super) fn whole_number(&mut self, operand: Operand<'a>, most: usize) -> Checked<usize> {
        let (_, constant) = self.scalar(operand)?;
        match constant {
            Some(value) if value.fract() == 0.0 && (1.0..=most as f64).contains(&value) => Ok(value as usize),
            _ => {
                let problem = Diagnostic::error(format!("expected a constant whole number from 1 to {most}"));
                self.fail(operand.place, problem.help("elements count from 1"))
            }
        }
    }
}
