//! Passes over the graph: closing the scope of frozen values, sparing needless work, and deriving robustness.

use std::collections::HashMap;

use crate::{Binary, Comparison, Edge, Graph, Id, Node, Reach, Real, Unary, Way};

pub type Memo = HashMap<Id, Id>;

impl Graph {
    /// Ends a scope at `id`. A frozen value that is used at its own instant becomes the plain value, so only operators
    /// that carry it to other instants need the scope.
    pub(crate) fn close(&mut self, scope: u32, id: Id, memo: &mut Memo) -> Id {
        if !self.free_scopes(id).contains(&scope) {
            return id;
        }
        if let Some(&closed) = memo.get(&id) {
            return closed;
        }
        let closed = match self.node(id) {
            Node::Frozen(own, value) if own == scope => self.close(scope, value, memo),
            node => {
                let node = node
                    .map(|operand, is_elsewhere| if is_elsewhere { operand } else { self.close(scope, operand, memo) });
                let inner = self.add(node);
                match self.through_extremes(scope, inner) {
                    Some(rewritten) => {
                        let quick = self.close(scope, rewritten, memo);
                        let slow = self.add(Node::Scope(scope, inner));
                        self.replaced.insert(quick, slow);
                        quick
                    }
                    None if self.free_scopes(inner).contains(&scope) => self.add(Node::Scope(scope, inner)),
                    None => inner,
                }
            }
        };
        memo.insert(id, closed);
        closed
    }

    /// "Somewhere in the window, `x` leaves a range that frozen values set" depends only on the least and the greatest
    /// `x`, which cost the same whatever the window.
    fn through_extremes(&mut self, scope: u32, id: Id) -> Option<Id> {
        let Node::Reach(Reach { goal, way: Way::Any, window, is_clipped: false }) = self.node(id) else { return None };
        let mut varying = None;
        if self.is_direct(id)
            || window.is_mixed()
            || self.free_scopes(id) != [scope]
            || !self.is_outside_a_range(goal, true, &mut varying)
        {
            return None;
        }
        let varying = varying?;
        let [low, high] = [Binary::Least, Binary::Greatest].map(|extreme| {
            let extreme = self.add(Node::Aggregate(extreme, varying, window, Edge::Recorded));
            // With no known sample the extreme is unknown, as the goal would be.
            self.replace(goal, varying, extreme)
        });
        let is_invalid = self.add(Node::Compare(Comparison::Less, varying, varying));
        let has_gap = self.exists(is_invalid, window, false);
        let found = self.or(low, high);
        Some(self.or(found, has_gap))
    }

    fn is_held(&self, id: Id) -> bool {
        match self.node(id) {
            Node::Frozen(..) | Node::Number(_) => true,
            Node::Unary(_, a) => self.is_held(a),
            Node::Binary(_, a, b) => self.height(id) < 16 && self.is_held(a) && self.is_held(b),
            _ => false,
        }
    }

    /// Whether `id` is one varying number, moved by held ones and possibly inside `abs`.
    fn is_monotonic(&self, id: Id, allows_abs: bool, varying: &mut Option<Id>) -> bool {
        match self.node(id) {
            _ if self.free_scopes(id).is_empty() => *varying.get_or_insert(id) == id,
            Node::Unary(Unary::Abs, a) if allows_abs => self.is_monotonic(a, false, varying),
            Node::Unary(Unary::Negate, a) => self.is_monotonic(a, false, varying),
            Node::Binary(Binary::Add | Binary::Subtract, a, b) => {
                self.is_held(b) && self.is_monotonic(a, false, varying)
                    || self.is_held(a) && self.is_monotonic(b, false, varying)
            }
            _ => false,
        }
    }

