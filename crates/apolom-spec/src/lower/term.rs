//! One term, over the nodes of its operands.

use super::{Elements, Lowerer};
use crate::checked::{Kind, Op, Quantifier, Term, Terms};
use crate::rewrite::Memo;
use crate::syntax::Relation;
use crate::{Binary, Comparison, Graph, Id, Node, Real};

impl Lowerer {
    pub(super) fn term(&mut self, terms: &Terms, term: &Term, operands: &[Elements]) -> Vec<Id> {
        match term.op {
            Op::Number(value) | Op::Seconds(value) | Op::Variant { value, .. } | Op::Text { code: value, .. } => {
                vec![self.graph.number(value)]
            }
            // Any number will do to check the rest.
            Op::Unset => vec![self.graph.number(1.0)],
            Op::Truth(truth) => vec![self.graph.add(Node::Truth(truth))],
            Op::Signal(signal) => self.signal(terms, signal).to_vec(),
            Op::Instant => vec![self.graph.add(Node::Instant)],
            Op::Instants => vec![self.graph.add(Node::Instants)],
            Op::Clock => vec![self.graph.add(Node::Clock)],
            Op::AtStart => vec![self.graph.add(Node::AtStart)],
            Op::AtEnd => vec![self.graph.add(Node::AtEnd)],

            Op::AsNumber => self.zip(operands, |lowerer, row| lowerer.graph.level(row[0], 0.0, 1.0)),
            Op::AsCondition => self.zip(operands, |lowerer, row| lowerer.graph.is_not_zero(row[0])),
            Op::Decode { table } => self.zip(operands, |lowerer, row| match lowerer.graph.constant(row[0]) {
                Some(code) => lowerer.graph.number(terms.tables[table].decode(code)),
                None => lowerer.graph.add(Node::Decode(table as u32, row[0])),
            }),

            Op::Unary(function) => self.zip_nodes(operands, |row| Node::Unary(function, row[0])),
            Op::Binary(function) => self.zip_nodes(operands, |row| Node::Binary(function, row[0], row[1])),
            Op::Power(_) => self.zip_nodes(operands, |row| Node::Binary(Binary::Power, row[0], row[1])),
            Op::MatrixProduct => self.product(terms, term, operands),
            Op::Fold(fold) => vec![self.fold(fold, &operands.concat())],
            Op::IsNan => self.zip_nodes(operands, |row| Node::IsNan(row[0])),
            Op::Compare(relation) => self.compare(terms, term, relation, operands),
            Op::Not => self.zip_nodes(operands, |row| Node::Not(row[0])),
            Op::And => self.zip_nodes(operands, |row| Node::And(row[0], row[1])),
            Op::Or => self.zip_nodes(operands, |row| Node::Or(row[0], row[1])),
            Op::Implies => self.zip(operands, |lowerer, row| lowerer.graph.implies(row[0], row[1])),
            Op::Select if term.ty.is_condition() => self.zip(operands, |lowerer, row| {
                let when_true = lowerer.graph.implies(row[0], row[1]);
                let when_false = lowerer.graph.or(row[0], row[2]);
                lowerer.graph.and(when_true, when_false)
            }),
            Op::Select => self.zip_nodes(operands, |row| Node::Select(row[0], row[1], row[2])),
            Op::Quantify(quantifier) | Op::Implied(quantifier) => {
                let join = if quantifier == Quantifier::All { Graph::and } else { Graph::or };
                vec![self.graph.reduce(&operands[0], &join)]
            }

            Op::Element(ref indices) => vec![self.element(terms, term, indices, &operands[0])],
            Op::Matrix(ref rows) => self.matrix(term, rows, operands),
            Op::Transpose => super::maths::transposed(&terms[term.operands[0].term].ty.shape, &operands[0]),
            Op::Identity(side) => {
                (0..side * side).map(|at| self.graph.number(f64::from(at % (side + 1) == 0))).collect()
            }

            Op::Shift(by) => self.zip(operands, |lowerer, row| lowerer.shift(by, row)),
            Op::ShiftOr(by) => self.zip(operands, |lowerer, row| lowerer.shift_or(by, row)),
            Op::ValueWhen => self.zip_nodes(operands, |row| Node::Latch(row[0], row[1])),
            Op::Over(summary, span) => self.zip(operands, |lowerer, row| lowerer.over(summary, span, row)),
            Op::Exists(span) => self.zip(operands, |lowerer, row| lowerer.exists(span, row)),
            Op::Lasting(span) => self.zip(operands, |lowerer, row| lowerer.lasting(span, row)),
            Op::Until(span) => self.zip(operands, |lowerer, row| lowerer.until(span, row)),
            Op::Since(span) => self.zip(operands, |lowerer, row| lowerer.since(span, row)),
            Op::Unless => self.zip(operands, |lowerer, row| lowerer.unless(row[0], row[1])),
            Op::UntilAfter(offset) => self.zip(operands, |lowerer, row| lowerer.until_after(offset, row)),
            Op::Starts => self.zip(operands, |lowerer, row| lowerer.starts(row[0])),
            Op::Ends => self.zip(operands, |lowerer, row| lowerer.ends(row[0])),
            Op::NowOn | Op::NowOnTimes | Op::Count(_) => self.zip(operands, |lowerer, row| {
                let [least, most] = lowerer.count(&term.op, row);
                lowerer.graph.binary(Binary::Same, least, most)
            }),

            Op::Reshape { .. } | Op::Bind | Op::Whole => operands[0].to_vec(),
            Op::Frozen(scope) => self.zip_nodes(operands, |row| Node::Frozen(scope, row[0])),
            Op::Scope(scope) => {
                let mut memo = Memo::new();
                self.zip(operands, |lowerer, row| lowerer.graph.close(scope, row[0], &mut memo))
            }
        }
    }

