//! Comparisons, in terms of `<`, `<=` and `==`.

use super::counts::CountSide;
use super::{Elements, Lowerer};
use crate::checked::{Term, Terms, ValueKind};
use crate::syntax::Relation;
use crate::{Comparison, Id, Node};

impl Lowerer {
    pub(super) fn compare(&mut self, terms: &Terms, term: &Term, relation: Relation, operands: &[Elements]) -> Vec<Id> {
        let comparison = match relation {
            Relation::Below | Relation::Above => Comparison::Less,
            Relation::AtMost | Relation::AtLeast => Comparison::LessOrEqual,
            Relation::Equal | Relation::Differs => Comparison::Equal,
        };
        // Which operand goes on each side. `a > b` becomes `b < a`.
        let left = match relation {
            Relation::Below | Relation::AtMost | Relation::Equal | Relation::Differs => 0,
            Relation::Above | Relation::AtLeast => 1,
        };
        let right = 1 - left;
        let left_term = term.operands[left].term;
        let right_term = term.operands[right].term;
        let mut nodes = if let Some(ranges) = self.ranges_of_count(terms, left_term) {
            self.compare_counts(comparison, ranges, &operands[right], CountSide::Left)
        } else if let Some(ranges) = self.ranges_of_count(terms, right_term) {
            self.compare_counts(comparison, ranges, &operands[left], CountSide::Right)
        } else {
            let sides = [&terms[left_term], &terms[right_term]];
            self.zip(operands, |lowerer, row| lowerer.compare_values(comparison, sides, [row[left], row[right]]))
        };
        if relation == Relation::Differs {
            for node in &mut nodes {
                *node = self.graph.not(*node);
            }
        }
        nodes
    }

    fn compare_values(
        &mut self,
        comparison: Comparison,
        [left_term, right_term]: [&Term; 2],
        [mut left, mut right]: [Id; 2],
    ) -> Id {
        if left_term.is_from_stamps {
            left = self.graph.add(Node::Snap(left, right));
        } else if right_term.is_from_stamps {
            right = self.graph.add(Node::Snap(right, left));
        }
        let holds = self.graph.add(Node::Compare(comparison, left, right));
        if !self.with_margins || left_term.ty.kind != ValueKind::Text {
            return holds;
        }
        // The distance between the codes of two labels means nothing, so for the margin different labels are 1 apart.
        let is_same = self.graph.level(holds, 0.0, 1.0);
        self.graph.against(Comparison::Equal, is_same, 1.0)
    }
}
