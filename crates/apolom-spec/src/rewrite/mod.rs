//! Passes that make new nodes from those in the graph.

mod extremes;
mod guards;
mod robustness;
mod scopes;

use std::collections::HashMap;

pub use guards::GuardedNodes;

use crate::Id;

/// What a pass has made of each node so far, so that a shared node is rewritten once.
pub type RewrittenNodes = HashMap<Id, Id>;
