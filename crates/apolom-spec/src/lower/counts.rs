//! Counts of instants. Unknown instants make a count a range, which a comparison may still decide.

use super::{Elements, Lowerer};
use crate::checked::{Count, Op, TermId, Terms};
use crate::rewrite::RewrittenNodes;
use crate::{Binary, Comparison, Edge, Id, Node, Nth, Real};

/// A limit above this is never reached by a count.
const LARGEST_LIMIT: f64 = 1e15;
/// The `cap` of an [`Nth`] that may look as far ahead as it must.
pub(super) const NO_CAP: i64 = i64::MAX / 2;

/// The least and the most that a count can be, however its unknown instants turn out.
#[derive(Clone, Copy)]
pub(super) struct CountRange {
    pub least: Id,
    pub most: Id,
}

/// A [`CountRange`] for each element.
pub(super) struct CountRanges {
    least: Elements,
    most: Elements,
}

/// Where the count stands in a comparison.
#[derive(Clone, Copy)]
pub(super) enum CountSide {
    Left,
    Right,
}

impl Lowerer {
    /// `row` has one node for each operand.
    pub(super) fn count(&mut self, count: Count, row: &[Id]) -> CountRange {
        let condition = row[0];
        match count {
            Count::InWindow(window) => {
                let window = self.window(window, row);
                let surely = self.graph.add(Node::Level(condition, [0.0, 0.0, 1.0].map(Real)));
                let least = self.graph.add(Node::Aggregate(Binary::Add, surely, window, Edge::Recorded));
                let possibly = self.graph.add(Node::Level(condition, [0.0, 1.0, 1.0].map(Real)));
                let most = self.graph.add(Node::Aggregate(Binary::Add, possibly, window, Edge::UpperBound));
                CountRange { least, most }
            }
            Count::NowOnTimes => {
                let earliest =
                    Nth { operand: condition, count: row[1], counts_unknown: true, edge: Edge::Unknown, cap: NO_CAP };
                let latest = Nth { counts_unknown: false, ..earliest };
                CountRange { least: self.graph.add(Node::Nth(earliest)), most: self.graph.add(Node::Nth(latest)) }
            }
            Count::NowOn => {
                let is_off = self.graph.not(condition);
                let one = self.graph.number(1.0);
                let now = self.graph.add(Node::Instant);
                let earliest_end =
                    Nth { operand: is_off, count: one, counts_unknown: true, edge: Edge::Recorded, cap: NO_CAP };
                let latest_end = Nth { counts_unknown: false, edge: Edge::UpperBound, ..earliest_end };
                CountRange { least: self.instants_until(earliest_end, now), most: self.instants_until(latest_end, now) }
            }
        }
    }

    fn instants_until(&mut self, end: Nth, now: Id) -> Id {
        let end = self.graph.add(Node::Nth(end));
        self.graph.binary(Binary::Subtract, end, now)
    }

    /// The range of each element of a count, or `None` if the term is not a count. The term must be lowered already.
    pub(super) fn ranges_of_count(&mut self, terms: &Terms, id: TermId) -> Option<CountRanges> {
        let term = &terms[id];
        if term.op == Op::Bind {
            return self.ranges_of_count(terms, term.operands[0].term);
        }
        if let Op::Scope(scope) = term.op {
            let inner = self.ranges_of_count(terms, term.operands[0].term)?;
            let mut done = RewrittenNodes::new();
            let mut close = |lowerer: &mut Self, row: &[Id]| lowerer.graph.close_scope(scope, row[0], &mut done);
            let least = self.zip(&[inner.least], &mut close);
            let most = self.zip(&[inner.most], &mut close);
            return Some(CountRanges { least: least.into(), most: most.into() });
        }
        let Op::Count(count) = term.op else { return None };
        let operands: Vec<_> = term.operands.iter().map(|operand| self.lowered[&operand.term].clone()).collect();
        let least = self.zip(&operands, |lowerer, row| lowerer.count(count, row).least);
        let most = self.zip(&operands, |lowerer, row| lowerer.count(count, row).most);
        Some(CountRanges { least: least.into(), most: most.into() })
    }

    pub(super) fn compare_counts(
        &mut self,
        comparison: Comparison,
        ranges: CountRanges,
        other: &Elements,
        side: CountSide,
    ) -> Vec<Id> {
        self.zip(&[ranges.least, ranges.most, other.clone()], |lowerer, row| {
            lowerer.compare_count(comparison, CountRange { least: row[0], most: row[1] }, row[2], side)
        })
    }

    /// Compares a count with `other`. The result is unknown unless both ends of the range give the same answer.
    fn compare_count(&mut self, comparison: Comparison, range: CountRange, other: Id, side: CountSide) -> Id {
        if comparison == Comparison::Equal {
            let at_most = self.compare_count(Comparison::LessOrEqual, range, other, CountSide::Left);
            let at_least = self.compare_count(Comparison::LessOrEqual, range, other, CountSide::Right);
            return self.graph.and(at_most, at_least);
        }
        let at_low_end = self.compare_end(comparison, range.least, other, side);
        let at_high_end = self.compare_end(comparison, range.most, other, side);
        self.graph.add(Node::Agree(at_low_end, at_high_end))
    }

    fn compare_end(&mut self, comparison: Comparison, count: Id, other: Id, side: CountSide) -> Id {
        let count = self.capped(count, other);
        self.graph.add(match side {
            CountSide::Left => Node::Compare(comparison, count, other),
            CountSide::Right => Node::Compare(comparison, other, count),
        })
    }

    /// Stops a count just past a constant `limit` that it is compared with: `NowOn(A) > 5` need not wait for a long run
    /// of `A` to end. Nothing is capped with margins, which need the whole length.
    fn capped(&mut self, count: Id, limit: Id) -> Id {
        if !self.with_margins
            && let Some(limit) = self.graph.constant(limit)
            && limit < LARGEST_LIMIT
            && let Node::Binary(Binary::Subtract, end, now) = self.graph.node(count)
            && let Node::Nth(nth) = self.graph.node(end)
        {
            return self.instants_until(Nth { cap: limit.max(0.0) as i64 + 2, ..nth }, now);
        }
        count
    }
}
