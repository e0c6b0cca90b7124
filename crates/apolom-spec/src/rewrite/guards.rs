//! Guards for the slow operators that are worked out instant by instant. A guard lets them skip the instants where the
//! left side of an AND, an OR or a `->` already decides the result.

use std::collections::HashMap;

use crate::{Graph, Id, Node};

/// The guarded form of each node, by the node and the condition under which it is needed.
pub type GuardedNodes = HashMap<(Id, Id), Id>;

/// Each new guard condition costs another walk of the nodes below it, so none is added beyond this many guarded nodes.
const MAX_GUARDED_NODES: usize = 100_000;

impl Graph {
    /// [`Self::guard`] for a node that is needed at every instant.
    pub(crate) fn guard_root(&mut self, id: Id) -> Id {
        let always = self.add(Node::Truth(true));
        self.guard(id, always, &mut GuardedNodes::new())
    }

    /// A node of the same value as `id` wherever `needed` is not false.
    pub(crate) fn guard(&mut self, id: Id, needed: Id, done: &mut GuardedNodes) -> Id {
        if let Some(&guarded) = done.get(&(id, needed)) {
            return guarded;
        }
        let always = self.add(Node::Truth(true));
        let node = self.node(id);
        let node = if self.is_direct(id) {
            if needed == always { node } else { Node::Guarded(needed, id) }
        } else if let Node::And(left, right) = node {
            let left = self.guard(left, needed, done);
            Node::And(left, self.guard_right_side(right, needed, left, done))
        } else if let Node::Or(left, right) = node {
            let left = self.guard(left, needed, done);
            let is_unsettled = self.not(left);
            Node::Or(left, self.guard_right_side(right, needed, is_unsettled, done))
        } else {
            node.map(|operand, is_elsewhere| self.guard(operand, if is_elsewhere { always } else { needed }, done))
        };
        let guarded = self.add(node);
        done.insert((id, needed), guarded);
        guarded
    }

    fn guard_right_side(&mut self, right: Id, needed: Id, is_unsettled: Id, done: &mut GuardedNodes) -> Id {
        let needed = if done.len() < MAX_GUARDED_NODES { self.and(needed, is_unsettled) } else { needed };
        self.guard(right, needed, done)
    }
}
