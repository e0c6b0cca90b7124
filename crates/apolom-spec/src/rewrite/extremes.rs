//! A faster form of "somewhere in the window, `x` leaves a range that frozen values set". That depends only on the
//! least and the greatest `x`, which cost the same whatever the window.

use crate::{Binary, Comparison, Edge, Graph, Id, Node, Reach, Unary, Way};

/// Operands are shared, so following them without a limit could take exponential time.
const MAX_HELD_HEIGHT: usize = 16;

impl Graph {
    /// Rewrites the node to test only the window's least and greatest `x`. `None` unless the node has the form above.
    pub(super) fn through_extremes(&mut self, scope: u32, id: Id) -> Option<Id> {
        let Node::Reach(Reach { goal, way: Way::Any, window, is_clipped: false }) = self.node(id) else { return None };
        if self.is_direct(id) || window.is_mixed() || self.free_scopes(id) != [scope] {
            return None;
        }
        let mut search = RangeSearch { graph: self, varying: None };
        if !search.is_true_outside_a_range(goal) {
            return None;
        }
        let varying = search.varying?;
        // With no known sample an extreme is unknown, as the goal would be.
        let least = self.add(Node::Aggregate(Binary::Least, varying, window, Edge::Recorded));
        let goal_at_least = self.substitute(goal, varying, least);
        let greatest = self.add(Node::Aggregate(Binary::Greatest, varying, window, Edge::Recorded));
        let goal_at_greatest = self.substitute(goal, varying, greatest);
        // `x < x` is never true, and is unknown where `x` is.
        let false_or_unknown = self.add(Node::Compare(Comparison::Less, varying, varying));
        let has_gap = self.exists(false_or_unknown, window);
        let found = self.or(goal_at_least, goal_at_greatest);
        Some(self.or(found, has_gap))
    }

    /// Whether the node is made of frozen values and constants, and so is the same throughout the window.
    fn is_held(&self, id: Id) -> bool {
        let node = self.node(id);
        if let Node::Unary(_, operand) = node {
            return self.is_held(operand);
        }
        if let Node::Binary(_, left, right) = node {
            return self.height(id) < MAX_HELD_HEIGHT && self.is_held(left) && self.is_held(right);
        }
        matches!(node, Node::Frozen(..) | Node::Number(_))
    }

    fn substitute(&mut self, id: Id, old: Id, new: Id) -> Id {
        if id == old {
            return new;
        }
        if self.is_held(id) {
            return id;
        }
        let node = self.node(id).map(|operand, _| self.substitute(operand, old, new));
        self.add(node)
    }
}

/// Recognises a condition that compares one varying number with held ones.
struct RangeSearch<'a> {
    graph: &'a Graph,
    /// The varying number, once it is found.
    varying: Option<Id>,
}

impl RangeSearch<'_> {
    /// Whether the values for which the condition is true lie outside one interval.
    fn is_true_outside_a_range(&mut self, condition: Id) -> bool {
        let node = self.graph.node(condition);
        if let Node::Not(inner) = node {
            return self.is_false_outside_a_range(inner);
        }
        let Node::Compare(Comparison::Less | Comparison::LessOrEqual, low, high) = node else { return false };
        self.graph.is_held(high) && self.is_monotonic(low) || self.graph.is_held(low) && self.is_monotonic_or_abs(high)
    }

    /// Whether the values for which the condition is false lie outside one interval.
    fn is_false_outside_a_range(&mut self, condition: Id) -> bool {
        let node = self.graph.node(condition);
        if let Node::Not(inner) = node {
            return self.is_true_outside_a_range(inner);
        }
        let Node::Compare(comparison, low, high) = node else { return false };
        match comparison {
            Comparison::Equal => self.are_held_and_monotonic(low, high),
            Comparison::Less | Comparison::LessOrEqual => {
                self.graph.is_held(high) && self.is_monotonic_or_abs(low)
                    || self.graph.is_held(low) && self.is_monotonic(high)
            }
        }
    }

    /// Whether one operand is held and the other is monotonic, in either order.
    fn are_held_and_monotonic(&mut self, left: Id, right: Id) -> bool {
        self.graph.is_held(right) && self.is_monotonic(left) || self.graph.is_held(left) && self.is_monotonic(right)
    }

    fn is_monotonic_or_abs(&mut self, id: Id) -> bool {
        if let Node::Unary(Unary::Abs, operand) = self.graph.node(id)
            && !self.graph.free_scopes(id).is_empty()
        {
            return self.is_monotonic(operand);
        }
        self.is_monotonic(id)
    }

    /// Whether `id` is the varying number, perhaps negated or moved by held ones.
    fn is_monotonic(&mut self, id: Id) -> bool {
        if self.graph.free_scopes(id).is_empty() {
            return *self.varying.get_or_insert(id) == id;
        }
        let node = self.graph.node(id);
        if let Node::Unary(Unary::Negate, operand) = node {
            return self.is_monotonic(operand);
        }
        let Node::Binary(Binary::Add | Binary::Subtract, left, right) = node else { return false };
        self.are_held_and_monotonic(left, right)
    }
}