    /// Whether the values for which `id` is `wanted` lie outside one interval.
    fn is_outside_a_range(&self, id: Id, wanted: bool, varying: &mut Option<Id>) -> bool {
        match self.node(id) {
            Node::Not(a) => self.is_outside_a_range(a, !wanted, varying),
            Node::Compare(Comparison::Equal, a, b) if !wanted => {
                self.is_held(b) && self.is_monotonic(a, false, varying)
                    || self.is_held(a) && self.is_monotonic(b, false, varying)
            }
            Node::Compare(Comparison::Less | Comparison::LessOrEqual, a, b) => {
                self.is_held(b) && self.is_monotonic(a, !wanted, varying)
                    || self.is_held(a) && self.is_monotonic(b, wanted, varying)
            }
            _ => false,
        }
    }

    fn replace(&mut self, id: Id, old: Id, new: Id) -> Id {
        match self.node(id) {
            _ if id == old => new,
            _ if self.is_held(id) => id,
            node => {
                let node = node.map(|operand, _| self.replace(operand, old, new));
                self.add(node)
            }
        }
    }

    /// Has each operator that is worked out instant by instant skip those where the left of an AND, OR or `->` has
    /// settled the matter.
    pub(crate) fn guard(&mut self, id: Id, needed: Id, memo: &mut HashMap<(Id, Id), Id>) -> Id {
        if let Some(&guarded) = memo.get(&(id, needed)) {
            return guarded;
        }
        let always = self.add(Node::Truth(true));
        let node = match self.node(id) {
            node if self.is_direct(id) => {
                if needed == always {
                    node
                } else {
                    Node::Guarded(needed, id)
                }
            }
            node @ (Node::And(a, b) | Node::Or(a, b)) => {
                let a = self.guard(a, needed, memo);
                let is_open = if matches!(node, Node::And(..)) { a } else { self.not(a) };
                // Each new guard is walked afresh, so a spec that is all guards stops getting new ones.
                let needed = if memo.len() < 100_000 { self.and(needed, is_open) } else { needed };
                let b = self.guard(b, needed, memo);
                if matches!(node, Node::And(..)) { Node::And(a, b) } else { Node::Or(a, b) }
            }
            node => {
                node.map(|operand, is_elsewhere| self.guard(operand, if is_elsewhere { always } else { needed }, memo))
            }
        };
        let guarded = self.add(node);
        memo.insert((id, needed), guarded);
        guarded
    }

    /// The robustness of a condition as STL defines it, over the instants that are known.
    pub(crate) fn robustness(&mut self, id: Id, memo: &mut Memo) -> Id {
        if let Some(&known) = memo.get(&id) {
            return known;
        }
        let node = match self.node(id) {
            Node::Compare(comparison, a, b) if self.reads_signal(id) && a != b => {
                let gap = self.binary(Binary::Subtract, b, a);
                let distance = self.add(Node::Unary(Unary::Abs, gap));
                if comparison == Comparison::Equal { Node::Unary(Unary::Negate, distance) } else { self.node(gap) }
            }
            Node::Not(a) => Node::Unary(Unary::Negate, self.robustness(a, memo)),
            Node::And(a, b) => Node::Binary(Binary::Least, self.robustness(a, memo), self.robustness(b, memo)),
            Node::Or(a, b) => Node::Binary(Binary::Greatest, self.robustness(a, memo), self.robustness(b, memo)),
            Node::Agree(a, _) => {
                let lower = self.robustness(a, memo);
                self.node(lower)
            }
            Node::Shift(a, by, side) => Node::Shift(self.robustness(a, memo), by, side),
            Node::Scope(scope, a) => Node::Scope(scope, self.robustness(a, memo)),
            Node::Guarded(needed, a) => Node::Guarded(needed, self.robustness(a, memo)),
            Node::Reach(reach) => {
                let way = match reach.way {
                    Way::Any => Way::Any,
                    Way::Until(hold) => Way::Until(self.robustness(hold, memo)),
                    Way::Since(hold) => Way::Since(self.robustness(hold, memo)),
                };
                Node::Best(Reach { goal: self.robustness(reach.goal, memo), way, ..reach })
            }
            _ => Node::Level(id, [f64::NEG_INFINITY, crate::UNKNOWN, f64::INFINITY].map(Real)),
        };
        let robustness = self.add(node);
        memo.insert(id, robustness);
        robustness
    }
}
