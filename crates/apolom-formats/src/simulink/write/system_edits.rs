//! The edits that fall in one system, and so are written together.

use std::collections::BTreeSet;

use apolom_model::{BlockId, Wire};

#[derive(Default)]
pub struct SystemEdits {
    pub added: Vec<BlockId>,
    pub removed: BTreeSet<BlockId>,
    pub connected: Vec<Wire>,
    pub disconnected: BTreeSet<Wire>,
}
