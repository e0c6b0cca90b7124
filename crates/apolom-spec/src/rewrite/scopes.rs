//! Closing the scope of frozen values.

use super::RewrittenNodes;
use crate::{Graph, Id, Node};

impl Graph {
    /// Ends a scope at `id`. A frozen value that is used at its own instant becomes the plain value, so only operators
    /// that carry it to other instants need the scope.
    pub(crate) fn close_scope(&mut self, scope: u32, id: Id, done: &mut RewrittenNodes) -> Id {
        if !self.free_scopes(id).contains(&scope) {
            return id;
        }
        if let Some(&closed) = done.get(&id) {
            return closed;
        }
        let closed = self.close_scope_uncached(scope, id, done);
        done.insert(id, closed);
        closed
    }

    fn close_scope_uncached(&mut self, scope: u32, id: Id, done: &mut RewrittenNodes) -> Id {
        let node = self.node(id);
        if let Node::Frozen(frozen_in, value) = node
            && frozen_in == scope
        {
            return self.close_scope(scope, value, done);
        }
        let node = node
            .map(|operand, is_elsewhere| if is_elsewhere { operand } else { self.close_scope(scope, operand, done) });
        let inner = self.add(node);
        if let Some(rewritten) = self.through_extremes(scope, inner) {
            let quick = self.close_scope(scope, rewritten, done);
            let slow = self.add(Node::Scope(scope, inner));
            self.replaced.insert(quick, slow);
            return quick;
        }
        if self.free_scopes(inner).contains(&scope) { self.add(Node::Scope(scope, inner)) } else { inner }
    }
}
