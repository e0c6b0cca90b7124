//! The functions of numbers, vectors and matrices.

use apolom_diag::Diagnostic;

use super::{Checked, Checker};
use crate::Binary;
use crate::built_in::{BuiltIn, Function};
use crate::checked::{Fold, MAX_ELEMENTS, MAX_SIDE, Op, Operand, Quantifier};
use crate::syntax::Place;

impl<'a> Checker<'a> {
    pub(super) fn function(
        &mut self,
        function: &BuiltIn<Function>,
        arguments: &[Operand<'a>],
        place: &'a Place,
    ) -> Checked<Operand<'a>> {
        match (function.kind, arguments) {
            (Function::Unary(function), &[x]) => {
                let number = self.number(x)?;
                self.add(Op::Unary(function), [number], place)
            }
            (Function::Atan2, &[y, x]) => self.arithmetic(Op::Binary(Binary::Atan2), [y, x], place),
            (Function::Mod, &[dividend, divisor]) => {
                self.arithmetic(Op::Binary(Binary::Modulo), [dividend, divisor], place)
            }
            (Function::Pow, &[base, exponent]) => self.power([base, exponent], place),
            (Function::IsNan, &[x]) => {
                let sample = self.sample(x)?;
                self.add(Op::IsNan, [sample], place)
            }
            (Function::Min, [_]) => self.fold(Fold::Min, arguments, place),
            (Function::Max, [_]) => self.fold(Fold::Max, arguments, place),
            (Function::Min, [first, rest @ ..]) => self.pairwise(Binary::Min, *first, rest, place),
            (Function::Max, [first, rest @ ..]) => self.pairwise(Binary::Max, *first, rest, place),
            (Function::Sum, [_, ..]) => self.fold(Fold::Sum, arguments, place),
            (Function::Mean, [_, ..]) => self.fold(Fold::Mean, arguments, place),
            (Function::Median, [_, ..]) => self.median(arguments, place),
            (Function::All, &[conditions]) => self.quantify(Quantifier::All, conditions, place),
            (Function::Any, &[conditions]) => self.quantify(Quantifier::Any, conditions, place),
            (Function::Transpose, &[x]) => {
                let sample = self.sample(x)?;
                self.add(Op::Transpose, [sample], place)
            }
            (Function::Eye, &[side]) => {
                let side = self.whole_number(side, MAX_SIDE)?;
                self.add(Op::Identity(side), [], place)
            }
            (Function::Reshape, &[x, rows, columns]) => {
                let sample = self.sample(x)?;
                let rows = self.whole_number(rows, MAX_ELEMENTS)?;
                let columns = self.whole_number(columns, MAX_ELEMENTS)?;
                self.add(Op::Reshape { rows, columns }, [sample], place)
            }
            (
                Function::Unary(_)
                | Function::Atan2
                | Function::Mod
                | Function::Pow
                | Function::IsNan
                | Function::Min
                | Function::Max
                | Function::Median
                | Function::Sum
                | Function::Mean
                | Function::All
                | Function::Any
                | Function::Transpose
                | Function::Eye
                | Function::Reshape,
                _,
            ) => self.wrong_argument_count(function, arguments.len(), place),
        }
    }

    fn fold(&mut self, fold: Fold, arguments: &[Operand<'a>], place: &'a Place) -> Checked<Operand<'a>> {
        let numbers = self.check_each(arguments.iter().copied(), Self::number)?;
        self.add(Op::Fold(fold), numbers, place)
    }

    fn median(&mut self, arguments: &[Operand<'a>], place: &'a Place) -> Checked<Operand<'a>> {
        let count: usize = arguments.iter().map(|&argument| self.type_of(argument).shape.elements()).sum();
        if count > MAX_SIDE {
            return self.fail(place, Diagnostic::error(format!("median takes at most {MAX_SIDE} numbers")));
        }
        self.fold(Fold::Median, arguments, place)
    }

    fn pairwise(
        &mut self,
        function: Binary,
        first: Operand<'a>,
        rest: &[Operand<'a>],
        place: &'a Place,
    ) -> Checked<Operand<'a>> {
        let mut result = first;
        for &next in rest {
            result = self.arithmetic(Op::Binary(function), [result, next], place)?;
        }
        Ok(result)
    }

    fn quantify(&mut self, quantifier: Quantifier, operand: Operand<'a>, place: &'a Place) -> Checked<Operand<'a>> {
        let conditions = self.conditions(operand)?;
        let elementwise = self.for_each_element(conditions, quantifier)?;
        self.add(Op::Quantify(quantifier), [elementwise], place)
    }
}
