//! Counts of instants. Unknown instants make a count a range, which a comparison may still decide.

use super::{Elements, Lowerer};
use crate::checked::{Op, TermId, Terms};
use crate::rewrite::Memo;
use crate::{Binary, Comparison, Edge, Id, Node, Nth, Real};

/// A limit above this is never reached by a count.
const LARGEST_LIMIT: f64 = 1e15;

impl Lowerer {
    /// The least and the most that it can be. `row` has one node for each operand.
    pub(super) fn count(&mut self, op: &Op, row: &[Id]) -> [Id; 2] {
        let nth = |operand, count, counts_unknown, edge| {
            Node::Nth(Nth { operand, count, counts_unknown, edge, cap: i64::MAX / 2 })
        };
        match *op {
            Op::Count(span) => {
                let window = self.window(span, row);
                [(0.0, Edge::Recorded), (1.0, Edge::UpperBound)].map(|(unknown, edge)| {
                    let ones = self.graph.add(Node::Level(row[0], [0.0, unknown, 1.0].map(Real)));
                    self.graph.add(Node::Aggregate(Binary::Add, ones, window, edge))
                })
            }
            Op::NowOnTimes => {
                [true, false].map(|counts_unknown| self.graph.add(nth(row[0], row[1], counts_unknown, Edge::Unknown)))
            }
            _ => {
                let is_off = self.graph.not(row[0]);
                let one = self.graph.number(1.0);
                let now = self.graph.add(Node::Instant);
                [(true, Edge::Recorded), (false, Edge::UpperBound)].map(|(counts_unknown, edge)| {
                    let end = self.graph.add(nth(is_off, one, counts_unknown, edge));
                    self.graph.binary(Binary::Subtract, end, now)
                })
            }
        }
    }

    /// The least and the most of each element, if the term is a count. It must have been lowered.
    pub(super) fn range_of_count(&mut self, terms: &Terms, id: TermId) -> Option<[Elements; 2]> {
        let term = &terms[id];
        match term.op {
            Op::NowOn | Op::NowOnTimes | Op::Count(_) => {
                let operands: Vec<_> =
                    term.operands.iter().map(|operand| self.lowered[&operand.term].clone()).collect();
                Some([0, 1].map(|end| self.zip(&operands, |lowerer, row| lowerer.count(&term.op, row)[end]).into()))
            }
            Op::Bind => self.range_of_count(terms, term.operands[0].term),
            Op::Scope(scope) => {
                let mut memo = Memo::new();
                let range = self.range_of_count(terms, term.operands[0].term)?;
                Some(range.map(|nodes| nodes.iter().map(|&node| self.graph.close(scope, node, &mut memo)).collect()))
            }
            _ => None,
        }
    }

    pub(super) fn compare_count(
        &mut self,
        comparison: Comparison,
        range: [Id; 2],
        other: Id,
        is_on_the_right: bool,
    ) -> Id {
        if comparison == Comparison::Equal {
            let [at_most, at_least] =
                [false, true].map(|side| self.compare_count(Comparison::LessOrEqual, range, other, side));
            return self.graph.and(at_most, at_least);
        }
        let [low, high] = range.map(|count| {
            let count = self.capped(count, other);
            let [a, b] = if is_on_the_right { [other, count] } else { [count, other] };
            self.graph.add(Node::Compare(comparison, a, b))
        });
        self.graph.add(Node::Agree(low, high))
    }

    /// Against a constant, a run of instants need not be followed further than that. A margin needs its whole length.
    fn capped(&mut self, count: Id, limit: Id) -> Id {
        if let Some(limit) = self.graph.constant(limit).filter(|&limit| limit < LARGEST_LIMIT && !self.with_margins)
            && let Node::Binary(Binary::Subtract, end, now) = self.graph.node(count)
            && let Node::Nth(nth) = self.graph.node(end)
        {
            let end = self.graph.add(Node::Nth(Nth { cap: limit.max(0.0) as i64 + 2, ..nth }));
            return self.graph.binary(Binary::Subtract, end, now);
        }
        count
    }
}