    fn compare(&mut self, terms: &Terms, term: &Term, relation: Relation, operands: &[Elements]) -> Vec<Id> {
        let (comparison, [left, right]) = match relation {
            Relation::Below => (Comparison::Less, [0, 1]),
            Relation::AtMost => (Comparison::LessOrEqual, [0, 1]),
            Relation::Above => (Comparison::Less, [1, 0]),
            Relation::AtLeast => (Comparison::LessOrEqual, [1, 0]),
            Relation::Equal | Relation::Differs => (Comparison::Equal, [0, 1]),
        };
        let sides = [left, right].map(|side| term.operands[side].term);
        let nodes = if let Some([least, most]) = self.range_of_count(terms, sides[0]) {
            let operands = [least, most, operands[right].clone()];
            self.zip(&operands, |lowerer, row| lowerer.compare_count(comparison, [row[0], row[1]], row[2], false))
        } else if let Some([least, most]) = self.range_of_count(terms, sides[1]) {
            let operands = [least, most, operands[left].clone()];
            self.zip(&operands, |lowerer, row| lowerer.compare_count(comparison, [row[0], row[1]], row[2], true))
        } else {
            let sides = sides.map(|side| &terms[side]);
            self.zip(operands, |lowerer, row| lowerer.compare_values(comparison, sides, [row[left], row[right]]))
        };
        if relation == Relation::Differs { nodes.into_iter().map(|node| self.graph.not(node)).collect() } else { nodes }
    }

    fn compare_values(&mut self, comparison: Comparison, sides: [&Term; 2], [mut a, mut b]: [Id; 2]) -> Id {
        if sides[0].is_from_stamps {
            a = self.graph.add(Node::Snap(a, b));
        } else if sides[1].is_from_stamps {
            b = self.graph.add(Node::Snap(b, a));
        }
        let holds = self.graph.add(Node::Compare(comparison, a, b));
        if !self.with_margins || sides[0].ty.kind != Kind::Text {
            return holds;
        }
        // The codes of two labels are any distance apart, so a margin takes that for 1.
        let is_same = self.graph.level(holds, 0.0, 1.0);
        let one = self.graph.add(Node::Number(Real(1.0)));
        self.graph.add(Node::Compare(Comparison::Equal, is_same, one))
    }
}
