//! Literals, operators and comparisons.

use apolom_diag::Diagnostic;

use super::{Checked, Checker, Reported, all_of};
use crate::checked::{Kind, MAX_ELEMENTS, Op, Operand, Quantifier, Unit};
use crate::syntax::{Expr, ExprKind, Infix, Place, Prefix, Relation};
use crate::{Binary, Unary};

impl<'a> Checker<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) -> Checked<Operand<'a>> {
        let place = self.frame.built_in_call.unwrap_or(&expr.place);
        self.count_step(place)?;
        match &expr.kind {
            ExprKind::Invalid => Err(Reported),
            ExprKind::Number(number) => self.add(Op::Number(*number), [], place),
            ExprKind::Seconds(seconds) => self.add(Op::Seconds(*seconds), [], place),
            ExprKind::Text(text) => self.text(text, place),
            ExprKind::Name(name) => self.named(name, place),
            ExprKind::Freeze(name, value) => self.freeze(name, value, place),
            ExprKind::Index(whole, indices) => {
                let parts = self.expressions([&**whole].into_iter().chain(indices))?;
                let indices = all_of(parts[1..].iter().map(|&index| self.whole_number(index, MAX_ELEMENTS)))?;
                self.add(Op::Element(indices), [parts[0]], place)
            }
            ExprKind::Matrix(rows) => {
                let items = self.expressions(rows.iter().flatten())?;
                let numbers = all_of(items.into_iter().map(|item| self.number(item)))?;
                self.add(Op::Matrix(rows.iter().map(Vec::len).collect()), numbers, place)
            }
            ExprKind::Call(name, arguments) => {
                let arguments = all_of(arguments.iter().map(|argument| self.scoped(argument)));
                self.call(name, arguments, place)
            }
            ExprKind::Prefix(prefix, operand) => {
                let operand = self.expression(operand)?;
                self.prefix(*prefix, operand, place)
            }
            ExprKind::Infix(infix, operands) => {
                let operands = self.expressions(&**operands)?;
                self.infix(*infix, [operands[0], operands[1]], place)
            }
            ExprKind::Comparisons(first, rest) => self.comparisons(first, rest, place),
            ExprKind::If(parts) => {
                let parts = self.expressions(&**parts)?;
                self.select(parts[0], [parts[1], parts[2]], place)
            }
        }
    }

    fn expressions(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Checked<Vec<Operand<'a>>> {
        all_of(exprs.into_iter().map(|expr| self.expression(expr)))
    }

    pub(super) fn text(&mut self, text: &str, place: &'a Place) -> Checked<Operand<'a>> {
        self.add(Op::Text { text: text.into(), code: self.signals.label(text, None) }, [], place)
    }

    fn prefix(&mut self, prefix: Prefix, operand: Operand<'a>, place: &'a Place) -> Checked<Operand<'a>> {
        match prefix {
            Prefix::Plus => Ok(Operand { place, ..operand }),
            Prefix::Minus => {
                let number = self.number(operand)?;
                self.add(Op::Unary(Unary::Negate), [number], place)
            }
            Prefix::Not => {
                if self.op_of(operand) == &Op::Compare(Relation::Equal) && self.type_of(operand).shape.has_several() {
                    let message = "under NOT this is asked of each element, so all of them must differ";
                    self.warn(place, message, "if one is enough, write `!=`; if not, write NOT any(...)");
                }
                let condition = self.condition(operand)?;
                self.add(Op::Not, [condition], place)
            }
        }
    }

    fn infix(&mut self, infix: Infix, operands: [Operand<'a>; 2], place: &'a Place) -> Checked<Operand<'a>> {
        let are_arrays = operands.iter().all(|&operand| self.type_of(operand).shape.has_several());
        match infix {
            Infix::Implies => self.connect(Op::Implies, operands, place),
            Infix::Or => self.connect(Op::Or, operands, place),
            Infix::And => self.connect(Op::And, operands, place),
            Infix::Add => self.arithmetic(Op::Binary(Binary::Add), operands, place),
            Infix::Subtract => self.arithmetic(Op::Binary(Binary::Subtract), operands, place),
            Infix::Times if are_arrays => self.arithmetic(Op::MatrixProduct, operands, place),
            Infix::Times | Infix::EachTimes => self.arithmetic(Op::Binary(Binary::Multiply), operands, place),
            Infix::Divide => self.arithmetic(Op::Binary(Binary::Divide), operands, place),
            Infix::Power => self.power(operands, place),
        }
    }

    fn connect(&mut self, op: Op, operands: [Operand<'a>; 2], place: &'a Place) -> Checked<Operand<'a>> {
        // A built-in such as `approx` answers for each element, as a comparison does.
        let keeps_elements = op == Op::And && self.frame.built_in_call.is_some();
        let [a, b] = operands.map(|operand| match self.type_of(operand).kind {
            Kind::Condition(Quantifier::All) if keeps_elements => Ok(operand),
            _ => self.condition(operand),
        });
        self.add(op, [a?, b?], place)
    }

    pub(super) fn arithmetic(&mut self, op: Op, operands: [Operand<'a>; 2], place: &'a Place) -> Checked<Operand<'a>> {
        let [a, b] = operands.map(|operand| self.number(operand));
        let [a, b] = [a?, b?];
        if matches!(op, Op::Binary(Binary::Add | Binary::Subtract | Binary::Min | Binary::Max)) {
            self.refuse_count_beside_time([a, b])?;
            self.warn_of_bare_seconds([a, b])?;
        }
        self.add(op, [a, b], place)
    }

    /// In `NowOn(A) >= 5s`, five instants would pass for five seconds.
    fn refuse_count_beside_time(&mut self, [a, b]: [Operand<'a>; 2]) -> Checked<()> {
        for (count, time) in [(a, b), (b, a)] {
            if self.terms[count.term].counts_instants && self.type_of(time).unit == Unit::TIME {
                let problem = Diagnostic::error(format!("this counts instants, and `{}` is a time", time.place.text()))
                    .help("to ask how long something holds, write Lasts(A, 5s) or Integral(A, 0s, 10s)")
                    .help("if the log has a fixed step, multiply the count by it, as in `n * 10ms`");
                return self.fail(count.place, problem);
            }
        }
        Ok(())
    }

    /// In `2s + 1`, the 1 looks like an instant and is a second.
    fn warn_of_bare_seconds(&mut self, [a, b]: [Operand<'a>; 2]) -> Checked<()> {
        for (time, bare) in [(a, b), (b, a)] {
            let is_mixed = self.type_of(time).unit == Unit::TIME && self.type_of(bare).unit == Unit::Plain;
            if !is_mixed || self.frame.built_in_call.is_some() || self.constant(time)?.is_none() {
                continue;
            }
            if self.constant(bare)?.is_some_and(|elements| elements.iter().any(|element| element.is_normal())) {
                self.warn(bare.place, "beside a time, this number is taken for seconds", "give it a unit, as in `1s`");
            }
        }
        Ok(())
    }

    pub(super) fn power(&mut self, operands: [Operand<'a>; 2], place: &'a Place) -> Checked<Operand<'a>> {
        let has_unit = self.type_of(operands[0]).unit != Unit::Plain;
        let exponent = match if has_unit { self.constant(operands[1])? } else { None }.as_deref() {
            Some(&[exponent]) => Some(exponent),
            _ => None,
        };
        self.arithmetic(Op::Power(exponent), operands, place)
    }

    fn comparisons(&mut self, first: &'a Expr, rest: &'a [(Relation, Expr)], place: &'a Place) -> Checked<Operand<'a>> {
        let exprs = || [first].into_iter().chain(rest.iter().map(|(_, expr)| expr));
        let operands = self.expressions(exprs())?;
        // A frozen value that is compared on the spot has been put to use.
        for expr in exprs() {
            if let ExprKind::Freeze(name, _) = &expr.kind {
                self.named(&name.text, place)?;
            }
        }
        if rest.len() > 1 && rest.iter().any(|(relation, _)| relation.is_equality()) {
            return self
                .fail(place, Diagnostic::error("`==` and `!=` cannot be chained").help("add parentheses, or AND"));
        }
        let mut chain = self.compare(rest[0].0, [operands[0], operands[1]], place)?;
        for (&pair, &(relation, _)) in operands.array_windows().zip(rest).skip(1) {
            let link = self.compare(relation, pair, place)?;
            chain = self.add(Op::And, [chain, link], place)?;
        }
        if rest.len() > 1 { self.add(Op::Whole, [chain], place) } else { Ok(chain) }
    }

    pub(super) fn compare(
        &mut self,
        relation: Relation,
        [a, b]: [Operand<'a>; 2],
        place: &'a Place,
    ) -> Checked<Operand<'a>> {
        let is_column_of_text =
            |operand| self.type_of(operand).kind == Kind::Text && !matches!(self.op_of(operand), Op::Text { .. });
        let operands = match (self.op_of(a), self.op_of(b)) {
            _ if !relation.is_equality() => {
                let [a, b] = [a, b].map(|operand| self.number(operand));
                [a?, b?]
            }
            // A label of another enumeration is not this value, even if it has the same number.
            (_, &Op::Variant { table, .. }) if is_column_of_text(a) => [self.decoded(a, table)?, b],
            (&Op::Variant { table, .. }, _) if is_column_of_text(b) => [a, self.decoded(b, table)?],
            _ => self.alike([a, b])?,
        };
        self.refuse_count_beside_time(operands)?;
        self.add(Op::Compare(relation), operands, place)
    }

    fn select(&mut self, test: Operand<'a>, branches: [Operand<'a>; 2], place: &'a Place) -> Checked<Operand<'a>> {
        let test = self.condition(test)?;
        let [yes, no] = if branches.iter().all(|&branch| self.type_of(branch).is_condition()) {
            [self.condition(branches[0])?, self.condition(branches[1])?]
        } else {
            self.warn_of_bare_seconds(branches)?;
            self.alike(branches)?
        };
        self.add(Op::Select, [test, yes, no], place)
    }
}
